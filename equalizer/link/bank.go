package link

import "math"

// An estimate is a phase, and its advance in a step of time.
type estimate struct{ phase, frequency float64 }

// after returns the estimate so many steps later.
func (e estimate) after(n float64) estimate { return estimate{e.phase + n*e.frequency, e.frequency} }

// gains are the shares of an error that a loop adds to its phase and its frequency.
type gains struct{ alpha, beta float64 }

// A bank finds its own loop bandwidth, by multiple-model estimation: second-order
// loops (alpha-beta filters) of several bandwidths all follow the same
// measurements, and the one that has lately predicted them best is in use.
type bank struct {
	loops [len(loopGains)]struct {
		estimate         // for the next step
		cost     float64 // its squared errors, with a memory of costMemory
	}
	best   int
	seen   float64 // measurements behind the estimates, those of the search among them
	scored float64 // and behind the costs
	steps  float64 // in each
}

// start sets every loop to an estimate that was found in so many measurements.
func (b *bank) start(e estimate, seen float64) {
	*b = bank{seen: seen}
	for k := range b.loops {
		b.loops[k].estimate = e
	}
}

// gains returns those of the k-th loop. Until its memory is full they are those
// of a least-squares line through all that has been seen.
func (b *bank) gains(k int) gains {
	g, n := loopGains[k], b.seen
	if n*g.alpha >= 4 {
		return g
	}
	return gains{max(g.alpha, (4*n+2)/((n+1)*(n+2))), max(g.beta, 6/((n+1)*(n+2)))}
}

// update takes the mean error of the loop in use over so many steps, which is the
// same from one update to the next. A measurement that tells less than usual has
// a weight below 1, by which its error has been multiplied.
func (b *bank) update(err, weight, steps float64) {
	const keep = 1 - 1.0/costMemory
	b.scored = keep*b.scored + 1
	// A wider loop must be better by more than chance.
	margin, least := b.scored/(b.scored+2*switchEvidence), math.Inf(1)
	middle, perStep := (steps-1)/2, 1/steps
	measured := err + weight*b.loops[b.best].after(middle).phase
	for k := range b.loops {
		l, g := &b.loops[k], b.gains(k)
		predicted := l.after(middle).phase
		e := measured - weight*predicted
		l.frequency += g.beta * perStep * e
		l.phase = predicted + g.alpha*e + (steps-middle)*l.frequency
		l.cost = keep*l.cost + e*e + tiny
		if l.cost < least {
			b.best, least = k, margin*l.cost
		}
	}
	b.seen, b.steps = b.seen+1, steps
}

// variance returns that of the errors of the loop in use.
func (b *bank) variance() float64 { return b.loops[b.best].cost / b.scored }

// steadiest returns the estimate of the narrowest loop that keeps up, which an
// outlier has moved least, and the standard deviation of its frequency.
func (b *bank) steadiest() (e estimate, deviation float64) {
	k := 0
	for b.loops[k].cost > 2*b.loops[b.best].cost {
		k++
	}
	g := b.gains(k)
	noiseGain := 2 * g.beta * g.beta / (g.alpha * (4 - 2*g.alpha - g.beta))
	return b.loops[k].estimate, math.Sqrt(noiseGain*b.variance()) / b.steps
}
