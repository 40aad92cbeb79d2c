package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A Preconditioner solves with R, the covariance of the samples that the taps
// multiply. Stepping along R⁻¹g in place of the gradient g makes learning as
// fast through a deep notch as through a flat channel.
type Preconditioner[T Sample] interface {
	// Reset forgets every block.
	Reset()
	// Add averages in a block, for a window at at, with a weight of at least rate.
	// It does nothing while a factorization is under way.
	Add(b Block[T], at int, rate float64)
	// Factorize readies the other methods for the blocks so far. It reports false if
	// the meter's credit ran out first, and must then be called again before they are.
	Factorize() bool
	// Solve sets d to R⁻¹g.
	Solve(d, g []T)
	// Innovation returns the power of a sample that the others do not predict.
	Innovation() float64
}

// NewPreconditioner returns the cheapest one that suits a regressor. A link's
// samples are cyclostationary, and a Toeplitz R overstates the directions in which
// their aliases cancel, so that steps would hardly move along those.
func NewPreconditioner[T Sample](r *Regressor[T]) Preconditioner[T] {
	if r.Rows == 1 && r.Feedback == 0 && (r.Stride == 1 || r.Taps > maxExactTaps) {
		return newToeplitz(r)
	}
	return newCholesky(r)
}

// Newton finds the Newton step of the entropy over one or more blocks. The
// length of a step d is dᴴR d, the power of the change that it makes in the output.
type Newton[T Sample] struct {
	*Regressor[T]
	// Step is d, and Gradient is R d.
	Step, Gradient []T

	phi, padded []T
	sum, scale  []T // of φ conj(x), and of y conj(x)
	phiY, yY    float64
	outputs     float64
	held        int // the last taps, which do not move
}

// NewNewton returns scratch memory for steps with a regressor.
func NewNewton[T Sample](r *Regressor[T]) *Newton[T] {
	taps := func() []T { return make([]T, r.Len()) }
	return &Newton[T]{Regressor: r, Step: taps(), Gradient: taps(), sum: taps(), scale: taps(), phi: make([]T, r.Outputs), padded: make([]T, 2*r.Taps)}
}

// Begin starts a new gradient.
func (n *Newton[T]) Begin() {
	clear(n.sum)
	clear(n.scale)
	n.phiY, n.yY, n.outputs = 0, 0, 0
}

// Add adds the entropy's gradient on a block, whose outputs y came from a window at at.
func (n *Newton[T]) Add(e *Entropy[T], y []T, b Block[T], at int) {
	e.Score(n.phi, y)
	n.phiY, n.yY, n.outputs = n.phiY+vec.Dot(n.phi, y), n.yY+vec.Dot(y, y), n.outputs+float64(len(y))
	n.Correlate(n.Step, n.phi, b, at, 0)
	vec.Mix(n.sum, 1, n.Step, 1)
	n.Correlate(n.Step, y, b, at, 0)
	vec.Mix(n.scale, 1, n.Step, 1)
}

// Solve finds the step for a score of the given mean slope, and returns its length:
//
//	d = R⁻¹ mean((φ - βy) conj(x)) / slope
//
// βy is the gradient of log var(y), and β leaves the sum blind to the output's scale.
func (n *Newton[T]) Solve(p Preconditioner[T], slope float64) float64 {
	beta, mean := n.phiY/n.yY, 1/(n.outputs*slope)
	copy(n.Gradient, n.sum)
	vec.Mix(n.Gradient, mean, n.scale, -beta*mean)
	free := n.Len() - n.held
	p.Solve(n.Step[:free], n.Gradient[:free])
	clear(n.Step[free:])
	return vec.Dot(n.Step, n.Gradient)
}

// Move takes a share of the step, or less if that would be too far, and returns
// the share taken. The step is uncorrelated with the output, so their powers
// add, and the taps are scaled back by as much.
func (n *Newton[T]) Move(f Filter[T], length, gain float64) float64 {
	gain = min(gain, longestStep/math.Sqrt(length))
	shrink := 1 / math.Sqrt(1+gain*gain*length)
	vec.Mix(f.W, shrink, n.Step, -gain*shrink)
	return gain
}

// Correct takes a share of the least-squares step for the errors e of a block.
func (n *Newton[T]) Correct(f Filter[T], e []T, b Block[T], p Preconditioner[T], gain float64) {
	n.Correlate(n.Gradient, e, b, f.At, 0)
	p.Solve(n.Step, n.Gradient)
	if Usable(vec.Dot(n.Step, n.Gradient)) {
		vec.Mix(f.W, 1, n.Step, -gain/float64(len(e)))
	}
}
