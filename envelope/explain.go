package envelope

import (
	"math"
	"slices"
)

// speeds returns the range of the speeds, over the stated one, at which a line may still be sought.
func (d *detector) speeds() (low, high float64) {
	if d.speed.Source == AsStated {
		return d.searchRange()
	}
	return d.speed.Ratio, d.speed.Ratio
}

// span returns the frequencies that a line may have at a range of speeds.
func (d *detector) span(line Line, low, high float64) Band {
	return Band{line.Frequency * low * (1 - d.config.Slip), line.Frequency * high * (1 + d.config.Slip)}
}

// fitsALine reports whether some line is at m's frequency, at a range of speeds.
func (d *detector) fitsALine(m Measurement, low, high float64) bool {
	return d.linesAt(m.Measured, low, high) != 0
}

// linesAt returns the lines that may be at a frequency, at a range of speeds. It
// leaves out those that need the whole range more than the nearest does.
func (d *detector) linesAt(frequency, low, high float64) (set lineSet) {
	distance := func(line Line) float64 {
		if span := d.span(line, low, high); frequency < span.Low || frequency > span.High {
			return math.Inf(1)
		}
		return math.Abs(frequency/line.Frequency - 1)
	}
	nearest := math.MaxFloat64
	for _, line := range d.lines {
		nearest = min(nearest, distance(line))
	}
	for i, line := range d.lines {
		if distance(line) <= nearest+max(high-1, 1-low, 2*d.config.Slip) {
			set |= 1 << i
		}
	}
	return set
}

// carrier returns the line's family of which m is only a harmonic or a sideband,
// or else m. A fault that passes through the load can have either above itself.
func (d *detector) carrier(m Measurement) Measurement {
	low, high := d.speeds()
	own := d.linesAt(m.Measured, low, high)
	best := m
	for i, line := range d.lines {
		span := d.span(line, low, high)
		family := d.strongest(span.Low, span.High)
		family.Present = d.isPresent(family)
		if own.has(i) || !family.Present || best != m && family.Height < best.Height {
			continue
		}
		isHarmonic := isMultiple(m.Measured, family.Measured, d.resolution) && m.Measured < (Harmonics+0.5)*family.Measured
		if isHarmonic || d.isLikelierCarrier(line, family, own, m) && d.isSideband(m, family.Measured) {
			best = family
		}
	}
	return best
}

// isLikelierCarrier compares a line's family with m, which is at some lines of
// its own, given that either could be a sideband of the other.
func (d *detector) isLikelierCarrier(line Line, family Measurement, own lineSet, m Measurement) bool {
	switch {
	case line.Name == Ball || line.Name == Cage: // The shaft does not modulate these.
		return false
	case own&^d.named(Ball) == 0:
		return family.Height >= m.Height-sidebandExcess
	case family.Height < m.Height-lead:
		return false
	case d.shaft() != 0: // The shaft carries the inner race through the load.
		return line.Name == Inner
	}
	return math.Abs(family.Measured/line.Frequency-1) < math.Abs(m.Measured/d.lines[own.first()].Frequency-1)
}

// isSideband reports whether m may be a sideband that the shaft puts beside a carrier.
// If the shaft's speed is unknown, their spacing must show as a line of its own.
func (d *detector) isSideband(m Measurement, carrier float64) bool {
	spacing := math.Abs(m.Measured - carrier)
	if shaft := d.shaft(); shaft != 0 {
		return isMultiple(spacing, shaft, d.resolution) && !isMultiple(m.Measured, shaft, d.coincidence())
	}
	return d.heightAt(d.heights(m.View), spacing) >= d.threshold
}

// named returns the set of the line with a name, which is empty if there is none.
func (d *detector) named(name string) lineSet {
	if i := slices.IndexFunc(d.lines, func(l Line) bool { return l.Name == name }); i >= 0 {
		return 1 << i
	}
	return 0
}

// explain finds the cause of a periodicity. If the speed is still unknown, the
// first that is a line's fixes it for the others.
func (d *detector) explain(f *finding) {
	low, high := d.speeds()
	f.lines = d.linesAt(f.Measured, low, high)
	if f.lines == 0 {
		// A ball's two blows in a turn differ, so their family may begin at half its line.
		f.lines = d.linesAt(2*f.Measured, low, high) & d.named(Ball)
	}
	switch shaft := d.shaft(); {
	case d.isClippedTone(f.Measurement):
		f.Cause, f.lines = ByClipping, 0
	case shaft != 0 && isMultiple(f.Measured, shaft, d.coincidence()):
		f.Cause = ByShaft
	case d.isTwiceTheMains(*f):
		f.Cause = ByMains
	case f.lines == 0:
		f.Cause = Unexplained
	default:
		f.Cause = ByLine
		ratio := f.Measured / d.lines[f.lines.first()].Frequency
		if d.speed.Source == AsStated && f.lines.len() == 1 && d.fitsALine(f.Measurement, low, high) {
			d.speed = Speed{Source: FromLine, Ratio: ratio}
		}
	}
}

// isTwiceTheMains reports whether a finding is at 100 or 120 Hz, unless that is just what a line states.
func (d *detector) isTwiceTheMains(f finding) bool {
	for _, mains := range mainsFrequencies {
		if math.Abs(f.Measured-2*mains) <= 2*mains*mainsTolerance+d.coincidence() {
			return !slices.ContainsFunc(d.lines, func(l Line) bool { return l.Frequency == 2*mains })
		}
	}
	return false
}

// modulation returns the spacing of a finding's sidebands, in Hz, or 0 if it has none that are known.
func (d *detector) modulation(f finding) float64 {
	cage := d.named(Cage)
	switch {
	case !f.Present || f.Cause == ByShaft || f.Cause == ByClipping || f.lines&cage != 0:
		return 0
	case f.lines == d.named(Ball) && f.lines != 0 && cage != 0:
		return d.lines[cage.first()].Frequency * d.speed.Ratio
	}
	return d.shaft()
}
