package equalizer

import (
	"context"
	"errors"
	"fmt"
	"math"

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

func (t *trial[T]) redundancy() float64 { return -t.entropy - t.merit }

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

// search tries every start and returns the best. If the widest kernels lead to
// no clean source, it tries them again from a narrower one.
func (f *fitter[T]) search(given *Filter) *trial[T] {
	f.whitener.blocks = 0
	f.each(surveyBlocks, func(int) { f.whitener.add(f.x, 0) })
	f.whitener.factorize()

	starter := newStarter[T](f.config)
	best := &trial[T]{fir: newFIR[T](f.config.Taps), merit: math.Inf(-1)}
	starter.fill(&best.fir, spike, nil)
	try := func(t *trial[T], floor int) {
		if f.measure(t) { // which also sets its scale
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
		if floor == blindRung && (f.source == Impulsive || f.convinced(best) && best.redundancy() < mostRedundancy/2) {
			break
		}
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

// convinced reports whether a trial shows more structure than fitting its taps
// to noise could.
func (f *fitter[T]) convinced(t *trial[T]) bool {
	return t.evidence*t.outputs > lockEvidence+t.faked() && !dependent(t.redundancy(), t.kurtosis)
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
	case math.IsInf(t.merit, -1): // no start could be measured
		status.State = Searching
	case !filter.Locked:
		// A coloured output has fewer independent samples, and so is easier to fake.
		faked := (lockEvidence + t.faked()) * (1 + min(t.redundancy(), 1)) / max(t.outputs, 1)
		status.State = whyUnlocked(t.entropy+faked, t.kurtosis, f.source)
	}
	return filter, status
}
