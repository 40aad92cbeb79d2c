package link

import (
	"context"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// A tape reads a recording through a resampler, with silence after its end.
// After one error it gives only silence.
type tape[T Sample] struct {
	*resampler[T]
	ctx context.Context
	err error

	rec          equalizer.Recording
	next, length int64 // in samples
	ahead, chunk []T   // read but not yet resampled, and its memory
}

func newTape[T Sample](ctx context.Context, rec equalizer.Recording, sps float64) *tape[T] {
	return &tape[T]{resampler: newResampler[T](sps), ctx: ctx, rec: rec, length: rec.Len() / int64(vec.Width[T]()), chunk: make([]T, 4*inputChunk)}
}

// play fills dst with the next outputs.
func (t *tape[T]) play(dst []T) {
	for dst = dst[t.read(dst):]; len(dst) > 0; dst = dst[t.read(dst):] {
		if len(t.ahead) == 0 {
			t.load()
		}
		n := min(t.wants(len(dst)), len(t.ahead))
		t.write(t.ahead[:n])
		t.ahead = t.ahead[n:]
	}
}

func (t *tape[T]) load() {
	if t.next < t.length && t.err == nil {
		t.ahead, t.err = t.chunk[:min(int64(len(t.chunk)), t.length-t.next)], t.ctx.Err()
		values := vec.Floats(t.ahead)
		if n, err := t.rec.ReadAt(values, t.next*int64(vec.Width[T]())); n < len(values) {
			t.err = err
		}
		t.next += int64(len(t.ahead))
		return
	}
	t.ahead = t.chunk
	for i := range t.ahead {
		t.ahead[i] = t.fill
	}
}

// A reading is what a meter saw in one block at the nominal rate.
type reading struct {
	line line
	mean complex128
}

func (c *clock) step(r *reading, _ bool) { c.take(r.line) }

// A survey meters a recording at the nominal rate.
type survey[T Sample] struct {
	*tape[T]
	meter *meter[T]
	left  int64 // blocks
}

func newSurvey[T Sample](ctx context.Context, rec equalizer.Recording, sps float64) *survey[T] {
	s := &survey[T]{tape: newTape[T](ctx, rec, sps), meter: newMeter[T]()}
	s.left = int64(math.Ceil(float64(s.length) / sps / clockBlock))
	return s
}

// take meters the next block, and reports whether there was one.
func (s *survey[T]) take(r *reading) bool {
	if s.left--; s.left < 0 || s.err != nil {
		return false
	}
	s.play(s.meter.block)
	r.line, r.mean = s.meter.measure(), s.meter.mean
	s.fill = vec.From[T](r.mean)
	return true
}

// typical returns the shape of the line in a recording and the mean of the
// samples that have one, or zeros if none has.
func typical[T Sample](ctx context.Context, rec equalizer.Recording, sps float64) (usual reading, err error) {
	s, c, most, sure := newSurvey[T](ctx, rec, sps), newClock(line{}), 0, 0.0
	for r := new(reading); most < shapeMemory && s.take(r); {
		if c.take(r.line); !c.sure {
			continue
		}
		sure++
		if usual.mean += scaled(r.mean-usual.mean, 1/sure); c.shaped > most {
			usual.line, most = c.shape, c.shaped
		}
	}
	return usual, s.err
}

// A retimer resamples a recording on the transmitter's clock, which a survey
// finds ahead of it. It also brings each burst to the usual offset, as an FM
// receiver gives each its own.
type retimer[T Sample] struct {
	*tape[T]
	survey   *survey[T]
	smoother *smoother[reading]

	fix    fix        // the latest from the smoother,
	centre float64    // the time that it is for, in nominal blocks,
	mean   complex128 // and the mean of the samples there
	blocks float64    // that have been played
	phase  float64    // at the end of them

	offset, shift complex128 // the usual one, and by how much this burst is off it
	burstLeft     int        // blocks
}

func newRetimer[T Sample](ctx context.Context, rec equalizer.Recording, sps float64, usual reading) *retimer[T] {
	c := newClock(usual.line)
	c.fixed = usual.line != line{}
	r := &retimer[T]{tape: newTape[T](ctx, rec, sps), survey: newSurvey[T](ctx, rec, sps), centre: -lineAge, offset: usual.mean}
	r.smoother = newSmoother(c, r.survey.take)
	r.advance()
	r.phase = r.phaseAt(0)
	r.rewind(r.phase)
	return r
}

func (r *retimer[T]) advance() {
	var seen *reading
	if seen, r.fix = r.smoother.next(); seen != nil {
		r.mean = seen.mean
	}
	r.centre++
	if r.burstLeft == 0 && r.fix.sure {
		burst := r.smoother.stretch()
		r.shift, r.burstLeft = shiftOf(burst, r.offset), len(burst)
	}
	r.burstLeft = max(r.burstLeft-1, 0)
}

// shiftOf returns by how much a burst is off an offset, less what its own
// symbols could account for.
func shiftOf(burst []reading, offset complex128) complex128 {
	if len(burst) < leastBurst {
		return 0
	}
	var shift complex128
	var energy float64
	burst = burst[1 : len(burst)-1] // which may be partly noise
	n := float64(len(burst))
	for _, r := range burst {
		shift, energy = shift+scaled(r.mean-offset, 1/n), energy+vec.Power(r.mean-offset)
	}
	chance := offsetSigmas * offsetSigmas * (energy/n - vec.Power(shift)) / (n - 1)
	if vec.Power(shift) <= max(chance, 0) {
		return 0
	}
	return scaled(shift, 1-max(chance, 0)/vec.Power(shift))
}

// phaseAt returns the clock's phase after so many of its own blocks, which is
// the time t at which t + phase(t) reaches them.
func (r *retimer[T]) phaseAt(blocks float64) float64 {
	for r.centre+r.fix.phase/clockBlock < blocks-0.5 {
		r.advance()
	}
	since := (blocks - r.centre - r.fix.phase/clockBlock) / (1 + r.fix.frequency/clockBlock)
	return r.fix.phase + since*r.fix.frequency
}

// next fills a block, and returns how much of it was recorded and whether it
// holds a signal.
func (r *retimer[T]) next(block *[halves]T) (n int, signal bool) {
	start := r.blocks*clockBlock - 0.5 - r.phase // in nominal symbols
	signal = r.fix.sure
	r.blocks++
	gain := r.phaseAt(r.blocks) - r.phase
	r.phase += gain
	r.steer(gain)
	r.fill = vec.From[T](r.mean)
	r.play(block[:])
	vec.Normalize(block[:], block[:], vec.From[T](r.shift), 1)

	left := 2 * (float64(r.length)/r.sps - start) / (1 - gain/clockBlock)
	if r.failure() != nil {
		left = 0
	}
	return int(math.Ceil(min(max(left, 0), halves))), signal && r.fix.sure
}

func (r *retimer[T]) failure() error {
	if r.err != nil {
		return r.err
	}
	return r.survey.err
}

// describe adds the clock to a status in half symbols.
func (r *retimer[T]) describe(s *Status) {
	s.resampled(r.sps, r.nonFinite)
	if s.ClockLocked = r.smoother.sure > 0; s.ClockLocked {
		s.setClock(r.sps, r.smoother.advance/r.smoother.sure)
	}
}
