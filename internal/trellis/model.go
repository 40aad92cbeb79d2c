package trellis

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A freedom is something that a fit learns, beside the channel and the noise.
type freedom uint8

const (
	learnsLevels      freedom = 1 << iota // the levels of PAM, which need not be even
	learnsTable                           // the mean of every branch, for a channel that bends
	learnsBend                            // a table that is a smooth function of a linear channel's output
	learnsTransitions                     // the chance of a symbol given those before it, for a line code
)

// A model gives the density of a signal of about unit power. It holds no pointer,
// so an assignment copies it.
//
// A branch is numbered by its symbols' labels, as the digits of a number in base
// size, with the newest symbol the highest.
type model struct {
	alphabet constellation.Alphabet // None for a stand-in for a continuous density
	size     int                    // of the alphabet
	length   int                    // of the channel, in taps
	branches int                    // size to the power of length
	free     freedom

	points     [MaxBranches]complex64 // by label
	taps       [maxTaps]complex128    // from the newest symbol's; for a table, the nearest linear channel
	offset     complex128
	regression [noiseOrder]complex128 // on the last sample, the one before it, and so on
	noise      float64                // its power

	means  [MaxBranches]complex64 // by branch
	priors [MaxBranches]float32   // by branch: the chance of its newest symbol, given the others
}

// newModel returns a model of independent symbols through a channel.
func newModel(a constellation.Alphabet, points []complex64, taps []complex128) model {
	m := model{alphabet: a, size: len(points), noise: startNoise}
	copy(m.points[:], points)
	m.setChannel(taps)
	return m
}

// setChannel gives the model a linear channel, of any length that fits, and independent symbols.
func (m *model) setChannel(taps []complex128) {
	var padded [maxTaps]complex128
	m.length = copy(padded[:], taps)
	m.taps = padded
	m.branches = branchCount(m.size, m.length)
	m.free &^= learnsTable | learnsBend | learnsTransitions
	for b := range m.branches {
		m.priors[b] = 1 / float32(m.size)
	}
	m.convolve()
}

// branchCount returns the number of runs of length symbols from an alphabet of a size.
func branchCount(size, length int) int {
	count := 1
	for range length {
		count *= size
	}
	return count
}

// states returns the number of runs of symbols that a branch can follow.
func (m *model) states() int { return m.branches / m.size }

// labelsOf returns the labels of a branch's symbols, the newest first.
func (m *model) labelsOf(branch int) (labels [maxTaps]uint8) {
	rest, size := uint8(branch), uint8(m.size)
	for j := m.length - 1; j >= 0; j-- {
		labels[j] = rest % size
		rest /= size
	}
	return labels
}

// convolve sets the mean of each branch from the channel and the points.
func (m *model) convolve() {
	for b := range m.branches {
		mean, labels := m.offset, m.labelsOf(b)
		for j, tap := range m.taps[:m.length] {
			mean += tap * complex128(m.points[labels[j]])
		}
		m.means[b] = complex64(mean)
	}
}

// energy returns the channel's summed squares.
func (m *model) energy() (sum float64) {
	for _, tap := range m.taps[:m.length] {
		sum += vec.Power(tap)
	}
	return sum
}

// partialResponse reports whether the model is of bits through a channel with a null at 0 Hz
// or at half the symbol rate. They are then the same data as three levels through the rest of that channel.
func (m *model) partialResponse() bool {
	var even, odd complex128
	for j := 0; j < maxTaps; j += 2 {
		even += m.taps[j]
		odd += m.taps[j+1]
	}
	return m.size == 2 && min(vec.Power(even+odd), vec.Power(even-odd)) < nullDepth*m.energy()
}

// turnTo turns the channel so that the mean of the signal's order-th power has the phase of moment.
func (m *model) turnTo(moment complex128, order int) {
	var ofTaps, ofPoints complex128
	for _, tap := range m.taps[:m.length] {
		ofTaps += raise(tap, order)
	}
	for _, point := range m.points[:m.size] {
		ofPoints += raise(complex128(point), order)
	}
	turn := dsp.Phasor(dsp.Turns(moment*cmplx.Conj(ofTaps*ofPoints)) / float64(order))
	for j := range m.taps {
		m.taps[j] *= turn
	}
	m.convolve()
}

// raise returns z to a power of two.
func raise(z complex128, order int) complex128 {
	for ; order > 1; order /= 2 {
		z *= z
	}
	return z
}

// learnsItsLevels reports whether the model is of PAM whose levels may be uneven. Three free levels could merge into bits.
func (m *model) learnsItsLevels() bool { return m.alphabet.Real() && m.size > 3 }

// ordered reports whether learned levels are still apart, and in the order that their alphabet's Gray code needs.
func (m *model) ordered() bool {
	if m.free&learnsLevels == 0 {
		return true
	}
	nominal := m.alphabet.Points()
	for i, p := range nominal {
		for j, q := range nominal {
			if gap := real(q - p); gap > 0 && !(real(m.points[j]-m.points[i]) > leastGap*gap) {
				return false
			}
		}
	}
	return true
}

// gaussianScore returns the mean log density of Gaussian noise of a power, in dims dimensions.
func gaussianScore(power float64, dims int) float64 {
	return -float64(dims) / 2 * math.Log(2*math.Pi*math.E*max(power, leastNoise)/float64(dims))
}
