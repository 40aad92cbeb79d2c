package equalizer_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// The usual scenes. A trained 32-tap filter reaches -29.7 dB on both.
var (
	pam4  = synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	qam16 = synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}
)

func newEqualizer[T equalizer.Sample](tb testing.TB, c equalizer.Config) *equalizer.Equalizer[T] {
	tb.Helper()
	e, err := equalizer.New[T](c)
	require.NoError(tb, err)
	return e
}

// equalize runs a new equalizer over x.
func equalize[T equalizer.Sample](t *testing.T, c equalizer.Config, x []T) ([]T, *equalizer.Equalizer[T]) {
	t.Helper()
	e, y := newEqualizer[T](t, c), make([]T, len(x))
	return y[:e.Process(y, x)], e
}

// scoreEnd scores 6,000 outputs near the end against the true source.
func scoreEnd[T equalizer.Sample](sent, y []T) synth.Match {
	return synth.Score(sent, y, len(y)-6100, len(y)-100, 100)
}

// requireRecovered requires that the end of y is the source at unit RMS and
// zero mean, to within so many dB.
func requireRecovered[T equalizer.Sample](t *testing.T, sent, y []T, dB float64) synth.Match {
	t.Helper()
	m := scoreEnd(sent, y)
	require.Less(t, m.Residual, dB)
	require.InDelta(t, 1, cmplx.Abs(m.Gain), 0.15)
	sum, _, _ := vec.Moments(y[len(y)-6000:])
	require.Less(t, cmplx.Abs(sum)/6000, 0.07)
	return m
}

func rms[T equalizer.Sample](x []T) float64 { return math.Sqrt(vec.Dot(x, x) / float64(len(x))) }

// noise returns Gaussian noise of unit power through a channel.
func noise[T equalizer.Sample](channel synth.Channel, seed uint64, n int) []T {
	source := func(r *rand.Rand) complex128 {
		return complex(r.NormFloat64(), float64(vec.Width[T]()-1)*r.NormFloat64())
	}
	_, x := synth.Make[T](synth.Scene{Source: source, Channel: channel, SNR: 60, Seed: seed}, n)
	return x
}

func taps(b ...complex128) synth.Channel { return synth.Channel{B: b} }

// heavy skips a test that is too slow for an emulator or the race detector.
func heavy(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
}

// sampleOf returns all the scenarios or, with -short, the first.
func sampleOf(scenarios []scenario) []scenario {
	if testing.Short() {
		return scenarios[:1]
	}
	return scenarios
}
