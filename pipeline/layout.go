package pipeline

import (
	"cmp"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/stream"
)

// A layout describes the frames between the stages.
type layout struct {
	// known is false while a search has yet to settle the front end's rate. The
	// rest is then only assumed.
	known bool

	tuned   stream.Format // from the front end to the equalizer
	symbols stream.Format // from the equalizer on
	output  stream.Format // to the sink

	stride           float64 // input frames for each tuned one
	step             float64 // tuned frames for each symbol, nominally
	samplesPerSymbol float64 // the step if a clock is recovered, and otherwise 0
}

// layoutAfter returns the layout that follows from a front end as it now is.
func (p plan) layoutAfter(f *frontEnd) layout {
	l := layout{known: true, stride: 1, samplesPerSymbol: p.signal.SamplesPerSymbol}
	switch {
	case p.signal.isSubband():
		l.stride = f.subband.Ratio
	case p.signal.isTuned():
		s := f.status()
		l.known = f.hasSettled()
		l.stride = cmp.Or(s.Ratio, 1)
		l.samplesPerSymbol = cmp.Or(s.SamplesPerSymbol, link.MinSamplesPerSymbol)
	}

	e := p.config.Equalizer
	switch {
	case p.signal.isLink():
		l.step = cmp.Or(l.samplesPerSymbol, 1)
	case e.Filter != nil:
		l.step = float64(max(e.Filter.Decimation, 1))
	default:
		l.step = float64(max(e.Decimation, 1))
	}

	l.tuned = stream.Format{Rate: p.input.Rate / l.stride, Channels: p.input.Channels, Complex: p.equalizesIQ()}
	l.symbols = stream.Format{Rate: cmp.Or(p.config.SymbolRate, l.tuned.Rate/l.step), Channels: e.Sources, Complex: l.tuned.Complex}
	l.output = l.symbols
	if p.signal.isSubband() {
		l.output = p.input
	}
	l.output.Rate *= float64(max(p.config.OutputSamplesPerSymbol, 1))
	return l
}

// blockFrames returns the most tuned frames in a block.
func (l layout) blockFrames() int { return max(stream.BlockLen/l.tuned.FrameLen(), 1) }

// outputRoom returns the most values of output that a block or a flush can give.
func (l layout) outputRoom() int {
	return max(l.blockFrames(), 4*equalizer.MaxTaps) * l.tuned.FrameLen()
}

// Format describes the frames that the sink is given. Where the symbol rate has
// to be found, its Rate holds only from the first output on, or once [New] has returned.
func (r *Receiver) Format() stream.Format { return r.layout.output }

// EqualizerFormat describes a [Block]'s Input. It is the receiver's own input
// unless a front end has changed that.
func (r *Receiver) EqualizerFormat() stream.Format { return r.layout.tuned }

// SymbolFormat describes a [Block]'s Output. It is the sink's format unless the
// symbols are made into a waveform, or a band is put back in its place.
func (r *Receiver) SymbolFormat() stream.Format { return r.layout.symbols }

// Stride returns the number of input frames for each that the equalizer takes.
// It is 1 unless a front end has changed the rate.
func (r *Receiver) Stride() float64 { return r.layout.stride }
