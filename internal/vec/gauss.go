package vec

import "math"

// GaussScale returns the scale that gives [GaussSum] the kernel exp(-d²/2h²).
func GaussScale(h float64) float32 {
	return float32(math.Sqrt(math.Log2E/2) / h)
}

// GaussSum returns the weighted sum of a Gaussian kernel over the pairs of
// points that lie lag apart, from point number at on. Each slice of x holds one
// coordinate, so the sum is
//
//	sum_i weights[i] 2^-(scale² sum_d (x[d][at+i] - x[d][at+i-lag])²)
//
// Equal points give exactly 1. A pair whose difference is NaN or infinite gives
// at most 2^-64, whatever the scale, so a scale of 0 counts the finite pairs.
//
// For points of d coordinates, each kernel value is within 4e-7 + 2e-8 d of the
// truth. Adding up 1,024 of them costs at most another 2e-6 of their sum.
func GaussSum(x [][]float32, at, lag int, weights []float32, scale float32) float64 {
	n := len(weights)
	for _, coordinate := range x {
		coordinate = coordinate[:len(coordinate):len(coordinate)]
		_, _ = coordinate[at:][:n], coordinate[at-lag:][:n]
	}
	_ = x[0]

	var sum float64
	if bulk := n &^ (gaussStep - 1); simd && bulk > 0 {
		sum = float64(gaussSumSIMD(x, at, lag, weights[:bulk], scale))
		if bulk == n {
			return sum
		}
		at, weights = at+bulk, weights[bulk:]
	}
	return sum + gaussSumGo(x, at, lag, weights, scale)
}

// gaussStep is the number of pairs that the assembly's count is a multiple of.
const gaussStep = 32

// The assembly splits t into an integer, which goes into the exponent bits, and
// a fraction, which goes through a polynomial of degree 5. Without vectors, a
// table of 2^-t and a quadratic between its entries take fewer instructions.
const (
	gaussTableSteps = 64                   // entries for each unit of t
	gaussTableLen   = 32 * gaussTableSteps // beyond the table, 2^-t counts as 0

	// The minimax quadratic for 2^(-f/64) on [0, 1] that is exact at 0.
	gaussC1, gaussC2 = -0.0108303335, 5.83549372e-05
)

var gaussTable = func() (table [gaussTableLen]float32) {
	value, ratio := 1.0, math.Exp2(-1.0/gaussTableSteps)
	for i := range table {
		table[i] = float32(value)
		value *= ratio
	}
	return table
}()

// gaussKernel returns 2^-t for t >= 0, and 0 for NaN.
func gaussKernel(t float32) float32 {
	t *= gaussTableSteps
	if t < gaussTableLen {
		i := int32(t)
		f := t - float32(i)
		return gaussTable[i&(gaussTableLen-1)] * (1 + f*(gaussC1+f*gaussC2))
	}
	return 0
}

// gaussSumGo has a loop each for real samples, I/Q samples and longer vectors.
func gaussSumGo(x [][]float32, at, lag int, weights []float32, scale float32) (sum float64) {
	n := len(weights)
	a, b := x[0][at:][:n], x[0][at-lag:][:n]
	switch len(x) {
	case 1:
		for i, w := range weights {
			u := (a[i] - b[i]) * scale
			sum += float64(w * gaussKernel(u*u))
		}
	case 2:
		c, d := x[1][at:][:n], x[1][at-lag:][:n]
		for i, w := range weights {
			u, v := (a[i]-b[i])*scale, (c[i]-d[i])*scale
			sum += float64(w * gaussKernel(u*u+v*v))
		}
	default:
		for i, w := range weights {
			var t float32
			for _, coordinate := range x {
				u := (coordinate[at+i] - coordinate[at+i-lag]) * scale
				t += u * u
			}
			sum += float64(w * gaussKernel(t))
		}
	}
	return sum
}
