package envelope

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/deconv/deconv/internal/dsp"
)

// spectra are the averaged spectra of a reading. Their frequencies are those at the mean speed.
type spectra struct {
	*average
	bins       int     // in each
	step       float64 // Hz between bins
	resolution float64 // Hz: the reciprocal of a segment's duration
	segments   float64 // how many independent ones the average is worth
}

// row returns one of the spectra: [plainRow], [tonesRow], or a view's from [firstViewRow] on.
func (s spectra) row(i int) []float64 { return s.power[i*s.bins:][:s.bins] }

// bin returns the bin that is nearest to a frequency, which may be beyond the last.
func (s spectra) bin(frequency float64) int { return int(frequency/s.step + 0.5) }

// top returns the frequency of the last bin.
func (s spectra) top() float64 { return s.step * float64(s.bins-1) }

// binsOf converts a multiple of the resolution to bins.
func (s spectra) binsOf(cells float64) int { return int(math.Ceil(cells * s.resolution / s.step)) }

// leastHeight is the height, in dB, of a bin that holds nothing.
const leastHeight = -60

// toHeights replaces a view's power by its height in dB over the local floor.
// That is a running median, taken every half of its width and interpolated.
func (s spectra) toHeights(power, floor, scratch []float64) {
	first, half := s.binsOf(firstCell), s.binsOf(floorCells/2)
	medianAt := func(k int) float64 {
		return dsp.Median(scratch[:copy(scratch, power[max(k-half, first):min(k+half, len(power))])])
	}
	for k, left := first, medianAt(first); k < len(power); k += half {
		right := medianAt(min(k+half, len(power)-1))
		for i := range min(half, len(power)-k) {
			floor[k+i] = left + (right-left)*float64(i)/float64(half)
		}
		left = right
	}
	for k, p := range power {
		power[k] = leastHeight
		if k >= first && floor[k] > 0 {
			power[k] = max(10*math.Log10(p/floor[k]), leastHeight)
		}
	}
}

// noiseHeight returns the height, in dB, that noise alone passes with the chance
// falseAlarm in a number of tries.
//
// A bin of the average of K segments is a gamma variable of shape K. By Gauss's
// multiplication formula, the geometric mean of H of them is close to 1/H times
// one of shape HK - (H-1)/2. The floor is uncertain too, which makes it an F ratio.
func (s spectra) noiseHeight(tries float64) float64 {
	const (
		hannBandwidth    = 2    // cells for each independent bin
		medianEfficiency = 0.48 // beside the mean, for exponential variables: (ln 2)²
	)
	k := min(s.segments, 1e4) // beyond which the height is a fraction of a decibel
	line := Harmonics*k - (Harmonics-1)/2.0
	floor := Harmonics * k * floorCells / hannBandwidth * medianEfficiency
	beta := mathext.InvRegIncBeta(floor, line, falseAlarm/tries)
	return 10 * math.Log10(floor*(1-beta)/beta/Harmonics/mathext.GammaIncRegInv(k, 0.5))
}

// binHeight returns the height, in dB, that one bin of noise passes with the chance binChance.
func (s spectra) binHeight() float64 {
	k := min(s.segments, 1e4)
	return max(leastBinHeight, 10*math.Log10(mathext.GammaIncRegInv(k, 1-binChance)/mathext.GammaIncRegInv(k, 0.5)))
}
