package gcf_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/deconv/deconv/gcf"
)

// Find a 440 Hz tone in Cauchy noise, whose spikes hide it from the ordinary spectrum.
func Example() {
	const rate = 8000
	rng := rand.New(rand.NewPCG(1, 2))
	samples := make([]float32, 20_000)
	for i := range samples {
		noise := math.Tan(math.Pi * rng.Float64())
		samples[i] = float32(0.5*math.Sin(2*math.Pi*440*float64(i)/rate) + noise)
	}

	estimator, err := gcf.NewEstimator(gcf.Config{Lags: 256})
	if err != nil {
		log.Fatal(err)
	}
	if err := estimator.Write(samples); err != nil {
		log.Fatal(err)
	}
	spectrum, err := estimator.Spectrum(rate)
	if err != nil {
		log.Fatal(err)
	}
	for _, peak := range spectrum.Peaks(make([]gcf.Peak, 1)) {
		fmt.Printf("%.0f Hz\n", peak.Frequency)
	}
	// Output: 440 Hz
}

// Tell two tones from the lines that the kernel makes of them.
func ExampleNoise_Lines() {
	const rate = 8000
	rng := rand.New(rand.NewPCG(1, 2))
	samples := make([]float32, 20_000)
	for i := range samples {
		t := 2 * math.Pi * float64(i) / rate
		samples[i] = float32(math.Sin(440*t) + 0.8*math.Sin(1000*t) + 0.1*rng.NormFloat64())
	}

	estimator, err := gcf.NewEstimator(gcf.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if err := estimator.Write(samples); err != nil {
		log.Fatal(err)
	}
	spectrum, err := estimator.Spectrum(rate)
	if err != nil {
		log.Fatal(err)
	}
	var noise gcf.Noise
	noise.Fit(spectrum)
	peaks, products := noise.Lines(spectrum, 5)
	for _, peak := range peaks {
		if peak.FalseAlarm < 0.01 {
			fmt.Printf("a tone at %.0f Hz\n", peak.Frequency)
		}
	}
	fmt.Printf("the highest product is of %.0f\n", products[0].ProductOf)
	// Output:
	// a tone at 440 Hz
	// a tone at 1000 Hz
	// the highest product is of [440 1000]
}

func ExampleToeplitz() {
	estimator, err := gcf.NewEstimator(gcf.Config{Lags: 2, Bandwidth: 1})
	if err != nil {
		log.Fatal(err)
	}
	if err := estimator.Write([]float32{0, 1, 0, -1, 0, 1, 0, -1}); err != nil {
		log.Fatal(err)
	}
	v, err := estimator.Values()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", mat.Formatted(gcf.Toeplitz(v)))
	// Output:
	// ⎡1.000  0.607  0.568⎤
	// ⎢0.607  1.000  0.607⎥
	// ⎣0.568  0.607  1.000⎦
}
