package equalizer_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// The eye is closed above -7 dB for 4-PAM, and open below -17.
func testTextbook[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	sent, x := synth.Make[T](scene, 120_000)
	y, e := equalize(t, equalizer.Config{Algorithm: equalizer.SIG, Taps: 16}, x)
	assert.Greater(t, scoreEnd(sent, x).Residual, -7.0)
	requireRecovered(t, sent, y, -20)
	assert.True(t, e.Status().Locked())
}

func TestTheTextbookUpdateOpensAClosedEye(t *testing.T) {
	t.Run("real", func(t *testing.T) { testTextbook[float32](t, pam4) })
	heavy(t)
	t.Run("iq", func(t *testing.T) {
		testTextbook[complex64](t, synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 30})
	})
}

// firstOrderAllPass is the channel of the standard experiment.
var firstOrderAllPass = synth.Channel{B: []complex128{-0.5, 1}, A: []complex128{-0.5}}

func TestTheTextbookUpdateSuitsItselfToTheSource(t *testing.T) {
	heavy(t)
	for name, source := range map[string]synth.Source{"Laplace": synth.Laplace, "uniform": synth.Uniform, "binary": synth.PAM(2)} {
		sent, x := synth.Make[float32](synth.Scene{Source: source, Channel: firstOrderAllPass, SNR: 60, Seed: 3}, 200_000)
		y, e := equalize(t, equalizer.Config{Algorithm: equalizer.SIG}, x)
		assert.Less(t, scoreEnd(sent, y).Residual, -18.0, name)
		require.True(t, e.Status().Locked(), name)

		// The input is white and not Gaussian too, so only the taps' moving tells it from the source.
		lock := len(y) - int(e.Status().LockedOutputs)
		assert.Less(t, synth.Score(sent, y, lock, lock+4000, 100).Residual, -15.0, "%s, at the lock", name)
	}
}

func TestTheTextbookUpdateHoldsUnitPower(t *testing.T) {
	heavy(t)
	for _, c := range []equalizer.Config{{}, {Step: 1e-3}, {Step: 1}, {Order: 1, Bandwidth: 0.25}, {Order: 0.5, Window: 1}} {
		for _, source := range []synth.Source{synth.Laplace, synth.Gaussian} {
			c.Algorithm = equalizer.SIG
			_, x := synth.Make[float32](synth.Scene{Source: source, Channel: firstOrderAllPass, SNR: 60}, 30_000)
			y, _ := equalize(t, c, x)
			end := y[len(y)-10_000:]
			assert.InDelta(t, 1, math.Sqrt(vec.Dot(end, end)/float64(len(end))), 0.1, "%+v", c)
		}
	}
}

func TestTheTextbookUpdateLocksOnlyOnASource(t *testing.T) {
	for name, scene := range map[string]synth.Scene{
		"noise":                  {Source: synth.Gaussian, SNR: 60},
		"impulses that it blurs": {Source: synth.Sparse(0.05), Channel: synth.Resonance, SNR: 35, Seed: 1},
	} {
		_, x := synth.Make[float32](scene, 200_000)
		_, e := equalize(t, equalizer.Config{Algorithm: equalizer.SIG}, x)
		assert.Zero(t, e.Status().LockedOutputs, name)
	}
}
