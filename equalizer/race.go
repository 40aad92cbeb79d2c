package equalizer

import "github.com/deconv/deconv/internal/vec"

// Rivals start from other taps, and take over if their entropy is clearly lower
// than the incumbent's. That is how a false minimum or a changed channel is
// left behind.

// A season is the time since the last alarm: since the input began, the lock was
// lost or the incumbent did worse.
type season struct {
	races  int   // that have begun
	racing int   // rivals that are running
	left   int   // blocks until this race ends, or the next begins
	next   start // for the next rival

	bestMerit float64 // the incumbent's
	doubt     int     // its surprising blocks, less the others
	calm      int     // blocks for which it has had nothing to correct
}

// alarm has the rivals start afresh on the next block.
func (l *learner[T]) alarm() { l.season = season{next: minimumPhase} }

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
	if _, match := l.compare(r.fir, l.best.fir); 1-vec.Power(match) < sameSolution*r.error {
		r.lead = 0
	}
	return r.lead > 0
}

// schedule ends a race or starts one. Without a lock, races follow one another
// and lengthen, as a nearly Gaussian source needs time. With one, a single
// rival runs, less and less often.
func (l *learner[T]) schedule() {
	if l.racing > 0 && l.locked {
		l.racing, l.left = 0, min(firstPause<<(l.races-1), longestPause)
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
	l.races = min(l.races+1, 16) // enough for every doubling
	for _, r := range l.rivals[:l.racing] {
		l.starter.fill(&r.fir, l.next, l.whitener.colour)
		r.restart(patience)
		l.next = (l.next + 1) % starts
	}
}
