// Package packet reads bursts of symbols with no loops. A [Reader] is shown a window
// of a few hundred symbols. It finds each burst in it, and fits that burst's clock,
// level, offset, carrier and a few taps. So a burst is right from its first symbol,
// and nothing is learned from the noise beside it.
//
// It needs an eye that is open, or nearly so. Package equalizer/link runs it beside the
// adaptive equalizer, which opens closed eyes but takes longer than a packet lasts.
//
// # Reading the code
//
//	reader.go    a window in, and bursts out
//	scout.go     where the bursts are, and their clocks
//	fit.go       one burst, taken as one alphabet
//	carrier.go   its first guess at the carrier
//	tracker.go   the gain, phase and offset that move within it
//	taps.go      least squares, with as many taps as the evidence supports
//	grade.go     how good some symbols are, and whether they are data
//	tuning.go    every constant
package packet
