package vec

// Filter sets dst[n] to the sum over j of taps[j]*x[n+j], reading
// len(dst)+len(taps)-1 samples of x, which must not overlap dst.
//
// It is a FIR filter whose first tap meets the oldest sample; with a signal for
// taps it is a correlation. Every output is summed in the same order, so it
// does not depend on how many others are computed in the same call.
func Filter[T Sample](dst, x, taps []T) {
	if len(dst) == 0 || len(taps) == 0 {
		clear(dst)
		return
	}
	out, in, w := Floats(dst), Floats(x[:len(dst)+len(taps)-1:len(x)]), Floats(taps)
	switch iq := Width[T]() == 2; {
	case simd && iq:
		filterIQSIMD(out, in, w)
	case simd:
		filterRealSIMD(out, in, w)
	case iq:
		filterIQ(out, in, w)
	default:
		filterReal(out, in, w)
	}
}

// filterReal computes four outputs at a time, so that each sample and tap is
// loaded once for four products, and takes four taps a turn, so that the
// samples rotate through their registers with no moves.
func filterReal(dst, x, taps []float32) {
	for ; len(dst) >= 4; dst, x = dst[4:], x[4:] {
		var s0, s1, s2, s3 float32
		a, b, c := x[0], x[1], x[2]
		w, next := taps, x[3:]
		for ; len(w) >= 4 && len(next) >= 4; w, next = w[4:], next[4:] {
			t, d := w[0], next[0]
			s0, s1, s2, s3 = s0+t*a, s1+t*b, s2+t*c, s3+t*d
			t, a = w[1], next[1]
			s0, s1, s2, s3 = s0+t*b, s1+t*c, s2+t*d, s3+t*a
			t, b = w[2], next[2]
			s0, s1, s2, s3 = s0+t*c, s1+t*d, s2+t*a, s3+t*b
			t, c = w[3], next[3]
			s0, s1, s2, s3 = s0+t*d, s1+t*a, s2+t*b, s3+t*c
		}
		for j, t := range w {
			d := next[j]
			s0, s1, s2, s3 = s0+t*a, s1+t*b, s2+t*c, s3+t*d
			a, b, c = b, c, d
		}
		dst[0], dst[1], dst[2], dst[3] = s0, s1, s2, s3
	}
	for n := range dst {
		var s float32
		for j, v := range x[n:][:len(taps)] {
			s += taps[j] * v
		}
		dst[n] = s
	}
}

// filterIQ computes two outputs at a time. It spells out the products because
// the compiler multiplies complex64 values in float64.
func filterIQ(dst, x, taps []float32) {
	out, in, w := Samples[complex64](dst), Samples[complex64](x), Samples[complex64](taps)
	for n := 0; n < len(out); n += 2 {
		// An odd last output is paired with the one before it, if there is one.
		n = max(min(n, len(out)-2), 0)
		second := min(n+1, len(out)-1)
		var i0, q0, i1, q1 float32
		x0, x1 := in[n:][:len(w)], in[second:][:len(w)]
		for j, t := range w {
			ti, tq, a, b := real(t), imag(t), x0[j], x1[j]
			i0, q0 = i0+ti*real(a), q0+ti*imag(a)
			i1, q1 = i1+ti*real(b), q1+ti*imag(b)
			i0, q0 = i0-tq*imag(a), q0+tq*real(a)
			i1, q1 = i1-tq*imag(b), q1+tq*real(b)
		}
		out[n], out[second] = complex(i0, q0), complex(i1, q1)
	}
}
