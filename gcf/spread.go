package gcf

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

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

func newPool(values int) pool { return pool{values: make([]float64, 0, values)} }

func (p *pool) reset() { p.values, p.start = p.values[:0], 0 }

// add gathers the finite values among at most n of x, which are as a history stores them.
func (p *pool) add(x []float32, n int) {
	// Each comes from a random place in its own stretch of x, so that no tone can alias.
	var random rand.PCG
	random.Seed(1, 1)
	stretch := (len(x) + n - 1) / n
	for ; len(x) > 0; x = x[min(stretch, len(x)):] {
		place := random.Uint64() >> 32 * uint64(min(stretch, len(x))) >> 32
		if v := x[place]; isFinite(v) {
			p.values = append(p.values, float64(v)/historyGain)
		}
	}
}

// centre ends a coordinate, and returns its median. It takes that off, so that an
// offset between coordinates is not taken for spread.
func (p *pool) centre() float64 {
	x := p.values[p.start:]
	median := selectQuantile(x, 0.5)
	for i := range x {
		x[i] -= median
	}
	p.start = len(p.values)
	return median
}

// spread returns a robust standard deviation, or 0 if the values are all equal.
func (p *pool) spread() float64 {
	for _, s := range spreads {
		if r := selectQuantile(p.values, 1-s.tail) - selectQuantile(p.values, s.tail); r > 0 {
			return min(max(r/s.width, MinBandwidth), MaxBandwidth)
		}
	}
	return 0
}

// spreadOf returns the spread of a history's samples in [from, to), from at most n of them.
func (p *pool) spreadOf(h *history, from, to int64, n int) float64 {
	p.reset()
	for _, x := range h.x {
		p.add(x[h.index(from):h.index(to)], n)
		p.centre()
	}
	return p.spread()
}

// quantile interpolates linearly between sorted values, as NumPy and R do.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return interpolate(sorted, p*float64(len(sorted)-1))
}

// selectQuantile is quantile for values in any order. It reorders them.
func selectQuantile(x []float64, p float64) float64 {
	if len(x) == 0 {
		return 0
	}
	whole, fraction := math.Modf(p * float64(len(x)-1))
	below := dsp.Select(x, int(whole))
	if fraction == 0 {
		return below
	}
	return below + fraction*(slices.Min(x[int(whole)+1:])-below)
}

// interpolate returns x at an index that need not be whole.
func interpolate(x []float64, index float64) float64 {
	whole, fraction := math.Modf(index)
	i := int(whole)
	return x[i] + fraction*(x[min(i+1, len(x)-1)]-x[i])
}
