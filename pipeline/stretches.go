package pipeline

import (
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/detect"
)

// maxStretches is the number of the latest stretches that are remembered.
const maxStretches = 256

// A Stretch is a run of output frames that were locked: from Start up to, but not including, End.
type Stretch struct{ Start, End int64 }

// A lockLog counts the output frames, and remembers which were locked.
type lockLog struct {
	outputs   int64
	locked    int64             // frames in which every source was locked
	each      [MaxSources]int64 // frames in which each was
	stretches []Stretch
}

func newLockLog() lockLog { return lockLog{stretches: make([]Stretch, 0, maxStretches)} }

// add takes the next frames, and whether each source was locked in them.
func (l *lockLog) add(frames int64, locks []bool) {
	start := l.outputs
	l.outputs += frames
	for i, locked := range locks {
		if locked {
			l.each[i] += frames
		}
	}
	if frames == 0 || slices.Contains(locks, false) {
		return
	}
	l.locked += frames
	if n := len(l.stretches); n > 0 && l.stretches[n-1].End == start {
		l.stretches[n-1].End = l.outputs
		return
	}
	if len(l.stretches) == maxStretches {
		l.stretches = slices.Delete(l.stretches, 0, 1)
	}
	l.stretches = append(l.stretches, Stretch{start, l.outputs})
}

// lockFromStart counts every frame so far as locked.
func (l *lockLog) lockFromStart() {
	l.locked = l.outputs
	for i := range l.each {
		l.each[i] = l.outputs
	}
	l.stretches = append(l.stretches[:0], Stretch{0, l.outputs})
}

// unlockBefore counts no frame of a single source as locked, before some frame.
func (l *lockLog) unlockBefore(end int64) {
	for i := range l.stretches {
		s := &l.stretches[i]
		start := min(max(s.Start, end), s.End)
		l.locked -= start - s.Start
		l.each[0] -= start - s.Start
		s.Start = start
	}
	l.stretches = slices.DeleteFunc(l.stretches, func(s Stretch) bool { return s.Start == s.End })
}

// unlockLatest counts no frame of the latest stretch as locked.
func (l *lockLog) unlockLatest() {
	if n := len(l.stretches); n > 0 {
		frames := l.stretches[n-1].End - l.stretches[n-1].Start
		l.locked -= frames
		for i := range l.each {
			l.each[i] = max(l.each[i]-frames, 0)
		}
		l.stretches = l.stretches[:n-1]
	}
}

// retractLocks takes back the locks that the end of the input has shown to be wrong.
func (r *Receiver) retractLocks() {
	// The start of a recording in which no alphabet was found, though one was found later, held no signal.
	first := r.detector.readers[0]
	if r.config.Offline && first.Reading().Alphabet != constellation.None {
		r.locks.unlockBefore(first.GivenUp())
	}
	// It takes the detector some symbols to see that they follow from their own past.
	n := len(r.locks.stretches)
	wasHasty := n > 0 && first.Pattern().Dependent && r.locks.stretches[n-1].End-r.locks.stretches[n-1].Start <= detect.GuardDelay
	if wasHasty || r.gauge.outputs[0].madeUp {
		r.locks.unlockLatest()
	}
}

// Stretches returns the runs of output frames in which every source was locked,
// in order: the latest 256 of them.
func (r *Receiver) Stretches() []Stretch { return slices.Clone(r.locks.stretches) }
