package demod

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// maxFiltered is the most samples of a filtered burst, which may be oversampled.
const maxFiltered = 2 * MaxSamples

// A spectrum is the transform of one whole burst. Any filtering of the burst, at any
// centre and any rate, is then one product and one inverse transform.
type spectrum struct {
	fft      dsp.FFT
	bins     []complex64  // in order of frequency from 0
	integral dsp.Integral // of the density, from the frequency -½ up
	noise    float64      // density
	from, to float64      // the burst's extent, in samples

	occupied dsp.Band       // which holds nearly all of the power
	window   dsp.Band       // round that band, which the cells divide
	density  [cells]float64 // smoothed, with the noise
	power    float64        // of the burst, without the noise
	line     dsp.Line       // the strongest, with its share of the power

	powers    []float32
	work, out []complex64
}

func newSpectrum() *spectrum {
	return &spectrum{
		fft:      dsp.NewFFT(maxFiltered),
		bins:     make([]complex64, MaxSamples),
		integral: make(dsp.Integral, MaxSamples+1),
		powers:   make([]float32, MaxSamples),
		work:     make([]complex64, maxFiltered),
		out:      make([]complex64, maxFiltered),
	}
}

// measure transforms a burst, scaled to unit power, and describes its band. It reports
// whether anything stands above the noise.
func (s *spectrum) measure(in Input) bool {
	n := vec.FFTLen(len(in.Samples))
	work := s.work[:n]
	clear(work[copy(work, in.Samples):])
	peak := dsp.Normalize(work)
	length := float64(in.To - in.From)
	power := vec.Dot(work, work) / length
	if !(power > 0) {
		return false
	}
	vec.Scale(work, 1/math.Sqrt(power))
	s.noise = max(in.Noise/(peak*peak*power), 1e-7)
	s.from, s.to = float64(in.From), float64(in.To)

	s.bins, s.powers = s.bins[:n], s.powers[:n]
	s.fft.Forward(s.bins, work)
	if edge := int(in.Width/2*float64(n)) + 1; edge < n/2 {
		clear(s.bins[edge : n-edge+1])
	}
	strongest := 0
	for i := range s.powers {
		s.powers[i] = dsp.Power(s.bins[(i+n/2)&(n-1)]) / float32(length)
		if s.powers[i] > s.powers[strongest] {
			strongest = i
		}
	}
	s.integral = dsp.Integrate(s.integral, s.powers)

	// Each pass looks more closely at the band that the last one found.
	s.occupied = dsp.Band{Low: -0.5, High: 0.5}
	for range 3 {
		width := max(s.occupied.High-s.occupied.Low, 8/length)
		s.window = dsp.Band{Low: max(s.occupied.Middle()-width, -0.5), High: min(s.occupied.Middle()+width, 0.5)}
		if !s.describe() {
			return false
		}
	}
	s.line.Frequency = float64(strongest)/float64(n) - 0.5
	s.line.Power = s.mean(s.line.Frequency, 3/length) * 3 / length / s.power
	return true
}

// mean returns the mean density in a band.
func (s *spectrum) mean(centre, width float64) float64 {
	n := float64(len(s.bins))
	middle := (centre+0.5)*n + 0.5
	return s.integral.Mean(middle-width*n/2, middle+width*n/2)
}

func (s *spectrum) cellWidth() float64 { return (s.window.High - s.window.Low) / cells }

// frequency returns the frequency at a place among the cells, where cell i is from i to i+1.
func (s *spectrum) frequency(place float64) float64 { return s.window.Low + place*s.cellWidth() }

// describe fills the cells of the window, and finds the power and the occupied band.
func (s *spectrum) describe() bool {
	var excess [cells]float64
	total := 0.0
	for i := range s.density {
		centre := s.frequency(float64(i) + 0.5)
		s.density[i] = s.mean(centre, max(cellsSmooth*s.cellWidth(), 4/(s.to-s.from)))
		if s.density[i] > noiseGuard*s.noise {
			excess[i] = max(s.mean(centre, s.cellWidth())-s.noise, 0)
			total += excess[i]
		}
	}
	if !(total > 0) {
		return false
	}
	quantile := func(share float64) float64 {
		left := share * total
		for i, v := range excess {
			if v >= left {
				return s.frequency(float64(i) + left/v)
			}
			left -= v
		}
		return s.window.High
	}
	s.occupied = dsp.Band{Low: quantile(tailShare), High: quantile(1 - tailShare)}
	s.power = total * s.cellWidth()
	return true
}

func (s *spectrum) width() float64 { return s.occupied.High - s.occupied.Low }

// hasCarrier reports whether one line has much of the power, as that of OOK does.
func (s *spectrum) hasCarrier() bool { return s.line.Power > lineShare }

// mayHaveCarrier reports whether it has a line that could be the carrier of OOK, weakened by an echo.
func (s *spectrum) mayHaveCarrier() bool {
	const chance = 25 // times the power that the band has in 1/length, which the highest line of random symbols stays under
	return s.hasCarrier() || s.line.Power*s.width()*(s.to-s.from) > chance
}

// possibleSNR returns the SNR, in dB, that the noise alone would leave symbols at a rate.
func (s *spectrum) possibleSNR(rate float64) float64 { return 10 * math.Log10(s.power/(s.noise*rate)) }

// shortfall returns the dB by which a reading's symbols are less clear than the noise allows.
func (s *spectrum) shortfall(r Reading) float64 { return s.possibleSNR(r.SymbolRate) - r.SNR }

// typicalDensity returns the mean density of the occupied band.
func (s *spectrum) typicalDensity() float64 { return s.power / s.width() }

// outline returns the centre and the width of the band with its ripples pressed flat, so
// that they depend on where its edges are, and little on the echoes or the data.
// It looks only within a band, and presses flat all that is above a fifth of a typical density.
func (s *spectrum) outline(within dsp.Band, typical float64) (centre, width float64) {
	var sum, first, second float64
	for i, density := range s.density {
		if !within.Holds(s.frequency(float64(i) + 0.5)) {
			continue
		}
		weight := math.Sqrt(min(max(density-noiseGuard*s.noise-typical/200, 0), typical/5))
		place := float64(i) + 0.5
		sum += weight
		first += weight * place
		second += weight * place * place
	}
	if !(sum > 0) {
		return s.occupied.Middle(), s.width()
	}
	mean := first / sum
	return s.frequency(mean), math.Sqrt(12*max(second/sum-mean*mean, 0)+1) * s.cellWidth()
}

// centreFor returns the centre of the main lobe of pulses at a symbol rate, from a rough one.
// The side lobes of rectangular pulses may have been cut off on one side only.
func (s *spectrum) centreFor(rate, centre float64) float64 {
	for range 3 {
		centre, _ = s.outline(dsp.Band{Low: centre - rate, High: centre + rate}, s.power/rate)
	}
	return centre
}

// isOffCentre reports whether the band's centre is nearer to a quarter of the symbol rate from a
// reading's centre than to that centre. MSK is also BPSK at that distance, with other bits, and an
// echo can give either the envelope of the other. Only the edges of the band then tell them apart.
func (s *spectrum) isOffCentre(r Reading) bool {
	return math.Abs(s.centreFor(r.SymbolRate, r.Center)-r.Center) > r.SymbolRate/8
}

// repeats reports whether the waveform, apart from its strongest line, repeats after some number
// of samples in a range. Data does not, and a beat, a modulating tone or a repeated sweep does.
func (s *spectrum) repeats(shortest, longest float64) bool {
	const oversampling = 4 // so that no peak falls between two lags
	n, length := len(s.bins), s.to-s.from
	m := min(vec.FFTLen(int(oversampling*s.width()*float64(n))), maxFiltered)
	first, last := int(s.occupied.Low*float64(n)), int(s.occupied.High*float64(n))
	work := s.work[:m]
	clear(work)
	for i := first; i <= last; i++ {
		if math.Abs(float64(i)/float64(n)-s.line.Frequency)*length > 3 {
			work[i&(m-1)] = complex(s.powers[(i+n/2)&(n-1)]-float32(s.noise), 0)
		}
	}
	s.fft.Inverse(s.out, work)
	whole, perLag := float64(dsp.Power(s.out[0])), float64(n)/float64(m)
	for i := int(shortest / perLag); i < int(min(longest, length/2)/perLag); i++ {
		share := periodicShare * (1 - float64(i)*perLag/length) // of a whole overlap
		if float64(dsp.Power(s.out[i])) > share*share*whole {
			return true
		}
	}
	return false
}

// A baseband is a burst that has been filtered and moved to zero frequency.
type baseband struct {
	x        []complex64
	centre   float64 // the frequency that was moved to 0
	noise    float64 // power, if it is known
	scale    float64 // samples of x for each of the burst's
	from, to float64 // the burst's extent in x
}

// filter returns the burst within reach of a centre, through a response that is given the
// distance from that centre. The result has at least a sample rate, if there is room, and
// is valid until the next call.
func (s *spectrum) filter(centre, reach, rate float64, response func(offset float64) float64) baseband {
	n := len(s.bins)
	m := min(vec.FFTLen(int(rate*float64(n))), maxFiltered)
	middle := int(math.Round(centre * float64(n)))
	side := min(int(reach*float64(n)), m/2-1)
	work := s.work[:m]
	clear(work)
	for i := max(-side, -n/2-middle); i <= min(side, n/2-1-middle); i++ {
		gain := response(float64(i)/float64(n)) / float64(n)
		work[i&(m-1)] = dsp.Scaled32(s.bins[(middle+i)&(n-1)], float32(gain))
	}
	s.fft.Inverse(s.out, work)
	scale := float64(m) / float64(n)
	return baseband{x: s.out[:m], centre: float64(middle) / float64(n), scale: scale, from: s.from * scale, to: s.to * scale}
}

// lowPass returns the burst through a root-raised-cosine filter that is 3 dB down at
// half of width from a centre, at a sample rate of at least oversampling times width.
func (s *spectrum) lowPass(centre, width, rollOff, oversampling float64) baseband {
	band := s.filter(centre, (1+rollOff)*width/2, oversampling*width, func(offset float64) float64 {
		beyond := (math.Abs(offset)/width - (1-rollOff)/2) / rollOff
		if beyond <= 0 {
			return 1
		}
		return math.Cos(math.Pi / 2 * beyond)
	})
	band.noise = s.noise * width
	return band
}

// inside returns the samples of the burst's extent.
func (b baseband) inside() []complex64 { return b.x[int(b.from):min(int(b.to), len(b.x))] }
