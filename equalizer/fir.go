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
		if p := vec.Power(vec.Complex(v)); p > most {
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

// wantedShift returns a number of samples: below 0 if the inverse of the channel
// is cut short on the window's old side and the new side has taps to spare, and
// above 0 for the reverse. It also returns the power that they may be worth.
// tapError is the expected error of all the taps together.
func (f *fir[T]) wantedShift(w *whitener[T], tapError float64) (by int, worth float64) {
	// A long filter is taken in groups, as if it had about 32 taps.
	group := max(len(f.taps)/DefaultTaps, 1)
	n := len(f.taps) / group
	if n < 8 {
		return 0, 0
	}
	// For each side, old first: the power in its two outer taps; their mean, which
	// is small unless they are part of a tail; and the most in its outer quarter.
	var edge, tail, echo [2]float64
	for side := range 2 {
		loss := func(k int) float64 {
			taps := f.taps[k*group+side*(len(f.taps)-(2*k+1)*group):][:group]
			return vec.Dot(taps, taps) * w.innovation
		}
		edge[side], tail[side] = loss(0)+loss(1), math.Sqrt(loss(0)*loss(1))
		for k := range n / 4 {
			echo[side] = max(echo[side], loss(k))
		}
	}
	// A tail is worth the other side's edge if it is larger. An echo's inverse has
	// gaps, so there may be more beyond one, which is worth a look if that is free.
	noise := slideNoise * tapError / float64(n)
	wants := func(side int) bool {
		return tail[side] > edge[1-side]+noise/4 || edge[1-side] < noise/4 && echo[side] > noise
	}
	switch older, newer := wants(0), wants(1); {
	case older && !newer && f.at > 0:
		return -min(group, f.at), tail[0]
	case newer && !older && f.at < len(f.taps):
		return min(group, len(f.taps)-f.at), tail[1]
	}
	return 0, 0
}

// shift moves the window towards newer samples, or older ones if by is negative.
// Each tap that falls off is replaced by the best prediction of its sample from
// the others.
func (f *fir[T]) shift(by int, w *whitener[T]) {
	last := len(f.taps) - 1
	for range by {
		lost := vec.Complex(f.taps[0])
		for j, a := range w.a {
			f.taps[j] -= vec.From[T](lost * a)
		}
		shift(f.taps, 1)
	}
	for range -by {
		lost := vec.Complex(f.taps[last])
		for j, a := range w.a {
			f.taps[last-j] -= vec.From[T](lost * cmplx.Conj(a))
		}
		shift(f.taps, -1)
	}
	f.at += by
}

// shift moves values back by some places, or on if by is negative, and brings
// in zeros.
func shift[T Sample](x []T, by int) {
	if by > 0 {
		clear(x[copy(x, x[by:]):])
	} else {
		copy(x[-by:], x)
		clear(x[:-by])
	}
}

// slide shifts a search's window if that is wanted.
func (s *search[T]) slide(w *whitener[T]) {
	by, worth := s.wantedShift(w, s.error)
	if by == 0 {
		return
	}
	// A window that goes back and forth is in the right place.
	if by*s.slid < 0 {
		s.reversals++
	}
	s.slid = by
	s.shift(by, w)
	shift(s.meanStep, by)
	shift(s.meanGradient, by)
	s.error, s.moved = min(s.error+worth/2, max(s.error, lockError/2)), 0 // the new tap has yet to be learned
}
