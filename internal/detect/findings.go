package detect

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/trellis"
)

// isLocked reports whether the latest symbols are those of a source.
func (r *Reader[T]) isLocked() bool {
	return r.locked && !r.Refutes() || r.follows() && r.sequence.holds() && r.standsAlone()
}

// Refutes reports whether the latest symbols are no source's, even if the equalizer is locked:
// the signal has gone, or they follow from their own past.
func (r *Reader[T]) Refutes() bool {
	if r.follows() {
		return !r.sequence.holds()
	}
	return !r.present || r.Pattern().Dependent
}

// Sequenced reports whether a sequence detector reads the signal now or, offline, has read some of it.
func (r *Reader[T]) Sequenced() bool {
	if r.config.NeedsLock {
		return false
	}
	if r.config.Offline {
		return r.sequence != nil && r.sequence.present > 0 && !r.sequence.guess
	}
	return r.follows() && r.sequence.holds()
}

// Pattern says how far the latest symbols follow from their own past.
func (r *Reader[T]) Pattern() trellis.Pattern {
	switch {
	case r.sequence.leads():
		return trellis.Pattern{Period: r.sequence.reading.Period}
	case r.meter.reading.Alphabet != constellation.None && r.meter.seen != constellation.None:
		return r.meter.pattern
	}
	return trellis.Pattern{Dependent: r.guard.dependent()}
}

// measuresSequence reports whether the reading is the sequence detector's.
func (r *Reader[T]) measuresSequence() bool {
	return r.sequence.leads() && r.sequence.reading.End > 0
}

// Reading returns what is known so far.
func (r *Reader[T]) Reading() constellation.Reading {
	reading := r.meter.reading
	if r.measuresSequence() {
		reading = r.sequence.reading
	}
	if reading.Alphabet == constellation.None {
		return reading
	}
	reading.Changes, reading.Count = r.results.changes, r.results.checker.BitCount
	reading.BitErrorRate = r.results.bitErrorRate(r.meter.bitErrors)
	if reading.Alphabet == constellation.PAM3 && !r.measuresSequence() && math.Abs(r.meter.correlation) > codeCorrelation {
		reading.Alternative = r.results.alternative
	}
	return reading
}

// Points returns the decisions of the stretch that the reading describes, as far back as
// that has no break. They are good until the next call that writes.
func (r *Reader[T]) Points() []complex64 {
	if r.measuresSequence() {
		return r.sequence.points
	}
	return r.meter.points[len(r.meter.points)-r.meter.contiguous:]
}
