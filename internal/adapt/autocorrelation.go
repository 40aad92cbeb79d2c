package adapt

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// An Autocorrelation is a running estimate of a signal's.
type Autocorrelation[T Sample] struct {
	r      []T // r[m] is the mean of conj(x[n]) x[n+m]
	blocks int

	convolver *Convolver[T]
	taper     []float32
	latest    []T // r of the last block alone
	short     [predictorLags]complex128
}

// NewAutocorrelation returns an estimate for the given number of lags or more, from blocks of blockLen samples.
func NewAutocorrelation[T Sample](lags, blockLen int) *Autocorrelation[T] {
	return NewConvolver[T](newMeter(), lags).NewAutocorrelation(lags, blockLen)
}

// NewAutocorrelation returns an estimate that uses the convolver, and charges its meter.
func (c *Convolver[T]) NewAutocorrelation(lags, blockLen int) *Autocorrelation[T] {
	lags = max(lags, 2*predictorLags)
	c.reserve(blockLen, lags)
	// Tapering keeps the estimate positive definite and its notches deep.
	return &Autocorrelation[T]{convolver: c, r: make([]T, lags), latest: make([]T, lags), taper: c.taperOf(blockLen)}
}

// Reset has the next block replace the estimate.
func (c *Autocorrelation[T]) Reset() {
	clear(c.r) // as a weight of 0 would leave a NaN
	c.blocks = 0
}

// Add averages in the block that ends x, with a weight of at least rate.
func (c *Autocorrelation[T]) Add(x []T, rate float64) {
	n := len(c.taper) / vec.Width[T]()
	vec.Multiply(vec.Floats(c.convolver.padded), vec.Floats(x[len(x)-n:]), c.taper)
	c.convolver.autocorrelate(c.latest, n, n)
	c.blocks = min(c.blocks+1, math.MaxInt32-1)
	rate = max(rate, 1/float64(c.blocks))
	vec.Mix(c.r, 1-rate, c.latest, rate)
}

// Change returns the summed squared difference between the first correlation
// coefficients of the last block and those of the running estimate. A block that
// is weaker than usual, as between impulses, counts for less.
func (c *Autocorrelation[T]) Change() (sum float64) {
	now, usual := real(vec.Complex(c.latest[0]))+1e-20, real(vec.Complex(c.r[0]))+1e-20
	for m, v := range c.latest[:predictorLags] {
		sum += vec.Power(vec.Complex(v)*complex(1/now, 0) - vec.Complex(c.r[m])*complex(1/usual, 0))
	}
	return sum * min(now/usual, 1)
}

// Predict fills a with the backward predictor for samples that are stride
// apart, by the Levinson-Durbin recursion, and returns the power left
// unpredicted. With R the Toeplitz matrix, R a = (left, 0, ..., 0) and a[0] = 1.
func (c *Autocorrelation[T]) Predict(a []complex128, stride int) (left float64) {
	clear(a)
	a[0] = 1
	left = c.power()
	for order := 1; order < len(a); order++ {
		left = c.extend(a[:order+1], left, stride)
	}
	return left
}

// extend takes a predictor that leaves a given power to the order len(a)-1, and returns what it then leaves.
func (c *Autocorrelation[T]) extend(a []complex128, left float64, stride int) float64 {
	m := len(a) - 1
	c.convolver.Spend(2 * m * scalarWork)
	var delta complex128
	for k, v := range a[:m] {
		delta += cmplx.Conj(vec.Complex(c.r[(m-k)*stride])) * v
	}
	reflection := delta * complex(-1/left, 0)
	if !(vec.Power(reflection) < 1) { // only by rounding
		return left
	}
	for i, j := 0, m; i <= j; i, j = i+1, j-1 {
		a[i], a[j] = a[i]+reflection*cmplx.Conj(a[j]), a[j]+reflection*cmplx.Conj(a[i])
	}
	return left * (1 - vec.Power(reflection))
}

// power returns r[0], with the diagonal loading.
func (c *Autocorrelation[T]) power() float64 {
	return real(vec.Complex(c.r[0]))*(1+loading) + 1e-20
}

// PredictionGain returns the power over what a short predictor leaves of it.
func (c *Autocorrelation[T]) PredictionGain() float64 { return c.power() / c.Predict(c.short[:], 1) }

// Redundancy returns the entropy that a Gaussian signal with this spectrum lacks,
// beside a white one: 0 if it is white, and several nats for a tone. It takes the
// short predictor and one echo: the strongest lag, or the strongest beyond the
// predictor if that is the first. So a line code, whose neighbours are the most
// alike, counts for less than a sum of symbols that lie further apart.
func (c *Autocorrelation[T]) Redundancy() float64 {
	p, lag := c.power(), 1+Largest(c.r[1:])
	if lag == 1 {
		lag = predictorLags + Largest(c.r[predictorLags:])
	}
	echo := vec.Power(vec.Complex(c.r[lag])) / (p * p)
	return float64(vec.Width[T]()) / 2 * (math.Log(c.PredictionGain()) + echoRedundancy*echo)
}

// redundancyFilter sets dst to the filter that gives the gradient of the
// redundancy for each sample, but for a multiple of the sample itself.
func (c *Autocorrelation[T]) redundancyFilter(dst *[2*predictorLags - 1]T) {
	scale := complex(-float64(vec.Width[T]())/c.Predict(c.short[:], 1), 0)
	clear(dst[:])
	for k, u := range c.short {
		for l, v := range c.short {
			dst[predictorLags-1+l-k] += vec.From[T](scale * cmplx.Conj(u) * v)
		}
	}
}
