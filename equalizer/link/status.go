package link

import (
	"math"

	"github.com/deconv/deconv/equalizer"
)

// A Status describes a link's equalizer at one moment. In the embedded status,
// Delay and NonFinite count the link's own inputs, and Realignments also counts
// the times that a loop locked again too far from where it had coasted to.
type Status struct {
	equalizer.Status

	// ClockLocked says that the symbol clock is being followed or, for a
	// recording, that it was somewhere.
	ClockLocked bool
	// SamplesPerSymbol is the measured value, averaged over the last few million
	// symbols in which the clock was followed. It is 0 if there were none.
	SamplesPerSymbol float64

	// CarrierLocked is like ClockLocked, for the carrier.
	CarrierLocked bool
	// CarrierOffset is the measured one, in cycles a symbol, averaged likewise.
	CarrierOffset float64
	// Symmetry is the number of phases at which the constellation looks the same,
	// and so between which its own is unknown: 2, 4 or 8, or 0 until it is found.
	Symmetry int
}

// resampled turns a status in half symbols into one in inputs.
func (s *Status) resampled(sps float64, nonFinite int64) {
	s.Delay, s.NonFinite = int(math.Round(float64(s.Delay)*sps/2)), nonFinite
}

// setClock takes the clock's mean advance over a block of the nominal clock.
func (s *Status) setClock(sps, frequency float64) {
	s.SamplesPerSymbol = sps / (1 + frequency/clockBlock)
}

// setCarrier takes the carrier's mean advance a block, and its ambiguity.
func (s *Status) setCarrier(frequency, period float64) {
	s.CarrierOffset, s.Symmetry = frequency/carrierBlock, int(math.Round(1/period))
}
