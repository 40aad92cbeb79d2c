package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// A zoom takes a stated band of I/Q to a lower sample rate, before anything is held or
// searched. The look-ahead then covers that much more time, and a narrower signal shows.
// The zero value leaves the input as it is.
//
// The band goes to positive frequencies, as later stages take what is at 0 for an offset.
type zoom struct {
	origin float64 // the input's frequency that becomes 0
	ratio  float64 // input frames for each of the band's, or 0
}

// zoomed returns the zoom that suits a config, and the config of what it gives. A band is
// left as it is if it is wide, or if the input's own DC offset or image matters to it.
func (c Config) zoomed() (zoom, Config) {
	band := c.request().Band
	width := band.High - band.Low
	nearZero := math.Abs(band.Middle()) < zoomMargin*width
	if !c.Complex || c.Balance || c.Prompt || width == 0 || nearZero || width > zoomWidth/minZoom {
		return zoom{}, c
	}
	z := zoom{ratio: min(float64(dsp.FloorPow2(zoomWidth/width)), maxZoom)}
	z.origin = band.Middle() - zoomMiddle/z.ratio
	c.Band = Band{(band.Low - z.origin) * z.ratio, (band.High - z.origin) * z.ratio}
	if c.HasCenter {
		c.Center = (c.Center - z.origin) * z.ratio
	}
	if c.LookAhead != 0 {
		c.LookAhead = max(c.LookAhead/int(z.ratio), MinLookAhead)
	}
	c.SamplesPerSymbol, c.SampleRate, c.Blank = c.SamplesPerSymbol/z.ratio, c.SampleRate/z.ratio, false
	return z, c
}

// chain returns the chain that does the zoom on the input of a config.
func (z zoom) chain(c Config) *chain {
	c.Kind = Baseband
	block := min(minBlock*int(z.ratio), dsp.MaxBlock)
	return newChain(c, dsp.Plan{Ratio: z.ratio, Pass: zoomPass / z.ratio, Stop: (1 - zoomPass) / z.ratio, Block: block}, 1)
}

// frequency converts a frequency of the zoomed band to the input's.
func (z zoom) frequency(f float64) float64 { return z.origin + f/max(z.ratio, 1) }

// status converts a status of the zoomed band to the input's.
func (z zoom) status(s Status) Status {
	if z.ratio == 0 {
		return s
	}
	s.Signal.Center, s.Frequency = z.frequency(s.Signal.Center), z.frequency(s.Frequency)
	s.Signal.Width, s.Signal.SymbolRate = s.Signal.Width/z.ratio, s.Signal.SymbolRate/z.ratio
	s.Drift = Band{z.frequency(s.Drift.Low), z.frequency(s.Drift.High)}
	s.Ratio, s.Skipped = s.Ratio*z.ratio, s.Skipped*int64(z.ratio)
	return s
}

// spectrum converts a spectrum of the zoomed band to the input's.
func (z zoom) spectrum(s Spectrum) Spectrum {
	if z.ratio != 0 {
		s.Band = Band{z.origin + s.Low/z.ratio, z.origin + s.High/z.ratio}
	}
	return s
}

// nextZoomed is [Receiver.Next] with a zoom before the look-ahead.
func (r *Receiver) nextZoomed() []float32 {
	for {
		if out := r.nextHeld(); out != nil || r.closed {
			return out
		}
		if len(r.zoomed) == 0 {
			r.zoomed = r.zoomer.next(r.zoom.origin, r.ended)
		}
		switch {
		case len(r.zoomed) > 0:
			r.zoomed = r.zoomed[r.hold(r.zoomed):]
		case r.ended:
			r.closed = true
		default:
			return nil
		}
	}
}
