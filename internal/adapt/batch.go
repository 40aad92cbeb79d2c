package adapt

// A Batch is a set of blocks that can be read again and again.
type Batch[T Sample] interface {
	// Len returns the number of blocks.
	Len() int
	// Block returns the i-th, valid until the next call, or false if it is to be left out.
	Block(i int) (Block[T], bool)
}

// A Buffer is a [Batch] of the latest blocks that it was given, oldest first.
type Buffer[T Sample] struct {
	blocks   []Block[T]
	first, n int
}

// NewBuffer returns an empty buffer for so many blocks. Each has room for symbols if told to.
func NewBuffer[T Sample](l Layout, blocks int, symbols bool) *Buffer[T] {
	b := &Buffer[T]{blocks: make([]Block[T], blocks)}
	for i := range b.blocks {
		b.blocks[i] = NewBlock[T](l)
		if symbols {
			b.blocks[i].Symbols = make([]T, l.Feedback+l.Outputs)
		}
	}
	return b
}

// Len returns the number of blocks.
func (b *Buffer[T]) Len() int { return b.n }

// Cap returns the most blocks that it can hold.
func (b *Buffer[T]) Cap() int { return len(b.blocks) }

// Block returns the i-th block, which may be changed in place.
func (b *Buffer[T]) Block(i int) (Block[T], bool) { return b.blocks[(b.first+i)%len(b.blocks)], true }

// Keep drops all but the latest n blocks.
func (b *Buffer[T]) Keep(n int) {
	if n < b.n {
		b.first, b.n = (b.first+b.n-n)%len(b.blocks), n
	}
}

// Push copies in the rows of a block, in place of the oldest if it is full.
func (b *Buffer[T]) Push(block Block[T]) {
	b.Keep(len(b.blocks) - 1)
	place, _ := b.Block(b.n)
	copy(place.X, block.X)
	b.n++
}

// CopyLatest replaces the blocks by the latest n of another buffer, or all if it has fewer.
func (b *Buffer[T]) CopyLatest(from *Buffer[T], n int) {
	b.Keep(0)
	for i := max(from.n-n, 0); i < from.n; i++ {
		block, _ := from.Block(i)
		b.Push(block)
	}
}
