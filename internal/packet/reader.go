package packet

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Burst is a run of symbols that were read with one clock.
type Burst struct {
	// Symbols are at the scale and phase of the alphabet's points. They reach a little
	// beyond the burst, which is Symbols[Start:End].
	Symbols    []complex64
	Start, End int
	// Times holds the instant of each symbol, in symbols from the window's second sample.
	Times []float32

	Grade
	// Locked says that the eye is open beyond chance, and that the symbols are data
	// at this rate: no tone, no short pattern and no slower signal.
	Locked bool
	// RateError is the share by which the symbols are faster than the nominal rate.
	RateError float64
	// Frequency is that of the carrier that was taken off, in cycles a symbol.
	Frequency float64
	// Taps is the number that were used. With 1, the burst was not equalized.
	Taps int
}

// Index returns the index of the first symbol at or after a time.
func (b *Burst) Index(time float64) int {
	i, _ := slices.BinarySearch(b.Times, float32(time))
	return i
}

// A Reader finds and reads the bursts in windows of a real signal, or of an I/Q
// signal on a carrier. From one window to the next it keeps only the clock rate and
// the taps of the last good burst, as guesses. It allocates nothing after [NewReader].
type Reader[T vec.Sample] struct {
	bank     []float32
	padded   []T                       // the window, with room for the filter at each end
	filtered []T                       // oversampled, on the nominal clock
	edges    [WindowBlocks + 1]float64 // the nominal time at which each block starts

	scout  scout
	fitter *fitter
	bursts [maxBursts]Burst
}

// NewReader returns a reader.
func NewReader[T vec.Sample]() *Reader[T] {
	rowLen := filterTaps * vec.Width[T]()
	r := &Reader[T]{
		bank:     make([]float32, filterPhases*rowLen),
		padded:   make([]T, 2*WindowLen+2*filterTaps),
		filtered: make([]T, maxWindowLen*oversampling),
		fitter:   newFitter(vec.Width[T]() == 2),
	}
	for row := range filterPhases {
		centre := filterTaps/2 - 1 + (float64(row)+0.5)/filterPhases
		dsp.KaiserSinc(vec.Samples[T](r.bank[row*rowLen:][:rowLen]), centre, filterCutoff/2, filterBeta)
	}
	for i := range r.bursts {
		r.bursts[i] = Burst{Symbols: make([]complex64, maxWindowLen), Times: make([]float32, maxWindowLen)}
	}
	return r
}

// Read returns the bursts of a window that reach between two times, in order. They
// are valid until the next call.
//
// The window has two finite samples for each of [WindowLen] symbols. gains has, for
// each block, the symbols by which its sampling gained on the nominal clock: at most 1.
func (r *Reader[T]) Read(window []T, gains []float64, from, to float64) []Burst {
	if !r.filter(window, gains) {
		return nil
	}
	r.scout.weigh(vec.Floats(r.filtered), vec.Width[T]())
	var found [maxBursts]extent
	bursts := r.bursts[:0]
	for _, e := range r.scout.find(found[:0]) {
		if r.windowTime(e.start)-marginLen > to || r.windowTime(e.end)+marginLen < from {
			continue
		}
		if b := &r.bursts[len(bursts)]; r.read(b, e) {
			bursts = bursts[:len(bursts)+1]
		}
	}
	return bursts
}

// filter low-pass filters a window, and resamples it on the nominal clock. It
// reports false for silence.
func (r *Reader[T]) filter(window []T, gains []float64) bool {
	copy(r.padded[filterTaps:], window)
	for i := range filterTaps {
		r.padded[i], r.padded[len(r.padded)-1-i] = window[0], window[len(window)-1]
	}
	if dsp.Normalize(r.padded) == 0 {
		return false
	}
	r.filtered = r.filtered[:0]
	for block, gain := range gains {
		r.edges[block+1] = r.edges[block] + BlockLen - gain
		first, end := len(r.filtered), int(math.Ceil(r.edges[block+1]*oversampling))
		step := 2 * BlockLen / (BlockLen - gain) / oversampling
		at := float64(2*BlockLen*block+filterTaps/2+1) + (float64(first)-r.edges[block]*oversampling)*step
		r.filtered = r.filtered[:end]
		vec.Resample(r.filtered[first:], r.padded, r.bank, len(r.bank)/filterPhases, uint64(at*dsp.Unit), uint64(step*dsp.Unit))
	}
	return true
}

// windowTime converts a time on the nominal clock to the window's own.
func (r *Reader[T]) windowTime(nominal float64) float64 {
	block := 0
	for block < WindowBlocks-1 && nominal >= r.edges[block+1] {
		block++
	}
	share := (nominal - r.edges[block]) / (r.edges[block+1] - r.edges[block])
	return (float64(block)+share)*BlockLen - 0.5
}

// read fits the burst that the scout has found, and reports whether any alphabet suits it.
func (r *Reader[T]) read(b *Burst, e extent) bool {
	// The symbols are at first + i·period, and the taps need samples on each side of them.
	const reach = tapReach / 2
	earliest, latest := max(e.start-marginLen, reach+0.5), min(e.end+marginLen, r.edges[WindowBlocks]-reach-1)
	first := e.instant + math.Ceil((earliest-e.instant)/e.period)*e.period
	n := int((latest-first)/e.period) + 1
	index := func(time float64) int { return min(max(int((time-first)/e.period), 0), n) }

	on, between := r.fitter.begin(n, index(e.start), index(e.end))
	r.sample(on, first-reach*e.period, e.period)
	r.sample(between, first-(reach+0.5)*e.period, e.period)
	b.Symbols, b.Times = b.Symbols[:n], b.Times[:n]
	if !r.fitter.fitBest(b) {
		return false
	}
	for i := range b.Times {
		b.Times[i] = float32(r.windowTime(first + float64(i)*e.period))
	}
	b.RateError = 1/e.period - 1
	if b.Locked {
		r.scout.lastDrift = e.drift
	}
	return true
}

// sample fills dst with the filtered signal at times a period apart.
func (r *Reader[T]) sample(dst []complex64, first, period float64) {
	x, width := vec.Floats(r.filtered), vec.Width[T]()
	for i := range dst {
		at := (first + float64(i)*period) * oversampling
		k := min(max(int(at), 0), len(r.filtered)-2)
		share, v := float32(at-float64(k)), x[k*width:]
		var q float32
		if width == 2 {
			q = v[1] + share*(v[3]-v[1])
		}
		dst[i] = complex(v[0]+share*(v[width]-v[0]), q)
	}
}

// alphabets returns those that are tried, from the smallest.
func alphabets(iq bool) []constellation.Alphabet {
	if iq {
		return iqAlphabets[:]
	}
	return realAlphabets[:]
}

var (
	realAlphabets = [...]constellation.Alphabet{constellation.PAM2, constellation.PAM3, constellation.PAM4}
	iqAlphabets   = [...]constellation.Alphabet{constellation.BPSK, constellation.QPSK, constellation.PSK8, constellation.QAM16}
)
