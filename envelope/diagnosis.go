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
	tallest   []float64 // the greatest height of each bin, in any view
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
		tallest:       make([]float64, bins),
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

// read returns the reading of the spectra that were loaded. measured is the speed over the
// stated one if a tachometer gives it, and otherwise 0.
func (d *detector) read(measured float64) Reading {
	inside := true
	if measured != 0 {
		d.speed = Speed{Source: FromTachometer, Ratio: measured}
	} else {
		d.speed = Speed{Source: AsStated, Ratio: 1}
		d.speed, inside = d.findSpeed(d.nextPeriodicity())
	}
	d.findPeriodicities()

	r := Reading{Threshold: d.threshold, Speed: d.speed, Step: d.step}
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
	r.Power = d.shown[:d.bins]
	for k, height := range d.heights(r.View) {
		r.Power[k] = math.Pow(10, height/10)
	}
	return r
}

// loadView turns one view of the spectra into heights. Every view must be loaded, in order.
func (d *detector) loadView(view int) {
	heights := d.row(firstViewRow + view)
	d.toHeights(heights, d.floor, d.scratch)
	for k, height := range heights {
		if view == 0 || height > d.tallest[k] {
			d.tallest[k] = height
		}
	}
}

// load takes the spectra of a reading, which it overwrites, and sets the threshold.
func (d *detector) load(s spectra) {
	d.spectra = s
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
		place := len(d.findings)
		for place > 0 && d.findings[place-1].Height < f.Height {
			place--
		}
		d.findings = slices.Insert(d.findings, place, f)
	}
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

// measureLines measures each line: as its periodicity if it has one, and otherwise
// as the highest family within its slip, whoever owns that. It frees every bin.
func (d *detector) measureLines() []Measurement {
	owner := d.scratch
	copy(owner, d.owner)
	clear(d.owner)
	for i, line := range d.lines {
		span := d.span(line, d.speed.Ratio, d.speed.Ratio)
		own := slices.IndexFunc(d.findings, func(f finding) bool { return f.Cause == ByLine && f.lines.has(i) })
		if own >= 0 {
			at := d.findings[own].Measured
			at *= max(1, math.Round(span.High/at)) // A ball's family may begin at half its line.
			span = Band{at - d.step/2, at + d.step/2}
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
