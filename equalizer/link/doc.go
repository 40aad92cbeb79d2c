// Package link equalizes the raw capture of a link, which was not sampled once a
// symbol on the transmitter's clock:
//
//	input ─> resampler ─> equalizer ─> carrier loop ─> one sample a symbol
//	             ↑    │   (half-symbol taps)
//	             clock loop
//
// The clock loop looks only at the resampler's output, so it locks with the eye
// closed, and neither loop needs to be told the modulation.
//
// An [Equalizer] works on a stream. For a recording, [Fit] finds one filter and
// a [Player] applies it, with the clock and the carrier followed from both
// sides, so that even a short burst is right from its first symbol.
//
// With [Config.Packets], both also read each burst with no loops and few taps, and
// give that out wherever it is better. So the equalizer is never worse than none.
//
// # Reading the code
//
//	link.go        the stream, from input to symbols
//	resampler.go   any rate to two samples a symbol
//	line.go        the symbol-rate line, which shows the clock's phase
//	clock.go       the loop on that line
//	carrier.go     the loop on the constellation's symmetry
//	loop.go        the Kalman filter and the lock that they share
//	smoother.go    a loop run forwards and backwards, and the two merged
//	retimer.go     a recording resampled that way, and its bursts
//	splicer.go     the better of this and a packet reader, for each burst
//	tuning.go      every constant
package link
