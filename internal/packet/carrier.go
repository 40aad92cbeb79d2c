package packet

import (
	"math"
	"math/bits"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A carrierFinder finds a carrier with no decisions. Multiplying each symbol's phase by
// the alphabet's symmetry takes the data off, and leaves a line (Viterbi and Viterbi,
// "Nonlinear estimation of PSK-modulated carrier phase", 1983).
type carrierFinder struct {
	periodogram     *dsp.Periodogram
	line, dechirped []complex64
	sums            runningSum
	lastGood        float64 // the frequency of the last burst that was locked
}

func newCarrierFinder() carrierFinder {
	return carrierFinder{periodogram: dsp.NewPeriodogram(maxWindowLen), line: newSymbols(), dechirped: newSymbols()}
}

// remove sets dst to src less the carrier that the burst has as an alphabet, and
// returns its frequency. It reports false if there is none.
func (c *carrierFinder) remove(dst, src *halves, burst span, a constellation.Alphabet) (frequency float64, ok bool) {
	symmetry, x := float64(a.Symmetry()), src.column(0)
	line := c.line[:len(x)]
	for i, v := range x {
		line[i] = raise(v, a.Symmetry())
	}
	s, strength := c.findLine(line, burst, a)
	if !(strength > lineThreshold) {
		return 0, false
	}
	// Lines a whole cycle apart look the same. The carrier is not to hop between them.
	last := c.lastGood * symmetry
	if nearest := last + dsp.Wrap(s.Frequency-last); math.Abs(nearest) < maxAlias {
		s.Frequency = nearest
	}
	s.Remove(line, line)
	c.sums.set(line)

	// The weaker the line is, the more symbols it takes to show its phase.
	reach := max(int(lineEvidence*float64(burst.len())/strength/2), minPhaseReach)
	own := dsp.Turns(complex128(raise(a.Points()[0], a.Symmetry())))
	rest := 0.0 // of the phase, beyond the sweep's
	for first := 0; first < len(dst.on); first += phaseStep {
		symbol := first - tapReach/2
		seen := dsp.Turns(complex128(c.sums.over(burst.near(symbol+phaseStep/2, reach)))) - own
		rest += dsp.Wrap(seen - rest)
		phase, frequency := s.At(symbol)
		o := dsp.NewOscillator((frequency/2-phase-rest)/symmetry, -frequency/2/symmetry)
		for k := first; k < min(first+phaseStep, len(dst.on)); k++ {
			dst.between[k] = o.Turn(src.between[k])
			dst.on[k] = o.Turn(src.on[k])
		}
	}
	return s.Frequency / symmetry, true
}

// findLine returns the sweep of the strongest line in a burst, and its power over that of noise.
func (c *carrierFinder) findLine(line []complex64, burst span, a constellation.Alphabet) (s dsp.Sweep, strength float64) {
	reach := carrierReach
	if a == constellation.PSK8 { // the largest symmetry, whose line can be no other alphabet's
		reach = 0.5
	}
	x := burst.of(line)
	s.Middle = float64(burst.start+burst.end-1) / 2
	s.Frequency, strength = c.peak(x, reach)

	// Doppler, or a mixer that is still closing in, smears the line. Each half then has its own.
	half := len(x) / 2
	early, earlyStrength := c.peak(x[:half], reach)
	late, lateStrength := c.peak(x[half:], reach)
	if min(earlyStrength, lateStrength) < lineThreshold || strength > steadyShare*(earlyStrength+lateStrength) {
		return s, strength
	}
	moving := dsp.Sweep{Middle: s.Middle, Chirp: dsp.Wrap(late-early) / float64(half)}
	moving.Remove(c.dechirped, line)
	frequency, movingStrength := c.peak(burst.of(c.dechirped), reach)
	moving.Frequency = frequency
	if movingStrength > chirpGain*strength {
		return moving, movingStrength
	}
	return s, strength
}

// peak returns the frequency of the strongest line in x, and its power over that of noise.
func (c *carrierFinder) peak(x []complex64, reach float64) (frequency, strength float64) {
	frequency, strength = c.periodogram.Peak(reach, x)
	energy := vec.Dot(x, x)
	if strength < lineThreshold/2*energy {
		return frequency, strength / energy
	}
	frequency = dsp.Refine(frequency, x)
	return frequency, vec.Power(dsp.Amplitude(x, frequency)) * float64(len(x)*len(x)) / energy
}

// raise multiplies the phase of v by a power of two, and squares its magnitude.
func raise(v complex64, symmetry int) complex64 {
	v = vec.Times(v, v)
	for range bits.Len(uint(symmetry)) - 2 {
		v = dsp.Scaled32(vec.Times(v, v), 1/float32(math.Sqrt(float64(dsp.Power(v))+tiny)))
	}
	return v
}
