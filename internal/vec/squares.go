package vec

import "math"

// Five squarings, with a constant added after each of the first four, make a polynomial of
// degree 32 that follows exp(-t) to 1e-6. It starts from z = max(1 - squaresSlope t, 0), and
// is then scaled to lie between 0 and 1. The constants are a minimax fit.
const squaresSlope = 0.07000222

// squaresConstants is read by the assembly too, by position.
var squaresConstants = [...]float32{0.48688549, 2.61970293, -7.21643813, -0.45364411}

// The polynomial at the two ends of z.
var squaresLow, squaresHigh = squares[float64](0), squares[float64](1)

func squares[F float32 | float64](z F) F {
	for _, c := range squaresConstants {
		z = z*z + F(c)
	}
	return z * z
}

// PlainGaussSum is [GaussSum] for n pairs of real or I/Q points whose weights are all 1, and
// is nearly twice as fast. Each kernel value is within 4e-6 of the truth. It reports
// false, and sums nothing, if GaussSum is the better choice on this processor or at this scale.
func PlainGaussSum(x [][]float32, at, lag, n int, scale float32) (sum float64, ok bool) {
	// Within these scales, the square of a distance that matters is a normal float32.
	if !simd || len(x) > 2 || n == 0 || n%gaussStep != 0 || !(scale > 1e-9 && scale < 1e9) {
		return 0, false
	}
	// A real point is taken as I and as Q, which doubles its squared distance.
	i, q := x[0], x[len(x)-1]
	i, q = i[:len(i):len(i)], q[:len(q):len(q)]
	slope := squaresSlope * math.Ln2 * float64(scale) * float64(scale) * float64(len(x)) / 2
	sum = float64(squaresSumSIMD(i[at:at+n], i[at-lag:at-lag+n], q[at:at+n], q[at-lag:at-lag+n], float32(slope)))
	return (sum - float64(n)*squaresLow) / (squaresHigh - squaresLow), true
}

// squaresSum adds up the polynomial over the pairs of the points (i, q) and (i0, q0).
func squaresSum(i, i0, q, q0 []float32, slope float32) float32 {
	var sum float64
	for k := range i {
		u, v := i[k]-i0[k], q[k]-q0[k]
		z := 1 - slope*(u*u+v*v)
		if !(z > 0) {
			z = 0
		}
		sum += float64(squares(z))
	}
	return float32(sum)
}
