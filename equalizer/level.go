package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A scaling brings raw samples to zero mean and about unit power.
type scaling struct {
	offset complex128
	gain   float64
}

// remove takes a normalized mean into the offset, which stays a finite float32.
func (s *scaling) remove(mean complex128) {
	const most = math.MaxFloat32
	s.offset = complex(
		clamp(real(s.offset)+real(mean)/s.gain, -most, most),
		clamp(imag(s.offset)+imag(mean)/s.gain, -most, most))
}

// The gains that a float32 holds with room to spare.
const leastGain, mostGain = 1e-37, 1e37

// normalize scales raw into dst. NaN and infinities are replaced in raw itself,
// by the offset, and counted.
func normalize[T Sample](dst, raw []T, s scaling) (nonFinite int) {
	offset := vec.From[T](s.offset)
	if vec.Normalize(dst, raw, offset, float32(s.gain)) <= maxMagnitude {
		return 0
	}
	for i, v := range raw {
		if !finite(v) {
			raw[i], dst[i] = offset, 0
			nonFinite++
		}
	}
	values := vec.Floats(dst[:len(raw)])
	for i, v := range values {
		values[i] = clamp(v, -maxMagnitude, maxMagnitude)
	}
	return nonFinite
}

func finite[T Sample](v T) bool { return vec.Power(vec.Complex(v)) < math.Inf(1) }

// measure returns the mean and the RMS deviation of samples of any size.
func measure[T Sample](raw []T) (mean complex128, rms float64) {
	first := vec.Complex(raw[0]) // taken off, so that a constant gives exactly 0
	var energy float64
	for _, v := range raw {
		d := vec.Complex(v) - first
		mean, energy = mean+d, energy+vec.Power(d)
	}
	n := float64(len(raw))
	mean /= complex(n, 0)
	return first + mean, math.Sqrt(max(energy/n-vec.Power(mean), 0))
}

// A verdict says what a block's level means for learning.
type verdict int

const (
	usual   verdict = iota // learn from it
	unusual                // a spike, a gap or the start of a change: skip it
	jumped                 // the level has changed for good
)

// A level follows the input's offset and power, and picks out the blocks that
// do not belong. What is unusual is relative to how much the signal itself
// varies, so a sparse source keeps its impulses while a dense one loses spikes.
type level[T Sample] struct {
	scaling
	impulsive bool // the source is known to be
	silent    bool // the input was constant at the last jump, and has not come back

	blocks         int     // usual ones since the last jump
	power, logPeak float64 // of a usual block, normalized
	spread         float64 // mean absolute deviation of the log power
	points         float64 // towards a jump
	oddPower       float64 // of the last block if that was unusual, and otherwise 0

	drift     tracker    // of the offset
	lastMean  complex128 // of the last block
	meanNoise float64    // variance of such means
}

// start forgets everything and takes a scaling as given, from so many samples.
func (l *level[T]) start(s scaling, samples int) {
	noise := 1 / float64(samples)
	*l = level[T]{scaling: s, impulsive: l.impulsive, power: 1, spread: firstSpread, drift: tracker{error: noise}, meanNoise: 1.0 / leastBlock}
}

// jump takes the scaling from raw. A constant leaves the gain as it is.
func (l *level[T]) jump(raw []T) {
	mean, rms := measure(raw)
	if l.silent = rms == 0; !l.silent {
		gain := clamp(1/rms, leastGain, mostGain)
		l.drift.error *= (gain / l.gain) * (gain / l.gain)
		l.gain, l.blocks, l.power, l.spread = gain, 0, 1, max(l.spread, firstSpread)
	}
	// The tracked offset is better than one block's, unless it is plainly wrong.
	l.points, l.oddPower, l.meanNoise = 0, 0, 1/float64(len(raw))
	if vec.Power(mean-l.offset)*l.gain*l.gain > offsetJump*offsetJump {
		l.offset, l.drift.error = mean, l.meanNoise
	}
	l.drift = tracker{error: min(l.drift.error, l.meanNoise)}
}

// judge takes a block, raw and normalized. It may change the scaling.
func (l *level[T]) judge(raw, x []T, locked bool) verdict {
	sum, energy, peak := vec.Moments(x)
	n := float64(len(x))
	p, logPeak := energy/n+1e-30, math.Log(peak+1e-30)
	louder, higher := math.Log(p/l.power), logPeak-l.logPeak
	if l.blocks == 0 {
		higher = louder
	}

	away := min(spreadsAway*l.spread+leastAway, mostAway)
	if l.impulsive { // spikes are what is wanted
		away, higher = mostAway, louder/2
	}
	if math.Abs(louder) > away || higher > outlierPeak {
		spiky := higher-louder > outlierPeak/2
		if spiky && locked && math.Abs(math.Log(background(x, math.Exp(l.logPeak))/l.power)) < away {
			l.oddPower = p
			return unusual // but the source is still there, however often this happens
		}
		l.points++
		if !spiky && math.Abs(math.Log(p/l.oddPower)) < sameLevel {
			l.points += 2
		}
		l.oddPower = p
		if l.points < jumpPoints+spreadPoints*max(l.spread-firstSpread, 0) {
			return unusual
		}
		if spiky {
			l.spread = sparseSpread
		}
		l.jump(raw)
		return jumped
	}

	l.blocks, l.points = min(l.blocks+1, levelMemory), max(l.points-usualPoints, 0)
	l.oddPower, l.silent = 0, false
	rate := averaging(l.blocks, levelMemory)
	l.logPeak += rate * (logPeak - l.logPeak)
	l.power += rate * (p - l.power)
	l.spread += averaging(l.blocks+2, levelMemory) * (math.Abs(louder) - l.spread)
	if l.power > levelDrift || l.power < 1.0/levelDrift {
		l.jump(raw)
		return jumped
	}
	l.followOffset(complex(real(sum)/n, imag(sum)/n))
	return usual
}

// background returns the power of x without its samples above a peak power.
func background[T Sample](x []T, peak float64) (p float64) {
	for _, v := range vec.Floats(x) {
		if square := float64(v * v); square < peak {
			p += square
		}
	}
	return p / float64(len(x))
}

// followOffset takes the mean of a normalized block. Its variance depends on
// the channel's gain at DC, so it is measured from one block to the next.
func (l *level[T]) followOffset(mean complex128) {
	l.meanNoise += averaging(l.blocks+1, levelMemory) * (vec.Power(mean-l.lastMean)/2 - l.meanNoise)
	l.lastMean = mean
	l.remove(mean * complex(l.drift.gain(mean, l.meanNoise+1e-9, offsetWander), 0))
}
