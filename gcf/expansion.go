package gcf

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// An expansion is the Fourier series of the kernel. With samples in bandwidths, and
// φ the standard normal density,
//
//	exp(-(a-b)²/2) = sum over r ≥ 0 of 2 Ω φ(ω) Re(exp(jωa) conj(exp(jωb))),  ω = (r + ½) Ω
//
// but for copies of the kernel 2π/Ω apart. So the GCF is a weighted sum of the
// ordinary autocorrelations of the features exp(jωx), and each feature is the one
// before times exp(jΩx). For I/Q, ω is a vector in a half disc, taken row by row.
type expansion struct {
	spacing          [2]float64 // Ω
	column, row, end int        // the term that is due, and where its row ends
	products         int        // since the feature was last computed afresh

	// The term in hand.
	omega  [2]float64
	weight float64
	afresh bool // its feature is not the last one times the factor
	terms  int  // so far, with this one

	feature, factor []complex64
}

func newExpansion(samples int) expansion {
	return expansion{feature: make([]complex64, samples), factor: make([]complex64, samples)}
}

// spacings returns the widest that keep the kernel's copies out of reach of a core
// of some extent.
func spacings(extent [2]float64) [2]float64 {
	return [2]float64{2 * math.Pi / (extent[0] + reach), 2 * math.Pi / (extent[1] + reach)}
}

// terms returns about how many such a core needs.
func terms(extent [2]float64, iq bool) float64 {
	s := spacings(extent)
	if iq {
		return math.Pi / 2 * iqCutoff * iqCutoff / (s[0] * s[1])
	}
	return math.Ceil(realCutoff / s[0])
}

func (s *expansion) start(c *cells) {
	extent := c.extent(c.core)
	s.spacing, s.terms = spacings(extent), 0
	s.startRow(0)
	if !c.iq {
		s.column, s.end = 0, int(terms(extent, false))
	}
}

// startRow moves to a row of the half disc. It is empty if it lies beyond.
func (s *expansion) startRow(row int) {
	y := (float64(row) + 0.5) * s.spacing[1]
	half := int(math.Round(math.Sqrt(max(iqCutoff*iqCutoff-y*y, 0)) / s.spacing[0]))
	s.row, s.column, s.end, s.products = row, -half, half, mostProducts
}

// next moves on to the next term.
func (s *expansion) next(iq bool) {
	s.omega = [2]float64{(float64(s.column) + 0.5) * s.spacing[0], (float64(s.row) + 0.5) * s.spacing[1]}
	s.weight = 2 * s.spacing[0] * normal(s.omega[0])
	if iq {
		s.weight *= s.spacing[1] * normal(s.omega[1])
	}
	s.products++
	s.afresh = s.products > mostProducts
	if s.afresh {
		s.products = 0
	}
	s.terms++
	s.column++
	if s.column == s.end && iq {
		s.startRow(s.row + 1)
	}
}

func (s *expansion) isLast() bool { return s.column == s.end }

func normal(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }

// compute returns the term's feature for the samples in [from, to). It is 0 outside the core.
func (s *expansion) compute(c *cells, x [2][]float32, from, to int) []complex64 {
	feature, factor := s.feature[from:to], s.factor[from:to]
	if !s.afresh {
		vec.Product(feature, feature, factor)
		return feature
	}
	phasors(feature, c, x, from, s.omega)
	switch isFirst := s.terms == 1; {
	case isFirst && c.iq:
		phasors(factor, c, x, from, [2]float64{s.spacing[0], 0})
	case isFirst: // Its ω is half of Ω.
		vec.Product(factor, feature, feature)
	}
	return feature
}

// finite returns, for the samples in [from, to), the feature that is 1 if they are finite and else 0.
func (s *expansion) finite(x []float32, from, to int) []complex64 {
	feature := s.feature[from:to]
	clear(feature)
	for i, v := range x[from:to] {
		if isFinite(v) {
			feature[i] = 1
		}
	}
	return feature
}

// turnSteps is the length of a table of the unit circle. Between its entries, two
// terms of the sine and the cosine are good to 1e-9.
const turnSteps = 256

var unitCircle = func() (table [turnSteps]complex128) {
	for i := range table {
		table[i] = cmplx.Rect(1, 2*math.Pi*float64(i)/turnSteps)
	}
	return table
}()

// phasors sets dst to exp(jω·x) for the samples from one on, or to 0 for those outside the core.
func phasors(dst []complex64, c *cells, x [2][]float32, from int, omega [2]float64) {
	const (
		step    = 2 * math.Pi / turnSteps
		rounder = 3 << 51 // Adding this rounds a float64 to an integer, left in its low bits.
	)
	x0, y0, perX, perY := c.centre[0], c.centre[1], omega[0]/c.bandwidth/step, omega[1]/c.bandwidth/step
	for i, cell := range c.of[from:][:len(dst)] {
		if !c.inCore[cell] {
			dst[i] = 0
			continue
		}
		steps := (float64(x[0][from+i]) - x0) * perX
		if c.iq {
			steps += (float64(x[1][from+i]) - y0) * perY
		}
		whole := steps + rounder
		angle := (steps - (whole - rounder)) * step
		square := angle * angle
		dst[i] = complex64(unitCircle[math.Float64bits(whole)%turnSteps] * complex(1-square/2, angle-angle*square*(1.0/6)))
	}
}
