package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Counts that are no multiple of eight take the plain Go twins.
func testPulls[T Sample](t *testing.T) {
	const h = 0.3
	rng, width := rand.New(rand.NewPCG(1, 2)), Width[T]()
	for _, n := range []int{1, 3, 8, 32} {
		for _, window := range []int{1, 5, 32} {
			samples := func(n int) ([]T, func()) {
				x, intact := banded(t, rng, n*width)
				return Samples[T](x), intact
			}
			y, _ := samples(n)
			past, _ := samples(n + window - 1)
			onY, yIntact := samples(n)
			onPast, pastIntact := samples(len(past))
			y[0] = 40 // whose every kernel would underflow
			weights := make([]float32, n*width)
			for i := range weights {
				weights[i] = float32(1+i/width) / float32(n)
			}

			p := NewPulls[T](n, window)
			p.Measure(y, past, h)
			p.Share(onY, onPast, weights)
			yIntact()
			pastIntact()

			wantOnPast := make([]complex128, len(past))
			for k := range y {
				least, sum, pull := math.Inf(1), 0.0, 0i
				for _, other := range past[k:][:window] {
					least = min(least, Power(Complex(y[k]-other)))
				}
				for l, other := range past[k:][:window] {
					d := Complex(y[k] - other)
					kernel := math.Exp((least - Power(d)) / (2 * h * h))
					d *= complex(kernel*float64(weights[k*width]), 0)
					sum, pull, wantOnPast[k+l] = sum+kernel, pull+d, wantOnPast[k+l]+d
				}
				require.InEpsilon(t, least, p.Nearest[k*width], 1e-5)
				require.InEpsilon(t, sum, p.Sums[k*width+width-1], 1e-3)
				require.Less(t, cmplx.Abs(pull-Complex(onY[k])), 1e-3)
			}
			for i, want := range wantOnPast {
				require.Less(t, cmplx.Abs(want-Complex(onPast[i])), 1e-3, "%d samples, window %d", n, window)
			}
		}
	}
}

func TestPullsMatchTheirFormula(t *testing.T) {
	t.Run("real", testPulls[float32])
	t.Run("iq", testPulls[complex64])
}
