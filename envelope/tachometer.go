package envelope

import (
	"cmp"
	"math"
)

// A Tachometer describes a channel that gives the shaft's speed. A segment in
// which it swings regularly between two levels is read as pulses, and any other as
// a speed. The zero value suits one pulse a turn, or a speed in revolutions a minute.
type Tachometer struct {
	Pulses int     // in a turn; 0 means 1
	Scale  float64 // revolutions a minute for each unit of a speed; 0 means 1
}

// turns sets dst to the turns of the shaft in a segment of the tachometer's channel,
// which lasts some minutes. They are 0 if it is neither pulses nor a speed.
func (t Tachometer) turns(dst *angle, x []float32, minutes float64) {
	e := extentOf(x)
	pulses := pulseCounter{dst: dst, perKnot: float64(len(x)) / knots}
	edges := pulses.count(x, e)
	// Noise or ripple on a speed has edges too, but is small beside the speed itself.
	isSmall := e.halfRange() < pulseSwing*math.Abs(e.mean)
	isRegular := edges >= leastTurns && float64(pulses.irregular) <= irregularPulses*float64(edges)
	switch {
	case isRegular && (!isSmall || t.Pulses != 0) && t.Scale == 0:
		dst.scale(1 / float64(cmp.Or(t.Pulses, 1)))
	case t.Pulses == 0 && (isSmall || edges < leastTurns):
		integrate(dst, x, e.mean)
		dst.scale(cmp.Or(t.Scale, 1) * minutes / float64(len(x)))
	default:
		*dst = angle{}
	}
}

// integrate sets dst to the running sum of a speed, whichever way the shaft
// turns. A sample that is not finite repeats the one before, or else the mean.
func integrate(dst *angle, speed []float32, mean float64) {
	sum, held, at := 0.0, math.Abs(mean), 0
	for knot := range dst {
		end := float64(knot) * float64(len(speed)) / knots
		for ; at < int(end); at++ {
			if v := speed[at]; v*0 == 0 {
				held = math.Abs(float64(v))
			}
			sum += held
		}
		dst[knot] = sum + held*(end-float64(at))
	}
}

// A pulseCounter sets an angle to the number of pulses before each knot, with its fraction.
type pulseCounter struct {
	dst     *angle
	perKnot float64 // samples
	knot    int     // the next to set

	edges     int
	irregular int     // edges that came far from when they were due
	last      float64 // the time of the latest edge, in samples
	pulses    float64 // up to that edge, with those that were missed
	period    float64 // of the pulses just before it
}

// count finds the rising edges of x, and returns their number. An edge is timed
// at the middle of the extent, and counts if x has been in its lowest third since the last.
func (c *pulseCounter) count(x []float32, e extent) int {
	middle := float32(float64(e.low) + e.halfRange())
	low := float32(float64(e.low) + e.halfRange()*2/3)
	armed := false
	for i, v := range x {
		switch {
		case v < low:
			armed = true
		case armed && v > middle:
			armed = false
			if back := float64(v-middle) / float64(v-x[i-1]); back >= 0 && back <= 1 { // It is not after a gap.
				c.edge(float64(i) - back)
			}
		}
	}
	if c.period > 0 {
		c.fill(math.Inf(1), 1/c.period, 0)
	}
	first := c.dst[0]
	for i := range c.dst {
		c.dst[i] -= first
	}
	return c.edges
}

// edge takes the time of an edge, and sets the knots before it. They lie on a
// parabola through the last three edges, as at a constant acceleration.
func (c *pulseCounter) edge(at float64) {
	c.edges++
	if c.edges == 1 {
		c.last = at
		return
	}
	interval, pulses, curvature := at-c.last, 1.0, 0.0
	if c.period > 0 {
		due := interval / c.period
		// Edges are timed to a sample, which is much of a fine encoder's period.
		if math.Abs(due-1) <= pulseJitter+1/c.period {
			curvature = (1/interval - 1/c.period) / (interval + c.period)
		} else {
			c.irregular++
			pulses = math.Round(due)
			if pulses == 0 && c.edges > leastTurns {
				return // It is a glitch between two pulses.
			}
			pulses = max(pulses, 1)
		}
	}
	c.fill(at, pulses/interval-curvature*interval, curvature)
	c.last, c.period = at, interval/pulses
	c.pulses += pulses
}

// fill sets the knots before a time, from the slope and curvature of the count at the latest edge.
func (c *pulseCounter) fill(until, slope, curvature float64) {
	for ; c.knot <= knots && float64(c.knot)*c.perKnot < until; c.knot++ {
		since := float64(c.knot)*c.perKnot - c.last
		c.dst[c.knot] = c.pulses + since*(slope+curvature*since)
	}
}
