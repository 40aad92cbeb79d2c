package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// Feedback that was not asked for is chosen by likelihood. A linear filter and a
// decision-feedback one that give the same symbols differ only in their errors, and the
// log-likelihood of a Gaussian error is minus half the logarithm of its power. The cheap
// tests come first, so that noise, an open eye and a flat spectrum pay next to nothing.

// mayBeSymbols reports whether an output could be symbols behind a closed eye.
func mayBeSymbols(entropy float64, shape adapt.Shape) bool {
	return entropy < -clearStructure && shape.Kurtosis() < 0
}

// mayNeedFeedback reports whether the output could be symbols, and is not known
// to have an open eye. Three clean levels may be the sums of two symbols.
func (o *output[T]) mayNeedFeedback() bool {
	isOpen := o.closure < spareClosure && o.alphabet.Alphabet != constellation.PAM3
	return o.detector.structured() && mayBeSymbols(o.blind.entropy, o.blind.shape) && !isOpen
}

// weighFeedback goes on to the first hypothesis if the input's spectrum
// promises a gain, and the linear filter leaves errors to remove.
func (t *trainer[T]) weighFeedback() phase {
	if t.factor.Find(t.minusB, t.row(0, 0, 1), t.Stride) < worthwhileGain {
		return declined
	}
	t.length = channelLength(t.minusB)
	t.outputsOf(t.u, t.linear)
	fit := t.identifier.identify(t.u)
	needed := closureOf[T](fit) > spareClosure
	if fit.Alphabet == constellation.PAM3 {
		// A line code's symbols depend on near ones, and it keeps its levels. An echo's sums are of distant ones.
		t.factor.Find(t.minusB, t.u, 1)
		if channelLength(t.minusB) > 1 {
			echoLag := len(t.minusB) - adapt.Largest(t.minusB)
			needed = !fitsTrellis(constellation.PAM2, echoLag+1)
		}
	}
	if !needed {
		return declined
	}
	return t.beginHypothesis(hypotheses[0])
}

// feedbackIsBetter reports whether the fitted feedback filter clearly beats the best
// linear one for the same symbols, on a channel too long for a sequence detector.
func (t *trainer[T]) feedbackIsBetter() bool {
	linear := t.linearFit.Error
	isNeeded := closure[T](&t.first, linear) > spareClosure && !fitsTrellis(t.first.Alphabet, t.length)
	return isNeeded && linear > worthwhileGain*t.filterFit.Error
}

// fitsTrellis reports whether a sequence detector can read an alphabet through a channel of some length, in symbols.
func fitsTrellis(a constellation.Alphabet, length int) bool {
	return math.Pow(float64(len(a.Points())), float64(length)) <= sequenceBranches
}

// channelLength returns the number of symbols in the channel that some feedback taps undo. The oldest tap is the first.
func channelLength[T Sample](feedback []T) int {
	total := 1 + vec.Dot(feedback, feedback)
	for oldest := 1; oldest <= len(feedback); oldest++ {
		if tail := feedback[:oldest]; vec.Dot(tail, tail) > negligibleTail*total {
			return len(feedback) - oldest + 2
		}
	}
	return 1
}

// dropNeedlessFeedback goes on with the linear filter's own decisions, once its eye is wide open.
func (o *output[T]) dropNeedlessFeedback() {
	d := o.decisions
	if o.training.optional && !o.frozen && closure[T](&d.slicer, vec.Dot(d.e, d.e)/float64(len(d.e))) < spareClosure/2 {
		d.fed, d.feedback.fitted = false, false
	}
}
