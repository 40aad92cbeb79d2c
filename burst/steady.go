package burst

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// This file deals with signals that are not bursts: those that were on before the input
// began, and those that outlast the history.

const (
	sampleWidths = 1500    // how much of a long signal is read to describe it, times its width
	surveyLen    = 1 << 13 // samples of its baseband that are surveyed, if that fails
)

// anySignal asks a survey for signals of every kind in one baseband.
var anySignal = survey.Request{Complex: true, Inputs: 1, AnyKind: true}

// readLong describes the signal that fills a span. It also reports whether that is a plain carrier.
func (s *Scanner) readLong(when span, c channel) (b Burst, plain bool) {
	sample := span{when.from, min(when.to, when.from+int64(sampleWidths/width(c.Band)))}
	b, plain = s.read(sample, c)
	if plain {
		b.Start, b.End = when.from, when.to
		return b, true
	}
	x, ratio := s.tuneBaseband(when, c)
	return s.describeLong(b, when, c, x, float64(ratio)), false
}

// describeLong returns what is said of a signal that is too long to read, given the reading of
// its start and its baseband x. If that did not lock, the rate and the kind are the survey's,
// which knows more kinds and needs less SNR.
func (s *Scanner) describeLong(start Burst, when span, c channel, x []complex64, ratio float64) Burst {
	b := Burst{
		Start: max(when.from, s.history.oldest), End: min(when.to, s.history.written-s.padding),
		Center: start.Center, Width: start.Width, SNR: start.SNR,
		TooLong: true, Kind: start.Kind, SymbolRate: start.SymbolRate,
	}
	if b.SymbolRate > 0 {
		return b
	}
	s.survey.Start(vec.Floats(x[:min(len(x), surveyLen)]), anySignal)
	for !s.survey.Done() {
		s.survey.Advance(math.MaxInt32)
	}
	if found := s.survey.Found(); len(found) > 0 && found[0].Sure {
		b.Kind = found[0].Kind
		b.Center = dsp.Wrap(c.Middle() + found[0].Center/ratio)
		b.SymbolRate = found[0].SymbolRate / ratio
	}
	return b
}

// uncoverSignals lowers the floor under the signals that were on throughout the first
// rows. A hump in the floor may as well be a carrier, or noise through the receiver's
// filter, so it is taken for a signal only if it shows a symbol rate.
func (s *Scanner) uncoverSignals() {
	const humps = 6 // that are tried
	quiet := s.floor.quietest()
	v := view{density: s.floor.density, threshold: 2, step: 1.0 / bins, first: -bins, last: 2 * bins}
	if !s.config.Complex {
		v.first, v.last = 0, bins/2-1
	}
	for bin := range v.noise {
		v.noise[bin] = quiet
	}
	for range humps {
		peak, _ := v.highest(0, s.floor.used-1)
		if v.excess(peak) < humpRatio*quiet {
			return
		}
		h := v.hillAt(peak)
		c := v.channel(h)
		measured := s.floor.density
		for bin := range s.floor.density {
			s.floor.density[bin] = quiet
		}
		if whole, ok := s.findChannel(s.history.held(), c.Band); ok {
			c = whole
		}
		s.floor.density = measured
		b, _ := s.readLong(s.history.held(), c)
		for bin := min(h.low, firstBin(c.Band)); bin <= max(h.high, lastBin(c.Band)); bin++ {
			v.density[bin&(bins-1)] = 0
			if b.SymbolRate > 0 {
				s.floor.density[bin&(bins-1)] = quiet
			}
		}
	}
}

// readOutlasting deals with a train of pulses that is longer than the history can hold. It is
// packets that follow one another closely, or one signal, which is reported as too long.
func (s *Scanner) readOutlasting(q *inquiry, train []span, ended bool) {
	c, when := q.channel, extent(train)
	if s.claims.explains(when, rowLen, c.Band, c.power) {
		return
	}
	b, plain := s.readLong(when, c)
	s.viewWhole(when)
	if plain {
		s.claim(b, c)
	} else {
		s.list(b, c)
	}
	if !ended {
		s.claims.list[s.claims.next].when.to = endless
		s.absorb(when)
	}
}

// absorb raises the floor to the view of a span, in the bins that have been active for most of it.
func (s *Scanner) absorb(when span) {
	level := s.view.noise[0] / s.floor.density[0]
	for bin := range s.floor.used {
		if a := &s.watch.activities[bin]; a.open && a.span().len() > when.len()/2 {
			s.floor.density[bin] = max(s.floor.density[bin], s.view.density[bin]/level)
		}
	}
}

// releaseClaims ends the claims of the long signals that have left the floor.
func (s *Scanner) releaseClaims() {
	for i := range s.claims.list {
		c := &s.claims.list[i]
		if c.when.to == endless && s.floor.density.power(c.band) < c.mask.power(c.band)/2 {
			c.when.to = s.history.written
		}
	}
}
