package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
)

// A ConfigError is one that another [Config] would cure, as opposed to a fault
// of the source or the sink.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *ConfigError) Unwrap() error { return e.Err }

// ErrFilterKind says that a saved filter cannot be applied to the input. It comes in a [ConfigError].
var ErrFilterKind = errors.New("the filter and the samples are not both real or both I/Q")

// A SymbolRateError says that the symbol clock cannot be recovered from so few or
// so many samples a symbol. It comes in a [ConfigError].
type SymbolRateError struct {
	SamplesPerSymbol float64
	// Limit is the one that it passes: the least or the most.
	Limit float64
}

func (e *SymbolRateError) Error() string {
	return fmt.Sprintf("the clock cannot be recovered from %.6g samples a symbol; the limit is %g", e.SamplesPerSymbol, e.Limit)
}

// A FrequencyError says that the Center or the Band is not within what the input can
// hold. All three are in the config's unit. It comes in a [ConfigError].
type FrequencyError struct{ Frequency, Low, High float64 }

func (e *FrequencyError) Error() string {
	return fmt.Sprintf("the source holds frequencies from %g to %g, and not %g", e.Low, e.High, e.Frequency)
}

// refuse returns a [ConfigError] for a [fault.Rule].
func refuse(format string, args ...any) error {
	return &ConfigError{fault.Refuse("pipeline", format, args...)}
}

// asConfigError wraps what a stage has said of its own settings, unless that is nil.
func asConfigError(err error) error {
	if err == nil {
		return nil
	}
	return &ConfigError{err}
}

// Check returns a [ConfigError] if the settings contradict each other, whatever the
// input. [New] and [NewReceiver] call it, so it is only for refusing a config early.
func (c Config) Check() error {
	if err := c.checkRecords(); err != nil {
		return err
	}
	s, e := c.signal(0), c.Equalizer
	statesRate := c.SamplesPerSymbol != 0 || c.SymbolRate != 0
	switch {
	case c.SamplesPerSymbol != 0 && c.SymbolRate != 0:
		return refuse("give ${SamplesPerSymbol} or ${SymbolRate}, not both")
	case c.FindSymbolRate && statesRate:
		return refuse("give the symbol rate or have it found, not both")
	case c.Freeze && e.Filter == nil && !c.Offline && c.RecordLength == 0:
		return refuse("${Freeze} needs a filter to hold; give ${Filter}")
	case s.Clocked && e.Filter != nil && c.linkFilter() == nil:
		return refuse("the filter was made without ${SamplesPerSymbol} or ${SymbolRate}, so its taps do not suit them; make another with the same settings")
	case e.Algorithm == equalizer.SIG && s.Auto:
		return refuse("${Auto} does not work with ${SIG}; leave out one of them")
	case e.Algorithm == equalizer.SIG && (c.Offline || s.isLink()):
		return refuse("${Offline}, a symbol rate, ${Carrier} and a link's filter do not work with ${SIG}; leave out ${Algorithm}")
	case c.FM && (c.Carrier || c.OQPSK):
		return refuse("${FM} is for FSK, which has no carrier phase to recover; leave out ${Carrier} and ${OQPSK}")
	case c.FM && e.Sources > 1:
		return refuse("${Sources} separates a linear mixture, and the discriminator of ${FM} leaves none; take one signal at a time, with ${Center}")
	case c.SoftBits != nil && (e.Sources > 1 || e.Filter != nil && e.Filter.Sources() > 1):
		return refuse("${SoftBits} is for one source, and cannot go with ${Sources}")
	case c.FM && !s.Clocked:
		return refuse("${FM} needs the symbol rate; give ${SymbolRate} or ${SamplesPerSymbol}, or ${FindSymbolRate}")
	case c.OOK && (c.FM || c.Carrier || c.OQPSK):
		return refuse("${OOK} is for a carrier that is only keyed on and off; leave out ${FM}, ${Carrier} and ${OQPSK}")
	case c.OOK && e.Sources > 1:
		return refuse("${Sources} separates a linear mixture, and the envelope of ${OOK} leaves none; take one signal at a time, with ${Center}")
	case c.OOK && !s.Clocked:
		return refuse("${OOK} needs the symbol rate; give ${SymbolRate} or ${SamplesPerSymbol}, or ${FindSymbolRate}")
	case c.LookAhead != 0 && !s.isTuned():
		return refuse("${LookAhead} is for the search for a signal; give ${Auto}, or leave it out")
	case c.OQPSK && !s.Clocked:
		return refuse("${OQPSK} needs the symbol rate; give ${SymbolRate} or ${SamplesPerSymbol}, or ${FindSymbolRate}")
	case c.OutputSamplesPerSymbol < 0 || c.OutputSamplesPerSymbol > maxInterpolation:
		return refuse("${OutputSamplesPerSymbol} is from 1 to %d, not %d", maxInterpolation, c.OutputSamplesPerSymbol)
	case c.linkFilter() != nil: // Its tuning may say where the signal is, if that suits the input.
		return nil
	}
	return s.checkPlace()
}

// checkPlace refuses a centre or a band that has nothing to choose.
func (s Signal) checkPlace() error {
	hasBand := s.Band != frontend.Band{}
	switch {
	case s.HasCenter && !s.isSearched():
		return refuse("${Center} chooses a signal for ${Carrier} or ${FM}, with ${SymbolRate} or ${SamplesPerSymbol}; give one of each")
	case hasBand && !(s.Band.Low < s.Band.High):
		return refuse("${Band} must rise from its low end to its high one")
	case hasBand && s.isLink() && !s.isSearched():
		return refuse("on a link, ${Band} says where to look for ${Carrier} or ${FM}, with ${SymbolRate} or ${SamplesPerSymbol}; give one of each")
	case hasBand && s.HasCenter && (s.Center < s.Band.Low || s.Center > s.Band.High):
		return refuse("${Center} is outside ${Band}")
	}
	return nil
}

// check refuses all that can be known to fail before any input is read.
func (p plan) check() error {
	if p.input.Channels < 1 {
		return fault.New("pipeline", "the source has %d channels", p.input.Channels)
	}
	return cmp.Or(p.config.Check(), p.signal.checkPlace(), p.checkSymbolRate(), p.checkFrequencies(), p.checkSubband(), p.checkDelay(), p.checkSamples(), p.checkEqualizer())
}

func (p plan) checkSymbolRate() error {
	sps := p.signal.SamplesPerSymbol
	limit := min(max(sps, frontend.MinSamplesPerSymbol), link.MaxSamplesPerSymbol)
	switch {
	case p.config.SymbolRate != 0 && p.input.Rate == 0:
		return refuse("${SymbolRate} needs the sample rate, and the input states none; give ${Rate}, or ${SamplesPerSymbol} instead")
	case sps != 0 && sps != limit:
		return &ConfigError{&SymbolRateError{sps, limit}}
	}
	return nil
}

// checkFrequencies refuses a centre or a band that the input cannot hold.
func (p plan) checkFrequencies() error {
	low, high := 0.0, cmp.Or(p.input.Rate, 1)/2
	if p.input.Complex {
		low = -high
	}
	for _, frequency := range []float64{p.config.Center, p.config.Band.Low, p.config.Band.High} {
		if !(frequency >= low && frequency <= high) {
			return &ConfigError{&FrequencyError{frequency, low, high}}
		}
	}
	return nil
}

// checkSubband refuses what does not go with a band that is equalized alone, and
// a filter that was made for another band.
func (p plan) checkSubband() error {
	c := p.config
	own := Config{Equalizer: c.Equalizer}.tunedLikeFilter(p.input).Band
	apart := max(math.Abs(own.Low-c.Band.Low), math.Abs(own.High-c.Band.High))
	switch {
	case c.Equalizer.Filter != nil && !p.signal.isLink() && apart > rateTolerance*(own.High-own.Low):
		return refuse("the filter was made for another band; leave out ${Band} to use the filter's own")
	case p.signal.isSubband() && p.input.Channels != 1:
		return refuse("a band is taken from one channel")
	case p.signal.isSubband() && c.Decisions != nil:
		return refuse("a band that is equalized alone has no symbols to decide")
	}
	return nil
}

// checkDelay refuses a bound on the delay of a stream whose filters depend on what a search finds.
func (p plan) checkDelay() error {
	switch s := p.signal; {
	case p.config.Equalizer.Delay == nil || p.config.Offline:
		return nil
	case s.findsKind || s.FindsRate():
		return refuse("${Delay} cannot be kept while the input is held to find the kind of signal or its rate; state both, with the flags that a run without it prints")
	case isKeyed(s.Kind):
		return refuse("${Delay} cannot be kept for FSK or OOK, whose filters are fitted to the signal while the input is held")
	}
	return nil
}

// checkSamples refuses what needs I/Q samples where they are real, or the reverse.
func (p plan) checkSamples() error {
	const cure = "give ${Carrier} and a symbol rate if it is passband, or ${Complex} if it has I and Q as two channels"
	c, s, iq := p.config, p.signal, p.equalizesIQ()
	switch filter := c.Equalizer.Filter; {
	case c.Equalizer.Inputs != p.input.Channels:
		return refuse("the equalizer has %d inputs, and the source has %d channels", c.Equalizer.Inputs, p.input.Channels)
	case filter != nil && filter.Complex != iq && s.Kind != frontend.OQPSK:
		return &ConfigError{ErrFilterKind}
	case iq:
		return nil
	case s.HasCarrier():
		return refuse("${Carrier} needs I/Q samples, and the input is real; " + cure)
	case c.Equalizer.WidelyLinear && s.Kind == frontend.FM:
		return refuse("${WidelyLinear} needs I/Q samples, and those after ${FM} are real; leave it out")
	case c.Equalizer.WidelyLinear && s.Kind == frontend.OOK:
		return refuse("${WidelyLinear} needs I/Q samples, and those after ${OOK} are real; leave it out")
	case c.Equalizer.WidelyLinear:
		return refuse("${WidelyLinear} needs I/Q samples, and the input is real; " + cure)
	case c.Modulation != constellation.None && c.Modulation.For(false) == constellation.None:
		return refuse("%v needs an I/Q output, and this one is real; "+cure, c.Modulation)
	}
	return nil
}

// checkEqualizer asks the equalizer about its own settings, so that they are
// refused now and not after a long search for the signal.
func (p plan) checkEqualizer() error {
	switch {
	case p.signal.Clocked:
		return asConfigError(p.link(link.MinSamplesPerSymbol).Check(p.equalizesIQ()))
	case p.signal.isLink():
		return asConfigError(p.link(0).Check(p.equalizesIQ()))
	}
	return asConfigError(p.config.Equalizer.Check(p.equalizesIQ()))
}
