package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
)

// display shows the spectrum so far, and the input beside it.
func (c *spectrumCommand) display(page *httpFlag) display {
	input := page.inputFigures(c.in)
	return display{read: c.pageReading, figures: func() func() []report.Figure {
		var spectra []report.Figure
		if now, err := c.peek(c.read); err == nil {
			spectra = now.figures()
			spectra[0].Title = "Generalized spectrum"
		}
		rest := input()
		return func() []report.Figure { return append(spectra, rest()...) }
	}}
}

func (c *spectrumCommand) pageReading() (any, monitor.Reading) {
	now, err := c.peek(c.read)
	summary, ok := now.summary.(spectrumSummary)
	if !ok {
		return nil, monitor.Reading{Headline: "Waiting", Tone: monitor.Neutral, Verdict: oneLine(c.analysis.explain(err)) + "."}
	}
	frequency := monitor.Gauge{
		Name: "peak_hertz", Help: "The frequency of the largest peak, in cycles a sample if the input has no rate.",
		Value: math.NaN(), Label: "Peak", Text: unknownText, Large: true,
	}
	height := monitor.Gauge{
		Name: "peak_ratio", Help: "The largest peak over the spectrum's mean.",
		Value: math.NaN(), Label: "Peak over the mean", Text: unknownText, Trend: monitor.Trend{Title: "Peak over the mean", High: 2},
	}
	if len(summary.Peaks) > 0 {
		top := summary.Peaks[0]
		frequency.Value, frequency.Text = top.Frequency, withUnit(top.Frequency, "Hz")
		if summary.Rate == 0 {
			frequency.Text = fmt.Sprintf("%.4g", top.Frequency)
		}
		height.Value, height.Text = top.OverMean, fmt.Sprintf("%.1f", top.OverMean)
	}
	analysed, peaks, _ := strings.Cut(now.words, "\n")
	return summary, monitor.Reading{Headline: "Spectrum", Tone: monitor.Good, Verdict: peaks, Notes: []string{analysed}, Gauges: []monitor.Gauge{frequency, height}}
}
