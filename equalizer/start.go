package equalizer

import (
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// An origin is a filter to descend from. The input's spectrum gives the magnitude
// of the channel's inverse but not its phase, so three of them guess the phase.
type origin int

const (
	bestSoFar origin = iota
	noFilter
	zeroPhase
	minimumPhase
	maximumPhase
)

// A start is one attempt of a search.
type start struct {
	origin origin
	kernel adapt.Kernel // the narrowest allowed at first
	code   []float64    // if not nil, the origin is filtered by this
}

// A line code is its own innovation through the minimum-phase factor of its
// spectrum. A blind search finds the innovation, and these lead on from there.
var (
	alternateMarks = []float64{1, -1}
	threeLevels    = []float64{1, 0.72, 0.04, -0.32, -0.32, -0.14, 0.02, 0.08} // MLT-3
	longRuns       = []float64{1, 0.7, 0.49, 0.34, 0.24, 0.17, 0.12, 0.08, 0.06, 0.04, 0.03, 0.02}
)

// starts is the order of a search. The fixed scores are the quickest guides, but
// are blind to a source with no excess kurtosis, and misled by a line code.
var starts = [...]start{
	{origin: bestSoFar, kernel: adapt.Coarse},
	{origin: zeroPhase, kernel: adapt.HeavyTails},
	{origin: minimumPhase, kernel: adapt.HeavyTails},
	{origin: maximumPhase, kernel: adapt.HeavyTails},
	{origin: noFilter, kernel: adapt.Coarse - 1},
	{origin: bestSoFar, kernel: adapt.Coarse - 1, code: threeLevels},
	{origin: bestSoFar, kernel: adapt.Coarse - 1, code: alternateMarks},
	{origin: bestSoFar, kernel: adapt.Coarse - 1, code: longRuns},

	{origin: zeroPhase, kernel: adapt.Coarse},
	{origin: minimumPhase, kernel: adapt.Coarse},
	{origin: maximumPhase, kernel: adapt.Coarse},
	{origin: noFilter, kernel: adapt.HeavyTails},
	{origin: minimumPhase, kernel: adapt.Coarse - 1, code: threeLevels},
	{origin: minimumPhase, kernel: adapt.Coarse - 1, code: alternateMarks},
	{origin: minimumPhase, kernel: adapt.Coarse - 1, code: longRuns},
}

const (
	whitenerStarts = 4 // the first starts, which end with the three whiteners
	quickStarts    = 8 // the first starts, which are enough for nearly every source
)

// passThrough sets f to one tap on a row, as late as the layout's latency.
func passThrough[T Sample](l adapt.Layout, f *adapt.Filter[T], row int) {
	clear(f.W)
	f.At = l.History() - l.Latency - mainTap(l)
	f.W[row*l.Taps+mainTap(l)] = 1
}

// mainTap returns the place of a starting filter's largest tap: in the middle, unless
// the latency leaves fewer newer samples than that.
func mainTap(l adapt.Layout) int { return max(l.Taps/2, l.Taps-1-l.Latency) }

// A starter makes starting filters.
type starter[T Sample] struct {
	adapt.Layout
	inputs   []*adapt.Autocorrelation[T]
	a        []complex128
	spectrum []complex128
	fft      *fourier.CmplxFFT
}

func newStarter[T Sample](r *adapt.Regressor[T], inputs int) *starter[T] {
	l := r.Layout
	order, size := (l.Taps/l.Stride+2)/4, 4
	for size < 4*order {
		size *= 2
	}
	s := &starter[T]{Layout: l, a: make([]complex128, order+1), spectrum: make([]complex128, size), fft: fourier.NewCmplxFFT(size)}
	for range inputs {
		s.inputs = append(s.inputs, r.NewAutocorrelation(order*l.Stride+1, l.Outputs*l.Stride))
	}
	return s
}

// fill sets f to an origin on one input. Its taps are a whole output apart.
func (s *starter[T]) fill(f *adapt.Filter[T], kind origin, input int) {
	passThrough(s.Layout, f, input)
	if kind == noFilter {
		return
	}
	put := func(k int, v complex128) {
		if j := mainTap(s.Layout) + k*s.Stride; j >= 0 && j < s.Taps {
			f.W[input*s.Taps+j] = vec.From[T](v)
		}
	}
	s.inputs[input].Predict(s.a, s.Stride)
	switch kind {
	case minimumPhase:
		for k, v := range s.a {
			put(-k, cmplx.Conj(v))
		}
	case maximumPhase:
		for k, v := range s.a {
			put(k, v)
		}
	default:
		clear(s.spectrum)
		copy(s.spectrum, s.a)
		for i, v := range s.fft.Coefficients(s.spectrum, s.spectrum) {
			s.spectrum[i] = complex(cmplx.Abs(v)/float64(len(s.spectrum)), 0)
		}
		s.fft.Sequence(s.spectrum, s.spectrum)
		for k, v := range s.spectrum[:len(s.a)] {
			put(k, v)
			put(-k, cmplx.Conj(v))
		}
	}
}

// encode follows f by a causal filter on its outputs, as far as the window reaches.
func (s *starter[T]) encode(f adapt.Filter[T], code []float64) {
	for row := range s.Rows {
		w := f.W[row*s.Taps:][:s.Taps]
		for j := range w {
			for k := 1; k < len(code) && j+k*s.Stride < len(w); k++ {
				w[j] += vec.From[T](complex(code[k], 0)) * w[j+k*s.Stride]
			}
		}
	}
}
