package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A stepWatch undoes a small step of gain within a block, as when a tuner switches
// its gain. The input's level takes some blocks to tell a step from a fault, and until
// then dense symbols would be decided wrongly. It watches pieces of stepPiece outputs.
type stepWatch struct {
	power    float64 // of a usual piece
	variance float64 // of the logarithm of a piece's power
	pieces   int     // in those means; 0 while the watch is off
	settling int     // pieces since a step, while they refine its size, and otherwise 0
}

// stepGain takes a piece of outputs, and returns the factor that undoes any step.
func stepGain[T Sample](w *stepWatch, piece []T) float64 {
	power := vec.Dot(piece, piece)/stepPiece + math.SmallestNonzeroFloat32
	logRatio := 2 * (power - w.power) / (power + w.power) // nearly
	isStep := w.pieces == stepMemory && math.Abs(logRatio) > smallestStep && logRatio*logRatio > stepSigmas*stepSigmas*w.variance
	if !isStep && w.settling == 0 {
		w.average(power, logRatio)
		return 1
	}
	ratio := power / w.power
	sum, _, peak := vec.Moments(piece)
	isGap, isSpike, isOffset := max(ratio, 1/ratio) > largestStep, peak > stepCrest*power, vec.Power(sum) > stepOffset*power*stepPiece*stepPiece
	if isGap || isSpike || isOffset {
		w.settling = 0
		return 1
	}
	// The first piece may hold only the start of the step, so the mean starts with the second.
	share := 1 / float64(max(w.settling, 1))
	w.settling = (w.settling + 1) % settlingPieces
	return 1 / math.Sqrt(1+share*(ratio-1))
}

// average takes a usual piece. One that holds the start of a step counts for little, so that it does not hide the rest.
func (w *stepWatch) average(power, logRatio float64) {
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
	w.variance += rate * (square - w.variance)
}

// watchGain looks at each piece that ends among some outputs of the block. If it changes
// the taps it returns the place from which they must be applied anew, and otherwise to.
func (o *output[T]) watchGain(from, to int) int {
	for end := (from/stepPiece + 1) * stepPiece; end <= to; end += stepPiece {
		gain := stepGain(&o.steps, o.emitted[end-stepPiece:end])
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
