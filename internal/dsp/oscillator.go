package dsp

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// An Oscillator is numerically controlled: it turns one sample after another. Its
// rounding errors add up, so it is for runs of tens of samples. [Shift] is for more.
type Oscillator struct{ at, step complex64 }

// NewOscillator returns an oscillator with a phase at its first sample, and a frequency.
func NewOscillator(phase, frequency float64) Oscillator {
	return Oscillator{tablePhasor(phase), tablePhasor(frequency)}
}

// Turn returns v times the oscillator's present value, and moves on by a sample.
func (o *Oscillator) Turn(v complex64) complex64 {
	v, o.at = vec.Times(v, o.at), vec.Times(o.at, o.step)
	return v
}

// A Sweep is a frequency that changes slowly and steadily, as that of a drifting carrier does.
type Sweep struct {
	Middle           float64 // the sample at which it has its frequency, and phase 0
	Frequency, Chirp float64 // in cycles a sample, and their change a sample
}

// At returns the phase and the frequency at a sample.
func (s Sweep) At(n int) (phase, frequency float64) {
	t := float64(n) - s.Middle
	return t * (s.Frequency + s.Chirp*t/2), s.Frequency + s.Chirp*t
}

// Inverse returns the sweep that undoes s.
func (s Sweep) Inverse() Sweep { return Sweep{s.Middle, -s.Frequency, -s.Chirp} }

// Remove sets dst to x with the sweep taken off. dst may be x.
func (s Sweep) Remove(dst, x []complex64) {
	const piece = 16 // samples that share a frequency
	for first := 0; first < len(x); first += piece {
		phase, frequency := s.At(first)
		o := NewOscillator(-phase, -frequency-s.Chirp*piece/2)
		for i := first; i < min(first+piece, len(x)); i++ {
			dst[i] = o.Turn(x[i])
		}
	}
}

const tableBits = 10

// circle holds the phasors in the middles of equal arcs.
var circle = func() (c [1 << tableBits]complex64) {
	for i := range c {
		c[i] = complex64(Phasor((float64(i) + 0.5) / float64(len(c))))
	}
	return c
}()

// tablePhasor is [Phasor] to within -100 dB, from the nearest entry and its tangent.
func tablePhasor(turns float64) complex64 {
	const arc = 1 << (32 - tableBits)
	at := uint32(int64((turns - math.Floor(turns)) * (1 << 32)))
	z, rest := circle[at/arc], float32(int32(at%arc)-arc/2)*(2*math.Pi/(1<<32))
	return complex(real(z)-rest*imag(z), imag(z)+rest*real(z))
}

// Shift sets dst to x times an oscillator with a phase at the first sample, and a
// frequency. dst may be x.
func Shift(dst, x []complex64, phase, frequency float64) {
	var table [128]complex64
	fillOscillator(table[:], frequency)
	for at := 0; at < len(x); at += len(table) {
		run := x[at:min(at+len(table), len(x))]
		vec.Rotate(dst[at:], run, table[:], tablePhasor(phase+frequency*float64(at)))
	}
}

// fillOscillator sets table to an oscillator that starts at phase 0.
func fillOscillator(table []complex64, frequency float64) {
	z, step := complex(1, 0), Phasor(frequency)
	for i := range table {
		table[i] = complex64(z)
		z *= step
	}
}

// mixerSteps is the number of steps, in one cycle a block, to which the frequency of
// a mixer's table is rounded. The error is -60 dB.
const mixerSteps = 1024

// A mixer shifts blocks of samples down in frequency. It keeps one block of its
// oscillator as a table, so a sample costs two products and no sine.
type mixer struct {
	table []complex64
	tuned float64 // the table's frequency, or NaN
}

func (m *mixer) setBlock(n int) {
	m.table = Resize(m.table, n)
	m.tuned = math.NaN()
}

// mix takes an oscillator off x. The oscillator has a phase at the first sample, and
// a mean frequency through the block.
func (m *mixer) mix(x []complex64, phase, frequency float64) {
	if phase == 0 && frequency == 0 {
		return
	}
	block := float64(len(m.table))
	rounded := math.Round(frequency*block*mixerSteps) / (block * mixerSteps)
	if rounded != m.tuned {
		m.tuned = rounded
		fillOscillator(m.table, -rounded)
	}
	vec.Rotate(x, x, m.table, complex64(Phasor(-phase-(frequency-m.tuned)*block/2)))
}
