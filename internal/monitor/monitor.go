// Package monitor shows a running command over HTTP: a live page at /, its JSON
// summary at /status, and Prometheus metrics at /metrics. It only reads.
//
// A command describes itself as a [Subject]. However many clients there are, the
// subject is asked a few times a second at most, and never by two at once. The
// build tag nohttp leaves the server out, and then [Available] is false.
package monitor

import (
	"encoding/json"
	"io"

	"github.com/deconv/deconv/internal/report"
)

// A Subject is what a server shows. Only Read is needed.
type Subject struct {
	// These are shown as text, whatever they hold.
	Command, Input, Channel, Version string

	// Read returns the present state.
	Read func() Reading
	// Figures returns the present plots. It is called only while a page is open.
	Figures func() []report.Figure
	// SaveFilter writes the present filter.
	SaveFilter func(io.Writer) error
}

// A Reading is a subject's state at one moment.
type Reading struct {
	Summary  json.RawMessage // for /status
	Headline string          // a word or two, in large type
	Tone     Tone
	Verdict  string   // a sentence
	Notes    []string // more of them
	Gauges   []Gauge
	// Ended says that the input has ended, so that this reading is the last.
	Ended bool
}

// A Tone chooses the colour of a headline.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Good    Tone = "good"
	Bad     Tone = "bad"
)

// A Gauge is one figure of a reading.
type Gauge struct {
	// Name, if not empty, follows "deconv_" in /metrics. A counter's ends in _total.
	Name, Help string
	// Line, if not empty, is the metric's label "line". It tells gauges of one name apart.
	Line string
	// Value is NaN while it is unknown, and then left out of /metrics.
	Value float64
	// Idle says what becomes of it while no samples flow.
	Idle Idle

	// Label, if not empty, puts it on the page, as Text.
	Label, Text string
	// Large puts it beside the headline.
	Large bool
	// Trend, if it has a title, plots the last minutes of it.
	Trend Trend
}

// An Idle says what a gauge is worth while no samples flow.
type Idle int

// The ways to be idle.
const (
	StillTrue Idle = iota // as a count is
	Unknown               // as the quality of the present signal is
	Zero                  // as a lock is
)

// A Trend says how to plot a gauge over time. A counter's shows each step's increase.
type Trend struct {
	Title, Unit string
	Low, High   float64 // the least range to show
	// Per, if not empty, names another counter. The plot is then the percentage
	// that this one's increase is of that one's.
	Per string
}
