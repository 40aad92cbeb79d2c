package equalizer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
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

// correlation returns that of the second half of y with the source, at the delay where it is largest, with its sign.
func correlation(sent, y []float32) (best float64) {
	half := slices.Clone(y[len(y)/2:])
	adapt.RemoveMean(half)
	for delay := range 100 {
		source := sent[len(y)/2-delay:][:len(half)]
		if c := vec.Dot(half, source) / float64(len(half)) / (rms(half) * rms(source)); math.Abs(c) > math.Abs(best) {
			best = c
		}
	}
	return best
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

func TestAStreamFindsRarePulsesWithNoFlag(t *testing.T) {
	heavy(t)
	for name, s := range pulseScenes {
		for seed, sign := range []float64{1, -1} {
			sent, x := synth.Make[float32](synth.Scene{Source: oneSided(0.002, sign), Channel: s.channel, SNR: s.snr, Seed: uint64(seed)}, 60_000)
			y, e := equalize(t, equalizer.Config{}, x)
			assert.Greater(t, correlation(sent, y), 0.9*s.mark, "%s, sign %g", name, sign)
			assert.True(t, e.Status().Locked(), "%s, sign %g", name, sign)
		}
	}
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
