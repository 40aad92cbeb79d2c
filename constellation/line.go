package constellation

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/deconv/deconv/internal/vec"
)

// A template says how to find the carrier of one alphabet. The symbols' phase,
// multiplied by order, has a spectral line at order times the carrier's
// frequency. Each symbol is weighted by what its radius says of that phase: the
// estimator of Viterbi and Viterbi, with the nonlinearity matched to the alphabet.
type template struct {
	alphabet Alphabet
	order    int
	shaping  float64           // a point's probability is proportional to exp(-shaping·|point|²)
	gain     float64           // of the points in a stretch of unit power
	weights  [bins / 2]float32 // by radius: the expected cosine of order times the phase
}

// templates are sorted by order, as each order's phases are made from the last's.
var templates = sync.OnceValue(func() []template {
	all := []template{
		{alphabet: BPSK, order: 2},
		{alphabet: PAM3, order: 2},
		{alphabet: PAM3, order: 2, shaping: 0.46}, // half are 0, as in MLT-3 and AMI
		{alphabet: PAM4, order: 2},
		{alphabet: PAM6, order: 2},
		{alphabet: PAM8, order: 2},
		{alphabet: QPSK, order: 4},
		{alphabet: QAM16, order: 4},
		{alphabet: QAM16, order: 4, shaping: 0.7},
		{alphabet: QAM64, order: 4},
		{alphabet: QAM64, order: 4, shaping: 0.6}, // each step lowers the RMS by an eighth
		{alphabet: QAM64, order: 4, shaping: 1.25},
		{alphabet: QAM64, order: 4, shaping: 1.9},
		{alphabet: QAM256, order: 4},
		{alphabet: PSK8, order: 8},
		{alphabet: APSK16, order: 12},
		{alphabet: PSK16, order: 16},
		{alphabet: APSK32, order: 16},
	}
	for i := range all {
		all[i].design()
	}
	return all
})

func (t *template) design() {
	var total, energy float64
	for _, p := range t.alphabet.Points() {
		power := float64(squared(p))
		total, energy = total+math.Exp(-t.shaping*power), energy+power*math.Exp(-t.shaping*power)
	}
	t.gain = math.Sqrt(total / energy)

	// Noise on a point blurs its radius and, the more so near 0, its phase.
	sigma := designNoise * t.alphabet.MinDistance()
	var sum, weight [bins / 2]float64
	for _, p := range t.alphabet.Points() {
		radius, angle := cmplx.Polar(complex128(p))
		blur := float64(t.order) * sigma / radius
		cosine := math.Cos(float64(t.order)*angle) * math.Exp(-blur*blur/2)
		for bin := range sum {
			if miss := ((float64(bin)+0.5)*binWidth/t.gain - radius) / sigma; miss*miss/2 < negligible {
				w := math.Exp(-t.shaping*radius*radius - miss*miss/2)
				sum[bin], weight[bin] = sum[bin]+w*cosine, weight[bin]+w
			}
		}
	}
	for bin := range sum {
		t.weights[bin] = float32(sum[bin] / (weight[bin] + leastNoise))
	}
}

// A lineSearch finds the carrier and the alphabet of an I/Q stretch.
type lineSearch struct {
	templates []template
	radius    [searchLen]uint8     // each symbol's bin
	second    [searchLen]complex64 // the phasor of twice its phase,
	raised    [searchLen]complex64 // and of order times its phase
	order     int
	spectrum  [searchLen / 2]complex64
	fft       *vec.FFT
}

func newLineSearch() *lineSearch {
	return &lineSearch{templates: templates(), fft: vec.NewFFT(searchLen / 2)}
}

// best returns the alphabet that best describes y, and sets aligned to y at the
// scale and phase of its points.
func (s *lineSearch) best(y, aligned []complex64, only Alphabet) (best candidate) {
	head := y[:min(len(y), searchLen)]
	s.load(head)
	for i := range s.templates {
		t := &s.templates[i]
		if only != None && t.alphabet != only {
			continue
		}
		start, found := s.find(t, len(head))
		if !found {
			continue
		}
		c := closestTurn(start, t.order, head, aligned)
		c.converge(func() { c.stepPoints(head, aligned) })
		best.keepBetter(&c, 2)
		if best.clear(2) {
			break
		}
	}
	if best.Alphabet == None {
		return best
	}
	// The carrier of one stretch holds for as long again.
	for n := len(head); n < len(y); {
		n = min(2*n, len(y))
		best.converge(func() { best.stepPoints(y[:n], aligned) })
	}
	if !best.describe(2) {
		return candidate{}
	}
	Align(aligned, y, best.Fit)
	if !best.Alphabet.Real() && isTone(aligned, best.noise) {
		return candidate{}
	}
	return best
}

// isTone reports whether each sample follows from the last but for the noise in
// both. A tone steps evenly round a circle, and so visits the points of some PSK.
func isTone(y []complex64, noise float64) bool {
	var power float32
	var product complex64
	for n, z := range y[1:] {
		power, product = power+squared(z), product+times(z, complex(real(y[n]), -imag(y[n])))
	}
	unpredicted := float64(power) - float64(squared(product)/power)
	return unpredicted/float64(len(y)) < toneMargin*2*noise+binWidth*binWidth
}

// assume returns the carrier of an alphabet that y is taken to have, however faint its line.
func (s *lineSearch) assume(y, scratch []complex64, a Alphabet) Fit {
	n := min(len(y), searchLen)
	s.load(y[:n])
	t := &s.templates[slices.IndexFunc(s.templates, func(t template) bool { return t.alphabet == a })]
	start, _ := s.find(t, n)
	c := closestTurn(start, t.order, y, scratch)
	for ; ; n = min(2*n, len(y)) {
		for range maxPasses { // Wrong decisions make each step fall short.
			c.stepPoints(y[:n], scratch)
		}
		if n == len(y) {
			return c.Fit
		}
	}
}

func (s *lineSearch) load(y []complex64) {
	for n, z := range y {
		power := squared(z) + leastNoise
		s.radius[n] = uint8(min(int(math.Sqrt(float64(power))/binWidth), bins/2-1))
		z = times(z, z)
		s.second[n] = complex(real(z)/power, imag(z)/power)
	}
	s.raised, s.order = s.second, 2
}

// find returns the carrier that a template sees in the n symbols loaded, and whether its line stands out.
func (s *lineSearch) find(t *template, n int) (Fit, bool) {
	for ; s.order < t.order; s.order += 2 {
		for i, z := range s.second[:n] {
			s.raised[i] = times(s.raised[i], z)
		}
	}
	// Sums of a few symbols are enough for so slow a line. Half of the transform is padding.
	group := 8
	if float64(t.order*group)*MaxFrequency > 1.0/3 {
		group = 4
	}
	spectrum := s.spectrum[:2*searchLen/group]
	clear(spectrum)
	var energy float32
	for from := 0; from < n; from += group {
		var re, im float32
		for i := from; i < min(from+group, n); i++ {
			w := t.weights[s.radius[i]]
			re, im, energy = re+w*real(s.raised[i]), im+w*imag(s.raised[i]), energy+w*w
		}
		spectrum[from/group] = complex(re, im)
	}
	s.fft.Transform(spectrum)

	at := func(k int) complex128 { return complex128(spectrum[vec.Reverse(k&(len(spectrum)-1), len(spectrum))]) }
	span := float64(group * len(spectrum)) // symbols
	reach, peak := int(float64(t.order)*MaxFrequency*span)+2, 0
	for k := -reach; k <= reach; k++ {
		if vec.Power(at(k)) > vec.Power(at(peak)) {
			peak = k
		}
	}
	standsOut := vec.Power(at(peak)) > -math.Log(lineFalseAlarm)*float64(energy)

	// A parabola gives the frequency. The phase at the stretch's middle does not depend on it.
	below, top, above := cmplx.Abs(at(peak-1)), cmplx.Abs(at(peak)), cmplx.Abs(at(peak+1))
	line := (float64(peak) + max(-0.5, min(0.5, (above-below)/(2*(2*top-below-above)+leastNoise)))) / span
	middle := cmplx.Phase(at(peak))/(2*math.Pi) + float64(peak)/span*float64(n-group)/2
	order := float64(t.order)
	return Fit{Alphabet: t.alphabet, Gain: t.gain, Phase: (middle - line*float64(n-1)/2) / order, Frequency: line / order}, standsOut
}

// closestTurn chooses among the phases that a line leaves open, where its order
// is higher than the alphabet's symmetry.
func closestTurn(start Fit, order int, y, scratch []complex64) candidate {
	turns := order / start.Alphabet.Symmetry()
	best, least := start, math.Inf(1)
	for k := 0; k < turns && turns > 1; k++ {
		c := candidate{Fit: start}
		c.Phase += float64(k) / float64(order)
		trial := c.Fit
		c.stepPoints(y[:min(len(y), 2*MinSymbols)], scratch)
		if c.noise < least {
			best, least = trial, c.noise
		}
	}
	return candidate{Fit: best}
}
