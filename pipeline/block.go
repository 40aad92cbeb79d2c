package pipeline

// A Block is a run of the equalizer's input, and the outputs that come next. Both are whole
// frames, and either may be empty. The outputs lag while the detector holds them back.
type Block struct {
	Input, Output []float32
	// FirstInput and FirstOutput count the frames that came before each.
	FirstInput, FirstOutput int64
	// Locked says of each source whether all of these outputs were locked.
	Locked [MaxSources]bool

	adrift bool // the symbol clock was not being followed
}

// An Observer sees what goes into the equalizer and what comes out. It may also
// be a [Stepper]. If it has the Gap method of a [stream.GapSink], that is told of
// lost frames of its input.
type Observer interface {
	// Observe neither changes nor retains the block's values. An error ends the run.
	Observe(Block) error
}

// ObserverFunc makes an [Observer] of a function.
type ObserverFunc func(Block) error

// Observe calls f.
func (f ObserverFunc) Observe(b Block) error { return f(b) }

// A Stepper is an [Observer] that wants shorter blocks, to see the status more often.
type Stepper interface {
	// Step returns how many of the next n values of input to equalize before
	// the next call to Observe: at least a frame's, and at most n.
	Step(n int) int
}

// Observe adds an observer, which sees every block from the next on.
func (r *Receiver) Observe(o Observer) {
	r.observers = append(r.observers, o)
	// The assertion is made once, as it may allocate.
	if stepper, ok := o.(Stepper); ok {
		r.steppers = append(r.steppers, stepper)
	}
}
