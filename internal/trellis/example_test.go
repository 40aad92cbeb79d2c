package trellis_test

import (
	"fmt"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/trellis"
)

// No linear filter opens the eye of bits that have come through Proakis's channel B.
func Example() {
	scene := synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{0.407, 0.815, 0.407}}, SNR: 12, Seed: 1}
	_, received := synth.Make[float32](scene, trellis.ExcerptLen)
	x := make([]complex64, len(received))
	for n, v := range received {
		x[n] = complex(v, 0)
	}

	lattice := trellis.NewLattice(false)
	search := trellis.NewSearch(lattice)
	search.Start(constellation.None, x)
	search.Finish()
	result := search.Result()
	fmt.Println(result.Source, result.Alphabet, result.Taps())

	detector := trellis.NewDetector(lattice, false)
	detector.Start(&result.Reading, 0)
	fmt.Println(detector.Detect(x).BitErrors < 0.01)
	// Output:
	// true 2-PAM 3
	// true
}
