// Package equalizer removes unknown linear distortion from a signal, with no
// training data and no model of the source.
//
// A sum of independent samples is closer to Gaussian than any one of them, and
// a Gaussian has the most entropy for its power. So the filter w that undoes a
// channel is the one whose output y has the least
//
//	J(w) = H(y) - ½ log var(y)        (without the ½ for I/Q).
//
// An [Equalizer] descends J on a stream, and [Fit] on a whole recording. Either
// gives a [Filter] that can be saved and used again.
//
// The source must be non-Gaussian, and close to independent from one sample to
// the next. Its gain, its sign or phase and its delay cannot be recovered: the
// output has zero mean, unit RMS, and a delay near the number of taps.
//
// # Reading the code
//
// textbook.go is the classic stochastic information gradient, sample by sample.
// The self-tuning updater descends the same criterion a block at a time:
//
//	density.go   the Parzen density of the outputs, and the criterion
//	score.go     its score -f′/f, the criterion's gradient for one output
//	block.go     the gradient for the taps
//	step.go      the Newton step and its length
//	search.go    one filter taking those steps, with bandwidth.go and evidence.go
//	learner.go   the lock, and in race.go the rivals that escape false minima
//	level.go     offset, gain, and the blocks not to learn from
//	tuning.go    every constant
package equalizer
