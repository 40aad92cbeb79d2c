package pipeline

import (
	"math"

	"github.com/deconv/deconv/frontend"
)

// A bandFilter is the converter that takes one band out of the input.
type bandFilter struct {
	subband  *frontend.Subband
	frameLen int   // of the input
	frames   int64 // that have been written
	ready    []float32
	closed   bool
}

func (b *bandFilter) Write(src []float32) int {
	src = src[:min(len(src), frontend.SubbandBlock*b.frameLen)]
	b.frames += int64(len(src) / b.frameLen)
	b.ready = b.subband.Down.Process(src)
	return len(src)
}

func (b *bandFilter) Next() []float32 {
	ready := b.ready
	b.ready = nil
	return ready
}

func (b *bandFilter) Close() {
	if !b.closed {
		b.ready = b.subband.Down.Flush(int64(math.Ceil(float64(b.frames) / b.subband.Ratio)))
	}
	b.closed = true
}

// A bandRestorer is the shaper that puts an equalized band back where it was, at the input's rate.
type bandRestorer struct {
	up     *frontend.Converter
	inputs *int64 // frames of the receiver's input, which the output matches
}

func (b bandRestorer) process(src []float32) []float32 { return b.up.Process(src) }
func (b bandRestorer) flush() []float32                { return b.up.Flush(*b.inputs) }
