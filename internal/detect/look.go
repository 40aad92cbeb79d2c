package detect

import (
	"github.com/deconv/deconv/constellation"
)

// look has the meter look at the latest symbols if that is due, and keeps the labeller at the
// start of their block. The last look of a stream is a longer one.
func (r *Reader[T]) look(final bool) {
	m, l := r.meter, &r.labeller
	block := r.headBlock(final)
	y, locks := r.output.block(block), *r.locksAt(block)

	// While every symbol is sliced anyway, the slicer's noise shows at once that something has changed.
	slicing := r.slicesAll() && l.Alphabet != constellation.None && len(y) > 0
	near := false
	r.head.course, r.head.sliced = l.course, slicing
	if slicing {
		usual := m.sigma / l.Alphabet.MinDistance()
		near = l.label(y, locks, m.sigma) < min(max(clearNoise, noiseRise*usual), lostNoise)
	}

	var fit constellation.Fit
	looks := final || m.pooled >= m.due || slicing && !near && locks == allLocked
	if final {
		fit = m.lastLook(l.Alphabet)
	} else if looks {
		fit = m.routineLook(l.Alphabet)
	}
	if fit.Alphabet != constellation.None && (!near || fit.Alphabet != l.Alphabet) {
		fit.Phase += fit.Frequency * float64(block-m.end)
		if l.Alphabet == constellation.None && !r.sequencing() && r.hunter != nil {
			r.hunter.searches, r.namedAt = 0, block // Any search so far was of something else.
		}
		r.head.course.adopt(fit)
		r.head.sliced, r.head.fresh = false, true
		l.course = r.head.course
	}
	if m.seen != constellation.None || r.sequencing() || r.guard.examiner == nil {
		return
	}
	watchPulses(&r.guard.pulses, y, block)
	if r.locked {
		r.guardUnnamed(final)
	}
}

// headBlock returns the place of the block that has just ended, which is a short or an empty one at the end of the stream.
func (r *Reader[T]) headBlock(final bool) int64 {
	if final {
		return r.output.count / blockLen * blockLen
	}
	return r.output.count - blockLen
}

// slicesAll reports whether every symbol is to be decided alone, as it is to write labels or to count a PRBS's errors.
func (r *Reader[T]) slicesAll() bool {
	return (r.results.wanted() || r.results.checker.PRBS != 0) && !r.sequencing()
}

// guardUnnamed tests, now and then, whether locked symbols that have no alphabet follow from their own past.
// They are pooled across locks, as those on a voice or a melody are short.
func (r *Reader[T]) guardUnnamed(final bool) {
	if !r.guard.due(r.output.count, final) {
		return
	}
	// The two ends are left out. A filter that cancels a waveform rings at its edges, far louder than in between.
	inner := max(r.meter.pooled-2*tailLen, 0)
	x := r.meter.aligned[:int(min(inner, guardLen))/guardStep*guardStep]
	switch {
	case len(x) > 0:
		widen(x, r.meter.last(len(x), tailLen))
	case final && r.output.count >= guardLen: // A lock that has only just come must be borne out by what led up to it.
		x = x[:guardLen]
		r.output.read(x, r.output.count-guardLen)
	default:
		return
	}
	r.guard.test(x, r.output.count)
}
