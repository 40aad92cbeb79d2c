package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// align gives the search the delay and the polarity or phase of another filter,
// if they pass the same source. It reports whether their outputs now agree.
func (s *search[T]) align(to fir[T], b *block[T], w *whitener[T]) bool {
	late, match := b.compare(s.fir, to)
	if !(cmplx.Abs(match) > alignable) {
		return false
	}

	turn := vec.From[T](cmplx.Conj(match) / complex(cmplx.Abs(match), 0))
	for j := range s.taps {
		s.taps[j] *= turn
	}
	s.at += late * b.stride
	s.shift(min(max(s.at, 0), len(s.taps))-s.at, w)
	s.forgetSteps()
	if b.dims == 1 && real(match) < 0 && usable(b.filter(b.y, s.fir)) { // the density is mirrored
		b.bin()
		s.past.forget(0)
		s.past.merge(&b.present)
	}
	return cmplx.Abs(match) > sameOutput
}

// compare returns the number of outputs by which one filter is later than
// another, and their outputs' correlation coefficient at that lag.
func (b *block[T]) compare(f, other fir[T]) (late int, match complex128) {
	b.filter(b.y, f)
	b.filter(b.other, other)
	reach := len(f.taps) / 2 / b.stride
	n := len(b.y) - 2*reach
	middle, lags := b.phi[:n], b.full[:2*reach+1]
	vec.Conjugate(middle, b.other[reach:][:n])
	vec.Filter(lags, b.y, middle)
	theirs, ours := vec.Dot(middle, middle), vec.Dot(b.y[:n-1], b.y)
	for k, sum := range lags {
		ours += vec.Power(vec.Complex(b.y[k+n-1]))
		if c := vec.Complex(sum) * complex(1/math.Sqrt(theirs*max(ours, 0)+1e-12), 0); vec.Power(c) > vec.Power(match) {
			late, match = k-reach, c
		}
		ours -= vec.Power(vec.Complex(b.y[k]))
	}
	return late, match
}
