package equalizer

import "math"

// A chooser picks the rung of the ladder whose score is the most informative.
type chooser struct {
	grades [lightRung + 1]grade // running means
	graded [lightRung + 1]int   // blocks in each
	rung   int                  // in use

	floor    int // the narrowest rung allowed
	dwell    int // blocks since that moved
	patience int // the least before it goes down
}

// chooseRung grades the scores on a block, which counts for rate in their
// means. It returns the best, whose table it leaves built.
//
// Narrow kernels have false minima wherever the source is discrete, so the next
// one down is allowed only once the wider ones have stopped pulling.
func (s *search[T]) chooseRung(b *block[T], rate float64) int {
	if s.dwell++; s.dwell > s.patience && !s.pulled && s.floor > 0 && (s.structured || s.floor > blindRung) {
		s.floor, s.dwell = s.floor-1, 1
	}

	best, most, built := b.source.fallback(), 0.0, false
	for rung := lightRung; rung >= max(s.floor-1, 0); rung-- {
		if !b.source.allows(rung, s.kurtosis) {
			continue
		}
		// Once settled, the rungs that are not in use take turns.
		due := !s.settled() || rung == s.rung || s.graded[rung] < glanceEvery || (s.age+rung)%glanceEvery == 0
		if due {
			s.graded[rung] = min(s.graded[rung]+1, math.MaxInt32-1)
			s.grades[rung].blend(b.build(rung, &s.past, &b.present), max(rate, 1/float64(s.graded[rung])))
		}
		if information := s.grades[rung].information(); rung >= s.floor && information > most {
			best, most, built = rung, information, due
		}
	}
	if s.rung = best; !built {
		b.build(best, &s.past, &b.present)
	}

	// Structure has been lost, so narrow kernels must earn their turn again.
	if wanted := min(best, rungs) - 1; s.pulled && wanted > s.floor {
		s.floor, s.dwell = wanted, 0
		clear(s.graded[:s.floor-1])
	}
	return best
}
