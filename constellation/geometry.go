package constellation

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A family is a way of laying out points, and so of finding the nearest.
type family uint8

const (
	noFamily family = iota
	pamFamily
	qamFamily
	pskFamily
	apskFamily
)

const (
	maxLevels     = 16  // on one axis
	maxAxisBits   = 4   // in the label of one of those
	maxPoints     = 256 // in an alphabet
	maxRingPoints = 32  // in PSK or APSK
)

// A geometry is an alphabet's points, with the tables that decide among them.
type geometry struct {
	name       string
	family     family
	symmetry   int
	distance   float64
	points     []complex64 // by label
	neighbours [][]uint8   // by label: the points that noise most often takes it for

	class []uint8 // by label: which level of PAM or ring of APSK it is on; nil for the rest

	axis                        // of PAM and QAM
	cellLabels [maxPoints]uint8 // of those, by 16 times the index along I plus that along Q

	// PSK and APSK are their own mirror image in both axes, so are decided in the first quadrant.
	quadrant   []complex64 // its points; for PSK, anticlockwise
	mirrors    [][4]uint8  // the labels of each one's images, by the signs of I and Q
	boundaries []complex64 // for PSK, the directions halfway between them
}

// An axis is a set of evenly spaced levels, centred on 0.
type axis struct {
	levels  int
	perUnit float32 // 1 over their spacing
	level   [maxLevels]float32
	code    [maxLevels]uint8 // each one's label
}

func newAxis(levels int, power float64) axis {
	spacing := math.Sqrt(12 * power / float64(levels*levels-1))
	x := axis{levels: levels, perUnit: float32(1 / spacing)}
	for k := range levels {
		x.level[k], x.code[k] = float32(spacing*(float64(k)-float64(levels-1)/2)), uint8(k)
		if levels&(levels-1) == 0 {
			x.code[k] = gray(k)
		}
	}
	return x
}

func gray(k int) uint8 { return uint8(k ^ k>>1) }

func pam(name string, levels int) geometry {
	g := geometry{name: name, family: pamFamily, symmetry: 2, axis: newAxis(levels, 1), points: make([]complex64, levels)}
	g.class = make([]uint8, levels)
	for k := range levels {
		g.points[g.code[k]] = complex(g.level[k], 0)
		g.class[g.code[k]] = uint8(k)
		g.cellLabels[maxLevels*k] = g.code[k]
	}
	return g.measured()
}

func qam(name string, levels int) geometry {
	g := geometry{name: name, family: qamFamily, symmetry: 4, axis: newAxis(levels, 0.5), points: make([]complex64, levels*levels)}
	for i := range levels {
		for q := range levels {
			label := g.code[i]*uint8(levels) + g.code[q]
			g.points[label] = complex(g.level[i], g.level[q])
			g.cellLabels[maxLevels*i+q] = label
		}
	}
	return g.measured()
}

func psk(name string, phases int) geometry {
	g := geometry{name: name, family: pskFamily, symmetry: phases, points: make([]complex64, phases)}
	for k := range phases {
		g.points[gray(k)] = complex64(phasor(float64(k) / float64(phases)))
	}
	for k := range phases/4 + 1 {
		g.mirror(g.points[gray(k)])
	}
	for k := range phases / 4 {
		g.boundaries = append(g.boundaries, complex64(phasor((float64(k)+0.5)/float64(phases))))
	}
	return g.measured()
}

// A ring is evenly spaced points on a circle.
type ring struct {
	points int
	radius float64
	first  float64 // the first point's angle, in spacings
}

func apsk(name string, rings ...ring) geometry {
	g := geometry{name: name, family: apskFamily, symmetry: 4}
	var energy, count float64
	for _, r := range rings {
		energy, count = energy+float64(r.points)*r.radius*r.radius, count+float64(r.points)
	}
	for i, r := range rings {
		first := len(g.points)
		for k := range r.points {
			angle := 2 * math.Pi * (float64(k) + r.first) / float64(r.points)
			g.points = append(g.points, complex64(cmplx.Rect(r.radius*math.Sqrt(count/energy), angle)))
			g.class = append(g.class, uint8(i))
		}
		for k := 0; float64(k)+r.first <= float64(r.points)/4; k++ {
			g.mirror(g.points[first+k])
		}
	}
	return g.measured()
}

// mirror adds a point of the first quadrant.
func (g *geometry) mirror(p complex64) {
	var labels [4]uint8
	for signs, image := range [4]complex64{p, complex(-real(p), imag(p)), complex(real(p), -imag(p)), -p} {
		labels[signs] = uint8(slices.IndexFunc(g.points, func(q complex64) bool { return squared(q-image) < 1e-6 }))
	}
	g.quadrant, g.mirrors = append(g.quadrant, p), append(g.mirrors, labels)
}

// measured fills in the least distance and the neighbours.
func (g geometry) measured() geometry {
	g.distance = math.Inf(1)
	for _, p := range g.points {
		nearest := float32(math.Inf(1))
		for _, q := range g.points {
			if d := squared(p - q); d > 0 && d < nearest {
				nearest = d
			}
		}
		var around []uint8
		for label, q := range g.points {
			if d := squared(p - q); d > 0 && d < neighbourhood*neighbourhood*nearest {
				around = append(around, uint8(label))
			}
		}
		g.distance, g.neighbours = min(g.distance, math.Sqrt(float64(nearest))), append(g.neighbours, around)
	}
	return g
}

// squared returns |z|².
func squared(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }

// times returns a·b without the conversions to float64 that the operator makes.
func times(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}

// phasor returns the point so many cycles round the unit circle.
func phasor(cycles float64) complex128 { return cmplx.Rect(1, 2*math.Pi*cycles) }

// isIQ reports whether T is an I/Q sample.
func isIQ[T Sample]() bool { return vec.Width[T]() == 2 }

// asIQ views I/Q samples as what they are.
func asIQ[T Sample](y []T) []complex64 { return vec.Samples[complex64](vec.Floats(y)) }

// isLattice reports whether the points are evenly spaced in rows and columns.
func (g *geometry) isLattice() bool { return g.family == pamFamily || g.family == qamFamily }
