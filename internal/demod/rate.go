package demod

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A symbolLine is a line in the spectrum of the squared envelope, which the pulses of
// PSK and QAM put at their symbol rate.
type symbolLine struct {
	rate float64
	peak float64 // a time at which the pulses peak
}

// symbolLines appends the likeliest symbol rates of a burst with a centre and a width to dst.
//
// The line comes from where the two edges of the band overlap, one symbol rate apart. So the
// band is first whitened, to raise its edges, and each line is measured against the power
// that Gaussian noise with the same spectrum would put there.
func (l *linearReader) symbolLines(dst []symbolLine, s *spectrum, centre, width float64) []symbolLine {
	var gains, whitened [cells + 1]float64
	floor := max(1.3*s.noise, s.typicalDensity()/30)
	for i, density := range s.density {
		gains[i] = math.Sqrt(max(density-1.3*s.noise, 0)) / (density + floor)
		whitened[i] = gains[i] * gains[i] * density
	}
	band := s.filter(centre, 0.9*width, 3.2*width, func(offset float64) float64 {
		return interpolate(gains[:], (centre+offset-s.window.Low)/s.cellWidth()-0.5)
	})
	x := band.inside()
	squared := l.series[:min(len(x), maxSeries)]
	for i := range squared {
		squared[i] = complex(dsp.Power(x[i]), 0)
	}
	sum, _, _ := vec.Moments(squared)
	mean := real(sum) / float64(len(squared))
	vec.Normalize(squared, squared, complex(float32(mean), 0), float32(1/mean))
	l.powers = l.periodogram.Powers(l.powers, squared)

	var expected [cells]float64
	for lag := range expected {
		for i := lag; i < cells; i++ {
			expected[lag] += whitened[i] * whitened[i-lag]
		}
	}
	length := s.to - s.from
	rates := dsp.Band{Low: max(0.35*width, MinSymbols/length), High: min(1.6*width, MaxSymbols/length, band.scale/2)}
	perBin := band.scale / float64(len(l.powers))
	for i := max(int(rates.Low/perBin)-1, 0); i < min(int(rates.High/perBin)+3, len(l.powers)); i++ {
		l.powers[i] /= float32(interpolate(expected[:], float64(i)*perBin/s.cellWidth()) + expected[0]/100)
	}

	var found [rateTries]dsp.Line
	lines := dsp.Lines(found[:], l.powers, rates.Times(1/band.scale))
	for _, line := range lines {
		if line.Power < lines[0].Power/4 {
			break
		}
		last := math.Floor(band.from) + float64(len(squared)-1)
		phase := dsp.Turns(dsp.Amplitude(squared, line.Frequency))
		dst = append(dst, symbolLine{rate: line.Frequency * band.scale, peak: (last - phase/line.Frequency) / band.scale})
	}
	return dst
}

// interpolate returns a table's value at a place between its entries, or 0 beyond its ends.
func interpolate(table []float64, place float64) float64 {
	if !(place >= 0 && place < float64(len(table)-1)) {
		return 0
	}
	i := int(place)
	return table[i] + (place-float64(i))*(table[i+1]-table[i])
}
