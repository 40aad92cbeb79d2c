package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/parzen"
)

// A divergenceWatch is a sink that feeds a monitor, and prints a reading each time
// one is due. It allocates nothing.
type divergenceWatch struct {
	monitor *parzen.Monitor
	dim     int64
	every   int64
	json    bool
	out     io.Writer
	status  io.Writer // a terminal whose status line would run into the rows, or nil
	line    []byte

	samples, due int64
	readings     int64
	highest      float64
	highestAt    int64
}

// watch follows the divergence of the input's latest window from a reference.
func (c *divergenceCommand) watch(cmd *cobra.Command, path string, input []string) error {
	flags := c.referenceFlags(cmd)
	flags.duration = 0 // It says how long to watch.
	reference, err := flags.readReference(cmd, path, maxPointValues)
	if err != nil {
		return err
	}
	in, err := c.inFlags.open(cmd, input)
	if err != nil {
		return err
	}
	defer in.close()
	if err := reference.comparableWith(in.name, in.Format().FrameLen()); err != nil {
		return err
	}
	window, err := c.window.frames("window", in.Format().Rate)
	if err != nil {
		return err
	}
	every, err := c.every.frames("every", in.Format().Rate)
	if err != nil {
		return err
	}
	if window < 2 || window > parzen.MaxWindow {
		return usagef("--window must be from 2 to %s, not %d", count(parzen.MaxWindow, "sample"), window)
	}

	w := &divergenceWatch{
		dim: int64(reference.Dim), every: cmp.Or(every, window), due: window,
		json: c.printer.json, out: cmd.OutOrStdout(), line: make([]byte, 0, 128),
	}
	if isTerminal(cmd.ErrOrStderr()) {
		w.status = cmd.ErrOrStderr()
	}
	if err := reference.compute(cmd, func() (err error) {
		w.monitor, err = parzen.NewMonitor(reference.Points, parzen.MonitorConfig{
			Window: int(window), Bandwidth: c.config.Bandwidth, Rule: c.config.Rule, Complex: reference.iq,
		})
		return err
	}); err != nil {
		return err
	}
	if _, err := in.copyTo(w); err != nil {
		return err
	}
	if w.readings == 0 {
		return fmt.Errorf("%s ended after %s, before the first reading with a window of %d; shorten --window",
			in.name, count(w.samples-w.monitor.Skipped(), "usable sample"), window)
	}
	warnOfSkipped(in, w.monitor.Skipped())
	if lost := lostBy(in); lost > 0 {
		warnf(cmd, "%s: lost %s, which the table does not count; raise --every, or lower --rate", in.name, count(lost, "sample"))
	}
	_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Took %s against a reference of %s. The highest is %.6g, after %s.\n",
		count(w.readings, "reading"), summarisePoints(w.monitor.Bandwidth(), reference).basis(), w.highest, count(w.highestAt, "sample"))
	return err
}

func (w *divergenceWatch) Write(src []float32) error {
	for len(src) > 0 {
		n := min(int64(len(src))/w.dim, w.due-w.samples)
		if err := w.monitor.Write(src[:n*w.dim]); err != nil {
			return err
		}
		src, w.samples = src[n*w.dim:], w.samples+n
		if w.samples < w.due {
			break
		}
		w.due += w.every
		if divergence, ok := w.monitor.Divergence(); ok {
			if err := w.print(divergence); err != nil {
				return err
			}
		}
	}
	return nil
}

// print writes one row of CSV or one line of JSON. It formats them itself, because
// the shared table and encoder allocate.
func (w *divergenceWatch) print(divergence float64) error {
	w.readings++
	if divergence >= w.highest {
		w.highest, w.highestAt = divergence, w.samples
	}
	line := w.line[:0]
	if w.json {
		line = strconv.AppendInt(append(line, `{"samples":`...), w.samples, 10)
		line = strconv.AppendFloat(append(line, `,"divergence":`...), divergence, 'g', 9, 64)
		line = strconv.AppendFloat(append(line, `,"information_cut":`...), newSeparation(divergence).InformationCut, 'g', 9, 64)
		line = append(line, '}')
	} else {
		if w.readings == 1 {
			line = append(line, "samples,divergence\n"...)
		}
		line = strconv.AppendInt(line, w.samples, 10)
		line = strconv.AppendFloat(append(line, ','), divergence, 'g', 9, 64)
	}
	if w.status != nil {
		_, _ = io.WriteString(w.status, eraseLine)
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}
