// A program of someone else's, which scripts/check-release.sh builds in a module of its own.
package main

import (
	"log"
	"math/rand/v2"

	"github.com/deconv/deconv/equalizer"
)

func main() {
	eq, err := equalizer.New[float32](equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	signal, last := make([]float32, 20_000), float32(0)
	for i := range signal {
		symbol := float32(2*random.IntN(2) - 1)
		signal[i], last = symbol+0.5*last, symbol
	}
	eq.Process(signal, signal)
	for _, y := range signal[len(signal)-1000:] {
		if power := y * y; power < 0.64 || power > 1.44 {
			log.Fatalf("the echo is still there: an output is %g, not ±1", y)
		}
	}
}
