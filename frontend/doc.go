// Package frontend takes a capture as it was saved, finds the signal in it and its
// symbol rate, and brings it to zero frequency at a few samples a symbol:
//
//	input ─> look-ahead ─> mixer ─> decimators ─┬─> FM discriminator ─> output
//	             │           ↑ ↑                │
//	             └─ survey ──┘ └─── follower ───┘
//
// [Survey] lists the signals in some samples. A [Receiver] works on a stream, and [Tune]
// on a recording. Their output suits package equalizer/link, which does the rest: the
// symbol clock, the channel and the carrier's phase.
//
// Frequencies are in cycles a sample of the input. Samples are float32 values in
// interleaved frames, with I before Q.
//
// # Reading the code
//
//	receiver.go    a stream, its two states, and the work that its input earns
//	schedule.go    which of the held frames are surveyed, and when
//	search.go      which finding is taken
//	zoom.go        a stated band, taken to a lower rate first
//	passage.go     a stream that is tuned as it comes, for a bounded delay
//	chain.go       a tuner for each input, and the discriminator
//	correction.go  a receiver's DC offset and I/Q imbalance
//	blanker.go     spikes
//	notch.go       a carrier beside the signal
//	follower.go    how the mixer pursues a carrier that moves
//	watch.go       when the follower must look again at once
//	track.go       a recording's carrier, as straight segments
//	recording.go   a recording, tuned along that track
//	subband.go     one band taken out of a signal, and put back
//	tuning.go      every constant
//
// The survey itself is package internal/survey.
package frontend
