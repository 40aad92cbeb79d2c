package constellation

import (
	"math"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

// A Fit describes a stretch of symbols y as points a of an alphabet, in noise:
//
//	y[n] = Gain · exp(2πj·(Phase + Frequency·n)) · a[n] + Offset + error
//
// The zero Fit says that there is no alphabet.
type Fit struct {
	Alphabet  Alphabet
	Gain      float64 // positive; it differs from the RMS where the points are not equally likely
	Offset    float64 // 0 for I/Q
	Phase     float64 // cycles, the nearest to 0 that the alphabet's symmetry allows; 0 if real
	Frequency float64 // cycles a symbol; 0 if real
	SNR       float64 // dB: the points' power over the error's, allowing for wrong decisions and leaving out spikes
	Evidence  float64 // nats a symbol by which the alphabet is likelier than none
}

// An Identifier finds the alphabet of a stretch of equalized symbols, at any gain
// and phase, turning at up to [MaxFrequency]. It keeps nothing from one stretch
// to the next, and is not safe for concurrent use.
//
// It fits each alphabet to the stretch by its decisions, and takes the one that
// describes it in the fewest nats. That one, as a mixture of Gaussians, must then
// be much likelier than the best density with no alphabet: any with one mode on
// each axis, perhaps clipped, and, for I/Q, any that is the same at every phase. So an alphabet is
// named once its eye is about open, up to a few percent of symbol errors.
type Identifier[T Sample] struct {
	scaled  []T         // the stretch at unit power, without its spikes
	aligned []complex64 // the same, brought onto an alphabet's points
	search  *lineSearch // nil if real
	null    nullModel
}

// NewIdentifier returns an identifier for stretches of up to n symbols, from
// [MinSymbols] to [MaxSymbols].
func NewIdentifier[T Sample](n int) (*Identifier[T], error) {
	if n < MinSymbols || n > MaxSymbols {
		return nil, fault.New("constellation", "a stretch must have %d to %d symbols, not %d", MinSymbols, MaxSymbols, n)
	}
	id := &Identifier[T]{scaled: make([]T, n), aligned: make([]complex64, n)}
	if isIQ[T]() {
		id.search = newLineSearch()
	}
	return id, nil
}

// Identify returns the alphabet of y, or the zero Fit if it has none, is shorter
// than [MinSymbols] or is not finite. Symbols beyond the identifier's length are ignored.
func (id *Identifier[T]) Identify(y []T) Fit { return id.identify(y, None) }

// Refit is [Identifier.Identify] with one alphabet to try, which is several times
// cheaper. It returns the zero Fit if y does not bear that alphabet out.
func (id *Identifier[T]) Refit(y []T, a Alphabet) Fit {
	a = a.For(isIQ[T]())
	if a == None {
		return Fit{}
	}
	return id.identify(y, a)
}

// Assume fits an alphabet that y is known to have, even if its eye is closed. The
// points are then taken to be equally likely, and Evidence is 0. It returns the
// zero Fit only where [Identifier.Identify] would for any alphabet.
func (id *Identifier[T]) Assume(y []T, a Alphabet) Fit {
	a = a.For(isIQ[T]())
	if a == None {
		return Fit{}
	}
	if f := id.identify(y, a); f.Alphabet != None {
		return f
	}
	y, rms := id.normalize(y)
	if rms == 0 {
		return Fit{}
	}
	f, aligned := Fit{Alphabet: a}, id.aligned[:len(y)]
	if isIQ[T]() {
		f = id.search.assume(asIQ(y), aligned, a)
	}
	f.Gain = 1
	Align(aligned, y, f)
	m := newMixture(&candidate{Fit: f}, vec.Width[T]())
	f.SNR = m.search(aligned)
	f.Gain, f.Phase = rms*math.Sqrt(1-noiseShare(f.SNR)), math.Remainder(f.Phase, 1/float64(a.Symmetry()))
	return f
}

// identify tries only the given alphabet, or all if that is None.
func (id *Identifier[T]) identify(y []T, only Alphabet) Fit {
	y, rms := id.normalize(y)
	if rms == 0 {
		return Fit{}
	}
	var best candidate
	aligned := id.aligned[:len(y)]
	if isIQ[T]() {
		best = id.search.best(asIQ(y), aligned, only)
	} else {
		best = bestLevels(vec.Floats(y), aligned, only)
	}
	if best.Alphabet == None {
		return Fit{}
	}

	null := id.null.logLikelihood(aligned, best.Gain, isIQ[T]())
	if limit, crowded := best.crowdsItsOuterLevels(); crowded && !isIQ[T]() {
		null = max(null, id.null.clipped(aligned, best.Gain, limit))
	}
	if best.cost+null/float64(len(y)) > decisionLoss*float64(vec.Width[T]()) {
		return Fit{}
	}
	m := newMixture(&best, vec.Width[T]())
	m.fit(aligned)
	evidence := m.logLikelihood - best.priorCost - null
	if !(evidence > -math.Log(falseAlarm)) || m.sigma() > closedNoise*m.distance {
		return Fit{}
	}
	f := best.Fit
	f.Gain, f.Offset, f.SNR, f.Evidence = f.Gain*m.gain*rms, f.Offset*rms, m.snr(), evidence/float64(len(y))
	f.Phase = math.Remainder(f.Phase, 1/float64(f.Alphabet.Symmetry()))
	return f
}

// normalize returns a copy of y at unit power, and the RMS that it had, or 0 if
// it is of no use. The sample before a spike stands in for it.
func (id *Identifier[T]) normalize(y []T) (scaled []T, rms float64) {
	scaled = id.scaled[:copy(id.scaled, y)]
	if len(scaled) < MinSymbols {
		return nil, 0
	}
	rms = 1
	for range maxPasses {
		var energy float64
		for _, v := range vec.Floats(scaled) {
			energy += float64(v) * float64(v)
		}
		level := math.Sqrt(energy / float64(len(scaled)))
		if !(level > 1/math.MaxFloat32 && level < math.MaxFloat32) {
			return nil, 0
		}
		rms *= level
		if peak := vec.Normalize(scaled, scaled, 0, float32(1/level)); peak < spike/math.Sqrt2 {
			return scaled, rms
		}
		var last T
		clean := true
		for n, v := range scaled {
			if vec.Power(vec.Complex(v)) >= spike*spike {
				scaled[n], clean = last, false
			}
			last = scaled[n]
		}
		if clean {
			return scaled, rms
		}
	}
	return nil, 0 // spikes at every scale: the tails are heavy
}
