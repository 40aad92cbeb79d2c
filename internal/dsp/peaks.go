package dsp

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Powers sets dst to the periodogram of x, in order of frequency from 0, and returns
// it. It is padded as for Peak, and noise gives the energy of x in each bin on average.
func (p *Periodogram) Powers(dst []float32, x []complex64) []float32 {
	spectrum := p.spectrum[:vec.FFTLen(2*len(x))]
	clear(spectrum[copy(spectrum, x):])
	p.fft.Transform(spectrum)
	dst = Resize(dst, len(spectrum))
	vec.ReorderPower(dst, spectrum)
	return dst
}

// A Line is a local maximum of a periodogram.
type Line struct {
	Frequency float64 // interpolated between the bins
	Power     float64
}

// Lines returns the highest local maxima of a periodogram within a band, the highest
// first. It returns as many as dst has the capacity for, or all that there are.
func Lines(dst []Line, powers []float32, within Band) []Line {
	dst = dst[:0]
	n, mask := float64(len(powers)), len(powers)-1
	for i := int(math.Ceil(within.Low * n)); i <= int(math.Floor(within.High*n)); i++ {
		below, here, above := powers[(i-1)&mask], powers[i&mask], powers[(i+1)&mask]
		if here <= below || here < above {
			continue
		}
		if len(dst) < cap(dst) {
			dst = append(dst, Line{})
		} else if float64(here) <= dst[len(dst)-1].Power {
			continue
		}
		at := len(dst) - 1
		for ; at > 0 && dst[at-1].Power < float64(here); at-- {
			dst[at] = dst[at-1]
		}
		// The top of a line is nearly a parabola in magnitude.
		a, b, c := math.Sqrt(float64(below)), math.Sqrt(float64(here)), math.Sqrt(float64(above))
		dst[at] = Line{Frequency: (float64(i) + (c-a)/(2*(2*b-a-c))) / n, Power: float64(here)}
	}
	return dst
}
