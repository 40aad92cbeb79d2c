package detect_test

import (
	"fmt"
	"log"

	"github.com/deconv/deconv/internal/detect"
	"github.com/deconv/deconv/internal/synth"
)

// Bits through 1 + D have three clean levels, but they are still bits.
func Example() {
	_, y := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 1}}, SNR: 25}, 10_000)
	reader, err := detect.NewReader[float32](detect.Config{Sequence: detect.ForLabels, Offline: true})
	if err != nil {
		log.Fatal(err)
	}
	if err := reader.Write(nil, y, true); err != nil {
		log.Fatal(err)
	}
	reading := reader.Reading()
	fmt.Printf("%v, or else %v\n", reading.Alphabet, reading.Alternative)
	// Output: 2-PAM, or else 3-PAM
}
