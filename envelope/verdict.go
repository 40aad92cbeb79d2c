package envelope

import (
	"math"
	"slices"
)

// conclude sets the verdict, and the impacts that it is about.
func (d *detector) conclude(r *Reading) {
	r.Verdict, r.Suspects = Clear, d.suspects
	var chief finding
	for _, f := range d.findings {
		if d.priority(f) > d.priority(chief) {
			chief = f
		}
	}
	if !chief.Present {
		return
	}
	r.Impacts = chief.Measurement
	suspects := d.suspectsOf(chief)
	for i, line := range d.lines {
		if suspects.has(i) {
			r.Suspects = append(r.Suspects, line.Name)
		}
	}
	switch {
	case chief.Cause == ByShaft:
		r.Verdict = ShaftImpacts
	case chief.Cause == ByMains:
		r.Verdict = MainsImpacts
	case suspects.len() == 1:
		r.Verdict, r.Found = Fault, r.Suspects[0]
	default:
		r.Verdict = Unclear
	}
}

// priority returns a finding's claim to decide the verdict, or 0 if it has none.
// Among equals, the highest decides.
func (d *detector) priority(f finding) int {
	isSwell := f.Cause == ByShaft && math.Round(f.Order) <= 2 || f.Cause == Unexplained && d.mayBeTheShaft(f)
	switch {
	case !f.Present || f.Cause == ByClipping:
		return 0
	case isSwell && f.Height < d.threshold+strongSwell, f.Cause == ByShaft && f.Height < d.threshold+lead:
		return 0
	case f.Cause != ByLine || d.isOvershadowed(f):
		return 1
	case f.lines == d.named(Cage): // Any part's fault may bring the cage's line with it.
		return 2
	}
	return 3
}

// isOvershadowed reports whether a finding is tiny or faint beside a higher one. Whitening
// cuts regular, hard impacts down so far that their faint by-products look like lines.
func (d *detector) isOvershadowed(f finding) bool {
	return slices.ContainsFunc(d.findings, func(other finding) bool {
		isTiny := other.Height > f.Height && other.Amplitude > overshadowRatio*f.Amplitude
		isFaint := f.Height < d.threshold+lead && other.Height > f.Height+overshadowHeight
		return other.Present && (isTiny || isFaint)
	})
}

// suspectsOf returns the lines whose parts could cause a finding.
func (d *detector) suspectsOf(chief finding) lineSet {
	suspects, cage := chief.lines, d.named(Cage)
	if chief.Cause != ByLine {
		return suspects
	}
	if suspects == cage && !d.isSharp(chief.Measurement) {
		suspects |= d.named(Ball) // A damaged ball enters the load once in each turn of the cage.
	}
	// A family that lacks a harmonic may be made of others' peaks, so it must lead them.
	for _, f := range d.findings {
		if slices.Min(chief.Harmonics[:]) < d.threshold && f.Cause == ByLine && f.lines != cage && f.Height > chief.Height-lead {
			suspects |= f.lines
		}
	}
	return suspects
}

// mayBeTheShaft reports whether a finding may be the swell of a shaft whose speed
// is not stated: it is at most half as fast as any line but the cage's.
func (d *detector) mayBeTheShaft(f finding) bool {
	return d.config.RPM == 0 && len(d.lines) > 0 &&
		!slices.ContainsFunc(d.lines, func(l Line) bool { return l.Name != Cage && l.Frequency < 2*f.Measured })
}

// isSharp reports whether m is a train of blows, and not a slow swell: its next harmonics are present too.
func (d *detector) isSharp(m Measurement) bool {
	var sum float64
	for h := Harmonics + 1; h <= sharpHarmonics; h++ {
		sum += d.heightAt(d.heights(m.View), float64(h)*m.Measured)
	}
	return sum/(sharpHarmonics-Harmonics) >= max(d.threshold, m.Height-sharpFall)
}
