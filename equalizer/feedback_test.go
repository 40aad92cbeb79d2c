package equalizer_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

var lateEcho = taps(1, 0, 0, 0, 0, 0, 0, 0, 0.9)

// Each mark is 2 dB above a trained feedback filter's error, and far beyond any linear one's.
func testFeedback[T equalizer.Sample](t *testing.T, scenarios []scenario) {
	for _, s := range sampleOf(scenarios) {
		t.Run(s.name, func(t *testing.T) {
			sent, x := synth.Make[T](synth.Scene{Source: s.source, Channel: s.channel, SNR: s.snr}, s.samples)
			bothWays(t, func(t *testing.T, run runner[T]) {
				y, status := run(t, equalizer.Config{Feedback: true}, x)
				requireRecovered(t, sent, y, s.mark)
				assert.True(t, status.Locked() && status.Feedback)
			})
		})
	}
}

func TestFeedbackCrossesNulls(t *testing.T) {
	testFeedback[float32](t, []scenario{
		{"2-PAM, Proakis B", synth.PAM(2), proakisB, 25, 16000, -17.4},
		{"2-PAM, Proakis C", synth.PAM(2), proakisC, 32, 20000, -19},
		{"duobinary", synth.PAM(2), taps(1, 1), 25, 16000, -20.3},
		{"4-PAM, Proakis B", synth.PAM(4), proakisB, 32, 20000, -23.8},
		{"4-PAM, late echo", synth.PAM(4), lateEcho, 30, 20000, -25.4},
	})
	testFeedback[complex64](t, []scenario{
		{"QPSK, Proakis B", synth.QAM(4), proakisB, 25, 16000, -17.5},
		{"16-QAM, late echo", synth.QAM(16), lateEcho, 30, 24000, -25.4},
	})
}

func TestFeedbackWorksAtHalfSymbolSpacing(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(2), 0, 16000)
	x := hear(interleave(sent, make([]float32, len(sent))), taps(0.2, 0.41, 0.61, 0.82, 0.61, 0.41, 0.2), 25, 0)
	bothWays(t, func(t *testing.T, run runner[float32]) {
		y, _ := run(t, equalizer.Config{Decimation: 2, Feedback: true}, x)
		requireRecovered(t, sent, y, -19)
	})
}

func TestFeedbackFollowsACarrierOffset(t *testing.T) {
	sent := spun(symbolsOf[complex64](synth.QAM(4), 0, 16000), 0.001)
	bothWays(t, func(t *testing.T, run runner[complex64]) {
		y, status := run(t, equalizer.Config{Feedback: true}, hear(sent, proakisB, 25, 0))
		requireRecovered(t, sent, y, -17)
		assert.True(t, status.Feedback)
	})
}

// The noisy cases have bursts of wrong decisions, and the last two have no symbols to decide on.
func TestFeedbackIsNeverWorseThanALinearFilter(t *testing.T) {
	heavy(t)
	for name, scene := range map[string]synth.Scene{
		"no null":        pam4,
		"noisy":          {Source: synth.PAM(2), Channel: synth.Telephone, SNR: 8},
		"a noisy null":   {Source: synth.PAM(2), Channel: proakisB, SNR: 14},
		"a noisy echo":   {Source: synth.PAM(4), Channel: lateEcho, SNR: 19},
		"uniform":        {Source: synth.Uniform, Channel: synth.Mixed, SNR: 30},
		"a sparse pulse": {Source: synth.Sparse(0.05), Channel: synth.Mixed, SNR: 30},
	} {
		t.Run(name, func(t *testing.T) {
			sent, x := synth.Make[float32](scene, 30000)
			bothWays(t, func(t *testing.T, run runner[float32]) {
				linear, _ := run(t, equalizer.Config{}, x)
				y, _ := run(t, equalizer.Config{Feedback: true}, x)
				assert.Less(t, scoreEnd(sent, y).Residual, scoreEnd(sent, linear).Residual+0.5)
			})
		})
	}
}

// fieldFaults each end 2,000 samples before the scoring starts, in an input of fieldLen.
var fieldFaults = map[string]func(x []float32){
	"counts":      func(x []float32) { vec.Normalize(x, x, -10, 200) },
	"tiny scale":  func(x []float32) { vec.Scale(x, 1e-20) },
	"gain up":     func(x []float32) { vec.Scale(x[faultTo:], 100) },
	"gain down":   func(x []float32) { vec.Scale(x[faultTo:], 0.01) },
	"offset step": func(x []float32) { vec.Normalize(x[faultTo:], x[faultTo:], 4, 1) },
	"late start":  func(x []float32) { idle(x[:20000], 0.03) },
	"idle line":   func(x []float32) { idle(x[faultFrom:faultTo], 0.03) },
	"noise alone": func(x []float32) { idle(x[faultFrom:faultTo], 1) },
	"zeros":       func(x []float32) { clear(x[faultFrom:faultTo]) },
	"spikes": func(x []float32) {
		for n := 500; n < faultTo; n += 997 {
			x[n] += 50
		}
	},
	"not finite": func(x []float32) {
		for n := 500; n < faultTo; n += 997 {
			x[n] = float32([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[n%3])
		}
	},
}

// requireSurvives damages the first of some inputs. The output must stay finite
// and, 2,000 symbols after the fault, be locked and within a mark.
func requireSurvives(t *testing.T, c equalizer.Config, sent []float32, mark float64, inputs ...[]float32) {
	heavy(t)
	for name, damage := range fieldFaults {
		t.Run(name, func(t *testing.T) {
			rows := slices.Concat([][]float32{slices.Clone(inputs[0])}, inputs[1:])
			damage(rows[0])
			x, back := interleave(rows...), (faultTo+2000)*len(rows)
			y, e := equalize(t, c, x[:back])
			assert.True(t, e.Status().Locked())
			y = append(y, x[back:][:e.Process(x[back:], x[back:])]...)
			assert.False(t, math.IsNaN(rms(y)) || math.IsInf(rms(y), 0))
			assert.Less(t, synth.Score(sent, y, faultTo+2000, faultTo+2500, 100).Residual, mark+3)
			requireRecovered(t, sent, y, mark)
		})
	}
}

func TestFeedbackSurvivesFaults(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(2), 0, fieldLen)
	requireSurvives(t, equalizer.Config{Feedback: true}, sent, -17, hear(sent, proakisB, 25, 0))
}

func TestABurstOfWrongDecisionsEnds(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 30000)
	x := hear(sent, proakisB, 32, 0)
	for at := 12000; at < 28000; at += 2000 {
		copy(x[at:], noise[float32](taps(1), uint64(at), 12))
	}
	y, _ := equalize(t, equalizer.Config{Feedback: true}, x)
	for at := 12000; at < 28000; at += 2000 {
		assert.Less(t, synth.Score(sent, y, at+1000, at+1900, 100).Residual, -20.0, "after %d", at)
	}
}

func testChoice[T equalizer.Sample](t *testing.T, scenarios []scenario, want bool) {
	for _, s := range sampleOf(scenarios) {
		t.Run(s.name, func(t *testing.T) {
			sent, x := synth.Make[T](synth.Scene{Source: s.source, Channel: s.channel, SNR: s.snr}, s.samples)
			bothWays(t, func(t *testing.T, run runner[T]) {
				y, status := run(t, equalizer.Config{}, x)
				assert.Less(t, scoreEnd(sent, y).Residual, s.mark)
				assert.Equal(t, want, status.Feedback)
			})
		})
	}
}

func TestFeedbackComesOnForDenseSymbolsAndLongChannels(t *testing.T) {
	testChoice[float32](t, []scenario{
		{"2-PAM, late echo", synth.PAM(2), lateEcho, 14, 14000, -10.5},
		{"8-PAM, an echo", synth.PAM(8), taps(1, 0, 0, 0.9), 34, 16000, -29},
	}, true)
	testChoice[complex64](t, []scenario{{"16-QAM, a null", synth.QAM(16), taps(1, 1), 32, 14000, -27}}, true)
}

func TestFeedbackStaysOffUnlessItIsClearlyBetter(t *testing.T) {
	testChoice[float32](t, []scenario{
		{"an open eye", synth.PAM(2), synth.Resonance, 30, 12000, -17.5},
		{"a flat spectrum", synth.PAM(4), allPass, 16, 12000, -14},
		{"AMI, through a long channel", alternateMarks(), synth.Telephone, 30, 12000, -20},
		{"no symbols", synth.Uniform, synth.Resonance, 30, 16000, -16},
		{"a channel for the sequence detector", synth.PAM(2), proakisB, 25, 12000, 0},
		{"the longest such channel", synth.PAM(2), taps(0.2, 0.4, 0.6, 0.6, 0.4, 0.2), 25, 12000, 0},
	}, false)
	testChoice[complex64](t, []scenario{{"QPSK for the sequence detector", synth.QAM(4), proakisB, 20, 12000, 0}}, false)
}

func TestFeedbackGoesOffWhenTheEchoHasFaded(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 60_000)
	x := noise[float32](taps(1), 1, len(sent))
	for n := 8; n < len(x); n++ {
		echo := vec.Clamp(1.3-float32(n)/40_000, 0, 0.9)
		x[n] = sent[n] + echo*sent[n-8] + 0.04*x[n]
	}
	_, e := equalize(t, equalizer.Config{}, x[:16_000])
	assert.True(t, e.Status().Feedback)
	e.Process(x[16_000:], x[16_000:])
	assert.False(t, e.Status().Feedback)
	assert.Zero(t, e.Status().Realignments)
	assert.Nil(t, e.Filter().Feedback)
	requireRecovered(t, sent, x, -26)
}

func TestFeedbackThatWasNotAskedForSurvivesFaults(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(2), 0, fieldLen)
	requireSurvives(t, equalizer.Config{}, sent, -14, hear(sent, lateEcho, 18, 0))
}
