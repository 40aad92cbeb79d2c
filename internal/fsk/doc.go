// Package fsk turns FSK into its frequency. A discriminator does that for any number of
// levels and any pulse, but it fails well above the noise at which two tones can still be
// told apart. So where a signal is noisy and has two tones, a [Demodulator] gives the
// soft decisions of a noncoherent detector in its place, as a waveform of the same kind.
//
// The detector correlates the signal with every sequence of five symbols, whose phase is
// continuous (Osborne and Luntz, "Coherent and noncoherent detection of CPFSK", 1974). It
// is told only the symbol rate.
//
// # Reading the code
//
//	demodulator.go   the stream, and the choice between the two
//	spike.go         a receiver's DC offset
//	correlator.go    the two tones, and each symbol's correlation with them
//	clock.go         the symbols' instants
//	detector.go      the soft decisions, and what they teach of the tones
//	tuning.go        every constant
package fsk
