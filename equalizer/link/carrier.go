package link

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/ringbuf"
)

// A carrier follows the phase of a constellation, and turns it still. It judges
// its lock after each block. It steers after each step of a few symbols or, to
// save time while the carrier is steady, after each block.
//
// Each symbol is turned by a phase that was predicted from the ones before it,
// so the loop cannot make noise look smaller than it is.
type carrier struct {
	loop
	oscillator dsp.Oscillator
	rings      ringDetector
	decisions  decisionDetector
	search     *carrierSearch

	block  [carrierBlock]complex64 // as they came while searching, and otherwise as turned
	filled int
	phases [carrierSteps]float64 // by which each step of it was turned, unless steady

	steady, agile bool    // an agile one is never steady
	err, weight   float32 // summed over the steps since it last steered,
	steps         int     // which are so many,
	unsteady      float32 // and the square of that error at which the carrier is no longer steady
	blockEvidence float32

	history *ringbuf.Window[complex64] // of blocks
	seen    int                        // of them, since the search began
	window  int                        // to search again while locked,
	recheck int                        // at this age
}

func newCarrier(c Config) *carrier {
	h, reach := hypotheses[:], carrierReach
	if c.OQPSK { // whose half symbols look like BPSK
		h, reach = h[:1], offsetReach
	}
	r := &carrier{search: newCarrierSearch(h, reach), decisions: newDecisionDetector(), history: newWindow[complex64](longestCarrierWindow * carrierBlock)}
	r.restart()
	return r
}

// undoing returns the oscillator that takes a carrier off one step of symbols. The
// estimate is its phase in the middle of the step, and its advance over the step.
func undoing(e estimate) dsp.Oscillator {
	const toFirst = (carrierStep - 1.0) / (2 * carrierStep)
	return dsp.NewOscillator(toFirst*e.frequency-e.phase, -e.frequency/carrierStep)
}

func (c *carrier) restart() {
	c.loop, c.seen, c.steady, c.oscillator = loop{}, 0, false, undoing(estimate{})
}

// derotate takes the carrier off symbols, in place.
func (c *carrier) derotate(y []complex64) {
	for len(y) > 0 {
		n := min(len(y), carrierStep-c.filled%carrierStep)
		kept, o, raw := c.block[c.filled:][:n], c.oscillator, c.state == searching
		for i, v := range y[:n] {
			turned := o.Turn(v)
			y[i] = turned
			if !raw {
				v = turned
			}
			if !(real(v)*real(v)+imag(v)*imag(v) < strayPower) {
				v = 0
			}
			kept[i] = v
		}
		c.oscillator, c.filled, y = o, c.filled+n, y[n:]
		if c.filled%carrierStep == 0 {
			c.endStep()
		}
	}
}

func (c *carrier) endStep() {
	if c.filled == carrierStep {
		c.blockEvidence = 0
	}
	c.steps++
	if c.state != searching {
		y := (*[carrierStep]complex64)(c.block[c.filled-carrierStep:])
		err, weight, evidence := c.rings.detect(y)
		if a := c.decisions.slicer.Alphabet; a == constellation.QAM256 || !c.steady && a != constellation.None {
			err, weight = c.decisions.detect(y)
		}
		c.err, c.weight, c.blockEvidence = c.err+err, c.weight+weight, c.blockEvidence+evidence
	}
	if c.steady && c.err*c.err > c.unsteady {
		c.setSteady(false)
	}
	if c.filled < carrierBlock && (c.steady || c.state == searching) {
		return
	}
	c.phases[c.filled/carrierStep-1] = c.now().phase
	steps := float64(c.steps)
	c.follow(limit(float64(c.err)/(2*math.Pi*steps), c.period), float64(c.weight)/steps, steps)
	c.err, c.weight, c.steps = 0, 0, 0
	if c.filled == carrierBlock {
		c.filled = 0
		c.endBlock()
	}
	c.oscillator = undoing(c.now())
}

// setSteady starts the bank again, for measurements of the other length.
func (c *carrier) setSteady(steady bool) {
	seen := float64(leastSeen)
	if steady { // the memory of the loop in use
		seen = 4 / c.gains(c.best).alpha / carrierSteps
	}
	c.start(c.now(), seen)
	c.steady, c.unsteady = steady, float32(math.Inf(1))
}

func (c *carrier) endBlock() {
	c.history.Write(c.block[:])
	if c.state == searching {
		c.seen = tally(c.seen, longestCarrierWindow)
		for _, window := range carrierWindows {
			if c.seen%window == 0 && c.state == searching {
				c.find(window)
			}
		}
		return
	}
	c.judge(float64(c.blockEvidence))
	if c.state == searching {
		c.steady = false
		return
	}
	c.learn()
	switch {
	case c.steady && (c.gains(c.best).alpha > steadyGain || !c.sure()):
		c.setSteady(false)
	case c.steady && c.scored > leastScored:
		const sigmas = unsteadySigmas * 2 * math.Pi * carrierSteps
		c.unsteady = float32(sigmas * sigmas * c.variance())
	case !c.steady && !c.agile && c.sure() && c.best == 0 && c.scored > 0.9*costMemory:
		c.setSteady(true)
	}
	// While the eye opens, a constellation can show another symmetry than it has.
	if c.age == c.recheck {
		c.recheck += min(c.recheck, longestRecheck)
		c.find(c.window)
	}
}

// learn improves the detector, and does so less often while the lock is settled and sure.
func (c *carrier) learn() {
	every := 1
	if c.age > longestCarrierWindow && c.sure() {
		every = learnEvery
	}
	if c.evidence >= fullEvidence/2 && c.age%every == 0 {
		c.rings.learn(c.block[:])
		if c.age%(every*weighEvery) == 0 {
			c.rings.weigh()
			if c.rings.turned() {
				c.state, c.evidence, c.steady = searching, 0, false
			}
		}
	}
	// Decisions are worth their time if the loop is wide, and for QAM and APSK.
	// The rings of 256-QAM tell so little that even the narrowest loop needs them.
	due := c.age%identifyEvery == 0 || c.age >= identifySymbols/carrierBlock && c.age&(c.age-1) == 0
	wanted := !c.steady && c.best > 0 || c.rings.evidence < poorRings
	if due && wanted && c.rings.symmetry == 4 && c.decisions.slicer.Alphabet == constellation.None {
		c.decisions.identify(c.history.Samples(), 4)
	}
}

// find searches one of the carrierWindows, and starts the loop on what it finds
// unless that is the present lock.
func (c *carrier) find(window int) {
	h, e := c.search.find(c.history.Samples(), window)
	symmetry := h.symmetry
	if symmetry == 0 {
		return
	}
	period, n := 1/float64(symmetry), window*carrierBlock
	// The estimate for the first step of the window, and for the one after it.
	first := estimate{e.after((carrierStep+1)/2.0 - float64(n)).phase, e.frequency * carrierStep}
	e = first.after(float64(n / carrierStep))
	if c.state != searching { // what was found is on top of what the loop took off
		if symmetry == c.rings.symmetry && max(math.Abs(e.phase), math.Abs(first.phase-e.phase)) < period/3 {
			return
		}
		now := c.now()
		e = estimate{now.phase + e.phase, math.Remainder(now.frequency+e.frequency, period*carrierStep)}
	}

	y := c.history.Samples()
	y = y[len(y)-n:]
	c.rings = ringDetector{hypothesis: h}
	for k := range n / carrierStep {
		var turned [carrierStep]complex64
		o := undoing(first.after(float64(k)))
		for i := range turned {
			turned[i] = o.Turn(y[k*carrierStep+i])
		}
		c.rings.learn(turned[:])
	}
	c.rings.weigh()
	c.acquire(e, period, n/carrierStep)
	c.seen, c.steady, c.decisions.slicer.Alphabet = 0, false, constellation.None
	c.window = max(window, recheckWindow)
	c.recheck = c.window
}
