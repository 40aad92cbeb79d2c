package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A slicer gives the symbol for each output: the nearest point of an alphabet, or
// the next of a reference.
type slicer struct {
	constellation.Slicer
	pattern cursor // if it has a reference, the alphabet is not used
}

// slicerFor returns the slicer for the n-th output of a stretch with a given fit. A widely
// linear filter can put all of its error along a line of points, where it closes the eye twice as much.
func slicerFor(l adapt.Layout, fit constellation.Fit, n int) slicer {
	s := slicer{Slicer: constellation.NewSlicer(fit, n)}
	if l.Conjugates > 0 && fit.Alphabet.Real() {
		s.Margin /= math.Sqrt2
	}
	return s
}

// closure returns the eye's closure for errors of a given power: their variance
// in each dimension, over the squared distance from a point to a threshold.
// Decisions on noise give 1/3 or more.
func closure[T Sample](s *slicer, power float64) float64 {
	return power / float64(vec.Width[T]()) / (s.Margin * s.Margin)
}

// closureOf returns the closure of the stretch that a fit describes.
func closureOf[T Sample](fit constellation.Fit) float64 {
	if fit.Alphabet == constellation.None {
		return math.Inf(1)
	}
	s := slicer{Slicer: constellation.NewSlicer(fit, 0)}
	return closure[T](&s, math.Pow(10, -fit.SNR/10))
}

// decide slices a run of outputs y in place, which are a block's from the
// first-th on, and sets their errors e and their symbols in b. If there are taps
// on past symbols, y holds only the forward part until then.
//
// The outputs lose their offset and, if the symbols are known, their carrier. The
// errors are limited, so that a spike does no more harm than a wrong decision.
func decide[T Sample](s *slicer, y, e, feedback []T, b adapt.Block[T], past, first int) {
	history, symbols := b.Symbols[first:], b.Symbols[past+first:][:len(y)]
	e = e[:len(y)]
	known, fed := s.pattern.Reference != nil, len(feedback) > 0
	switch {
	case known && fed:
		vec.FeedBack(y, history, feedback, func(n int) { sliceKnown(s, y[n:n+1], symbols[n:n+1], e[n:n+1]) })
	case known:
		sliceKnown(s, y, symbols, e)
	case fed:
		constellation.SliceFedBack(&s.Slicer, y, history, e, feedback)
	default:
		constellation.Slice(&s.Slicer, y, symbols, e, nil)
	}
}

// feedbackWork returns the work of the feedback taps for one symbol.
func feedbackWork[T Sample](taps int) int {
	if vec.Width[T]() == 1 {
		return taps * realFeedbackWork
	}
	return taps * iqFeedbackWork
}

// sliceKnown takes the symbols from the reference, and counts the outputs that would be taken for others.
func sliceKnown[T Sample](s *slicer, y, symbols, e []T) {
	if vec.Width[T]() == 1 {
		sliceKnownLevels(s, vec.Floats(y), vec.Floats(symbols), vec.Floats(e))
		return
	}
	ahead := s.pattern // The slicer turns the symbols, so they are read again to be compared.
	for n := range y {
		symbols[n] = vec.From[T](ahead.received())
	}
	constellation.SliceKnown(&s.Slicer, y, symbols, e)
	if s.pattern.mirrored {
		vec.Conjugate(y, y)
	}
	lift := vec.From[T](s.pattern.lift)
	for n, v := range y {
		s.pattern.compare(vec.Complex(v), s.pattern.next())
		y[n] = v + lift
	}
}

func sliceKnownLevels(s *slicer, y, symbols, e []float32) {
	for n := range y {
		symbols[n] = float32(real(s.pattern.next()))
	}
	constellation.SliceKnown(&s.Slicer, y, symbols, e)
	for n, v := range y {
		s.pattern.compare(complex(float64(v), 0), complex(float64(symbols[n]), 0))
		y[n] = v + float32(real(s.pattern.lift))
	}
}
