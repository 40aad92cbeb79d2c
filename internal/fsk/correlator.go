package fsk

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// tones describes the low tone and the high one.
type tones struct {
	frequency [2]float64
	gain      [2]float32 // that makes them equally strong, as a radio's audio seldom leaves them
	// step turns the correlation of a symbol with one tone to the phase of the next
	// symbol's with another, from the middle of the one to that of the other.
	step [2][2]complex64
}

// newTones returns tones that are equally strong, and whose phase is continuous.
func newTones(low, high float64) tones {
	t := tones{frequency: [2]float64{low, high}, gain: [2]float32{1, 1}}
	for from, f := range t.frequency {
		for to, g := range t.frequency {
			t.step[from][to] = complex64(dsp.Phasor((f + g) / 2))
		}
	}
	return t
}

func (t *tones) centre() float64    { return (t.frequency[0] + t.frequency[1]) / 2 }
func (t *tones) deviation() float64 { return (t.frequency[1] - t.frequency[0]) / 2 }

// guessTones returns the mean frequencies of the symbols that lie below and above the mean of all.
func guessTones(x []complex64, sps float64) tones {
	var all complex64
	for i, v := range x[1:] {
		all += vec.Times(v, dsp.Conj(x[i]))
	}
	var sums [2]complex64
	piece := int(math.Ceil(sps / 2))
	for first := 1; first+piece <= len(x); first += piece {
		var sum complex64
		for i := first; i < first+piece; i++ {
			sum += vec.Times(x[i], dsp.Conj(x[i-1]))
		}
		sums[toneOf(imag(vec.Times(sum, dsp.Conj(all))))] += sum
	}
	return newTones(sps*dsp.Turns(complex128(sums[0])), sps*dsp.Turns(complex128(sums[1])))
}

// toneOf returns the tone that a soft decision stands for.
func toneOf(soft float32) int {
	if soft > 0 {
		return 1
	}
	return 0
}

// A pair holds one symbol's correlation with each tone, with the phase at its middle.
type pair [2]complex64

// A correlator correlates a symbol at any instant of a window with each tone. It keeps
// the running sums of the window, mixed down by each.
type correlator struct {
	sps   float64
	tones tones
	sums  [2][]complex64
}

func newCorrelator(sps float64, samples int) correlator {
	return correlator{sps: sps, sums: [2][]complex64{make([]complex64, samples+1), make([]complex64, samples+1)}}
}

func (c *correlator) set(x []complex64, t tones) {
	c.tones = t
	for tone, sums := range c.sums {
		frequency := t.frequency[tone] / c.sps
		dsp.Shift(sums[1:], x, -frequency/2, -frequency) // Sample i lies between sums i and i+1.
		var sum complex64
		for i, v := range sums {
			sum += v
			sums[i] = sum
		}
	}
}

// fill sets dst to the correlations of symbols whose middles are at first, and then a step apart.
func (c *correlator) fill(dst []pair, first, step float64) {
	for tone, sums := range c.sums {
		frequency := c.tones.frequency[tone]
		phasor := dsp.Scaled(dsp.Phasor(frequency*first), float64(c.tones.gain[tone])/c.sps)
		advance := complex128(1)
		if len(dst) > 1 {
			advance = dsp.Phasor(frequency * step)
		}
		for k := range dst {
			middle := first + float64(k)*step
			sum := interpolate(sums, (middle+0.5)*c.sps) - interpolate(sums, (middle-0.5)*c.sps)
			dst[k][tone] = vec.Times(sum, complex64(phasor))
			phasor *= advance
		}
	}
}

// interpolate returns x at a place between two samples, or at its nearer end.
func interpolate(x []complex64, at float64) complex64 {
	at = vec.Clamp(at, 0, float64(len(x)-1))
	i := min(int(at), len(x)-2)
	return x[i] + dsp.Scaled32(x[i+1]-x[i], float32(at-float64(i)))
}
