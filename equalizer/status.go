package equalizer

// A State says whether a source has been recovered, and if not, why.
type State int

const (
	// Searching means that there has been too little input to tell, or that the
	// taps are still moving.
	Searching State = iota
	// Locked means that the output is clearly an independent, non-Gaussian
	// signal, and the taps have settled.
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
)

// String returns the state's name in lower case.
func (s State) String() string {
	names := [...]string{"searching", "locked", "silent", "gaussian", "correlated", "other source"}
	if s < 0 || int(s) >= len(names) {
		return "unknown"
	}
	return names[s]
}

// A Status describes an equalizer at one moment.
type Status struct {
	State State
	// Entropy is the output's, in nats, less that of Gaussian noise of the same
	// power: near 0 for noise, and lower the more structure has been recovered.
	Entropy float64
	// Delay is the number of inputs by which the output is late.
	Delay int
	// Realignments counts the locks that could not keep the delay and polarity
	// of the lock before, as after a new channel. Find the framing again.
	Realignments int
	// Outputs counts the samples written, and LockedOutputs those while locked.
	Outputs, LockedOutputs int64
	// NonFinite counts the inputs that were NaN or infinite, and taken as silence.
	NonFinite int64
}

// Locked reports whether the state is [Locked].
func (s Status) Locked() bool { return s.State == Locked }

// Status returns the present status. It does not allocate.
func (e *Equalizer[T]) Status() Status {
	best, s := e.learner.best, e.counts
	s.Entropy, s.Delay, s.Realignments = best.entropy, e.out.delay(), e.learner.realignments
	switch {
	case e.learner.locked:
		s.State = Locked
	case e.level.silent:
		s.State, s.Entropy = Silent, 0
	case best.age >= meritMemory && !best.sound():
		s.State = whyUnlocked(best.entropy, best.kurtosis, e.learner.source)
	case e.learner.races > 1 && best.entropy > -clearMerit: // a young rival has taken over, with no more to show
		s.State = Gaussian
	}
	return s
}

// whyUnlocked returns the state of an output that is not a recovered source.
func whyUnlocked(entropy, kurtosis float64, source Source) State {
	switch {
	case entropy > -clearMerit:
		return Gaussian
	case !source.admits(kurtosis):
		return OtherSource
	}
	return Correlated
}
