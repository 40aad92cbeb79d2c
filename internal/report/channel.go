package report

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// inverseFloor is the share of a filter's mean power gain at which its inverse
// levels off: where the taps pass nothing, they say nothing of the channel.
const inverseFloor = 1e-6

// A channel is what a filter would undo exactly, but for gain and delay.
type channel struct {
	response []complex128 // at k/len cycles a tap
	impulse  []complex128 // with its largest value, 1, in the middle
}

func impliedChannel(taps []complex64) channel {
	n := max(1024, 8<<bits.Len(uint(len(taps)-1)))
	response, energy := make([]complex128, n), 0.0
	for i, tap := range taps {
		response[i] = complex128(tap)
		energy += vec.Power(response[i])
	}
	for k, w := range fourier.CoefficientsRadix2(response) {
		gain := math.Sqrt(max(vec.Power(w), inverseFloor*energy, math.SmallestNonzeroFloat32))
		response[k] = cmplx.Rect(1/gain, -cmplx.Phase(w))
	}
	circular := fourier.SequenceRadix2(append([]complex128(nil), response...))
	c, main := channel{response, make([]complex128, n)}, cmplxs.MaxAbsIdx(circular)
	for i := range c.impulse {
		c.impulse[i] = circular[(main+i+n/2)%n] / cmp.Or(circular[main], 1)
	}
	return c
}

// tapsFigure plots a filter whose taps lie spacing inputs apart.
func tapsFigure(f *equalizer.Filter, spacing, rate float64) Figure {
	x, sample := timeAxis("delay", rate)
	return Figure{
		Title: "Taps", x: x, y: axis{name: "weight", unit: "ratio"},
		series: afterSide.split(f.Complex, f.Len(), stems, func(i int) (float64, complex128) {
			return float64(f.Paths[0].Lag+i) * spacing * sample, complex128(f.Paths[0].Taps[i])
		}),
	}
}

// channelFigures plots the channel that a filter implies. A filter that halves
// the rate tells of it only up to half the symbol rate, and so gives no impulse
// response.
func channelFigures(f *equalizer.Filter, spacing, rate float64) []Figure {
	c := impliedChannel(f.Paths[0].Taps)
	n := len(c.response)
	last, first := n/2/f.Decimation, 0
	if f.Complex {
		first = -last
	}
	top := math.SmallestNonzeroFloat64
	for k := first; k <= last; k++ {
		top = max(top, vec.Power(c.response[(k+n)%n]))
	}
	lowest := -6.0
	gain := sampled(last-first+1, func(i int) (float64, float64) {
		dB := 10 * math.Log10(max(vec.Power(c.response[(first+i+n)%n])/top, 1e-8))
		lowest = min(lowest, dB)
		return float64(first+i) / float64(n) * cmp.Or(rate, 1) / spacing, dB
	})
	figures := []Figure{{
		Title: "Channel: gain", x: frequencyAxis(rate), y: axis{name: "gain", unit: "dB from peak"}.over(lowest, 0, 0.05),
		series: []series{{colour: beforeColour, points: gain}},
	}}
	if f.Decimation > 1 {
		return figures
	}

	// The plot reaches a little beyond the last echo of 2 %.
	from, to := -4, 8
	for lag := -2 * f.Len(); lag <= 2*f.Len(); lag++ {
		if cmplx.Abs(c.impulse[n/2+lag]) > 0.02 {
			from, to = min(from, lag-2), max(to, lag+2)
		}
	}
	x, sample := timeAxis("time from the main path", rate)
	return append(figures, Figure{
		Title: "Channel: impulse response", x: x, y: axis{name: "weight", unit: "main path = 1"},
		series: beforeSide.split(f.Complex, to-from+1, stems, func(i int) (float64, complex128) {
			return float64(from+i) * spacing * sample, c.impulse[n/2+from+i]
		}),
	})
}
