package equalizer

import (
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A stage is how much is known of the inputs' levels.
type stage int

const (
	// unknownLevel means that the levels will be measured just before the first output is due.
	unknownLevel stage = iota
	// roughLevel means that they will be measured again, on the first whole block.
	roughLevel
	// knownLevel means that they are being followed.
	knownLevel
)

// An intake cuts a stream into blocks at unit level, and keeps the latest ones.
// The [Equalizer] writes it, and the outputs read it.
type intake[T Sample] struct {
	inputs[T]
	stage stage

	current adapt.Block[T] // the block that is being filled and filtered
	filled  int            // samples in each of its rows, after the history

	block      adapt.Block[T]   // the last whole block, to learn from
	recent     *adapt.Buffer[T] // the blocks that were learned from since the level last jumped
	number     uint32           // of the current block, counted round and round
	contiguous int              // how many of the latest of those follow each other with no gap
}

func newIntake[T Sample](c Config, l adapt.Layout) *intake[T] {
	blocks := searchBlocks[T](l)
	spare := (c.Sources-1)*blocks + min(blocks, spareBlocks/vec.Width[T]()/vec.Width[T]())
	in := &intake[T]{
		inputs: newInputs[T](c, l), current: adapt.NewBlock[T](l), block: adapt.NewBlock[T](l),
		recent: adapt.NewBuffer[T](l, blocks, spare, false),
	}
	in.beginBlock()
	return in
}

// room returns the number of frames that the current block still takes.
func (in *intake[T]) room() int { return in.r.Outputs*in.r.Stride - in.filled }

// add puts frames in the current block, and returns how many samples were not finite.
func (in *intake[T]) add(frames []T) (nonFinite int) {
	at, n := in.r.History()+in.filled, len(frames)/len(in.each)
	in.write(frames, at)
	in.filled += n
	return in.normalize(in.current, at, at+n, appliedScaling)
}

// beginBlock moves the history to the start of the next block. While the levels
// are unknown, a block is only as long as the filter, so that they are known in time.
func (in *intake[T]) beginBlock() {
	l := in.r.Layout
	in.filled = 0
	in.number++
	if in.stage == unknownLevel {
		in.filled = (l.Outputs - l.Taps/l.Stride) * l.Stride
	}
	for i := range in.each {
		raw := in.each[i].raw
		copy(raw[in.filled:], raw[len(raw)-l.History():])
	}
	in.normalize(in.current, in.filled, in.filled+l.History(), appliedScaling)
}

// endBlock follows the inputs' levels through the current block, and makes that the block to learn from.
func (in *intake[T]) endBlock(frozen, locked bool) change {
	l := in.r.Layout
	switch in.stage {
	case unknownLevel:
		fresh := l.Taps / l.Stride * l.Stride
		if in.findLevels(fresh) {
			in.stage = roughLevel
		}
		for i := 0; i < len(in.each) && !frozen; i++ {
			fill(in.each[i].raw[:l.RowLen()-fresh], in.each[i].offset)
		}
		return unusual
	case roughLevel:
		in.stage = unknownLevel
		if in.findLevels(l.Outputs * l.Stride) {
			in.stage = knownLevel
		}
		in.normalize(in.block, 0, l.RowLen(), latestScaling)
	case knownLevel:
		in.block, in.current = in.current, in.block
		if frozen {
			in.normalize(in.block, 0, l.RowLen(), latestScaling)
		}
	}
	change := in.judge(in.block, locked)
	if change == jumped {
		in.normalize(in.block, 0, l.RowLen(), latestScaling)
	}
	return change
}

// keep adds the last block to the recent ones.
func (in *intake[T]) keep() {
	in.recent.Push(in.block)
	in.contiguous = min(in.contiguous+1, in.recent.Len())
}

// run returns the number of the latest recent blocks that follow each other.
func (in *intake[T]) run() int { return min(in.contiguous, in.recent.Len()) }

// searchBlocks returns how many blocks a search may have, which is fewer if they are large.
func searchBlocks[T Sample](l adapt.Layout) int {
	return min(max(searchSamples/(l.Rows*l.RowLen()), minSearchBlocks), maxSearchBlocks*vec.Width[T]())
}
