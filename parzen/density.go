package parzen

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/fault"
)

// A Density is the Parzen estimate f(x) = 1/N Σ W(x - xᵢ) from N points. It is
// safe for concurrent use.
type Density struct {
	points    Points
	shape     Shape
	bandwidth []float64
}

// NewDensity returns the estimate from p. It keeps p's values, which must not
// change afterwards.
func NewDensity(p Points, c Config) (*Density, error) {
	h, err := Bandwidth(c, p)
	if err != nil {
		return nil, err
	}
	return &Density{points: p, shape: c.Shape, bandwidth: h}, nil
}

// Bandwidth returns the window's standard deviation in each coordinate.
func (d *Density) Bandwidth() []float64 { return slices.Clone(d.bandwidth) }

// At sets dst[i] to the density at point i of x. Ask for many points in one
// call: up to three dimensions, the cost goes as N + x.Len(). In more, these sums
// are not approximated, and it goes as N × x.Len().
func (d *Density) At(dst []float64, x Points) error {
	if err := (Config{Bandwidth: d.bandwidth}).validate([]Points{d.points, x}); err != nil {
		return err
	}
	if len(dst) != x.Len() {
		return fault.New("parzen", "%d points need a destination of that length, not %d", x.Len(), len(dst))
	}
	s := newSummer(d.shape, d.bandwidth, 1)
	sums := s.densityAt(s.gather(d.points), whole(x))
	logScale := s.logPeak() - math.Log(float64(d.points.Len()))
	for i, sum := range sums {
		dst[i] = math.Exp(math.Log(sum) + logScale)
		if math.IsInf(dst[i], 0) {
			return fault.New("parzen", "the density is too large for a float64; give the data in smaller units")
		}
	}
	return nil
}

// densityAt is like at, but sums exactly where that is cheap.
func (s *summer) densityAt(sources, targets subset) []float64 {
	s.exact = pairs(sources, targets) <= s.mostExact()
	return s.at(sources, targets)
}

// Entropy returns Rényi's entropy of the given order α ≥ 0, in nats, from the
// density at the points themselves:
//
//	log( 1/N Σ f(xⱼ)^(α-1) ) / (1-α)
//
// Order 1 is the limit of that, Shannon's entropy -1/N Σ log f(xⱼ).
func (d *Density) Entropy(order float64) (float64, error) {
	if !(order >= 0) || math.IsInf(order, 0) {
		return 0, fault.New("parzen", "the order of an entropy must be finite and not negative, not %g", order)
	}
	s := newSummer(d.shape, d.bandwidth, 1)
	sources := s.gather(d.points)
	targets := sources
	targets.index = slices.Clone(sources.index)
	if d.points.Dim > maxLatticeDim && pairs(targets, targets) > exactPairsUnbinned {
		targets = representatives(d.points, d.bandwidth)
	}
	sums := s.densityAt(sources, targets)

	// Measuring from the term that dominates keeps every power at or below 1.
	power, dominant := order-1, math.Inf(-1)
	if power < 0 {
		dominant = math.Inf(1)
	}
	for _, i := range targets.index {
		sums[i] = math.Log(max(sums[i], 1)) // a point's own window is always there
		if (sums[i] > dominant) == (power >= 0) {
			dominant = sums[i]
		}
	}
	mean := 0.0
	for _, i := range targets.index {
		if power == 0 {
			mean += targets.weightOf(i) * (sums[i] - dominant)
		} else {
			mean += targets.weightOf(i) * math.Expm1(power*(sums[i]-dominant))
		}
	}
	mean /= targets.mass()
	if power != 0 {
		mean = math.Log1p(mean) / power
	}
	return math.Log(float64(d.points.Len())) - s.logPeak() - dominant - mean, nil
}

// QuadraticEntropy returns -log ∫f², the entropy of order 2 of the estimate
// itself. For the Gaussian window it is exact, and so differs from Entropy(2),
// which samples f at the points. For the other windows the two are the same.
func (d *Density) QuadraticEntropy() float64 {
	s := newSummer(d.shape, d.bandwidth, d.shape.widening())
	n := float64(d.points.Len())
	s.exact = n*n <= s.mostExact()
	return -math.Log(s.volume(s.gather(d.points))/(n*n)) - s.logPeak()
}

// Potential returns the information potential ∫f² = exp(-QuadraticEntropy). For
// the Gaussian window that is the mean, over all pairs of points, of a window √2
// times as wide.
func (d *Density) Potential() float64 { return math.Exp(-d.QuadraticEntropy()) }
