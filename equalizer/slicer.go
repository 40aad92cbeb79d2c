package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A slicer gives the symbol for each output: the nearest point of an alphabet, or
// the next of a reference. The symbols lie at the output's gain and offset, and
// turn with any carrier offset, which a second-order phase-locked loop follows.
type slicer struct {
	alphabet  constellation.Alphabet
	pattern   cursor // if it has a reference, the alphabet is not used
	gain      float64
	offset    complex128
	carrier   complex64 // of unit size
	frequency float64   // radians a symbol
	half      float64   // the distance from a point to the nearest threshold

	sliced int       // I/Q symbols since it last steered,
	lead   float32   // their summed errors of phase,
	turn   complex64 // and the carrier's step from one to the next
}

// newSlicer returns the slicer for the n-th output of a stretch with a given fit.
func newSlicer(fit constellation.Fit, n int) slicer {
	return slicer{
		alphabet: fit.Alphabet, gain: fit.Gain, offset: complex(fit.Offset, 0), half: fit.Gain * fit.Alphabet.MinDistance() / 2,
		carrier: complex64(cmplx.Rect(1, 2*math.Pi*(fit.Phase+fit.Frequency*float64(n)))), frequency: 2 * math.Pi * fit.Frequency,
	}
}

// slicerFor is newSlicer for a filter's outputs. A widely linear one can put all
// of its error along a line of points, where it closes the eye twice as much.
func slicerFor(l adapt.Layout, fit constellation.Fit, n int) slicer {
	s := newSlicer(fit, n)
	if l.Conjugates > 0 && fit.Alphabet.Real() {
		s.half /= math.Sqrt2
	}
	return s
}

// closure returns the eye's closure for errors of a given power: their variance
// in each dimension, over the squared distance from a point to a threshold.
// Decisions on noise give 1/3 or more.
func closure[T Sample](s *slicer, power float64) float64 {
	return power / float64(vec.Width[T]()) / (s.half * s.half)
}

// closureOf returns the closure of the stretch that a fit describes.
func closureOf[T Sample](fit constellation.Fit) float64 {
	if fit.Alphabet == constellation.None {
		return math.Inf(1)
	}
	s := newSlicer(fit, 0)
	return closure[T](&s, math.Pow(10, -fit.SNR/10))
}

// decide slices a run of outputs y in place, which are a block's from the
// first-th on, and sets their errors e and their symbols in b. If there are taps
// on past symbols, y holds only the forward part until then.
//
// The outputs lose their offset and, if the symbols are known, their carrier. The
// errors are limited, so that a spike does no more harm than a wrong decision.
func decide[T Sample](s *slicer, y, e, feedback []T, b adapt.Block[T], past, first int) {
	symbols, run := b.Symbols[past+first:][:len(y)], len(y)
	if len(feedback) > 0 {
		run = 1
	}
	for n, end := 0, run; n < len(y); n, end = end, end+run {
		if len(feedback) > 0 {
			vec.Filter(e[n:end], b.Symbols[first+n:], feedback)
			y[n] += e[n]
		}
		out, decided, errors := vec.Floats(y[n:end]), vec.Floats(symbols[n:end]), vec.Floats(e[n:end])
		if vec.Width[T]() == 1 {
			s.sliceReal(out, decided, errors)
		} else {
			s.sliceIQ(vec.Samples[complex64](out), vec.Samples[complex64](decided), vec.Samples[complex64](errors))
		}
	}
}

func (s *slicer) sliceReal(y, symbols, e []float32) {
	offset, most := float32(real(s.offset)), float32(mostError*s.half)
	if s.pattern.Reference == nil {
		vec.Quantize(symbols, e, y, &vec.Grid{Offset: offset, Spacing: float32(2 * s.half), Top: float32(s.alphabet.Eyes()) / 2, Limit: most})
		return
	}
	for n, v := range y {
		v -= offset
		symbols[n] = float32(real(s.pattern.compare(complex(float64(v), 0))))
		y[n], e[n] = v+float32(real(s.pattern.lift)), vec.Clamp(v-symbols[n], -most, most)
	}
}

func (s *slicer) sliceIQ(y, symbols, e []complex64) {
	offset, gain, perGain, most := complex64(s.offset), float32(s.gain), float32(1/s.gain), float32(mostError*s.half)
	symbols, e = symbols[:len(y)], e[:len(y)]
	for n, v := range y {
		v -= offset
		carrier, symbol := s.carrier, complex64(0)
		if still := vec.Times(v, complex(real(carrier), -imag(carrier))); s.pattern.Reference != nil {
			y[n], symbol = still+complex64(s.pattern.lift), complex64(s.pattern.compare(complex128(still)))
		} else {
			point, _ := s.alphabet.Nearest(complex(perGain*real(still), perGain*imag(still)))
			y[n], symbol = v, complex(gain*real(point), gain*imag(point))
		}
		symbol = vec.Times(symbol, carrier)
		err := v - symbol
		if real(err)*real(err)+imag(err)*imag(err) > most*most {
			err = complex64(scaled(complex128(err), float64(most)/cmplx.Abs(complex128(err))))
		}
		symbols[n], e[n] = symbol, err
		s.lead += imag(err)*real(symbol) - real(err)*imag(symbol)
		if s.sliced == 0 {
			s.turn = complex(float32(1-s.frequency*s.frequency/2), float32(s.frequency))
		}
		if s.carrier, s.sliced = vec.Times(carrier, s.turn), s.sliced+1; s.sliced == carrierRun {
			s.steer()
		}
	}
}

// steer corrects the carrier after a few symbols. Until then no decision waits
// for the one before, so the processor can work on several at once.
func (s *slicer) steer() {
	s.frequency = vec.Clamp(s.frequency+phaseRate*phaseRate/4*float64(s.lead), -mostFrequency, mostFrequency)
	z := vec.Times(s.carrier, complex(1, phaseRate*s.lead))
	shrink := 2 / (1 + real(z)*real(z) + imag(z)*imag(z))
	s.carrier, s.sliced, s.lead = complex(shrink*real(z), shrink*imag(z)), 0, 0
}

// followOffset takes a run of errors, and returns their summed squares.
func followOffset[T Sample](s *slicer, e []T) (squares float64) {
	sum, squares, _ := vec.Moments(e)
	s.offset += scaled(sum, 1/(offsetMemory+float64(len(e))/2))
	return squares
}

func scaled(z complex128, k float64) complex128 { return complex(k*real(z), k*imag(z)) }
