package envelope

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A med is Wiggins' minimum entropy deconvolution of an analytic signal: the
// filter whose output has the greatest kurtosis, by the fixed-point iteration
//
//	w = R⁻¹ mean(|y|² y conj(x))
//
// Every segment starts from no filter, so a stray knock misleads only its own.
type med struct {
	taps     [medTaps]complex64
	cholesky [medTaps][medTaps]complex128 // of R, lower triangle
	factored bool
	score    []complex64
}

// start prepares to learn from x, beginning with no filter.
func (m *med) start(x []complex64) {
	clear(m.taps[:])
	m.taps[medTaps/2] = 1
	m.factored = m.factor(x)
}

// learn does one iteration on x, whose first n samples hold the tapered segment.
// It uses their middle half, where the taper leaves the weight.
func (m *med) learn(x []complex64, n int) {
	if m.factored {
		m.step(x[n/4:][:n/2+medTaps-1])
	}
}

// filter sets y to the filtered x.
func (m *med) filter(y, x []complex64) {
	outputs := len(x) - medTaps + 1
	vec.Filter(y[:outputs], x, m.taps[:])
	clear(y[outputs:])
}

// factor finds the Cholesky factor of the autocorrelation matrix of x, and
// reports whether there is one.
func (m *med) factor(x []complex64) bool {
	var r [medTaps]complex64
	conjugate := m.score[:len(x)-medTaps+1]
	vec.Conjugate(conjugate, x[:len(conjugate)])
	vec.Filter(r[:], x, conjugate)
	r[0] = complex(real(r[0])*(1+medLoading), 0)

	l := &m.cholesky
	for i := range l {
		for j := range i + 1 {
			sum := cmplx.Conj(complex128(r[i-j]))
			for k := range j {
				sum -= l[i][k] * cmplx.Conj(l[j][k])
			}
			switch {
			case j < i:
				l[i][j] = sum / l[j][j]
			case real(sum) > 0:
				l[i][i] = complex(math.Sqrt(real(sum)), 0)
			default:
				return false
			}
		}
	}
	return true
}

// step does one iteration. The score's |y|² is capped as the envelope is.
func (m *med) step(x []complex64) {
	y := m.score[:len(x)-medTaps+1]
	vec.Filter(y, x, m.taps[:])
	energy := vec.Dot(y, y)
	if !(energy > 0) {
		return
	}
	scale := float32(float64(len(y)) / energy)
	for i, v := range y {
		weight := scale * dsp.Power(v)
		if weight > knockLimit {
			weight = knockLimit * knockLimit / weight
		}
		y[i] = complex(weight*real(v), -weight*imag(v))
	}
	var correlation [medTaps]complex64
	vec.Filter(correlation[:], x, y)
	m.solve(&correlation)
}

// solve sets the taps to R⁻¹ times the conjugate of c, scaled to unit norm.
func (m *med) solve(c *[medTaps]complex64) {
	var w [medTaps]complex128
	l := &m.cholesky
	for i := range w {
		w[i] = cmplx.Conj(complex128(c[i]))
		for k := range i {
			w[i] -= l[i][k] * w[k]
		}
		w[i] /= l[i][i]
	}
	var norm float64
	for i := medTaps - 1; i >= 0; i-- {
		for k := i + 1; k < medTaps; k++ {
			w[i] -= cmplx.Conj(l[k][i]) * w[k]
		}
		w[i] /= l[i][i]
		norm += vec.Power(w[i])
	}
	if !positive(norm) {
		return
	}
	for i, v := range w {
		m.taps[i] = complex64(v * complex(1/math.Sqrt(norm), 0))
	}
}
