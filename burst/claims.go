package burst

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

const (
	// spurRatio is the least by which a side lobe, an image or a harmonic of clipping is
	// weaker than the signal that causes it.
	spurRatio = 4
	// splatterRatio is the ratio beyond which anything unreadable during a burst is put down to it.
	splatterRatio = 30
	// drownRatio is the range, 45 dB, over which a receiver of 8 bits is free of spurs. Nothing
	// that far below a burst is read.
	drownRatio = 30_000
	// maskRatio is how far above a claim's mask a thing must be to be something else.
	maskRatio = 2.5

	maxClaims = 128
	endless   = math.MaxInt64 / 2 // the end of a signal that goes on
)

// A claim is a signal that has been accounted for.
type claim struct {
	when   span
	band   dsp.Band
	power  float64
	rate   float64 // of its symbols, or 0 if it was not read
	pulses int
	mask   spectrum // the density that it accounts for, with its skirts
}

// setMask takes a claim's mask from the spectrum of its span. Outside the claim's band, each
// side lobe is lower than the one before, so whatever rises above that is another signal.
func (c *claim) setMask(density *spectrum) {
	low, high := firstBin(c.band), lastBin(c.band)
	lobe := max(int(math.Ceil(c.rate*bins)), (high-low)/4, 2)
	c.mask = *density
	for away := 1; away <= (bins-(high-low))/2; away++ {
		// Not even rectangular pulses have side lobes that fall more slowly than this.
		distance := (float64(away) + float64(high-low)/2) / bins
		ceiling := float32(c.power * width(c.band) / (4 * distance * distance))
		var below, above float32
		for back := 1; back <= min(lobe, away+lobe/4); back++ {
			below = max(below, c.mask.at(low-away+back))
			above = max(above, c.mask.at(high+away-back))
		}
		c.mask[(low-away)&(bins-1)] = min(density.at(low-away), below, ceiling)
		c.mask[(high+away)&(bins-1)] = min(density.at(high+away), above, ceiling)
	}
}

// sharesClock reports whether another claim's symbols keep step with this one's, or with parts of them.
func (c *claim) sharesClock(other *claim) bool {
	const maxSlip = 0.2 // symbols, from one end to the other
	multiple := math.Round(other.rate / c.rate)
	return c.rate > 0 && math.Abs(other.rate-multiple*c.rate)*float64(c.when.len()) < maxSlip*multiple
}

// isSameAs reports whether a later claim is the same signal, found again.
func (c *claim) isSameAs(later *claim) bool {
	apart := math.Abs(dsp.Wrap(c.band.Middle() - later.band.Middle()))
	return c.when.within(later.when).len() > later.when.len()/2 && apart < width(c.band)/2 && later.power < splatterRatio*c.power
}

// claims are the latest ones, so that each signal is listed once.
type claims struct {
	list [maxClaims]claim
	next int
}

// add replaces the oldest claim that has ended.
func (c *claims) add(latest *claim) {
	for range maxClaims {
		c.next = (c.next + 1) % maxClaims
		if c.list[c.next].when.to != endless {
			break
		}
	}
	c.list[c.next] = *latest
}

// explains reports whether the claims, each widened by some slack, account for a mean
// power in a band through nearly all of a span.
func (c *claims) explains(when span, slack int64, band dsp.Band, power float64) bool {
	const crest = 6
	var explained int64
	for i := range c.list {
		old := &c.list[i]
		overlap := old.when.widened(slack).within(when).len()
		if overlap <= 0 {
			continue
		}
		// A short part of a signal may hold much of its energy in one band.
		lasting := min(old.when.len(), crest*overlap)
		if power*float64(overlap) < maskRatio*old.mask.power(band)*float64(max(lasting, overlap)) {
			explained += overlap
		}
	}
	return when.len()-explained <= min(slack, when.len()/3)
}

// drowns reports whether each pulse of a train is during a burst that is stronger than a power by a ratio.
func (c *claims) drowns(train []span, power, ratio float64) bool {
	for _, pulse := range train {
		if !c.drownsPulse(pulse, power*ratio) {
			return false
		}
	}
	return true
}

func (c *claims) drownsPulse(when span, power float64) bool {
	for i := range c.list {
		old := &c.list[i]
		if old.when.to != endless && old.power > power && old.when.widened(old.when.len()/8).holds(when) {
			return true
		}
	}
	return false
}

// keys reports whether a stronger burst has the same pulses as the signal in a span and a channel.
// That is a harmonic or an image of OOK, and would be slow to read as it is wide.
func (c *claims) keys(when span, found channel) bool {
	const fewestPulses = 4
	slack := when.len() / 32
	for i := range c.list {
		old := &c.list[i]
		coincides := old.when.widened(slack).holds(when) && when.widened(slack).holds(old.when)
		if coincides && old.pulses == found.pulses && found.pulses >= fewestPulses && old.power > spurRatio*found.power {
			return true
		}
	}
	return false
}

// causes reports whether what was found is an image, a harmonic or the splatter of a
// stronger burst: it starts with that burst and lies within it, and has no symbol rate of its own.
func (c *claims) causes(found *claim) bool {
	for i := range c.list {
		old := &c.list[i]
		if old.isSameAs(found) {
			return true
		}
		if old.when.to == endless || old.power < spurRatio*found.power {
			continue
		}
		slack := old.when.len()/32 + int64(8/min(width(old.band), width(found.band)))
		if !old.when.widened(slack).holds(found.when) {
			continue
		}
		// A harmonic of clipping ends early if the sender fades.
		startsWith := found.when.from-slack <= old.when.from
		if startsWith && (found.rate == 0 || old.sharesClock(found)) {
			return true
		}
	}
	return false
}
