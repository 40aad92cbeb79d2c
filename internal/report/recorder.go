package report

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/ringbuf"
)

// Lengths, in samples.
const (
	// excerptLen is the most that the panels show of the input and of the output.
	// Eleven seconds of vibration at 12 kHz resolve a fault line to 0.1 Hz.
	excerptLen = 1 << 17
	// leastStretch is the fewest outputs for which a stretch is worth showing.
	leastStretch = 1024
	// alarmLag bounds the outputs that pass before the status tells of a change.
	alarmLag = 4096
	// finestStep is the number of outputs between two changes of the status.
	finestStep = 256
)

// A Config describes the run that a [Recorder] follows. The zero value is for
// real samples, with an output for each input.
type Config struct {
	Complex bool
	// SamplesPerSymbol is the number of inputs for each output; 0 means 1.
	SamplesPerSymbol float64
}

// A Recorder keeps what the page of a run shows: an excerpt of the input and the
// output, and the course of the entropy. Its memory is fixed, and recording
// allocates nothing.
type Recorder struct {
	width    int // values in a sample
	sps      float64
	latest   [2]*ringbuf.Window[float32] // of the input and the output
	now      position
	timeline timeline

	locked, active keeper // active is anything but silent
	burst          burst
}

// A position counts the inputs and the outputs so far.
type position [2]int64

const inputs, outputs = 0, 1

// NewRecorder returns a recorder that has seen nothing.
func NewRecorder(c Config) (r *Recorder, err error) {
	r = &Recorder{width: 1, sps: cmp.Or(c.SamplesPerSymbol, 1)}
	if !(r.sps >= 1) || math.IsInf(r.sps, 0) {
		return nil, fault.New("report", "there must be at least one sample a symbol")
	}
	if c.Complex {
		r.width = 2
	}
	r.timeline.slotLen = int64(min(finestStep*r.sps, 1<<30))
	for side := range r.latest {
		if r.latest[side], err = ringbuf.NewWindow[float32](excerptLen * r.width); err != nil {
			return nil, err
		}
		r.locked.held.values[side] = make([]float32, 0, excerptLen*r.width)
		r.active.held.values[side] = make([]float32, 0, excerptLen*r.width)
		r.burst.held.values[side] = make([]float32, 0, int(min(burstLen*r.sps, excerptLen))*r.width)
	}
	return r, nil
}

// Step returns how many of n values of input to equalize before the next call
// to [Recorder.Record], so that the entropy is seen as often as it can be drawn.
func (r *Recorder) Step(n int) int {
	slot := r.timeline.slotLen
	return int(min(int64(n), (slot-r.now[inputs]%slot)*int64(r.width)))
}

// Record takes whole samples of input, the outputs that came of them, and the
// equalizer's status after them.
func (r *Recorder) Record(input, output []float32, status equalizer.Status) {
	r.locked.follow(r, status.Locked())
	r.active.follow(r, status.State != equalizer.Silent)
	for side, values := range [...][]float32{input, output} {
		r.latest[side].Write(values)
		r.now[side] += int64(len(values) / r.width)
	}
	r.timeline.add(r.now[inputs], status)
	if r.sps > 1 {
		r.burst.follow(r)
	}
}

// An excerpt is the last samples of a stretch of the run.
type excerpt struct {
	values   [2][]float32
	from, to position // of the stretch, which may start before the values do
}

func (e excerpt) outputs() int64 { return min(e.to[outputs]-e.from[outputs], excerptLen) }

// copy makes e the same as src, in the memory that e has.
func (e *excerpt) copy(src excerpt) {
	e.from, e.to = src.from, src.to
	for side, values := range src.values {
		e.values[side] = append(e.values[side][:0], values...)
	}
}

// view returns the stretch between two positions, as far as the windows reach.
func (r *Recorder) view(from, to position) excerpt {
	e := excerpt{from: from, to: to}
	for side, window := range r.latest {
		index := func(at int64) int { return int(max(excerptLen-(r.now[side]-at), 0)) * r.width }
		e.values[side] = window.Samples()[index(from[side]):index(to[side])]
	}
	return e
}

// A keeper holds the latest long stretch over which some condition was true, so
// that a run which ends in noise or silence still has something to show.
type keeper struct {
	held    excerpt
	longest int64 // outputs in any excerpt so far
	open    bool
	from    position
}

// follow tells whether the condition is true of the samples that come next.
func (k *keeper) follow(r *Recorder, holds bool) {
	switch {
	case holds && !k.open:
		k.from = r.now
	case !holds && k.open:
		// The last samples already belong to whatever ended the stretch.
		lag := min((r.now[outputs]-k.from[outputs])/4, alarmLag, int64(excerptLen/4/r.sps))
		e := r.view(k.from, position{max(r.now[inputs]-int64(float64(lag)*r.sps), k.from[inputs]), r.now[outputs] - lag})
		if k.prefers(e) {
			k.held.copy(e)
			k.longest = max(k.longest, e.outputs())
		}
	}
	k.open = holds
}

func (k *keeper) prefers(e excerpt) bool { return e.outputs() >= max(leastStretch, k.longest/4) }

// best returns the stretch to show, if there is one.
func (k *keeper) best(r *Recorder) (e excerpt, ok bool) {
	e = r.view(k.from, r.now)
	if k.open && k.prefers(e) {
		return e, true
	}
	return k.held, k.longest > 0
}

// settled drops the first third of the stretch, in which the taps still moved.
func (e excerpt) settled(width int) excerpt {
	for side, values := range e.values {
		keep := int(min((e.to[side]-e.from[side])*2/3+1, int64(len(values)/width)))
		e.values[side] = values[len(values)-keep*width:]
	}
	return e
}
