package stream_test

import (
	"context"
	"fmt"
	"log"

	"github.com/deconv/deconv/stream"
)

func ExampleCopy() {
	src := stream.FromSlice(stream.Format{Rate: 8000, Channels: 2}, []float32{1, -1, 2, -2, 3, -3})
	frames, err := stream.Copy(context.Background(), stream.SinkFunc(func(block []float32) error {
		fmt.Println(block)
		return nil
	}), src)
	fmt.Println(frames, err)
	// Output:
	// [1 -1 2 -2 3 -3]
	// 3 <nil>
}

// A tenth of a second of a recording arrives over a tenth of a second.
func ExamplePace() {
	recording := stream.FromSlice(stream.Format{Rate: 8000, Channels: 1}, make([]float32, 800))
	live, err := stream.Pace(recording, stream.CaptureConfig{})
	if err != nil {
		log.Fatal(err)
	}
	discard := stream.SinkFunc(func([]float32) error { return nil })
	if _, err := stream.Copy(context.Background(), discard, live); err != nil {
		log.Fatal(err)
	}
	stats := live.Stats()
	fmt.Println(stats.Frames, "delivered,", stats.Lost, "lost;", live.Close())
	// Output: 800 delivered, 0 lost; <nil>
}

// A lossyLink is a source that loses 100 frames before each block but the first.
type lossyLink struct {
	stream.Source
	blocks int64
}

func (l *lossyLink) Gap() int64 { return 100 * min(l.blocks-1, 1) }

func (l *lossyLink) Read(dst []float32) (int, error) {
	l.blocks++
	return l.Source.Read(dst[:2])
}

// A gapPrinter is a sink that wants to know of gaps, as a spectrum does.
type gapPrinter struct{}

func (gapPrinter) Write([]float32) error { return nil }
func (gapPrinter) Gap(lost int64)        { fmt.Println("lost", lost) }

// Tee feeds several sinks side by side, and those that ask are told of gaps.
func ExampleTee() {
	src := &lossyLink{Source: stream.FromSlice(stream.Format{Channels: 1}, []float32{1, 2, 3, 4})}
	printer := stream.SinkFunc(func(block []float32) error {
		fmt.Println(block)
		return nil
	})
	if _, err := stream.Copy(context.Background(), stream.Tee(printer, gapPrinter{}), src); err != nil {
		fmt.Println(err)
	}
	// Output:
	// [1 2]
	// lost 100
	// [3 4]
}
