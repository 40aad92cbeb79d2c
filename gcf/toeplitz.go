package gcf

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Toeplitz returns the matrix whose element (i, j) is v[|i-j|], where v is the
// result of [Estimator.Values] or the start of it. The matrix holds a copy of v
// and no more; [mat.SymDense.CopySym] makes a dense one of it.
//
// The matrix of the true GCF is positive definite. That of an estimate need not be.
func Toeplitz(v []float64) mat.Symmetric { return &toeplitz{slices.Clone(v)} }

type toeplitz struct{ v []float64 }

func (t *toeplitz) Dims() (rows, columns int) { return len(t.v), len(t.v) }
func (t *toeplitz) SymmetricDim() int         { return len(t.v) }
func (t *toeplitz) T() mat.Matrix             { return t }

func (t *toeplitz) At(i, j int) float64 {
	if min(i, j) < 0 || max(i, j) >= len(t.v) {
		panic(mat.ErrIndexOutOfRange) // as gonum's own matrices do
	}
	return t.v[max(i-j, j-i)]
}
