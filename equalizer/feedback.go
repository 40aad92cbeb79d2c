package equalizer

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A feedbackFilter is a decision-feedback equalizer. Its forward taps cancel what
// later symbols add to the present one, and its feedback taps what earlier ones
// do, without raising the noise.
type feedbackFilter[T Sample] struct {
	*adapt.Regressor[T]
	filter   adapt.Filter[T]
	alphabet constellation.Alphabet // that it was fitted to, or None
	fitted   bool
	lms      *adapt.LMS[T]
	z, e     []T     // a block's outputs and errors
	burst    float64 // the closure over the last few outputs

	// The taps that last gave an open eye, the linear filter for the same symbols,
	// and the gain with which it gives them. They are tried first after a fault.
	held, heldLinear adapt.Filter[T]
	heldShare        float64
}

func newFeedbackFilter[T Sample](linear *adapt.Regressor[T], past int) *feedbackFilter[T] {
	r := linear.WithFeedback(past)
	l := r.Layout
	return &feedbackFilter[T]{
		Regressor: r, filter: adapt.NewFilter[T](l), lms: adapt.NewLMS(r), z: make([]T, l.Outputs), e: make([]T, l.Outputs),
		held: adapt.NewFilter[T](l), heldLinear: adapt.NewFilter[T](linear.Layout), heldShare: 1,
	}
}

// hold remembers some taps, and the linear filter that goes with them.
func (f *feedbackFilter[T]) hold(filter, linear adapt.Filter[T]) {
	f.held.Set(filter)
	f.heldLinear.Set(linear)
	f.fitted = true
}

func (f *feedbackFilter[T]) start() {
	f.lms.Reset()
	f.burst = 0
}

// emit decides a block's symbols from the first-th on. y holds the linear
// filter's outputs, whose errors it puts in e. It replaces each by its own,
// except while wrong decisions are going round, when the linear one is better.
func (f *feedbackFilter[T]) emit(s *slicer, y, e []T, b adapt.Block[T], first int) {
	z, own := f.z[first:][:len(y)], f.e[first:][:len(y)]
	f.Forward(z, f.filter, b, first)
	decide(s, z, own, f.filter.W[f.Rows*f.Taps:], b, f.Feedback, first)
	copy(e, y)
	vec.Mix(e, 1, b.Symbols[f.Feedback+first:][:len(e)], -1)
	burst, perPower := f.burst, closure[T](s, 1)
	for n, v := range own {
		burst += burstRate * (perPower*vec.Power(vec.Complex(v)) - burst)
		if burst < burstClosure || s.pattern.Reference != nil {
			y[n] = z[n]
		}
	}
	f.burst = burst
}
