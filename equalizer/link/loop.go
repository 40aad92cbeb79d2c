package link

import (
	"math"

	"github.com/deconv/deconv/ringbuf"
)

// A lockState says whether a loop has a signal to follow.
type lockState int

const (
	// searching means that the phase runs on from where the loop was last sure.
	// A peak in the periodogram leads to verifying.
	searching lockState = iota
	// verifying means that the loop follows, and the evidence is summed. It leads
	// to locked at fullEvidence, and back to searching at 0.
	verifying
	// locked lasts until the evidence falls to 0, which leads to searching.
	locked
)

// A loop follows a phase, and tests by a cumulative sum (CUSUM) of the evidence
// whether there is a signal to follow.
//
// It takes some blocks to notice that the signal has gone, and they spoil the
// frequency. So the holdover starts from the last estimate that was sure.
type loop struct {
	bank
	period   float64 // of the phase's ambiguity
	state    lockState
	evidence float64
	doubted  bool // the evidence has fallen since the loop was last sure
	age      int  // blocks since the search ended

	holdover struct {
		estimate
		period    float64 // 0 if the loop has never been sure
		deviation float64 // of the frequency
		elapsed   float64 // steps since
	}
	slips int // times that it was sure again, too far from the holdover to have kept count

	mean      meanFrequency
	surePhase float64 // where mean has got to,
	pending   float64 // and the steps since
}

// now returns the estimate for the next step.
func (l *loop) now() estimate {
	if l.state == searching {
		return l.holdover.after(l.holdover.elapsed)
	}
	return l.loops[l.best].estimate
}

// sure reports whether the last block left no doubt of the lock.
func (l *loop) sure() bool { return l.evidence == fullEvidence }

// everSure reports whether there has been a lock.
func (l *loop) everSure() bool { return l.holdover.period != 0 }

// acquire ends a search, with an estimate that was found in so many steps.
// Of the phases that look the same, it takes the one nearest the present.
func (l *loop) acquire(e estimate, period float64, seen int) {
	old := l.now().phase
	e.phase = old + math.Remainder(e.phase-old, period)
	l.start(e, float64(seen))
	l.period, l.state, l.evidence, l.age = period, verifying, fullEvidence/2, 0
	l.doubted, l.surePhase, l.pending = true, e.phase, 0
}

// follow moves on by one measurement, as [bank.update] does.
func (l *loop) follow(err, weight, steps float64) {
	l.holdover.elapsed += steps
	if l.state != searching {
		l.pending += steps
		l.update(err, weight, steps)
	}
}

// judge takes the evidence that a block held the signal.
func (l *loop) judge(evidence float64) {
	l.age = min(l.age+1, math.MaxInt32-1)
	l.evidence = min(l.evidence+limit(evidence-evidenceDrift, blockEvidence), fullEvidence)
	switch {
	case l.evidence <= 0:
		l.state = searching
	case l.sure():
		l.confirm()
	default:
		l.doubted = true
	}
}

// confirm accepts the steps since the loop was last sure.
func (l *loop) confirm() {
	h, phase := &l.holdover, l.now().phase
	if l.doubted && l.everSure() {
		jump := max(math.Abs(phase-h.after(h.elapsed).phase), h.deviation*h.elapsed)
		if jump > slipShare*l.period || l.period != h.period {
			l.slips++
		}
	}
	l.mean.add(phase-l.surePhase, l.pending)
	l.state, l.doubted, l.surePhase, l.pending = locked, false, phase, 0
	h.estimate, h.deviation = l.steadiest()
	h.period, h.elapsed = l.period, 0
}

// A meanFrequency averages a phase's advance over the last rateMemory steps.
type meanFrequency struct{ advance, count float64 }

func (m *meanFrequency) add(advance, count float64) {
	keep := 1 - min(count/rateMemory, 1)
	m.advance, m.count = keep*m.advance+advance, keep*m.count+count
}

func (m meanFrequency) value() float64 { return m.advance / max(m.count, 1) }

// limit clamps x to the range from -most to most.
func limit(x, most float64) float64 { return min(max(x, -most), most) }

// tally counts one more block, and never overflows. The count stays the same
// modulo every window that divides the longest.
func tally(seen, longest int) int {
	if seen+1 == 2*longest {
		return longest
	}
	return seen + 1
}

// newWindow returns a window whose length is known to be valid.
func newWindow[T any](n int) *ringbuf.Window[T] {
	w, err := ringbuf.NewWindow[T](n)
	if err != nil {
		panic(err)
	}
	return w
}
