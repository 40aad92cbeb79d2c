package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

const (
	// edgeReach is in kernel widths; the kernel is under 2e-8 beyond it.
	edgeReach = 6

	// The eigenvectors are found with spareVectors more than are wanted, in at most
	// maxRounds rounds of maxDegree products each. They are good enough once each
	// one's residual is under eigenTolerance of the largest eigenvalue.
	spareVectors   = 8
	maxRounds      = 12
	maxDegree      = 24
	eigenTolerance = 1e-5

	// maxGrowth bounds how far a round may favour one vector over another, so that
	// the lesser keeps half its digits.
	maxGrowth = 1e8
)

// A graph joins weighted nodes by the Gaussian kernel, scaled to a peak of 1.
type graph struct {
	edges  [][]edge // of each node, the loop to itself included
	weight []float64
	degree []float64 // the kernel's sum over all points, at each node
}

type edge struct {
	to     int
	kernel float64
}

func newGraph(m metric, nodes []cell) *graph {
	n := len(nodes)
	g := &graph{edges: make([][]edge, n), weight: make([]float64, n), degree: make([]float64, n)}
	edges := make([]edge, 0, n)
	for i, a := range nodes {
		g.weight[i] = a.weight()
		edges = edges[:0]
		for j := range nodes {
			b := &nodes[j]
			if squared := m.squared(a.center, b.center); squared < edgeReach*edgeReach {
				e := edge{to: j, kernel: vec.Gaussian(squared)}
				edges = append(edges, e)
				g.degree[i] += e.kernel * b.weight()
			}
		}
		g.edges[i] = slices.Clone(edges)
	}
	return g
}

// embed returns the direction of each node in the kernel PCA space of k
// dimensions, as the unit rows of a matrix. A node that none of those components
// reaches gets a row of zeros.
//
// The points' Gram matrix repeats each node's row and column by its weight w, and
// so has the eigenvalues of √w K √w. Normalising also divides by √degree.
func (g *graph) embed(k int, normalised bool) (*mat.Dense, error) {
	scale := make([]float64, len(g.weight))
	for i, w := range g.weight {
		scale[i] = math.Sqrt(w)
		if normalised {
			scale[i] /= math.Sqrt(g.degree[i])
		}
	}
	values, vectors, err := topEigen(len(scale), k, func(dst, x *mat.Dense) {
		dst.Zero()
		for i, edges := range g.edges {
			row := dst.RawRowView(i)
			for _, e := range edges {
				floats.AddScaled(row, scale[i]*e.kernel*scale[e.to], x.RawRowView(e.to))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	directions := mat.NewDense(len(scale), k, nil)
	for i := range scale {
		row := directions.RawRowView(i)
		for c := range row {
			row[c] = math.Sqrt(max(0, values[c])) * vectors.At(i, c)
		}
		normalize(row)
	}
	return directions, nil
}

// topEigen returns, in descending order, at least the k largest eigenvalues of a
// positive semi-definite matrix of order n, and their vectors as columns. multiply
// sets dst to that matrix times x.
//
// It is subspace iteration, with a Chebyshev polynomial in place of a power. That
// copes with repeated eigenvalues, which well separated clusters give, and with
// the tiny gaps that long thin ones give.
func topEigen(n, k int, multiply func(dst, x *mat.Dense)) (values []float64, vectors *mat.Dense, err error) {
	width, rng := min(n, k+spareVectors), newRand()
	x, product, other := mat.NewDense(n, width, nil), mat.NewDense(n, width, nil), mat.NewDense(n, width, nil)
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	for round := 0; ; round++ {
		orthonormalize(x)
		multiply(product, x)
		var rotation *mat.Dense
		if values, rotation, err = rayleighRitz(x, product); err != nil {
			return nil, nil, err
		}
		other.Mul(x, rotation)
		x, other = other, x

		other.Mul(product, rotation)
		other.Apply(func(i, c int, v float64) float64 { return v - values[c]*x.At(i, c) }, other)
		worst := 0.0
		for c := range k {
			worst = max(worst, mat.Norm(other.ColView(c), 2))
		}
		if worst <= eigenTolerance*values[0] || round == maxRounds {
			return values, x, nil
		}

		// The polynomial stays within ±1 from 0 to the least value so far, and grows
		// fastest above it. The first values are too low to say how far it would grow.
		least := max(values[width-1], values[0]/maxGrowth)
		degree := min(maxDegree, max(1, int(math.Log(maxGrowth)/math.Acosh(2*values[0]/least-1+1e-9))))
		if round == 0 {
			degree = 1
		}
		other.Zero()
		for step := range degree { // T(j+1) = 2 t T(j) - T(j-1), with t = 2A/least - 1
			factor := float64(min(step+1, 2))
			multiply(product, x)
			before, now := other.RawMatrix().Data, x.RawMatrix().Data
			for i, v := range product.RawMatrix().Data {
				before[i] = factor*(2*v/least-now[i]) - before[i]
			}
			x, other = other, x
		}
	}
}

// rayleighRitz returns the eigenvalues of x'Ax in descending order, with their
// vectors as columns, given orthonormal columns x and the product Ax.
func rayleighRitz(x, product *mat.Dense) (values []float64, rotation *mat.Dense, err error) {
	var small mat.Dense
	small.Mul(x.T(), product)
	small.Scale(-1, &small) // gonum sorts upwards
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(small.RawMatrix().Rows, small.RawMatrix().Data), true) {
		return nil, nil, fault.New("kernel", "the eigenvalues did not converge; try another bandwidth")
	}
	values, rotation = eigen.Values(nil), new(mat.Dense)
	floats.Scale(-1, values)
	eigen.VectorsTo(rotation)
	return values, rotation, nil
}

// orthonormalize replaces x's columns by an orthonormal basis of their span.
func orthonormalize(x *mat.Dense) {
	raw := x.RawMatrix()
	tau, work := make([]float64, raw.Cols), make([]float64, 64*raw.Cols)
	lapack64.Geqrf(raw, tau, work, len(work))
	lapack64.Orgqr(raw, tau, work, len(work))
}

// normalize scales v to unit length, unless it is next to zero.
func normalize(v []float64) {
	if norm := floats.Norm(v, 2); norm > 1e-150 {
		floats.Scale(1/norm, v)
	}
}
