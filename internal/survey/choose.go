package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

func (f Finding) isKeyed() bool { return f.Kind == FM || f.Kind == OOK }

// Rivals reports whether two findings are readings of one signal.
func (f Finding) Rivals(o Finding) bool {
	away := math.Abs(dsp.Wrap(f.Center - o.Center))
	switch {
	case f.Kind != o.Kind && (f.Kind == Baseband || o.Kind == Baseband): // whose spectrum has no upper edge
		return true
	case f.Passed && !o.Passed: // Lines alone may come from any part of a signal.
		return away < (max(f.Width, f.core())+o.core())/2
	case o.Passed && !f.Passed:
		return o.Rivals(f)
	case f.SameRate(o) && (f.isKeyed() || o.isKeyed()): // each tone of wide FSK is keyed on and off
		return away < max(f.Width, o.Width)
	}
	return away < (f.core()+o.core())/2
}

// core returns the width of the band that it cannot share with another signal.
func (f Finding) core() float64 {
	if f.isKeyed() {
		return max(f.Width/2, coreWidth*f.SymbolRate)
	}
	return coreWidth * f.SymbolRate
}

// beats reports whether f is the better reading of a signal. The likelihood of the input
// decides that. If both eyes are closed, it is the one with more power or a clearer line.
func (f Finding) beats(o Finding) bool {
	switch {
	case f.Passed && !o.Passed:
		return !f.isShadowOf(o)
	case o.Passed && !f.Passed:
		return o.isShadowOf(f)
	case f.Passed && (f.Kind != o.Kind || !f.SameRate(o) || f.Measured == o.Measured):
		return f.density*f.weight(o) > o.density*o.weight(f)
	case max(f.power/o.power, o.power/f.power) > patternPower:
		return f.power > o.power
	case f.Kind != o.Kind:
		return closedEyeOrder[f.Kind] < closedEyeOrder[o.Kind]
	case f.SameRate(o) && f.Measured != o.Measured:
		return f.Measured
	case f.Kind == Linear:
		return f.coherence > o.coherence
	}
	return f.margin > o.margin
}

// Supersedes is like beats for a finding from a later look, which took other samples.
func (f Finding) Supersedes(o Finding) bool {
	switch {
	case f.Passed && o.Passed:
		return f.nats*f.weight(o) > o.nats*o.weight(f)
	case f.Sure != o.Sure:
		return f.Sure
	case !f.Passed && !o.Passed && f.Kind == o.Kind && f.SameRate(o):
		return f.margin > o.margin
	}
	return f.beats(o)
}

// isShadowOf reports whether f has passed its trial only narrowly, where the lines of
// another show PSK or QAM beyond doubt. Any detector finds some levels in such a signal,
// even when the channel has closed its own eye.
func (f Finding) isShadowOf(o Finding) bool {
	return f.Kind != Linear && f.gain < decisiveGain && patternPower*o.power > f.power && (f.Kind != FM || f.kurtosis > steadyKurtosis) &&
		o.Kind == Linear && o.Measured && o.margin >= combMargin && o.coherence >= 2*ampleCoherence
}

// weight returns the factor by which a trial's gain counts against a rival's. A trial sees
// one sample of each symbol, so the weight stands for the rest of what a reading accounts for.
func (f Finding) weight(rival Finding) float64 {
	// A side lobe or an image has the same symbols, but little of the power.
	weight := min(patternPower*f.power/rival.power, 1)
	if f.Kind == rival.Kind {
		if isHarmonic(f.SymbolRate, rival.SymbolRate) { // A pulse-width code is read at its shortest pulse.
			weight *= simplerWeight / 2
		}
		return weight
	}
	// A waveform that is made of a few pieces also has levels at the rate of their parts.
	weight *= min(rival.SymbolRate/f.SymbolRate, 1)
	return weight * f.kindWeight(rival)
}

// kindWeight settles the signals that are truly of two kinds at once.
func (f Finding) kindWeight(rival Finding) float64 {
	switch {
	case f.hasFlatTops() && f.SymbolRate < 3*rival.SymbolRate: // Manchester code is also BPSK, and two tones.
		return simplerWeight * simplerWeight
	case f.Kind == Baseband && f.SameRate(rival): // Either sideband can be read alone.
		return simplerWeight
	case f.Kind == OQPSK: // MSK is offset QPSK too, and its bits are those of FSK.
		return 1 / (simplerWeight * simplerWeight)
	case f.isTonesOf(rival) && rival.hasFlatTops():
		return 1
	case f.isTonesOf(rival): // Tones that keep in step are also Manchester code.
		return simplerWeight
	case f.Kind == FM: // The envelope of FSK is steady between its symbols too.
		steadiness := (steadyKurtosis - 1) / max(f.kurtosis-1, tiny)
		return vec.Clamp(steadiness*steadiness, 1/simplerWeight, 2*simplerWeight)
	}
	return 1
}

// isTonesOf reports whether f is FSK whose half cycles are the symbols of another finding.
func (f Finding) isTonesOf(o Finding) bool {
	return f.Kind == FM && o.Kind == Baseband && sameRate(2*f.SymbolRate, o.SymbolRate)
}

// hasFlatTops reports whether a baseband signal's waveform is squarer than a sinusoid.
func (f Finding) hasFlatTops() bool {
	return f.Kind == Baseband && f.kurtosis > 0 && f.kurtosis < flatTopKurtosis
}

// closedEyeOrder ranks the kinds by how much it takes to be mistaken for each. FSK has
// shown a steady envelope, and BPSK has the lines of offset QPSK as well as its own.
var closedEyeOrder = [...]int{FM: 0, Linear: 1, OQPSK: 2, OOK: 3, Baseband: 4}

// HasSideLobe reports whether another finding has the same rate, and is as faint as the
// side lobes of square pulses would be at that distance. Those hold the same symbols.
func (f Finding) HasSideLobe(o Finding) bool {
	rates := math.Abs(dsp.Wrap(f.Center-o.Center)) / f.SymbolRate
	return f.SameRate(o) && rates > 1 && o.power*rates*rates < sideLobeLevel*f.power
}

// rank says which findings are sure, and puts the wanted one first.
func (s *Survey) rank() {
	r := s.request
	for i := range s.found {
		f := &s.found[i]
		// Hum and buzz have lines too, but are less coherent than symbols.
		f.Sure = f.Passed || f.margin >= ampleMargin && (f.Kind != Linear || f.coherence >= ampleCoherence || r.Rate != 0)
	}
	slices.SortStableFunc(s.found, func(a, b Finding) int {
		if r.HasCenter || r.Kind == Baseband && !r.AnyKind {
			return cmp.Compare(math.Abs(dsp.Wrap(a.Center-r.Center)), math.Abs(dsp.Wrap(b.Center-r.Center)))
		}
		if (a.margin > 0) != (b.margin > 0) { // one has only a carrier, and may have another rate
			return cmp.Compare(b.margin, a.margin)
		}
		return cmp.Compare(b.power, a.power)
	})
	if len(s.found) > 0 {
		first := s.found[0]
		s.found = slices.DeleteFunc(s.found, first.HasSideLobe)
	}
}
