package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type gaussFunc func(x [][]float32, at, lag int, weights []float32, scale float32) float64

// eachGauss runs a test on GaussSum, which uses the assembly where there is
// some, and on its plain Go twin.
func eachGauss(t *testing.T, test func(*testing.T, gaussFunc)) {
	t.Run("dispatch", func(t *testing.T) { test(t, GaussSum) })
	t.Run("go", func(t *testing.T) { test(t, gaussSumGo) })
}

// gaussBound is the error that GaussSum's comment promises.
func gaussBound(dims int) float64 { return 5e-7 + 2e-8*float64(dims) }

func gaussExact(x [][]float32, at, lag int, weights []float32, h float64) (sum float64) {
	for i, w := range weights {
		var square float64
		for _, c := range x {
			d := float64(c[at+i]) - float64(c[at+i-lag])
			square += d * d
		}
		sum += float64(w) * math.Exp(-square/(2*h*h))
	}
	return sum
}

// gaussGuarded returns n random values with a band of guard on each side.
func gaussGuarded(n int, guard float32, value func() float32) []float32 {
	const band = 2 * gaussStep
	x := slices.Repeat([]float32{guard}, n+2*band)[band : band+n]
	for i := range x {
		x[i] = value()
	}
	return x
}

func TestGaussSumStaysWithinItsSlices(t *testing.T) {
	eachGauss(t, func(t *testing.T, sum gaussFunc) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, dims := range []int{1, 2, 3, 7} {
			for n := range 4*gaussStep + 2 {
				// A stray weight makes the sum NaN. A stray point loses its pair's share.
				lag := rng.IntN(40)
				weights := gaussGuarded(n, float32(math.NaN()), func() float32 { return 0.5 + rng.Float32()/2 })
				x := make([][]float32, dims)
				for d := range x {
					x[d] = gaussGuarded(lag+n, float32(math.NaN()), rng.Float32)
				}
				require.InDelta(t, gaussExact(x, lag, lag, weights, 0.7), sum(x, lag, lag, weights, GaussScale(0.7)),
					1e-6*float64(n), "%d coordinates, %d pairs, lag %d", dims, n, lag)
			}
		}
	})
}

func TestGaussKernelErrorBound(t *testing.T) {
	eachGauss(t, func(t *testing.T, sum gaussFunc) {
		rng := rand.New(rand.NewPCG(2, 2))
		weights := make([]float32, gaussStep)
		for _, dims := range []int{1, 2, 16, 256} {
			worst, trials := 0.0, 200_000/dims
			if testing.Short() {
				trials /= 20
			}
			x := make([][]float32, dims)
			for d := range x {
				x[d] = make([]float32, 2*gaussStep)
			}
			for trial := range trials {
				// One weight is 1, so the sum is one kernel value. Distances sweep from 0 to 12 h.
				h, lane := math.Pow(10, 60*rng.Float64()-30), trial%gaussStep
				distance := 12 * h * float64(trial) / float64(trials) / math.Sqrt(float64(dims))
				for _, c := range x {
					c[lane] = float32(h * rng.NormFloat64())
					c[gaussStep+lane] = c[lane] + float32(distance)
				}
				clear(weights)
				weights[lane] = 1
				got := sum(x, gaussStep, gaussStep, weights, GaussScale(h))
				worst = max(worst, math.Abs(got-gaussExact(x, gaussStep+lane, gaussStep, []float32{1}, h)))
			}
			t.Logf("%d coordinates: worst error %.2g", dims, worst)
			assert.Less(t, worst, gaussBound(dims))
		}
	})
}

// Equal terms are the worst case for a float32 sum, as their roundings agree.
func TestGaussSumErrorBound(t *testing.T) {
	eachGauss(t, func(t *testing.T, sum gaussFunc) {
		const n = 1024
		x := [][]float32{slices.Repeat([]float32{0, 1}, n)}
		weights := slices.Repeat([]float32{1}, n)
		for h := 0.3; h < 300; h *= 1.02 {
			require.InDelta(t, math.Exp(-1/(2*h*h)), sum(x, 1, 1, weights, GaussScale(h))/n, gaussBound(1)+2e-6, "h = %g", h)
		}
	})
}

func TestGaussSumOfEqualAndNonFinitePoints(t *testing.T) {
	eachGauss(t, func(t *testing.T, sum gaussFunc) {
		const n = 2*gaussStep + 5
		weights := slices.Repeat([]float32{1}, n)
		signalling := math.Float32frombits(0x7f800001)
		for _, scale := range []float32{0, 1e-30, 1, 1e30} {
			for _, bad := range []float32{float32(math.NaN()), signalling, float32(math.Inf(1)), float32(math.Inf(-1))} {
				x := [][]float32{slices.Repeat([]float32{3}, n+1), make([]float32, n+1)}
				assert.InDelta(t, n, sum(x, 1, 1, weights, scale), 0)
				x[0][7], x[0][8], x[1][n-2] = bad, bad, bad
				assert.InDelta(t, n-3, sum(x[:1], 1, 1, weights, scale), 1e-15, "scale %g, %g", scale, bad)
				assert.InDelta(t, n-5, sum(x, 1, 1, weights, scale), 1e-15, "scale %g, %g", scale, bad)
			}
		}
	})
}

func TestGaussSumRefusesShortSlices(t *testing.T) {
	long, weights := make([]float32, 100), make([]float32, 64)
	assert.Panics(t, func() { GaussSum([][]float32{long, long[:64]}, 1, 1, weights, 1) })
	assert.Panics(t, func() { GaussSum([][]float32{long}, 1, 2, weights, 1) })
	assert.Panics(t, func() { GaussSum(nil, 0, 0, weights, 1) })
}

func BenchmarkGaussSum(b *testing.B) {
	const n, lags = 1024, 256
	weights := slices.Repeat([]float32{1}, n)
	for _, dims := range []int{1, 2, 4} {
		x := make([][]float32, dims)
		for d := range x {
			x[d] = gaussGuarded(n+lags, 0, rand.Float32)
		}
		for name, sum := range map[string]gaussFunc{"dispatch": GaussSum, "go": gaussSumGo} {
			b.Run(fmt.Sprintf("%s/%d", name, dims), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					sum(x, lags, i%lags, weights, 2)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/pair")
			})
		}
	}
}
