package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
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
// decides that. A trial has no equalizer, so where both eyes are closed the lines decide.
func (f Finding) beats(o Finding) bool {
	sameSignal := f.isSameSignal(o)
	switch {
	case f.Passed != o.Passed:
		return f.Passed && !f.isShadowOf(o) || o.Passed && o.isShadowOf(f)
	case sameSignal && f.Measured != o.Measured:
		return f.Measured
	case f.Passed:
		return f.likelihood(o) > o.likelihood(f)
	case apart(f.power, o.power, patternPower):
		return f.power > o.power
	case f.Kind != o.Kind:
		return closedEyeOrder[f.Kind] < closedEyeOrder[o.Kind]
	case f.Kind == Linear && !sameSignal:
		return f.coherence > o.coherence
	}
	return f.margin > o.margin
}

// isSameSignal reports whether two rivals differ only in the band that they were seen in.
func (f Finding) isSameSignal(o Finding) bool {
	return f.Kind == o.Kind && f.SameRate(o) && !apart(f.power, o.power, patternPower)
}

// apart reports whether either of two values is more than a factor times the other.
func apart(a, b, factor float64) bool { return a > factor*b || b > factor*a }

// Supersedes reports whether f is a better reading than one from an earlier look. That took
// other samples, so the evidence counts whole, and not for each sample.
func (f Finding) Supersedes(o Finding) bool {
	if f.Sure != o.Sure {
		return f.Sure
	}
	f.span = o.span
	return f.beats(o)
}

// likelihood returns the nats a sample that f has shown, as they count against a rival's.
func (f Finding) likelihood(rival Finding) float64 {
	// A side lobe or an image has the same symbols, but accounts for little of the power.
	weight := min(2*f.power/rival.power, 1) / f.span
	switch {
	case f.Kind == rival.Kind && isHarmonic(f.SymbolRate, rival.SymbolRate): // A pulse-width code is read at its shortest pulse.
		return weight * f.nats * tieWeight
	case f.Kind == rival.Kind: // and so their envelopes are the same
		return weight * f.nats
	case f.Kind == Baseband && f.SameRate(rival): // Either sideband can be read alone.
		weight *= tieWeight * tieWeight
	case f.Kind == OQPSK: // MSK and BPSK can be read as offset QPSK too.
		weight /= tieWeight
	}
	// A waveform that is made of a few pieces also has levels at the rate of their parts.
	return weight * f.evidence * min(rival.SymbolRate/f.SymbolRate, 1)
}

// isShadowOf reports whether f has passed its trial only narrowly, where the lines of
// another show PSK or QAM beyond doubt. Any detector finds some levels in such a signal,
// even when the channel has closed its own eye.
func (f Finding) isShadowOf(o Finding) bool {
	return f.Kind != Linear && f.gain < decisiveGain && patternPower*o.power > f.power && (f.Kind != FM || f.kurtosis > steadyKurtosis) &&
		o.Kind == Linear && o.margin >= combMargin && o.coherence >= 2*ampleCoherence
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

// pool gives a reading the best that any reading of the same signal has shown: the clearest
// line, and the place that the most coherent skirts give. A band that cuts off part of a skirt
// misplaces the centre, and yet may open the eye.
func (s *Survey) pool(f Finding) Finding {
	for _, o := range s.readings {
		if !f.isSameSignal(o) || !f.Rivals(o) {
			continue
		}
		f.margin = max(f.margin, o.margin)
		if o.coherence > cutSkirt*f.coherence {
			f.Signal, f.coherence = o.Signal, o.coherence
			f.Measured, f.Symmetry, f.Window = o.Measured, o.Symmetry, o.Window
		}
	}
	return f
}

// list adds a reading to the findings, unless they hold a better one of the same signal.
func (s *Survey) list(f Finding) {
	if slices.ContainsFunc(s.found, func(old Finding) bool { return f.Rivals(old) && !f.beats(old) }) {
		return
	}
	s.found = slices.DeleteFunc(s.found, f.Rivals)
	if len(s.found) < cap(s.found) {
		s.found = append(s.found, f)
	}
}

// choose finds the best reading of each signal, and puts the wanted signal first.
func (s *Survey) choose() {
	r := s.request
	s.found = s.found[:0]
	for _, f := range s.readings {
		s.list(s.pool(f))
	}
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
