package dsp

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// ridge is added to the diagonal of the normal equations, as a share of each column's
// energy. It keeps them solvable in float32 when columns are nearly dependent, as the
// taps of an oversampled signal are.
const ridge = 2e-5

// A LeastSquares fits a weighted sum of a few columns to a target. It solves the normal
// equations by Cholesky's method, so that further targets for the same columns are cheap.
// It allocates nothing after [NewLeastSquares].
type LeastSquares struct {
	columns  [][]complex64
	from, to int          // the rows that are fitted
	lower    []complex128 // the Cholesky factor, by rows
	work     []complex128
	turned   []complex64 // a vector times j
}

// NewLeastSquares returns a solver for up to a number of columns and of rows.
func NewLeastSquares(columns, rows int) *LeastSquares {
	return &LeastSquares{
		lower:  make([]complex128, columns*columns),
		work:   make([]complex128, columns),
		turned: make([]complex64, rows),
	}
}

// Factorize prepares to fit the rows of columns from one up to another. The columns
// must not change while Solve and Combine are used.
func (l *LeastSquares) Factorize(columns [][]complex64, from, to int) {
	l.columns, l.from, l.to = columns, from, to
	l.Refactorize(0)
}

// Refactorize prepares to fit the same rows again, after the columns from first on have changed.
func (l *LeastSquares) Refactorize(first int) {
	n := len(l.columns)
	for i := first; i < n; i++ {
		row := l.lower[i*n:][:i+1]
		l.correlate(row, l.columns[i])
		energy := real(row[i])
		for j := range i {
			sum := cmplx.Conj(row[j])
			for k, v := range l.lower[j*n:][:j] {
				sum -= row[k] * cmplx.Conj(v)
			}
			row[j] = Scaled(sum, 1/real(l.lower[j*n+j]))
		}
		left := energy
		for _, v := range row[:i] {
			left -= vec.Power(v)
		}
		row[i] = complex(math.Sqrt(max(left, 0)+ridge*energy+math.SmallestNonzeroFloat32), 0)
	}
}

// correlate sets dst[j] to the sum of x times the conjugate of column j, over the fitted rows.
func (l *LeastSquares) correlate(dst []complex128, x []complex64) {
	x = x[l.from:l.to]
	turned := l.turned[:len(x)]
	for i, v := range x {
		turned[i] = complex(imag(v), -real(v))
	}
	for j := range dst {
		column := l.columns[j][l.from:l.to]
		dst[j] = complex(vec.Dot(x, column), vec.Dot(turned, column))
	}
}

// Solve sets weights to those for which the columns come nearest to target.
func (l *LeastSquares) Solve(weights, target []complex64) {
	l.Project(target)
	l.SolveFirst(weights[:len(l.columns)])
}

// Project returns the parts of target along each column, less what the columns before it
// share. So the power of each part is the error that its column saves. They are valid until the next call.
func (l *LeastSquares) Project(target []complex64) []complex128 {
	n := len(l.columns)
	w := l.work[:n]
	l.correlate(w, target)
	for i := range n {
		for k, v := range l.lower[i*n:][:i] {
			w[i] -= v * w[k]
		}
		w[i] = Scaled(w[i], 1/real(l.lower[i*n+i]))
	}
	return w
}

// SolveFirst fits the target that was just projected with only the first len(weights) columns.
func (l *LeastSquares) SolveFirst(weights []complex64) {
	n, w := len(l.columns), l.work
	for i := len(weights) - 1; i >= 0; i-- {
		for k := i + 1; k < len(weights); k++ {
			w[i] -= cmplx.Conj(l.lower[k*n+i]) * w[k]
		}
		w[i] = Scaled(w[i], 1/real(l.lower[i*n+i]))
		weights[i] = complex64(w[i])
	}
}

// Combine sets dst to the weighted sum of some columns, in all of its rows.
func (l *LeastSquares) Combine(dst []complex64, columns [][]complex64, weights []complex64) {
	turned := l.turned[:len(dst)]
	clear(dst)
	clear(turned)
	for j, column := range columns {
		vec.Mix(dst, 1, column[:len(dst)], float64(real(weights[j])))
		vec.Mix(turned, 1, column[:len(dst)], float64(imag(weights[j])))
	}
	for i, v := range turned {
		dst[i] += complex(-imag(v), real(v))
	}
}
