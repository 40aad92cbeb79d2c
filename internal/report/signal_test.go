package report

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

func signalOf(n int, at func(i float64) float64) *signal {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(at(float64(i)))
	}
	return newSignal(afterSide, x, false)
}

func TestEnvelopeSpectrumOfAModulatedTone(t *testing.T) {
	// The power is 1 + 0.4 cos(2π 0.0135 n), at any scale and offset.
	const frequency = 0.0135
	for _, scale := range []float64{1e-30, 1, 1e30} {
		top, isLine := signalOf(10000, func(n float64) float64 {
			return scale * (5 + math.Sqrt(1+0.4*math.Cos(2*math.Pi*frequency*n))*math.Sin(1.3*n))
		}).envelope().strongest()
		assert.True(t, isLine)
		assert.InDelta(t, frequency, top.x, 3e-5)
		assert.InDelta(t, 40, top.y, 1.5)
	}
}

func TestNoiseHasNoEnvelopeLine(t *testing.T) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 0))
		_, isLine := signalOf(8000, func(float64) float64 { return r.ExpFloat64() - r.ExpFloat64() }).envelope().strongest()
		assert.False(t, isLine, seed)
	}
}

func TestImpliedChannelIsTheTrueOne(t *testing.T) {
	_, received := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 40}, 30000)
	e, err := equalizer.New[complex64](equalizer.Config{})
	require.NoError(t, err)
	e.Process(received, received)

	c := impliedChannel(e.Filter().Paths[0].Taps)
	for k, want := range slices.Concat([]complex128{0}, synth.Multipath.B, []complex128{0}) {
		assert.InDelta(t, 0, cmplx.Abs(c.impulse[len(c.impulse)/2-2+k]-want), 0.02, k)
	}

	// The gain is plotted at signed frequencies, from the peak.
	const rate = 1000
	gain := channelFigures(e.Filter(), 1, rate)[0].series[0].points
	truth := func(hertz float64) float64 {
		var h complex128
		for k, b := range synth.Multipath.B {
			h += b * cmplx.Rect(1, -2*math.Pi*hertz/rate*float64(k))
		}
		return 20 * math.Log10(cmplx.Abs(h))
	}
	assert.InDelta(t, -rate/2, gain[0].x, 0)
	for _, p := range gain {
		assert.InDelta(t, truth(p.x)-truth(gain[0].x), p.y-gain[0].y, 0.4, p.x)
	}
}

func TestEyeOfALinkIsFoldedOnTheRecoveredClock(t *testing.T) {
	for _, sps := range []float64{2.5, 3.87879, 16} {
		_, x := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: sps, PPM: 3000, SNR: 30}, 8000)
		r, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1}, pipeline.Config{SamplesPerSymbol: sps, EstimateChannel: true})
		require.NoError(t, err)
		require.NoError(t, r.Write(x))
		s, after := signalsOf(r.LatestExcerpt(0), false)
		agreement := 0.0
		for k, symbol := range after.x {
			at := (after.start + float64(k)*after.step - s.start) / s.step
			agreement += math.Copysign(1, real(symbol*s.at(at))) / float64(len(after.x))
		}
		assert.Greater(t, math.Abs(agreement), 0.99, "the waveforms are in step, at %g samples a symbol", sps)
		img := s.eye().raster.Image.(*image.Paletted)
		assert.Zero(t, img.ColorIndexAt(eyeColumns/2, eyeRows/2), "the eye is open")
		assert.NotZero(t, img.ColorIndexAt(eyeColumns/4, eyeRows/2), "the traces cross between symbols")
	}
}

func TestDensityShowsEachLevelDespiteSpikesAndHoles(t *testing.T) {
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1}}, SNR: 25}, 10000)
	x[10], x[20] = 1e30, float32(math.Inf(-1))
	for i := range 1000 {
		x[5000+i] = float32(math.NaN())
	}
	s := newSignal(afterSide, x, false)
	assert.InDelta(t, -1.36, s.kurtosis(), 0.25)

	points := s.density(false).series[0].points
	var levels []float64
	area := 0.0
	for i := 1; i < len(points)-1; i++ {
		if p := points[i]; p.y > 0.1 && p.y > points[i-1].y && p.y > points[i+1].y {
			levels = append(levels, p.x*math.Sqrt(5))
		}
		area += points[i].y * (points[1].x - points[0].x)
	}
	require.Len(t, levels, 4)
	assert.InDeltaSlice(t, []float64{-3, -1, 1, 3}, levels, 0.08)
	assert.InDelta(t, 1, area, 0.01)
}

func TestSpectraOfALinksOutputAreAtTheSymbolRate(t *testing.T) {
	x := make([]complex64, 4000)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, -2*math.Pi*0.125*float64(i)))
	}
	s := newSignal(afterSide, vec.Floats(x), true)
	s.step = 4
	ordinary, generalized := s.spectrum(ordinarySpectrum, 32000, 4), s.spectrum(generalizedSpectrum, 32000, 4)
	peak := func(c series) float64 {
		return slices.MaxFunc(c.points, func(a, b point) int { return int(math.Copysign(1, a.y-b.y)) }).x
	}
	assert.InDelta(t, -1000, peak(ordinary), 40)
	assert.InDelta(t, 1000, peak(generalized), 40)
}

func TestTicksAreFewDistinctAndTrue(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		size := math.Pow(10, rapid.Float64Range(-45, 39).Draw(t, "size"))
		low := size * rapid.Float64Range(-1, 1).Draw(t, "low")
		high := low + size*math.Pow(10, rapid.Float64Range(-12, 0).Draw(t, "width"))
		a := axis{name: "x", unit: rapid.SampledFrom([]string{"s", "Hz", "volts"}).Draw(t, "unit")}.over(low, high, 0)
		scale, _ := scaled(max(math.Abs(a.min), math.Abs(a.max)), a.unit)
		_, ticks := a.marks(8)
		require.NotEmpty(t, ticks)
		require.LessOrEqual(t, len(ticks), 9)
		for _, tick := range ticks {
			shown, err := strconv.ParseFloat(strings.Replace(tick.text, "−", "-", 1), 64)
			require.NoError(t, err)
			require.InDelta(t, tick.value, shown*scale, 1e-4*(a.max-a.min))
		}
	})
	label, _ := frequencyAxis(1).over(0, 1.25e9, 0).marks(8)
	assert.Equal(t, "frequency (GHz)", label)
}

func TestThinningKeepsEveryPeak(t *testing.T) {
	points := sampled(100_000, func(i int) (float64, float64) { return float64(i), 0 })
	points[12345].y, points[99_999].y = 7, -3
	kept := thinned(points, 300)
	assert.Len(t, kept, 600)
	assert.Subset(t, kept, []point{{12345, 7}, {99_999, -3}})
}
