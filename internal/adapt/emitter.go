package adapt

import "github.com/deconv/deconv/internal/vec"

// An Emitter filters a block as its samples come, with taps that stay the same
// through it. A long filter is partitioned: its older taps meet only samples that are
// there already, and are applied by FFT for a stretch of outputs ahead. The stretches
// lie at fixed places, so an output does not depend on which others are asked for with it.
type Emitter[T Sample] struct {
	r        *Regressor[T]
	ahead    []T // the older taps' share of the stretch's outputs; nil if the filter is short
	from, to int // the stretch's places in the block
	older    int // taps of each row that are in ahead
}

// NewEmitter returns an emitter for a regressor's blocks.
func NewEmitter[T Sample](r *Regressor[T]) *Emitter[T] {
	e := &Emitter[T]{r: r}
	if size, _ := r.plan(r.Taps/2, r.Taps); size > 0 {
		e.ahead = make([]T, r.Taps/2/r.Stride)
	}
	return e
}

// Reset must be called when the block or the taps have changed.
func (e *Emitter[T]) Reset() { e.to = 0 }

// Emit sets y to a filter's outputs from the first-th on. Each call goes on from the last.
func (e *Emitter[T]) Emit(y []T, f Filter[T], b Block[T], first int) {
	r := e.r
	if e.ahead == nil {
		r.Forward(y, f, b, first)
		return
	}
	for len(y) > 0 {
		if first >= e.to {
			e.from, e.to = first, min(first+len(e.ahead), r.Outputs)
			e.older = min(r.History()-f.At-(e.to-e.from-1)*r.Stride+1, r.Taps)
			r.forward(e.ahead[:e.to-e.from], f, b, first, tapRange{0, e.older}, true)
		}
		n := min(len(y), e.to-first)
		r.forward(y[:n], f, b, first, tapRange{e.older, r.Taps}, false)
		vec.Mix(y[:n], 1, e.ahead[first-e.from:][:n], 1)
		y, first = y[n:], first+n
	}
}
