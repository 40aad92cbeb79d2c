package pipeline

import "github.com/deconv/deconv/internal/dsp"

// maxInterpolation is the most samples a symbol that the output may have.
const maxInterpolation = 100

// A shaper is a stage between the symbols and the sink. Both methods return whole
// frames in the shaper's own memory, which are good until the next call.
type shaper interface {
	process(src []float32) []float32
	// flush ends the stream.
	flush() []float32
}

func (r *Receiver) newShapers() (shapers []shaper) {
	if band := r.front.subband; band != nil {
		shapers = append(shapers, bandRestorer{&band.Up, &r.inputs})
	}
	factor := r.config.OutputSamplesPerSymbol
	if factor == 0 {
		return shapers
	}
	// I and Q are interpolated alike, so they are two more channels.
	interpolator := dsp.NewInterpolator(factor, r.layout.output.FrameLen())
	return append(shapers, waveform{interpolator, make([]float32, factor*r.layout.outputRoom())})
}

// waveform is the shaper that writes several samples a symbol.
type waveform struct {
	interpolator *dsp.Interpolator
	values       []float32
}

func (w waveform) process(src []float32) []float32 {
	return w.values[:w.interpolator.Process(w.values, src)]
}

func (w waveform) flush() []float32 { return w.values[:w.interpolator.Flush(w.values)] }
