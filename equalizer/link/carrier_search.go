package link

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A hypothesis is a way to make a spectral line of a constellation's carrier: a
// harmonic of the symbols' phase, weighted by a function of |y|².
type hypothesis struct {
	symmetry int // the ways in which the constellation can be turned onto itself
	shortest int // window in which to look, in blocks
	weight   func(size float32) float32
	sign     float32 // of the line, when the constellation is square to the axes
}

var hypotheses = [...]hypothesis{
	{2, 2, outer, 1},   // BPSK and PAM
	{4, 2, corner, -1}, // QPSK and QAM, whose corners are on the diagonals
	{4, 16, inner, -1}, // APSK and crosses, whose four inner points are QPSK
	{8, 4, outer, 1},   // 8-PSK
	{16, 16, outer, 1},
}

func outer(size float32) float32 { return min(size, strongestRing) }

func corner(size float32) float32 { return outer(size) * outer(size) }

func inner(size float32) float32 {
	if size < innerRing {
		return 1
	}
	return 0
}

// A carrierSearch finds a carrier in the periodograms of the symbols' harmonics.
type carrierSearch struct {
	hypotheses  []hypothesis
	reach       float64
	series      []complex64
	periodogram *dsp.Periodogram
}

func newCarrierSearch(h []hypothesis, reach float64) *carrierSearch {
	const n = longestCarrierWindow * carrierBlock
	return &carrierSearch{h, reach, make([]complex64, n), dsp.NewPeriodogram(n)}
}

// find searches the last symbols of y, so many blocks of them. It
// returns the hypothesis, whose symmetry is 0 if there is no carrier, and the carrier at the last
// symbol, in turns a symbol.
//
// A constellation also has lines at the multiples of its symmetry, and I/Q
// imbalance or a short pattern gives it weak ones below. So the best line is
// the one with the most coherence beyond chance, over its symmetry.
func (s *carrierSearch) find(y []complex64, window int) (found hypothesis, e estimate) {
	y = y[len(y)-window*carrierBlock:]
	if sum, energy, _ := vec.Moments(y); !(vec.Power(sum) < energy*float64(len(y))/2) {
		return found, e // a constant has every symmetry
	}
	series, best := s.series[:len(y)], 0.0
	for _, h := range s.hypotheses {
		if window < h.shortest {
			continue
		}
		total, energy := h.fill(series, y)
		reach := s.reach
		if h.symmetry > 4 { // whose line cannot be one of π/4-QPSK's twins
			reach = 0.5
		}
		frequency, peak := s.periodogram.Peak(reach, series)
		m := float64(h.symmetry)
		if score := (peak - carrierThreshold*energy) / (total*total*m + tiny); score > best {
			frequency = dsp.Refine(frequency, series)
			z := dsp.Scaled(dsp.Amplitude(series, frequency), float64(h.sign))
			best, found, e = score, h, estimate{dsp.Turns(z) / m, frequency / m}
		}
	}
	return found, e
}

// fill sets series to the weighted harmonic of y, and returns the sums of the
// weights and of their squares.
func (h hypothesis) fill(series, y []complex64) (total, energy float64) {
	for i, v := range y {
		size, z := harmonic(v, h.symmetry)
		w := h.weight(size)
		series[i], total, energy = complex(w*real(z), w*imag(z)), total+float64(w), energy+float64(w*w)
	}
	return total, energy
}
