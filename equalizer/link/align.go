package link

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// align finds known symbols in x, which has reach more on each side. It returns how far
// from the middle they are, and which of the turns of a symmetry brings x to them. If
// they are not there, that is no lag and no turn. A preamble matches in many ways, and
// then the least lag and the usual turn win.
func align(known, x []complex64, reach int, usual complex64, symmetry int) (lag int, turn complex64, matched bool) {
	turn = 1
	best, energy := minMatch, vec.Dot(known, known)
	for at := range 2*reach + 1 {
		sum := correlation(known, x[at:])
		nearest := dsp.Phasor(math.Round(dsp.Turns(sum)*float64(symmetry)) / float64(symmetry))
		match := math.Sqrt(vec.Power(sum)/(energy*vec.Dot(x[at:][:len(known)], x[at:])+tiny)) - lagCost*math.Abs(float64(at-reach))
		if vec.Power(nearest-complex128(usual)) < 0.1 {
			match += 2 * lagCost
		}
		if match > best {
			best, lag, turn, matched = match, at-reach, complex64(nearest), true
		}
	}
	return lag, turn, matched
}

// agree reports whether x times a turn is near the known symbols, which have unit power, in every part.
func agree(known, x []complex64, turn complex64) bool {
	var distance float32 // squared, and averaged over the last few symbols
	for i, v := range known {
		distance += (dsp.Power(v-vec.Times(x[i], turn)) - distance) / agreementMemory
		if distance > maxDisagreement {
			return false
		}
	}
	return true
}

// correlation returns the sum of a times the conjugate of b, over the length of a.
func correlation(a, b []complex64) complex128 {
	var sum complex64
	for i, v := range a {
		sum += vec.Times(v, dsp.Conj(b[i]))
	}
	return complex128(sum)
}

// centre shifts x so that, times a turn, it has the mean of the known symbols.
func centre(x, known []complex64, turn complex64) {
	have, _, _ := vec.Moments(x)
	want, _, _ := vec.Moments(known)
	offset := dsp.Scaled(have-want*complex128(dsp.Conj(turn)), 1/float64(len(x)))
	vec.Normalize(x, x, complex64(offset), 1)
}
