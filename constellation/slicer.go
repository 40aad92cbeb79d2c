package constellation

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Slicer decides a stream of symbols y, which it takes to be
//
//	y = Gain · Carrier · point + Offset + error
//
// It follows the carrier by its decisions, with a second-order phase-locked loop.
// [FollowOffset] and [FollowGain] follow the rest. A copy goes on from the same place.
type Slicer struct {
	Alphabet  Alphabet
	Gain      float64
	Offset    complex128
	Carrier   complex64 // of unit size, at the next symbol
	Frequency float64   // radians a symbol
	// Margin is the distance from a point to the nearest threshold, at the gain.
	// Each part of an error is limited to twice that, so that a spike does no more harm than a wrong decision.
	Margin float64

	loop vec.PhaseLoop
}

// NewSlicer returns the slicer for symbol n of the stretch that a fit describes.
func NewSlicer(f Fit, n int) Slicer {
	return Slicer{
		Alphabet: f.Alphabet, Gain: f.Gain, Offset: complex(f.Offset, 0), Margin: f.Gain * f.Alphabet.MinDistance() / 2,
		Carrier: complex64(dsp.Phasor(f.Phase + f.Frequency*float64(n))), Frequency: 2 * math.Pi * f.Frequency,
	}
}

// Slice takes the offset off y, in place. It sets symbols to the nearest points, at
// the gain and the carrier of y, and errors to y less those. labels may be nil.
func Slice[T Sample](s *Slicer, y, symbols, errors []T, labels []uint8) {
	if isIQ[T]() {
		s.slicePoints(asIQ(y), asIQ(symbols), asIQ(errors), labels)
		return
	}
	grid := s.grid()
	vec.Quantize(vec.Floats(symbols), vec.Floats(errors), vec.Floats(y), &grid)
	if labels != nil {
		geometries[s.Alphabet].labelLevels(labels, vec.Floats(symbols)[:len(y)], grid.Spacing)
	}
}

// SliceFedBack is [Slice] with decision feedback. symbols begins with len(taps) earlier symbols, the oldest
// first. Before each of y is decided, the taps times the symbols that came before it are added to it.
func SliceFedBack[T Sample](s *Slicer, y, symbols, errors, taps []T) {
	if isIQ[T]() {
		s.slicePointsFedBack(asIQ(y), asIQ(symbols), asIQ(errors), asIQ(taps))
		return
	}
	grid := s.grid()
	vec.QuantizeFedBack(vec.Floats(symbols), vec.Floats(errors), vec.Floats(y), vec.Floats(taps), &grid)
}

func (s *Slicer) slicePointsFedBack(y, symbols, errors, taps []complex64) {
	g := &geometries[s.Alphabet]
	s.startLoop()
	if g.isLattice() {
		lattice := s.lattice(g)
		s.loop.SliceFedBack(symbols, errors, y, taps, &lattice)
	} else {
		decided := symbols[len(taps):]
		vec.FeedBack(y, symbols, taps, func(n int) { s.sliceRings(g, y[n:n+1], decided[n:], errors[n:], nil) })
	}
	s.endLoop()
}

func (s *Slicer) slicePoints(y, symbols, errors []complex64, labels []uint8) {
	g := &geometries[s.Alphabet]
	s.startLoop()
	if g.isLattice() {
		s.sliceLattice(g, y, symbols, errors, labels)
	} else {
		s.sliceRings(g, y, symbols, errors, labels)
	}
	s.endLoop()
}

// grid returns the levels of a real alphabet, at the slicer's gain and offset.
func (s *Slicer) grid() vec.Grid {
	return vec.Grid{Offset: float32(real(s.Offset)), Spacing: float32(2 * s.Margin), Top: float32(s.Alphabet.Eyes()) / 2, Limit: s.limit()}
}

// lattice returns the I/Q points of PAM or QAM, at the slicer's gain and offset.
func (s *Slicer) lattice(g *geometry) vec.Lattice {
	spacing := float32(s.Gain * g.distance)
	lattice := vec.Lattice{Offset: complex64(s.Offset), Spacing: spacing, PerSpacing: 1 / spacing, TopI: float32(g.levels-1) / 2}
	if g.family == qamFamily {
		lattice.TopQ = lattice.TopI
	}
	return lattice
}

func (s *Slicer) sliceLattice(g *geometry, y, symbols, errors []complex64, labels []uint8) {
	lattice := s.lattice(g)
	s.loop.Slice(symbols, errors, y, labels, &lattice)
	if labels != nil {
		for n, cell := range labels[:len(y)] {
			labels[n] = g.cellLabels[cell]
		}
	}
}

func (s *Slicer) sliceRings(g *geometry, y, symbols, errors []complex64, labels []uint8) {
	offset, gain, perGain := complex64(s.Offset), float32(s.Gain), float32(1/s.Gain)
	symbols, errors = symbols[:len(y)], errors[:len(y)]
	for n := range y {
		y[n] -= offset
		z := s.loop.Derotate(y[n])
		point, label := g.nearest(dsp.Scaled32(z, perGain))
		symbols[n], errors[n] = s.loop.Follow(z, dsp.Scaled32(point, gain))
		if labels != nil {
			labels[n] = label
		}
	}
}

// SliceKnown is [Slice] for symbols that are known, and are given at the slicer's gain.
// It takes the carrier off y too, and puts it on the symbols.
func SliceKnown[T Sample](s *Slicer, y, symbols, errors []T) {
	if !isIQ[T]() {
		y, symbols, errors := vec.Floats(y), vec.Floats(symbols), vec.Floats(errors)
		offset, limit := float32(real(s.Offset)), s.limit()
		for n := range y {
			y[n] -= offset
			errors[n] = vec.Clamp(y[n]-symbols[n], -limit, limit)
		}
		return
	}
	points, known, errs := asIQ(y), asIQ(symbols), asIQ(errors)
	s.startLoop()
	for n, z := range points {
		points[n] = s.loop.Derotate(z - complex64(s.Offset))
		known[n], errs[n] = s.loop.Follow(points[n], known[n])
	}
	s.endLoop()
}

// startLoop gives the loop the exported fields, which the caller may have changed.
func (s *Slicer) startLoop() {
	l := &s.loop
	l.Carrier, l.Frequency = s.Carrier, float32(s.Frequency)
	l.Limit, l.PerPower = s.limit(), 1/float32(s.Gain*s.Gain)
	l.PhaseGain, l.FrequencyGain, l.MaxFrequency = phaseRate, phaseRate*phaseRate/4, fastestTurn
}

func (s *Slicer) endLoop() { s.Carrier, s.Frequency = s.loop.Carrier, float64(s.loop.Frequency) }

func (s *Slicer) limit() float32 { return float32(errorLimit * s.Margin) }

// FollowOffset corrects the offset by a run of errors, and returns their summed squares.
func FollowOffset[T Sample](s *Slicer, errors []T) (squares float64) {
	sum, squares, _ := vec.Moments(errors)
	s.Offset += dsp.Scaled(sum, 1/(levelMemory+float64(len(errors))/2))
	return squares
}

// FollowGain corrects the gain by a run of symbols and their errors. An equalizer that
// learns from the errors holds the gain itself, and has no need of it.
func FollowGain[T Sample](s *Slicer, symbols, errors []T) {
	excess := vec.Dot(symbols, errors) / (s.Gain * s.Gain) / (levelMemory + float64(len(errors))/2)
	s.Gain *= 1 + excess
	s.Margin *= 1 + excess
}
