package equalizer

import (
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// schedule is the order of the rounds. Few blocks are enough for most sources
// and are all that a fading channel allows, while a nearly Gaussian source needs many.
var schedule = [...]round{
	{2, quickStarts, 16},
	{4, len(starts), 16},
	{6, 1, 16},
	{8, quickStarts, 16},
	{11, 1, 16},
	{14, 1, 16},
	{20, 1, 16},
	{32, 2, 24},
	{2 * maxSearchBlocks, 1, 24},
}

// thorough is the round that follows the schedule, and checks a lock for a false minimum.
var thorough = round{4, len(starts), 24}

// An acquisition runs searches on a stream, and bounds their work. It may spend a
// burst when something has changed, and after that a little on each block.
type acquisition[T Sample] struct {
	search *search[T]
	inputs int
	recent *adapt.Buffer[T] // the intake's latest blocks
	batch  *adapt.Buffer[T] // those that the search holds

	round   int     // the place in the schedule of the round that is running, or next
	adopted bool    // the last round's result was taken
	pauses  backoff // between passes through the schedule
	age     int     // blocks since the last change, up to the burst's end
	allowed int     // visits that the search may still make before the next block
	ended   bool    // a search has ended, and its result has yet to be looked at
	savings int     // visits to a block that a burst may spend
}

func newAcquisition[T Sample](c Config, r *adapt.Regressor[T], in *intake[T]) *acquisition[T] {
	return &acquisition[T]{
		search: newSearch(c, r, in.inputs), inputs: c.Inputs, savings: burstVisits * c.Inputs,
		recent: in.recent, batch: in.recent.NewView(),
	}
}

// restart follows a change, after which only new blocks count.
func (a *acquisition[T]) restart() {
	a.rewind()
	a.recent.Keep(1)
}

// rewind goes back to the first round.
func (a *acquisition[T]) rewind() {
	a.stop()
	a.round, a.age, a.adopted, a.pauses = 0, 0, false, backoff{}
}

// stop abandons the present search, and any result.
func (a *acquisition[T]) stop() {
	a.search.stop()
	a.batch.Keep(0)
	a.ended = false
}

// searching reports whether a search is under way.
func (a *acquisition[T]) searching() bool { return a.search.task != idle }

// restartWithSavings restarts with enough savings for a first search, whatever was spent on noise before.
func (a *acquisition[T]) restartWithSavings() {
	a.restart()
	a.savings = max(a.savings, reservedVisits*a.inputs)
}

// pause ends a pass through the schedule. Each pause is twice as long as the last.
func (a *acquisition[T]) pause() {
	a.pauses.last = max(a.pauses.last, firstPause/2)
	a.pauses.fail(longestPause)
	a.stop()
	a.round, a.adopted = 0, false
}

// exhausted reports whether the whole schedule has been tried since the last change.
func (a *acquisition[T]) exhausted() bool { return a.pauses.last > 0 }

// hasSearched reports whether a search has ended since the last change.
func (a *acquisition[T]) hasSearched() bool { return a.round > 0 || a.exhausted() }

// hasBetterResult reports whether a search has a source that is plainly better than the
// taps in use, and so should hurry to its end.
func (a *acquisition[T]) hasBetterResult() bool {
	s := a.search
	return s.task == descending && s.best.negentropy > max(s.incumbent.negentropy, 0)+plainStructure && !s.best.tooFewImpulses()
}

// save puts by a block's share of the next burst.
func (a *acquisition[T]) save() {
	a.savings = min(a.savings+savedVisits*a.inputs, burstVisits*a.inputs)
}

// next returns the round that the next search is to run.
func (a *acquisition[T]) next() round {
	if !a.exhausted() {
		return schedule[a.round]
	}
	r, best := thorough, &a.search.best
	if a.pauses.last > firstPause && best.unbeatable() && best.Kurtosis() < 0 { // white symbols, twice checked
		r.starts = 1
	}
	return r
}

// advance allows one block's visits and begins on them, and reports, once, that a search has ended.
func (a *acquisition[T]) advance(incumbent adapt.Filter[T]) bool {
	if !a.ended && a.allow(incumbent) {
		a.work()
	}
	ended := a.ended
	a.ended = false
	return ended
}

// allow sets the visits for one block, and begins a search if one is due. It reports whether one is under way.
func (a *acquisition[T]) allow(incumbent adapt.Filter[T]) bool {
	// A block in which the search ran out of credit does not count against its burst.
	if heldBack := a.searching() && a.allowed > 0; !heldBack && a.age <= burstBlocks {
		a.age++
		// When the burst is over, only the last round is left, at the steady pace.
		if a.age == burstBlocks && a.round > 0 && !a.hasBetterResult() && !a.search.in.rarePulses() {
			a.stop()
			a.round = len(schedule) - 1
		}
	}
	a.allowed = steadyVisits*vec.Width[T]() + min(a.burst(), burstPerBlock)
	if a.searching() {
		return true
	}
	r := a.next()
	if a.search.in.rarePulses() {
		r.blocks, r.starts = max(r.blocks, pulseBlocks), min(r.starts, whitenerStarts)
	}
	if !a.pauses.tick() || a.recent.Len() < min(r.blocks, a.recent.Cap()) {
		return false
	}
	// A search that fell behind makes up for it with more blocks.
	a.batch.Share(a.recent, r.blocks*3/2)
	a.search.begin(a.batch, incumbent, a.adopted, r)
	return true
}

// burst returns the savings that may be spent now.
func (a *acquisition[T]) burst() int {
	switch {
	case a.hasBetterResult(), a.search.in.rarePulses() && !a.exhausted():
		return a.savings
	case a.exhausted(), a.round > 0 && a.age >= burstBlocks:
		return 0
	case a.round > 0:
		return max(a.savings-reservedVisits, 0)
	}
	return a.savings
}

// work makes the visits that are allowed, as far as the meter's credit goes. The
// savings pay for all but the last few, which every block may have.
func (a *acquisition[T]) work() {
	if !a.searching() {
		return
	}
	steady, left := steadyVisits*vec.Width[T](), a.search.advance(a.allowed)
	a.savings = max(a.savings-max(a.allowed-max(left, steady), 0), 0)
	a.allowed, a.ended = left, !a.searching()
	if a.ended {
		a.batch.Keep(0)
	}
}

// acquire advances the acquisition, and takes its result if that is clearly
// better than the taps in use. The more there is to lose, the more it must show.
func (o *output[T]) acquire() {
	a := o.acquisition
	if !o.avoidOthers() {
		o.on(earlierOutputUnsettled)
		return
	}
	a.search.anchor = nil
	if o.lock == reacquiring {
		a.search.anchor = &o.anchor
	}
	if !a.advance(o.filter) {
		return
	}
	best, margin, guarded := &a.search.best, 0.0, o.lock.anchored() && !o.duplicatesEarlier(o.filter)
	if guarded {
		margin = leadMargin + leadShare*max(a.search.incumbent.negentropy, 0)
	}
	fair := !o.in.rarePulses() || !best.tooFewImpulses()
	if best.beats(&a.search.incumbent, margin) && fair && (!guarded || o.significant(best) && !o.outdated(best)) {
		o.adopt(best)
		a.adopted = true
	} else if !a.hasSearched() {
		o.blind.entropy = a.search.incumbent.Entropy
	}
	a.round++
	if a.round == len(schedule) || best.unbeatable() || a.exhausted() {
		a.pause()
	}
}

// avoidOthers tells the search which sources are taken, and reports false if an
// earlier output has yet to settle on one.
func (o *output[T]) avoidOthers() bool {
	s := o.acquisition.search
	s.descent.Avoid = s.descent.Avoid[:0]
	for _, other := range o.earlier {
		s.descent.Avoid = append(s.descent.Avoid, &other.filter)
		if other.lock == acquiring || other.lock == reacquiring {
			return false
		}
	}
	for _, other := range o.later {
		if other.lock == locked {
			s.descent.Avoid = append(s.descent.Avoid, &other.filter)
		}
	}
	return true
}

// significant reports whether a result's structure is more than chance, a few impulses or a tone.
func (o *output[T]) significant(c *candidate[T]) bool {
	chance := clearStructure
	if c.fitted {
		chance = overfit(o.Len(), c.Outputs) + leadMargin
	}
	return -c.Entropy > chance && !c.tooFewImpulses() && c.PredictionGain < toneGain
}

// outdated reports whether the taps in use plainly beat a result on the latest block.
// A search can be long, or wait while decisions are in use, and the channel moves meanwhile.
func (o *output[T]) outdated(c *candidate[T]) bool {
	b := o.in.block
	return o.lock == locked && o.examiner.structure(o.filter, b) > o.examiner.structure(c.Filter, b)+plainStructure
}

// adopt replaces the taps. A lock carries over, as the new ones are better,
// unless their output has yet to show that it is a line code.
func (o *output[T]) adopt(c *candidate[T]) {
	o.filter.Set(c.Filter)
	o.agc.start(powerNoise(c.Shape, o.Outputs), int(c.Outputs)/o.Outputs)
	o.blind.forget()
	o.blind.rule.Reset(c.Grade.TapError(o.Len(), c.Outputs))
	o.blind.fitted = true
	if o.lock != locked {
		o.detector = detector{blocks: o.detector.blocks}
	}
	o.blind.entropy, o.blind.redundancy = c.Entropy, c.Redundancy
	o.forgetAlphabet()
	o.steadyBlocks = 0
	if o.lock == holding || o.lock == locked && !independent(o.blind.tails, c.Entropy, c.Redundancy, c.Shape) {
		o.on(structureSeen)
	}
	if o.lock.anchored() {
		o.keepTiming()
	}
	o.decisions.wanted = true
}
