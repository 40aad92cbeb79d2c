package link

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/deconv/deconv/internal/vec"
)

// padding is the factor by which a finder's transforms are longer than the data.
const padding = 2

// A finder looks for one frequency that stands out in some series of a fixed
// length.
type finder struct {
	fft      *fourier.CmplxFFT
	spectrum []complex128
	powers   []float64
}

func newFinder(length int) *finder {
	n := padding * length
	return &finder{fft: fourier.NewCmplxFFT(n), spectrum: make([]complex128, n), powers: make([]float64, n)}
}

// peak returns the frequency, in turns a sample and no further from 0 than
// reach, at which the series have the most power. It also returns that power,
// for which noise gives the series' own energy on average.
func (f *finder) peak(series [][]complex128, reach float64) (frequency, most float64) {
	clear(f.powers)
	for _, x := range series {
		clear(f.spectrum[copy(f.spectrum, x):])
		for i, v := range f.fft.Coefficients(f.spectrum, f.spectrum) {
			f.powers[i] += vec.Power(v)
		}
	}
	for i, p := range f.powers {
		if at := f.fft.Freq(i); p > most && math.Abs(at) <= reach {
			frequency, most = at, p
		}
	}
	return frequency, most
}

// refine corrects a peak's frequency by the phase between the series' halves.
func refine(series [][]complex128, frequency float64) float64 {
	var drift complex128
	half := len(series[0]) / 2
	for _, x := range series {
		early, late := amplitude(x[:half], frequency), amplitude(x[half:], frequency)
		drift += late * complex(real(early), -imag(early))
	}
	return frequency + turns(drift*phasor(-frequency*float64(half)))/float64(half)
}

// amplitude returns that of a frequency in x, with its phase at the last sample.
func amplitude(x []complex128, frequency float64) (sum complex128) {
	step := phasor(frequency)
	for _, v := range x {
		sum = sum*step + v
	}
	return scaled(sum, 1/float64(len(x)))
}

// isDue reports whether to search a window of the last so many blocks, when
// there have been seen of them.
func isDue(window, seen int) bool {
	return seen >= window && (window <= shortWindow || seen%(window/2) == 0)
}

// tally counts one more block for isDue, and never overflows.
func tally(seen, longest int) int {
	if seen++; seen == 2*longest {
		return longest
	}
	return seen
}
