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
	waited   int    // blocks since an attempt became due
	began    uint32 // the number of the last block in the attempt's run

	latest               *run[T]         // the blocks that a result is joined to
	joinedLinear, joined adapt.Filter[T] // the result, at their gain
}

func newTraining[T Sample](c Config, r *adapt.Regressor[T], in inputs[T], id *identifier[T]) *training[T] {
	t := newTrainer(c, r, in, id)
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

// mayTrain reports whether an attempt's result could be of use.
func (o *output[T]) mayTrain() bool {
	t := o.training
	return t != nil && (t.reference != nil || !o.frozen && (!t.optional || o.mayNeedFeedback()))
}

// trainingWantsBlock reports whether an attempt is due or under way.
func (o *output[T]) trainingWantsBlock() bool {
	t := o.training
	return t != nil && t.phase != waiting || o.mayTrain() && t.retry.due()
}

// hasWaited counts a block, and reports whether an attempt that is due may begin. Feedback that was not
// asked for lets a search for the linear filter go first. It then waits for a full run, unless spikes keep breaking it.
func (o *output[T]) hasWaited() bool {
	t, search := o.training, o.acquisition
	if !t.optional {
		return true
	}
	t.waited++
	isSearching := !o.decisions.on && search.searching() && search.burst() > savedVisits
	return !isSearching && (o.in.run() >= t.batch.Cap() || t.waited > t.batch.Cap())
}

// fail ends an attempt. They come less and less often once every way has been tried on a full run.
func (t *training[T]) fail() {
	wasDeclined := t.phase == declined
	t.phase, t.attempts = waiting, increment(t.attempts)
	isLastWay := t.attempts%t.ways() == 0
	if t.optional && (isLastWay || wasDeclined) {
		t.attempts, t.retry.last = 0, max(t.retry.last, firstChoiceWait/2)
		if !wasDeclined { // which cost far more
			t.retry.last *= failedChoiceGrowth
		}
		t.retry.fail(longestPause)
		return
	}
	if !isLastWay || t.attempts <= t.batch.Cap() {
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
	mayTrain := o.mayTrain()
	if t.phase == waiting && t.retry.tick() && mayTrain && o.hasWaited() && t.loadLatest(o.in, most) {
		t.begin(t.attempts%t.ways(), o.filter)
		t.began, t.waited = o.in.number, 0
	}
	o.advanceTraining()
	switch {
	case t.phase == failed, t.phase == declined, t.phase == succeeded && !mayTrain:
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
	// This spares most blocks of noise the fit of an alphabet, which costs many times what they do.
	width := float64(vec.Width[T]())
	if kurtosis := float64(len(r.u))/participation(r.u, vec.Floats(r.z)[:len(r.u)]) - (4 - width); !(kurtosis < noiseKurtosis/width) {
		return false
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
	if t.optional && o.lock == locked { // The symbols may have another timing than the linear filter's.
		o.keepTiming()
	}
}
