package link

import "math"

// A fix is the phase at one block of a recording.
type fix struct {
	estimate
	period float64
	sure   bool // there is a signal; otherwise the phase is carried over from the nearest
}

// A follower is a loop that takes blocks of type B.
type follower[B any] interface {
	restart() *loop
	// step takes the next block. If time runs backwards, so does the block.
	step(block *B, backwards bool)
}

// A smoother runs a loop forwards and backwards over blocks, a segment at a time.
// Each direction covers the stretch in which the other is still searching.
type smoother[B any] struct {
	follower follower[B]
	read     func(*B) bool // false at the end

	blocks          []B // a segment and its margins
	fixes, reversed []fix
	at, end         int // the next block, and the segment's end
	done            bool

	last          fix
	advance, sure float64 // summed over the blocks that had a signal
	period        float64 // of the latest of them
}

func newSmoother[B any](f follower[B], read func(*B) bool) *smoother[B] {
	const n = segmentBlocks + 2*marginBlocks
	return &smoother[B]{follower: f, read: read, blocks: make([]B, 0, n), fixes: make([]fix, n), reversed: make([]fix, n)}
}

// next returns the next block and its phase, which continues the one before. At
// the end the block is nil, and the phase coasts.
func (s *smoother[B]) next() (*B, fix) {
	if s.at == s.end && !s.done {
		s.load()
	}
	expected := s.last.phase + s.last.frequency
	if s.at == s.end {
		s.last.phase, s.last.sure = expected, false
		return nil, s.last
	}
	f := s.fixes[s.at]
	if f.period == 0 { // there is no signal within reach
		f.frequency, f.phase = s.last.frequency, expected
	} else {
		f.phase = expected + math.Remainder(f.phase-expected, f.period)
	}
	if f.sure && s.last.sure {
		s.advance, s.sure, s.period = s.advance+f.phase-s.last.phase, s.sure+1, f.period
	}
	s.last = f
	s.at++
	return &s.blocks[s.at-1], f
}

// stretch returns the sure blocks from the one just given on, as far as they
// have been read.
func (s *smoother[B]) stretch() []B {
	end := s.at
	for end < len(s.blocks) && s.fixes[end].sure {
		end++
	}
	return s.blocks[s.at-1 : end]
}

// load smooths the next segment.
func (s *smoother[B]) load() {
	used := max(s.at-marginBlocks, 0)
	s.blocks, s.at = s.blocks[:copy(s.blocks, s.blocks[used:])], s.at-used
	for n := len(s.blocks); n < cap(s.blocks) && !s.done; n++ {
		if s.done = !s.read(&s.blocks[:n+1][n]); !s.done {
			s.blocks = s.blocks[:n+1]
		}
	}
	if s.end = len(s.blocks); !s.done {
		s.end -= marginBlocks
	}
	fixes := s.fixes[:len(s.blocks)]
	s.sweep(fixes, false)
	s.sweep(s.reversed[:len(fixes)], true)
	for i := range fixes {
		fixes[i].merge(s.reversed[i])
	}
	bridge(fixes)
}

// sweep runs the loop over the blocks in one direction. A block is sure if the
// loop was, then or later in the same lock.
func (s *smoother[B]) sweep(fixes []fix, backwards bool) {
	l, i, by := s.follower.restart(), 0, 1
	if backwards {
		i, by = len(fixes)-1, -1
	}
	for unsure := 0; i >= 0 && i < len(fixes); i += by {
		s.follower.step(&s.blocks[i], backwards)
		fixes[i] = fix{estimate: l.estimate, period: l.period}
		fixes[i].frequency *= float64(by)
		if unsure++; !l.locked {
			unsure = 0
		} else if l.age == 0 {
			unsure = 1
		}
		for ; l.sure && unsure > 0; unsure-- {
			fixes[i-by*(unsure-1)].sure = true
		}
	}
}

// merge combines the two directions, each by its variance.
func (f *fix) merge(other fix) {
	switch {
	case !other.sure || f.sure && f.period > other.period:
	case !f.sure || other.period > f.period:
		*f = other
	default:
		f.phase += math.Remainder(other.phase-f.phase, f.period) * f.pp / (f.pp + other.pp)
		f.frequency += (other.frequency - f.frequency) * f.ff / (f.ff + other.ff)
	}
}

// bridge gives each block that is not sure the phase that coasts to it from the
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
			fixes[i] = fixes[from]
			fixes[i].phase, fixes[i].sure = fixes[i].phase+float64(i-from)*fixes[i].frequency, false
		}
		before = after
	}
}
