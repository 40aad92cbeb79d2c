package equalizer

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/deconv/deconv/internal/adapt"
)

// A partner descends from one of an offline search's starts on another core, while the
// search takes the starts before it. A descent depends only on its start and its batch,
// and the search judges results in its own order, so the cores change nothing but the time.
type partner[T Sample] struct {
	own     *search[T]
	start   int // the number of the start that it has taken on, or -1
	running sync.WaitGroup
	stop    atomic.Bool
}

// join has the partner work beside a search that has just begun, on a batch that both may read at once.
func (p *partner[T]) join(s *search[T]) {
	s.partner, p.start = p, -1
	p.own.descent.Avoid = s.descent.Avoid
	p.own.begin(s.batch, s.incumbent.Filter, false, s.round)
}

// takeOn begins a start, unless its number is -1 or there is one under way. A nil partner does nothing.
func (p *partner[T]) takeOn(start int) {
	if p == nil || start < 0 || p.start >= 0 {
		return
	}
	p.start = start
	p.running.Go(func() {
		for p.own.task == preconditioning {
			p.own.precondition()
		}
		p.own.descendFrom(start)
		for !p.own.descent.Done() && !p.stop.Load() {
			p.own.descent.Advance(1)
		}
	})
}

// deliver gives d the result of a start, and reports whether the partner had taken that on.
// An earlier start, which the search has passed over, is dropped.
func (p *partner[T]) deliver(start int, d *adapt.Descent[T]) bool {
	if p == nil || p.start > start {
		return false
	}
	if p.start < start {
		p.drop()
		return false
	}
	p.running.Wait()
	d.Filter.Set(p.own.descent.Filter)
	d.Summary, p.start = p.own.descent.Summary, -1
	return true
}

// drop abandons any start that is under way.
func (p *partner[T]) drop() {
	p.stop.Store(true)
	p.running.Wait()
	p.stop.Store(false)
	p.start = -1
}

// A heldBatch is a copy of some blocks in memory, which any number of searches may read
// at once. Once its context has ended it leaves them all out, which ends those searches.
type heldBatch[T Sample] struct {
	done   <-chan struct{}
	blocks []adapt.Block[T]
	n      int
}

// hold copies the blocks of a batch that are not left out.
func (h *heldBatch[T]) hold(ctx context.Context, from adapt.Batch[T]) {
	h.done, h.n = ctx.Done(), 0
	for i := range from.Len() {
		b, ok := from.Block(i)
		if !ok {
			continue
		}
		if h.n == len(h.blocks) {
			h.blocks = append(h.blocks, adapt.Block[T]{X: slices.Clone(b.X)})
		}
		copy(h.blocks[h.n].X, b.X)
		h.n++
	}
}

func (h *heldBatch[T]) Len() int { return h.n }

func (h *heldBatch[T]) Block(i int) (adapt.Block[T], bool) {
	select {
	case <-h.done:
		return adapt.Block[T]{}, false
	default:
		return h.blocks[i], true
	}
}
