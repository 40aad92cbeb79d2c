package dsp

import (
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// An FFT takes transforms whose bins are in order of frequency. Their lengths are
// powers of two, from [vec.MinFFT] up. It does not scale, and it may be shared.
type FFT struct{ *vec.FFT }

// NewFFT returns an FFT for lengths up to n.
func NewFFT(n int) FFT { return FFT{vec.NewFFT(vec.FFTLen(n))} }

// Forward sets dst to the transform of x. It overwrites x, which must not overlap dst.
func (f FFT) Forward(dst, x []complex64) {
	f.Transform(x)
	vec.Reorder(dst[:len(x)], x)
}

// Inverse is like Forward, in the other direction.
func (f FFT) Inverse(dst, x []complex64) {
	slices.Reverse(x[1:])
	f.Forward(dst, x)
}

// A Periodogram finds the frequency at which some series have the most power.
type Periodogram struct {
	fft             FFT
	spectrum, total []complex64
}

// NewPeriodogram returns a periodogram for series up to a length.
func NewPeriodogram(longest int) *Periodogram {
	n := vec.FFTLen(2 * longest)
	return &Periodogram{fft: NewFFT(n), spectrum: make([]complex64, n), total: make([]complex64, n)}
}

// Peak returns the frequency, no further from 0 than reach, at which the series have
// the most power between them. It also returns that power, for which noise gives the
// series' own energy on average. The series must be equally long.
func (p *Periodogram) Peak(reach float64, series ...[]complex64) (frequency, power float64) {
	n := vec.FFTLen(2 * len(series[0])) // with this padding a peak between two bins loses under 1 dB
	spectrum, total := p.spectrum[:n], p.total[:n]
	clear(total)
	for _, x := range series {
		clear(spectrum[copy(spectrum, x):])
		p.fft.Transform(spectrum)
		vec.AddCrossSpectrum(total, spectrum, spectrum, 1)
	}
	var most float32
	for i, v := range total {
		if real(v) <= most {
			continue
		}
		if at := Wrap(float64(vec.Reverse(i, n)) / float64(n)); at >= -reach && at <= reach {
			frequency, most = at, real(v)
		}
	}
	return frequency, float64(most)
}

// Refine corrects the frequency of a peak by the phase between the two halves of each series.
func Refine(frequency float64, series ...[]complex64) float64 {
	var drift complex128
	half := len(series[0]) / 2
	for _, x := range series {
		early, late := Amplitude(x[:half], frequency), Amplitude(x[half:], frequency)
		drift += late * complex(real(early), -imag(early))
	}
	return frequency + Turns(drift*Phasor(-frequency*float64(half)))/float64(half)
}

// Amplitude returns the complex amplitude of a frequency in x, with its phase at the last sample.
func Amplitude(x []complex64, frequency float64) (sum complex128) {
	step := Phasor(frequency)
	for _, v := range x {
		sum = sum*step + complex128(v)
	}
	return Scaled(sum, 1/float64(len(x)))
}
