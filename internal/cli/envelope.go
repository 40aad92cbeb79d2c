package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/report"
)

// leastEvery is the shortest time between readings, in seconds. Each prints a whole spectrum.
const leastEvery = 0.01

type envelopeCommand struct {
	*readings
	*envelope.Analyzer
	flags      envelopeFlags
	reportPath pictureValue

	latest  envelope.Reading
	last    reading // as it was printed
	lastErr error
	readAt  int64               // samples
	trend   report.MachineTrend // with --every, or over several files
}

func newEnvelopeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "envelope INPUT...",
		Short: "Name a machine's fault from the impacts in its vibration",
		Long: `Name a machine's fault, and print its envelope spectrum as CSV: frequency,power.

A damaged bearing or gear strikes at a rate that its geometry sets. This undoes
the path from the impacts to the sensor, takes the spectrum of their squared
envelope, finds the speed at which the shaft really turns, and says which of the
given lines explains the impacts, if any. With no lines it lists the strongest
periodicities. The power is a ratio to the local floor.

With several files it prints a row for each, and plots one trend through them.`,
		Example: `  deconv envelope pump.wav --line inner=162.1 --line outer=107.4 --json
  deconv envelope pump.wav --rpm 1797 --bearing 9,7.94,39.04 --report pump.html
  deconv envelope run-up.wav --tacho 1 --bearing 9,7.94,39.04 --json
  deconv envelope week*.wav --rpm 1797 --bearing 9,7.94,39.04 --plot trend.png
  deconv envelope --adc mcp3208 --rate 12k --line outer=107.4 --every 10s --window 10s --json`,
	}
	c := &envelopeCommand{readings: addReadings(cmd, "Envelope spectrum", oneChannel)}
	c.flags.add(cmd)
	live := addHTTPFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.flags.check(); err != nil {
			return err
		}
		lines, err := c.flags.allLines()
		if err != nil {
			return err
		}
		c.flags.addTachoChannel(c.inFlags)
		if len(args) > 1 {
			return c.route(cmd, args, lines)
		}
		if err := live.listen(); err != nil {
			return err
		}
		defer live.close()
		return c.open(cmd, args, func() error { return c.analyse(lines, live) })
	}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().Var(&c.reportPath, "report", "show the diagnosis in this HTML `file`")
	cobra.CheckErr(cmd.MarkFlagFilename("report", "html"))
	return cmd
}

// start makes the analyzer for the input.
func (c *envelopeCommand) start(lines []envelope.Line) error {
	config, err := c.flags.config(c.in)
	if err != nil {
		return err
	}
	if every, err := c.every.frames("every", config.Rate); err == nil && every > 0 && float64(every) < leastEvery*config.Rate {
		return usagef("--every is %s, and the least is %s; for seconds, give the unit, as in 2s", count(every, "sample"), withUnit(leastEvery, "s"))
	}
	if c.Analyzer, err = envelope.New(config, lines...); err != nil {
		return usageError{err}
	}
	return nil
}

// startReport starts the page among some results. It is nil without --report.
func (c *envelopeCommand) startReport(rs *results) (*result, error) {
	if c.reportPath == "" {
		return nil, nil
	}
	if path := c.plot.String(); path != "" {
		rs.spare(path, "the plot too")
	}
	return rs.file("report", c.reportPath.String())
}

// commitReport writes the page, whose first line of words is its verdict, and commits the results.
func (c *envelopeCommand) commitReport(rs *results, page *result, name, words string) error {
	if report.Available {
		err := page.fill(func(w io.Writer) error {
			return report.WriteDiagnosis(w, name, printable(words), c.pictured(), &c.trend)
		})
		if err != nil {
			return err
		}
	}
	return rs.commit()
}

func (c *envelopeCommand) analyse(lines []envelope.Line, live *httpFlag) error {
	in := c.in
	if err := c.start(lines); err != nil {
		return err
	}
	page, err := c.startReport(&in.results)
	if err != nil {
		return err
	}
	live.show(in, c.display(live))
	last, err := c.feed(c, c.read)
	if err != nil {
		return err
	}
	if err := c.commitReport(&in.results, page, pictureName(in.name), last.words); err != nil {
		return err
	}
	c.warnOfSkipped()
	return c.finish(last)
}

func (c *envelopeCommand) warnOfSkipped() {
	if n := c.Skipped(); n > 0 {
		warnf(c.in.cmd, "%s: left out %s", c.in.name, count(n, "NaN or infinite sample"))
	}
}

// Request implements [slowMeter], at the sample rate as it has been measured.
func (c *envelopeCommand) Request() {
	c.Calibrate(c.in.rate())
	c.Analyzer.Request()
}

// diagnose takes the reading that was requested, or else a new one, and keeps it as the latest.
func (c *envelopeCommand) diagnose() (envelopeSummary, error) {
	format := c.in.Format()
	format.Rate, format.Channels = c.in.rate(), 1
	c.Calibrate(format.Rate)
	r, err := c.Collect()
	c.readAt, c.lastErr = c.at, err
	if err != nil {
		return envelopeSummary{}, err
	}
	summary := summarizeEnvelope(r, c.in.timing(c.at), c.Skipped(), format.Rate)
	c.latest = r
	c.last = reading{
		summary: summary,
		words:   describeEnvelope(r, describeStream(format, c.at)),
		figures: func() []report.Figure { return report.Diagnosis(c.pictured(), &c.trend) },
	}
	return summary, nil
}

func (c *envelopeCommand) read() (reading, error) {
	verdict, found := cmp.Or(c.latest.Verdict, envelope.Clear), c.latest.Found
	if _, err := c.diagnose(); err != nil {
		return reading{}, err
	}
	r := c.latest
	if c.running() {
		seconds := float64(c.at) / c.in.rate()
		c.trend.Add(seconds, r)
		if (r.Verdict != verdict || r.Found != found) && !c.printer.json {
			fmt.Fprintf(c.in.cmd.ErrOrStderr(), "At %s: %s\n", withUnit(seconds, "s"), printable(diagnosis(r)))
		}
	}
	c.rows([]string{"frequency", "power"}, len(r.Power), func(row []float64, i int) {
		row[0], row[1] = float64(i)*r.Step, float64(float32(r.Power[i]))
	})
	return c.last, nil
}

func (c *envelopeCommand) flush() error { return nil }

// pictured returns the latest reading, with names that a picture can hold.
func (c *envelopeCommand) pictured() envelope.Reading {
	r := c.latest
	r.Lines, r.Found = nil, pictureText(r.Found)
	for _, m := range c.latest.Lines {
		m.Name = pictureText(m.Name)
		r.Lines = append(r.Lines, m)
	}
	return r
}

func (c *envelopeCommand) pending(err error) (maybe, surely bool) {
	surely = errors.Is(err, envelope.ErrTooShort)
	return surely || errors.Is(err, envelope.ErrConstant) || errors.Is(err, envelope.ErrNoSpeed), surely
}

func (c *envelopeCommand) explain(err error) error {
	switch rate := c.in.Format().Rate; {
	case errors.Is(err, envelope.ErrTooShort):
		usable := c.Samples() - c.Skipped()
		return fmt.Errorf("%s is too short: it has %s (%.3g s), and %d periods of the lowest line need at least %s (%.3g s); record for longer",
			c.in.name, count(usable, "usable sample"), float64(usable)/rate,
			envelope.MinPeriods, count(c.MinSamples(), "sample"), float64(c.MinSamples())/rate)
	case errors.Is(err, envelope.ErrConstant):
		return fmt.Errorf("%s is constant, so it has no envelope; check --channel and the sensor", c.in.name)
	case errors.Is(err, envelope.ErrNoSpeed):
		low, high := c.TachometerRange()
		return fmt.Errorf("channel %s of %s has no regular pulses, and no speed, from %.0f to %.0f rpm; "+
			"check --tacho and the sensor, give --tacho-pulses or --tacho-scale, or give an --rpm nearer the machine's",
			c.flags.tacho, c.in.name, low, high)
	}
	return err
}
