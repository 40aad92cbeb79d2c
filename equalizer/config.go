package equalizer

import (
	"cmp"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/fault"
)

// Sample is a real or an I/Q sample.
type Sample interface{ float32 | complex64 }

// Limits and defaults of a [Config].
const (
	MinTaps     = 2
	MaxTaps     = 2048
	DefaultTaps = 32
	MaxWindow   = 4096
	MaxInputs   = 8
	// MaxJointTaps limits the taps in all, on every input and conjugate, of a
	// filter that has more than one of those, or feedback, or a reference.
	MaxJointTaps = 512
)

// An Algorithm is a way to descend the entropy.
type Algorithm int

const (
	// Auto chooses its own bandwidth and step, and escapes false minima.
	Auto Algorithm = iota
	// SIG is the textbook stochastic information gradient. It learns far more
	// slowly than Auto, and can stop in a false minimum.
	SIG
)

// A Config describes an equalizer. The zero value works.
type Config struct {
	// Taps is the filter's length. The default is [DefaultTaps].
	Taps int
	// Decimation is the number of inputs for each output: 1, the default, or 2
	// for an input that has exactly two samples a symbol.
	Decimation int
	// Source restricts [Auto] to one kind of signal.
	Source Source
	// Filter, if not nil, is where to start. It sets Taps, Decimation, Inputs,
	// Sources and WidelyLinear, and turns Feedback on if it has that.
	Filter *Filter
	// Delay, if not nil, is the most inputs by which the output may be late, as in
	// Delay: new(4). Otherwise it is late by Taps. A minimum-phase channel needs no delay,
	// and any other needs about the length of its inverse; see [Diagnosis.DelayCost].
	Delay *int
	// TrimDelay drops the outputs from before the first input has come through,
	// so that events keep their time. [Equalizer.Flush] then gives as many more.
	TrimDelay bool

	// Inputs is the number of antennas or sensors, from 1, the default, to
	// [MaxInputs]. Their samples are interleaved, and each has Taps taps.
	Inputs int
	// Sources is the number of sources to separate, from 1, the default, to
	// Inputs. Their outputs are interleaved.
	Sources int
	// WidelyLinear filters the conjugate of each I/Q input too, which removes the
	// image that I/Q imbalance makes.
	WidelyLinear bool
	// Feedback forces decision feedback, which does far better across a spectral
	// null. It says that the symbols are independent, so partial response is
	// undone. The output is the value before the decision.
	//
	// Without it, a filter of up to 128 taps on one input, with no Delay, turns feedback
	// on where the eye is not wide open and that lowers the error by a third or more. A
	// channel that is short enough for a sequence detector of 64 branches is left linear,
	// as package pipeline does better with that detector.
	Feedback bool
	// Reference, if not nil, is what is being sent. The output then has its sign
	// and phase, and only finding it gives a lock.
	Reference *Reference

	// Algorithm is [Auto] by default. The other four settings are for [SIG].
	Algorithm Algorithm
	// Window is the number of past outputs in the density. The default is 32.
	Window int
	// Bandwidth is the kernel's standard deviation, from 0.001 to 10 times the
	// output's RMS. By default it starts at Silverman's, and narrows as levels emerge.
	Bandwidth float64
	// Step scales the gradient, and is at most 1. The default is 1e-4.
	Step float64
	// Order is that of Rényi's entropy, from 0.1 to 10; 1 is Shannon's. By default it
	// is 2 while the output has heavy tails, and otherwise 1.
	Order float64
}

// Check returns the error that [New] would give for I/Q samples, or for real ones.
func (c Config) Check(iq bool) error {
	dims := 1
	if iq {
		dims = 2
	}
	_, err := c.complete(dims)
	return err
}

// complete checks c and fills in its defaults, for samples of dims dimensions.
func (c Config) complete(dims int) (Config, error) {
	if c.Delay != nil {
		c.Delay = new(*c.Delay) // so that the caller's may change
	}
	if c.Filter != nil {
		var err error
		if c, err = c.inherit(dims); err != nil {
			return c, err
		}
	}
	if c.Algorithm == Auto && (c.Window != 0 || c.Bandwidth != 0 || c.Step != 0 || c.Order != 0) {
		return c, refuse("window, bandwidth, step and order are for the SIG algorithm; Auto finds its own")
	}
	c.Taps, c.Decimation = cmp.Or(c.Taps, DefaultTaps), cmp.Or(c.Decimation, 1)
	c.Inputs, c.Sources = cmp.Or(c.Inputs, 1), cmp.Or(c.Sources, 1)
	return c, cmp.Or(c.checkRanges(), c.checkModes(dims))
}

// inherit takes the settings that the filter fixes.
func (c Config) inherit(dims int) (Config, error) {
	f := c.Filter
	if err := f.check(); err != nil {
		return c, refuse("the filter %w", err)
	}
	c.Taps, c.Decimation = cmp.Or(c.Taps, f.Len()), cmp.Or(c.Decimation, f.Decimation)
	c.Inputs, c.Sources = cmp.Or(c.Inputs, f.Inputs()), cmp.Or(c.Sources, f.Sources())
	c.WidelyLinear, c.Feedback = c.WidelyLinear || f.WidelyLinear(), c.Feedback || f.Feedback != nil
	switch {
	case f.Complex && dims == 1:
		return c, refuse("the filter is for I/Q samples, and these are real")
	case !f.Complex && dims == 2:
		return c, refuse("the filter is for real samples, and these are I/Q")
	case c.Taps != f.Len():
		return c, refuse("the filter has %d taps, not %d", f.Len(), c.Taps)
	case c.Delay != nil && *c.Delay < f.Delay:
		return c, refuseRule("the filter is %d samples late, which is more than ${Delay} allows; make another with the same ${Delay}", f.Delay)
	case c.Decimation != f.Decimation:
		return c, refuse("the filter takes %d inputs for each output, not %d", f.Decimation, c.Decimation)
	case c.Inputs != f.Inputs():
		return c, refuse("the filter is for %d channels, not %d", f.Inputs(), c.Inputs)
	case c.Sources != f.Sources():
		return c, refuse("the filter separates %d sources, not %d", f.Sources(), c.Sources)
	}
	return c, nil
}

func (c Config) checkRanges() error {
	switch {
	case c.Taps < MinTaps || c.Taps > MaxTaps:
		return refuse("a filter has %d to %d taps, not %d", MinTaps, MaxTaps, c.Taps)
	case c.Decimation != 1 && c.Decimation != 2:
		return refuse("the decimation is 1 or 2, not %d", c.Decimation)
	case c.Inputs < 1 || c.Inputs > MaxInputs:
		return refuse("a filter takes 1 to %d inputs, not %d", MaxInputs, c.Inputs)
	case c.Sources < 1 || c.Sources > c.Inputs:
		return refuse("each source needs an input of its own, so %d cannot be separated with %d", c.Sources, c.Inputs)
	case c.Delay != nil && *c.Delay < 0:
		return refuse("the delay is 0 or more, not %d", *c.Delay)
	case c.Source < DefaultSource || c.Source > Either:
		return refuse("unknown source %d", c.Source)
	case c.Algorithm != Auto && c.Algorithm != SIG:
		return refuse("unknown algorithm %d", c.Algorithm)
	case c.Window < 0 || c.Window > MaxWindow:
		return refuse("the window holds 1 to %d outputs, not %d", MaxWindow, c.Window)
	case c.Bandwidth != 0 && !(c.Bandwidth >= 1e-3 && c.Bandwidth <= 10):
		return refuse("the bandwidth is from 0.001 to 10, not %g", c.Bandwidth)
	case !(c.Step >= 0 && c.Step <= 1):
		return refuse("the step is above 0 and at most 1, not %g", c.Step)
	case c.Order != 0 && !(c.Order >= MinOrder && c.Order <= MaxOrder):
		return refuse("the order is from %g to %d, not %g", MinOrder, MaxOrder, c.Order)
	}
	return nil
}

func (c Config) checkModes(dims int) error {
	l := c.layout()
	joint := l.Rows > 1 || c.trained()
	switch {
	case c.Algorithm == SIG && (c.Source.tails() != adapt.AnyTails || c.Decimation != 1 || joint):
		return refuseRule("${SIG} takes one input at one sample a symbol, and no ${Source}, ${Feedback}, ${Reference} or ${WidelyLinear}; leave out ${Algorithm}")
	case c.WidelyLinear && dims == 1:
		return refuse("a widely linear filter needs I/Q samples, and these are real")
	case joint && l.Len() > MaxJointTaps:
		return refuse("that makes %d taps in all, and the most is %d; use at most %d taps", l.Len(), MaxJointTaps, MaxJointTaps/l.Rows)
	case c.trained() && c.Sources > 1:
		return refuseRule("${Feedback} and ${Reference} are for one source; leave them out, or ${Sources}")
	case c.Feedback && c.Source == Impulsive:
		return refuseRule("${Feedback} needs symbols to decide on, and ${Impulsive} has none; leave one out")
	case c.Reference != nil && c.Reference.period == nil && c.Reference.prbs == 0:
		return refuse("the reference is empty; make it with NewReference or PRBS")
	case c.Reference != nil && c.Reference.complex && dims == 1:
		return refuse("the reference is I/Q, and these samples are real")
	}
	return nil
}

func refuse(format string, args ...any) error { return fault.New("equalizer", format, args...) }

// refuseRule returns a [fault.Rule], whose ${Field} names the command turns into its flags.
func refuseRule(format string, args ...any) error { return fault.Refuse("equalizer", format, args...) }

// trained reports whether the taps are fitted to symbols, known or decided.
func (c Config) trained() bool { return c.Feedback || c.Reference != nil }

// layout returns that of the linear filter. The inputs' rows come first, then their conjugates'.
func (c Config) layout() adapt.Layout {
	l := adapt.Layout{Rows: c.Inputs, Taps: c.Taps, Stride: c.Decimation, Outputs: max(minBlock, blockPerTap*c.Taps), Latency: c.Taps}
	if c.Delay != nil {
		l.Latency = min(*c.Delay, c.Taps)
	}
	if c.WidelyLinear {
		l.Rows, l.Conjugates = 2*c.Inputs, c.Inputs
	}
	return l
}

// choosesFeedback reports whether the equalizer decides for itself when to use feedback.
func (c Config) choosesFeedback() bool {
	isPlain := c.Algorithm == Auto && c.Inputs == 1 && !c.WidelyLinear && !c.trained()
	return isPlain && c.Source != Impulsive && c.Delay == nil && c.Taps <= maxChoosingTaps
}

// feedbackTaps returns the number of taps on past decisions.
func (c Config) feedbackTaps() int {
	if !c.Feedback && !c.choosesFeedback() {
		return 0
	}
	return max(c.Taps/c.Decimation/2, minFeedback)
}
