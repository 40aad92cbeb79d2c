package equalizer

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// testTextbookGradient differentiates -log f(y_k) - |y_k|² dims/2 numerically,
// recomputing the past outputs with the present taps. The second term is the
// one-sample estimate of (dims/2) log var(y) about a variance of 1.
func testTextbookGradient[T Sample](t *testing.T, scene synth.Scene, window int) {
	const taps, h = 5, 0.4
	w, x := synth.Make[T](scene, window+taps)
	w = w[:taps]
	vec.Scale(w, 0.4)
	cost := func(j int, nudge complex128) float64 {
		y := make([]complex128, window+1)
		for n := range y {
			y[n] = nudge * vec.Complex(x[n+j])
			for i, tap := range w {
				y[n] += vec.Complex(tap) * vec.Complex(x[n+i])
			}
		}
		f := 0.0
		for _, past := range y[:window] {
			f += math.Exp(-vec.Power(y[window]-past) / (2 * h * h))
		}
		return -math.Log(f) - float64(vec.Width[T]())/2*vec.Power(y[window])
	}

	book, err := newTextbook[T](Config{Taps: taps, Window: window, Bandwidth: h})
	require.NoError(t, err)
	y, got := make([]T, window+1), make([]T, taps)
	vec.Filter(y, x, w)
	book.differentiate(got, x, y)
	for j := range got {
		const d = 1e-6
		want := vec.From[T](complex((cost(j, d)-cost(j, -d))/(2*d), (cost(j, d*1i)-cost(j, -d*1i))/(2*d)))
		assert.Less(t, cmplx.Abs(vec.Complex(got[j]-want)), 1e-4*(1+cmplx.Abs(vec.Complex(want))))
	}
}

func TestTextbookGradientMatchesFiniteDifferences(t *testing.T) {
	for _, window := range []int{1, 12} {
		testTextbookGradient[float32](t, synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 20}, window)
		testTextbookGradient[complex64](t, synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 20}, window)
	}
}

func TestTextbookGradientSurvivesAnOutlier(t *testing.T) {
	book, err := newTextbook[float32](Config{Taps: 1, Window: 2, Bandwidth: 0.1})
	require.NoError(t, err)
	got := make([]float32, 1)
	book.differentiate(got, []float32{0, 1, 100}, []float32{0, 1, 100})
	assert.InEpsilon(t, 99*99/0.01-100*100, got[0], 1e-5, "only the nearest output counts")
}

func TestWhitenerSolvesWithTheToeplitzMatrix(t *testing.T) {
	const taps = 13
	g, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 30}, 512)
	w, d := newWhitener[complex64](taps, len(x)), make([]complex64, taps)
	w.follow(x, false)
	w.solve(d, g[:taps])
	for j := range d {
		sum := complex(w.power(), 0) * complex128(d[j])
		for k, v := range d {
			if k > j {
				sum += complex128(w.r[k-j] * v)
			} else if k < j {
				sum += cmplx.Conj(complex128(w.r[j-k])) * complex128(v)
			}
		}
		assert.Less(t, cmplx.Abs(sum-complex128(g[j])), 1e-4)
	}
}

func TestCriterionMatchesKnownEntropies(t *testing.T) {
	// Each is the closed form, less that of a Gaussian of the same power.
	for want, source := range map[float64]synth.Source{
		0: synth.Gaussian,
		math.Log(2*math.E/math.Pi)/2 - math.Ln2/2: synth.Laplace,
	} {
		y, _ := synth.Make[float32](synth.Scene{Source: source, Channel: synth.Mixed}, 100000)
		past, present := newLadder(), newLadder()
		past.fill(y[:50000])
		present.fill(y[50000:])
		assert.InDelta(t, want, newScorer(1).criterion(&past, &present, vec.Dot(y[50000:], y[50000:])/50000, 0), 0.006)
	}
}

func TestQuickLogIsAccurate(t *testing.T) {
	for v := 1e-12; v < 1e3; v *= 1.037 {
		require.InDelta(t, math.Log(v), quickLog(float32(v)), 1e-4)
	}
}
