package link

// segments holds the blocks of a recording a segment at a time, with a margin on
// each side, so that they can be gone through in both directions.
type segments[E any] struct {
	read func(block []E) int // fills a block, or less of it at the end
	size int                 // of a block

	data    []E
	at, end int // the next block, and the segment's end
	done    bool
}

const segmentSpan = segmentBlocks + 2*marginBlocks

func newSegments[E any](size int, read func([]E) int) *segments[E] {
	return &segments[E]{read: read, size: size, data: make([]E, 0, segmentSpan*size)}
}

// blocks counts those that are held.
func (s *segments[E]) blocks() int { return (len(s.data) + s.size - 1) / s.size }

// block returns one of them. The last of a recording may be short.
func (s *segments[E]) block(i int) []E { return s.data[i*s.size : min((i+1)*s.size, len(s.data))] }

// next returns the index of the next block, or -1 at the end. It calls loaded if
// it had to read another segment.
func (s *segments[E]) next(loaded func()) int {
	if s.at == s.end && !s.done {
		s.load()
		loaded()
	}
	if s.at == s.end {
		return -1
	}
	s.at++
	return s.at - 1
}

func (s *segments[E]) load() {
	used := max(s.at-marginBlocks, 0)
	s.data, s.at = s.data[:copy(s.data, s.data[used*s.size:])], s.at-used
	for len(s.data) < cap(s.data) && !s.done {
		n := s.read(s.data[len(s.data):][:s.size])
		s.data, s.done = s.data[:len(s.data)+n], n < s.size
	}
	s.end = s.blocks()
	if !s.done {
		s.end -= marginBlocks
	}
}
