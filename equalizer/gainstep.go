package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A stepWatch undoes a small step of gain within a block, as when a tuner switches
// its gain. The input's level takes some blocks to tell a step from a fault, and until
// then dense symbols would be decided wrongly. It watches pieces of stepPiece outputs.
type stepWatch struct {
	power     float64 // of a usual piece
	peak      float64 // the peak power of a usual piece
	variance  float64 // of the logarithm of a piece's power
	pieces    int     // in those means
	low, high float64 // the powers beyond which a piece shows a step, once the means are full
	settling  int     // pieces since a step, while they refine its size, and otherwise 0
}

// isUsual reports whether a piece of some power shows no step.
func (w *stepWatch) isUsual(power float64) bool {
	return w.pieces == stepMemory && w.settling == 0 && power > w.low && power < w.high
}

// showsClosedEye reports whether the values of a piece reach far beyond the usual levels.
func (w *stepWatch) showsClosedEye(piece []float32) bool {
	_, _, peak := vec.Moments(piece)
	return w.pieces == stepMemory && peak > wakingPeak*w.peak
}

// stepGain takes a piece of outputs and its power, and returns the factor that undoes any step.
func stepGain[T Sample](w *stepWatch, piece []T, power float64) float64 {
	sum, _, peak := vec.Moments(piece)
	if w.pieces < stepMemory || w.isUsual(power) {
		w.average(power, peak)
		return 1
	}
	ratio := power / w.power
	isGap, isSpike, isOffset := max(ratio, 1/ratio) > largestStep, peak > stepCrest*power, vec.Power(sum) > stepOffset*power*stepPiece*stepPiece
	// Symbols may be small or large by chance, but then their outermost levels stay where they were.
	isChance := w.settling == 0 && math.Log(peak/w.peak)*math.Copysign(1, ratio-1) < smallestStep
	if isGap || isSpike || isOffset || isChance {
		w.settling = 0
		return 1
	}
	// The first piece may hold only the start of the step, so the mean starts with the second.
	share := 1 / float64(max(w.settling, 1))
	w.settling++
	if w.settling == settlingPieces {
		*w = stepWatch{} // so that it cannot work against the taps for long, if its means were wrong
	}
	return 1 / math.Sqrt(1+share*(ratio-1))
}

// average takes a usual piece. One that holds the start of a step counts for little, so that it does not hide the rest.
func (w *stepWatch) average(power, peak float64) {
	if max(power, 1/power) > unusualPiece {
		return
	}
	logRatio := 2 * (power - w.power) / (power + w.power) // nearly
	square := logRatio * logRatio
	switch w.pieces {
	case 0:
		square = 0
	case stepMemory:
		square = min(square, stepSigmas*w.variance+minPowerNoise)
	}
	w.pieces = min(w.pieces+1, stepMemory)
	rate := 1 / float64(w.pieces)
	w.power += rate * (power - w.power)
	w.peak += rate * (peak - w.peak)
	w.variance += rate * (square - w.variance)
	half := vec.Clamp(stepSigmas*math.Sqrt(w.variance), smallestStep, 1) / 2
	step := (1 + half) / (1 - half) // whose logRatio is twice half
	w.low, w.high = w.power/step, w.power*step
}

// watchGain looks at each piece that ends among some outputs of the block. If it changes
// the taps it returns the place from which they must be applied anew, and otherwise to.
func (o *output[T]) watchGain(from, to int) int {
	for end := (from/stepPiece + 1) * stepPiece; end <= to; end += stepPiece {
		piece := o.emitted[end-stepPiece : end]
		power := vec.Dot(piece, piece)/stepPiece + math.SmallestNonzeroFloat32
		if end == stepPiece && o.resting > 1 && o.steps.showsClosedEye(vec.Floats(piece)) {
			o.resting = 0
		}
		// Once the means are full, they take only the first piece of each block that is learned from.
		if o.steps.isUsual(power) && (end > stepPiece || o.resting > 1) {
			continue
		}
		gain := stepGain(&o.steps, piece, power)
		if gain == 1 {
			continue
		}
		vec.Scale(o.applied.W, gain)
		vec.Scale(o.filter.W, gain)
		if f := o.decisions.feedback; f != nil {
			vec.Scale(f.filter.W[:o.Rows*o.Taps], gain)
		}
		o.emitter.Reset()
		o.stepped = true
		return end
	}
	return to
}

// watchesGain reports whether the output is symbols, whose power in a piece shows the gain.
func (o *output[T]) watchesGain() bool {
	return o.lock == locked && !o.frozen && o.textbook == nil && o.blind.shape.Kurtosis() < 0
}
