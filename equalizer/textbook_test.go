package equalizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// The eye is closed above -7 dB for 4-PAM, and open below -17.
func testTextbook[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	sent, x := synth.Make[T](scene, 60000)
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
