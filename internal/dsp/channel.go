package dsp

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Largest is the largest magnitude of an input whose filtered value still fits a float32.
const Largest = 1e36

// A Channel is a view of one channel in interleaved frames.
type Channel struct {
	Values   []float32 // from the channel's first value on
	Complex  bool      // each sample is an I and a Q
	FrameLen int       // values from one sample to the next
	Correction
}

// A Correction undoes a receiver's DC offset and I/Q imbalance: x becomes
// z - Image·conj(z), where z is x - Offset.
type Correction struct{ Offset, Image complex64 }

// Width returns the number of values in a real or an I/Q sample.
func Width(isComplex bool) int {
	if isComplex {
		return 2
	}
	return 1
}

// ChannelOf returns a view of the channel at an index, in frames of several channels.
func ChannelOf(frames []float32, index, channels int, isComplex bool) Channel {
	width := Width(isComplex)
	return Channel{Values: frames[min(index*width, len(frames)):], Complex: isComplex, FrameLen: channels * width}
}

// Len returns the number of samples.
func (c Channel) Len() int { return (len(c.Values) + c.FrameLen - Width(c.Complex)) / c.FrameLen }

// Slice returns a view of at most n samples, from sample first on.
func (c Channel) Slice(first, n int) Channel {
	c.Values = c.Values[min(first*c.FrameLen, len(c.Values)):]
	c.Values = c.Values[:min(n*c.FrameLen, len(c.Values))]
	return c
}

// At returns sample i, without the correction.
func (c Channel) At(i int) complex64 {
	if c.Complex {
		return complex(c.Values[i*c.FrameLen], c.Values[i*c.FrameLen+1])
	}
	return complex(c.Values[i*c.FrameLen], 0)
}

// Load fills dst with the first samples, corrected, and then with silence.
func (c Channel) Load(dst []complex64) {
	n := min(c.Len(), len(dst))
	clear(dst[n:])
	dst = dst[:n]
	switch {
	case c.Complex && c.FrameLen == 2:
		vec.Normalize(dst, vec.Samples[complex64](c.Values)[:n], c.Offset, 1)
	case c.Complex:
		for i := range dst {
			dst[i] = complex(c.Values[i*c.FrameLen], c.Values[i*c.FrameLen+1]) - c.Offset
		}
	default:
		for i := range dst {
			dst[i] = complex(c.Values[i*c.FrameLen]-real(c.Offset), 0)
		}
	}
	if c.Image != 0 {
		for i, z := range dst {
			dst[i] = z - vec.Times(c.Image, Conj(z))
		}
	}
}

// Sum returns the sum of the samples, without the correction.
func (c Channel) Sum() (sum complex128) {
	switch {
	case c.FrameLen == 1:
		sum, _, _ = vec.Moments(c.Values)
	case c.FrameLen == 2 && c.Complex:
		sum, _, _ = vec.Moments(vec.Samples[complex64](c.Values))
	}
	if c.FrameLen == Width(c.Complex) && vec.Power(sum) < math.Inf(1) {
		return sum
	}
	sum = 0
	for i := range c.Len() {
		sum += complex128(c.At(i))
	}
	return sum
}

// Mend copies src to dst so that it is safe to filter. It writes 0 for the values that
// are not finite, which it counts, and clips the rest to ±[Largest]. dst may be src.
func Mend(dst, src []float32) (nonFinite int64) {
	if vec.Normalize(dst, src, 0, 1) <= Largest {
		return 0
	}
	for i, v := range dst[:len(src)] {
		dst[i] = vec.Clamp(v, -Largest, Largest)
		if v-v != 0 {
			dst[i] = 0
			nonFinite++
		}
	}
	return nonFinite
}

// Normalize scales x to a peak of 1, so that its powers fit a float32, and returns the
// peak that it had. If x is all but silent, it clears x and returns 0.
func Normalize[T vec.Sample](x []T) (peak float64) {
	peak = float64(vec.Normalize(x, x, 0, 1))
	if peak < 1/Largest {
		clear(x)
		return 0
	}
	vec.Scale(x, 1/peak)
	return peak
}

// Discriminate is an FM discriminator. It sets every stride-th value of dst to the
// frequency of x times a gain. last is the sample before x, and the result is the
// last for the next call.
func Discriminate(dst []float32, stride int, x []complex64, last complex64, gain float64) complex64 {
	for i, v := range x {
		dst[i*stride] = float32(gain * Turns(complex128(v)*complex128(Conj(last))))
		last = v
	}
	return last
}

// Envelope is an envelope detector. It sets every stride-th value of dst to the magnitude of x.
func Envelope(dst []float32, stride int, x []complex64) {
	for i, v := range x {
		dst[i*stride] = float32(math.Sqrt(vec.Power(complex128(v))))
	}
}
