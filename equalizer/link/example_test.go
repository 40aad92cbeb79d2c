package link_test

import (
	"context"
	"fmt"
	"log"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/synth"
)

// A radio samples 16-QAM about 3.2 times a symbol, through echoes, and is a
// little off in both clock and carrier.
func Example() {
	sent, capture := synth.MakeLink[complex64](synth.Link{
		Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 3.2, PPM: 250, Carrier: 0.003, SNR: 30,
	}, 30_000)

	e, err := link.New[complex64](link.Config{SamplesPerSymbol: 3.2, Carrier: true})
	if err != nil {
		log.Fatal(err)
	}
	symbols := capture[:e.Process(capture, capture)]

	s := e.Status()
	fmt.Printf("%v, at %.4f samples a symbol and %.4f cycles\n", s.State, s.SamplesPerSymbol, s.CarrierOffset)
	fmt.Println("within -30 dB of the source:", synth.Score(sent, symbols, 20_000, 29_000, 50).Residual < -30)
	// Output:
	// locked, at 3.1992 samples a symbol and 0.0030 cycles
	// within -30 dB of the source: true
}

// A recording can be right from its first symbols.
func ExampleFit() {
	sent, capture := synth.MakeLink[float32](synth.Link{
		Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 5, PPM: -100, SNR: 30,
	}, 2000)
	recording := equalizer.InMemory(capture)

	filter, status, err := link.Fit[float32](context.Background(), recording, link.Config{SamplesPerSymbol: 5})
	if err != nil {
		log.Fatal(err)
	}
	player, err := link.NewPlayer[float32](recording, link.Config{Filter: filter})
	if err != nil {
		log.Fatal(err)
	}
	symbols := make([]float32, 500)
	if _, err := player.Read(symbols); err != nil {
		log.Fatal(err)
	}

	fmt.Println(status.State)
	fmt.Println("within -28 dB of the source:", synth.Score(sent, symbols, 10, 500, 10).Residual < -28)
	// Output:
	// locked
	// within -28 dB of the source: true
}
