package equalizer

import (
	"math"

	"github.com/deconv/deconv/parzen"
)

// A ladder is one Parzen density at every bandwidth, narrowest first. For I/Q
// it is the density of the modulus, which a carrier offset does not change.
//
// The grids are constants that suit each other, so nothing here can fail.
type ladder [rungs]*parzen.Windowed

// bandwidth returns the standard deviation of a rung's kernel.
func bandwidth(rung int) float64 { return 1.5 * finestStep * float64(int(1)<<rung) }

func newLadder() (l ladder) {
	for rung := range l {
		l[rung], _ = parzen.NewWindowed(bandwidth(rung), span)
	}
	return l
}

// forget scales the weight of every sample.
func (l *ladder) forget(keep float64) {
	for _, w := range l {
		w.Forget(keep)
	}
}

// merge adds the samples of another ladder.
func (l *ladder) merge(other *ladder) {
	for rung, w := range l {
		_ = w.Merge(other[rung])
	}
}

// fill replaces the samples. Each rung is made from the one below.
func (l *ladder) fill(values []float32) {
	l.forget(0)
	l[0].Add(values)
	for rung := 1; rung < rungs; rung++ {
		_ = l[rung].Merge(l[rung-1])
	}
}

// count returns the number of samples.
func (l *ladder) count() float64 { return l[0].Count() }

// fold is how far below zero the smoothed density of a modulus reaches, in nodes.
const fold = 6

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

// criterion returns J = H(y) - ½ log var(y) for the present outputs, whose power
// is given, less its value for a Gaussian: 0 for noise, and lower is better.
//
// H is the mean of -log f, with f built from the past. No accident of the past
// can make that lower than the true entropy, so the figure does not flatter.
//
// I/Q outputs that lie on a line do not fill their rings, so as flat goes from 0
// to 1 a small modulus stops counting as a small area.
func (s *scorer) criterion(past, present *ladder, power, flat float64) float64 {
	first, counts := present[entropyRung].Counts()
	f := s.density(past[entropyRung], first, len(counts))
	if s.dims == 2 {
		least := float32(2 * math.Pi * clamp(flat-flatOutput, 0, 1))
		for i, area := range s.ring[first:][:len(f)] {
			f[i] /= clamp(area, least, math.MaxFloat32)
		}
	}
	unseen := float32(unseenSample / past.count())
	var sum float32
	for i, c := range counts {
		sum -= c * quickLog(f[i]+unseen)
	}
	dims := float64(s.dims)
	return float64(sum)/present.count() - dims/2*math.Log(2*math.Pi*math.E*power/dims)
}

// quickLog is the natural logarithm of a positive number, to within 1e-4.
func quickLog(v float32) float32 {
	const sqrtHalf = 0x3f3504f3
	exponent := int32(math.Float32bits(v)-sqrtHalf) >> 23
	m := math.Float32frombits(math.Float32bits(v) - uint32(exponent)<<23)
	t := (m - 1) / (m + 1)
	return float32(exponent)*math.Ln2 + t*(2+2.0/3*t*t)
}
