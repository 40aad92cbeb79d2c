package dsp

import (
	"math"
	"math/bits"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// Phasor returns the point on the unit circle at an angle in turns.
func Phasor(turns float64) complex128 {
	sin, cos := math.Sincos(2 * math.Pi * (turns - math.Floor(turns)))
	return complex(cos, sin)
}

// Turns returns the angle of z in turns, from -½ to ½.
func Turns(z complex128) float64 { return math.Atan2(imag(z), real(z)) / (2 * math.Pi) }

// Wrap returns the alias of a frequency or a phase that lies from -½ to ½.
func Wrap(f float64) float64 { return f - math.Round(f) }

// Scaled returns z times a real number, with half the work of a complex product.
func Scaled(z complex128, a float64) complex128 { return complex(a*real(z), a*imag(z)) }

// Scaled32 is [Scaled] for a sample.
func Scaled32(z complex64, a float32) complex64 { return complex(a*real(z), a*imag(z)) }

// Power returns |z|².
func Power(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }

// Conj returns the complex conjugate of z.
func Conj(z complex64) complex64 { return complex(real(z), -imag(z)) }

// Lagged returns the sum of each sample of x times the conjugate of the one that is lag before it.
func Lagged(x []complex64, lag int) (sum complex64) {
	for i, v := range x[lag:] {
		sum += vec.Times(v, Conj(x[i]))
	}
	return sum
}

// SplitError returns the energy of the errors between symbols and the decisions on them, along
// each decision's radius and across it. A ring that spins has only the second. No decision may be 0.
func SplitError(symbols, decisions []complex64) (along, across float64) {
	for i, point := range decisions {
		e := vec.Times(symbols[i]-point, Conj(point))
		weight := 1 / Power(point)
		along += float64(weight * real(e) * real(e))
		across += float64(weight * imag(e) * imag(e))
	}
	return along, across
}

// Sinc returns sin(πx)/(πx).
func Sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// RaisedCosine returns the raised-cosine pulse at t symbols from its peak.
func RaisedCosine(t, rollOff float64) float64 {
	return Sinc(t) * math.Pi / 4 * (Sinc(rollOff*t+0.5) + Sinc(rollOff*t-0.5))
}

// FloorPow2 returns the largest power of two that is at most x, from 1 to 2³⁰.
func FloorPow2(x float64) int { return 1 << (bits.Len(uint(min(max(x, 1), 1<<30))) - 1) }

// CeilPow2 returns the least power of two that is at least n.
func CeilPow2(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// Resize returns a slice of length n with unspecified contents. It reuses the
// memory of x if that is large enough.
func Resize[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

// NoiseThreshold returns the ratio to their mean that the largest of n exponential
// values, such as the bins of a periodogram of noise, exceeds with a given probability.
func NoiseThreshold(n int, probability float64) float64 { return math.Log(float64(n) / probability) }

// Median returns the value that sorting x would leave at len(x)/2. It reorders x.
func Median[F float32 | float64](x []F) F { return Select(x, len(x)/2) }

// Select returns the value that sorting x would leave at an index. It reorders x so
// that no greater value comes before that index and no lesser one after it, and takes
// time in proportion to the length (Hoare's selection).
func Select[F float32 | float64](x []F, index int) F {
	for low, high := 0, len(x)-1; low < high; {
		pivot, i, j := x[index], low, high
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for pivot < x[j] {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i++
				j--
			}
		}
		if j < index {
			low = i
		}
		if index < i {
			high = j
		}
	}
	return x[index]
}

// A Band is a range of frequencies.
type Band struct{ Low, High float64 }

// Holds reports whether a frequency is within b, edges included.
func (b Band) Holds(f float64) bool { return f >= b.Low && f <= b.High }

// Middle returns the frequency halfway between the edges.
func (b Band) Middle() float64 { return (b.Low + b.High) / 2 }

// Times returns b with both edges multiplied by a positive factor.
func (b Band) Times(factor float64) Band { return Band{b.Low * factor, b.High * factor} }
