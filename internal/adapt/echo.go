package adapt

import "github.com/deconv/deconv/internal/vec"

// An EchoSearch sums the gradient at every lag of the history, outside the window
// of taps too. That shows an echo beyond a gap, of which the taps give no sign.
type EchoSearch[T Sample] struct {
	n       *Newton[T]
	sums    []T     // for a window at each end of the history
	squares float64 // of the scores
	// Blocks counts those that have been added.
	Blocks int
}

// NewEchoSearch returns a search that takes its scores from n.
func NewEchoSearch[T Sample](n *Newton[T]) *EchoSearch[T] {
	return &EchoSearch[T]{n: n, sums: make([]T, 2*n.Len())}
}

// Reset forgets every block.
func (s *EchoSearch[T]) Reset() {
	clear(s.sums)
	s.squares, s.Blocks = 0, 0
}

// Add takes the block that was last given to [Newton.Add]. It spoils Step.
func (s *EchoSearch[T]) Add(y []T, b Block[T]) {
	n := s.n
	vec.Mix(n.phi, 1, y, -vec.Dot(n.phi, y)/(vec.Dot(y, y)+1e-30))
	s.squares, s.Blocks = s.squares+vec.Dot(n.phi, n.phi), s.Blocks+1
	for end := range 2 {
		n.Correlate(n.Step, n.phi, b, end*n.Taps, 0)
		vec.Mix(s.sums[end*n.Len():], 1, n.Step, 1)
	}
}

// WantedSlide returns the slide that takes in the strongest echo, if that is worth
// clearly more than the taps that would fall off.
// slope is the score's.
func (s *EchoSearch[T]) WantedSlide(f Filter[T], p Preconditioner[T], slope float64) (by int) {
	n, most := s.n, echoEvidence*s.squares
	for j, sum := range s.sums {
		place := j/n.Len()*n.Taps + j%n.Taps - f.At
		if power := vec.Power(vec.Complex(sum)); power > most && (place < 0 || place >= n.Taps) {
			most, by = power, max(place-echoMargin, -f.At)
			if place > 0 {
				by = min(place-n.Taps+1+echoMargin, n.Taps-f.At)
			}
		}
	}
	by = n.whole(by)
	scale, loss := slope*float64(s.Blocks*n.Outputs), 0.0
	for row := range n.Rows {
		w := f.W[row*n.Taps:][:n.Taps]
		if by > 0 {
			w = w[:by]
		} else {
			w = w[n.Taps+by:]
		}
		loss += vec.Dot(w, w) * p.Innovation()
	}
	if worth := most / (scale * scale); !(worth > echoLead*loss) {
		return 0
	}
	return by
}
