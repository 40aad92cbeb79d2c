package envelope

import "math"

// mainsFrequencies are those of the world's grids, in Hz.
var mainsFrequencies = [...]float64{50, 60}

// A shaftFit is a speed of the shaft, with the evidence for it.
type shaftFit struct {
	hertz    float64
	evidence float64 // dB over noise, summed over the harmonics and sidebands that show
}

func (f shaftFit) shows() bool { return f.evidence >= leastEvidence }

// searchRange returns the least and the greatest mean speed, over the stated one,
// at which the shaft comes within the config's range of the stated speed at some time.
func (d *detector) searchRange() (low, high float64) {
	mean := d.meanSpeed()
	return (1 - d.config.SpeedRange) * mean / d.fastest, (1 + d.config.SpeedRange) * mean / d.slowest
}

// findSpeed finds the speed from the shaft's harmonics, and from the sidebands of
// the strongest periodicity. It reports false if that is outside the search.
func (d *detector) findSpeed(strongest Measurement) (speed Speed, inside bool) {
	stated := d.config.RPM / 60
	if stated == 0 {
		return Speed{Source: AsStated, Ratio: 1}, true
	}
	low, high := d.searchRange()
	fit := d.fitShaft(low*stated, high*stated, strongest, false)
	if !fit.shows() {
		// A shaft may truly turn in step with the mains, but hum must not hide a fault.
		fit = d.fitShaft(low*stated, high*stated, strongest, true)
		if !d.explains(fit, strongest) {
			fit = shaftFit{}
		}
	}
	within, outside := d.fitLines(strongest, fit)
	if within.shows() && !d.explains(fit, strongest) {
		fit = within
	}
	if !fit.shows() && !outside.shows() && !(strongest.Present && d.fitsALine(strongest, low, high)) {
		// With no line to back it, a lone tone is too little: it may be another machine's.
		if anywhere := d.fitShaft(stated/farthestSpeed, stated*farthestSpeed, strongest, false); anywhere.evidence > 2*evidenceLimit {
			outside = anywhere
		}
	}
	switch {
	case outside.shows() && outside.evidence > fit.evidence && !d.isSearched(outside):
		return Speed{Source: FromShaft, Ratio: outside.hertz / stated}, false
	case fit.shows():
		return Speed{Source: FromShaft, Ratio: fit.hertz / stated}, true
	}
	return Speed{Source: AsStated, Ratio: 1}, true
}

// isSearched reports whether a fit is within the search range.
func (d *detector) isSearched(fit shaftFit) bool {
	low, high := d.searchRange()
	ratio := 60 * fit.hertz / d.config.RPM
	return ratio >= low && ratio <= high
}

// explains reports whether a periodicity, if it is present, is a line or a multiple of the shaft's speed at a fit.
func (d *detector) explains(fit shaftFit, m Measurement) bool {
	ratio := 60 * fit.hertz / d.config.RPM
	return !m.Present || isMultiple(m.Measured, fit.hertz, d.coincidence()) || d.fitsALine(m, ratio, ratio)
}

// fitLines tries the speeds at which some line would explain a periodicity. It returns
// the best within the search and the best outside it, apart from the harmonics of a known fit.
func (d *detector) fitLines(m Measurement, known shaftFit) (within, outside shaftFit) {
	for _, line := range d.lines {
		ratio := m.Measured / line.Frequency
		if !m.Present || ratio < 1/farthestSpeed || ratio > farthestSpeed {
			continue
		}
		hertz := ratio * d.config.RPM / 60
		fit := d.fitShaft(hertz/(1+d.config.Slip), hertz/(1-d.config.Slip), m, false)
		best := &outside
		if d.isSearched(fit) {
			best = &within
		}
		if isHarmonic := known.shows() && isMultiple(fit.hertz, known.hertz, d.resolution); !isHarmonic && fit.evidence > best.evidence {
			*best = fit
		}
	}
	return within, outside
}

// fitShaft returns the speed between two frequencies that has the most evidence.
func (d *detector) fitShaft(low, high float64, strongest Measurement, trustHum bool) (best shaftFit) {
	low = max(low, 2*firstCell*d.resolution)
	for hertz := low; hertz <= min(high, d.top()); hertz += max(d.step, d.resolution/2) / shaftHarmonics {
		if fit := d.weighShaft(hertz, strongest, trustHum); fit.evidence > best.evidence {
			best = fit
		}
	}
	return best
}

// A sighting is a peak that may be a harmonic or a sideband of the shaft.
type sighting struct {
	offset   float64 // Hz from its carrier, which is 0 Hz for a harmonic
	evidence float64 // dB over noise; 0 if there is no peak
}

// sight returns the peak at an offset from a carrier.
func (d *detector) sight(heights []float64, carrier, offset float64) sighting {
	k := d.bin(carrier + offset)
	if k < 0 || k >= d.bins || heights[k] <= d.noise {
		return sighting{}
	}
	// A peak must stand over its neighbours too. A fixed tone, smeared by a change of speed, does not.
	near, far := d.binsOf(firstCell), d.binsOf(2*firstCell)
	beside := 0.0
	for _, side := range [...]int{-1, 1} {
		var sum float64
		for i := near; i <= far; i++ {
			sum += heights[min(max(k+side*i, 0), d.bins-1)]
		}
		beside = max(beside, sum/float64(far-near+1))
	}
	found := d.step*peakNear(heights, k) - carrier
	if math.Abs(found-offset) > d.coincidence() || max(heights[max(k-1, 0)], heights[min(k+1, d.bins-1)]) > heights[k]+lead {
		return sighting{}
	}
	return sighting{found, min(max(heights[k]-beside-d.noise, 0), evidenceLimit)}
}

// A shaftTally adds up sightings, and fits a speed to them by least squares.
type shaftTally struct {
	evidence, moment, mass float64
	divisor                int // of the multiples that show clearly
}

// add takes a sighting at a multiple of the speed, whose evidence counts by a weight.
func (t *shaftTally) add(s sighting, multiple int, weight float64) {
	t.evidence += weight * s.evidence
	t.moment += s.evidence * s.evidence * float64(multiple) * s.offset
	t.mass += s.evidence * s.evidence * float64(multiple*multiple)
	if weight*s.evidence >= lead {
		t.divisor = gcd(t.divisor, multiple)
	}
}

// weighShaft adds up what shows of a shaft at a speed, and refines that speed.
// Unless trustHum is set, tones that may be the mains' do not count.
func (d *detector) weighShaft(hertz float64, strongest Measurement, trustHum bool) shaftFit {
	// The harmonics of a fault are no sign of a shaft at a fraction of its rate.
	isFault := strongest.Present && math.Abs(strongest.Measured-hertz) > d.resolution
	isFaults := func(k int) bool {
		return isFault && isMultiple(float64(k)*hertz, strongest.Measured, mainLobe*d.resolution)
	}
	var tally shaftTally
	envelope := d.heights(strongest.View)
	for k := 1; k <= shaftHarmonics; k++ {
		if isFaults(k) {
			continue
		}
		if tone := d.sight(d.tones, 0, float64(k)*hertz); trustHum || !d.isHum(tone.offset) {
			tally.add(tone, k, 1/math.Sqrt(float64(k)))
		}
		if k <= Harmonics {
			tally.add(d.sight(envelope, 0, float64(k)*hertz), k, 1)
		}
	}
	for k := 1; isFault && k <= shaftSidebands && !isFaults(k); k++ {
		for h := 1.0; h < Harmonics; h++ {
			// Modulation makes sidebands in pairs.
			lower := d.sight(envelope, h*strongest.Measured, -float64(k)*hertz)
			upper := d.sight(envelope, h*strongest.Measured, float64(k)*hertz)
			tally.add(sighting{(upper.offset - lower.offset) / 2, min(lower.evidence, upper.evidence)}, k, 2/float64(k))
		}
	}
	if tally.divisor != 1 {
		return shaftFit{} // A faster shaft explains it all.
	}
	return shaftFit{tally.moment / tally.mass, tally.evidence}
}

// isHum reports whether a frequency is a multiple of that of the mains.
func (d *detector) isHum(frequency float64) bool {
	for _, mains := range mainsFrequencies {
		if isMultiple(frequency, mains, mainsTolerance*frequency+d.coincidence()) {
			return true
		}
	}
	return false
}

// isMultiple reports whether a frequency is within a tolerance of a harmonic of a fundamental.
func isMultiple(frequency, fundamental, tolerance float64) bool {
	harmonic := math.Round(frequency / fundamental)
	return harmonic >= 1 && math.Abs(frequency-harmonic*fundamental) <= tolerance
}
