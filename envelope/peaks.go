package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// A peak is a local maximum of one segment's or one frame's spectrum.
type peak struct {
	bin    float64 // with its fraction
	height float64 // dB over the floor
	floor  float32 // the power of the noise around it
}

// peaks are the highest of a spectrum, highest first.
type peaks struct {
	n   int
	all [maxPeaks]peak
}

func (p *peaks) list() []peak { return p.all[:p.n] }

// find replaces the peaks by those of a spectrum, from a first bin on, whose
// power is at least a ratio times the floor. The floor is level over cells of a width.
func (p *peaks) find(spectrum []complex64, first, width int, ratio float32) {
	var ratios [maxPeaks]float32
	var buffer [2 * toneCell]float32
	p.n = 0
	cells := max(1, (len(spectrum)-1-first)/width)
	for cell := range cells {
		from, to := first+cell*width, first+(cell+1)*width
		if cell == cells-1 {
			to = len(spectrum) - 1
		}
		if to <= from {
			return
		}
		powers := buffer[:to-from]
		for i, v := range spectrum[from:to] {
			powers[i] = dsp.Power(v)
		}
		floor := max(cellFloor(powers), leastPower)
		for i, power := range powers {
			if power <= ratio*floor {
				continue
			}
			left, right := dsp.Power(spectrum[from+i-1]), dsp.Power(spectrum[from+i+1])
			if power <= left || power < right {
				continue
			}
			// Insert it in order. When the list is full, the lowest drops out and sets the bar.
			at := min(p.n, maxPeaks-1)
			for ; at > 0 && ratios[at-1] < power/floor; at-- {
				p.all[at], ratios[at] = p.all[at-1], ratios[at-1]
			}
			p.all[at], ratios[at] = peak{bin: float64(from + i), floor: floor}, power/floor
			p.n = min(p.n+1, maxPeaks)
			if p.n == maxPeaks {
				ratio = ratios[maxPeaks-1]
			}
		}
	}
	for i := range p.list() {
		p.all[i].refine(spectrum)
	}
}

// refine moves the peak to its top between the bins, and sets its height. For a
// Hann window both follow from the magnitudes of three bins.
func (p *peak) refine(spectrum []complex64) {
	magnitude := func(k int) float64 { return math.Sqrt(float64(dsp.Power(spectrum[k]))) }
	k := int(p.bin)
	left, middle, right := magnitude(k-1), magnitude(k), magnitude(k+1)
	offset := 2 * (right - left) / (left + 2*middle + right)
	const scallop = 5.7 // dB lost at an offset of one bin, by a parabola
	p.bin += offset
	p.height = 10*math.Log10(middle*middle/float64(p.floor)) + scallop*offset*offset
}

// sharpness returns the mean height of the highest peaks. It is greatest when a
// spectrum is taken against the true angle.
func (p *peaks) sharpness() (mean float64) {
	for i := range sharpPeaks {
		height := noisePeak
		if i < p.n {
			height = max(height, p.all[i].height)
		}
		mean += height / sharpPeaks
	}
	return mean
}

// addTriangle adds a triangle to x, given its centre, its height and half its base.
func addTriangle(x []float32, centre, height, reach float64) {
	from, to := max(int(centre-reach)+1, 0), min(int(centre+reach), len(x)-1)
	slope := height / reach
	for i := from; i <= to; i++ {
		x[i] += float32(height - slope*math.Abs(float64(i)-centre))
	}
}
