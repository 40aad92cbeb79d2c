package survey

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A trial reads a stretch as a plain receiver would if a hypothesis were true, and
// measures the nats by which that makes the stretch likelier.
//
// It works in short blocks, each with its own level and carrier, and sums the runs of
// blocks that gain. So a burst scores the same whatever noise surrounds it. It has no
// equalizer, so a closed eye gains nothing, and is left to the evidence of its lines.
//
// A block's gain is over the likelier of two rivals. One is Gaussian noise that is as
// predictable, which rules out tones and preambles. The other is the same block half a
// symbol later, which rules out anything that has levels at every instant, as a signal at
// another rate has.
type trial struct {
	kind    Kind
	samples []complex64 // the stretch at zero frequency; real at baseband and for the keyed kinds
	sps     float64
	next    float64 // sample at which the next block starts
	timing  int     // of trialPhases, at which the last block's eye was widest

	run, peak tally // the blocks of the present run: all of them, and up to its best point
	total     tally // the runs that have ended
	best      tally // of those
	signs     signModel
	harmonic  harmonic // of the biphase blocks

	filter      dsp.LowPass
	periodogram *dsp.Periodogram
	oversampled [trialBlock * trialPhases]complex64
	kurtosis    [trialPhases]float64 // at each timing
	block       [trialBlock]complex64
	raised      [trialBlock]complex64
}

// A tally sums what blocks have shown.
type tally struct {
	nats     float64
	envelope float64 // nats more that PSK gains by its steady magnitude
	symbols  int
	biphase  int     // symbols in blocks that change within every pair
	octaves  int     // the logarithm to base 2 of each PSK symbol's symmetry
	middles  float64 // of each real symbol's levels
	energy   float64 // of the samples, one a symbol
	end      float64 // sample at which the last block ends
}

func (t *tally) add(o tally) {
	t.nats += o.nats
	t.envelope += o.envelope
	t.symbols += o.symbols
	t.biphase += o.biphase
	t.octaves += o.octaves
	t.middles += o.middles
	t.energy += o.energy
	t.end = o.end
}

// mean returns one of the tally's sums for each symbol.
func (t *tally) mean(sum float64) float64 { return sum / float64(max(t.symbols, 1)) }

// symmetry returns the number of phases that the blocks of PSK mostly had.
func (t *tally) symmetry() int { return 1 << int(math.Round(t.mean(float64(t.octaves)))) }

func (t *trial) reserve() {
	t.periodogram = dsp.NewPeriodogram(trialBlock)
	t.begin(Linear, nil, maxOversampling)
	t.begin(Linear, nil, MinSamplesPerSymbol)
}

// begin starts a trial on samples with sps of them a symbol, and returns the work done.
func (t *trial) begin(kind Kind, samples []complex64, sps float64) (work int) {
	t.kind, t.samples, t.sps = kind, samples, sps
	t.next, t.timing, t.signs, t.harmonic = 0, 0, signModel{}, harmonic{}
	t.run, t.peak, t.total, t.best = tally{}, tally{}, tally{}, tally{}
	phases := int(math.Ceil(trialTimeSteps / sps))
	t.filter.Design(trialPass/sps, trialStop/sps, phases)
	return tapWork * phases * t.filter.Taps()
}

// try goes on with the trial until its samples run out.
func (s *Survey) try() {
	t := &s.trial
	for range blocksAStep {
		if int(t.next+trialBlock*t.sps)+t.filter.Taps() >= len(t.samples) {
			t.endRun()
			return
		}
		t.run.add(t.readBlock())
		if t.run.nats > t.peak.nats {
			t.peak = t.run
		}
		if t.run.nats <= 0 || t.run.nats < t.peak.nats-minRunNats {
			t.endRun()
		}
		s.work += trialWork * trialBlock
	}
	s.then((*Survey).try)
}

// endRun counts the present run, if it is more than chance.
func (t *trial) endRun() {
	if t.peak.nats >= minRunNats {
		t.total.add(t.peak)
	}
	if t.peak.nats >= max(minRunNats, t.best.nats) {
		t.best = t.peak
	}
	t.run, t.peak = tally{}, tally{}
}

// bestRun returns the part of x that the run with the most gain covers, or all of x if there
// was no run. x has ratio samples for each of the trial's, and starts where they do.
func (t *trial) bestRun(x []complex64, ratio float64) []complex64 {
	if t.best.symbols == 0 {
		return x
	}
	end := t.best.end + float64(t.filter.Taps()/2)
	return x[int((end-float64(t.best.symbols)*t.sps)*ratio):min(int(end*ratio), len(x))]
}

// readBlock returns what the next block shows. Its timing is that of the block before,
// so that it is not fitted to the samples that it is scored on.
func (t *trial) readBlock() tally {
	x := t.oversampled[:]
	t.filter.Sample(x, t.samples, t.next, t.sps/trialPhases)
	t.next += trialBlock * t.sps
	var mean complex128
	if t.kind != Linear && t.kind != OQPSK {
		sum, _, _ := vec.Moments(x)
		mean = dsp.Scaled(sum, 1/float64(len(x)))
		vec.Normalize(x, x, complex64(mean), 1)
	}
	scale, timing := dsp.Normalize(x), t.timing
	block := tally{symbols: trialBlock, energy: scale * scale * vec.Dot(x, x) / trialPhases, end: t.next}
	t.findTiming()
	var gain float64
	switch t.kind {
	case Linear:
		var octaves int
		gain, octaves = t.phasesGain(timing)
		block.octaves, block.envelope = octaves*trialBlock, envelopeGain(t.kurtosis[timing])*trialBlock
	case OQPSK:
		gain = t.railsGain()
	default:
		var middle float64
		gain, middle = t.levelsGain(timing)
		block.middles = (real(mean) + scale*middle) * trialBlock
		if gain > 0 && isBiphase(t.symbolsAt(timing)) {
			block.biphase = trialBlock
			t.measureHarmonic()
		}
	}
	block.nats = noGain * trialBlock
	if gain > noGain { // and not NaN, from silence
		block.nats = gain * trialBlock
	}
	return block
}

// findTiming finds where the block's eye is widest: the samples there have the most
// power and the least kurtosis.
func (t *trial) findTiming() {
	best := 0.0
	for timing := range trialPhases {
		var second, fourth float32
		for i := timing; i < len(t.oversampled); i += trialPhases {
			power := dsp.Power(t.oversampled[i])
			second += power
			fourth += power * power
		}
		t.kurtosis[timing] = trialBlock * (float64(fourth) + tiny32) / (float64(second)*float64(second) + tiny)
		if opening := float64(second) / t.kurtosis[timing]; opening > best {
			t.timing, best = timing, opening
		}
	}
}

// opposite returns the timing half a symbol from another.
func opposite(timing int) int { return (timing + trialPhases/2) % trialPhases }

// noGain is the gain of a block that holds no symbols.
const noGain = -maxBlockLoss

// levelsGain returns the nats a symbol that a real block gains at a timing, and the middle of its levels.
func (t *trial) levelsGain(timing int) (gain, middle float64) {
	if t.kurtosis[timing] > maxTrialKurtosis {
		return noGain, 0
	}
	fit := fitLevels(t.symbolsAt(timing), 2, 4)
	if fit.gain <= noGain/2 {
		return noGain, 0
	}
	rival := fitLevels(t.symbolsAt(opposite(timing)), fit.levels, fit.levels).gain + oppositeMargin
	y := t.symbolsAt(timing)
	if isOversampled(y) {
		return noGain, 0
	}
	gain = fit.gain - max(rival, -math.Log(unpredictedShare(y))/2)
	if gain > 0 {
		gain *= t.signs.novelty(y)
	}
	return gain, float64(fit.middle)
}

// phasesGain returns the nats a symbol that a block gains as PSK at a timing, and the
// logarithm to base 2 of its symmetry.
func (t *trial) phasesGain(timing int) (gain float64, octaves int) {
	if t.kurtosis[timing] > maxTrialKurtosis {
		return noGain, 0
	}
	y := t.symbolsAt(timing)
	gain, octaves = phaseGain(y, t.raised[:], t.periodogram)
	overNoise := gain + math.Log(unpredictedShare(y))
	if octaves == 0 || !(overNoise > noGain) || isOversampled(y) {
		return noGain, octaves
	}
	rival, rivalOctaves := phaseGain(t.symbolsAt(opposite(timing)), t.raised[:], t.periodogram)
	if rivalOctaves == 0 {
		return noGain, octaves
	}
	// Half a symbol later BPSK still has two phases, and only its magnitudes tell the timings apart.
	contrast := gain + envelopeGain(t.kurtosis[timing]) - rival - envelopeGain(t.kurtosis[opposite(timing)])
	return min(overNoise, contrastWeight*(contrast-oppositeMargin)), octaves
}

// railsGain returns the nats a symbol that a block gains as offset QPSK. Its square has one
// sign where I is at its peak and the other where Q is, which gives the timing and the phase.
func (t *trial) railsGain() float64 {
	timing, line := 0, complex64(0)
	for at := range trialPhases / 2 {
		var sum complex64
		for i := at; i < len(t.oversampled); i += trialPhases {
			onI, onQ := t.oversampled[i], t.oversampled[i+trialPhases/2]
			sum += vec.Times(onI, onI) - vec.Times(onQ, onQ)
		}
		if dsp.Power(sum) > dsp.Power(line) {
			timing, line = at, sum
		}
	}
	railGain := func(timing int, turns float64) float64 {
		y, back := t.symbolsAt(timing), complex64(dsp.Phasor(-turns))
		for k, v := range y {
			y[k] = complex(real(vec.Times(v, back)), 0)
		}
		return fitLevels(y, 2, 2).gain + math.Log(unpredictedShare(y))/2
	}
	phase := dsp.Turns(complex128(line)) / 2
	rival := max(railGain(opposite(timing), phase)+oppositeMargin, 0)
	return 2 * (min(railGain(timing, phase), railGain(opposite(timing), phase+0.25)) - rival)
}

// symbolsAt returns one sample of each of the block's symbols. They are valid until the next call.
func (t *trial) symbolsAt(timing int) []complex64 {
	for k := range t.block {
		t.block[k] = t.oversampled[k*trialPhases+timing]
	}
	return t.block[:]
}
