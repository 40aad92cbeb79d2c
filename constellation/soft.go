package constellation

import (
	"math"
	"math/bits"
)

// MaxOdds is the largest size of a soft bit. Real noise has heavier tails than a
// Gaussian's, so no bit is surer than one error in 500 million.
const MaxOdds = 20

// ErrorRates returns the shares of an alphabet's symbols, and of their bits, that are decided
// wrongly by [Alphabet.Nearest], if they are sent at some levels in Gaussian noise whose standard deviation on
// each axis is sigma. It counts the mistakes for neighbouring points, which is right to a few percent while the eye is open.
func (a Alphabet) ErrorRates(levels Levels, sigma float64) (symbols, bitErrors float64) {
	g := &geometries[a]
	for label, neighbours := range g.neighbours {
		shift := g.pointAt(uint8(label), levels) - g.points[label]
		for _, other := range neighbours {
			toward := g.points[other] - g.points[label]
			distance := math.Sqrt(float64(squared(toward)))
			margin := distance/2 - float64(real(shift)*real(toward)+imag(shift)*imag(toward))/distance
			if g.family == qamFamily && distance > 1.2*g.distance { // A diagonal is reached only by two mistakes.
				continue
			}
			chance := math.Erfc(margin/(math.Sqrt2*sigma)) / 2 / float64(len(g.points))
			symbols += chance
			bitErrors += chance * float64(bits.OnesCount8(uint8(label)^other)) / float64(a.Bits())
		}
	}
	return min(symbols, 1), min(bitErrors, 0.5)
}

// Soften sets dst to log P(0)/P(1) for each of the [Alphabet.Bits] of each sample's label, the
// highest first, from the nearest point with that bit 0 and the nearest with it 1. The samples are
// at the scale and phase of the points, in noise whose standard deviation on each axis is sigma.
func (a Alphabet) Soften(dst []float32, aligned []complex64, sigma float64) {
	g, width := &geometries[a], a.Bits()
	sharpness := float32(0.5 / max(sigma*sigma, leastNoise))
	var distances [maxPoints]float32 // squared, by label
	for n, z := range aligned {
		odds := dst[n*width:][:width]
		if g.family == qamFamily { // Its axes are independent.
			g.softenAxis(odds[:width/2], real(z), sharpness)
			g.softenAxis(odds[width/2:], imag(z), sharpness)
			continue
		}
		for label, p := range g.points {
			distances[label] = squared(z - p)
		}
		weigh(odds, distances[:len(g.points)], sharpness)
	}
}

func (x *axis) softenAxis(odds []float32, v, sharpness float32) {
	var distances [maxLevels]float32
	for k, level := range x.level[:x.levels] {
		distances[x.code[k]%maxLevels] = (v - level) * (v - level)
	}
	weigh(odds, distances[:x.levels], sharpness)
}

// weigh sets the odds of each bit from the squared distance to each label's point.
func weigh(odds, distances []float32, sharpness float32) {
	for i := range odds {
		// Positive floats sort as their bits do, and integers are compared with no branch.
		nearest := [2]uint32{math.MaxInt32, math.MaxInt32}
		for label, d := range distances {
			bit := label >> (len(odds) - 1 - i) & 1
			nearest[bit] = min(nearest[bit], math.Float32bits(d))
		}
		odds[i] = max(-MaxOdds, min((math.Float32frombits(nearest[1])-math.Float32frombits(nearest[0]))*sharpness, MaxOdds))
	}
}
