package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
)

// tryParts searches again without the parts of a recording that hold only noise. Those are the parts
// that show no structure, if a source shows in some place. If none shows anywhere, they are all that were
// not taken to be idle: a receiver whose gain rises between signals makes its noise far louder than they are.
func (f *fitter[T]) tryParts(start adapt.Filter[T], best *candidate[T], state State) (*candidate[T], State) {
	local := f.findLocalSource(best)
	if local == nil && best.negentropy >= plainStructure {
		return best, state
	}
	isNoise := make([]bool, min(f.Len(), surveyBlocks))
	parts, kept := spread[T]{f.blockReader, len(isNoise)}, 0
	for i := range isNoise {
		b, inUse := parts.Block(i)
		isNoise[i] = inUse && (local == nil || !f.showsStructure(local.Filter, b) && !f.showsStructure(best.Filter, b))
		if !isNoise[i] {
			kept++
		}
	}
	if kept == len(isNoise) || local == nil && kept < localBlocks {
		return best, state
	}
	f.leaveOut(isNoise)
	if local != nil {
		return f.try(local.Filter)
	}
	if quiet, quietState := f.try(start); quietState == Locked && quiet.isPlainSource(0) {
		return quiet, quietState
	}
	f.leaveOut(nil)
	return best, state
}

// showsStructure reports whether a filter's output on a block is plainly no noise.
func (f *fitter[T]) showsStructure(taps adapt.Filter[T], b adapt.Block[T]) bool {
	return f.examiner.structure(taps, b) > plainStructure/2
}

// structuredShare returns the share of some blocks in which a filter's output is plainly no noise.
func (f *fitter[T]) structuredShare(taps adapt.Filter[T]) float64 {
	some, structured, n := spread[T]{f.blockReader, trialBlocks}, 0, 0
	for i := range some.Len() {
		if b, ok := some.Block(i); ok {
			n++
			if f.showsStructure(taps, b) {
				structured++
			}
		}
	}
	return float64(structured) / float64(max(n, 1))
}

// findLocalSource makes short searches in places all over the recording. It returns
// the best result if that is far better than the best on the whole, and otherwise nil.
func (f *fitter[T]) findLocalSource(whole *candidate[T]) *candidate[T] {
	if whole.unbeatable() || whole.Sparse() || f.Len() < 2*localBlocks || f.structuredShare(whole.Filter) > mostlySignal {
		return nil
	}
	s, best := f.search, &candidate[T]{Filter: adapt.NewFilter[T](f.Layout), negentropy: math.Inf(-1)}
	places := min(f.Len()/localBlocks, localPlaces)
	for i := 0; i < places && !best.unbeatable(); i++ {
		first := int(float64(i) / float64(places-1) * float64(f.Len()-localBlocks))
		f.searchOn(stretch[T]{f.blockReader, first, localBlocks}, whole.Filter, round{localBlocks, whitenerStarts, thorough.steps})
		if s.best.negentropy > best.negentropy {
			best.set(&s.best)
		}
	}
	if !best.isPlainSource(whole.negentropy) {
		return nil
	}
	return best
}

// isPlainSource reports whether an output has far more negentropy than both noise and a rival, and not from a few clicks.
func (c *candidate[T]) isPlainSource(rival float64) bool {
	return c.negentropy > max(rival, 0)+2*plainStructure && !c.Sparse()
}

// A stretch is some blocks of a batch that follow each other.
type stretch[T Sample] struct {
	batch         adapt.Batch[T]
	first, blocks int
}

func (s stretch[T]) Len() int { return s.blocks }

func (s stretch[T]) Block(i int) (adapt.Block[T], bool) { return s.batch.Block(s.first + i) }
