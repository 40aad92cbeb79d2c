package trellis

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A family is a set of points whose models a search fits.
type family struct {
	alphabet constellation.Alphabet // None if the points stand in for a continuous density
	points   []complex64
	symmetry int // the power of the signal that shows its phase, or 0 if that does not matter
}

func familyOf(a constellation.Alphabet) family { return family{a, a.Points(), a.Symmetry()} }

// The alphabets that a search tries, from the simplest, for a real and for an I/Q signal.
var alphabets = [2][]constellation.Alphabet{
	{constellation.PAM2, constellation.PAM3, constellation.PAM4, constellation.PAM6, constellation.PAM8},
	{constellation.BPSK, constellation.QPSK, constellation.PAM4, constellation.PSK8, constellation.QAM16},
}

// continua stand in for sources with no alphabet: points so close that they run
// together, along a line, round a circle and over a square.
var continua = func() [2][]family {
	const count = 16
	line, circle := make([]complex64, count), make([]complex64, 2*count)
	for i := range line {
		line[i] = complex(float32(float64(2*i+1-count)*math.Sqrt(3.0/(count*count-1))), 0)
	}
	for i := range circle {
		circle[i] = complex64(dsp.Phasor(float64(i) / float64(len(circle))))
	}
	return [2][]family{
		{{points: line}},
		{{points: line, symmetry: 2}, {points: circle}, {points: constellation.QAM64.Points(), symmetry: 4}},
	}
}()

// longest returns the most taps that a family's channel may have.
func (f *family) longest(maxStates int) (length int) {
	if f.alphabet == constellation.None {
		return 1
	}
	for branchCount(len(f.points), length+1) <= MaxBranches && branchCount(len(f.points), length) <= maxStates {
		length++
	}
	return length
}

// A shape is a guess at a channel from its spectrum, which does not show its phase.
type shape int

const (
	centreSpike shape = iota
	minimumPhase
	maximumPhase
	zeroPhase
)

// start returns a family's model with a channel of some shape and length.
func (v *view) start(f *family, s shape, length int, dims int) model {
	var memory [maxTaps]complex128
	taps := memory[:length]
	if s == centreSpike {
		taps[(length-1)/2] = 1
	} else {
		factor(taps, v.correlation[:length], s)
	}
	var energy float64
	for j, tap := range taps {
		if dims == 1 {
			taps[j] = complex(real(tap), 0)
		}
		energy += vec.Power(taps[j])
	}
	for j, tap := range taps {
		taps[j] = dsp.Scaled(tap, math.Sqrt((1-startNoise)/energy))
	}
	m := newModel(f.alphabet, f.points, taps)
	if dims == 2 && f.symmetry > 0 {
		m.turnTo(v.moments[bits.Len(uint(f.symmetry))-2], f.symmetry)
	}
	return m
}

// unevenStart returns a model of PAM with no channel, whose levels are the medians of equal shares
// of a real view. From even levels, a fit would give two of them to one crowd of samples.
func (v *view) unevenStart(f *family) model {
	m := newModel(f.alphabet, f.points, []complex128{1})
	step := f.alphabet.MinDistance()
	for label, point := range f.points {
		rank := int(math.Round(float64(real(point))/step + float64(m.size-1)/2))
		m.points[label] = complex(v.quantiles[(2*rank+1)*quantileCount/(2*m.size)], 0)
	}
	m.free, m.noise = learnsLevels, vec.Power(complex(leastGap*step, 0))
	m.convolve()
	return m
}

var spectrumFFT = dsp.NewFFT(spectrumLen)

// factor sets taps to a channel of some shape, whose autocorrelation is about the one given.
func factor(taps, correlation []complex128, s shape) {
	var time, frequency [spectrumLen]complex64
	for k, r := range correlation {
		time[k], time[(spectrumLen-k)%spectrumLen] = complex64(r), complex64(cmplx.Conj(r))
	}
	spectrumFFT.Forward(frequency[:], time[:])
	for i, power := range frequency {
		frequency[i] = complex(float32(math.Log(max(float64(real(power)), spectrumFloor))/2), 0)
	}
	delay := float64(len(taps)-1) / 2
	if s != zeroPhase { // The cepstrum of a minimum-phase channel is causal.
		spectrumFFT.Inverse(time[:], frequency[:])
		time[0] /= 2
		clear(time[spectrumLen/2:])
		vec.Scale(time[:], 2.0/spectrumLen)
		spectrumFFT.Forward(frequency[:], time[:])
		delay = 0
	}
	for i, logGain := range frequency {
		frequency[i] = complex64(cmplx.Exp(complex128(logGain)) * dsp.Phasor(-delay*dsp.Wrap(float64(i)/spectrumLen)))
	}
	spectrumFFT.Inverse(time[:], frequency[:])
	for j := range taps {
		taps[j] = complex128(time[j])
		if s == maximumPhase {
			taps[j] = cmplx.Conj(complex128(time[len(taps)-1-j]))
		}
	}
}

// unfolded returns the model with no regression, and with the strongest run of its impulse response for
// a channel. A linear fit can put part of a channel in either, but a bend comes after all of it.
func (m model) unfolded() model {
	var response [2 * maxTaps]complex128
	copy(response[:], m.taps[:])
	for n := range response {
		for k, a := range m.regression[:min(n, noiseOrder)] {
			response[n] += a * response[n-1-k]
		}
	}
	best := m
	best.setChannel(response[:m.length])
	for from := 1; from < m.length; from++ {
		m.setChannel(response[from:][:m.length])
		if m.energy() > best.energy() {
			best = m
		}
	}
	clear(best.regression[:])
	return best
}

// shifted returns the model with a channel of another length, whose taps are later by delay.
func (m model) shifted(length, delay int) model {
	var taps [maxTaps]complex128
	for j := range length {
		if from := j - delay; from >= 0 && from < m.length {
			taps[j] = m.taps[from]
		}
	}
	before := m.energy()
	m.setChannel(taps[:length])
	m.noise += max(before-m.energy(), 0) // What a tap that fell off explained is now noise.
	return m
}
