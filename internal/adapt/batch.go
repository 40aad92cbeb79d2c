package adapt

// A Batch is a set of blocks that can be read again and again.
type Batch[T Sample] interface {
	// Len returns the number of blocks.
	Len() int
	// Block returns the i-th, valid until the next call, or false if it is to be left out.
	Block(i int) (Block[T], bool)
}

// A Buffer is a [Batch] of the latest blocks that it was given, oldest first.
// Buffers can share their blocks, so that a search can hold some without a copy.
type Buffer[T Sample] struct {
	slots    []*slot[T]
	first, n int
	free     *[]*slot[T]
}

// A slot is the memory of one block, with the number of buffers that hold it.
type slot[T Sample] struct {
	Block[T]
	holders int
}

// NewBuffer returns an empty buffer for some blocks, with memory for spare ones more
// for its views to hold. Each has room for symbols if told to.
func NewBuffer[T Sample](l Layout, blocks, spare int, symbols bool) *Buffer[T] {
	free := make([]*slot[T], blocks+spare)
	for i := range free {
		free[i] = &slot[T]{Block: NewBlock[T](l)}
		if symbols {
			free[i].Symbols = make([]T, l.Feedback+l.Outputs)
		}
	}
	return &Buffer[T]{slots: make([]*slot[T], blocks), free: &free}
}

// NewView returns an empty buffer that can [Buffer.Share] b's blocks. While
// it holds more old ones than b has spare, b keeps fewer.
func (b *Buffer[T]) NewView() *Buffer[T] {
	return &Buffer[T]{slots: make([]*slot[T], len(b.slots)), free: b.free}
}

// Len returns the number of blocks.
func (b *Buffer[T]) Len() int { return b.n }

// Cap returns the most blocks that it can hold.
func (b *Buffer[T]) Cap() int { return len(b.slots) }

func (b *Buffer[T]) at(i int) **slot[T] { return &b.slots[(b.first+i)%len(b.slots)] }

// Block returns the i-th block, which may be changed in place.
func (b *Buffer[T]) Block(i int) (Block[T], bool) { return (*b.at(i)).Block, true }

// Keep drops all but the latest n blocks.
func (b *Buffer[T]) Keep(n int) {
	for b.n > n {
		oldest := *b.at(0)
		oldest.holders--
		if oldest.holders == 0 {
			*b.free = append(*b.free, oldest)
		}
		b.first, b.n = (b.first+1)%len(b.slots), b.n-1
	}
}

// Push copies in the rows of a block, in place of the oldest if it is full.
func (b *Buffer[T]) Push(block Block[T]) {
	b.Keep(b.Cap() - 1)
	for len(*b.free) == 0 {
		b.Keep(b.n - 1)
	}
	last := len(*b.free) - 1
	s := (*b.free)[last]
	*b.free = (*b.free)[:last]
	copy(s.X, block.X)
	b.hold(s)
}

// Share has a view hold the latest n blocks of the buffer that it was made from, or all if that has fewer.
func (b *Buffer[T]) Share(from *Buffer[T], n int) {
	b.Keep(0)
	for i := max(from.n-n, 0); i < from.n; i++ {
		b.hold(*from.at(i))
	}
}

func (b *Buffer[T]) hold(s *slot[T]) {
	s.holders++
	*b.at(b.n) = s
	b.n++
}
