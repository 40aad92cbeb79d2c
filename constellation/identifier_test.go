package constellation_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func identifies[T constellation.Sample](t *testing.T, a constellation.Alphabet, shaping float64) {
	t.Helper()
	id, r := identifier[T](t, 3000), seeded(uint64(a))
	for i := range trials(30) {
		// A noise of 0.2 gives a percent of errors on each axis.
		n, sigma := []int{512, 256, 3000}[i%3], []float64{0.2, 0.03, 0.23}[i%3]*a.MinDistance()
		s := synth.Anyhow[T](shaped(a, shaping), sigma, r)
		y, snr := synth.Draw[T](s, n, r)
		fit := id.Identify(y)
		require.Equal(t, a, fit.Alphabet, "trial %d", i)
		assert.InDelta(t, snr, fit.SNR, 0.7, a)
		assert.InEpsilon(t, s.Gain, fit.Gain, 0.07, a)
		for _, at := range []float64{0, float64(n)} {
			miss := math.Remainder(fit.Phase-s.Phase+at*(fit.Frequency-s.Frequency), 1/float64(a.Symmetry()))
			assert.Less(t, 2*math.Pi*math.Abs(miss), a.MinDistance()/6, a)
		}
		assert.Equal(t, a, id.Refit(y, a).Alphabet)
	}
}

func TestIdentifyNamesEveryAlphabetOnceItsEyeIsAboutOpen(t *testing.T) {
	for _, a := range constellation.Alphabets() {
		if a.For(false) == a {
			identifies[float32](t, a, 0)
		}
		if a.For(true) == a {
			identifies[complex64](t, a, 0)
		}
	}
}

func TestIdentifyCopesWithUnequalProbabilities(t *testing.T) {
	identifies[float32](t, constellation.PAM3, 0.46)
	identifies[complex64](t, constellation.QAM64, 0.9)
	identifies[complex64](t, constellation.QAM64, 1.26)

	r := seeded(1)
	y, _ := synth.Draw[float32](synth.Stretch{Source: synth.Points(-0.4, -0.4, -0.4, -0.4, 1.6), Sigma: 0.1, Gain: 1}, 512, r)
	fit := identifier[float32](t, 512).Identify(y)
	assert.Equal(t, constellation.PAM2, fit.Alphabet)
	assert.InDelta(t, 0.6, fit.Offset, 0.02)
	assert.InDelta(t, 1, fit.Gain, 0.02)
}

func onBothAxes(s synth.Source) synth.Source {
	return func(r *rand.Rand) complex128 { return s(r) + 1i*s(r) }
}

func tone(radians float64) synth.Source {
	var phase float64
	return func(*rand.Rand) complex128 {
		phase += radians
		return cmplx.Rect(1, phase)
	}
}

func namesNone[T constellation.Sample](t *testing.T, sources map[string]synth.Source) {
	t.Helper()
	id := identifier[T](t, 2048)
	for name, source := range sources {
		r := seeded(2)
		for i := range trials(150) {
			y, _ := synth.Draw[T](synth.Anyhow[T](source, []float64{0, 0.01, 0.03, 0.1, 0.2}[i%5], r), 256<<(i%4), r)
			require.Zero(t, id.Identify(y), "%s, trial %d", name, i)
		}
	}
}

func TestIdentifyNamesNothingWithoutAnAlphabet(t *testing.T) {
	sources := map[string]synth.Source{
		"Gaussian": synth.Gaussian, "uniform": synth.Uniform, "Laplace": synth.Laplace,
		"rare impulses": synth.Sparse(0.02), "frequent impulses": synth.Sparse(0.3),
	}
	namesNone[float32](t, sources)
	sources["Gaussian I/Q"], sources["uniform I/Q"] = onBothAxes(synth.Gaussian), onBothAxes(synth.Uniform)
	sources["constant envelope"], sources["tone"] = synth.PSK(9999), tone(0.377)
	namesNone[complex64](t, sources)
}

func TestRefitRefusesAnotherAlphabet(t *testing.T) {
	r := seeded(3)
	y, _ := synth.Draw[float32](synth.Anyhow[float32](synth.PAM(2), 0.1, r), 512, r)
	id := identifier[float32](t, 512)
	assert.Equal(t, constellation.PAM2, id.Refit(y, constellation.BPSK).Alphabet)
	assert.Zero(t, id.Refit(y, constellation.PAM4))
	assert.Zero(t, id.Refit(y, constellation.QPSK))
}

func survives[T constellation.Sample](t *testing.T, a constellation.Alphabet) {
	t.Helper()
	id, r := identifier[T](t, 1024), seeded(4)
	y, snr := synth.Draw[T](synth.Stretch{Source: shaped(a, 0), Sigma: 0.02, Gain: 1}, 1024, r)
	y[5], y[300], y[700] = 1e6, -50, 3
	assert.InDelta(t, snr, id.Identify(y).SNR, 1)
	assert.Zero(t, check.Allocations(func() { id.Identify(y) }))

	assert.Zero(t, id.Identify(y[:constellation.MinSymbols-1]))
	assert.Zero(t, id.Identify(make([]T, 1024)))
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		y[9] = vec.From[T](complex(bad, 0))
		assert.Zero(t, id.Identify(y))
	}
	for n := range y {
		y[n] = 3
	}
	assert.Zero(t, id.Identify(y))

	y, _ = synth.Draw[T](synth.Stretch{Source: shaped(a, 0), Gain: 1e-20}, 1024, r)
	assert.Equal(t, a, id.Identify(y).Alphabet, "no noise at all")
}

func TestIdentifySurvivesSpikesAndBadInput(t *testing.T) {
	survives[float32](t, constellation.PAM4)
	survives[complex64](t, constellation.QAM64)
	_, err := constellation.NewIdentifier[float32](10)
	assert.Error(t, err)
}

func TestNoiseThatIsPiledUpAtALimitersRailsHasNoAlphabet(t *testing.T) {
	r, id := seeded(1), identifier[float32](t, 4096)
	for _, rail := range []float64{0.4, 0.5, 0.7, 1} {
		y := make([]float32, 4096)
		for n := range y {
			y[n] = float32(max(-rail, min(r.NormFloat64(), rail)) + 0.04*rail*r.NormFloat64())
		}
		assert.LessOrEqual(t, len(id.Identify(y).Alphabet.Points()), 3, "rails at %g", rail)
	}
}

func TestTwoCloseLevelsOfFourAreNotOneOfThree(t *testing.T) {
	y, _ := synth.Draw[float32](synth.Stretch{Source: synth.Points(-3, -0.6, 1.4, 2.6), Sigma: 0.05, Gain: 1}, 512, seeded(1))
	assert.NotEqual(t, constellation.PAM3, identifier[float32](t, len(y)).Identify(y).Alphabet)
}
