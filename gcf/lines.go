package gcf

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// LikelyNoise is the false-alarm probability above which a peak is taken for noise.
const LikelyNoise = 0.05

const (
	// spareLines is how many more peaks are examined than are wanted, as products
	// and side lobes may come before a weak tone.
	spareLines = 256

	// sideLobeMargin allows for side lobes that are higher than those of a steady tone.
	sideLobeMargin = 1.5

	// A peak is a tone if the linear spectrum accounts for mostOfPeak of it, or has a
	// sure line there that accounts for someOfPeak. Clipping makes lines fainter than that.
	mostOfPeak, someOfPeak = 0.6, 0.05

	// productTolerance is how far a product may lie from its frequency, in resolutions.
	// Two products within it merge into one peak.
	productTolerance = 1.25
)

// A Line is a peak with what is known of its cause.
type Line struct {
	Peak

	// FalseAlarm is the chance that noise alone has as high a peak: see [Noise.FalseAlarm].
	FalseAlarm float64

	// ProductOf is empty unless the kernel made the line. It then lists the frequencies
	// of the tones of which the line is a harmonic, a sum or a difference.
	ProductOf []float64
}

// Lines returns the highest peaks of the spectrum that was fitted, highest first. The peaks
// are the signal's own, whether tones or noise, and there are at most so many. The products
// are the kernel's, so an ordinary spectrum has none. Side lobes are in neither.
//
// A peak is a product if it lies at a sum of multiples of the tones' frequencies, and is
// missing from the ordinary spectrum of the same samples with their spikes clipped.
func (n *Noise) Lines(s Spectrum, most int) (peaks, products []Line) {
	most = min(max(most, 0), len(s.Power))
	lines := n.withoutSideLobes(s.Peaks(make([]Peak, most+spareLines)))
	if s.linear != nil {
		n.markProducts(s, lines)
	}
	for _, line := range lines {
		if line.ProductOf == nil {
			peaks = append(peaks, n.sidesOf(s, line)...)
		} else {
			products = append(products, n.sidesOf(s, line)...)
		}
	}
	highestFirst := func(a, b Line) int { return cmp.Compare(b.Power, a.Power) }
	slices.SortStableFunc(peaks, highestFirst)
	slices.SortStableFunc(products, highestFirst)
	return peaks[:min(len(peaks), most)], products
}

// excess returns how far a peak stands over the floor.
func (n *Noise) excess(p Peak) float64 {
	floor, _ := n.floor.At(p.Frequency)
	return max(p.Power-floor, 0)
}

// separation returns the distance between two frequencies, after aliasing, in resolutions.
func (n *Noise) separation(a, b float64) float64 {
	cycles := math.Abs(dsp.Wrap((a - b) / n.rate))
	if n.floor.Start == 0 {
		cycles = min(cycles, math.Abs(dsp.Wrap((a+b)/n.rate)))
	}
	return cycles * float64(n.lags)
}

// sideLobe returns the height of the side lobes so many resolutions from a line of height 1.
func (s scatter) sideLobe(separation float64) float64 {
	x := 2 * separation
	if s.welch {
		return math.Pow(math.Pi*x*(x*x-1), -2)
	}
	return math.Pow(x*x-1, -2)
}

// withoutSideLobes judges peaks, highest first, by what is left of each once the side
// lobes of the higher ones are taken off. It drops those of which nothing is left.
func (n *Noise) withoutSideLobes(peaks []Peak) (lines []Line) {
	for _, peak := range peaks {
		leak := 0.0
		for _, higher := range lines {
			if higher.FalseAlarm <= LikelyNoise {
				leak += sideLobeMargin * n.excess(higher.Peak) * n.sideLobe(n.separation(peak.Frequency, higher.Frequency))
			}
		}
		if excess := n.excess(peak); excess == 0 || excess > leak {
			lines = append(lines, Line{Peak: peak, FalseAlarm: n.FalseAlarm(Peak{peak.Frequency, peak.Power - leak})})
		}
	}
	return lines
}

// markProducts fills in the ProductOf of the lines that the kernel made.
func (n *Noise) markProducts(s Spectrum, lines []Line) {
	tones, doubtful := n.splitByLinearPower(s, lines)
	for explained := slices.Clone(tones); len(doubtful) > 0; explained = explained[1:] {
		if len(explained) == 0 {
			// No tone accounts for this line. A signal whose power varies can have one.
			tones, explained, doubtful = append(tones, doubtful[0]), append(explained, doubtful[0]), doubtful[1:]
		}
		// A product lies one tone's frequency away from a tone, or from a simpler product.
		from := explained[0]
		doubtful = slices.DeleteFunc(doubtful, func(line *Line) bool {
			i := slices.IndexFunc(tones, func(tone *Line) bool {
				above, below := from.Frequency+tone.Frequency, from.Frequency-tone.Frequency
				return min(n.separation(line.Frequency, above), n.separation(line.Frequency, below)) <= productTolerance
			})
			if i >= 0 {
				line.ProductOf = union(from.causes(), tones[i].Frequency)
				explained = append(explained, line)
			}
			return i >= 0
		})
	}
}

// causes returns the frequencies of the tones that made a line.
func (l *Line) causes() []float64 {
	if l.ProductOf == nil {
		return []float64{l.Frequency}
	}
	return l.ProductOf
}

// union returns the distinct values of x and more, in ascending order.
func union(x []float64, more float64) []float64 {
	x = append(slices.Clone(x), more)
	slices.Sort(x)
	return slices.Compact(x)
}

// splitByLinearPower divides the lines that are not noise into those that the linear
// spectrum accounts for, and the rest. Its strongest line gives the ratio of the two spectra's units.
func (n *Noise) splitByLinearPower(s Spectrum, lines []Line) (tones, doubtful []*Line) {
	var strongest, gain float64
	for _, line := range lines {
		if excess := n.linearExcess(s, line.Frequency); line.FalseAlarm <= LikelyNoise && excess > strongest {
			strongest, gain = excess, n.excess(line.Peak)/excess
		}
	}
	for i, line := range lines {
		share := gain * n.linearExcess(s, line.Frequency) / n.excess(line.Peak)
		switch {
		case line.FalseAlarm > LikelyNoise:
		case share >= mostOfPeak, share >= someOfPeak && n.linearFalseAlarm(s, line.Frequency) <= LikelyNoise:
			tones = append(tones, &lines[i])
		default:
			doubtful = append(doubtful, &lines[i])
		}
	}
	return tones, doubtful
}

// linearFalseAlarm returns the false-alarm probability of the linear spectrum at a frequency.
func (n *Noise) linearFalseAlarm(s Spectrum, frequency float64) float64 {
	return n.linear.FalseAlarm(Peak{frequency, s.linear.highestNear(frequency)})
}

// linearExcess returns how far the linear spectrum stands over its floor at a frequency.
func (n *Noise) linearExcess(s Spectrum, frequency float64) float64 {
	return n.linear.excess(Peak{frequency, s.linear.highestNear(frequency)})
}
