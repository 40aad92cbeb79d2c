package envelope

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A detector makes a [Reading] of envelope spectra.
type detector struct {
	config Config
	lines  []Line
	views  []View

	// The reading in hand. The views' rows of its spectra are heights in dB.
	spectra
	tones     []float64 // the heights of the vibration's own spectrum
	threshold float64   // the height of a periodicity that is present
	noise     float64   // the height that one bin of noise seldom passes
	speed     Speed
	owner     []float64 // for each bin, the frequency of the periodicity that has taken it, or 0
	findings  []finding

	measured, periodicities []Measurement
	suspects                []string
	shown, floor, scratch   []float64
}

// A lineSet has bit i set if it holds line i.
type lineSet uint32

func (s lineSet) has(i int) bool { return s>>i&1 != 0 }
func (s lineSet) len() int       { return bits.OnesCount32(uint32(s)) }
func (s lineSet) first() int     { return bits.TrailingZeros32(uint32(s)) }

// A finding is a periodicity, with the lines that are at its frequency.
type finding struct {
	Measurement
	lines lineSet
}

func newDetector(config Config, lines []Line, views []View, bins int) detector {
	return detector{
		config: config, lines: lines, views: views,
		tones:         make([]float64, bins),
		owner:         make([]float64, bins),
		findings:      make([]finding, 0, maxFindings+len(lines)),
		measured:      make([]Measurement, len(lines)),
		periodicities: make([]Measurement, 0, maxPeriodicities),
		suspects:      make([]string, 0, len(lines)),
		shown:         make([]float64, bins),
		floor:         make([]float64, bins),
		scratch:       make([]float64, bins),
	}
}

// read overwrites the spectra. measured is the speed over the stated one if a
// tachometer gives it, and otherwise 0.
func (d *detector) read(s spectra, measured float64) Reading {
	d.load(s)
	inside := true
	if measured != 0 {
		d.speed = Speed{Source: FromTachometer, Ratio: measured}
	} else {
		d.speed = Speed{Source: AsStated, Ratio: 1}
		d.speed, inside = d.findSpeed(d.nextPeriodicity())
	}
	d.findPeriodicities()

	r := Reading{Threshold: d.threshold, Speed: d.speed, Step: s.step}
	r.Speed.RPM = d.speed.Ratio * d.config.RPM
	r.Speed.Slowest = r.Speed.RPM * d.slowest / d.meanSpeed()
	r.Speed.Fastest = r.Speed.RPM * d.fastest / d.meanSpeed()
	r.Periodicities = d.periodicities
	for _, f := range d.findings[:min(len(d.findings), maxPeriodicities)] {
		r.Periodicities = append(r.Periodicities, f.Measurement)
	}
	d.conclude(&r)
	if !inside {
		r.Verdict, r.Found = WrongSpeed, ""
	}
	r.Lines = d.measureLines()

	switch {
	case r.Impacts.Present:
		r.View = r.Impacts.View
	case len(r.Lines) > 0:
		r.View = slices.MaxFunc(r.Lines, func(a, b Measurement) int { return cmp.Compare(a.Height, b.Height) }).View
	default:
		r.View = r.Periodicities[0].View
	}
	r.Power = d.shown[:s.bins]
	for k, height := range d.heights(r.View) {
		r.Power[k] = math.Pow(10, height/10)
	}
	return r
}

// load turns the spectra into heights, and sets the threshold.
func (d *detector) load(s spectra) {
	d.spectra = s
	for i := range d.views {
		s.toHeights(s.row(firstViewRow+i), d.floor, d.scratch)
	}
	d.tones = append(d.tones[:0], s.row(tonesRow)...)
	s.toHeights(d.tones, d.floor, d.scratch)
	clear(d.owner)
	// The last harmonic sweeps every bin, in every view.
	d.threshold = max(d.config.Threshold, s.noiseHeight(float64(s.bins*len(d.views))))
	d.noise = s.binHeight()
}

// shaft returns the shaft's speed in Hz, or 0 unless it has been measured.
func (d *detector) shaft() float64 {
	if d.speed.Source != FromShaft && d.speed.Source != FromTachometer {
		return 0
	}
	return d.speed.Ratio * d.config.RPM / 60
}

// coincidence returns the difference, in Hz, within which two measured frequencies are the same.
func (d *detector) coincidence() float64 { return coincidenceCells * d.resolution }

// findPeriodicities lists the families of harmonics, strongest first, and explains
// each. Each takes its harmonics and sidebands out of the search for the next.
func (d *detector) findPeriodicities() {
	d.findings = d.findings[:0]
	for range cap(d.findings) {
		f := finding{Measurement: d.nextPeriodicity()}
		if f.Height < d.threshold && len(d.findings) >= maxPeriodicities {
			break
		}
		if f.Height >= d.threshold {
			f.Measurement = d.carrier(d.carrier(f.Measurement)) // The first may be a sideband too.
		}
		if f.Present {
			d.explain(&f)
		}
		d.take(f.Measurement, d.modulation(f))
		d.findings = append(d.findings, f)
	}
	slices.SortStableFunc(d.findings, func(a, b finding) int { return cmp.Compare(b.Height, a.Height) })
	for i := range d.findings {
		d.describe(&d.findings[i].Measurement)
	}
}

// describe adds the order and the amplitude to a measurement.
func (d *detector) describe(m *Measurement) {
	m.Amplitude = d.amplitude(m.Measured)
	if d.config.RPM != 0 {
		m.Order = m.Measured / (d.speed.Ratio * d.config.RPM / 60)
	}
}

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

// measureLines measures each line: as its periodicity if it has one, and otherwise
// as the highest family within its slip, whoever owns that. It frees every bin.
func (d *detector) measureLines() []Measurement {
	owner := append(d.scratch[:0], d.owner...)
	clear(d.owner)
	for i, line := range d.lines {
		span := d.span(line, d.speed.Ratio, d.speed.Ratio)
		own := slices.IndexFunc(d.findings, func(f finding) bool { return f.Cause == ByLine && f.lines.has(i) })
		if own >= 0 && d.findings[own].Measured > 0.75*span.Low { // It is not half of a ball's line.
			span = Band{d.findings[own].Measured - d.step/2, d.findings[own].Measured + d.step/2}
		}
		m := d.strongest(span.Low, span.High)
		m.Line, m.Present = line, own >= 0
		if !m.Present && m.Height >= d.threshold {
			highest := slices.Index(m.Harmonics[:], slices.Max(m.Harmonics[:]))
			m.HarmonicOf = owner[min(d.bin(float64(highest+1)*m.Measured), d.bins-1)]
		}
		d.describe(&m)
		d.measured[i] = m
	}
	return d.measured
}
