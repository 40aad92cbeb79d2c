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

func newFeedbackFilter[T Sample](linear adapt.Layout) *feedbackFilter[T] {
	l := withFeedback(linear)
	r := adapt.NewRegressor[T](l)
	return &feedbackFilter[T]{
		Regressor: r, filter: adapt.NewFilter[T](l), lms: adapt.NewLMS(r), z: make([]T, l.Outputs), e: make([]T, l.Outputs),
		held: adapt.NewFilter[T](l), heldLinear: adapt.NewFilter[T](linear), heldShare: 1,
	}
}

// hold remembers the taps, and the linear filter that goes with them.
func (f *feedbackFilter[T]) hold(linear adapt.Filter[T]) {
	f.held.Set(f.filter)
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
	for n, v := range own {
		f.burst += burstRate * (closure[T](s, vec.Power(vec.Complex(v))) - f.burst)
		if f.burst < burstClosure || s.pattern.Reference != nil {
			y[n] = z[n]
		}
	}
}

// An arrangement is a way to make a decision-feedback equalizer of a linear filter,
// with no decisions yet. B is a minimum-phase spectral factor.
type arrangement int

const (
	// plain feeds nothing back, and is right if the linear filter opens the eye.
	plain arrangement = iota
	// whitening feeds back the B of the filter's own output. It is right if what is
	// left of the channel has minimum phase, as partial response and late echoes do.
	whitening
	// predictive follows the filter by the B of the input, and feeds that back.
	// If the filter has the least mean squared error, so has the result.
	predictive
)

// A hypothesis is a start for blind decision feedback.
type hypothesis struct {
	origin      origin
	arrangement arrangement
}

var hypotheses = [...]hypothesis{
	{bestSoFar, plain},
	{noFilter, whitening},
	{bestSoFar, whitening},
	{bestSoFar, predictive},
	{zeroPhase, predictive},
}

// guesses are the alphabets to try, for real and for I/Q samples, when the linear
// estimate is too poor to name one.
var guesses = [2][]constellation.Alphabet{
	{constellation.PAM2, constellation.PAM4},
	{constellation.QPSK, constellation.QAM16, constellation.BPSK, constellation.PSK8},
}

// tryHypothesis looks for a decision-feedback filter that opens the eye on the batch.
func (t *trainer[T]) tryHypothesis(h hypothesis, incumbent adapt.Filter[T]) bool {
	base := &t.linear
	base.Set(incumbent)
	if h.origin != bestSoFar {
		t.constantModulus(base, h.origin)
	}
	if !t.estimate(*base, h.arrangement) {
		return false
	}
	at := min(max(base.At+adapt.Largest(base.W)%t.Taps-t.Taps/postcursorShare, 0), t.Taps)
	if fit := t.identifier.Identify(t.u); fit.Alphabet != constellation.None && t.refine(fit, h.arrangement, at) {
		return true
	}
	for _, a := range guesses[vec.Width[T]()-1] {
		if h.arrangement != plain && t.refine(t.identifier.Assume(t.u, a), h.arrangement, at) {
			return true
		}
	}
	return false
}

// constantModulus sets f to an origin and, unless that is no filter, takes it to
// the least kurtosis, which is near the least mean squared error however closed the eye is.
func (t *trainer[T]) constantModulus(f *adapt.Filter[T], from origin) {
	input := t.in.live(0)
	if passThrough(t.Layout, f, input); from == noFilter {
		return
	}
	t.linearPre.Reset()
	t.starter.inputs[input].Reset()
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		t.linearPre.Add(b, f.At, 0)
		t.starter.inputs[input].Add(t.Row(b, input), 0)
	}
	t.linearPre.Factorize()
	t.starter.fill(&t.descent.Filter, from, input)
	t.descent.Start(t.batch, t.batch, t.linearPre, adapt.Plan{From: adapt.LightTails, To: adapt.LightTails, Steps: trainingSteps})
	t.descent.Finish()
	f.Set(t.descent.Filter)
}

// estimate sets u to a linear estimate of the symbols at unit power, forward to
// the same through B, and b to B.
func (t *trainer[T]) estimate(base adapt.Filter[T], s arrangement) bool {
	t.outputsOf(t.u, base)
	switch s {
	case plain:
		clear(t.b[1:])
	case whitening:
		t.factor.Find(t.b, t.u, 1)
		for n := range t.u {
			for k := 1; k < len(t.b) && k <= n; k++ {
				t.u[n] -= t.b[k] * t.u[n-k]
			}
		}
	case predictive:
		t.factor.Find(t.b, t.row(t.in.live(0), 0, 1), t.Stride)
	}
	if !unitPower(t.u) {
		return false
	}
	for n := range t.forward {
		t.forward[n] = t.u[n]
		for k := 1; k < len(t.b) && k <= n; k++ {
			t.forward[n] += t.b[k] * t.u[n-k]
		}
	}
	return true
}

// refine decides with the estimate's feedback, and then takes turns to fit the
// filter to its decisions by least squares and to decide again, while that helps.
func (t *trainer[T]) refine(fit constellation.Fit, s arrangement, at int) bool {
	if fit.Alphabet == constellation.None {
		return false
	}
	gain := 1 / fit.Gain
	if s == predictive { // the least mean squared error needs less than unit gain
		gain = fit.Gain
	}
	fit.Gain, fit.Offset = 1, 0
	t.first, t.filter.At = slicerFor(t.Layout, fit, 0), at
	clear(t.filter.W)
	feedback := t.filter.W[t.Rows*t.Taps:]
	for k := range feedback {
		feedback[k] = -t.b[len(feedback)-k]
	}
	copy(t.z, t.forward)
	vec.Scale(t.z, gain)
	now := t.label(feedback)
	for best, stalled, step := now, 0, 0; step < trainingSteps && stalled < trainingPatience; step++ {
		t.regress(t.newton, &t.filter, t.pre)
		t.outputsOf(t.z, t.filter)
		if now, stalled = t.label(feedback), stalled+1; now < trainingProgress*best {
			best, stalled = now, 0
		}
	}
	return now < openClosure && t.independent()
}

// independent reports whether the decisions are. If they are not, the feedback
// may be making them up.
func (t *trainer[T]) independent() bool {
	t.decided.Reset()
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		t.decided.Add(b.Symbols, 0)
	}
	return t.decided.Redundancy() < mostRedundancy/2
}
