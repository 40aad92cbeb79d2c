package equalizer

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A textbook is the stochastic information gradient, one sample at a time.
type textbook[T Sample] struct {
	bandwidth, step float64
	outputs         *ringbuf.Window[T] // the past ones, as emitted, and the present
	kernel          []float64
	weights         []T
	gradient        []T
}

func newTextbook[T Sample](c Config) (*textbook[T], error) {
	outputs, err := ringbuf.NewWindow[T](c.Window + 1)
	return &textbook[T]{
		bandwidth: c.Bandwidth, step: c.Step, outputs: outputs,
		kernel: make([]float64, c.Window), weights: make([]T, c.Window+1), gradient: make([]T, c.Taps),
	}, err
}

// filter writes an output for each place in dst, adapting after each one if
// told to. x starts with the samples that the window's oldest output came from.
func (t *textbook[T]) filter(dst, x, taps []T, adapt bool) {
	for n := range dst {
		vec.Filter(dst[n:n+1], x[n+len(t.kernel):], taps)
		t.outputs.Push(dst[n])
		if !adapt {
			continue
		}
		t.differentiate(t.gradient, x[n:], t.outputs.Samples())
		// Only an outlier asks for a longer step.
		if t.step*t.step*vec.Dot(t.gradient, t.gradient) < longestStep*longestStep {
			vec.Mix(taps, 1, t.gradient, -t.step)
		}
	}
}

// differentiate sets dst to the gradient of -log f(y_k) - (dims/2) log var(y),
// where y_k is the last of y, f is the Parzen density of the others, var(y) is
// held at 1, and y_i came from the vector x_i that starts at x[i]:
//
//	sum_i G(d_i) d_i conj(x_k - x_i) / (h² sum_i G(d_i)) - dims y_k conj(x_k),    d_i = y_k - y_i
func (t *textbook[T]) differentiate(dst, x, y []T) {
	k := len(y) - 1
	yk, h2 := vec.Complex(y[k]), t.bandwidth*t.bandwidth

	for i := range k {
		t.kernel[i] = -vec.Power(yk-vec.Complex(y[i])) / (2 * h2)
	}
	// With the largest term factored out, the sum cannot underflow.
	nearest, sum := slices.Max(t.kernel), 0.0
	for i, exponent := range t.kernel {
		t.kernel[i] = math.Exp(exponent - nearest)
		sum += t.kernel[i]
	}

	// The gradient is a weighted sum of the conj(x_i): one correlation.
	own := complex(-float64(vec.Width[T]()), 0) * yk
	for i, g := range t.kernel {
		pull := complex(g/(h2*sum), 0) * (yk - vec.Complex(y[i]))
		t.weights[i] = vec.From[T](cmplx.Conj(-pull))
		own += pull
	}
	t.weights[k] = vec.From[T](cmplx.Conj(own))
	vec.Filter(dst, x, t.weights)
	vec.Conjugate(dst, dst)
}
