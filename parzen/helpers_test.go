package parzen_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/parzen"
)

var allShapes = []parzen.Shape{parzen.Gaussian, parzen.Triangle, parzen.Epanechnikov, parzen.Biweight, parzen.Triweight}

// recordings are the kinds of data that trouble binning, each with a bandwidth.
var recordings = []struct {
	name string
	h    float64
	draw func(*rand.Rand) float64
}{
	{"gaussian", 0.3, (*rand.Rand).NormFloat64},
	{"cauchy", 0.3, cauchy},
	{"quantised", 0.3, func(r *rand.Rand) float64 { return 0.37 * math.Round(2*r.NormFloat64()) }},
	{"offset", 0.3, func(r *rand.Rand) float64 { return 1e13 + r.NormFloat64() }},
	{"tiny", 0.3e-30, func(r *rand.Rand) float64 { return 1e-30 * r.NormFloat64() }},
	{"two distant groups", 0.3, func(r *rand.Rand) float64 { return 1e9*float64(r.IntN(2)) + r.NormFloat64()/2 }},
	{"spikes", 0.3, func(r *rand.Rand) float64 {
		if r.IntN(100) == 0 {
			return math.Pow(10, 38*r.Float64())
		}
		return r.NormFloat64()
	}},
}

func cauchy(r *rand.Rand) float64 { return math.Tan(math.Pi * (r.Float64() - 0.5)) }

func draw(seed uint64, n, dim int, value func(*rand.Rand) float64) parzen.Points {
	r := rand.New(rand.NewPCG(seed, 7))
	p := parzen.Points{Dim: dim, Values: make([]float64, n*dim)}
	for i := range p.Values {
		p.Values[i] = value(r)
	}
	return p
}

func normal(seed uint64, n, dim int, mean, deviation float64) parzen.Points {
	return draw(seed, n, dim, func(r *rand.Rand) float64 { return mean + deviation*r.NormFloat64() })
}

func fixed(h float64) parzen.Config { return parzen.Config{Bandwidth: []float64{h}} }

func newDensity(t require.TestingT, p parzen.Points, c parzen.Config) *parzen.Density {
	d, err := parzen.NewDensity(p, c)
	require.NoError(t, err)
	return d
}

func at(t require.TestingT, d *parzen.Density, x parzen.Points) []float64 {
	f := make([]float64, x.Len())
	require.NoError(t, d.At(f, x))
	return f
}

func entropy(t require.TestingT, d *parzen.Density, order float64) float64 {
	h, err := d.Entropy(order)
	require.NoError(t, err)
	return h
}

func divergence(t require.TestingT, c parzen.Config, sets ...parzen.Points) float64 {
	d, err := parzen.Divergence(c, sets...)
	require.NoError(t, err)
	return d
}

// heavy marks a test that takes seconds on a slow machine.
func heavy(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	t.Parallel()
}

func squaredDistance(x, z []float64) (sum float64) {
	for k := range x {
		sum += (x[k] - z[k]) * (x[k] - z[k])
	}
	return sum
}

// loopDensity is the Gaussian estimate at x, straight from its formula.
func loopDensity(p parzen.Points, h float64, x []float64) (f float64) {
	for i := range p.Len() {
		if e := squaredDistance(x, p.At(i)) / (2 * h * h); e < 40 {
			f += math.Exp(-e)
		}
	}
	return f / float64(p.Len()) / math.Pow(2*math.Pi*h*h, float64(p.Dim)/2)
}

// loopLogCut is log Σ exp(-|x-z|²/4h²), with the largest term factored out.
func loopLogCut(a, b parzen.Points, h float64) float64 {
	least, sum := math.Inf(1), 0.0
	for i := range a.Len() {
		for j := range b.Len() {
			if e := squaredDistance(a.At(i), b.At(j)) / (4 * h * h); e < least {
				least, sum = e, sum*math.Exp(e-least)+1
			} else if e-least < 40 {
				sum += math.Exp(least - e)
			}
		}
	}
	return math.Log(sum) - least
}

func loopDivergence(a, b parzen.Points, h float64) float64 {
	return (loopLogCut(a, a, h)+loopLogCut(b, b, h))/2 - loopLogCut(a, b, h)
}
