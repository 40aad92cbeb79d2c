package equalizer

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A whitener solves with R, the Toeplitz matrix of the input's autocorrelation.
// Stepping along R⁻¹g in place of the gradient g makes learning as fast through
// a deep notch as through a flat channel.
type whitener[T Sample] struct {
	*colour[T]
	innovation float64 // what the predictor leaves
	skipped    int
	stale      int // blocks since it was found

	factor, adjoint [2][]T // A and B of solve, as filters
	padded, product []T
}

func newWhitener[T Sample](taps, blockLen int) *whitener[T] {
	w := &whitener[T]{colour: newColour[T](taps, blockLen), padded: make([]T, 3*taps), product: make([]T, taps)}
	for i := range 2 {
		w.factor[i], w.adjoint[i] = make([]T, taps), make([]T, taps)
	}
	return w
}

// follow adds a block, and factorizes often at first and then seldom. While
// the input is steady it takes only some of the blocks.
func (w *whitener[T]) follow(x []T, steady bool) {
	if w.skipped++; steady && w.skipped < glanceEvery {
		return
	}
	w.skipped = 0
	w.add(x, 1.0/colourMemory)
	if w.stale++; w.stale > min(w.blocks/4, refitEvery) {
		w.factorize()
	}
}

// factorize readies solve for the present autocorrelation.
func (w *whitener[T]) factorize() {
	w.innovation, w.stale = w.predict(w.a, 1), 0
	n := len(w.a)
	for k, a := range w.a {
		var b complex128
		if k > 0 {
			b = cmplx.Conj(w.a[n-k])
		}
		for i, v := range [2]complex128{a, b} {
			w.factor[i][n-1-k], w.adjoint[i][k] = vec.From[T](v), vec.From[T](cmplx.Conj(v))
		}
	}
}

// solve sets d to R⁻¹g by the Gohberg-Semencul formula,
//
//	R⁻¹ = (A Aᴴ - B Bᴴ) / innovation,
//
// where A and B are triangular Toeplitz matrices made of the predictor, so that
// each product is one pass of a FIR filter.
func (w *whitener[T]) solve(d, g []T) {
	n := len(g)
	middle := w.padded[n : 2*n]
	clear(d)
	for i, sign := range [2]float64{1, -1} {
		copy(middle, g)
		vec.Filter(w.product, w.padded[n:], w.adjoint[i])
		copy(middle, w.product)
		vec.Filter(w.product, w.padded[1:], w.factor[i])
		vec.Mix(d, 1, w.product, sign/w.innovation)
	}
}
