package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Kind says how symbols are carried. Package frontend describes each.
type Kind int

// The kinds of signal.
const (
	Baseband Kind = iota
	Linear
	OQPSK
	FM
)

// String returns "baseband", "linear", "oqpsk" or "fm".
func (k Kind) String() string {
	if k < Baseband || k > FM {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return [...]string{"baseband", "linear", "oqpsk", "fm"}[k]
}

// A Signal is a train of symbols. Package frontend describes the fields.
type Signal struct {
	Kind                           Kind
	Center, Width, SymbolRate, SNR float64
}

// A Finding is a signal, with the evidence for it.
type Finding struct {
	Signal
	Input    int  // the channel in which it was seen
	Sure     bool // it is beyond doubt
	Measured bool // its centre is from the carrier's own line
	Window   int  // symbols that it took to show that line, or 0

	power    float64
	margin   float64 // of its line
	quality  float64 // by which it is chosen from others in the same place, or 0 if it has no line
	kurtosis float64 // of its band
}

// MayBeHarmonic reports whether its line could be the only one of a comb to show yet.
func (f Finding) MayBeHarmonic() bool {
	return (f.Kind == FM || f.Kind == Baseband) && f.margin < combMargin
}

// SameRate reports whether two findings have the same symbol rate, as far as a clock can tell.
func (f Finding) SameRate(o Finding) bool { return sameRate(f.SymbolRate, o.SymbolRate) }

// add lists a finding of about some width, unless a better one is in its place.
func (s *Survey) add(f Finding, width float64) {
	r := s.request
	f.Center, f.Input = dsp.Wrap(f.Center), s.input
	s.work += 8 * len(s.spectrum.power)
	if !r.Searched().Holds(f.Center) || !s.measureExtent(&f, width) {
		return
	}
	if r.AnyKind && (!r.Complex && f.Kind != Baseband && !s.isPassband(f) || f.kurtosis > maxFMKurtosis || f.SNR <= minSNR) {
		return
	}
	for i, old := range s.found {
		if old.Kind != f.Kind || !f.overlaps(old) {
			continue
		}
		if f.SameRate(old) {
			f.margin = max(f.margin, old.margin)
			s.found[i].margin = f.margin
		}
		if !f.Beats(old) {
			return
		}
	}
	s.found = slices.DeleteFunc(s.found, func(old Finding) bool { return old.Kind == f.Kind && f.overlaps(old) })
	if len(s.found) < cap(s.found) {
		s.found = append(s.found, f)
	}
}

// measureExtent sets a finding's width, power and SNR. It reports false if the spectrum
// does not hold such a signal: a line may also come from part of a wider one.
func (s *Survey) measureExtent(f *Finding, width float64) bool {
	within, reach := dsp.Band{Low: -1, High: 1}, linearReach
	if !s.request.Complex && f.Kind != Baseband {
		within = s.request.Whole()
	}
	if f.Kind == FM {
		reach = fmReach
	}
	whole, floor := s.spectrum.extent(f.Center, width, reach, within)
	f.Width = vec.Clamp(whole, f.SymbolRate, 1)
	f.power = max(s.spectrum.mean(f.Center, f.Width)-floor, tiny) * f.Width
	f.SNR = max(10*math.Log10(f.power/(floor*f.SymbolRate)), minSNR)
	weaker := min(s.spectrum.typical(f.Center-width/4, width/2), s.spectrum.typical(f.Center+width/4, width/2))
	return !s.request.Complex && f.Kind == Baseband || weaker >= edgeLevel*floor
}

// isPassband reports whether a finding in a real input has less power below it than in
// it. Otherwise it is a side lobe of a baseband signal.
func (s *Survey) isPassband(f Finding) bool {
	below := f.Center - f.SymbolRate/2
	return below > 0 && f.Center > f.Width/3 && s.spectrum.mean(f.Center, f.SymbolRate) > edgeLevel*s.spectrum.mean(below/2, below)
}

// overlaps reports whether two findings are too close to be separate signals.
func (f Finding) overlaps(o Finding) bool {
	away := math.Abs(dsp.Wrap(f.Center - o.Center))
	if (f.Kind == FM) != (o.Kind == FM) && f.SameRate(o) { // each tone of wide FSK is keyed on and off
		return away < max(f.Width, o.Width)/2
	}
	return away < (f.core()+o.core())/2
}

// core returns the width of the band that it cannot share with another signal.
func (f Finding) core() float64 {
	if f.Kind == FM {
		return max(f.Width/2, coreWidth*f.SymbolRate)
	}
	return coreWidth * f.SymbolRate
}

// Beats reports whether f is the better account of a signal.
func (f Finding) Beats(o Finding) bool {
	switch {
	case isHarmonic(o.SymbolRate, f.SymbolRate):
		return f.quality > harmonicShare*o.quality
	case isHarmonic(f.SymbolRate, o.SymbolRate):
		return o.quality <= harmonicShare*f.quality
	case !f.SameRate(o):
		return f.power*f.quality > o.power*o.quality
	case f.Measured != o.Measured:
		return f.Measured
	}
	return f.quality > o.quality
}

// likelier reports whether f explains a band better than a finding of an earlier kind.
func (f Finding) likelier(o Finding) bool {
	if f.Kind == Baseband {
		return f.power >= patternPower*o.power
	}
	if f.power > patternPower*o.power || o.power > patternPower*f.power {
		return f.power > o.power // the other is a pattern in it
	}
	return f.Kind == FM && f.kurtosis < steadyKurtosis && (o.Kind != Linear || !o.Measured || o.quality < ampleCoherence)
}

// isSideLobe reports whether f is one of a like pair on either side of a much
// stronger finding with its rate, as square pulses have.
func (f Finding) isSideLobe(all []Finding) bool {
	return slices.ContainsFunc(all, func(main Finding) bool {
		return f.SameRate(main) && main.power > patternPower*f.power && slices.ContainsFunc(all, func(twin Finding) bool {
			return f.SameRate(twin) && math.Abs(dsp.Wrap(f.Center+twin.Center-2*main.Center)) < f.SymbolRate/2 && max(f.power/twin.power, twin.power/f.power) < patternPower
		})
	})
}

// rank settles between kinds, and puts the wanted signal first.
func (s *Survey) rank() {
	r := s.request
	slices.SortStableFunc(s.found, func(a, b Finding) int { return cmp.Compare((a.Kind+3)%4, (b.Kind+3)%4) })
	kept := s.found[:0]
	for _, f := range s.found {
		rival := func(o Finding) bool { return o.Kind != f.Kind && (f.Kind == Baseband || f.overlaps(o)) }
		// Hum and buzz have lines too, but are less coherent than symbols.
		f.Sure = f.margin >= ampleMargin && (f.Kind != Linear || f.quality >= ampleCoherence || r.Rate != 0)
		if !slices.ContainsFunc(kept, func(o Finding) bool { return rival(o) && !f.likelier(o) }) {
			kept = append(slices.DeleteFunc(kept, rival), f)
		}
	}
	var all [maxFindings]Finding
	n := copy(all[:], kept)
	s.found = slices.DeleteFunc(kept, func(f Finding) bool { return f.isSideLobe(all[:n]) })
	slices.SortStableFunc(s.found, func(a, b Finding) int {
		if r.HasCenter || r.Kind == Baseband && !r.AnyKind {
			return cmp.Compare(math.Abs(dsp.Wrap(a.Center-r.Center)), math.Abs(dsp.Wrap(b.Center-r.Center)))
		}
		if (a.quality > 0) != (b.quality > 0) { // one has only a carrier, and may have another rate
			return cmp.Compare(b.quality, a.quality)
		}
		return cmp.Compare(b.power, a.power)
	})
}
