package burst

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// An activity is a stretch of rows in which one bin has been above the floor.
type activity struct {
	open        bool
	closing     bool    // it is due, and nothing has yet said that it must stay open
	examined    bool    // along with another bin's, so it needs no examination of its own
	first, last int64   // rows
	resume      int64   // the row at which it is to be examined again, or 0 if it has not been
	peak        float32 // density
	sum         float32 // of the density in its rows
}

func (a *activity) span() span { return span{a.first * rowLen, (a.last + 1) * rowLen} }

// isDue reports whether it is time to examine the activity, at a row.
func (a *activity) isDue(row int64) bool {
	if a.resume > 0 {
		return row >= a.resume
	}
	return row > a.last+quietRows
}

// A watch follows the activity in each bin of the spectrogram.
type watch struct {
	activities [bins]activity
	open       int        // how many are
	busy       [bins]bool // in the latest row
	anyBusy    bool

	ratio  [bins + wideBins - 1]float32 // to the floor, with the ends wrapped round
	wide   [bins]float32                // its mean over neighbouring bins
	recent [bins]float32                // its mean over the latest rows
}

var wideTaps = func() (taps [wideBins]float32) {
	for i := range taps {
		taps[i] = 1.0 / wideBins
	}
	return taps
}()

// observe takes in the row whose level over the floor was last measured.
func (w *watch) observe(index int64, floor *floor, level float32) {
	const side = wideBins / 2
	ratio := w.ratio[side:][:bins]
	highest := vec.Normalize(ratio, floor.ratio[:], 0, 1/level)
	copy(w.ratio[:side], ratio[bins-side:])
	copy(w.ratio[side+bins:], ratio)
	vec.Filter(w.wide[:], w.ratio[:], wideTaps[:])

	w.anyBusy = false
	if w.isQuiet(ratio, highest) {
		return
	}
	for bin, own := range ratio[:floor.used] {
		// The limit lets the mean fall soon after a strong burst.
		w.recent[bin] += (vec.Clamp(own, 0, 2*narrowThreshold) - w.recent[bin]) * (1.0 / narrowRows)
		wide, narrow := w.wide[bin] > wideThreshold, w.recent[bin] > narrowThreshold
		w.busy[bin] = wide || narrow
		if wide || narrow && own > narrowThreshold {
			w.anyBusy = true
			w.extend(&w.activities[bin], index, max(w.wide[bin], own/2)*floor.density[bin]*level)
		}
	}
}

// isQuiet is a short cut for most rows. If no bin can be on, given the ratios and the highest of
// them, it takes them in and reports so.
func (w *watch) isQuiet(ratio []float32, highest float32) bool {
	_, _, wide := vec.Moments(w.wide[:])
	_, _, recent := vec.Moments(w.recent[:])
	mostRecent := math.Sqrt(recent) + (float64(highest)-math.Sqrt(recent))/narrowRows
	if highest > 2*narrowThreshold || wide > wideThreshold*wideThreshold || mostRecent > narrowThreshold {
		return false
	}
	vec.Mix(w.recent[:], 1-1.0/narrowRows, ratio, 1.0/narrowRows)
	w.busy = [bins]bool{}
	return true
}

// extend adds a row with a density to an activity, and opens it if need be.
func (w *watch) extend(a *activity, row int64, density float32) {
	if !a.open {
		*a = activity{open: true, first: row}
		w.open++
	}
	if density*fadeRatio > a.peak {
		a.last = row
		a.peak = max(a.peak, density)
		a.sum += density
	}
}

func (w *watch) close(bin int) {
	w.activities[bin].open = false
	w.open--
}

// isSummit reports whether no activity beside a bin's own is stronger.
func (w *watch) isSummit(bin int) bool {
	own := &w.activities[bin]
	for away := -wideBins / 2; away <= wideBins/2; away++ {
		other := &w.activities[(bin+away)&(bins-1)]
		if other.open && other.sum > own.sum && other.span().widened(rowLen).holds(own.span()) {
			return false
		}
	}
	return true
}

// isOvershadowed reports whether a much stronger activity, which began by a row, goes on.
// A bin's own activity from that row may be the side lobe or the image of the stronger.
func (w *watch) isOvershadowed(bin int, row int64) bool {
	own := &w.activities[bin]
	for i := range w.activities {
		if other := &w.activities[i]; other.open && !other.closing && other.first <= row+1 && other.peak > spurRatio*own.peak {
			return true
		}
	}
	return false
}
