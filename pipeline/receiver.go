package pipeline

import (
	"context"
	"errors"
	"io"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

// A Receiver takes frames as they are pushed into it, and writes what it recovers
// to a sink. It is itself a [stream.GapSink]. How the input is cut into calls changes
// neither the output nor the verdict.
//
// A stream allocates nothing, except once if its symbol rate has to be found.
// A Receiver is not safe for concurrent use: while a call is under way, its
// other methods may be called only from the sink or an [Observer].
type Receiver struct {
	plan
	layout layout
	dst    stream.Sink // may be nil

	// The stages, in order. Those after the front end are made when the layout is
	// known or, offline, when the filter has been fitted.
	front     frontEnd
	recording *recording // nil unless it is offline
	equalizer *equalizerStage
	detector  *detector
	shapers   []shaper

	// What watches them.
	gaps       gapQueue // of the input, until the equalizer reaches them
	outputGaps gapQueue // and then until the sink does
	locks      lockLog
	gauge      *gauge
	impacts    *impacts // nil unless the source is impulsive
	observers  []Observer
	steppers   []Stepper // among the observers
	diagnosis  Diagnosis

	inputs    int64 // frames that have been written
	equalized int64 // frames that the equalizer has taken
	symbols   int64 // frames that it has given
	unseen    Block // the input of the block in hand, until the observers have had it
	resumed   bool  // a saved filter has been borne out
	flushed   bool
}

// NewReceiver returns a receiver for frames of a format. dst may be nil, if only
// the status, the decisions or the filter are wanted. Call [Receiver.Flush] after
// the last frame, and [Receiver.Close] when done.
func NewReceiver(dst stream.Sink, in stream.Format, c Config) (*Receiver, error) {
	p, err := resolve(c, in)
	if err != nil {
		return nil, err
	}
	r := &Receiver{plan: p, dst: dst, gaps: newGapQueue(), outputGaps: newGapQueue(), locks: newLockLog()}
	if r.front, err = p.newFrontEnd(); err != nil {
		return nil, err
	}
	if p.config.Offline {
		r.recording = p.newRecording()
	}
	r.layout = p.layoutAfter(&r.front)
	if p.config.Offline || !r.layout.known {
		return r, nil
	}
	return r, r.startStream()
}

// Write takes whole frames through the stages. The sink is given every output that
// they complete. Offline, the frames are only kept until [Receiver.Flush].
func (r *Receiver) Write(frames []float32) error {
	if err := r.accept(frames); err != nil {
		return err
	}
	return r.receive()
}

// receive takes all that the front end can give through the stages.
func (r *Receiver) receive() error {
	if r.config.Offline {
		return r.recording.keep(&r.front)
	}
	for {
		tuned := r.front.peek()
		if len(tuned) == 0 {
			return nil
		}
		if err := r.startStream(); err != nil {
			return err
		}
		block := r.equalizer.process(tuned[:r.step(len(tuned))])
		r.front.consume(len(block.Input), r.equalizer)
		if err := r.deliver(block); err != nil {
			return err
		}
	}
}

// deliver takes a block that has been equalized through the remaining stages.
func (r *Receiver) deliver(b Block) error {
	r.unseen = Block{Input: b.Input, FirstInput: r.equalized}
	r.equalized += int64(len(b.Input) / r.layout.tuned.FrameLen())
	r.symbols += int64(len(b.Output) / r.layout.symbols.FrameLen())
	if err := r.detector.write(b); err != nil {
		return err
	}
	if len(r.unseen.Input) > 0 { // The detector holds its outputs back.
		if err := r.show(nil, nil); err != nil {
			return err
		}
	}
	if len(b.Output) > 0 {
		r.follow(len(b.Output))
	}
	return nil
}

// release takes frames that the detector is done with to the sink and the observers.
func (r *Receiver) release(values []float32, locked []bool) error {
	frameLen := r.layout.symbols.FrameLen()
	for len(values) > 0 {
		frames := values[:frameLen*r.crossOutputGaps(len(values)/frameLen)]
		if err := r.emit(r.shapers, frames); err != nil {
			return err
		}
		if err := r.show(frames, locked); err != nil {
			return err
		}
		values = values[len(frames):]
	}
	return nil
}

// show gives some outputs, with any input that they have not seen, to all that watch the stages.
func (r *Receiver) show(output []float32, locked []bool) error {
	b := r.unseen
	r.unseen = Block{FirstInput: r.equalized}
	b.Output, b.FirstOutput = output, r.locks.outputs
	copy(b.Locked[:], locked)
	r.locks.add(int64(len(output)/r.layout.symbols.FrameLen()), locked)
	r.gauge.write(b)
	if r.impacts != nil {
		r.impacts.add(b)
	}
	for _, observer := range r.observers {
		if err := observer.Observe(b); err != nil {
			return err
		}
	}
	return nil
}

// follow brings the measurements up to date, after the equalizer has given so many values.
func (r *Receiver) follow(values int) {
	stages := r.equalizer.Status()
	// A saved filter that its first block bears out was right from the first output.
	if stages.LockedOutputs == stages.Outputs && stages.Locked() && r.config.Equalizer.Filter != nil && r.equalizer.fit == nil && !r.resumed {
		r.resumed = true
		r.locks.lockFromStart()
	}
	r.gauge.follow(r.detector, stages, r.symbols, false)
	r.front.trackCarrier(stages, r.equalized, values)
}

// emit passes values through some shapers to the sink.
func (r *Receiver) emit(through []shaper, values []float32) error {
	for _, s := range through {
		values = s.process(values)
	}
	if r.dst == nil || len(values) == 0 {
		return nil
	}
	return r.dst.Write(values)
}

// accept gives frames to the front end.
func (r *Receiver) accept(frames []float32) error {
	frameLen := r.input.FrameLen()
	switch {
	case r.flushed:
		return fault.New("pipeline", "the input has already ended")
	case len(frames)%frameLen != 0:
		return fault.New("pipeline", "%d values are not whole frames of %d", len(frames), frameLen)
	}
	r.inputs += int64(len(frames) / frameLen)
	r.front.push(frames)
	return nil
}

// step returns how many of the next n values the equalizer may take in one block.
// A block ends at a gap, and wherever the front end or an observer asks.
func (r *Receiver) step(n int) int {
	frameLen := r.layout.tuned.FrameLen()
	frames := min(n/frameLen, r.layout.blockFrames(), r.front.room())
	frames = r.crossGaps(frames)
	for _, stepper := range r.steppers {
		frames = min(max(stepper.Step(frames*frameLen)/frameLen, 1), frames)
	}
	return frames * frameLen
}

// startStream makes the stages after the front end, unless that has been done.
func (r *Receiver) startStream() error {
	if r.equalizer != nil {
		return nil
	}
	if err := r.adoptSignal(); err != nil {
		return err
	}
	r.layout = r.layoutAfter(&r.front)
	if err := r.shareDelay(); err != nil {
		return err
	}
	core, err := r.kind().stream(r.plan, r.layout.samplesPerSymbol)
	if err != nil {
		return &ConfigError{err}
	}
	return r.start(newEqualizerStage(core, r.layout))
}

// start makes the stages after the equalizer.
func (r *Receiver) start(e *equalizerStage) (err error) {
	if r.detector, err = r.newDetector(e); err != nil {
		return &ConfigError{err}
	}
	r.shapers = r.newShapers()
	taps := e.Filter().Len()
	r.gauge = r.newGauge(r.layout, taps)
	if r.config.Equalizer.Source == equalizer.Impulsive {
		r.impacts = newImpacts(r.layout, taps)
	}
	r.equalizer = e
	return nil
}

// Flush ends the input, and delivers what the stages still hold. Offline, it fits
// the filter and applies it, which ctx can interrupt.
func (r *Receiver) Flush(ctx context.Context) error {
	if err := r.accept(nil); err != nil {
		return err
	}
	r.flushed = true
	r.front.end()
	if err := r.receive(); err != nil {
		return err
	}
	if r.config.Offline {
		if err := r.fitAndPlay(ctx); err != nil {
			return err
		}
	}
	// An input in which no signal was found has yet to start the stages.
	if err := r.startStream(); err != nil {
		return err
	}
	if err := r.flushEqualizer(); err != nil {
		return err
	}
	if err := r.detector.flush(); err != nil {
		return err
	}
	r.crossOutputGaps(0)
	r.gauge.follow(r.detector, r.equalizer.Status(), r.symbols, true)
	r.retractLastLock()
	r.diagnosis = r.diagnose()
	for i, s := range r.shapers {
		if err := r.emit(r.shapers[i+1:], s.flush()); err != nil {
			return err
		}
	}
	return nil
}

// flushEqualizer delivers the outputs that the last inputs were still to give.
func (r *Receiver) flushEqualizer() error {
	for ended := r.equalized == 0; !ended; {
		block, err := r.equalizer.flush()
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if err := r.deliver(block); err != nil {
			return err
		}
	}
	return nil
}

// Filter returns a copy of the filter in use, to save or to start from. It is nil
// until the symbol rate has been found or, offline, until the fit.
func (r *Receiver) Filter() *equalizer.Filter {
	if r.equalizer == nil {
		return nil
	}
	f := r.equalizer.Filter()
	if fit := r.equalizer.fit; fit != nil {
		f = fit.filter.Clone()
	}
	s := r.signal
	f.Rate = r.input.Rate
	f.SamplesPerSymbol *= r.layout.stride
	f.Tuning = equalizer.Tuning{BandLow: s.Band.Low, BandHigh: s.Band.High, FM: s.Kind == frontend.FM, OQPSK: s.Kind == frontend.OQPSK}
	if s.isSearched() {
		f.Tuning.OOK = s.Kind == frontend.OOK
		f.Tuning.Passband = !r.input.Complex
		f.Tuning.Center = r.front.status().Signal.Center
	}
	return f
}

// Close releases the temporary file of an offline run. It does not close the sink.
func (r *Receiver) Close() error {
	if r.recording == nil {
		return nil
	}
	return r.recording.spool.Close()
}
