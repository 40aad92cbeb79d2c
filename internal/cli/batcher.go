package cli

import "github.com/deconv/deconv/stream"

// minBatch is the fewest values that a batcher writes at once, but for a gap or the end.
const minBatch = stream.BlockLen / 2

// A batcher joins short writes. A link gives its symbols a few hundred at a time, and
// a call to the system for each would cost more than equalizing them.
type batcher struct {
	dst    stream.GapSink
	values []float32
	err    error // the first failure, after which nothing is written
}

func (b *batcher) Write(values []float32) error {
	if len(b.values) == 0 && len(values) >= minBatch {
		return b.pass(values)
	}
	b.values = append(b.values, values...)
	if len(b.values) >= minBatch {
		return b.flush()
	}
	return b.err
}

// Gap keeps the gap in its place. A failure is reported by the next Write or flush.
func (b *batcher) Gap(lost int64) {
	if b.flush() == nil {
		b.dst.Gap(lost)
	}
}

func (b *batcher) flush() error {
	values := b.values
	b.values = b.values[:0]
	return b.pass(values)
}

func (b *batcher) pass(values []float32) error {
	if b.err == nil && len(values) > 0 {
		b.err = b.dst.Write(values)
	}
	return b.err
}
