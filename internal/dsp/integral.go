package dsp

// An Integral is the running sum of a series, which gives the series' mean over any
// stretch at a fixed cost. Value i covers the stretch from i to i+1, and the series is
// 0 beyond its ends.
type Integral []float64

// Integrate returns the integral of x, in the memory of dst if that is large enough.
func Integrate(dst Integral, x []float32) Integral {
	dst = Resize(dst, len(x)+1)
	sum := 0.0
	for i, v := range x {
		dst[i] = sum
		sum += float64(v)
	}
	dst[len(x)] = sum
	return dst
}

// At returns the sum of the series up to a place, which need not be whole.
func (s Integral) At(place float64) float64 {
	if !(place > 0) {
		return 0
	}
	if place >= float64(len(s)-1) {
		return s[len(s)-1]
	}
	i := int(place)
	return s[i] + (place-float64(i))*(s[i+1]-s[i])
}

// Mean returns the mean of the series from one place to a later one.
func (s Integral) Mean(from, to float64) float64 { return (s.At(to) - s.At(from)) / (to - from) }

// Smooth replaces each value of x by the sum of all its values, each weighted by
// keep to the power of its distance. That is an average with no delay.
func Smooth(x []complex64, keep float32) {
	for i := 1; i < len(x); i++ {
		x[i] += Scaled32(x[i-1], keep)
	}
	// The backward pass starts from what the forward one would have left beyond the end.
	for i := len(x) - 2; i >= 0; i-- {
		x[i] = Scaled32(x[i], 1-keep*keep) + Scaled32(x[i+1], keep)
	}
}
