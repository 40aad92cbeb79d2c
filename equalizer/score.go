package equalizer

import (
	"math"

	"github.com/deconv/deconv/parzen"
)

// A grade says how good a score φ is, on samples that it was not built from.
type grade struct {
	slope float64 // mean φ′: the criterion's curvature
	power float64 // mean φ²: the gradient's noise
}

// information is the inverse of the error that one sample leaves in one tap.
func (g grade) information() float64 { return max(g.slope, 0) * g.slope / (g.power + 1e-12) }

// curvature is the slope, kept from 0 as the information is.
func (g grade) curvature() float64 {
	return math.Sqrt((g.power + 1e-6) * max(g.information(), leastInformation))
}

// blend moves a running mean towards a new grade.
func (g *grade) blend(now grade, rate float64) {
	g.slope += rate * (now.slope - g.slope)
	g.power += rate * (now.power - g.power)
}

// A scorer turns densities into tables of their score.
type scorer struct {
	dims   int                      // 1, or 2 for I/Q
	f      []float32                // a density, around the nodes in use
	tables [lightRung + 1][]float32 // ψ, at the nodes from first on
	first  [lightRung + 1]int

	// For I/Q, the density in the plane is that of the modulus over the area of
	// a ring, smoothed alike.
	ring   []float32        // the area at each node of entropyRung
	growth [rungs][]float32 // the slope of its logarithm, a node
}

func newScorer(dims int) *scorer {
	const nodes = 2*span/finestStep + 4*fold
	s := &scorer{dims: dims, f: make([]float32, nodes), ring: make([]float32, nodes)}
	for rung := range rungs {
		n := int(nodes)>>rung + 2*fold
		s.tables[rung], s.growth[rung] = make([]float32, n), make([]float32, n)
		for i := 0; dims == 2 && i < n; i++ {
			area := ringArea(rung, i)
			s.growth[rung][i] = float32((ringArea(rung, i+1) - ringArea(rung, i-1)) / (2 * area))
			if rung == entropyRung {
				s.ring[i] = float32(area)
			}
		}
	}

	// A Parzen score tends to the cube as its kernel widens. These two need no
	// density, and so are the surest guides while the output is nearly Gaussian.
	first := -len(s.tables[entropyRung]) / 2
	s.first[heavyRung], s.first[lightRung] = first, first
	for node := first; node <= -first; node++ {
		y := float64(node) * bandwidth(entropyRung) / 1.5
		s.tables[heavyRung] = append(s.tables[heavyRung], float32(y/(1+y*y/heavyKnee)))
		s.tables[lightRung] = append(s.tables[lightRung], float32(y*y*y))
	}
	return s
}

// grid returns the rung on whose nodes a rung's table lies.
func grid(rung int) int {
	if rung >= rungs {
		return entropyRung
	}
	return rung
}

// ringArea returns 2πr at a node, smoothed so that the modulus of Gaussian
// noise gives back a Gaussian: 2π times the mean of |r| under the kernel.
func ringArea(rung, node int) float64 {
	h := bandwidth(rung)
	z := float64(node) / 1.5 / math.Sqrt(1+2*h*h)
	return 2 * math.Pi * h * (z*math.Erf(z/math.Sqrt2) + math.Sqrt(2/math.Pi)*math.Exp(-z*z/2))
}

// build makes a rung's table of the score ψ = -f′/f from the past, wide enough
// for the present, and grades it on the present. Where the past has few samples
// the score tends to a Gaussian's.
func (s *scorer) build(rung int, past, present *ladder) grade {
	first, counts := present[grid(rung)].Counts()
	if rung >= rungs {
		return s.grade(s.tables[rung][first-1-s.first[rung]:], present[entropyRung])
	}
	f := s.density(past[rung], first-2, len(counts)+4)
	psi := s.tables[rung][:len(counts)+2]
	s.first[rung] = first - 1

	h, step, dims := bandwidth(rung), past[rung].Step(), float64(s.dims)
	prior := float32(priorSamples / (math.Sqrt2 * math.SqrtPi * h * past.count()))
	gaussian, limit := prior*float32(step*dims/(1+dims*h*h)), prior*float32(priorLimit*dims)
	perStep := float32(1 / step)
	for i := range psi {
		node, near := first-1+i, f[i:i+3]
		rise := (near[2] - near[0]) / 2
		if s.dims == 2 && node > 0 {
			rise -= near[1] * s.growth[rung][node]
		}
		psi[i] = (clamp(gaussian*float32(node), -limit, limit) - rise*perStep) / (near[1] + prior)
	}
	if s.dims == 2 && first == 0 {
		psi[0] = -psi[2]
	}
	return s.grade(psi, present[rung])
}

// grade grades φ = ψ - βy, the part of ψ that is uncorrelated with y. The table
// starts one node before the present samples do.
func (s *scorer) grade(psi []float32, present *parzen.Windowed) grade {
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
	return grade{slope: (float64(slope)/2/n - beta) / present.Step(), power: max(float64(psiPsi)-beta*float64(psiY), 0) / n}
}

// lookUp sets dst to a rung's ψ at values that its table covers.
func (s *scorer) lookUp(dst, values []float32, rung int) {
	psi, first := s.tables[rung], float32(s.first[rung])
	perStep := float32(1.5 / bandwidth(grid(rung)))
	dst = dst[:len(values)]
	for n, v := range values {
		at := clamp(v, -span, span)*perStep - first
		i := int(at)
		near := psi[i : i+2]
		dst[n] = near[0] + (at-float32(i))*(near[1]-near[0])
	}
}
