// Package burst finds the short packets in a capture of a shared band, and reads each with
// its own rate, centre, level and echoes. It is told nothing about them.
//
// It reads BPSK, QPSK, 8-PSK, 16-QAM, OOK, 2-FSK and 4-FSK, from about 60 symbols up and from
// 4 to 3,000 samples a symbol, in I/Q or on a carrier in a real input. [Scan] takes a whole
// recording, and a [Scanner] takes a stream. Times are in samples, and frequencies in cycles
// a sample.
//
// # Reading the code
//
//	scanner.go   the order of the steps, for each row of the spectrogram
//	start.go     what is measured before the first
//	history.go   the latest samples, and tuning to a band of them
//	carriers.go  the steady tones, which are taken off them
//	floor.go     the spectrum of the noise
//	activity.go  the bins that are above it, and since when
//	band.go      from an active bin to the band of its signal
//	tones.go     the tones of wide FSK, which are one signal
//	pulses.go    from that band's envelope to the extents of bursts
//	examine.go   which bursts have ended
//	read.go      reading them, which package internal/demod does
//	claims.go    side lobes, images and whatever else has been accounted for
//	steady.go    signals that are not bursts
//	partner.go   reading ahead in a recording, on a second core
//	tuning.go    the constants
package burst
