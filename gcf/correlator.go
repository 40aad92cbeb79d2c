package gcf

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A correlator adds up the autocorrelations of features, as cross spectra of a
// block with itself and the lags before it. One transform brings them all back.
// It works in steps, each on at most [vec.StepLen] points.
type correlator struct {
	fft     *vec.FFT
	weights []complex64 // of a block's samples, oldest first, in both parts; nil if all are 1

	samples, block, lags int // of a feature, and at its end
	terms                int // in the sum
	all, later, sum      []complex64
}

func newCorrelator(config Config) correlator {
	n := config.transformLen()
	c := correlator{fft: vec.NewFFT(n), all: make([]complex64, n), later: make([]complex64, n), sum: make([]complex64, n)}
	if config.Memory != 0 {
		c.weights = make([]complex64, config.blockLen())
		for age := range c.weights {
			w := config.weight(age)
			c.weights[len(c.weights)-1-age] = complex(w, w)
		}
	}
	return c
}

// start readies the correlator for features of some samples, the last of which are the block.
func (c *correlator) start(samples, block, lags int) {
	n := vec.FFTLen(block + lags)
	c.samples, c.block, c.lags, c.terms = samples, block, lags, 0
	c.all, c.later, c.sum = c.all[:n], c.later[:n], c.sum[:n]
}

// weight returns that of a pair whose later sample is so far from the block's end.
func (c *correlator) weight(age int) float32 {
	if c.weights == nil {
		return 1
	}
	return real(c.weights[len(c.weights)-1-age])
}

// cost returns that of adding a feature.
func (c *correlator) cost() float64 {
	n := float64(len(c.sum))
	return n * math.Log2(n) * transformCost
}

// stepCost returns the mean cost of a step.
func (c *correlator) stepCost() float64 { return c.cost() / float64(c.pieces()+c.addSteps()) }

// pieces returns the number of calls of load that take in a feature.
func (c *correlator) pieces() int { return vec.Pieces(len(c.sum)) }

// load takes in one piece of a feature. It is short, or empty, where the feature ends.
func (c *correlator) load(piece int, feature []complex64) {
	from, to := vec.Piece(piece, len(c.sum))
	all, later := c.all[from:to], c.later[from:to]
	clear(all[copy(all, feature):])
	clear(later[len(feature):])

	blockStart := c.samples - c.block
	before := min(max(blockStart-from, 0), len(feature))
	clear(later[:before])
	feature = feature[before:]
	if c.weights == nil || len(feature) == 0 {
		copy(later[before:], feature)
		return
	}
	weights := c.weights[len(c.weights)-c.block+from+before-blockStart:]
	vec.Multiply(vec.Floats(later[before:]), vec.Floats(feature), vec.Floats(weights))
}

// addSteps returns the number of calls of add that a feature needs.
func (c *correlator) addSteps() int { return 2*vec.Steps(len(c.sum)) + c.pieces() }

// add takes one step in adding the feature that was loaded to the sum, with a weight.
func (c *correlator) add(step int, weight float64) {
	transform := vec.Steps(len(c.sum))
	switch {
	case step < transform:
		c.fft.Step(c.all, step)
	case step < 2*transform:
		c.fft.Step(c.later, step-transform)
	default:
		from, to := vec.Piece(step-2*transform, len(c.sum))
		if c.terms == 0 {
			clear(c.sum[from:to])
		}
		vec.AddCrossSpectrum(c.sum[from:to], c.all[from:to], c.later[from:to], float32(weight))
		if to == len(c.sum) {
			c.terms++
		}
	}
}

// drainSteps returns the number of calls of drain that empty the sum.
func (c *correlator) drainSteps() int {
	return 2*c.pieces() + vec.Steps(len(c.sum)) + vec.Pieces(c.lags+1)
}

// drain takes one step in giving the real part of the sum at each lag, and starting a new sum.
func (c *correlator) drain(step int, take func(lag int, sum float64)) {
	// The sum is the conjugate of the cross spectrum, so a forward transform undoes it.
	n := len(c.sum)
	switch pieces, transform := c.pieces(), vec.Steps(n); {
	case step < pieces:
		vec.ReorderStep(c.all, c.sum, step)
		c.terms = 0
	case step < pieces+transform:
		c.fft.Step(c.all, step-pieces)
	case step < 2*pieces+transform:
		vec.ReorderStep(c.later, c.all, step-pieces-transform)
	default:
		from, to := vec.Piece(step-2*pieces-transform, c.lags+1)
		for i, z := range c.later[from:to] {
			take(from+i, float64(real(z))/float64(n))
		}
	}
}
