package pipeline

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

// A Config describes a receiver. The zero value equalizes a stream as it comes,
// with an output for each input.
type Config struct {
	// Auto finds the kind of signal, its centre and its symbol rate, and keeps any of
	// those that is stated. One sample a symbol is among the rates, and the receiver then
	// does what it would without Auto. A Filter states them all. On a stream, [New] reads
	// until the signal is found, or the source ends.
	Auto bool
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
	// OOK says that the link is a carrier that is keyed on and off. It is found like FM,
	// and the output is real: its envelope. It needs the symbol rate.
	OOK bool
	// Center, if HasCenter, asks for the carrier or FM nearest that frequency, and
	// not the strongest. It is in Hz, or cycles a sample if the source has no rate.
	Center    float64
	HasCenter bool
	// Band, in the same unit, is where to look for them. With no link, the
	// equalizer works on that band alone, and the output has nothing outside it.
	Band frontend.Band
	// LookAhead is the most frames that the search for a signal looks at, and so sets
	// the memory that it takes. See [frontend.Config.LookAhead].
	LookAhead int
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
	// RecordLength, if not 0, says that the input is one channel of records of so many
	// samples, one after another, such as the shots of an ultrasound scan. It implies
	// Offline. Each record loses its own offset, and no output draws on two records.
	RecordLength int

	// Modulation is the alphabet that wins a tie between two readings of the signal, and the one
	// to measure and label by if none can be named. One that is clearly likelier overrules it.
	Modulation constellation.Alphabet
	// Decisions, if not nil, is given a label for every symbol of every output.
	Decisions DecisionSink
	// SoftBits, if not nil, is given log P(0)/P(1) for each bit of each of those labels, the
	// highest first. They are 0 where there is no signal. It is for one output.
	SoftBits stream.Sink
	// MeasureEvery is the most symbols from one measurement to the next. The
	// default makes them cost little, and is too seldom for a live display.
	MeasureEvery int
	// EstimateChannel keeps what [Receiver.Channel] and the excerpts need.
	EstimateChannel bool
}

// A DecisionSink takes labels, as a [constellation.Encoder] does.
type DecisionSink interface {
	// Output returns the writer for one output, counted from 0. It is called once
	// for each, before the first output.
	Output(i int) constellation.LabelWriter
}
