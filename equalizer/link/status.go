package link

import (
	"math"

	"github.com/deconv/deconv/equalizer"
)

// A Status describes a link's equalizer at one moment.
//
// In the embedded status, State is that of the equalizer alone, and
// [Status.Locked] speaks for every stage. So does LockedOutputs. Delay and NonFinite
// count the link's own inputs. Realignments also counts the slips of the clock
// and the carrier.
type Status struct {
	equalizer.Status

	// HasClock and HasCarrier say which loops were asked for.
	HasClock, HasCarrier bool

	// ClockLocked says that the symbol clock is being followed or, for a
	// recording, that it was somewhere.
	ClockLocked bool
	// RateTooFar says that the clock that was measured is more than
	// [MaxRateError] from the stated one, and so does not count as locked.
	RateTooFar bool
	// SamplesPerSymbol is the measured value, averaged over the last few million
	// symbols in which the clock was followed. It is 0 if there were none.
	SamplesPerSymbol float64

	// CarrierLocked is like ClockLocked, for the carrier of every output. The
	// fields after it are for the first output.
	CarrierLocked bool
	// CarrierOffset is the measured one, in cycles a symbol, averaged likewise.
	CarrierOffset float64
	// CarrierNow is the offset that was taken off the latest symbol. Its course
	// over time is the carrier's track.
	CarrierNow float64
	// Symmetry is the number of phases at which the constellation looks the same,
	// and so between which its own is unknown: 2, 4, 8 or 16, or 0 until it is found.
	// With a reference it is 1.
	Symmetry int

	// PacketOutputs counts those of the locked outputs that were read as [Config.Packets]
	// describes, and not through the filter.
	PacketOutputs int64
	// Held is the number of symbols that a stream's look-ahead is holding back.
	Held int
}

// Locked reports whether the equalizer is locked, and every loop that was asked for.
func (s Status) Locked() bool {
	return s.Status.Locked() && (s.ClockLocked || !s.HasClock) && (s.CarrierLocked || !s.HasCarrier)
}

// resampled turns a status in half symbols into one in inputs.
func (s *Status) resampled(sps float64, nonFinite int64) {
	s.Delay, s.NonFinite = int(math.Round(float64(s.Delay)*sps/2)), nonFinite
}

// setClock takes the symbols that the clock gains in a block of the nominal clock.
func (s *Status) setClock(followed bool, sps, gain float64) {
	s.SamplesPerSymbol = sps / (1 + gain/clockBlock)
	s.RateTooFar = tooFar(gain)
	s.ClockLocked = followed && !s.RateTooFar
}

func tooFar(gain float64) bool { return math.Abs(gain/clockBlock) > MaxRateError+rateTolerance }

// setCarrier takes an output's mean and present advance a step, and its ambiguity.
func (s *Status) setCarrier(c Config, output int, followed bool, mean, now, period float64) {
	s.CarrierLocked = followed && (output == 0 || s.CarrierLocked)
	if output > 0 || period == 0 {
		return
	}
	halves := c.lineTurns() // OQPSK's loop counts half symbols, and its clock adds a quarter turn of doubt
	s.CarrierOffset, s.CarrierNow = halves*mean/carrierStep, halves*now/carrierStep
	s.Symmetry = int(math.Round(halves / period))
}

// setStages says which loops a config asks for. With a reference, the equalizer follows the carrier.
func (s *Status) setStages(c Config) {
	s.HasClock, s.HasCarrier = c.SamplesPerSymbol != 0, c.Carrier
	if c.Carrier && c.Reference != nil {
		s.CarrierLocked, s.Symmetry = s.Status.Locked(), 1
	}
}

// describe makes the adaptive path's status that of the spliced output. locked says
// that the reader is locked, which counts for every stage.
func (s *splicer[T]) describe(status *Status, c Config, locked bool) {
	status.Outputs, status.LockedOutputs, status.PacketOutputs = s.out.taken, s.out.locked, s.out.read
	burst := s.lastRead
	if burst.symmetry == 0 {
		return
	}
	if status.SamplesPerSymbol == 0 {
		status.SamplesPerSymbol = c.SamplesPerSymbol / (1 + burst.rateError)
	}
	if c.Carrier && status.Symmetry == 0 {
		status.CarrierOffset, status.Symmetry = burst.frequency, burst.symmetry
	}
	if !locked || status.RateTooFar {
		return
	}
	if c.Carrier && !status.CarrierLocked {
		status.CarrierLocked, status.CarrierNow = true, burst.frequency
	}
	status.State, status.ClockLocked = equalizer.Locked, true
}
