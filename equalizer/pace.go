package equalizer

import (
	"github.com/deconv/deconv/internal/adapt"
)

// No call may hold up a real-time loop. Long jobs are resumable, and are paid for by
// a meter that earns a fixed amount of work at each tick. A tick comes every tickOutputs
// outputs, wherever the calls begin and end, and at the end of each block.

// tickWork returns the work that a tick earns. It is enough for the default
// filter's search to spend a whole burst, and the same for every other filter.
func tickWork[T Sample]() int64 {
	return burstPerBlock * visitPasses * int64(adapt.FilterWork[T](minBlock, DefaultTaps))
}

// untilTick returns the number of frames before the next tick. They are counted from the block's end.
func (e *Equalizer[T]) untilTick() int { return (e.in.room()-1)%(tickOutputs*e.layout.Stride) + 1 }

// tick earns work, and spends it on the block that has ended or on the jobs that are under way.
func (e *Equalizer[T]) tick() {
	for _, o := range e.outputs {
		o.Earn(o.workShare)
	}
	if e.in.room() == 0 {
		e.endBlock()
		return
	}
	for _, o := range e.outputs {
		if o.training != nil {
			o.advanceTraining()
		}
		if !o.frozen {
			o.acquisition.work()
		}
	}
}
