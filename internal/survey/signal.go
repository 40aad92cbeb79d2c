package survey

import (
	"cmp"
	"fmt"
	"math"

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
	OOK
)

// String returns "baseband", "linear", "oqpsk", "fm" or "ook".
func (k Kind) String() string {
	if k < Baseband || k > OOK {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return [...]string{"baseband", "linear", "oqpsk", "fm", "ook"}[k]
}

// A Signal is a train of symbols. Package frontend describes the fields.
type Signal struct {
	Kind                           Kind
	Center, Width, SymbolRate, SNR float64
	Pi4                            bool
}

// A Finding is a signal, with the evidence for it.
type Finding struct {
	Signal
	Input    int  // the channel in which it was seen
	Passed   bool // a plain receiver reads symbols in it
	Sure     bool // it has passed, or its lines leave no doubt
	Measured bool // its centre is from the carrier's own line
	Symmetry int  // the power of the signal that has that line, if it has also passed; otherwise 0
	Window   int  // symbols that it took to show that line, or 0

	nats     float64 // by which its trial's symbols made the input likelier
	gain     float64 // those nats, for each symbol that gained
	evidence float64 // those nats, and what its envelope adds
	span     float64 // input samples that were tried

	task      int // of the survey, which made it
	power     float64
	margin    float64 // of its line, or 0 if only a carrier shows
	coherence float64 // of its skirts, for PSK and QAM
	kurtosis  float64 // of its band, for FSK
}

// setTrial takes the result of a trial on a stretch.
func (f *Finding) setTrial(t *trial, stretch *extractor) {
	total := &t.total
	f.Passed = total.nats >= minRunNats+chanceNats*float64(len(t.samples))/t.sps
	f.nats, f.gain = total.nats, total.mean(total.nats)
	f.evidence, f.span = total.nats+max(total.envelope, 0), float64(len(t.samples)+1)*stretch.ratio
	f.power = total.mean(total.energy) * stretch.peak * stretch.peak
}

// Decisive reports whether its trial has read many symbols with an open eye, so that no
// other reading is to be expected. One sideband of BPSK is FSK with an unsteady envelope.
func (f Finding) Decisive() bool {
	return f.nats >= decisiveNats && f.gain >= decisiveGain && f.kurtosis < decisiveKurtosis
}

// Plain reports whether its lines alone show what it is: a line at the rate that is far
// above what a spur gives, or else one with coherent skirts and a carrier.
func (f Finding) Plain() bool { return f.Sure && (f.margin >= combMargin || f.Measured) }

// SameRate reports whether two findings have the same symbol rate, as far as a clock can tell.
func (f Finding) SameRate(o Finding) bool { return sameRate(f.SymbolRate, o.SymbolRate) }

// add keeps a reading of about some width, if it is credible.
func (s *Survey) add(f Finding, width float64) {
	r := s.request
	f.Center, f.Input, f.task = dsp.Wrap(f.Center), s.input, s.task
	s.work += 12 * len(s.spectrum.power)
	inSpectrum := s.measureExtent(&f, width)
	mirrored := !r.Complex && f.Kind != Baseband && unmirrored(f.Center) < coreWidth*f.SymbolRate
	credible := f.Passed || inSpectrum && s.suitsItsKind(f)
	if credible && !mirrored && r.Searched().Holds(f.Center) && !s.isJitter(f) && s.room > 0 {
		s.room--
		s.readings = append(s.readings, f)
	}
}

// isJitter reports whether the input is a periodic waveform, and a finding on a carrier may be
// only the jitter of its edges: the finding is weak, or its rate is a multiple of their frequency.
func (s *Survey) isJitter(f Finding) bool {
	if f.Kind == Baseband || patternPower*f.power > sumOf(s.spectrum.raw)/float64(len(s.spectrum.raw)) { // as the tones of wide FSK are its own
		return false
	}
	spacing := s.spectrum.harmonicSpacing(s.request.Complex)
	multiple := math.Round(f.SymbolRate / spacing)
	isMultiple := multiple >= 1 && math.Abs(f.SymbolRate/multiple-spacing) < 1/float64(len(s.spectrum.raw))
	return spacing > 0 && (isMultiple || f.margin < ampleMargin && f.gain < decisiveGain)
}

// suitsItsKind reports whether a finding that has only its lines is credible, where any
// kind would do: every detector makes lines out of every other kind of signal.
func (s *Survey) suitsItsKind(f Finding) bool {
	switch r := s.request; {
	case f.margin > 0 && f.margin < 1:
		return false
	case f.Kind == Baseband && !r.Complex: // whose line comes from about half its rate
		return s.spectrum.mean(0.4*f.SymbolRate, 0.2*f.SymbolRate) > minEdgeShare*s.spectrum.mean(0, f.SymbolRate) && (!r.AnyKind || f.SNR > minSNR)
	case !r.AnyKind:
		return true
	case f.Kind == OOK, f.Kind == FM && f.kurtosis > steadyKurtosis, f.SNR <= minSNR:
		return false
	default:
		return r.Complex || s.isPassband(f)
	}
}

// measureExtent sets a finding's width, within any that it has, and its power and SNR.
// It reports false if the spectrum
// does not hold such a signal: a line may also come from part of a wider one.
func (s *Survey) measureExtent(f *Finding, width float64) bool {
	within, reach := dsp.Band{Low: -1, High: 1}, linearReach
	if !s.request.Complex && f.Kind != Baseband {
		within = s.request.Whole()
	}
	if f.isKeyed() {
		reach = fmReach
	}
	whole, floor := s.spectrum.extent(f.Center, width, reach, within)
	if !s.request.Complex && f.isKeyed() {
		whole = min(whole, unmirrored(f.Center), cmp.Or(f.Width, 1))
	}
	f.Width = vec.Clamp(whole, f.SymbolRate, 1)
	power := max(s.spectrum.mean(f.Center, f.Width)-floor, tiny) * f.Width
	f.SNR = max(10*math.Log10(power/(floor*f.SymbolRate)), minSNR)
	if !f.Passed { // A trial has measured it where the signal is, which matters for a burst.
		f.power = power
	}
	weaker := min(s.spectrum.typical(f.Center-width/4, width/2), s.spectrum.typical(f.Center+width/4, width/2))
	return !s.request.Complex && f.Kind == Baseband || weaker >= edgeLevel*floor
}

// isPassband reports whether a finding in a real input has less power below it than in
// it. Otherwise it is a side lobe of a baseband signal.
func (s *Survey) isPassband(f Finding) bool {
	below := f.Center - f.SymbolRate/2
	return below > 0 && f.Center > f.Width/3 && s.spectrum.mean(f.Center, f.SymbolRate) > edgeLevel*s.spectrum.mean(below/2, below)
}
