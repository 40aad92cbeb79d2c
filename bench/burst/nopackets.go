//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// scanNoPackets scans noise with a DC offset and a steady carrier. Each second also has, in turn,
// a carrier that comes and goes, a sweep, a repeated sweep or a click. It fails if anything locks.
func scanNoPackets(hours float64) {
	r := rand.New(rand.NewPCG(3, 3))
	scanner := measure.Must(burst.NewScanner(burst.Config{Complex: true}, func(b burst.Burst) error {
		if b.Locked {
			fmt.Printf("locked at %.3f s: %d symbols of %s, at %.1f dB\n", float64(b.Start)/rate, len(b.Labels), b.Name(), b.SNR)
		}
		return nil
	}))
	// Fresh noise would take longer than the scan. The sum of two random stretches of a pool
	// is as Gaussian, and does not repeat.
	pool := synth.Noise(r, 4*rate)
	steady := make([]complex64, rate)
	for n := range steady {
		steady[n] = complex64(2 - 1i + 3*dsp.Phasor(0.3125*float64(n)))
	}
	second := make([]complex64, rate)
	seconds := int(hours * 3600)
	kinds := [...]synth.Interference{synth.Carrier, synth.Sweep, synth.RepeatedSweep, synth.Click}
	for i := range seconds {
		copy(second, steady)
		for range 2 {
			vec.Mix(second, 1, pool[r.IntN(len(pool)-rate):][:rate], math.Sqrt(0.5))
		}
		length := int(500 * math.Pow(100, r.Float64()))
		kinds[i%len(kinds)].AddTo(r, second[r.IntN(rate-length):][:length])
		measure.Check(scanner.Write(vec.Floats(second)))
	}
	measure.Check(scanner.Flush())
	stats := scanner.Stats()
	fmt.Printf("%d s at 1.024 MS/s, with %d carriers, sweeps and clicks: %d rows, of which %d locked\n", seconds, seconds, stats.Bursts, stats.Locked)
	if stats.Locked > 0 {
		os.Exit(1)
	}
}
