package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// behindBacklog is the share of a live input's queue beyond which bursts are dropped unread,
// so that samples are not lost.
const behindBacklog = 0.5

type scanCommand struct {
	cmd        *cobra.Command
	inFlags    *inputFlags
	outFlags   *outputFlags
	plot       *plotFlag
	reportPath pictureValue
	json       bool
	band       bandValue
	center     float64
	maxLen     int

	in      *input
	rows    *burstPrinter
	scanner *burst.Scanner
	out     *output      // nil without -o
	page    *result      // nil without --report
	picture *report.Scan // nil without --report and --plot
	lost    int64        // samples so far, which a recording of the input lacks
}

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan INPUT",
		Short: "Find every short packet in a capture, and read it",
		Long: `Find the short packets in a capture of a shared band, and print a row for each:
its time, length, centre, symbol rate, modulation, SNR, and bits in hex.

It reads BPSK, QPSK, 8-PSK, 16-QAM, OOK, 2-FSK and 4-FSK through echoes, from about
60 symbols up and from 4 to 3,000 samples a symbol. It need not be told any of that.
For one signal that goes on and on, use "deconv run".`,
		Example: `  deconv scan capture.cu8 --rate 1M
  deconv scan capture.cu8 --rate 1M --report bursts.html -o bursts.sigmf-meta
  rtl_sdr -f 433.92M -s 1024k - | deconv scan - --format cu8 --rate 1024k --json`,
	}
	c := &scanCommand{cmd: cmd, maxLen: burst.DefaultMaxLen}
	flags := cmd.Flags()
	flags.Var(&c.band, "band", "list only the bursts whose centre is there, in Hz, or cycles a sample if there is no rate")
	flags.Var(number(&c.center, -math.MaxFloat64, math.MaxFloat64), "center", "list only the bursts that cover this frequency")
	flags.Var(number(&c.maxLen, burst.MinMaxLen, burst.MaxMaxLen), "longest", "`samples` in the longest burst that is read; each takes 4 bytes of memory")
	c.inFlags = addInputFlags(cmd, oneChannel)
	c.outFlags = addOutputFlags(cmd, 0)
	c.outFlags.copies = true
	flags.Lookup("output").Usage = "write the capture to this .sigmf-meta `file`, with an annotation for each burst"
	c.plot = addPlotFlag(cmd, "Bursts")
	defer flagGroup(cmd, resultsGroup)()
	flags.BoolVar(&c.json, "json", false, "print each burst as a line of JSON")
	flags.Var(&c.reportPath, "report", "show the spectrogram and each burst's symbols in this HTML `file`")
	cobra.CheckErr(cmd.MarkFlagFilename("report", "html"))
	cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	return cmd
}

func (c *scanCommand) run(args []string) (err error) {
	c.in, err = c.inFlags.open(c.cmd, args)
	if errors.Is(err, file.ErrEmpty) { // It holds no bursts, which is an answer.
		warnf(c.cmd, "%s", oneLine(err))
		return nil
	}
	if err != nil {
		return err
	}
	defer c.in.close()
	c.rows = newBurstPrinter(c.in, args, c.json)
	if c.scanner, err = c.newScanner(); err != nil {
		return err
	}
	defer c.plot.abort()
	if err := c.openResults(); err != nil {
		return err
	}

	frames, err := c.in.copyTo(c)
	if err != nil {
		c.scanner.Gap(1) // This lists the bursts that ended before a damaged part of a file.
		return err
	}
	if err := c.scanner.Flush(); err != nil {
		return err
	}
	words := c.words(frames)
	if err := c.commit(words); err != nil {
		return err
	}
	c.warn()
	if !c.json {
		fmt.Fprint(c.cmd.ErrOrStderr(), printable(words+"\n"+c.in.timing(frames).timingWords()))
	}
	return nil
}

func (c *scanCommand) newScanner() (*burst.Scanner, error) {
	format := c.in.Format()
	unit := cmp.Or(format.Rate, 1)
	config := burst.Config{
		Complex:   format.Complex,
		Band:      frontend.Band{Low: c.band.low / unit, High: c.band.high / unit},
		Center:    c.center / unit,
		HasCenter: c.cmd.Flags().Changed("center"),
		MaxLen:    c.maxLen,
		Offline:   !c.in.endless,
	}
	if capture := c.in.capture; capture != nil {
		config.Behind = func() bool { return capture.Stats().Backlog > behindBacklog }
	}
	scanner, err := burst.NewScanner(config, c.found)
	rule, refused := errors.AsType[fault.Rule](err)
	if !refused {
		return scanner, err
	}
	words := rule.Explain(func(field string) string { return "--" + strings.ToLower(field) })
	if format.Rate == 0 {
		return nil, usagef("%s; for hertz, give --rate", words)
	}
	return nil, usagef("%s; frequencies are measured from the middle of the capture", words)
}

// openResults starts the files that the flags name.
func (c *scanCommand) openResults() (err error) {
	format := c.in.Format()
	if c.cmd.Flags().Changed("output") {
		if c.outFlags.fileType(c.cmd, format) != "sigmf" || isStdout(c.cmd, c.outFlags.path) {
			return usagef("-o writes the capture with its bursts marked, which only SigMF can hold; end the name in .sigmf-meta, or for the rows use > FILE")
		}
		for _, bits := range [...]int{16, 8} { // The copy need be no larger than the capture.
			if !c.cmd.Flags().Changed("bits") && c.in.fitsIntegers(bits) {
				c.outFlags.bits = bits
			}
		}
		if c.out, err = c.outFlags.create(c.cmd, c.in, format); err != nil {
			return err
		}
	}
	if path := c.plot.String(); path != "" {
		c.in.results.spare(path, "the plot too")
	}
	if c.reportPath != "" {
		if c.page, err = c.in.results.file("report", c.reportPath.String()); err != nil {
			return err
		}
	}
	if report.Available && (c.reportPath != "" || c.plot.String() != "") {
		c.picture = report.NewScan(format)
	}
	return c.plot.start(c.in)
}

// Write implements [stream.Sink].
func (c *scanCommand) Write(frames []float32) error {
	if c.out != nil {
		if err := c.out.Write(frames); err != nil {
			return err
		}
	}
	if report.Available && c.picture != nil {
		c.picture.Record(frames)
	}
	return c.scanner.Write(frames)
}

// Gap implements [stream.GapSink].
func (c *scanCommand) Gap(lost int64) {
	c.scanner.Gap(lost)
	c.lost += lost
	if c.out != nil {
		stream.MarkGap(c.out, lost)
	}
}

// found takes each burst from the scanner.
func (c *scanCommand) found(b burst.Burst) error {
	recorded := b
	recorded.Start -= c.lost
	recorded.End -= c.lost
	if c.out != nil {
		c.out.writer.Annotate(annotationOf(recorded, c.in.Format().Rate))
	}
	if report.Available && c.picture != nil {
		c.picture.Add(recorded)
	}
	return c.rows.print(b)
}

// words sums up a scan of some frames.
func (c *scanCommand) words(frames int64) string {
	stats, stream := c.scanner.Stats(), describeStream(c.in.Format(), frames)
	if stats.Bursts == 0 {
		return fmt.Sprintf("Found no burst in %s.", stream)
	}
	return fmt.Sprintf("Read %d of %s in %s.", stats.Locked, count(stats.Bursts, "burst"), stream)
}

func (c *scanCommand) commit(words string) error {
	if report.Available {
		err := c.page.fill(func(w io.Writer) error { return c.picture.WritePage(w, pictureName(c.in.name), words) })
		if err != nil {
			return err
		}
		if err := c.plot.commitOne(func() report.Figure { return c.picture.Spectrogram() }); err != nil {
			return err
		}
	}
	return c.in.results.commit()
}

func (c *scanCommand) warn() {
	stats := c.scanner.Stats()
	if stats.Dropped > 0 {
		warnf(c.cmd, "dropped %s unread, where samples were lost or to keep up with the input; lower the rate, or give --band or a longer --buffer", count(stats.Dropped, "burst"))
	}
	if stats.NonFinite > 0 {
		warnf(c.cmd, "%s: took %s as 0", c.in.name, count(stats.NonFinite, "NaN or infinite value"))
	}
}
