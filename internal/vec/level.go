package vec

import (
	"math"
	"runtime"
)

// vectors returns how many of n values the assembly takes, eight at a time. The
// plain Go twin takes the rest.
func vectors(n int) int {
	if !simd {
		return 0
	}
	return n &^ 7
}

// flushesDenormals reports whether the assembly takes values under 1.2e-38 for 0, unlike its twins.
func flushesDenormals() bool { return runtime.GOARCH == "arm" && simd }

// Normalize sets dst to (x - offset) * gain and returns the largest magnitude
// of any of its values, which is NaN if any of them is. dst may be x.
func Normalize[T Sample](dst, x []T, offset T, gain float32) (peak float32) {
	in := Floats(x)
	out := Floats(dst[:len(x):len(dst)])
	z := Complex(offset)
	even, odd := float32(real(z)), float32(imag(z))
	if Width[T]() == 1 {
		odd = even
	}
	var bits uint32
	n := vectors(len(in))
	if n > 0 {
		bits = normalizeSIMD(out[:n], in[:n], even, odd, gain)
	}
	if rest := in[n:]; len(rest) > 0 && flushesDenormals() {
		// The gain may make a denormal matter, so the last values must be treated like the others.
		var last [8]float32
		for i := range last {
			last[i] = rest[i%len(rest)]
		}
		bits = max(bits, normalizeSIMD(last[:], last[:], even, odd, gain))
		n += copy(out[n:], last[:])
	}
	return math.Float32frombits(max(bits, normalize(out[n:], in[n:], even, odd, gain)))
}

// normalize returns the peak as a bit pattern. Without their signs, floats
// order as their bits do, and NaN comes last.
func normalize(dst, x []float32, even, odd, gain float32) (peak uint32) {
	dst = dst[:len(x)]
	for i, v := range x {
		v = (v - even) * gain
		dst[i] = v
		peak = max(peak, math.Float32bits(v)&^(1<<31))
		even, odd = odd, even
	}
	return peak
}

// Moments returns the sum of x, the sum of its squared magnitudes, and the
// largest square of any one value, I or Q.
func Moments[T Sample](x []T) (sum complex128, energy, peak float64) {
	in := Floats(x)
	var m moments
	if n := vectors(len(in)); n > 0 {
		momentsSIMD(&m, in[:n])
		in = in[n:]
	}
	m.add(in)
	if Width[T]() == 1 {
		m.even, m.odd = m.even+m.odd, 0
	}
	return complex(float64(m.even), float64(m.odd)), float64(m.energy), float64(m.peak)
}

// moments is laid out as the assembly expects.
type moments struct{ even, odd, energy, peak float32 }

func (m *moments) add(x []float32) {
	even, odd, energy, peak := m.even, m.odd, m.energy, m.peak
	for _, v := range x {
		even, odd = odd, even+v
		energy += v * v
		if v*v > peak {
			peak = v * v
		}
	}
	if len(x)%2 == 1 {
		even, odd = odd, even
	}
	*m = moments{even, odd, energy, peak}
}
