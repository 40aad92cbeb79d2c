// Package detect turns the output of an equalizer into decisions. A [Reader] names
// the alphabet, measures the symbols, and gives their labels and soft bits.
//
// While the eye is open, each symbol is decided alone, and only if someone wants its
// label. Where it is closed or noisy, package trellis looks for the likeliest
// account of the signal, and its sequence detector takes over if that is better.
//
// # Reading the code
//
//	reader.go     the flow of the symbols, and what is held back until they can be named
//	meter.go      looks at an open eye: its alphabet, levels and SNR
//	labeller.go   labels and soft bits for an open eye
//	hunter.go     when a search by likelihood is worth its cost
//	sequence.go   labels, soft bits and cleaned symbols from the trellis
//	presence.go   whether a block still holds the signal
//	tuning.go     every constant
package detect
