package link

import (
	"cmp"
	"context"
	"fmt"
	"math/cmplx"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// Fit finds one fixed filter for a whole recording, as [equalizer.Fit] does. It
// fits only where there is a symbol clock and no preamble, so the noise between
// bursts may be louder than they are, and each burst may have its own clock
// phase and offset. Its memory does not depend on the recording's length.
//
// The recording needs two symbols for each tap, and at least 66. Give the result
// to [NewPlayer], or to [New].
//
// The status gives the verdict, the entropy, the delay and the clock.
func Fit[T Sample](ctx context.Context, rec equalizer.Recording, c Config) (*equalizer.Filter, Status, error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, Status{}, err
	}
	sps := c.SamplesPerSymbol
	if sps == 0 {
		filter, verdict, err := equalizer.Fit[T](ctx, rec, c.core())
		return filter, Status{Status: verdict}, err
	}
	least := max(2*c.taps(), clockBlock) + 2 // as a slow clock may give fewer
	if n := int64(float64(rec.Len()/int64(vec.Width[T]())) / sps); n < int64(least) {
		return nil, Status{}, fmt.Errorf("link: a fit of %d taps needs at least %d symbols, and there are %d", c.taps(), least, n)
	}
	usual, err := typical[T](ctx, rec, sps)
	if err != nil {
		return nil, Status{}, err
	}
	usual.line = cmp.Or(c.shape(), usual.line) // the given taps need their own

	r := newRetimer[T](ctx, rec, sps, usual)
	samples := gather(r, 2*least)
	if err := r.failure(); err != nil {
		return nil, Status{}, err
	}
	filter, verdict, err := equalizer.Fit[T](ctx, equalizer.InMemory(samples), c.core())
	if err != nil {
		return nil, Status{}, err
	}
	status := Status{Status: verdict}
	r.describe(&status)
	return label(filter, sps, usual.line), status, nil
}

// gather returns the samples to fit on: from the bursts or, if they hold fewer
// than least, from everywhere.
func gather[T Sample](r *retimer[T], least int) []T {
	var bursts, rest excerpt[T]
	var block, last [halves]T
	for run := 0; ; last = block {
		n, signal := r.next(&block)
		if len(bursts.samples) < least {
			rest.add(block[:n&^1])
		}
		if n < halves {
			break
		}
		// A burst's first and last blocks may be partly noise.
		if run++; !signal {
			run = 0
		} else if run > 2 && !isPattern(&last) {
			bursts.add(last[:])
		}
	}
	if len(bursts.samples) < least {
		return rest.samples
	}
	return bursts.samples
}

// isPattern reports whether a block repeats itself, as a preamble does. That
// shows the channel at a few frequencies only, and has less entropy than any data.
func isPattern[T Sample](block *[halves]T) bool {
	var y [clockBlock]complex128
	var mean complex128
	for k := range y {
		y[k] = vec.Complex(block[2*k+1])
		mean += scaled(y[k], 1.0/clockBlock)
	}
	for lag := patternLags / 2; lag <= patternLags; lag++ {
		var match complex128
		var energy float64
		for k, v := range y[lag:] {
			early, late := y[k]-mean, v-mean
			match, energy = match+late*cmplx.Conj(early), energy+(vec.Power(early)+vec.Power(late))/2
		}
		if cmplx.Abs(match) > patternMatch*energy {
			return true
		}
	}
	return false
}

// An excerpt keeps evenly spread runs of the blocks that it is given.
type excerpt[T Sample] struct {
	samples []T
	blocks  int64 // offered
	halved  int   // times that it has dropped every other run
}

func (e *excerpt[T]) add(block []T) {
	const run = excerptRun * halves
	if len(e.samples) == excerptBlocks*halves {
		for at := 0; 2*at < len(e.samples); at += run {
			copy(e.samples[at:at+run], e.samples[2*at:])
		}
		e.samples = e.samples[:len(e.samples)/2]
		e.halved++
	}
	if e.blocks/excerptRun%(1<<e.halved) == 0 {
		e.samples = append(e.samples, block...)
	}
	e.blocks++
}
