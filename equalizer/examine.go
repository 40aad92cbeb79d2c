package equalizer

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// An examination is what one block of outputs shows on its own.
type examination struct {
	// impulses is how many samples hold the block's energy, if only a few do.
	impulses float64
	// negentropy is how far its density is from a Gaussian's, in nats a sample,
	// less the most that a converter's clipping and rounding explain.
	negentropy float64
}

// An examiner tests blocks of outputs against Gaussian noise. Each is brought to zero mean
// and, in short pieces, to unit power, so that noise stays noise when it swells or steps.
type examiner[T Sample] struct {
	*adapt.Regressor[T]
	piece     int // samples that are brought to unit power together
	z, dither []T
	values    []float32
	density   *adapt.Density
	f         []float32
	// gaussian holds the log density of noise, real and then I/Q, smoothed as a
	// block's is by the fine kernel and by the coarse one.
	gaussian [2][2][]float32
}

// examined holds those two kernels. A modulus varies less than a real sample does.
var examined = [2][2]adapt.Kernel{{adapt.Fine, adapt.Coarse}, {adapt.Fine, adapt.Coarse - 1}}

func newExaminer[T Sample](r *adapt.Regressor[T], source Source) *examiner[T] {
	n := r.Outputs
	t := &examiner[T]{Regressor: r, piece: source.piece(), z: make([]T, n), dither: make([]T, n), values: make([]float32, n), density: adapt.NewDensity()}
	random, noise := rand.New(rand.NewPCG(1, 1)), vec.Floats(t.dither)
	for i := range noise {
		noise[i] = float32(random.NormFloat64() / math.Sqrt(float64(vec.Width[T]())))
	}
	quantiles := make([]float32, noiseQuantiles)
	for dims, kernels := range examined {
		for i := range quantiles {
			p := (float64(i) + 0.5) / noiseQuantiles
			quantiles[i] = float32([...]float64{math.Sqrt2 * math.Erfinv(2*p-1), math.Sqrt(-math.Log(p))}[dims])
		}
		t.density.Forget(0)
		t.density.Add(quantiles)
		for i, k := range kernels {
			reach := int(examinedSpan / t.density.At(k).Step())
			g := make([]float32, 2*reach+1)
			t.density.At(k).Density(g, -reach)
			for j, v := range g {
				g[j] = adapt.QuickLog(v + minDensity)
			}
			t.gaussian[dims][i] = g
			if len(g) > len(t.f) {
				t.f = make([]float32, len(g))
			}
		}
	}
	return t
}

// examine takes a filter's outputs y for a block. The inputs' rounding may have
// put them on a lattice, which is dithered away if it is coarser than the kernel.
func (t *examiner[T]) examine(y []T, f adapt.Filter[T], b adapt.Block[T]) examination {
	sum, energy, _ := vec.Moments(y)
	n := float64(len(y))
	mean := sum / complex(n, 0)
	variance := energy/n - vec.Power(mean)
	if !(variance > 1e-6*energy/n && adapt.Usable(variance)) {
		return examination{negentropy: -1}
	}
	vec.Normalize(t.z, y, vec.From[T](mean), float32(1/math.Sqrt(variance)))
	smoothed := coarseLattice * examined[vec.Width[T]()-1][1].Bandwidth()
	lattice := t.lattice(f, b) / math.Sqrt(variance)
	if lattice > smoothed {
		vec.Mix(t.z, 1, t.dither, min(math.Sqrt(lattice*lattice-smoothed*smoothed)/2, maxDither))
	}
	if few := participation(t.z, t.values); few < impulsiveShare*n {
		return examination{impulses: min(few, maxImpulses)}
	}

	pieces := max(len(t.z)/t.piece, 1)
	for i := range pieces {
		piece := t.z[i*len(t.z)/pieces : (i+1)*len(t.z)/pieces]
		vec.Scale(piece, 1/math.Sqrt(vec.Dot(piece, piece)/float64(len(piece))+1e-12))
	}
	values, dims := t.project()
	t.density.Forget(0)
	t.density.Add(values)
	e := examination{negentropy: t.divergence(dims, 1) - coarseAllowance}
	e.negentropy = max(e.negentropy, t.laplacian(values, dims, min(lattice, 1)))
	if lattice < fineLattice {
		e.negentropy = max(e.negentropy, t.divergence(dims, 0)-fineAllowance-fineBias/n)
	}
	return e
}

// participation returns the number of samples that share a block's energy: the
// square of the sum of |z|², over the sum of |z|⁴.
func participation[T Sample](z []T, squares []float32) float64 {
	if v := vec.Floats(z); len(v) == len(z) {
		vec.Multiply(squares, v, v)
	} else {
		for n := range squares {
			squares[n] = v[2*n]*v[2*n] + v[2*n+1]*v[2*n+1]
		}
	}
	sum, energy, _ := vec.Moments(squares)
	return real(sum) * real(sum) / energy
}

// project returns the values whose density is tested, and 0 if that is a real
// one: the samples, their modulus or, if I/Q samples lie near a line, their place on it.
func (t *examiner[T]) project() (values []float32, dims int) {
	if vec.Width[T]() == 1 {
		return vec.Floats(t.z), 0
	}
	var square complex128
	for n, v := range t.z {
		z := vec.Complex(v)
		square += z * z
		t.values[n] = float32(math.Sqrt(vec.Power(z)))
	}
	improper := cmplx.Abs(square) / float64(len(t.z))
	if improper < onALine {
		return t.values, 1
	}
	turn := cmplx.Rect(math.Sqrt(2/(1+improper)), -cmplx.Phase(square)/2)
	for n, v := range t.z {
		t.values[n] = float32(real(vec.Complex(v) * turn))
	}
	return t.values, 0
}

// divergence returns the Kullback-Leibler divergence of the block's density from that of noise.
func (t *examiner[T]) divergence(dims, kernel int) float64 {
	g, w := t.gaussian[dims][kernel], t.density.At(examined[dims][kernel])
	f := t.f[:len(g)]
	w.Density(f, -len(g)/2)
	var sum float32
	for i, v := range f {
		if v > 0 {
			sum += v * (adapt.QuickLog(v+minDensity) - g[i])
		}
	}
	return float64(sum) * w.Step()
}

// laplacian returns the log-likelihood of Laplace's density over a Gaussian one,
// a sample. It is far more sensitive to heavy tails, which clipping cannot make.
// Rounding can, by taking small values to 0: as much as Euler-Maclaurin's term is put back.
func (t *examiner[T]) laplacian(values []float32, dims int, lattice float64) float64 {
	var sum float32
	for _, v := range values {
		sum += math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
	}
	size := float64(sum)/float64(len(values)) + lattice*lattice/(6*math.Sqrt2*math.SqrtPi)
	if dims == 0 {
		return math.Log(math.Sqrt(math.Pi/2/math.E) / size)
	}
	return math.Log(2 / (math.E * size * size))
}

// lattice returns the spacing that the inputs' rounding gives a filter's output,
// or less than matters. Steps above an input's RMS are a source's, not a converter's.
func (t *examiner[T]) lattice(f adapt.Filter[T], b adapt.Block[T]) float64 {
	power, width := 0.0, vec.Width[T]()
	for row := range t.Rows {
		taps, x := f.W[row*t.Taps:][:t.Taps], vec.Floats(t.Row(b, row))
		gain := float64(width) * vec.Dot(taps, taps)
		step, negligible := float32(1/math.Sqrt(float64(width))), float32(fineLattice/2/math.Sqrt(gain*float64(t.Rows)))
		for n := width; n < len(x) && step > negligible; n++ {
			if d := max(x[n]-x[n-width], x[n-width]-x[n]); d > 0 {
				step = min(step, d)
			}
		}
		power += gain * float64(step*step)
	}
	return math.Sqrt(power)
}

// structure returns the negentropy that a filter's output shows on one
// block alone. A few impulses count as clean levels do.
func (t *examiner[T]) structure(f adapt.Filter[T], b adapt.Block[T]) float64 {
	t.Apply(t.z, f, b)
	e := t.examine(t.z, f, b)
	if e.impulses > 0 {
		return cleanLevels
	}
	return vec.Clamp(e.negentropy, 0, cleanLevels)
}
