package vec

import "unsafe"

// Complex widens a sample; a real one gets no imaginary part.
func Complex[T Sample](v T) complex128 {
	if Width[T]() == 1 {
		return complex(float64(*(*float32)(unsafe.Pointer(&v))), 0)
	}
	return complex128(*(*complex64)(unsafe.Pointer(&v)))
}

// From is the inverse of [Complex]. For a real T it drops the imaginary part.
func From[T Sample](z complex128) T {
	v := complex64(z)
	return *(*T)(unsafe.Pointer(&v))
}

// Conjugate sets dst to the complex conjugate of x. dst may be x.
func Conjugate[T Sample](dst, x []T) {
	if Width[T]() == 1 {
		copy(dst[:len(x):len(dst)], x)
		return
	}
	for in, out := Floats(x), Floats(dst); len(in) > 0; {
		n := min(len(in), len(signs))
		Multiply(out, in[:n], signs[:])
		in, out = in[n:], out[n:]
	}
}

// signs is 1, -1, 1, -1 and so on.
var signs = func() (s [128]float32) {
	for i := range s {
		s[i] = float32(1 - 2*(i%2))
	}
	return s
}()

// Scale multiplies x by gain, in place.
func Scale[T Sample](x []T, gain float64) { Normalize(x, x, 0, float32(gain)) }

// Mix sets dst to a*dst + b*x.
func Mix[T Sample](dst []T, a float64, x []T, b float64) {
	in := Floats(x)
	out := Floats(dst[:len(x):len(dst)])
	n := vectors(len(in))
	if n > 0 {
		mixSIMD(out[:n], in[:n], float32(a), float32(b))
	}
	if n < len(in) {
		mix(out[n:], in[n:], float32(a), float32(b))
	}
}

func mix(dst, x []float32, a, b float32) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = a*dst[i] + b*v
	}
}

// Multiply sets dst to a times b, value by value.
func Multiply(dst, a, b []float32) {
	dst, b = dst[:len(a):len(dst)], b[:len(a):len(b)]
	n := vectors(len(a))
	if n > 0 {
		multiplySIMD(dst[:n], a[:n], b[:n])
	}
	multiply(dst[n:], a[n:], b[n:])
}

func multiply(dst, a, b []float32) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] = v * b[i]
	}
}

// Dot returns the real part of the inner product of a and b, over the length of a.
func Dot[T Sample](a, b []T) float64 {
	x, y := Floats(a), Floats(b[:len(a):len(b)])
	var sum float32
	n := vectors(len(x))
	if n > 0 {
		sum = dotSIMD(x[:n], y[:n])
	}
	if n < len(x) {
		sum += dot(x[n:], y[n:])
	}
	return float64(sum)
}

func dot(x, y []float32) float32 {
	var s0, s1 float32
	for ; len(x) >= 2 && len(y) >= 2; x, y = x[2:], y[2:] {
		s0, s1 = s0+x[0]*y[0], s1+x[1]*y[1]
	}
	if len(x) == 1 {
		s0 += x[0] * y[0]
	}
	return s0 + s1
}
