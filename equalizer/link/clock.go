package link

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A clock follows the phase of the symbol-rate line: the symbols by which the
// transmitter is ahead of its nominal rate.
//
// It measures each line against the shape that the channel gives it. That shape
// defines phase 0, so the taps suit any signal that is sampled at phase 0 by it.
type clock struct {
	loop
	shape    line    // of norm 1, or 0 until there has been a lock
	shaped   int     // blocks averaged into it
	fixed    bool    // it is not to change
	strength float64 // of the line

	history [lineBands]*ringbuf.Window[complex128]
	seen    int // blocks in it since the last lock
	finders [len(clockWindows)]*finder
}

// newClock returns a clock that starts from a shape, which may be 0.
func newClock(shape line) *clock {
	c := &clock{shape: shape}
	if shape != (line{}) {
		c.shaped = shapeMemory
	}
	for k := range c.history {
		c.history[k] = newWindow[complex128](longestClockWindow)
	}
	for i, window := range clockWindows {
		c.finders[i] = newFinder(window)
	}
	return c
}

// newWindow is for lengths that are known to be valid.
func newWindow[T any](n int) *ringbuf.Window[T] {
	w, err := ringbuf.NewWindow[T](n)
	if err != nil {
		panic(err)
	}
	return w
}

// restart forgets all but the shape.
func (c *clock) restart() *loop {
	c.loop, c.seen = loop{}, 0
	return &c.loop
}

// take moves on by a block, whose line is given as seen at the nominal rate.
func (c *clock) take(l line) {
	c.next()
	if !c.locked {
		c.search(l)
		return
	}
	l = l.times(phasor(-c.phase))
	z, a := l.dot(c.shape), c.strength
	// The variance is that of noise, unless the line shows it to be less.
	variance := min(lineNoise/2, (l.power()+a*a)/lineBands+tiny)
	evidence := (2*real(z) - a) * a / variance
	c.follow(math.Atan2(imag(z), max(real(z), a/2))/(2*math.Pi), evidence)
	c.frequency = clamp(c.frequency, clockRange)
	c.strength = max(a+(real(z)-a)/float64(min(c.age+2, strengthMemory)), 0)

	if c.sure && !c.fixed {
		c.shaped = min(c.shaped+1, shapeMemory)
		for k, v := range l {
			c.shape[k] += scaled(v, 1/(float64(c.shaped)*(a+tiny)))
		}
		c.shape = c.shape.unit()
	}
}

// search looks for a line that turns steadily through the latest blocks.
func (c *clock) search(l line) {
	for k, v := range l {
		c.history[k].Push(v)
	}
	c.seen = tally(c.seen, longestClockWindow)
	for i, window := range clockWindows {
		if !isDue(window, c.seen) {
			continue
		}
		var series [lineBands][]complex128
		energy := 0.0
		for k, history := range c.history {
			series[k] = history.Samples()[longestClockWindow-window:]
			for _, v := range series[k] {
				energy += vec.Power(v)
			}
		}
		needed := min(clockThreshold*energy, whiteThreshold*lineNoise*float64(window))
		if energy*float64(window) <= needed { // no peak could be enough
			continue
		}
		if frequency, peak := c.finders[i].peak(series[:], clockRange); peak > needed {
			c.lock(series[:], clamp(refine(series[:], frequency), clockRange))
			return
		}
	}
}

// lock starts the loop on the line at a frequency.
func (c *clock) lock(series [][]complex128, frequency float64) {
	var found line
	var sum complex128
	for k, x := range series {
		found[k] = amplitude(x, frequency)
		sum += found[k]
	}
	window, match := len(series[0]), found.unit().dot(c.shape)
	if !c.fixed && (cmplx.Abs(match) < sameShape || !c.everSure && c.shaped < shapeMemory) {
		// Phase 0 is where the eye would be widest if the pulse were symmetric.
		c.shape, c.shaped = found.unit().times(phasor(-turns(sum))), window
	}
	z := found.dot(c.shape)
	c.strength, c.seen = cmplx.Abs(z), 0

	// The noise is the scatter about that line, plus a little in case a short
	// window fits it too well.
	noise, back := lineNoise/20, phasor(-frequency)
	expected := phasor(turns(z))
	for n := window - 1; n >= 0; n, expected = n-1, expected*back {
		var l line
		for k, x := range series {
			l[k] = x[n]
		}
		across := imag(l.dot(c.shape) * cmplx.Conj(expected))
		noise += across * across
	}
	c.start(turns(z), frequency, 1, window, noise/float64(window)/(4*math.Pi*math.Pi*vec.Power(z)+tiny))
}
