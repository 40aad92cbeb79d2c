package adapt

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// surprise returns -log f, where f is the Parzen density of y, summed directly.
// For I/Q it is that of the modulus, spread evenly round each ring.
func surprise[T Sample](y []T, h float64) func(complex128) float64 {
	const step, reach = 0.01, 400
	place := func(v complex128) float64 { return real(v) }
	if vec.Width[T]() == 2 {
		place = cmplx.Abs
	}
	var table [2 * reach]float64
	for i := range table {
		at, sum := float64(i-reach)*step, 1e-9
		for _, v := range y {
			if d := (at - place(vec.Complex(v))) / h; math.Abs(d) < 6 {
				sum += math.Exp(-d * d / 2)
			}
		}
		table[i] = -math.Log(sum) + float64(vec.Width[T]()-1)*math.Log(max(at, step))
	}
	return func(v complex128) float64 {
		i, part := math.Modf(place(v)/step + reach)
		return (1-part)*table[int(i)] + part*table[int(i)+1]
	}
}

// identity is the [Preconditioner] that does nothing.
type identity[T Sample] struct{ Preconditioner[T] }

func (identity[T]) Solve(d, g []T) { copy(d, g) }

// testGradient holds the density still, as the stream does, and differentiates
// the mean of -log f over outputs that are kept at unit power.
func testGradient[T Sample](t *testing.T, source synth.Source, echo complex128, k Kernel) {
	l := Layout{Rows: 1, Taps: 5, Stride: 1, Outputs: 4096}
	c := newCapture[T](synth.Scene{Source: source, Channel: channel(echo/2, 1, echo), SNR: 30}, l, 1)
	f, y := c.centre(), make([]T, l.Outputs)
	b, _ := c.Block(0)
	vec.Scale(f.W, 1/math.Sqrt(c.Apply(y, f, b)))
	c.Apply(y, f, b)

	objective, density, n := NewEntropy[T](l.Outputs), NewDensity(), NewNewton(c.Regressor)
	shape := objective.Observe(density, y)
	objective.Use(k, objective.Build(k, density, density), shape, 0, false)
	n.Add(objective, y, b, f.At)
	n.Solve(identity[T]{}, 1)

	cost := surprise(y, k.Bandwidth())
	want := slopes(f.W, 2e-3, func() (sum float64) {
		scale := complex(1/math.Sqrt(c.Apply(y, f, b)), 0)
		for _, v := range y {
			sum += cost(vec.Complex(v) * scale)
		}
		return sum / float64(len(y))
	})
	require.Greater(t, vec.Dot(want, want), 0.01)
	assert.Less(t, mismatch(want, vec.Floats(n.Gradient)), 0.03)
}

func TestTheEntropysGradientMatchesFiniteDifferences(t *testing.T) {
	t.Run("2-PAM", func(t *testing.T) { testGradient[float32](t, synth.PAM(2), 0.3, Coarse) })
	t.Run("4-PAM", func(t *testing.T) { testGradient[float32](t, synth.PAM(4), 0.1, Fine) })
	t.Run("QPSK", func(t *testing.T) { testGradient[complex64](t, synth.QAM(4), 0.15i, Fine) })
	t.Run("16-QAM", func(t *testing.T) { testGradient[complex64](t, synth.QAM(16), 0.05+0.05i, Fine) })
}
