package constellation

import (
	"math"
	"math/cmplx"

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
	// Errors are limited to twice that, so that a spike does no more harm than a wrong decision.
	Margin float64

	sliced int       // I/Q symbols since the carrier was last corrected
	lead   float32   // their summed errors of phase
	turn   complex64 // the carrier's step from one of them to the next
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
	grid := vec.Grid{Offset: float32(real(s.Offset)), Spacing: float32(2 * s.Margin), Top: float32(s.Alphabet.Eyes()) / 2, Limit: s.limit()}
	vec.Quantize(vec.Floats(symbols), vec.Floats(errors), vec.Floats(y), &grid)
	if labels != nil {
		geometries[s.Alphabet].labelLevels(labels, vec.Floats(symbols)[:len(y)], grid.Spacing)
	}
}

func (s *Slicer) slicePoints(y, symbols, errors []complex64, labels []uint8) {
	g, offset, gain, perGain := &geometries[s.Alphabet], complex64(s.Offset), float32(s.Gain), float32(1/s.Gain)
	symbols, errors = symbols[:len(y)], errors[:len(y)]
	for n := range y {
		y[n] -= offset
		point, label := g.nearest(dsp.Scaled32(vec.Times(y[n], dsp.Conj(s.Carrier)), perGain))
		symbols[n], errors[n] = s.step(y[n], dsp.Scaled32(point, gain))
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
	for n, z := range points {
		z -= complex64(s.Offset)
		points[n] = vec.Times(z, dsp.Conj(s.Carrier))
		known[n], errs[n] = s.step(z, known[n])
	}
}

// step takes one I/Q sample and the point that it stands for, and advances the
// carrier. It returns the point at the carrier's phase, and the limited error.
func (s *Slicer) step(y, point complex64) (symbol, err complex64) {
	symbol = vec.Times(point, s.Carrier)
	err = y - symbol
	if limit := s.limit(); squared(err) > limit*limit {
		err = complex64(dsp.Scaled(complex128(err), float64(limit)/cmplx.Abs(complex128(err))))
	}
	s.lead += imag(err)*real(symbol) - real(err)*imag(symbol)
	if s.sliced == 0 {
		s.turn = complex(float32(1-s.Frequency*s.Frequency/2), float32(s.Frequency))
	}
	s.Carrier = vec.Times(s.Carrier, s.turn)
	s.sliced++
	if s.sliced == carrierRun {
		s.steer()
	}
	return symbol, err
}

func (s *Slicer) limit() float32 { return float32(errorLimit * s.Margin) }

// steer corrects the carrier after a few symbols. Until then no decision waits
// for the one before, so the processor can work on several at once.
func (s *Slicer) steer() {
	lead := s.lead * (1 / float32(s.Gain*s.Gain)) // radians
	s.Frequency = vec.Clamp(s.Frequency+phaseRate*phaseRate/4*float64(lead), -fastestTurn, fastestTurn)
	z := vec.Times(s.Carrier, complex(1, phaseRate*lead))
	s.Carrier = dsp.Scaled32(z, 2/(1+squared(z))) // which is near enough to unit size
	s.sliced, s.lead = 0, 0
}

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
