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
