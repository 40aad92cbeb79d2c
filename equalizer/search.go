package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A search is one filter descending the entropy of its output.
type search[T Sample] struct {
	fir[T]

	// What its recent outputs are like.
	past     ladder     // their density
	colour   *colour[T] // their autocorrelation
	kurtosis float64    // excess
	flat     complex128 // see flatness
	age      int        // blocks seen

	stepper[T] // how far to step
	chooser    // with which bandwidth
	record     // what it has achieved
	scale      scaler
}

func newSearch[T Sample](c Config) *search[T] {
	return &search[T]{
		fir: newFIR[T](c.Taps), stepper: newStepper[T](c.Taps),
		past: newLadder(), colour: newOutputColour[T](c, c.blockLen()),
	}
}

// restart begins again from the present taps, with wide kernels and long steps.
func (s *search[T]) restart(patience int) {
	s.error, s.chooser, s.scale = firstError, chooser{floor: rungs, patience: patience}, scaler{}
	s.forget()
}

// forget drops what is known about the output, but not the trust in the taps.
func (s *search[T]) forget() {
	s.past.forget(0)
	s.colour.blocks, s.kurtosis, s.flat, s.age = 0, 0, 0, 0
	s.forgetSteps()
	s.chooser = chooser{floor: s.floor, patience: s.patience}
	s.record, s.scale = record{}, scaler{lockedNoise: s.scale.lockedNoise}
}

// sound reports whether the output looks like a source.
func (s *search[T]) sound() bool { return s.structured && !dependent(s.redundancy, s.kurtosis) }

// settled reports whether the search has found a source and come to rest.
func (s *search[T]) settled() bool { return s.sound() && s.error < lockError }

// learn observes a block and, if told to move, takes one step.
func (s *search[T]) learn(b *block[T], w *whitener[T], move bool) {
	p := b.filter(b.y, s.fir)
	if !usable(p) {
		return
	}
	if !s.scale.knows(p) {
		p = s.rescale(b, p)
	}
	b.bin()

	// The present block's weight in running means is its share of the window.
	rate := b.present.count() / (b.present.count() + s.past.count())
	m2, m4 := b.moments()
	blockKurtosis := kurtosis(m2, m4, b.dims)
	s.kurtosis += rate * (blockKurtosis - s.kurtosis)
	s.colour.add(b.y, rate)
	if b.dims == 2 {
		s.flat += complex(rate, 0) * (flatness(iq(b.y)) - s.flat)
	}

	gain := 0.0
	if s.age > 0 {
		s.weigh(b, p, blockKurtosis)
		if move {
			gain = s.descend(b, w, s.chooseRung(b, rate))
		}
	}
	vec.Scale(s.taps, s.scale.follow(p, (m4-m2*m2)/float64(len(b.y)), s.age))

	// The faster the taps move, the sooner the past outputs are out of date.
	keep := clamp(1-gain, leastKept, mostKept)
	if !move && !s.structured {
		keep = heldKept
	}
	s.past.forget(keep)
	s.past.merge(&b.present)
	if s.age++; s.age == math.MaxInt32 {
		s.age /= 2
	}
}

// rescale brings outputs of power p, and the taps, to unit power.
func (s *search[T]) rescale(b *block[T], p float64) float64 {
	vec.Scale(s.taps, 1/math.Sqrt(p))
	vec.Scale(b.y, 1/math.Sqrt(p))
	return 1
}
