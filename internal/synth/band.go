package synth

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// SharedBandText is what each FSK and OOK packet of [SharedBand] says, after a preamble.
const SharedBandText = "deconv"

// SharedBand returns 200,000 I/Q samples of a band that several senders share, in noise of unit
// power: seven packets with echoes, a sweep, a steady carrier, a click and a DC offset.
func SharedBand(seed uint64) []complex64 {
	r := rand.New(rand.NewPCG(seed, 0))
	capture := Noise(r, 200_000)
	random := func(source Source, n int) (symbols []complex128) {
		for range n {
			symbols = append(symbols, source(r))
		}
		return symbols
	}
	// text returns the preamble and the text, as bits of two values.
	text := func(zero, one complex128) (symbols []complex128) {
		for _, b := range []byte("\xaa\xaa\xaa" + SharedBandText + "\x01") {
			for bit := 7; bit >= 0; bit-- {
				symbols = append(symbols, [...]complex128{zero, one}[b>>bit&1])
			}
		}
		return symbols
	}
	fourTones := Points(-1, -1.0/3, 1.0/3, 1)
	for _, p := range []Packet{
		{Keying: FrequencyShift, Symbols: text(-1, 1), Start: 12_000, SamplesPerSymbol: 208.333, Center: 0.15, Deviation: 2.5, SNR: 32},
		{Symbols: random(PSK(4), 300), Start: 22_000, SamplesPerSymbol: 20, Center: -0.25, RollOff: 0.35, SNR: 24},
		{Keying: OnOff, Symbols: text(0, 1), Start: 50_000, SamplesPerSymbol: 500, Center: -0.08, SNR: 34},
		{Symbols: random(QAM(16), 600), Start: 64_000, SamplesPerSymbol: 16, Center: 0.3, RollOff: 0.3, SNR: 30},
		{Symbols: random(PSK(2), 120), Start: 112_000, SamplesPerSymbol: 52.083, Center: 0.08, RollOff: 0.5, SNR: 20},
		{Keying: FrequencyShift, Symbols: random(fourTones, 200), Start: 130_000, SamplesPerSymbol: 104.167, Center: -0.33, Deviation: 1, SNR: 30},
		{Symbols: random(PSK(8), 400), Start: 172_000, SamplesPerSymbol: 25, Center: -0.12, RollOff: 0.35, SNR: 27},
	} {
		p.Phase, p.Rise = r.Float64(), 0.5
		p.Echoes = []Echo{{Delay: 1.3, Gain: cmplx.Rect(0.1, 2*math.Pi*r.Float64())}}
		if p.Keying == Pulses {
			p.Echoes[0].Gain *= 4
		}
		p.AddTo(capture)
	}
	for n := range capture {
		capture[n] += complex64(0.8 - 0.5i + cmplx.Rect(0.5, 2*math.Pi*0.42*float64(n)))
	}
	for n := range 20_000 {
		t := float64(n)
		capture[140_000+n] += complex64(cmplx.Rect(2, 2*math.Pi*(0.18*t+2.5e-6*t*t)))
	}
	capture[100_000] += 40
	return capture
}
