package pipeline_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/pipeline"
)

// between returns a random number from low to high.
func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// periodic returns a waveform with a random period, which need not be a whole number of samples. wave gives
// its value at a share t of that period, for a shape from 0 to 1.
func periodic(wave func(t, period, shape float64) float64) func(*rand.Rand, []float64) {
	return func(r *rand.Rand, x []float64) {
		period, start, shape := 5*math.Pow(float64(len(x))/100, r.Float64()), r.Float64(), r.Float64()
		for n := range x {
			_, t := math.Modf(start + float64(n)/period)
			x[n] = wave(t, period, shape)
		}
	}
}

// ring returns a casing's response, n samples after an impact.
func ring(n, pitch float64) float64 { return math.Exp(-n/6) * math.Cos(n*(0.3+pitch)) }

// waveforms are signals that have structure but no source. Each fills x with a random one of its kind.
var waveforms = map[string]func(r *rand.Rand, x []float64){
	"chirps": func(r *rand.Rand, x []float64) {
		period, from, to := 300+r.IntN(2000), between(r, 0.005, 0.1), between(r, 0.2, 0.45)
		for n := range x {
			t := float64(n % period)
			x[n] = math.Cos(2 * math.Pi * t * (from + (to-from)*t/float64(2*period)))
		}
	},
	"a sweep": func(r *rand.Rand, x []float64) {
		frequency, phase := between(r, 0.002, 0.02), 0.0
		growth := math.Pow(0.45/frequency, 1/float64(len(x)))
		for n := range x {
			frequency *= growth
			phase += frequency
			x[n] = math.Sin(2 * math.Pi * phase)
		}
	},
	"speech": func(r *rand.Rand, x []float64) {
		for vowel := range slices.Chunk(x, 1500+r.IntN(2000)) {
			pitch, phase := between(r, 0.006, 0.014), 0.0
			for n := range vowel {
				phase += pitch * (0.9 + 0.2*float64(n)/float64(len(vowel)))
				vowel[n] = math.Floor(phase)
				phase -= vowel[n]
			}
			for _, formant := range []float64{between(r, 0.02, 0.05), between(r, 0.06, 0.14), 0.17} {
				for n := 2; n < len(vowel); n++ {
					vowel[n] += 1.94*math.Cos(2*math.Pi*formant)*vowel[n-1] - 0.94*vowel[n-2]
				}
			}
			peak := slices.Max(vowel) + 1e-9
			for n := range vowel {
				vowel[n] *= math.Pow(math.Sin(math.Pi*float64(n)/float64(len(vowel))), 2) / peak
			}
		}
	},
	"a sawtooth":     periodic(func(t, _, _ float64) float64 { return 2*t - 1 }),
	"a stepped ramp": periodic(func(t, _, shape float64) float64 { return math.Floor(t*math.Round(3+13*shape)) / 8 }),
	"a triangle":     periodic(func(t, _, shape float64) float64 { return 2 * min(t/shape, (1-t)/(1-shape)) }),
	"a pulse train":  periodic(func(t, period, shape float64) float64 { return ring(t*period, shape) }),
	"music": func(r *rand.Rand, x []float64) {
		for note := range slices.Chunk(x, 1500+r.IntN(3000)) {
			pitch := 0.012 * math.Pow(2, float64(r.IntN(24))/12)
			for n := range note {
				for k := 1.0; k <= 5; k++ {
					note[n] += math.Sin(2*math.Pi*k*pitch*float64(n)) / (k * k) * math.Exp(-float64(n)/2500)
				}
			}
		}
	},
}

// withNoise returns a waveform in white noise, which is 26 to 60 dB below 1.
func withNoise(r *rand.Rand, clean []float64) []float32 {
	x, noise := make([]float32, len(clean)), math.Pow(10, between(r, -3, -1.3))
	for n, v := range clean {
		x[n] = float32(v + noise*r.NormFloat64())
	}
	return x
}

func TestAtMostOneIn500WaveformsWithNoSourceLocks(t *testing.T) {
	check.Long(t)
	each := check.Count(10, 125)
	var locked []string
	for i, name := range slices.Sorted(maps.Keys(waveforms)) {
		for seed := range uint64(each) {
			r := rand.New(rand.NewPCG(seed, uint64(i)))
			clean := make([]float64, 8000+r.IntN(12000))
			waveforms[name](r, clean)
			x, offline := withNoise(r, clean), seed%5 == 0
			if p, _ := finished(t, pipeline.Config{Offline: offline}, x); p.Status().Locked() && p.Status().Each[0].Symbols.Period == 0 {
				locked = append(locked, fmt.Sprintf("%s, seed %d, offline %v: %s", name, seed, offline, p.Status().Words()))
			}
		}
	}
	assert.LessOrEqual(t, 500*len(locked), each*len(waveforms), "%q", locked)
}

func TestWavesWhosePeriodIsHardToSeeDoNotLock(t *testing.T) {
	check.Long(t)
	pwm := periodic(func(t, _, shape float64) float64 { return math.Copysign(1, 0.05+0.9*shape-t) })
	for name, c := range map[string]struct {
		fill func(*rand.Rand, []float64)
		seed [2]uint64
	}{
		"a period of nearly 45 samples":        {pwm, [2]uint64{3, 52}},
		"edges that repeat after 1822 samples": {pwm, [2]uint64{2, 52}},
		"a filter that rings at the ends":      {waveforms["a triangle"], [2]uint64{15, 50}},
	} {
		r := rand.New(rand.NewPCG(c.seed[0], c.seed[1]))
		clean := make([]float64, 8000+r.IntN(22000))
		c.fill(r, clean)
		p, _ := finished(t, pipeline.Config{Offline: true}, withNoise(r, clean))
		assert.False(t, p.Status().Locked(), "%s: %s", name, p.Status().Words())
	}
}

func TestImpactsThatWanderByAPercentAreASource(t *testing.T) {
	for seed, period := range []float64{83, 120, 290, 460} {
		r, x := rand.New(rand.NewPCG(uint64(seed), 1)), make([]float32, 30_000)
		for n := range x {
			x[n] = float32(0.005 * r.NormFloat64())
		}
		for at := 5.0; int(at)+60 < len(x); at += period * (1 + 0.01*r.NormFloat64()) {
			size := 1 + 0.2*r.NormFloat64()
			for n := range 60 {
				x[int(at)+n] += float32(size * ring(float64(n), 0.6))
			}
		}
		p, _ := finished(t, pipeline.Config{}, x)
		assert.True(t, p.Status().Locked(), "a period of %g: %s", period, p.Status().Words())
	}
}

// The rounding of its edges to whole samples looks like a weak signal far from its tones.
func TestASquareWaveIsNoLink(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	x := make([]float32, 100_000)
	for n := range x {
		x[n] = float32(math.Copysign(1, math.Pi-math.Mod(2*math.Pi*float64(n)*1000/48_000, 2*math.Pi)) + 0.02*r.NormFloat64())
	}
	p, _ := finished(t, pipeline.Config{FindSymbolRate: true, Carrier: true, Offline: true}, x)
	assert.False(t, p.Status().Locked(), p.Status().Words())
}
