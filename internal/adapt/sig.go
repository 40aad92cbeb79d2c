package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

const (
	// The taps move once for a run of outputs, by the sum of their gradients. A run
	// has at most longestRun outputs, and is short enough that its step times the
	// taps over the squared bandwidth stays under stableRun. The path of the taps is
	// then that of a step after every output.
	longestRun = 32
	stableRun  = 2

	// sigMemory is the number of outputs in the running means.
	sigMemory = 2048

	// leastKernelSum stands in for a smaller one, so that at an order under 1 a
	// single outlier cannot outweigh all other outputs.
	leastKernelSum = 1e-3
)

// SIG is the stochastic information gradient. It lowers Rényi's entropy of the
// output at a fixed power. With G the Gaussian kernel of bandwidth h, and
// d_i = y_k - y_i over a window of earlier outputs,
//
//	f_k   = sum_i G(d_i)
//	dH/dw = f_k^(α-1) / mean(f^(α-1)) · sum_i G(d_i) d_i conj(x_k - x_i) / (h² f_k)
//	w    -= step · (dH/dw - λ y_k conj(x_k))
//
// The multiplier λ is the mean of w·dH/dw over the output's power, so that on average a
// step does not change the gain. The taps also keep their norm, as the entropy would fall
// without end if they shrank; the caller holds the output at unit power. The window starts a filter's length back:
// nearer outputs share inputs with y_k, and would reward a narrow band.
type SIG[T Sample] struct {
	// Bandwidth is h, in units of the output's RMS, and Order is α. They may change between calls.
	Bandwidth, Order float64

	step        float64
	window, gap int
	run, filled int                // outputs in a run, and in the present one so far
	outputs     *ringbuf.Window[T] // as they were emitted, from the run's oldest window on

	runs          int     // in the running means, up to their memory
	meanWeight    float64 // of f^(α-1)
	radial, power float64 // the means of w·dH/dw and |y|²
	lastOrder     float64 // that meanWeight is for

	pulls            *vec.Pulls[T]
	weights          []float32
	onRun, onWindows []T // the gradient's coefficient of each conj(x)
	gradient, part   []T
}

// NewSIG returns the update for a filter. Its Bandwidth must never be set below leastBandwidth.
func NewSIG[T Sample](taps, window int, step, leastBandwidth float64) (*SIG[T], error) {
	run := dsp.FloorPow2(vec.Clamp(stableRun*leastBandwidth*leastBandwidth/(step*float64(taps)), 1, longestRun))
	s := &SIG[T]{
		Bandwidth: leastBandwidth, Order: 1, step: step, window: window, gap: taps, run: run,
		pulls: vec.NewPulls[T](run, window), weights: make([]float32, run*vec.Width[T]()),
		onRun: make([]T, run), onWindows: make([]T, run+window-1), gradient: make([]T, taps), part: make([]T, taps),
	}
	var err error
	s.outputs, err = ringbuf.NewWindow[T](s.Reach() + 1)
	return s, err
}

// Reach returns the number of earlier outputs whose inputs an update may need.
func (s *SIG[T]) Reach() int { return s.window + s.gap + s.run - 2 }

// Filter writes an output for each place in dst, and adapts the taps if told to.
// x starts [SIG.Reach] samples before the first output's.
func (s *SIG[T]) Filter(dst, x, taps []T, adapt bool) {
	for len(dst) > 0 {
		n := min(len(dst), s.run-s.filled)
		vec.Filter(dst[:n], x[s.Reach():], taps)
		s.outputs.Write(dst[:n])
		s.filled = (s.filled + n) % s.run
		if s.filled == 0 && adapt {
			s.update(taps, x[n-1:], s.outputs.Samples())
		}
		dst, x = dst[n:], x[n:]
	}
}

// update steps the taps for the run that ends y. Output y[i] came from the inputs at x[i].
func (s *SIG[T]) update(taps, x, y []T) {
	if s.Order != s.lastOrder {
		s.runs, s.lastOrder = 0, s.Order
	}
	s.runs = min(s.runs+1, sigMemory/s.run)
	rate, run := 1/float64(s.runs), y[len(y)-s.run:]

	radial := s.differentiateEntropy(y, rate)
	if math.IsNaN(radial - radial) { // The outputs have overflowed.
		s.runs, s.meanWeight, s.radial, s.power = 0, 0, 0, 0
		return
	}
	s.radial += rate * (radial - s.radial)
	s.power += rate * (vec.Dot(run, run) - s.power)
	if s.power == 0 {
		return
	}
	vec.Mix(s.onRun, 1, run, -s.radial/s.power)
	s.correlate(x, len(y)-s.run)

	// Only an outlier asks for a longer step.
	size := vec.Dot(taps, taps)
	if s.step*s.step*vec.Dot(s.gradient, s.gradient) < longestStep*longestStep*size {
		vec.Mix(taps, 1, s.gradient, -s.step)
		vec.Scale(taps, math.Sqrt(size/vec.Dot(taps, taps)))
	}
}

// differentiateEntropy sets onRun and onWindows so that the run's dH/dw is the sum
// of the former times their conj(x), less that of the latter. It returns w·dH/dw.
func (s *SIG[T]) differentiateEntropy(y []T, rate float64) (radial float64) {
	run := y[len(y)-s.run:]
	s.pulls.Measure(run, y, s.Bandwidth)
	s.weigh(rate)
	s.pulls.Share(s.onRun, s.onWindows, s.weights)
	return vec.Dot(s.onRun, run) - vec.Dot(s.onWindows, y[:len(s.onWindows)])
}

// weigh sets each output's weight to f^(α-1) / mean(f^(α-1)) / (h² f), where the last f
// is in the units of the pulls.
func (s *SIG[T]) weigh(rate float64) {
	h2, sums := s.Bandwidth*s.Bandwidth, s.pulls.Sums
	if s.Order == 1 {
		for k, sum := range sums {
			s.weights[k] = 1 / (float32(h2) * sum)
		}
		return
	}
	mean := 0.0
	for k, sum := range sums {
		weight := max(float64(sum*vec.GaussKernel(s.pulls.Nearest[k]*float32(math.Log2E/(2*h2)))), leastKernelSum)
		if s.Order != 2 {
			weight = math.Pow(weight, s.Order-1)
		}
		s.weights[k] = float32(weight) / sum
		mean += weight / float64(len(sums))
	}
	s.meanWeight += rate * (mean - s.meanWeight)
	vec.Scale(s.weights, 1/(h2*s.meanWeight))
}

// correlate sets the gradient from its coefficients, which it overwrites. The run's
// inputs start at x[first], and the windows' at x[0].
func (s *SIG[T]) correlate(x []T, first int) {
	vec.Conjugate(s.onRun, s.onRun)
	vec.Conjugate(s.onWindows, s.onWindows)
	vec.Filter(s.gradient, x[first:], s.onRun)
	vec.Filter(s.part, x, s.onWindows)
	vec.Mix(s.gradient, 1, s.part, -1)
	vec.Conjugate(s.gradient, s.gradient)
}
