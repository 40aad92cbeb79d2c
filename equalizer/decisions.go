package equalizer

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A decisionTracker follows the channel by decision-directed LMS, within blocks.
// With feedback it runs a decision-feedback filter beside the linear one, and both
// learn from its decisions. Updates fall at fixed places in a block, so that how
// the stream is cut changes nothing.
type decisionTracker[T Sample] struct {
	*adapt.Regressor[T]
	on     bool
	fed    bool // they are made with feedback
	wanted bool // there are new taps, which decisions could refine
	slicer
	lms      *adapt.LMS[T]
	feedback *feedbackFilter[T] // nil if there can be none
	symbols  []T                // past ones, and the block's
	e        []T                // the block's errors, of the linear filter

	updated, due, next int     // places in the block: of the last update, the next one, and the next output
	squares            float64 // summed errors, since the block began
	count              int     // outputs in that sum
	blocks             int     // since it started
	patience           int     // blocks that it goes on for, though the channel seems still
}

func newDecisionTracker[T Sample](c Config, r *adapt.Regressor[T]) *decisionTracker[T] {
	d := &decisionTracker[T]{Regressor: r, lms: adapt.NewLMS(r), e: make([]T, r.Outputs), wanted: c.Filter == nil}
	if c.feedbackTaps() > 0 {
		d.feedback = newFeedbackFilter(r, c.feedbackTaps())
	}
	d.symbols = make([]T, d.past()+r.Outputs)
	return d
}

// past returns the number of symbols that are fed back.
func (d *decisionTracker[T]) past() int {
	if d.feedback == nil {
		return 0
	}
	return d.feedback.Feedback
}

// start begins with the next output. before ends with the symbols up to that one, if there is feedback.
func (d *decisionTracker[T]) start(s slicer, before []T) {
	s.pattern.Tally = d.pattern.Tally
	d.on, d.slicer, d.blocks, d.next, d.squares, d.count = true, s, 0, -1, 0, 0
	clear(d.symbols)
	copy(d.symbols[d.Outputs:], before[max(len(before)-d.past(), 0):])
	d.lms.Reset()
	d.fed = d.feedback != nil
	if d.fed {
		d.feedback.start()
	}
}

// isBlind reports whether the decisions are the linear filter's own, with neither feedback nor a reference.
func (d *decisionTracker[T]) isBlind() bool { return !d.fed && d.pattern.Reference == nil }

// emit sets y to a block's outputs from one place on.
func (d *decisionTracker[T]) emit(y []T, linear adapt.Filter[T], b adapt.Block[T], from int, isPadding, adapts bool) {
	b.Symbols = d.symbols
	if from != d.next { // a new block
		copy(d.symbols, d.symbols[d.Outputs:])
		d.updated, d.due, d.squares, d.count = from, min(from+d.lms.Interval(), d.Outputs), 0, 0
	}
	tally := d.pattern.Tally
	for d.next = from; len(y) > 0; {
		n := min(len(y), d.due-d.next)
		e := d.e[d.next:][:n]
		d.Forward(y[:n], linear, b, d.next)
		if d.fed {
			d.feedback.emit(&d.slicer, y[:n], e, b, d.next)
		} else {
			decide(&d.slicer, y[:n], e, nil, b, d.past(), d.next)
		}
		y, d.next = y[n:], d.next+n
		if d.next == d.due {
			d.update(linear, b, adapts)
		}
	}
	if isPadding {
		d.pattern.Tally = tally
	}
}

// update takes the errors since the last update.
func (d *decisionTracker[T]) update(linear adapt.Filter[T], b adapt.Block[T], adapts bool) {
	e := d.e[d.updated:d.due]
	if adapts {
		d.lms.Update(linear, e, b, d.updated)
	}
	sliced := e
	if f := d.feedback; d.fed {
		sliced = f.e[d.updated:d.due]
		if adapts {
			f.lms.Update(f.filter, sliced, b, d.updated)
		}
	}
	squares := constellation.FollowOffset(&d.Slicer, sliced)
	// Known symbols that are fed back may predict themselves, whatever the input is.
	if d.fed && d.pattern.Reference != nil {
		squares = vec.Dot(e, e)
	}
	d.squares, d.count = d.squares+squares, d.count+len(e)
	d.updated, d.due = d.due, min(d.due+d.lms.Interval(), d.Outputs)
}

// open reports whether the block's symbols could be trusted. Feedback can go on
// making clean ones from no input at all, so the linear filter must bear them out.
// So can an offset, as one symbol over and over, so they must vary.
func (d *decisionTracker[T]) open() bool {
	if sum, energy, _ := vec.Moments(d.symbols); vec.Power(sum) > constantShare*energy*float64(len(d.symbols)) {
		return false
	}
	if d.fed && !(d.linearShare() > minLinearShare) {
		return false
	}
	return closure[T](&d.slicer, d.squares/float64(max(d.count, 1))) < lostClosure
}

// linearShare returns the gain with which the linear filter gives the block's symbols.
func (d *decisionTracker[T]) linearShare() float64 {
	symbols := d.symbols[d.past():]
	return 1 + vec.Dot(d.e, symbols)/vec.Dot(symbols, symbols)
}

// rescale keeps the output and the speed of tracking as they are when the inputs' latest scalings are applied.
func (d *decisionTracker[T]) rescale(linear adapt.Filter[T], in inputs[T]) {
	shift := in.rescale(linear)
	d.lms.InputPower = in.power()
	if d.fed {
		shift = in.rescale(d.feedback.filter)
		d.feedback.lms.InputPower = d.lms.InputPower
	}
	d.Offset += shift
}

// learnFromDecisions takes a block that was filtered with decisions. It reports
// false if they have been given up, and the block is left to the entropy.
func (o *output[T]) learnFromDecisions() bool {
	d, every := o.decisions, checkInterval
	if d.blocks > settledBlocks {
		every = settledInterval
	}
	if !d.open() || len(o.earlier) > 0 && d.blocks%every == 0 && o.duplicatesEarlier(o.filter) {
		o.on(eyeClosed)
		return false
	}
	if !o.frozen && (d.blocks < entropyMemory || d.blocks%every == 0) {
		o.correct(averaging(d.blocks+2, slowModeMemory))
	}
	o.filter.Set(o.applied)
	if f := d.feedback; d.fed {
		f.hold(f.filter, o.applied)
		f.heldShare += averaging(d.blocks+1, levelMemory) * (d.linearShare() - f.heldShare)
		o.dropNeedlessFeedback()
	}
	d.blocks = increment(d.blocks)
	if o.lock == locked && d.blocks%every != 0 {
		return true
	}
	o.blind.observe(o.emitted)
	o.blind.remember()
	if o.lock != locked {
		o.detector.add(o.examiner.examine(o.emitted, o.filter, o.in.block), o.Outputs)
	}
	switch { // A few levels fit a tone too, so decisions alone show no source.
	case d.pattern.Reference == nil && o.detector.structured() && !o.looksLikeSource():
		o.on(eyeClosed)
		o.on(structureSeen)
	case d.pattern.Reference != nil || o.config.Reference == nil && o.detector.structured():
		o.on(sourceSeen)
	}
	if d.isBlind() && d.lms.Idle() && d.blocks > d.patience && d.squares > blindJitter*float64(d.count) {
		d.on, d.patience = false, min(2*d.patience+entropyMemory, longestPause)
		o.blind.rule.Reset(restError)
	}
	return true
}

// correct takes a share of the Newton step for the block's errors, as LMS is slow where the input is weak.
func (o *output[T]) correct(gain float64) {
	d, b := o.decisions, o.in.block
	f := d.feedback
	if !d.fed {
		if o.blind.precondition(b, o.applied.At, false) {
			o.blind.newton.Correct(o.applied, d.e, b, o.blind.pre, gain)
		}
		return
	}
	b.Symbols = d.symbols
	fit := o.training.filterFit
	fit.R.Add(b, f.filter.At, gain)
	if fit.R.Factorize() {
		adapt.RemoveMean(f.e) // which is the slicer's offset to remove
		fit.Correct(f.filter, f.e, b, fit.R, gain)
	}
}

// loseDecisions goes back to the entropy, from the last taps that gave an open eye.
func (o *output[T]) loseDecisions() {
	o.decisions.on, o.decisions.wanted = false, true
	o.forgetAlphabet()
	o.steadyBlocks = 0
	o.blind.rule.Reset(unlockError)
	o.blind.forgetInput()
}

// stopBlindDecisions hands the taps in use back to the entropy, unless the
// decisions are needed for feedback or a reference.
func (o *output[T]) stopBlindDecisions() {
	if o.decisions.on && o.decisions.isBlind() {
		o.decisions.on = false
		o.filter.Set(o.applied)
	}
}
