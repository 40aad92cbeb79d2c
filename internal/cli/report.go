package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/pipeline"
)

// A runReport is --report, and the observer that gathers what the report shows.
type runReport struct {
	*report.Group
	path   pictureValue
	page   *result             // nil without the flag
	image  *report.RecordImage // nil without --records
	run    *run
	status pipeline.Status // kept here, so that it is not allocated
}

func addRunReport(cmd *cobra.Command) runFeature {
	p := &runReport{}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().Var(&p.path, "report", "show what happened in this HTML `file`")
	cobra.CheckErr(cmd.MarkFlagFilename("report", "html"))
	if !report.Available { // The flag is refused, and the linker drops the rest.
		return runFeature{}
	}
	return runFeature{results: []string{"report"}, open: p.open, start: p.start, finish: p.finish}
}

func (p *runReport) open(r *run) (err error) {
	if p.path != "" {
		r.config.EstimateChannel = true
		p.page, err = r.in.results.file("report", p.path.String())
	}
	return err
}

func (p *runReport) start(r *run) (err error) {
	if p.page == nil {
		return nil
	}
	p.run = r
	in, status := r.pipeline.EqualizerFormat(), r.pipeline.Status()
	p.Group, err = report.NewGroup(report.Config{Complex: in.Complex, SamplesPerSymbol: status.InputsPerOutput}, in.Channels, status.Sources)
	if records := r.in.records; records != nil {
		p.image = report.NewRecordImage(records.Length(), records.Count(), in.Complex)
	}
	r.pipeline.Observe(p)
	return err
}

func (p *runReport) Observe(b pipeline.Block) error {
	p.status = p.run.pipeline.Status()
	p.Record(b.Input, b.Output, &p.status)
	if p.image != nil {
		p.image.Record(b.Input, b.Output)
	}
	return nil
}

func (p *runReport) finish(r *run) error {
	return p.page.fill(func(w io.Writer) error {
		s, format, name := r.summarize(), r.in.Format(), pictureName(r.in.name)
		format.Rate = r.in.rate()
		if channels := printable(strings.Join(r.in.names, ", ")); len(r.in.names) > 1 {
			name += ", channels " + channels
		} else if channels != "0" {
			name += ", channel " + channels
		}
		shown := max(slices.Index(s.status.Diagnosis.Uses[:len(r.in.names)], equalizer.Useful), 0)
		return p.WritePage(w, report.Run{
			Name: name, Verdict: s.Verdict,
			Notes: append([]string{fmt.Sprintf("The input was %s.", describeStream(format, s.Samples))}, s.notes...),
			Rate:  s.rate, SamplesPerSymbol: s.status.MeasuredInputsPerOutput(),
			Source: r.config.Equalizer.Source, Status: equalizer.Status{State: s.status.State, Entropy: s.Entropy, Delay: s.status.Delay}, Filter: r.pipeline.Filter(),
			Fixed: r.config.Offline || r.config.Freeze, Fitted: s.status.Fitted,
			Outputs: s.status.Each[:s.status.Sources], Inputs: r.in.names, Channel: r.pipeline.Channel(), SourceRate: format.Rate,
			Search: report.Search{Spectrum: r.pipeline.SearchedSpectrum(), Status: s.status.FrontEnd, Track: s.status.Track},
			Shown:  shown, Excerpt: r.pipeline.RecoveredExcerpt(shown), Records: p.image,
		})
	})
}
