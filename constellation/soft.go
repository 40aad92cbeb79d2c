package constellation

import (
	"math"
	"math/bits"

	"github.com/deconv/deconv/internal/vec"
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
	dst = dst[:width*len(aligned)]
	switch g.family {
	case pamFamily:
		g.softenAxis(dst, vec.Floats(aligned), 2, width, sharpness)
	case qamFamily: // Its axes are independent.
		g.softenAxis(dst, vec.Floats(aligned), 1, width/2, sharpness)
	default:
		for n, z := range aligned {
			g.softenPoint(dst[n*width:][:width], z, sharpness)
		}
	}
}

// softenAxis sets the odds of the width bits of every stride-th value. Between a level and
// the threshold beside it, the nearest levels stay the same, so each bit's odds lie on a line.
func (x *axis) softenAxis(odds, values []float32, stride, width int, sharpness float32) {
	var lines [2 * maxLevels][maxAxisBits]struct{ slope, intercept float32 }
	for half := range 2 * x.levels {
		middle := (float32(half-x.levels) + 0.5) / (2 * x.perUnit)
		for i := range width {
			zero, one := x.nearestWith(middle, width-1-i, 0), x.nearestWith(middle, width-1-i, 1)
			lines[half][i].slope = 2 * (zero - one) * sharpness
			lines[half][i].intercept = (one*one - zero*zero) * sharpness
		}
	}
	perHalf, centre, last := 2*x.perUnit, float32(x.levels), 2*x.levels-1
	for at, n := 0, 0; n < len(values); n += stride {
		v := values[n]
		for _, line := range lines[max(0, min(int(v*perHalf+centre), last))][:width] {
			odds[at] = limitOdds(line.slope*v + line.intercept)
			at++
		}
	}
}

// nearestWith returns the level nearest to v whose label has a value at one bit, counted from the lowest.
func (x *axis) nearestWith(v float32, bit int, value uint8) float32 {
	nearest := float32(math.MaxInt16)
	for k, level := range x.level[:x.levels] {
		if x.code[k]>>bit&1 == value && (v-level)*(v-level) < (v-nearest)*(v-nearest) {
			nearest = level
		}
	}
	return nearest
}

// softenPoint sets the odds of each bit of one sample, from its distance to every point.
func (g *geometry) softenPoint(odds []float32, z complex64, sharpness float32) {
	// Positive floats sort as their bits do, and integers are compared with no branch.
	var memory [maxRingPoints]uint32
	distances := memory[:len(g.points)]
	for label, p := range g.points {
		distances[label] = math.Float32bits(squared(z - p))
	}
	for i := range odds {
		nearest := [2]uint32{math.MaxInt32, math.MaxInt32}
		for label, d := range distances {
			bit := label >> (len(odds) - 1 - i) & 1
			nearest[bit] = min(nearest[bit], d)
		}
		odds[i] = limitOdds((math.Float32frombits(nearest[1]) - math.Float32frombits(nearest[0])) * sharpness)
	}
}

// limitOdds limits the size of a soft bit to [MaxOdds], with no branch.
func limitOdds(odds float32) float32 {
	word := math.Float32bits(odds)
	return math.Float32frombits(word&signBit | min(word&^signBit, math.Float32bits(MaxOdds)))
}
