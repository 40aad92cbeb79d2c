package parzen

import "math"

const (
	// negligible is the logarithm of the share of a cut that a pair of boxes must
	// be able to add, with all its points at the nearest corners, to be summed.
	negligible = -12

	// tiltSide is the longest side of two boxes that are summed by tilting, in
	// standard deviations. The lattice keeps its relative accuracy that far out.
	tiltSide = 3
)

// faintCut returns the information cut below which the plain sum is not trusted. It
// then comes from the windows' far tails, which binning blurs or drops, and which in
// the end underflow.
func (s *summer) faintCut() float64 {
	if s.binsFinely() {
		return 1e-8
	}
	return 1e-5
}

// addFarCut adds the window's sum over all pairs from a and b to a cut, in the log
// domain. The relative error is small however far apart they are.
func (s *summer) addFarCut(logCut float64, a, b subset) float64 {
	if s.shape != Gaussian { // nothing underflows, but a lattice would blur the window's edge
		unbinned := summer{shape: s.shape, inverse: s.inverse, reach: s.reach}
		return logAdd(logCut, math.Log(unbinned.total(a, b)))
	}
	var boxA, boxB box
	a.bound(&boxA)
	b.bound(&boxB)
	return s.addFar(logCut, a, b, &boxA, &boxB)
}

// addFar adds the pairs from a and b to a cut, in the log domain. It halves the
// larger box and takes the nearer half first, so that most halves are negligible
// by the time it comes to them.
func (s *summer) addFar(logCut float64, a, b subset, boxA, boxB *box) float64 {
	most := math.Log(a.mass()*b.mass()) - s.squaredGap(boxA, boxB)/2
	if most <= logCut*(1-1e-13)+negligible { // the factor outweighs the rounding of a huge logarithm
		return logCut
	}
	if pairs(a, b) <= leafPairs {
		for _, i := range a.index {
			for _, j := range b.index {
				logCut = logAdd(logCut, math.Log(a.weightOf(i)*b.weightOf(j))-s.squared(a.At(int(i)), b.At(int(j)))/2)
			}
		}
		return logCut
	}
	k, side := s.longest(boxA)
	if kB, sideB := s.longest(boxB); sideB > side {
		a, b, boxA, boxB, k, side = b, a, boxB, boxA, kB, sideB
	}
	if side <= tiltSide {
		return logAdd(logCut, s.tiltedCut(a, b, boxA, boxB))
	}
	near, far := a.halve(boxA, k)
	if boxB.lo[k]+boxB.hi[k] > boxA.lo[k]+boxA.hi[k] {
		near, far = far, near
	}
	var halfBox box
	for _, half := range [...]subset{near, far} {
		half.bound(&halfBox)
		logCut = s.addFar(logCut, half, b, &halfBox, boxB)
	}
	return logCut
}

// tiltedCut returns the log cut of two small boxes at any distance. With u and v
// measured from the boxes' corners, and c from one corner to the other,
//
//	exp(-|u-v+c|²/2) = exp(-|c|²/2) · exp(-u·c) · exp(v·c) · exp(-|u-v|²/2)
//
// so the boxes can be laid on each other, and their distance becomes a weight on
// each point.
func (s *summer) tiltedCut(a, b subset, boxA, boxB *box) float64 {
	logScale := s.tilt(&s.tilted[0], a, boxA, boxB) + s.tilt(&s.tilted[1], b, boxB, boxA)
	return logScale + math.Log(s.total(s.tilted[0], s.tilted[1])) - s.squared(boxA.lo[:], boxB.lo[:])/2
}

// tilt sets dst to p, moved to the origin and weighted towards the other box. It
// returns the logarithm of the factor that it took out of the weights.
func (s *summer) tilt(dst *subset, p subset, own, other *box) (logScale float64) {
	dst.reserve(len(p.index), p.Dim)
	logScale = math.Inf(-1)
	for j, i := range p.index {
		x, u, exponent := p.At(int(i)), dst.At(j), 0.0
		for k, inverse := range s.inverse {
			u[k] = x[k] - own.lo[k]
			exponent += u[k] * inverse * (other.lo[k] - own.lo[k]) * inverse
		}
		dst.weight[j], logScale = exponent, max(logScale, exponent)
	}
	for j, i := range p.index {
		dst.weight[j] = p.weightOf(i) * math.Exp(dst.weight[j]-logScale)
	}
	return logScale
}

// squaredGap returns the squared distance between boxes, in standard deviations.
func (s *summer) squaredGap(a, b *box) (sum float64) {
	for k, inverse := range s.inverse {
		gap := max(0, a.lo[k]-b.hi[k], b.lo[k]-a.hi[k]) * inverse
		sum += gap * gap
	}
	return sum
}

// logAdd returns log(exp(a) + exp(b)).
func logAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}
