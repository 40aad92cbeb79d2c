package synth

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A Match says how well an output follows its source.
type Match struct {
	// Residual is the share of the source that the output fails to explain,
	// after one delay and one gain, in dB.
	Residual float64
	Delay    int
	Gain     complex128
}

// Score compares output[from:to] with the source, at the best delay within
// reach either way. Delays that would fall outside the source are not tried.
func Score[T vec.Sample](sent, output []T, from, to, reach int) Match {
	y := centred(output[from:to])
	probe := min(len(y), 2000) // enough to find the delay
	lo, hi := max(from-reach, 0), min(to+reach, len(sent))
	s := centred(sent[lo:hi])
	at, peak := 0, -1.0
	for k := 0; k+len(y) <= len(s); k++ {
		if c := cmplx.Abs(inner(s[k:k+probe], y)); c > peak {
			at, peak = k, c
		}
	}
	x := centred(sent[lo+at:][:len(y)])
	xy, xx, yy := inner(x, y), real(inner(x, x)), real(inner(y, y))
	explained := real(xy*cmplx.Conj(xy)) / (xx*yy + math.SmallestNonzeroFloat64)
	return Match{Residual: 10 * math.Log10(max(1-explained, 1e-12)), Delay: from - lo - at, Gain: xy / complex(xx, 0)}
}

func centred[T vec.Sample](x []T) []complex128 {
	var sum complex128
	for _, v := range x {
		sum += vec.Complex(v)
	}
	out := make([]complex128, len(x))
	for i, v := range x {
		out[i] = vec.Complex(v) - sum/complex(float64(len(x)), 0)
	}
	return out
}

// inner returns the sum of conj(a) b over the length of a.
func inner(a, b []complex128) (sum complex128) {
	for i, v := range a {
		sum += cmplx.Conj(v) * b[i]
	}
	return sum
}
