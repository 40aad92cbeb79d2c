package demod_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/demod"
	"github.com/deconv/deconv/internal/synth"
)

func Example() {
	r := rand.New(rand.NewPCG(1, 1))
	packet := synth.Packet{
		Start: 50, SamplesPerSymbol: 4.4, Center: 0.03, RollOff: 0.35, SNR: 25,
		Echoes: []synth.Echo{{Delay: 1.4, Gain: 0.5i}},
	}
	for range 100 {
		packet.Symbols = append(packet.Symbols, synth.PSK(4)(r))
	}
	x := synth.Noise(r, 550)
	packet.AddTo(x)

	reading := demod.NewReader().Read(demod.Input{Samples: x, From: 50, To: 495, Width: 1, Noise: 1})
	fmt.Printf("%v: %d symbols of %.2f samples, at %.3f\n", reading.Alphabet, len(reading.Labels), 1/reading.SymbolRate, reading.Center)
	// Output:
	// QPSK: 100 symbols of 4.40 samples, at 0.030
}
