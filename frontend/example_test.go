package frontend_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/frontend"
)

// capture returns QPSK at 9,600 baud, 30 kHz from the middle of 240 kS/s of I/Q.
func capture() (values []float32) {
	const samplesPerSymbol = 25
	random := rand.New(rand.NewPCG(1, 2))
	var symbol, smoothed complex128
	for n := range 2000 * samplesPerSymbol {
		if n%samplesPerSymbol == 0 {
			symbol = cmplx.Rect(1, math.Pi/2*float64(random.IntN(4)))
		}
		smoothed += (symbol - smoothed) / 8
		z := smoothed * cmplx.Rect(1, 2*math.Pi*30e3/240e3*float64(n))
		values = append(values, float32(real(z)+random.NormFloat64()/5), float32(imag(z)+random.NormFloat64()/5))
	}
	return values
}

func ExampleSurvey() {
	const rate = 240e3
	signals, err := frontend.Survey(capture(), frontend.Config{Complex: true, FindKind: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range signals {
		fmt.Printf("%v, %.1f kBd at %.1f kHz\n", s.Kind, s.SymbolRate*rate/1e3, s.Center*rate/1e3)
	}
	// Output: linear, 9.6 kBd at 30.0 kHz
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
