package link_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
)

// captured returns QPSK as a radio might sample it: 3.199 times a symbol, and with
// its carrier off by 0.003 cycles a symbol.
func captured(symbols int) []complex64 {
	random := rand.New(rand.NewPCG(1, 2))
	sent := make([]complex128, symbols+1)
	for k := range sent {
		sent[k] = cmplx.Rect(1, math.Pi/2*float64(random.IntN(4)))
	}
	var samples []complex64
	for t := 0.0; t < float64(symbols); t += 1 / 3.199 {
		k, along := math.Modf(t)
		ease := complex((1-math.Cos(math.Pi*along))/2, 0)
		v := sent[int(k)]*(1-ease) + sent[int(k)+1]*ease
		noise := complex(random.NormFloat64(), random.NormFloat64()) * 0.02
		samples = append(samples, complex64(v*cmplx.Rect(1, 2*math.Pi*0.003*t)+noise))
	}
	return samples
}

// The stated rate need only be close.
func Example() {
	capture := captured(30_000)
	e, err := link.New[complex64](link.Config{SamplesPerSymbol: 3.2, Carrier: true})
	if err != nil {
		log.Fatal(err)
	}
	symbols := capture[:e.Process(capture, capture)]

	s := e.Status()
	fmt.Printf("%.0f thousand symbols, locked: %v\n", float64(len(symbols))/1000, s.Locked())
	fmt.Printf("%.3f samples and %.3f cycles a symbol\n", s.SamplesPerSymbol, s.CarrierOffset)
	// Output:
	// 30 thousand symbols, locked: true
	// 3.199 samples and 0.003 cycles a symbol
}

// A recording can be right from its first symbols.
func ExampleFit() {
	recording := equalizer.InMemory(captured(2000))
	config := link.Config{SamplesPerSymbol: 3.2, Carrier: true}
	filter, status, err := link.Fit[complex64](context.Background(), recording, config)
	if err != nil {
		log.Fatal(err)
	}
	config.Filter = filter
	player, err := link.NewPlayer[complex64](recording, config)
	if err != nil {
		log.Fatal(err)
	}
	symbols := make([]complex64, 20)
	if _, err := player.Read(symbols); err != nil {
		log.Fatal(err)
	}

	last := complex128(symbols[19])
	fmt.Printf("locked: %v, with symbol 19 at ±%.1f ±%.1fi\n", status.Locked(), math.Abs(real(last)), math.Abs(imag(last)))
	// Output: locked: true, with symbol 19 at ±0.7 ±0.7i
}
