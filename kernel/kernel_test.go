package kernel_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
)

type vectorKernel = kernel.Kernel[[]float64]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestKernelValues(t *testing.T) {
	x, z := []float64{1, 2}, []float64{3, -0.5} // x·z = 2, |x-z|² = 10.25
	first := kernel.Outer(func(v []float64) float64 { return v[0] })
	for name, c := range map[string]struct {
		k    vectorKernel
		want float64
	}{
		"polynomial": {must(kernel.Polynomial(3, 1)), 27},
		"gaussian":   {must(kernel.Gaussian(2)), math.Exp(-10.25 / 8)},
		"parzen":     {must(kernel.Parzen(1, 1)), math.Exp(-10.25/4) / (4 * math.Pi)},
		"sum":        {kernel.Sum(kernel.Linear, first), 5},
		"product":    {kernel.Product(kernel.Linear, first), 6},
		"series":     {must(kernel.Series(kernel.Linear, 1, 0, 3)), 13},
		"normalising exp(x·z/h²) gives the Gaussian": {kernel.Normalize(kernel.Exp(must(kernel.Scale(kernel.Linear, 0.25)))), math.Exp(-10.25 / 8)},
	} {
		assert.InEpsilon(t, c.want, c.k(x, z), 1e-12, name)
	}
	assert.InEpsilon(t, 4, kernel.Subsets(map[int]bool{1: true, 2: true, 3: true, 4: false}, map[int]bool{2: true, 3: true, 4: true}), 1e-12)
}

func TestBadParametersAreRefused(t *testing.T) {
	failure := func(_ vectorKernel, err error) error { return err }
	for i, err := range []error{
		failure(kernel.Polynomial(-1, 0)), failure(kernel.Polynomial(2, -1)),
		failure(kernel.Gaussian(0)), failure(kernel.Gaussian(math.NaN())),
		failure(kernel.Parzen()), failure(kernel.Parzen(-1, -1)),
		failure(kernel.Scale(kernel.Linear, -1)), failure(kernel.Series(kernel.Linear, 1, math.Inf(1))),
	} {
		require.ErrorContains(t, err, "kernel: ", "case %d", i)
	}
	_, err := kernel.Gram(kernel.Linear, nil)
	require.ErrorContains(t, err, "not 0")
	_, err = kernel.Gram(kernel.Exp(kernel.Linear), [][]float64{{100}})
	require.ErrorContains(t, err, "infinity")
}

// anyVectors draws points of the plane from a lattice, so that some repeat.
func anyVectors(t *rapid.T, label string) [][]float64 {
	coordinate := rapid.Map(rapid.IntRange(-100, 100), func(i int) float64 { return float64(i) / 100 })
	return rapid.SliceOfN(rapid.SliceOfN(coordinate, 2, 2), 1, 20).Draw(t, label)
}

func anyKernel(t *rapid.T, depth int) vectorKernel {
	number := func() float64 { return rapid.Float64Range(0.1, 2).Draw(t, "number") }
	part := func() vectorKernel { return anyKernel(t, depth-1) }
	makers := []func() vectorKernel{
		func() vectorKernel { return kernel.Linear },
		func() vectorKernel { return must(kernel.Polynomial(3, number())) },
		func() vectorKernel { return must(kernel.Gaussian(number())) },
		func() vectorKernel { return must(kernel.Parzen(number(), number())) },
		func() vectorKernel { return kernel.Outer(func(x []float64) float64 { return math.Sin(5 * x[0]) }) },
	}
	if depth > 0 {
		makers = append([]func() vectorKernel{
			func() vectorKernel { return kernel.Sum(part(), part()) },
			func() vectorKernel { return kernel.Product(part(), part()) },
			func() vectorKernel { return must(kernel.Scale(part(), number())) },
			func() vectorKernel { return must(kernel.Series(part(), number(), number(), number())) },
			func() vectorKernel { return kernel.Exp(kernel.Normalize(part())) },
			func() vectorKernel { return kernel.Normalize(part()) },
		}, makers...)
	}
	return makers[rapid.IntRange(0, len(makers)-1).Draw(t, "kind")]()
}

func TestCombinedKernelsArePositiveSemidefinite(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		gram := must(kernel.Gram(anyKernel(t, 3), anyVectors(t, "points")))
		assert.True(t, kernel.IsPositiveSemidefinite(gram))
		var eigen mat.EigenSym
		require.True(t, eigen.Factorize(gram, false))
		assert.GreaterOrEqual(t, floats.Min(eigen.RawValues()), -1e-12*gram.Trace())

		sets := rapid.SliceOfN(rapid.MapOf(rapid.IntRange(0, 6), rapid.Bool()), 1, 20).Draw(t, "sets")
		assert.True(t, kernel.IsPositiveSemidefinite(must(kernel.Gram(kernel.Subsets[int], sets))))
	})
}

func TestDefiniteness(t *testing.T) {
	epanechnikov := func(x, z float64) float64 { return max(0, 1-(x-z)*(x-z)) }
	for name, c := range map[string]struct {
		m              mat.Symmetric
		semi, definite bool
	}{
		"definite":              {mat.NewSymDense(2, []float64{2, 1, 1, 2}), true, true},
		"singular":              {mat.NewSymDense(2, []float64{1, 3, 3, 9}), true, false},
		"zero":                  {mat.NewSymDense(2, nil), true, false},
		"zero diagonal":         {mat.NewSymDense(2, []float64{0, 1, 1, 5}), false, false},
		"small negative":        {mat.NewSymDense(2, []float64{1e20, 0, 0, -1e-9}), false, false},
		"NaN":                   {mat.NewSymDense(1, []float64{math.NaN()}), false, false},
		"Epanechnikov's window": {must(kernel.Gram(epanechnikov, []float64{0, 0.5, 1})), false, false},
	} {
		assert.Equal(t, c.semi, kernel.IsPositiveSemidefinite(c.m), name)
		assert.Equal(t, c.definite, kernel.IsPositiveDefinite(c.m), name)
	}
}

func TestInformationCutIsTheCosineInFeatureSpace(t *testing.T) {
	cosineOfMeans := func(feature func([]float64) []float64, a, b [][]float64) float64 {
		var sums [2][]float64
		for s, set := range [][][]float64{a, b} {
			sums[s] = make([]float64, len(feature(set[0])))
			for _, x := range set {
				floats.Add(sums[s], feature(x))
			}
		}
		return floats.Dot(sums[0], sums[1]) / (floats.Norm(sums[0], 2) * floats.Norm(sums[1], 2))
	}
	check.Property(t, func(t *rapid.T) {
		a, b := anyVectors(t, "a"), anyVectors(t, "b")
		quadratic := func(x []float64) []float64 { // the features of (x·z + 1)²
			return []float64{1, math.Sqrt2 * x[0], math.Sqrt2 * x[1], x[0] * x[0], x[1] * x[1], math.Sqrt2 * x[0] * x[1]}
		}
		assert.InDelta(t, cosineOfMeans(quadratic, a, b), kernel.InformationCut(must(kernel.Polynomial(2, 1)), a, b), 1e-12)

		h := rapid.Float64Range(0.05, 1).Draw(t, "h")
		k, all := must(kernel.Parzen(h, h)), slices.Concat(a, b)
		pca, cut := must(kernel.NewPCA(k, all, kernel.PCAConfig{Components: len(all)})), kernel.InformationCut(k, a, b)
		assert.InDelta(t, cosineOfMeans(func(x []float64) []float64 { return pca.Project(nil, x) }, a, b), cut, 1e-7)

		d := must(parzen.Divergence(parzen.Config{Bandwidth: []float64{h}},
			parzen.Points{Dim: 2, Values: slices.Concat(a...)}, parzen.Points{Dim: 2, Values: slices.Concat(b...)}))
		assert.InDelta(t, math.Exp(-d), cut, 1e-12)
	})
}

// Two groups and one node a little apart, as in figure 4 of the paper on the
// Cauchy-Schwarz divergence. Every way to divide them is tried.
func TestLeastCutIsolatesANodeAndLeastInformationCutDoesNot(t *testing.T) {
	p := parzen.Points{Dim: 2, Values: []float64{
		-1.3, 0.2, // the node apart
		0, 0, 0.4, 0.5, 0.5, -0.4, 0.9, 0.1, 0.2, -0.1,
		2.3, 0, 2.7, 0.5, 2.8, -0.4, 3.1, 0.1, 2.5, -0.2, 2.6, 0.2,
	}}
	k := must(kernel.Parzen(must(parzen.Bandwidth(parzen.Config{Rule: parzen.Jenssen}, p))...))
	least := func(cost func(vectorKernel, [][]float64, [][]float64) float64) (best int) {
		lowest := math.Inf(1)
		for members := 1; members < 1<<(p.Len()-1); members++ {
			var sides [2][][]float64
			for i := range p.Len() {
				sides[members>>i&1] = append(sides[members>>i&1], p.At(i))
			}
			if c := cost(k, sides[0], sides[1]); c < lowest {
				lowest, best = c, members
			}
		}
		return best
	}
	assert.Equal(t, 0b1, least(kernel.Cut[[]float64]))
	assert.Equal(t, 0b111111, least(kernel.InformationCut[[]float64]))
	assert.Equal(t, []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}, must(kernel.Cluster(p, kernel.ClusterConfig{Complex: true})).Labels)
}
