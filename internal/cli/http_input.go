package cli

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
)

const (
	// shownFrames of an input give a spectrum of 128 lags that is smooth to 1 dB.
	shownFrames = 8192
	// shownChannels fill a desktop's screen.
	shownChannels = 4
)

// counter returns a gauge that counts up, which the page shows if it has a label.
func counter[T int | int64](name, help, label string, n T) monitor.Gauge {
	return monitor.Gauge{Name: name + "_total", Help: help, Value: float64(n), Label: label, Text: grouped(n)}
}

// grouped returns a number with commas.
func grouped[T int | int64](n T) string {
	digits, _, _ := strings.Cut(count(n, ""), " ")
	return digits
}

func percentage(name, help, label string, share float64) monitor.Gauge {
	return monitor.Gauge{Name: name + "_ratio", Help: help, Value: share, Label: label, Text: fmt.Sprintf("%.0f %%", 100*share)}
}

// unknownText stands on the page for a value that is not known.
const unknownText = "–"

// gauges tell how the input arrives.
func (in *input) gauges(t timingSummary) []monitor.Gauge {
	samples := counter("samples", "Samples taken from the input.", "Samples", t.Samples)
	lost := counter("lost_samples", "Samples that were due but never delivered.", "Lost", t.Lost)
	lost.Trend = monitor.Trend{Title: "Lost samples", Unit: "samples", High: 1}
	if in.capture == nil {
		return []monitor.Gauge{samples, lost}
	}
	rate := monitor.Gauge{Name: "measured_rate_hertz", Help: "The sample rate by the host's clock.", Value: math.NaN(), Label: "Measured rate", Text: unknownText}
	if t.MeasuredRate > 0 {
		rate.Value, rate.Text = t.MeasuredRate, withUnit(t.MeasuredRate, "Hz")
	}
	return []monitor.Gauge{
		samples, lost, rate,
		percentage("queue", "The share of the capture's queue that waits to be read.", "Queue", in.capture.Stats().Backlog),
		percentage("load", "The share of the time that is spent on the samples.", "Load", in.load.share(time.Now())),
		counter("late_samples", "Samples taken after the next was due.", "", t.Late),
		counter("clipped_samples", "Samples at either end of the converter's range.", "", t.InputClipped),
		counter("bus_errors", "Failed transfers from the converter.", "", t.BusErrors),
		{Name: "jitter_seconds", Help: "The RMS error of the sampling instants.", Value: t.Jitter},
		{Name: "latency_seconds", Help: "The mean time from a sample's conversion until it has been processed, queue included.", Value: t.Latency},
		{Name: "max_latency_seconds", Help: "The longest such time so far.", Value: t.MaxLatency},
		{Name: "stalled_seconds", Help: "How long a stalled input has given nothing, or 0.", Value: t.Stalled},
	}
}

// inputFigures is a display's plots of the input itself: each channel's waveform and spectrum.
func (f *httpFlag) inputFigures(in *input) func() func() []report.Figure {
	if !f.given() {
		return nil
	}
	latest := newTail(in.Format(), shownFrames)
	in.share().latest = latest
	return func() func() []report.Figure {
		channels := make([][]float32, min(latest.format.Channels, shownChannels))
		for i := range channels {
			channels[i] = latest.channel(i)
		}
		return func() (figures []report.Figure) {
			for i, values := range channels {
				for _, figure := range report.Capture(values, latest.format.Complex, in.rate()) {
					if len(channels) > 1 {
						figure.Title += ", channel " + printable(in.names[i])
					}
					figures = append(figures, figure)
				}
			}
			return figures
		}
	}
}
