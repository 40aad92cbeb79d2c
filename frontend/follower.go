package frontend

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A fix is the carrier's frequency at one time.
type fix struct {
	at        float64 // frames into the input
	frequency float64
	tolerance float64 // within which it need not be followed
	until     float64 // the last frame at which the carrier was still seen
}

// A follower keeps the mixer near a carrier that moves. Any jitter of the mixer
// is phase noise to the stages after it, so it leaves the mixer dead still while
// the carrier is within a tolerance, and otherwise moves it along ramps.
type follower struct {
	rate      float64 // symbols a frame
	sps       float64 // tuned samples a symbol
	tolerance float64
	rest      float64 // the tolerance while the mixer is off, if it is more
	block     int

	signal   Signal
	symmetry int // of the constellation, or 0 if it is not known
	// tones says that the signal is FSK in audio. A radio's de-emphasis makes one tone the
	// louder, so their mean frequency is not the centre, and only a new search moves the mixer.
	tones          bool
	lender         *survey.Survey // of the meter, which it needs only while nothing is followed
	watch          watch
	meter          *survey.CarrierMeter
	history        *ringbuf.Window[complex64] // of the tuned samples,
	mixed          *ringbuf.Window[float64]   // and of the mixer's frequency in each block
	heard          int                        // samples of the history since the mixer last jumped
	recent         [3]fix
	fixes          int // in a row
	needed, latest int // symbols that it takes to see the carrier, and that the last fix took

	frequency, slope float64 // of the mixer: cycles a frame, and their change a frame
	hop, due         float64 // symbols between measurements, and until the next
	silence          float64 // symbols since the carrier was last seen,
	patience         float64 // and how many mean that it is lost

	confirmed bool    // by a later stage since the last measurement,
	residual  float64 // at this offset
	trust     float64 // symbols for which that stage is taken at its word or, if negative, for which it has not been
}

func newFollower(s Signal, p dsp.Plan, rest float64, lender *survey.Survey) *follower {
	f := &follower{rate: s.SymbolRate, rest: rest * s.SymbolRate, block: p.Block, patience: minPatience}
	f.tolerance = tolerance(survey.Finding{Signal: survey.Signal(s), Measured: true})
	f.sps = 1 / (s.SymbolRate * p.Ratio)
	f.signal, f.lender = s, lender
	f.meter = lender.Meter(survey.Signal(s), 0, f.sps)
	// Neither length can be refused: both are positive, and far below the limit.
	f.history, _ = ringbuf.NewWindow[complex64](f.meter.Span(survey.MaxMeterWindow))
	f.mixed, _ = ringbuf.NewWindow[float64](f.blocks(survey.MaxMeterWindow))
	return f
}

// blocks returns the number that hold so many symbols.
func (f *follower) blocks(symbols int) int {
	return int(math.Ceil(float64(symbols) / f.rate / float64(f.block)))
}

// jump sets the mixer's frequency at once.
func (f *follower) jump(frequency float64) {
	f.frequency, f.heard = frequency, 0
	f.resume(0)
}

// resume starts to follow from where the mixer is. It took so many symbols to see
// the carrier, or 0 if that is not known.
func (f *follower) resume(window int) {
	f.meter = f.lender.Meter(survey.Signal(f.signal), f.symmetry, f.sps)
	f.needed = cmp.Or(window, survey.MaxMeterWindow)
	if window > 0 {
		f.patience = max(minPatience, 2*float64(window))
	}
	f.watch, f.latest, f.trust = watch{}, 0, 0
	f.slope, f.fixes, f.silence, f.hop, f.due = 0, 0, 0, shortestHop, shortestHop
}

func (f *follower) lost() bool { return f.silence > f.patience }

// take moves on by a block of tuned samples, which ends at a frame of the input.
// It returns a new fix if it has one. If eager, it measures a still carrier as
// often as a moving one.
func (f *follower) take(x []complex64, end int64, eager bool) (found fix, ok bool) {
	f.history.Write(x)
	f.mixed.Push(f.frequency)
	f.heard = min(f.heard+len(x), f.history.Len())
	f.frequency += f.slope * float64(f.block)
	symbols := float64(f.block) * f.rate
	f.trust -= symbols
	if f.trust < -longestAudit {
		f.trust = longestTrust // there is no line to check it by
	}
	if f.watch.changes(x, f.sps) && f.fixes == len(f.recent) {
		f.fixes, f.hop, f.due, f.trust = 0, shortestHop, shortestHop, 0
	}
	f.due -= symbols
	if f.due > 0 {
		return fix{}, false
	}
	raw, window, sight := f.measure(float64(end))
	f.slope = 0
	f.silence += min(f.hop, f.patience/2) // One miss after a long hop is not yet a loss.
	if sight == survey.Elsewhere {
		f.silence += minPatience / 2
	}
	if sight != survey.Seen {
		f.fixes = 0
		if f.patience <= minPatience { // else it has no line, and there is no hurry
			f.hop = shortestHop
		} else {
			f.hop = min(2*f.hop, longestHop)
		}
	} else if found, ok = f.vote(raw); ok {
		ok = f.hear(window)
		f.steer(found.frequency, max(window, shortestHop), eager)
		if !ok { // The signal may have gone, so there is no time to lose.
			f.hop = min(f.hop, f.patience/4)
		}
	}
	f.due, f.confirmed = f.hop, false
	return found, ok
}

// hear ends a silence with a fix from so many symbols, or 0 for a later stage's, and
// reports whether it did. A longer window than the signal has needed may hold only
// the end of a burst.
func (f *follower) hear(window int) bool {
	if window > 0 && window == f.latest {
		f.needed = min(f.needed, window)
	}
	f.latest = window
	if window <= f.needed {
		f.silence, f.patience = 0, max(minPatience, 2*float64(window))
	}
	return window <= f.needed
}

// measure returns a fix from the fewest of the latest symbols that give one, and
// their number. That is 0 for a later stage's fix, which is checked after a
// break and now and then, as that stage cannot tell a sideband from the carrier.
func (f *follower) measure(now float64) (_ fix, window int, _ survey.Sighting) {
	var offset float64
	sight := survey.Unseen
	for _, window = range survey.MeterWindows {
		span := f.meter.Span(window)
		if span > f.heard || f.confirmed && f.trust > 0 {
			break
		}
		offset, sight = f.sight(f.history.Samples()[f.history.Len()-span:], window)
		if sight != survey.Unseen {
			break
		}
	}
	agreed := f.confirmed && sight == survey.Seen && (f.signal.Kind == FM || f.signal.Kind == OOK || math.Abs(offset-f.residual) < coarseTolerance)
	if agreed && window <= f.needed {
		f.trust = longestTrust
	} else if !f.confirmed || sight != survey.Unseen {
		f.trust = 0
	}
	switch {
	case agreed, f.confirmed && sight == survey.Unseen:
		return fix{now, f.frequency + f.residual*f.rate, f.tolerance, now}, 0, survey.Seen
	case sight != survey.Seen:
		return fix{}, 0, sight
	}
	mixed, mean := f.mixed.Samples()[f.mixed.Len()-f.blocks(window):], 0.0
	for _, frequency := range mixed {
		mean += frequency / float64(len(mixed))
	}
	return fix{now - float64(f.meter.Span(window))/f.sps/f.rate/2, mean + offset*f.rate, f.tolerance, now}, window, survey.Seen
}

// sight returns the offset of the carrier in some symbols, in cycles a symbol.
func (f *follower) sight(x []complex64, symbols int) (float64, survey.Sighting) {
	if f.signal.Kind != FM {
		return f.meter.Measure(x, symbols)
	}
	switch frequency, steady := survey.MeanFrequency(x); {
	case !steady:
		return 0, survey.Unseen
	case f.tones:
		return 0, survey.Seen
	default:
		return frequency * f.sps, survey.Seen
	}
}

// vote returns the median of the last three fixes, so that one false line moves nothing.
func (f *follower) vote(latest fix) (fix, bool) {
	f.recent, f.fixes = [3]fix{f.recent[1], f.recent[2], latest}, min(f.fixes+1, 3)
	a, b, c := f.recent[0].frequency, f.recent[1], latest.frequency
	b.until = latest.until
	switch f.fixes {
	case 1:
		return fix{}, false
	case 2:
		return b, math.Abs(c-b.frequency) < f.tolerance+coarseTolerance*f.rate
	}
	b.frequency = vec.Clamp(b.frequency, min(a, c), max(a, c))
	return b, true
}

// steer starts a ramp towards a frequency, and measures more often the further off
// that is, or the faster it moves: a carrier that sweeps past the mixer is near it for a moment.
func (f *follower) steer(target float64, window int, eager bool) {
	err := target - f.frequency
	excess := max(math.Abs(err)-f.tolerance, 0)
	if f.frequency == 0 && math.Abs(err) <= f.rest {
		excess = 0
	}
	moved := math.Abs(f.recent[2].frequency - f.recent[1].frequency)
	switch {
	case max(excess, moved) > f.tolerance || eager:
		f.hop = max(f.hop/2, shortestHop, float64(window)/2)
	case excess < f.tolerance/4 && moved < f.tolerance/2:
		f.hop = min(2*f.hop, longestHop)
	}
	f.slope = math.Copysign(excess, err) * f.rate / (pursuitHops*f.hop + float64(window))
}
