package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A change says what a block's level means for learning. With several inputs, the greatest counts.
type change int

const (
	usual   change = iota // learn from it
	unusual               // a spike, a gap or the start of a jump: skip it
	jumped                // the level has changed for good
)

// A loudness is a scaling, and what blocks are like after it.
type loudness struct {
	scaling
	power  float64 // of a usual block
	spread float64 // mean absolute deviation of the log power
}

// tolerance returns the log power by which a usual block may be off.
func (l loudness) tolerance() float64 { return spreadsAway*l.spread + minAway }

// A level follows an input's offset and power, and picks out the blocks that do
// not belong. What is unusual is relative to how much the signal itself varies,
// so a sparse source keeps its impulses while a dense one loses spikes.
type level[T Sample] struct {
	loudness
	anchor loudness // when last locked; a gain of 0 if never
	source Source
	pulsed bool // spikes have been taken for the source since the last jump
	silent bool // the input was constant at the last jump, and has not come back

	blocks   int     // usual ones since the last jump
	peak     float64 // mean of the usual blocks' peak powers
	logPeak  float64 // of a usual block
	points   float64 // towards a jump
	spikes   float64 // towards taking spikes for the source
	oddPower float64 // of the last block if that was unusual, and otherwise 0

	drift     steady     // of the offset
	lastMean  complex128 // of the last block
	meanNoise float64    // variance of such means
}

// rarePulses reports whether the source is pulses, of which many blocks hold none.
func (l *level[T]) rarePulses() bool {
	return l.source != Bounded && l.spread > rareSpread && (l.pulsed || l.peak > rareCrest*l.power)
}

// start takes the scaling from raw. An input that is back at an old level gets
// that gain, which one block of a sparse source could not tell nearly as well.
// A constant leaves the gain as it is.
func (l *level[T]) start(raw []T, old loudness) {
	mean, rms := measure(raw)
	l.silent = rms == 0
	if !l.silent {
		now := loudness{scaling{l.offset, vec.Clamp(1/rms, leastGain, mostGain)}, 1, firstSpread}
		l.pulsed = l.source == Impulsive || l.spikes >= jumpPoints
		if l.pulsed {
			now.spread = sparseSpread
		}
		if math.Abs(math.Log(rms*rms*old.gain*old.gain/old.power)) < old.tolerance() {
			now.gain, now.power, now.spread = old.gain, old.power, old.spread
		}
		l.drift.error *= (now.gain / l.gain) * (now.gain / l.gain)
		l.loudness, l.blocks = now, 0
	}
	// The tracked offset is better than one block's, unless it is plainly wrong.
	l.points, l.oddPower, l.meanNoise = 0, 0, 1/float64(len(raw))
	if l.silent || l.drift.error >= l.meanNoise || vec.Power(mean-l.offset)*l.gain*l.gain > offsetSigmas*offsetSigmas*l.meanNoise {
		l.offset, l.drift.error = mean, l.meanNoise
	}
	l.drift.bias = 0
}

// judge takes a block, raw and normalized. It may change the scaling.
func (l *level[T]) judge(raw, x []T, locked bool) change {
	sum, energy, peak := vec.Moments(x)
	if l.silent && peak == 0 {
		return usual
	}
	n := float64(len(x))
	p, logPeak := energy/n+1e-30, quickLog(peak+1e-30)
	louder, higher := quickLog(p/l.power), logPeak-l.logPeak
	if l.blocks == 0 {
		higher = louder
	}
	isSpike := !l.pulsed && !l.rarePulses() && higher > outlierPeak+peakPerSpread*max(l.spread-firstSpread, 0)
	if l.silent || math.Abs(louder) > l.tolerance() || isSpike {
		spiky := higher-louder > outlierPeak/2 && logPeak-math.Log(p) > noiseCrest
		if !locked && l.source != Bounded && (spiky || louder > 0 && peak > rareCrest*p) {
			l.spikes++
		}
		return l.judgeUnusual(raw, p, spiky)
	}

	l.blocks, l.oddPower = min(l.blocks+1, levelMemory), 0
	l.points, l.spikes = max(l.points-usualPoints, 0), max(l.spikes-spikeShare, 0)
	rate := averaging(l.blocks, levelMemory)
	l.logPeak += rate * (logPeak - l.logPeak)
	l.peak += rate * (peak - l.peak)
	l.power += averaging(l.blocks+1, levelMemory) * (p - l.power)
	l.spread += averaging(l.blocks+2, levelMemory) * (math.Abs(louder) - l.spread)
	if l.power > levelDrift || l.power < 1.0/levelDrift {
		l.start(raw, loudness{})
		return jumped
	}
	l.followOffset(complex(real(sum)/n, imag(sum)/n))
	return usual
}

// quickLog is the logarithm to within 1e-4, or about 88 if v is too large for a float32.
func quickLog(v float64) float64 { return float64(adapt.QuickLog(float32(v))) }

// judgeUnusual takes a block of power p that does not belong. A few alike in a
// row are a jump. Spikes are left out however often they come, unless there is no
// other source, and then they are one.
func (l *level[T]) judgeUnusual(raw []T, p float64, spiky bool) change {
	repeated := math.Abs(math.Log(p/l.oddPower)) < sameLevel
	l.oddPower = p
	switch {
	case !spiky && repeated:
		l.points += 3
	case !spiky:
		l.points++
	}
	if l.points < jumpPoints+pointsPerSpread*max(l.spread-firstSpread, 0) && l.spikes < jumpPoints {
		return unusual
	}
	l.start(raw, l.anchor)
	if l.spikes >= jumpPoints {
		l.spikes = 0
	}
	return jumped
}

// followOffset takes the mean of a normalized block. Its variance depends on
// the channel's gain at DC, so it is measured from one block to the next.
func (l *level[T]) followOffset(mean complex128) {
	l.meanNoise += averaging(l.blocks+1, levelMemory) * (vec.Power(mean-l.lastMean)/2 - l.meanNoise)
	l.lastMean = mean
	l.remove(mean * complex(l.drift.gain(mean, l.meanNoise+1e-9, offsetWander), 0))
}
