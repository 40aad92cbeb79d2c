package equalizer

import "github.com/deconv/deconv/internal/adapt"

// A Source is a kind of signal to look for, when the input holds both kinds.
type Source int

const (
	// DefaultSource leaves the choice to the receiver: it is [Either] for an
	// [Equalizer], and [Bounded] for a link, which carries symbols.
	DefaultSource Source = iota
	// Impulsive admits only heavy tails: impacts, echoes, reflections.
	Impulsive
	// Bounded admits only light tails: symbols.
	Bounded
	// Either takes whichever kind has the lower entropy.
	Either
)

// tails returns the kind of output that such a source gives.
func (s Source) tails() adapt.Tails {
	switch s {
	case Impulsive:
		return adapt.Heavy
	case Bounded:
		return adapt.Light
	default:
		return adapt.AnyTails
	}
}

// piece returns the number of samples over which a change of level counts as structure.
func (s Source) piece() int {
	if s == Impulsive {
		return ringingPiece
	}
	return levelPiece
}
