package parzen

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/fault"
)

// MaxDim is the most coordinates that a point may have.
const MaxDim = 64

// Within these magnitudes, which cover all of float32, the square of a distance
// in bandwidths cannot overflow.
const (
	maxValue     = 1e100
	minBandwidth = 1e-50
)

// Points is a set of points, stored one after another like the frames of a
// stream. An I/Q sample is a point in two dimensions. Every value must be
// finite, and within ±1e100.
type Points struct {
	Dim    int       // coordinates of each point, from 1 to [MaxDim]
	Values []float64 // Dim values for each point
}

// Scalars returns x as points in one dimension, without copying.
func Scalars(x []float64) Points { return Points{Dim: 1, Values: x} }

// Len returns the number of points.
func (p Points) Len() int { return len(p.Values) / max(p.Dim, 1) }

// At returns the coordinates of point i, without copying.
func (p Points) At(i int) []float64 { return p.Values[i*p.Dim : (i+1)*p.Dim : (i+1)*p.Dim] }

// Validate returns an error if the set is empty or breaks the rules of [Points].
func (p Points) Validate() error {
	switch {
	case len(p.Values) == 0:
		return fmt.Errorf("%w: there are none", ErrTooFew)
	case p.Dim < 1 || p.Dim > MaxDim:
		return fault.New("parzen", "a point has 1 to %d coordinates, not %d", MaxDim, p.Dim)
	case len(p.Values)%p.Dim != 0:
		return fault.New("parzen", "%d values do not make whole points of %d coordinates", len(p.Values), p.Dim)
	case p.Len() > math.MaxInt32:
		return fault.New("parzen", "a set holds at most %d points, not %d", math.MaxInt32, p.Len())
	}
	for i, v := range p.Values {
		if !(math.Abs(v) <= maxValue) {
			return fault.New("parzen", "point %d holds %g; leave out values that are not finite or are beyond ±%g", i/p.Dim, v, maxValue)
		}
	}
	return nil
}

// Sample returns p if it has at most n points, and otherwise a copy of one point
// from each of n equal stretches. The place in each stretch is random, so that a
// periodic signal is not aliased, but is the same on every call.
func (p Points) Sample(n int) Points {
	if p.Len() <= n {
		return p
	}
	rng, total := newRand(), int64(p.Len())
	out := Points{Dim: p.Dim}
	for i := range int64(n) {
		from, to := i*total/int64(n), (i+1)*total/int64(n)
		out.Values = append(out.Values, p.At(int(from+rng.Int64N(to-from)))...)
	}
	return out
}

// Column returns a copy of coordinate k of every point.
func (p Points) Column(k int) []float64 {
	out := make([]float64, p.Len())
	for i := range out {
		out[i] = p.Values[i*p.Dim+k]
	}
	return out
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
