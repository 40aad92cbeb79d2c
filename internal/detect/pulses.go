package detect

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// pulseCrest is the power of a pulse over that of its block: five sigmas of noise.
	pulseCrest = 25
	// pulseShare is the least power of a pulse, as a share of the strongest recent one.
	pulseShare = 0.25
	// pulseDecay is the factor on that strongest power in each block, so that a spike is forgotten.
	pulseDecay = 0.75
	// pulseWidth is the most samples in one pulse.
	pulseWidth = 16
	// pulseMemory is the number of pulses that are compared.
	pulseMemory = 32
	// shortestPeriod is the shortest that is looked for. The guard's own test finds shorter ones.
	shortestPeriod = 64
	// leastEchoes is the fewest pulses that must follow others by the same period.
	leastEchoes = 3
	// echoShare is the share of the pulses that must do so, at the same size. Impacts whose times wander by a sample have 0.55.
	echoShare = 0.72
	// pulseRest is the number of blocks that are skipped after pulseMemory pulses. It doubles while they have no period, up to longestRest.
	pulseRest, longestRest = 32, 512
)

// A pulse is the start and the largest size of some samples that stand far out of their block.
type pulse struct {
	at   int64
	size float64
}

// A pulseTrain tests whether pulses come with a fixed period, however long that is. A filter
// makes such pulses of the edges of a sawtooth or a square wave. The impacts of a
// machine differ from them, as their times wander by more than a sample.
type pulseTrain struct {
	pulses  [pulseMemory]pulse
	count   int
	lastAt  int64   // the place of the latest pulse
	top     float64 // the power of the strongest recent pulse
	rest    int     // blocks in the last rest
	resting int     // blocks that are still to be skipped
	period  int64   // of the pulses, or 0 if they have none
}

// watchPulses takes a block that starts at a place in the stream.
func watchPulses[T vec.Sample](t *pulseTrain, y []T, from int64) {
	if t.resting > 0 {
		t.resting--
		return
	}
	_, energy, peak := vec.Moments(y)
	// A filter that has yet to find its gain gives spikes, which must not hide the pulses that follow.
	t.top = vec.Clamp(peak, pulseDecay*t.top, max(t.top/pulseShare, blockLen/2))
	least := max(pulseCrest*energy/blockLen, pulseShare*t.top)
	if peak <= least {
		t.forgetAt(from)
		return
	}
	for n, v := range y {
		if power := vec.Power(vec.Complex(v)); power > least {
			t.add(pulse{from + int64(n), math.Sqrt(power)})
		}
	}
	if t.count == pulseMemory {
		t.period = periodOf(t.pulses[:])
		t.rest = min(2*t.rest, longestRest)
		if t.period > 0 || t.rest == 0 {
			t.rest = pulseRest
		}
		t.count, t.resting = 0, t.rest
		return
	}
	// A period stands until the new pulses span enough time to show it again.
	if t.lastAt-t.pulses[0].at >= (leastEchoes+1)*t.period {
		t.period = periodOf(t.pulses[:t.count])
	}
}

// forgetAt forgets a train that has been silent, at a place in the stream, for as long as its pulses span, beyond a rest.
func (t *pulseTrain) forgetAt(now int64) {
	if t.period > 0 && now-t.lastAt > t.lastAt-t.pulses[0].at+pulseRest*blockLen {
		t.period, t.count = 0, 0
	}
}

// add takes a large sample, which begins a pulse unless it is part of the last one.
func (t *pulseTrain) add(p pulse) {
	t.lastAt = p.at
	switch last := &t.pulses[max(t.count-1, 0)]; {
	case t.count > 0 && p.at-last.at < pulseWidth:
		last.size = max(last.size, p.size)
	case t.count < pulseMemory:
		t.pulses[t.count] = p
		t.count++
	}
}

// periodOf returns the period of some pulses, or 0. It tries the time from each pulse to the
// last two. The last alone may be the edge at which the stream ends.
func periodOf(pulses []pulse) int64 {
	for _, last := range pulses[max(len(pulses)-2, 0):] {
		for _, p := range pulses {
			if period := last.at - p.at; period > shortestPeriod && (echoes(pulses, period) || echoes(pulses, period-1)) {
				return period
			}
		}
	}
	return 0
}

// echoes reports whether pulses are like those before them, by a period or one sample more.
func echoes(pulses []pulse, period int64) bool {
	first, last := pulses[0].at, pulses[len(pulses)-1].at
	if last-first < leastEchoes*period {
		return false
	}
	var likeness float64
	var compared, matched int
	for i, p := range pulses {
		if p.at-period < first {
			continue
		}
		compared++
		for _, q := range pulses[:i] {
			if off := p.at - period - q.at; off == 0 || off == 1 {
				likeness += min(p.size/q.size, q.size/p.size)
				matched++
			}
		}
	}
	return matched >= leastEchoes && likeness > echoShare*float64(compared)
}
