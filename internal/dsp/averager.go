package dsp

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// An Averager takes the mean power spectrum of some frames, each under a Hann window. It
// allocates nothing after [NewAverager].
type Averager struct {
	fft         *vec.FFT
	window      []complex64 // each weight twice, for I and for Q
	place       []int32     // where the transform leaves each bin
	work, total []complex64
	frames      int
}

// NewAverager returns an averager of frames whose length is a power of two, from [vec.MinFFT] up.
func NewAverager(bins int) *Averager {
	a := &Averager{
		fft:    vec.NewFFT(bins),
		window: make([]complex64, bins),
		place:  make([]int32, bins),
		work:   make([]complex64, bins),
		total:  make([]complex64, bins),
	}
	for i := range a.window {
		weight := float32(0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/float64(bins)))
		a.window[i] = complex(weight, weight)
		a.place[i] = int32(vec.Reverse(i, bins))
	}
	return a
}

// Add takes in the frame at the start of x, less an offset. It returns the frame's own
// mean, as the window weighs it.
func (a *Averager) Add(x []complex64, offset complex64) (mean complex64) {
	bins := len(a.work)
	vec.Multiply(vec.Floats(a.work), vec.Floats(x[:bins]), vec.Floats(a.window))
	a.fft.Transform(a.work)
	mean = Scaled32(a.work[0], 2/float32(bins))

	// The window puts a constant into three bins.
	quarter := Scaled32(offset, float32(bins)/4)
	a.work[0] -= quarter + quarter
	a.work[a.place[1]] += quarter
	a.work[a.place[bins-1]] += quarter
	vec.AddCrossSpectrum(a.total, a.work, a.work, 1)
	a.frames++
	return mean
}

// Frames returns the number of frames that were added since the last Take.
func (a *Averager) Frames() int { return a.frames }

// Take sets dst to the mean spectrum, in order of frequency from 0, and starts afresh. The
// mean of the bins is the power of the frames.
func (a *Averager) Take(dst []float32) {
	const windowPower = 3.0 / 8
	scale := 1 / (windowPower * float32(len(a.work)) * float32(max(a.frames, 1)))
	for i, place := range a.place {
		dst[i] = real(a.total[place]) * scale
	}
	clear(a.total)
	a.frames = 0
}
