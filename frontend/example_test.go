package frontend_test

import (
	"fmt"
	"log"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// capture returns QPSK at 9,600 baud, 30 kHz from the middle of 240 kS/s of I/Q.
func capture() []float32 {
	_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 25, Carrier: 30e3 / 9600, SNR: 10}, 2000)
	return vec.Floats(x)
}

func ExampleSurvey() {
	const rate = 240e3
	signals, err := frontend.Survey(capture(), frontend.Config{Complex: true, Kind: frontend.Linear})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range signals {
		fmt.Printf("%.1f kBd at %.1f kHz\n", s.SymbolRate*rate/1e3, s.Center*rate/1e3)
	}
	// Output: 9.6 kBd at 30.0 kHz
}

func ExampleReceiver() {
	r, err := frontend.New(frontend.Config{Complex: true, Kind: frontend.Linear})
	if err != nil {
		log.Fatal(err)
	}
	var baseband []float32
	drain := func() {
		for out := r.Next(); out != nil; out = r.Next() {
			baseband = append(baseband, out...)
		}
	}
	for input := capture(); len(input) > 0; drain() {
		input = input[r.Write(input):]
	}
	r.Close()
	drain()

	sps := r.Status().SamplesPerSymbol
	fmt.Printf("%.1f thousand symbols at %.1f samples each\n", float64(len(baseband)/2)/sps/1e3, sps)
	// Output: 2.0 thousand symbols at 3.1 samples each
}
