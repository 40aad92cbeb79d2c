package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/pipeline"
)

// shownSymbols are the latest, of which the page's plots are made.
const shownSymbols = 4096

// A runPage is run's --http, and the observer that keeps the latest samples for it.
type runPage struct {
	*httpFlag
	run           *run
	input, output *tail // nil until the pipeline is made
	lockedOutputs int64 // the most that have been reported
}

func addRunHTTP(cmd *cobra.Command) runFeature {
	p := &runPage{httpFlag: addHTTPFlag(cmd)}
	if !monitor.Available { // The flag is refused, and the linker drops the rest.
		return runFeature{}
	}
	return runFeature{results: []string{"http"}, configure: p.configure, open: p.open, start: p.start, close: p.close}
}

func (p *runPage) configure(r *run) error {
	if p.given() && r.config.Offline {
		return usagef("--http shows a stream as it comes, and --offline has nothing to show until its end; use --report")
	}
	return p.listen()
}

func (p *runPage) open(r *run) error {
	p.run = r
	r.config.EstimateChannel = r.config.EstimateChannel || p.given()
	p.show(r.in, display{read: p.read, figures: p.figures, filter: p.filter})
	return nil
}

func (p *runPage) start(r *run) error {
	if !p.given() {
		return nil
	}
	in, out, status := r.pipeline.EqualizerFormat(), r.pipeline.SymbolFormat(), r.pipeline.Status()
	p.input, p.output = newTail(in, int(shownSymbols*status.InputsPerOutput)), newTail(out, shownSymbols)
	r.pipeline.Observe(p)
	return nil
}

func (p *runPage) Observe(b pipeline.Block) error {
	p.input.write(b.Input)
	p.output.write(b.Output)
	return nil
}

func (p *runPage) read() (any, monitor.Reading) {
	if p.input == nil {
		summary := runSummary{timingSummary: p.run.in.timing(p.run.in.share().frames.Load())}
		summary.State, summary.Verdict = equalizer.Searching.String(), "Looking for a signal and its symbol rate."
		return summary, summary.reading()
	}
	summary := p.run.summarize()
	return summary, p.reading(summary)
}

// reading is [runSummary.reading] with a count of locked outputs that never falls. The pipeline
// takes some back when a signal has gone, and Prometheus would take that for a restart.
func (p *runPage) reading(s runSummary) monitor.Reading {
	p.lockedOutputs = max(p.lockedOutputs, s.status.LockedOutputs)
	s.status.LockedOutputs = p.lockedOutputs
	return s.reading()
}

// headlines name the states, in the page's large type.
var headlines = map[equalizer.State]string{
	equalizer.Searching: "Searching", equalizer.Locked: "Locked", equalizer.Silent: "Silent",
	equalizer.Gaussian: "Only noise", equalizer.Correlated: "Not locked", equalizer.OtherSource: "Not locked", equalizer.NoReference: "Not locked", equalizer.Unsuited: "Not locked",
}

// reading returns the summary as the page and the metrics have it.
func (s *runSummary) reading() monitor.Reading {
	r := monitor.Reading{Headline: headlines[s.status.State], Tone: monitor.Bad, Verdict: strings.TrimSpace(s.Verdict), Notes: s.notes}
	locked := 0.0
	switch s.status.State {
	case equalizer.Locked:
		r.Tone, locked = monitor.Good, 1
	case equalizer.Searching:
		r.Tone = monitor.Neutral
	}
	if s.status.Cause == pipeline.ClosedEye { // A clock shows that there is more than noise.
		r.Headline, r.Tone = headlines[equalizer.Searching], monitor.Neutral
	}
	if s.status.Ended && !s.Locked && len(s.Stretches) > 0 {
		r.Headline, r.Tone = "Locked in part", monitor.Neutral
	}
	lockedOutputs := counter("locked_outputs", "Outputs that came while locked.", "", s.status.LockedOutputs)
	lockedOutputs.Trend = monitor.Trend{Title: "Locked", Unit: "% of outputs", High: 100, Per: "outputs_total"}
	r.Gauges = append(s.symbolGauges(),
		monitor.Gauge{Name: "locked", Help: "1 while the output is a recovered source, and otherwise 0.", Value: locked, Idle: monitor.Zero},
		lockedOutputs,
		monitor.Gauge{
			Name: "entropy_nats", Help: "The output's entropy, less that of Gaussian noise.", Value: s.Entropy, Idle: monitor.Unknown,
			Trend: monitor.Trend{Title: "Entropy, less that of noise", Unit: "nats", Low: -1},
		},
		counter("realignments", "Locks that could not keep the delay and the polarity of the one before.", "Realignments", s.Realignments),
		counter("outputs", "Samples or symbols put out.", "", s.Outputs),
		counter("non_finite_samples", "Inputs that were NaN or infinite.", "", s.NonFinite),
	)
	r.Gauges = append(r.Gauges, s.gauges...)
	return r
}

// symbolGauges give the first output's quality, which is unknown unless it is locked.
func (s *runSummary) symbolGauges() []monitor.Gauge {
	current, modulation := s.Locked && s.status.Each[0].Symbols.Current, unknownText
	if current {
		modulation = s.Modulation
	}
	decibels := func(g monitor.Gauge, value *float64) monitor.Gauge {
		g.Value, g.Text, g.Idle = math.NaN(), unknownText, monitor.Unknown
		if value != nil && current {
			g.Value, g.Text = *value, fmt.Sprintf("%.1f dB", *value)
		}
		return g
	}
	return []monitor.Gauge{
		decibels(monitor.Gauge{
			Name: "snr_decibels", Help: "Signal over all error at the output, while it has a known modulation.",
			Label: "SNR", Large: true, Trend: monitor.Trend{Title: "SNR", Unit: "dB", Low: 15, High: 20},
		}, s.SNR),
		decibels(monitor.Gauge{Name: "snr_before_decibels", Help: "The same with no equalizer.", Label: "SNR before"}, s.SNRBefore),
		{Label: "Modulation", Text: modulation, Idle: monitor.Unknown},
	}
}

func (p *runPage) figures() func() []report.Figure {
	if p.input == nil {
		return nil
	}
	r, status := p.run, p.run.pipeline.Status()
	m := report.Moment{
		Input: p.input.channel(0), InputIQ: p.input.format.Complex, Output: p.output.channel(0), OutputIQ: p.output.format.Complex,
		Rate: r.in.rate() / r.pipeline.Stride(), SamplesPerSymbol: status.MeasuredInputsPerOutput(),
		Impulsive: r.config.Equalizer.Source == equalizer.Impulsive,
	}
	if status.Signal.Clocked {
		m.Excerpt = r.pipeline.LatestExcerpt(0)
	}
	if status.Signal.Clocked && status.Ended { // A capture often ends in noise.
		m.Excerpt = r.pipeline.RecoveredExcerpt(0)
	}
	if status.Locked() {
		m.Filter = r.pipeline.Filter()
	}
	return m.Figures
}

func (p *runPage) filter() func(io.Writer) error {
	if p.input == nil {
		return nil
	}
	return p.run.pipeline.Filter().Save
}
