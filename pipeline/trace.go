package pipeline

import (
	"cmp"
	"io"
	"math"
	"strconv"

	"github.com/deconv/deconv/equalizer"
)

// DefaultTraceInterval is the number of outputs from one row of a trace to the next,
// for a filter of the default length: one of the equalizer's blocks.
const DefaultTraceInterval = 256

// Trace has the receiver write its learning curve to dst as CSV, with a row for about
// every so many outputs. For 0, that is [DefaultTraceInterval], or more for a long filter.
// The columns describe the first output:
//
//	outputs  the number so far
//	entropy  in nats, less that of Gaussian noise of the same power
//	locked   0 or 1
//	snr_db   empty while no alphabet is seen; see [Config.MeasureEvery]
//	lag      the inputs before the first tap
//	tap0...  the taps on the first input, as in an [equalizer.Path]; for I/Q, tap0_i, tap0_q...
//
// Each row is one write, and allocates a copy of the filter. A failed write ends the run.
func (r *Receiver) Trace(dst io.Writer, every int) {
	r.Observe(&trace{receiver: r, dst: dst, every: max(every, 0)})
}

// A trace is the observer that writes a learning curve.
type trace struct {
	receiver *Receiver
	dst      io.Writer
	every    int   // outputs between rows
	frames   int64 // of the equalizer's input between rows; 0 until the stages are made
	seen     int64 // frames so far
	rows     int64
	line     []byte
}

// Step ends a block where a row is due.
func (t *trace) Step(n int) int {
	l := t.receiver.layout
	if t.frames == 0 {
		byLength := DefaultTraceInterval * max(t.receiver.Filter().Len()/equalizer.DefaultTaps, 1)
		t.frames = max(int64(math.Round(float64(cmp.Or(t.every, byLength))*l.step)), 1)
	}
	return int(min(int64(n), (t.frames-t.seen%t.frames)*int64(l.tuned.FrameLen())))
}

func (t *trace) Observe(b Block) error {
	t.seen += int64(len(b.Input) / t.receiver.layout.tuned.FrameLen())
	if t.frames == 0 || t.seen/t.frames == t.rows {
		return nil
	}
	filter := t.receiver.Filter()
	t.line = t.line[:0]
	if t.rows == 0 {
		t.line = appendTraceHeader(t.line, filter)
	}
	t.rows = t.seen / t.frames
	t.line = appendTraceRow(t.line, t.receiver.Status().Each[0], filter)
	_, err := t.dst.Write(t.line)
	return err
}

func appendTraceHeader(line []byte, f *equalizer.Filter) []byte {
	parts := []string{""}
	if f.Complex {
		parts = []string{"_i", "_q"}
	}
	line = append(line, "outputs,entropy,locked,snr_db,lag"...)
	for k := range f.Len() {
		for _, part := range parts {
			line = append(line, ",tap"+strconv.Itoa(k)+part...)
		}
	}
	return append(line, '\n')
}

func appendTraceRow(line []byte, o Output, f *equalizer.Filter) []byte {
	line = strconv.AppendInt(line, o.Outputs, 10)
	line = strconv.AppendFloat(append(line, ','), o.Entropy, 'f', 4, 64)
	if o.Locked() {
		line = append(line, ",1,"...)
	} else {
		line = append(line, ",0,"...)
	}
	if o.Named() && o.Symbols.Current {
		line = strconv.AppendFloat(line, o.Symbols.SNR, 'f', 2, 64)
	}
	line = strconv.AppendInt(append(line, ','), int64(f.Paths[0].Lag), 10)
	for _, tap := range f.Paths[0].Taps {
		line = strconv.AppendFloat(append(line, ','), float64(real(tap)), 'g', -1, 32)
		if f.Complex {
			line = strconv.AppendFloat(append(line, ','), float64(imag(tap)), 'g', -1, 32)
		}
	}
	return append(line, '\n')
}
