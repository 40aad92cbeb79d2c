package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Entropy is the blind objective: the entropy of the output, whose gradient
// for each output is the score -f′/f of their density. Observe outputs, Build
// the scores of some kernels, and Use the best.
type Entropy[T Sample] struct {
	*scorer
	kernel                Kernel
	shape                 Shape
	slope                 float64
	sharpening            float64 // the weight of the kurtosis, if the output is sparse
	onALine, widelyLinear bool

	ringing    bool                   // the redundancy is part of the objective
	redundancy [2*predictorLags - 1]T // the filter that gives the redundancy's gradient

	moduli, psi []float32
	inner       []T
}

// NewEntropy returns the objective for blocks that have the given number of outputs.
func NewEntropy[T Sample](outputs int) *Entropy[T] {
	return &Entropy[T]{
		scorer: newScorer(vec.Width[T]()), moduli: make([]float32, outputs), psi: make([]float32, outputs),
		inner: make([]T, max(outputs-2*predictorLags+2, 0)),
	}
}

// values returns what the density is of: y itself, or its modulus.
func (e *Entropy[T]) values(y []T) []float32 {
	if e.dims == 1 {
		return vec.Floats(y)
	}
	moduli := e.moduli[:len(y)]
	for n, v := range iq(y) {
		moduli[n] = float32(math.Sqrt(float64(real(v)*real(v) + imag(v)*imag(v))))
	}
	return moduli
}

// Observe adds outputs to a density, and returns their shape.
func (e *Entropy[T]) Observe(d *Density, y []T) Shape {
	values, squares := e.values(y), e.psi[:len(y)]
	d.Add(values)
	vec.Multiply(squares, values, values)
	sum, energy, _ := vec.Moments(squares)
	n := float64(len(y))
	s := Shape{Power: real(sum)/n + 1e-12, Fourth: min(energy, math.MaxFloat32) / n, dims: e.dims}
	if e.dims == 2 {
		s.square = meanSquare(iq(y))
	} else {
		s.third = vec.Dot(squares, values) / n
	}
	return s
}

// Use chooses the score whose table was last built for a kernel, for outputs of a given shape and redundancy.
// A widely linear filter can put any source on a line, by dropping its Q, so its
// outputs are pulled there only if they nearly are.
func (e *Entropy[T]) Use(k Kernel, g Grade, shape Shape, redundancy float64, widelyLinear bool) {
	e.kernel, e.slope, e.shape, e.ringing = k, g.Curvature(), shape, false
	e.widelyLinear = widelyLinear
	e.sharpening = sharpWeight + blurWeight*vec.Clamp(redundancy-chanceBlur, 0, maxBlur)
	e.onALine = shape.Improper() >= minImproper && (!widelyLinear || shape.Improper() > OnALine)
}

// Score sets phi to ψ(y). For a sparse output it adds the gradient of the
// kurtosis, as the entropy alone would blur the impulses to lower the noise
// between them. The more they are blurred, the more the kurtosis counts: its
// maximum is close to the Wiener filter for impulses that stand apart.
func (e *Entropy[T]) Score(phi, y []T) {
	values, psi := e.values(y), vec.Floats(phi)
	if e.dims == 2 {
		psi = e.psi
	}
	e.lookUp(psi, values, e.kernel)
	if kurtosis := e.shape.Kurtosis(); kurtosis > sparseKurtosis {
		weight := float32(e.sharpening * (1 - sparseKurtosis/kurtosis) / kurtosis)
		for n, v := range values {
			psi[n] -= weight * v * v * v
		}
	}
	if e.dims == 2 { // ψ points along the radius
		out := iq(phi)
		for n, v := range iq(y) {
			k := psi[n] / (values[n] + 1e-9)
			out[n] = complex(k*real(v), k*imag(v))
		}
		if e.onALine {
			pullOntoLine(out, iq(y), e.shape.Improper(), e.slope)
		} else if e.widelyLinear {
			pullCircular(out, iq(y), e.slope)
		}
	}
	if e.ringing {
		vec.Filter(e.inner, y, e.redundancy[:])
		vec.Mix(phi[predictorLags-1:], 1, e.inner, ringingWeight)
	}
}

// iq views samples that are known to be I/Q as such.
func iq[T Sample](x []T) []complex64 { return vec.Samples[complex64](vec.Floats(x)) }
