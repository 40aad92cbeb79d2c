package demod

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// readOnOff reads OOK coherently: as BPSK with a carrier added, which the equalizer takes
// off. It tries the clock of a reading of the envelope, and then those of the lines.
func (l *linearReader) readOnOff(s *spectrum, envelope Reading) Reading {
	if envelope.Margin > chanceMargin {
		line := symbolLine{rate: envelope.SymbolRate, peak: envelope.Start + 0.5/envelope.SymbolRate}
		if reading := l.readOnOffAt(s, line); reading.isClear() || envelope.Locked {
			return reading
		}
	}
	var found [rateTries]symbolLine
	_, width := s.outline(s.window, s.typicalDensity())
	for _, line := range l.symbolLines(found[:0], s, s.line.Frequency, width) {
		if reading := l.readOnOffAt(s, line); reading.isClear() {
			return reading
		}
	}
	return Reading{}
}

func (l *linearReader) readOnOffAt(s *spectrum, line symbolLine) Reading {
	l.tune(s, s.line.Frequency, line)
	from, to := overhang+1, l.symbols-overhang-2
	if to-from < MinSymbols {
		return Reading{}
	}
	for _, late := range [...]int{0, -1} { // an echo makes the envelope's clock late
		l.beginOnOff(l.column(late), from, to)
		l.refit(&l.now, shape{reach: blindReach, offset: true})
		l.refine(&l.now)
		if l.best.margin >= clearMargin {
			break
		}
	}
	if slower, ok := l.slowerLine(); ok {
		return l.readOnOffAt(s, slower)
	}
	return l.onOffReading()
}

// onOffReading returns the best trial as OOK whose "on" is label 1, or no reading if it cannot be that.
func (l *linearReader) onOffReading() Reading {
	t := &l.best
	if !t.locked {
		return Reading{}
	}
	// Silence reads as "off", so the burst is from the first "on" to the last.
	for t.from < t.to-1 && t.labels[t.from] == 0 {
		t.from++
	}
	for t.to > t.from+1 && t.labels[t.to-1] == 0 {
		t.to--
	}
	if !isOneWord(t.labels[t.from:t.to]) || !l.isOffSilent() {
		return Reading{}
	}
	reading := l.reading(t)
	reading.Kind, reading.Alphabet, reading.dependent = survey.OOK, constellation.PAM2, false
	return reading
}

// beginOnOff starts the present trial from samples at the symbols, whose mean is the carrier.
func (l *linearReader) beginOnOff(samples []complex64, from, to int) {
	t := &l.now
	t.resize(l.symbols)
	t.alphabet, t.from, t.to = constellation.BPSK, from, to
	t.carrier = t.carrier[:l.symbols]

	// The line was found to the nearest bin only.
	t.sweep = dsp.Sweep{Frequency: dsp.Refine(0, samples[from:to])}
	dsp.Shift(t.soft, samples[:l.symbols], 0, -t.sweep.Frequency)
	sum, _, _ := vec.Moments(t.soft[from:to])
	for k := range t.carrier {
		t.carrier[k] = complex64(dsp.Phasor(dsp.Turns(sum)))
	}
	dsp.Shift(t.carrier, t.carrier, 0, t.sweep.Frequency)
	t.derotate(samples)
	sum, _, _ = vec.Moments(t.soft[from:to])
	mean := float32(real(sum)) / float32(to-from)
	vec.Normalize(t.soft, t.soft, complex(mean, 0), 1/mean)
	t.decide()
}

// isOffSilent reports whether the best trial's "off" has much less power than its "on".
// That is not so of BPSK, which the same fit reads.
func (l *linearReader) isOffSilent() bool {
	t := &l.best
	var power, count [2]float32
	for k := t.from + 1; k < t.to-1; k++ {
		// An "off" beside an "on" holds its echo.
		if label := t.labels[k]; label == 1 || t.labels[k-1]+t.labels[k+1] == 0 {
			power[label] += dsp.Power(l.halves[0][gridPad+k])
			count[label]++
		}
	}
	return count[0] > 0 && power[0]/count[0] < power[1]/count[1]/2
}

// silentLabel returns the label of a BPSK trial in whose runs nothing is received, if it has one.
// Feedback can make such a trial out of OOK. The two points of true BPSK have the same power.
func (l *linearReader) silentLabel(t *linearTrial) (label uint8, ok bool) {
	const ratio = 3 // the least between the two powers
	var power, count [2]float32
	for k := t.from + 2; k < t.to-1; k++ {
		ones := t.labels[k-2] + t.labels[k-1] + t.labels[k] + t.labels[k+1]
		if ones%4 == 0 { // All four are alike, so no echo of the other label is left.
			power[t.labels[k]] += dsp.Power(l.halves[0][gridPad+k])
			count[t.labels[k]]++
		}
	}
	zero, one := power[0]*count[1], power[1]*count[0]
	if one < zero {
		return 1, ratio*one < zero
	}
	return 0, ratio*zero < one
}

// rereadAsOnOff reads OOK, starting from a best trial of BPSK that has a label for "off".
func (l *linearReader) rereadAsOnOff(s *spectrum, off uint8) Reading {
	t := &l.now
	t.set(&l.best)
	if off == 1 {
		vec.Scale(t.soft, -1)
		t.decide()
	}
	l.best.margin, l.best.locked = 0, false
	l.refit(t, shape{reach: blindReach, offset: true, wander: t.shape.wander})
	l.refine(t)
	reading := l.onOffReading()
	reading.Locked = reading.Locked && s.isAroundCarrier(reading)
	return reading
}

// isOneWord reports whether labels of OOK can be of one sender. A long silence parts two bursts,
// and a long "on" is another sender's FSK.
func isOneWord(labels []uint8) bool {
	longest := [...]int{maxSilence, maxPulse}
	run := 0
	for i, label := range labels {
		run++
		if i > 0 && label != labels[i-1] {
			run = 1
		}
		if run > longest[label] {
			return false
		}
	}
	return true
}
