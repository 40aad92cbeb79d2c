package constellation

// A LabelWriter takes a stream's decisions, in order.
type LabelWriter interface {
	// WriteLabels takes labels of one alphabet, and neither changes nor retains
	// them. If that is [None], they are all 0.
	WriteLabels(labels []uint8, a Alphabet) error
}

// A backlog holds the first symbols of a stream until their alphabet is known.
type backlog[T Sample] struct {
	dst    LabelWriter
	held   []T
	labels []uint8 // all 0 until the release
}

func newBacklog[T Sample](dst LabelWriter) *backlog[T] {
	return &backlog[T]{dst, make([]T, 0, holdLen), make([]uint8, holdLen)}
}

// add gives up on the earlier half of what is held, if there is no room for y.
func (b *backlog[T]) add(y []T) (err error) {
	if len(b.held)+len(y) > holdLen {
		b.held, err = b.held[:copy(b.held, b.held[holdLen/2:])], b.dst.WriteLabels(b.labels[:holdLen/2], None)
	}
	b.held = append(b.held, y...)
	return err
}

// release labels all that is held, which the symbol that a slicer is at follows.
func (b *backlog[T]) release(l *labeller[T], next Slicer) error {
	held := b.held
	if b.held = nil; len(held) == 0 {
		return nil
	}
	if next.Alphabet != None {
		l.labelBackwards(b.labels, held, next)
	}
	return b.dst.WriteLabels(b.labels[:len(held)], next.Alphabet)
}
