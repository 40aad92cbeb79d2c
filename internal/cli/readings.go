package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/stream"
)

// A meter is a sink that can be read at any moment.
type meter interface {
	stream.Sink
	Samples() int64
	Gap(lost int64)

	// flush takes in whatever is held back, when the input has ended.
	flush() error

	// explain turns the reason that there is no reading into advice.
	explain(err error) error

	// pending reports whether more input may cure that reason, and whether it is sure to.
	pending(err error) (maybe, surely bool)
}

// A reading is a command's result at one moment.
type reading struct {
	summary any // for --json
	words   string
	figures func() []report.Figure // for --plot; valid until the next reading
}

// readings is what gcf, spectrum and envelope share: they feed an input to a
// meter, and print readings of it.
type readings struct {
	inFlags *inputFlags
	every   span
	printer *printer
	plot    *plotFlag

	in    *input
	meter meter
	table *table // nil until the first row

	peeking bool // a reading is being taken for the live page, and adds no rows
}

func addReadings(cmd *cobra.Command, title string, mode channelMode) *readings {
	r := &readings{inFlags: addInputFlags(cmd, mode), printer: addPrinter(cmd), plot: addPlotFlag(cmd, title)}
	cmd.Flags().Var(&r.every, "every", "print a running result after each so many samples or so much time, such as 48k or 1s")
	return r
}

// running reports whether --every was given.
func (r *readings) running() bool { return r.every != span{} }

// open opens the input and the plot, and calls work.
func (r *readings) open(cmd *cobra.Command, args []string, work func() error) (err error) {
	if r.in, err = r.inFlags.open(cmd, args); err != nil {
		return err
	}
	defer r.in.close()
	if err := r.plot.start(r.in); err != nil {
		return err
	}
	defer r.plot.abort()
	return work()
}

// feed writes the input to a meter. At the end, and as often as --every says, it
// calls read, which takes a reading and adds its rows to the table. It returns the last.
func (r *readings) feed(m meter, read func() (reading, error)) (last reading, err error) {
	in := r.in
	every, err := r.every.frames("every", in.Format().Rate)
	if err != nil {
		return last, err
	}
	r.meter = m

	readAt := int64(-1)
	show := func() (err error) {
		if every > 0 && isTerminal(in.cmd.ErrOrStderr()) {
			_, _ = io.WriteString(in.cmd.ErrOrStderr(), eraseLine) // The progress line would run into the rows.
		}
		if last, err = read(); err != nil {
			return err
		}
		readAt = m.Samples()
		if r.printer.json {
			return r.printer.summary(last.summary, "")
		}
		return r.table.flush()
	}
	if _, err := in.copyTo(withGaps(r.pausing(every, show), m.Gap)); err != nil {
		return last, err
	}
	if err := m.flush(); err != nil {
		return last, err
	}
	if readAt != m.Samples() {
		if err := show(); err != nil {
			return last, m.explain(err)
		}
	}
	return last, nil
}

// peek takes a reading that is not printed.
func (r *readings) peek(read func() (reading, error)) (reading, error) {
	r.peeking = true
	defer func() { r.peeking = false }()
	return read()
}

// finish draws the last reading and, unless it was printed as JSON, says what it holds.
func (r *readings) finish(last reading) error {
	err := r.plot.commit(func() []report.Figure {
		figures := last.figures()
		figures[0].Title = r.plot.title
		return figures
	})
	if err != nil || r.printer.json {
		return err
	}
	return r.printer.summary(nil, last.words+"\n"+r.in.timing(r.meter.Samples()).timingWords())
}

// pausing returns the meter as a sink that calls show after each so many
// samples, or never for 0. A reading that is not to be had yet is passed over.
func (r *readings) pausing(every int64, show func() error) stream.Sink {
	m, frameLen := r.meter, int64(r.in.Format().FrameLen())
	if every == 0 {
		return m
	}
	warned := false
	return stream.SinkFunc(func(src []float32) error {
		for len(src) > 0 {
			n := frameLen * min(int64(len(src))/frameLen, every-m.Samples()%every)
			if err := m.Write(src[:n]); err != nil {
				return err
			}
			if src = src[n:]; m.Samples()%every != 0 {
				break
			}
			err := show()
			switch maybe, surely := m.pending(err); {
			case err != nil && !maybe:
				return err
			case maybe && !surely && !warned && r.in.endless:
				warnf(r.in.cmd, "%s: no reading for now: %s", r.in.name, oneLine(err))
				warned = true
			}
		}
		return nil
	})
}

// rows adds n rows to the table, each filled in by fill. With --every, they start
// with the number of samples so far.
func (r *readings) rows(header []string, n int, fill func(row []float64, i int)) {
	if r.printer.json || r.peeking {
		return
	}
	columns := len(header)
	if r.running() {
		header = append([]string{"samples"}, header...)
	}
	if r.table == nil {
		r.table = r.printer.table(header...)
	}
	row := make([]float64, len(header))
	row[0] = float64(r.meter.Samples())
	for i := range n {
		fill(row[len(row)-columns:], i)
		r.table.row(row...)
	}
}
