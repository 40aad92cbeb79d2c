package gcf

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/internal/check"
)

// leastFalseAlarm returns the most significant of a spectrum's peaks.
func leastFalseAlarm(s Spectrum) (frequency, chance float64) {
	var noise Noise
	noise.Fit(s)
	chance = 1
	for _, peak := range s.Peaks(make([]Peak, 100)) {
		if p := noise.FalseAlarm(peak); p < chance {
			frequency, chance = peak.Frequency, p
		}
	}
	return frequency, chance
}

func medianSpectrum(t require.TestingT, p *Periodogram) Spectrum {
	s, err := p.MedianSpectrum(0)
	require.NoError(t, err)
	return s
}

func TestNoiseAloneRaisesAlarmsAtTheStatedRate(t *testing.T) {
	if testing.Short() {
		t.Skip("a rate of 1 % takes many runs")
	}
	const runs = 2000
	config := Config{Lags: 100, Median: true}
	e, p := estimate(t, config, nil), periodogram(t, config, nil)
	alarms := map[string]float64{}
	try := func(name string, s Spectrum) {
		if _, chance := leastFalseAlarm(s); chance < 0.01 {
			alarms[name]++
		}
	}
	for seed := range uint64(runs) {
		x := input("Gaussian", 1500, seed)
		p.Reset()
		require.NoError(t, p.Write(x))
		try("ordinary", spectrum(t, p, 0))
		try("median", medianSpectrum(t, p))
		for name, x := range map[string][]float32{"Gaussian": x, "Cauchy": input("Cauchy", len(x), seed)} {
			e.Reset()
			require.NoError(t, e.Write(x))
			try(name, spectrum(t, e, 0))
		}
	}
	t.Logf("alarms in %d runs: %v", runs, alarms)
	require.Len(t, alarms, 4)
	for name, n := range alarms {
		assert.InDelta(t, runs/100, n, 14, name) // 3 standard deviations
	}
}

func TestAToneIsNoFalseAlarm(t *testing.T) {
	rng := random(1)
	for name, x := range map[string][]float32{
		"in noise": series(20_000, func(i int) float64 { return 0.5*tone(0.11, i) + cauchy(rng) }),
		"alone":    series(20_000, func(i int) float64 { return tone(0.11, i) }),
	} {
		s := spectrum(t, estimate(t, Config{Lags: 200}, x), 0)
		var noise Noise
		noise.Fit(s)
		assert.Less(t, noise.FalseAlarm(highest(t, s)), 1e-3, name)
		assert.InDelta(t, 1, noise.FalseAlarm(Peak{0.005, 1e9}), 0, "too slow to tell from a drift")
		noise.Flatten(s)
		assert.InDelta(t, 0.11, highest(t, s).Frequency, 1e-3, name)
		assert.Less(t, noise.FalseAlarm(highest(t, s)), 1e-3, name)
	}

	var noise Noise
	noise.Fit(Spectrum{Power: []float64{0, 1, 0}, Step: 1})
	assert.InDelta(t, 1, noise.FalseAlarm(Peak{1, 1}), 0, "a spectrum of unknown origin")
}

func TestTheMedianIgnoresBurstsAndKeepsTheNoisesPower(t *testing.T) {
	check.Long(t)
	// Ten segments in every hundred hold a spike. There are enough for three levels of rows.
	const lags = 32
	rng := random(2)
	x := series(1200*lags, func(i int) float64 { return tone(0.2, i) + rng.NormFloat64() })
	for i := 0; i < len(x); i += 20 * lags {
		x[i+lags/2] = 1e30
	}
	s := medianSpectrum(t, periodogram(t, Config{Lags: lags, Median: true}, x))
	frequency, chance := leastFalseAlarm(s)
	assert.InDelta(t, 0.2, frequency, 0.005)
	assert.Less(t, chance, 1e-3)

	for _, config := range []Config{{}, {Complex: true}, {Channels: 3}, {Window: 9001}, {Memory: 5000}} {
		config.Lags, config.Median = lags, true
		s := medianSpectrum(t, periodogram(t, config, gaussian(60_000, 3)))
		assert.InEpsilon(t, config.frameLen(), stat.Mean(s.Power, nil), 0.08, "%+v", config)
	}
	_, err := periodogram(t, Config{}, x).MedianSpectrum(0)
	assert.ErrorIs(t, err, errNoMedian)
}

func TestTheMedianFollowsAChange(t *testing.T) {
	x := series(14_000, func(i int) float64 { return tone([]float64{0.1, 0.27}[i/10_000], i) })
	for config, want := range map[Config]float64{{}: 0.1, {Window: 3000}: 0.27, {Memory: 1000}: 0.27, {Window: 40}: 0.27} {
		config.Lags, config.Median = 32, true
		assert.InDelta(t, want, highest(t, medianSpectrum(t, periodogram(t, config, x))).Frequency, 2e-3, "%+v", config)
	}
}

// red returns noise with a double pole at 0.95, a faint tone at 0.2, and a spike in every thousand samples.
func red(n int, rng *rand.Rand) []float32 {
	var once, twice float64
	return series(n, func(i int) float64 {
		once = 0.95*once + rng.NormFloat64()
		twice = 0.95*twice + once
		return 500 + twice + 0.2*tone(0.2, i) + 1e4*float64(i%1000/999)
	})
}

func whitened(t require.TestingT, config Config, x []float32, piece int) (out []float32) {
	w, err := NewWhitener(config, func(y []float32) error {
		out = append(out, y...)
		return nil
	})
	require.NoError(t, err)
	for part := range slices.Chunk(x, piece) {
		require.NoError(t, w.Write(part))
	}
	require.NoError(t, w.Flush())
	require.Len(t, out, len(x))
	return out
}

func TestWhiteningShowsAToneUnderColouredNoise(t *testing.T) {
	config := Config{Lags: 128}
	x := append(make([]float32, 3000), red(20_000, random(1))...)
	assert.Less(t, highest(t, spectrum(t, estimate(t, config, x), 0)).Frequency, 0.02)

	y := whitened(t, config, x, len(x))
	s := spectrum(t, estimate(t, config, y[3000:]), 0)
	assert.InDelta(t, 0.2, highest(t, s).Frequency, 1e-3)
	_, chance := leastFalseAlarm(s)
	assert.Less(t, chance, 1e-4)
	assert.True(t, slices.Equal(y, whitened(t, config, x, 77)), "one write against many")
}

func TestWhiteningFollowsAChangeOfNoise(t *testing.T) {
	config := Config{Lags: 128}
	rng := random(1)
	x := append(series(9000, func(int) float64 { return 500 + 0.01*rng.NormFloat64() }), red(50_000, rng)...)
	y := whitened(t, config, x, len(x))
	frequency, chance := leastFalseAlarm(spectrum(t, estimate(t, config, y), 0))
	assert.InDelta(t, 0.2, frequency, 1e-3)
	assert.Less(t, chance, 1e-4)
	assert.True(t, slices.Equal(y, whitened(t, config, x, 77)), "one write against many")
}

func TestWhiteningKeepsAStrongTone(t *testing.T) {
	x := red(20_000, random(1))
	for i := range x {
		x[i] += float32(100 * tone(0.31, i))
	}
	config := Config{Lags: 128}
	s := spectrum(t, estimate(t, config, whitened(t, config, x, 1000)), 0)
	assert.InDelta(t, 0.31, highest(t, s).Frequency, 1e-3)
	assert.Greater(t, highest(t, s).Power, 10*stat.Mean(s.Power, nil))
}

func TestWhiteNoisePassesTheWhitenerAsItIs(t *testing.T) {
	for _, n := range []int{2, 500, 3 * WarmUp} {
		x := input("Cauchy", n, 1)
		y := whitened(t, Config{Complex: true}, x, 100)
		for i := 4; i < len(x); i++ { // but for its offset
			require.InDelta(t, x[i]-x[i-2], y[i]-y[i-2], 0.01)
		}
	}
}

func TestTheLongPathsDoNotAllocate(t *testing.T) {
	check.Long(t)
	x := red(3*WarmUp, random(1))
	for _, config := range []Config{{Lags: 512, Window: 9000}, {Lags: 512, Memory: 9000}, {Lags: 16, Median: true}} {
		e, p := estimate(t, config, x), periodogram(t, config, nil)
		w, err := NewWhitener(config, e.Write)
		require.NoError(t, err)
		var noise Noise
		noise.Fit(spectrum(t, e, 0))
		assert.Zero(t, check.Allocations(func() {
			w.Gap(5)
			_, _ = w.Write(x), p.Write(x)
			_, _ = p.MedianSpectrum(0)
			s, _ := e.Spectrum(0)
			noise.Fit(s)
		}), "%+v", config)
	}
}
