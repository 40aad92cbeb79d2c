package equalizer

import "github.com/deconv/deconv/internal/vec"

// A focus is a smooth window around the main tap. While the output is nearly
// Gaussian, each tap's gradient is mostly noise, and the noise in the far ones
// smears the filter faster than the near ones can sharpen it.
type focus[T Sample] struct {
	weights []float32
	taps    float64 // how many it leaves free to move
}

func newFocus[T Sample](c Config) focus[T] {
	f := focus[T]{weights: make([]float32, c.Taps*vec.Width[T]())}
	reach := float64(max(c.Taps/tapsPerFocus, leastFocus*c.Decimation))
	for i := range f.weights {
		u := float64(i/vec.Width[T]()-c.Taps/2) / reach
		weight := 1 / (1 + u*u*u*u)
		f.weights[i] = float32(weight)
		f.taps += weight * weight / float64(vec.Width[T]())
	}
	return f
}

// narrow windows a gradient, and returns the number of taps that still count.
func (f focus[T]) narrow(gradient []T) float64 {
	vec.Multiply(vec.Floats(gradient), vec.Floats(gradient), f.weights)
	return f.taps
}
