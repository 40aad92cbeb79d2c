package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// focusPoints is the number of times at which focus estimates the angle's error.
const focusPoints = 128

// focus corrects an angle, given a spectrum against it and that spectrum's peaks.
// It is one iteration of phase gradient autofocus (Wahl and others, 1994).
//
// An error e in the angle turns the phase of a line at bin k by 2πke. So each
// peak is cut out with some resolution cells on either side, and turned into a slow signal.
// The steps of their phases give the steps of e, by least squares.
func (r *resampler) focus(a *angle, spectrum []complex64, found *peaks, cells int) {
	reach := int(float64(cells) / r.fill)
	var moment, mass [focusPoints]float64
	var cut, slow [focusPoints]complex64
	var totalMass float64
	for _, p := range found.list() {
		centre := int(p.bin + 0.5)
		if centre < reach || centre+reach >= len(spectrum) {
			continue
		}
		clear(cut[:])
		gain := float32(1 / math.Sqrt(float64(p.floor)))
		for i := -reach; i <= reach; i++ {
			cut[-i&(focusPoints-1)] = dsp.Scaled32(spectrum[centre+i], gain) // reversed, for an inverse transform
		}
		// A line that is weaker than the noise cut out with it would be focused out of that noise.
		snr := vec.Dot(cut[:], cut[:])/float64(2*reach+1) - 1
		if !(snr >= focusSNR) {
			continue
		}
		r.fft.Transform(cut[:])
		vec.Reorder(slow[:], cut[:])
		weight := min(1, focusSNRLimit/snr)
		for t := range focusPoints - 1 {
			turn := vec.Times(slow[t+1], dsp.Conj(slow[t]))
			moment[t] += weight * p.bin * float64(imag(turn))
			square := weight * p.bin * p.bin * float64(dsp.Power(slow[t])+dsp.Power(slow[t+1])) / 2
			mass[t] += square
			totalMass += square
		}
	}
	if !positive(totalMass) {
		return
	}
	var errors [focusPoints]float64 // in shares of the padded trace
	for t := range focusPoints - 1 {
		errors[t+1] = errors[t] + moment[t]/(mass[t]+focusDamping*totalMass/focusPoints)/(2*math.Pi)
	}
	for i := 1; i <= knots; i++ {
		a[i] = max(a[i-1], a[i]+interpolate(errors[:], a[i]*r.fill*focusPoints)/r.fill)
	}
	a.scale(1 / a[knots])
}
