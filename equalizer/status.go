package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
)

// A State says whether a source has been recovered, and if not, why.
type State int

const (
	// Searching means that there has been too little input to tell, or that the
	// taps are still moving.
	Searching State = iota
	// Locked means that the output is clearly a source, on samples that the taps were
	// not fitted to: independent and non-Gaussian, a line code, or the reference.
	Locked
	// Silent means that the input is constant.
	Silent
	// Gaussian means that no filter that was tried gives anything but noise.
	Gaussian
	// Correlated means that the output has structure, but its samples depend on
	// each other, as those of a tone or of an oversampled signal do.
	Correlated
	// OtherSource means that the output is not of the [Source] that was asked for.
	OtherSource
	// NoReference means that the [Reference] has not been found in the input.
	NoReference
	// Unsuited means that the taps are frozen, and leave much of the input's distortion.
	Unsuited
)

// String returns the state's name in lower case.
func (s State) String() string {
	return name(int(s), "searching", "locked", "silent", "gaussian", "correlated", "other source", "no reference", "unsuited")
}

func name(i int, names ...string) string {
	if i < 0 || i >= len(names) {
		return "unknown"
	}
	return names[i]
}

// A Status describes an equalizer at one moment.
type Status struct {
	State State
	// Entropy is the output's, in nats, less that of Gaussian noise of the same
	// power: near 0 for noise, and lower the more structure has been recovered.
	Entropy float64
	// Delay is the number of inputs by which the output is late, after any that
	// [Config.TrimDelay] dropped.
	Delay int
	// Realignments counts the locks that could not keep the delay and polarity
	// of the lock before, as after a new channel. Find the framing again.
	Realignments int
	// Outputs counts the samples written, and LockedOutputs those while locked.
	Outputs, LockedOutputs int64
	// NonFinite counts the inputs that were NaN or infinite, and taken as silence.
	NonFinite int64
	// Decisions says that the taps are following decisions or the reference, and
	// Feedback that the output is a decision-feedback filter's.
	Decisions, Feedback bool
	// Frequency is then that at which the symbols turn, in cycles each.
	Frequency float64
	// Reference counts the symbols that were compared with one, and their errors.
	Reference Tally
	// Mirrored says that the reference was found in an inverted spectrum, as when I
	// and Q are swapped. The output is the reference as it was given.
	Mirrored bool
}

// Locked reports whether the state is [Locked].
func (s Status) Locked() bool { return s.State == Locked }

// Status returns the present status. With several sources it is that of the first
// output that is not locked, or else of the first, with the realignments of all.
// It does not allocate.
func (e *Equalizer[T]) Status() Status {
	s, realignments := e.OutputStatus(0), 0
	for i, o := range e.outputs {
		realignments += o.realignments
		if s.Locked() && o.lock != locked {
			s = e.OutputStatus(i)
		}
	}
	s.Realignments = realignments
	return s
}

// Locked reports whether one of the [Config.Sources] outputs, counted from 0, is
// locked. It is far cheaper than a status.
func (e *Equalizer[T]) Locked(output int) bool { return e.outputs[output].lock == locked }

// OutputStatus returns the status of one of the [Config.Sources] outputs, counted from 0.
func (e *Equalizer[T]) OutputStatus(output int) Status {
	o := e.outputs[output]
	d := o.decisions
	s := Status{
		State: o.state(), Entropy: o.blind.entropy, Delay: e.config.bounded(o.Delay(o.applied)), Realignments: o.realignments,
		Outputs: o.outputs, LockedOutputs: o.lockedOutputs, NonFinite: e.nonFinite,
		Decisions: d.on, Feedback: d.on && d.fed, Reference: d.pattern.Tally, Mirrored: d.pattern.mirrored,
	}
	if d.on {
		s.Frequency = d.Frequency / (2 * math.Pi)
	}
	if e.config.TrimDelay {
		s.Delay -= e.delay / o.Stride * o.Stride
	}
	if s.State == Silent {
		s.Entropy = 0
	}
	return s
}

func (o *output[T]) state() State {
	switch structured := o.detector.structured() && o.blind.entropy < -clearStructure; {
	case o.lock == locked:
		return Locked
	case o.in.silent():
		return Silent
	case o.blind.age < entropyMemory && (structured || o.detector.blocks < entropyMemory):
		return Searching
	case o.config.Reference != nil:
		return NoReference
	case structured && o.unsuited() && o.blind.output.PredictionGain() < toneGain:
		return Unsuited
	case structured && o.looksLikeSource():
		return Searching
	default:
		return whyUnlocked(structured, o.blind.tails, o.blind.shape)
	}
}

// whyUnlocked returns the state of an output that is not a recovered source.
func whyUnlocked(structured bool, tails adapt.Tails, shape adapt.Shape) State {
	switch {
	case !structured:
		return Gaussian
	case !tails.Admits(shape):
		return OtherSource
	}
	return Correlated
}
