package detect

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/trellis"
)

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

// awaitsSearch reports whether the first labels should wait for a search that is under way, or soon will be.
func (r *Reader[T]) awaitsSearch() bool {
	h := r.hunter
	return h != nil && r.eyeIsInDoubt() && (h.running || !h.searched() && r.output.count <= r.firstSearchAt())
}

// firstSearchAt returns the place by which an excerpt has come since an alphabet was first seen.
func (r *Reader[T]) firstSearchAt() int64 {
	lead := int64(settleLen)
	if r.config.Offline {
		lead = tailLen
	}
	return r.namedAt + (lead+trellis.ExcerptLen+blockLen-1)/blockLen*blockLen
}

// hunt starts a search if one is needed and due, and stops one that is no longer needed.
func (r *Reader[T]) hunt() {
	h, now := r.hunter, r.output.count
	if h == nil {
		return
	}
	isSteady := r.locked && r.run >= steadyLen || r.config.Offline && now >= r.firstSearchAt()
	// A lock that comes and goes may do so because its alphabet is wrong.
	isAwaited := r.isNamed() && !r.settled && now >= r.firstSearchAt()
	switch {
	case !r.needsSearch():
		h.stop(now)
	case r.adrift:
	case isSteady && h.due(now), (isSteady || isAwaited) && !h.searched() && !h.running:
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
	if n < trellis.WindowLen || now < r.hunter.retryAt {
		return
	}
	if r.hasDropout(now - n) {
		r.hunter.postpone(now)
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

// hasDropout reports whether the output has been away since a place. The gap would pass for a level at 0.
func (r *Reader[T]) hasDropout(from int64) bool {
	excerpt := r.meter.aligned[:min(r.output.count-from, longLen)]
	r.output.read(excerpt, from)
	return hasDropout(excerpt)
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
			r.hunter.waitLonger() // The detector follows the channel by itself.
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
