// Package trellis reads symbols by likelihood. It models a signal that has one
// sample a symbol as a hidden Markov chain:
//
//	x[n] = mean(s[n], ..., s[n-L+1]) + a1 x[n-1] + ... + a8 x[n-8] + white noise
//
// The mean is a channel of L taps on an alphabet's points, or a free table for a
// channel that bends. Each run of L symbols is a branch of the trellis.
//
// A [Search] fits such models to an excerpt by expectation-maximization (Baum and
// Welch), and chooses among them, and "no source", by the likelihood that each
// gives to samples it was not fitted to. A [Detector] applies the winner to a
// stream by the forward-backward algorithm (Bahl, Cocke, Jelinek and Raviv), and
// goes on learning. Neither allocates after its constructor. The package knows
// nothing of locks or files.
//
// # Reading the code
//
//	model.go      the model and its branches
//	lattice.go    the forward-backward pass, on eight stretches at once
//	fit.go        the E-step's sums, and the M-step
//	starts.go     where a fit starts from
//	frame.go      the level and the carrier of a signal, and what becomes of its spikes
//	view.go       an excerpt, its carrier, and the score of Gaussian noise on it
//	trials.go     the fits of one alphabet and length
//	search.go     the order of the alphabets and lengths
//	reading.go    the choice among them
//	guards.go     what likelihood alone takes for symbols: chirps and square waves
//	detector.go   a stream's labels, probabilities and cleaned symbols
//	tuning.go     every constant
package trellis
