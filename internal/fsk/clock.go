package fsk

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A clock finds the instants at which three symbols in a row match a sequence of tones best.
type clock struct {
	pairs  [windowLen]pair
	lines  [chunks]complex128 // each chunk's scores over the clock's phases, as their first harmonic
	phases [chunks]float64
}

// find appends the middle of each symbol in the correlator's window.
func (c *clock) find(instants []float64, in *correlator) []float64 {
	clear(c.lines[:])
	for step := range clockSteps {
		phase := float64(step) / clockSteps
		in.fill(c.pairs[:], phase, 1)
		phasor := dsp.Phasor(phase)
		for chunk := range c.lines {
			var score float32
			for k := max(chunk*chunkLen, 2); k < min((chunk+1)*chunkLen, windowLen-2); k++ {
				score += bestOfThree(&c.pairs[k-1], &c.pairs[k], &c.pairs[k+1], &in.tones)
			}
			c.lines[chunk] += dsp.Scaled(phasor, float64(score))
		}
	}
	c.smooth()
	for at := c.phases[0] + 1; at < windowLen-1 && len(instants) < cap(instants); at++ {
		at += vec.Clamp(dsp.Wrap(c.phaseAt(at)-at), -maxSlew, maxSlew)
		instants = append(instants, at)
	}
	return instants
}

// bestOfThree returns the power of the best correlation of three symbols with any sequence of tones.
func bestOfThree(before, symbol, after *pair, t *tones) (best float32) {
	for tone, middle := range symbol {
		low, high := vec.Times(after[0], dsp.Conj(t.step[tone][0])), vec.Times(after[1], dsp.Conj(t.step[tone][1]))
		for earlier, v := range before {
			sum := middle + vec.Times(v, t.step[earlier][tone])
			best = larger(best, larger(dsp.Power(sum+low), dsp.Power(sum+high)))
		}
	}
	return best
}

// larger is max for powers, which order as their bits do. It needs no branch.
func larger(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

// smooth sets each chunk's phase from the lines near it.
func (c *clock) smooth() {
	for chunk := range c.phases {
		var sum complex128
		for other := max(chunk-clockReach, 0); other <= min(chunk+clockReach, chunks-1); other++ {
			sum += dsp.Scaled(c.lines[other], clockReach+1-math.Abs(float64(other-chunk)))
		}
		c.phases[chunk] = dsp.Turns(sum)
	}
}

// phaseAt returns the clock's phase at a time, between those of the nearest chunks.
func (c *clock) phaseAt(time float64) float64 {
	at := vec.Clamp(time/chunkLen-0.5, 0, chunks-1)
	chunk := min(int(at), chunks-2)
	return c.phases[chunk] + (at-float64(chunk))*dsp.Wrap(c.phases[chunk+1]-c.phases[chunk])
}
