package gcf

import (
	"math"
	"math/rand/v2"
	"slices"
)

// WarmUp is the number of samples from which an [Estimator] finds its bandwidth.
// That many fix an interquartile range to about 1 %. Until they have all come,
// each reading uses the samples so far.
const WarmUp = 8192

// spreads lists the ranges to try, narrowest first: the share of the values
// left out at each end, and the width of that range for a standard Gaussian.
// The first is IQR/1.349. The others serve where most of the values are equal.
var spreads = [...]struct{ tail, width float64 }{
	{0.25, 1.349}, {0.1, 2.563}, {0.025, 3.920}, {0.005, 5.152}, {0, 6},
}

// A pool gathers the values of several coordinates to find their joint spread.
type pool struct {
	values []float64
	start  int // where the present coordinate's values begin
}

func (p *pool) reset() { p.values, p.start = p.values[:0], 0 }

// add gathers the finite values of x, which are as a history stores them.
func (p *pool) add(x []float32) {
	for _, v := range x {
		if isFinite(v) {
			p.values = append(p.values, float64(v)/historyGain)
		}
	}
}

// centre ends a coordinate. It takes off the median, so that an offset between
// coordinates is not taken for spread.
func (p *pool) centre() {
	x := p.values[p.start:]
	slices.Sort(x)
	median := quantile(x, 0.5)
	for i := range x {
		x[i] -= median
	}
	p.start = len(p.values)
}

// spread returns a robust standard deviation, or 0 if the values are all equal.
func (p *pool) spread() float64 {
	slices.Sort(p.values)
	for _, s := range spreads {
		if r := quantile(p.values, 1-s.tail) - quantile(p.values, s.tail); r > 0 {
			return min(max(r/s.width, MinBandwidth), MaxBandwidth)
		}
	}
	return 0
}

// quantile interpolates linearly between sorted values, as NumPy and R do.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return interpolate(sorted, p*float64(len(sorted)-1))
}

// interpolate returns x at an index that need not be whole.
func interpolate(x []float64, index float64) float64 {
	whole, fraction := math.Modf(index)
	i := int(whole)
	return x[i] + fraction*(x[min(i+1, len(x)-1)]-x[i])
}

// warmUpSpread returns the spread of the warm-up's samples so far. The last
// sample of the constant lead-in is one of them, so it is never 0.
func (e *Estimator) warmUpSpread() float64 {
	h := &e.history
	from, to := h.index(h.variedAt), h.index(min(h.count, e.warmUpEnd()))
	e.pool.reset()
	for d, x := range h.x {
		e.pool.add(h.first[d : d+1])
		e.pool.add(x[from:to])
		e.pool.centre()
	}
	return e.pool.spread()
}

func (e *Estimator) warmUpEnd() int64 { return e.history.variedAt - 1 + WarmUp }

// surveyLen is the most samples in a survey. Half as many fix a spread to 4 %.
const surveyLen = 2048

// A survey keeps samples from all over a stream of any length: one from each
// stretch of stride samples, at a random place so that no tone can alias. When
// it is full, it drops every other sample and doubles the stride.
type survey struct {
	x      [][]float32 // a slice for each coordinate
	stride int64
	next   int64 // the sample to keep next, counted from the end of the lead-in
	random rand.PCG
}

func newSurvey(frameLen int) survey {
	s := survey{x: make([][]float32, frameLen)}
	for d := range s.x {
		s.x[d] = make([]float32, 0, surveyLen)
	}
	s.reset()
	return s
}

func (s *survey) reset() {
	for d := range s.x {
		s.x[d] = s.x[d][:0]
	}
	s.stride, s.next = 1, 0
	s.random.Seed(1, 1)
}

// update keeps those of the history's new samples that are due.
func (s *survey) update(h *history) {
	for h.varied() && s.next < h.count-h.variedAt {
		for d, x := range h.x {
			s.x[d] = append(s.x[d], x[h.index(h.variedAt+s.next)])
		}
		if len(s.x[0]) == surveyLen {
			s.thin()
		}
		s.next = int64(len(s.x[0]))*s.stride + int64(s.random.Uint64())&(s.stride-1)
	}
}

func (s *survey) thin() {
	for i := range surveyLen / 2 {
		kept := 2*i + int(s.random.Uint64()&1)
		for _, x := range s.x {
			x[i] = x[kept]
		}
	}
	for d := range s.x {
		s.x[d] = s.x[d][:surveyLen/2]
	}
	s.stride *= 2
}

// Spread returns the robust spread of the whole stream after any constant
// lead-in, from a sample of it, or 0 if that sample is constant. If it is far
// from [Estimator.Bandwidth], the warm-up was not typical of the stream.
func (e *Estimator) Spread() float64 {
	e.pool.reset()
	for _, x := range e.survey.x {
		e.pool.add(x)
		e.pool.centre()
	}
	return e.pool.spread()
}
