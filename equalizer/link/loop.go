package link

import "math"

// An estimate is a phase and its advance a block, with their covariance.
type estimate struct {
	phase, frequency float64
	pp, pf, ff       float64
}

// coast moves on by a block, in which the frequency's variance grows by wander.
func (e *estimate) coast(wander float64) {
	e.phase += e.frequency
	e.pp, e.pf, e.ff = e.pp+2*e.pf+e.ff, e.pf+e.ff, e.ff+wander
}

// correct takes a measurement of the phase's error, with its variance.
func (e *estimate) correct(err, noise float64) {
	p, f := e.pp/(e.pp+noise), e.pf/(e.pp+noise)
	e.phase, e.frequency = e.phase+p*err, e.frequency+f*err
	e.pp, e.pf, e.ff = e.pp-p*e.pp, e.pf-p*e.pf, e.ff-f*e.pf
}

// A loop follows a phase with a Kalman filter that finds its own bandwidth, and
// weighs the evidence that there is a signal to follow.
//
// It takes some blocks to notice that the signal has gone, and they would spoil
// the frequency. So the last estimate that was sure coasts alongside, and the
// loop falls back on it.
type loop struct {
	estimate
	fallback estimate
	period   float64 // of the phase's ambiguity

	locked, sure, everSure bool
	evidence               float64

	age                 int     // blocks since the lock began
	noise, wander       float64 // variance of a measurement, and of a block's change of frequency over that
	lastError, lean     float64
	pending             int     // blocks since it was sure
	surePhase           float64 // the phase then
	advance, sureBlocks float64 // summed over the sure stretches
	breaks              int     // locks that may not continue the one before
	broken              bool    // this one will count, once it is sure
}

// next moves on to the next block.
func (l *loop) next() {
	l.coast(l.wander * l.noise)
	l.fallback.coast(0)
	l.sure = false
}

// start locks on a phase and a frequency that were found in so many blocks,
// each of the given variance. It keeps the old frequency if that agrees, as it
// came from many more, and takes the phase nearest the old one.
func (l *loop) start(phase, frequency, period float64, blocks int, noise float64) {
	n := float64(blocks)
	old, jump := l.estimate, math.Remainder(phase-l.phase, period)
	noise = max(noise, leastNoise)
	l.estimate = estimate{old.phase + jump, frequency, 4 * noise / n, 6 * noise / (n * n), 12 * noise / (n * n * n)}
	if d := frequency - old.frequency; l.everSure && d*d < outlierSigmas*outlierSigmas*l.ff {
		l.frequency = old.frequency
	}
	doubt := doubtfulJump * period
	l.broken = l.everSure && (math.Abs(jump) > doubt || l.fallback.pp > doubt*doubt || period != l.period)
	l.period, l.locked, l.evidence = period, true, fullEvidence/2
	l.age, l.noise, l.wander, l.lastError, l.lean = 0, noise, firstWander, 0, 0
	l.pending, l.surePhase = 0, l.phase
}

// follow takes a block's measurement of the phase's error, and its evidence for
// the lock.
func (l *loop) follow(err, evidence float64) {
	l.age, l.pending = min(l.age+1, rateMemory), min(l.pending+1, rateMemory)
	l.evidence = min(l.evidence+clamp(evidence-evidenceToll, blockEvidence), fullEvidence)
	switch {
	case l.evidence <= 0:
		l.estimate, l.locked = l.fallback, false
		return
	case evidence > -blockEvidence/2:
		l.correct(l.adapt(err), l.noise)
	}
	if l.evidence == fullEvidence {
		l.confirm()
	}
}

// adapt learns from an error, and returns it without outliers. Noise changes
// from block to block and lag does not, so errors that keep their sign widen the
// loop, and the rest let it narrow.
func (l *loop) adapt(err float64) float64 {
	change := min((err-l.lastError)*(err-l.lastError)/2, outlierSigmas*outlierSigmas*l.noise)
	l.noise = max(l.noise+(change-l.noise)/float64(min(l.age+2, noiseMemory)), leastNoise)
	l.lastError = err

	sigma := math.Sqrt(l.pp + l.noise)
	surprise := clamp(err/sigma, outlierSigmas)
	lag := clamp(surprise*l.lean*math.Sqrt(2/leanRate-1), outlierSigmas)
	l.wander = min(max(l.wander*math.Exp(wanderRate*lag-wanderDecay), leastWander), mostWander)
	l.lean += leanRate * (surprise - l.lean)
	if math.Abs(l.lean) > outlierSigmas/2 { // far beyond chance: the phase has stepped
		l.pp += err * err
		return err
	}
	return surprise * sigma
}

// confirm accepts the blocks since the loop was last sure.
func (l *loop) confirm() {
	keep := 1 - min(float64(l.pending)/rateMemory, 1)
	l.advance, l.sureBlocks = keep*l.advance+l.phase-l.surePhase, keep*l.sureBlocks+float64(l.pending)
	if l.broken {
		l.breaks++
	}
	l.fallback, l.surePhase, l.pending, l.broken = l.estimate, l.phase, 0, false
	l.sure, l.everSure = true, true
}

// held reports whether the loop is locked, and has been sure of that lock.
func (l *loop) held() bool { return l.locked && l.pending < l.age }

// meanFrequency returns the advance a block while there was a signal.
func (l *loop) meanFrequency() float64 { return l.advance / max(l.sureBlocks, 1) }
