package cli

import (
	"cmp"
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

// A slowMeter takes so long over a reading that a live input would have to wait. It can
// spread that work over the writes between Request and the time when it is Ready.
type slowMeter interface {
	Request()
	Ready() bool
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

	at      int64 // the samples that the reading in hand covers
	peeking bool  // a reading is being taken for the live page, and adds no rows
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
		readAt = r.at
		if r.printer.json {
			return r.printer.summary(last.summary, "")
		}
		return r.table.flush()
	}
	pauser := &pauser{readings: r, period: every, show: show}
	if _, err := in.copyTo(withGaps(pauser, m.Gap)); err != nil {
		return last, err
	}
	if err := cmp.Or(pauser.showRequested(), m.flush()); err != nil {
		return last, err
	}
	r.at = m.Samples()
	if readAt != r.at {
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

// A pauser writes to the meter, and shows a reading after each period of samples, or never
// for a period of 0. A reading that is not to be had yet is passed over.
type pauser struct {
	*readings
	period    int64
	show      func() error
	requested bool // a reading is due, and has not been shown
	warned    bool
}

func (p *pauser) Write(src []float32) error {
	m, frameLen := p.meter, int64(p.in.Format().FrameLen())
	if p.period == 0 {
		return m.Write(src)
	}
	slow, isSlow := m.(slowMeter)
	spreads := isSlow && p.in.capture != nil
	for len(src) > 0 {
		n := frameLen * min(int64(len(src))/frameLen, p.period-m.Samples()%p.period)
		if err := m.Write(src[:n]); err != nil {
			return err
		}
		src = src[n:]
		if m.Samples()%p.period == 0 {
			if err := p.showRequested(); err != nil {
				return err
			}
			p.requested, p.at = true, m.Samples()
			if spreads {
				slow.Request()
			}
		}
		if !spreads || slow.Ready() {
			if err := p.showRequested(); err != nil {
				return err
			}
		}
	}
	return nil
}

// showRequested shows the reading that is due, if there is one.
func (p *pauser) showRequested() error {
	if !p.requested {
		return nil
	}
	p.requested = false
	err := p.show()
	switch maybe, surely := p.meter.pending(err); {
	case err != nil && !maybe:
		return err
	case maybe && !surely && !p.warned && p.in.endless:
		warnf(p.in.cmd, "%s: no reading for now: %s", p.in.name, oneLine(err))
		p.warned = true
	}
	return nil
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
	row[0] = float64(r.at)
	for i := range n {
		fill(row[len(row)-columns:], i)
		r.table.row(row...)
	}
}
