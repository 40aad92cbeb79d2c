package vec

// nearTaps is the number of feedback taps, on the latest symbols, that are applied to one output at a time.
const nearTaps = 7

// FeedBack runs the loop of a recursive filter, such as a decision-feedback equalizer's. For each n in turn it
// adds to y[n] the sum over j of taps[j]*symbols[n+j], and calls decide, which must set symbols[n+len(taps)].
// No result depends on its place in the call.
//
// Only the last few taps wait for a new decision, so the others filter a run of outputs at once.
func FeedBack[T Sample](y, symbols, taps []T, decide func(n int)) {
	var farSums [nearTaps + 1]T
	split := max(len(taps)-nearTaps, 0)
	far, near := taps[:split], Floats(taps[split:])
	out, sums, latest := Floats(y), Floats(farSums[:]), Floats(symbols[split:])
	for n := range y {
		k := n % len(farSums)
		if k == 0 {
			Filter(farSums[:min(len(farSums), len(y)-n)], symbols[n:], far)
		}
		if Width[T]() == 1 {
			out[n] = addProducts(out[n]+sums[k], near, latest[n:])
		} else {
			out[2*n], out[2*n+1] = addIQProducts(out[2*n]+sums[2*k], out[2*n+1]+sums[2*k+1], near, latest[2*n:])
		}
		decide(n)
	}
}

// addProducts adds taps[j]*x[j] to sum in order, so that only the last step waits for the latest of x.
func addProducts(sum float32, taps, x []float32) float32 {
	x = x[:len(taps)]
	for j, tap := range taps {
		sum += tap * x[j]
	}
	return sum
}

// addIQProducts is addProducts for I/Q values.
func addIQProducts(i, q float32, taps, x []float32) (float32, float32) {
	x = x[:len(taps)]
	for j := 1; j < len(taps); j += 2 {
		i += taps[j-1]*x[j-1] - taps[j]*x[j]
		q += taps[j-1]*x[j] + taps[j]*x[j-1]
	}
	return i, q
}
