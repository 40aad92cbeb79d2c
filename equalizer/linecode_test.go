package equalizer_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// cycling returns a source that goes on to its next level with a given chance.
func cycling(chance float64, levels ...complex128) synth.Source {
	at := 0
	return func(r *rand.Rand) complex128 {
		if r.Float64() < chance {
			at++
		}
		return levels[at%len(levels)]
	}
}

// alternateMarks returns a source of AMI.
func alternateMarks() synth.Source {
	mark := complex(1, 0)
	return func(r *rand.Rand) complex128 {
		if r.IntN(2) == 0 {
			return 0
		}
		mark = -mark
		return mark
	}
}

func TestRecoversLineCodesAndNotTheirInnovations(t *testing.T) {
	heavy(t)
	for name, s := range map[string]synth.Scene{
		"MLT-3":     {Source: cycling(0.5, 0, 1, 0, -1), Channel: taps(1, 0.45, 0.2), SNR: 30},
		"AMI":       {Source: alternateMarks(), Channel: taps(0.3, 1, -0.35), SNR: 30},
		"long runs": {Source: cycling(0.2, 1, -1), Channel: taps(1, 0.6, 0.2), SNR: 30},
	} {
		t.Run(name, func(t *testing.T) {
			sent, x := synth.Make[float32](s, 20000)
			y, e := equalize(t, equalizer.Config{}, x)
			requireRecovered(t, sent, y, -23)
			assert.True(t, e.Status().Locked())

			y, status := offline(t, equalizer.Config{}, x[:8000])
			requireRecovered(t, sent, y, -23)
			assert.True(t, status.Locked())
		})
	}
}

// Through a null, two levels pass for a partial-response code, and four reach the
// linear floor. Either way the output is bounded, and the diagnosis points to feedback.
func TestASpectralNullDegradesGracefully(t *testing.T) {
	heavy(t)
	for levels, mark := range map[int]float64{2: -2.5, 4: -8.5} {
		sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(levels), Channel: taps(0.407, 0.815, 0.407), SNR: 30}, 64000)
		y, e := equalize(t, equalizer.Config{}, x)
		assert.Less(t, scoreEnd(sent, y).Residual, mark)
		assert.InDelta(t, 1, rms(y[50000:]), 0.1)
		assert.True(t, e.Status().Locked())
		assert.Greater(t, e.Diagnose().FeedbackGain, 6.0)
	}
}
