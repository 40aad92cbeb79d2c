package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A training runs a trainer's attempts on a stream. An attempt may take many blocks,
// so its result is joined to the latest ones before the decisions take over.
type training[T Sample] struct {
	*trainer[T]
	retry    backoff
	attempts int    // that have failed since the last change
	began    uint32 // the number of the last block in the attempt's run

	latest               *run[T]         // the blocks that a result is joined to
	joinedLinear, joined adapt.Filter[T] // the result, at their gain
}

func newTraining[T Sample](c Config, r *adapt.Regressor[T], in inputs[T]) *training[T] {
	t := newTrainer(c, r, in)
	return &training[T]{
		trainer: t, latest: newRun(r, t.past, (joinedOutputs+r.Outputs-1)/r.Outputs),
		joinedLinear: adapt.NewFilter[T](r.Layout), joined: adapt.NewFilter[T](r.WithFeedback(t.past).Layout),
	}
}

// restart follows a change. It does nothing if there is no training.
func (t *training[T]) restart() {
	if t != nil {
		t.phase, t.retry, t.attempts = waiting, backoff{}, 0
	}
}

// wantsBlock reports whether an attempt is due or under way.
func (t *training[T]) wantsBlock() bool { return t != nil && (t.phase != waiting || t.retry.due()) }

// fail ends an attempt. They come less and less often once every way has been tried on a full run.
func (t *training[T]) fail() {
	t.phase, t.attempts = waiting, increment(t.attempts)
	if t.attempts%t.ways() != 0 || t.attempts <= t.batch.Cap() {
		return
	}
	longestWait := longestIdentify
	if t.correlator != nil { // which is cheap for a short period, and nothing else may show that it has come back
		longestWait = min(max(len(t.reference.period)/trainedOutputs, 2), longestIdentify)
	}
	t.retry.fail(longestWait)
}

// train begins an attempt if one is due, goes on with it, and hands the taps over to
// the decisions if it has succeeded. appeared says that structure has just followed noise.
func (o *output[T]) train(appeared bool) {
	t := o.training
	if appeared {
		t.retry = backoff{}
	}
	most := t.batch.Cap()
	if t.correlator != nil && o.lock.anchored() { // older blocks are from before it came back
		most = max(minPerTap*t.Len()/t.Outputs, 2)
	}
	mayTrain := t.reference != nil || !o.frozen
	if t.phase == waiting && t.retry.tick() && mayTrain && t.loadLatest(o.in, most) {
		t.begin(t.attempts%t.ways(), o.filter)
		t.began = o.in.number
	}
	o.advanceTraining()
	switch {
	case t.phase == failed, t.phase == succeeded && !mayTrain:
		t.fail()
	case t.phase == succeeded && t.reference != nil:
		o.takeReference()
	case t.phase == succeeded:
		f := o.decisions.feedback
		f.hold(t.filter, t.linear)
		f.alphabet, f.heldShare = t.first.Alphabet, 1-t.linearFit.Error
		t.fail() // unless the latest blocks bear it out
		o.restoreFeedback()
	}
}

// advanceTraining goes on with an attempt. One that starts from the blind filter
// leaves half of the credit to the search for that filter.
func (o *output[T]) advanceTraining() {
	var spared int64
	if o.training.correlator == nil {
		spared = o.workShare / 2
	}
	o.Credit -= spared
	o.training.advance()
	o.Credit += spared
}

// takeReference joins the trainer's result to the latest blocks, once there are enough.
func (o *output[T]) takeReference() {
	t, f := o.training, o.decisions.feedback
	if !t.latest.loadLatest(o.in, 2) {
		return
	}
	t.joinedLinear.Set(t.linear)
	if o.frozen {
		t.joinedLinear.Set(o.applied)
	}
	switch {
	case f == nil:
		t.joined.Set(t.joinedLinear)
	case o.frozen && f.fitted:
		t.joined.Set(f.filter)
	default:
		t.joined.Set(t.filter)
	}
	s, age := t.first, int(o.in.number-t.began)
	s.pattern.back(-(t.batch.Len() + age - t.latest.batch.Len()) * t.Outputs)
	if !t.latest.joinKnown(s, t.joinedLinear, t.joined) {
		t.fail()
		return
	}
	o.startTrainedDecisions()
}

// restoreFeedback goes to the feedback filter that is held, if it opens the eye on the latest blocks.
func (o *output[T]) restoreFeedback() bool {
	t, f := o.training, o.decisions.feedback
	if f == nil || !f.fitted || t.reference != nil || !t.latest.loadLatest(o.in, 2) {
		return false
	}
	r := t.latest
	t.joinedLinear.Set(f.heldLinear)
	t.joined.Set(f.held)
	r.outputsOf(r.u, t.joinedLinear)
	// The filter of least error has an output whose power equals its gain.
	if power := vec.Dot(r.u, r.u) / float64(len(r.u)); adapt.Usable(power) && !o.frozen {
		gain := math.Sqrt(f.heldShare / power)
		vec.Scale(t.joinedLinear.W, gain)
		vec.Scale(t.joined.W[:t.Rows*t.Taps], gain)
		vec.Scale(r.u, gain)
	}
	fit := t.identifier.assume(r.u, f.alphabet)
	if fit.Alphabet == constellation.None {
		return false
	}
	r.first = r.unitSlicer(fit)
	if !r.opensEye(r.label(t.joined)) {
		return false
	}
	o.startTrainedDecisions()
	return true
}

// startTrainedDecisions starts the decisions from the filters that were joined to the latest blocks.
func (o *output[T]) startTrainedDecisions() {
	t, d := o.training, o.decisions
	if !o.frozen {
		o.filter.Set(t.joinedLinear)
		o.applied.Set(t.joinedLinear)
		o.blind.forget()
		o.agc.known = false
	}
	if f := d.feedback; f != nil && (!o.frozen || !f.fitted) {
		f.filter.Set(t.joined)
		f.alphabet = t.latest.last.Alphabet
		f.hold(f.filter, o.applied)
		t.filterFit.R.Reset()
	}
	t.phase = waiting
	d.start(t.latest.last, t.latest.block(t.latest.batch.Len()-1).Symbols)
}
