package burst

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A carrier is a steady tone, such as a receiver's spur. It is taken off each row before
// that is stored, as it would hide any burst that covers its frequency.
type carrier struct {
	frequency float64
	amplitude complex128 // that is expected at the start of the next row
	measured  complex128 // in the latest row, and moved on to the start of the next
	jitter    float64    // recent peak power of the change in the measurement, from row to row
	quiet     float64    // the jitter that the noise alone stays under
	least     float64    // power, below which the carrier has gone
	adrift    bool       // samples were lost, so its phase is not known
}

// subtract takes the carrier off the samples of a row, which have a DC offset, and moves on to the next row.
func (c *carrier) subtract(row []complex64, offset complex64) {
	var room [rowLen]complex64
	work := room[:len(row)]
	vec.Normalize(work, row, offset, 1)
	dsp.Shift(work, work, 0, -c.frequency)
	sum, _, _ := vec.Moments(work)
	measured := dsp.Scaled(sum, 1/float64(len(row)))
	if c.adrift {
		c.amplitude, c.adrift = measured, false
	}
	vec.Normalize(work, work, complex64(c.amplitude), 1)
	dsp.Shift(work, work, 0, c.frequency)
	vec.Normalize(row, work, -offset, 1)
	c.follow(measured)
}

// follow is a second-order loop, which draws the amplitude and the frequency towards what was
// measured in a row. A drift changes that slowly, and a burst changes it at random. So the
// gain falls as the jitter rises, and little of a burst is taken off with the carrier.
func (c *carrier) follow(measured complex128) {
	const jitterDecay = 0.5 // for each row
	miss := measured - c.amplitude
	c.jitter = max(vec.Power(measured-c.measured), jitterDecay*c.jitter)
	gain := maxCarrierGain
	if c.jitter > c.quiet && vec.Power(measured) > c.least {
		gain = max(maxCarrierGain*math.Sqrt(c.quiet/c.jitter), minCarrierGain)
	}
	phaseError := vec.Clamp(imag(miss/c.amplitude), -1, 1) / (2 * math.Pi)
	c.frequency += gain * gain * phaseError / rowLen
	turn := dsp.Phasor(c.frequency * rowLen)
	c.amplitude = (c.amplitude + dsp.Scaled(miss, gain)) * turn
	c.measured = measured * turn
}

func (c carrier) isGone() bool { return !(vec.Power(c.amplitude) > c.least) }

// findCarriers looks for a carrier under each spike of the floor, and takes it off the
// latest rows and all later ones. It reports whether it found any.
func (s *Scanner) findCarriers() (found bool) {
	h := s.history
	when := h.latestRows()
	when.to -= s.padding
	if when.len() < minCarrierRows*rowLen {
		return false
	}
	density, quiet := s.floor.density, s.floor.quietest()
	for range maxCarriers {
		peak := slices.Max(density[:s.floor.used])
		if peak < humpRatio*quiet || len(h.carriers) == maxCarriers {
			break
		}
		bin := slices.Index(density[:], peak)
		for near := bin - carrierBins/2; near <= bin+carrierBins/2; near++ {
			density[near&(bins-1)] = 0
		}
		if c, ok := s.fitCarrier(when, float64(bin)/bins, float64(quiet)); ok {
			h.cancel(c, when)
			found = true
		}
	}
	return found
}

// fitCarrier returns the strongest tone near a frequency, with its amplitude at the start
// of a span. It reports whether that tone and noise of a density are all that is there for
// most of the span, which is not so of a signal with a carrier of its own.
func (s *Scanner) fitCarrier(when span, near, noise float64) (c carrier, steady bool) {
	const (
		ripple      = 1.0 / 9 // power, over the tone's, by which a steady tone may depart from the fit
		steadyShare = 0.75    // of the span, in which it must not
		quietJitter = 12      // times the variance of a row's measurement, of which the jitter has twice on average
	)
	plan := planFor(dsp.Band{Low: -0.5, High: 0.5}.Times(float64(carrierBins) / bins))
	ratio := float64(plan.Ratio)
	x := s.baseband[:0]
	s.history.tune(when, near, plan, func(block []complex64) { x = append(x, block...) })
	frequency, _ := s.periodogram.Peak(ratio/bins, x)
	frequency = dsp.Refine(frequency, x)
	dsp.Shift(x, x, 0, -frequency)
	sum, _, _ := vec.Moments(x)
	amplitude := dsp.Scaled(sum, 1/float64(len(x)))

	power, inBand := vec.Power(amplitude), noise/ratio
	allowed, inside := float32(max(ripple*power, 2*inBand)), 0
	for _, v := range x {
		if dsp.Power(v-complex64(amplitude)) < allowed {
			inside++
		}
	}
	c = carrier{frequency: near + frequency/ratio, amplitude: amplitude, quiet: quietJitter * noise / rowLen, least: power / 16}
	return c, power > inBand && float64(inside) > steadyShare*float64(len(x))
}

// cancel takes a carrier off the rows of a span, which ends with the latest, and off all later ones.
func (h *history) cancel(c carrier, when span) {
	for at := when.from; at < when.to; at += rowLen {
		stored := h.stored(at / rowLen)
		stored.unpack(h.latest[:], 0, 0)
		c.subtract(h.latest[:min(when.to-at, rowLen)], h.offset)
		stored.pack(&h.latest, vec.Normalize(h.latest[:], h.latest[:], 0, 1))
	}
	h.carriers = append(h.carriers, c)
}
