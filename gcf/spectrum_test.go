package gcf

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/vec"
)

func TestSpectraFollowTheirFormulas(t *testing.T) {
	const lags, rate = 64, 1000
	e := estimate(t, Config{Lags: lags}, series(500, func(i int) float64 { return tone(0.11, i) }))
	v := append([]float64(nil), values(t, e)...)
	sum := func(f float64, term func(m int) float64) (p float64) {
		for m := -lags; m <= lags; m++ {
			p += term(max(m, -m)) * math.Cos(2*math.Pi*f/rate*float64(m))
		}
		return p
	}

	s, err := e.RawSpectrum(rate)
	require.NoError(t, err)
	assert.Zero(t, s.Frequency(0))
	assert.InDelta(t, rate/2, s.Frequency(len(s.Power)-1), 1e-9)
	for i, power := range s.Power {
		require.InDelta(t, sum(s.Frequency(i), func(m int) float64 { return v[m] }), power, 1e-9)
	}

	s = spectrum(t, e, rate)
	mean := stat.Mean(v[1:], nil)
	for i, power := range s.Power {
		want := sum(s.Frequency(i), func(m int) float64 {
			u := math.Pi * float64(m) / (lags + 1)
			return (v[m] - mean) * ((math.Pi-u)*math.Cos(u) + math.Sin(u)) / math.Pi
		})
		require.InDelta(t, max(want, 0), power, 1e-9)
	}
}

func TestLynxCycle(t *testing.T) {
	for name, through := range map[string]func(float64) float64{"counts": math.Abs, "log10": math.Log10} {
		x := lynx(t, through)
		for _, a := range []analyser{estimate(t, Config{}, x), periodogram(t, Config{}, x)} {
			years := 1 / highest(t, spectrum(t, a, 0)).Frequency
			t.Logf("%s, %T: %.2f years", name, a, years)
			assert.InDelta(t, 9.75, years, 0.75, name)
		}
	}
}

func TestToneInCauchyNoise(t *testing.T) {
	seeds := 100
	if testing.Short() {
		seeds = 1
	}
	var found [2]int
	for seed := range seeds {
		rng := random(uint64(seed))
		frequency := 0.01 + 0.48*rng.Float64()
		x := series(20_000, func(i int) float64 { return 0.5*tone(frequency, i) + math.Tan(math.Pi*rng.Float64()) })
		for i, a := range []analyser{estimate(t, Config{}, x), periodogram(t, Config{}, x)} {
			if math.Abs(highest(t, spectrum(t, a, 0)).Frequency-frequency) < 0.5/DefaultLags {
				found[i]++
			}
		}
	}
	t.Logf("of %d seeds, the generalized spectrum found the tone in %d and the ordinary one in %d", seeds, found[0], found[1])
	assert.GreaterOrEqual(t, 100*found[0], 95*seeds)
	assert.Less(t, found[1], found[0])
}

func TestPeaksLieBetweenGridPoints(t *testing.T) {
	const rate = 48000
	config := Config{Lags: 128}
	for _, hz := range []float64{2000, 5432.1, 13000.7, 21111} {
		x := series(5000, func(i int) float64 { return tone(hz/rate, i) })
		for _, a := range []analyser{estimate(t, config, x), periodogram(t, config, x)} {
			s := spectrum(t, a, rate)
			assert.InDelta(t, hz, highest(t, s).Frequency, s.Step/20, "%T", a)
		}
	}
}

func TestKernelAddsHarmonics(t *testing.T) {
	e := estimate(t, Config{Lags: 256, Bandwidth: 0.3}, series(4000, func(i int) float64 { return tone(0.0513, i) }))
	peaks := spectrum(t, e, 0).Peaks(make([]Peak, 3))
	require.Len(t, peaks, 3)
	for i, peak := range peaks {
		assert.InDelta(t, 0.0513*float64(i+1), peak.Frequency, 1e-4)
	}
}

func TestPeaks(t *testing.T) {
	s := Spectrum{Power: []float64{9, 1, 3, 1, 0, 5, 5, 0, 4}, Step: 10}
	assert.Equal(t, []Peak{{55, 5.625}, {80, 4}, {20, 3}}, s.Peaks(make([]Peak, 5)))
	assert.Equal(t, []Peak{{55, 5.625}}, s.Peaks(make([]Peak, 1, 5)))
	assert.Empty(t, s.Peaks(nil))
	assert.Empty(t, Spectrum{Power: make([]float64, 9), Step: 1}.Peaks(make([]Peak, 1)))

	wrapped := Spectrum{Power: []float64{5, 5, 0, 0, 5}, Start: -2, Step: 1}
	assert.Equal(t, []Peak{{-1.5, 5.625}}, wrapped.Peaks(make([]Peak, 2)))
}

func TestAt(t *testing.T) {
	s := Spectrum{Power: []float64{1, 3, 7}, Step: 0.1}
	for frequency, want := range map[float64]float64{0: 1, 0.05: 2, -0.15: 5, 0.2 + 1e-12: 7} {
		power, ok := s.At(frequency)
		assert.True(t, ok)
		assert.InDelta(t, want, power, 1e-12)
	}
	for _, frequency := range []float64{0.21, -0.21, math.NaN()} {
		_, ok := s.At(frequency)
		assert.False(t, ok)
	}
}

func TestRunningSpectraFollowAChange(t *testing.T) {
	x := series(14_000, func(i int) float64 { return tone([]float64{0.1, 0.27}[i/10_000], i) })
	for config, want := range map[Config]float64{{Lags: 32}: 0.1, {Lags: 32, Window: 3000}: 0.27, {Lags: 32, Memory: 1000}: 0.27} {
		for _, a := range []analyser{estimate(t, config, x), periodogram(t, config, x)} {
			assert.InDelta(t, want, highest(t, spectrum(t, a, 0)).Frequency, 2e-3, "%T, %+v", a, config)
		}
	}
}

func TestPeriodogramIsWelchsAverage(t *testing.T) {
	const lags, segments = 16, 4
	const energy = segments * 2 * lags * 3 / 8 // the mean square of a Hann window is 3/8
	x := gaussian(2*(segments+1)*lags, 1)
	s := spectrum(t, periodogram(t, Config{Lags: lags, Complex: true}, x), 0)
	assert.InDelta(t, -0.5, s.Frequency(0), 0)
	assert.InDelta(t, 0.5, s.Frequency(len(s.Power)-1), 0)
	for i, power := range s.Power {
		var want float64
		for start := range segments {
			segment := x[2*start*lags:][:4*lags]
			var mean, sum complex128
			for n := range 2 * lags {
				mean += complex128(complex(segment[2*n], segment[2*n+1])) / (2 * lags)
			}
			for n := range 2 * lags {
				hann := math.Pow(math.Sin(math.Pi*float64(n)/(2*lags)), 2)
				sum += (complex128(complex(segment[2*n], segment[2*n+1])) - mean) * cmplx.Rect(hann, -2*math.Pi*s.Frequency(i)*float64(n))
			}
			want += vec.Power(sum)
		}
		require.InEpsilon(t, want/energy, power, 1e-5)
	}
}

func TestPeriodogramOfWhiteNoiseIsItsVariance(t *testing.T) {
	x := gaussian(24_000, 2)
	for i := 0; i < len(x); i += 61 {
		x[i] = nan
	}
	for _, config := range []Config{{}, {Complex: true}, {Channels: 3}, {Window: 9001}, {Memory: 5000}} {
		config.Lags = 100
		power := spectrum(t, periodogram(t, config, x), 0).Power
		assert.InEpsilon(t, config.frameLen(), floats.Sum(power)/float64(len(power)), 0.05, "%+v", config)
	}
}

func TestPeaksOfIQHaveTheirSign(t *testing.T) {
	x := make([]complex64, 2000)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, -2*math.Pi*0.2*float64(i)))
	}
	config := Config{Lags: 64, Complex: true}
	e, p := estimate(t, config, nil), periodogram(t, config, nil)
	require.NoError(t, e.WriteIQ(x))
	require.NoError(t, p.WriteIQ(x))
	assert.InDelta(t, -200, highest(t, spectrum(t, e, 1000)).Frequency, 0.5)
	assert.InDelta(t, -200, highest(t, spectrum(t, p, 1000)).Frequency, 0.5)
}

func TestPeriodogramDoesNotDependOnCuts(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		config := drawConfig(t)
		x := gaussian(rapid.IntRange(50, 300).Draw(t, "samples")*config.frameLen(), 3)
		p := periodogram(t, config, nil)
		writeInPieces(t, p, x, config.frameLen())
		require.Equal(t, spectrum(t, periodogram(t, config, x), 0), spectrum(t, p, 0))
	})
}

func TestPeriodogramWindowHoldsOnlyItsOwnSamples(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		const lags = 8
		window := lags * rapid.IntRange(2, 5*windowParts).Draw(t, "hops in the window")
		x := gaussian(window+lags*rapid.IntRange(1, 100).Draw(t, "hops before it"), 4)
		x[len(x)-window-1] = 1e30
		want := spectrum(t, periodogram(t, Config{Lags: lags}, x[len(x)-window:]), 0)
		got := spectrum(t, periodogram(t, Config{Lags: lags, Window: window}, x), 0)
		require.InDeltaSlice(t, want.Power, got.Power, 1e-9)
	})
}
