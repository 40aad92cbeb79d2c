package cli

import (
	"fmt"
	"strings"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
)

// pageRefresh is the input, in seconds, after which the page takes a new reading
// when there is no --every. One costs as much as a segment's work.
const pageRefresh = 1

// display shows the diagnosis, and the input beside it.
func (c *envelopeCommand) display(page *httpFlag) display {
	input := page.inputFigures(c.in)
	return display{read: c.pageReading, figures: func() func() []report.Figure {
		var spectrum []report.Figure
		if c.last.figures != nil {
			spectrum = c.last.figures()
		}
		rest := input()
		return func() []report.Figure { return append(spectrum, rest()...) }
	}}
}

// pageReading shows what --every last printed, so that the two raise the same alarms.
func (c *envelopeCommand) pageReading() (any, monitor.Reading) {
	if !c.running() && float64(c.Samples()-c.readAt) >= pageRefresh*c.in.Format().Rate {
		c.at = c.Samples()
		_, _ = c.peek(c.read) // It keeps its error.
	}
	switch maybe, surely := c.pending(c.lastErr); {
	case maybe && !surely:
		return nil, monitor.Reading{Headline: "No signal", Tone: monitor.Bad, Verdict: oneLine(c.explain(c.lastErr)) + "."}
	case c.last.summary == nil:
		return nil, monitor.Reading{Headline: "Waiting", Tone: monitor.Neutral, Verdict: "There is no reading yet."}
	}

	r, words := c.latest, strings.Split(c.last.words, "\n")
	page := monitor.Reading{Headline: "Envelope", Tone: monitor.Neutral, Verdict: printable(words[0]), Notes: words[1:3]}
	switch {
	case r.Verdict == envelope.Fault:
		page.Headline, page.Tone = "Fault", monitor.Bad
	case r.Verdict == envelope.WrongSpeed:
		page.Headline = "Wrong speed"
	case r.Verdict != envelope.Clear:
		page.Headline = "Impacts"
	case len(r.Lines) > 0:
		page.Headline, page.Tone = "No fault", monitor.Good
	}
	page.Gauges = machineGauges(r)
	for _, m := range r.Lines {
		page.Gauges = append(page.Gauges, lineGauges(m, r)...)
	}
	return c.last.summary, page
}

func machineGauges(r envelope.Reading) []monitor.Gauge {
	alarm := 1.0
	if r.Verdict == envelope.Clear {
		alarm = 0
	}
	gauges := []monitor.Gauge{
		{Name: "machine_alarm", Help: "0 if the verdict is clear, else 1.", Value: alarm},
		{
			Name: "threshold_decibels", Help: "The height that a line needs.", Value: r.Threshold,
			Label: "Threshold", Text: fmt.Sprintf("%.1f dB", r.Threshold),
		},
		{
			Name: "vibration_rms", Help: "The vibration's RMS about its mean, in the input's units.", Value: r.Level.RMS,
			Label: "RMS", Text: fmt.Sprintf("%.3g", r.Level.RMS), Trend: monitor.Trend{Title: "RMS"},
		},
		{
			Name: "vibration_crest_factor", Help: "The vibration's peak over its RMS.", Value: r.Level.Crest,
			Label: "Crest factor", Text: fmt.Sprintf("%.1f", r.Level.Crest),
		},
		{
			Name: "vibration_kurtosis", Help: "The vibration's kurtosis, which is 3 for Gaussian noise.", Value: r.Level.Kurtosis,
			Label: "Kurtosis", Text: fmt.Sprintf("%.1f", r.Level.Kurtosis), Trend: monitor.Trend{Title: "Kurtosis", High: 3},
		},
	}
	if r.Speed.RPM != 0 && r.Speed.Source != envelope.AsStated {
		gauges = append(gauges, monitor.Gauge{
			Name: "shaft_rpm", Help: "The shaft's mean speed, as it was found.", Value: r.Speed.RPM,
			Label: "Speed", Text: fmt.Sprintf("%.0f rpm", r.Speed.RPM),
		})
	}
	return gauges
}

func lineGauges(m envelope.Measurement, r envelope.Reading) []monitor.Gauge {
	name, found := printable(m.Name), 0.0
	if m.Name == r.Found {
		found = 1
	}
	return []monitor.Gauge{
		{
			Name: "line_height_decibels", Line: m.Name, Help: "A line's height over the floor of the envelope spectrum.", Value: m.Height,
			Label: name, Text: fmt.Sprintf("%.1f dB", m.Height), Large: found == 1,
			Trend: monitor.Trend{Title: "Height of " + name, Unit: "dB", High: r.Threshold},
		},
		{Name: "line_amplitude", Line: m.Name, Help: "A line's amplitude in the envelope, in the input's units.", Value: m.Amplitude},
		{Name: "line_hertz", Line: m.Name, Help: "A line's measured frequency.", Value: m.Measured},
		{Name: "line_found", Line: m.Name, Help: "1 if this line is the fault that was found, else 0.", Value: found},
	}
}
