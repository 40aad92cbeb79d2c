package stream

import "io"

// FromSlice returns a source of the interleaved frames in values, which it
// does not copy. Values after the last whole frame are left out.
func FromSlice(format Format, values []float32) Source {
	return &slice{format, values}
}

type slice struct {
	format Format
	rest   []float32
}

func (s *slice) Format() Format { return s.format }

func (s *slice) Read(dst []float32) (int, error) {
	frameLen := max(s.format.FrameLen(), 1)
	if len(s.rest) < frameLen {
		return 0, io.EOF
	}
	if len(dst) < frameLen {
		return 0, io.ErrShortBuffer
	}
	n := min(len(dst), len(s.rest)) / frameLen * frameLen
	copy(dst, s.rest[:n])
	s.rest = s.rest[n:]
	return n, nil
}
