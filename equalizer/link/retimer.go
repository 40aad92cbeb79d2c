package link

import (
	"cmp"
	"context"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// typical runs the closed timing loop over a recording until it has been sure of
// so many blocks. It returns the shape of their line and their means, or nil if
// it was never sure.
//
// A rate that is one turn a block away from a valid one looks the same at the
// nominal rate. Only a closed loop tells them apart, as it steers onto a null.
func typical[T Sample](ctx context.Context, rec equalizer.Recording, c Config, enough int) (reading, error) {
	r, t := newReader[T](ctx, rec, c.Inputs), newTiming[T](c)
	usual, most, sure := newReading(c.Inputs), 0, 0
	for blocks := nominalBlocks(r.length, c); blocks > 0 && sure < enough && r.err == nil; blocks-- {
		r.resample(t.block, t.resampler)
		t.endBlock()
		if !t.clock.sure() {
			continue
		}
		sure++
		for i, mean := range t.reading.means() {
			usual.means()[i] += dsp.Scaled(mean-usual.means()[i], 1/float64(sure))
		}
		if t.clock.shaped > most {
			most = t.clock.shaped
			copy(usual, t.clock.shape)
		}
	}
	if sure == 0 {
		return nil, r.err
	}
	return usual, r.err
}

func nominalBlocks(frames int64, c Config) int64 {
	return int64(math.Ceil(float64(frames) / c.SamplesPerSymbol / clockBlock))
}

// A survey meters a recording at the nominal rate, and runs a clock over that.
type survey[T Sample] struct {
	reader    *reader[T]
	resampler *resampler[T]
	meter     *meter[T]
	block     []T
	left      int64 // blocks
	readings  *segments[complex128]
	clock     *clock // nil if the recording has none
}

func newSurvey[T Sample](ctx context.Context, rec equalizer.Recording, c Config) *survey[T] {
	n := c.Inputs
	s := &survey[T]{reader: newReader[T](ctx, rec, n), resampler: newResampler[T](c.SamplesPerSymbol, n), meter: newMeter[T](c), block: make([]T, halves*n)}
	s.left, s.readings = nominalBlocks(s.reader.length, c), newSegments(len(newReading(n)), s.measure)
	return s
}

// measure meters the next block, if there is one.
func (s *survey[T]) measure(r []complex128) int {
	s.left--
	if s.left < 0 || s.reader.err != nil {
		return 0
	}
	s.reader.resample(s.block, s.resampler)
	s.meter.measure(r, s.block)
	s.resampler.setFill(reading(r).means())
	return len(r)
}

func (s *survey[T]) reading(block int) reading { return s.readings.block(block) }

func (s *survey[T]) begin() *loop {
	s.clock.loop, s.clock.seen = loop{}, 0
	return &s.clock.loop
}

func (s *survey[T]) step(block int, backwards bool) fix {
	c := s.clock
	c.take(s.reading(block).line(), false)
	// A loop's variance is in proportion to its gain.
	f := fix{estimate: c.now().after(-1), weight: -math.Log(c.gains(c.best).alpha)}
	if backwards {
		f.frequency = -f.frequency
	}
	return f
}

// A retimer resamples a recording on the transmitter's clock, which a survey
// finds ahead of it. It also brings each burst to the usual offset, as an FM
// receiver gives each its own.
type retimer[T Sample] struct {
	*resampler[T]
	reader   *reader[T]
	survey   *survey[T]
	smoother *smoother
	turns    float64 // of the line, for each symbol
	block    []T

	clock  estimate // the latest from the smoother, in symbols,
	centre float64  // and the time that it is for, in nominal blocks
	blocks float64  // that have been played
	phase  float64  // at the end of them
	gain   float64  // of that phase in the last one

	offsets   []complex128 // the usual ones,
	shifts    []T          // and by how much this burst is off them
	burstLeft int          // blocks
}

// newRetimer takes what typical found. If that is nil, it keeps the nominal rate.
func newRetimer[T Sample](ctx context.Context, rec equalizer.Recording, c Config, usual reading) *retimer[T] {
	n := c.Inputs
	r := &retimer[T]{
		resampler: newResampler[T](c.SamplesPerSymbol, n), reader: newReader[T](ctx, rec, n), survey: newSurvey[T](ctx, rec, c),
		turns: c.lineTurns(), block: make([]T, halves*n), centre: -lineAge, shifts: make([]T, n),
	}
	r.smoother = newSmoother(r.survey)
	if usual != nil {
		r.offsets, r.survey.clock = usual.means(), newClock(usual.line())
		r.survey.clock.fixed = true
	}
	r.advance()
	r.phase = r.phaseAt(0)
	r.rewind(r.phase)
	return r
}

// advance moves the survey on by a block.
func (r *retimer[T]) advance() {
	at := r.survey.readings.next(func() {
		if r.survey.clock != nil {
			r.smoother.smooth(r.survey.readings.blocks())
		}
	})
	if at >= 0 {
		r.setFill(r.survey.reading(at).means())
	}
	f := r.smoother.next(at)
	r.clock, r.centre = estimate{f.phase / r.turns, f.frequency / r.turns}, r.centre+1
	if r.burstLeft == 0 && f.sure {
		fixes := r.smoother.fixes
		for at+r.burstLeft < len(fixes) && fixes[at+r.burstLeft].sure {
			r.burstLeft++
		}
		for i := range r.shifts {
			r.shifts[i] = vec.From[T](r.shiftOf(i, at, r.burstLeft))
		}
	}
	r.burstLeft = max(r.burstLeft-1, 0)
}

// shiftOf returns by how much an input is off its usual offset in the blocks of
// a burst, less what the burst's own symbols could account for.
func (r *retimer[T]) shiftOf(input, first, blocks int) complex128 {
	if blocks < leastBurst {
		return 0
	}
	var shift complex128
	var energy float64
	n := float64(blocks - 2) // the first and the last may be partly noise
	for at := first + 1; at < first+blocks-1; at++ {
		d := r.survey.reading(at).means()[input] - r.offsets[input]
		shift, energy = shift+dsp.Scaled(d, 1/n), energy+vec.Power(d)
	}
	chance := max(offsetSigmas*offsetSigmas*(energy/n-vec.Power(shift))/(n-1), 0)
	if vec.Power(shift) <= chance {
		return 0
	}
	return dsp.Scaled(shift, 1-chance/vec.Power(shift))
}

// phaseAt returns the clock's phase after so many of its own blocks, which is
// the time t at which t + phase(t) reaches them.
func (r *retimer[T]) phaseAt(blocks float64) float64 {
	for r.centre+r.clock.phase/clockBlock < blocks-0.5 {
		r.advance()
	}
	return r.clock.after((blocks - r.centre - r.clock.phase/clockBlock) / (1 + r.clock.frequency/clockBlock)).phase
}

// next returns the next block, which is short at the end, and whether it holds a signal.
func (r *retimer[T]) next() (block []T, signal bool) {
	start := r.blocks*clockBlock - 0.5 - r.phase // in nominal symbols
	signal = r.smoother.last.sure
	r.blocks++
	gain := r.phaseAt(r.blocks) - r.phase
	r.phase, r.gain = r.phase+gain, gain
	r.steer(gain)
	r.reader.resample(r.block, r.resampler)
	for i, shift := range r.shifts {
		for ; shift != 0 && i < len(r.block); i += len(r.shifts) {
			r.block[i] -= shift
		}
	}

	left := 2 * (float64(r.reader.length)/r.sps - start) / (1 - gain/clockBlock)
	if r.failure() != nil {
		left = 0
	}
	return r.block[:int(math.Ceil(min(max(left, 0), halves)))*len(r.shifts)], signal && r.smoother.last.sure
}

func (r *retimer[T]) failure() error { return cmp.Or(r.reader.err, r.survey.reader.err) }

// describe adds the clock to a status in half symbols.
func (r *retimer[T]) describe(s *Status) {
	s.resampled(r.sps, r.nonFinite)
	if m := r.smoother; m.period != 0 {
		s.setClock(true, r.sps, m.mean.value()/r.turns)
		s.Realignments += m.slips
	}
}
