package equalizer_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// A damage turns the n-th value of Gaussian noise into that of another input with
// no source. u and v are drawn once for an input, from 0 to 1, and at is the share of it that has passed.
type damage func(x, n, at, u, v float64) float64

func when(happens bool, x float64) float64 {
	if happens {
		return x
	}
	return 0
}

var sourceless = map[string]damage{
	"plain":        func(x, _, _, _, _ float64) float64 { return x },
	"gain up":      func(x, _, at, u, v float64) float64 { return x * (1 + when(at > u, math.Pow(100, v))) },
	"gain down":    func(x, _, at, u, v float64) float64 { return x * (1 + when(at < u, math.Pow(100, v))) },
	"offset step":  func(x, _, at, u, v float64) float64 { return x + when(at > u, 10*v) },
	"offset drift": func(x, _, at, _, v float64) float64 { return x + 20*v*at },
	"padded":       func(x, _, at, u, _ float64) float64 { return when(at < 0.2+0.7*u, x) },
	"late":         func(x, _, at, u, _ float64) float64 { return when(at > 0.8*u, x) },
	"gap":          func(x, _, at, u, v float64) float64 { return when(at < u/2 || at > (u+v)/2, x) },
	"fade in":      func(x, _, at, u, _ float64) float64 { return x * min(0.02+at/u, 1) },
	"swelling":     func(x, n, _, u, v float64) float64 { return x * (1 + 0.9*v*math.Sin(n/(200+2000*u))) },
	"bursts":       func(x, n, _, u, v float64) float64 { return x * (1 + when(math.Sin(n/(300+1000*u)) > 0.5, 10*v)) },
	"one click":    func(x, n, _, u, v float64) float64 { return x + when(n == math.Floor(5000*u), 10+1000*v) },
	"four clicks": func(x, n, _, u, v float64) float64 {
		return x + when(int(n)%2500 == int(2000*u) && n < 10000, 10+100*v)
	},
	"clipped":      func(x, _, _, u, _ float64) float64 { return min(max(x, -2-u), 2+u) },
	"clipped high": func(x, _, _, u, _ float64) float64 { return min(x, 2+u) },
	"quantised":    func(x, _, _, u, v float64) float64 { return math.Round(x/(1-0.7*u) + v) },
	"one step":     func(x, _, _, _, _ float64) float64 { return math.Round(x) },
	"hum":          func(x, n, _, u, v float64) float64 { return x + 5*v*math.Sin(n*(0.003+u)) },
	"two tones":    func(x, n, _, u, v float64) float64 { return 0.03*x + math.Sin(n*3*u) + math.Sin(n*3*v) },
}

// locksOnNothing reports whether a stream or a fit ends locked on one input with no source.
func locksOnNothing[T equalizer.Sample](t *testing.T, d damage, seed uint64, fit bool) bool {
	r := rand.New(rand.NewPCG(seed, 7))
	narrow := synth.Channel{B: []complex128{1}, A: []complex128{-1.9, 0.99}}
	channel := []synth.Channel{taps(1), taps(1), synth.Telephone, synth.Resonance, taps(1, 1), narrow}[r.IntN(6)]
	x := noise[T](channel, seed, 5000+r.IntN(9000))
	values, u, v := vec.Floats(x), r.Float64(), r.Float64()
	for i, value := range values {
		sigmas := float64(value) * math.Sqrt(float64(vec.Width[T]()))
		values[i] = float32(d(sigmas, float64(i/vec.Width[T]()), float64(i)/float64(len(values)), u, v))
	}
	if fit {
		_, status, err := equalizer.Fit[T](t.Context(), equalizer.InMemory(x), equalizer.Config{})
		require.NoError(t, err)
		return status.Locked()
	}
	_, e := equalize(t, equalizer.Config{}, x)
	return e.Status().Locked()
}

// There are 38 kinds: each damage on real and on I/Q noise, of several spectra. One in seven is fitted offline.
func TestAtMostOneIn500InputsWithNoSourceLocks(t *testing.T) {
	heavy(t)
	each := uint64(check.Count(3, 28))
	var locked []string
	for i, name := range slices.Sorted(maps.Keys(sourceless)) {
		for k := range each {
			seed := uint64(i)*28 + k
			fit := (uint64(i)+k)%7 == 0
			if locksOnNothing[float32](t, sourceless[name], seed, fit) {
				locked = append(locked, name+map[bool]string{true: ", offline"}[fit])
			}
			if locksOnNothing[complex64](t, sourceless[name], seed, fit) {
				locked = append(locked, name+", I/Q"+map[bool]string{true: ", offline"}[fit])
			}
		}
	}
	inputs := 2 * int(each) * len(sourceless)
	t.Logf("%d of %d locked: %q", len(locked), inputs, locked)
	assert.LessOrEqual(t, 500*len(locked), inputs, "%q", locked)
}
