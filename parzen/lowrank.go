package parzen

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// These set the cost of sums in dimensions that have no lattice: each point meets
// about 2,500 others, however many there are.
const (
	maxRank       = 256  // landmarks of a factorisation
	landmarkPool  = 2048 // points of each set from which they are chosen
	rankTolerance = 1e-6 // share of a point's window that may go unexplained
	groupSize     = 1024 // points in a block of the remainder
	strata        = 2048 // points at which an entropy's density is exact
	frontierSize  = 8192 // points of each set in the cut of distant sets

	// rankingResidual is the mean unexplained share at which a factorisation is
	// smooth enough to rank points by density.
	rankingResidual = 0.1
)

// A factorisation approximates the Gaussian window's Gram matrix by that of short
// feature vectors: k(x,z) ≈ φ(x)·φ(z), with φ(x) = L⁻¹ k(landmarks, x) and L L'
// the landmarks' own Gram matrix. This is Nyström's method.
type factorisation struct {
	*summer
	landmarks [][]float64
	lower     [][]float64 // the rows of L
	residual  float64     // the mean of k(x,x) - φ(x)·φ(x)
}

// factorise chooses landmarks by randomly pivoted Cholesky: a point is drawn in
// proportion to what is still unexplained of it, which favours neither crowds nor
// outliers.
func (s *summer) factorise(sets ...Points) *factorisation {
	var pool [][]float64
	for _, p := range sets {
		p = p.Sample(landmarkPool)
		for i := range p.Len() {
			pool = append(pool, p.At(i))
		}
	}
	f, rng := &factorisation{summer: s, residual: 1}, newRand()
	features := make([][]float64, len(pool))
	unexplained := slices.Repeat([]float64{1}, len(pool))
	cumulative := make([]float64, len(pool))
	for len(f.landmarks) < maxRank && f.residual > rankTolerance {
		floats.CumSum(cumulative, unexplained)
		pivot, _ := slices.BinarySearch(cumulative, (1-rng.Float64())*cumulative[len(pool)-1])
		row, diagonal := slices.Clone(features[pivot]), math.Sqrt(unexplained[pivot])
		for i, x := range pool {
			v := (s.window(x, pool[pivot]) - floats.Dot(features[i], row)) / diagonal
			features[i] = append(features[i], v)
			unexplained[i] -= v * v
			if unexplained[i] < rankTolerance {
				unexplained[i] = 0
			}
		}
		f.landmarks, f.lower = append(f.landmarks, pool[pivot]), append(f.lower, append(row, diagonal))
		f.residual = floats.Sum(unexplained) / float64(len(pool))
	}
	return f
}

// features returns the sum of φ over the points.
func (f *factorisation) features(p subset) []float64 {
	sum := make([]float64, len(f.landmarks))
	for r, landmark := range f.landmarks {
		for _, i := range p.index {
			sum[r] += f.window(landmark, p.At(int(i)))
		}
		sum[r] = (sum[r] - floats.Dot(f.lower[r][:r], sum[:r])) / f.lower[r][r]
	}
	return sum
}

// lowRankTotal estimates s.total. The factorisation's part is summed over all
// pairs. What it leaves out is summed over a sample of them: each set is dealt
// into random groups, and a group meets its counterpart, where a set compared
// with itself has its diagonal, and one more that stands for all the rest. So the
// estimate has no bias even where the rank is far too low.
func (s *summer) lowRankTotal(a, b Points) float64 {
	f := &factorisation{summer: s} // of rank 0: the other windows are not all positive definite
	if s.shape == Gaussian {
		f = s.factorise(a, b)
	}
	n := max(2, min(a.Len(), b.Len())/groupSize)
	groupsA, featuresA, sumA := f.deal(a, n)
	groupsB, featuresB, sumB := f.deal(b, n)
	remainder := func(i, j int) float64 {
		return s.total(groupsA[i], groupsB[j]) - floats.Dot(featuresA[i], featuresB[j])
	}
	total := floats.Dot(sumA, sumB)
	for g := range n {
		total += remainder(g, g) + float64(n-1)*remainder(g, (g+1)%n)
	}
	return max(total, 0)
}

// deal splits p into n random groups, and sums φ over each and over all.
func (f *factorisation) deal(p Points, n int) (groups []subset, features [][]float64, sum []float64) {
	all := whole(p)
	newRand().Shuffle(p.Len(), func(i, j int) { all.index[i], all.index[j] = all.index[j], all.index[i] })
	sum = make([]float64, len(f.landmarks))
	for g := range n {
		group := all.slice(0, len(all.index)/(n-g))
		all = all.slice(len(group.index), len(all.index))
		groups, features = append(groups, group), append(features, f.features(group))
		floats.Add(sum, features[g])
	}
	return groups, features, sum
}

// representatives returns points of p whose densities are spread like those of
// all its points: it ranks them by a low-rank density and takes evenly spaced
// ranks. The window is widened until the rank suffices, which blurs the density
// but keeps its order.
func representatives(p Points, h []float64) subset {
	f := newSummer(Gaussian, h, 1).factorise(p)
	for widening, tries := 2.0, 0; f.residual > rankingResidual && tries < 8; widening, tries = 2*widening, tries+1 {
		f = newSummer(Gaussian, h, widening).factorise(p)
	}
	// The density at x is φ(x)·Σφ = k(landmarks, x)·w, with L'w = Σφ.
	all := whole(p)
	w := f.features(all)
	for r := len(w) - 1; r >= 0; r-- {
		w[r] /= f.lower[r][r]
		floats.AddScaled(w[:r], -w[r], f.lower[r][:r])
	}
	all.sortBy(func(x []float64) (density float64) {
		for r, landmark := range f.landmarks {
			density += w[r] * f.window(landmark, x)
		}
		return density
	})
	for i := range strata {
		all.index[i] = all.index[int((float64(i)+0.5)*float64(p.Len())/strata)]
	}
	return all.slice(0, strata)
}

// frontier returns the points of p that are nearest to the set other, and so
// make up nearly all of the cut when the two are far apart.
func (s *summer) frontier(p, other Points) subset {
	all, other := whole(p), other.Sample(groupSize)
	all.sortBy(func(x []float64) float64 {
		nearest := math.Inf(1)
		for i := range other.Len() {
			nearest = min(nearest, s.squared(x, other.At(i)))
		}
		return nearest
	})
	return all.slice(0, min(p.Len(), frontierSize))
}

// sortBy puts the subset in ascending order of a key.
func (s subset) sortBy(key func(x []float64) float64) {
	keys := make([]float64, s.Len())
	for _, i := range s.index {
		keys[i] = key(s.At(int(i)))
	}
	sort.Slice(s.index, func(i, j int) bool { return keys[s.index[i]] < keys[s.index[j]] })
}
