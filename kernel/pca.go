package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deconv/deconv/internal/fault"
)

const (
	// MaxRank is the highest rank of the factorisation behind a [PCA].
	MaxRank = 2048

	defaultRank       = 300
	defaultComponents = 2

	// landmarkPool is the most points from which landmarks are chosen.
	landmarkPool = 2 * MaxRank

	// rankTolerance is the share of k(x,x) that may go unexplained. It keeps the
	// factor well enough conditioned to solve with.
	rankTolerance = 1e-11

	// blockLen points are turned into features at a time.
	blockLen = 256
)

// PCAConfig configures a [PCA]. The zero value works.
type PCAConfig struct {
	// Components is the number of principal components. The default is 2.
	Components int

	// Rank bounds the rank at which the Gram matrix is approximated, up to
	// [MaxRank]. The result is exact for as many points, and the time goes as the
	// number of points times its square. The default is 300, or twice Components
	// if that is more.
	Rank int
}

// A PCA projects on the principal axes of some points in a kernel's feature
// space. It is uncentred: with Gram matrix K = E D E', point l maps to
// sqrt(λ_c) E_lc, so compact clusters lie along rays from the origin. It is safe
// for concurrent use if its kernel is.
type PCA[T any] struct {
	kernel      Kernel[T]
	landmarks   []T
	axes        *mat.Dense // a row for each landmark: a projection is Σ k(x, landmark) × row
	eigenvalues []float64
	residual    float64
}

// NewPCA finds the principal axes of the points. It keeps some of them, which
// must not change afterwards.
//
// It never forms K. It finds features φ(x) = L⁻¹ k(landmarks, x) whose inner
// products approximate the kernel, and takes the ordinary axes of those.
func NewPCA[T any](k Kernel[T], points []T, c PCAConfig) (*PCA[T], error) {
	components := cmp.Or(c.Components, min(defaultComponents, len(points)))
	rank := cmp.Or(c.Rank, min(max(defaultRank, 2*components), MaxRank))
	switch {
	case components < 1 || components > len(points):
		return nil, fault.New("kernel", "%d points cannot give %d components", len(points), components)
	case rank < components || rank > MaxRank:
		return nil, fault.New("kernel", "the rank must be from the number of components, %d, to %d, not %d", components, MaxRank, rank)
	}
	p := &PCA[T]{kernel: k, eigenvalues: make([]float64, components)}
	trace := 0.0
	for _, x := range points {
		trace += k(x, x)
	}
	if !isFinite(trace) {
		return nil, errNotFinite
	}
	lower := p.chooseLandmarks(points, rank)
	rank = len(p.landmarks)
	if rank == 0 {
		return nil, fault.New("kernel", "the kernel is zero on these points, so they have no axes")
	}

	scatter := mat.NewSymDense(rank, nil) // Σ φφ'
	buffer := mat.NewDense(blockLen, rank, nil)
	for block := range slices.Chunk(points, blockLen) {
		features := buffer.Slice(0, len(block), 0, rank).(*mat.Dense)
		for i, x := range block {
			phi := features.RawRowView(i)
			for r, landmark := range p.landmarks {
				row := lower.Data[r*lower.Stride:]
				phi[r] = (k(x, landmark) - floats.Dot(row[:r], phi[:r])) / row[r]
			}
		}
		blas64.Syrk(blas.Trans, 1, features.RawMatrix(), 1, scatter.RawSymmetric())
	}
	var eigen mat.EigenSym
	if !isFinite(scatter.Trace()) || !eigen.Factorize(scatter, true) {
		return nil, errNotFinite
	}
	p.residual = max(0, trace-scatter.Trace())

	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	p.axes = mat.NewDense(rank, components, nil)
	for c := range min(components, rank) { // beyond the rank, everything is 0
		p.eigenvalues[c] = max(0, eigen.RawValues()[rank-1-c])
		axis := mat.Col(nil, rank-1-c, &vectors)
		if floats.Max(axis) < -floats.Min(axis) { // either sign is right; choose the same one everywhere
			floats.Scale(-1, axis)
		}
		p.axes.SetCol(c, axis)
	}
	blas64.Trsm(blas.Left, blas.Trans, 1, lower, p.axes.RawMatrix())
	return p, nil
}

// chooseLandmarks picks points, each in proportion to how much of it the earlier
// ones leave unexplained, and returns the Cholesky factor L of their Gram matrix.
func (p *PCA[T]) chooseLandmarks(points []T, rank int) blas64.Triangular {
	rng := newRand()
	pool := make([]T, min(len(points), landmarkPool))
	own := make([]float64, len(pool))
	for i, j := range rng.Perm(len(points))[:len(pool)] {
		pool[i], own[i] = points[j], max(0, p.kernel(points[j], points[j]))
	}
	rank = min(rank, len(pool))
	lower := blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, Stride: rank, Data: make([]float64, rank*rank)}
	features, unexplained := mat.NewDense(len(pool), rank, nil), slices.Clone(own)
	for r := 0; r < rank && floats.Sum(unexplained) > 0; r++ {
		pivot := pick(rng, unexplained)
		row := lower.Data[r*rank:][:r+1]
		copy(row, features.RawRowView(pivot))
		row[r] = math.Sqrt(unexplained[pivot])
		for i, x := range pool {
			phi := features.RawRowView(i)
			phi[r] = (p.kernel(x, pool[pivot]) - floats.Dot(row[:r], phi[:r])) / row[r]
			unexplained[i] -= phi[r] * phi[r]
			if unexplained[i] < rankTolerance*own[i] {
				unexplained[i] = 0
			}
		}
		p.landmarks = append(p.landmarks, pool[pivot])
	}
	lower.N = len(p.landmarks)
	return lower
}

// Eigenvalues returns the largest eigenvalues of the Gram matrix, one for each
// component, in descending order.
func (p *PCA[T]) Eigenvalues() []float64 { return slices.Clone(p.eigenvalues) }

// Residual returns the part of the Gram matrix's trace that the approximation
// leaves out. No eigenvalue is too high, and together they are too low by at most
// this. A higher Rank lowers it.
func (p *PCA[T]) Residual() float64 { return p.residual }

// Project returns the coordinates of x, which need not be one of the original
// points, on each axis. It stores them in dst if that has the capacity.
func (p *PCA[T]) Project(dst []float64, x T) []float64 {
	dst = slices.Grow(dst[:0], len(p.eigenvalues))[:len(p.eigenvalues)]
	clear(dst)
	for r, landmark := range p.landmarks {
		floats.AddScaled(dst, p.kernel(x, landmark), p.axes.RawRowView(r))
	}
	return dst
}

// pick returns an index at random, in proportion to its weight.
func pick(rng *rand.Rand, weights []float64) int {
	left, last := rng.Float64()*floats.Sum(weights), 0
	for i, w := range weights {
		if w > 0 {
			last, left = i, left-w
			if left < 0 {
				break
			}
		}
	}
	return last
}

// newRand returns the same sequence every time, so that results repeat.
func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
