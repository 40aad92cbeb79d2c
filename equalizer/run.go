package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A run is some blocks that follow each other, with a symbol for each output.
type run[T Sample] struct {
	*adapt.Regressor[T] // of the linear filter
	batch               *adapt.Buffer[T]
	past                int // symbols that are fed back

	first, last slicer // at each end of the run
	u           []T    // a linear estimate of each symbol
	z           []T    // what is sliced for each symbol, before the feedback is added; it has room to be scratch too
	errors      []T    // scratch for a block's
	decided     *adapt.Autocorrelation[T]
}

func newRun[T Sample](linear *adapt.Regressor[T], past, blocks int) *run[T] {
	n := blocks * linear.Outputs
	return &run[T]{
		Regressor: linear, batch: adapt.NewBuffer[T](linear.WithFeedback(past).Layout, blocks, 0, true), past: past,
		u: make([]T, n), z: make([]T, n, past+n*linear.Stride), errors: make([]T, linear.Outputs), decided: linear.NewAutocorrelation(past, linear.Outputs),
	}
}

// load takes some blocks of a batch, and reports false if any is left out.
func (r *run[T]) load(from adapt.Batch[T], first, blocks int) bool {
	r.batch.Keep(0)
	for i := range blocks {
		if b, ok := from.Block(first + i); ok {
			r.batch.Push(b)
		}
	}
	r.u, r.z = r.u[:blocks*r.Outputs], r.z[:blocks*r.Outputs]
	return r.batch.Len() == blocks
}

// loadLatest takes the stream's latest blocks, up to most of them, and reports whether
// there are two or the run is full.
func (r *run[T]) loadLatest(in *intake[T], most int) bool {
	blocks := min(in.run(), r.batch.Cap(), most)
	return blocks >= min(2, r.batch.Cap()) && r.load(in.recent, in.recent.Len()-blocks, blocks)
}

func (r *run[T]) block(i int) adapt.Block[T] {
	b, _ := r.batch.Block(i)
	return b
}

// outputsOf sets y to a filter's outputs, without feedback.
func (r *run[T]) outputsOf(y []T, f adapt.Filter[T]) {
	for i := range r.batch.Len() {
		r.ForwardBlock(y[i*r.Outputs:][:r.Outputs], f, r.block(i))
	}
}

// label slices a filter's outputs from the first slicer on, gives the blocks their
// symbols, and returns the eye's closure.
func (r *run[T]) label(f adapt.Filter[T]) float64 {
	r.outputsOf(r.z, f)
	return r.slice(f.W[r.Rows*r.Taps:])
}

// slice is label for forward outputs that are in z already.
func (r *run[T]) slice(feedback []T) float64 {
	r.Spend(len(r.z) * (decisionWork + feedbackWork[T](len(feedback))))
	r.last = r.first
	squares := 0.0
	clear(r.block(0).Symbols)
	for i := range r.batch.Len() {
		b := r.block(i)
		if i > 0 {
			copy(b.Symbols[:r.past], r.block(i - 1).Symbols[r.Outputs:])
		}
		decide(&r.last, r.z[i*r.Outputs:][:r.Outputs], r.errors, feedback, b, r.past, 0)
		squares += constellation.FollowOffset(&r.last.Slicer, r.errors)
	}
	return closure[T](&r.last, squares/float64(len(r.z)))
}

// opensEye reports whether decisions of a given closure can be followed. They must be
// independent too, or the feedback may be making them up.
func (r *run[T]) opensEye(closure float64) bool {
	if !(closure < openClosure) {
		return false
	}
	r.decided.Reset()
	for i := range r.batch.Len() {
		r.decided.Add(r.block(i).Symbols, 0)
	}
	return r.decided.Redundancy() < maxRedundancy/2
}

// unitSlicer returns the slicer for the start of a run, whose filter is fitted to give a fit's points at unit gain.
func (r *run[T]) unitSlicer(fit constellation.Fit) slicer {
	fit.Gain, fit.Offset = 1, 0
	return slicerFor(r.Layout, fit, 0)
}

// unitPower scales x to that, unless it has none.
func unitPower[T Sample](x []T) bool {
	p := vec.Dot(x, x) / float64(len(x))
	if adapt.Usable(p) {
		vec.Scale(x, 1/math.Sqrt(p))
	}
	return adapt.Usable(p)
}
