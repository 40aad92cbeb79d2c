package link

import "math"

// A fix is the phase in the middle of one block of a recording, and its advance
// over a block.
type fix struct {
	estimate
	detail [carrierSteps]float32 // by which each of a carrier's steps is off that line
	period float64
	weight float64 // against the other direction's fix, as a logarithm
	sure   bool    // there is a signal; otherwise the phase is carried over from the nearest
}

// A follower runs a loop over the blocks of a segment.
type follower interface {
	// begin forgets the past, and returns the loop.
	begin() *loop
	// step takes a block, in the direction of time or against it, and returns its
	// fix in the direction of time.
	step(block int, backwards bool) fix
}

// A smoother is a two-filter smoother: it runs a loop forwards and backwards over
// a segment, and averages the two. Each direction also covers the stretch in
// which the other is still searching.
type smoother struct {
	follower        follower
	fixes, reversed []fix

	last   fix
	mean   meanFrequency // over the blocks that had a signal
	period float64       // of the latest of them, or 0
	slips  int           // times that the signal came back where it was not expected
}

func newSmoother(f follower) *smoother {
	return &smoother{follower: f, fixes: make([]fix, segmentSpan), reversed: make([]fix, segmentSpan)}
}

// smooth finds the fixes of a segment of so many blocks.
func (s *smoother) smooth(blocks int) {
	s.fixes = s.fixes[:blocks]
	s.sweep(s.fixes, false)
	s.sweep(s.reversed[:blocks], true)
	for i := range s.fixes {
		s.fixes[i].merge(&s.reversed[i])
	}
	bridge(s.fixes)
}

// next returns the fix of a block, with the phase that continues the one before.
// For block -1, which is past the end, the phase runs on.
func (s *smoother) next(block int) fix {
	last := &s.last
	f := fix{estimate: last.after(1)}
	if block >= 0 && s.fixes[block].period != 0 { // there is a signal within reach
		f = s.fixes[block]
		// The two must meet between the blocks.
		jump := f.after(-0.5).phase + float64(f.detail[0]) - last.after(0.5).phase - float64(last.detail[carrierSteps-1])
		rest := math.Remainder(jump, f.period)
		f.phase += rest - jump
		if s.period != 0 && math.Abs(rest) > slipShare*f.period {
			s.slips++
		}
	}
	if f.sure && last.sure {
		s.mean.add(f.phase-last.phase, 1)
		s.period = f.period
	}
	*last = f
	return f
}

// sweep runs the loop over the blocks in one direction. A block is sure if the
// loop was, then or later in the same lock.
func (s *smoother) sweep(fixes []fix, backwards bool) {
	l, i, by := s.follower.begin(), 0, 1
	if backwards {
		i, by = len(fixes)-1, -1
	}
	for unsure := 0; i >= 0 && i < len(fixes); i += by {
		fixes[i] = s.follower.step(i, backwards)
		fixes[i].period = l.period
		unsure++
		if l.state == searching {
			unsure = 0
		} else if l.age == 0 {
			unsure = 1
		}
		for ; l.sure() && unsure > 0; unsure-- {
			fixes[i-by*(unsure-1)].sure = true
		}
	}
}

// merge combines the two directions, each by its weight.
func (f *fix) merge(other *fix) {
	switch {
	case !other.sure || f.sure && f.period > other.period:
	case !f.sure || other.period > f.period:
		*f = *other
	default:
		share := 1 / (1 + math.Exp(f.weight-other.weight))
		f.phase += share * math.Remainder(other.phase-f.phase, f.period)
		f.frequency += share * (other.frequency - f.frequency)
		for k := range f.detail {
			f.detail[k] += float32(share) * (other.detail[k] - f.detail[k])
		}
	}
}

// bridge gives each block that is not sure the phase that runs on to it from the
// nearest that is. If there is none, it clears them all.
func bridge(fixes []fix) {
	before := -1
	for after := 0; after <= len(fixes); after++ {
		if after < len(fixes) && !fixes[after].sure {
			continue
		}
		if before < 0 && after == len(fixes) {
			clear(fixes)
			return
		}
		for i := before + 1; i < after; i++ {
			from := before
			if before < 0 || after < len(fixes) && after-i < i-before {
				from = after
			}
			fixes[i] = fix{estimate: fixes[from].after(float64(i - from)), period: fixes[from].period}
		}
		before = after
	}
}
