package packet

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// taps is a short filter with taps half a symbol apart.
type taps struct {
	weights [2*tapReach + 1]complex64 // from the earliest sample to the latest
	reach   int                       // of those in use, on each side of the centre
	offset  complex64
	ramp    complex64 // the weight of the signal's slope times the symbol's index, which corrects the clock's rate
}

// noTaps passes the samples on as they are.
var noTaps = taps{weights: [2*tapReach + 1]complex64{tapReach: 1}}

func (w *taps) count() int { return 2*w.reach + 1 }

// apply sets dst to the filtered symbols of x.
func (w *taps) apply(dst []complex64, x *halves) {
	rampOf(dst, x)
	for i, v := range dst {
		dst[i] = vec.Times(w.ramp, v) + w.offset
	}
	for offset := -w.reach; offset <= w.reach; offset++ {
		weight := w.weights[tapReach+offset]
		for i, v := range x.column(offset) {
			dst[i] += vec.Times(weight, v)
		}
	}
}

// rampOf sets dst to the slope of x at each symbol, times that symbol's place from -1 to 1.
func rampOf(dst []complex64, x *halves) {
	early, late, step := x.column(-1), x.column(1), 2/float32(len(dst))
	for i := range dst {
		dst[i] = dsp.Scaled32(late[i]-early[i], float32(i)*step-1)
	}
}

// maxTerms counts the real unknowns of the longest filter: two for each I/Q tap, and the ramp.
const maxTerms = 2*(2*tapReach+1) + 1

// A term is one real unknown of a filter.
type term struct {
	column []complex64 // what it multiplies
	weight *complex64  // the weight that it is part of,
	unit   complex64   // and which part: 1 or i
	reach  int         // of the shortest filter that has it
}

// A solver fits taps by least squares. The unknowns are ordered from the centre
// outwards, so one Cholesky factor gives the error of every shorter filter too.
type solver struct {
	iq         bool
	burst      span
	turned     halves // the samples times i
	ramp, ones []complex64
	taps       taps
	terms      []term
	factor     [maxTerms][maxTerms]float64
	projection [maxTerms]float64 // of the target, on each orthogonalized term
}

func newSolver(iq bool) solver {
	s := solver{iq: iq, turned: newHalves(), ramp: newSymbols(), ones: newSymbols(), terms: make([]term, 0, maxTerms)}
	for i := range s.ones {
		s.ones[i] = 1
	}
	return s
}

// prepare readies the solver for the samples of a burst.
func (s *solver) prepare(x *halves, burst span) {
	s.burst = burst
	s.listTerms(x, len(x.column(0)))
	s.factorize()
}

// solve returns the taps that bring those samples nearest to a target.
func (s *solver) solve(target []complex64) taps {
	s.taps = taps{}
	s.project(target)
	n := s.supported(target)
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			s.projection[i] -= s.factor[j][i] * s.projection[j]
		}
		s.projection[i] /= s.factor[i][i]
		*s.terms[i].weight += dsp.Scaled32(s.terms[i].unit, float32(s.projection[i]))
	}
	s.taps.reach = s.terms[n-1].reach
	return s.taps
}

func (s *solver) listTerms(x *halves, symbols int) {
	s.terms = s.terms[:0]
	if s.iq {
		s.turned.resize(symbols)
		for i, v := range x.on {
			u := x.between[i]
			s.turned.on[i], s.turned.between[i] = complex(-imag(v), real(v)), complex(-imag(u), real(u))
		}
	} else {
		s.terms = append(s.terms, term{s.ones, &s.taps.offset, 1, 0})
	}
	s.addTap(x, 0, 0)
	rampOf(s.ramp[:symbols], x)
	s.terms = append(s.terms, term{s.ramp, &s.taps.ramp, 1, 1})
	for reach := 1; reach <= tapReach; reach++ {
		s.addTap(x, -reach, reach)
		s.addTap(x, reach, reach)
	}
}

func (s *solver) addTap(x *halves, offset, reach int) {
	weight := &s.taps.weights[tapReach+offset]
	s.terms = append(s.terms, term{x.column(offset), weight, 1, reach})
	if s.iq {
		s.terms = append(s.terms, term{s.turned.column(offset), weight, 1i, reach})
	}
}

// factorize finds the Cholesky factor of the terms' correlations.
func (s *solver) factorize() {
	loading := ridge * float64(s.burst.len())
	for i, t := range s.terms {
		row, column := &s.factor[i], s.burst.of(t.column)
		rest := vec.Dot(column, column)
		for j, earlier := range s.terms[:i] {
			sum := vec.Dot(column, s.burst.of(earlier.column))
			for k := range j {
				sum -= row[k] * s.factor[j][k]
			}
			row[j] = sum / s.factor[j][j]
			rest -= row[j] * row[j]
		}
		row[i] = math.Sqrt(max(rest, 0) + loading)
	}
}

// project finds the target's projections.
func (s *solver) project(target []complex64) {
	for i, t := range s.terms {
		sum := vec.Dot(s.burst.of(t.column), s.burst.of(target))
		for j := range i {
			sum -= s.factor[i][j] * s.projection[j]
		}
		s.projection[i] = sum / s.factor[i][i]
	}
}

// supported returns the number of terms in the filter that has the least description
// length: each term must lower the error by more than chance would (Rissanen, 1978).
func (s *solver) supported(target []complex64) (best int) {
	values := float64(s.burst.len() * dsp.Width(s.iq))
	residual, least := vec.Dot(s.burst.of(target), s.burst.of(target)), math.Inf(1)
	for i, t := range s.terms {
		residual -= s.projection[i] * s.projection[i]
		if i+1 < len(s.terms) && s.terms[i+1].reach == t.reach {
			continue
		}
		length := values*math.Log(max(residual, ridge*values)) + float64(i+1)*math.Log(values)
		if best == 0 || length < least {
			best, least = i+1, length
		}
	}
	return best
}
