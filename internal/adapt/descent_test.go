package adapt

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
)

// started returns a descent from no filter.
func started[T Sample](c capture[T], echoes bool) *Descent[T] {
	d := NewDescent(c.Regressor, AnyTails)
	d.Filter.Set(c.centre())
	d.Start(c, c, c.factorized(NewPreconditioner(c.Regressor), d.Filter.At), Plan{From: Coarse, To: Narrowest, Steps: 100, Echoes: echoes})
	return d
}

func testDescent[T Sample](t *testing.T, s synth.Scene) {
	c := newCapture[T](s, plain, 16)
	whole, pieces := started(c, false), started(c, false)
	whole.Finish()
	assert.Less(t, c.residual(whole.Filter), -29.0)
	assert.Less(t, whole.Entropy, -0.5)
	assert.InDelta(t, 1, whole.Power, 0.01)

	assert.Zero(t, check.Allocations(func() {
		for !pieces.Done() {
			pieces.Advance(3)
		}
	}))
	assert.Equal(t, whole.Filter, pieces.Filter)
}

func TestADescentFindsTheSourceHoweverItsWorkIsCut(t *testing.T) {
	testDescent[float32](t, pam4)
	testDescent[complex64](t, qam16)
}

func TestARegressionGivesTheLeastSquaresFilterHoweverItsWorkIsCut(t *testing.T) {
	c := newCapture[complex64](qam16, plain, 16)
	whole, pieces, g := c.centre(), c.centre(), NewRegression(c.Regressor)
	g.Start(&whole, c, Fit)
	assert.True(t, g.Advance())
	assert.Less(t, c.residual(whole), -29.0)
	assert.InDelta(t, c.residual(whole), 10*math.Log10(g.Error), 0.5)

	calls := 1
	g.Start(&pieces, c, Fit)
	for c.Earn(10_000); !g.Advance(); c.Earn(10_000) {
		calls++
	}
	assert.Greater(t, calls, 100)
	assert.Equal(t, whole, pieces)
}

func TestTheWindowSlidesToTheLongerSideOfTheInverse(t *testing.T) {
	for _, b := range [][]complex128{{1, 0.6}, {0.6, 1}} {
		c := newCapture[float32](synth.Scene{Source: synth.PAM(4), Channel: channel(b...), SNR: 50}, Layout{Rows: 1, Taps: 12, Stride: 1, Outputs: 256}, 16)
		d := started(c, false)
		d.plan.From = LightTails
		d.Finish()
		assert.Less(t, c.residual(d.Filter), -36.0, "a centred window reaches -28 dB")
		assert.Equal(t, b[0] == 1, d.Filter.At < c.centre().At)
	}
}

func TestAnEchoBeyondTheWindowIsFound(t *testing.T) {
	far := channel(slices.Concat([]complex128{1}, make([]complex128, 21), []complex128{0.1})...)
	c := newCapture[float32](synth.Scene{Source: synth.PAM(2), Channel: far, SNR: 35}, plain, 32)
	for echoes, want := range map[bool]float64{false: -20, true: -34} {
		d := started(c, echoes)
		d.Finish()
		assert.InDelta(t, want, c.residual(d.Filter), 1)
	}
}

func TestASlideKeepsTheOutput(t *testing.T) {
	c := newCapture[complex64](qam16, plain, 16)
	d := started(c, false)
	d.Finish()
	want := c.outputs(d.Filter)
	for _, by := range []int{3, -6} {
		d.newton.Slide(&d.Filter, d.pre, by)
		assert.Less(t, mismatch(want, c.outputs(d.Filter)), 1e-3)
	}
}

func TestWindowsSlideByWholeOutputs(t *testing.T) {
	one, two := layouts["fractional"], layouts["two rows"]
	assert.Equal(t, []int{4, 0, -2}, []int{one.Within(-3), one.Within(5), one.Within(9)})
	assert.Equal(t, []int{4, 0, -2}, []int{two.Within(-3), two.Within(5), two.Within(7)})
}
