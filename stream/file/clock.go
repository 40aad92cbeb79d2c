package file

import (
	"fmt"
	"math"
	"slices"
)

const (
	// clockMemory is the rows over which times are judged to be even or not.
	clockMemory = 256
	// mostOddSteps is the share of recent steps that may be gaps or off the grid. A
	// table with a row for each change of a random bit has a half.
	mostOddSteps = 1.0 / 3
	// negligibleShare of odd steps is not followed further down, where floats get slow.
	negligibleShare = 1e-6
	// mostDrift is the fraction by which recent steps may differ from the first ones,
	// as those of a logger that sleeps between its rows do.
	mostDrift = 0.03
	// longestGap, in rows, keeps counts of frames far from overflowing.
	longestGap = 1 << 40
)

// A clock finds a rate from the start of a time axis, and then follows the whole
// axis: it counts the rows that are missing, and notices times that are not even.
type clock struct {
	grid                // in the axis's own unit
	rate        float64 // 0 if the axis gives none
	evenShare   float64 // of the first steps
	gapShare    float64 // likewise
	unevenStart string  // why the first times are not even, or ""
	ambiguous   bool    // day first and month first give different rates
	backwards   bool    // the newest row comes first
	reading     int     // of the dates
	precision   precision
	judgeFrom   int64 // the tick from which there are enough steps to judge

	previous instant
	ticks    int64
	rounding float64 // the size of the last digit, if it blurs the steps; otherwise 0
	lateness float64 // of the previous time, after its place on the grid
	owed     int64   // rows that came early, and will fill the next gap
	oddShare float64 // of recent steps
	drift    float64 // the recent sum of what the grid had to be moved by

	missing     int64 // rows
	gaps, early oddity
	uneven      string // why the times are not even, or ""
}

// newClock fits a clock to the first instants of an axis, whose numbers are in
// units of so many seconds, or of no known length if that is 0.
func newClock(instants []instant, unit float64, p precision) *clock {
	if len(instants) < 2 {
		return new(clock)
	}
	c, other := fitClock(instants, p, 0), fitClock(instants, p, 1)
	if other.evenShare > c.evenShare || c.step == 0 {
		c, other = other, c
	}
	c.ambiguous = c.evenShare == other.evenShare && c.step*other.step > 0 && c.step != other.step
	if c.ambiguous || unit == 0 {
		c.judgeFrom = math.MaxInt64
	}

	trial := *c
	for i := range instants {
		trial.tick(&instants[i], 0)
	}
	c.unevenStart = trial.uneven
	c.gapShare = float64(trial.gaps.count) / float64(len(instants))
	if c.keepsTime() && trial.uneven == "" {
		if rate := roundRate(c.step*unit, c.doubt); rate <= MaxRate {
			c.rate = rate
		}
	}
	return c
}

// fitClock fits a clock to instants by one reading of their dates.
func fitClock(instants []instant, p precision, reading int) *clock {
	c := &clock{reading: reading, precision: p, judgeFrom: int64(min(len(instants)-1, clockMemory))}
	rises := 0
	for i := 1; i < len(instants); i++ {
		if step := instants[i].since(&instants[i-1], reading); step > 0 {
			rises++
		} else if step < 0 {
			rises--
		}
	}
	c.backwards = rises < 0
	times := make([]float64, len(instants))
	for i := 1; i < len(instants); i++ {
		times[i] = times[i-1] + c.stepBetween(&instants[i-1], &instants[i], reading)
	}
	span := times[len(times)-1]
	if !isFinite(span) {
		return &clock{}
	}
	largest := slices.MaxFunc(instants, func(a, b instant) int { return int(math.Copysign(1, math.Abs(a.seconds)-math.Abs(b.seconds))) })
	middle := instants[len(instants)/2].seconds
	c.grid = fitGrid(times, c.precision.lastDigit(largest.seconds, middle))
	c.slack *= spreadMargin
	c.lateness = c.firstLateness(times)
	c.doubt += math.Abs(largest.seconds/span) * 0x1p-50 // the rounding of float64 itself
	c.evenShare = evenShare(stepsOf(times))
	return c
}

// stepBetween returns the time from one row to the next, which is positive in either order of rows.
func (c *clock) stepBetween(row, next *instant, reading int) float64 {
	if c.backwards {
		return row.since(next, reading)
	}
	return next.since(row, reading)
}

// keepsTime reports whether the axis says when its rows were sampled.
func (c *clock) keepsTime() bool { return c.step > 0 && !c.bursty && c.judgeFrom < math.MaxInt64 }

// tick takes the next instant, which is at the given line or sample, and returns the
// number of rows that are missing before it. It sets uneven if the times prove so.
func (c *clock) tick(t *instant, at int64) (missing int64) {
	step := c.stepBetween(&c.previous, t, c.reading)
	if t.days != c.previous.days { // Only now may the order of day and month show.
		other := c.stepBetween(&c.previous, t, 1-c.reading)
		if math.IsNaN(step) || math.Abs(other-c.step) < math.Abs(step-c.step) {
			step, c.reading = other, 1-c.reading
		}
	}
	switch {
	case c.ticks == 0 || c.uneven != "" || c.bursty || c.judgeFrom == math.MaxInt64:
	case c.step > 0:
		missing = c.follow(step, t, at)
	case step < 0:
		c.uneven = "they go both forwards and back"
	}
	c.previous = *t
	c.ticks++
	return missing
}

// follow moves the grid on by a step of the times, which ends at t.
func (c *clock) follow(step float64, t *instant, at int64) (missing int64) {
	c.lateness += step - c.step
	excess, odd := c.excess(), 0.0
	if math.Abs(excess) > evenStep*c.step {
		c.measureRounding(t)
		excess = c.excess()
		if math.Abs(excess) > evenStep*c.step {
			odd = 1
		}
	}
	if !(math.Abs(excess) < c.step/2) {
		missing = c.jump(step, at)
		excess = c.excess()
	}
	c.lateness -= excess
	c.drift += excess - c.drift/clockMemory
	if odd > 0 || c.oddShare > negligibleShare {
		c.oddShare += (odd - c.oddShare) / float64(min(c.ticks, clockMemory))
	}
	switch {
	case c.uneven != "":
	case c.oddShare > mostOddSteps && c.ticks >= c.judgeFrom:
		c.uneven = fmt.Sprintf("over a third of the steps are not the usual %.6g", c.step)
	case math.Abs(c.drift) > mostDrift*clockMemory*c.step+c.band():
		c.uneven = fmt.Sprintf("the step drifts away from %.6g", c.step)
	}
	return missing
}

// band returns the width of the band about the grid in which a time is on it.
func (c *clock) band() float64 {
	if c.rounding > c.slack {
		return c.rounding
	}
	return c.slack
}

// excess returns how far the present time lies outside that band.
func (c *clock) excess() float64 {
	half := c.band() / 2
	if half == 0 {
		return c.lateness
	}
	return c.lateness - min(max(c.lateness, -half), half)
}

// measureRounding finds how much the printing blurs the times near t. It blurs
// nothing if the step is a whole number of last digits.
func (c *clock) measureRounding(t *instant) {
	c.rounding = c.precision.lastDigit(c.previous.seconds, t.seconds)
	if digits := c.step / c.rounding; digits > 0.5 && isWhole(digits, 1e-3) {
		c.rounding = 0
	}
}

// jump moves the grid by the whole steps that the present time is away from it, and
// returns how many of those are missing rows.
func (c *clock) jump(step float64, at int64) (missing int64) {
	places := math.Round(c.lateness / c.step)
	switch {
	case step < -c.band():
		c.uneven = fmt.Sprintf("they turn back by %.6g", -step)
	case !(places < longestGap):
		c.uneven = fmt.Sprintf("they leap by %.6g", step)
	case places < 0:
		c.owed -= int64(places)
		c.early.note(at)
	default:
		missing = max(int64(places)-c.owed, 0)
		c.owed -= int64(places) - missing
	}
	if missing > 0 {
		c.missing += missing
		c.gaps.note(at)
	}
	c.lateness -= places * c.step
	return missing
}

// seconds returns an instant of the axis in seconds: since 1970 if it has a date that
// can be read only one way, or else since midnight or the axis's own zero.
func (c *clock) seconds(t instant, unit float64) float64 {
	days := t.days[c.reading]
	if other := t.days[1-c.reading]; math.IsNaN(days) {
		days = other
	} else if other != days && !math.IsNaN(other) {
		days = 0
	}
	return days*secondsInDay + t.seconds*unit
}

// A timekeeper holds a recording to the times of its rows.
type timekeeper struct {
	*clock
	place    string // "line" or "sample"
	tolerant bool   // uneven times get a warning, and no error
	joined   bool   // rows are taken as evenly spaced, whatever is missing
	unevenAt int64
}

// newTimekeeper fails at once if the first times are not even. An index is never refused,
// as counters wrap round, and one that does not count has no gaps.
func (in *input) newTimekeeper(c *clock, place string, isIndex bool) (*timekeeper, error) {
	ignored := in.AnyTimes || in.Rate != 0
	k := &timekeeper{clock: c, place: place, tolerant: ignored || isIndex, joined: ignored || c.rate == 0}
	if c.unevenStart != "" && !k.tolerant {
		return nil, k.refusal(c.unevenStart)
	}
	return k, nil
}

// check takes the time of the next row, and returns the gap before it.
func (k *timekeeper) check(t *instant, at int64) (gap int64, err error) {
	gap = k.tick(t, at)
	if k.uneven != "" && k.unevenAt == 0 {
		k.unevenAt = at
	}
	switch {
	case k.uneven != "" && !k.tolerant:
		return 0, k.refusal(k.fault())
	case k.joined:
		return 0, nil
	}
	return gap, nil
}

// fault says where and why the times are not even.
func (k *timekeeper) fault() string {
	return fmt.Sprintf("by %s %d, %s", k.place, k.unevenAt, k.uneven)
}

func (k *timekeeper) refusal(why string) error {
	advice := "give --rate to take the rows as evenly spaced"
	if k.place == "line" {
		advice += ", or --time-column if they are not the times"
	}
	return fmt.Errorf("the times are not even: %s; resample it, or %s", why, advice)
}

// report warns of what check found.
func (k *timekeeper) report(w *warnings) {
	switch {
	case k.ticks < 2:
	case k.ambiguous:
		w.add("the dates could be day first or month first, so they give no rate; write them as 2024-01-31, or give the rate")
	case k.bursty:
		w.add("the times come in bursts, as when a host stamps what it receives, so they give no rate; their mean step is %.6g", k.step)
	case k.uneven != "":
		w.add("the times are not even: %s", k.fault())
	case k.step == 0:
		w.add("the times do not increase, so they give no rate; the samples are read in the order written")
	case k.missing > 0:
		w.add("the times show missing rows (rows: %d, gaps: %d), first before %s %d", k.missing, k.gaps.count, k.place, k.gaps.first)
	case k.owed > 0:
		w.add("rows that repeat a time or come early: %d, the first at %s %d", k.owed, k.place, k.early.first)
	}
}
