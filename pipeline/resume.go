package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/deconv/deconv/equalizer"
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
	fresh, err := c.firstFilter(in)
	if err != nil {
		return c, err
	}
	resumed := c
	resumed.Equalizer.Filter = saved
	if err = c.compare(saved, fresh); err == nil {
		if _, err = resumed.firstFilter(in); err == nil {
			return resumed, nil
		}
		if refusal, ok := errors.AsType[*ConfigError](err); ok { // which is the filter's fault, and not c's
			return c, refusal.Err
		}
	}
	return c, &fault.Error{Package: "pipeline", Reason: err}
}

// firstFilter returns the filter of a pipeline that has had no input.
func (c Config) firstFilter(in stream.Format) (*equalizer.Filter, error) {
	c.Offline = false
	p, err := New(context.Background(), &replay{format: in, recording: equalizer.InMemory([]float32{})}, c)
	if err != nil {
		return nil, err
	}
	f := p.Filter()
	if c.SymbolRate != 0 || c.SamplesPerSymbol != 0 { // as given, whether or not a front end has settled its own
		f.SamplesPerSymbol = cmp.Or(c.SamplesPerSymbol, in.Rate/c.SymbolRate)
	}
	return f, p.Close()
}

// compare says how a saved filter differs from the one that c would start with.
func (c Config) compare(saved, fresh *equalizer.Filter) error {
	differ := func(a, b float64) bool { return a > 0 && b > 0 && math.Abs(a/b-1) > rateTolerance }
	switch {
	case differ(saved.Rate, fresh.Rate):
		return fmt.Errorf("the filter is for %g samples a second, not %g", saved.Rate, fresh.Rate)
	case differ(saved.SamplesPerSymbol, fresh.SamplesPerSymbol) && !c.FindSymbolRate:
		return fmt.Errorf("the filter is for %.6g samples a symbol, not %.6g", saved.SamplesPerSymbol, fresh.SamplesPerSymbol)
	case saved.Inputs() != fresh.Inputs():
		return fmt.Errorf("the filter's number of inputs is %d, not %d", saved.Inputs(), fresh.Inputs())
	case saved.Sources() != fresh.Sources():
		return fmt.Errorf("the filter's number of sources is %d, not %d", saved.Sources(), fresh.Sources())
	case saved.Tuning.Center != 0 && !c.Carrier && !c.OQPSK && !c.FM:
		return errors.New("the filter was made with a carrier, and this run has none")
	case saved.Feedback != nil && !c.Equalizer.Feedback: // A filter has feedback only while that is of use.
		return errors.New("the filter was made with decision feedback, and this run has none")
	case saved.Len() != fresh.Len():
		return fmt.Errorf("the filter has %d taps, not %d", saved.Len(), fresh.Len())
	}
	for _, trait := range traits {
		switch was, is := trait.has(saved), trait.has(fresh); {
		case was && !is:
			return fmt.Errorf("the filter was made with %s, and this run has none", trait.name)
		case is && !was:
			return fmt.Errorf("the filter was made without %s", trait.name)
		}
	}
	return nil
}

// traits are what a filter has or has not.
var traits = []struct {
	name string
	has  func(*equalizer.Filter) bool
}{
	{"clock recovery", func(f *equalizer.Filter) bool { return f.SamplesPerSymbol != 0 }},
	{"the offset of OQPSK", func(f *equalizer.Filter) bool { return f.Tuning.OQPSK }},
	{"an FM discriminator", func(f *equalizer.Filter) bool { return f.Tuning.FM }},
	{"a band of its own", func(f *equalizer.Filter) bool { return f.SamplesPerSymbol == 0 && f.Tuning.BandHigh > f.Tuning.BandLow }},
	{"a conjugate path", (*equalizer.Filter).WidelyLinear},
	{"I/Q samples", func(f *equalizer.Filter) bool { return f.Complex }},
}
