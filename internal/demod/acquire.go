package demod

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// acquire sets the best trial at the present clock. It tries each alphabet on the output
// of some blind equalizers, and refines the most promising. No trial can beat an SNR, in dB.
func (l *linearReader) acquire(possibleSNR float64) {
	from, to := overhang+2, l.symbols-overhang-3 // clear of the pulses' tails and of the echoes
	if to-from < MinSymbols-overhang {
		return
	}
	for i := range l.starts {
		l.starts[i].margin = 0
	}
	canWander := to-from >= 8*wanderSymbols
	wandered := false
	for _, start := range blindStarts {
		if start.wander && !canWander {
			continue
		}
		wandered = wandered || start.wander
		improved := l.tryAlphabets(start, from, to)
		leader := 0.0
		for i := range l.starts {
			leader = max(leader, l.starts[i].margin)
		}
		for i := range l.starts {
			t := &l.starts[i]
			promising := t.margin > 0.8*leader && t.margin > hopelessMargin
			if improved[i] && promising {
				l.refine(t)
				l.simplify()
			}
		}
		// A carrier that was taken to be steady, and then had to be followed, may have slipped.
		mayHaveSlipped := l.best.shape.wander && canWander && !wandered
		if l.best.isSettled(possibleSNR) && !mayHaveSlipped {
			return
		}
	}
}

// power returns the mean power that was received in the symbols from one up to another.
func (l *linearReader) power(from, to int) (sum float64) {
	for _, half := range l.halves {
		sum += vec.Dot(half[gridPad+from:gridPad+to], half[gridPad+from:])
	}
	return sum / float64(2*(to-from))
}

// simplify tries the smaller alphabets, since the best trial's symbols may have been made out of
// theirs. A sum of two symbols, decided at the right angle, gives the stronger of them.
func (l *linearReader) simplify() {
	best := &l.best
	if best.margin < lockMargin || best.simplified {
		return
	}
	best.simplified = true
	for _, alphabet := range linearAlphabets[:2] {
		const angles = 8 // in a turn
		for angle := range angles / alphabet.Symmetry() {
			if len(alphabet.Points()) >= len(best.alphabet.Points()) {
				return
			}
			t := &l.now
			t.set(best)
			t.alphabet = alphabet
			dsp.Shift(t.carrier, t.carrier, float64(angle)/angles, 0)
			dsp.Shift(t.soft, t.soft, -float64(angle)/angles, 0)
			t.decide()
			l.refit(t, shape{reach: blindReach + 1, feedback: maxFeedback, wander: t.shape.wander})
			if t.margin > max(chanceMargin, simplerShare*best.margin/2) {
				l.refine(t)
			}
		}
	}
}

// isSettled reports whether no other start is worth trying.
func (t *linearTrial) isSettled(possibleSNR float64) bool {
	good := t.margin >= clearMargin || t.snr() > possibleSNR-nearlyPossible
	return t.locked && good && (!t.dependent || t.alphabet == constellation.BPSK)
}

// tryAlphabets fits each alphabet to the output of a blind equalizer. It reports for which
// of them that is the best start so far.
func (l *linearReader) tryAlphabets(start blindStart, from, to int) (improved [len(linearAlphabets)]bool) {
	output := l.blind[:l.symbols]
	l.solver.Factorize(l.taps(blindReach), from, to)
	l.equalizeBlindly(output, start.filter, from, to)
	for i, alphabet := range linearAlphabets {
		var found [carrierTries]dsp.Line
		for _, line := range l.carrierLines(found[:], output[from:to], alphabet) {
			l.begin(output, alphabet, line, start.wander, from, to)
			l.fit(&l.now, l.taps(blindReach), shape{reach: blindReach, wander: start.wander})
			if l.now.margin > l.starts[i].margin {
				l.starts[i].set(&l.now)
				improved[i] = true
			}
		}
	}
	return improved
}

// carrierLines returns the likeliest offsets of the carrier, in turns a symbol. Raising
// the symbols to the power of the alphabet's symmetry leaves a line at that multiple of it.
func (l *linearReader) carrierLines(dst []dsp.Line, output []complex64, alphabet constellation.Alphabet) []dsp.Line {
	raised := l.series[:len(output)]
	copy(raised, output)
	for power := 1; power < alphabet.Symmetry(); power *= 2 {
		vec.Product(raised, raised, raised)
		if alphabet != constellation.QAM16 { // whose corners show the phase best
			for i, v := range raised {
				raised[i] = dsp.Scaled32(v, 1/float32(math.Sqrt(math.Sqrt(float64(dsp.Power(v))+1e-12))))
			}
		}
	}
	l.powers = l.periodogram.Powers(l.powers, raised)
	lines := dsp.Lines(dst, l.powers, dsp.Band{Low: -0.5, High: 0.5})
	for len(lines) > 1 && lines[len(lines)-1].Power < 0.4*lines[0].Power {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// begin starts the present trial from a blind equalizer's output, and a line of the series
// that carrierLines left.
func (l *linearReader) begin(output []complex64, alphabet constellation.Alphabet, line dsp.Line, wander bool, from, to int) {
	t := &l.now
	t.resize(l.symbols)
	t.alphabet, t.from, t.to = alphabet, from, to

	symmetry := float64(alphabet.Symmetry())
	raised := l.output[:l.symbols]
	clear(raised)
	dsp.Shift(raised[from:to], l.series[:to-from], -line.Frequency*float64(from), -line.Frequency)
	if alphabet.Symmetry() == 4 {
		vec.Scale(raised, -1) // the fourth power of a square's corners is negative
	}
	t.carrier = t.carrier[:l.symbols]
	if wander {
		// A larger alphabet has a weaker line, which takes longer to show.
		dsp.Smooth(raised, 1-1/float32(min(3*len(alphabet.Points()), 2*wanderSymbols)))
		phase := 0.0
		for k, v := range raised {
			phase += dsp.Wrap(dsp.Turns(complex128(v)) - phase)
			t.carrier[k] = complex64(dsp.Phasor(phase / symmetry))
		}
	} else {
		sum, _, _ := vec.Moments(raised)
		phasor := complex64(dsp.Phasor(dsp.Turns(sum) / symmetry))
		for k := range t.carrier {
			t.carrier[k] = phasor
		}
	}
	t.sweep = dsp.Sweep{Frequency: line.Frequency / symmetry}
	dsp.Shift(t.carrier, t.carrier, 0, t.sweep.Frequency)
	t.derotate(output)
	inner := t.soft[from:to]
	vec.Scale(t.soft, math.Sqrt(float64(len(inner))/vec.Dot(inner, inner)))
	t.decide()
}

// derotate sets the soft values to an equalizer's output with the carrier taken off.
func (t *linearTrial) derotate(output []complex64) {
	vec.Conjugate(t.soft, t.carrier)
	vec.Product(t.soft, t.soft, output)
}
