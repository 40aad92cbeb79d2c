package survey

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// An extractor brings one band of an input to zero frequency, at the lowest rate that
// holds it, and keeps its loudest stretch.
type extractor struct {
	samples []complex64 // the stretch, scaled to a peak of 1
	ratio   float64     // inputs for each sample
	peak    float64     // that the stretch had

	tuner  dsp.Tuner
	source dsp.Channel
	centre float64
	read   int         // samples of the source
	recent []complex64 // the latest outputs, up to two stretches of them
	energy float64     // of the stretch so far
}

// reserve makes room for a stretch. The scratch memory is twice as long, and is in use
// only from begin until the last advance.
func (e *extractor) reserve(stretch int, scratch []complex64) {
	e.tuner.Reserve()
	e.samples, e.recent = make([]complex64, 0, stretch), scratch[:0:2*stretch]
}

// begin starts on a band, and returns the work done.
func (e *extractor) begin(source dsp.Channel, centre, width float64) (work int) {
	plan := dsp.PlanFor(width)
	e.tuner.Set(plan)
	e.source, e.centre, e.ratio = source, centre, plan.Ratio
	e.samples, e.recent, e.read, e.energy = e.samples[:0], e.recent[:0], 0, -1
	return designWork
}

// advance takes some more of the source. It returns the work done, and whether the
// stretch is ready.
func (e *extractor) advance() (work int, done bool) {
	total := e.source.Len()
	for end := min(e.read+samplesAStep, total); e.read < end; e.read += dsp.MaxBlock {
		e.source.Slice(e.read, dsp.MaxBlock).Load(e.tuner.Block)
		out := e.tuner.Process(e.centre*float64(e.read), e.centre)
		if padding := e.read + dsp.MaxBlock - total - e.tuner.Reach(); padding > 0 {
			out = out[:max(len(out)-int(float64(padding)/e.ratio), 0)]
		}
		e.keep(out)
		work += tunerWork * dsp.MaxBlock
	}
	if e.read < total {
		return work, false
	}
	e.keepLoudest()
	e.peak = dsp.Normalize(e.samples)
	return work, true
}

// keep adds outputs to the recent ones.
func (e *extractor) keep(out []complex64) {
	for len(out) > 0 {
		if len(e.recent) == cap(e.recent) {
			e.keepLoudest()
			e.recent = e.recent[:copy(e.recent, e.recent[cap(e.samples):])]
		}
		n := min(len(out), cap(e.recent)-len(e.recent))
		e.recent, out = append(e.recent, out[:n]...), out[n:]
	}
}

// keepLoudest takes a stretch of the recent outputs if it is the loudest so far.
func (e *extractor) keepLoudest() {
	x := loudest(e.recent, cap(e.samples))
	if energy := vec.Dot(x, x); !(energy <= e.energy) {
		e.samples, e.energy = append(e.samples[:0], x...), energy
	}
}

// extract goes on with the band's stretch until it is ready.
func (s *Survey) extract() {
	work, done := s.stretch.advance()
	s.work += work
	if !done {
		s.then((*Survey).extract)
	}
}

// loudest returns the n samples in a row that have about the most energy, or all of x.
func loudest(x []complex64, n int) []complex64 {
	if len(x) <= n {
		return x
	}
	start, gain, best := 0, 0.0, 0.0
	for i, step := 0, max(n/loudestSteps, 1); i+n+step <= len(x); i += step {
		enters, leaves := x[i+n:][:step], x[i:][:step]
		gain += vec.Dot(enters, enters) - vec.Dot(leaves, leaves)
		if gain > best {
			start, best = i+step, gain
		}
	}
	return x[start:][:n]
}
