package vec

// Correlate is [Filter] for few outputs of many taps, such as the first lags of
// a correlation. It is free to sum in any order.
func Correlate[T Sample](dst, x, taps []T) { Filter(dst, x, taps) }

// Multiply sets dst to a times b, value by value.
func Multiply(dst, a, b []float32) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] = v * b[i]
	}
}
