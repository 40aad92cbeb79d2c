package adapt

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/vec"
)

func testTextbookGradient[T Sample](t *testing.T, order float64) {
	const taps, window, h = 4, 6, 0.8
	s, err := NewSIG[T](taps, window, 1e-4, h)
	require.NoError(t, err)
	s.Order = order
	x, w, y := random[T](1, s.Reach()+taps), random[T](2, taps), make([]T, s.Reach()+1)
	vec.Scale(w, 0.2)
	vec.Filter(y, x, w)
	s.differentiateEntropy(y, 1)
	s.correlate(x, len(y)-s.run)

	// The entropy of the run, each of whose outputs has a window that ends a filter's length back.
	want := slopes(w, 2e-3, func() float64 {
		vec.Filter(y, x, w)
		var logs, powers float64
		for k := len(y) - s.run; k < len(y); k++ {
			density := 0.0
			for _, v := range y[k-taps-window+1 : k-taps+1] {
				density += math.Exp(-vec.Power(vec.Complex(y[k]-v)) / (2 * h * h))
			}
			logs, powers = logs+math.Log(density), powers+math.Pow(density, order-1)
		}
		if order == 1 {
			return -logs
		}
		return float64(s.run) * math.Log(powers) / (1 - order)
	})
	assert.Less(t, mismatch(want, vec.Floats(s.gradient)), 1e-4, "order %g", order)
}

func TestTheTextbookGradientMatchesFiniteDifferences(t *testing.T) {
	for _, order := range []float64{1, 2, 3.5, 0.5} {
		testTextbookGradient[float32](t, order)
		testTextbookGradient[complex64](t, order)
	}
}
