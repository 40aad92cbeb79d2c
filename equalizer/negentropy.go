package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
)

// negentropyRate returns an output's negentropy: the log-likelihood that each sample
// gives for an independent source of this kind, against Gaussian noise of any
// spectrum. Counting the redundancy keeps a tone from passing for a source.
func negentropyRate(tails adapt.Tails, entropy, redundancy float64, shape adapt.Shape) float64 {
	if !tails.Admits(shape) {
		entropy = math.Abs(entropy)
	}
	return -entropy - redundancy
}

// independent reports whether an output is white enough to be the source. Behind
// a spectral null, the best to be had is a sum of symbols. Impacts may ring,
// as a machine's do, if they are asked for or stand far out of the noise: that of
// a narrow band has heavy tails too, as it swells and fades.
func independent(tails adapt.Tails, entropy, redundancy float64, shape adapt.Shape) bool {
	return redundancy < maxRedundancy || shape.Kurtosis() > plainImpacts && (tails == adapt.Heavy || shape.Sparse() || entropy < -cleanLevels)
}

// lineCode reports whether an output whose samples depend on each other is a
// source all the same: it has a few clean levels, and is no tone.
func lineCode(closure, entropy, predictionGain float64) bool {
	return closure < cleanClosure && entropy < -cleanLevels && predictionGain < toneGain
}

// overfit returns the most negentropy that fitting some taps to some outputs of noise
// gives. With few outputs for each tap, a tap can pin one of them to the peak of a
// narrow kernel.
func overfit(taps int, outputs float64) float64 {
	perOutput := float64(taps) / outputs
	return perOutput * (overfitPerTap + pinnedPerTap*min(1, fewOutputs*perOutput))
}
