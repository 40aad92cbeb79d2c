// Package survey turns samples into hypotheses about the signals in them: the kind,
// the centre and the symbol rate of each. It works a little at a time, so that a
// stream can be searched without a long stall.
//
// Frequencies are in cycles a sample.
//
// # Reading the code
//
//	survey.go    the order of the steps, and how work is counted
//	task.go      the search of one band, and how two cores share those
//	spectrum.go  the power spectrum
//	quiet.go     whether that leaves room for a signal
//	bands.go     the bands that stand out in it
//	extract.go   one band, brought to zero frequency
//	cyclic.go    the spectral lines that a train of symbols has
//	linear.go    from those lines to PSK, QAM or offset QPSK
//	baseband.go  the symbol rate of a real signal with no carrier
//	keyed.go     FSK and OOK, which are such signals once they are detected
//	carrier.go   the line that a power of the signal has at its carrier
//	trial.go     a plain receiver, which tries one hypothesis
//	likelihood.go  what a block of symbols gains over noise
//	biphase.go   Manchester code, and the two signals that look like it
//	signal.go    a finding, and which are listed
//	choose.go    which of two findings is believed
//	tuning.go    every constant
package survey
