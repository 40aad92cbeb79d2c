package pipeline

import (
	"context"
	"io"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// The limits of [Config.RecordLength].
const (
	MinRecordLength = 32
	MaxRecordLength = 1 << 22
)

// checkRecords refuses what does not go with records.
func (c Config) checkRecords() error {
	e := c.Equalizer
	switch s := c.signal(0); {
	case c.RecordLength == 0:
		return nil
	case c.RecordLength < MinRecordLength || c.RecordLength > MaxRecordLength:
		return refuse("a record has %d to %d samples, not %d", MinRecordLength, MaxRecordLength, c.RecordLength)
	case s.isLink() || s.isSubband() || c.OutputSamplesPerSymbol != 0:
		return refuse("${RecordLength} keeps each sample in its place, so it takes no symbol rate, carrier, band or link's filter")
	case e.Algorithm != equalizer.Auto || e.Inputs > 1 || e.Sources > 1 || e.WidelyLinear || e.Feedback || e.Reference != nil:
		return refuse("${RecordLength} fits one plain filter; leave out ${Algorithm}, ${Sources}, ${WidelyLinear}, ${Feedback} and ${Reference}")
	}
	return nil
}

// shapedForRecords fills in what records imply: an offline fit, with no more taps than they allow.
func (c Config) shapedForRecords() Config {
	if c.RecordLength == 0 {
		return c
	}
	c.Offline = true
	if e := &c.Equalizer; e.Taps == 0 && e.Filter == nil {
		e.Taps = min(equalizer.DefaultTaps, c.RecordLength/equalizer.RecordPerTap)
	}
	return c
}

// A centring is a sink that takes each record's own offset off, and writes it on.
type centring struct {
	dst     stream.Sink
	width   int       // values in a sample
	record  []float32 // so far; its capacity is a whole one
	scratch []float32
}

func newCentring(dst stream.Sink, length, width int) *centring {
	return &centring{dst: dst, width: width, record: make([]float32, 0, length*width), scratch: make([]float32, 0, length)}
}

func (c *centring) Write(src []float32) error {
	for len(src) > 0 {
		n := min(len(src), cap(c.record)-len(c.record))
		c.record, src = append(c.record, src[:n]...), src[n:]
		if len(c.record) < cap(c.record) {
			break
		}
		for part := range c.width {
			c.centre(c.record[part:])
		}
		if err := c.dst.Write(c.record); err != nil {
			return err
		}
		c.record = c.record[:0]
	}
	return nil
}

// centre takes the baseline off one coordinate of a record, which starts x.
func (c *centring) centre(x []float32) {
	finite := c.scratch[:0]
	for i := 0; i < len(x); i += c.width {
		if x[i]*0 == 0 {
			finite = append(finite, x[i])
		}
	}
	if len(finite) == 0 {
		return
	}
	offset := baseline(finite)
	for i := 0; i < len(x); i += c.width {
		x[i] -= offset
	}
}

// baseline returns the level about which some samples vary, and reorders them. Pulses
// would pull the mean after them, and the median of symbols lies on one of their levels.
// So it is the median where the samples crowd round that, as a Gaussian's do not.
func baseline(x []float32) float32 {
	const gaussianRatio = 0.8 // of the mean distance from the centre to the RMS distance
	median := dsp.Median(x)
	var sum, distances, squares float64
	for _, v := range x {
		d := float64(v) - float64(median)
		sum, distances, squares = sum+d, distances+math.Abs(d), squares+d*d
	}
	n := float64(len(x))
	if distances/n < gaussianRatio*math.Sqrt(squares/n-sum*sum/(n*n)) {
		return median
	}
	return median + float32(sum/n)
}

// playRecords fits one filter to all the records, unless a given one is frozen, and applies it to each.
func (r *Receiver) playRecords(ctx context.Context) error {
	if length := r.config.RecordLength; r.inputs%int64(length) != 0 {
		return fault.New("pipeline", "%d samples are not whole records of %d", r.inputs, length)
	}
	stage, err := r.kind().records(ctx, r.recording.Recording, r.plan, r.layout)
	if err != nil {
		return err
	}
	if err := r.start(stage); err != nil {
		return err
	}
	return r.play(ctx)
}

func (samples[T]) records(ctx context.Context, rec equalizer.Recording, p plan, l layout) (_ *equalizerStage, err error) {
	c, length := p.config.Equalizer, p.config.RecordLength
	filter := c.Filter
	var status equalizer.Status
	if p.config.Freeze && filter != nil {
		status, err = equalizer.JudgeRecords[T](ctx, rec, length, c)
	} else if filter, status, err = equalizer.FitRecords[T](ctx, rec, length, c); err == nil {
		filter.Levels[0].Offset = 0 // The baseline stays at 0.
	}
	if err != nil {
		return nil, err
	}
	stage := newEqualizerStage(newRecordPlayer[T](rec, length, filter, status), l)
	stage.fit = &fit{filter: filter, status: link.Status{Status: status}}
	return stage, nil
}

// A recordPlayer is the core of a recording of records. The filter looks both ways
// within each, so it reads them for itself, and Process only says how many outputs are due.
type recordPlayer[T equalizer.Sample] struct {
	rec    equalizer.Recording
	filter *equalizer.Filter
	status equalizer.Status

	taps   []T // with the gain, for the oldest sample first
	padded []T // a record, between as many more samples as the taps reach
	before int // of those, the number in front
	output []T
	left   []T   // the part of output that has not been given
	at     int64 // the value at which the next record starts
}

func newRecordPlayer[T equalizer.Sample](rec equalizer.Recording, length int, f *equalizer.Filter, status equalizer.Status) *recordPlayer[T] {
	path := f.Paths[0]
	// Output n is the filter's output n+Delay. Zeros extend the taps to cover sample n itself.
	newest := f.Delay - path.Lag
	ahead, behind := max(newest, 0), max(len(path.Taps)-1-newest, 0)
	taps := make([]T, behind+1+ahead)
	for k, tap := range path.Taps {
		taps[behind+newest-k] = vec.From[T](dsp.Scaled(complex128(tap), f.Levels[0].Gain))
	}
	return &recordPlayer[T]{
		rec: rec, filter: f, status: status,
		taps: taps, padded: make([]T, behind+length+ahead), before: behind, output: make([]T, length),
	}
}

func (p *recordPlayer[T]) Process(dst, src []float32) int {
	for due := vec.Samples[T](dst[:len(src)]); len(due) > 0; {
		if len(p.left) == 0 {
			p.filterNext()
		}
		n := copy(due, p.left)
		due, p.left = due[n:], p.left[n:]
		p.status.Outputs += int64(n)
	}
	return len(src)
}

// filterNext filters the next record. Beyond its ends, it is taken to hold its first and last values.
func (p *recordPlayer[T]) filterNext() {
	record := p.padded[p.before:][:len(p.output)]
	values := vec.Floats(record)
	_, _ = p.rec.ReadAt(values, p.at) // The receiver reads the same values, and meets any error.
	p.at += int64(len(values))
	for i, v := range record {
		if v*0 != 0 {
			record[i] = 0
			p.status.NonFinite++
		}
	}
	for i := range p.padded[:p.before] {
		p.padded[i] = record[0]
	}
	for i := p.before + len(record); i < len(p.padded); i++ {
		p.padded[i] = record[len(record)-1]
	}
	vec.Filter(p.output, p.padded, p.taps)
	dsp.Mend(vec.Floats(p.output), vec.Floats(p.output)) // A huge sample may have overflowed.
	p.left = p.output
}

func (p *recordPlayer[T]) Flush([]float32) (int, error)  { return 0, io.EOF }
func (p *recordPlayer[T]) Room() int                     { return stream.BlockLen }
func (p *recordPlayer[T]) Locked(int) bool               { return p.status.Locked() }
func (p *recordPlayer[T]) Status() link.Status           { return link.Status{Status: p.status} }
func (p *recordPlayer[T]) OutputStatus(int) link.Status  { return p.Status() }
func (p *recordPlayer[T]) Diagnose() equalizer.Diagnosis { return equalizer.Diagnosis{} }
func (p *recordPlayer[T]) Filter() *equalizer.Filter     { return p.filter.Clone() }
