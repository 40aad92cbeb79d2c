package adapt

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// testCholesky solves for the first so many taps. R d is the gradient of the output's power at d.
func testCholesky[T Sample](t *testing.T, l Layout, taps int) {
	r, b := NewRegressor[T](l), randomBlock[T](l, 1)
	d, y, g := Filter[T]{random[T](2, l.Len()), 3}, make([]T, l.Outputs), make([]T, l.Len())
	clear(d.W[taps:])
	r.Apply(y, d, b)
	if b.Symbols != nil {
		sum, _, _ := vec.Moments(y)
		vec.Normalize(y, y, vec.From[T](sum/complex(float64(len(y)), 0)), 1)
	}
	r.Correlate(g, y, b, d.At, 0)
	vec.Scale(g, 1/float64(l.Outputs))

	c, got := newCholesky(r), make([]T, taps)
	c.Add(b, d.At, 0)
	c.Factorize()
	c.Solve(got, g[:taps])
	assert.Less(t, mismatch(d.W[:taps], got), 1e-6)
}

func TestCholeskyInvertsTheSampleCovariance(t *testing.T) {
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			testCholesky[float32](t, l, l.Len())
			testCholesky[complex64](t, l, l.Len())
			testCholesky[complex64](t, l, l.Len()/2)
		})
	}
}

func TestADeadOrDuplicatedRowLeavesTheStepFinite(t *testing.T) {
	l := layouts["two rows"]
	r := NewRegressor[float32](l)
	for _, share := range []float64{0, 1} {
		b, c, d := randomBlock[float32](l, 1), newCholesky(r), make([]float32, l.Len())
		vec.Mix(r.Row(b, 1), 0, r.Row(b, 0), share)
		c.Add(b, 0, 0)
		c.Factorize()
		c.Solve(d, random[float32](2, l.Len()))
		assert.Less(t, math.Sqrt(vec.Dot(d, d)), 10/loading)
	}
}

func testToeplitz[T Sample](t *testing.T, s synth.Scene) {
	c := newCapture[T](s, plain, 200)
	g, want, got := random[T](1, plain.Taps), make([]T, plain.Taps), make([]T, plain.Taps)
	exact, quick := c.factorized(newCholesky(c.Regressor), 0), c.factorized(newToeplitz(c.Regressor), 0)
	exact.Solve(want, g)
	quick.Solve(got, g)
	assert.Less(t, mismatch(want, got), 2e-3)
	assert.InEpsilon(t, exact.Innovation(), quick.Innovation(), 0.02)
}

func TestToeplitzAgreesWithCholeskyOnOneRow(t *testing.T) {
	testToeplitz[float32](t, pam4)
	testToeplitz[complex64](t, qam16)
}

func TestRedundancyIsWhatASpectrumCostsAGaussian(t *testing.T) {
	for _, pole := range []float64{0, 0.5, 0.7} {
		s := synth.Scene{Source: synth.Gaussian, Channel: synth.Channel{B: []complex128{1}, A: []complex128{complex(-pole, 0)}}, SNR: 60}
		c, a := newCapture[float32](s, plain, 100), NewAutocorrelation[float32](plain.Taps, plain.Outputs)
		for i := range c.Len() {
			b, _ := c.Block(i)
			a.Add(b.X, 0)
		}
		predictor := make([]complex128, 3)
		assert.InDelta(t, 1-pole*pole, a.Predict(predictor, 1), 0.03)
		assert.InDelta(t, -pole, real(predictor[1]), 0.03)
		assert.InDelta(t, -math.Log(1-pole*pole)/2, a.Redundancy(), 0.02)
	}
}

func TestASpectralFactorHasMinimumPhase(t *testing.T) {
	_, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: channel(0.5i, 1), SNR: 60}, 20000)
	b := make([]complex64, 3)
	NewSpectralFactor(NewConvolver[complex64](newMeter(), 0), 3, 1).Find(b, x, 1)
	assert.Less(t, mismatch([]complex64{0, 0, 0.5i}, b), 1e-3)
}
