package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// A recording is the whole of an offline run's input.
type recording struct {
	equalizer.Recording // the spool, or what the front end has made of that
	spool               *file.Spool
	sink                stream.Sink // the spool, or what leads to it
}

func (p plan) newRecording() *recording {
	spool := new(file.Spool)
	if length := p.config.RecordLength; length != 0 {
		return &recording{Recording: spool, spool: spool, sink: newCentring(spool, length, p.input.FrameLen())}
	}
	return &recording{Recording: spool, spool: spool, sink: spool}
}

// keep adds all that a front end can give.
func (rec *recording) keep(f *frontEnd) error {
	for frames := f.peek(); len(frames) > 0; frames = f.peek() {
		if err := rec.sink.Write(frames); err != nil {
			return err
		}
		f.consume(len(frames), nil)
	}
	return nil
}

// A fit is one filter for a whole recording, and what the stages made of it.
type fit struct {
	filter *equalizer.Filter
	status link.Status
	bursts bool // the player reads packets too, and says which outputs are locked
}

// tuneRecording finds a link in the recording and follows it from end to end,
// unless that has been done or there is no need.
func (r *Receiver) tuneRecording(ctx context.Context) (err error) {
	if r.layout.known {
		return nil
	}
	unclocked, decided, err := r.scoutRecording()
	if err == nil && !decided {
		r.front.tuned, err = frontend.Tune(ctx, r.recording.Recording, r.front.settings)
	}
	if err != nil {
		return err
	}
	if unclocked && !r.front.status().Found {
		r.signal, r.front.tuned = r.signal.unclocked(r.input), nil
		err = r.checkSamples()
	}
	if err := cmp.Or(err, r.adoptSignal()); err != nil {
		return err
	}
	r.layout = r.layoutAfter(&r.front)
	// At baseband and at its own rate, the recording is read as it is.
	if r.front.tuned == nil || !r.signal.isSearched() && r.front.status().Ratio == 1 {
		return nil
	}
	return r.recording.replace(ctx, r.front.tuned, r.layout.tuned.FrameLen())
}

// replace reads another recording through once, and keeps that in place of this one.
func (rec *recording) replace(ctx context.Context, with equalizer.Recording, frameLen int) error {
	old, spool := rec.spool, new(file.Spool)
	rec.Recording, rec.spool = spool, spool
	block := make([]float32, max(stream.BlockLen/frameLen, 1)*frameLen)
	var err error
	for at := int64(0); at < with.Len() && err == nil; at += int64(len(block)) {
		block = block[:min(int64(len(block)), with.Len()-at)]
		if n, failure := with.ReadAt(block, at); n < len(block) {
			err = failure
		} else {
			err = cmp.Or(ctx.Err(), spool.Write(block))
		}
	}
	return errors.Join(err, old.Close())
}

// fitAndPlay finds one filter for the recording, unless a given one is frozen, and
// applies it from the first sample with no delay.
func (r *Receiver) fitAndPlay(ctx context.Context) (err error) {
	if r.config.RecordLength != 0 {
		return r.playRecords(ctx)
	}
	if err := r.tuneRecording(ctx); err != nil {
		return err
	}
	if r.signal.isTuned() && r.front.status().Ratio == 0 { // There is no signal, and so nothing to fit.
		return nil
	}
	var fitted *fit
	frozen, sps := r.plan, r.layout.samplesPerSymbol
	if !r.config.Freeze || r.config.Equalizer.Filter == nil {
		if fitted, err = r.kind().fit(ctx, r.recording.Recording, r.plan, sps); err != nil {
			return err
		}
		frozen.config.Equalizer.Filter = fitted.filter
	}
	frozen.config.Freeze, frozen.config.Equalizer.TrimDelay = true, true

	var c core
	if r.signal.isLink() {
		config := frozen.link(sps)
		config.Packets = fitted != nil && fitted.bursts
		c, err = r.kind().player(r.recording.Recording, config)
	} else {
		c, err = r.kind().stream(frozen, sps)
	}
	if err != nil {
		return err
	}
	stage := newEqualizerStage(c, r.layout)
	stage.fit = fitted
	if err := r.start(stage); err != nil {
		return err
	}
	err = r.play(ctx)
	// Packets are recovered even if no one filter suits them.
	if played := c.Status(); played.PacketOutputs > 0 && !fitted.status.Locked() {
		fitted.status = played
	}
	return err
}

// play takes the recording through the stages that follow the front end.
func (r *Receiver) play(ctx context.Context) error {
	frameLen := r.layout.tuned.FrameLen()
	buffer := make([]float32, r.layout.blockFrames()*frameLen)
	for at := int64(0); at < r.recording.Len(); at += int64(len(buffer)) {
		n, err := r.recording.ReadAt(buffer, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for tuned := buffer[:n]; len(tuned) > 0; {
			block := r.equalizer.process(tuned[:r.step(len(tuned))])
			if err := cmp.Or(ctx.Err(), r.deliver(block)); err != nil {
				return err
			}
			tuned = tuned[len(block.Input):]
		}
	}
	return nil
}

func (samples[T]) fit(ctx context.Context, rec equalizer.Recording, p plan, sps float64) (*fit, error) {
	if p.signal.isLink() {
		config := p.link(sps)
		filter, status, err := link.Fit[T](ctx, rec, config)
		return &fit{filter: filter, status: status, bursts: config.ReadsPackets(p.equalizesIQ())}, err
	}
	filter, status, err := equalizer.Fit[T](ctx, rec, p.config.Equalizer)
	return &fit{filter: filter, status: link.Status{Status: status}}, err
}

func (samples[T]) player(rec equalizer.Recording, c link.Config) (core, error) {
	player, err := link.NewPlayer[T](rec, c)
	return &playedLink[T]{Player: player, config: c}, err
}

// playedLink is the core of a link's recording. Its loops look both ways, so the
// player reads the recording for itself. Process gives the symbols that lie in the
// frames that it is passed, which the block then carries for those who measure it.
type playedLink[T link.Sample] struct {
	*link.Player[T]
	config link.Config
	due    float64 // the part of a symbol that the frames so far have begun
}

func (e *playedLink[T]) Process(dst, src []float32) int {
	frames := len(src) / vec.Width[T]() / e.config.Inputs
	symbols, rest := math.Modf(e.due + float64(frames)/cmp.Or(e.Status().SamplesPerSymbol, e.config.SamplesPerSymbol, 1))
	e.due = rest
	n, _ := e.Read(vec.Samples[T](dst)[:int(symbols)*e.config.Sources]) // Flush meets the error again.
	return vec.Width[T]() * n
}

func (e *playedLink[T]) Flush(dst []float32) (int, error) {
	n, err := e.Read(vec.Samples[T](dst))
	return vec.Width[T]() * n, err
}

func (e *playedLink[T]) Room() int { return int(lockInterval * max(e.config.SamplesPerSymbol, 1)) }

func (e *playedLink[T]) Filter() *equalizer.Filter { return e.config.Filter.Clone() }
