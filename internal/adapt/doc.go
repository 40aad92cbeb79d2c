// Package adapt moves the taps of a filter down an objective. Between blocks,
// every mode of the equalizer takes the same step,
//
//	w -= gain · R⁻¹ mean(φ(y) conj(x)) / mean(φ′),
//
// with four parts exchanged:
//
//	score           φ of each output: that of the [Entropy], or the error from a symbol
//	Regressor       the samples x that the taps multiply
//	Preconditioner  R⁻¹: [Toeplitz] or [Cholesky]
//	step rule       the gain: [Kalman] on a stream, [BarzilaiBorwein] on a batch
//
// [Newton] joins the first three. A [Descent] repeats the step on a [Batch], and
// a [Regression] takes it whole, for symbols. Both work a little at a time, by a [Meter].
// [LMS] and [SIG] leave out R⁻¹, and so can step within a block.
//
// The package knows nothing of locks, levels or files: inputs come at about unit
// power. Nothing allocates after construction.
package adapt
