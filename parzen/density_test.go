package parzen_test

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
)

func bandwidth(t *testing.T, rule parzen.Rule, sets ...parzen.Points) []float64 {
	h, err := parzen.Bandwidth(parzen.Config{Rule: rule}, sets...)
	require.NoError(t, err)
	return h
}

func TestOldFaithful(t *testing.T) {
	f, err := os.Open(check.SharedData(t, "series/faithful.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(f).ReadAll()
	require.NoError(t, err)
	require.NoError(t, f.Close())
	var all, short, long []float64
	for _, row := range rows[1:] {
		v, err := strconv.ParseFloat(row[1], 64)
		require.NoError(t, err)
		all = append(all, v)
		if v < 3 {
			short = append(short, v)
		} else {
			long = append(long, v)
		}
	}
	p := parzen.Scalars(all)
	assert.InEpsilon(t, 0.394293, bandwidth(t, parzen.Normal, p)[0], 1e-5)
	assert.InEpsilon(t, 0.394293, bandwidth(t, parzen.Auto, p)[0], 1e-5)

	d := newDensity(t, p, fixed(0.3))
	assert.InEpsilonSlice(t, []float64{0.366550, 0.0554835, 0.490366}, at(t, d, parzen.Scalars([]float64{2, 3, 4.5})), 1e-5)
	assert.InEpsilonSlice(t, []float64{1.073262, 1.010589, 0.968709, 1.132009},
		[]float64{entropy(t, d, 1), entropy(t, d, 2), entropy(t, d, 3), d.QuadraticEntropy()}, 1e-5)
	cs := divergence(t, fixed(0.3), parzen.Scalars(short), parzen.Scalars(long))
	assert.InEpsilonSlice(t, []float64{5.429074, 0.00438716}, []float64{cs, math.Exp(-cs)}, 1e-5)
}

func TestWindowsHaveUnitAreaAndTheBandwidthAsDeviation(t *testing.T) {
	const h, step = 0.7, 1e-3
	x := floats.Span(make([]float64, 12001), -6, 6)
	kurtoses := []float64{3, 12.0 / 5, 15.0 / 7, 7.0 / 3, 27.0 / 11} // tells the shapes apart
	for i, shape := range allShapes {
		d := newDensity(t, parzen.Scalars([]float64{0}), parzen.Config{Shape: shape, Bandwidth: []float64{h}})
		var moments [3]float64
		for j, f := range at(t, d, parzen.Scalars(x)) {
			for m := range moments {
				moments[m] += f * step * math.Pow(x[j]/h, float64(2*m))
			}
		}
		assert.InDeltaSlice(t, []float64{1, 1, kurtoses[i]}, moments[:], 1e-5, "%v", shape)
	}
}

func TestGridIntegratesToOne(t *testing.T) {
	for _, shape := range allShapes {
		d := newDensity(t, normal(1, 50, 2, 3, 1), parzen.Config{Shape: shape, Bandwidth: []float64{0.3, 0.8}})
		grid, volume, err := d.Grid(100)
		require.NoError(t, err)
		assert.InDelta(t, 1, volume*floats.Sum(at(t, d, grid)), 2e-3, "%v", shape)
	}
	for _, r := range recordings {
		d := newDensity(t, draw(1, 5000, 1, r.draw), fixed(r.h))
		grid, volume, err := d.Grid(1000)
		require.NoError(t, err)
		assert.LessOrEqual(t, grid.Len(), 1000)
		assert.IsIncreasing(t, grid.Values, r.name)
		assert.InDelta(t, 1, volume*floats.Sum(at(t, d, grid)), 0.02, r.name)
	}
}

func TestRules(t *testing.T) {
	p := parzen.Points{Dim: 3, Values: []float64{-1, -2, -3, 0, 0, 0, 1, 2, 3}} // deviations 1, 2 and 3
	s, n := math.Sqrt(14.0/3), 1.06*math.Pow(3, -0.2)
	assert.InEpsilonSlice(t, []float64{n, 2 * n, 3 * n}, bandwidth(t, parzen.Normal, p), 1e-12)
	assert.InEpsilon(t, s*math.Pow(4.0/21, 1.0/7), bandwidth(t, parzen.Jenssen, p)[2], 1e-12)
	assert.InEpsilon(t, s*math.Pow(4.0/15, 1.0/7), bandwidth(t, parzen.Silverman, p)[2], 1e-12)
	j := math.Pow(4.0/21, 1.0/7)
	assert.InEpsilonSlice(t, []float64{j, 2 * j, 3 * j}, bandwidth(t, parzen.Auto, p), 1e-12)
}

func TestAutoIgnoresOutliersOffsetsAndDistance(t *testing.T) {
	p := normal(1, 10000, 1, 0, 1)
	clean := bandwidth(t, parzen.Auto, p)[0]
	assert.InEpsilon(t, clean, bandwidth(t, parzen.Auto, p, normal(1, 10000, 1, 1e12, 1))[0], 1e-4)
	p.Values[17] = 1e30
	assert.InEpsilon(t, 2*clean, bandwidth(t, parzen.Auto, p)[0], 0.1)

	idle := make([]float64, 100000)
	idle[5] = 1
	assert.Positive(t, bandwidth(t, parzen.Auto, parzen.Scalars(idle))[0])
}

func TestCrossValidation(t *testing.T) {
	heavy(t)
	// Against the true squared error, on four narrow levels that the rule of thumb blurs.
	const noise = 0.1
	level := func(r *rand.Rand) float64 { return float64(2*r.IntN(4)-3) + noise*r.NormFloat64() }
	levels, x := parzen.Scalars([]float64{-3, -1, 1, 3}), parzen.Scalars(floats.Span(make([]float64, 2000), -5, 5))
	truth := at(t, newDensity(t, levels, fixed(noise)), x)
	for _, n := range []int{2000, 100000} {
		p := draw(1, n, 1, level)
		miss := func(h float64) float64 { return floats.Distance(truth, at(t, newDensity(t, p, fixed(h)), x), 2) }
		h := bandwidth(t, parzen.CrossValidation, p)[0]
		assert.Less(t, miss(h), min(miss(h/3), miss(2*h), miss(bandwidth(t, parzen.Normal, p)[0])/5), "%d points", n)
	}

	for dim := 1; dim <= 3; dim++ {
		p := normal(2, 600, dim, 0, 1)
		assert.InEpsilon(t, bandwidth(t, parzen.Silverman, p)[0], bandwidth(t, parzen.CrossValidation, p)[0], 0.4)
	}

	// Repeated values must not drive it below their step.
	coded := draw(3, 5000, 1, func(r *rand.Rand) float64 { return math.Round(20 * r.NormFloat64()) })
	assert.GreaterOrEqual(t, bandwidth(t, parzen.CrossValidation, coded)[0], 1.0)
}

func TestEntropyOfGaussianNoise(t *testing.T) {
	d := newDensity(t, normal(1, 200000, 1, 5, 2), parzen.Config{})
	for _, order := range []float64{0.8, 1, 2, 5} {
		want := math.Log(2*math.Pi*4)/2 + 0.5
		if order != 1 {
			want += math.Log(order)/(order-1)/2 - 0.5
		}
		assert.InDelta(t, want, entropy(t, d, order), 0.01, "order %g", order)
	}
	h := d.Bandwidth()[0]
	assert.InEpsilon(t, 1/math.Sqrt(4*math.Pi*(4+h*h)), d.Potential(), 0.005)
}

func TestEntropyFallsSmoothlyWithOrder(t *testing.T) {
	d := newDensity(t, draw(1, 300, 2, cauchy), parzen.Config{})
	assert.InDelta(t, entropy(t, d, 1), entropy(t, d, 1+1e-13), 1e-9)
	assert.IsDecreasing(t, []float64{entropy(t, d, 0), entropy(t, d, 0.5), entropy(t, d, 1), entropy(t, d, 50), entropy(t, d, 1e300), -100})
}

// anyPoints draws sets small enough for exact sums, and now and then large enough
// to be binned.
func anyPoints(t *rapid.T, dim int, label string) parzen.Points {
	n := rapid.IntRange(2, 40).Draw(t, label+" size")
	if dim <= 2 && !testing.Short() && rapid.IntRange(0, 9).Draw(t, label+" large") == 5 {
		n += 2100
	}
	r := recordings[rapid.SampledFrom([]int{0, 1, 2, 6}).Draw(t, label+" kind")]
	return draw(rapid.Uint64().Draw(t, label+" seed"), n, dim, r.draw)
}

func TestEntropyGrowsByLogOfScale(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p := anyPoints(t, rapid.IntRange(1, 6).Draw(t, "dim"), "p")
		logA, h := rapid.Float64Range(-60, 60).Draw(t, "log a"), rapid.Float64Range(0.05, 3).Draw(t, "h")
		shape, order := rapid.SampledFrom(allShapes).Draw(t, "shape"), rapid.SampledFrom([]float64{0.5, 1, 2, 3}).Draw(t, "order")
		scaled := parzen.Points{Dim: p.Dim, Values: slices.Clone(p.Values)}
		floats.Scale(math.Exp(logA), scaled.Values)

		d := newDensity(t, p, parzen.Config{Shape: shape, Bandwidth: []float64{h}})
		ds := newDensity(t, scaled, parzen.Config{Shape: shape, Bandwidth: []float64{h * math.Exp(logA)}})
		assert.InDelta(t, float64(p.Dim)*logA, entropy(t, ds, order)-entropy(t, d, order), 1e-6)
		assert.InDelta(t, float64(p.Dim)*logA, ds.QuadraticEntropy()-d.QuadraticEntropy(), 1e-6)
	})
}

func TestBadInputIsExplained(t *testing.T) {
	good := parzen.Scalars([]float64{1, 2, 4})
	for want, c := range map[string]struct {
		p parzen.Points
		c parzen.Config
	}{
		"there are none":       {},
		"found from one":       {p: parzen.Scalars([]float64{1})},
		"data is constant":     {p: parzen.Scalars(slices.Repeat([]float64{0.1}, 1000))},
		"in coordinate 1":      {parzen.Points{Dim: 2, Values: []float64{1, 5, 2, 5}}, parzen.Config{Rule: parzen.Normal}},
		"point 1 holds NaN":    {p: parzen.Scalars([]float64{1, math.NaN()})},
		"point 0 holds +Inf":   {p: parzen.Scalars([]float64{math.Inf(1), 1})},
		"whole points":         {p: parzen.Points{Dim: 2, Values: good.Values}},
		"coordinates, not 0":   {p: parzen.Points{Values: good.Values}},
		"must be positive":     {good, fixed(0)},
		"not NaN":              {good, fixed(math.NaN())},
		"2 bandwidths":         {good, parzen.Config{Bandwidth: []float64{1, 2}}},
		"no window 9":          {good, parzen.Config{Shape: 9}},
		"no bandwidth rule -1": {good, parzen.Config{Rule: -1}},
	} {
		_, err := parzen.NewDensity(c.p, c.c)
		require.ErrorContains(t, err, want)
	}

	d := newDensity(t, good, parzen.Config{})
	require.ErrorContains(t, d.At(nil, good), "destination")
	require.ErrorContains(t, d.At(make([]float64, 1), parzen.Points{Dim: 3, Values: good.Values}), "dimension 3")
	_, err := d.Entropy(math.NaN())
	require.ErrorContains(t, err, "order")
	_, _, err = d.Grid(1)
	require.ErrorContains(t, err, "at least 2")
}

func TestNames(t *testing.T) {
	shape, err := parzen.ParseShape("Biweight")
	require.NoError(t, err)
	assert.Equal(t, parzen.Biweight, shape)
	rule, err := parzen.ParseRule(parzen.CrossValidation.String())
	require.NoError(t, err)
	assert.Equal(t, parzen.CrossValidation, rule)
	_, err = parzen.ParseShape("box")
	require.ErrorContains(t, err, "gaussian, triangle")
}
