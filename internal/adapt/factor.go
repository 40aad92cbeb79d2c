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
	padded, conj    []T
}

// NewSpectralFactor returns a finder for factors of an order, whose taps are up
// to stride samples apart, from signals of up to n samples.
func NewSpectralFactor[T Sample](c *Convolver[T], order, stride, n int) *SpectralFactor[T] {
	lags := factorLags*order*stride + 1
	return &SpectralFactor[T]{
		autocorrelation: Autocorrelation[T]{convolver: c, r: make([]T, lags)},
		a:               make([]complex128, factorLags*order+1), b: make([]complex128, order+1), padded: make([]T, n+lags), conj: make([]T, n),
	}
}

// Find takes the factor B of x at every stride-th sample, whose first tap is 1. It sets
// feedback to the taps that undo it: the others, negated and oldest first.
func (s *SpectralFactor[T]) Find(feedback, x []T, stride int) {
	clear(s.padded[copy(s.padded, x):])
	vec.Conjugate(s.conj[:len(x)], x)
	s.autocorrelation.convolver.Filter(s.autocorrelation.r, s.padded, s.conj[:len(x)])
	s.autocorrelation.Predict(s.a, stride)
	clear(s.b)
	s.b[0] = 1
	for n := 1; n < len(s.b); n++ {
		for k := 1; k <= n; k++ {
			s.b[n] -= cmplx.Conj(s.a[k]) * s.b[n-k]
		}
		feedback[len(feedback)-n] = vec.From[T](-s.b[n])
	}
}
