package packet

import (
	"math"
	"slices"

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

// maxTerms counts the unknowns of the longest filter: the taps, the offset and the ramp.
const maxTerms = 2*tapReach + 3

// A term is one unknown of a filter.
type term struct {
	weight *complex64
	reach  int // of the shortest filter that has it
}

// A solver fits taps by least squares. The unknowns are ordered from the centre
// outwards, so one factorization gives the error of every shorter filter too.
type solver struct {
	iq         bool
	burst      span
	ramp, ones []complex64
	taps       taps
	terms      []term
	columns    [][]complex64 // that the terms multiply
	squares    *dsp.LeastSquares
}

func newSolver(iq bool) solver {
	return solver{
		iq: iq, ramp: newSymbols(), ones: slices.Repeat([]complex64{1}, maxWindowLen),
		terms: make([]term, 0, maxTerms), columns: make([][]complex64, 0, maxTerms), squares: dsp.NewLeastSquares(maxTerms, maxWindowLen),
	}
}

// prepare readies the solver for the samples of a burst.
func (s *solver) prepare(x *halves, burst span) {
	s.burst, s.terms, s.columns = burst, s.terms[:0], s.columns[:0]
	add := func(column []complex64, weight *complex64, reach int) {
		s.terms, s.columns = append(s.terms, term{weight, reach}), append(s.columns, column)
	}
	if !s.iq {
		add(s.ones, &s.taps.offset, 0)
	}
	add(x.column(0), &s.taps.weights[tapReach], 0)
	rampOf(s.ramp[:len(x.column(0))], x)
	add(s.ramp, &s.taps.ramp, 1)
	for reach := 1; reach <= tapReach; reach++ {
		add(x.column(-reach), &s.taps.weights[tapReach-reach], reach)
		add(x.column(reach), &s.taps.weights[tapReach+reach], reach)
	}
	s.squares.Factorize(s.columns, burst.start, burst.end)
}

// solve returns the taps that bring those samples nearest to a target.
func (s *solver) solve(target []complex64) taps {
	var weights [maxTerms]complex64
	n := s.supported(target)
	s.squares.SolveFirst(weights[:n])
	s.taps = taps{reach: s.terms[n-1].reach}
	for i, t := range s.terms[:n] {
		*t.weight = weights[i]
	}
	return s.taps
}

// supported returns the number of terms in the filter that has the least description
// length: each term must lower the error by more than chance would (Rissanen, 1978).
func (s *solver) supported(target []complex64) (best int) {
	width := dsp.Width(s.iq)
	values := float64(s.burst.len() * width)
	residual, least := vec.Dot(s.burst.of(target), s.burst.of(target)), math.Inf(1)
	for i, part := range s.squares.Project(target) {
		residual -= vec.Power(part)
		if i+1 < len(s.terms) && s.terms[i+1].reach == s.terms[i].reach {
			continue
		}
		length := values*math.Log(max(residual, leastError*values)) + float64((i+1)*width)*math.Log(values)
		if best == 0 || length < least {
			best, least = i+1, length
		}
	}
	return best
}
