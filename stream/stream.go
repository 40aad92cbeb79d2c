// Package stream defines where samples come from and where they go.
//
// A recording and an ADC are both a [Source], so nothing downstream knows which
// it has. Samples travel as interleaved float32 frames: a frame holds one value
// for each real channel, or I then Q for each complex one.
//
// [Copy] moves frames from a source to a [Sink]. A [Capture] is the real-time
// half of that loop: it samples a [Device] on a thread of its own, so that a
// slow sink loses counted frames and never disturbs the sampling.
package stream

import "time"

// A Format describes the frames of a stream.
type Format struct {
	Rate     float64 // nominal frames a second; 0 if unknown
	Channels int     // at least 1; an I/Q pair is one channel
	Complex  bool    // whether each channel is an I/Q pair
}

// FrameLen returns the number of float32 values in a frame.
func (f Format) FrameLen() int {
	if f.Complex {
		return 2 * f.Channels
	}
	return f.Channels
}

// A Source produces frames.
type Source interface {
	// Format describes the frames. It never changes.
	Format() Format

	// Read fills the start of dst with whole frames and returns the number of
	// values, not frames, written. It waits for at least one frame but need not
	// fill dst. The n values are good even when the error is not nil. At the
	// end of the stream the error is io.EOF; if dst cannot hold a frame it is
	// io.ErrShortBuffer. Read does not retain dst.
	Read(dst []float32) (n int, err error)
}

// A Live source samples against a clock, and so can fall behind it.
type Live interface {
	Source

	// Stats describes the capture so far. Any goroutine may call it.
	Stats() Stats

	// Stop ends the sampling. Read goes on to deliver the frames already
	// taken, then io.EOF. Any goroutine may call it, any number of times.
	Stop()
}

// Stats describes how well a [Live] source has kept time. Once Read has
// returned io.EOF, Frames plus Lost is exactly the number that were due.
type Stats struct {
	Frames       int64         // frames delivered
	Lost         int64         // frames that were due but never delivered
	Late         int64         // frames kept, but taken after the next was due
	Clipped      int64         // samples at either end of the converter's range
	Faults       int64         // bus errors survived; their frames are among the lost
	MeasuredRate float64       // frames a second by the host's clock, lost ones included; 0 until known
	Jitter       time.Duration // RMS error of the sampling instants
	Stalls       int64         // times that a followed source stalled and went on
	Stalled      time.Duration // how long it has given nothing, if that is a stall; otherwise 0
	Backlog      float64       // the share of the queue that waits to be read

	// Latency is the time from the conversion of a block's oldest frame until the
	// reader came back for another block: the wait in the queue, and the work. It is
	// the mean of about the last second. A pipe's frames count from their arrival.
	Latency    time.Duration
	MaxLatency time.Duration // the longest so far
}

// A Sink consumes frames.
type Sink interface {
	// Write takes all of src, a whole number of frames, or returns an error.
	// It neither changes nor retains src.
	Write(src []float32) error
}

// SinkFunc makes a [Sink] of a function.
type SinkFunc func(src []float32) error

// Write calls f.
func (f SinkFunc) Write(src []float32) error { return f(src) }
