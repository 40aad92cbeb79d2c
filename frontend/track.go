package frontend

import (
	"math"
	"sort"

	"github.com/deconv/deconv/internal/dsp"
)

// A knot is a corner of a track.
type knot struct {
	at, frequency float64
	phase         float64 // in turns, from the frequency's integral
}

// A track is a carrier's frequency through a recording, as straight segments.
// It is level before the first knot and after the last.
type track struct {
	knots []knot
	until float64 // when the last closed segment's carrier was last seen
	slope float64 // of that segment, in cycles a frame for each frame

	// The least-squares line through the fixes since the last knot, from the first of them.
	first, last     fix
	n, t, f, tt, tf float64
	coarse          fix // a survey's, which counts only if no better one comes near it
}

// add takes a fix. Those of a survey may be later than the next of the follower.
func (k *track) add(x fix, fine bool) {
	if pending := k.coarse; pending.tolerance > 0 {
		k.coarse = (fix{})
		if !fine {
			k.extend(pending)
		}
	}
	if fine {
		k.extend(x)
	} else {
		k.coarse = x
	}
}

// extend adds a fix to the open segment if it lies on it, and otherwise starts another.
func (k *track) extend(x fix) {
	if k.n > 0 && x.at <= k.last.at {
		return
	}
	tolerance := max(x.tolerance, k.last.tolerance)
	if k.n > 0 && math.Abs(x.frequency-k.fitted(x.at)) > tolerance*(1+max(3-k.n, 0)) && len(k.knots) < maxKnots {
		k.close()
	}
	if k.n == 0 {
		k.first = x
	}
	t, f := x.at-k.first.at, x.frequency-k.first.frequency
	k.last, k.n, k.t, k.f, k.tt, k.tf = x, k.n+1, k.t+t, k.f+f, k.tt+t*t, k.tf+t*f
}

// fitted returns the open segment's frequency at a time.
func (k *track) fitted(at float64) float64 {
	slope := 0.0
	if k.n > 1 {
		slope = (k.n*k.tf - k.t*k.f) / (k.n*k.tt - k.t*k.t)
	}
	return k.first.frequency + k.f/k.n + slope*(at-k.first.at-k.t/k.n)
}

// close turns the open segment into knots.
func (k *track) close() {
	from, to := knot{at: k.first.at, frequency: k.fitted(k.first.at)}, knot{at: k.last.at, frequency: k.fitted(k.last.at)}
	if math.Abs(to.frequency-from.frequency) < k.last.tolerance {
		from.frequency = k.first.frequency + k.f/k.n
		to.frequency = from.frequency
	}
	k.join(from)
	if to.at > k.knots[len(k.knots)-1].at {
		k.knots = append(k.knots, to)
	}
	k.slope = (to.frequency - from.frequency) / max(to.at-from.at, 1)
	k.until, k.n, k.t, k.f, k.tt, k.tf = k.last.until, 0, 0, 0, 0, 0
}

// join leads the track to the start of a segment.
func (k *track) join(from knot) {
	if n := len(k.knots); n > 0 {
		end := &k.knots[n-1]
		apart := math.Abs(from.frequency-end.frequency) / k.first.tolerance
		offCourse := math.Abs(from.frequency-end.frequency-k.slope*(from.at-end.at)) / k.first.tolerance
		switch {
		case apart < 2: // They nearly meet, and a short steep ramp would be a step.
			end.frequency = (end.frequency + from.frequency) / 2
			return
		case min(apart, offCourse) > minJump && end.at < k.until && k.until+1 < from.at: // It began once the other had ended, though it was found later.
			k.knots = append(k.knots, knot{at: k.until, frequency: end.frequency}, knot{at: k.until + 1, frequency: from.frequency})
		}
	}
	k.knots = append(k.knots, from)
}

// finish completes the track, and returns the range of its frequencies. The track stays at
// the usual frequency if it has no fixes. If it prefers that frequency, it also stays there
// if the fixes are all near: within their tolerance, or rest.
func (k *track) finish(usual, rest float64, prefers bool) (drift Band) {
	k.add(fix{}, false)
	if k.n > 0 {
		k.close()
	}
	drift = Band{math.Inf(1), math.Inf(-1)}
	for _, p := range k.knots {
		drift = Band{min(drift.Low, p.frequency), max(drift.High, p.frequency)}
	}
	if len(k.knots) == 0 || prefers && max(usual-drift.Low, drift.High-usual) <= max(k.last.tolerance, rest) {
		k.knots, drift = []knot{{frequency: usual}}, Band{usual, usual}
	}
	for i := range k.knots[1:] {
		a, b := k.knots[i], &k.knots[i+1]
		b.phase = dsp.Wrap(a.phase + (a.frequency+b.frequency)/2*(b.at-a.at))
	}
	return drift
}

// at returns the oscillator's phase and frequency at a frame.
func (k *track) at(frame float64) (phase, frequency float64) {
	i := sort.Search(len(k.knots), func(i int) bool { return k.knots[i].at > frame })
	a := k.knots[max(i-1, 0)]
	frequency = a.frequency
	if i > 0 && i < len(k.knots) {
		b := k.knots[i]
		frequency += (b.frequency - a.frequency) * (frame - a.at) / (b.at - a.at)
	}
	return a.phase + (a.frequency+frequency)/2*(frame-a.at), frequency
}
