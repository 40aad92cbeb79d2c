package equalizer_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// oneSided returns a source of pulses of one sign, which come at a rate a sample.
func oneSided(rate, sign float64) synth.Source {
	return func(r *rand.Rand) complex128 {
		if r.Float64() >= rate {
			return 0
		}
		return complex(sign*(0.5+r.Float64()), 0)
	}
}

// sampledPulse returns the channel whose impulse response is n samples of a function.
func sampledPulse(n int, at func(t float64) float64) (c synth.Channel) {
	for i := range n {
		c.B = append(c.B, complex(at(float64(i)), 0))
	}
	return c
}

// correlation returns that of the second half of y with the source, with its sign.
func correlation(sent, y []float32) float64 {
	m := synth.Score(sent, y, len(y)/2, len(y)-200, 120)
	return math.Copysign(math.Sqrt(1-math.Pow(10, m.Residual/10)), real(m.Gain))
}

// Each mark is nine tenths of the correlation that a trained 32-tap filter reaches.
var pulseScenes = map[string]struct {
	channel   synth.Channel
	snr, mark float64
}{
	"a slow tail":     {synth.Channel{B: []complex128{1}, A: []complex128{-1.57, 0.582}}, 30, 0.79},
	"a smooth pulse":  {sampledPulse(60, func(t float64) float64 { return t * t * math.Exp(-t/3) }), 20, 0.53},
	"a ringing pulse": {sampledPulse(150, func(t float64) float64 { return math.Expm1(-t/4) * math.Exp(-t/20) * math.Sin(t/1.91) }), 30, 0.66},
}

func TestFitTimesOneSidedPulsesByTheirLeadingEdge(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: oneSided(0.005, 1), Channel: pulseScenes["a slow tail"].channel, SNR: 35}, 8000)
	y, _ := offline(t, equalizer.Config{}, x)
	assert.Zero(t, scoreEnd(sent, y).Delay, "the peak is five samples later")
}

func TestFitSharpensPulsesAndKeepsTheirSign(t *testing.T) {
	heavy(t)
	for name, s := range pulseScenes {
		for source, sign := range map[equalizer.Source]float64{equalizer.Either: 1, equalizer.Impulsive: -1} {
			sent, x := synth.Make[float32](synth.Scene{Source: oneSided(0.002, sign), Channel: s.channel, SNR: s.snr}, 20_000)
			y, status := offline(t, equalizer.Config{Source: source}, x)
			assert.Greater(t, correlation(sent, y), s.mark, "%s, source %d", name, source)
			assert.True(t, status.Locked(), "%s, source %d", name, source)
		}
	}
}
