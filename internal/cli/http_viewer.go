package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
)

// blockedAfter is how long a command may stay away from its input before the page says so.
const blockedAfter = time.Second

// A viewer takes a display's snapshots, and keeps the last for when it can have no other.
type viewer struct {
	display
	in     *input
	source *sharedSource

	seen    time.Time
	reading monitor.Reading
	plot    func() []report.Figure
}

func (v *viewer) read() monitor.Reading {
	var silence time.Duration
	fresh := v.source.look(func() {
		var summary any
		summary, v.reading = v.display.read()
		v.seen, v.reading.Ended, silence = time.Now(), v.source.ended, v.source.silence()
		if summary != nil {
			v.reading.Summary, _ = json.Marshal(summary) // Without one, /status says so.
		}
	})
	r, timing := v.reading, v.in.timing(v.source.frames.Load())
	if v.in.capture == nil { // which would time its own stalls
		timing.Stalled = silence.Seconds()
	}
	r.Gauges = slices.Concat(r.Gauges, v.in.gauges(timing))

	idle := true
	switch away := time.Since(v.seen); {
	case away > blockedAfter:
		setIdle(&r, "Blocked", fmt.Sprintf("No samples have been taken from the input for %.0f s; check whatever reads the output.", away.Seconds()))
	case timing.Stalled > 0 && !r.Ended:
		setIdle(&r, "Stalled", fmt.Sprintf("The input has given nothing for %.0f s.", timing.Stalled))
	default:
		idle = false
	}
	if idle || !fresh || r.Summary == nil {
		r.Summary = withTiming(r.Summary, timing, idle)
	}
	return r
}

// setIdle makes a reading that of a command through which no samples flow.
func setIdle(r *monitor.Reading, headline, verdict string) {
	r.Headline, r.Tone, r.Verdict, r.Notes = headline, monitor.Bad, verdict, nil
	for i := range r.Gauges {
		switch g := &r.Gauges[i]; g.Idle {
		case monitor.Unknown:
			g.Value, g.Text = math.NaN(), unknownText
		case monitor.Zero:
			g.Value = 0
		}
	}
}

// withTiming returns a summary, which may be nil, with the timing keys as they are
// now. Nothing is locked while it is idle.
func withTiming(summary json.RawMessage, timing timingSummary, idle bool) json.RawMessage {
	keys := map[string]json.RawMessage{}
	now, _ := json.Marshal(timing)
	_ = json.Unmarshal(summary, &keys)
	_ = json.Unmarshal(now, &keys)
	if _, ok := keys["locked"]; ok && idle {
		keys["locked"] = json.RawMessage("false")
	}
	summary, _ = json.Marshal(keys)
	return summary
}

func (v *viewer) figures() []report.Figure {
	v.source.look(func() { v.plot = v.display.figures() })
	if v.plot == nil {
		return nil
	}
	return v.plot()
}

func (v *viewer) saveFilter(w io.Writer) error {
	var save func(io.Writer) error
	v.source.look(func() { save = v.filter() })
	if save == nil {
		return errors.New("there is no filter at the moment")
	}
	return save(w)
}
