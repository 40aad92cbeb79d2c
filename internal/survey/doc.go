// Package survey turns samples into hypotheses about the signals in them: the kind,
// the centre and the symbol rate of each. It works a little at a time, so that a
// stream can be searched without a long stall.
//
// Frequencies are in cycles a sample.
//
// # Reading the code
//
//	survey.go    the order of the steps, and how work is counted
//	spectrum.go  the power spectrum
//	bands.go     the bands that stand out in it
//	extract.go   one band, brought to zero frequency
//	cyclic.go    the spectral lines that a train of symbols has
//	linear.go    from those lines to PSK, QAM or offset QPSK
//	baseband.go  the symbol rate of a real signal with no carrier
//	keyed.go     FSK, which is such a signal once it is detected
//	carrier.go   the line that a power of the signal has at its carrier
//	signal.go    which of two findings is believed
//	tuning.go    every constant
package survey
