package pipeline

import (
	"cmp"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/detect"
	"github.com/deconv/deconv/internal/trellis"
	"github.com/deconv/deconv/internal/vec"
)

// recordingLooks is the least number of looks at a recording's symbols, so that some fall in its bursts.
const recordingLooks = 256

// A detector is the stage that names the alphabet of each output, and decides its symbols.
// One source is handed on when its reader says, as that may clean the symbols and knows
// which are locked. Several are handed on as they come.
type detector struct {
	readers []reader
	width   int       // values in a symbol
	column  []float32 // one output's share of a block; nil if there is only one
	release func(values []float32, locked []bool) error
	locked  [MaxSources]bool // the memory of release's argument
}

func (r *Receiver) newDetector(e *equalizerStage) (*detector, error) {
	format := r.layout.symbols
	d := &detector{width: format.FrameLen() / format.Channels, release: r.release}
	c := r.readerConfig(e)
	if format.Channels > 1 {
		d.column = make([]float32, r.layout.outputRoom())
	} else {
		c.Retract = r.locks.unlock
		c.Output = func(values []float32, locked bool) error {
			d.locked[0] = locked
			return d.release(values, d.locked[:1])
		}
	}
	for i := range format.Channels {
		if r.config.Decisions != nil {
			c.Labels = r.config.Decisions.Output(i)
		}
		reader, err := r.kind().reader(c)
		if err != nil {
			return nil, err
		}
		d.readers = append(d.readers, reader)
	}
	return d, nil
}

// readerConfig returns the settings that the readers of all outputs share.
func (r *Receiver) readerConfig(e *equalizerStage) detect.Config {
	config, l := r.config, r.layout
	hasSymbols := config.Equalizer.Source != equalizer.Impulsive && !r.signal.isSubband() && config.RecordLength == 0
	c := detect.Config{
		Hint: config.Modulation, MaxGap: config.MeasureEvery, SymbolRate: l.symbols.Rate,
		Offline:    config.Offline && hasSymbols && l.symbols.Channels == 1,
		AnyPattern: !hasSymbols || config.Equalizer.Reference != nil,
		Still:      r.signal.HasCarrier(),
	}
	if config.Offline {
		symbols := float64(r.inputs) / l.stride / l.step
		c.MaxGap = cmp.Or(c.MaxGap, 1+int(symbols/recordingLooks))
	}
	if config.SoftBits != nil {
		c.Soft = config.SoftBits.Write
	}

	switch {
	case c.AnyPattern || l.symbols.Channels > 1 || config.Equalizer.Algorithm == equalizer.SIG:
		c.Sequence = detect.NoSequence
	case config.Freeze && config.Equalizer.Filter != nil: // The output is to be that filter's, and nothing else's.
		c.Sequence, c.NeedsLock = detect.ForLabels, true
	case config.Equalizer.Delay != nil: // The output may not be held back.
		c.Sequence = detect.ForLabels
	default:
		c.Sequence = detect.ForOutput
	}
	// Through a longer filter than that, the input's channel is too long for a trellis.
	isShort := e.Filter().Len() <= detect.MaxInputDelay
	c.ReadsInput = isShort && !c.NeedsLock && l.tuned.Channels == 1 && l.step == 1 && !r.signal.Clocked
	if !config.Offline && !config.Equalizer.TrimDelay {
		c.InputDelay = e.Status().Delay
	}
	return c
}

func (d *detector) write(b Block) error {
	for i, reader := range d.readers {
		y := vec.Channel(d.column, b.Output, i, len(d.readers), d.width)
		reader.SetAdrift(b.adrift)
		if err := reader.write(b.Input, y, b.Locked[i]); err != nil {
			return err
		}
	}
	if len(d.readers) == 1 {
		return nil
	}
	return d.release(b.Output, d.locked[:copy(d.locked[:], b.Locked[:len(d.readers)])])
}

// flush takes the last looks, and hands on all that is held.
func (d *detector) flush() error {
	for _, reader := range d.readers {
		if err := reader.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// A reader is a [detect.Reader] that takes values in place of real or I/Q samples.
type reader interface {
	write(input, y []float32, locked bool) error
	SetAdrift(bool)
	Flush() error
	Reading() constellation.Reading
	Points() []complex64
	Refutes() bool
	Sequenced() bool
	Pattern() trellis.Pattern
}

type readerOf[T equalizer.Sample] struct{ *detect.Reader[T] }

func (r readerOf[T]) write(input, y []float32, locked bool) error {
	return r.Write(vec.Samples[T](input), vec.Samples[T](y), locked)
}

func (samples[T]) reader(c detect.Config) (reader, error) {
	r, err := detect.NewReader[T](c)
	return readerOf[T]{r}, err
}
