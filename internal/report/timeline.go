package report

import (
	"fmt"
	"strings"

	"github.com/deconv/deconv/equalizer"
)

const (
	timelineSlots = 512
	mostEvents    = 8 // that are listed; the rest are counted
)

// A timeline is the status over a whole run, in a fixed number of slots. When
// they run out, they merge in pairs.
type timeline struct {
	slotLen int64 // inputs
	slots   [timelineSlots]slot
	events  [mostEvents]event
	nEvents int64
	last    equalizer.Status
}

// A slot sums the readings that fell in it.
type slot struct{ readings, locked, entropy float64 }

type event struct {
	at   int64 // inputs
	what string
}

// add takes a reading after so many inputs.
func (t *timeline) add(at int64, status equalizer.Status) {
	for at > timelineSlots*t.slotLen {
		for i := range timelineSlots / 2 {
			a, b := t.slots[2*i], t.slots[2*i+1]
			t.slots[i] = slot{a.readings + b.readings, a.locked + b.locked, a.entropy + b.entropy}
		}
		clear(t.slots[timelineSlots/2:])
		t.slotLen *= 2
	}
	s := &t.slots[max(at-1, 0)/t.slotLen]
	s.readings++
	s.entropy += status.Entropy
	if status.Locked() {
		s.locked++
	}
	switch {
	case status.Realignments > t.last.Realignments:
		t.note(at, "locked with a new delay or polarity")
	case status.Locked() && !t.last.Locked():
		t.note(at, "locked")
	case !status.Locked() && t.last.Locked():
		t.note(at, "lost the lock")
	}
	t.last = status
}

func (t *timeline) note(at int64, what string) {
	if t.nEvents < mostEvents {
		t.events[t.nEvents] = event{at, what}
	}
	t.nEvents++
}

// figure plots the entropy of a run of so many inputs, shaded where it was locked.
func (t *timeline) figure(total int64, rate float64) Figure {
	x, sample := timeAxis("time", rate)
	f := Figure{Title: "Entropy", x: x.over(0, float64(total)*sample, 0), y: axis{name: "entropy", unit: "nats"}}
	curve, low, high := series{colour: afterColour}, -0.1, 0.0
	for i, s := range t.slots {
		if s.readings == 0 {
			continue
		}
		p := point{float64(min(int64(i+1)*t.slotLen, total)) * sample, s.entropy / s.readings}
		from := 0.0
		if n := len(curve.points); n > 0 {
			from = curve.points[n-1].x
		}
		switch n := len(f.bands); {
		case 2*s.locked < s.readings:
		case n > 0 && f.bands[n-1].to == from:
			f.bands[n-1].to = p.x
		default:
			f.bands = append(f.bands, band{from, p.x})
		}
		curve.points, low, high = append(curve.points, p), min(low, p.y), max(high, p.y)
	}
	if len(curve.points) < 8 {
		curve.mark = dots
	}
	if len(f.bands) > 0 {
		f.remark = "green: locked"
	}
	f.series, f.y = []series{curve}, f.y.over(low, high, 0.05)
	return f
}

// words lists the lock events.
func (t *timeline) words(rate float64) string {
	if t.nEvents == 0 {
		return "The equalizer never locked."
	}
	x, sample := timeAxis("", rate)
	var list []string
	for _, e := range t.events[:min(t.nEvents, mostEvents)] {
		list = append(list, e.what+" after "+x.words(float64(e.at)*sample))
	}
	if more := t.nEvents - mostEvents; more > 0 {
		list = append(list, fmt.Sprintf("and changed %d more times", more))
	}
	return "The equalizer " + strings.Join(list, ", ") + "."
}
