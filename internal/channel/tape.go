package channel

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// A tape is a ring of a stream's latest frames, or of one in every few.
type tape struct {
	format stream.Format
	skip   int64 // frames of the stream for each that is kept
	values []float32
	frames int64 // of the stream so far
}

func newTape(format stream.Format, skip int64, frames int) *tape {
	return &tape{format: format, skip: skip, values: make([]float32, frames*format.FrameLen())}
}

// room returns the number of frames that the tape can hold.
func (t *tape) room() int64 { return int64(len(t.values) / t.format.FrameLen()) }

// start returns the earliest kept frame that is still held.
func (t *tape) start() int64 { return max(t.end()-t.room(), 0) }

// end returns the number of frames that have been kept.
func (t *tape) end() int64 { return (t.frames + t.skip - 1) / t.skip }

func (t *tape) write(src []float32) {
	width := t.format.FrameLen()
	at, frames := int(t.end()*int64(width)%int64(len(t.values))), int64(len(src)/width)
	for t.skip == 1 && len(src) > 0 {
		src, at = src[copy(t.values[at:], src):], 0
	}
	for from := int(t.end()*t.skip-t.frames) * width; from < len(src); from += int(t.skip) * width {
		at = (at + copy(t.values[at:], src[from:from+width])) % len(t.values)
	}
	t.frames += frames
}

func (t *tape) copyFrom(src *tape) {
	copy(t.values, src.values)
	t.frames = src.frames
}

// copyTo fills dst with one channel from a kept frame on, and returns the part of
// dst that the tape holds. The rest is 0.
func (t *tape) copyTo(dst []complex64, channel int, from int64) (held []complex64) {
	width := t.format.FrameLen()
	first := min(max(t.start()-from, 0), int64(len(dst)))
	clear(dst)
	held = dst[first:max(min(t.end()-from, int64(len(dst))), first)]
	at := int(max(from+first, 0)%t.room())*width + channel*width/t.format.Channels
	for i := range held {
		held[i] = complex(t.values[at], 0)
		if t.format.Complex {
			held[i] = complex(t.values[at], t.values[at+1])
		}
		at += width
		if at >= len(t.values) {
			at -= len(t.values)
		}
	}
	return held
}

// read is copyTo at zero mean and unit power, and returns the RMS that the samples
// had. A sample that is not finite becomes 0.
func (t *tape) read(dst []complex64, channel int, from int64) (rms float64) {
	held := t.copyTo(dst, channel, from)
	var sum complex128
	var count, energy float64
	for _, z := range held {
		if isFinite(z) {
			sum += complex128(z)
			energy += vec.Power(complex128(z))
			count++
		}
	}
	mean := complex(real(sum)/count, imag(sum)/count)
	rms = math.Sqrt(energy/count - vec.Power(mean))
	if !(rms > 0) {
		clear(dst)
		return 0
	}
	for i, z := range held {
		held[i] = 0
		if isFinite(z) {
			held[i] = complex64((complex128(z) - mean) * complex(1/rms, 0))
		}
	}
	return rms
}

func isFinite(z complex64) bool { return vec.Power(complex128(z)) <= math.MaxFloat64 }
