package equalizer_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func TestDiagnoseNamesEachInputsUse(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(2), 0, 16000)
	good, dead, copied := hear(sent, synth.Mixed, 30, 0), make([]float32, len(sent)), make([]float32, len(sent))
	vec.Normalize(dead, dead, -7, 1)
	vec.Normalize(copied, good, 3, -40)
	weak, twin := hear(sent, taps(1), -5, 1), hear(sent, synth.Mixed, 30, 2)
	_, e := equalize(t, equalizer.Config{Inputs: 6, Taps: 16}, interleave(good, dead, copied, noise[float32](synth.Resonance, 9, len(sent)), weak, twin))
	assert.Equal(t, []equalizer.Use{equalizer.Useful, equalizer.Dead, equalizer.Duplicate, equalizer.NoiseOnly, equalizer.Useful, equalizer.Useful}, e.Diagnose().Inputs)
}

func TestDiagnoseKnowsNothingAtFirst(t *testing.T) {
	e := newEqualizer[complex64](t, equalizer.Config{Inputs: 2, WidelyLinear: true})
	assert.Equal(t, equalizer.Diagnosis{Inputs: make([]equalizer.Use, 2), FeedbackGain: 1, DelayCost: 1}, e.Diagnose())
}

func TestDiagnoseMeasuresAnImage(t *testing.T) {
	_, x := synth.Make[complex64](qam16, 20000)
	_, e := equalize(t, equalizer.Config{}, x)
	assert.Zero(t, e.Diagnose().Image)
	for widely, tolerance := range map[bool]float64{false: 3, true: 0.7} {
		_, e := equalize(t, equalizer.Config{WidelyLinear: widely}, imbalanced(x, 0.1i))
		assert.InDelta(t, -20, 10*math.Log10(e.Diagnose().Image), tolerance)
	}

	_, x = synth.Make[complex64](synth.Scene{Source: synth.PAM(2), Channel: synth.Multipath, SNR: 30}, 20000)
	_, e = equalize(t, equalizer.Config{}, x)
	assert.Zero(t, e.Diagnose().Image, "BPSK is its own mirror image")
}

// For the channel 1 + a/z, feedback gains 1 / (1 - a²).
func TestDiagnoseGivesTheGainOfFeedback(t *testing.T) {
	for _, a := range []float64{0, 0.5, 0.8} {
		_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: taps(1, complex(a, 0)), SNR: 50}, 20000)
		_, e := equalize(t, equalizer.Config{}, x)
		assert.InEpsilon(t, 1/(1-a*a), e.Diagnose().FeedbackGain, 0.15)
	}
}
