package equalizer_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// Equalize a stream in place, a block at a time.
func Example() {
	scene := synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	sent, samples := synth.Make[float32](scene, 20000)
	fmt.Printf("before: %.0f dB\n", synth.Score(sent, samples, 10000, 19000, 50).Residual)

	e, err := equalizer.New[float32](equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for at := 0; at < len(samples); at += 500 {
		block := samples[at : at+500]
		e.Process(block, block)
	}
	fmt.Printf("after: %.0f dB, %v\n", synth.Score(sent, samples, 10000, 19000, 50).Residual, e.Status().State)
	// Output:
	// before: -6 dB
	// after: -30 dB, locked
}

// Fit a filter to a recording and save it; then load it and apply it unchanged.
func ExampleFit() {
	_, samples := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}, 2000)
	filter, status, err := equalizer.Fit[complex64](context.Background(), equalizer.InMemory(samples), equalizer.Config{})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := filter.Save(&file); err != nil {
		log.Fatal(err)
	}

	if filter, err = equalizer.LoadFilter(&file); err != nil {
		log.Fatal(err)
	}
	e, err := equalizer.New[complex64](equalizer.Config{Filter: filter, TrimDelay: true})
	if err != nil {
		log.Fatal(err)
	}
	e.Freeze()
	n := e.Process(samples, samples)
	n += e.Flush(samples[n:])
	fmt.Println(status.State, n)
	// Output: locked 2000
}
