package link

import "math"

// tiny keeps a divisor above 0.
const tiny = 1e-30

// scaled returns z times a real number, with half the work of a complex product.
func scaled(z complex128, a float64) complex128 { return complex(a*real(z), a*imag(z)) }

// clamp limits x to most either side of 0.
func clamp(x, most float64) float64 { return min(max(x, -most), most) }

// phasor returns the point so many turns round the unit circle.
func phasor(turns float64) complex128 {
	sin, cos := math.Sincos(2 * math.Pi * (turns - math.Floor(turns)))
	return complex(cos, sin)
}

// turns is the inverse of phasor, from -½ to ½.
func turns(z complex128) float64 { return math.Atan2(imag(z), real(z)) / (2 * math.Pi) }
