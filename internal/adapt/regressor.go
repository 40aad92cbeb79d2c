package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Sample is a real or an I/Q sample.
type Sample = vec.Sample

// A Layout says which samples the taps multiply.
type Layout struct {
	Rows       int // signals that are filtered: the inputs, and then any conjugates
	Conjugates int // rows that are conjugates of inputs, in a widely linear filter
	Taps       int // on each row
	Stride     int // samples of a row for each output: 2 if the taps are fractionally spaced
	Feedback   int // taps on past decisions
	Outputs    int // in a block
	Latency    int // samples by which the main tap of a starting filter is late
}

// Len returns the number of taps in all.
func (l Layout) Len() int { return l.Rows*l.Taps + l.Feedback }

// History returns the number of samples of each row that come before a block.
func (l Layout) History() int { return 2*l.Taps - 1 }

// RowLen returns the length of each row of a block, with its history.
func (l Layout) RowLen() int { return l.History() + l.Outputs*l.Stride }

// A Block holds what one block of outputs is made from.
type Block[T Sample] struct {
	// X holds the rows, one after another.
	X []T
	// Symbols holds Feedback symbols from before the block, then the one for each
	// output. It is needed only for feedback and for a [Regression].
	Symbols []T
}

// NewBlock returns a block of zeros, with no symbols.
func NewBlock[T Sample](l Layout) Block[T] { return Block[T]{X: make([]T, l.Rows*l.RowLen())} }

// A Filter has a window of taps on each row, which can slide along a history
// twice as long. A row adds the sum of W[j] x[n+At+j] to output n, so its first
// tap meets the oldest sample. The taps on past decisions come last, oldest first.
type Filter[T Sample] struct {
	W  []T
	At int // from 0 to Taps
}

// NewFilter returns a filter of zeros.
func NewFilter[T Sample](l Layout) Filter[T] { return Filter[T]{W: make([]T, l.Len())} }

// Set copies another filter of the same layout.
func (f *Filter[T]) Set(other Filter[T]) {
	f.At = other.At
	copy(f.W, other.W)
}

// Norm returns the root of the taps' summed power.
func (f *Filter[T]) Norm() float64 { return math.Sqrt(vec.Dot(f.W, f.W)) }

// A Regressor multiplies blocks by taps, and by errors.
type Regressor[T Sample] struct {
	Layout
	*Convolver[T]
	rowLen     int
	full, part []T // scratch at the rows' rate, and at the outputs'
}

// NewRegressor returns a regressor for blocks of up to l.Outputs outputs, with a meter of its own.
func NewRegressor[T Sample](l Layout) *Regressor[T] {
	c := NewConvolver[T](newMeter(), l.Taps+1)
	return &Regressor[T]{Layout: l, Convolver: c, rowLen: l.RowLen(), full: make([]T, l.Outputs*l.Stride), part: make([]T, l.Outputs)}
}

// WithFeedback returns a regressor that has taps on past decisions too. It shares r's meter and scratch memory.
func (r *Regressor[T]) WithFeedback(taps int) *Regressor[T] {
	joint := *r
	joint.Feedback = taps
	return &joint
}

// Row returns the i-th row of a block.
func (r *Regressor[T]) Row(b Block[T], i int) []T { return b.X[i*r.rowLen:][:r.rowLen] }

// Forward sets y to a filter's outputs from the first-th on, without feedback.
// An output does not depend on which others are asked for with it.
func (r *Regressor[T]) Forward(y []T, f Filter[T], b Block[T], first int) {
	r.forward(y, f, b, first, tapRange{0, r.Taps}, false)
}

// ForwardBlock is [Regressor.Forward] for a whole block, by FFT if that is less work.
func (r *Regressor[T]) ForwardBlock(y []T, f Filter[T], b Block[T]) {
	r.forward(y, f, b, 0, tapRange{0, r.Taps}, true)
}

// A tapRange is some of the taps of each row.
type tapRange struct{ from, to int }

// forward filters with some of the taps, by the convolver or else directly.
func (r *Regressor[T]) forward(y []T, f Filter[T], b Block[T], first int, taps tapRange, byConvolver bool) {
	if len(y) == 0 {
		return
	}
	for i := range r.Rows {
		dst := y
		if i > 0 {
			dst = r.part[:len(y)]
		}
		full := dst
		if r.Stride > 1 {
			full = r.full[:(len(y)-1)*r.Stride+1]
		}
		x, w := r.Row(b, i)[f.At+taps.from+(first+1)*r.Stride-1:], f.W[i*r.Taps:][taps.from:taps.to]
		if byConvolver {
			r.Filter(full, x, w)
		} else {
			vec.Filter(full, x, w)
		}
		if r.Stride > 1 {
			for n := range dst {
				dst[n] = full[n*r.Stride]
			}
		}
		if i > 0 {
			vec.Mix(y, 1, dst, 1) // exact factors, so that every sum is rounded alike
		}
	}
}

// Apply sets y to a filter's outputs for a block, and returns their power.
func (r *Regressor[T]) Apply(y []T, f Filter[T], b Block[T]) float64 {
	r.ForwardBlock(y, f, b)
	if r.Feedback > 0 {
		r.Filter(r.part, b.Symbols, f.W[r.Rows*r.Taps:])
		vec.Mix(y, 1, r.part, 1)
	}
	return vec.Dot(y, y) / float64(len(y))
}

// Correlate sets dst to the sum of e conj(x), for a window at at and the outputs
// from the first-th on. If e is a gradient for the outputs, that is the gradient
// for the taps.
func (r *Regressor[T]) Correlate(dst, e []T, b Block[T], at, first int) {
	conj, iq := e, vec.Width[T]() == 2
	if iq {
		conj = r.part[:len(e)]
		vec.Conjugate(conj, e)
	}
	spread := conj
	if r.Stride > 1 {
		spread = r.full[:(len(e)-1)*r.Stride+1]
		clear(spread)
		for n, v := range conj {
			spread[n*r.Stride] = v
		}
	}
	for i := range r.Rows {
		r.Filter(dst[i*r.Taps:][:r.Taps], r.Row(b, i)[at+(first+1)*r.Stride-1:], spread)
	}
	if r.Feedback > 0 {
		r.Filter(dst[r.Rows*r.Taps:], b.Symbols[first:], conj)
	}
	if iq {
		vec.Conjugate(dst, dst)
	}
}

// samples returns what the j-th tap multiplies: x[n*stride] for the n-th output.
func (r *Regressor[T]) samples(b Block[T], at, j int) (x []T, stride int) {
	if past := j - r.Rows*r.Taps; past >= 0 {
		return b.Symbols[past:], 1
	}
	return r.Row(b, j/r.Taps)[at+j%r.Taps+r.Stride-1:], r.Stride
}

// Delay returns the number of samples by which a filter's largest tap is late.
func (r *Regressor[T]) Delay(f Filter[T]) int {
	return r.History() - f.At - Largest(f.W[:r.Rows*r.Taps])%r.Taps
}

// Largest returns the index of the sample of greatest magnitude.
func Largest[T Sample](x []T) (at int) {
	most := 0.0
	for i, v := range x {
		if p := vec.Power(vec.Complex(v)); p > most {
			at, most = i, p
		}
	}
	return at
}

// Usable reports whether outputs of this power can be scaled to unit power.
func Usable(power float64) bool { return power > 1e-20 && power < 1e20 }
