package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// eachSquares runs a test on the assembly, where there is some, and on its plain Go twin.
// The sum that it gives the test is scaled to that of the kernel exp(-d²/2).
func eachSquares(t *testing.T, test func(t *testing.T, sum func(i, i0, q, q0 []float32) float64)) {
	for name, kernel := range map[string]func(i, i0, q, q0 []float32, slope float32) float32{"assembly": squaresSumSIMD, "go": squaresSum} {
		if name == "assembly" && !simd {
			continue
		}
		t.Run(name, func(t *testing.T) {
			test(t, func(i, i0, q, q0 []float32) float64 {
				return (float64(kernel(i, i0, q, q0, squaresSlope/2)) - float64(len(i))*squaresLow) / (squaresHigh - squaresLow)
			})
		})
	}
}

// Equal terms are the worst case for a float32 sum, as their roundings agree.
func TestSquaresFollowTheGaussianAtEveryDistance(t *testing.T) {
	eachSquares(t, func(t *testing.T, sum func(i, i0, q, q0 []float32) float64) {
		for n, bound := range map[int]float64{gaussStep: 4e-6, 1024: 6e-6} {
			zeros, worst := make([]float32, n), 0.0
			for d := float32(0); d < 5; d += 1.0 / 1024 {
				x := slices.Repeat([]float32{d}, n)
				worst = max(worst, math.Abs(sum(x, zeros, zeros, x)/float64(n)-math.Exp(-float64(d)*float64(d))))
			}
			t.Logf("%d pairs: worst error %.2g", n, worst)
			assert.Less(t, worst, bound)
		}
	})
}

func TestSquaresGiveNothingForFarOrNonFinitePoints(t *testing.T) {
	eachSquares(t, func(t *testing.T, sum func(i, i0, q, q0 []float32) float64) {
		zeros := make([]float32, gaussStep)
		for _, far := range []float32{6, -3e38, float32(math.Inf(1)), float32(math.NaN()), -float32(math.NaN())} {
			assert.InDelta(t, 0, sum(slices.Repeat([]float32{far}, gaussStep), zeros, zeros, zeros), 1e-8, far)
		}
	})
}

func TestPlainGaussSumAgreesWithGaussSum(t *testing.T) {
	const n, lag = 3 * gaussStep, 7
	rng, weights := rand.New(rand.NewPCG(1, 1)), slices.Repeat([]float32{1}, n)
	x := [][]float32{gaussGuarded(lag+n, float32(math.NaN()), rng.Float32), gaussGuarded(lag+n, float32(math.NaN()), rng.Float32)}
	for dims := 1; dims <= 2; dims++ {
		got, ok := PlainGaussSum(x[:dims], lag, lag, n, GaussScale(0.3))
		require.Equal(t, simd, ok)
		if ok {
			assert.InDelta(t, gaussExact(x[:dims], lag, lag, weights, 0.3), got, 2e-6*n)
		}
	}
	_, ok := PlainGaussSum(x, lag, lag, n, 1e20)
	assert.False(t, ok)
}
