package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A block is a stretch of normalized input, and the scratch memory with which
// one filter after another is tried on it.
type block[T Sample] struct {
	*scorer
	x      []T // 2*taps-1 samples of history, then the block
	stride int // inputs for each output
	source Source

	y       []T       // the outputs of the filter being tried
	values  []float32 // what the density is of: y itself, or its modulus
	present ladder    // their density
	psi     []float32 // its score at each value
	phi     []T       // the gradient of the criterion for each output

	gradient, step []T // for the taps
	full           []T // y or phi at the input's rate
	other          []T
	focus          focus[T]
}

func newBlock[T Sample](c Config, outputs int) *block[T] {
	b := &block[T]{
		scorer: newScorer(vec.Width[T]()), stride: c.Decimation, source: c.Source, present: newLadder(),
		x: make([]T, 2*c.Taps-1+outputs*c.Decimation), full: make([]T, outputs*c.Decimation),
		y: make([]T, outputs), phi: make([]T, outputs), other: make([]T, outputs),
		gradient: make([]T, c.Taps), step: make([]T, c.Taps), focus: newFocus[T](c),
	}
	b.values, b.psi = vec.Floats(b.y), vec.Floats(b.phi)
	if b.dims == 2 {
		b.values, b.psi = make([]float32, outputs), make([]float32, outputs)
	}
	return b
}

// iq views samples that are known to be I/Q as such.
func iq[T Sample](x []T) []complex64 { return vec.Samples[complex64](vec.Floats(x)) }

// filter sets y to a filter's outputs and returns their power.
func (b *block[T]) filter(y []T, f fir[T]) float64 {
	if b.stride == 1 {
		vec.Filter(y, b.x[f.at:], f.taps)
	} else {
		vec.Filter(b.full, b.x[f.at:], f.taps)
		decimate(y, b.full, b.stride-1, b.stride)
	}
	_, energy, _ := vec.Moments(y)
	return energy / float64(len(y))
}

// usable reports whether outputs of this power can be scaled to unit power.
func usable(power float64) bool { return power > 1e-20 && power < 1e20 }

// decimate copies every stride-th sample from first on, and returns how many.
func decimate[T Sample](dst, x []T, first, stride int) (n int) {
	for i := first; i < len(x); i += stride {
		dst[n] = x[i]
		n++
	}
	return n
}

// bin finds the density of the outputs.
func (b *block[T]) bin() {
	b.moduli()
	b.present.fill(b.values)
}

// moduli brings values up to date with I/Q outputs.
func (b *block[T]) moduli() {
	if b.dims == 2 {
		values := b.values[:len(b.y)]
		for n, v := range iq(b.y) {
			values[n] = float32(math.Sqrt(float64(real(v)*real(v) + imag(v)*imag(v))))
		}
	}
}

// moments returns the means of |y|² and |y|⁴.
func (b *block[T]) moments() (m2, m4 float64) {
	vec.Multiply(b.psi, b.values, b.values)
	sum, energy, _ := vec.Moments(b.psi)
	n := float64(len(b.psi))
	return real(sum)/n + 1e-12, min(energy, math.MaxFloat32) / n
}

// kurtosis returns the excess kurtosis: above 0 for heavy tails.
func kurtosis(m2, m4 float64, dims int) float64 { return m4/(m2*m2) - float64(4-dims) }

// score sets phi to a rung's ψ(y), the entropy's gradient for each output. For
// a sparse output, whose excess kurtosis is given, it adds that of its sharpness.
func (b *block[T]) score(rung int, kurtosis float64) {
	b.lookUp(b.psi, b.values, rung)
	if kurtosis > sparseKurtosis {
		weight := float32(sharpWeight * (1 - sparseKurtosis/kurtosis) / kurtosis)
		for n, v := range b.values {
			b.psi[n] -= weight * v * v * v
		}
	}
	if b.dims == 2 { // ψ points along the radius
		phi, psi, values := iq(b.phi), b.psi, b.values
		for n, v := range iq(b.y) {
			k := psi[n] / (values[n] + 1e-9)
			phi[n] = complex(k*real(v), k*imag(v))
		}
	}
}

// holdVariance takes βy from phi. That is the gradient of the criterion's
// second term, and β leaves the sum blind to the output's scale.
func (b *block[T]) holdVariance() {
	vec.Mix(b.phi, 1, b.y, -vec.Dot(b.phi, b.y)/vec.Dot(b.y, b.y))
}

// correlate sets dst to the mean of e conj(x): the gradient for taps that start
// at at, if e is that for the outputs. It conjugates e.
func (b *block[T]) correlate(dst, e []T, at int) {
	vec.Conjugate(e, e)
	spread := e
	if b.stride > 1 {
		spread = b.full
		clear(spread)
		for n, v := range e {
			spread[(n+1)*b.stride-1] = v
		}
	}
	vec.Filter(dst, b.x[at:], spread)
	vec.Conjugate(dst, dst)
	vec.Scale(dst, 1/float64(len(e)))
}
