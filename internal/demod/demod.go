// Package demod reads the symbols of one short burst, told nothing about it.
//
// A burst is too short for any loop to settle, so its rate, timing, carrier and a few
// equalizer taps are constants that are fitted to all of it at once. Rival readings are
// compared by their margin: how far the symbols stay from the decision boundaries, allowing
// for what was fitted. Its logarithm is the log-likelihood ratio, for each symbol, between
// the alphabet and samples that are spread evenly.
//
// Frequencies are in cycles a sample, and times in samples. Nothing allocates after construction.
//
// # Reading the code
//
//	demod.go     which kinds are tried, and which reading is believed
//	spectrum.go  the burst's band, and filtering it
//	score.go     the margin and the lock
//	linear.go    PSK and QAM: sampling at a symbol rate
//	rate.go      that rate
//	acquire.go   first decisions, for each alphabet
//	blind.go     the blind equalizers that give them
//	refine.go    fitting the taps and the carrier to decisions
//	onoff.go     OOK by the same means
//	detect.go    FSK and OOK as real waveforms
//	keyed.go     the clock and the levels of such a waveform
//	tuning.go    the constants
package demod

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
)

// An Input is one burst, at zero frequency.
type Input struct {
	Samples  []complex64 // at most [MaxSamples], with a little of the silence at each end
	From, To int         // the burst's extent in them
	Width    float64     // of its band, round 0; all that is outside is ignored
	Noise    float64     // density: the power that the noise would have if it filled the band
}

// Equal reports whether two inputs are the same, and so have the same reading.
func (in Input) Equal(other Input) bool {
	if in.From != other.From || in.To != other.To || in.Width != other.Width || in.Noise != other.Noise || len(in.Samples) != len(other.Samples) {
		return false
	}
	for i, v := range in.Samples {
		if v != other.Samples[i] {
			return false
		}
	}
	return true
}

// A Reading is the best account of a burst. Unless it is locked, only its extent, its
// centre, its width and its SNR mean anything.
type Reading struct {
	Kind     survey.Kind
	Alphabet constellation.Alphabet

	Start, End    float64
	Center, Width float64
	SymbolRate    float64

	// Symbols are the soft values, at the scale of the alphabet's points, and Labels the
	// decisions. Both are valid until the reader's next call.
	Symbols []complex64
	Labels  []uint8
	// Trace is the frequency of FSK or the envelope of OOK, through its first symbols and at
	// their scale, with [TracePerSymbol] values for each. It is valid as long as they are.
	Trace []float32

	SNR    float64 // in dB: of the symbols if it is locked, and otherwise in its band
	BER    float64 // estimated
	Margin float64 // half the least distance between two points, over the error's deviation
	Locked bool

	// Plain says that it is a carrier or a click: it does not change often enough to hold symbols.
	Plain bool

	madeUp    int  // symbols that feedback found in the silence beyond it
	dependent bool // its symbols may be a filtered form of simpler ones
}

func (r Reading) isClear() bool { return r.Locked && !r.dependent && r.Margin >= clearMargin }

// worth ranks readings of different kinds. Symbols that depend on one another carry
// about a bit less than they seem to, which is as if the margin were halved.
func (r Reading) worth() float64 {
	if r.dependent {
		return r.Margin / 2
	}
	return r.Margin
}

// A Reader reads bursts, one at a time. A reading does not depend on those before it.
type Reader struct {
	spectrum *spectrum
	linear   *linearReader
	keyed    *keyedReader
	*toolkit

	waveform []float32
	best     Reading
	symbols  []complex64 // of the best reading
	labels   []uint8
	trace    []float32
}

// A toolkit is the scratch memory that the readers share.
type toolkit struct {
	solver      *dsp.LeastSquares
	periodogram *dsp.Periodogram
	powers      []float32
	series      []complex64
	columns     [][]complex64
}

const (
	maxSeries  = MaxSamples
	maxColumns = 2*maxReach + 1 + maxFeedback + 1
)

func newToolkit() *toolkit {
	return &toolkit{
		solver:      dsp.NewLeastSquares(maxColumns, maxSeries),
		periodogram: dsp.NewPeriodogram(maxSeries),
		powers:      make([]float32, 2*maxSeries),
		series:      make([]complex64, maxSeries),
		columns:     make([][]complex64, 0, maxColumns),
	}
}

// NewReader returns a reader.
func NewReader() *Reader {
	tools := newToolkit()
	return &Reader{
		spectrum: newSpectrum(),
		linear:   newLinearReader(tools),
		keyed:    newKeyedReader(tools),
		toolkit:  tools,
		waveform: make([]float32, maxFiltered),
		symbols:  make([]complex64, 0, maxGrid),
		labels:   make([]uint8, 0, maxGrid),
		trace:    make([]float32, 0, maxTrace),
	}
}

// Read returns the best reading of a burst. It tries the kinds in the order that the
// envelope and the spectrum suggest, until one is clear.
func (r *Reader) Read(in Input) Reading {
	s := r.spectrum
	r.best = Reading{Start: float64(in.From), End: float64(in.To), Plain: true}
	if in.To <= in.From || !s.measure(in) {
		return r.best
	}
	r.best.Center = s.occupied.Middle()
	r.best.SNR = 10 * math.Log10(s.typicalDensity()/s.noise)
	band := r.keyedBand(1.5)
	ripple := r.ripple(band)
	plain := s.width()*(s.to-s.from) < MinSymbols/2 || ripple < steadyRipple && s.line.Power > toneShare
	if !plain && !r.isSweep(band) {
		for _, kind := range kinds(ripple, s.hasCarrier()) {
			r.readAs(kind)
			if r.isSettled(ripple) {
				break
			}
		}
		r.suspectEchoedFSK()
	}
	r.best.Width, r.best.Plain = s.width(), plain
	return r.best
}

var (
	fskFirst    = []survey.Kind{survey.FM, survey.Linear}
	linearFirst = []survey.Kind{survey.Linear, survey.FM, survey.OOK}
	ookFirst    = []survey.Kind{survey.OOK, survey.Linear, survey.FM}
)

// kinds returns those that a burst with some ripple in its envelope may be, the likeliest first.
func kinds(ripple float64, hasCarrier bool) []survey.Kind {
	switch {
	case ripple < fskRipple:
		return fskFirst
	case ripple < minOnOffRipple:
		return linearFirst[:2]
	case ripple > onOffRipple:
		return ookFirst[:1]
	case hasCarrier:
		return ookFirst
	}
	return linearFirst
}

// isSettled reports whether no other kind is worth trying. MSK is also a form of BPSK, and
// PSK through an echo can pass for rough FSK. The steadier the envelope, the likelier FSK is.
func (r *Reader) isSettled(ripple float64) bool {
	switch best := r.best; {
	case best.Kind == survey.FM && !best.dependent:
		return ripple < steadyRipple || best.Margin >= 1.5*clearMargin
	case best.Kind == survey.OOK && r.spectrum.shortfall(best) > maxShortfall:
		return best.worth() >= 2*clearMargin // BPSK through an echo has three levels, and their envelope two.
	case best.Kind == survey.Linear && !best.dependent && r.spectrum.shortfall(best) < nearlyPossible:
		return true
	}
	return r.best.isClear()
}

func (r *Reader) readAs(kind survey.Kind) {
	switch kind {
	case survey.FM:
		r.readFSK()
	case survey.OOK:
		r.readOOK()
	default:
		r.readLinear()
	}
}

// consider keeps a reading if it is locked, better than the best so far, and believable.
func (r *Reader) consider(reading Reading) {
	if !reading.Locked || reading.worth() <= r.best.worth() || !r.believes(reading) {
		return
	}
	r.symbols = append(r.symbols[:0], reading.Symbols...)
	r.labels = append(r.labels[:0], reading.Labels...)
	r.trace = append(r.trace[:0], reading.Trace...)
	r.best = reading
	r.best.Symbols, r.best.Labels, r.best.Trace = r.symbols, r.labels, r.trace
}

// believes reports whether a locked reading agrees with the spectrum.
func (r *Reader) believes(reading Reading) bool {
	s := r.spectrum
	// Levels that an echo has made out of fewer are too close for the ordinary lock to tell.
	if reading.worth() < lockMargin && len(reading.Alphabet.Points()) > 2 {
		return false
	}
	ample, longestPeriod := ampleKeyedMargin, float64(maxKeyedPeriod)
	if reading.Kind == survey.Linear {
		ample, longestPeriod = clearMargin, maxPeriod
		if reading.Alphabet == constellation.BPSK && s.isFalseBPSK(reading) {
			return false
		}
	} else if reading.Margin > 2*clearMargin { // however much of it is a preamble
		return true
	}
	// A modest margin is believed only if the noise accounts for it. Otherwise the error is
	// the model's own, as when the rate or the kind is wrong.
	if reading.Margin < ample && s.shortfall(reading) > maxShortfall {
		return false
	}
	return !s.repeats(2/reading.SymbolRate, longestPeriod/reading.SymbolRate)
}

// isFalseBPSK reports whether a reading as BPSK is likely to have been made out of FSK.
// Feedback can do that, and then finds symbols in the silence beyond the burst too.
func (s *spectrum) isFalseBPSK(r Reading) bool {
	isSuspect := r.madeUp > 0 && s.shortfall(r) > maxShortfall
	return s.isOffCentre(r) || isSuspect && (r.Margin < 2*clearMargin || s.mayHaveCarrier())
}
