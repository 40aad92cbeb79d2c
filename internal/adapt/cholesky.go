package adapt

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Cholesky is the [Preconditioner] for any regressor. It holds the sample
// covariance itself, as the covariance method of linear prediction does, and
// its factors R = L Lᴴ. Factorizing costs the cube of the number of taps.
type Cholesky[T Sample] struct {
	*Regressor[T]
	r, latest []T       // row k holds the mean, and the last block's sum, of x_k conj(x_j), for j up to k
	factors   []T       // conj(L) below the diagonal and its adjoint above, by rows
	inverse   []float64 // of their diagonal
	slowness  int       // factor on its work, if the matrices are too large for a cache
	blocks    int
	column    int // the next to factorize, while a factorization is under way, and otherwise 0

	earlier           []int // the tap that meets each tap's samples one output later, or -1
	first, last, work []T
	sequence          []T
}

// newCholesky returns a preconditioner for a regressor.
func newCholesky[T Sample](r *Regressor[T]) *Cholesky[T] {
	n := r.Len()
	c := &Cholesky[T]{
		Regressor: r, r: make([]T, n*n), latest: make([]T, n*n), factors: make([]T, n*n),
		inverse: make([]float64, n), earlier: make([]int, n),
		first: make([]T, n), last: make([]T, n), work: make([]T, n), sequence: make([]T, r.Outputs),
	}
	c.slowness = min(1+n*n*vec.Width[T]()/cachedValues, maxSlowness)
	for _, matrix := range [...][]T{c.r, c.latest, c.factors} {
		clear(matrix) // so that the system maps its pages now, and not in a real-time call
	}
	for j := range c.earlier {
		place, stride := j%r.Taps, r.Stride
		if past := j - r.Rows*r.Taps; past >= 0 {
			place, stride = past, 1
		}
		c.earlier[j] = j - stride
		if place < stride {
			c.earlier[j] = -1
		}
	}
	return c
}

// Reset forgets every block.
func (c *Cholesky[T]) Reset() { c.blocks, c.column = 0, 0 }

// Add averages in a block. Only the first taps of each row are correlated with
// the rest: each further sum is its neighbour's, less one product and plus another.
func (c *Cholesky[T]) Add(b Block[T], at int, rate float64) {
	if c.column > 0 {
		return
	}
	n := c.Len()
	c.Spend(c.slowness * n * n * scalarWork)
	for k := range n {
		x, stride := c.samples(b, at, k)
		c.first[k], c.last[k] = x[0], x[(c.Outputs-1)*stride]
		if c.earlier[k] >= 0 {
			continue
		}
		for i := range c.sequence {
			c.sequence[i] = x[i*stride]
		}
		c.Correlate(c.latest[k*n:][:n], c.sequence, b, at, 0)
		for j := k + 1; j < n; j++ {
			c.latest[j*n+k] = vec.From[T](cmplx.Conj(vec.Complex(c.latest[k*n+j])))
		}
	}
	for k, pk := range c.earlier {
		if pk < 0 {
			continue
		}
		gained, lost := vec.Complex(c.last[k]), vec.Complex(c.first[pk])
		for j, pj := range c.earlier[:k+1] {
			if pj >= 0 {
				change := gained*cmplx.Conj(vec.Complex(c.last[j])) - lost*cmplx.Conj(vec.Complex(c.first[pj]))
				c.latest[k*n+j] = c.latest[pk*n+pj] + vec.From[T](change)
			}
		}
	}
	if b.Symbols != nil {
		c.centre(b, at)
	}
	c.blocks = min(c.blocks+1, math.MaxInt32-1)
	rate = max(rate, 1/float64(c.blocks))
	vec.Mix(c.r, 1-rate, c.latest, rate/float64(c.Outputs))
}

// centre takes the block's means out of its sums, as a [Regression] does out of its
// errors. Otherwise an offset would pass for signal, and the step fall short of it.
func (c *Cholesky[T]) centre(b Block[T], at int) {
	for i := range c.sequence {
		c.sequence[i] = 1
	}
	c.Correlate(c.work, c.sequence, b, at, 0)
	for k, sum := range c.work {
		AddScaled(c.latest[k*c.Len():], -cmplx.Conj(vec.Complex(sum))/complex(float64(c.Outputs), 0), c.work[:k+1])
	}
}

// Factorize finds the factors, a column at a time. The loading is that of a row of unit power, so a
// dead or a duplicated row leaves R positive definite.
func (c *Cholesky[T]) Factorize() bool {
	n := c.Len()
	for j := c.column; j < n; j++ {
		if !c.HasCredit() && j > 0 {
			c.column = j
			return false
		}
		row := c.factors[j*n:][:j]
		for k, v := range row {
			c.turn(k, v)
		}
		own := real(vec.Complex(c.r[j*n+j]))
		least := loading * max(own, 1)
		c.inverse[j] = 1 / math.Sqrt(max(own+least-vec.Dot(row, row), least))
		for k := j + 1; k < n; k++ {
			v := dsp.Scaled(vec.Complex(c.r[k*n+j])-c.inner(c.factors[k*n:], row, 0), c.inverse[j])
			c.factors[k*n+j], c.factors[j*n+k] = vec.From[T](v), vec.From[T](cmplx.Conj(v))
		}
	}
	c.column = 0
	return true
}

// turn records j times the k-th value of a vector, for inner.
func (c *Cholesky[T]) turn(k int, v T) {
	z := vec.Complex(v)
	c.work[k] = vec.From[T](complex(-imag(z), real(z)))
}

// inner returns the sum of a conj(b), over the length of b, as two real inner products.
// b is a vector's values from the first-th on, which turn has recorded.
func (c *Cholesky[T]) inner(a, b []T, first int) complex128 {
	c.Spend(vec.Width[T]() * (callWork + c.slowness*dotWork*vec.Width[T]()*len(b)))
	a = a[:len(b)]
	if vec.Width[T]() == 1 {
		return complex(vec.Dot(a, b), 0)
	}
	return complex(vec.Dot(a, b), vec.Dot(a, c.work[first:][:len(b)]))
}

// Solve sets d to R⁻¹g, by forward and back substitution. If they are short, R is
// that of the first taps alone.
func (c *Cholesky[T]) Solve(d, g []T) {
	n := c.Len()
	set := func(k int, rhs T, known complex128) {
		d[k] = vec.From[T](dsp.Scaled(vec.Complex(rhs)-cmplx.Conj(known), c.inverse[k]))
		c.turn(k, d[k])
	}
	for k := range d {
		set(k, g[k], c.inner(c.factors[k*n:], d[:k], 0))
	}
	for k := len(d) - 1; k >= 0; k-- {
		set(k, d[k], c.inner(c.factors[k*n+k+1:], d[k+1:], k+1))
	}
}

// Innovation returns what is new in the first row's newest sample.
func (c *Cholesky[T]) Innovation() float64 { return 1 / (c.inverse[c.Taps-1] * c.inverse[c.Taps-1]) }
