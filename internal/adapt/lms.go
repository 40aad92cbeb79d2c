package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// LMS follows a channel that moves within a block: normalized least mean
// squares, updated every few outputs. It tracks the taps' slope as well as the
// taps, as an alpha-beta filter does, since fading is smooth.
//
// Its step sets itself. At the best step the corrections are uncorrelated, so
// the step grows while successive runs of them agree, and shrinks while they do not.
type LMS[T Sample] struct {
	// Step is the normalized step.
	Step float64
	// InputPower is the usual power of the input's samples. It matters only once it has drifted below 1, the power of past symbols.
	InputPower float64

	r               *Regressor[T]
	gradient, slope []T
	run, lastRun    []T     // sums of the corrections
	progress        float64 // of this run, in time constants
}

// NewLMS returns a tracker for a regressor.
func NewLMS[T Sample](r *Regressor[T]) *LMS[T] {
	taps := func() []T { return make([]T, r.Len()) }
	return &LMS[T]{Step: firstLMSStep, InputPower: 1, r: r, gradient: taps(), slope: taps(), run: taps(), lastRun: taps()}
}

// Reset starts again, from a channel that is taken to be still.
func (l *LMS[T]) Reset() {
	clear(l.slope)
	clear(l.run)
	clear(l.lastRun)
	l.Step, l.progress = firstLMSStep, 0
}

// Interval returns the number of outputs that one update may take together. A long
// filter gets no more than a short one, as it resolves higher peaks of the spectrum.
func (l *LMS[T]) Interval() int {
	taps := l.r.Rows*min(l.r.Taps, lmsUpdateTaps) + l.r.Feedback
	return max(int(lmsUpdate*float64(taps)/l.Step)&^7, 4)
}

// Idle reports whether the step has shrunk as far as it can, as on a steady channel.
func (l *LMS[T]) Idle() bool { return l.Step < 1.5*minLMSStep }

// Update corrects f for the errors e of a few outputs of a block, from the first-th on.
func (l *LMS[T]) Update(f Filter[T], e []T, b Block[T], first int) {
	r := l.r
	// One sample more than the outputs saw is a whole number of vectors.
	start := max(f.At+(first+1)*r.Stride-2, 0)
	window, energy := f.At+(first+len(e))*r.Stride-1+r.Taps-start, 0.0
	for i := range r.Rows {
		x := r.Row(b, i)[start:][:window]
		energy += vec.Dot(x, x)
	}
	power := min(l.InputPower, 1)
	energy = max(energy*float64(r.Taps)/float64(window), power*float64(r.Rows*r.Taps)/2) + power*float64(r.Feedback)
	r.Correlate(l.gradient, e, b, f.At, first)

	rate := l.Step / float64(r.Len()) // the share of the taps' error that one output removes
	alpha := rate * float64(len(e))
	gain := 1 / energy
	// Where a long filter resolves a high peak in the input's spectrum, the errors of a run all
	// pull one way, and their sum would overshoot. Polyak's step is the longest that cannot.
	if r.Taps > lmsUpdateTaps {
		gain = min(gain, vec.Dot(e, e)/(vec.Dot(l.gradient, l.gradient)+1e-30)/l.Step)
	}
	if r.Feedback > 0 { // The past symbols count as if they were as weak as the input.
		vec.Scale(l.gradient[r.Rows*r.Taps:], power)
	}
	vec.Track(vec.Floats(f.W), vec.Floats(l.slope), vec.Floats(l.run), vec.Floats(l.gradient), &vec.Gains{
		Keep: float32(1 - alpha*lmsLeak), Slope: float32(-lmsMomentum * rate * l.Step * gain),
		Value: float32(-l.Step * gain), Elapsed: float32(len(e)), Sum: float32(gain),
	})

	l.progress += alpha
	if l.progress >= lmsRun {
		agreement := vec.Dot(l.run, l.lastRun) / math.Sqrt(vec.Dot(l.run, l.run)*vec.Dot(l.lastRun, l.lastRun)+1e-30)
		growth := (2 + lmsStepRate*agreement) / (2 - lmsStepRate*agreement) // nearly its exponential
		l.Step = vec.Clamp(l.Step*growth, minLMSStep, maxLMSStep)
		l.run, l.lastRun, l.progress = l.lastRun, l.run, 0
		clear(l.run)
	}
}
