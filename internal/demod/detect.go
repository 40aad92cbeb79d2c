package demod

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// This file has the detectors, which turn FSK and OOK into real waveforms for a keyedReader.

const (
	keyedRoll         = 0.3 // roll-off of the filter before a detector
	keyedOversampling = 2.5 // least sample rate of a waveform, in widths of that filter
)

// keyedBand returns the burst through a filter of some multiple of its occupied width.
func (r *Reader) keyedBand(widths float64) baseband {
	s := r.spectrum
	return s.lowPass(s.occupied.Middle(), widths*s.width(), keyedRoll, keyedOversampling)
}

// envelope returns the magnitudes of x.
func (r *Reader) envelope(x []complex64) []float32 {
	for i, v := range x {
		r.waveform[i] = float32(math.Sqrt(float64(dsp.Power(v))))
	}
	return r.waveform[:len(x)]
}

// ripple returns the deviation of the envelope, as a share of its mean, less what the
// noise accounts for. It leaves out the ends, where the envelope ramps.
func (r *Reader) ripple(band baseband) float64 {
	x := band.inside()
	x = x[len(x)/16 : len(x)-len(x)/16]
	sum, energy, _ := vec.Moments(r.envelope(x))
	mean := real(sum) / float64(len(x))
	variance := energy/float64(len(x)) - mean*mean - band.noise/2
	return math.Sqrt(max(variance, 0)) / mean
}

// isSweep reports whether the frequency moves steadily through the burst. Its product with
// itself at a delay is then a tone.
func (r *Reader) isSweep(band baseband) bool {
	x := band.inside()
	delay := len(x) / 4
	product := r.series[:min(len(x)-delay, maxSeries)]
	vec.Conjugate(product, x[:len(product)])
	vec.Product(product, product, x[delay:])
	frequency, power := r.periodogram.Peak(0.5, product)
	n := float64(len(product))
	return math.Abs(frequency)*n > 2 && power > sweepShare*n*vec.Dot(product, product)
}

// readOOK reads the envelope. If that is not clear and the carrier is steady from pulse to
// pulse, it reads the burst coherently too, which takes off echoes and some noise.
func (r *Reader) readOOK() {
	s := r.spectrum
	reading := r.detectEnvelope(s.occupied.Middle(), 1.2*s.width())
	if !r.best.isClear() && reading.Margin > chanceMargin && s.isAroundCarrier(reading) {
		// A filter that is matched to the rate passes less noise.
		reading = r.detectEnvelope(reading.Center, 1.1*reading.SymbolRate)
	}
	if r.best.Margin < 2*clearMargin && s.mayHaveCarrier() {
		reading = r.linear.readOnOff(s, reading)
		if reading.Locked && s.isAroundCarrier(reading) {
			r.consider(reading)
		}
	}
}

// isAroundCarrier reports whether most of the power is in the band of a reading as OOK.
// Through a narrow filter, each tone of FSK is OOK too.
func (s *spectrum) isAroundCarrier(ook Reading) bool {
	width := 1.2 * ook.SymbolRate
	return (s.mean(ook.Center, width)-s.noise)*width > ookShare*s.power
}

// detectEnvelope reads the envelope through a filter with a centre and a width.
func (r *Reader) detectEnvelope(centre, width float64) Reading {
	s := r.spectrum
	band := s.lowPass(centre, width, keyedRoll, keyedOversampling)
	reading, levels := r.keyed.read(r.envelope(band.x), band.from, band.to, survey.OOK, width/band.scale)
	reading = band.rescale(reading)
	reading.Center = s.occupied.Middle()
	if s.hasCarrier() {
		reading.Center = s.line.Frequency
	}
	// The envelope of PSK dips at its transitions too, but does not stay off.
	reading.dependent = levels.Low > levels.High/3
	if !reading.dependent || s.hasCarrier() {
		// With no carrier, it may be the envelope that an echo gives to BPSK or to FSK.
		reading.dependent = reading.dependent || !s.mayHaveCarrier()
		r.consider(reading)
	}
	return reading
}

// readFSK reads the frequency: as it is, and if that is not clear, with echoes taken off.
func (r *Reader) readFSK() {
	r.discriminate(r.keyedBand(1.3))
	if !r.best.isClear() {
		r.discriminate(r.flatten(r.keyedBand(1.3)))
	}
}

// suspectEchoedFSK looks again at a burst that was read as another kind, and less clearly than
// its noise allows. An echo weakens one tone of FSK, which then passes for OOK or for PSK.
// Only FSK has a steady envelope once the echo is taken off.
func (r *Reader) suspectEchoedFSK() {
	best := &r.best
	if !best.Locked || best.Kind == survey.FM || r.spectrum.shortfall(*best) < maxShortfall/2 {
		return
	}
	if band := r.flatten(r.keyedBand(1.3)); r.ripple(band) < steadyRipple {
		best.dependent = true
		r.discriminate(band)
	}
}

// discriminate reads the frequency of a baseband.
func (r *Reader) discriminate(band baseband) {
	if !(r.ripple(band) < maxRipple) {
		return
	}
	band.from, band.to = r.halfAmplitude(band)
	frequency := r.waveform[:len(band.x)]
	dsp.Discriminate(frequency, 1, band.x, band.x[0], 1)
	// Where noise or an echo takes the signal round the origin, the frequency leaps beyond the band.
	limit := float32(r.spectrum.width() / band.scale)
	for i, v := range frequency {
		frequency[i] = vec.Clamp(v, -limit, limit)
	}
	reading, levels := r.keyed.read(frequency, band.from, band.to, survey.FM, r.spectrum.width()/band.scale)
	reading.Center = band.centre + (levels.Low+levels.High)/2*band.scale
	reading = band.rescale(reading)
	isNarrow := (levels.High-levels.Low)*band.scale < maxMSKShift*reading.SymbolRate
	if reading.Locked && reading.Alphabet == constellation.PAM2 && isNarrow && r.spectrum.isOffCentre(reading) {
		reading.dependent = true
	}
	r.consider(reading)
}

// halfAmplitude returns where a steady envelope first and last has half of its usual size.
func (r *Reader) halfAmplitude(band baseband) (from, to float64) {
	x := band.inside()
	threshold := float32(vec.Dot(x, x) / float64(len(x)) / 4)
	first, last := 0, len(x)-1
	for first < last && dsp.Power(x[first]) < threshold {
		first++
	}
	for last > first && dsp.Power(x[last]) < threshold {
		last--
	}
	return math.Floor(band.from) + float64(first), math.Floor(band.from) + float64(last+1)
}

// flatten filters a baseband, in place, so that its envelope is as steady as it can be.
// That takes the echoes off FSK.
func (r *Reader) flatten(band baseband) baseband {
	const lead = echoTaps / 4 // taps that meet later samples than the main one does
	spacing := max(int(0.75*band.scale/r.spectrum.width()), 1)
	from := max(int(band.from), (echoTaps-lead)*spacing)
	to := min(int(band.to), len(band.x)-lead*spacing)
	if to-from < 4*echoTaps*spacing || to-from > maxSeries {
		return band
	}
	columns := r.columns[:0]
	for tap := range echoTaps {
		columns = append(columns, band.x[from+(lead-tap)*spacing:])
	}
	var weights [echoTaps]complex64
	weights[lead] = 1
	output := r.spectrum.work[:to-from]
	r.solver.Factorize(columns, 0, len(output))
	r.constantModulus(output, columns, weights[:], 0, len(output))
	copy(band.x[from:], output)
	return band
}

// rescale returns a reading of the baseband in the burst's own samples.
func (b baseband) rescale(r Reading) Reading {
	r.Start /= b.scale
	r.End /= b.scale
	r.SymbolRate *= b.scale
	return r
}
