package detect

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/trellis"
	"github.com/deconv/deconv/internal/vec"
)

// A view is the equalizer's output or its input, with the delay that lines it up with the output.
type view[T vec.Sample] struct {
	*history[T]
	delay int64
}

// at sets dst to the samples from the one that goes with a place in the output.
func (v view[T]) at(dst []complex64, from int64) { v.read(dst, from-v.delay) }

// A hunter runs searches by likelihood, ever more seldom while they change nothing.
type hunter[T vec.Sample] struct {
	search *trellis.Search
	work   int // that a symbol earns
	credit int // work that has been earned, and is negative after an overshoot

	running  bool
	searches int   // that have ended, since the signal was new
	last     int64 // the place at which the last one ended
	gap      int64 // from there to the next
	news     bool  // the signal has come or gone since
	newsAt   int64 // the place at which it last did

	retryAt, retryGap int64 // the place of the next try after an excerpt had a dropout, and the symbols up to it

	views [trellis.MaxViews]view[T]
	from  int64 // where the excerpts start
	// A window of each view from there on, and the output around it, which give a reading its timing.
	windows [trellis.MaxViews][trellis.WindowLen]complex64
	output  [blockLen + 2*reach]complex64
}

func newHunter[T vec.Sample](l *trellis.Lattice, symbolRate float64) *hunter[T] {
	h := &hunter[T]{search: trellis.NewSearch(l), work: searchWork, gap: firstGap}
	if symbolRate > 0 {
		h.work = int(min(max(workRate/symbolRate, searchWork), math.MaxInt32/blockLen/2))
	}
	return h
}

func (h *hunter[T]) searched() bool { return h.searches > 0 }

// notify says that the signal has come or gone at a place. After a long calm it
// may be another signal, of which the earlier searches say nothing.
func (h *hunter[T]) notify(now int64) {
	if now-h.newsAt >= calmLen {
		h.gap = firstGap
	}
	h.news, h.newsAt = true, now
	h.retryAt, h.retryGap = 0, 0
}

// lose says that a signal which had been read has gone. Any search so far, or under way, was of that signal.
func (h *hunter[T]) lose(now int64) {
	h.stop(now)
	h.notify(now)
	h.gap = min(h.gap, calmLen)
}

// postpone says that the latest excerpt is of no use. Those of a sparse source never are, so the tries come ever more seldom.
func (h *hunter[T]) postpone(now int64) {
	h.retryGap = min(h.retryGap+h.retryGap/4+blockLen/4, glanceGap)
	h.retryAt = now + h.retryGap
}

// due reports whether a search may start at a place in the stream.
func (h *hunter[T]) due(now int64) bool {
	gap := h.gap
	if h.news {
		gap /= newsShare
	}
	return !h.running && now >= h.last+gap
}

// start searches the views from one place in the output to another.
func (h *hunter[T]) start(hint constellation.Alphabet, output *history[T], from, to int64, views ...view[T]) {
	h.from, h.running, h.credit = from, true, 0
	h.search.Reset(hint)
	var count int
	for _, v := range views {
		excerpt := h.search.Excerpt()[:to-from]
		v.at(excerpt, from)
		copy(h.windows[count][:], excerpt)
		if h.search.Add(len(excerpt)) {
			h.views[count] = v
			count++
		}
	}
	output.read(h.output[:], from+trellis.Lead-reach)
}

// advance does the work that some symbols have earned, or all that is left if they are 0. It
// returns the result if the search has ended.
func (h *hunter[T]) advance(symbols int, now int64) *trellis.Result {
	glance := h.search.Views() == 0
	if symbols == 0 {
		h.search.Finish()
	} else {
		h.credit = h.search.Advance(h.credit + symbols*h.work)
	}
	if !h.search.Done() {
		return nil
	}
	h.running, h.news, h.last = false, false, now
	h.searches++
	switch {
	case glance: // It cost next to nothing.
		h.gap = min(2*h.gap, glanceGap)
	case h.search.Result().Continuous: // If its eye opens, a look will see that.
		h.gap = longestGap
	default:
		h.waitLonger()
	}
	return h.search.Result()
}

// waitLonger lengthens the gap to the next search.
func (h *hunter[T]) waitLonger() { h.gap = min(gapGrowth*h.gap, longestGap) }

// stop abandons a search that is no longer needed.
func (h *hunter[T]) stop(now int64) {
	if h.running {
		h.running, h.last = false, now
		h.waitLonger()
	}
}
