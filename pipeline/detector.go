package pipeline

import (
	"cmp"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// recordingLooks is the least number of looks at a recording's symbols, so that some fall in its bursts.
const recordingLooks = 256

// A detector is the stage that names the alphabet of each output, and labels its symbols.
type detector struct {
	meters []meter
	width  int       // values in a symbol
	column []float32 // one output's share of a block; nil if there is only one
}

func (r *Receiver) newDetector() (*detector, error) {
	format := r.layout.symbols
	d := &detector{width: format.FrameLen() / format.Channels}
	if format.Channels > 1 {
		d.column = make([]float32, r.layout.outputRoom())
	}
	c := constellation.MeterConfig{Hint: r.config.Modulation, MaxGap: r.config.MeasureEvery}
	if r.config.Offline {
		symbols := float64(r.inputs) / r.layout.stride / r.layout.step
		c.MaxGap = cmp.Or(c.MaxGap, 1+int(symbols/recordingLooks))
	}
	for i := range format.Channels {
		if r.config.Decisions != nil {
			c.Labels = r.config.Decisions.Output(i)
		}
		m, err := r.kind().meter(c)
		if err != nil {
			return nil, err
		}
		d.meters = append(d.meters, m)
	}
	return d, nil
}

func (d *detector) write(b Block) error {
	for i, m := range d.meters {
		y := vec.Channel(d.column, b.Output, i, len(d.meters), d.width)
		if err := m.write(y, b.Locked[i]); err != nil {
			return err
		}
	}
	return nil
}

// flush takes the last looks, and writes the last labels.
func (d *detector) flush() error {
	for _, m := range d.meters {
		if err := m.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// A meter is a [constellation.Meter] that takes values in place of real or I/Q samples.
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
