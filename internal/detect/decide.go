package detect

import (
	"cmp"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/vec"
)

// decide writes the results of every block that can be decided by now.
func (r *Reader[T]) decide(final bool) error {
	if r.sequencing() {
		if err := r.decideSequences(final); err != nil || r.sequencing() {
			return err
		}
	}
	if !final && r.output.count%blockLen != 0 {
		return nil
	}
	head := r.headBlock(final)
	full := r.output.count-r.decided >= int64(len(r.output.ring))-recentLen
	if r.isNamed() && !r.settled {
		r.settled = !r.awaitsSearch() || full
	}
	switch {
	case r.isNamed() && r.settled:
		return r.decideAlone(head)
	case final:
		return r.giveUp(r.output.count)
	case full && r.locked && r.results.wanted() && r.guessBySearch():
		return nil
	case full:
		return r.giveUp(min(r.decided+blockLen, r.output.count))
	}
	return nil
}

// decideSequences has the sequence detector decide the blocks whose samples have all come.
func (r *Reader[T]) decideSequences(final bool) error {
	s := r.sequence
	for turn := 0; r.decided < r.output.count; turn++ {
		if !final && (r.output.count < s.needs(r.decided) || turn == catchUp && !r.config.Offline) {
			break
		}
		if err := r.decideSequence(); err != nil {
			return err
		}
	}

	// An eye that has opened costs less, and one that is open where the trellis hears nothing is another signal's.
	m := r.meter
	isOpen := m.reading.Current && m.seen != constellation.None && !m.reading.Assumed
	isAsGood := s.agrees && m.seen == s.reading.Alphabet && !r.eyeIsInDoubt()
	if !final && isOpen && (s.lost() || isAsGood) {
		s.on, m.due = false, m.pooled
		r.labeller.course = course{}
		r.settled = false
	}
	if s.absent == lostBlocks {
		r.hunter.lose(r.output.count)
	}
	return nil
}

// decideSequence decides the next block by the sequence detector or, if the linear eye has
// the same alphabet and is the better account of that block, by the labeller.
func (r *Reader[T]) decideSequence() error {
	s, l := r.sequence, &r.labeller
	y, locks := r.output.block(r.decided), *r.locksAt(r.decided)
	d := s.decide(r.decided, y)
	b := decisions{alphabet: s.reading.Alphabet, labels: d.Labels[:len(y)], soft: d.Soft, bitErrors: d.BitErrors}
	if s.guess {
		return r.writeGuess(b)
	}
	// The two agree on the labels' meaning only if no carrier is left to turn them.
	if l.Alphabet == s.reading.Alphabet && (s.still || vec.Width[T]() == 1) {
		noise := l.label(y, locks, r.meter.sigma)
		isLikelier := locks == allLocked && s.view.history == &r.output && l.score(noise) > d.Score
		if !s.holds() || isLikelier || locks != allLocked && locks != 0 {
			s.yielded++
			return r.writeAlone(y, locks, true)
		}
	}
	s.yielded = 0

	locked := s.holds() && (r.standsAlone() || locks == allLocked)
	if locked {
		b.locked = len(y)
	}
	if s.holds() && r.config.Sequence == ForOutput {
		y = s.cleaned[:len(y)]
	}
	err := cmp.Or(r.results.write(b), r.outlet.write(r.decided, y, locked))
	r.decided += int64(len(y))
	return err
}

// passOn hands on the outputs of a stream that no longer wait for their decisions.
func (r *Reader[T]) passOn() error {
	for r.outlet.count < r.output.count && !r.holdsOutput() {
		block := r.outlet.count / blockLen * blockLen
		locks := *r.locksAt(block)
		if r.Refutes() {
			locks = 0
		}
		if _, err := r.writeOutput(block, locks); err != nil {
			return err
		}
	}
	return nil
}

// decideAlone has the labeller decide the blocks up to and including the latest, which starts at head.
func (r *Reader[T]) decideAlone(head int64) error {
	l := &r.labeller
	if !r.holdsBack() {
		r.decided = max(r.decided, head)
	}
	if r.decided < head && r.slicesAll() {
		l.course = r.head.course
		l.rewind(&r.output, head, r.decided)
		r.head.sliced = false
	}
	for r.decided < r.output.count {
		y, locks := r.output.block(r.decided), *r.locksAt(r.decided)
		// A block that has just been looked at is sliced too, as it may show a PRBS.
		sliced := r.slicesAll() || r.head.fresh && r.decided == head
		if sliced && (r.decided < head || !r.head.sliced) {
			l.label(y, locks, r.meter.sigma)
		}
		if err := r.writeAlone(y, locks, sliced); err != nil {
			return err
		}
	}
	r.head.fresh = false
	return nil
}

// writeAlone writes the results of the next block, whose symbols are decided alone. sliced says that the labeller has done so.
func (r *Reader[T]) writeAlone(y []T, locks lockFlags, sliced bool) (err error) {
	l, m := &r.labeller, r.meter
	b := decisions{alphabet: l.Alphabet, bitErrors: m.bitErrors}
	if sliced {
		b.labels, b.soft, b.lost = l.labels[:len(y)], l.soft, l.lost
	}
	start, end := r.decided, r.decided+int64(len(y))
	held := r.findSignal(y, locks)
	if m.reading.Alphabet == constellation.None { // The labels are only a guess.
		l.silence(0, len(y))
	}
	l.silence(0, int(held.from-start))
	l.silence(int(max(held.to-start, 0)), len(y))
	if held.to <= held.from || r.Pattern().Dependent {
		locks = 0
	}
	if b.locked, err = r.writeOutput(start, locks); err != nil {
		return err
	}
	r.decided = end
	if held == (extent{start, end}) {
		return r.results.write(b)
	}
	b.lost = 0 // The symbols outside the signal are not counted as locked.
	r.results.forgetLosses()
	return cmp.Or(r.results.write(b), r.retract(start, held.from), r.retract(held.to, end))
}

// writeOutput hands on the block at a place, unless that has been done, and returns how many of its symbols were locked.
func (r *Reader[T]) writeOutput(block int64, locks lockFlags) (locked int, err error) {
	y := r.output.block(block)
	for from, to := 0, 0; from < len(y) && err == nil; from = to {
		to = locks.run(from, len(y))
		if locks.at(from) {
			locked += to - from
		}
		err = r.outlet.write(block+int64(from), y[from:to], locks.at(from))
	}
	return locked, err
}

// giveUp writes the results of the symbols before a place, for which there is no alphabet. Their labels are their signs.
func (r *Reader[T]) giveUp(before int64) error {
	for r.decided < before {
		y := r.output.block(r.decided)
		labels := r.labeller.labels[:len(y)]
		if r.results.wanted() {
			constellation.Decide(nil, labels, y, constellation.PAM2)
		}
		if err := r.writeUnnamed(decisions{labels: labels}); err != nil {
			return err
		}
	}
	return nil
}

// writeGuess writes the results of the next block by a reading that is no source. Unless its alphabet was
// asked for, it has no soft bits, and leaves the width of a label to any alphabet that is found later.
func (r *Reader[T]) writeGuess(b decisions) error {
	if b.alphabet != r.config.Hint {
		clear(b.soft)
		if !r.ended {
			b.alphabet = constellation.None
		}
	}
	if r.meter.pooled+guessGap < r.meter.due { // The labels are wrong until a look finds any signal that comes.
		r.meter.due = r.meter.pooled + guessGap
	}
	return r.writeUnnamed(b)
}

// writeUnnamed writes the results of the next block, whose labels are only a guess. Its output is as the equalizer gave it.
func (r *Reader[T]) writeUnnamed(b decisions) error {
	locks := *r.locksAt(r.decided)
	if r.guard.dependent() {
		locks = 0
	}
	if _, err := r.writeOutput(r.decided, locks); err != nil {
		return err
	}
	r.decided += int64(len(b.labels))
	r.givenUp = r.decided
	return r.results.write(b)
}

// isNamed reports whether there is an alphabet to label by.
func (r *Reader[T]) isNamed() bool {
	return r.sequencing() || r.labeller.Alphabet != constellation.None
}

// guessBySearch takes the last search's best reading for the labels, though it is no source. It reports whether there is one.
func (r *Reader[T]) guessBySearch() bool {
	h := r.hunter
	if h == nil || h.running || r.isNamed() || h.search.Result().Alphabet == constellation.None {
		return false
	}
	r.sequence.start(h.search.Result(), h, r.decided)
	return true
}

// guess takes the likeliest alphabet for the labels of a stream in which none was found.
func (r *Reader[T]) guess() {
	if r.guessBySearch() {
		return
	}
	a := cmp.Or(r.config.Hint, constellation.PAM2)
	if r.config.Hint == constellation.None && vec.Width[T]() == 2 {
		a = constellation.QPSK
	}
	r.labeller.adopt(constellation.Fit{Alphabet: a, Gain: 1})
	r.head = head{course: r.labeller.course}
}
