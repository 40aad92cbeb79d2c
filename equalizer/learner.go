package equalizer

import "github.com/deconv/deconv/internal/vec"

// A learner runs the searches. The incumbent's taps are the ones in use. Rivals
// start from other taps and take over if their entropy is clearly lower, which
// is how a false minimum or a changed channel is left behind.
type learner[T Sample] struct {
	*block[T]
	whitener *whitener[T]
	starter  *starter[T]

	best   *search[T]
	rivals [rivalCount]*search[T]
	racing int   // rivals that are running
	next   start // for the next one
	races  int   // since the last alarm
	left   int   // blocks until this race ends, or the next begins

	blank              bool // the incumbent is a spike, until the input's colour is known
	locked, everLocked bool
	anchor             fir[T]  // the taps when last locked, and nothing was amiss
	bestMerit          float64 // the incumbent's, since the last alarm
	doubt              int     // surprising blocks, less the others
	realignments       int
	calm               int // blocks for which there has been nothing to correct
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
		l.best.outlook = outlook{scaled: true, structured: true, evidence: lockEvidence}
		l.best.error, l.best.floor = restError/longestRest, 0
		l.locked, l.everLocked = true, true
		l.anchor.set(f)
		l.races, l.left = 1, rivalLife // there is nothing to hurry for
	}
}

// alarm has the rivals start afresh on the next block.
func (l *learner[T]) alarm() {
	l.racing, l.races, l.left, l.next, l.calm, l.doubt, l.bestMerit = 0, 0, 0, minimumPhase, 0, 0, 0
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
	if l.everLocked && (replaced || l.locked && !wasLocked) && !l.best.align(l.anchor, l.block, l.whitener) && l.locked {
		l.realignments++
		l.anchor.set(l.best.fir)
	}
	if l.everLocked && l.locked && !wasLocked { // what came between had another colour
		l.whitener.blocks = 0
	}
	if l.best.age > meritMemory {
		l.bestMerit = max(l.bestMerit, l.best.merit)
	}
	if l.best.surprised {
		l.doubt = min(l.doubt+1, alarmDoubt)
	} else {
		l.doubt = max(l.doubt-1, 0)
	}
	worse := l.doubt == alarmDoubt || l.best.merit < alarmShare*l.bestMerit-alarmSlack
	if wasLocked && (!l.locked || worse && l.racing < rivalCount) {
		l.best.colour.blocks = 0
		l.alarm()
	}
	l.noteLock()
}

// noteLock remembers locked taps, and counts the blocks that have been calm.
func (l *learner[T]) noteLock() {
	l.calm = min(l.calm+1, longCalm*longestRest)
	if !l.locked || l.best.pulled || l.best.boost > trackingBoost {
		l.calm = 0
	}
	if l.locked && (!l.best.surprised || !l.everLocked) {
		l.everLocked, l.best.lockedNoise = true, l.best.scaleNoise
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

// race advances the rivals, and reports whether one has taken over.
func (l *learner[T]) race() bool {
	if l.left--; l.left < 0 {
		l.schedule()
	}
	margin := leadMargin + leadShare*max(l.best.merit, 0)
	winner := -1
	for i, r := range l.rivals[:l.racing] {
		r.learn(l.block, l.whitener, true)
		if r.age > 1 && l.best.age > 1 {
			r.lead = accumulate(r.lead, r.standing-l.best.standing-margin, len(l.y))
		}
		if l.wins(r) && (winner < 0 || r.standing > l.rivals[winner].standing) {
			winner = i
		}
	}
	if winner < 0 {
		return false
	}
	l.best, l.rivals[winner] = l.rivals[winner], l.best
	for _, r := range l.rivals {
		r.lead = 0
	}
	return true
}

// wins reports whether a rival should take over. The more there is to lose, the
// more it must show.
func (l *learner[T]) wins(r *search[T]) bool {
	if !l.locked {
		return r.lead >= earlyLead && (r.structured || !l.everLocked)
	}
	if r.lead < mostEvidence || !r.settled() {
		return false
	}
	// If it differs by no more than its own error, it is the same solution.
	if _, match := l.compare(r.fir, l.best.fir); 1-power(match) < sameSolution*r.error {
		r.lead = 0
	}
	return r.lead > 0
}

// schedule ends a race or starts one. Without a lock, races follow one another
// and lengthen, as a nearly Gaussian source needs time. With one, a single
// rival runs, less and less often.
func (l *learner[T]) schedule() {
	if l.racing > 0 && l.locked {
		l.racing, l.left = 0, min(rivalLife/8<<l.races, longestPause)
		return
	}
	patience, life := patientDwell, rivalLife<<l.races
	if l.races == 0 {
		patience = quickDwell
	}
	l.racing, l.left = rivalCount, min(life, longestLife)
	if l.locked && l.races > 0 {
		l.racing, l.left = 1, rivalLife
	} else if life > longestLife { // this looks like noise, so spend less on it
		l.racing = 1
	}
	l.races = min(l.races+1, 12)
	for _, r := range l.rivals[:l.racing] {
		l.starter.fill(&r.fir, l.next, l.whitener.colour)
		r.restart(patience)
		l.next = (l.next + 1) % starts
	}
}
