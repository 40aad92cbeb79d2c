package channel

import (
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// Conjugate gradients stop when the gradient's power has fallen by this much,
// which takes white symbols a few steps. The limit is for line codes, whose
// weakest frequencies would gain only noise from more.
const regressionTolerance, regressionSteps = 1e-8, 40

// A regression models a signal as the sum of some sources, each through its own taps.
type regression struct {
	sources, conjugates [][]complex64
	taps                int
}

func newRegression(sources [][]complex64, taps int) regression {
	r := regression{sources: sources, taps: taps}
	for _, source := range sources {
		conjugate := slices.Clone(source)
		vec.Conjugate(conjugate, conjugate)
		r.conjugates = append(r.conjugates, conjugate)
	}
	return r
}

// solve returns the least-squares weights, source by source, and their model of x:
//
//	x[n] ≈ sum over i and j of weights[i·taps+j] · sources[i][n+j]
//
// It uses conjugate gradients on the normal equations (CGLS), so it gives no
// weight to what the sources leave open, as a repeating pattern does.
func (r regression) solve(x []complex64) (weights, model []complex64) {
	unknowns := len(r.sources) * r.taps
	weights, gradient, direction := make([]complex64, unknowns), make([]complex64, unknowns), make([]complex64, unknowns)
	residual, change, term := slices.Clone(x), make([]complex64, len(x)), make([]complex64, len(x))
	var first, last float64
	for step := range regressionSteps {
		for i, conjugate := range r.conjugates {
			vec.Filter(gradient[i*r.taps:][:r.taps], conjugate, residual)
		}
		power := vec.Dot(gradient, gradient)
		if step == 0 {
			first, last = power, power
		}
		if !(power > regressionTolerance*first) {
			break
		}
		vec.Mix(direction, power/last, gradient, 1)
		clear(change)
		for i, source := range r.sources {
			vec.Filter(term, source, direction[i*r.taps:][:r.taps])
			vec.Mix(change, 1, term, 1)
		}
		length := power / vec.Dot(change, change)
		vec.Mix(weights, 1, direction, length)
		vec.Mix(residual, 1, change, -length)
		last = power
	}
	vec.Mix(residual, -1, x, 1)
	return weights, residual
}
