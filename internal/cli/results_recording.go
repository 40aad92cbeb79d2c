package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
)

// A recorder is a file.Writer or a file.Series.
type recorder interface {
	stream.Sink
	MarkGap(lost int64) bool
	Frames() int64
	Clipped() int64
	Warnings() []string
	Close() error
	Abort()
}

// An output is a recording among a command's results.
type output struct {
	recorder
	name string // for messages
	fifo io.WriteCloser

	place    func() error // for a live one, until its first frames have taken its path
	blocked  bool         // its reader had stalled when a signal came
	unmarked int64        // gaps that its type cannot hold
}

func (out *output) Write(src []float32) error {
	switch err := out.recorder.Write(src); {
	case errors.Is(err, errBlocked): // The other results still want the rest of the input.
		out.blocked = true
		return nil
	case err != nil || out.place == nil:
		return err
	}
	place := out.place
	out.place = nil
	return place()
}

func (out *output) MarkGap(lost int64) bool {
	marked := out.recorder.MarkGap(lost)
	if !marked {
		out.unmarked++
	}
	return marked
}

// Gap implements [stream.GapSink].
func (out *output) Gap(lost int64) { out.MarkGap(lost) }

func (out *output) warn(cmd *cobra.Command) {
	for _, warning := range out.Warnings() {
		warnf(cmd, "%s: %s", out.name, warning)
	}
	if n := out.Clipped(); n > 0 {
		warnf(cmd, "%s: %s clipped; raise --headroom, or write floats", out.name, count(n, "sample"))
	}
	if out.unmarked > 0 {
		warnf(cmd, "%s is joined across %s of lost samples; SigMF (.sigmf-meta) would mark them", out.name, count(out.unmarked, "gap"))
	}
}

func (out *output) closeFIFO() {
	if out.fifo != nil {
		_ = out.fifo.Close() // Nothing is buffered.
	}
}
