package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/survey"
)

// Limits of a [Config].
const (
	MinSamplesPerSymbol = survey.MinSamplesPerSymbol
	MinLookAhead        = 1 << 10
	MaxLookAhead        = 1 << 23
)

// The other limits of a [Config].
const (
	maxSamplesPerSymbol = 100_000
	maxInputs           = 16
	maxRest             = 0.1
)

// A Kind says how symbols are carried. Its String method returns "baseband", "linear",
// "oqpsk", "fm" or "ook".
type Kind = survey.Kind

// The kinds of signal.
const (
	// Baseband has no carrier to remove. The output is real if the input is.
	Baseband = survey.Baseband
	// Linear is PSK, QAM or the like on a carrier. A real input is taken as
	// passband, and the output is I/Q.
	Linear = survey.Linear
	// OQPSK is Linear, with Q half a symbol behind I.
	OQPSK = survey.OQPSK
	// FM is FSK of any number of levels. The output is real: the frequency, in
	// cycles a symbol.
	FM = survey.FM
	// OOK is a carrier that is keyed on and off. The output is real: its envelope.
	OOK = survey.OOK
)

// A Band is a range of frequencies. The zero value stands for all of them.
type Band struct{ Low, High float64 }

// A Config describes an input and what is known of its signal. The zero value
// finds the symbol rate of a real baseband signal.
type Config struct {
	// Complex says that the input is I/Q.
	Complex bool
	// Inputs is the number of channels in a frame, from 1 (the default) to 16. Each is
	// searched in turn until one shows a signal, and all are tuned alike.
	Inputs int
	// Kind is the kind of signal to look for.
	Kind Kind
	// FindKind looks for every kind of signal, and ignores Kind.
	FindKind bool
	// SamplesPerSymbol is the nominal value, up to 100,000, which may be off by
	// 5,000 ppm, or 0 to find it.
	SamplesPerSymbol float64
	// Center, if HasCenter, asks for the signal nearest that frequency.
	// Otherwise the strongest is taken.
	Center    float64
	HasCenter bool
	// Band is where to look for the signal. It is widened if a signal of the stated rate
	// would not fit.
	Band Band
	// Rest, in cycles a symbol up to 0.1, leaves the mixer off while the carrier
	// is so near 0. That is for later stages that need the input's own frequencies.
	Rest float64
	// Blank sets spikes to 0 before the filters spread them. It would also take
	// a signal of rare pulses.
	Blank bool
	// Balance removes an I/Q input's imbalance before the mixer, as far as that is
	// the same at every frequency. It does nothing while the mixer is off.
	Balance bool
	// SampleRate, in Hz, may be given for a stream. It only paces the search, so
	// that waiting for a signal keeps up with a fast input.
	SampleRate float64
	// LookAhead is the most frames that a search looks at, from 1,024 to 8,388,608. A
	// receiver reserves up to a quarter more. The default is 3 MiB of each input if the
	// symbol rate is to be found. Otherwise it is 8,192 symbols, cut to half a MiB as long as
	// that leaves 768. A narrow Band of I/Q is held at a lower sample rate, and these
	// defaults then apply to that.
	LookAhead int
	// Prompt bounds a stream's delay: see [Receiver.Delay]. Frames are tuned as they come, so
	// what comes before the signal is found is lost. It needs SamplesPerSymbol and a Kind
	// other than FM and OOK, whose filters depend on what is found.
	Prompt bool
}

// Check reports what is impossible in c.
func (c Config) Check() error {
	all := c.request().Whole()
	switch sps := c.SamplesPerSymbol; {
	case c.Kind < Baseband || c.Kind > OOK:
		return fault.New("frontend", "there is no %v", c.Kind)
	case c.Inputs < 0 || c.Inputs > maxInputs:
		return fault.New("frontend", "there may be 1 to %d inputs, not %d", maxInputs, c.Inputs)
	case sps != 0 && !(sps >= MinSamplesPerSymbol && sps <= maxSamplesPerSymbol):
		return fault.New("frontend", "there may be %g to %d samples a symbol, not %g", MinSamplesPerSymbol, maxSamplesPerSymbol, sps)
	case sps != 0 && sps < 2 && !c.Complex && c.Kind != Baseband:
		return fault.New("frontend", "a carrier in a real input needs at least 2 samples a symbol, not %g", sps)
	case c.Kind == Baseband && !c.FindKind && (c.HasCenter || c.Band != Band{}):
		return fault.New("frontend", "a baseband signal has no centre or band to choose")
	case c.HasCenter && !all.Holds(c.Center):
		return fault.New("frontend", "the centre must be from %g to %g cycles a sample, not %g", all.Low, all.High, c.Center)
	case c.Band != Band{} && !(c.Band.Low < c.Band.High && all.Holds(c.Band.Low) && all.Holds(c.Band.High)):
		return fault.New("frontend", "the band must rise from %g to at most %g cycles a sample, not from %g to %g", all.Low, all.High, c.Band.Low, c.Band.High)
	case c.HasCenter && c.Band != Band{} && !dsp.Band(c.Band).Holds(c.Center):
		return fault.New("frontend", "the centre is outside the band")
	case !(c.Rest >= 0 && c.Rest <= maxRest):
		return fault.New("frontend", "the mixer may rest within 0 to %g cycles a symbol, not %g", maxRest, c.Rest)
	case c.LookAhead != 0 && (c.LookAhead < MinLookAhead || c.LookAhead > MaxLookAhead):
		return fault.New("frontend", "the look-ahead may be %d to %d samples, not %d", MinLookAhead, MaxLookAhead, c.LookAhead)
	case c.Prompt && (sps == 0 || c.FindKind || c.Kind == FM || c.Kind == OOK):
		return fault.New("frontend", "the delay can be bounded only for a stated rate, and a stated kind that is not keyed")
	case !(c.SampleRate >= 0) || math.IsInf(c.SampleRate, 0):
		return fault.New("frontend", "the sample rate cannot be %g", c.SampleRate)
	}
	return nil
}

// ComplexOutput reports whether the output is I/Q.
func (c Config) ComplexOutput() bool {
	return c.Kind == Linear || c.Kind == OQPSK || c.Kind == Baseband && c.Complex
}

// searches reports whether there is anything to find.
func (c Config) searches() bool { return c.Kind != Baseband || c.FindKind || c.SamplesPerSymbol == 0 }

// request returns what the config asks of a survey.
func (c Config) request() survey.Request {
	r := survey.Request{
		Complex: c.Complex, Inputs: c.inputs(), Kind: c.Kind, AnyKind: c.FindKind,
		Band: dsp.Band(c.Band), Center: c.Center, HasCenter: c.HasCenter, Frugal: c.LookAhead == 0,
	}
	if c.SamplesPerSymbol != 0 {
		r.Rate = 1 / c.SamplesPerSymbol
	}
	// A band that is narrower than the signal would hide its skirts. Later stages would then
	// lock on whatever alias of the carrier lay within the band.
	if middle, all := r.Band.Middle(), r.Whole(); c.Band != (Band{}) && r.Band.High-r.Band.Low < 2*flatTo*r.Rate {
		r.Band = dsp.Band{Low: max(middle-flatTo*r.Rate, all.Low), High: min(middle+flatTo*r.Rate, all.High)}
	}
	return r
}

// input returns a view of one input of some frames.
func (c Config) input(frames []float32, i int) dsp.Channel {
	return dsp.ChannelOf(frames, i, c.inputs(), c.Complex)
}

func (c Config) inputs() int    { return max(c.Inputs, 1) }
func (c Config) frameLen() int  { return c.inputs() * dsp.Width(c.Complex) }
func (c Config) outputLen() int { return c.inputs() * dsp.Width(c.ComplexOutput()) }
