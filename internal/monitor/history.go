//go:build !nohttp

package monitor

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deconv/deconv/internal/report"
)

const (
	// historyStep is quick enough to follow a hand that moves a probe.
	historyStep = 500 * time.Millisecond
	// historyLen steps make five minutes.
	historyLen = 600
	// leastSpan, in steps, is the shortest time that a trend's axis shows.
	leastSpan = 60
)

// A history holds the last minutes of each gauge that has a trend.
type history struct {
	mu     sync.Mutex
	tracks []*track
	totals map[string]float64 // each counter at the last step
}

type track struct {
	Trend
	name, line string
	values     []float64
}

func (g Gauge) isCounter() bool { return strings.HasSuffix(g.Name, "_total") }

func (h *history) add(gauges []Gauge) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.tracks {
		t.values = append(t.values[max(len(t.values)+1-historyLen, 0):], math.NaN())
	}
	for _, g := range gauges {
		if g.Trend.Title == "" {
			continue
		}
		i := slices.IndexFunc(h.tracks, func(t *track) bool { return t.name == g.Name && t.line == g.Line })
		if i < 0 {
			i, h.tracks = len(h.tracks), append(h.tracks, &track{Trend: g.Trend, name: g.Name, line: g.Line, values: []float64{0}})
		}
		t, value := h.tracks[i], g.Value
		if g.isCounter() {
			value -= h.totals[g.Name]
		}
		if per := slices.IndexFunc(gauges, func(other Gauge) bool { return other.Name == t.Per }); t.Per != "" && per >= 0 {
			value = min(100*value/(gauges[per].Value-h.totals[t.Per]), 100) // which is NaN if neither has grown
		}
		t.values[len(t.values)-1] = value
	}
	if h.totals == nil {
		h.totals = map[string]float64{}
	}
	for _, g := range gauges {
		h.totals[g.Name] = g.Value
	}
}

func (h *history) figures() (figures []report.Figure) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.tracks {
		steps := (len(t.values) + leastSpan - 1) / leastSpan * leastSpan
		figures = append(figures, report.Trend(t.Title, t.Unit, t.values, historyStep.Seconds(), float64(steps)*historyStep.Seconds(), t.Low, t.High))
	}
	return figures
}
