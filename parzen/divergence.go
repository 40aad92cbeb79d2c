package parzen

import (
	"math"
	"sort"

	"github.com/deconv/deconv/internal/fault"
)

// MaxSets is the most sets that [Divergence] compares.
const MaxSets = 1024

// Divergence returns the Cauchy-Schwarz divergence between the densities of two
// or more sets. For two, with estimates f and g, it is minus the logarithm of
//
//	∫fg / sqrt(∫f² ∫g²)
//
// which is called their information cut. For more, it is minus the logarithm of
// the mean information cut over all pairs of sets.
//
// With the Gaussian window it is symmetric, zero for equal sets, never negative,
// and finite at any distance. With another it is +Inf when no windows overlap,
// and may be negative unless the window is the [Triangle].
func Divergence(c Config, sets ...Points) (float64, error) {
	if len(sets) < 2 || len(sets) > MaxSets {
		return 0, fault.New("parzen", "a divergence compares 2 to %d sets, not %d", MaxSets, len(sets))
	}
	h, err := Bandwidth(c, sets...)
	if err != nil {
		return 0, err
	}
	s, largest := newSummer(c.Shape, h, c.Shape.widening()), 0.0
	for _, p := range sets {
		largest = max(largest, float64(p.Len()))
	}
	s.exact = largest*largest <= s.mostExact() && largest*float64(len(sets)) <= 4*math.Sqrt(s.mostExact())

	groups := make([]group, len(sets))
	for i, p := range sets {
		g := &groups[i]
		g.points, g.subset = p, s.gather(p)
		g.logNorm = math.Log(s.volume(g.subset)) / 2
		g.bound(&g.box)
	}
	logSum := math.Log(s.summedCuts(groups, s.needsLowRank(largest*largest)))
	logPairs := math.Log(float64(len(sets) * (len(sets) - 1) / 2))
	if logSum-logPairs < math.Log(s.faintCut()) {
		logSum = s.summedFarCuts(groups)
	}
	if c.Shape == Gaussian || c.Shape == Triangle {
		return max(0, logPairs-logSum), nil
	}
	return logPairs - logSum, nil
}

// A group is one of the sets that are compared.
type group struct {
	points  Points
	subset          // the points, perhaps merged
	box     box     // round them
	logNorm float64 // the logarithm of the root of their cut with themselves
}

// summedCuts returns the sum of the information cuts of all pairs of groups. Unless told
// to go pair by pair, it takes each group against all those before it at once.
func (s *summer) summedCuts(groups []group, pairByPair bool) (sum float64) {
	var near subset
	for i := 1; i < len(groups); i++ {
		a := &groups[i]
		if pairByPair || len(groups) == 2 {
			for j := range i {
				sum += s.cut(a.subset, groups[j].subset) * math.Exp(-a.logNorm-groups[j].logNorm)
			}
			continue
		}
		near.reserve(0, a.Dim)
		for j := range i {
			s.addNear(&near, &groups[j], &a.box)
		}
		near.index = count(near.index, near.Len())
		sum += s.total(near, a.subset) * math.Exp(-a.logNorm)
	}
	return sum
}

// addNear adds to dst the points of a group that can reach a box, weighted by the group's norm.
func (s *summer) addNear(dst *subset, g *group, to *box) {
	near := g.subset
	if own := g.box; !s.exact {
		if s.squaredGap(&own, to) > s.reach*s.reach*float64(g.Dim) {
			return
		}
		near = s.within(near, &own, to)
	}
	weight := math.Exp(-g.logNorm)
	for _, i := range near.index {
		dst.Values, dst.weight = append(dst.Values, near.At(int(i))...), append(dst.weight, weight*near.weightOf(i))
	}
}

// summedFarCuts returns the logarithm of summedCuts, however small that is. It takes the
// nearest pairs first, as they make most of the others negligible.
func (s *summer) summedFarCuts(groups []group) float64 {
	type pair struct {
		a, b *group
		gap  float64
	}
	var all []pair
	for i := range groups {
		if g := &groups[i]; g.weight != nil { // At a distance, even a narrow cell's points count differently.
			g.subset = whole(g.points)
			g.bound(&g.box)
		}
		for j := range i {
			all = append(all, pair{&groups[i], &groups[j], s.squaredGap(&groups[i].box, &groups[j].box)})
		}
	}
	sort.SliceStable(all, func(i, j int) bool { return all[i].gap < all[j].gap })

	logSum := math.Inf(-1)
	for _, p := range all {
		a, b, logNorms := p.a.subset, p.b.subset, p.a.logNorm+p.b.logNorm
		if s.needsLowRank(pairs(a, b)) {
			a, b = s.frontier(a.Points, b.Points), s.frontier(b.Points, a.Points)
		}
		logSum = s.addFarCut(logSum+logNorms, a, b) - logNorms
	}
	return logSum
}

// cut returns the sum of the window over all pairs from a and b, which are whole sets.
func (s *summer) cut(a, b subset) float64 {
	if s.needsLowRank(pairs(a, b)) {
		return s.lowRankTotal(a.Points, b.Points)
	}
	// Sums reorder the indexes. Starting afresh gives equal sets equal cuts, to the last bit.
	count(a.index, len(a.index))
	count(b.index, len(b.index))
	return s.total(a, b)
}

// volume returns the cut of p with itself, to which each point gives at least 1.
func (s *summer) volume(p subset) float64 { return max(s.cut(p, p), p.mass()) }
