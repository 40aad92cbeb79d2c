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

// Gap says that some frames were lost before the next that are written. The
// sink and the observers are told when their own frames reach that place.
func (r *Receiver) Gap(lost int64) {
	if len(r.gaps) < gapRoom {
		r.gaps = append(r.gaps, gap{after: r.inputs})
	}
	r.gaps[len(r.gaps)-1].frames += lost
}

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
		stream.MarkGap(r.dst, int64(math.Round(lost/l.tunedPerOutput())))
		for _, observer := range r.observers {
			if o, ok := observer.(gapObserver); ok {
				o.Gap(int64(math.Round(lost)))
			}
		}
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
