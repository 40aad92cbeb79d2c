package gcf

import (
	"math"
	"slices"

	"github.com/deconv/deconv/ringbuf"
)

// historyGain scales every stored value, so that the difference of two finite
// ones cannot overflow. A power of two loses nothing.
const historyGain = 0.5

// A history holds the latest samples, one contiguous slice for each coordinate.
// A sample with a NaN or an infinity in any coordinate is NaN in all of them.
// Samples are numbered from 0, the first of the stream.
type history struct {
	windows []*ringbuf.Window[float32]
	x       [][]float32 // the windows' samples
	first   []float32   // the first finite sample

	count    int64 // samples so far
	skipped  int64 // those that were not finite
	gaps     int64 // those of the skipped that stand for lost ones
	lastBad  int64 // the latest of those, or -1
	variedAt int64 // the first finite sample that differs from first, or -1
}

func newHistory(frameLen, samples int) (history, error) {
	h := history{x: make([][]float32, frameLen), first: make([]float32, frameLen)}
	for range frameLen {
		window, err := ringbuf.NewWindow[float32](samples)
		if err != nil {
			return history{}, err
		}
		h.windows = append(h.windows, window)
	}
	h.reset()
	return h, nil
}

func (h *history) reset() {
	h.count, h.skipped, h.gaps, h.lastBad, h.variedAt = 0, 0, 0, -1, -1
	for d, window := range h.windows {
		h.x[d] = window.Samples()
	}
}

// index returns where sample n is in the slices of x.
func (h *history) index(n int64) int { return len(h.x[0]) - int(h.count-n) }

func (h *history) finite() int64 { return h.count - h.skipped }

func (h *history) varied() bool { return h.variedAt >= 0 }

// lastBadIn returns the latest sample in [from, to) that is not finite, or -1.
func (h *history) lastBadIn(from, to int64) int64 {
	for n := min(to-1, h.lastBad); n >= from; n-- {
		if !isFinite(h.x[0][h.index(n)]) {
			return n
		}
	}
	return -1
}

// take appends up to limit frames from src, and returns the rest of src. The
// limit must not exceed the history's length.
func (h *history) take(src []float32, limit int) (rest []float32) {
	frameLen := len(h.x)
	n := min(limit, len(src)/frameLen)
	clean := true
	for d, window := range h.windows {
		window.Write(src[:n]) // to make room
		h.x[d] = window.Samples()
		fresh := h.x[d][len(h.x[d])-n:]
		for i := range fresh {
			v := src[i*frameLen+d]
			fresh[i] = v * historyGain
			if !isFinite(v) {
				clean = false
			}
		}
	}
	if clean && h.varied() {
		h.count += int64(n)
	} else {
		h.inspect(len(h.x[0]) - n)
	}
	return src[n*frameLen:]
}

// inspect counts the new samples, from index start on, one at a time.
func (h *history) inspect(start int) {
	for i := start; i < len(h.x[0]); i++ {
		good, differs := true, false
		for d, x := range h.x {
			good = good && isFinite(x[i])
			differs = differs || x[i] != h.first[d]
		}
		switch {
		case !good:
			for _, x := range h.x {
				x[i] = nan
			}
			h.skipped++
			h.lastBad = h.count
		case h.finite() == 0:
			for d, x := range h.x {
				h.first[d] = x[i]
			}
		case differs && !h.varied():
			h.variedAt = h.count
		}
		h.count++
	}
}

// fillGap passes n frames of NaN to write, which must put them in the history.
func (h *history) fillGap(n int64, write func([]float32)) {
	for frameLen := len(h.x); n > 0; {
		frames := int(min(n, int64(len(nans)/frameLen)))
		write(nans[:frames*frameLen])
		h.gaps += int64(frames)
		n -= int64(frames)
	}
}

var (
	nan  = float32(math.NaN())
	nans = slices.Repeat([]float32{nan}, 2*MaxChannels) // the longest frame
)

func isFinite(v float32) bool { return v*0 == 0 }
