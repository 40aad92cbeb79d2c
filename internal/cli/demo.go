package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/report"
)

// The size of a histogram in characters, and its reach either way in RMS.
const (
	histogramWidth  = 37
	histogramHeight = 6
	histogramReach  = 2.1
)

type demoSummary struct {
	Signals []demoResult `json:"signals"`
	Kept    []string     `json:"kept,omitempty"`
	Report  string       `json:"report,omitempty"` // on the first signal
	Plot    string       `json:"plot,omitempty"`
}

// A demoResult is how one signal fared. The errors are against the true source.
type demoResult struct {
	Name    string  `json:"name"`
	Before  float64 `json:"error_before"` // dB
	After   float64 `json:"error_after"`  // dB
	Locked  bool    `json:"locked"`
	Verdict string  `json:"verdict"`

	input, output []float32 // the second half of each
	complex       bool
}

type demoCommand struct {
	cmd     *cobra.Command
	keep    string
	report  pictureValue
	plot    *plotFlag
	printer *printer

	http     *httpFlag
	duration seconds
}

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Distort a signal, recover it, and show before and after",
		Long: `Send 4-PAM and 16-QAM through simulated channels, recover each with "deconv run"
at its defaults, and compare the result with the true source.

The report on 4-PAM goes to a new file in the temporary folder, unless --report
names one.

With --http it plays an endless 16-QAM link instead, whose channel drifts and now
and then changes, and shows it on the live page.`,
		Example: "  deconv demo\n  deconv demo --http 8080\n  deconv demo --keep signals --report demo.html --plot demo.png",
		Args:    cobra.NoArgs,
	}
	c := &demoCommand{cmd: cmd, printer: addPrinter(cmd), plot: addPlotFlag(cmd, "Before and after")}
	cmd.Flags().Var(&c.report, "report", "write the report to this HTML `file`")
	cmd.Flags().StringVar(&c.keep, "keep", "", "keep the distorted signals in this `folder`, with the other samples that the manual uses")
	c.http = addHTTPFlag(cmd)
	cmd.Flags().Var(&c.duration, "duration", "with --http: stop after this long, such as 1m")
	inGroup(cmd, liveGroup, "duration")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch {
		case c.http.given():
			return c.serve()
		case c.duration > 0:
			return usagef("--duration is for the endless demo; give --http")
		}
		return c.run()
	}
	return cmd
}

func (c *demoCommand) run() (err error) {
	scratch, err := os.MkdirTemp("", "deconv-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It holds only copies.

	s := demoSummary{Report: c.report.String(), Plot: c.plot.String()}
	pam, qam := newDemoSignals()
	if err := errors.Join(pam.write(scratch), qam.write(scratch)); err != nil {
		return err
	}
	if c.keep != "" {
		band := newDemoBand()
		if err := band.write(scratch); err != nil {
			return err
		}
		samples, err := writeDemoSamples(scratch)
		if err != nil {
			return err
		}
		if s.Kept, err = keepFiles(newResults(c.cmd), c.keep, scratch, slices.Concat(pam.files, qam.files, band.files, samples)); err != nil {
			return err
		}
	}
	if err := c.plot.start(nil); err != nil {
		return err
	}
	defer c.plot.abort()

	var flags []string
	if report.Available {
		if s.Report == "" {
			s.Report = scratch + ".html" // as much the demo's own as the folder's name is
		}
		flags = []string{"--report", s.Report}
	}
	s.Signals = make([]demoResult, 2)
	if s.Signals[0], err = c.equalize(pam, scratch, flags...); err != nil {
		return err
	}
	if s.Signals[1], err = c.equalize(qam, scratch); err != nil {
		return err
	}
	if report.Available {
		if err := c.plot.commit(func() (figures []report.Figure) {
			for _, r := range s.Signals {
				figures = append(figures, report.Symbols(r.Name, r.input, r.output, r.complex)...)
			}
			return figures
		}); err != nil {
			return err
		}
	}
	return c.printer.summary(s, s.words())
}

// equalize passes a signal's file through "deconv run" with the given flags.
func (c *demoCommand) equalize(signal *demoSignal, dir string, flags ...string) (result demoResult, err error) {
	in, out := filepath.Join(dir, signal.files[0]), filepath.Join(dir, "clean-"+signal.files[0])
	var printed bytes.Buffer
	run := newRunCommand()
	run.SilenceErrors, run.SilenceUsage = true, true
	run.SetArgs(append([]string{in, "-o", out, "--headroom", "0", "--json"}, flags...))
	run.SetOut(&printed)
	run.SetErr(c.cmd.ErrOrStderr())
	if err := run.ExecuteContext(c.cmd.Context()); err != nil {
		return result, err
	}
	var summary runSummary
	if err := json.Unmarshal(printed.Bytes(), &summary); err != nil {
		return result, err
	}
	output, err := readValues(out, len(signal.received))
	if err != nil {
		return result, err
	}
	return demoResult{
		Name: signal.name, Before: signal.residual(signal.received), After: signal.residual(output),
		Locked: summary.Locked, Verdict: summary.Verdict,
		input: signal.received[len(output)/2:], output: output[len(output)/2:], complex: signal.format.Complex,
	}, nil
}

func (s demoSummary) words() string {
	var b strings.Builder
	pam := s.Signals[0]
	fmt.Fprintf(&b, "Four levels (%s) went through a simulated channel with echoes and noise.\n", pam.Name)
	fmt.Fprintf(&b, "The equalizer was told nothing of either. Histograms of the samples:\n\n")
	before := report.Bars(pam.input, histogramReach*demoLevel, histogramWidth, histogramHeight)
	after := report.Bars(pam.output, histogramReach, histogramWidth, histogramHeight)
	rule := strings.Repeat("─", histogramWidth)
	before, after = append(before, rule, "before"), append(after, rule, "after")
	for i := range before {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("%-*s    %s", histogramWidth, before[i], after[i]), " "))
	}

	fmt.Fprintf(&b, "\n%s\n\n%-30s %9s %9s\n", pam.Verdict, "Error against the true source", "before", "after")
	for _, r := range s.Signals {
		fmt.Fprintf(&b, "  %-28s %6.1f dB %6.1f dB\n", r.Name, r.Before, r.After)
	}
	fmt.Fprintln(&b)
	if s.Kept != nil {
		fmt.Fprintf(&b, "The distorted signals are %s.\n", strings.Join(s.Kept, ", "))
	}
	if s.Plot != "" {
		fmt.Fprintf(&b, "The picture is %s.\n", s.Plot)
	}
	if s.Report != "" {
		fmt.Fprintf(&b, "For the full report, open %s in a browser.\n", s.Report)
	} else {
		fmt.Fprintln(&b, "This build has no plots, so there is no report.")
	}
	return b.String()
}
