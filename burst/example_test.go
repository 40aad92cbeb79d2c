package burst_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/deconv/deconv/burst"
)

// fskInNoise returns I/Q samples that hold one packet of 2-FSK, at 40 samples a bit.
func fskInNoise(packet string) (iq []float32) {
	const start, perBit, centre, deviation = 5000, 40, 0.1, 0.01
	noise := rand.New(rand.NewPCG(1, 1))
	phase := 0.0
	for n := range 20_000 {
		i, q := 0.1*noise.NormFloat64(), 0.1*noise.NormFloat64()
		if bit := (n - start) / perBit; n >= start && bit < 8*len(packet) {
			value := float64(packet[bit/8] >> (7 - bit%8) & 1)
			phase += 2 * math.Pi * (centre + deviation*(2*value-1))
			i, q = i+math.Cos(phase), q+math.Sin(phase)
		}
		iq = append(iq, float32(i), float32(q))
	}
	return iq
}

func Example() {
	bursts, err := burst.Scan(fskInNoise("\xaa\xaaHello, world"), burst.Config{Complex: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range bursts {
		fmt.Printf("%s at %.2f, %.0f samples a symbol: %q\n", b.Name(), b.Center, 1/b.SymbolRate, b.Bytes())
	}
	// Output:
	// 2-FSK at 0.10, 40 samples a symbol: "\xaa\xaaHello, world"
}

// A scanner takes a stream in blocks of any length, and calls a function as each burst ends.
func ExampleScanner() {
	scanner, err := burst.NewScanner(burst.Config{Complex: true}, func(b burst.Burst) error {
		_, err := fmt.Println(b.Name(), b.Hex())
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	for iq := fskInNoise("\xaa\xaa\x2d\xd4\x01\x23\x45\x67"); len(iq) > 0; iq = iq[1000:] {
		if err := scanner.Write(iq[:1000]); err != nil {
			log.Fatal(err)
		}
	}
	if err := scanner.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2-FSK aaaa2dd401234567
}
