package equalizer

import (
	"github.com/deconv/deconv/internal/adapt"
)

// A trainer fits filters by least squares to the symbols of a run, which it finds in
// a reference or decides with feedback. It works a phase at a time, for as long as its
// meter has credit. The stream and the offline fit both use it.
type trainer[T Sample] struct {
	*run[T]
	in         inputs[T]
	identifier *identifier[T]
	phase      phase
	optional   bool // feedback was not asked for, and must show that it is worth using
	length     int  // of the channel, in symbols, as the input's spectrum shows it then

	// The result: the linear filter and, if there is feedback, the decision-feedback one.
	linear, filter       adapt.Filter[T]
	linearFit, filterFit *adapt.Regression[T]

	blindTrial[T]
	knownTrial[T]
}

// A phase is what an attempt does next. Each has a method that does a bounded
// piece of work, and returns the phase that follows.
type phase int

const (
	waiting phase = iota // no attempt is under way
	succeeded
	declined // feedback is optional, and of no use
	failed

	weighingFeedback // in choice.go

	// Blind decision feedback, in hypothesis.go.
	estimatingSymbols
	guessingAlphabet
	refiningFeedback
	confirmingFeedback

	// A reference, in reference_search.go.
	decidingBits
	locatingPeriod
	fittingKnown
	fittingKnownFeedback
)

func newTrainer[T Sample](c Config, linear *adapt.Regressor[T], in inputs[T], id *identifier[T]) *trainer[T] {
	past := c.feedbackTaps()
	blocks := min(max(trainedOutputs/linear.Outputs, 2), searchBlocks[T](linear.Layout))
	joint := linear.WithFeedback(past)
	t := &trainer[T]{
		run: newRun(linear, past, blocks), in: in, identifier: id, optional: c.choosesFeedback(),
		linear: adapt.NewFilter[T](linear.Layout), filter: adapt.NewFilter[T](joint.Layout),
		linearFit: adapt.NewRegression(linear),
	}
	if past > 0 {
		t.filterFit, t.blindTrial = adapt.NewRegression(joint), newBlindTrial(joint, len(t.u))
	}
	if c.Reference != nil {
		t.knownTrial = newKnownTrial[T](c.Reference, linear.Meter, len(t.u))
	}
	return t
}

// ways returns the number of attempts that differ.
func (t *trainer[T]) ways() int {
	if t.correlator != nil {
		return len(t.in.each)
	}
	return len(hypotheses)
}

// begin starts one of the ways to find the run's symbols, from the linear filter in use.
func (t *trainer[T]) begin(way int, incumbent adapt.Filter[T]) {
	t.linear.Set(incumbent)
	switch {
	case t.correlator != nil:
		t.phase = t.beginPeriod(way)
	case t.optional && way == 0:
		t.phase = weighingFeedback
	case t.past == 0:
		t.phase = decidingBits
	default:
		t.phase = t.beginHypothesis(hypotheses[way])
	}
}

// working reports whether an attempt has begun and not ended.
func (t *trainer[T]) working() bool { return t.phase > failed }

// advance goes on with the attempt until it ends, or the meter's credit runs out.
func (t *trainer[T]) advance() {
	for t.working() && t.HasCredit() {
		switch t.phase {
		case weighingFeedback:
			t.phase = t.weighFeedback()
		case estimatingSymbols:
			t.phase = t.estimateSymbols()
		case guessingAlphabet:
			t.phase = t.guessAlphabet()
		case refiningFeedback:
			t.phase = t.refineFeedback()
		case confirmingFeedback:
			t.phase = t.confirmFeedback()
		case decidingBits:
			t.phase = t.decideBits()
		case locatingPeriod:
			t.phase = t.locatePeriod()
		case fittingKnown:
			t.phase = t.fitKnown()
		case fittingKnownFeedback:
			t.phase = t.fitKnownFeedback()
		}
	}
}

// explains reports whether the linear fit's error is below a limit, once what its
// taps could fit by chance is put back.
func (t *trainer[T]) explains(limit float64) bool {
	return t.linearFit.Error < limit*(1-float64(t.Len())/float64(len(t.u)))
}

// placeForwardTaps clears the decision-feedback filter, and puts its window where
// most taps are newer than the linear filter's largest.
func (t *trainer[T]) placeForwardTaps() {
	largest := t.linear.At + adapt.Largest(t.linear.W)%t.Taps
	t.filter.At = min(max(largest-t.Taps/postcursorShare, 0), t.Taps)
	clear(t.filter.W)
}

// row returns every stride-th sample of one row of the run, delayed by late samples. It overwrites z.
func (t *trainer[T]) row(row, late, stride int) []T {
	x := t.z[:0]
	for i := range t.batch.Len() {
		samples := t.Row(t.block(i), row)[t.History()-late:][:t.Outputs*t.Stride]
		for n := stride - 1; n < len(samples); n += stride {
			x = append(x, samples[n])
		}
	}
	return x
}
