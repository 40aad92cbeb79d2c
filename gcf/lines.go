package gcf

import (
	"math"
	"slices"
	"sort"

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

	// A peak so many times the floor may be a product even if it is not sure. With little
	// noise, the products can be so many that they pass for the floor's own scatter.
	plainPeak = 5

	// secondOpinion is the factor on the linear spectrum's false-alarm probability where
	// it stands in for the generalized one's. That adds a twentieth to the rate of false alarms.
	secondOpinion = 20

	// productTolerance is how far a product may lie from its frequency, in resolutions.
	// Two products within it merge into one peak.
	productTolerance = 1.25
)

// A Line is a peak with what is known of its cause.
type Line struct {
	Peak

	// FalseAlarm is the chance that noise alone has as high a peak. It is that of
	// [Noise.FalseAlarm], unless the line is far surer in the linear spectrum.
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
	sortByPower(peaks)
	sortByPower(products)
	return peaks[:min(len(peaks), most)], products
}

// sortByPower puts the highest line first.
func sortByPower(lines []Line) {
	sort.SliceStable(lines, func(i, j int) bool { return lines[i].Power > lines[j].Power })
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
			// No tone accounts for the rest. A signal whose power varies has such a line of its own.
			i := slices.IndexFunc(doubtful, func(line *Line) bool { return line.FalseAlarm <= LikelyNoise })
			if i < 0 {
				return
			}
			tones, explained = append(tones, doubtful[i]), append(explained, doubtful[i])
			doubtful = slices.Delete(doubtful, i, i+1)
		}
		from := explained[0]
		doubtful = slices.DeleteFunc(doubtful, func(line *Line) bool {
			line.ProductOf = n.explain(s, line, from, tones)
			if line.ProductOf != nil {
				explained = append(explained, line)
			}
			return line.ProductOf != nil
		})
	}
}

// explain returns the tones that made a line, if it follows from a tone or a simpler product.
// It then lies one tone's frequency away from that, or is part of the same broad product.
func (n *Noise) explain(s Spectrum, line, from *Line, tones []*Line) []float64 {
	for _, tone := range tones {
		above, below := from.Frequency+tone.Frequency, from.Frequency-tone.Frequency
		if min(n.separation(line.Frequency, above), n.separation(line.Frequency, below)) <= productTolerance {
			return union(from.causes(), tone.Frequency)
		}
	}
	if from.ProductOf == nil {
		return nil
	}
	a, b := math.Abs(line.Frequency)/s.Step, math.Abs(from.Frequency)/s.Step
	valley := min(line.Power, from.Power) - min(n.excess(line.Peak), n.excess(from.Peak))/2
	if slices.ContainsFunc(s.Power[int(min(a, b)):int(max(a, b))], func(power float64) bool { return power < valley }) {
		return nil
	}
	return from.ProductOf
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

// splitByLinearPower returns the lines that the linear spectrum accounts for, and the others
// that may not be noise. Its strongest line gives the ratio of the two spectra's units.
func (n *Noise) splitByLinearPower(s Spectrum, lines []Line) (tones, doubtful []*Line) {
	var strongest, gain float64
	for _, line := range lines {
		sure := min(line.FalseAlarm, n.linearFalseAlarm(s, line.Frequency)) <= LikelyNoise
		if excess := n.linearExcess(s, line.Frequency); sure && excess > strongest {
			strongest, gain = excess, n.excess(line.Peak)/excess
		}
	}
	for i := range lines {
		line := &lines[i]
		excess, linearChance := n.excess(line.Peak), n.linearFalseAlarm(s, line.Frequency)
		share := gain * n.linearExcess(s, line.Frequency) / excess
		own := share >= mostOfPeak || share >= someOfPeak && linearChance <= LikelyNoise
		if own && excess > 0 {
			line.FalseAlarm = min(line.FalseAlarm, secondOpinion*linearChance)
		}
		switch sure := line.FalseAlarm <= LikelyNoise; {
		case own && sure:
			tones = append(tones, line)
		case !own && (sure || line.Power > plainPeak*(line.Power-excess)):
			doubtful = append(doubtful, line)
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
