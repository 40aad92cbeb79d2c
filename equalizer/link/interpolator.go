package link

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

// MaxInterpolation is the most samples a symbol that an [Interpolator] writes.
const MaxInterpolation = 100

// An Interpolator turns symbols into a waveform of raised-cosine pulses, for a
// decoder that recovers its own clock. With a factor of n, frame k·n of the
// waveform is frame k of the symbols, so the eye is as open as they are.
//
// It is for symbols of unit RMS, and first limits I and Q to ±2, so that loud noise
// before a burst does not upset the decoder's gain control. It allocates nothing
// after [NewInterpolator].
type Interpolator[T Sample] struct {
	pulse  [][2 * pulseReach]float32 // for each fraction of a symbol
	window []T                       // the latest 2·pulseReach frames
	zeros  []T
	early  int // frames still to take before the first output
}

// NewInterpolator returns one that writes factor frames for each that it takes,
// from 1 to [MaxInterpolation]. A frame has a sample of each channel.
func NewInterpolator[T Sample](factor, channels int) (*Interpolator[T], error) {
	if factor < 1 || factor > MaxInterpolation {
		return nil, fault.New("link", "a waveform has 1 to %d samples a symbol, not %d", MaxInterpolation, factor)
	}
	if channels < 1 {
		return nil, fault.New("link", "a waveform needs a channel, not %d", channels)
	}
	p := &Interpolator[T]{
		pulse: make([][2 * pulseReach]float32, factor), early: pulseReach,
		window: make([]T, 2*pulseReach*channels), zeros: make([]T, pulseReach*channels),
	}
	for i := range p.pulse {
		for j := range p.pulse[i] {
			p.pulse[i][j] = float32(dsp.RaisedCosine(float64(pulseReach-1-j)+float64(i)/float64(factor), pulseRollOff))
		}
	}
	return p, nil
}

// Process writes the waveform of whole frames to dst, and returns how many
// samples that is. dst must be factor times as long as src, and not overlap it.
func (p *Interpolator[T]) Process(dst, src []T) (n int) {
	channels := len(p.window) / (2 * pulseReach)
	window, width := vec.Floats(p.window), channels*vec.Width[T]()
	for ; len(src) >= channels; src = src[channels:] {
		copy(p.window[copy(p.window, p.window[channels:]):], src)
		for v := len(window) - width; v < len(window); v++ {
			window[v] = min(max(window[v], -largestSymbol), largestSymbol)
		}
		if p.early > 0 {
			p.early--
			continue
		}
		for i := range p.pulse {
			frame := vec.Floats(dst[n:][:channels])
			for v := range frame {
				var sum float32
				for j, tap := range &p.pulse[i] {
					sum += tap * window[j*width+v]
				}
				frame[v] = sum
			}
			n += channels
		}
	}
	return n
}

// Flush ends the waveform, which then has factor frames for each that was taken.
// dst needs room for the waveform of 4 frames.
func (p *Interpolator[T]) Flush(dst []T) int { return p.Process(dst, p.zeros) }
