package survey

import (
	"math"
	"math/bits"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// hannPower is the mean square of the Hann window.
const hannPower = 3.0 / 8

// A spectrum is a Welch estimate of an input's power spectrum.
type spectrum struct {
	raw      []float64 // by bin, in the FFT's order; the bins' mean is the input's power
	power    []float64 // the same, with the tones removed
	logSums  []float64 // logSums[k] sums the logarithms of the first k powers
	segments int
	lowest   float64 // power of the quietest segment
	constant bool    // all the input's samples are the same

	fft                 dsp.FFT
	window, work, total []complex64
	peak                float64    // of the segments so far, by which total is scaled to fit a float32
	sum                 complex128 // of the samples so far
	summed, added       int        // samples in sum, and segments in total
}

// binsWanted returns the number of bins that resolve a symbol rate, which may be 0.
func binsWanted(rate float64) int {
	if rate == 0 {
		return usualBins
	}
	return min(max(dsp.CeilPow2(int(binsASymbolRate/rate)), minStatedBins), maxBins)
}

// binsFor returns as many of the wanted bins as some samples can give steadily.
func binsFor(samples, wanted int) int {
	return min(max(dsp.FloorPow2(float64(samples/minSegments)), minBins), wanted)
}

// fftWork returns the cost of a transform of n points.
func fftWork(n int) int { return n * bits.Len(uint(n)) / 3 }

func (s *spectrum) reserve(fft dsp.FFT, bins int) {
	s.fft = fft
	s.raw, s.power, s.logSums = make([]float64, 0, bins), make([]float64, 0, bins), make([]float64, 0, bins+1)
	s.window, s.work, s.total = make([]complex64, 0, bins), make([]complex64, bins), make([]complex64, bins)
}

// begin starts an estimate from a number of samples.
func (s *spectrum) begin(samples, wantedBins int) {
	bins := binsFor(samples, min(wantedBins, cap(s.total)))
	s.segments = min(2*samples/bins-1, maxSegments)
	s.work, s.total = s.work[:bins], s.total[:bins]
	clear(s.total)
	s.lowest = math.Inf(1)
	s.peak, s.sum, s.summed, s.added, s.constant = 1/dsp.Largest, 0, 0, 0, true
	if len(s.window) == bins {
		return
	}
	s.window = s.window[:bins]
	for i := range s.window {
		s.window[i] = 1
	}
	dsp.Shift(s.window, s.window, 0, 1/float64(bins))
	for i, v := range s.window {
		s.window[i] = complex(0.5-0.5*real(v), 0) // Hann
	}
}

// measureOffset finds the input's mean, which every later step takes off.
func (s *Survey) measureOffset() {
	p := &s.spectrum
	piece := s.x.Slice(p.summed, samplesAStep)
	for i := 0; p.constant && i < piece.Len(); i++ {
		p.constant = piece.At(i) == s.x.At(0)
	}
	p.sum += piece.Sum()
	p.summed += piece.Len()
	s.work += piece.Len()
	if p.summed < s.x.Len() {
		s.then((*Survey).measureOffset)
		return
	}
	s.x.Offset = complex64(dsp.Scaled(p.sum, 1/float64(p.summed)))
}

// measureSpectrum adds one segment to the estimate.
func (s *Survey) measureSpectrum() {
	p, bins := &s.spectrum, len(s.spectrum.total)
	first := int64(p.added) * int64(s.x.Len()-bins) / int64(max(p.segments-1, 1))
	s.x.Slice(int(first), bins).Load(p.work)
	if peak := float64(vec.Normalize(p.work, p.work, 0, 1)); peak > p.peak {
		vec.Scale(p.total, p.peak*p.peak/(peak*peak))
		p.peak = peak
	}
	vec.Rotate(p.work, p.work, p.window, complex(float32(1/p.peak), 0))
	p.lowest = min(p.lowest, vec.Dot(p.work, p.work)*p.peak*p.peak/(hannPower*float64(bins)))
	p.fft.Transform(p.work)
	vec.AddCrossSpectrum(p.total, p.work, p.work, 1)
	s.work += fftWork(bins) + bins
	p.added++
	if p.added < p.segments {
		s.then((*Survey).measureSpectrum)
		return
	}

	scale := p.peak * p.peak / (hannPower * float64(bins*p.segments))
	vec.Reorder(p.work, p.total)
	p.raw, p.power, p.logSums = p.raw[:bins], p.power[:0], append(p.logSums[:0], 0)
	for i, v := range p.work {
		p.raw[i] = float64(real(v)) * scale
	}
	s.then((*Survey).removeTones)
}

// removeTones takes the running median of some more bins.
func (s *Survey) removeTones() {
	p, bins := &s.spectrum, len(s.spectrum.raw)
	end := min(len(p.power)+binsAStep, bins)
	s.work += medianWork * toneBins * (end - len(p.power))
	for i := len(p.power); i < end; i++ {
		var near [toneBins]float64
		for j := range near {
			near[j] = p.raw[(i+j-toneBins/2)&(bins-1)]
		}
		p.power = append(p.power, dsp.Median(near[:])+tiny)
		p.logSums = append(p.logSums, p.logSums[i]+math.Log(p.power[i]))
	}
	if end < bins {
		s.then((*Survey).removeTones)
	}
}

// logLevel returns the mean logarithm of the power in n bins, which may wrap round.
func (s *spectrum) logLevel(first, n int) float64 {
	bins := len(s.power)
	first &= bins - 1
	if end := first + n; end > bins {
		return (s.logSums[bins] - s.logSums[first] + s.logSums[end-bins]) / float64(n)
	}
	return (s.logSums[first+n] - s.logSums[first]) / float64(n)
}

// mean returns the mean power of the bins in a band.
func (s *spectrum) mean(centre, width float64) float64 {
	bins, sum := float64(len(s.power)), 0.0
	first, n := int(math.Round((centre-width/2)*bins)), max(int(width*bins), 1)
	for i := range n {
		sum += s.power[(first+i)&(len(s.power)-1)]
	}
	return sum / float64(n)
}

// typical is like mean, but is not raised by something narrow in the band.
func (s *spectrum) typical(centre, width float64) float64 {
	var pieces [5]float64
	step := width / float64(len(pieces))
	for i := range pieces {
		pieces[i] = s.mean(centre+step*float64(i-len(pieces)/2), step)
	}
	return dsp.Median(pieces[:])
}

// hasTone reports whether a tone stands out anywhere in a band.
func (s *spectrum) hasTone(centre, width float64) bool {
	bins := len(s.power)
	first := int(math.Round((centre - width/2) * float64(bins)))
	for i := range int(width*float64(bins)) + 1 {
		if k := (first + i) & (bins - 1); s.raw[k] > minToneRatio*s.power[k] {
			return true
		}
	}
	return false
}

// harmonicSpacing returns the distance between the two strongest tones, if tones hold nearly
// all of the power. Otherwise it returns 0.
func (s *spectrum) harmonicSpacing(isComplex bool) float64 {
	raw := s.raw[:len(s.raw)/2*dsp.Width(isComplex)]
	if sumOf(s.power) > (1-periodicShare)*sumOf(s.raw) {
		return 0
	}
	first, second := slices.Index(raw, slices.Max(raw)), -1
	for k, power := range raw {
		if max(k-first, first-k) > toneBins && (second < 0 || power > raw[second]) {
			second = k
		}
	}
	if raw[second] < minToneRatio*s.power[second] {
		return 0
	}
	return math.Abs(dsp.Wrap(float64(second-first) / float64(len(s.raw))))
}

// quietest returns the middle of the sixteenth of the spectrum with the least power.
func (s *spectrum) quietest() (at float64) {
	const steps, width = 64, 1.0 / 16
	least := math.Inf(1)
	for i := range steps {
		if power := s.mean(float64(i)/steps, width); power < least {
			at, least = float64(i)/steps, power
		}
	}
	return at
}

// extent follows a signal of about some width out to where it meets the noise or a
// neighbour, but no further than reach widths from its centre. It returns the width
// that holds the signal, and the noise floor there.
func (s *spectrum) extent(centre, width, reach float64, within dsp.Band) (whole, floor float64) {
	const steps = 8 // in a width
	step, peak := width/steps, s.mean(centre, width)
	floor = peak
	for _, side := range [...]float64{-1, 1} {
		level := func(i int) float64 { return s.mean(centre+side*float64(i)*step, step) }
		edge, low := steps/2, level(steps/2)
		for i := edge; float64(i) <= steps*reach && float64(i)*step <= 0.5 && within.Holds(centre+side*float64(i)*step); i++ {
			if here := level(i); here < low {
				edge, low = i, here
			}
		}
		for edge > 1 && level(edge-1) < max(edgeLevel*low, edgeDepth*peak) {
			edge--
		}
		whole, floor = max(whole, (2*float64(edge)-1)*step), min(floor, low)
	}
	return whole, floor
}
