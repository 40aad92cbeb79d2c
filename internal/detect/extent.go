package detect

import "github.com/deconv/deconv/constellation"

// An extent is the part of a block that holds the signal, as two places in the stream. It is empty if
// they are equal. It may end before its block does, or before it starts.
type extent struct{ from, to int64 }

// findSignal tests whether the next block to be decided holds the signal, and returns the part that does.
func (r *Reader[T]) findSignal(y []T, locks lockFlags) extent {
	m, block := r.meter, extent{r.decided, r.decided + int64(len(y))}
	wasPresent, index := r.present, r.decided/blockLen
	if locks != allLocked || m.reading.Alphabet == constellation.None {
		r.present = true
		return block
	}
	if index%driftBlocks == 0 && !r.slicesAll() && m.presence.hasDrifted(y) {
		m.lookSoon()
	}
	if wasPresent && !r.holdsBack() && index%restingBlocks != 0 {
		return block
	}

	r.present = m.presence.test(y, wasPresent)
	switch {
	case r.present && !wasPresent:
		block.from = m.presence.edge(&r.output, block.from, block.to)
	case wasPresent && !r.present:
		m.lookSoon() // The signal may only have become noisier.
		block.to = r.lastSeen(block.to)
	case !r.present:
		block.to = block.from
	}
	return block
}

// lastSeen returns the place at which the signal ended, given one by which it has been found to have gone.
func (r *Reader[T]) lastSeen(by int64) int64 {
	oldest := max(by-lossDelay, r.output.count-int64(len(r.output.ring)), 0)
	return r.meter.presence.edge(&r.output, by, oldest)
}

// trimEnd is told that the equalizer has lost its lock. It takes back the lock of the symbols since the signal went.
func (r *Reader[T]) trimEnd() {
	isSliced := r.meter.reading.Alphabet != constellation.None && !r.sequencing()
	if isSliced && r.present && !r.holdsOutput() && r.config.Retract != nil {
		r.results.forgetLosses()
		r.config.Retract(r.lastSeen(r.output.count), r.output.count) // Between two writes, the outlet holds nothing.
	}
}

// retract takes back the lock of symbols that have been handed on, from one place up to another.
func (r *Reader[T]) retract(from, to int64) error {
	err := r.outlet.flush()
	if from < to && r.config.Retract != nil {
		r.config.Retract(from, to)
	}
	return err
}
