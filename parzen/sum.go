package parzen

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// exactPairs take about 40 ms to sum one by one. Where binning is within 1e-4,
	// only fewPairs are summed so.
	exactPairs, fewPairs = 1 << 22, 1 << 19

	// exactPairsUnbinned is the same limit in dimensions that have no grid. It is
	// higher because the approximation there is dearer and coarser.
	exactPairsUnbinned = 1 << 26

	// Splitting further costs more than it saves at leafPairs pairs, or at
	// leafTargets targets for each dimension.
	leafPairs   = 1 << 10
	leafTargets = 8

	// shortReach replaces the Gaussian's reach from three dimensions on, where the
	// neighbours grow as its cube or faster. The window is 2e-8 there.
	shortReach = 6

	// cachedSources stay in a core's cache while every target meets them.
	cachedSources = 256
)

// A summer adds up windows of one shape and width, each with a peak of 1. It
// owns its scratch memory, which grows as needed.
type summer struct {
	shape   Shape
	inverse []float64 // 1/σ of each coordinate
	reach   float64   // in σ, beyond which the window is taken as 0
	exact   bool      // sum every pair, however many or distant
	lattice *lattice  // nil above maxLatticeDim
	sums    []float64 // by target
	spare   []int32   // for total
	tilted  [2]subset // for addFarCut
}

// newSummer returns a summer whose window has standard deviations h·widening.
func newSummer(shape Shape, h []float64, widening float64) *summer {
	s := &summer{shape: shape, reach: shapes[shape].reach, inverse: make([]float64, len(h))}
	for k := range h {
		s.inverse[k] = 1 / (h[k] * widening)
	}
	if len(h) >= 3 {
		s.reach = min(s.reach, shortReach)
	}
	if len(h) <= maxLatticeDim {
		s.lattice = newLattice(shape, s.inverse, s.reach)
	}
	return s
}

// logPeak returns the logarithm of the factor that makes the window a density.
func (s *summer) logPeak() (sum float64) {
	for _, inverse := range s.inverse {
		sum += math.Log(shapes[s.shape].peak * inverse)
	}
	return sum
}

// binsFinely reports whether binned sums are within 1e-4.
func (s *summer) binsFinely() bool { return s.shape == Gaussian && len(s.inverse) <= 2 }

// mostExact returns the number of pairs up to which every one is summed.
func (s *summer) mostExact() float64 {
	if s.binsFinely() {
		return fewPairs
	}
	return exactPairs
}

// needsLowRank reports whether so many pairs can be neither binned nor summed.
func (s *summer) needsLowRank(pairs float64) bool {
	return s.lattice == nil && pairs > exactPairsUnbinned
}

// at returns, by point, the weighted sum of the sources' windows at each target.
// The slice is valid until the next call. The subsets must not share an index.
func (s *summer) at(sources, targets subset) []float64 {
	s.sums = resize(s.sums, targets.Len())
	for _, i := range targets.index {
		s.sums[i] = 0
	}
	if s.exact {
		s.direct(sources, targets)
	} else {
		s.divide(sources, targets)
	}
	return s.sums
}

// total returns the weighted sum of the window over all pairs from a and b,
// which may be the same subset.
func (s *summer) total(a, b subset) (sum float64) {
	s.spare = append(s.spare[:0], b.index...)
	b.index = s.spare
	sums := s.at(a, b)
	for _, i := range b.index {
		sum += b.weightOf(i) * sums[i]
	}
	return sum
}

// divide drops the points that are out of each other's reach, and then takes
// the cheapest course: bin them, sum them directly, or split the targets' box.
// Outliers and distant groups thus end in boxes of their own, and no grid has to
// span the emptiness between them.
func (s *summer) divide(sources, targets subset) {
	var from, to box
	sources.bound(&from)
	targets.bound(&to)
	sources = s.within(sources, &from, &to)
	targets = s.within(targets, &to, &from)
	if pairs(sources, targets) <= leafPairs {
		s.direct(sources, targets)
		return
	}

	// Halving leaves the pairs that are within about a reach and a half.
	directCost := pairs(sources, targets)
	for k, inverse := range s.inverse {
		directCost *= min(1, 3*s.reach/((to.hi[k]-to.lo[k])*inverse))
	}
	if s.lattice != nil && s.lattice.place(&from, &to, len(sources.index)+len(targets.index)) < directCost {
		s.lattice.sum(s.sums, sources, targets)
		return
	}
	k, side := s.longest(&to)
	if side <= s.reach/2 || len(targets.index) <= leafTargets*targets.Dim {
		s.direct(sources, targets)
		return
	}
	lower, upper := targets.split(&to, k)
	s.divide(sources, lower)
	s.divide(sources, upper)
}

// within returns the points of p that can reach the box other, and shrinks p's
// own box to them.
func (s *summer) within(p subset, own, other *box) subset {
	before := len(p.index)
	for k, inverse := range s.inverse {
		reach := s.reach / inverse
		if lo, hi := other.lo[k]-reach, other.hi[k]+reach; own.lo[k] < lo || own.hi[k] > hi {
			p, _ = p.partition(k, lo, hi)
		}
	}
	if len(p.index) < before {
		p.bound(own)
	}
	return p
}

// longest returns the longest side of b, and its length in standard deviations.
func (s *summer) longest(b *box) (k int, side float64) {
	for j, inverse := range s.inverse {
		if length := (b.hi[j] - b.lo[j]) * inverse; length > side {
			k, side = j, length
		}
	}
	return k, side
}

// direct sums pair by pair.
func (s *summer) direct(sources, targets subset) {
	limit := s.reach * s.reach
	if s.exact {
		limit = math.Inf(1)
	}
	for block := range slices.Chunk(sources.index, cachedSources) {
		for _, j := range targets.index {
			x, sum := targets.At(int(j)), 0.0
			for _, i := range block {
				if z := sources.At(int(i)); s.shape != Gaussian {
					sum += sources.weightOf(i) * s.window(x, z)
				} else if squared := s.squared(x, z); squared < limit {
					sum += sources.weightOf(i) * vec.Gaussian(squared)
				}
			}
			s.sums[j] += sum
		}
	}
}

// window returns the window centred on z at x.
func (s *summer) window(x, z []float64) float64 {
	if s.shape == Gaussian {
		return vec.Gaussian(s.squared(x, z))
	}
	product := 1.0
	for k := 0; k < len(x) && product > 0; k++ {
		product *= s.shape.profile((x[k] - z[k]) * s.inverse[k])
	}
	return product
}

// squared returns the squared distance in standard deviations. Subtracting
// before scaling loses nothing to an offset.
func (s *summer) squared(x, z []float64) (sum float64) {
	x, z = x[:len(s.inverse)], z[:len(s.inverse)]
	for k, inverse := range s.inverse {
		d := (x[k] - z[k]) * inverse
		sum += d * d
	}
	return sum
}
