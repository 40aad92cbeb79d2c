package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Kalman is the step rule for a stream: a scalar Kalman gain, which weighs the
// taps' expected error against the noise of one step. Steps that keep pointing
// one way show that the error is larger than was thought, and raise it.
type Kalman[T Sample] struct {
	// Error is expected of the taps.
	Error float64
	// Bias is the length of the mean step, less what chance could make it. If no steps
	// are taken, it is the error that they would remove.
	Bias float64
	// Drifting says that the taps lag behind the channel: the mean step is far longer than
	// chance would make it, or steps have had to be lengthened, which keeps their mean short.
	Drifting bool

	boost                  float64 // factor by which the curvature has been overstated
	meanStep, meanGradient []T     // running means of d and of R d
	drift                  float64 // the length of the mean step
	chance                 float64 // what that would be if steps were all noise
	meanLength, weight     float64 // running means of the length, and of 1
}

// NewKalman returns the rule for a filter with the given number of taps.
func NewKalman[T Sample](taps int) *Kalman[T] {
	return &Kalman[T]{boost: 1, meanStep: make([]T, taps), meanGradient: make([]T, taps)}
}

// Reset forgets the past steps, and expects a given error.
func (k *Kalman[T]) Reset(tapError float64) {
	clear(k.meanStep)
	clear(k.meanGradient)
	*k = Kalman[T]{Error: tapError, boost: 1, meanStep: k.meanStep, meanGradient: k.meanGradient}
}

// Gain returns the share to take of a step of a given length, which noise alone
// would make at least as long as noise.
func (k *Kalman[T]) Gain(step, gradient []T, length, noise float64) float64 {
	// Steps that keep agreeing are too short, whatever the curvature says.
	dimensions := float64(len(vec.Floats(step)))
	agreement := vec.Clamp(vec.Dot(k.meanStep, gradient)/math.Sqrt(k.drift*length+1e-30), -1, 1)
	agreement *= math.Sqrt(min(dimensions/agreementTaps, 1)) // Fewer taps agree more by chance.
	k.boost = vec.Clamp(k.boost*math.Exp(agreement-boostAgreement), 1, maxBoost)

	const keep = 1 - driftRate
	vec.Mix(k.meanStep, keep, step, driftRate)
	vec.Mix(k.meanGradient, keep, gradient, driftRate)
	k.meanLength += driftRate * (length - k.meanLength)
	k.weight += driftRate * (1 - k.weight)
	k.drift = max(vec.Dot(k.meanStep, k.meanGradient), 0)
	k.chance = keep*keep*k.chance + driftRate*driftRate*length
	sigma := k.chance * math.Sqrt(2/dimensions)
	k.Drifting = k.drift > k.chance+driftSigmas*sigma || k.boost > driftBoost

	excess := max(k.drift-k.chance-reopenSigmas*sigma, 0)
	k.Error, k.Bias = max(k.Error, excess), excess/(k.weight*k.weight)
	noise = max(noise, min(k.meanLength/k.weight-excess, 2*length))
	return k.boost * KalmanGain(&k.Error, noise, tapWander)
}

// KalmanGain returns the best gain for an estimate with the given error against
// a measurement with the given noise. It updates the error, which then grows by wander.
func KalmanGain(err *float64, noise, wander float64) float64 {
	gain := *err / (*err + noise)
	*err = (1-gain)**err + wander
	return gain
}

// BarzilaiBorwein is the step rule for a batch. The share of the last step that
// the next one repeats gives the true curvature along it.
type BarzilaiBorwein[T Sample] struct {
	gain, length float64 // of the last step; a length of 0 if there was none
	gradient     []T
}

// newBarzilaiBorwein returns the rule for a filter with the given number of taps.
func newBarzilaiBorwein[T Sample](taps int) *BarzilaiBorwein[T] {
	return &BarzilaiBorwein[T]{gain: 1, gradient: make([]T, taps)}
}

// Reset forgets the last step.
func (b *BarzilaiBorwein[T]) Reset() { b.gain, b.length = 1, 0 }

// Gain returns the share to take of a step of a given length.
func (b *BarzilaiBorwein[T]) Gain(step, gradient []T, length float64) float64 {
	if b.length > 0 {
		repeated := vec.Dot(step, b.gradient) / b.length
		b.gain = vec.Clamp(b.gain/max(1-repeated, 1.0/maxGrowth), 1.0/maxBoost, maxBoost)
	}
	copy(b.gradient, gradient)
	b.length, b.gain = length, min(b.gain, longestStep/math.Sqrt(length))
	return b.gain
}
