package equalizer

import "github.com/deconv/deconv/internal/vec"

// A tracker is a scalar Kalman filter for a quantity that is usually steady but
// may jump. It averages for longer and longer, until its innovations lean to
// one side by more than chance allows.
type tracker struct {
	error float64    // expected squared error of the estimate
	lean  complex128 // running mean of the innovations
}

// gain returns the share of an innovation to accept, given the variance of one
// measurement and the growth of the error from one to the next.
func (t *tracker) gain(innovation complex128, noise, wander float64) float64 {
	t.lean += leanRate * (innovation - t.lean)
	if lean := vec.Power(t.lean); lean > leanSigmas*leanSigmas*leanRate/2*(noise+t.error) {
		t.error, t.lean = max(t.error, 2*lean), 0
	}
	return kalman(&t.error, noise, wander)
}

// kalman returns the best gain for an estimate with the given error against a
// measurement with the given noise, and updates the error.
func kalman(err *float64, noise, wander float64) float64 {
	gain := *err / (*err + noise)
	*err = (1-gain)**err + wander
	return gain
}

// averaging returns the weight of the count-th value in a mean that is plain at
// first and then forgets, with the given memory.
func averaging(count, memory int) float64 { return 1 / float64(min(count, memory)) }

// clamp limits v to the range from lo to hi.
func clamp[F float32 | float64](v, lo, hi F) F {
	if v < lo {
		return lo
	}
	if v > hi {
		return hi
	}
	return v
}
