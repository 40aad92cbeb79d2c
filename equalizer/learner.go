package equalizer

import "github.com/deconv/deconv/internal/vec"

// A learner runs the searches, and decides when the incumbent, whose taps are
// the ones in use, is locked.
type learner[T Sample] struct {
	*block[T]
	whitener *whitener[T]
	starter  *starter[T]

	best   *search[T]
	blank  bool // it is a spike, until the input's colour is known
	rivals [rivalCount]*search[T]
	season

	locked, everLocked bool
	anchor             fir[T] // the taps when last locked with nothing amiss
	realignments       int
}

func newLearner[T Sample](c Config) *learner[T] {
	l := &learner[T]{
		block:    newBlock[T](c, c.blockLen()),
		whitener: newWhitener[T](c.Taps, c.blockLen()*c.Decimation),
		starter:  newStarter[T](c),
		best:     newSearch[T](c), anchor: newFIR[T](c.Taps),
	}
	for i := range l.rivals {
		l.rivals[i] = newSearch[T](c)
	}
	l.reset(true)
	return l
}

// reset follows a jump in the input's level, after which anything may be there.
// If it may adapt, it drops taps that have never been right.
func (l *learner[T]) reset(adapt bool) {
	l.best.forget()
	if adapt && !l.everLocked {
		l.starter.fill(&l.best.fir, spike, nil)
		l.best.restart(quickDwell)
		l.blank = true
	}
	l.whitener.blocks, l.locked = 0, false
	l.alarm()
}

// resume starts from taps that were found before, and trusts them if told to.
func (l *learner[T]) resume(f fir[T], trusted bool) {
	l.best.set(f)
	l.blank = false
	if trusted {
		l.best.record, l.best.scale.known = record{structured: true, evidence: lockEvidence}, true
		l.best.error, l.best.floor = restError/longestRest, 0
		l.locked, l.everLocked = true, true
		l.anchor.set(f)
		l.races, l.left = 1, rivalLife // there is nothing to hurry for
	}
}

// observe measures the incumbent on the block in x, and leaves its taps alone.
func (l *learner[T]) observe() {
	l.best.learn(l.block, nil, false)
	l.racing, l.locked = 0, l.best.sound()
	l.noteLock()
}

// learn adapts to the block in x.
func (l *learner[T]) learn() {
	l.whitener.follow(l.x, l.calm > meritMemory)
	if l.blank {
		l.starter.fill(&l.best.fir, zeroPhase, l.whitener.colour)
		l.blank = false
	}
	// Taps that have been right stay as they were through noise.
	l.best.learn(l.block, l.whitener, l.best.structured || !l.everLocked)
	if l.locked && !l.best.structured {
		scale := l.best.norm() / l.anchor.norm()
		l.best.set(l.anchor)
		vec.Scale(l.best.taps, scale)
	}
	replaced := l.race()

	wasLocked := l.locked
	l.locked = l.best.settled() || wasLocked && l.best.sound() && l.best.error < unlockError
	relocked := l.everLocked && l.locked && !wasLocked
	if relocked { // what came between had another colour
		l.whitener.blocks = 0
	}
	if relocked || replaced && l.everLocked {
		l.keepTiming()
	}
	if worse := l.worsened(); wasLocked && (!l.locked || worse && l.racing < rivalCount) {
		l.best.colour.blocks = 0
		l.alarm()
	}
	l.noteLock()
}

// keepTiming gives the incumbent the delay and the polarity of the last lock,
// and counts the locks for which that fails.
func (l *learner[T]) keepTiming() {
	if !l.best.align(l.anchor, l.block, l.whitener) && l.locked {
		l.realignments++
		l.anchor.set(l.best.fir)
	}
}

// worsened reports whether the incumbent seems to be on another channel than it was.
func (l *learner[T]) worsened() bool {
	if l.best.age > meritMemory {
		l.bestMerit = max(l.bestMerit, l.best.merit)
	}
	if l.best.surprised {
		l.doubt = min(l.doubt+1, alarmDoubt)
	} else {
		l.doubt = max(l.doubt-1, 0)
	}
	return l.doubt == alarmDoubt || l.best.merit < alarmShare*l.bestMerit-clearMerit
}

// noteLock remembers locked taps, and counts the blocks that have been calm.
func (l *learner[T]) noteLock() {
	l.calm = min(l.calm+1, longCalm*longestRest)
	if !l.locked || l.best.pulled || l.best.boost > trackingBoost {
		l.calm = 0
	}
	if l.locked && (!l.best.surprised || !l.everLocked) {
		l.everLocked, l.best.scale.lockedNoise = true, l.best.scale.noise
		l.anchor.set(l.best.fir)
	}
}

// rest returns how many blocks can now pass unlearned, as there is little left
// to learn from them.
func (l *learner[T]) rest() int {
	if l.racing > 0 || l.best.surprised {
		return 0
	}
	long := l.calm / longCalm
	return min(l.calm/calmBlocks, int(min(restError/l.best.error, longestRest))+long*long, longestRest)
}
