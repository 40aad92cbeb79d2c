package detect

import (
	"cmp"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/trellis"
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
		usual := m.sigma() / l.Alphabet.MinDistance()
		near = l.label(y, locks, m.sigma()) < min(max(clearNoise, noiseRise*usual), lostNoise)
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
		if l.Alphabet == constellation.None && !r.settled && r.hunter != nil {
			r.hunter.searched, r.namedAt = false, block // Any search so far was of something else.
		}
		r.head.course.adopt(fit)
		r.head.sliced, r.head.fresh = false, true
		l.course = r.head.course
	}
	if r.locked && m.seen == constellation.None && !r.sequencing() {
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
func (r *Reader[T]) guardUnnamed(final bool) {
	n := min(r.run, r.output.count, guardLen)
	if r.guard.due(r.output.count, n, final) {
		x := r.meter.aligned[:n]
		r.output.read(x, r.output.count-n)
		r.guard.test(x, r.output.count)
	}
}

// needsSearch reports whether the likelihood may know better than the present decisions.
func (r *Reader[T]) needsSearch() bool {
	if s := r.sequence; s.on && !s.lost() {
		return s.symbolErrors > worthwhileErrors
	}
	return r.eyeIsInDoubt()
}

// eyeIsInDoubt reports whether the meter has no alphabet, or one that is noisy or may be the sum of a smaller one's symbols.
func (r *Reader[T]) eyeIsInDoubt() bool {
	m := r.meter
	switch a := m.reading.Alphabet; {
	case a == constellation.None || m.reading.Assumed || m.seen == constellation.None:
		return true
	case !trellis.Searches(a) || m.pattern.Dependent || m.pattern.Period > 0:
		return false
	case a == constellation.PAM3 && r.hint() != a:
		return true
	}
	return m.bitErrors > worthwhileErrors
}

// hint returns the alphabet that wins a tie. Unless another was asked for, AMI keeps its three
// levels, though it is the same data as bits through 1 - D.
func (r *Reader[T]) hint() constellation.Alphabet {
	m := r.meter
	if r.config.Hint == constellation.None && m.reading.Alphabet == constellation.PAM3 && m.correlation < -codeCorrelation {
		return constellation.PAM3
	}
	return r.config.Hint
}

// hunt starts a search if one is needed and due, and stops one that is no longer needed.
func (r *Reader[T]) hunt() {
	h, now := r.hunter, r.output.count
	if h == nil {
		return
	}
	stable := r.locked && r.run >= trellis.ExcerptLen+settleLen || r.config.Offline && now >= r.namedAt+trellis.ExcerptLen+tailLen
	switch {
	case !r.needsSearch():
		h.stop(now)
	case r.adrift:
	case stable && (h.due(now) || !h.searched && !h.running):
		r.startSearch()
	case !r.locked && r.standsAlone() && h.due(now) && r.run >= trellis.ExcerptLen:
		r.startSearch()
	}
}

// startSearch searches the latest symbols, as far back as the equalizer's lock has been as it is.
func (r *Reader[T]) startSearch() {
	now := r.output.count
	n := min(now, trellis.ExcerptLen)
	if r.run >= leastBurst {
		n = min(n, r.run)
	}
	if n < trellis.WindowLen {
		return
	}
	// The output of a filter that has settled wins a tie, as it follows the channel. The input is steadier than any other.
	views := [trellis.MaxViews]view[T]{{history: &r.output}}
	count := 1
	if r.input.ring != nil {
		views[1], count = view[T]{&r.input, int64(r.config.InputDelay)}, 2
		if !r.locked {
			views[0], views[1] = views[1], views[0]
		}
	}
	r.hunter.start(r.hint(), &r.output, now-n, now, views[:count]...)
}

// consider takes up the result of a search, if there is one and it is better than the present decisions.
func (r *Reader[T]) consider(result *trellis.Result) {
	if result == nil || !result.Source {
		return
	}
	m, s := r.meter, r.sequence
	if result.Alphabet == m.reading.Alphabet {
		r.results.alternative = result.Alternative
	}
	switch {
	case s.on && !s.lost():
		if result.SymbolErrors > betterErrors*s.symbolErrors {
			return
		}
	case !s.on && m.seen == result.Alphabet && !m.reading.Assumed:
		if result.SymbolErrors > betterErrors*m.symbolErrors {
			return
		}
	}
	if !r.holdsBack() { // Nothing wants the symbols that have gone by.
		r.decided = max(r.decided, r.output.count/blockLen*blockLen-2*blockLen)
	}
	s.start(result, r.hunter, r.decided)
	r.settled = true
}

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
		waits := r.hunter != nil && r.eyeIsInDoubt() && (r.hunter.running || r.locked && !r.hunter.searched)
		r.settled = !waits || full
	}
	switch {
	case r.isNamed() && r.settled:
		return r.decideAlone(head)
	case final:
		return r.giveUp(r.output.count)
	case full:
		return r.giveUp(r.decided + blockLen)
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
		y := r.output.block(r.decided)
		d := s.decide(r.decided, y)
		locked := s.holds() && (r.standsAlone() || *r.locksAt(r.decided) == allLocked)
		b := decisions{alphabet: s.reading.Alphabet, labels: d.Labels[:len(y)], soft: d.Soft, bitErrors: d.BitErrors}
		if locked {
			b.locked = len(y)
		}
		if s.holds() && r.config.Sequence == ForOutput {
			y = s.cleaned[:len(y)]
		}
		if err := cmp.Or(r.results.write(b), r.outlet.writeFrom(r.decided, y, locked)); err != nil {
			return err
		}
		r.decided += int64(len(y))
	}

	// An eye that has opened costs less, and one that is open where the trellis hears nothing is another signal's.
	m := r.meter
	isOpen := m.reading.Current && m.seen != constellation.None && !m.reading.Assumed
	if !final && isOpen && (s.lost() || s.agrees && m.seen == s.reading.Alphabet && !r.eyeIsInDoubt()) {
		s.on, m.due = false, m.pooled
		r.labeller.course = course{}
		r.settled = false
	}
	if s.absent == lostBlocks {
		r.hunter.news = true
	}
	return r.passOn()
}

// passOn hands on the outputs of a stream that no longer wait for the sequence detector.
func (r *Reader[T]) passOn() error {
	for !r.config.Offline && !r.cleans() && r.outlet.count < r.output.count {
		block := r.outlet.count / blockLen * blockLen
		if err := r.outlet.writeFrom(block, r.output.block(block), r.isLocked()); err != nil {
			return err
		}
	}
	return nil
}

// decideAlone has the labeller decide the blocks up to and including the latest, which starts at head.
func (r *Reader[T]) decideAlone(head int64) error {
	l, m := &r.labeller, r.meter
	// A block that has just been looked at is sliced too, as it may show a PRBS.
	slices := r.slicesAll() || r.head.fresh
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
		b := decisions{alphabet: l.Alphabet, bitErrors: m.bitErrors}
		if r.slicesAll() || slices && r.decided == head {
			if r.decided < head || !r.head.sliced {
				l.label(y, locks, m.sigma())
			}
			b.labels, b.soft = l.labels[:len(y)], l.soft
		}
		r.present = locks != allLocked || m.reading.Alphabet == constellation.None || m.presence.test(y, r.present)
		if !r.present || m.pattern.Dependent && m.seen != constellation.None {
			locks = 0
		}
		if !r.present || m.reading.Alphabet == constellation.None {
			clear(b.soft)
		}
		var err error
		if b.locked, err = r.writeOutput(y, locks); err != nil {
			return err
		}
		if err := r.results.write(b); err != nil {
			return err
		}
		r.decided += int64(len(y))
	}
	r.head.fresh = false
	return nil
}

// writeOutput hands on the next block to be decided, unless that has been done, and returns how many of its symbols were locked.
func (r *Reader[T]) writeOutput(y []T, locks lockFlags) (locked int, err error) {
	for from, to := 0, 0; from < len(y) && err == nil; from = to {
		if to = locks.run(from, len(y)); locks.at(from) {
			locked += to - from
		}
		err = r.outlet.writeFrom(r.decided+int64(from), y[from:to], locks.at(from))
	}
	return locked, err
}

// giveUp writes the results of the symbols before a place, for which there is no alphabet.
func (r *Reader[T]) giveUp(before int64) error {
	for r.decided < before {
		y, locks := r.output.block(r.decided), *r.locksAt(r.decided)
		if r.guard.dependent() {
			locks = 0
		}
		labels := r.labeller.labels[:len(y)]
		if r.results.wanted() {
			constellation.Decide(nil, labels, y, constellation.PAM2)
		}
		if _, err := r.writeOutput(y, locks); err != nil {
			return err
		}
		if err := r.results.write(decisions{labels: labels}); err != nil {
			return err
		}
		r.decided += int64(len(y))
		r.givenUp = r.decided
	}
	return nil
}
