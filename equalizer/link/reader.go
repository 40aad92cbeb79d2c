package link

import (
	"context"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// A reader reads a recording's frames in order. After one error it gives no more.
type reader[T Sample] struct {
	ctx context.Context
	err error

	rec          equalizer.Recording
	inputs       int
	next, length int64 // in frames
	ahead, chunk []T   // read but not yet taken, and its memory
}

func newReader[T Sample](ctx context.Context, rec equalizer.Recording, inputs int) *reader[T] {
	return &reader[T]{ctx: ctx, rec: rec, inputs: inputs, length: rec.Len() / int64(inputs*vec.Width[T]()), chunk: make([]T, 4*inputChunk*inputs)}
}

// take returns up to n frames, and none at the end.
func (r *reader[T]) take(n int) []T {
	if len(r.ahead) == 0 && r.next < r.length && r.err == nil {
		frames := min(4*inputChunk, r.length-r.next)
		r.ahead, r.err = r.chunk[:int(frames)*r.inputs], r.ctx.Err()
		values := vec.Floats(r.ahead)
		if n, err := r.rec.ReadAt(values, r.next*int64(r.inputs*vec.Width[T]())); n < len(values) {
			r.ahead, r.err = r.ahead[:n/vec.Width[T]()/r.inputs*r.inputs], err
		}
		r.next += frames
	}
	frames := r.ahead[:min(n*r.inputs, len(r.ahead))]
	r.ahead = r.ahead[len(frames):]
	return frames
}

// resample fills a block through a resampler, with its fill after the end.
func (r *reader[T]) resample(block []T, through *resampler[T]) {
	for {
		block = block[through.read(block)*r.inputs:]
		if len(block) == 0 {
			return
		}
		frames := r.take(through.wants(len(block) / r.inputs))
		if len(frames) == 0 {
			frames = through.fill
		}
		through.write(frames)
	}
}

// A queue turns blocks of any length into reads of any other.
type queue[T Sample] struct {
	next    func() []T // which is empty at the end
	pending []T
}

// read fills dst, unless the blocks run out.
func (q *queue[T]) read(dst []T) (n int) {
	for n < len(dst) {
		if len(q.pending) == 0 {
			q.pending = q.next()
			if len(q.pending) == 0 {
				break
			}
		}
		m := copy(dst[n:], q.pending)
		n, q.pending = n+m, q.pending[m:]
	}
	return n
}
