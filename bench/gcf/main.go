//go:build unix

// Command gcf measures the GCF and its spectra on one core. Its arguments choose
// among these, and the default is all but the last:
//
//	speed   CPU time, alone and beside float32 NumPy
//	calls   the longest write, and a reading
//	tones   how often each spectrum finds a tone, in each kind of noise
//	alarms  how often noise alone has a peak at the 1 % level
//	soak    the error after 10^10 samples
package main

import (
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
)

func main() {
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	parts := map[string]func(){"speed": speed, "calls": calls, "tones": tones, "alarms": alarms, "soak": soak}
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"speed", "calls", "tones", "alarms"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("there is no %q; give speed, calls, tones, alarms or soak", name)
		}
		parts[name]()
	}
}

// A noise returns a function that gives its samples in turn.
type noise func(*rand.Rand) func() float64

func (n noise) record(samples int, seed uint64) []float32 {
	x, next := make([]float32, samples), n(rand.New(rand.NewPCG(seed, 1)))
	for i := range x {
		x[i] = float32(next())
	}
	return x
}

var (
	gaussian noise = func(rng *rand.Rand) func() float64 { return rng.NormFloat64 }

	cauchy noise = func(rng *rand.Rand) func() float64 {
		return func() float64 { return math.Tan(math.Pi * rng.Float64()) }
	}

	// red has a double pole at 0.95.
	red noise = func(rng *rand.Rand) func() float64 {
		var once, twice float64
		return func() float64 {
			once = 0.95*once + rng.NormFloat64()
			twice = 0.95*twice + once
			return twice
		}
	}
)

// withClicks adds clicks of 1,000 times the noise's innovation, which each last
// so many samples, at a rate a sample.
func (n noise) withClicks(rate float64, length int) noise {
	return func(rng *rand.Rand) func() float64 {
		next, left := n(rng), 0
		return func() float64 {
			left--
			if rng.Float64() < rate {
				left = length
			}
			if left > 0 {
				return next() + 1000*rng.NormFloat64()
			}
			return next()
		}
	}
}
