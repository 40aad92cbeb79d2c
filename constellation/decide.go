package constellation

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Nearest returns the point nearest to z, and its label. z must be at the scale
// and phase of [Alphabet.Points]. NaN, or a sample over 10⁶ in size, gives some
// point of the alphabet. [None] gives 0 and 0.
func (a Alphabet) Nearest(z complex64) (point complex64, label uint8) {
	return geometries[a].nearest(z)
}

// NearestLevel is [Alphabet.Nearest] for a real sample and a [Alphabet.Real] alphabet.
func (a Alphabet) NearestLevel(x float32) (level float32, label uint8) {
	g := &geometries[a]
	k := g.index(x)
	return g.level[k], g.code[k]
}

// Decide sets points and labels to the decision on each sample of y, as
// [Alphabet.Nearest] does. Either may be nil; otherwise it panics if one is
// shorter than y. points may be y itself.
func Decide[T Sample](points []T, labels []uint8, y []T, a Alphabet) {
	g := &geometries[a]
	if isIQ[T]() {
		dst := asIQ(points)
		for n, z := range asIQ(y) {
			point, label := g.nearest(z)
			if points != nil {
				dst[n] = point
			}
			if labels != nil {
				labels[n] = label
			}
		}
		return
	}
	dst := vec.Floats(points)
	for n, x := range vec.Floats(y) {
		k := g.index(x)
		if points != nil {
			dst[n] = g.level[k]
		}
		if labels != nil {
			labels[n] = g.code[k]
		}
	}
}

// labelLevels sets dst to the labels of some levels, whose spacing is given.
func (x *axis) labelLevels(dst []uint8, levels []float32, spacing float32) {
	dst = dst[:len(levels)]
	perStep, centre, code := 1/spacing, float32(x.levels)/2, &x.code
	for n, v := range levels {
		dst[n] = code[int32(v*perStep+centre)&(maxLevels-1)]
	}
}

// index returns which level is nearest to v, counted from the lowest.
func (x *axis) index(v float32) int {
	return max(0, min(int(v*x.perUnit+0.5*float32(x.levels)), x.levels-1)) & (maxLevels - 1)
}

const signBit = 1 << 31

// nearest has no branch that depends on z, as half of them would be mispredicted.
func (g *geometry) nearest(z complex64) (complex64, uint8) {
	switch g.family {
	case noFamily, pamFamily:
		k := g.index(real(z))
		return complex(g.level[k], 0), g.code[k]
	case qamFamily:
		i, q := g.index(real(z)), g.index(imag(z))
		return complex(g.level[i], g.level[q]), g.cellLabels[maxLevels*i+q]
	}
	i, q := math.Float32bits(real(z)), math.Float32bits(imag(z))
	z = complex(math.Float32frombits(i&^signBit), math.Float32frombits(q&^signBit))
	var k uint32
	if g.family == pskFamily {
		for _, b := range g.boundaries { // count those that z is beyond
			k += math.Float32bits(real(z)*imag(b)-imag(z)*real(b)) / signBit
		}
	} else {
		// Positive floats sort as their bits do, and the lowest four are spared for the index.
		k = math.MaxUint32
		for index, p := range g.quadrant {
			k = min(k, math.Float32bits(squared(z-p))&^15|uint32(index))
		}
		k &= 15
	}
	label := g.mirrors[k][i/signBit+q/signBit*2]
	return g.points[label], label
}
