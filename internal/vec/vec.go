// Package vec holds the inner loops: AVX2 with FMA on amd64, chosen at run
// time; NEON on arm64; NEON on 32-bit ARM, chosen at run time and generated from
// the sources in neon/; and a plain Go twin of each, which every other processor
// and the build tag noasm use.
//
// The assembly checks nothing, so each wrapper slices its arguments to the
// lengths it needs, and panics if one is short. The versions add in different
// orders, and so agree to rounding, not to the bit. The NEON of 32-bit ARM also
// takes denormals for 0.
package vec

import "unsafe"

// Sample is a real or an I/Q sample.
type Sample interface{ float32 | complex64 }

// Width returns the number of float32 values in a T: 1, or 2 for I/Q.
func Width[T Sample]() int {
	var v T
	return int(unsafe.Sizeof(v)) / 4
}

// Floats views samples as their float32 values, I before Q, without copying.
func Floats[T Sample](x []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*Width[T]())
}

// Samples is the inverse of [Floats]. It ignores an I that has no Q.
func Samples[T Sample](x []float32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/Width[T]())
}

// Power returns |z|².
func Power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Times returns a*b, which the compiler would work out in float64.
func Times(a, b complex64) complex64 { return complex(times(a, b)) }

// Vectorized reports whether the assembly is in use.
func Vectorized() bool { return simd }

// Clamp limits v to the range from lo to hi. It is quicker than min and max, which mind NaN and -0.
func Clamp[F float32 | float64](v, lo, hi F) F {
	if v < lo {
		return lo
	}
	if v > hi {
		return hi
	}
	return v
}
