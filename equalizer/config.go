package equalizer

import (
	"cmp"
	"errors"
	"fmt"
)

// Sample is a real or an I/Q sample.
type Sample interface{ float32 | complex64 }

// Limits and defaults of a [Config].
const (
	MinTaps     = 2
	MaxTaps     = 2048
	DefaultTaps = 32
	MaxWindow   = 4096
)

// An Algorithm is a way to descend the entropy.
type Algorithm int

const (
	// Auto chooses its own bandwidth and step, and escapes false minima.
	Auto Algorithm = iota
	// SIG is the textbook stochastic information gradient. It costs window
	// times taps a sample, and its step and bandwidth must suit the signal.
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
	// Filter, if not nil, is where to start. It sets Taps and Decimation.
	Filter *Filter
	// TrimDelay drops the outputs from before the first input has come through,
	// so that events keep their time. [Equalizer.Flush] then gives as many more.
	TrimDelay bool

	// Algorithm is [Auto] by default. The other three settings are for [SIG].
	Algorithm Algorithm
	// Window is the number of past outputs in the density. The default is 32.
	Window int
	// Bandwidth is the kernel's standard deviation, from 0.001 to 10 times the
	// output's RMS. The default is 0.25.
	Bandwidth float64
	// Step scales the gradient, and is at most 1. The default is 1e-4.
	Step float64
}

// complete checks c and fills in its defaults, for samples of dims dimensions.
func (c Config) complete(dims int) (Config, error) {
	if f := c.Filter; f != nil {
		if err := f.check(); err != nil {
			return c, fmt.Errorf("equalizer: the filter %w", err)
		}
		c.Taps, c.Decimation = cmp.Or(c.Taps, len(f.Taps)), cmp.Or(c.Decimation, f.Decimation)
		switch {
		case f.Complex && dims == 1:
			return c, errors.New("equalizer: the filter is for I/Q samples, and these are real")
		case !f.Complex && dims == 2:
			return c, errors.New("equalizer: the filter is for real samples, and these are I/Q")
		case c.Taps != len(f.Taps):
			return c, fmt.Errorf("equalizer: the filter has %d taps, not %d", len(f.Taps), c.Taps)
		case c.Decimation != f.Decimation:
			return c, fmt.Errorf("equalizer: the filter takes %d inputs for each output, not %d", f.Decimation, c.Decimation)
		}
	}
	if c.Algorithm == Auto && (c.Window != 0 || c.Bandwidth != 0 || c.Step != 0) {
		return c, errors.New("equalizer: window, bandwidth and step are for the SIG algorithm; Auto finds its own")
	}
	c.Taps, c.Decimation = cmp.Or(c.Taps, DefaultTaps), cmp.Or(c.Decimation, 1)
	c.Window, c.Bandwidth, c.Step = cmp.Or(c.Window, 32), cmp.Or(c.Bandwidth, 0.25), cmp.Or(c.Step, 1e-4)
	switch {
	case c.Taps < MinTaps || c.Taps > MaxTaps:
		return c, fmt.Errorf("equalizer: a filter has %d to %d taps, not %d", MinTaps, MaxTaps, c.Taps)
	case c.Decimation != 1 && c.Decimation != 2:
		return c, fmt.Errorf("equalizer: the decimation is 1 or 2, not %d", c.Decimation)
	case c.Source < AnySource || c.Source > Bounded:
		return c, fmt.Errorf("equalizer: unknown source %d", c.Source)
	case c.Algorithm != Auto && c.Algorithm != SIG:
		return c, fmt.Errorf("equalizer: unknown algorithm %d", c.Algorithm)
	case c.Algorithm == SIG && (c.Source != AnySource || c.Decimation != 1):
		return c, errors.New("equalizer: the SIG algorithm takes any source, at one sample a symbol; use Auto")
	case c.Window < 1 || c.Window > MaxWindow:
		return c, fmt.Errorf("equalizer: the window holds 1 to %d outputs, not %d", MaxWindow, c.Window)
	case !(c.Bandwidth >= 1e-3 && c.Bandwidth <= 10):
		return c, fmt.Errorf("equalizer: the bandwidth is from 0.001 to 10, not %g", c.Bandwidth)
	case !(c.Step > 0 && c.Step <= 1):
		return c, fmt.Errorf("equalizer: the step is above 0 and at most 1, not %g", c.Step)
	}
	return c, nil
}

// blockLen returns the number of outputs in a block.
func (c Config) blockLen() int { return max(leastBlock, blockPerTap*c.Taps) }
