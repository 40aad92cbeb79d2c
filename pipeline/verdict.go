package pipeline

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/trellis"
)

const (
	// notableShare is the least share of locked outputs that a verdict mentions: one
	// that does not round to 0 %.
	notableShare = 0.01
	// plainKurtosis is an excess that no filter of a few dozen taps wrings from noise.
	plainKurtosis = 2
	// minLinkStructure is the least entropy below that of noise, in nats, of a link whose alphabet
	// cannot be named. Clean symbols that are spread evenly over a line have 0.18.
	minLinkStructure = 0.05
)

// A Verdict says whether a source has been recovered and, if not, why.
type Verdict struct {
	// State is [equalizer.Locked] only if every stage that was asked for is locked.
	State equalizer.State
	// Equalizer is the state of the equalizer alone.
	Equalizer equalizer.State
	// Failed is the first stage that is not locked, and Cause says why.
	Failed Stage
	Cause  Cause
	// Entropy is the output's, in nats, less that of Gaussian noise of the same power.
	Entropy float64
	// Outputs counts the frames so far, and LockedOutputs those that were locked.
	Outputs, LockedOutputs int64
}

// Locked reports whether the state is [equalizer.Locked].
func (v Verdict) Locked() bool { return v.State == equalizer.Locked }

// LockedShare returns the share of the outputs that were locked.
func (v Verdict) LockedShare() float64 { return float64(v.LockedOutputs) / float64(max(v.Outputs, 1)) }

// evidence is all that a verdict rests on.
type evidence struct {
	// What was asked for.
	signal       Signal
	source       equalizer.Source
	hasReference bool
	offline      bool
	frozen       bool // a given filter is applied as it is

	// What the stages report.
	found                  bool // by the front end
	stages                 link.Status
	kurtosis               float64 // the output's excess, if impacts were asked for
	outputs, lockedOutputs int64

	// What the detector makes of the symbols.
	named     bool // they have an alphabet
	sequenced bool // a sequence detector reads them, whether or not the equalizer has opened the eye
	refuted   bool // the latest are not those of a source, whatever the equalizer says
	madeUp    bool // they are a short pattern, which the filter may have made of another
	pattern   trellis.Pattern
}

// add adds what has been found in the symbols of one output.
func (e *evidence) add(r reader, measured *gauged) {
	e.named = e.named || measured.reading.Alphabet != constellation.None
	e.sequenced = r.Sequenced()
	e.refuted = e.refuted || r.Refutes()
	e.madeUp = e.madeUp || measured.madeUp
	if pattern := r.Pattern(); pattern.Dependent {
		e.pattern = pattern
	}
}

// judge returns the verdict. Nothing else writes one.
func judge(e *evidence) Verdict {
	v := Verdict{Equalizer: e.stages.State, Entropy: e.stages.Entropy, Outputs: e.outputs, LockedOutputs: e.lockedOutputs}
	equalized, refutation := v.Equalizer == equalizer.Locked, e.refutation()
	noCarrier := e.signal.HasCarrier() && !e.stages.CarrierLocked

	switch {
	case e.signal.FindsRate() && !e.found:
		v.Failed, v.Cause = ClockStage, NoSignal
	case v.Equalizer == equalizer.Silent:
		v.Failed, v.Cause = EqualizerStage, ConstantInput
	case e.signal.Clocked && !e.stages.ClockLocked:
		v.Failed, v.Cause = ClockStage, e.clockCause(v.LockedShare())
	case e.sequenced && !e.madeUp: // It follows the carrier itself, and needs no open eye.
	case equalized && refutation != NoCause:
		v.Failed, v.Cause = EqualizerStage, refutation
	case noCarrier && (equalized || e.signal.Kind == frontend.OQPSK): // OQPSK's loop comes before the equalizer.
		v.Failed, v.Cause = CarrierStage, NoCarrier
	case !equalized:
		v.Failed, v.Cause = EqualizerStage, e.equalizerCause()
	}

	switch {
	case v.Failed == NoStage:
		v.State = equalizer.Locked
	case equalized && (e.pattern.Dependent || e.madeUp):
		v.State = equalizer.Correlated
	case equalized || v.Cause == FewImpacts:
		v.State = equalizer.Searching
	default:
		v.State = v.Equalizer
	}
	return v
}

// refutation says why symbols that the equalizer has locked on are no source, or returns [NoCause].
func (e *evidence) refutation() Cause {
	isFormless := e.signal.Clocked && !e.hasReference && !e.named && e.stages.Entropy > -minLinkStructure
	// A recording is judged as a whole, and not by its end.
	isMostlyPattern := e.pattern.Dependent && e.lockedOutputs < e.outputs/2
	heldEarlier := e.offline && e.lockedOutputs > 0 && !isMostlyPattern

	switch {
	case e.madeUp:
		return UnsurePattern
	case isFormless:
		return ClosedEye
	case !e.refuted || heldEarlier:
		return NoCause
	case e.pattern.Oversampled && !e.signal.Clocked:
		return Oversampled
	case e.pattern.Dependent && e.signal.Clocked:
		return DependentSymbols
	case e.pattern.Dependent:
		return DependentSamples
	}
	return SignalGone
}

// clockCause says why there is no symbol clock.
func (e *evidence) clockCause(lockedShare float64) Cause {
	switch {
	case e.stages.RateTooFar:
		return WrongSymbolRate
	case lockedShare >= notableShare || e.signal.FindsRate():
		return LostClock
	}
	return NoClock
}

// equalizerCause reads the state of an equalizer that is not locked, in the light of what was asked for.
func (e *evidence) equalizerCause() Cause {
	switch state := e.stages.State; {
	case state == equalizer.Gaussian && e.frozen, state == equalizer.Unsuited:
		return UnsuitedFilter
	case state == equalizer.Gaussian && e.kurtosis > plainKurtosis:
		return FewImpacts
	case state == equalizer.Gaussian && e.stages.ClockLocked:
		return ClosedEye
	case state == equalizer.Gaussian:
		return OnlyNoise
	case state == equalizer.Correlated && e.signal.Clocked:
		return DependentSymbols
	case state == equalizer.Correlated:
		return DependentSamples
	case state == equalizer.OtherSource && e.source == equalizer.Impulsive:
		return NotImpulsive
	case state == equalizer.OtherSource && e.source == equalizer.Bounded:
		return NotBounded
	case state == equalizer.OtherSource:
		return HeavyTails // than a link is taken to have
	case state == equalizer.NoReference || e.hasReference && e.lockedOutputs == 0:
		return NoReference
	case e.frozen:
		return TooShort
	}
	return Unsettled
}
