// Package detect turns the output of an equalizer into decisions. A [Reader] names
// the alphabet, measures the symbols, and gives their labels and soft bits.
//
// While the eye is open, each symbol is decided alone, and only if someone wants its
// label. Where it is closed or noisy, package trellis looks for the likeliest
// account of the signal, and its sequence detector takes over if that is better.
//
// # Reading the code
//
//	reader.go     the flow of the symbols: [Reader.Write], and what each tick does
//	look.go       when to look at the eye; meter.go names its alphabet, levels and SNR
//	hunt.go       when a search by likelihood is worth its cost, and whether to take its result; hunter.go paces it
//	decide.go     who decides each block, and what is held back until the alphabet is settled
//	labeller.go   labels and soft bits for an open eye
//	sequence.go   labels, soft bits and cleaned symbols from the trellis
//	presence.go   whether a block still holds the signal; guard.go, whether it follows from its own past, and pulses.go for long periods
//	extent.go     where in a block the signal starts or ends
//	results.go    the labels and soft bits on their way out; outlet.go, the symbols
//	findings.go   what the reader reports
//	tuning.go     the constants of all but the guards
package detect
