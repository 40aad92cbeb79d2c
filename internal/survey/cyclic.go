package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A line is a peak in a periodogram.
type line struct {
	frequency float64
	amplitude float64 // of the sinusoid that it stands for
	margin    float64 // its height over the least that noise would not reach; below 1 it is only worth a trial
}

func clearestFirst(a, b line) int { return cmp.Compare(b.margin, a.margin) }

// significant removes the lines that noise could have made.
func significant(lines []line) []line {
	return slices.DeleteFunc(lines, func(l line) bool { return l.margin < 1 })
}

// A workCounter adds up work until a survey's step ends.
type workCounter struct{ work int }

func (c *workCounter) takeWork() (work int) {
	work, c.work = c.work, 0
	return work
}

// A cyclometer finds the periodicities of a stretch of samples. A train of symbols is
// cyclostationary: its spectrum repeats at the symbol rate, so its squared magnitude has
// a line there, whatever the symbols and the channel are.
//
// Its frequencies are in cycles a sample of the stretch.
type cyclometer struct {
	workCounter
	fft      dsp.FFT
	length   int         // of the stretch
	spectrum []complex64 // of the stretch
	shaped   []complex64 // the stretch after a filter, at twice its rate so that a square does not alias
	series   []complex64 // what is about to be transformed
	bins     []complex64 // the transform in which lines are sought
	heights  []float64
	lines    []line
}

// reserve makes room for a stretch whose length is a power of two.
func (c *cyclometer) reserve(fft dsp.FFT, n int) {
	c.fft, c.spectrum = fft, make([]complex64, n)
	c.shaped, c.series, c.bins = make([]complex64, 2*n), make([]complex64, 2*n), make([]complex64, 2*n)
	c.heights, c.lines = make([]float64, n/minSpan+2), make([]line, (floorPieces+1)*linesAPiece)
}

func (c *cyclometer) forward(dst, x []complex64) {
	c.fft.Forward(dst, x)
	c.work += fftWork(len(x)) + 2*len(x) // and a pass or two to prepare x
}

func (c *cyclometer) inverse(dst, x []complex64) {
	slices.Reverse(x[1:])
	c.forward(dst, x)
}

// load takes the spectrum of a stretch. It fades the ends, so that a tone stays in a few bins.
func (c *cyclometer) load(x []complex64) {
	n := dsp.CeilPow2(len(x))
	c.length, c.spectrum = len(x), c.spectrum[:n]
	c.shaped, c.series, c.bins = c.shaped[:2*n], c.series[:2*n], c.bins[:2*n]
	faded := c.series[:n]
	clear(faded[copy(faded, x):])
	for i, fade := 0, len(x)/32; i < fade; i++ {
		gain := float32(0.5 - 0.5*math.Cos(math.Pi*float64(i)/float64(fade)))
		faded[i], faded[len(x)-1-i] = dsp.Scaled32(x[i], gain), dsp.Scaled32(x[len(x)-1-i], gain)
	}
	c.forward(c.spectrum, faded)
}

// bin returns the element of a spectrum for a bin that may be negative.
func bin(x []complex64, k int) *complex64 { return &x[k&(len(x)-1)] }

// typical returns the mean power of some bins of noise, and is hardly raised by tones among
// them. It is their geometric mean, which is steadier than their median and much cheaper:
// the bits of a float32, read as an integer, are nearly its logarithm.
func (c *cyclometer) typical(x []complex64, from, to int) float32 {
	const (
		mantissa, bias = 1 << 23, 127
		shortfall      = 1.5 - 1/math.Ln2  // mean by which those bits fall short of the logarithm
		euler          = 0.5772 / math.Ln2 // by which the mean logarithm of noise is below that of its mean
	)
	var sum, count uint64
	for k, stride := from, max((to-from)/floorBins, 1); k < to; k += stride {
		sum += uint64(math.Float32bits(dsp.Power(*bin(x, k))))
		count++
	}
	c.work += 2 * int(count)
	return float32(math.Exp2(float64(sum)/float64(count*mantissa) - bias + shortfall + euler))
}

// whiten sets the shaped stretch to a band of the loaded one, made flat and with its
// tones clipped. That raises the pulse's skirts, where the line comes from. Each part
// is then weighed by the signal's share of it, which makes this the Eckart filter: noise
// beside the signal would only raise the line's floor. The signal has about a width, around 0.
func (c *cyclometer) whiten(kept dsp.Band, width float64) {
	n := float64(len(c.spectrum))
	core, step := int(width*n/2)+1, max(int(width*n/whiteningSteps), whiteningSteps)
	least := deepestWhitening*c.typical(c.spectrum, -core, core) + tiny32
	first, end := int(kept.Low*n), int(kept.High*n)
	noise := min(c.typical(c.spectrum, first, first+2*step), c.typical(c.spectrum, end-2*step, end))
	clear(c.series)
	for from := first; from < end; from += step {
		level := max(c.typical(c.spectrum, from, from+step), least)
		share := max(1-noise/level, minShare) / float32(n) // for a power near 1
		gain := sqrt32(share / level)
		for k := from; k < min(from+step, end); k++ {
			v := *bin(c.spectrum, k)
			if power := dsp.Power(v); power > toneLimit*toneLimit*level {
				v = dsp.Scaled32(v, toneLimit*sqrt32(level/power))
			}
			*bin(c.series, k) = dsp.Scaled32(v, gain)
		}
	}
	c.inverse(c.shaped, c.series)
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// level evens out the power of the shaped stretch over a span of loaded samples, so that
// neither spikes nor loud noise between bursts outweigh the signal. The gain glides, as
// steps in it would make lines of their own.
func (c *cyclometer) level(span float64) {
	x := c.shaped[:2*c.length]
	clear(c.shaped[len(x):]) // where the filter rings, and would outweigh what is levelled
	piece := max(int(span/levelPieces), 2*minSpan)
	c.heights = c.heights[:0]
	for p := range slices.Chunk(x, piece) {
		c.heights = append(c.heights, vec.Dot(p, p)/float64(len(p)))
	}
	mean := vec.Dot(x, x) / float64(len(x))
	// One pole forwards and one backwards add no delay.
	power, rate := mean, min(float64(piece)/span, 1)
	for i, p := range c.heights {
		power += rate * (p - power)
		c.heights[i] = power
	}
	for i, p := range slices.Backward(c.heights) {
		power += rate * (p - power)
		c.heights[i] = 1 / math.Sqrt(power+deepestWhitening*mean+tiny32)
	}
	gain := float32(c.heights[0])
	for i, target := range c.heights {
		p := x[i*piece : min((i+1)*piece, len(x))]
		slope := (float32(target+c.heights[min(i+1, len(c.heights)-1)])/2 - gain) / float32(piece)
		for j, v := range p {
			p[j] = dsp.Scaled32(v, gain+slope*float32(j))
		}
		gain += slope * float32(piece)
	}
	c.work += 2 * len(x)
}

// envelopeLines returns the lines in the squared magnitude of the shaped stretch.
func (c *cyclometer) envelopeLines(within dsp.Band) []line {
	for i, v := range c.shaped {
		c.series[i] = complex(dsp.Power(v), 0)
	}
	c.forward(c.bins, c.series)
	return c.findLines(c.bins, within)
}

// squareLines returns the lines in the square of the shaped stretch.
func (c *cyclometer) squareLines(within dsp.Band) []line {
	vec.Product(c.series, c.shaped, c.shaped)
	c.forward(c.bins, c.series)
	return c.findLines(c.bins, within)
}

// binRange returns the bins that cover some frequencies.
func (c *cyclometer) binRange(within dsp.Band) (from, to int) {
	n := float64(len(c.spectrum))
	return int(math.Floor(within.Low * n)), int(math.Ceil(within.High*n)) + 1
}

// findLines returns the peaks of a transform that stand out from the floor around
// them, in order of frequency. They are valid until the next call.
func (c *cyclometer) findLines(bins []complex64, within dsp.Band) []line {
	from, to := c.binRange(within)
	step := max((to-from)/floorPieces, floorBins)
	// A floor of few bins is itself uncertain, which the threshold allows for.
	needed := float32(dsp.NoiseThreshold(2*max(to-from, 1), falseAlarms))
	needed *= 1 + needed/floorBins
	c.work += 2 * (to - from)

	c.lines = c.lines[:0]
	for start := from; start < to; start += step {
		end := min(start+step, to)
		floor := c.typical(bins, (start+end)/2-step/2, (start+end)/2+step/2)
		var room [linesAPiece]peak
		for _, p := range tallestPeaks(room[:0], bins, start, end, weakMargin*needed*floor) {
			// On a steep slope, the higher side is the floor.
			below, above := c.typical(bins, p.bin-floorBins/2, p.bin), c.typical(bins, p.bin+1, p.bin+1+floorBins/2)
			if limit := needed*max(floor, below, above) + tiny32; p.power > weakMargin*limit {
				frequency := (float64(p.bin) + p.offset) / float64(len(c.spectrum))
				c.lines = append(c.lines, line{frequency, float64(sqrt32(p.power)) / float64(2*c.length), float64(p.power / limit)})
			}
		}
	}
	return c.lines
}

// A peak is a sinusoid at an offset from a bin.
type peak struct {
	bin    int
	offset float64
	power  float32
}

// tallestPeaks fills the capacity of dst with the tallest peaks among some bins that
// exceed a power, in order of frequency.
func tallestPeaks(dst []peak, bins []complex64, from, to int, least float32) []peak {
	for k := from; k < to; k++ {
		if dsp.Power(*bin(bins, k)) <= least/4 {
			continue
		}
		offset, power := peakAt(bins, k)
		if power <= least {
			continue
		}
		if len(dst) == cap(dst) {
			lowest := slices.MinFunc(dst, func(a, b peak) int { return cmp.Compare(a.power, b.power) })
			least = lowest.power
			if power <= least {
				continue
			}
			dst = slices.DeleteFunc(dst, func(p peak) bool { return p == lowest })
		}
		dst = append(dst, peak{k, offset, power})
	}
	return dst
}

// peakAt returns the offset from bin k and the power of the sinusoid that peaks there,
// by Jacobsen's estimator. The power is 0 if the bin is no peak.
func peakAt(x []complex64, k int) (offset float64, power float32) {
	before, at, after := *bin(x, k-1), *bin(x, k), *bin(x, k+1)
	power = dsp.Power(at)
	if power <= dsp.Power(before) || power < dsp.Power(after) {
		return 0, 0
	}
	offset = vec.Clamp(float64(real((before-after)/(2*at-before-after))), -0.5, 0.5)
	// The nearer neighbour holds what a sinusoid between two bins loses.
	return offset, max(power, dsp.Power(at-before)/2, dsp.Power(at-after)/2)
}

// locate returns the carrier of the signal that has a symbol rate, and how coherent it
// is. X(f + rate/2) and X(f - rate/2) are alike only where the pulse's two skirts face
// each other, which is evenly about the carrier even if the channel tilts the spectrum.
//
// The side lobes of a real input's mirror image spoil that on the nearer side, but leave
// the power as it is. So if the centre is outside unmirrored, each part is weighed by its power.
func (c *cyclometer) locate(rate float64, unmirrored dsp.Band) (centre, coherence float64) {
	dsp.Shift(c.series, c.shaped, 0, -rate/2)
	c.forward(c.bins, c.series)
	copy(c.series, c.shaped)
	c.fft.Transform(c.series)
	n := len(c.spectrum)
	c.work += fftWork(2*n) + 6*n

	span := max(int(rate*float64(n)/coherenceSteps), minSpan)
	c.heights = c.heights[:0]
	for from := -n / 2; from < n/2; from += span {
		var sum complex64
		var chance, energy float32
		for k := from; k < from+span; k++ {
			upper, lower := *bin(c.bins, k), c.series[vec.Reverse(k&(2*n-1), 2*n)]
			sum += vec.Times(upper, dsp.Conj(lower))
			chance += dsp.Power(upper) * dsp.Power(lower)
			energy += (dsp.Power(upper) + dsp.Power(lower)) / 2
		}
		c.heights = append(c.heights, float64((dsp.Power(sum)-chance)/(energy*energy+tiny32)))
	}
	reach := max(int(rate*float64(n))/span/4, 1)
	frequency := func(at float64) float64 { return (at*float64(span)+float64(span-1)/2)/float64(n) - 0.5 + rate/2 }
	at, coherence := centroid(c.heights, reach)
	if unmirrored.Holds(frequency(at)) {
		return frequency(at), coherence
	}
	for i := range c.heights {
		from, above := i*span-n/2, int(rate*float64(n))
		lower, upper := c.typical(c.spectrum, from, from+span), c.typical(c.spectrum, from+above, from+above+span)
		c.heights[i] *= math.Sqrt(float64(lower) * float64(upper))
	}
	at, _ = centroid(c.heights, reach)
	return frequency(at), coherence
}

// centroid finds the tallest hump that has about reach values to each side, and returns
// the mean position of its upper part and its height.
func centroid(x []float64, reach int) (at, height float64) {
	around := func(i, reach int) (sum float64) {
		for _, v := range x[max(i-reach, 0):min(i+reach+1, len(x))] {
			sum += v
		}
		return sum / float64(2*reach+1)
	}
	top, most := 0, math.Inf(-1)
	for i := range x {
		if here := around(i, reach/2); here > most {
			top, most = i, here
		}
	}
	height = around(top, reach/4)
	var sum, moment float64
	for i := max(top-2*reach, 0); i < min(top+2*reach+1, len(x)); i++ {
		weight := max(around(i, reach/4)-height/4, 0)
		sum += weight
		moment += weight * float64(i-top)
	}
	return float64(top) + moment/(sum+tiny), height
}
