package demod

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A shape says what an equalizer is made of.
type shape struct {
	reach    int  // taps on each side of the middle one, half a symbol apart
	feedback int  // earlier decisions
	offset   bool // a share of the carrier is taken off
	wander   bool // the carrier's phase is followed, and not only its frequency fitted
}

// shapes are tried in turn, each from the decisions of the best so far.
var shapes = [...]shape{
	{reach: 2},
	{reach: blindReach, feedback: 2},
	{reach: 7},
	{reach: blindReach + 1, feedback: maxFeedback},
	{reach: maxReach, feedback: maxFeedback},
}

// parameters returns how many complex values are fitted to some symbols. The carrier's
// frequency, its drift and the symbol rate are half of one each.
func (s shape) parameters(symbols int) float64 {
	n := float64(2*s.reach+1+s.feedback) + 1.5
	if s.wander {
		n += float64(symbols) / (2 * wanderSymbols)
	}
	return n
}

// refine improves a start by trying other equalizers and finding the
// burst's ends. It keeps the result if that is the best so far.
func (l *linearReader) refine(start *linearTrial) {
	kept := &l.kept
	kept.set(start)
	for pass := range 3 {
		before := kept.margin
		for i, s := range shapes {
			s.wander, s.offset = kept.shape.wander, kept.shape.offset
			l.try(s)
			if i >= 2 && kept.margin < uniformMargin { // the longest are the dearest, and will not save it
				return
			}
		}
		if kept.margin < chanceMargin {
			return
		}
		wandering := kept.shape
		wandering.wander = true
		l.try(wandering)
		l.tryWithoutPreamble()
		if pass > 0 && kept.margin < 1.05*before || kept.margin > 2*clearMargin {
			break
		}
	}
	for range 2 {
		kept.trim(2, false)
		if !kept.shape.offset {
			kept.madeUp = l.dropSilence(kept)
		}
		l.refit(kept, kept.shape)
	}
	kept.scoreTransitions(kept.shape.parameters(kept.count()))
	kept.locked = kept.locks(kept.evidence(kept.dimensions())) && l.isWhole(kept)
	kept.dependent = kept.dependence() > 0
	if kept.beats(&l.best) {
		l.best.set(kept)
	}
}

// dropSilence takes the symbols at which nothing was received off the ends of a trial, and
// returns their number. Feedback can go on making symbols out of its own decisions.
func (l *linearReader) dropSilence(t *linearTrial) (dropped int) {
	const reach, quiet = 2, 0.03 // symbols on each side, and the share of the mean power that is silence, beside the noise
	before := t.count()
	threshold := quiet*l.power(t.from, t.to) + 1.5*l.band.noise
	for t.count() > MinSymbols && l.power(t.from-reach, t.from+reach+1) < threshold {
		t.from++
	}
	for t.count() > MinSymbols && l.power(t.to-1-reach, t.to+reach) < threshold {
		t.to--
	}
	return before - t.count()
}

// isWhole reports whether a trial has all the symbols that were received. One that has lost
// the carrier partway through is trimmed to the part that fits, and then looks clear.
func (l *linearReader) isWhole(t *linearTrial) bool {
	const ramp = overhang // symbols at each end of the extent that may be left out
	threshold := l.power(t.from, t.to) / 2
	first, last := overhang, l.symbols-overhang
	missesStart := t.from > first+ramp && l.power(first, t.from) > threshold
	missesEnd := t.to < last-ramp && l.power(t.to, last) > threshold
	return !missesStart && !missesEnd
}

// dimensions returns the number in which the trial's errors are evidence. The carrier of OOK
// keeps them small across its axis, whatever the symbols are.
func (t *linearTrial) dimensions() int {
	if t.shape.offset {
		return 1
	}
	return 2
}

// displaces reports whether t is to be preferred to a trial with a larger alphabet, which a filter
// may have made out of t's. It is, unless it is much the worse and the other shows no sign of that.
func (t *linearTrial) displaces(larger *linearTrial) bool {
	return t.margin > simplerShare*larger.margin || larger.dependent && !t.dependent
}

// beats reports whether t is the better trial.
func (t *linearTrial) beats(other *linearTrial) bool {
	switch {
	case t.locked != other.locked:
		return t.locked
	case t.locked && t.alphabet != other.alphabet:
		if len(t.alphabet.Points()) < len(other.alphabet.Points()) {
			return t.displaces(other)
		}
		return !other.displaces(t)
	}
	return t.margin > other.margin
}

// try fits a shape from the decisions of the kept trial, and keeps the result if it is better.
func (l *linearReader) try(s shape) {
	if s.parameters(l.kept.count()) > float64(l.kept.count())/3 {
		return
	}
	l.now.set(&l.kept)
	l.refit(&l.now, s)
	if l.now.margin > l.kept.margin {
		l.kept, l.now = l.now, l.kept
	}
}

// tryWithoutPreamble fits the kept trial to the symbols after its preamble, decides them all
// afresh, and keeps the result if it is better. A preamble is one tone, which a filter can turn
// into any two opposite points, so wrong decisions there would otherwise confirm themselves.
func (l *linearReader) tryWithoutPreamble() {
	const minPreamble = 12 // symbols
	t, kept := &l.now, &l.kept
	end := kept.preambleEnd()
	if end-kept.from < minPreamble || kept.to-end < MinSymbols {
		return
	}
	t.set(kept)
	t.from = end
	l.refit(t, shape{reach: min(t.count()/8, maxReach), offset: kept.shape.offset})
	t.from = kept.from
	l.refit(t, kept.shape)
	if t.margin > kept.margin {
		l.kept, l.now = l.now, l.kept
	}
}

// preambleEnd returns the symbol up to which the trial's first labels mostly repeat every second symbol.
func (t *trial) preambleEnd() (end int) {
	const missCost = 3 // matches
	sum, best := 0, 0
	for k := t.from + 2; k < t.to; k++ {
		sum++
		if t.labels[k] != t.labels[k-2] {
			sum -= 1 + missCost
		}
		if sum > best {
			best, end = sum, k+1
		}
	}
	return end
}

// refit fits a trial with a shape.
func (l *linearReader) refit(t *linearTrial, s shape) {
	columns := l.taps(s.reach)
	for back := 1; back <= s.feedback; back++ {
		columns = append(columns, l.target[maxFeedback-back:])
	}
	if s.offset {
		columns = append(columns, t.carrier)
	}
	l.solver.Factorize(columns, t.from, t.to)
	l.fit(t, columns, s)
}

// fit alternates between deciding a trial's symbols and fitting the equalizer and the carrier
// to the decisions. The carrier is put on the decisions, and not taken off the input, so that
// the solver, which must hold the columns, can keep its factorization of the forward taps.
func (l *linearReader) fit(t *linearTrial, columns [][]complex64, s shape) {
	target := l.target[maxFeedback:][:l.symbols]
	output := l.output[:l.symbols]
	for range decideRounds {
		t.followCarrier(l.output, s.wander)
		vec.Product(target, t.decided, t.carrier)
		if s.feedback > 0 && !s.offset {
			t.silenceEnds(target)
		}
		l.solver.Refactorize(2*s.reach + 1)
		l.solver.Solve(l.weights[:], target)
		l.solver.Combine(output, columns, l.weights[:])
		t.derotate(output)
		t.unbias()
		t.decide()
	}
	t.shape = s
	t.score(s.parameters(t.count()))
	if s.feedback > 0 {
		l.solver.Combine(output, columns[:2*s.reach+1], l.weights[:])
		if inner := output[t.from:t.to]; vec.Dot(inner, inner) < minForward*float64(len(inner)) {
			t.margin = 0
		}
	}
}

// silenceEnds clears the decisions beyond the scored symbols that are nearer to silence
// than to their point, so that they are not fed back.
func (t *linearTrial) silenceEnds(target []complex64) {
	for k, v := range t.soft {
		if (k < t.from || k >= t.to) && dsp.Power(v) < dsp.Power(v-t.decided[k]) {
			target[k] = 0
		}
	}
}

// followCarrier corrects the carrier by the parabola that fits the phase errors, and with
// wander by their local average too.
func (t *linearTrial) followCarrier(scratch []complex64, wander bool) {
	turned := scratch[:len(t.soft)]
	vec.Conjugate(turned, t.decided)
	vec.Product(turned, turned, t.soft)
	correction, ok := fitSweep(turned, t.from, t.to)
	if !ok {
		return
	}
	t.sweep.Frequency += t.sweep.Chirp*(correction.Middle-t.sweep.Middle) + correction.Frequency
	t.sweep.Chirp += correction.Chirp
	t.sweep.Middle = correction.Middle
	if !wander {
		correction.Inverse().Remove(t.carrier, t.carrier)
		return
	}
	// The smoothing is of the whole carrier, so that further rounds do not fit it more closely.
	vec.Product(turned, turned, t.carrier)
	t.sweep.Remove(turned, turned)
	dsp.Smooth(turned, 1-1.0/wanderSymbols)
	for k, v := range turned {
		turned[k] = dsp.Scaled32(v, 1/float32(math.Sqrt(float64(dsp.Power(v))+1e-30)))
	}
	t.sweep.Inverse().Remove(t.carrier, turned)
}

// fitSweep returns the sweep that fits the small phases of x, from one symbol up to another.
func fitSweep(x []complex64, from, to int) (s dsp.Sweep, ok bool) {
	middle, n := float32(from+to-1)/2, float32(to-from)
	var slope, slopeWeight, bend, bendWeight float32
	for k := from; k < to; k++ {
		away := float32(k) - middle
		square := away*away - n*n/12 // which has no mean
		slope += away * imag(x[k])
		slopeWeight += away * away * real(x[k])
		bend += square * imag(x[k])
		bendWeight += square * square * real(x[k])
	}
	s = dsp.Sweep{
		Middle:    float64(middle),
		Frequency: float64(slope/slopeWeight) / (2 * math.Pi),
		Chirp:     float64(bend/bendWeight) / math.Pi,
	}
	return s, slopeWeight > 0 && bendWeight > 0
}
