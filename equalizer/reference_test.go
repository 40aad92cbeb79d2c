package equalizer_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func referenceTo[T equalizer.Sample](t *testing.T, period []T) *equalizer.Reference {
	t.Helper()
	r, err := equalizer.NewReference(period)
	require.NoError(t, err)
	return r
}

// requireReference requires that the output is what was sent, with its very sign and phase.
func requireReference[T equalizer.Sample](t *testing.T, c equalizer.Config, sent, x []T, mark float64) {
	bothWays(t, func(t *testing.T, run runner[T]) {
		y, status := run(t, c, x)
		assert.Less(t, cmplx.Abs(requireRecovered(t, sent, y, mark).Gain-1), 0.03)
		assert.True(t, status.Locked())
	})
}

func TestAReferenceResolvesSignAndPhase(t *testing.T) {
	t.Run("a Gaussian pattern, inverted", func(t *testing.T) {
		period := symbolsOf[float32](synth.Gaussian, 0, 4095)
		sent := cycled(period, 1234, 9000)
		requireReference(t, equalizer.Config{Reference: referenceTo(t, period)}, sent, hear(sent, taps(-0.35, -1, 0.45, -0.25), 30, 0), -28.6)
	})
	t.Run("256-QAM, with a carrier offset", func(t *testing.T) {
		period := symbolsOf[complex64](synth.QAM(256), 0, 2047)
		sent := cycled(period, 2000, 9000)
		requireReference(t, equalizer.Config{Reference: referenceTo(t, period)}, sent, spun(hear(sent, synth.Multipath, 35, 0), 0.004), -33)
	})
	t.Run("in counts, on the second input", func(t *testing.T) {
		period := symbolsOf[float32](synth.PAM(4), 0, 1000)
		sent, counts := cycled(period, 0, 9000), make([]float32, len(period))
		vec.Normalize(counts, period, -5, 100)
		x := interleave(noise[float32](taps(1), 7, len(sent)), hear(sent, synth.Mixed, 30, 0))
		requireReference(t, equalizer.Config{Reference: referenceTo(t, counts), Inputs: 2}, sent, x, -27.5)
	})
}

// The pattern is bits with echoes, so a blind search finds the bits, whose entropy is far lower.
func TestAFitToAReferenceGivesTheEntropyOfItsOwnOutput(t *testing.T) {
	check.Long(t)
	period := hear(symbolsOf[float32](synth.PAM(2), 0, 4095), taps(1, 0.5, 0.3, 0.2), 100, 0)
	x := hear(cycled(period, 0, 9000), synth.Mixed, 30, 0)
	_, blind, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(x), equalizer.Config{})
	require.NoError(t, err)
	_, trained, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(x), equalizer.Config{Reference: referenceTo(t, period)})
	require.NoError(t, err)
	require.True(t, trained.Locked())
	assert.Less(t, blind.Entropy, -1.0)
	assert.InDelta(t, -0.2, trained.Entropy, 0.19)
}

// A trained feedback filter reaches -25.8 dB.
func TestAReferenceTrainsFeedbackWhereverItStarts(t *testing.T) {
	for seed := range uint64(6) {
		period := symbolsOf[float32](synth.PAM(4), seed, 1023)
		sent := cycled(period, 100*int(seed), 9000)
		requireReference(t, equalizer.Config{Reference: referenceTo(t, period), Feedback: true}, sent, hear(sent, proakisB, 32, seed), -24.5)
	}
}

func TestEveryPRBSIsFoundAndItsErrorsAreCounted(t *testing.T) {
	for _, p := range []constellation.PRBS{7, 9, 11, 15, 23, 31} {
		t.Run(p.String(), func(t *testing.T) {
			reference, err := equalizer.PRBS(p)
			require.NoError(t, err)
			sent := prbsOf(p, 216000)[200000:]
			flawed := slices.Clone(sent)
			for n := 9000; n < 15000; n += 500 {
				flawed[n] *= -1
			}
			y, e := equalize(t, equalizer.Config{Reference: reference}, hear(flawed, taps(-0.35, -1, 0.45, -0.25), 25, 0))
			gain := 1.0 // The reference undoes the channel's inversion,
			if p.SentInverted() {
				gain = -1 // unless the generator may have made it.
			}
			assert.InDelta(t, gain, real(requireRecovered(t, flawed, y, -22).Gain), 0.03)
			assert.EqualValues(t, 12, e.Status().Reference.Errors)
			assert.Greater(t, e.Status().Reference.Symbols, int64(12000))
		})
	}
}

func TestALongPRBSKeepsThePolarityOnTheWire(t *testing.T) {
	for _, p := range []constellation.PRBS{constellation.PRBS15, constellation.PRBS31} {
		reference, err := equalizer.PRBS(p)
		require.NoError(t, err)
		standard := prbsOf(p, 208000)[200000:]
		for _, sent := range [][]float32{standard, plus(standard, -2, standard)} {
			bothWays(t, func(t *testing.T, run runner[float32]) {
				y, _ := run(t, equalizer.Config{Reference: reference}, hear(sent, taps(0.35, 1, -0.3), 25, 0))
				assert.InDelta(t, 1, real(requireRecovered(t, sent, y, -20).Gain), 0.03)
			})
		}
	}
}

func TestAReferenceIsFoundInAMirroredSpectrum(t *testing.T) {
	period := symbolsOf[complex64](synth.QAM(16), 0, 2000)
	sent := cycled(period, 300, 9000)
	x := spun(hear(sent, synth.Multipath, 30, 0), 0.003)
	for _, mirrored := range []bool{false, true} {
		if mirrored {
			vec.Conjugate(x, x)
		}
		bothWays(t, func(t *testing.T, run runner[complex64]) {
			y, status := run(t, equalizer.Config{Reference: referenceTo(t, period)}, x)
			assert.Less(t, cmplx.Abs(requireRecovered(t, sent, y, -28).Gain-1), 0.03)
			assert.Equal(t, mirrored, status.Mirrored)
		})
	}
}

func TestAnotherPatternGivesNoLock(t *testing.T) {
	x := hear(cycled(symbolsOf[float32](synth.PAM(2), 0, 511), 0, 12000), synth.Mixed, 30, 0)
	long, err := equalizer.PRBS(constellation.PRBS23)
	require.NoError(t, err)
	for _, reference := range []*equalizer.Reference{long, referenceTo(t, symbolsOf[float32](synth.PAM(2), 1, 511))} {
		bothWays(t, func(t *testing.T, run runner[float32]) {
			_, status := run(t, equalizer.Config{Reference: reference}, x)
			assert.Equal(t, equalizer.NoReference, status.State)
			assert.Zero(t, status.LockedOutputs)
		})
	}
}

func TestAReferenceIsFoundAgainAfterLostSamples(t *testing.T) {
	period := symbolsOf[float32](synth.PAM(4), 0, 2000)
	sent := slices.Concat(cycled(period, 0, 6000), cycled(period, 700, 9000))
	y, e := equalize(t, equalizer.Config{Reference: referenceTo(t, period)}, hear(sent, synth.Mixed, 30, 0))
	assert.InDelta(t, 1, real(requireRecovered(t, sent, y, -28).Gain), 0.03)
	assert.True(t, e.Status().Locked())
}

func TestAReferenceSurvivesFaults(t *testing.T) {
	period := symbolsOf[float32](synth.PAM(4), 0, 2047)
	sent := cycled(period, 0, fieldLen)
	requireSurvives(t, equalizer.Config{Reference: referenceTo(t, period)}, sent, -27, hear(sent, synth.Mixed, 30, 0))
}

func TestBadReferencesAreRefused(t *testing.T) {
	for words, period := range map[string][]float32{
		"not 1":        {1},
		"not 1048577":  make([]float32, equalizer.MaxPeriod+1),
		"is constant":  {2, 2, 2},
		"not a finite": {1, float32(math.NaN())},
	} {
		_, err := equalizer.NewReference(period)
		require.ErrorContains(t, err, words)
	}
	_, err := equalizer.PRBS(8)
	assert.ErrorContains(t, err, "order 8")
}
