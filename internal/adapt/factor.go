package adapt

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A SpectralFactor finds the minimum-phase moving average that has a signal's
// spectrum, as the impulse response of a predictor several times as long.
type SpectralFactor[T Sample] struct {
	autocorrelation Autocorrelation[T]
	a, b            []complex128
}

// NewSpectralFactor returns a finder for factors of an order, whose taps are up
// to stride samples apart.
func NewSpectralFactor[T Sample](c *Convolver[T], order, stride int) *SpectralFactor[T] {
	lags := factorLags*order*stride + 1
	c.reserve(factorPiece, lags)
	return &SpectralFactor[T]{
		autocorrelation: Autocorrelation[T]{convolver: c, r: make([]T, lags), latest: make([]T, lags)},
		a:               make([]complex128, factorLags*order+1), b: make([]complex128, order+1),
	}
}

// Find takes the factor B of x at every stride-th sample, whose first tap is 1. It sets
// feedback to the taps that undo it: the others, negated and oldest first.
//
// If x is a channel's output, it returns the factor by which ideal decision feedback
// would lower a linear filter's error. That is the arithmetic mean of the inverse
// spectrum over its geometric mean, or the summed power of the predictor's taps.
func (s *SpectralFactor[T]) Find(feedback, x []T, stride int) (gain float64) {
	c, r, part := s.autocorrelation.convolver, s.autocorrelation.r, s.autocorrelation.latest
	clear(r)
	for at := 0; at < len(x); at += factorPiece {
		filled := copy(c.padded[:factorPiece+len(r)], x[at:])
		c.autocorrelate(part, min(filled, factorPiece), filled)
		vec.Mix(r, 1, part, 1)
	}
	s.autocorrelation.Predict(s.a, stride)
	for _, v := range s.a {
		gain += vec.Power(v)
	}
	clear(s.b)
	s.b[0] = 1
	for n := 1; n < len(s.b); n++ {
		for k := 1; k <= n; k++ {
			s.b[n] -= cmplx.Conj(s.a[k]) * s.b[n-k]
		}
		feedback[len(feedback)-n] = vec.From[T](-s.b[n])
	}
	return gain
}
