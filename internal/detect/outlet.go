package detect

import "github.com/deconv/deconv/internal/vec"

// An outlet gathers the output into runs that are all locked or all not, so that few writes are needed.
type outlet[T vec.Sample] struct {
	dst      func(values []float32, locked bool) error
	buffer   []T
	pending  []T  // the run so far
	borrowed bool // pending is part of the reader's argument, and not of buffer
	locked   bool
	count    int64 // symbols so far
}

func newOutlet[T vec.Sample](dst func([]float32, bool) error) outlet[T] {
	if dst == nil {
		return outlet[T]{}
	}
	return outlet[T]{dst: dst, buffer: make([]T, outputLen)}
}

// pass takes the next symbols with no copy. Until the next flush they must stay
// as they are, and further ones must follow them in memory.
func (o *outlet[T]) pass(y []T, locked bool) (err error) {
	o.count += int64(len(y))
	if o.borrowed && locked == o.locked {
		o.pending = o.pending[:len(o.pending)+len(y)]
		return nil
	}
	err = o.flush()
	o.pending, o.borrowed, o.locked = y, true, locked
	return err
}

// write copies at most a block of symbols that start at a place in the stream. It skips those that it has had.
func (o *outlet[T]) write(at int64, y []T, locked bool) (err error) {
	y = y[min(o.count-at, int64(len(y))):]
	o.count += int64(len(y))
	if o.dst == nil || len(y) == 0 {
		return nil
	}
	if o.borrowed || locked != o.locked || len(o.pending)+len(y) > outputLen {
		err = o.flush()
	}
	held := len(o.pending)
	copy(o.buffer[held:], y)
	o.pending, o.locked = o.buffer[:held+len(y)], locked
	return err
}

// flush hands on the run so far.
func (o *outlet[T]) flush() error {
	run := o.pending
	o.pending, o.borrowed = nil, false
	if o.dst == nil || len(run) == 0 {
		return nil
	}
	return o.dst(vec.Floats(run), o.locked)
}
