package pipeline

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

// A Signal says what a receiver takes its input to be. A [Config] and its filter
// resolve to one, once. Frequencies are in cycles a frame of the input.
type Signal struct {
	// Kind says how the symbols are carried. It is Baseband for what is no link.
	Kind frontend.Kind
	// Clocked says that the symbol clock is recovered.
	Clocked bool
	// SamplesPerSymbol is the stated value. It is 0 if there is no clock to
	// recover, or its rate is to be found.
	SamplesPerSymbol float64
	// Center, if HasCenter, is near the signal that is wanted.
	Center    float64
	HasCenter bool
	// Band is where to look for a link or, with no link, what to equalize.
	Band frontend.Band
	// Auto says that what was not stated is found, the kind included. Kind and Clocked
	// are then settled before the first output.
	Auto bool

	findsKind bool // and that has yet to be done
}

func isKeyed(k frontend.Kind) bool { return k == frontend.FM || k == frontend.OOK }

// HasCarrier reports whether a carrier's phase is recovered.
func (s Signal) HasCarrier() bool { return s.Kind == frontend.Linear || s.Kind == frontend.OQPSK }

// FindsRate reports whether the symbol rate is to be found.
func (s Signal) FindsRate() bool { return s.Clocked && s.SamplesPerSymbol == 0 }

// isLink reports whether there is a clock or a carrier to recover.
func (s Signal) isLink() bool { return s.Clocked || s.Kind != frontend.Baseband }

// isSearched reports whether the signal is looked for anywhere in the band.
func (s Signal) isSearched() bool { return s.Clocked && (s.Kind != frontend.Baseband || s.findsKind) }

// isTuned reports whether a link needs the front end, to be found or resampled.
func (s Signal) isTuned() bool {
	return s.isSearched() || s.Clocked && (s.Auto || s.SamplesPerSymbol < link.MinSamplesPerSymbol)
}

// isSubband reports whether one band of the input is equalized alone.
func (s Signal) isSubband() bool { return !s.isLink() && s.Band != frontend.Band{} }

// A plan is a config that has been completed and checked for one input.
type plan struct {
	config Config // Only the signal says what the input is.
	signal Signal
	input  stream.Format
}

// resolve returns the plan for an input, or says why the config does not suit it.
func resolve(c Config, in stream.Format) (plan, error) {
	c = c.shapedLikeFilter(in).tunedLikeFilter(in).shapedForRecords()
	p := plan{config: c, signal: c.signal(in.Rate), input: in}
	return p, p.check()
}

// signal returns what c says of an input at a sample rate, which may be 0.
func (c Config) signal(rate float64) Signal {
	s := Signal{
		SamplesPerSymbol: c.SamplesPerSymbol,
		Center:           c.Center / cmp.Or(rate, 1), HasCenter: c.HasCenter, Band: perSample(c.Band, rate),
	}
	filter := c.linkFilter()
	s.Auto = c.Auto && c.Equalizer.Filter == nil
	s.Clocked = s.Auto || c.SamplesPerSymbol != 0 || c.SymbolRate != 0 || c.FindSymbolRate || filter != nil

	switch {
	case c.FM:
		s.Kind = frontend.FM
	case c.OOK:
		s.Kind = frontend.OOK
	case c.OQPSK || filter != nil && filter.Tuning.OQPSK:
		s.Kind = frontend.OQPSK
	case c.Carrier:
		s.Kind = frontend.Linear
	default:
		s.findsKind = s.Auto
	}

	switch {
	case c.SymbolRate != 0:
		s.SamplesPerSymbol = rate / c.SymbolRate
	case c.SamplesPerSymbol == 0 && !c.FindSymbolRate && filter != nil:
		s.SamplesPerSymbol = filter.SamplesPerSymbol
		if filter.Rate > 0 && rate > 0 { // The link is the same, whatever sampled it.
			s.SamplesPerSymbol *= rate / filter.Rate
		}
	}
	return s
}

// linkFilter returns the config's filter if that was fitted with clock recovery, or else nil.
func (c Config) linkFilter() *equalizer.Filter {
	if f := c.Equalizer.Filter; f != nil && f.SamplesPerSymbol != 0 {
		return f
	}
	return nil
}

// shapedLikeFilter fills in the equalizer's shape, from the input and from any filter.
func (c Config) shapedLikeFilter(in stream.Format) Config {
	e := &c.Equalizer
	if f := e.Filter; f != nil {
		e.Sources = cmp.Or(e.Sources, f.Sources())
		e.WidelyLinear = e.WidelyLinear || f.WidelyLinear()
		e.Feedback = e.Feedback || f.Feedback != nil
	}
	e.Inputs = cmp.Or(e.Inputs, in.Channels)
	e.Sources = cmp.Or(e.Sources, 1)
	return c
}

// tunedLikeFilter fills in what c leaves open from its filter's tuning, as far
// as that suits the input.
func (c Config) tunedLikeFilter(in stream.Format) Config {
	f := c.Equalizer.Filter
	if f == nil {
		return c
	}
	t, unit := f.Tuning, 1.0
	if in.Rate > 0 {
		unit = cmp.Or(f.Rate, in.Rate)
	}
	band := frontend.Band{Low: t.BandLow * unit, High: t.BandHigh * unit}
	if c.linkFilter() == nil {
		c.Band = cmp.Or(c.Band, band)
		return c
	}
	hasPlace := t.Center != 0 || band != frontend.Band{}
	if in.Complex || t.Passband {
		c.FM, c.OOK = c.FM || t.FM, c.OOK || t.OOK
		c.Carrier = c.Carrier || !t.FM && !t.OOK && (t.Passband || hasPlace)
	}
	if !hasPlace || in.Complex == t.Passband || c.HasCenter || c.Band != (frontend.Band{}) {
		return c
	}
	// A capture at a lower rate may not reach so far, and then all of it is searched.
	if max(math.Abs(t.Center), -t.BandLow, t.BandHigh)*unit <= cmp.Or(in.Rate, 1)/2 {
		c.Center, c.HasCenter, c.Band = t.Center*unit, t.Center != 0, band
	}
	return c
}

// perSample returns a band in cycles a sample, from hertz if there is a rate.
func perSample(b frontend.Band, rate float64) frontend.Band {
	unit := cmp.Or(rate, 1)
	return frontend.Band{Low: b.Low / unit, High: b.High / unit}
}

// equalizesIQ reports whether the samples that reach the equalizer are I/Q.
func (p plan) equalizesIQ() bool {
	switch {
	case p.signal.findsKind: // which refuses the least until the kind is known
		return true
	case p.signal.isSearched():
		return p.signal.HasCarrier()
	case p.signal.isSubband():
		return p.input.Complex || p.signal.Band.Low > 0
	}
	return p.input.Complex
}

// link returns the settings of a link's equalizer. sps is the samples a symbol
// after the front end, or 0 with no clock to recover.
func (p plan) link(sps float64) link.Config {
	e := p.config.Equalizer
	return link.Config{
		SamplesPerSymbol: sps, Carrier: p.signal.HasCarrier(), OQPSK: p.signal.Kind == frontend.OQPSK,
		Taps: e.Taps, Delay: e.Delay, Source: e.Source, Filter: e.Filter, Inputs: e.Inputs, Sources: e.Sources,
		WidelyLinear: e.WidelyLinear, Feedback: e.Feedback, Reference: e.Reference,
		Packets: !p.config.Freeze, // A frozen filter is applied as it is.
	}
}
