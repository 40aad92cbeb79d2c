package gcf

import (
	"math"
	"slices"
)

// A scatter says how a kind of spectrum varies by chance. Its zero value is unknown.
type scatter struct {
	lags int

	// rmsLag is that of the squared lag window, in lags: it sets how often the
	// estimate rises and falls.
	rmsLag float64

	// exponent is the power of the estimate that is nearly Gaussian: 1/3 for a
	// chi-squared variable (Wilson and Hilferty), and less for a sum of unequal ones.
	exponent float64

	// depth is how far under the highest point the estimate still means something.
	depth float64

	// ends adds ends/sin²(πf) to the variance. The ends of the record are in fewer
	// pairs at each lag, so V takes a random walk.
	ends float64

	welch bool // the side lobes are those of a Hann taper, not of Bohman's lag window
}

func generalizedScatter(lags int, samples float64) scatter {
	return scatter{lags: lags, rmsLag: 0.28, exponent: 0.1, depth: 1e-6, ends: 0.5 / samples}
}

func welchScatter(lags int) scatter {
	return scatter{lags: lags, rmsLag: 0.39, exponent: 1.0 / 3, depth: 1e-12, welch: true}
}

// Frequencies in units of the resolution, which is the rate over the lags.
const (
	// floorReach is how far either way the floor's median looks: over about 30
	// independent values in all, of which a tone takes two.
	floorReach = 24

	// slowest is the frequency under which a peak cannot be told from a drift.
	slowest = 2
)

const (
	// The spread is the upper quartile of the deviations from the floor, so that
	// tones may fill a quarter of the spectrum. For a Gaussian it is quartileInSigmas.
	quartileInSigmas = 1.1503

	// freedomPerRise is the degrees of freedom that the spread gains from each
	// rise of the estimate through its floor.
	freedomPerRise = 2
)

// Noise is the part of a [Spectrum] that is not tones: a smooth floor of any
// colour, and the scatter about it. Both are measured on the spectrum itself, so
// nothing is assumed of the noise's distribution. The zero value is ready for use.
type Noise struct {
	scatter
	floor   Spectrum
	rate    float64
	spread  float64
	scratch []float64
	linear  *Noise   // in the linear spectrum, if the spectrum has one
	skirts  Spectrum // for a folded spectrum; see findSkirts
}

// Fit measures the noise in a spectrum from an [Estimator] or a [Periodogram],
// other than the raw one. It allocates only if the spectrum is the longest yet.
func (n *Noise) Fit(s Spectrum) {
	bins := len(s.Power)
	n.scatter, n.rate = s.scatter, 2*s.Frequency(bins-1)
	n.floor = Spectrum{Power: slices.Grow(n.floor.Power[:0], bins)[:bins], Start: s.Start, Step: s.Step}
	n.scratch = slices.Grow(n.scratch[:0], bins)
	if n.lags == 0 {
		copy(n.floor.Power, s.Power)
		return
	}
	n.findFloor(s)
	if s.linear != nil {
		if n.linear == nil {
			n.linear = new(Noise)
		}
		n.linear.Fit(*s.linear)
	}
	if s.isFolded() {
		n.findSkirts(*s.linear)
	}

	// Far under the estimate's depth, a power is rounding and not scatter.
	deviations, least := n.scratch[:0], n.depth/10*slices.Max(s.Power)
	for i, power := range s.Power {
		if f := s.Frequency(i); n.Resolves(f) {
			deviations = append(deviations, math.Abs(n.deviation(f, max(power, least)/n.floor.Power[i])))
		}
	}
	n.spread = selectQuantile(deviations, 0.75) / quartileInSigmas
}

// findFloor takes a running median. Its window never reaches across 0 Hz, and is
// even about its middle there, so it follows the steep slope of red noise.
func (n *Noise) findFloor(s Spectrum) {
	reach, zero := int(floorReach*n.rate/float64(n.lags)/s.Step), int(math.Round(-s.Start/s.Step))
	least := max(n.depth*slices.Max(s.Power), math.SmallestNonzeroFloat64)
	sorted, from, to := n.scratch[:0], 0, 0
	for i := range s.Power {
		half := min(reach, max(i-zero, zero-i))
		for ; to <= min(i+half, len(s.Power)-1); to++ {
			at, _ := slices.BinarySearch(sorted, s.Power[to])
			sorted = slices.Insert(sorted, at, s.Power[to])
		}
		for ; from < i-half; from++ {
			at, _ := slices.BinarySearch(sorted, s.Power[from])
			sorted = slices.Delete(sorted, at, at+1)
		}
		n.floor.Power[i] = max(quantile(sorted, 0.5), least)
	}
}

// deviation makes a ratio to the floor nearly Gaussian, with one variance at all frequencies.
func (n *Noise) deviation(frequency, ratio float64) float64 {
	sin := math.Sin(math.Pi * frequency / n.rate)
	return (math.Pow(ratio, n.exponent) - 1) / math.Sqrt(1+n.ends/(sin*sin))
}

// Resolves reports whether a frequency is far enough from 0 for a peak there to be
// told from a drift. That takes two periods within the lags.
func (n *Noise) Resolves(frequency float64) bool {
	return math.Abs(frequency)*float64(n.lags) >= slowest*n.rate
}

// FalseAlarm returns the chance that noise alone has a peak that stands as far
// over its floor, at any frequency. It is 1 where the spectrum does not resolve.
func (n *Noise) FalseAlarm(p Peak) float64 {
	floor, ok := n.floor.At(p.Frequency)
	if !ok || !n.Resolves(p.Frequency) || p.Power <= floor {
		return 1
	}
	// Rice's formula for the number of crossings of a level, averaged over the
	// uncertainty of the spread.
	rises := n.rmsLag * float64(n.lags) * (0.5 - n.floor.Start/n.rate)
	z, freedom := n.deviation(p.Frequency, p.Power/floor)/n.spread, freedomPerRise*rises
	if math.IsNaN(z) {
		return 1
	}
	return -math.Expm1(-rises * math.Pow(1+z*z/freedom, -freedom/2))
}

// Flatten divides the spectrum that was fitted by its floor, which is then 1.
func (n *Noise) Flatten(s Spectrum) {
	for i, floor := range n.floor.Power {
		s.Power[i], n.floor.Power[i] = s.Power[i]/max(floor, math.SmallestNonzeroFloat64), 1
	}
	if s.linear != nil {
		n.linear.Flatten(*s.linear)
	}
}
