package equalizer

import "github.com/deconv/deconv/internal/vec"

// A lock is the state of one output. Only [output.on] changes it.
type lock int

const (
	// acquiring means that no source has been found yet. The taps adapt freely, and a
	// search may replace them with no regard for delay or polarity. It leads to locked.
	acquiring lock = iota
	// resuming means that the taps are a saved filter's, which the input has yet
	// to bear out. The first block leads to locked, holding or reacquiring.
	resuming
	// locked means that the output is a source and the taps have settled. They
	// are remembered as the anchor. It leads to holding or reacquiring.
	locked
	// holding means that the source has gone. The anchor stays in use, unchanged,
	// so that noise cannot spoil it. It leads to locked or reacquiring.
	holding
	// reacquiring means that there is structure again, but not yet a settled
	// source, as after a change of channel. The taps adapt, and take the anchor's
	// delay and polarity when they lock. It leads to locked or holding.
	reacquiring
)

// adapts reports whether the taps may move.
func (l lock) adapts() bool { return l != holding && l != resuming }

// anchored reports whether there is an earlier lock, whose timing is to be kept.
func (l lock) anchored() bool { return l != acquiring }

// An event is something that bears on the lock, or on the search for one.
type event int

const (
	// sourceSeen means that the latest blocks show a source, through taps that have settled.
	sourceSeen event = iota
	// structureSeen means that they are not noise, but are correlated or of the
	// wrong kind, or that the taps are still moving.
	structureSeen
	// noiseSeen means that they show no structure.
	noiseSeen

	// structureAppeared means that structure has followed noise, and no search explains it.
	structureAppeared
	// channelChanged means that the output's entropy or spectrum has lastingly changed.
	channelChanged
	// signalReplaced means that the level has jumped, and the input is not the source as it was.
	signalReplaced
	// inputReturned means that the level of one of several inputs has jumped, and
	// the source is still there. That input may now be of use.
	inputReturned
	// anchorSourceReturned means that the anchor does better than the taps, which
	// have followed something else, such as a tone.
	anchorSourceReturned
	// eyeClosed means that the decisions can no longer be trusted.
	eyeClosed
	// earlierOutputUnsettled means that an earlier output has yet to choose its
	// source, so that this one cannot know which to avoid.
	earlierOutputUnsettled
	// restartAsked means that [Equalizer.Restart] was called.
	restartAsked
)

// on is the whole policy of the lock. Nothing else changes the lock's state or restarts a search.
func (o *output[T]) on(e event) {
	from, search := o.lock, o.acquisition
	switch e {
	case sourceSeen:
		o.lock = locked
		switch from {
		case acquiring:
			o.keepSign()
			o.on(structureAppeared) // which checks the new lock for a false minimum
		case resuming:
			o.lockedOutputs = o.outputs // the saved filter was right all along
			search.pause()
		case holding, reacquiring:
			o.keepTiming()
		}
		if from != locked || o.nothingAmiss() {
			o.setAnchor()
		}

	case structureSeen:
		if from != acquiring && from != reacquiring {
			o.lock = reacquiring
			o.on(structureAppeared)
		}

	case noiseSeen:
		if from != acquiring && from != holding {
			o.lock = holding
			o.restoreAnchor()
			// A result that was not borne out is no change, and the next round may do better.
			if from != reacquiring || !o.blind.justFitted() {
				search.restart()
			}
		}

	case structureAppeared:
		if search.exhausted() {
			search.restart()
		}

	case channelChanged:
		search.restart()

	case signalReplaced:
		o.forgetOutput()
		o.on(noiseSeen)
		o.resetTaps()
		search.restartWithSavings()
		o.training.restart()

	case inputReturned:
		search.restartWithSavings()

	case anchorSourceReturned:
		o.restoreAnchor()
		o.blind.forget()
		search.restartWithSavings()

	case eyeClosed:
		o.loseDecisions()
		search.restart()
		o.training.restart()

	case earlierOutputUnsettled:
		search.rewind()

	case restartAsked:
		o.stopBlindDecisions()
		o.resting = 0
		search.restartWithSavings()
		o.training.restart()
	}
}

// finding sums up the blind statistics as sourceSeen, structureSeen or noiseSeen.
func (o *output[T]) finding(adapts bool) event {
	// A search has found structure that new blocks have yet to bear out.
	onTrial := o.lock == reacquiring && o.blind.fitted && o.blind.age <= gradedAge
	switch structured := o.detector.structured(); {
	case !structured && onTrial:
		return structureSeen
	case !structured:
		return noiseSeen
	case o.config.Reference != nil, !o.looksLikeSource(), adapts && !o.settled(), o.unsuited(), o.textbookHasMoreToDo(), o.duplicatesEarlier(o.filter):
		return structureSeen
	}
	return sourceSeen
}

// settled reports whether the taps have stopped moving. To lock, a search must
// also have found no better taps, and the taps' error must have been measured since.
// A source that comes back too clean for a false minimum need not wait for a search.
func (o *output[T]) settled() bool {
	if o.in.rarePulses() { // which no step follows
		return o.lock == locked || o.lock == resuming || o.acquisition.hasSearched() && o.blind.age > gradedAge
	}
	if o.lock == locked {
		return o.blind.rule.Error < unlockError
	}
	searched := o.acquisition.hasSearched() || o.lock.anchored() && o.blind.latestNegentropy > trueNegentropy
	return o.blind.rule.Error < lockError && (o.lock == resuming || searched && o.blind.age > gradedAge)
}

// unsuited reports whether frozen taps are far from those that the input needs. Those for a
// line code would move too, towards a white output, so clean levels excuse them.
func (o *output[T]) unsuited() bool {
	isSum := o.mayBeSum() && len(o.alphabet.Alphabet.Points()) > 2+vec.Width[T]()
	return isSum || o.wouldMove() && o.closure > cleanClosure
}

// mayBeSum reports whether frozen taps give an output that is slightly correlated. An echo of half
// the size makes four clean levels of two, and that is a false minimum, from which no step leads.
func (o *output[T]) mayBeSum() bool {
	b := o.blind
	return o.frozen && b.age >= entropyMemory/2 && b.redundancy > maxRedundancy/3 && b.redundancy < maxRedundancy
}

// wouldMove reports whether frozen taps would move far if they were free. Taps for
// ringing impacts are a compromise, so it is never true if impacts were asked for.
func (o *output[T]) wouldMove() bool {
	if !o.frozen || o.config.Source == Impulsive {
		return false
	}
	b, limit := o.blind, lockError
	if o.lock == locked {
		limit = unlockError
	}
	// The step says little of a heavy-tailed output, whose impulses show their echoes directly.
	hasEcho := b.shape.Kurtosis() > plainImpacts && b.age >= entropyMemory/2 && b.response.Asymmetry() > unlockError
	return hasEcho || b.rule.Bias > limit && !b.shape.Sparse()
}

// looksLikeSource reports whether an output that has structure is of the kind
// that was asked for, and is either independent or a line code.
func (o *output[T]) looksLikeSource() bool {
	b := o.blind
	if !b.tails.Admits(b.shape) {
		return false
	}
	return b.independent() || !o.config.Feedback && lineCode(o.closure, b.entropy, b.output.PredictionGain())
}

// nothingAmiss reports whether the taps of a lock are fit to be its anchor.
func (o *output[T]) nothingAmiss() bool {
	return !o.blind.surprised && (o.decisions.on || o.acquisition.hasSearched())
}
