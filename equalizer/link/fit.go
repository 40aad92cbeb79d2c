package link

import (
	"context"
	"math/cmplx"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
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
// The status gives the verdict, the entropy, the delay and the clock, and says
// whether there is a carrier.
func Fit[T Sample](ctx context.Context, rec equalizer.Recording, c Config) (*equalizer.Filter, Status, error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, Status{}, err
	}
	if _, err := newCore[T](c, false); err != nil { // before the work
		return nil, Status{}, err
	}
	var s Status
	if c.SamplesPerSymbol == 0 {
		c.Filter, s.Status, err = equalizer.Fit[T](ctx, rec, c.core())
	} else {
		c.Filter, s, err = fitRetimed[T](ctx, rec, c)
	}
	if err == nil && c.carriers() > 0 && !c.OQPSK {
		err = findCarrier[T](ctx, rec, c, &s)
	}
	if err != nil {
		return nil, Status{}, err
	}
	s.Realignments = 0
	s.setStages(c)
	c.Filter.Locked = s.Locked()
	return c.Filter, s, nil
}

// fitRetimed fits the taps on the transmitter's clock.
func fitRetimed[T Sample](ctx context.Context, rec equalizer.Recording, c Config) (f *equalizer.Filter, s Status, err error) {
	least := max(2*c.rows()*c.taps(), clockBlock) + 2 // as a slow clock may give fewer
	if n := int64(float64(rec.Len()/int64(c.Inputs*vec.Width[T]())) / c.SamplesPerSymbol); n < int64(least) {
		return nil, s, fault.New("link", "a fit of %d taps needs at least %d symbols, and there are %d", c.rows()*c.taps(), least, n)
	}
	usual, err := typical[T](ctx, rec, c, shapeMemory)
	if err != nil {
		return nil, s, err
	}
	shape := c.shape()
	if usual != nil {
		c.prefer(usual)
		shape = usual.line()
	}
	source := newSource[T](ctx, rec, c, usual)
	samples := equalizer.InMemory(gather(source, c.Inputs, 2*least))
	if err := source.failure(); err != nil {
		return nil, s, err
	}
	if c.OQPSK {
		f, s.Status, err = equalizer.Fit[float32](ctx, samples, c.core())
		s.Status = paired(s.Status)
	} else {
		f, s.Status, err = equalizer.Fit[T](ctx, samples, c.core())
	}
	if err != nil {
		return nil, s, err
	}
	source.describe(&s, c)
	return c.label(f, shape), s, nil
}

// findCarrier plays a recording until it has found the carriers, and adds them to s.
func findCarrier[T Sample](ctx context.Context, rec equalizer.Recording, c Config, s *Status) error {
	c.Packets = false
	p, err := newPlayer[T](ctx, rec, c)
	if err != nil {
		return err
	}
	// The segment that was read for the first lock is worth averaging over.
	for len(p.symbols.next()) > 0 && (!s.CarrierLocked || p.derotator.symbols.at != p.derotator.symbols.end) {
		describeCarriers(s, c, p.carriers)
	}
	return p.source.failure()
}

// gather returns the frames to fit on: the data in the bursts or, if there are
// fewer than least, their patterns too, or failing that everything.
func gather[T Sample](s *source[T], inputs, least int) []T {
	size := halves * inputs
	data, bursts, all := excerpt[T]{size: size}, excerpt[T]{size: size}, excerpt[T]{size: size}
	enough := func(e *excerpt[T]) bool { return len(e.samples) >= least*inputs }
	last := make([]T, size)
	for run := 0; ; {
		block, signal := s.next()
		if !enough(&bursts) {
			all.add(block[:len(block)-len(block)%(2*inputs)])
		}
		if len(block) < size {
			break
		}
		// A burst's first and last blocks may be partly noise.
		run++
		if !signal {
			run = 0
		} else if run > 2 {
			bursts.add(last)
			if !isPattern(last, inputs) {
				data.add(last)
			}
		}
		copy(last, block)
	}
	switch {
	case enough(&data):
		return data.samples
	case enough(&bursts):
		return bursts.samples
	}
	return all.samples
}

// isPattern reports whether a block repeats itself, as a preamble does. That
// shows the channel at a few frequencies only, and has less entropy than any data.
func isPattern[T Sample](block []T, inputs int) bool {
	var y [clockBlock]complex128
	var mean complex128
	for k := range y {
		y[k] = vec.Complex(block[(2*k+1)*inputs])
		mean += dsp.Scaled(y[k], 1.0/clockBlock)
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
	size    int // of a block
	samples []T
	blocks  int64 // offered
	halved  int   // times that it has dropped every other run
}

func (e *excerpt[T]) add(block []T) {
	run := excerptRun * e.size
	if len(e.samples) == excerptBlocks*e.size {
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
