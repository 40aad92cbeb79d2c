// Package channel fits a receiver's input to the symbols that came out of it. That
// gives the channel's response, the instants of the symbols in the input, and the
// quality that they would have had with no equalizer.
package channel

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// Limits of a stretch that a [Probe] holds, in symbols.
const (
	MaxStretch = 4096
	MinStretch = searchPieces * pieceLen
)

const (
	// spareReach, in symbols, is added to the filter's span in the search for the output in
	// the input. It covers a link's resampler, and a recording's clock as it wanders from its mean.
	spareReach = 128
	// finestStep is the fewest samples a symbol that are kept of an input with many more.
	finestStep = 8
)

// A Config describes the receiver that a [Probe] watches.
type Config struct {
	// Input describes the frames that its equalizer takes.
	Input stream.Format
	// Outputs is the number of symbols in a frame of its output.
	Outputs int
	// Step is the nominal number of input frames for each output frame.
	Step float64
	// Clocked says that it recovers a clock, so that a symbol may lie between two samples.
	Clocked bool
	// Staggered says that Q is half a symbol behind I, as in OQPSK.
	Staggered bool
	// Taps is the length of its filter.
	Taps int
	// Late is the most symbols by which the stretch that is asked about may have ended.
	Late int
	// KeepOutputs reserves what [Probe.Hold], [Probe.Responses] and the excerpts need.
	KeepOutputs bool
}

// A Clock is what the receiver knows of the present timing. A probe starts its search from there.
type Clock struct {
	Step    float64 // input frames for each output frame
	Delay   float64 // input frames by which the output is late
	Carrier float64 // cycles a symbol that are being taken off
}

// A Probe keeps the latest inputs and outputs of a receiver. Only the methods that
// return slices, and [Probe.Kurtosis], allocate.
type Probe struct {
	config  Config
	symbols int64 // output frames so far
	latest  tapes
	held    stretch
	aligner *aligner

	sampled [2][beforeLen]complex64 // the input at the instants of I, and of Q
	best    [beforeLen]complex64    // the input that was best at those instants
	part    [beforeLen]complex64    // I or Q of the symbols
}

// tapes are the recent frames on both sides of the equalizer.
type tapes struct{ inputs, outputs *tape }

// A stretch is a run of output frames, and the tapes that hold it.
type stretch struct {
	tapes
	from, to int64   // output frames
	guess    timing  // of the first of them on the input's tape
	carrier  float64 // cycles a symbol
}

// NewProbe returns a probe that has seen nothing.
func NewProbe(c Config) *Probe {
	skip := max(math.Floor(c.Step/finestStep), 1)
	step := c.Step / skip
	reach := spareReach + c.Taps
	inputFrames := stream.BlockLen/c.Input.FrameLen()/int(skip) + alignerSpan(MaxStretch, 2*reach, step)
	p := &Probe{config: c, aligner: newAligner(beforeLen, reach, step, c.Clocked)}
	p.latest.inputs = newTape(c.Input, int64(skip), inputFrames)
	if c.KeepOutputs {
		output := stream.Format{Channels: c.Outputs, Complex: c.Input.Complex}
		p.latest.outputs = newTape(output, 1, 2*MaxStretch+c.Late)
		p.held.outputs = newTape(output, 1, 2*MaxStretch+c.Late)
		p.held.inputs = newTape(c.Input, int64(skip), inputFrames)
	}
	return p
}

// Write takes whole frames of the input, and the outputs that came of them.
func (p *Probe) Write(input, output []float32) {
	p.latest.inputs.write(input)
	p.symbols += int64(len(output) / (p.config.Input.FrameLen() / p.config.Input.Channels * p.config.Outputs))
	if p.config.KeepOutputs {
		p.latest.outputs.write(output)
	}
}

// Hold keeps the recent output frames from one up to another, and their inputs,
// in place of those that it held.
func (p *Probe) Hold(from, to int64, c Clock) {
	p.held.inputs.copyFrom(p.latest.inputs)
	p.held.outputs.copyFrom(p.latest.outputs)
	p.held = stretch{p.held.tapes, from, to, p.guess(from, c), c.Carrier}
}

// Held returns the output frame at which the held stretch ends, or 0 if there is none.
func (p *Probe) Held() int64 { return p.held.to }

// guess returns about where on the input's tape an output frame is.
func (p *Probe) guess(symbol int64, c Clock) timing {
	inputs := p.latest.inputs
	at := float64(inputs.frames) - c.Delay/2 - float64(p.symbols-symbol)*c.Step
	return timing{at / float64(inputs.skip), c.Step / float64(inputs.skip)}
}

// Kurtosis returns the excess over a Gaussian's, of the first input's latest samples.
func (p *Probe) Kurtosis() float64 {
	inputs := p.latest.inputs
	x := make([]complex64, min(MaxStretch, inputs.end()))
	inputs.read(x, 0, inputs.end()-int64(len(x)))
	fourth := 0.0
	for _, z := range x {
		power := vec.Power(complex128(z))
		fourth += power * power / float64(len(x))
	}
	if inputs.format.Complex {
		return fourth - 2
	}
	return fourth - 3
}
