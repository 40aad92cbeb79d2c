package parzen_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
)

// These tests hold the errors that the manual states.

// binningError returns the largest error of the density at some of the points
// themselves, as a fraction of its peak. Asking for few points gives exact sums.
func binningError(t *testing.T, p parzen.Points, c parzen.Config) float64 {
	d := newDensity(t, p, c)
	few := parzen.Points{Dim: p.Dim, Values: p.Values[:40*p.Dim]}
	exact, binned := at(t, d, few), at(t, d, p)[:few.Len()]
	return floats.Distance(exact, binned, math.Inf(1)) / floats.Max(exact)
}

func TestBinnedGaussianDensity(t *testing.T) {
	for dim, tolerance := range map[int]float64{1: 1e-6, 2: 1e-4, 3: 3e-3} {
		for _, r := range recordings {
			if testing.Short() && dim > 1 && r.name != "quantised" {
				continue
			}
			e := binningError(t, draw(1, 8000, dim, r.draw), fixed(r.h))
			assert.Less(t, e, tolerance, "%s in %d dimensions", r.name, dim)
		}
	}
}

func TestBinnedCorneredDensity(t *testing.T) {
	heavy(t)
	for dim, tolerances := range map[int][2]float64{1: {1e-5, 1e-3}, 2: {1e-3, 2e-2}, 3: {5e-3, 6e-2}} {
		for _, shape := range allShapes[1:3] { // the sharpest corners
			c := parzen.Config{Shape: shape, Bandwidth: []float64{0.5}}
			smooth, quantised := binningError(t, draw(2, 8000, dim, recordings[0].draw), c), binningError(t, draw(2, 8000, dim, recordings[2].draw), c)
			assert.Less(t, smooth, tolerances[0], "%v in %d dimensions", shape, dim)
			assert.Less(t, quantised, tolerances[1], "%v in %d dimensions, quantised", shape, dim)
		}
	}
}

func loopEntropy(p parzen.Points, h float64) (entropy float64) {
	for i := range p.Len() {
		entropy -= math.Log(loopDensity(p, h, p.At(i))) / float64(p.Len())
	}
	return entropy
}

func TestBinnedEntropyAndDivergence(t *testing.T) {
	heavy(t)
	for dim, tolerance := range map[int]float64{1: 1e-6, 2: 1e-4, 3: 3e-3} {
		for _, r := range recordings[:3] {
			a, b := draw(3, 2100, dim, r.draw), draw(4, 300, dim, r.draw)
			floats.AddConst(2*r.h, b.Values)
			h := 2 * r.h // wide enough that so few points are binned
			assert.InDelta(t, loopEntropy(a, h), entropy(t, newDensity(t, a, fixed(h)), 1), tolerance, "%s in %d dimensions", r.name, dim)
			assert.InDelta(t, loopDivergence(a, b, h), divergence(t, fixed(h), a, b), tolerance, "%s in %d dimensions", r.name, dim)
		}
	}
}

func TestDivergenceOfDistantLargeSets(t *testing.T) {
	heavy(t)
	for dim, tolerance := range map[int]float64{1: 1e-3, 2: 3e-3, 3: 3e-2} {
		a := draw(5, 2100, dim, (*rand.Rand).Float64)
		volume := loopLogCut(a, a, 0.2)
		for _, gap := range []float64{1, 1.3, 2, 100, 1e6, 1e30} {
			b := draw(6, 300, dim, (*rand.Rand).Float64)
			for i := range b.Len() {
				b.At(i)[0] += 1 + gap
			}
			want := (volume+loopLogCut(b, b, 0.2))/2 - loopLogCut(a, b, 0.2)
			assert.InDelta(t, want, divergence(t, fixed(0.2), a, b), tolerance+1e-12*want, "a gap of %g in %d dimensions", gap, dim)
		}
	}
}

// One set inside the other's box is the hard case for pruning by boxes.
func TestDivergenceOfConcentricRings(t *testing.T) {
	heavy(t)
	ring := func(seed uint64, radius float64) parzen.Points {
		p := normal(seed, 2100, 2, 0, 1)
		for i := range p.Len() {
			floats.Scale(radius/floats.Norm(p.At(i), 2), p.At(i))
		}
		return p
	}
	a, b := ring(1, 1), ring(2, 3)
	assert.InDelta(t, loopDivergence(a, b, 0.1), divergence(t, fixed(0.1), a, b), 1e-3)
}

// product returns every point of a joined with every point of b. Its estimate is
// the product of theirs, so its entropy and divergence are the sums of theirs.
func product(a, b parzen.Points) parzen.Points {
	p := parzen.Points{Dim: a.Dim + b.Dim}
	for i := range a.Len() {
		for j := range b.Len() {
			p.Values = append(append(p.Values, a.At(i)...), b.At(j)...)
		}
	}
	return p
}

func TestLowRank(t *testing.T) {
	heavy(t)
	const n, h = 92, 0.35 // n² points are too many for exact sums
	for i, c := range []struct {
		name                    string
		noise, shift, tolerance float64
	}{
		{"five sources", 1, 0.4, 0.02},
		{"distant", 1, 20, 0.02},
		{"two sources in five channels", 0, 0.4, 2e-3},
	} {
		if i >= check.Count(2, 3) {
			break
		}
		a1, a2, b1, b2 := normal(1, n, 2, 0, 1), normal(2, n, 3, 0, c.noise), normal(3, n, 2, c.shift, 1.2), normal(4, n, 3, 0, c.noise)
		a, b := product(a1, a2), product(b1, b2)
		assert.InDelta(t, loopDivergence(a1, b1, h)+loopDivergence(a2, b2, h), divergence(t, fixed(h), a, b), c.tolerance, c.name)
		if c.name != "distant" {
			assert.InDelta(t, loopEntropy(a1, h)+loopEntropy(a2, h), entropy(t, newDensity(t, a, fixed(h)), 1), c.tolerance, c.name)
		}
	}
}

// Repeating every point leaves the estimate as it is, and makes the set long enough to be merged.
func TestMergedPointsGiveTheSameResults(t *testing.T) {
	check.Long(t)
	for _, r := range recordings {
		a, b := draw(1, 600, 1, r.draw), draw(2, 600, 1, r.draw)
		long := parzen.Scalars(slices.Repeat(a.Values, 500))
		c := fixed(r.h)
		assert.InDelta(t, entropy(t, newDensity(t, a, c), 1), entropy(t, newDensity(t, long, c), 1), 1e-6, r.name)
		assert.InDelta(t, entropy(t, newDensity(t, a, c), 3), entropy(t, newDensity(t, long, c), 3), 1e-6, r.name)
		assert.InDelta(t, divergence(t, c, a, b), divergence(t, c, long, b), 1e-6, r.name)
		want := at(t, newDensity(t, a, c), b)
		assert.InDeltaSlice(t, want, at(t, newDensity(t, long, c), b), 1e-6*floats.Max(want), r.name)
	}
}

func TestDivergenceOfSeveralSetsAtAnyDistance(t *testing.T) {
	check.Long(t)
	for dim, tolerance := range map[int]float64{1: 1e-3, 2: 3e-3} {
		for _, gap := range []float64{2, 3, 3.5, 4, 9} {
			var sets []parzen.Points
			for i := range 3 {
				sets = append(sets, normal(uint64(i), 800, dim, gap*float64(i)/math.Sqrt(float64(dim)), 0.25))
			}
			sum := math.Exp(-loopDivergence(sets[0], sets[1], 0.3)) + math.Exp(-loopDivergence(sets[1], sets[2], 0.3))
			assert.InDelta(t, -math.Log(sum/3), divergence(t, fixed(0.3), sets...), tolerance, "a gap of %g in %d dimensions", gap, dim)
		}
	}
}
