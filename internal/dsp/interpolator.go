package dsp

import "github.com/deconv/deconv/internal/vec"

const (
	largestSymbol = 2   // the outer levels of 8-PAM are at 1.53
	pulseRollOff  = 0.5 // keeps the pulse within the band of a decoder's own filter
	pulseReach    = 4   // symbols after which the pulse is 50 dB down
)

// An Interpolator turns symbols into a waveform of raised-cosine pulses, for a
// decoder that recovers its own clock. With a factor of n, frame k·n of the
// waveform is frame k of the symbols, so the eye is as open as they are.
//
// It is for symbols of unit RMS, and first limits each value to ±2, so that loud noise
// before a burst does not upset the decoder's gain control. It allocates nothing
// after [NewInterpolator].
type Interpolator struct {
	pulse    [][2 * pulseReach]float32 // for each fraction of a symbol
	frameLen int
	window   []float32 // the latest 2·pulseReach frames
	zeros    []float32
	early    int // frames still to take before the first output
}

// NewInterpolator returns one that writes factor frames for each that it takes. A frame
// has frameLen values, which are interpolated alike. Both numbers must be positive.
func NewInterpolator(factor, frameLen int) *Interpolator {
	p := &Interpolator{
		pulse: make([][2 * pulseReach]float32, factor), frameLen: frameLen, early: pulseReach,
		window: make([]float32, 2*pulseReach*frameLen), zeros: make([]float32, pulseReach*frameLen),
	}
	for i := range p.pulse {
		for j := range p.pulse[i] {
			p.pulse[i][j] = float32(RaisedCosine(float64(pulseReach-1-j)+float64(i)/float64(factor), pulseRollOff))
		}
	}
	return p
}

// Process writes the waveform of whole frames to dst, and returns the number of values.
// dst must be factor times as long as src, and not overlap it.
func (p *Interpolator) Process(dst, src []float32) (n int) {
	for ; len(src) >= p.frameLen; src = src[p.frameLen:] {
		newest := p.window[copy(p.window, p.window[p.frameLen:]):]
		for v := range newest {
			newest[v] = vec.Clamp(src[v], -largestSymbol, largestSymbol)
		}
		if p.early > 0 {
			p.early--
			continue
		}
		for i := range p.pulse {
			for v := range p.frameLen {
				var sum float32
				for j, tap := range &p.pulse[i] {
					sum += tap * p.window[j*p.frameLen+v]
				}
				dst[n] = sum
				n++
			}
		}
	}
	return n
}

// Flush ends the waveform, which then has factor frames for each that was taken.
// dst needs room for the waveform of 4 frames.
func (p *Interpolator) Flush(dst []float32) int { return p.Process(dst, p.zeros) }
