package link

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// A timing is the closed timing loop: it resamples a stream to two frames a
// symbol, on the clock that it finds in those frames.
type timing[T Sample] struct {
	*resampler[T]
	meter   *meter[T]
	clock   *clock
	reading reading
	turns   float64 // of the line, for each symbol

	block  []T
	filled int     // frames of it
	phase  float64 // of the line, at which the block's end is sampled,
	gain   float64 // and by how much that is more than at its start

	slewing bool // it is too far from the clock's to get there in this block
}

func newTiming[T Sample](c Config) *timing[T] {
	return &timing[T]{
		resampler: newResampler[T](c.SamplesPerSymbol, c.Inputs), meter: newMeter[T](c), clock: newClock(c.shape()),
		reading: newReading(c.Inputs), turns: c.lineTurns(), block: make([]T, halves*c.Inputs),
	}
}

// resample takes frames from src, no further than to the end of a block, and
// returns what they gave and the rest of src.
func (t *timing[T]) resample(src []T) (fresh, rest []T) {
	inputs := len(t.x)
	m := min(len(src), inputs*t.wants(halves-t.filled))
	t.write(src[:m])
	fresh = t.block[t.filled*inputs:]
	n := t.read(fresh)
	t.filled += n
	return fresh[:n*inputs], src[m:]
}

// endBlock gives the clock a full block, and aims the next one at the phase it
// expects. The phase that was applied is added back to the line, so that the
// clock sees the transmitter alone, and the steering cannot make it unstable.
func (t *timing[T]) endBlock() {
	t.meter.measure(t.reading, t.block)
	l := t.reading.line()
	l.scale(dsp.Phasor(t.phase - lineAge*t.gain))
	t.clock.take(l, t.slewing)

	e := t.clock.now().after(lineAge - 1) // at the end of this block
	t.gain, t.slewing = e.frequency+limit(e.phase-t.phase, mostSlew), math.Abs(e.phase-t.phase) > mostSlew
	t.phase += t.gain
	t.steer(t.gain / t.turns)
	t.setFill(t.reading.means())
	t.filled = 0
}

// locked reports whether the clock is followed, at about the stated rate.
func (t *timing[T]) locked() bool { return t.clock.state == locked && !tooFar(t.meanGain()) }

// meanGain returns the symbols that the transmitter gains in a block of the nominal
// clock. The loop's own blocks are the transmitter's.
func (t *timing[T]) meanGain() float64 {
	f := t.clock.mean.value() / t.turns
	return f / (1 - f/clockBlock)
}
