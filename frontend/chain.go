package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fsk"
	"github.com/deconv/deconv/internal/vec"
)

// A chain tunes every input of a frame alike, and gives the output's frames.
type chain struct {
	Config
	dsp.Plan
	sps         float64 // input frames in a symbol
	tuners      []dsp.Tuner
	corrections []dsp.Correction   // by input
	fm          []*fsk.Demodulator // by input, or none
	powers      []float64          // the blanker's
	notch       notch
	out         []float32
	lead        int         // the input whose carrier is followed,
	led         []complex64 // and its latest block, before any discriminator
}

// planFor returns how to tune to a signal.
func (c Config) planFor(s Signal) dsp.Plan {
	sps := 1 / s.SymbolRate
	block := vec.Clamp(cheapBlock, blockSymbols*sps, 2*blockSymbols*sps)
	if c.Prompt {
		block = promptSymbols * sps
	}
	p := dsp.Plan{Ratio: 1, Stop: 0.5, Block: min(max(dsp.FloorPow2(block), minBlock), dsp.MaxBlock)}
	switch {
	case sps < 2*(1-1e-9):
		p.Ratio = 0.5
	case s.Kind == FM || s.Kind == OOK:
		p.Pass = max(s.Width, minFMWidth*s.SymbolRate) / 2
		if !c.Complex { // The mirror image of audio tones lies beyond 0 or ½.
			p.Pass = min(p.Pass, max(min(s.Center, 0.5-s.Center), minFMWidth*s.SymbolRate/2))
		}
		p.Stop = dsp.Transition * p.Pass
		p.Ratio = float64(dsp.FloorPow2(min(sps/minOutputRate, 1/(2*p.Stop))))
	case s.Kind != Baseband && sps >= 2*minOutputRate:
		p.Ratio = float64(dsp.FloorPow2(sps / minOutputRate))
		p.Pass, p.Stop = flatTo*s.SymbolRate, 1/p.Ratio-cleanTo*s.SymbolRate
	}
	// A real input's mirror image may be too near for that filter. It lies beyond 0 or ½.
	if edge := min(s.Center, 0.5-s.Center) / s.SymbolRate; !c.Complex && c.ComplexOutput() && edge > 0.5 && edge < flatTo {
		p.Pass, p.Stop = (edge-mirrorTransition/2)*s.SymbolRate, (edge+mirrorTransition/2)*s.SymbolRate
	}
	return p
}

func newChain(c Config, p dsp.Plan, sps float64) *chain {
	n := c.inputs()
	ch := &chain{Config: c, Plan: p, sps: sps, tuners: make([]dsp.Tuner, n), corrections: make([]dsp.Correction, n)}
	for i := range ch.tuners {
		ch.tuners[i].Set(p)
		if c.Kind == FM {
			ch.fm = append(ch.fm, fsk.New(sps/p.Ratio))
		}
	}
	ch.notch = newNotch(int(float64(p.Block)/p.Ratio) + 4)
	ch.powers = make([]float64, p.Block)
	ch.out = make([]float32, (int(float64(p.Block)/p.Ratio)+4)*c.outputLen())
	return ch
}

// reset starts a new stream.
func (c *chain) reset() {
	for i := range c.tuners {
		c.tuners[i].Reset()
	}
	for _, d := range c.fm {
		d.Reset()
	}
}

// changesNothing reports whether the output is the input.
func (c *chain) changesNothing() bool { return c.Kind == Baseband && c.Ratio == 1 && !c.Blank }

// outputs returns the number of frames that stand for so many of the input.
func (c *chain) outputs(inputs int64) int64 { return int64(math.Ceil(float64(inputs) / c.Ratio)) }

// blanked returns a block of one input without its spikes. It is valid until the next call to process.
func (c *chain) blanked(block dsp.Channel) dsp.Channel {
	x := c.tuners[0].Block
	block.Load(x)
	blank(x, c.powers)
	return dsp.Channel{Values: vec.Floats(x), Complex: true, FrameLen: 2}
}

// process tunes a block of frames, or fewer and then silence. The oscillator has
// a phase at the first, and a mean frequency through them. The outputs are valid
// until the next call.
func (c *chain) process(frames []float32, phase, frequency float64) []float32 {
	stride, n := c.outputLen(), 0
	for input := range c.tuners {
		t, src := &c.tuners[input], c.input(frames, input)
		src.Correction = c.corrections[input]
		src.Load(t.Block)
		if c.Blank {
			blank(t.Block, c.powers)
		}
		x := t.Process(phase, frequency)
		if c.ComplexOutput() && c.Kind != Baseband {
			c.notch.remove(x, c.sps/c.Ratio)
		}
		n = len(x)
		if input == c.lead {
			c.led = x
		}
		switch dst := c.out[input*dsp.Width(c.ComplexOutput()):]; {
		case c.Kind == FM:
			c.fm[input].Spike = -frequency * c.Ratio
			n = c.fm[input].Process(dst, stride, x)
		case c.Kind == OOK:
			dsp.Envelope(dst, stride, x)
		case c.ComplexOutput() && stride == 2:
			copy(dst, vec.Floats(x))
		case c.ComplexOutput():
			for i, v := range x {
				dst[i*stride], dst[i*stride+1] = real(v), imag(v)
			}
		default:
			for i, v := range x {
				dst[i*stride] = real(v)
			}
		}
	}
	return c.out[:n*stride]
}
