package parzen_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/deconv/deconv/parzen"
)

// noisy returns n samples that jump between -level and +level, plus noise.
func noisy(r *rand.Rand, n int, level, noise float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = level*float64(2*r.IntN(2)-1) + noise*r.NormFloat64()
	}
	return x
}

// At equal power, a signal with structure has less entropy than noise.
func ExampleDensity_Entropy() {
	r := rand.New(rand.NewPCG(1, 1))
	for _, x := range [][]float64{noisy(r, 100000, 0, 1), noisy(r, 100000, 0.98, 0.2)} {
		density, err := parzen.NewDensity(parzen.Scalars(x), parzen.Config{})
		if err != nil {
			log.Fatal(err)
		}
		shannon, err := density.Entropy(1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.1f nats\n", shannon)
	}
	// Output:
	// 1.4 nats
	// 0.5 nats
}

func ExampleDivergence() {
	a := parzen.Scalars([]float64{0.9, 1.0, 1.1})
	b := parzen.Scalars([]float64{1.9, 2.0, 2.1})
	d, err := parzen.Divergence(parzen.Config{Bandwidth: []float64{0.5}}, a, b)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", d)
	// Output: 0.974
}

// A monitor sees an eye close, though the signal's mean and power stay the same.
func ExampleMonitor() {
	r := rand.New(rand.NewPCG(1, 1))
	monitor, err := parzen.NewMonitor(parzen.Scalars(noisy(r, 10000, 0.98, 0.2)), parzen.MonitorConfig{Window: 1000})
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range [][]float64{noisy(r, 1000, 0.98, 0.2), noisy(r, 1000, 0.8, 0.6)} {
		for _, v := range block {
			if err := monitor.Write([]float32{float32(v)}); err != nil {
				log.Fatal(err)
			}
		}
		d, _ := monitor.Divergence()
		fmt.Println("changed:", d > 0.02)
	}
	// Output:
	// changed: false
	// changed: true
}
