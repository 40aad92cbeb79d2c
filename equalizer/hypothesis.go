package equalizer

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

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
}

// guesses are the alphabets to try, for real and for I/Q samples, when the linear
// estimate is too poor to name one.
var guesses = [2][]constellation.Alphabet{
	{constellation.PAM2, constellation.PAM4, constellation.PAM8},
	{constellation.QPSK, constellation.QAM16, constellation.BPSK, constellation.PSK8, constellation.QAM64},
}

// A blindTrial is the state of one hypothesis, which looks for a decision-feedback
// filter that opens the eye on a run.
type blindTrial[T Sample] struct {
	hypothesis
	guessed     int     // alphabets tried, the identifier's own choice first
	bestClosure float64 // for the present alphabet
	turns       int     // of deciding and fitting
	stalled     int     // turns since the closure last improved

	minusB  []T // B without its first tap and negated, oldest first, as feedback taps are
	forward []T // the linear estimate through B

	factor *adapt.SpectralFactor[T]
}

func newBlindTrial[T Sample](joint *adapt.Regressor[T], outputs int) blindTrial[T] {
	past := joint.Feedback
	return blindTrial[T]{minusB: make([]T, past), forward: make([]T, outputs), factor: adapt.NewSpectralFactor(joint.Convolver, past, joint.Stride)}
}

// beginHypothesis sets the linear filter to the hypothesis's origin.
func (t *trainer[T]) beginHypothesis(h hypothesis) phase {
	t.hypothesis = h
	if h.origin == noFilter {
		passThrough(t.Layout, &t.linear, t.in.live(0))
	}
	return estimatingSymbols
}

// estimateSymbols finds B, a linear estimate u of the symbols at unit power, and that estimate through B.
func (t *trainer[T]) estimateSymbols() phase {
	t.outputsOf(t.u, t.linear)
	switch t.arrangement {
	case plain:
		clear(t.minusB)
	case whitening:
		t.factor.Find(t.minusB, t.u, 1)
		t.divideByB()
	case predictive:
		t.factor.Find(t.minusB, t.row(t.in.live(0), 0, 1), t.Stride)
	}
	if !unitPower(t.u) {
		return failed
	}
	t.forward = t.forward[:len(t.u)]
	padded := t.afterZeros()
	copy(padded[t.past:], t.u)
	t.Filter(t.forward, padded, t.minusB)
	vec.Mix(t.forward, -1, t.u, 1)
	t.guessed = 0
	return guessingAlphabet
}

// afterZeros returns scratch memory for as many zeros as there are feedback taps, and then the run's symbols.
func (t *trainer[T]) afterZeros() []T {
	clear(t.z[:t.past])
	return t.z[:t.past+len(t.u)]
}

// divideByB filters u by 1/B.
func (t *trainer[T]) divideByB() {
	t.Spend(len(t.u) * feedbackWork[T](t.past))
	padded := t.afterZeros()
	vec.FeedBack(t.u, padded, t.minusB, func(n int) { padded[t.past+n] = t.u[n] })
}

// guessAlphabet takes the next alphabet, and makes the first decisions with B for the feedback.
func (t *trainer[T]) guessAlphabet() phase {
	var fit constellation.Fit
	switch others := guesses[vec.Width[T]()-1]; {
	case t.guessed == 0:
		fit = t.identifier.identify(t.u)
	case t.guessed > len(others) || t.arrangement == plain:
		return failed
	default:
		fit = t.identifier.assume(t.u, others[t.guessed-1])
	}
	t.guessed++
	if fit.Alphabet == constellation.None {
		return guessingAlphabet
	}
	gain := 1 / fit.Gain
	if t.arrangement == predictive { // the least mean squared error needs less than unit gain
		gain = fit.Gain
	}
	copy(t.z, t.forward)
	vec.Scale(t.z, gain)
	t.first = t.unitSlicer(fit)
	t.bestClosure, t.turns, t.stalled = t.slice(t.minusB), 0, 0

	t.placeForwardTaps()
	copy(t.filter.W[t.Rows*t.Taps:], t.minusB)
	t.filterFit.Start(&t.filter, t.batch, adapt.Fit)
	return refiningFeedback
}

// refineFeedback takes turns to fit the filter to its decisions and to decide again, while that helps.
func (t *trainer[T]) refineFeedback() phase {
	if !t.filterFit.Advance() {
		return refiningFeedback
	}
	closure := t.label(t.filter)
	t.turns++
	t.stalled++
	if closure < trainingProgress*t.bestClosure {
		t.bestClosure, t.stalled = closure, 0
	}
	switch {
	case t.turns < trainingSteps && t.stalled < trainingPatience:
		t.filterFit.Start(&t.filter, t.batch, adapt.Fit)
		return refiningFeedback
	case !t.opensEye(closure):
		return guessingAlphabet
	}
	t.linearFit.Start(&t.linear, t.batch, adapt.FitAndSlide)
	return confirmingFeedback
}

// confirmFeedback fits the linear filter to the decisions, as feedback can make up
// symbols that have nothing to do with the input.
func (t *trainer[T]) confirmFeedback() phase {
	switch {
	case !t.linearFit.Advance():
		return confirmingFeedback
	case t.reference != nil:
		return t.findRecurrence()
	case !t.explains(1 - minLinearShare):
		return failed
	case t.optional && !t.feedbackIsBetter():
		return declined
	}
	return succeeded
}
