package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Method is a way to undo the path from the impacts to the sensor.
type Method string

// The methods.
const (
	Whitening Method = "whitening"
	MED       Method = "MED"
)

// A View is one of the signals whose envelope spectrum an [Analyzer] keeps.
type View struct {
	Method Method
	Band   Band
}

// newViews returns MED over the whole band, and whitening over that band, its
// halves, its quarters and so on. Bands of one width overlap by half, so that a
// resonance is whole in one of them. None is too narrow for the harmonics.
func newViews(whole Band, top float64) []View {
	views := []View{{MED, whole}}
	for splits := 1; splits <= mostSplits && (splits == 1 || whole.width()/float64(splits) >= narrowestOverTop*top); splits *= 2 {
		half := whole.width() / float64(2*splits)
		for i := range 2*splits - 1 {
			views = append(views, View{Whitening, Band{whole.Low + float64(i)*half, whole.Low + float64(i+2)*half}})
		}
	}
	return views
}

// A demodulator turns a segment into the spectrum of its envelope in each view.
type demodulator struct {
	rate float64
	fft  *vec.FFT
	med  med

	samples int // in the segment
	size    int // of its transform

	taper    []float32
	spectrum []complex64 // the segment's positive frequencies, conjugated
	whitened []complex64
	grid     []complex64 // for the transforms
	signal   []complex64 // the analytic signal on which MED works
	envelope []float32
}

func newDemodulator(rate float64, segment int, fft *vec.FFT) *demodulator {
	n := vec.FFTLen(segment)
	return &demodulator{
		rate:     rate,
		fft:      fft,
		med:      med{score: make([]complex64, n)},
		taper:    sineTaper(make([]float32, segment)),
		spectrum: make([]complex64, n/2),
		whitened: make([]complex64, n/2),
		grid:     make([]complex64, n),
		signal:   make([]complex64, n),
		envelope: make([]float32, n),
	}
}

// band returns the part of a spectrum of the segment that lies in a band.
func (d *demodulator) band(spectrum []complex64, b Band) []complex64 {
	step := d.rate / float64(d.size)
	return spectrum[int(b.Low/step):int(b.High/step)]
}

// filled returns how many of size samples of an envelope hold the segment. The rest are padding.
func (d *demodulator) filled(size int) int {
	return int(int64(size) * int64(d.samples) / int64(d.size))
}

// plainEnvelope sets dst to the spectrum of the magnitude of a band, as it came
// in. A cosine of amplitude 1 in that magnitude has an energy of 1 in dst.
func (d *demodulator) plainEnvelope(dst []complex64, b Band) {
	band := d.band(d.spectrum, b)
	size := analyticLen(len(band), len(dst), d.size)
	magnitude := d.envelope[:size]
	vec.ReorderPower(magnitude, d.analytic(band, size))
	for i, p := range magnitude {
		magnitude[i] = float32(math.Sqrt(float64(p)))
	}
	// The taper's own spectrum falls slowly, so the mean under it is taken off.
	filled := d.filled(size)
	sum, _, _ := vec.Moments(magnitude[:filled])
	mean := float32(real(sum) / float64(filled) * math.Pi / 2)
	stride := d.size / size
	for i, at := 0, stride/2; i < filled; i, at = i+1, at+stride {
		magnitude[i] -= mean * d.taper[at]
	}
	d.fft.TransformReal(dst, magnitude)
	vec.Scale(dst, 2/float64(d.size)*math.Sqrt(8/float64(size)/float64(filled)))
}

// whitenedEnvelope sets dst to the spectrum of the squared envelope of a whitened band.
func (d *demodulator) whitenedEnvelope(dst []complex64, b Band) {
	band := d.band(d.whitened, b)
	squared := d.envelope[:analyticLen(len(band), len(dst), d.size)]
	vec.ReorderPower(squared, d.analytic(band, len(squared)))
	d.transformEnvelope(dst, squared)
}

// startMED makes the analytic signal of a band, whose envelope spectrum is to have a number of bins.
func (d *demodulator) startMED(b Band, bins int) {
	band := d.band(d.spectrum, b)
	d.signal = d.signal[:analyticLen(len(band), bins, d.size)]
	vec.Reorder(d.signal, d.analytic(band, len(d.signal)))
}

// deconvolvedEnvelope sets dst to the spectrum of the squared envelope of MED's output.
func (d *demodulator) deconvolvedEnvelope(dst []complex64) {
	filtered, squared := d.grid[:len(d.signal)], d.envelope[:len(d.signal)]
	d.med.filter(filtered, d.signal)
	for i, v := range filtered {
		squared[i] = dsp.Power(v)
	}
	d.transformEnvelope(dst, squared)
}

// transformEnvelope sets dst to the spectrum of a squared envelope, which it
// overwrites. It scales the envelope to an energy of 1, so that loud segments count
// no more than others.
func (d *demodulator) transformEnvelope(dst []complex64, squared []float32) {
	filled := d.filled(len(squared))
	if !capKnocks(squared[:filled]) {
		clear(dst)
		return
	}
	clear(squared[filled:])
	energy := vec.Dot(squared, squared)
	d.fft.TransformReal(dst, squared)
	vec.Scale(dst, 1/math.Sqrt(energy))
}

// analyticLen returns how many samples, of at most n, to give a band of so many
// bins. Its squared envelope reaches as far as its width, fading to nothing, so
// a band that is wide beside the bins of interest needs no room for aliases.
func analyticLen(width, bins, n int) int {
	if width < 3*bins {
		width = max(width, bins) + bins
	}
	return min(vec.FFTLen(max(width, 4*medTaps)), n)
}

// An extent describes the finite samples of a segment.
type extent struct {
	mean      float64
	low, high float32
	atLimits  int // samples that repeat the lowest or the highest value
}

func (e extent) halfRange() float64 { return float64(e.high)/2 - float64(e.low)/2 }

func extentOf(x []float32) extent {
	var sum float64
	var atLow, atHigh int
	finite := len(x)
	low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for _, v := range x {
		if v > low && v < high { // as nearly all are
			sum += float64(v)
			continue
		}
		if v*0 != 0 {
			finite--
			continue
		}
		sum += float64(v)
		if v <= low {
			atLow++
			if v < low {
				low, atLow = v, 0
			}
		}
		if v >= high {
			atHigh++
			if v > high {
				high, atHigh = v, 0
			}
		}
	}
	return extent{sum / float64(max(finite, 1)), low, high, atLow + atHigh}
}

// transform fills the spectrum from x, divided by its range and tapered by a
// sine, which is a Hann window on the squared envelope. A sample that is not
// finite takes the mean's place.
func (d *demodulator) transform(x []float32, l extent) {
	// Halving first keeps the difference of any two samples finite.
	halfMean, halfRange := float32(l.mean/2), l.halfRange()
	d.samples, d.size = len(x), vec.FFTLen(len(x))
	if len(d.taper) != len(x) {
		d.taper = sineTaper(d.taper[:len(x)])
	}
	tapered := d.envelope[:d.size]
	clear(tapered[len(x):])
	if peak := vec.Normalize(tapered, x, 0, 0.5); peak*0 != 0 {
		for i, v := range x {
			if v*0 != 0 {
				tapered[i] = halfMean
			}
		}
	}
	vec.Normalize(tapered, tapered[:len(x)], halfMean, float32(min(1/halfRange, math.MaxFloat32)))
	vec.Multiply(tapered[:len(x)], tapered[:len(x)], d.taper)
	spectrum := d.spectrum[:len(tapered)/2]
	d.fft.TransformReal(spectrum, tapered)
	vec.Conjugate(spectrum, spectrum) // so that a forward transform undoes it
}

// sineTaper fills a slice with half a period of a sine, and returns it.
func sineTaper(taper []float32) []float32 {
	for i := range taper {
		taper[i] = float32(math.Sin(math.Pi * (float64(i) + 0.5) / float64(len(taper))))
	}
	return taper
}

// whiten cuts the tones in the spectrum down to its floor,
// and makes the whitened copy, whose floor is level. Cepstral prewhitening sets
// every bin to one magnitude. Leaving those near the floor keeps more of the impacts.
func (d *demodulator) whiten() {
	n := d.size / 2
	// What is this far below the range of the samples is rounding, and stays low.
	const rounding = 1e-8
	least := float32(n) * rounding * rounding
	var powers [toneCell]float32
	for start := 0; start < n; start += toneCell {
		cell := d.spectrum[start:min(start+toneCell, n)]
		for i, v := range cell {
			powers[i] = dsp.Power(v)
		}
		floor := max(cellFloor(powers[:len(cell)]), least)
		for i, p := range powers[:len(cell)] {
			if p > toneLimit*floor {
				gain := float32(math.Sqrt(float64(toneLimit * floor / p)))
				cell[i] = complex(gain*real(cell[i]), gain*imag(cell[i]))
			}
		}
		vec.Normalize(d.whitened[start:], cell, 0, float32(1/math.Sqrt(float64(floor))))
	}
	vec.Scale(d.spectrum[:n], 1/float64(n))
}

// cellFloor estimates the mean power of the noise among some bins from their
// geometric mean, which a few tones hardly move. The bits of a float are close
// enough to its logarithm.
func cellFloor(powers []float32) float32 {
	const meanOverGeometric = 1.781 // for noise: e to the power of Euler's constant
	var sum uint64
	for _, p := range powers {
		sum += uint64(math.Float32bits(p))
	}
	return meanOverGeometric * math.Float32frombits(uint32(sum/uint64(len(powers))))
}

// analytic returns n samples of the analytic signal of a band, moved down to 0 Hz.
// They are in the order of [vec.Reverse].
func (d *demodulator) analytic(band []complex64, n int) []complex64 {
	grid := d.grid[:n]
	clear(grid[copy(grid, band):])
	d.fft.Transform(grid)
	return grid
}

// leastPower is the least that is divided by, well within float32's range.
const leastPower = 0x1p-100

// capKnocks scales a squared envelope to a usual mean of 1, and caps it. That mean
// is the median of those of its parts. It reports false if there is none.
func capKnocks(x []float32) bool {
	var all [knockParts]float64
	means := all[:min(knockParts, len(x))]
	part := func(i int) []float32 { return x[i*len(x)/len(means) : (i+1)*len(x)/len(means)] }
	for i := range means {
		sum, _, _ := vec.Moments(part(i))
		means[i] = real(sum) / float64(len(part(i)))
	}
	usual := dsp.Median(means)
	if !(usual > leastPower) {
		return false
	}
	for i := range means {
		if part := part(i); vec.Normalize(part, part, 0, float32(1/usual)) > knockLimit {
			for j, v := range part {
				part[j] = min(v, knockLimit)
			}
		}
	}
	return true
}
