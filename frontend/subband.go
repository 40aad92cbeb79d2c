package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

// minSubband is the least width of a [Subband], in cycles a sample.
const minSubband = 1e-3

// A Subband takes one band out of a signal, at the lowest rate that holds it, and
// puts what is made of it back. A filter between the two sees nothing outside
// the band, and so can raise no noise there.
//
// Neither direction adds a delay, though an output comes only once the inputs
// around it have. The edges of the band are 6 dB down in each, and a twentieth of
// its width beyond them is 60 dB down. It is not safe for concurrent use.
type Subband struct {
	// Down takes the signal and gives the band, and Up does the reverse.
	Down, Up Converter
	// Ratio is the number of the signal's samples for each of the band's.
	Ratio float64
	// Complex says that the band's samples are I/Q, as they are unless it is the
	// lowest of a real signal.
	Complex bool
}

// NewSubband returns the converters for a band of a real or an I/Q signal. The band
// must be at least 1/1,000 of the sample rate wide.
func NewSubband(band Band, isComplex bool) (*Subband, error) {
	if err := (Config{Kind: Linear, Complex: isComplex, Band: band}).Check(); err != nil {
		return nil, err
	}
	centre, width, gain := dsp.Band(band).Middle(), band.High-band.Low, 1.0
	if width < minSubband {
		return nil, fault.New("frontend", "the band must be at least %g of the sample rate wide, not %g", minSubband, width)
	}
	s := &Subband{Complex: isComplex || band.Low > 0}
	if !s.Complex {
		centre, width = 0, 2*width
	} else if !isComplex { // whose power is shared with its mirror image
		gain = math.Sqrt2
	}
	s.Ratio = 1 / width
	s.Down = Converter{from: isComplex, to: s.Complex, gain: gain, before: centre}
	s.Down.start(s.Ratio, dsp.FlatEdge*width, (1-dsp.FlatEdge)*width, int(subbandPhases*width)+1)
	s.Up = Converter{from: s.Complex, to: isComplex, gain: gain, after: -centre}
	s.Up.start(width, dsp.FlatEdge, 1-dsp.FlatEdge, subbandPhases)
	return s, nil
}

// Delay returns the most samples of the signal for which an output waits, down and up again.
func (s *Subband) Delay() int {
	return s.Down.resampler.Reach() + int(math.Ceil(s.Ratio*float64(s.Up.resampler.Reach())))
}

// A Converter is one direction of a [Subband]. Its output does not depend on how
// the input is cut into calls.
type Converter struct {
	from, to      bool    // whether each side is I/Q
	before, after float64 // the frequencies that are taken off on each side
	gain          float64

	resampler       dsp.Resampler
	x               []complex64
	out             []float32
	inputs, outputs int64
}

func (c *Converter) start(ratio, pass, stop float64, phases int) {
	c.resampler.Set(ratio, pass, stop, phases, minBlock)
	c.x, c.out = make([]complex64, minBlock), make([]float32, 0, 4*SubbandBlock)
}

// SubbandBlock is the most samples, on the signal's side, that a [Converter] can
// process in one call without allocating.
const SubbandBlock = 1 << 13

// Process converts whole samples. The result is valid until the next call.
func (c *Converter) Process(src []float32) []float32 {
	c.out = c.out[:0]
	for len(src) > 0 {
		values := src[:min(len(src), len(c.x)*dsp.Width(c.from))]
		src = src[len(values):]
		in := dsp.Channel{Values: values, Complex: c.from, FrameLen: dsp.Width(c.from)}
		x := c.x[:in.Len()]
		for i := range x {
			x[i] = complex64(complex128(in.At(i)) * oscillator(c.before, c.inputs))
			if !(vec.Power(complex128(x[i])) < dsp.Largest*dsp.Largest) {
				x[i] = 0
			}
			c.inputs++
		}
		c.convert(x)
	}
	return c.out
}

// Flush ends the input, and returns the outputs that are left of so many in all.
func (c *Converter) Flush(total int64) []float32 {
	c.out = c.out[:0]
	left := max(total-c.outputs, 0)
	for clear(c.x); c.outputs < total; {
		c.convert(c.x)
	}
	return c.out[:left*int64(dsp.Width(c.to))]
}

func (c *Converter) convert(x []complex64) {
	for _, v := range c.resampler.Process(x) {
		z := dsp.Scaled(complex128(v)*oscillator(c.after, c.outputs), c.gain)
		c.out = append(c.out, float32(real(z)))
		if c.to {
			c.out = append(c.out, float32(imag(z)))
		}
		c.outputs++
	}
}

// oscillator returns what takes a frequency off sample n.
func oscillator(frequency float64, n int64) complex128 {
	if frequency == 0 {
		return 1
	}
	return dsp.Phasor(-frequency * float64(n))
}
