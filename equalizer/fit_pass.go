package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// measure finds the density and the merit of a trial's outputs, and scales its
// taps to unit power. It reports false if there is no signal to measure.
func (f *fitter[T]) measure(t *trial[T]) bool {
	f.halves[0].forget(0)
	f.halves[1].forget(0)
	f.colour.blocks = 0
	sum, fourth, flat := 0.0, 0.0, 0i
	blocks := f.each(trialBlocks, func(i int) {
		sum += f.filter(f.y, t.fir)
		f.bin()
		f.halves[i%2].merge(&f.present)
		f.colour.add(f.y, 0)
		_, m4 := f.moments()
		fourth += m4
		if f.dims == 2 {
			flat += flatness(iq(f.y))
		}
	})
	t.outputs, t.power = float64(blocks*len(f.y)), sum/float64(blocks)
	if blocks < 2 || !usable(t.power) {
		return false
	}
	f.whole.forget(0)
	f.whole.merge(&f.halves[0])
	f.whole.merge(&f.halves[1])
	t.kurtosis = kurtosis(t.power, fourth/float64(blocks), f.dims)
	t.flat, t.entropy = cmplx.Abs(flat)/float64(blocks), 0
	for i := range 2 {
		t.entropy += f.criterion(&f.halves[i], &f.halves[1-i], t.power, t.flat) / 2
	}
	t.merit, t.evidence = f.source.weigh(t.entropy, f.colour.redundancy(), t.kurtosis)
	vec.Scale(t.taps, 1/math.Sqrt(t.power))
	return true
}

// chooseRung returns the most informative rung from floor up, and its grade
// when each half of the outputs is scored by the other. It leaves that rung's
// table built from both.
func (f *fitter[T]) chooseRung(t *trial[T], floor int) (best int, most grade) {
	best = -1
	for rung := lightRung; rung >= floor; rung-- {
		if !f.source.allows(rung, t.kurtosis) {
			continue
		}
		g := f.build(rung, &f.halves[0], &f.halves[1])
		if g.blend(f.build(rung, &f.halves[1], &f.halves[0]), 0.5); best < 0 || g.information() > most.information() {
			best, most = rung, g
		}
	}
	f.build(best, &f.whole, &f.cover)
	return best, most
}

// descend takes Newton steps, each from a pass over up to so many blocks, until
// they are small beside the error that so few samples must leave.
func (f *fitter[T]) descend(t *trial[T], floor int, blocks int64, steps int) {
	boost, lastLength, slid := 1.0, 0.0, 0
	for ; steps > 0 && f.measure(t); steps-- {
		rung, g := f.chooseRung(t, floor)
		information := max(g.information(), leastInformation)
		outputs := f.differentiate(t, rung, g.curvature(), blocks)
		f.whitener.solve(f.step, f.gradient)
		length := vec.Dot(f.step, f.gradient)
		if !usable(length) {
			return
		}
		// The share of the last step that this one repeats gives the true curvature
		// along it, by Barzilai and Borwein's rule.
		if lastLength > 0 {
			repeated := vec.Dot(f.step, f.last) / lastLength
			boost = clamp(boost/max(1-repeated, 1.0/mostSpurt), 1.0/mostBoost, mostBoost)
		}
		copy(f.last, f.gradient)
		lastLength = length
		boost = t.move(f.step, length, boost)

		tapError := float64(len(t.taps)) / outputs / information
		if boost*boost*length > restingStep*tapError {
			continue
		}
		by, _ := t.wantedShift(f.whitener, tapError)
		if by == 0 || by*slid < 0 {
			return
		}
		t.shift(by, f.whitener)
		boost, lastLength, slid = 1, 0, by
	}
}

// differentiate sets gradient to mean(φ conj(x)) / slope over up to so many
// blocks, and returns the number of outputs in them.
func (f *fitter[T]) differentiate(t *trial[T], rung int, slope float64, blocks int64) float64 {
	// The entropy's and the variance's gradients, summed apart until β is known.
	entropy, variance := make([]complex128, len(t.taps)), make([]complex128, len(t.taps))
	add := func(sum []complex128, e []T) {
		f.correlate(f.gradient, e, t.at)
		for j, v := range f.gradient {
			sum[j] += vec.Complex(v)
		}
	}
	var psiY, yY float64
	// Impacts that ring would be sought in an ever narrower band, at the cost of
	// their sharpness, unless a little of the redundancy counted too.
	ringing := rung == heavyRung && t.merit < 0
	whitening, inner := make([]T, 2*outputLags-1), f.other[:len(f.y)-2*outputLags+2]
	f.colour.whitening(whitening)
	n := f.each(blocks, func(int) {
		f.filter(f.y, t.fir)
		f.moduli()
		f.score(rung, t.kurtosis)
		if ringing {
			vec.Filter(inner, f.y, whitening)
			vec.Mix(f.phi[outputLags-1:], 1, inner, ringingWeight)
		}
		if f.dims == 2 {
			flatten(iq(f.phi), iq(f.y), t.flat, slope)
		}
		psiY, yY = psiY+vec.Dot(f.phi, f.y), yY+vec.Dot(f.y, f.y)
		add(entropy, f.phi)
		add(variance, f.y)
	})
	for j := range f.gradient {
		f.gradient[j] = vec.From[T]((entropy[j] - complex(psiY/yY, 0)*variance[j]) / complex(float64(n)*slope, 0))
	}
	return float64(n * len(f.y))
}
