package adapt

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A Toeplitz is the [Preconditioner] for one row, whose R is the Toeplitz matrix
// of its autocorrelation. It keeps only the predictor, so thousands of taps are cheap.
type Toeplitz[T Sample] struct {
	*Convolver[T]
	input      *Autocorrelation[T]
	predictor  []complex128
	order      int     // of the predictor so far, while a factorization is under way, and otherwise 0
	left       float64 // the power that it leaves
	innovation float64

	factor, adjoint [2][]T // A and B of Solve, as filters
	padded, product []T
}

// newToeplitz returns a preconditioner for a layout of one row and no feedback.
func newToeplitz[T Sample](r *Regressor[T]) *Toeplitz[T] {
	l := r.Layout
	t := &Toeplitz[T]{
		Convolver: r.Convolver, input: r.NewAutocorrelation(l.Taps, l.Outputs*l.Stride), predictor: make([]complex128, l.Taps),
		padded: make([]T, 3*l.Taps), product: make([]T, l.Taps), innovation: 1,
	}
	for i := range 2 {
		t.factor[i], t.adjoint[i] = make([]T, l.Taps), make([]T, l.Taps)
	}
	return t
}

// Reset forgets every block.
func (t *Toeplitz[T]) Reset() {
	t.input.Reset()
	t.order = 0
}

// Add averages in a block. R is the same wherever the window is.
func (t *Toeplitz[T]) Add(b Block[T], _ int, rate float64) {
	if t.order == 0 {
		t.input.Add(b.X, rate)
	}
}

// Innovation returns the power that the predictor leaves.
func (t *Toeplitz[T]) Innovation() float64 { return t.innovation }

// Factorize finds the predictor, one order at a time.
func (t *Toeplitz[T]) Factorize() bool {
	n := len(t.predictor)
	if t.order == 0 {
		clear(t.predictor)
		t.predictor[0], t.left, t.order = 1, t.input.power(), 1
	}
	for ; t.order < n; t.order++ {
		if !t.HasCredit() {
			return false
		}
		t.left = t.input.extend(t.predictor[:t.order+1], t.left, 1)
	}
	t.innovation, t.order = t.left, 0
	for k, a := range t.predictor {
		var b complex128
		if k > 0 {
			b = cmplx.Conj(t.predictor[n-k])
		}
		for i, v := range [2]complex128{a, b} {
			t.factor[i][n-1-k], t.adjoint[i][k] = vec.From[T](v), vec.From[T](cmplx.Conj(v))
		}
	}
	return true
}

// Solve sets d to R⁻¹g by the Gohberg-Semencul formula,
//
//	R⁻¹ = (A Aᴴ - B Bᴴ) / innovation,
//
// where A and B are triangular Toeplitz matrices made of the predictor, so that
// each product is one pass of a FIR filter.
func (t *Toeplitz[T]) Solve(d, g []T) {
	n := len(g)
	middle := t.padded[n : 2*n]
	clear(d)
	for i, sign := range [2]float64{1, -1} {
		copy(middle, g)
		t.Filter(t.product, t.padded[n:], t.adjoint[i])
		copy(middle, t.product)
		t.Filter(t.product, t.padded[1:], t.factor[i])
		vec.Mix(d, 1, t.product, sign/t.innovation)
	}
}
