package pipeline

import (
	"math"
	"slices"

	"github.com/deconv/deconv/stream"
)

// gapRoom is how many gaps can wait between the input and the equalizer, which
// only a front end's look-ahead makes them do. Any more are added to the last.
const gapRoom = 1024

// A gapObserver is an [Observer] that wants to know where frames were lost.
type gapObserver interface{ Gap(lost int64) }

// A gapQueue keeps the input's gaps until the frames after them reach the equalizer.
type gapQueue []gap

// A gap is a number of frames that were lost after so many had been written.
type gap struct{ after, frames int64 }

func newGapQueue() gapQueue { return make(gapQueue, 0, gapRoom) }

func (q *gapQueue) add(after, frames int64) {
	if len(*q) < gapRoom {
		*q = append(*q, gap{after: after})
	}
	(*q)[len(*q)-1].frames += frames
}

// Gap says that some frames were lost before the next that are written. The
// sink and the observers are told when their own frames reach that place.
func (r *Receiver) Gap(lost int64) { r.gaps.add(r.inputs, lost) }

// crossGaps tells of the gaps that lie before the equalizer's next input, and
// returns how many of its next frames come before another.
func (r *Receiver) crossGaps(frames int) int {
	l := r.layout
	for ; len(r.gaps) > 0; r.gaps = slices.Delete(r.gaps, 0, 1) {
		g := r.gaps[0]
		ahead := int64(float64(g.after-r.front.status().Skipped)/l.stride) - r.equalized
		if ahead > 0 {
			return int(min(int64(frames), ahead))
		}
		lost := float64(g.frames) / l.stride
		r.outputGaps.add(r.symbols, int64(math.Round(lost/l.tunedPerOutput())))
		for _, observer := range r.observers {
			if o, ok := observer.(gapObserver); ok {
				o.Gap(int64(math.Round(lost)))
			}
		}
	}
	return frames
}

// crossOutputGaps tells the sink of the gaps that lie before its next frame, and
// returns how many of the detector's next frames come before another.
func (r *Receiver) crossOutputGaps(frames int) int {
	for ; len(r.outputGaps) > 0; r.outputGaps = slices.Delete(r.outputGaps, 0, 1) {
		g := r.outputGaps[0]
		if ahead := g.after - r.locks.outputs; ahead > 0 {
			return int(min(int64(frames), ahead))
		}
		stream.MarkGap(r.dst, g.frames)
	}
	return frames
}

// tunedPerOutput returns the equalizer's frames for each that the sink is given.
func (l layout) tunedPerOutput() float64 {
	if l.tuned.Rate > 0 && l.output.Rate > 0 {
		return l.tuned.Rate / l.output.Rate
	}
	return l.step
}
