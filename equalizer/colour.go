package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A colour is a running estimate of a signal's autocorrelation.
type colour[T Sample] struct {
	r      []T          // r[m] is the mean of conj(x[n]) x[n+m]
	a      []complex128 // the last predictor
	blocks int

	taper         []float32
	tapered, conj []T
	fresh         []T
}

func newColour[T Sample](lags, blockLen int) *colour[T] {
	c := &colour[T]{
		r: make([]T, lags), a: make([]complex128, lags), fresh: make([]T, lags),
		taper:   make([]float32, blockLen*vec.Width[T]()),
		tapered: make([]T, blockLen+lags), conj: make([]T, blockLen),
	}
	// Tapering keeps the estimate positive definite and its notches deep.
	for i := range c.taper {
		t := (float64(i/vec.Width[T]()) + 0.5) / float64(blockLen)
		c.taper[i] = float32(math.Sin(math.Pi*t) * math.Sqrt(2/float64(blockLen)))
	}
	return c
}

// add averages in the block that ends x, with a weight of at least rate.
func (c *colour[T]) add(x []T, rate float64) {
	vec.Multiply(vec.Floats(c.tapered), vec.Floats(x[len(x)-len(c.conj):]), c.taper)
	vec.Conjugate(c.conj, c.tapered[:len(c.conj)])
	vec.Filter(c.fresh, c.tapered, c.conj)
	c.blocks = min(c.blocks+1, math.MaxInt32-1)
	rate = max(rate, 1/float64(c.blocks))
	vec.Mix(c.r, 1-rate, c.fresh, rate)
}

// change returns the summed squared difference between the first correlation
// coefficients of the last block and those of the running estimate.
func (c *colour[T]) change() (sum float64) {
	now, usual := 1/(real(vec.Complex(c.fresh[0]))+1e-20), 1/c.power()
	for m, v := range c.fresh[:outputLags] {
		sum += vec.Power(vec.Complex(v)*complex(now, 0) - vec.Complex(c.r[m])*complex(usual, 0))
	}
	return sum
}

// predict fills a with the backward predictor for samples that are stride
// apart, by Levinson's recursion, and returns the power left unpredicted. With
// R the Toeplitz matrix of r, R a = (left, 0, ..., 0) and a[0] = 1.
func (c *colour[T]) predict(a []complex128, stride int) (left float64) {
	clear(a)
	a[0] = 1
	left = c.power()
	for m := 1; m < len(a); m++ {
		var delta complex128
		for k, v := range a[:m] {
			delta += cmplx.Conj(vec.Complex(c.r[(m-k)*stride])) * v
		}
		reflection := delta * complex(-1/left, 0)
		if !(vec.Power(reflection) < 1) { // only by rounding
			break
		}
		for i, j := 0, m; i <= j; i, j = i+1, j-1 {
			a[i], a[j] = a[i]+reflection*cmplx.Conj(a[j]), a[j]+reflection*cmplx.Conj(a[i])
		}
		left *= 1 - vec.Power(reflection)
	}
	return left
}

// power returns r[0], with the diagonal loading.
func (c *colour[T]) power() float64 {
	return real(vec.Complex(c.r[0]))*(1+loading+earlyLoading/float64(max(c.blocks, 1))) + 1e-20
}

// whitening sets dst, which holds one less than twice outputLags, to the filter
// that gives the gradient of the redundancy for each sample of the signal, but
// for a multiple of the sample itself.
func (c *colour[T]) whitening(dst []T) {
	a := c.a[:outputLags]
	scale := complex(-float64(vec.Width[T]())/c.predict(a, 1), 0)
	clear(dst)
	for k, u := range a {
		for l, v := range a {
			dst[len(a)-1+l-k] += vec.From[T](scale * cmplx.Conj(u) * v)
		}
	}
}

// redundancy returns the entropy that a Gaussian signal of this colour lacks,
// beside a white one: 0 if it is white, and several nats for a tone. It takes a
// short predictor, and of the later lags only the strongest, as one echo.
func (c *colour[T]) redundancy() float64 {
	near := math.Log(c.power() / c.predict(c.a[:outputLags], 1))
	return float64(vec.Width[T]()) / 2 * (near + echoRedundancy*c.echo())
}

// echo returns the largest squared correlation coefficient beyond the first lags.
func (c *colour[T]) echo() float64 {
	p, later := c.power(), c.r[outputLags:]
	return vec.Power(vec.Complex(later[largest(later)])) / (p * p)
}

// newOutputColour returns a colour that sees any echo that the filter can make.
func newOutputColour[T Sample](c Config, outputs int) *colour[T] {
	return newColour[T](max(c.Taps/c.Decimation, 2*outputLags), outputs)
}
