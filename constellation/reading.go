package constellation

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// A Reading is what a receiver saw in a stream of symbols when it last found an alphabet.
type Reading struct {
	Alphabet Alphabet // None if it has found none, and then the rest is zero
	Assumed  bool     // the alphabet is only the hint
	Current  bool     // no later look has failed to find it, and the lock has held
	// Alternative is another alphabet that gives an equally good account of the signal, or None.
	// Bits through a null at half the symbol rate are the same data as the three levels of duobinary.
	Alternative Alphabet
	Quality
	// Levels are those that were measured, which need not be the alphabet's own.
	Levels Levels
	// Memory is the number of symbols over which a sequence detector decides. It is 0 if each is decided alone.
	Memory int
	// BitErrorRate is the share of the bits that is expected to be wrong, over all the locked symbols so far.
	BitErrorRate float64
	// Period is that of the symbols if they repeat, and otherwise 0.
	Period int
	// Frequency is that at which the points were turning, in cycles a symbol.
	Frequency float64
	// End is the number of symbols up to the end of the stretch that was measured.
	End int64
	// Changes counts the times that one alphabet gave way to another.
	Changes int
	// Count has the bit errors, if two levels carry a PRBS.
	Count BitCount
}

// Levels holds the levels of PAM from the lowest, or the radii of APSK's rings from the
// innermost. Only the first [Alphabet.LevelCount] are used. The points have unit power when equally likely.
type Levels [MaxEyes + 1]float64

// LevelCount returns the number of levels of a [Alphabet.Real] alphabet or of rings of APSK, and 0 for any other.
func (a Alphabet) LevelCount() int {
	g := &geometries[a]
	if g.class == nil {
		return 0
	}
	return int(slices.Max(g.class)) + 1
}

// Levels returns those of the alphabet's own points.
func (a Alphabet) Levels() Levels { return a.LevelsOf(a.Points()) }

// LevelsOf returns the levels of points that stand in for the alphabet's own, label by label.
func (a Alphabet) LevelsOf(points []complex64) (levels Levels) {
	g := &geometries[a]
	for label, class := range g.class {
		levels[class] = float64(real(points[label]))
		if g.family == apskFamily {
			levels[class] = math.Sqrt(float64(squared(points[label])))
		}
	}
	return levels
}

// direction returns the unit vector along which a label's level is measured.
func (g *geometry) direction(label uint8) complex64 {
	if p := g.points[label]; g.family == apskFamily {
		return dsp.Scaled32(p, 1/float32(math.Sqrt(float64(squared(p)))))
	}
	return 1
}

// pointAt returns where a label's point is, if the alphabet has some levels.
func (g *geometry) pointAt(label uint8, levels Levels) complex64 {
	if g.class == nil {
		return g.points[label]
	}
	return dsp.Scaled32(g.direction(label), float32(levels[g.class[label]]))
}

// LearnLevels measures the levels of samples that have been brought onto an alphabet's points, and
// labelled. It sets points to the decisions at those levels. The alphabet's [Alphabet.LevelCount] must not be 0.
func LearnLevels(points, aligned []complex64, labels []uint8, a Alphabet) Levels {
	g := &geometries[a]
	var sums [maxPoints]complex64
	var counts Levels
	for n, label := range labels {
		sums[label] += aligned[n]
		counts[g.class[label]]++
	}
	levels := a.Levels()
	for class, count := range counts {
		if count > 0 {
			levels[class] = 0
		}
	}
	for label, class := range g.class {
		levels[class] += float64(real(sums[label]*dsp.Conj(g.direction(uint8(label))))) / max(counts[class], 1)
	}

	var learned [maxPoints]complex64
	for label := range g.points {
		learned[label] = g.pointAt(uint8(label), levels)
	}
	for n, label := range labels {
		points[n] = learned[label]
	}
	return a.LevelsOf(standardized(learned[:len(g.points)]))
}

// standardized gives points zero mean and unit power, in place.
func standardized(points []complex64) []complex64 {
	share := 1 / float32(len(points))
	var mean complex64
	var power float32
	for _, p := range points {
		mean += p * complex(share, 0)
		power += squared(p) * share
	}
	scale := complex(float32(1/math.Sqrt(float64(power-squared(mean))+leastNoise)), 0)
	for i, p := range points {
		points[i] = (p - mean) * scale
	}
	return points
}
