package burst

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

const (
	maxCells  = 1 << 15 // of an envelope
	maxPulses = 1 << 12 // in it
)

// An envelope is the power in one channel, cell by cell, in which pulses are found.
type envelope struct {
	power    []float32
	integral dsp.Integral
	start    int64   // the sample at which the first cell is
	cellLen  int64   // samples
	noise    float64 // power
	looks    float64 // independent values of the noise in a cell

	pulses  []span
	lengths []int64
}

func newEnvelope() *envelope {
	return &envelope{
		power:    make([]float32, maxCells),
		integral: make(dsp.Integral, maxCells+1),
		pulses:   make([]span, maxPulses),
		lengths:  make([]int64, maxPulses),
	}
}

// measure takes the envelope of a channel in a span.
func (e *envelope) measure(h *history, when span, c channel) {
	const noiseWidth = 1.2 // of the tuner's filter, over the band that it passes
	e.power, e.cellLen = h.envelope(e.power, when, c.Band)
	e.integral = dsp.Integrate(e.integral, e.power)
	e.start = when.from
	e.noise = c.noise * min(noiseWidth*width(c.Band), 1)
	e.looks = float64(e.cellLen) * width(c.Band)
}

// cells returns the range of cells in a span.
func (e *envelope) cells(when span) (from, to int) {
	return int(max(when.from-e.start, 0) / e.cellLen), min(int((when.to-e.start)/e.cellLen), len(e.power))
}

// mean returns the mean power in a span.
func (e *envelope) mean(when span) float64 {
	from := float64(when.from-e.start)/float64(e.cellLen) + 0.5
	return e.integral.Mean(from, from+float64(when.len())/float64(e.cellLen))
}

// levels returns the power of the stretch of a span that is least likely to be noise, and
// the background against which it is to be told. It reports whether there is such a stretch.
func (e *envelope) levels(when span) (on, off float64, ok bool) {
	from, to := e.cells(when)
	shortest := int(math.Ceil(4 / e.looks))
	best, quietest := minEvidence, math.Inf(1)
	for n := shortest; n <= to-from; n *= 2 {
		highest := 0.0
		for at := from; at+n <= to; at += (n + 1) / 2 {
			mean := (e.integral[at+n] - e.integral[at]) / float64(n)
			highest = max(highest, mean)
			if n == 8*shortest {
				quietest = min(quietest, mean)
			}
		}
		ratio := highest / e.noise
		if evidence := float64(n) * e.looks * (ratio - 1 - math.Log(ratio)); ratio > 1.5 && evidence > best {
			best, on = evidence, highest
		}
	}
	// The background is above the noise under a neighbour's skirt. A stretch that is never
	// much quieter than the burst has none to show.
	off = max(e.noise, on/skirtRatio)
	if quietest < on/20 {
		off = max(off, 1.5*quietest)
	}
	return on, off, on > 0
}

// findPulses returns the stretches of a span in which the power is on. They are the likeliest
// path through two states, each with exponential noise, with a penalty for each switch.
func (e *envelope) findPulses(when span, on, off float64) []span {
	slope, cost := e.looks*(1/off-1/on), e.looks*math.Log(on/off)
	pulses := e.pulses[:0]
	from, to := e.cells(when)
	isOn, edge, start := false, from, from
	lead := 0.0 // of the other state since the edge, where it would have taken over
	for i := from; i < to; i++ {
		gain := slope*float64(e.power[i]) - cost
		if isOn {
			gain = -gain
		}
		lead += gain
		if lead <= 0 {
			lead, edge = 0, i+1
		} else if lead > 2*switchPenalty {
			if isOn {
				pulses = e.appendPulse(pulses, start, edge)
			}
			isOn, start = !isOn, edge
			lead, edge = 0, i+1
		}
	}
	if isOn {
		pulses = e.appendPulse(pulses, start, edge)
	}
	return pulses
}

// appendPulse adds a range of cells to pulses, or to the last of them if they are full.
func (e *envelope) appendPulse(pulses []span, from, to int) []span {
	pulse := span{e.start + int64(from)*e.cellLen - e.cellLen/2, e.start + int64(to)*e.cellLen - e.cellLen/2}
	if len(pulses) == cap(pulses) {
		pulses[len(pulses)-1].to = pulse.to
		return pulses
	}
	return append(pulses, pulse)
}

// withoutWeak removes the pulses whose power is below a least one. Neighbours of like power
// may be one burst, so they stay or go together, as the strongest of them does.
func (e *envelope) withoutWeak(pulses []span, least float64) []span {
	const alike = 4 // ratio of powers
	kept := pulses[:0]
	for len(pulses) > 0 {
		n, strongest := 1, e.mean(pulses[0])
		for ; n < len(pulses); n++ {
			power := e.mean(pulses[n])
			if power > alike*strongest || strongest > alike*power {
				break
			}
			strongest = max(strongest, power)
		}
		if strongest >= least {
			kept = append(kept, pulses[:n]...)
		}
		pulses = pulses[n:]
	}
	return kept
}

// longestPause returns the longest silence that can be inside a burst with these pulses, in a channel.
func (e *envelope) longestPause(pulses []span, c channel) int64 {
	// A pulse that the envelope ends in may be longer than it seems.
	if last := len(pulses) - 1; last > 0 && pulses[last].to >= e.start+int64(len(e.power)-1)*e.cellLen {
		pulses = pulses[:last]
	}
	pause := int64(pauseWidths / width(c.Band))
	lengths := e.lengths[:0]
	for _, pulse := range pulses {
		lengths = append(lengths, pulse.len())
	}
	slices.Sort(lengths)
	short := lengths[len(lengths)/4]
	if float64(short)*c.spread >= plainPulse {
		return min(pause, maxPause)
	}
	// In noise the pulses of OOK run together, and the gaps between them are the better measure.
	if len(pulses) > 2 {
		gaps := lengths[:0]
		for i := 1; i < len(pulses); i++ {
			gaps = append(gaps, pulses[i].from-pulses[i-1].to)
		}
		slices.Sort(gaps)
		short = min(short, gaps[len(gaps)/2])
	}
	return min(max(pause, pausePulses*short), maxPause)
}

// nextTrain splits pulses after the first of them that is followed by more than a pause.
// The train is nil if there are none.
func nextTrain(pulses []span, pause int64) (train, rest []span) {
	if len(pulses) == 0 {
		return nil, nil
	}
	n := 1
	for n < len(pulses) && pulses[n].from-pulses[n-1].to <= pause {
		n++
	}
	return pulses[:n], pulses[n:]
}

// separation says how likely two neighbouring pulses are to be of different bursts, in samples.
// It is the silence between them, and part of the longer pulse: one that is far longer than any
// silence of OOK is a packet by itself, however closely it is followed. A silence that is no
// longer than dip separates nothing, as the envelope of PSK has those.
func separation(a, b span, dip int64) int64 {
	if b.from-a.to <= dip {
		return 0
	}
	return b.from - a.to + max(a.len(), b.len())/4
}

// widestSeparation returns the greatest separation in a train.
func widestSeparation(train []span, dip int64) (widest int64) {
	for i := 1; i < len(train); i++ {
		widest = max(widest, separation(train[i-1], train[i], dip))
	}
	return widest
}

// nextPart splits a train after the first pulse whose separation from the next is above a limit.
// The part is nil if the train is empty.
func nextPart(train []span, dip, limit int64) (part, rest []span) {
	if len(train) == 0 {
		return nil, nil
	}
	n := 1
	for n < len(train) && separation(train[n-1], train[n], dip) <= limit {
		n++
	}
	return train[:n], train[n:]
}

// extent returns the span from the first pulse of a train to its last.
func extent(train []span) span { return span{train[0].from, train[len(train)-1].to} }
