package gcf

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/check"
)

func TestBandwidthIsTheScaledInterquartileRange(t *testing.T) {
	assert.InEpsilon(t, 3.5/1.349, estimate(t, Config{}, []float32{5, 1, 1e30, 2, 7, 3, 6, 4}).Bandwidth(), 1e-12)
	assert.InEpsilon(t, 1, estimate(t, Config{Lags: 1}, gaussian(3*WarmUp, 1)).Bandwidth(), 0.04)
	assert.Zero(t, estimate(t, Config{}, make([]float32, 100)).Bandwidth())
}

func TestUnitsAndOffsetDoNotMatter(t *testing.T) {
	config, x := Config{Lags: 12, Complex: true}, gaussian(2*WarmUp+3000, 2)
	want := values(t, estimate(t, config, x))
	for _, gain := range []float64{1e-30, 3e-4, -7, 1e30} {
		// I and Q get different offsets.
		scaled := series(len(x), func(i int) float64 { return gain * (float64(x[i]) + float64(20*(i%2))) })
		assert.InDeltaSlice(t, want, values(t, estimate(t, config, scaled)), 1e-6, "gain %g", gain)
	}
}

func TestBandwidthWaitsOutAConstantLeadIn(t *testing.T) {
	x := append(make([]float32, 5*WarmUp+77), gaussian(2*WarmUp, 3)...)
	for _, config := range []Config{{Lags: 5}, {Lags: 5, Window: 3 * WarmUp}, {Lags: 5, Memory: WarmUp}} {
		e := estimate(t, config, x)
		assert.InEpsilon(t, 1, e.Bandwidth(), 0.04)
		assert.InDelta(t, doubleLoop(config, x, e.Bandwidth(), 5), values(t, e)[5], 1e-6)
	}
}

func TestSparseSignalsUseWiderQuantiles(t *testing.T) {
	for _, period := range []int{5, 30, 150, 5000} {
		x := series(2*WarmUp, func(i int) float64 { return 3 * math.Floor(float64(i%period)/float64(period-1)) })
		e := estimate(t, Config{Lags: 4}, x)
		assert.InDelta(t, 0.85, e.Bandwidth(), 0.36, "an impulse of 3 every %d samples", period)
	}
}

func TestTheBandwidthFollowsTheLevel(t *testing.T) {
	check.Long(t)
	const n = 60_000
	for name, gain := range map[string]func(i int) float64{
		"a quiet start":     func(i int) float64 { return []float64{1e-3, 1}[min(i/9000, 1)] },
		"a long quiet part": func(i int) float64 { return []float64{1e-3, 1}[i/36_000] },
		"a loud start":      func(i int) float64 { return []float64{1e3, 1}[min(i/9000, 1)] },
	} {
		rng := random(1)
		x := series(n, func(i int) float64 {
			if gain(i) != 1 {
				return gain(i) * rng.NormFloat64()
			}
			return 0.5*tone(0.11, i) + cauchy(rng)
		})
		for _, config := range []Config{{Lags: 128}, {Lags: 512}, {Lags: 128, Window: n - 5000}} {
			e := estimate(t, config, x)
			assert.InEpsilon(t, 1.55, e.Bandwidth(), 0.1, name)
			assert.Equal(t, 1, e.LevelChanges(), name)
			frequency, chance := leastFalseAlarm(spectrum(t, e, 0))
			assert.InDelta(t, 0.11, frequency, 1e-3, name)
			assert.Less(t, chance, 1e-3, name)
		}
	}
}

func TestAWindowForgetsAnEarlierLevel(t *testing.T) {
	x := gaussian(6*WarmUp, 1)
	for i := range 2 * WarmUp {
		x[i] *= 100
	}
	for _, config := range []Config{{Lags: 5, Window: WarmUp}, {Lags: 512, Window: WarmUp}} {
		e := estimate(t, config, x)
		assert.InDelta(t, doubleLoop(config, x, e.Bandwidth(), 5), values(t, e)[5], 1e-5)
	}
}

func TestASteadySignalKeepsItsBandwidth(t *testing.T) {
	check.Long(t)
	for _, name := range []string{"Gaussian", "Cauchy", "drift", "tone", "two levels"} {
		assert.Zero(t, estimate(t, Config{Lags: 1}, input(name, 30*WarmUp, 1)).LevelChanges(), name)
	}
}
