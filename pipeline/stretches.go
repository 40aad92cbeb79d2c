package pipeline

import (
	"slices"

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

func newLockLog() lockLog { return lockLog{stretches: make([]Stretch, 0, maxStretches+1)} }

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
	l.stretches = append(l.stretches, Stretch{start, l.outputs})
	l.forgetOldest()
}

// lockFromStart counts every frame so far as locked.
func (l *lockLog) lockFromStart() {
	l.locked = l.outputs
	for i := range l.each {
		l.each[i] = l.outputs
	}
	l.stretches = append(l.stretches[:0], Stretch{0, l.outputs})
}

// unlock counts no frame as locked, from one frame up to another.
func (l *lockLog) unlock(from, to int64) {
	for i := len(l.stretches) - 1; i >= 0 && l.stretches[i].End > from; i-- {
		s := l.stretches[i]
		before, after := Stretch{s.Start, max(from, s.Start)}, Stretch{min(to, s.End), s.End}
		frames := after.Start - before.End
		if frames <= 0 {
			continue
		}
		l.locked -= frames
		for source := range l.each {
			l.each[source] = max(l.each[source]-frames, 0)
		}
		switch {
		case before.Start == before.End:
			l.stretches[i] = after
		case after.Start == after.End:
			l.stretches[i] = before
		default:
			l.stretches[i] = before
			l.stretches = slices.Insert(l.stretches, i+1, after)
		}
	}
	l.stretches = slices.DeleteFunc(l.stretches, func(s Stretch) bool { return s.Start == s.End })
	l.forgetOldest()
}

func (l *lockLog) forgetOldest() {
	l.stretches = slices.Delete(l.stretches, 0, max(len(l.stretches)-maxStretches, 0))
}

// retractLastLock takes back the latest stretch, if the end of the input has shown its symbols to be no source.
func (r *Receiver) retractLastLock() {
	if len(r.locks.stretches) == 0 {
		return
	}
	latest := r.locks.stretches[len(r.locks.stretches)-1]
	// It takes the detector some symbols to see that they follow from their own past.
	wasHasty := r.detector.readers[0].Pattern().Dependent && latest.End-latest.Start <= detect.GuardDelay
	if wasHasty || r.gauge.outputs[0].madeUp {
		r.locks.unlock(latest.Start, latest.End)
	}
}

// Stretches returns the runs of output frames in which every source was locked,
// in order: the latest 256 of them. It takes some time to see that a signal has gone, so a
// stretch may end earlier than its blocks said.
func (r *Receiver) Stretches() []Stretch { return slices.Clone(r.locks.stretches) }
