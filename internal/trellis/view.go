package trellis

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A view is an excerpt of a signal, made ready for a search. The even blocks are
// for fitting, and the odd ones are held out.
type view struct {
	frame
	blocks      [excerptBlocks]block
	covariances [excerptBlocks / 2]covariance // of the first block for fitting, the first two, and so on
	correlation [maxTaps]complex128           // the mean of x[n] conj(x[n-k])
	moments     [4]complex128                 // the sum of x to the power of 2, 4, 8 and 16
	quantiles   [quantileCount]float32        // of a real view, at even steps from the least sample
	gaussian    float64                       // the held-out score of Gaussian noise of the same spectrum
	local       float64                       // the score of a local predictor, less that
}

// A viewer holds the memory that making a view takes.
type viewer struct {
	dims           int
	x, raised      []complex64
	lines          *dsp.Periodogram
	autocorrelator *adapt.Autocorrelation[complex64]
}

// newViewer returns a viewer that borrows the memory of a lattice and an examiner.
func newViewer(l *Lattice, e *Examiner) viewer {
	return viewer{
		dims: l.dims, x: l.scratch(1), raised: l.scratch(2),
		lines:          e.lines,
		autocorrelator: e.piece,
	}
}

// prepare makes a view of an excerpt, unless its tails are not lighter than those of noise.
func (w *viewer) prepare(v *view, excerpt []complex64) bool {
	x := w.x[:len(excerpt)]
	v.frame = frameOf(excerpt, x)
	v.applyPatched(x, excerpt)
	if !hasLightTails(x, w.dims) {
		return false
	}
	if w.dims == 2 {
		v.frequency = w.carrier(x)
		v.applyPatched(x, excerpt)
	} else {
		w.findQuantiles(v, x)
	}
	steps := (len(x) - excerptMargins) / (excerptBlocks * vec.LaneCount)
	var total covariance
	for i := range v.blocks {
		v.blocks[i].load(x[i*vec.LaneCount*steps:], steps)
		if i%2 == 0 {
			total.add(&v.blocks[i])
			v.covariances[i/2] = total
		}
	}
	for k := range v.correlation {
		v.correlation[k] = total[k][0] / total[0][0]
	}
	clear(v.moments[:])
	for n := 0; n < len(x) && w.dims == 2; n++ {
		z := complex128(x[n])
		for i := range v.moments {
			z *= z
			v.moments[i] += z
		}
	}
	whole, heldOut := w.scoreGaussian(x, vec.LaneCount*steps)
	v.gaussian = heldOut
	v.local = localScore(x, w.dims) - whole
	return true
}

// findQuantiles sets the quantiles of a view from the start of its real samples x.
func (w *viewer) findQuantiles(v *view, x []complex64) {
	sorted := vec.Floats(w.raised)[:min(len(x), 2*BlockLen)]
	for n := range sorted {
		sorted[n] = real(x[n])
	}
	slices.Sort(sorted)
	for i := range v.quantiles {
		v.quantiles[i] = sorted[i*len(sorted)/quantileCount]
	}
}

// hasLightTails reports whether the excess kurtosis of x, which has unit power, is surely negative.
func hasLightTails(x []complex64, dims int) bool {
	var fourth float32
	var square complex64
	for _, v := range x {
		fourth += dsp.Power(v) * dsp.Power(v)
		square += vec.Times(v, v)
	}
	n := float64(len(x))
	excess := float64(fourth)/n - 2 - vec.Power(complex128(square))/(n*n)
	variance := [2]float64{24, 4}[dims-1] / n // of the excess of white noise
	return fourth > 0 && excess < -max(tailSigmas*math.Sqrt(variance), leastExcess/float64(dims))
}

// carrier returns the frequency at which the points turn, from the line in the square of
// x or else in its fourth power. It returns 0 if there is no line, or if it may be at 0.
func (w *viewer) carrier(x []complex64) float64 {
	x = x[:min(len(x), excerptBlocks*BlockLen)&^7]
	raised := w.raised[:copy(w.raised, x)]
	for order := 2.0; order <= 4; order *= 2 {
		for n, v := range raised {
			raised[n] = vec.Times(v, v)
		}
		n, energy := len(x)/4, vec.Dot(raised, raised)
		line, power := w.lines.Peak(order*maxFrequency, raised[:n], raised[n:2*n], raised[2*n:3*n], raised[3*n:])
		if power < energy*lineThreshold {
			continue
		}
		line = dsp.Refine(line, raised[:2*n], raised[2*n:])
		line = dsp.Refine(line, raised)
		// This is the Cramér-Rao bound on a tone's frequency, for the SNR of the whole excerpt.
		sigma := math.Sqrt(1.5*energy/power) / (2 * math.Pi * float64(len(x)))
		if math.Abs(line) < stillSigmas*sigma {
			return 0
		}
		return line / order
	}
	return 0
}

// scoreGaussian fits a long autoregression to x, and returns its score on the
// start of x that [localScore] sees, and on the blocks that are held out.
func (w *viewer) scoreGaussian(x []complex64, blockLen int) (start, heldOut float64) {
	w.autocorrelator.Reset()
	for end := len(x); end >= BlockLen; end -= BlockLen / 2 {
		w.autocorrelator.Add(x[:end], 0)
	}
	var predictor [nullOrder + 1]complex128
	w.autocorrelator.Predict(predictor[:], 1)
	var taps [nullOrder + 1]complex64
	for k, a := range predictor {
		taps[nullOrder-k] = complex64(cmplx.Conj(a))
	}
	errors := w.raised[:len(x)]
	vec.Filter(errors[nullOrder:], x, taps[:])

	var squares float64
	for i := 1; i < excerptBlocks; i += 2 {
		held := errors[noiseOrder+searchMargin+i*blockLen:][:blockLen]
		squares += vec.Dot(held, held)
	}
	first := errors[nullOrder:min(len(x), localLen)]
	return gaussianScore(vec.Dot(first, first)/float64(len(first)), w.dims), gaussianScore(squares/float64(blockLen*excerptBlocks/2), w.dims)
}
