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

// unlock counts no frame of a single source as locked, from one frame up to another. Those must not lie inside one stretch.
func (l *lockLog) unlock(from, to int64) {
	for i := range l.stretches {
		s := &l.stretches[i]
		length := s.End - s.Start
		if from <= s.Start {
			s.Start = min(max(s.Start, to), s.End)
		} else {
			s.End = min(s.End, from)
		}
		l.locked -= length - (s.End - s.Start)
		l.each[0] -= length - (s.End - s.Start)
	}
	l.stretches = slices.DeleteFunc(l.stretches, func(s Stretch) bool { return s.Start == s.End })
}

// unlockFrom counts no frame of a single source as locked, from some frame on.
func (l *lockLog) unlockFrom(from int64) { l.unlock(from, l.outputs) }

// retractLocks takes back the locks that the end of the input has shown to be wrong.
func (r *Receiver) retractLocks() {
	// The start of a recording in which no alphabet was found, though one was found later, held no signal.
	first := r.detector.readers[0]
	if r.config.Offline && first.Reading().Alphabet != constellation.None {
		r.locks.unlock(0, first.GivenUp())
	}
	// It takes the detector some symbols to see that they follow from their own past.
	if n := len(r.locks.stretches); n > 0 {
		latest := r.locks.stretches[n-1]
		wasHasty := first.Pattern().Dependent && latest.End-latest.Start <= detect.GuardDelay
		if wasHasty || r.gauge.outputs[0].madeUp {
			r.locks.unlockFrom(latest.Start)
		}
	}
}

// Stretches returns the runs of output frames in which every source was locked,
// in order: the latest 256 of them. It takes some time to see that a signal has gone, so a
// stretch may end earlier than its blocks said.
func (r *Receiver) Stretches() []Stretch { return slices.Clone(r.locks.stretches) }
