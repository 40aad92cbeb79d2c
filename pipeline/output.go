package pipeline

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
)

// MaxSources is the most outputs that a receiver has.
const MaxSources = equalizer.MaxInputs

// An Output describes one of a receiver's outputs.
type Output struct {
	Verdict
	// Realignments counts the times that its delay or polarity may have changed.
	Realignments int
	// Symbols is the latest look that found an alphabet in it.
	Symbols constellation.Reading
	// Before is the quality that the same symbols had with no equalizer: in the
	// best input, at its best instant, gain and phase. It is zero unless HasBefore.
	Before    constellation.Quality
	HasBefore bool
}

// Named reports whether an alphabet has been found.
func (o Output) Named() bool { return o.Symbols.Alphabet != constellation.None }
