package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

// rateTolerance is how far apart two rates may be and count as the same: as far
// as a link's clock is followed.
const rateTolerance = 0.005

// Resuming returns c with a filter that an earlier run of the same job has left.
// If it is another job's, for another kind of input, rate or shape, the error says
// how it differs. If c itself does not suit the format, that is a [ConfigError].
//
// This is stricter than setting the Equalizer's Filter, which takes the shape and
// the symbol rate from the filter.
func (c Config) Resuming(saved *equalizer.Filter, in stream.Format) (Config, error) {
	fresh, err := resolve(c, in)
	if err != nil {
		return c, err
	}
	resumed := c
	resumed.Equalizer.Filter = saved
	with, err := resolve(resumed, in)
	if c.Auto && err == nil { // Whatever signal the earlier run found is this job's.
		fresh.signal = with.signal
	}
	if err := fresh.compare(saved); err != nil {
		return c, &fault.Error{Package: "pipeline", Reason: err}
	}
	if refusal, ok := errors.AsType[*ConfigError](err); ok { // The fault is the filter's, and not c's.
		return c, refusal.Err
	}
	return resumed, err
}

// compare says how a saved filter differs from those that the plan makes.
func (p plan) compare(saved *equalizer.Filter) error {
	s, e := p.signal, p.config.Equalizer
	staggered := s.Kind == frontend.OQPSK
	taps := cmp.Or(e.Taps, equalizer.DefaultTaps)
	if e.Filter != nil {
		taps = e.Filter.Len()
	} else if staggered { // Its taps are real, two for each I/Q sample.
		taps *= 2
	}
	differ := func(a, b float64) bool { return a > 0 && b > 0 && math.Abs(a/b-1) > rateTolerance }
	switch {
	case differ(saved.Rate, p.input.Rate):
		return fmt.Errorf("the filter is for %g samples a second, not %g", saved.Rate, p.input.Rate)
	case differ(saved.SamplesPerSymbol, s.SamplesPerSymbol):
		return fmt.Errorf("the filter is for %.6g samples a symbol, not %.6g", saved.SamplesPerSymbol, s.SamplesPerSymbol)
	case saved.Inputs() != e.Inputs:
		return fmt.Errorf("the filter's number of inputs is %d, not %d", saved.Inputs(), e.Inputs)
	case saved.Sources() != e.Sources:
		return fmt.Errorf("the filter's number of sources is %d, not %d", saved.Sources(), e.Sources)
	case saved.Tuning.Center != 0 && s.Kind == frontend.Baseband:
		return errors.New("the filter was made with a carrier, and this run has none")
	case saved.Len() != taps:
		return fmt.Errorf("the filter has %d taps, not %d", saved.Len(), taps)
	}

	clocked := saved.SamplesPerSymbol != 0
	for _, trait := range []struct {
		name    string
		was, is bool
	}{
		{"clock recovery", clocked, s.Clocked},
		{"the offset of OQPSK", saved.Tuning.OQPSK, staggered},
		{"an FM discriminator", saved.Tuning.FM, s.Kind == frontend.FM},
		{"an envelope detector", saved.Tuning.OOK, s.Kind == frontend.OOK},
		{"a band of its own", !clocked && saved.Tuning.BandHigh > saved.Tuning.BandLow, s.isSubband()},
		{"a conjugate path", saved.WidelyLinear(), e.WidelyLinear},
		{"I/Q samples", saved.Complex, p.equalizesIQ() && !staggered},
	} {
		switch {
		case trait.was && !trait.is:
			return fmt.Errorf("the filter was made with %s, and this run has none", trait.name)
		case trait.is && !trait.was:
			return fmt.Errorf("the filter was made without %s", trait.name)
		}
	}
	return nil
}
