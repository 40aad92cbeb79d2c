package pipeline

import (
	"cmp"
	"errors"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

// linkReach is the carrier offset, in cycles a symbol, that a link finds in any
// constellation up to 8-PSK with no mixer before it.
const linkReach = 0.05

// ErrFilterBand says that a filter's taps are not for the config's Band. [New]
// wraps it in a [ConfigError].
var ErrFilterBand = errors.New("the filter was made for another band, so its taps do not suit this one")

// describeTuning records in a filter what the front end did.
func (p *Pipeline) describeTuning(t *equalizer.Tuning) {
	c, in := p.config, p.signal.origin.Format()
	band := perSample(c.Band, in.Rate)
	*t = equalizer.Tuning{BandLow: band.Low, BandHigh: band.High, FM: c.FM, OQPSK: t.OQPSK}
	if p.tuning == nil || !c.Carrier && !c.FM {
		return
	}
	t.Passband, t.Center = !in.Complex, p.tuning.status().Signal.Center
}

// tunedLikeFilter fills in what c leaves open from its filter's tuning, as far
// as that suits the source.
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
	if f.SamplesPerSymbol == 0 {
		c.Band = cmp.Or(c.Band, band)
		return c
	}
	hasPlace := t.Center != 0 || band != frontend.Band{}
	if in.Complex || t.Passband {
		c.FM = c.FM || t.FM
		c.Carrier = c.Carrier || !t.FM && (t.Passband || hasPlace)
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

// checkFilterBand refuses a filter that is no link's, unless it was made for the config's band.
func (c Config) checkFilterBand(in stream.Format) error {
	if c.Equalizer.Filter == nil || c.isLink() {
		return nil
	}
	own := Config{Equalizer: c.Equalizer}.tunedLikeFilter(in).Band
	if max(math.Abs(own.Low-c.Band.Low), math.Abs(own.High-c.Band.High)) > rateTolerance*(own.High-own.Low) {
		return refuse(ErrFilterBand)
	}
	return nil
}

// perSample returns a band in cycles a sample, from hertz if there is a rate.
func perSample(b frontend.Band, rate float64) frontend.Band {
	unit := cmp.Or(rate, 1)
	return frontend.Band{Low: b.Low / unit, High: b.High / unit}
}
