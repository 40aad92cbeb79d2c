package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// A recorder is a file.Writer or a file.Series.
type recorder interface {
	stream.GapSink
	MarksGaps() bool
	Frames() int64
	Clipped() int64
	Warnings() []string
	Close() error
	Abort()
}

// An output is a recording among a command's results.
type output struct {
	recorder
	writer  *file.Writer // the recorder, unless that is a series
	results *results
	name    string // for messages
	fifo    io.WriteCloser
	onDisk  bool
	claim   *claim // nil unless it takes its path with its first frames

	headroom   float64 // that was asked for, in dB
	knowsGaps  bool    // its segments hold the input's gaps already
	fillsGaps  bool
	forPlayers bool  // it is a WAV whose level the user has not chosen, and is not in volts
	blocked    bool  // its reader had stalled when a signal came
	unmarked   int64 // gaps that its type cannot mark
}

func (out *output) Write(src []float32) error { return out.wrote(out.recorder.Write(src)) }

// wrote takes the result of a write, and returns what the command is to make of it.
func (out *output) wrote(err error) error {
	if errors.Is(err, errBlocked) { // The other results still want the rest of the input.
		out.blocked = true
		return nil
	}
	if out.claim != nil && out.Frames() > 0 {
		err = cmp.Or(err, out.claim.take(out.writer.Place))
	}
	return out.results.putOff(adviseOnLevel(err))
}

// Gap implements [stream.GapSink].
func (out *output) Gap(lost int64) {
	if !out.MarksGaps() {
		out.unmarked++
	}
	if !out.knowsGaps {
		out.recorder.Gap(lost)
	}
}

func (out *output) close() error {
	if out.claim != nil { // Even an empty recording may not replace an earlier one.
		if err := out.claim.take(out.writer.Place); err != nil {
			return err
		}
	}
	return adviseOnLevel(out.Close())
}

// adviseOnLevel adds the flag that cures a [file.LevelError].
func adviseOnLevel(err error) error {
	if err == nil {
		return nil
	}
	if level, ok := errors.AsType[*file.LevelError](err); ok {
		return fmt.Errorf("%w; write floats, or choose the scale: --headroom %g fits the peak", err, level.Headroom)
	}
	return err
}

// scale returns what the signal was multiplied by to fit the output, beyond its headroom.
func (out *output) scale() float64 {
	if out.writer == nil {
		return 1
	}
	return math.Pow(10, (out.headroom-out.writer.Headroom())/20)
}

func (out *output) warn(cmd *cobra.Command) {
	for _, warning := range out.Warnings() {
		warnf(cmd, "%s: %s", out.name, warning)
	}
	if out.scale() != 1 {
		headroom := out.writer.Headroom()
		warnf(cmd, "%s is scaled to fit: multiply it by %.6g for the signal, as with --headroom %g", out.name, math.Pow(10, headroom/20), headroom)
	}
	if out.forPlayers && out.writer != nil && out.writer.Overshoot() > 0 {
		warnf(cmd, "%s holds the values as they are, but players clip those over 1; for a player, give --headroom %g", out.name, out.writer.Headroom()+out.writer.Overshoot())
	}
	if n := out.Clipped(); n > 0 {
		warnf(cmd, "%s: %s clipped; raise --headroom, or write floats", out.name, count(n, "sample"))
	}
	switch {
	case out.unmarked == 0:
	case out.fillsGaps:
		warnf(cmd, "%s repeats a sample across %s, to keep the time; SigMF or CSV would mark them", out.name, count(out.unmarked, "gap"))
	default:
		warnf(cmd, "%s is joined across %s of lost samples; SigMF (.sigmf-meta) would mark them", out.name, count(out.unmarked, "gap"))
	}
}

func (out *output) closeFIFO() {
	if out.fifo != nil {
		_ = out.fifo.Close() // Nothing is buffered.
	}
}
