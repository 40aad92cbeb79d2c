package adapt

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// follow has the rule chase a target, through steps with noise of power 1e-3, and
// returns the taps' last error.
func follow(k *Kalman[float32], w []float32, speed float32) float64 {
	const noise = 1e-3
	for i := range uint64(300) {
		w[0] -= speed
		step := random[float32](i, len(w))
		vec.Mix(step, math.Sqrt(noise/float64(len(w))), w, 1)
		vec.Mix(w, 1, step, -min(k.Gain(step, step, vec.Dot(step, step), noise), 1))
	}
	return vec.Dot(w, w)
}

func TestKalmanAveragesNoiseAwayAndReopensForADrift(t *testing.T) {
	k, w := NewKalman[float32](32), random[float32](999, 32)
	vec.Scale(w, 0.02)
	k.Reset(0.01)
	assert.Less(t, follow(k, w, 0), 3e-5)
	assert.False(t, k.Drifting)
	assert.Less(t, follow(k, w, 0.005), 2e-3, "the target has moved by 1.5")
}

func TestKalmanSeldomTakesNoiseForADriftWithAnyNumberOfTaps(t *testing.T) {
	const steps = 5000
	for _, taps := range []int{4, 8, 32, 128} {
		k, drifting := NewKalman[float32](taps), 0
		noise := random[float32](1, steps*taps)
		for step := range slices.Chunk(noise, taps) {
			k.Gain(step, step, vec.Dot(step, step), float64(taps))
			if k.Drifting {
				drifting++
			}
		}
		assert.Less(t, drifting, steps/100, "%d taps", taps)
	}
}

func TestBarzilaiBorweinFindsTheTrueCurvature(t *testing.T) {
	for _, curvature := range []float64{0.05, 3} {
		b, w := newBarzilaiBorwein[float32](2), []float32{0.03, -0.04}
		for range 4 {
			step := slices.Clone(w)
			vec.Scale(step, curvature)
			vec.Mix(w, 1, step, -b.Gain(step, step, vec.Dot(step, step)+1e-30))
		}
		assert.Less(t, vec.Dot(w, w), 1e-10)
	}
}

// track runs LMS on known symbols, and returns it with the error over the last block, in dB.
func track(c capture[complex64]) (*LMS[complex64], float64) {
	l, f, e := NewLMS(c.Regressor), c.centre(), make([]complex64, c.Outputs)
	for i := range c.Len() {
		b, _ := c.Block(i)
		for at := 0; at < c.Outputs; {
			part := e[at:min(at+l.Interval(), c.Outputs)]
			c.Forward(part, f, b, at)
			vec.Mix(part, 1, b.Symbols[at:][:len(part)], -1)
			l.Update(f, part, b, at)
			at += len(part)
		}
	}
	return l, 10 * math.Log10(vec.Dot(e, e)/float64(len(e)))
}

func TestLMSSetsItsOwnStep(t *testing.T) {
	c := newCapture[complex64](synth.Scene{Source: synth.QAM(4), Channel: channel(1), SNR: 30}, plain, 200)
	still, dB := track(c)
	assert.Less(t, dB, -29.0)
	assert.Less(t, still.Step, firstLMSStep/2)

	for n := 1; n < len(c.x); n++ {
		sin, cos := math.Sincos(2 * math.Pi * 2e-4 * float64(n))
		c.x[n] += complex64(complex(0.3*cos, 0.3*sin)) * c.sent[n-1]
	}
	moving, dB := track(c)
	assert.Less(t, dB, -24.0)
	assert.Greater(t, moving.Step, firstLMSStep)
}

func TestKalmanLengthensStepsThatKeepAgreeing(t *testing.T) {
	k, w := NewKalman[float32](2), []float32{0.3, -0.4}
	k.Reset(0.01)
	for range 30 {
		step := slices.Clone(w)
		vec.Scale(step, 0.02) // the curvature is overstated 50 times
		vec.Mix(w, 1, step, -k.Gain(step, step, vec.Dot(step, step)+1e-30, 1e-6))
	}
	assert.Less(t, vec.Dot(w, w), 0.01)
}
