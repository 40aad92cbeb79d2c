package frontend

import (
	"context"
	"io"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
)

// A Recording holds frames that can be read again. It is the same as package
// equalizer's, and a spool from package stream/file is one.
type Recording interface {
	// Len returns the number of values.
	Len() int64
	// ReadAt fills dst from the value at offset on, by the rules of io.ReaderAt.
	ReadAt(dst []float32, offset int64) (n int, err error)
}

// A Tuned is a recording as the front end gives it, and is itself a [Recording].
// It works out what is read when it is read, so it needs no room for the whole.
// It is not safe for concurrent use.
type Tuned struct {
	source   Recording // after any zoom
	zoom     zoom
	status   Status
	spectrum Spectrum
	chain    *chain // nil if there is no symbol rate
	track    track
	block    []float32

	position int64     // the next frame of the source
	ready    []float32 // outputs that have not been read,
	offset   int64     // and the place of the first
}

// Tune finds the signal in a recording, and follows its carrier from end to end.
// Knowing the whole track, the mixer does not lag it, and is right from the first
// symbol of each burst. Nothing is skipped: output frame n is at input frame n
// times the ratio. If the symbol rate is to be found and is not, the result is empty.
func Tune(ctx context.Context, rec Recording, c Config) (*Tuned, error) {
	c.SampleRate, c.Prompt = 0, false
	if err := c.Check(); err != nil {
		return nil, err
	}
	z, inner := c.zoomed()
	if z.ratio != 0 {
		band := &Tuned{source: rec, track: track{knots: []knot{{frequency: z.origin}}}}
		band.start(z.chain(c))
		rec, c = band, inner
	}
	if c.LookAhead == 0 { // a stream's is cut to suit a small board
		c.LookAhead = SurveyLen
		if c.SamplesPerSymbol != 0 {
			c.LookAhead = framesFor(aheadSymbols, c.SamplesPerSymbol)
		}
	}
	r, t := newReceiver(c, c.searches()), &Tuned{source: rec, zoom: z}
	r.beOffline()
	r.fixes = t.track.add
	if err := r.run(ctx, rec); err != nil {
		return nil, err
	}
	t.status, t.spectrum = r.status, z.spectrum(r.Spectrum())
	// At 0 there is no mixer. The mean frequency of FSK moves with its data, and its trial knows the centre better.
	usual, signal := t.status.Frequency, t.status.Signal
	rest := c.Rest * signal.SymbolRate
	if signal.Kind == FM && usual != 0 {
		usual, rest = signal.Center, 0
	}
	t.status.Skipped, t.status.Drift = 0, t.track.finish(usual, rest, usual == 0 || signal.Kind == FM)
	t.status.Frequency = t.track.knots[len(t.track.knots)-1].frequency
	if r.chain != nil {
		t.start(r.chain)
	}
	return t, nil
}

// start readies a chain to be read through.
func (t *Tuned) start(c *chain) {
	t.chain, t.block = c, make([]float32, c.Block*c.frameLen())
	t.seek(0)
}

// run gives the receiver a whole recording, and drops the output.
func (r *Receiver) run(ctx context.Context, rec Recording) error {
	block := make([]float32, dsp.MaxBlock*r.config.frameLen())
	for at := int64(0); at < rec.Len(); at += int64(len(block)) {
		block = block[:min(int64(len(block)), rec.Len()-at)]
		if n, err := rec.ReadAt(block, at); n < len(block) {
			return err
		}
		for rest := block; len(rest) >= r.config.frameLen(); r.discard() {
			rest = rest[r.Write(rest):]
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	r.Close()
	r.discard()
	return nil
}

func (r *Receiver) discard() {
	for r.Next() != nil {
		continue
	}
}

// Status describes the whole recording. Its Frequency is that at the end.
func (t *Tuned) Status() Status { return t.zoom.status(t.status) }

// Spectrum returns that of the stretch in which the signal was first found or, if it
// was not, that was last searched.
func (t *Tuned) Spectrum() Spectrum { return t.spectrum }

// Frequency returns the mixer's at a frame of the input.
func (t *Tuned) Frequency(frame int64) float64 {
	_, frequency := t.track.at(float64(frame) / max(t.zoom.ratio, 1))
	return t.zoom.frequency(frequency)
}

// Len returns the number of values in the output.
func (t *Tuned) Len() int64 {
	if t.chain == nil {
		return 0
	}
	return t.chain.outputs(t.source.Len()/int64(t.chain.frameLen())) * int64(t.chain.outputLen())
}

// ReadAt fills dst from the value at offset on, by the rules of io.ReaderAt.
func (t *Tuned) ReadAt(dst []float32, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fault.New("frontend", "the offset is negative")
	}
	wanted := int(min(int64(len(dst)), max(t.Len()-offset, 0)))
	if wanted > 0 && offset != t.offset {
		t.seek(offset)
	}
	for n < wanted {
		if len(t.ready) == 0 {
			if err := t.advance(); err != nil {
				t.offset = -1
				return n, err
			}
		}
		m := int(min(int64(len(t.ready)), offset-t.offset)) // which only lead up to it
		if m <= 0 {
			m = copy(dst[n:wanted], t.ready)
			n += m
		}
		t.ready, t.offset = t.ready[m:], t.offset+int64(m)
	}
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}

// seek starts the chain afresh, early enough for its filters to be full by a value of the output.
func (t *Tuned) seek(offset int64) {
	c := t.chain
	whole := max(int64(c.Block), int64(c.Ratio)) // frames in which the mixer and the decimators come round
	frame := int64(float64(offset/int64(c.outputLen())-1)*c.Ratio) - int64(c.tuners[0].Reach()) - 1
	t.position = max(frame, 0) / whole * whole
	t.ready, t.offset = nil, c.outputs(t.position)*int64(c.outputLen())
	c.reset()
}

// advance tunes the next block.
func (t *Tuned) advance() error {
	c := t.chain
	at := t.position * int64(c.frameLen())
	frames := t.block[:min(int64(len(t.block)), max(t.source.Len()-at, 0))/int64(c.frameLen())*int64(c.frameLen())]
	if len(frames) > 0 {
		if n, err := t.source.ReadAt(frames, at); n < len(frames) {
			return err
		}
	}
	dsp.Mend(frames, frames)
	phase, _ := t.track.at(float64(t.position))
	_, frequency := t.track.at(float64(t.position + int64(c.Block/2)))
	t.ready = c.process(frames, phase, frequency)
	t.position += int64(c.Block)
	return nil
}
