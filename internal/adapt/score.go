package adapt

import (
	"math"
	"sync"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/parzen"
)

// A Grade says how good a score φ is, on samples that it was not built from.
type Grade struct {
	Slope float64 // mean φ′: the objective's curvature
	Power float64 // mean φ²: the gradient's noise
}

// Information is the inverse of the error that one sample leaves in one tap.
func (g Grade) Information() float64 { return max(g.Slope, 0) * g.Slope / (g.Power + 1e-12) }

// Curvature is the slope, kept from 0 so that a step is finite.
func (g Grade) Curvature() float64 {
	return math.Sqrt((g.Power + 1e-6) * max(g.Information(), minInformation))
}

// TapError returns the error that a fit of some taps to some outputs must leave.
func (g Grade) TapError(taps int, outputs float64) float64 {
	return float64(taps) / outputs / max(g.Information(), minInformation)
}

// Blend moves a running mean towards a new grade.
func (g *Grade) Blend(now Grade, rate float64) {
	g.Slope += rate * (now.Slope - g.Slope)
	g.Power += rate * (now.Power - g.Power)
}

// A scorer turns densities into tables of their score.
type scorer struct {
	dims   int                // 1, or 2 for I/Q
	f      []float32          // a density, around the nodes in use
	tables [kernels][]float32 // ψ, at the nodes from first on
	first  [kernels]int

	*rings
}

// For I/Q, the density in the plane is that of the modulus over the area of a ring, smoothed alike.
type rings struct {
	ring   []float32             // the area at each node of the fine kernel
	growth [bandwidths][]float32 // the slope of its logarithm, a node
}

const (
	// fold is how far below zero the smoothed density of a modulus reaches, in nodes.
	fold = 6
	// nodes is the number across the finest grid.
	nodes = int(2*span/finestStep) + 4*fold
)

// tableLen returns the number of nodes in a kernel's table.
func tableLen(k Kernel) int { return nodes>>k.grid() + 2*fold }

var sharedRings = sync.OnceValue(func() *rings {
	r := &rings{}
	for k := range bandwidths {
		for i := range tableLen(k) {
			r.growth[k] = append(r.growth[k], float32((ringArea(k, i+1)-ringArea(k, i-1))/(2*ringArea(k, i))))
		}
	}
	for i := range tableLen(Fine) {
		r.ring = append(r.ring, float32(ringArea(Fine, i)))
	}
	return r
})

// fixedScores returns the tables of HeavyTails and LightTails, whose middle node is 0. A Parzen
// score tends to the cube as its kernel widens. These two need no density, and so
// are the surest guides while the output is nearly Gaussian.
var fixedScores = sync.OnceValues(func() (heavy, light []float32) {
	for node := -tableLen(Fine) / 2; node <= tableLen(Fine)/2; node++ {
		y := float64(node) * Fine.Bandwidth() / 1.5
		heavy = append(heavy, float32(y/(1+y*y/heavyKnee)))
		light = append(light, float32(y*y*y))
	}
	return heavy, light
})

func newScorer(dims int) *scorer {
	s := &scorer{dims: dims, f: make([]float32, nodes)}
	if dims == 2 {
		s.rings = sharedRings()
	}
	for k := range bandwidths {
		s.tables[k] = make([]float32, tableLen(k))
	}
	s.tables[HeavyTails], s.tables[LightTails] = fixedScores()
	s.first[HeavyTails], s.first[LightTails] = -tableLen(Fine)/2, -tableLen(Fine)/2
	return s
}

// ringArea returns 2πr at a node, smoothed so that the modulus of Gaussian
// noise gives back a Gaussian: 2π times the mean of |r| under the kernel.
func ringArea(k Kernel, node int) float64 {
	h := k.Bandwidth()
	z := float64(node) / 1.5 / math.Sqrt(1+2*h*h)
	return 2 * math.Pi * h * (z*math.Erf(z/math.Sqrt2) + math.Sqrt(2/math.Pi)*math.Exp(-z*z/2))
}

// density returns an estimate at n nodes from first on.
func (s *scorer) density(w *parzen.Windowed, first, n int) []float32 {
	if s.dims == 1 || first > fold {
		w.Density(s.f[:n], first)
		return s.f[:n]
	}
	// A modulus has no sign: what the kernel spread below zero belongs above it.
	f := s.f[:fold+max(first+n, fold+1)]
	w.Density(f, -fold)
	for i := range fold + 1 {
		both := f[fold+i] + f[fold-i]
		f[fold+i], f[fold-i] = both, both
	}
	return f[fold+first:][:n]
}

// Criterion returns J = H(y) - ½ log var(y) for the present outputs, less its
// value for a Gaussian: 0 for noise, and lower is better.
//
// H is the mean of -log f, with f built from the past. No accident of the past
// can make that lower than the true entropy, so the figure does not flatter.
//
// I/Q outputs that lie on a line do not fill their rings, so the more improper
// they are, the less a small modulus counts as a small area.
func (s *scorer) Criterion(past, present *Density, shape Shape) float64 {
	first, counts := present.At(Fine).Counts()
	f := s.density(past.At(Fine), first, len(counts))
	if s.dims == 2 {
		least := float32(2 * math.Pi * vec.Clamp(shape.Improper()-minImproper, 0, 1))
		for i, area := range s.ring[first:][:len(f)] {
			f[i] /= vec.Clamp(area, least, math.MaxFloat32)
		}
	}
	unseen := float32(unseenSample / past.Count())
	var sum float32
	for i, c := range counts {
		sum -= c * QuickLog(f[i]+unseen)
	}
	dims := float64(s.dims)
	return float64(sum)/present.Count() - dims/2*math.Log(2*math.Pi*math.E*shape.Power/dims)
}

// Build makes a kernel's table of the score ψ = -f′/f from the past, wide enough
// for the present, and grades it on the present. Where the past has few samples
// the score tends to a Gaussian's.
func (s *scorer) Build(k Kernel, past, present *Density) Grade {
	first, counts := present.At(k.grid()).Counts()
	if k >= bandwidths {
		return s.grade(s.tables[k][first-1-s.first[k]:], present.At(Fine))
	}
	f := s.density(past.At(k), first-2, len(counts)+4)
	psi := s.tables[k][:len(counts)+2]
	s.tables[k], s.first[k] = psi, first-1

	h, step, dims := k.Bandwidth(), past.At(k).Step(), float64(s.dims)
	prior := float32(priorSamples / (math.Sqrt2 * math.SqrtPi * h * past.Count()))
	gaussian, limit := prior*float32(step*dims/(1+dims*h*h)), prior*float32(priorLimit*dims)
	perStep := float32(1 / step)
	for i := range psi {
		node, near := first-1+i, f[i:i+3]
		rise := (near[2] - near[0]) / 2
		if s.dims == 2 && node > 0 {
			rise -= near[1] * s.growth[k][node]
		}
		psi[i] = (vec.Clamp(gaussian*float32(node), -limit, limit) - rise*perStep) / (near[1] + prior)
	}
	if s.dims == 2 && first == 0 {
		psi[0] = -psi[2]
	}
	return s.grade(psi, present.At(k))
}

// grade grades φ = ψ - βy, the part of ψ that is uncorrelated with y. The table
// starts one node before the present samples do.
func (s *scorer) grade(psi []float32, present *parzen.Windowed) Grade {
	first, counts := present.Counts()
	var slope, psiPsi, psiY, yY float32
	for i, c := range counts {
		y, near := float32(first+i), psi[i:i+3]
		rise := near[2] - near[0]
		if s.dims == 2 && y > 0 { // half the curvature is along the ring
			rise = rise/2 + near[1]/y
		}
		slope += c * rise
		psiPsi += c * near[1] * near[1]
		psiY += c * y * near[1]
		yY += c * y * y
	}
	n, beta := present.Count(), float64(psiY)/(float64(yY)+1e-12)
	return Grade{Slope: (float64(slope)/2/n - beta) / present.Step(), Power: max(float64(psiPsi)-beta*float64(psiY), 0) / n}
}

// lookUp sets dst to a kernel's ψ, which is held level beyond its table.
func (s *scorer) lookUp(dst, values []float32, k Kernel) {
	psi, perStep := s.tables[k], float32(1.5/k.grid().Bandwidth())
	first, last := float32(s.first[k]), float32(len(psi)-2)
	dst = dst[:len(values)]
	for n, v := range values {
		at := vec.Clamp(v*perStep-first, 0, last)
		i := int(at)
		near := psi[i : i+2]
		dst[n] = near[0] + (at-float32(i))*(near[1]-near[0])
	}
}
