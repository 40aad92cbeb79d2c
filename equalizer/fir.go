package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A fir is a window of taps that can slide along a history twice as long. Its
// output is y[n] = sum of taps[j] x[n+at+j], so the first tap meets the oldest
// sample. The main tap starts mid-history, one filter length late, and the
// window then moves to where taps are needed, with no change in the timing.
type fir[T Sample] struct {
	taps []T
	at   int // from 0 to len(taps)
}

func newFIR[T Sample](taps int) fir[T] { return fir[T]{taps: make([]T, taps)} }

// set copies another filter of the same length.
func (f *fir[T]) set(other fir[T]) {
	f.at = other.at
	copy(f.taps, other.taps)
}

// norm returns the root of the taps' summed power.
func (f *fir[T]) norm() float64 { return math.Sqrt(vec.Dot(f.taps, f.taps)) }

// delay returns the number of inputs by which the largest tap is late.
func (f *fir[T]) delay() int { return 2*len(f.taps) - 1 - f.at - largest(f.taps) }

// largest returns the index of the sample of greatest magnitude.
func largest[T Sample](x []T) (at int) {
	most := 0.0
	for i, v := range x {
		if p := power(vec.Complex(v)); p > most {
			at, most = i, p
		}
	}
	return at
}

// move takes a share of a step of the given length, or less if that would be
// too far, and returns the share taken. The step is uncorrelated with the
// output, so their powers add, and the taps are scaled back by as much.
func (f *fir[T]) move(step []T, length, gain float64) float64 {
	gain = min(gain, longestStep/math.Sqrt(length))
	shrink := 1 / math.Sqrt(1+gain*gain*length)
	vec.Mix(f.taps, shrink, step, -gain*shrink)
	return gain
}

// wantedShift returns -1 if the inverse of the channel is cut short on the
// window's old side and the new side has taps to spare, 1 for the reverse, and
// otherwise 0. It also returns the power at the edge that is short. tapError is
// the expected error of all the taps together.
func (f *fir[T]) wantedShift(w *whitener[T], tapError float64) (by int, worth float64) {
	n := len(f.taps)
	var edge, tail [2]float64 // what the output would lose without them; old side first
	for k := range n / 4 {
		for side, j := range [2]int{k, n - 1 - k} {
			loss := power(vec.Complex(f.taps[j])) * w.innovation
			tail[side] = max(tail[side], loss)
			if k < 2 {
				edge[side] += loss
			}
		}
	}
	noise := slideNoise * tapError / float64(n)
	older, newer := tail[0] > 4*edge[1]+noise, tail[1] > 4*edge[0]+noise
	if older && newer {
		older, newer = edge[0] > 2*edge[1], edge[1] > 2*edge[0]
	}
	switch {
	case older && f.at > 0:
		return -1, edge[0]
	case newer && f.at < n:
		return 1, edge[1]
	}
	return 0, 0
}

// shift moves the window one sample older (-1) or newer (1). The tap that falls
// off is replaced by the best prediction of its sample from the others.
func (f *fir[T]) shift(by int, w *whitener[T]) {
	last := len(f.taps) - 1
	if by > 0 {
		lost := vec.Complex(f.taps[0])
		for j, a := range w.a {
			f.taps[j] -= vec.From[T](lost * a)
		}
	} else {
		lost := vec.Complex(f.taps[last])
		for j, a := range w.a {
			f.taps[last-j] -= vec.From[T](lost * cmplx.Conj(a))
		}
	}
	shift(f.taps, by)
	f.at += by
}

// shift moves values one place back (1) or on (-1), and brings in a zero.
func shift[T Sample](x []T, by int) {
	if by > 0 {
		copy(x, x[1:])
		x[len(x)-1] = 0
	} else {
		copy(x[1:], x)
		x[0] = 0
	}
}

// slide shifts a search's window if that is wanted.
func (s *search[T]) slide(w *whitener[T]) {
	by, worth := s.wantedShift(w, s.error)
	if by == 0 {
		return
	}
	// A window that goes back and forth is in the right place.
	if by == -s.slid {
		s.reversals++
	}
	s.slid = by
	s.shift(by, w)
	shift(s.meanStep, by)
	shift(s.meanGradient, by)
	s.error, s.moved = s.error+worth/4, 0 // the new tap has yet to be learned
}
