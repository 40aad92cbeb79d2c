package pipeline

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
)

// A Config describes a pipeline. The zero value equalizes a stream as it comes,
// with an output for each input.
type Config struct {
	// SamplesPerSymbol, if not 0, says that the input is the raw capture of a
	// link. Its symbol clock is recovered, and the output has one sample a
	// symbol. The default is that of the Equalizer's Filter.
	SamplesPerSymbol float64
	// SymbolRate says the same in symbols a second, of a source that has a rate.
	SymbolRate float64
	// FindSymbolRate says that it is a link whose symbol rate is to be found. On
	// a stream, [New] reads until it is, or the source ends.
	FindSymbolRate bool
	// Carrier removes the carrier, and leaves PSK or QAM still. With a symbol
	// rate, the signal is found anywhere in the band, and a real source is taken
	// as passband.
	Carrier bool
	// OQPSK says that Q is half a symbol behind I. It needs the symbol rate, and
	// implies Carrier. The default is that of the Equalizer's Filter.
	OQPSK bool
	// FM says that the link is FSK. It is found like a carrier and discriminated,
	// and the output is real. It needs the symbol rate.
	FM bool
	// Center, if HasCenter, asks for the carrier or FM nearest that frequency, and
	// not the strongest. It is in Hz, or cycles a sample if the source has no rate.
	Center    float64
	HasCenter bool
	// Band, in the same unit, is where to look for them. With no link, the
	// equalizer works on that band alone, and the output has nothing outside it.
	Band frontend.Band
	// OutputSamplesPerSymbol, if not 0, gives the sink a clean waveform with so
	// many samples a symbol, for a decoder that recovers its own clock. The
	// status and the observers still count and see symbols.
	OutputSamplesPerSymbol int

	// Equalizer shapes the filter, and may give one to start from. Its Inputs are
	// the source's channels, and its Sources become those of the sink. A
	// filter's Tuning is the default for Carrier, FM, Center and Band.
	Equalizer equalizer.Config
	// Freeze applies the Equalizer's Filter as it is, and does not adapt.
	Freeze bool
	// Offline fits one filter to the whole input, and then applies it from the
	// first sample with no delay. The input is kept in a temporary file.
	Offline bool

	// Modulation is the alphabet to measure and label by if the eye is too closed
	// to name one. One that the output bears out overrules it.
	Modulation constellation.Alphabet
	// Decisions, if not nil, is given a label for every symbol of every output.
	Decisions DecisionSink
	// MeasureEvery is the most symbols from one measurement to the next. The
	// default makes them cost little, and is too seldom for a live display.
	MeasureEvery int
	// EstimateChannel keeps what [Pipeline.Channel] needs.
	EstimateChannel bool

	trial bool // it is a survey's run, which makes no survey of its own
}

// A DecisionSink takes labels, as a [constellation.Encoder] does.
type DecisionSink interface {
	// Output returns the writer for one output, counted from 0. It is called once
	// for each, when the run starts.
	Output(i int) constellation.LabelWriter
}

// The errors of a [Config] that does not suit its source. [New] wraps them in a
// [ConfigError].
var (
	ErrNoRate      = errors.New("a symbol rate needs the sample rate, and the source states none")
	ErrNotIQ       = errors.New("carrier recovery needs I/Q samples or a symbol rate, and these are real")
	ErrFilterKind  = errors.New("the filter and the samples are not both real or both I/Q")
	ErrRealOutput  = errors.New("the output is real")
	ErrNoConjugate = errors.New("a widely linear filter needs I/Q samples, and these are real")
	ErrNotALink    = errors.New("the filter was not fitted with clock recovery, so its taps do not suit it")
)

// A ConfigError is one that another [Config] would cure, as opposed to a fault
// of the source or the sink.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *ConfigError) Unwrap() error { return e.Err }

// refuse returns a [ConfigError] for a reason of this package's own.
func refuse(reason error) error {
	return &ConfigError{&fault.Error{Package: "pipeline", Reason: reason}}
}

// A SymbolRateError says that the symbol clock cannot be recovered from so many
// samples a symbol.
type SymbolRateError struct {
	SamplesPerSymbol float64
	// Limit is the one that it passes: the least or the most.
	Limit float64
}

func (e *SymbolRateError) Error() string {
	return fmt.Sprintf("the clock cannot be recovered from %.6g samples a symbol; the limit is %g", e.SamplesPerSymbol, e.Limit)
}

// check refuses settings that contradict each other, whatever the source.
func (c Config) check() error {
	filter, clocked := c.Equalizer.Filter, c.SamplesPerSymbol != 0 || c.SymbolRate != 0 || c.FindSymbolRate
	switch {
	case c.SamplesPerSymbol != 0 && c.SymbolRate != 0:
		return refuse(errors.New("give the samples a symbol or the symbol rate, not both"))
	case c.Freeze && filter == nil && !c.Offline:
		return refuse(errors.New("there is no filter to freeze"))
	case clocked && filter != nil && filter.SamplesPerSymbol == 0:
		return refuse(ErrNotALink)
	case c.Decisions != nil && c.Band != frontend.Band{} && !c.isLink():
		return refuse(errors.New("a band that is equalized alone has no symbols to decide"))
	case c.Equalizer.Algorithm == equalizer.SIG && (c.Offline || c.isLink()):
		return refuse(errors.New("the SIG algorithm is for a stream with no clock or carrier to recover"))
	}
	return c.checkFrontEnd()
}

// completed fills in what other settings imply.
func (c Config) completed() Config {
	c.OQPSK = c.OQPSK || c.Equalizer.Filter != nil && c.Equalizer.Filter.Tuning.OQPSK
	c.Carrier = c.Carrier || c.OQPSK
	e := &c.Equalizer
	if f := e.Filter; f != nil {
		e.Sources, e.WidelyLinear, e.Feedback = cmp.Or(e.Sources, f.Sources()), e.WidelyLinear || f.WidelyLinear(), e.Feedback || f.Feedback != nil
	}
	e.Sources = cmp.Or(e.Sources, 1)
	return c
}

// isLink reports whether there is a clock or a carrier to recover.
func (c Config) isLink() bool {
	filter := c.Equalizer.Filter
	return c.SamplesPerSymbol != 0 || c.SymbolRate != 0 || c.FindSymbolRate || c.Carrier || filter != nil && filter.SamplesPerSymbol != 0
}

// link returns the settings of a link's equalizer, once SamplesPerSymbol has
// been worked out.
func (c Config) link() link.Config {
	return link.Config{
		SamplesPerSymbol: c.SamplesPerSymbol, Carrier: c.Carrier, OQPSK: c.OQPSK,
		Taps: c.Equalizer.Taps, Source: c.Equalizer.Source, Filter: c.Equalizer.Filter,
		Inputs: c.Equalizer.Inputs, Sources: c.Equalizer.Sources, WidelyLinear: c.Equalizer.WidelyLinear,
		Feedback: c.Equalizer.Feedback, Reference: c.Equalizer.Reference,
	}
}
