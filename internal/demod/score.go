package demod

import (
	"math"
	"math/bits"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// A trial is one attempt at a burst's symbols: soft values, and the decisions on them.
type trial struct {
	alphabet      constellation.Alphabet
	soft, decided []complex64
	labels        []uint8
	from, to      int     // the symbols that are fitted and scored
	margin        float64 // half the least distance between points, over the error's deviation
	transitions   int     // among those symbols, once they have been counted
	errorPower    float64 // mean, in a symbol
}

func newTrial() trial {
	return trial{
		soft:    make([]complex64, 0, maxGrid),
		decided: make([]complex64, 0, maxGrid),
		labels:  make([]uint8, 0, maxGrid),
	}
}

// maxGrid is the most symbols in a trial, with those beyond the burst's ends.
const maxGrid = MaxSymbols + 2*overhang + 2

// resize makes room for n symbols, of which all are scored.
func (t *trial) resize(n int) {
	t.soft, t.decided, t.labels = t.soft[:n], t.decided[:n], t.labels[:n]
	t.from, t.to, t.margin = 0, n, 0
}

// set makes t a copy of another trial.
func (t *trial) set(other *trial) {
	own := *t
	*t = *other
	t.soft, t.decided, t.labels = own.soft[:0], own.decided[:0], own.labels[:0]
	t.soft = append(t.soft, other.soft...)
	t.decided = append(t.decided, other.decided...)
	t.labels = append(t.labels, other.labels...)
}

func (t *trial) count() int { return t.to - t.from }

// decide takes the nearest point to each soft value.
func (t *trial) decide() { constellation.Decide(t.decided, t.labels, t.soft, t.alphabet) }

// unbias scales the soft values so that their means are the points. A least-squares
// fit leaves them smaller.
func (t *trial) unbias() {
	points := t.decided[t.from:t.to]
	if along := vec.Dot(points, t.soft[t.from:t.to]); along > 0 {
		vec.Scale(t.soft, vec.Dot(points, points)/along)
	}
}

// score sets the margin that would be expected on symbols that were not fitted, after a
// fit of some parameters. It takes the larger of the errors along and across each point's
// radius, so that a steady envelope alone does not pass for PSK.
func (t *trial) score(parameters float64) {
	along, across := dsp.SplitError(t.soft[t.from:t.to], t.decided[t.from:t.to])
	scale := overfit(t.count(), parameters) / float64(t.count())
	t.errorPower = (along + across) * scale
	t.margin = t.marginFor(max(along, across) * scale)
}

// scoreTransitions lowers the margin to that of the symbols beside a transition, if they are
// the worse, since a run of one symbol fits any clock.
func (t *trial) scoreTransitions(parameters float64) {
	transitions := 0
	var energy float32
	for i := t.from + 1; i < t.to; i++ {
		if t.labels[i] != t.labels[i-1] {
			transitions++
			energy += t.errorPowerAt(i) + t.errorPowerAt(i-1)
		}
	}
	t.transitions = transitions
	if transitions*maxMeanRun < t.count() {
		t.margin = 0
		return
	}
	variance := float64(energy) / float64(2*transitions) * overfit(min(2*transitions, t.count()), parameters)
	t.margin = min(t.margin, t.marginFor(variance))
}

// errorPowerAt returns the square of a symbol's error, for each dimension of the alphabet.
func (t *trial) errorPowerAt(i int) float32 {
	e := t.soft[i] - t.decided[i]
	if t.alphabet.Real() {
		return real(e) * real(e)
	}
	return dsp.Power(e) / 2
}

// overfit returns the factor by which a fit of some parameters to n symbols, which
// also chooses their labels, understates the variance of the error.
func overfit(n int, parameters float64) float64 {
	ratio := float64(n) / max(float64(n)-parameters, 1)
	return ratio * ratio
}

// marginFor returns the margin for an error's variance in one dimension, or 0 if that is NaN.
func (t *trial) marginFor(variance float64) float64 {
	const least = 1e-7 // what float32 arithmetic leaves
	if math.IsNaN(variance) {
		return 0
	}
	return t.alphabet.MinDistance() / 2 / math.Sqrt(max(variance, least))
}

// trim sets the scored symbols to the stretch that fits the alphabet best, which leaves
// out ramps and the silence beyond the ends. A stretch that is too short to be the burst
// is ignored. The error has one dimension or two. If label 0 is silence, it shows nothing.
func (t *trial) trim(dimensions float32, zeroIsSilence bool) {
	half := float32(t.alphabet.MinDistance() / 2)
	allowed := strayError * dimensions * half * half
	var sum, best float32
	var start, from, to int
	for k, v := range t.soft {
		sum -= min(dsp.Power(v-t.decided[k]), 4*allowed)
		if !zeroIsSilence || t.labels[k] != 0 {
			sum += allowed
		} else {
			sum += min(dsp.Power(v-t.decided[k]), allowed/2)
		}
		if sum <= 0 {
			sum, start = 0, k+1
		} else if sum > best {
			best, from, to = sum, start, k+1
		}
	}
	if float64(to-from) >= minKept*float64(t.count()) {
		t.from, t.to = from, to
	}
}

// evidence returns the log-likelihood ratio, in nats, between symbols with this margin
// and samples that are spread evenly, in one dimension or two. Only the symbols beside a
// transition count.
func (t *trial) evidence(dimensions int) float64 {
	return float64(dimensions*min(2*t.transitions, t.count())) * math.Log(t.margin/chanceMargin)
}

// locks reports whether the trial, with its evidence, is data that was read.
func (t *trial) locks(evidence float64) bool {
	return t.count() >= MinSymbols && t.margin >= lockMargin && evidence >= lockEvidence &&
		!isRepeating(t.labels[t.from:t.to])
}

// isRepeating reports whether labels are a short pattern over and over.
func isRepeating(labels []uint8) bool {
	needed := minSurprises + int(surpriseShare*float64(len(labels)))
	for period := 1; period <= min(maxKeyedPeriod, len(labels)/2); period++ {
		surprises := 0
		for k := period; k < len(labels) && surprises < needed; k++ {
			if labels[k] != labels[k-period] {
				surprises++
			}
		}
		if surprises < needed {
			return true
		}
	}
	return false
}

// dependence returns the square of the decisions' correlation with those just before them,
// in the half of the burst that has the less, or 0 if chance accounts for it. A filter can make
// such symbols out of simpler ones: 16-QAM out of two QPSK symbols, or 8-PSK out of FSK.
// A preamble is correlated too, but is in one half.
func (t *trial) dependence() float64 {
	const lags, falseAlarms = 6, 0.02 // in each half
	half := t.count() / 2
	chance := dsp.NoiseThreshold(lags, falseAlarms) / float64(half)
	if t.alphabet.Real() { // whose sums have one degree of freedom, not two
		chance *= 2
	}
	least := 1.0
	for _, from := range [...]int{t.from, t.from + half} {
		points := t.decided[from:][:half]
		energy, most := vec.Dot(points, points), 0.0
		for lag := 1; lag <= min(lags, half/2); lag++ {
			most = max(most, float64(dsp.Power(dsp.Lagged(points, lag)))/(energy*energy))
		}
		if most < chance {
			return 0
		}
		least = min(least, most)
	}
	return least
}

// repeats returns how many times over each symbol has been read, if the rate is a multiple of
// the true one, and a place at which a true symbol begins.
func (t *trial) repeats() (repeats, first int) {
	const most = 6
	turn := t.usualTurn()
	half := float32(t.alphabet.MinDistance() / 2)
	for repeats := most; repeats > 1; repeats-- {
		var changes [most]int
		total := 0
		for k := t.from + 1; k < t.to; k++ {
			if dsp.Power(t.decided[k]-vec.Times(turn, t.decided[k-1])) > half*half {
				changes[k%repeats]++
				total++
			}
		}
		for first, count := range changes {
			if 10*count > 9*total {
				return repeats, first
			}
		}
	}
	return 1, 0
}

// usualTurn returns the rotation of the alphabet onto itself that most often leads from one decision
// to the next. A symbol that is read twice turns by that if the carrier was taken at an alias.
func (t *trial) usualTurn() complex64 {
	if t.alphabet.Real() {
		return 1
	}
	symmetry := float64(t.alphabet.Symmetry())
	steps := math.Round(symmetry * dsp.Turns(complex128(dsp.Lagged(t.decided[t.from:t.to], 1))))
	return complex64(dsp.Phasor(steps / symmetry))
}

// bitErrorRate returns the share of bits that Gaussian errors would turn at the
// trial's margin. Neighbouring points differ by one bit.
func (t *trial) bitErrorRate() float64 {
	points, least := t.alphabet.Points(), t.alphabet.MinDistance()
	neighbours := -len(points) // no point is its own
	for _, a := range points {
		for _, b := range points {
			if float64(dsp.Power(a-b)) < 1.01*least*least {
				neighbours++
			}
		}
	}
	allBits := len(points) * bits.Len(uint(len(points)-1))
	return float64(neighbours) / float64(allBits) * math.Erfc(t.margin/math.Sqrt2) / 2
}

// snr returns that of the symbols, in dB.
func (t *trial) snr() float64 { return -10 * math.Log10(max(t.errorPower, 1e-7)) }

// reading returns what the trial says of the symbols from one up to another, apart from the lock.
func (t *trial) reading(kind survey.Kind, from, to int) Reading {
	return Reading{
		Kind:     kind,
		Alphabet: t.alphabet,
		Symbols:  t.soft[from:to],
		Labels:   t.labels[from:to],
		SNR:      t.snr(),
		BER:      t.bitErrorRate(),
		Margin:   t.margin,
	}
}
