package link

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/packet"
	"github.com/deconv/deconv/internal/vec"
)

// Sample is a real or an I/Q sample.
type Sample = equalizer.Sample

// Limits of [Config.SamplesPerSymbol].
const (
	MinSamplesPerSymbol = 2
	MaxSamplesPerSymbol = 100_000
)

// MaxRateError is the share by which the symbol rate may be off the stated one.
const MaxRateError = 5000e-6

// LookAhead is the number of symbols for which [Config.Packets] holds a stream back.
const LookAhead = packet.WindowLen - (packet.WindowLen-hopLen)/2

// A Config describes a link's equalizer. The zero value works, for an input that
// already has one sample a symbol.
type Config struct {
	// SamplesPerSymbol is the sample rate over the nominal symbol rate, which
	// may be off by 5,000 ppm. The default is the Filter's or, if there is
	// none, that the input has one sample a symbol and no clock to recover.
	SamplesPerSymbol float64
	// Carrier removes a carrier offset from I/Q samples, and leaves PSK, APSK or
	// QAM still and square to the axes. It finds an offset of up to 0.4 cycles a
	// symbol over the [Status.Symmetry], and follows it from there.
	Carrier bool
	// OQPSK says that Q is half a symbol behind I. The output is then QPSK. It
	// needs SamplesPerSymbol, right to 2,500 ppm, and a carrier within 0.02 cycles
	// a symbol. It implies Carrier. The default is the Filter's,
	// whose taps are then real, two for each I/Q sample.
	OQPSK bool

	// Packets makes bursts count from their first symbol. Beside the adaptive equalizer,
	// each burst is read with its own clock, level and carrier and a few taps or none,
	// and the better of the two is given out. Symbols keep their place in the output, but
	// a stream's come [LookAhead] symbols later. It does nothing without SamplesPerSymbol,
	// for I/Q without Carrier, or with OQPSK, a Reference, several inputs or over 128 taps.
	Packets bool

	// Taps is the filter's length, in half symbols if the clock is recovered.
	// The default is [equalizer.DefaultTaps].
	Taps int
	// Delay, if not nil, is the most inputs by which a symbol may come out late. A few
	// symbols of that go to the resampler. It is not for OQPSK, and turns Packets off.
	Delay *int
	// Source is the kind of signal to look for. Symbols have light tails, so here
	// the default is [equalizer.Bounded], and a rain of spikes cannot take over.
	Source equalizer.Source
	// Filter, if not nil, is where to start. It sets what it sets in an
	// [equalizer.Config]. It suits any sample rate, as its taps come after the resampler.
	Filter *equalizer.Filter

	// Inputs and Sources are as in [equalizer.Config]: samples are then interleaved
	// frames. All inputs share one clock, and each output has its own carrier loop.
	Inputs, Sources int
	// WidelyLinear and Feedback are as in [equalizer.Config]. The image is removed
	// before the carrier is, as a receiver's imbalance needs.
	WidelyLinear, Feedback bool
	// Reference is as in [equalizer.Config]. The carrier is then followed against it.
	Reference *equalizer.Reference
}

// Check returns the error that [New] would give for I/Q samples, or for real ones.
func (c Config) Check(iq bool) error {
	c, err := c.complete(dsp.Width(iq))
	if err != nil {
		return err
	}
	return c.core().Check(iq && !c.OQPSK)
}

// complete checks c and fills in its defaults, for samples of dims dimensions.
func (c Config) complete(dims int) (Config, error) {
	if f := c.Filter; f != nil {
		c.SamplesPerSymbol = cmp.Or(c.SamplesPerSymbol, f.SamplesPerSymbol)
		c.Inputs, c.Sources = cmp.Or(c.Inputs, f.Inputs()), cmp.Or(c.Sources, f.Sources())
		switch {
		case c.Inputs != f.Inputs():
			return c, fault.New("link", "the filter is for %d channels, not %d", f.Inputs(), c.Inputs)
		case c.SamplesPerSymbol != 0 && f.SamplesPerSymbol == 0:
			return c, fault.New("link", "the filter was not fitted with clock recovery, so its taps do not suit it")
		case c.OQPSK && !f.Tuning.OQPSK:
			return c, fault.New("link", "the filter was not fitted to OQPSK, so its taps do not suit it")
		}
		c.OQPSK = f.Tuning.OQPSK
		if len(f.Timing) != 0 && c.shape().power() == 0 {
			return c, fault.New("link", "the filter's timing is damaged")
		}
	}
	c.Carrier, c.Inputs, c.Sources = c.Carrier || c.OQPSK, cmp.Or(c.Inputs, 1), cmp.Or(c.Sources, 1)
	c.Packets = c.Packets && c.suitsPackets(dims)
	c.Packets = c.Packets && c.Delay == nil
	switch sps := c.SamplesPerSymbol; {
	case sps != 0 && !(sps >= MinSamplesPerSymbol && sps <= MaxSamplesPerSymbol):
		return c, fault.New("link", "the clock is recovered from %d to %d samples a symbol, not %g", MinSamplesPerSymbol, MaxSamplesPerSymbol, sps)
	case c.Inputs < 1 || c.Inputs > equalizer.MaxInputs:
		return c, fault.New("link", "a filter takes 1 to %d inputs, not %d", equalizer.MaxInputs, c.Inputs)
	case c.Delay != nil && c.OQPSK:
		return c, fault.New("link", "the delay of OQPSK cannot be bounded")
	case c.Delay != nil && *c.Delay < c.MinDelay():
		return c, fault.Refuse("link", "clock recovery alone is %d samples late; give ${Delay} at least that", c.MinDelay())
	case c.Carrier && dims == 1:
		return c, fault.New("link", "carrier recovery needs I/Q samples, and these are real")
	case c.OQPSK && sps == 0:
		return c, fault.New("link", "OQPSK needs at least 2 samples a symbol, and their number")
	case c.OQPSK && (c.Inputs > 1 || c.WidelyLinear || c.Reference != nil):
		return c, fault.New("link", "OQPSK takes one input and no reference, and its filter is widely linear already")
	case c.OQPSK && c.Taps > equalizer.MaxTaps/2:
		return c, fault.New("link", "a filter for OQPSK has at most %d taps, not %d", equalizer.MaxTaps/2, c.Taps)
	}
	return c, nil
}

// ReadsPackets reports whether [Config.Packets] is set and takes effect, for I/Q samples or for real ones.
func (c Config) ReadsPackets(iq bool) bool {
	c, err := c.complete(dsp.Width(iq))
	return err == nil && c.Packets
}

// suitsPackets reports whether the packet reader can give what the adaptive path gives.
func (c Config) suitsPackets(dims int) bool {
	still := dims == 1 || c.Carrier && !c.OQPSK
	return c.SamplesPerSymbol != 0 && still && c.Inputs == 1 && c.Reference == nil && c.taps() <= longestDelay*4/3
}

// core returns the config of the equalizer between the two loops.
func (c Config) core() equalizer.Config {
	core := equalizer.Config{
		Taps: c.Taps, Source: cmp.Or(c.Source, equalizer.Bounded), Filter: c.Filter, Delay: c.Delay, Decimation: 1,
		Inputs: c.Inputs, Sources: c.Sources, WidelyLinear: c.WidelyLinear, Feedback: c.Feedback, Reference: c.Reference,
	}
	if c.SamplesPerSymbol != 0 {
		core.Decimation = 2
	}
	if c.SamplesPerSymbol != 0 && c.Delay != nil {
		core.Delay = new(int(float64(*c.Delay-c.MinDelay()) * 2 / c.SamplesPerSymbol))
	}
	if c.OQPSK {
		core.Taps = 2 * cmp.Or(c.Taps, c.taps())
	}
	return core
}

// MinDelay returns the least [Config.Delay] that can be kept: the inputs for which the resampler waits.
func (c Config) MinDelay() int {
	return int(math.Ceil(filterSpan*c.SamplesPerSymbol/vec.RowStep)) * vec.RowStep / 2
}

// taps returns the filter's length, for one input.
func (c Config) taps() int {
	switch {
	case c.Filter == nil:
		return cmp.Or(c.Taps, equalizer.DefaultTaps)
	case c.OQPSK:
		return c.Filter.Len() / 2
	}
	return c.Filter.Len()
}

// rows counts the signals that are filtered.
func (c Config) rows() int {
	if c.WidelyLinear {
		return 2 * c.Inputs
	}
	return c.Inputs
}

// carriers counts the carrier loops. With a reference, the equalizer has its own.
func (c Config) carriers() int {
	if c.Carrier && c.Reference == nil {
		return c.Sources
	}
	return 0
}

// lineTurns returns the turns of the clock's line for each symbol.
func (c Config) lineTurns() float64 {
	if c.OQPSK {
		return 2
	}
	return 1
}

// shape returns the line's shape that the filter holds, or 0 if it has no valid one.
func (c Config) shape() line {
	shape := make(line, lineBands*c.Inputs)
	if c.Filter == nil || len(c.Filter.Timing) != 2*len(shape) {
		return shape
	}
	for k := range shape {
		shape[k] = complex(c.Filter.Timing[2*k], c.Filter.Timing[2*k+1])
	}
	if !(math.Abs(shape.power()-1) < 0.01) {
		clear(shape)
	}
	return shape
}

// prefer puts the filter's shape, if it has one, in place of a recording's: the
// taps need their own.
func (c Config) prefer(usual reading) {
	if shape := c.shape(); shape.power() > 0 {
		copy(usual, shape)
	}
}

// offsets sets dst to the offset that the filter takes off each input.
func (c Config) offsets(dst []complex128) {
	for i, level := range c.Filter.Levels {
		dst[i] = level.Offset
	}
	if c.OQPSK { // whose offset comes after the carrier
		dst[0] = 0
	}
}

// label stores in a filter what it needs to be used on a link again.
func (c Config) label(f *equalizer.Filter, shape line) *equalizer.Filter {
	f.SamplesPerSymbol, f.Timing, f.Tuning.OQPSK = c.SamplesPerSymbol, nil, c.OQPSK
	if shape.power() == 0 {
		return f
	}
	for _, v := range shape {
		f.Timing = append(f.Timing, real(v), imag(v))
	}
	return f
}
