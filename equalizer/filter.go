package equalizer

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A Filter is a fixed linear filter, with what it takes to carry on adapting:
//
//	y[n] = Gain * sum over k of Taps[k] * (x[n-Lag-k] - Offset)
//
// With a decimation of 2, the outputs are those for odd n.
type Filter struct {
	// Taps holds the impulse response. Unless Complex, it and Offset are real.
	Taps    []complex64
	Complex bool
	// Lag is the number of inputs before the first tap, at most len(Taps).
	Lag        int
	Gain       float64
	Offset     complex128
	Decimation int

	// Delay is the number of inputs by which events come out late.
	Delay int
	// Locked says that the taps recovered a source. An equalizer that starts
	// from them is then locked at once.
	Locked bool

	// Rate is the sample rate of the signal that was fitted, or 0 if unknown.
	// This package only stores it.
	Rate float64
	// SamplesPerSymbol is that of a link's capture, before it was resampled for
	// the taps, and otherwise 0. This package only stores it.
	SamplesPerSymbol float64
	// Timing is what a link's clock line looked like at the phase that the taps
	// were fitted for, and otherwise nil. This package only stores it.
	Timing []float64
}

// largestTap keeps a filter's output finite for any normalized input.
const largestTap = 1e15

// Filter returns a copy of the filter in use.
func (e *Equalizer[T]) Filter() *Filter {
	f := filterOf(e.out, e.scaling, e.learner.stride)
	f.Locked = e.learner.everLocked
	return f
}

func filterOf[T Sample](taps fir[T], s scaling, stride int) *Filter {
	f := &Filter{
		Complex: vec.Width[T]() == 2, Lag: len(taps.taps) - taps.at, Decimation: stride, Delay: taps.delay(),
		Gain: float64(float32(s.gain)), Offset: vec.Complex(vec.From[T](s.offset)), // as they are applied
	}
	for _, tap := range slices.Backward(taps.taps) {
		f.Taps = append(f.Taps, complex64(vec.Complex(tap)))
	}
	return f
}

func firOf[T Sample](f *Filter) fir[T] {
	taps := fir[T]{at: len(f.Taps) - f.Lag}
	for _, tap := range slices.Backward(f.Taps) {
		taps.taps = append(taps.taps, vec.From[T](complex128(tap)))
	}
	return taps
}

// check returns what is wrong with f, as words that follow "the filter".
func (f *Filter) check() error {
	n := len(f.Taps)
	switch {
	case n < MinTaps || n > MaxTaps:
		return fmt.Errorf("has %d taps, not %d to %d", n, MinTaps, MaxTaps)
	case slices.ContainsFunc(f.Taps, func(t complex64) bool { return !(vec.Power(complex128(t)) < largestTap*largestTap) }):
		return errors.New("has a tap that is not a number of a sane size")
	case !slices.ContainsFunc(f.Taps, func(t complex64) bool { return t != 0 }):
		return errors.New("has no tap but 0")
	case !f.Complex && (imag(f.Offset) != 0 || slices.ContainsFunc(f.Taps, func(t complex64) bool { return imag(t) != 0 })):
		return errors.New("is real but has imaginary parts")
	case f.Lag < 0 || f.Lag > n:
		return fmt.Errorf("has a lag of %d, not 0 to %d", f.Lag, n)
	case f.Delay < 0 || f.Delay >= 2*n:
		return fmt.Errorf("has a delay of %d, not 0 to %d", f.Delay, 2*n-1)
	case !(f.Gain > leastGain/2 && f.Gain < 2*mostGain):
		return fmt.Errorf("has a gain of %g, not %g to %g", f.Gain, leastGain, mostGain)
	case !finite(complex64(f.Offset)):
		return errors.New("has an offset that is not a finite number")
	case f.Decimation != 1 && f.Decimation != 2:
		return fmt.Errorf("has a decimation of %d, not 1 or 2", f.Decimation)
	case !(f.Rate >= 0 && f.SamplesPerSymbol >= 0) || math.IsInf(f.Rate+f.SamplesPerSymbol, 0):
		return errors.New("has a rate that is negative or not finite")
	}
	return nil
}
