package kernel_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/kernel"
)

func TestOldFaithful(t *testing.T) {
	text := must(os.ReadFile(check.SharedData(t, "series/faithful.csv")))
	var all, short, long [][]float64
	for _, row := range must(csv.NewReader(bytes.NewReader(text)).ReadAll())[1:] {
		x := []float64{must(strconv.ParseFloat(row[1], 64))}
		all = append(all, x)
		if x[0] < 3 {
			short = append(short, x)
		} else {
			long = append(long, x)
		}
	}
	k := must(kernel.Parzen(0.3))
	assert.InEpsilon(t, 0.00438716, kernel.InformationCut(k, short, long), 1e-5)
	pca := must(kernel.NewPCA(k, all, kernel.PCAConfig{Components: 3}))
	assert.InEpsilonSlice(t, []float64{103.47199, 72.00796, 39.00710}, pca.Eigenvalues(), 1e-5)
}

func TestPCAMatchesTheGramMatrix(t *testing.T) {
	const n, components = 150, 4
	p, _ := source(rings).draw(1, n)
	k, points := must(kernel.Gaussian(0.7)), kernel.Rows(p)
	var eigen mat.EigenSym
	require.True(t, eigen.Factorize(must(kernel.Gram(k, points)), true))

	pca := must(kernel.NewPCA(k, points, kernel.PCAConfig{Components: components}))
	assert.Less(t, pca.Residual(), 1e-7)
	fresh := []float64{0.3, 1.4}
	for c, got := range pca.Eigenvalues() {
		value, vector := eigen.RawValues()[n-1-c], mat.Col(nil, n-1-c, eigen.RawQ())
		assert.InEpsilon(t, value, got, 1e-9)
		projected, wantFresh := make([]float64, n), 0.0
		for l, x := range points {
			projected[l] = pca.Project(nil, x)[c]
			wantFresh += vector[l] * k(fresh, x) / math.Sqrt(value)
		}
		sign := math.Copysign(1, floats.Dot(projected, vector))
		floats.Scale(sign*math.Sqrt(value), vector)
		assert.InDeltaSlice(t, vector, projected, 1e-7)
		assert.InDelta(t, sign*wantFresh, pca.Project(nil, fresh)[c], 1e-6)
	}

	rough := must(kernel.NewPCA(k, points, kernel.PCAConfig{Components: components, Rank: 40}))
	shortfall := floats.Sum(pca.Eigenvalues()) - floats.Sum(rough.Eigenvalues())
	assert.Positive(t, shortfall)
	assert.Less(t, shortfall, rough.Residual())

	dst := make([]float64, components)
	assert.Zero(t, testing.AllocsPerRun(5, func() { pca.Project(dst, fresh) }))
}

// For Gaussian data and a Gaussian kernel, the eigenvalues form a known geometric
// series. With unit variance and width, its ratio is 1/φ² and it sums to N.
func TestPCAOfManyPoints(t *testing.T) {
	points := make([][]float64, 30000)
	for i := range points {
		points[i] = []float64{math.Sqrt2 * math.Erfinv((2*float64(i)+1)/30000-1)}
	}
	pca := must(kernel.NewPCA(must(kernel.Gaussian(1)), points, kernel.PCAConfig{Components: 3}))
	for c, got := range pca.Eigenvalues() {
		assert.InEpsilon(t, 30000/math.Pow(math.Phi, float64(2*c+1)), got, 1e-5)
	}
}

func TestNewPCARefuses(t *testing.T) {
	for want, c := range map[string]struct {
		points [][]float64
		config kernel.PCAConfig
	}{
		"0 points":          {},
		"give 3 components": {[][]float64{{1}, {2}}, kernel.PCAConfig{Components: 3}},
		"the rank":          {[][]float64{{1}, {2}}, kernel.PCAConfig{Rank: 1}},
		"NaN":               {points: [][]float64{{1}, {math.NaN()}}},
		"is zero":           {points: [][]float64{{0}, {0}}},
	} {
		_, err := kernel.NewPCA(kernel.Linear, c.points, c.config)
		require.ErrorContains(t, err, want)
	}
}
