package constellation

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A labeller labels blocks of a stream with a [Slicer].
type labeller[T Sample] struct {
	Slicer
	// The loop's own frequency is too noisy to carry the phase across a loss. drift is its
	// mean, in radians a symbol, over so many symbols.
	drift, averaged float64

	y, symbols, errors [trackLen]T
}

// adopt takes a new fit of the next symbols. Of the rotations that the alphabet
// leaves open it keeps the nearest, so that a label keeps its meaning.
func (l *labeller[T]) adopt(f Fit) {
	phase := 0.0
	if f.Alphabet == l.Alphabet {
		phase = dsp.Turns(complex128(l.Carrier))
	}
	f.Phase = phase + math.Remainder(f.Phase-phase, 1/float64(f.Alphabet.Symmetry()))
	l.Slicer = NewSlicer(f, 0)
	l.drift, l.averaged = l.Frequency, blockLen
}

// label sets dst to the labels of y, and returns their error on each axis, in
// least distances. If that is lostNoise or more, the slicer learns nothing from y.
func (l *labeller[T]) label(dst []uint8, y []T) (noise float64) {
	before, squares := l.Slicer, 0.0
	for from := 0; from < len(y); from += trackLen {
		n := copy(l.y[:], y[from:])
		Slice(&l.Slicer, l.y[:n], l.symbols[:n], l.errors[:n], dst[from:])
		squares += FollowOffset(&l.Slicer, l.errors[:n])
		FollowGain(&l.Slicer, l.symbols[:n], l.errors[:n])
	}
	noise = math.Sqrt(squares/float64(len(y)*vec.Width[T]())) / (2 * l.Margin)
	n := float64(len(y))
	coasted := complex128(before.Carrier) * cmplx.Rect(1, l.drift*n)
	if noise < lostNoise {
		l.averaged = min(l.averaged+n, driftMemory)
		l.drift += cmplx.Phase(complex128(l.Carrier)*cmplx.Conj(coasted)) / l.averaged
	} else {
		l.Slicer = before
		l.Carrier = complex64(coasted)
	}
	return noise
}

// labelBackwards labels the symbols that came before the next, which it follows
// from the last to the first. It reverses y, and leaves the slicer as it was.
func (l *labeller[T]) labelBackwards(dst []uint8, y []T, next Slicer) {
	present, drift := l.Slicer, l.drift
	l.Slicer = next
	l.Frequency, l.drift = -l.Frequency, -drift
	l.Carrier *= complex64(cmplx.Rect(1, l.Frequency))
	slices.Reverse(y)
	for from := 0; from < len(y); from += blockLen {
		l.label(dst[from:], y[from:min(from+blockLen, len(y))])
	}
	slices.Reverse(dst[:len(y)])
	l.Slicer, l.drift = present, drift
}
