package parzen_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
)

func TestDivergenceMatchesIntegration(t *testing.T) {
	a, b := normal(1, 200, 1, 0, 1), draw(2, 150, 1, recordings[2].draw)
	x := parzen.Scalars(floats.Span(make([]float64, 1001), -10, 10))
	f, g := at(t, newDensity(t, a, fixed(0.2)), x), at(t, newDensity(t, b, fixed(0.2)), x)
	want := -math.Log(floats.Dot(f, g) / math.Sqrt(floats.Dot(f, f)*floats.Dot(g, g)))
	assert.InEpsilon(t, want, divergence(t, fixed(0.2), a, b), 1e-9)
}

func TestDivergenceOfGaussians(t *testing.T) {
	// Evenly spaced quantiles leave no sampling noise to hide an error.
	gaussian := func(mean, deviation float64) parzen.Points {
		x := make([]float64, 50000)
		for i := range x {
			x[i] = mean + deviation*math.Sqrt2*math.Erfinv((2*float64(i)+1)/float64(len(x))-1)
		}
		return parzen.Scalars(x)
	}
	const h, shift = 0.2, 1.5
	u, v := 1+h*h, 4+h*h // the estimates' variances
	want := shift*shift/(2*(u+v)) + math.Log((u+v)/(2*math.Sqrt(u*v)))/2
	assert.InEpsilon(t, want, divergence(t, fixed(h), gaussian(0, 1), gaussian(shift, 2)), 1e-5)
}

func TestDivergenceOfSeveralSets(t *testing.T) {
	for _, spacing := range []float64{1, 15} {
		a, b, c := normal(1, 90, 2, 0, 1), normal(2, 50, 2, spacing, 1), normal(3, 70, 2, -spacing, 1)
		sum := math.Exp(-loopDivergence(a, b, 0.5)) + math.Exp(-loopDivergence(a, c, 0.5)) + math.Exp(-loopDivergence(b, c, 0.5))
		assert.InEpsilon(t, -math.Log(sum/3), divergence(t, fixed(0.5), a, b, c), 1e-9)
	}
}

func TestDivergenceProperties(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		dim := rapid.IntRange(1, 5).Draw(t, "dim")
		a, b := anyPoints(t, dim, "a"), anyPoints(t, dim, "b")
		c := fixed(rapid.Float64Range(0.02, 3).Draw(t, "h"))
		floats.AddConst(rapid.SampledFrom([]float64{0, 1, 10, 1e3, 1e50}).Draw(t, "distance"), b.Values)

		d := divergence(t, c, a, b)
		assert.GreaterOrEqual(t, d, 0.0)
		assert.Less(t, d, math.MaxFloat64)
		assert.InDelta(t, d, divergence(t, c, b, a), 1e-3+1e-9*d)
		assert.InDelta(t, 0, divergence(t, c, a, a), 1e-12)
	})
}

func TestDivergenceWithCorneredWindow(t *testing.T) {
	c := parzen.Config{Shape: parzen.Triangle, Bandwidth: []float64{1 / math.Sqrt(6)}} // zero from 1 on
	origin := parzen.Scalars([]float64{0})
	assert.InDelta(t, -math.Log(0.75), divergence(t, c, origin, parzen.Scalars([]float64{0.25})), 1e-12)
	beyond := parzen.Scalars(slices.Repeat([]float64{1.001}, 3000))
	assert.True(t, math.IsInf(divergence(t, c, parzen.Scalars(make([]float64, 3000)), beyond), 1))
}

func TestDivergenceRefuses(t *testing.T) {
	a := normal(1, 10, 1, 0, 1)
	_, err := parzen.Divergence(parzen.Config{}, a)
	require.ErrorContains(t, err, "not 1")
	_, err = parzen.Divergence(parzen.Config{}, a, normal(1, 10, 2, 0, 1))
	require.ErrorContains(t, err, "dimension 2")
	_, err = parzen.Divergence(parzen.Config{}, a, parzen.Points{})
	require.ErrorIs(t, err, parzen.ErrTooFew)
	_, err = parzen.Divergence(parzen.Config{}, normal(1, 10, 1, 3, 0), normal(1, 10, 1, 4, 0))
	require.ErrorIs(t, err, parzen.ErrConstant)
}
