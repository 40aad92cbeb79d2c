package link

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A clock follows the phase of the symbol-rate line: the turns by which the
// transmitter is ahead of its nominal rate. It takes one measurement a block.
//
// It measures each line against the shape that the channel gives it. That shape
// defines phase 0, so the taps suit any signal that is sampled at phase 0 by it.
type clock struct {
	loop
	shape    line    // of norm 1, or 0 until there has been a lock
	shaped   int     // blocks averaged into it
	fixed    bool    // it is not to change
	suits    bool    // the taps have locked at the present phase, which a new shape is to keep
	strength float64 // of the line

	history     []*ringbuf.Window[complex64] // of each band
	seen        int                          // blocks in it since the last lock
	series      [][]complex64                // the part that is searched,
	found       line                         // and what was found in it
	periodogram *dsp.Periodogram
}

// newClock returns a clock that starts from a shape, which may be 0.
func newClock(shape line) *clock {
	n := len(shape)
	c := &clock{shape: append(line(nil), shape...), series: make([][]complex64, n), found: make(line, n), periodogram: dsp.NewPeriodogram(longestClockWindow)}
	if shape.power() > 0 {
		c.shaped = shapeMemory
	}
	for range shape {
		c.history = append(c.history, newWindow[complex64](longestClockWindow))
	}
	return c
}

// take moves on by a block, whose line is given as seen at the nominal rate.
//
// A line that turns once a block more than the loop seems to be at its rate, and
// only sampling at that rate, which nulls it, shows that it is not. So a block in
// which the sampling phase was slewing cannot count for the lock.
func (c *clock) take(l line, slewing bool) {
	if c.state == searching {
		c.follow(0, 0, 1)
		c.search(l)
		return
	}
	back := dsp.Phasor(-c.now().phase)
	z, a := l.dot(c.shape)*back, c.strength+tiny
	// The variance is that of noise, unless the line shows it to be less.
	variance := min(lineNoise/2, (l.power()+a*a)/lineBands+tiny)
	evidence := (2*real(z) - a) * a / variance
	if evidence > -blockEvidence/2 {
		c.follow(limit(imag(z)/a/(2*math.Pi), mostClockError), 1, 1)
	} else {
		c.follow(0, 0, 1)
	}
	for k := range c.loops {
		c.loops[k].frequency = limit(c.loops[k].frequency, clockRange)
	}
	if slewing {
		evidence = min(evidence, 0)
	}
	c.judge(evidence)
	c.strength = max(a+(real(z)-a)/float64(min(c.age, strengthMemory)+2), 0)

	if c.sure() && !c.fixed {
		c.shaped = min(c.shaped+1, shapeMemory)
		for k, v := range l {
			c.shape[k] += dsp.Scaled(v*back, 1/(float64(c.shaped)*a))
		}
		c.shape.normalize()
	}
}

// search looks for a line that turns steadily through the latest blocks.
func (c *clock) search(l line) {
	for k, v := range l {
		c.history[k].Push(complex64(v))
	}
	c.seen = tally(c.seen, longestClockWindow)
	for _, window := range clockWindows {
		if c.seen < window || window > shortWindow && c.seen%(window/2) != 0 {
			continue
		}
		energy := 0.0
		for k, history := range c.history {
			c.series[k] = history.Samples()[longestClockWindow-window:]
			for _, v := range c.series[k] {
				energy += vec.Power(complex128(v))
			}
		}
		needed := min(clockThreshold*energy, whiteThreshold*lineNoise*float64(window))
		if energy*float64(window) <= needed { // no peak could be enough
			continue
		}
		if frequency, peak := c.periodogram.Peak(clockRange, c.series...); peak > needed {
			c.lock(limit(dsp.Refine(frequency, c.series...), clockRange), window)
			return
		}
	}
}

// lock starts the loop on the line at a frequency.
func (c *clock) lock(frequency float64, window int) {
	var sum complex128
	for k, x := range c.series {
		c.found[k] = dsp.Amplitude(x, frequency)
		sum += c.found[k]
	}
	match := cmplx.Abs(c.found.dot(c.shape)) / math.Sqrt(c.found.power())
	if !c.fixed && (match < sameShape || !c.everSure() && c.shaped < shapeMemory) {
		// Phase 0 is where the eye would be widest if the pulse were symmetric.
		phase := dsp.Turns(sum)
		if c.suits {
			phase = c.now().phase
		}
		copy(c.shape, c.found)
		c.shape.scale(dsp.Phasor(-phase))
		c.shape.normalize()
		c.shaped = window
	}
	z := c.found.dot(c.shape)
	c.strength, c.seen = cmplx.Abs(z), 0
	c.acquire(estimate{dsp.Turns(z), frequency}.after(1), 1, window)
}
