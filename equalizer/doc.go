// Package equalizer removes unknown linear distortion, or intersymbol
// interference, from a signal, with no training data and no model of the source.
//
// A sum of independent samples is closer to Gaussian than any one of them, and
// a Gaussian has the most entropy for its power. So the filter w that undoes a
// channel is the one whose output y has the least
//
//	J(w) = H(y) - ½ log var(y)        (without the ½ for I/Q).
//
// An [Equalizer] descends J on a stream, and follows its own decisions once the
// eye is open. [Fit] does so on a whole recording. Either gives a [Filter] that
// can be saved and used again. A [Config] adds decision feedback, a known
// pattern, more inputs, their conjugates, or more outputs.
//
// The source must be non-Gaussian, and either a line code or close to independent
// from one sample to the next. Its gain, its sign or phase and its delay cannot
// be recovered blind: the output has zero mean, unit RMS, and a delay near the
// number of taps unless [Config.Delay] bounds it.
//
// # Reading the code
//
// The criterion, its gradient and the step are in internal/adapt. Here is what
// decides when to take them:
//
//	equalizer.go     frames in, and outputs out
//	intake.go        cuts them into blocks; level.go picks those to learn from
//	output.go        what one output does with a block
//	lock.go          its states, and the one function that changes them
//	acquisition.go   bounded work on search.go, which is multi-start descent
//	blind.go         one entropy step a block
//	decisions.go     decision-directed tracking; feedback.go and training.go add to it
//	choice.go        when feedback comes on by itself
//	pace.go          how much work each call may do
//	fit.go           the same search, on a recording; partner.go adds a second core
//	tuning.go        every constant
package equalizer
