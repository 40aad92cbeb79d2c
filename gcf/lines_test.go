package gcf

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/check"
)

// tonesIn returns tones, given as amplitudes by frequency in Hz at 8 kHz, in noise.
func tonesIn(amplitudes map[float64]float64, iq bool, noise string, level float64) []float32 {
	width := Config{Complex: iq}.frameLen()
	x := input(noise, 30_000*width, 1)
	for i := range x {
		x[i] *= float32(level)
	}
	for hz, amplitude := range amplitudes {
		for i := range x {
			x[i] += float32(amplitude * math.Cos(2*math.Pi*hz/8000*float64(i/width)-math.Pi/2*float64(i%width)))
		}
	}
	return x
}

func linesOf(t *testing.T, a analyser, most int) (peaks, products []Line) {
	s := spectrum(t, a, 8000)
	var noise Noise
	noise.Fit(s)
	return noise.Lines(s, most)
}

// sureOf returns the frequencies of the lines that are not noise, in ascending order.
func sureOf(lines []Line) (frequencies []float64) {
	for _, line := range lines {
		if line.FalseAlarm < 0.01 {
			frequencies = append(frequencies, line.Frequency)
		}
	}
	slices.Sort(frequencies)
	return frequencies
}

func TestOnlyTheSignalsTonesAreAmongThePeaks(t *testing.T) {
	check.Long(t)
	for name, c := range map[string]struct {
		tones     map[float64]float64
		iq        bool
		noise     string
		level     float64
		bandwidth float64
	}{
		"two tones":            {map[float64]float64{440: 1, 1000: 1}, false, "Gaussian", 0.1, 0},
		"with no noise":        {map[float64]float64{440: 1, 1003: 1}, false, "Gaussian", 0, 0},
		"a comb of products":   {map[float64]float64{480: 1, 1040: 1}, false, "Gaussian", 0, 0},
		"close together":       {map[float64]float64{440: 1, 500: 1}, false, "Gaussian", 0.1, 0},
		"with spikes":          {map[float64]float64{440: 1, 1003: 0.6}, false, "Cauchy", 0.1, 0},
		"a narrow kernel":      {map[float64]float64{317: 1}, false, "Gaussian", 0.01, 0.1},
		"aliased products":     {map[float64]float64{2900: 1, 3710: 1, 1234: 0.7}, false, "Gaussian", 0.1, 0},
		"a true harmonic":      {map[float64]float64{440: 1, 880: 0.5, 1320: 0.2}, false, "Cauchy", 0.05, 0},
		"a true difference":    {map[float64]float64{440: 1, 560: 0.5, 1000: 1}, false, "Gaussian", 0.1, 0},
		"weak beside strong":   {map[float64]float64{440: 1, 1600: 0.05}, false, "Gaussian", 0.1, 0},
		"I/Q":                  {map[float64]float64{-1000: 1}, true, "Gaussian", 0.5, 0},
		"I/Q with spikes":      {map[float64]float64{-1000: 1, 430: 1}, true, "Cauchy", 1, 0},
		"I/Q on either side":   {map[float64]float64{-700: 1, 700: 0.5}, true, "Gaussian", 0.2, 0},
		"I/Q with little else": {map[float64]float64{-700: 1, -2310: 0.5}, true, "Gaussian", 0.01, 0},
	} {
		t.Run(name, func(t *testing.T) {
			config := Config{Lags: 512, Complex: c.iq, Bandwidth: c.bandwidth}
			peaks, _ := linesOf(t, estimate(t, config, tonesIn(c.tones, c.iq, c.noise, c.level)), 40)
			var want []float64
			for hz := range c.tones {
				want = append(want, hz)
			}
			slices.Sort(want)
			require.Len(t, sureOf(peaks), len(want), "%v", sureOf(peaks))
			assert.InDeltaSlice(t, want, sureOf(peaks), 2)
		})
	}
}

func TestProductsNameTheirTones(t *testing.T) {
	x := tonesIn(map[float64]float64{440: 1, 1000: 1}, false, "Gaussian", 0.1)
	_, products := linesOf(t, estimate(t, Config{Lags: 256}, x), 2)
	require.Greater(t, len(products), 2)
	assert.InDeltaSlice(t, []float64{560, 1440}, sureOf(products[:2]), 1)
	assert.InDeltaSlice(t, []float64{440, 1000}, products[0].ProductOf, 1)

	peaks, products := linesOf(t, periodogram(t, Config{Lags: 256}, x), 40)
	assert.Len(t, sureOf(peaks), 2, "and no side lobe")
	assert.Empty(t, products)
}

// The ordinary spectrum has no line where only the noise's power varies.
func TestALineThatNoToneExplainsIsAPeak(t *testing.T) {
	x := gaussian(30_000, 1)
	for i := range x {
		x[i] *= float32(1 + 0.8*tone(300.0/8000, i))
	}
	peaks, _ := linesOf(t, estimate(t, Config{Lags: 256}, x), 1)
	assert.InDeltaSlice(t, []float64{300}, sureOf(peaks), 2)
}

func TestUnfoldPutsAToneOnItsSide(t *testing.T) {
	s := spectrum(t, estimate(t, Config{Lags: 128, Complex: true}, tonesIn(map[float64]float64{-1000: 1}, true, "Cauchy", 1)), 8000)
	var noise Noise
	noise.Fit(s)
	both := noise.Unfold(s)
	assert.InDelta(t, -1000, both.Frequency(floats.MaxIdx(both.Power)), s.Step)
	image, _ := both.At(1000)
	floor, _ := both.At(1500)
	assert.InEpsilon(t, floor, image, 0.3)
	for i, power := range s.Power {
		require.InDelta(t, power, (both.Power[len(s.Power)-1-i]+both.Power[len(s.Power)-1+i])/2, 1e-9)
	}
}

func TestValuesOnlyLeavesTheProductsAmongThePeaks(t *testing.T) {
	x := tonesIn(map[float64]float64{440: 1, 1000: 1}, false, "Gaussian", 0.1)
	e := estimate(t, Config{Lags: 256, ValuesOnly: true}, x)
	assert.Equal(t, values(t, estimate(t, Config{Lags: 256}, x)), values(t, e))
	peaks, products := linesOf(t, e, 4)
	assert.InDeltaSlice(t, []float64{440, 560, 1000, 1440}, sureOf(peaks), 1)
	assert.Empty(t, products)
}

func TestAToneThatIsNotSteadyHasNoOtherPeaks(t *testing.T) {
	const n = 60_000
	for name, signal := range map[string]func(i int) float64{
		"bursts":  func(i int) float64 { return tone(440.0/8000, i) * float64(i%20_000/14_000) },
		"a drift": func(i int) float64 { return tone((440+5*float64(i)/n)/8000, i) },
	} {
		rng := random(1)
		peaks, _ := linesOf(t, estimate(t, Config{}, series(n, func(i int) float64 { return signal(i) + 0.07*rng.NormFloat64() })), 10)
		require.Len(t, sureOf(peaks), 1, "%s: %v", name, sureOf(peaks))
		assert.InDelta(t, 442, sureOf(peaks)[0], 5, name)
	}
}
