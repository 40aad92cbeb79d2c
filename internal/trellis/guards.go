package trellis

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// localScore returns the mean log density of x, which has unit power, under a short
// autoregression that is refitted every few samples to the last few dozen. That
// follows a chirp or a voice, which no fixed model does, and loses to one on symbols.
func localScore(x []complex64, dims int) float64 {
	const keep = 1 - 1.0/localMemory
	x = x[:min(len(x), localLen)]
	var c [localOrder + 1][localOrder + 1]complex128 // the lower triangle of a covariance
	var taps [localOrder]complex128
	noise, score := 1.0, 0.0
	for n := localOrder; n < len(x); n++ {
		miss := complex128(x[n])
		for k, tap := range taps {
			miss -= tap * complex128(x[n-1-k])
		}
		if n >= nullOrder {
			score += studentScore(vec.Power(miss), noise, dims)
		}
		noise = max(keep*noise+(1-keep)*vec.Power(miss), leastNoise)

		for j := range c {
			for k := range j + 1 {
				c[j][k] = dsp.Scaled(c[j][k], keep) + cmplx.Conj(complex128(x[n-j]))*complex128(x[n-k])
			}
		}
		if n%localStep == 0 && n > 2*localOrder {
			e := equations{size: localOrder}
			for j := range taps {
				e.right[j] = c[j+1][0]
				copy(e.matrix[j][:], c[j+1][1:])
			}
			copy(taps[:], e.solve(leastNoise*localMemory))
		}
	}
	return score / float64(len(x)-nullOrder)
}

// studentScore returns the log density of an error under Student's distribution with 4 degrees
// of freedom. Its tails forgive the moment at which a sweep starts again.
func studentScore(squared, noise float64, dims int) float64 {
	const freedom = 4
	variance := noise / float64(dims)
	peak := [2]float64{3.0 / 8 / math.Sqrt(variance), 1 / (2 * math.Pi * variance)}[dims-1]
	return math.Log(peak) - float64(freedom+dims)/2*math.Log1p(squared/(freedom*variance))
}

// A Pattern says how far some labels follow from their own past.
type Pattern struct {
	// Period is that with which they repeat, or 0.
	Period int
	// Dependent says that they carry no data: they are a tone, such as a square wave, or
	// can be predicted though they do not repeat.
	Dependent bool
	// Oversampled says that each lasts for several samples of one clock. They are then Dependent too.
	Oversampled bool
	// Coded says that much of them can be predicted, though they carry data, as with Manchester code.
	Coded bool
}

// An Examiner finds the [Pattern] of labels. It keeps nothing from one call to the next.
type Examiner struct {
	successors [1 << contextBits]uint8 // by a context's hash: the label that last followed it
	symbols    [2 * BlockLen]complex64
	lines      *dsp.Periodogram
	piece      *adapt.Autocorrelation[complex64]
}

// NewExaminer returns an examiner.
func NewExaminer() *Examiner {
	return &Examiner{lines: dsp.NewPeriodogram(2 * BlockLen), piece: adapt.NewAutocorrelation[complex64](nullOrder+1, BlockLen)}
}

// Foretells reports whether samples with no alphabet follow from their own past: they
// repeat, or are white only on average, as a voice is after a fixed filter. It overwrites x.
func (e *Examiner) Foretells(x []complex64) bool {
	sum, energy, _ := vec.Moments(x)
	mean := dsp.Scaled(sum, 1/float64(len(x)))
	vec.Normalize(x, x, complex64(mean), float32(1/math.Sqrt(energy/float64(len(x))-vec.Power(mean)+leastNoise)))
	return e.unpredictedShare(x) < whiteShare || e.repeats(x)
}

// unpredictedShare returns the share of the power of x that is left by a predictor for each of its pieces.
func (e *Examiner) unpredictedShare(x []complex64) float64 {
	var predictor [noiseOrder + 1]complex128
	var left, power float64
	for end := BlockLen; end <= len(x); end += BlockLen {
		e.piece.Reset()
		e.piece.Add(x[:end], 0)
		power += e.piece.Predict(predictor[:1], 1)
		left += e.piece.Predict(predictor[:], 1)
	}
	return left / power
}

// repeats reports whether x is like itself some time before, beyond the reach of a predictor.
func (e *Examiner) repeats(x []complex64) bool {
	var sums, part [WaveformLen / echoesInWaveform]complex64
	longest := len(x) / echoesInWaveform
	echoes := sums[:longest] // at lags from longest down to 1
	for at := longest; at < len(x); at += len(e.symbols) {
		later := e.symbols[:min(len(e.symbols), len(x)-at)]
		vec.Conjugate(later, x[at:][:len(later)])
		vec.Filter(part[:longest], x[at-longest:], later)
		vec.Mix(echoes, 1, part[:longest], 1)
	}
	least := echoCorrelation * vec.Dot(x, x) * float64(len(x)-longest) / float64(len(x))
	// A period that is no whole number of samples shares its echo between two lags.
	for lag := range longest - nullOrder {
		if max(dsp.Power(echoes[lag]), dsp.Power(echoes[lag]+echoes[lag+1])) > float32(least*least) {
			return true
		}
	}
	return false
}

// Examine returns the pattern of some hundreds or thousands of labels, of which a share is expected to be wrong.
func (e *Examiner) Examine(labels []uint8, a constellation.Alphabet, errors float64) Pattern {
	if e.isTone(labels, a) {
		return Pattern{Dependent: true}
	}
	if e.isOversampled(labels) {
		return Pattern{Dependent: true, Oversampled: true}
	}
	share := periodMisses + 2*errors
	switch period := periodOf(labels, share); {
	case period == 1: // They hardly ever change.
		return Pattern{Dependent: true}
	case period > 1 && !hasFractionalPeriod(labels, period, share, longRuns):
		return Pattern{Period: period}
	case period > 1, hasFractionalPeriod(labels, len(labels)/2, share, someRuns):
		return Pattern{Dependent: true}
	}
	misses := 1.0
	for _, context := range [...]int{4, 12, 24} {
		misses = min(misses, e.misses(labels, context, a.Bits()))
	}
	if misses < predictableMisses+2*errors {
		return Pattern{Dependent: true}
	}
	return Pattern{Coded: misses < codedMisses}
}

// isTone reports whether most of the symbols' power is at one frequency, or at its negative too if they are real.
func (e *Examiner) isTone(labels []uint8, a constellation.Alphabet) bool {
	symbols, points := e.symbols[:min(len(labels), len(e.symbols))&^1], a.Points()
	for n := range symbols {
		symbols[n] = points[labels[n]]
	}
	frequency, _ := e.lines.Peak(0.5, symbols)
	frequency = dsp.Refine(frequency, symbols)
	power := vec.Power(dsp.Amplitude(symbols, frequency))
	if mirrored := math.Abs(dsp.Wrap(2*frequency))*float64(len(symbols)) > 1; mirrored {
		power += vec.Power(dsp.Amplitude(symbols, -frequency))
	}
	return power > toneShare*vec.Dot(symbols, symbols)/float64(len(symbols))
}

// isOversampled reports whether the labels seldom change twice running, and change on the ticks of one clock.
func (e *Examiner) isOversampled(labels []uint8) bool {
	changes := e.symbols[:min(len(labels)-1, len(e.symbols))&^1]
	var count, running float64
	for n := range changes {
		changes[n] = 0
		if labels[n] == labels[n+1] {
			continue
		}
		if n > 0 && changes[n-1] != 0 {
			running++
		}
		changes[n] = 1
		count++
	}
	if count < nullOrder || running > strayRuns*count {
		return false
	}
	vec.Normalize(changes, changes, complex(float32(count)/float32(len(changes)), 0), 1)
	frequency, _ := e.lines.Peak(0.5, changes)
	return cmplx.Abs(dsp.Amplitude(changes, dsp.Refine(frequency, changes)))*float64(len(changes)) > clockedShare*count
}

// periodOf returns the least lag, up to half their length, at which the labels differ in no more than a share, or 0.
func periodOf(labels []uint8, share float64) int {
periods:
	for period := 1; 2*period <= len(labels); period++ {
		var differences float64
		for n, label := range labels[period:] {
			if label == labels[n] {
				continue
			}
			differences++
			if differences > periodSlack+2*share*float64(n) {
				continue periods
			}
		}
		if differences <= share*float64(len(labels)-period) {
			return period
		}
	}
	return 0
}

// hasFractionalPeriod reports whether the labels are a waveform with a period of no whole number of
// samples, up to the longest. Each label then equals the two that lie around a period before it,
// wherever those two agree. They must agree in a share runs of the places.
func hasFractionalPeriod(labels []uint8, longest int, share, runs float64) bool {
periods:
	for period := 2; period <= longest; period++ {
		var compared, differences float64
		for n, label := range labels[period+1:] {
			if labels[n] != labels[n+1] {
				continue
			}
			compared++
			if label == labels[n] {
				continue
			}
			differences++
			if differences > periodSlack+2*share*compared {
				continue periods
			}
		}
		if differences < share*compared && compared > runs*float64(len(labels)-period) {
			return true
		}
	}
	return false
}

// misses returns the share of the later half of the labels that differ from the one which last followed the same context.
func (e *Examiner) misses(labels []uint8, context, bits int) float64 {
	clear(e.successors[:])
	mask := uint64(1)<<min(context*bits, 63) - 1
	var past uint64
	var missed int
	for n, label := range labels {
		successor := &e.successors[(past&mask)*0x9e3779b97f4a7c15>>(64-contextBits)] // Fibonacci hashing
		if *successor != label+1 && n >= len(labels)/2 {
			missed++
		}
		*successor, past = label+1, past<<bits|uint64(label)
	}
	return float64(missed) / float64(len(labels)-len(labels)/2)
}
