package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// Lengths for measuring, in symbols.
const (
	// beforeLen is the stretch on which the input is measured, which gives its SNR to 0.3 dB.
	beforeLen = 1024
	// beforeGrowth is the factor by which a run grows from one such measurement to the next,
	// as each costs several looks at the output. That stops at longestBefore.
	beforeGrowth, longestBefore = 64, 1 << 21
	// spareReach is added to the filter's span in the search for the output's symbols in the input.
	// It covers a link's resampler, and a recording's clock as it wanders from its mean.
	spareReach = 128
	// finestStep is the samples a symbol that are kept of an input with many more.
	finestStep = 8
	// recordingLooks is the least number of looks at a recording, so that they fall in its bursts.
	recordingLooks = 256
)

// A meter is a [constellation.Meter] that takes values.
type meter interface {
	write(y []float32, locked bool) error
	Flush() error
	Reading() constellation.Reading
	Points() []complex64
}

type meterOf[T equalizer.Sample] struct{ *constellation.Meter[T] }

func (m meterOf[T]) write(y []float32, locked bool) error { return m.Write(vec.Samples[T](y), locked) }

func (samples[T]) meter(c constellation.MeterConfig) (meter, error) {
	m, err := constellation.NewMeter[T](c)
	return meterOf[T]{m}, err
}

// symbols is the observer that names, measures and labels each output.
type symbols struct {
	pipeline  *Pipeline
	format    stream.Format // of the equalizer's output
	outputs   []measured
	frames    int64     // of those so far
	one       []float32 // one output's share of a block
	diagnosis Diagnosis

	input   *tape
	aligner *aligner
	before  [2][beforeLen]complex64
	part    [beforeLen]complex64 // I or Q of the symbols
	probe   *probe               // nil unless the channel is to be estimated
}

// measured is what is kept of one output.
type measured struct {
	Output
	clearest constellation.Reading // of those of its present alphabet
	meter    meter
	locked   int64 // outputs so far
	due      int64 // at the next measurement of the input
}

// planSymbols checks the hint. The meters are made when the run starts.
func (p *Pipeline) planSymbols(context.Context) error {
	if hint := p.config.Modulation; hint != constellation.None && hint.For(p.format.Complex) == constellation.None {
		return refuse(fmt.Errorf("%w, and %v needs I/Q", ErrRealOutput, hint))
	}
	in, c := p.signal.Format(), p.config
	skip := max(math.Floor(c.stride()/finestStep), 1)
	reach := spareReach + p.core.filter().Len()
	s := &symbols{
		pipeline: p, format: p.format, outputs: make([]measured, p.format.Channels),
		aligner: newAligner(beforeLen, reach, c.stride()/skip, c.SamplesPerSymbol != 0),
	}
	if s.format.Channels > 1 {
		s.one = make([]float32, p.blockLen())
	}
	// A look may have ended a block ago.
	s.input = newTape(in, int64(skip), stream.BlockLen/int(skip)+alignerSpan(probeLen, 2*reach, c.stride()/skip))
	if c.EstimateChannel {
		s.probe = newProbe(s)
	}
	p.symbols = s
	p.Observe(s)
	p.describers = append(p.describers, s.describe)
	return nil
}

// start makes the meters.
func (s *symbols) start() (err error) {
	p := s.pipeline
	c := constellation.MeterConfig{Hint: p.config.Modulation, MaxGap: p.config.MeasureEvery}
	if p.config.Offline {
		total := float64(p.signal.origin.frames) / p.signal.stride / p.config.stride()
		c.MaxGap = cmp.Or(c.MaxGap, 1+int(total/recordingLooks))
	}
	for i := range s.outputs {
		if p.config.Decisions != nil {
			c.Labels = p.config.Decisions.Output(i)
		}
		if s.outputs[i].meter, err = kindOf(s.format).meter(c); err != nil {
			return &ConfigError{err}
		}
	}
	return nil
}

func (s *symbols) Observe(input, output []float32) error {
	s.input.write(input)
	if len(output) == 0 {
		return nil
	}
	frames := int64(len(output) / s.format.FrameLen())
	s.frames += frames
	status := s.pipeline.coreStatus()
	for i := range s.outputs {
		// The count of locked outputs says where in the block the lock came or went.
		o, now := &s.outputs[i], s.pipeline.outputStatus(i, status)
		y := vec.Channel(s.one, output, i, len(s.outputs), s.format.FrameLen()/len(s.outputs))
		locked := min(max(now.LockedOutputs-o.locked, 0), frames)
		if o.locked = now.LockedOutputs; s.pipeline.config.Offline && now.Locked() { // A player's counts run ahead.
			locked = frames
		}
		split := locked
		if now.Locked() {
			split = frames - locked
		}
		at := int(split) * len(y) / int(frames)
		if err := cmp.Or(o.meter.write(y[:at], !now.Locked()), o.meter.write(y[at:], now.Locked())); err != nil {
			return err
		}
	}
	if s.probe != nil {
		s.probe.outputs.write(output)
	}
	s.takeReadings(status, false)
	return nil
}

// flush takes the last looks, and writes the last labels.
func (s *symbols) flush() error {
	for _, o := range s.outputs {
		if err := o.meter.Flush(); err != nil {
			return err
		}
	}
	s.takeReadings(s.pipeline.coreStatus(), true)
	return nil
}

// takeReadings follows up any new look at an output with one at the input.
func (s *symbols) takeReadings(status link.Status, final bool) {
	for i := range s.outputs {
		o := &s.outputs[i]
		r := o.meter.Reading()
		if r.Assumed && o.locked == 0 { // A hint is no evidence.
			r = constellation.Reading{}
		}
		fresh := r.End != o.Symbols.End
		if fresh && (final || r.End >= o.due || r.Alphabet != o.Symbols.Alphabet) {
			o.due = r.End + min(beforeGrowth*r.End, int64(cmp.Or(s.pipeline.config.MeasureEvery, longestBefore)))
			if before, ok := s.measureBefore(o.meter.Points(), r, status); ok || r.Alphabet != o.Symbols.Alphabet {
				o.Before, o.HasBefore = before, ok
			}
		}
		if o.Symbols = r; i == 0 && s.probe != nil {
			s.probe.follow(status, fresh, final)
		}
		if r.Alphabet != o.clearest.Alphabet || r.SNR > o.clearest.SNR {
			o.clearest = r
		}
		// The last reading of a recording that ends in noise is only the edge of a burst.
		if final && !r.Current && s.pipeline.config.Offline {
			o.Symbols.Quality, o.Symbols.End = o.clearest.Quality, o.clearest.End
		}
	}
}

// guess returns about where on the input's tape an output's symbol is.
func (s *symbols) guess(symbol int64, status link.Status) timing {
	step := cmp.Or(status.SamplesPerSymbol, s.pipeline.config.stride())
	at := float64(s.input.frames) - float64(status.Delay)/2 - float64(s.frames-symbol)*step
	return timing{at / float64(s.input.skip), step / float64(s.input.skip)}
}

func (s *symbols) describe(status *Status) {
	c := s.pipeline.config.Equalizer
	status.Sources, status.Diagnosis = len(s.outputs), s.diagnosis
	status.WidelyLinear, status.HasFeedback, status.HasReference = c.WidelyLinear, c.Feedback, c.Reference != nil
	for i := range s.outputs {
		status.Each[i] = s.outputs[i].Output
		status.Each[i].Status = s.pipeline.outputStatus(i, status.Status)
	}
}
