package burst

import (
	"math"

	"github.com/deconv/deconv/internal/demod"
	"github.com/deconv/deconv/internal/dsp"
)

// maxSplits is how many times over a train that cannot be read is split at its widest separations.
const maxSplits = 3

// readTrain reads a train of pulses, which was found in a channel, as one burst or else as
// several that were sent close together. It has been split a number of times. It reports
// whether anything was locked, and lists a failure only if listFailure is set.
func (s *Scanner) readTrain(train []span, around channel, splits int, listFailure bool) (locked bool) {
	when, slack := extent(train), around.slack()
	c, ok := s.findChannel(when, around.Band)
	if !ok || s.claims.explains(when, slack, c.Band, c.power) {
		return false
	}
	// A signal whose centre is outside the band was only glimpsed, and has an activity of its own.
	if math.Abs(dsp.Wrap(c.Middle()-around.Middle())) > width(around.Band)/2 {
		return false
	}
	if s.claims.drowns(train, c.power, drownRatio) {
		return false
	}
	c.pulses = len(train)
	if !s.config.mayWant(c.Band) && len(train) == 1 || s.claims.keys(when, c) {
		s.claim(Burst{Start: when.from, End: when.to}, c)
		return false
	}
	b, plain := s.read(when, c)
	if b.Locked {
		b = s.readOn(b, when, c)
		s.list(b, c)
		s.readLeftovers(train, span{b.Start, b.End}.widened(slack), around, splits)
		return true
	}
	plain = plain || len(train) == 1 && float64(when.len())*c.spread < plainPulse
	if widest := widestSeparation(train, around.dip()); widest > 0 && splits < maxSplits && !plain {
		if s.readParts(train, widest*2/3, around, splits+1) {
			return true
		}
		s.viewWhole(when)
	}
	switch {
	case listFailure && (plain || s.claims.drowns(train, c.power, splatterRatio)):
		s.claim(b, c)
	case listFailure:
		s.list(b, c)
	}
	return false
}

// readOn reads a locked burst again over a longer span, for as long as its symbols run on beyond
// the span that was read. The envelope of a weak burst, or of a preamble that an echo cancels,
// may have shown only part of it.
func (s *Scanner) readOn(b Burst, when span, c channel) Burst {
	const (
		overrun = 4.5 // symbols, which is more than an echo adds
		rounds  = 10  // in each of which an end moves by a quarter of the length
	)
	// The baseband may end sooner than that.
	beyond := int64(min(overrun/b.SymbolRate, 0.75*basebandMargin*planFor(c.Band).Ratio))
	for range rounds {
		read := span{b.Start, b.End}
		longer := read
		if read.from < when.from-beyond {
			longer.from -= read.len() / 4
		}
		if read.to > when.to+beyond {
			longer.to += read.len() / 4
		}
		if longer == read {
			break
		}
		longer = longer.within(s.history.held())
		name, symbols := b.Name(), len(b.Labels)
		b, _ = s.read(longer, c)
		if b.Name() != name || len(b.Labels) < symbols {
			b, _ = s.read(when, c) // The reader has kept only the latest reading.
			break
		}
		when = longer
	}
	return b
}

// readParts splits a train where the separation of its pulses is above a limit, and reads each part.
// If any locks, the others are listed as bursts of their own.
func (s *Scanner) readParts(train []span, limit int64, around channel, splits int) (locked bool) {
	dip := around.dip()
	for part, rest := nextPart(train, dip, limit); part != nil; part, rest = nextPart(rest, dip, limit) {
		if !s.readTrain(part, around, splits, locked) || locked {
			continue
		}
		locked = true
		unlisted := train[:len(train)-len(rest)-len(part)]
		for failed, more := nextPart(unlisted, dip, limit); failed != nil; failed, more = nextPart(more, dip, limit) {
			s.readTrain(failed, around, maxSplits, true)
		}
	}
	return locked
}

// readLeftovers reads the pulses of a train that lie before and after the span that was read.
func (s *Scanner) readLeftovers(train []span, read span, around channel, splits int) {
	before, after := 0, len(train)
	for before < len(train) && train[before].to <= read.from {
		before++
	}
	for after > before && train[after-1].from >= read.to {
		after--
	}
	if before > 0 && before < len(train) {
		s.readTrain(train[:before], around, splits, true)
	}
	if after > 0 && after < len(train) {
		s.readTrain(train[after:], around, splits, true)
	}
}

// basebandMargin is how many samples of a baseband are taken beyond each end of its burst,
// for the filters' tails and for the symbols that the extent missed.
const basebandMargin = 24

// tuneBaseband returns a channel at zero frequency through a span and its margins, or through
// as much of the span as there is room for. It also returns the inputs for each of its samples.
func (s *Scanner) tuneBaseband(when span, c channel) (x []complex64, ratio int64) {
	plan := planFor(c.Band)
	ratio = int64(plan.Ratio)
	when = when.widened(basebandMargin * ratio)
	when.to = min(when.to, when.from+int64(cap(s.baseband))*ratio)
	x = s.baseband[:0]
	s.history.tune(when, c.Middle(), plan, func(block []complex64) { x = append(x, block...) })
	return x, ratio
}

// read demodulates one burst. It also reports whether that is plain: a carrier or a click.
func (s *Scanner) read(when span, c channel) (b Burst, plain bool) {
	if when.len()/int64(planFor(c.Band).Ratio) > demod.MaxSamples-2*basebandMargin {
		c.Band = c.core // which may fit at a lower rate
	}
	x, ratio := s.tuneBaseband(when, c)
	scale := float64(ratio)
	r := s.demodulate(demod.Input{Samples: x, From: basebandMargin, To: len(x) - basebandMargin, Noise: c.noise / scale, Width: width(c.Band) * scale})

	sample := func(at float64) int64 {
		n := when.from + int64(math.Round((at-basebandMargin)*scale))
		return min(max(n, s.history.oldest), s.history.written-s.padding)
	}
	b = Burst{
		Start:  sample(r.Start),
		End:    sample(r.End),
		Center: dsp.Wrap(c.Middle() + r.Center/scale),
		Width:  r.Width / scale,
		SNR:    r.SNR,
	}
	if r.Locked {
		b.Locked = true
		b.Kind, b.Modulation, b.SymbolRate = r.Kind, r.Alphabet, r.SymbolRate/scale
		b.Labels, b.Symbols, b.Trace, b.EstimatedBER = r.Labels, r.Symbols, r.Trace, r.BER
	}
	if len(x) == cap(s.baseband) || !b.Locked && float64(when.len())*b.Width > MaxSymbols {
		b = s.describeLong(b, when, c, x, scale)
	}
	return b, r.Plain
}

// claim records that a burst has been accounted for. The latest view must be of its span.
// It reports whether the burst is only a by-product of one that was claimed before.
func (s *Scanner) claim(b Burst, c channel) (isSpur bool) {
	found := claim{when: span{b.Start, b.End}, band: c.Band, power: c.power, rate: b.SymbolRate, pulses: c.pulses}
	if reach := 0.6 * b.Width; reach > 0 && reach < width(c.Band)/2 {
		found.band = dsp.Band{Low: b.Center - reach, High: b.Center + reach}
	}
	found.setMask(&s.whole)
	isSpur = s.claims.causes(&found)
	s.claims.add(&found)
	return isSpur
}

// list claims a burst, and hands it to the caller unless it is a by-product or is not wanted.
func (s *Scanner) list(b Burst, c channel) {
	if isSpur := s.claim(b, c); isSpur || !s.config.wants(b.Center, b.Width) || s.err != nil {
		return
	}
	s.stats.Bursts++
	if b.Locked {
		s.stats.Locked++
	}
	b.Start += s.shift
	b.End += s.shift
	s.err = s.found(b)
}
