package file

import (
	"fmt"
	"math"
)

// coarseRounding is the rounding error, as a fraction of a channel's range,
// that earns a warning. It is that of a 9-bit converter.
const coarseRounding = 1e-3

// A narrower rounds the values of one channel to float32 and keeps track of
// what that loses: a small signal on a large offset can vanish altogether.
type narrower struct {
	low, high  float64
	worstError float64
}

func newNarrowers(n int) []narrower {
	columns := make([]narrower, n)
	for i := range columns {
		columns[i] = narrower{low: math.Inf(1), high: math.Inf(-1)}
	}
	return columns
}

// narrow returns x as a float32, and false if x is finite and too large for that.
func (n *narrower) narrow(x float64) (float32, bool) {
	y := float32(x)
	if !(math.Abs(float64(y)) <= math.MaxFloat32) {
		return y, math.IsNaN(x) || math.IsInf(x, 0)
	}
	if x < n.low {
		n.low = x
	}
	if x > n.high {
		n.high = x
	}
	if e := math.Abs(x - float64(y)); e > n.worstError {
		n.worstError = e
	}
	return y, true
}

func tooLarge(x float64) error {
	return fmt.Errorf("the value %g is too large for a 32-bit float; scale the recording down, or check its format", x)
}

// warnOfRounding adds a warning for the first column that lost too much.
func warnOfRounding(w *warnings, columns []narrower) {
	for _, n := range columns {
		if span := n.high - n.low; span > 0 && n.worstError > coarseRounding*span {
			w.add("values from %v to %v lose up to %.2g %% of their range as 32-bit floats; remove the offset or rescale them first",
				n.low, n.high, min(100*n.worstError/span, 100))
			return
		}
	}
}
