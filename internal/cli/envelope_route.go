package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/report"
)

// route analyses several recordings of one machine. It prints a row for each, and
// draws one trend through them. One that fails does not stop the others.
func (c *envelopeCommand) route(cmd *cobra.Command, paths []string, lines []envelope.Line) error {
	for _, flag := range []string{"every", "http", "adc", "simulate", "follow"} {
		if cmd.Flags().Changed(flag) {
			return usagef("--%s takes one input, not %d", flag, len(paths))
		}
	}
	recordings := &input{name: count(len(paths), "recording")}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			recordings.files = append(recordings.files, info)
		}
	}
	rs := newResults(cmd, recordings.files...)
	defer rs.abandon()
	page, err := c.startReport(&rs)
	if err != nil {
		return err
	}
	if err := c.plot.start(recordings); err != nil {
		return err
	}
	defer c.plot.abort()

	c.trend.Counted = true
	var diagnoses []string
	for i, path := range paths {
		summary, err := c.diagnoseFile(cmd, path, lines)
		if _, isUsage := errors.AsType[usageError](err); isUsage && i == 0 || cmd.Context().Err() != nil {
			return err
		} else if err != nil {
			warnf(cmd, "%s has no row: %s", path, oneLine(err))
			continue
		}
		summary.File = path
		if err := c.printRow(summary); err != nil {
			return err
		}
		c.trend.Add(float64(i+1), c.latest)
		diagnoses = append(diagnoses, fmt.Sprintf("%d. %s: %s", i+1, pictureName(path), diagnosis(c.latest)))
	}
	if len(diagnoses) > 0 {
		if err := c.finishRoute(&rs, page, recordings.name, diagnoses); err != nil {
			return err
		}
	}
	if failed := len(paths) - len(diagnoses); failed > 0 {
		return fmt.Errorf("%d of %s could not be analysed", failed, recordings.name)
	}
	return nil
}

// diagnoseFile reads one recording to its end.
func (c *envelopeCommand) diagnoseFile(cmd *cobra.Command, path string, lines []envelope.Line) (summary envelopeSummary, err error) {
	if c.in, err = c.inFlags.open(cmd, []string{path}); err != nil {
		return summary, err
	}
	defer c.in.close()
	if err := c.start(lines); err != nil {
		return summary, err
	}
	if _, err := c.in.copyTo(c.Analyzer); err != nil {
		return summary, err
	}
	c.warnOfSkipped()
	c.at = c.Samples()
	summary, err = c.diagnose()
	return summary, c.explain(err)
}

// printRow prints a recording's figures, as a row of CSV or a line of JSON.
func (c *envelopeCommand) printRow(s envelopeSummary) error {
	if c.printer.json {
		return c.printer.summary(s, "")
	}
	header := []string{"file", "verdict", "found", "rpm", "rms", "crest_factor", "kurtosis"}
	values := []float64{s.RPM, s.RMS, s.Crest, s.Kurtosis}
	for _, line := range s.Lines {
		header = append(header, line.Name+"_height_db", line.Name+"_amplitude")
		values = append(values, line.Height, line.Amplitude)
	}
	for i, v := range values {
		values[i] = float64(float32(v)) // More digits would mean nothing.
	}
	if c.table == nil {
		c.table = c.printer.table(header...)
	}
	c.table.labelledRow([]string{s.File, string(s.Verdict), s.Found}, values...)
	return c.table.flush()
}

// finishRoute draws the trend and the last recording's spectrum, and says what each recording showed.
func (c *envelopeCommand) finishRoute(rs *results, page *result, name string, diagnoses []string) error {
	words := strings.Join(diagnoses, "\n")
	if err := c.commitReport(rs, page, name, "Latest: "+diagnosis(c.latest)+"\n"+words); err != nil {
		return err
	}
	err := c.plot.commit(func() []report.Figure {
		figures := c.last.figures()
		figures[0].Title = "Latest envelope spectrum"
		return figures
	})
	if err != nil || c.printer.json {
		return err
	}
	return c.printer.summary(nil, words)
}
