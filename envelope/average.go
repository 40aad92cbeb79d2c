package envelope

import "gonum.org/v1/gonum/floats"

// The rows of an average. Each is a power spectrum against the shaft's angle.
const (
	plainRow     = iota // of the envelope as it came in, in the input's units
	tonesRow            // of the vibration itself, in shares of its power
	firstViewRow        // of the squared envelope in the first view; the other views follow
)

// An average is a weighted sum of the spectra of segments.
//
// All are resampled to one speed, so that their lines coincide. The speeds here
// are in multiples of that one.
type average struct {
	power []float64 // row after row
	start int64     // the first sample of the first segment

	weight    float64 // the sum of the weights
	squares   float64 // the sum of their squares
	clipped   float64 // the weight of the segments that were clipped
	speedless float64 // the weight of those left out, as the tachometer gave no speed

	speed            float64 // the weighted sum of the segments' mean speeds
	slowest, fastest float64
}

func (a *average) meanSpeed() float64 { return a.speed / a.weight }

func (a *average) reset() {
	clear(a.power)
	*a = average{power: a.power}
}

// scale forgets all but a share of the average. The extreme speeds move towards the mean.
func (a *average) scale(by float64) {
	if a.weight > 0 {
		mean := a.meanSpeed()
		a.slowest = mean + by*(a.slowest-mean)
		a.fastest = mean + by*(a.fastest-mean)
	}
	floats.Scale(by, a.power)
	a.weight *= by
	a.squares *= by * by
	a.clipped *= by
	a.speedless *= by
	a.speed *= by
}

// add adds b, whose power may be nil.
func (a *average) add(b *average) {
	floats.Add(a.power[:len(b.power)], b.power)
	switch {
	case a.weight == 0:
		a.slowest, a.fastest = b.slowest, b.fastest
	case b.weight > 0:
		a.slowest, a.fastest = min(a.slowest, b.slowest), max(a.fastest, b.fastest)
	}
	a.weight += b.weight
	a.squares += b.squares
	a.clipped += b.clipped
	a.speedless += b.speedless
	a.speed += b.speed
}
