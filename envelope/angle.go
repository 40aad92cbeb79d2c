package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// knots is the number of equal times into which an [angle] divides a segment.
const knots = 512

// An angle is how far the shaft has turned at each knot of a segment. It never
// falls. A shaft at the speed of the average's spectra goes from 0 to 1, so the
// last value is the segment's mean speed.
type angle [knots + 1]float64

// steady is the angle of a shaft at the speed of the average's spectra.
var steady = func() (a angle) {
	for i := range a {
		a[i] = float64(i) / knots
	}
	return a
}()

func (a *angle) scale(by float64) {
	for i := range a {
		a[i] *= by
	}
}

// extremes returns the lowest and the highest speed. It leaves out the ends of
// the segment, which the taper hides.
func (a *angle) extremes() (slowest, fastest float64) {
	const span = knots / 16
	slowest = math.Inf(1)
	for i := span; i+span <= knots-span; i += span / 2 {
		speed := (a[i+span] - a[i]) * knots / span
		slowest, fastest = min(slowest, speed), max(fastest, speed)
	}
	return min(slowest, a[knots]), max(fastest, a[knots])
}

// interpolate returns x at a place between its samples, or its nearer end.
func interpolate(x []float64, at float64) float64 {
	at = vec.Clamp(at, 0, float64(len(x)-1))
	i := int(at)
	return x[i] + (at-float64(i))*(x[min(i+1, len(x)-1)]-x[i])
}

// A clock reads an angle backwards: it gives the time at which the shaft reaches each angle, in turn.
type clock struct {
	angle *angle
	knot  int
}

// at returns the time of an angle, as a share of the segment. The angles must not fall from call to call.
func (c *clock) at(angle float64) float64 {
	a := c.angle
	if angle >= a[knots] {
		return 1
	}
	for a[c.knot+1] <= angle {
		c.knot++
	}
	return (float64(c.knot) + (angle-a[c.knot])/(a[c.knot+1]-a[c.knot])) / knots
}
