package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// This does what "deconv run capture.wav --baud 9600 --offline -o symbols.wav" does.
func Example() {
	in, err := file.Open("capture.wav", file.ReaderConfig{})
	must(err)
	defer func() { must(in.Close()) }()

	p, err := pipeline.New(context.Background(), in, pipeline.Config{SymbolRate: 9600, Offline: true})
	must(err)
	defer func() { must(p.Close()) }()

	out, err := file.Create("symbols.wav", p.Format(), file.WriterConfig{})
	must(err)
	defer out.Abort()
	must(p.Run(context.Background(), out))
	must(out.Close())

	s := p.Status()
	fmt.Printf("%v, at %.0f symbols a second\n", s.State, in.Format().Rate/s.SamplesPerSymbol)
	// Output: locked, at 9603 symbols a second
}

// A Receiver takes frames as they come, such as from a driver's callback. Here they
// come from a file, 256 at a time.
func ExampleReceiver() {
	in, err := file.Open("capture.wav", file.ReaderConfig{})
	must(err)
	defer func() { must(in.Close()) }()

	symbols := 0
	sink := stream.SinkFunc(func(block []float32) error {
		symbols += len(block)
		return nil
	})
	r, err := pipeline.NewReceiver(sink, in.Format(), pipeline.Config{SymbolRate: 9600})
	must(err)

	block := make([]float32, 256)
	for ended := false; !ended; {
		n, err := in.Read(block)
		ended = err != nil
		must(r.Write(block[:n]))
	}
	must(r.Flush(context.Background()))

	s := r.Status()
	fmt.Printf("%v on %v, after %d00 symbols\n", s.State, s.Each[0].Symbols.Alphabet, symbols/100)
	// Output: locked on 4-PAM, after 3000 symbols
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
