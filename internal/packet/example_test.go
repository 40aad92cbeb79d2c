package packet_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/packet"
)

func Example() {
	// Two samples a symbol: 200 quiet symbols, far from zero, in loud noise.
	r := rand.New(rand.NewPCG(1, 2))
	window := make([]float32, 2*packet.WindowLen)
	for i := range window {
		window[i] = float32(r.NormFloat64())
	}
	for symbol := 150; symbol < 350; symbol++ {
		level := 0.5 + 0.1*float32(r.IntN(2))
		window[2*symbol], window[2*symbol+1] = level, level
	}

	gains := make([]float64, packet.WindowBlocks) // It was sampled at the nominal rate.
	for _, b := range packet.NewReader[float32]().Read(window, gains, 0, packet.WindowLen) {
		fmt.Println(b.Alphabet, "locked:", b.Locked, "whole:", b.Times[b.Start] < 150 && b.Times[b.End-1] > 349)
	}
	// Output: 2-PAM locked: true whole: true
}
