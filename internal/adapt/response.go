package adapt

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A PulseResponse is the mean shape of a sparse output around its impulses: the
// sum of |y[n]|² conj(y[n]) y[n+m], for a few lags m on each side.
type PulseResponse[T Sample] struct {
	n    *Newton[T] // whose scratch memory it uses
	sums [2*predictorLags + 1]T
	part [2*predictorLags + 1]T
}

// NewPulseResponse returns a response that has seen nothing.
func NewPulseResponse[T Sample](n *Newton[T]) *PulseResponse[T] { return &PulseResponse[T]{n: n} }

// Reset forgets every block.
func (r *PulseResponse[T]) Reset() { clear(r.sums[:]) }

// Add takes a block of outputs.
func (r *PulseResponse[T]) Add(y []T) {
	cubes := r.n.phi[:len(y)-2*predictorLags]
	for n := range cubes {
		z := vec.Complex(y[predictorLags+n])
		cubes[n] = vec.From[T](cmplx.Conj(z) * complex(vec.Power(z), 0))
	}
	vec.Filter(r.part[:], y, cubes)
	vec.Mix(r.sums[:], 1-1.0/responseMemory, r.part[:], 1)
}

// Asymmetry returns the power by which the two sides of the response differ, over that of its
// peak. Noise leaves the best filter's impulses blurred, but evenly, while an echo is on one side.
func (r *PulseResponse[T]) Asymmetry() (power float64) {
	for m := 1; m <= predictorLags; m++ {
		power += vec.Power(vec.Complex(r.sums[predictorLags+m]) - cmplx.Conj(vec.Complex(r.sums[predictorLags-m])))
	}
	return power / (vec.Power(vec.Complex(r.sums[predictorLags])) + 1e-30)
}
