// Command soak sends 10^9 samples of distorted 4-PAM through one equalizer,
// with faults mixed in. It fails unless the run ends locked, at the error and
// with the memory that it began with.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Each round has a fault in its first half, and is scored at its end.
const (
	round     = 1_000_000
	scored    = 8000
	tolerance = 0.5 // dB
)

func main() {
	log.SetFlags(0)
	rounds := flag.Int("millions", 1000, "samples, in millions")
	flag.Parse()

	scene := synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	sent, clean := synth.Make[float32](scene, round)
	scene.Channel = synth.Telephone
	_, other := synth.Make[float32](scene, round)
	scene.Source = synth.Gaussian
	_, noise := synth.Make[float32](scene, round)

	r := rand.New(rand.NewPCG(1, 1))
	sprinkle := func(x []float32, value func() float32) {
		for range 1 + len(x)/1000 {
			x[r.IntN(len(x))] = value()
		}
	}
	faults := []func(x []float32){
		func(x []float32) { clear(x) },
		func(x []float32) { vec.Mix(x, 0, noise[:len(x)], math.Pow(10, 4*r.Float64()-2)) },
		func(x []float32) {
			vec.Normalize(x, x, float32(9*r.NormFloat64()), float32(math.Pow(10, 12*r.Float64()-6)))
		},
		func(x []float32) { sprinkle(x, func() float32 { return float32(50 * r.NormFloat64()) }) },
		func(x []float32) { sprinkle(x, func() float32 { return float32(math.NaN()) }) },
		func(x []float32) { sprinkle(x, func() float32 { return math.Float32frombits(r.Uint32()) }) },
		func(x []float32) { copy(x, other) },
	}

	e, err := equalizer.New[float32](equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	x := make([]float32, round)
	var first, last, worst float64
	var heap [2]runtime.MemStats
	for i := range *rounds {
		if copy(x, clean); i > 0 {
			faults[r.IntN(len(faults))](x[r.IntN(round/4):][:1+r.IntN(round/4)])
		}
		e.Process(x, x)
		if peak := vec.Normalize(x, x, 0, 1); !(peak <= math.MaxFloat32) {
			log.Fatalf("round %d has an output of %v", i, peak)
		}
		last = synth.Score(sent, x, round-scored, round, 100).Residual
		if i == 0 {
			first, worst = last, last
		}
		worst = max(worst, last)
		if i == 0 || i == *rounds-1 {
			runtime.GC()
			runtime.ReadMemStats(&heap[min(i, 1)])
		}
	}

	status, growth := e.Status(), int64(heap[1].HeapAlloc)-int64(heap[0].HeapAlloc)
	fmt.Printf("%d samples, %d faults: %v at the end, and for %.1f %% of the run\n",
		status.Outputs, *rounds-1, status.State, 100*float64(status.LockedOutputs)/float64(status.Outputs))
	fmt.Printf("error %.2f dB at first, %.2f at last, %.2f in the worst round; the heap grew by %d bytes\n", first, last, worst, growth)
	if !status.Locked() || worst > first+tolerance || growth > 1<<16 {
		log.Fatal("the equalizer did not end as it began")
	}
	runtime.KeepAlive([][]float32{sent, clean, other, noise, x}) // so that both heaps hold them
}
