package equalizer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// Fit finds one fixed filter for a whole recording. It tries several starts on
// blocks from all over it and refines the best on everything, leaving out idle
// stretches and spikes. Its memory does not depend on the recording's length.
//
// The recording needs four samples for each tap, and at least 128. To filter it
// so that events keep their time, give the result to [New] with
// [Config.TrimDelay], then freeze, process and flush.
//
// The status gives the verdict, the entropy and the delay; it counts nothing.
func Fit[T Sample](ctx context.Context, rec Recording, c Config) (*Filter, Status, error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, Status{}, err
	}
	if c.Algorithm != Auto {
		return nil, Status{}, errors.New("equalizer: the offline fit has its own algorithm, and takes no other")
	}
	if n, least := rec.Len()/int64(vec.Width[T]()), int64(max(4*c.Taps, 128)); n < least {
		return nil, Status{}, fmt.Errorf("equalizer: a fit of %d taps needs at least %d samples, and there are %d", c.Taps, least, n)
	}

	f := newFitter[T](ctx, rec, c)
	best := f.search(c.Filter)
	// Impulses that are rare enough look like spikes on an idle line.
	if !f.all && c.Source == AnySource && !f.convinced(best) {
		f.all = true
		if other := f.search(c.Filter); f.convinced(other) {
			best = other
		} else {
			f.all = false
		}
	}
	filter, status := f.finish(best)
	if f.err != nil {
		return nil, Status{}, f.err
	}
	return filter, status, nil
}

// A trial is a filter, and what its outputs on a recording are like.
type trial[T Sample] struct {
	fir[T]
	outputs         float64 // how many were seen
	power, flat     float64
	kurtosis        float64
	entropy         float64
	merit, evidence float64 // for each output
}

// faked returns the most evidence that fitting the taps to noise gives. With
// few outputs for each, a tap can pin one of them to the peak of a narrow kernel.
func (t *trial[T]) faked() float64 {
	taps := float64(len(t.taps))
	return taps * (fakedPerTap + pinnedPerTap*min(1, fewOutputs*taps/t.outputs))
}

// A fitter descends the same criterion as a search, by whole passes.
type fitter[T Sample] struct {
	*reel[T]
	config   Config
	whitener *whitener[T]
	colour   *colour[T] // of the outputs
	halves   [2]ladder  // their density in even and odd blocks,
	whole    ladder     // in both,
	cover    ladder     // and the ends of the grid, for tables that cover it all
	last     []T        // R times the last step
}

func newFitter[T Sample](ctx context.Context, rec Recording, c Config) *fitter[T] {
	f := &fitter[T]{
		reel: newReel[T](ctx, rec, c), config: c, last: make([]T, c.Taps),
		halves: [2]ladder{newLadder(), newLadder()}, whole: newLadder(), cover: newLadder(),
	}
	f.whitener, f.colour = newWhitener[T](c.Taps, len(f.full)), newOutputColour[T](c, len(f.y))
	f.cover.fill([]float32{span * float32(f.dims-2), span})
	f.all = c.Source == Impulsive
	return f
}

// search tries every start, first by way of the kurtosis and then without it,
// and returns the best.
func (f *fitter[T]) search(given *Filter) *trial[T] {
	f.whitener.blocks = 0
	f.each(surveyBlocks, func(int) { f.whitener.add(f.x, 0) })
	f.whitener.factorize()

	starter := newStarter[T](f.config)
	best := &trial[T]{fir: newFIR[T](f.config.Taps), merit: math.Inf(-1)}
	starter.fill(&best.fir, spike, nil)
	try := func(t *trial[T], floor int) {
		if f.measure(t) && f.measure(t) { // the first only sets the scale
			for ; floor >= 0; floor-- {
				f.descend(t, floor, trialBlocks, rungSteps)
			}
			if f.measure(t) && t.merit+sharpness(t.kurtosis) > best.merit+sharpness(best.kurtosis) {
				best = t
			}
		}
	}
	if given != nil {
		try(&trial[T]{fir: firOf[T](given)}, blindRung)
	}
	for _, floor := range [2]int{rungs, blindRung} {
		for kind := range starts {
			t := &trial[T]{fir: newFIR[T](f.config.Taps)}
			starter.fill(&t.fir, kind, f.whitener.colour)
			try(t, floor)
		}
	}
	if f.blocks > trialBlocks {
		f.descend(best, 0, f.blocks, int(max(min(polishBlocks/f.blocks, rungSteps), 1)))
		f.measure(best)
	}
	return best
}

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
		if lastLength > 0 { // lengthen steps that agree, and shorten those that reverse
			agreement := vec.Dot(f.step, f.last) / math.Sqrt(length*lastLength)
			boost = clamp(boost*math.Exp(0.7*clamp(agreement, -1, 1)-0.1), 1.0/mostBoost, mostBoost)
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

// convinced reports whether a trial shows more structure than fitting its taps
// to noise could.
func (f *fitter[T]) convinced(t *trial[T]) bool {
	return t.evidence*t.outputs > lockEvidence+t.faked() && !dependent(-t.entropy-t.merit, t.kurtosis)
}

// finish gives the output zero mean and unit power, and finds its delay: the
// lag at which it is most like the input.
func (f *fitter[T]) finish(t *trial[T]) (*Filter, Status) {
	if t.kurtosis > 0 { // the pauses of an impulsive source are part of it
		f.quiet = 0
	}
	var mean complex128
	n := f.each(f.blocks, func(int) {
		sum, _, _ := vec.Moments(f.x[len(f.x)-len(f.full):])
		mean += sum
	})
	f.remove(mean * complex(1/(float64(max(n, 1))*float64(len(f.full))), 0))

	sum, lags, likeness := 0.0, make([]T, 2*len(t.taps)), make([]complex128, 2*len(t.taps))
	n = f.each(f.blocks, func(int) {
		sum += f.filter(f.y, t.fir)
		f.correlate(lags, f.y, 0)
		for i, v := range lags {
			likeness[i] += vec.Complex(v)
		}
	})
	p := sum / float64(n)
	if usable(p) {
		vec.Scale(t.taps, 1/math.Sqrt(p))
		for i, v := range likeness {
			lags[i] = vec.From[T](v / complex(float64(n)*math.Sqrt(p), 0))
		}
	}
	filter := filterOf(t.fir, f.scaling, f.stride)
	if usable(p) {
		filter.Delay = len(lags) - 1 - largest(lags)
	}

	filter.Locked = f.convinced(t)
	status := Status{State: Locked, Entropy: t.entropy, Delay: filter.Delay}
	switch {
	case f.silent:
		status.State = Silent
	case !filter.Locked:
		status.State = whyUnlocked(t.entropy+(lockEvidence+t.faked())/max(t.outputs, 1), t.kurtosis, f.source)
	}
	return filter, status
}
