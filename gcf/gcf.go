// Package gcf estimates the generalized correlation function (GCF, or
// correntropy) of a stream, and the power spectrum that follows from it:
//
//	V(m) = mean over n of exp(-|x[n] - x[n-m]|² / 2h²)
//	P(f) = sum over m of V(|m|) exp(-j 2π f m)
//
// The kernel is bounded, so a spike of any size spoils only its own pairs, and
// P shows tones that impulsive noise hides from the ordinary spectrum. The
// kernel is also nonlinear: P has lines at the harmonics, sums and differences of
// the tones, and is not in units of the signal's power.
//
// An [Estimator] gives V and P, and a [Periodogram] the ordinary spectrum of the
// same samples. Both are stream sinks that can be read at any moment. Neither
// allocates after construction or is safe for concurrent use, and their results
// do not depend on how the input is cut into writes or on when they are read.
//
// [Noise.Lines] lists the tones of either with their false-alarm probabilities, apart
// from the kernel's products. A [Whitener] goes first where the noise is coloured.
package gcf

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/internal/fault"
)

// Limits and defaults of a [Config].
const (
	DefaultLags = 1024
	MaxLags     = 1 << 20
	MaxWindow   = 1 << 24 // samples
	MaxChannels = 128

	// Bandwidths between these keep the kernel's arithmetic within float32.
	MinBandwidth = 1e-37
	MaxBandwidth = 1e37

	// maxHistory bounds the values held: (window or lags) times frame length.
	maxHistory = 2 * MaxWindow
)

// Reasons that there is no estimate yet. More input may cure each of them.
var (
	ErrTooShort = fault.New("gcf", "too few finite samples: there must be more samples than lags")
	ErrConstant = fault.New("gcf", "the signal is constant")
	ErrNoPairs  = fault.New("gcf", "so many samples are lost, NaN or infinite that some lag has no pair")
)

var (
	errPartialFrame = fault.New("gcf", "a write must hold whole frames")
	errNoMedian     = fault.New("gcf", "the median needs Config.Median")
	errNotComplex   = fault.New("gcf", "I/Q samples need Config.Complex")
)

// A Config describes an [Estimator] or a [Periodogram]. The zero value takes one
// real channel, finds its own bandwidth and averages over the whole stream.
type Config struct {
	// Channels is the number of channels in a frame; 0 means 1. The channels of
	// a frame make one sample: a vector, with Euclidean distance.
	Channels int

	// Complex says that each channel is an I/Q pair.
	Complex bool

	// Lags is the largest lag. The spectra resolve about 1/Lags cycles a sample.
	// If it is 0, it is half the number of samples, up to DefaultLags.
	Lags int

	// Bandwidth is the kernel's h, in the signal's units. If it is 0, it is the
	// robust spread of the first [WarmUp] samples after any constant lead-in. When the
	// spread of the latest samples differs threefold from h, that becomes h for the
	// pairs from there on.
	Bandwidth float64

	// Window, if not 0, confines the estimate to that many of the latest samples.
	Window int

	// Memory, if not 0, is a time constant in samples: a pair whose later sample
	// is k samples old has the weight exp(-k/Memory).
	Memory float64

	// Median has a [Periodogram] keep the median of its segments too.
	Median bool

	// ValuesOnly saves an [Estimator] about a quarter of its work, for a caller who wants V
	// alone. Its spectra then cannot tell the kernel's products, nor the sign of a frequency.
	ValuesOnly bool
}

// frameLen returns the number of values in a frame.
func (c Config) frameLen() int {
	n := max(c.Channels, 1)
	if c.Complex {
		return 2 * n
	}
	return n
}

// maxLag returns the largest lag that a long stream will have.
func (c Config) maxLag() int {
	return cmp.Or(c.Lags, min(DefaultLags, cmp.Or(c.Window/2, DefaultLags)))
}

// lagsFor returns the largest lag to report after so many finite samples.
func (c Config) lagsFor(samples int64) (int, error) {
	lags := c.maxLag()
	if c.Lags == 0 {
		lags = int(max(1, min(int64(lags), samples/2)))
	}
	if samples <= int64(lags) {
		return 0, ErrTooShort
	}
	return lags, nil
}

// decay returns the weight of something that is age samples old.
func (c Config) decay(age int) float64 {
	if c.Memory == 0 {
		return 1
	}
	return math.Exp(-float64(age) / c.Memory)
}

// weight is decay for float32 arithmetic.
func (c Config) weight(age int) float32 {
	if w := c.decay(age); w >= minWeight {
		return float32(w)
	}
	return 0
}

// mass returns the sum of the weights of the latest n samples.
func (c Config) mass(n int) float64 {
	if c.Memory == 0 || math.IsInf(c.Memory, 1) {
		return float64(n)
	}
	return math.Expm1(-float64(n)/c.Memory) / math.Expm1(-1/c.Memory)
}

// Validate returns the error that a constructor would give for c, if any.
func (c Config) Validate() error {
	switch {
	case c.Channels < 0 || c.Channels > MaxChannels:
		return fault.New("gcf", "channels must be from 1 to %d, not %d", MaxChannels, c.Channels)
	case c.Lags < 0 || c.Lags > MaxLags:
		return fault.New("gcf", "lags must be from 1 to %d, not %d", MaxLags, c.Lags)
	case c.Bandwidth != 0 && !(c.Bandwidth >= MinBandwidth && c.Bandwidth <= MaxBandwidth):
		return fault.New("gcf", "the bandwidth must be from %g to %g, not %g", MinBandwidth, MaxBandwidth, c.Bandwidth)
	case c.Window < 0 || c.Window == 1 || c.Window > MaxWindow:
		return fault.New("gcf", "the window must be from 2 to %d samples, not %d", MaxWindow, c.Window)
	case c.Window != 0 && c.Window <= c.Lags:
		return fault.New("gcf", "a window of %d samples is too short for %d lags: it must hold more samples than lags", c.Window, c.Lags)
	case c.Memory != 0 && !(c.Memory >= 1):
		return fault.New("gcf", "the memory must be at least 1 sample, not %g", c.Memory)
	case c.Window != 0 && c.Memory != 0:
		return fault.New("gcf", "give a window or a memory, not both")
	case max(c.Window, 2*c.Lags) > maxHistory/c.frameLen():
		return fault.New("gcf", "with %d values in a frame, the window and twice the lags may be at most %d",
			c.frameLen(), maxHistory/c.frameLen())
	}
	return nil
}
