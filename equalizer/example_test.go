package equalizer_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/equalizer"
)

// bitsWithEcho returns n random bits as ±1, each with an echo of the one before.
func bitsWithEcho(n int) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	samples, last := make([]float32, n), float32(0)
	for i := range samples {
		bit := float32(2*random.IntN(2) - 1)
		samples[i] = bit + 0.6*last + 0.01*float32(random.NormFloat64())
		last = bit
	}
	return samples
}

// worstError returns how far any of some samples is from ±1.
func worstError(samples []float32) (worst float64) {
	for _, v := range samples {
		worst = max(worst, math.Abs(math.Abs(float64(v))-1))
	}
	return worst
}

// Equalize a stream in place, a block at a time.
func Example() {
	samples := bitsWithEcho(20_000)
	fmt.Printf("before: up to %.1f from a bit\n", worstError(samples[19_000:]))

	e, err := equalizer.New[float32](equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for block := range slices.Chunk(samples, 500) {
		e.Process(block, block)
	}
	fmt.Printf("after: within 0.1: %v, and %v\n", worstError(samples[19_000:]) < 0.1, e.Status().State)
	// Output:
	// before: up to 0.6 from a bit
	// after: within 0.1: true, and locked
}

// Fit a filter to a recording and save it; then load it and apply it unchanged.
func ExampleFit() {
	samples := bitsWithEcho(2000)
	filter, status, err := equalizer.Fit[float32](context.Background(), equalizer.InMemory(samples), equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := filter.Save(&file); err != nil {
		log.Fatal(err)
	}

	if filter, err = equalizer.LoadFilter(&file); err != nil {
		log.Fatal(err)
	}
	e, err := equalizer.New[float32](equalizer.Config{Filter: filter, TrimDelay: true})
	if err != nil {
		log.Fatal(err)
	}
	e.Freeze()
	n := e.Process(samples, samples)
	n += e.Flush(samples[n:])
	fmt.Println(status.State, n)
	// Output: locked 2000
}
