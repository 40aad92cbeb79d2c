package equalizer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/vec"
)

// largestTap keeps a filter's output finite for any normalized input.
const largestTap = 1e15

// check returns what is wrong with f, as words that follow "the filter".
func (f *Filter) check() error {
	n, t := f.Len(), f.Tuning
	switch {
	case n < MinTaps || n > MaxTaps:
		return fmt.Errorf("has %d taps, not %d to %d", n, MinTaps, MaxTaps)
	case f.Inputs() < 1 || f.Inputs() > MaxInputs:
		return fmt.Errorf("has %d inputs, not 1 to %d", f.Inputs(), MaxInputs)
	case f.Paths[0].Input != 0 || f.Paths[0].Output != 0 || f.Paths[0].Conjugate:
		return errors.New("does not start with the path from the first input to the first output")
	case f.Delay < 0 || f.Delay >= 2*n:
		return fmt.Errorf("has a delay of %d, not 0 to %d", f.Delay, 2*n-1)
	case f.Decimation != 1 && f.Decimation != 2:
		return fmt.Errorf("has a decimation of %d, not 1 or 2", f.Decimation)
	case !(f.Rate >= 0 && f.SamplesPerSymbol >= 0) || math.IsInf(f.Rate+f.SamplesPerSymbol, 0):
		return errors.New("has a rate that is negative or not finite")
	case !(max(math.Abs(t.Center), math.Abs(t.BandLow), math.Abs(t.BandHigh)) <= 0.5) || t.BandLow > t.BandHigh:
		return errors.New("has a centre or a band that is not within half the sample rate")
	}
	return cmp.Or(f.checkLevels(), f.checkPaths(f.Paths, f.Inputs()), f.checkFeedback())
}

func (f *Filter) checkLevels() error {
	for _, l := range f.Levels {
		switch {
		case !(l.Gain > leastGain/2 && l.Gain < 2*mostGain):
			return fmt.Errorf("has a gain of %g, not %g to %g", l.Gain, leastGain, mostGain)
		case !finite(complex64(l.Offset)):
			return errors.New("has an offset that is not a finite number")
		case !f.Complex && imag(l.Offset) != 0:
			return errImaginary
		}
	}
	return nil
}

var errImaginary = errors.New("is real but has imaginary parts")

func (f *Filter) checkTaps(taps []complex64) error {
	switch {
	case slices.ContainsFunc(taps, func(t complex64) bool { return !(vec.Power(complex128(t)) < largestTap*largestTap) }):
		return errors.New("has a tap that is not a number of a sane size")
	case !f.Complex && slices.ContainsFunc(taps, func(t complex64) bool { return imag(t) != 0 }):
		return errImaginary
	}
	return nil
}

// checkPaths checks paths whose outputs must be numbered below outputs.
func (f *Filter) checkPaths(paths []Path, outputs int) error {
	var live [MaxInputs]bool
	last := 0
	for i, p := range paths {
		switch err := f.checkTaps(p.Taps); {
		case err != nil:
			return err
		case len(p.Taps) != f.Len():
			return fmt.Errorf("has a path of %d taps beside one of %d", len(p.Taps), f.Len())
		case p.Lag < 0 || p.Lag > len(p.Taps):
			return fmt.Errorf("has a lag of %d, not 0 to %d", p.Lag, len(p.Taps))
		case p.Input < 0 || p.Input >= f.Inputs() || p.Output < 0 || p.Output >= outputs || p.Conjugate && (!f.Complex || !f.WidelyLinear()):
			return fmt.Errorf("has a path from input %d to output %d, which it cannot have", p.Input, p.Output)
		case slices.ContainsFunc(paths[:i], func(q Path) bool {
			return q.Output == p.Output && (q.Lag != p.Lag || q.Input == p.Input && q.Conjugate == p.Conjugate)
		}):
			return fmt.Errorf("has paths to output %d that repeat each other or differ in lag", p.Output)
		}
		live[p.Output] = live[p.Output] || slices.ContainsFunc(p.Taps, func(t complex64) bool { return t != 0 })
		last = max(last, p.Output)
	}
	if slices.Contains(live[:last+1], false) {
		return errors.New("has no tap but 0")
	}
	return nil
}

func (f *Filter) checkFeedback() error {
	b := f.Feedback
	if b == nil {
		return nil
	}
	most := Config{Taps: f.Len(), Decimation: f.Decimation, Feedback: true}.feedbackTaps()
	switch {
	case len(b.Taps) > most:
		return fmt.Errorf("has %d feedback taps, and the most for its length is %d", len(b.Taps), most)
	case b.Alphabet != constellation.None && (!slices.Contains(constellation.Alphabets(), b.Alphabet) || b.Alphabet.For(f.Complex) != b.Alphabet):
		return errors.New("has an alphabet that its samples cannot hold")
	case !(math.Abs(b.Frequency) <= 0.5):
		return errors.New("has a carrier frequency that is not within half the symbol rate")
	}
	return cmp.Or(f.checkTaps(b.Taps), f.checkPaths(b.Forward, 1))
}
