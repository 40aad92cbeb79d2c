package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A detector decides whether an output is more than Gaussian noise, by Page's
// cumulative sum (CUSUM) test on blocks that the taps were not fitted to. One
// block counts for so little that a few samples cannot decide it. There are two
// sums, as a source whose impulses are rare looks like noise in most blocks.
type detector struct {
	shape, impulses cusum
	blocks          int     // seen, up to entropyMemory
	rate            float64 // running mean of the impulses in a block
}

// A cusum is evidence, in nats, and whether it has been enough and not yet run out.
type cusum struct {
	evidence float64
	alarm    bool
}

func (c *cusum) add(evidence float64) {
	c.evidence = vec.Clamp(c.evidence+vec.Clamp(evidence, -blockEvidence, blockEvidence), 0, maxEvidence)
	c.alarm = c.evidence >= lockEvidence || c.alarm && c.evidence > 0
}

// add takes what a block of n outputs shows. Impulses are a Poisson process, at
// the rate seen so far against that of stray clicks.
func (d *detector) add(e examination, n int) {
	d.blocks = min(d.blocks+1, entropyMemory)
	rate := max(d.rate, minImpulses*float64(n))
	d.impulses.add(e.impulses*math.Log(rate/(strayClicks*float64(n))) - rate)
	d.rate += (e.impulses - d.rate) / levelMemory
	if e.impulses == 0 {
		d.shape.add(e.negentropy * float64(n))
	}
}

// confirm takes any evidence as enough, for taps that have been right before.
func (d *detector) confirm() {
	for _, c := range [...]*cusum{&d.shape, &d.impulses} {
		if c.evidence > confirmEvidence {
			*c = cusum{max(c.evidence, blockEvidence/2), true}
		}
	}
}

func (d *detector) structured() bool { return d.shape.alarm || d.impulses.alarm }

// certain is structured, but takes three blocks at least.
func (d *detector) certain() bool { return d.shape.evidence == maxEvidence || d.impulses.alarm }

// quiet reports whether there is no sign of structure at all.
func (d *detector) quiet() bool { return d.shape.evidence == 0 && d.impulses.evidence == 0 }
