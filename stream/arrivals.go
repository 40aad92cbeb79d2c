package stream

import "time"

const (
	// pauseFactor is how many times the usual wait for frames a pause lasts.
	pauseFactor = 4
	// shortestPause is above any scheduler's delay, and a sound card's period.
	shortestPause = 200 * time.Millisecond
	// shortestStall is the shortest pause that is worth telling of.
	shortestStall = time.Second
	// usualDecay, for each reading, remembers the wait between a feeder's bursts
	// for the hundred or so reads that one burst can take.
	usualDecay = 0.99
)

// Waits learns how long a reader usually waits for a source's frames, so that a slow
// logger is not taken for a dead one. A [Capture] has its own: see [Stats.Stalled].
type Waits struct {
	period time.Duration // of a frame; 0 if unknown
	usual  time.Duration // the longest recent wait, short of a pause
}

// NewWaits returns the waits for a source with a sample rate, or with 0 if that is unknown.
func NewWaits(rate float64) (w Waits) {
	if rate > 0 {
		w.period = time.Duration(min(1e9/rate, 1<<60))
	}
	return w
}

// Add takes in a wait that has ended with frames.
func (w *Waits) Add(wait time.Duration) {
	w.usual = max(min(wait, w.pause()), time.Duration(usualDecay*float64(w.usual)))
}

// IsStall reports whether a wait is over a second, and over four times the usual one.
func (w *Waits) IsStall(wait time.Duration) bool { return wait > max(w.pause(), shortestStall) }

// pause returns the shortest wait that counts as a pause.
func (w *Waits) pause() time.Duration {
	return max(shortestPause, pauseFactor*max(w.usual, w.period))
}

// arrivals follows when a feeder's frames arrive. After a pause it either makes
// up for it in a burst or goes on from where it was. Neither the pause nor the
// burst tells of its sample rate.
type arrivals struct {
	Waits
	last       time.Duration // when frames last arrived
	catchingUp bool
	stalls     int64
}

// onTime takes a reading, and reports whether it belongs in the timing, which it
// restarts after a pause.
func (a *arrivals) onTime(r Reading, t *timing) bool {
	wait, first, pause := r.At-a.last, a.last == 0, a.pause()
	a.last = r.At
	if first {
		return true
	}
	if a.IsStall(wait) {
		a.stalls++
	}
	a.Add(wait)
	switch {
	case wait > pause:
		a.catchingUp = true
		t.restart()
	case a.catchingUp: // until frames come at less than twice the rate
		a.catchingUp = t.rate() > 0 && float64(r.Frames) > 2*wait.Seconds()*t.rate()
	}
	return !a.catchingUp
}
