package hwtest

import "time"

// patience is how long a chip that is not strict waits for its driver.
const patience = time.Second

// Ready is the data-ready line of an ADS chip, with the oscillator behind it.
// Conversions are numbered from 1.
type Ready struct {
	chip *Chip

	period float64       // in nanoseconds; 0 while the chip rests
	start  time.Duration // conversion base+k ends k periods after it
	base   int64
	muted  bool  // whether the chip leaves the pin alone
	seen   int64 // the last conversion that Wait reported
	played int64 // the last that was read; 0 if none
}

// Wait returns the number of falling edges since it last returned, and the
// time of the newest. If there is none yet, it waits for one for up to timeout.
func (r *Ready) Wait(timeout time.Duration) (edges int, at time.Duration, err error) {
	clock, strict := r.chip.cfg.Clock, r.chip.cfg.Strict
	if timeout == 0 && !strict {
		return 0, 0, nil // the next conversion is held back until it is waited for
	}
	deadline := clock.Now() + timeout
	if r.period == 0 || r.muted || r.chip.has(NoReady) || r.end(r.seen+1) > deadline {
		clock.SleepUntil(deadline)
		return 0, 0, nil
	}
	newest := r.seen + 1
	clock.SleepUntil(r.end(newest))
	if strict || clock.Now()-r.end(newest) > patience {
		newest = max(newest, r.due())
	}
	edges, r.seen = int(newest-r.seen), newest
	return edges, r.end(newest), nil
}

// end returns the time at which a conversion ends.
func (r *Ready) end(conversion int64) time.Duration {
	return r.start + time.Duration(float64(conversion-r.base)*r.period)
}

// due returns the last conversion that should have ended by now.
func (r *Ready) due() int64 {
	if r.period == 0 {
		return r.base
	}
	return r.base + max(int64(float64(r.chip.cfg.Clock.Now()-r.start+1)/r.period), 0)
}

// latest returns the conversion whose result the chip holds.
func (r *Ready) latest() int64 {
	if r.chip.cfg.Strict {
		return max(r.due(), r.seen)
	}
	return r.seen
}

// restart begins to convert after a pause, or at a rate of 0 stops.
func (r *Ready) restart(rate float64, pause time.Duration) {
	r.base = r.latest()
	r.start, r.period = r.chip.cfg.Clock.Now()+pause, 0
	if rate > 0 {
		r.period = 1e9 / (rate * (1 + r.chip.cfg.ClockError))
	}
}

// sinceRestart returns the number of conversions under the present settings.
func (r *Ready) sinceRestart() int64 { return r.latest() - r.base }

// play brings the signal up to the latest conversion. It begins with the first
// result that is read, so none of it is spent on setting the chip up.
func (r *Ready) play() error {
	latest, skip := r.latest(), int64(0)
	if r.played > 0 {
		skip = latest - r.played
	}
	r.played = latest
	return r.chip.signal.advance(skip)
}
