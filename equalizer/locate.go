package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
)

// keepSignal leaves out of the fit the parts of a recording that hold only noise, if a
// search in one place does far better than the best on the whole. It returns that
// search's result, or nil if the recording is left as it is.
func (f *fitter[T]) keepSignal(whole *candidate[T]) *candidate[T] {
	if whole.unbeatable() || whole.Sparse() || f.records > 1 || f.Len() < 2*localBlocks || f.structuredShare(whole.Filter) > mostlySignal {
		return nil
	}
	local := f.searchLocally(whole.Filter)
	if local.negentropy < max(whole.negentropy, 0)+2*plainStructure || local.Sparse() {
		return nil
	}
	isNoise := make([]bool, min(f.Len(), surveyBlocks))
	parts, found := spread[T]{f.blockReader, len(isNoise)}, false
	for i := range isNoise {
		b, ok := parts.Block(i)
		isNoise[i] = ok && max(f.examiner.structure(local.Filter, b), f.examiner.structure(whole.Filter, b)) < plainStructure/2
		found = found || isNoise[i]
	}
	if !found {
		return nil
	}
	f.isNoise = isNoise
	f.survey()
	return local
}

// tryQuietParts searches the parts of a recording that were taken to be idle, as the rest shows no
// source. A receiver whose gain rises between signals makes its noise far louder than they are.
func (f *fitter[T]) tryQuietParts(start adapt.Filter[T], best *candidate[T], state State) (*candidate[T], State) {
	isLoud := make([]bool, min(f.Len(), surveyBlocks))
	parts, quiet := spread[T]{f.blockReader, len(isLoud)}, 0
	for i := range isLoud {
		if _, isLoud[i] = parts.Block(i); !isLoud[i] {
			quiet++
		}
	}
	if f.records > 1 || quiet < localBlocks {
		return best, state
	}
	f.isNoise = isLoud
	f.survey()
	if other, otherState := f.try(start); otherState == Locked && other.negentropy > 2*plainStructure && !other.Sparse() {
		return other, otherState
	}
	f.isNoise = nil
	f.survey()
	return best, state
}

// structuredShare returns the share of some blocks in which a filter's output is plainly no noise.
func (f *fitter[T]) structuredShare(taps adapt.Filter[T]) float64 {
	some, structured, n := spread[T]{f.blockReader, trialBlocks}, 0, 0
	for i := range some.Len() {
		if b, ok := some.Block(i); ok {
			n++
			if f.examiner.structure(taps, b) > plainStructure/2 {
				structured++
			}
		}
	}
	return float64(structured) / float64(max(n, 1))
}

// searchLocally returns the best result of short searches in places all over the recording.
func (f *fitter[T]) searchLocally(start adapt.Filter[T]) *candidate[T] {
	s, best := f.search, &candidate[T]{Filter: adapt.NewFilter[T](f.Layout), negentropy: math.Inf(-1)}
	places := min(f.Len()/localBlocks, localPlaces)
	for i := 0; i < places && !best.unbeatable(); i++ {
		first := int(float64(i) / float64(places-1) * float64(f.Len()-localBlocks))
		f.searchOn(stretch[T]{f.blockReader, first, localBlocks}, start, round{localBlocks, whitenerStarts, thorough.steps})
		if s.best.negentropy > best.negentropy {
			best.set(&s.best)
		}
	}
	return best
}

// A stretch is some blocks of a batch that follow each other.
type stretch[T Sample] struct {
	batch         adapt.Batch[T]
	first, blocks int
}

func (s stretch[T]) Len() int { return s.blocks }

func (s stretch[T]) Block(i int) (adapt.Block[T], bool) { return s.batch.Block(s.first + i) }
