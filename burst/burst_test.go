package burst_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
)

var modulations = []string{"BPSK", "QPSK", "8-PSK", "16-QAM", "OOK", "2-FSK", "4-FSK"}

// cleanSNR is the Es/N0, in dB, at which each modulation has about one error in 100,000 symbols.
var cleanSNR = map[string]float64{"BPSK": 10, "QPSK": 13, "8-PSK": 18.5, "16-QAM": 20, "OOK": 14, "2-FSK": 15, "4-FSK": 21}

// opposite is the label of the point that is opposite label 0, and alternates with it in a preamble.
var opposite = map[string]uint8{"BPSK": 1, "QPSK": 3, "8-PSK": 6, "16-QAM": 10, "OOK": 1, "2-FSK": 1, "4-FSK": 2}

func TestEachModulationIsReadInEachCondition(t *testing.T) {
	for _, c := range []struct {
		name             string
		symbols, packets int
		sps, snr, echo   float64 // the SNR is over cleanSNR
		change           func(*sent)
		preamble         int
		least            float64 // share that must be read without an error
	}{
		{name: "plain", symbols: 200, packets: 3, sps: 10, snr: 8, echo: 0.2, least: 1},
		{name: "short and fast", symbols: 60, packets: 4, sps: 4, snr: 8, echo: 0.2, least: 0.9},
		{name: "weak", symbols: 200, packets: 2, sps: 12, snr: 1.5, echo: 0.1, least: 1},
		{name: "strong", symbols: 150, packets: 2, sps: 16, snr: 40, echo: 0.1, least: 1},
		{name: "echo", symbols: 200, packets: 2, sps: 8, snr: 12, echo: 0.4, least: 1},
		{name: "slow", symbols: 64, packets: 1, sps: 2000, snr: 8, echo: 0.1, least: 1},
		{name: "long", symbols: 2000, packets: 1, sps: 5, snr: 8, echo: 0.2, least: 1},
		{name: "preamble", symbols: 160, packets: 2, sps: 20, snr: 10, echo: 0.2, preamble: 64, least: 1},
		{name: "rectangles and wide FSK", symbols: 150, packets: 2, sps: 40, snr: 16, echo: 0.1, least: 1, change: func(p *sent) {
			p.RollOff, p.Deviation, p.Center = 0, 5*p.Deviation, p.Center/4
		}},
		{name: "very wide FSK with slow edges", symbols: 150, packets: 2, sps: 70, snr: 16, echo: 0.1, least: 1, change: func(p *sent) {
			p.Deviation, p.Rise, p.Center = 7, 0.6, p.Center/4
		}},
		{name: "drifting carrier", symbols: 400, packets: 1, sps: 8, snr: 10, echo: 0.1, least: 1, change: func(p *sent) { p.Drift = 0.005 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name != "plain" {
				check.Long(t)
			}
			r := newRand(1)
			var packets []sent
			for _, name := range slices.Repeat(modulations, c.packets) {
				labels := randomLabels(r, name, c.symbols)
				for i := range c.preamble {
					labels[i] = opposite[name] * uint8(1-i%2)
				}
				p := send(r, name, labels, c.sps*between(r, 1, 1.5), between(r, -0.2, 0.2), cleanSNR[name]+c.snr)
				p.Echoes = []synth.Echo{echo(r, c.echo)}
				if c.change != nil {
					c.change(&p)
				}
				packets = append(packets, p)
			}
			found := scan(t, inTurn(r, packets, max(3000, 60*c.sps)))
			got := compare(packets, found)
			assert.GreaterOrEqual(t, float64(got.exact), c.least*float64(len(packets)), "%+v", got)
			assert.Zero(t, got.false, "%+v", got)
			assert.Len(t, found, len(packets))
		})
	}
}

// An echo weakens one tone, and FSK then looks like OOK, like BPSK or like four tones.
func TestFSKThroughAStrongEchoIsNotTakenForAnotherKind(t *testing.T) {
	check.Long(t)
	for _, seed := range []uint64{108, 121, 132} {
		r := newRand(seed)
		p := send(r, "2-FSK", randomLabels(r, "2-FSK", 200), 12*between(r, 1, 1.5), between(r, -0.1, 0.1), 27)
		p.Start, p.Echoes = 8000, []synth.Echo{echo(r, 0.6)}
		packets := []sent{p}
		assert.Equal(t, tally{exact: 1}, compare(packets, scan(t, capture(r, packets, 25_000))), seed)
	}
}

// Each of these captures has a packet that is easily mistaken: FSK through an echo for OOK or
// PSK, rectangular QPSK for 4-FSK, or 16-QAM whose band is wider than that of the packet before.
// The last two have weak BPSK whose envelope shows only part of it, and 16-QAM whose carrier slips.
func TestNoPacketInAMixedCaptureLocksWrongly(t *testing.T) {
	check.Long(t)
	for _, seed := range []uint64{5000, 5012, 5019, 5021, 5033, 5057, 5130} {
		r := newRand(seed)
		var packets []sent
		for _, name := range slices.Repeat(modulations, 2) {
			labels := randomLabels(r, name, int(60*math.Pow(7, r.Float64())))
			if r.IntN(3) == 0 {
				for i := range int(float64(len(labels)) * between(r, 0.1, 0.5)) {
					labels[i] = opposite[name] * uint8(1-i%2)
				}
			}
			p := send(r, name, labels, 4*math.Pow(6, r.Float64()), between(r, -0.15, 0.15), cleanSNR[name]+2+20*r.Float64())
			p.Echoes = []synth.Echo{echo(r, 0.7*r.Float64())}
			if r.IntN(5) == 0 {
				p.RollOff = 0
			}
			if r.IntN(5) == 0 {
				p.Drift = 0.005
			}
			packets = append(packets, p)
		}
		got := compare(packets, scan(t, inTurn(r, packets, 3000)))
		assert.Zero(t, got.false, seed)
		assert.GreaterOrEqual(t, got.exact, len(packets)-3, seed)
	}
}

func TestABurstsFiguresAreRight(t *testing.T) {
	check.Long(t)
	r := newRand(2)
	for _, name := range modulations {
		p := send(r, name, randomLabels(r, name, 400), 23.7, -0.1234, cleanSNR[name]+5)
		packets := []sent{p}
		found := scan(t, inTurn(r, packets, 3000))
		require.Len(t, found, 1, name)
		b := found[0]
		assert.InDelta(t, packets[0].Start, b.Start, 23.7/2, name)
		assert.InDelta(t, packets[0].End(), b.End, 23.7/2, name)
		assert.InDelta(t, p.Center, b.Center, 0.03/23.7, name)
		assert.InEpsilon(t, 1/23.7, b.SymbolRate, 1e-3, name)
		assert.Len(t, b.Symbols, 400, name)
		assert.Less(t, b.EstimatedBER, 1e-6, name)
		if p.Keying == synth.Pulses {
			assert.InDelta(t, p.SNR, b.SNR, 1, name)
		} else {
			assert.Equal(t, p.labels, b.Labels, "%s: the higher tone and \"on\" are 1", name)
		}
	}
}

func TestTheEstimatedBERIsNearTheTrueOne(t *testing.T) {
	check.Long(t)
	r := newRand(3)
	packets := []sent{send(r, "QPSK", randomLabels(r, "QPSK", 4500), 5, 0.1, 9.5)}
	found := scan(t, inTurn(r, packets, 3000))
	require.Len(t, found, 1)
	require.True(t, found[0].Locked)
	assert.InEpsilon(t, float64(packets[0].errors(found[0]))/9000, found[0].EstimatedBER, 0.6)
}

func TestSendersAtTheSameTimeAreEachRead(t *testing.T) {
	check.Long(t)
	r := newRand(4)
	var packets []sent
	for i, name := range modulations {
		// Every other one is 25 dB stronger than it need be.
		p := send(r, name, randomLabels(r, name, 250), between(r, 50, 70), -0.39+0.13*float64(i), cleanSNR[name]+6+25*float64(i%2))
		p.Start, p.Rise = between(r, 20_000, 24_000), 0.8
		packets = append(packets, p)
	}
	assert.Equal(t, tally{exact: len(packets)}, compare(packets, scan(t, capture(r, packets, 120_000))))
}

func TestNeighboursInAdjacentChannelsAreEachRead(t *testing.T) {
	r := newRand(5)
	var packets []sent
	for i := range 3 {
		p := send(r, "QPSK", randomLabels(r, "QPSK", 300), 25, 0.1+0.06*float64(i), 22)
		p.Start, p.RollOff = 20_000+500*float64(i), 0.35
		packets = append(packets, p)
	}
	assert.Equal(t, tally{exact: 3}, compare(packets, scan(t, capture(r, packets, 100_000))))
}

func TestAReplyCloseBehindAStrongerPacketIsRead(t *testing.T) {
	r := newRand(6)
	for _, gap := range []float64{15, 100} { // symbols
		first := send(r, "2-FSK", randomLabels(r, "2-FSK", 200), 20, 0.1, 55)
		reply := send(r, "2-FSK", randomLabels(r, "2-FSK", 100), 20, 0.102, 22)
		first.Start = 10_000
		reply.Start = first.End() + 20*gap
		packets := []sent{first, reply}
		assert.Equal(t, tally{exact: 2}, compare(packets, scan(t, capture(r, packets, 80_000))), gap)
	}
}

func TestFSKJustBeforeOOKIsNotItsFirstPulse(t *testing.T) {
	check.Long(t)
	r := newRand(15)
	fsk := send(r, "2-FSK", randomLabels(r, "2-FSK", 150), 40, 0.1, 26)
	ook := send(r, "OOK", randomLabels(r, "OOK", 300), 43, 0.1, 24)
	fsk.Start = 10_000
	ook.Start = fsk.End() + 500
	packets := []sent{fsk, ook}
	assert.Equal(t, tally{exact: 2}, compare(packets, scan(t, capture(r, packets, 80_000))))
}

// A remote control sends pulse-width codes, on a clock and a carrier that are not steady, and
// overloads the receiver.
func TestARemoteControlsWordsAreRead(t *testing.T) {
	check.Long(t)
	r := newRand(7)
	var word []uint8
	for range 24 {
		bit := uint8(r.IntN(2))
		word = append(word, 1, bit, bit, 0)
	}
	word = append(word, 1)

	const sps, repeats = 350, 3
	x := synth.Noise(r, 220_000)
	at := 20_000.0
	for range repeats {
		phase := 0.0
		for i, label := range word {
			length := sps * (1 + 0.01*math.Sin(float64(i)/20))
			if i == 0 || word[i-1] == 0 {
				phase = 2 * math.Pi * r.Float64() // The oscillator starts afresh for each pulse.
			}
			for n := int(at); label == 1 && n < int(at+length); n++ {
				phase += 2 * math.Pi * (0.03 + 2e-9*float64(n))
				clip := func(v float64) float32 { return float32(min(max(300*v, -100), 100)) }
				x[n] += complex(clip(math.Cos(phase)), clip(math.Sin(phase)))
			}
			at += length
		}
		at += 60 * sps
	}
	found := scan(t, x)
	require.Len(t, found, repeats)
	for _, b := range found {
		assert.Equal(t, "OOK", b.Name())
		assert.Equal(t, word, b.Labels)
	}
}

// A weather sensor sends short pulses, with its bits in the gaps. Several slower clocks put each pulse in a symbol of its own.
func TestPulsePositionCodesAreReadInUnitsOfThePulse(t *testing.T) {
	check.Long(t)
	const repeats = 6
	for seed, gaps := range map[uint64][2]int{0: {4, 8}, 83: {4, 8}, 7: {3, 7}} {
		r := newRand(seed)
		word := []uint8{1}
		for range 36 {
			word = append(word, make([]uint8, gaps[r.IntN(2)])...)
			word = append(word, 1)
		}
		packets := make([]sent, repeats)
		for i := range packets {
			packets[i] = send(r, "OOK", word, 117, 0.13, 35)
			packets[i].Rise = 0.02
		}
		found := scan(t, inTurn(r, packets, 8000))
		require.Len(t, found, repeats)
		for _, b := range found {
			assert.Equal(t, word, b.Labels, "seed %d", seed)
		}
	}
}

func TestARealInputIsReadAsPassband(t *testing.T) {
	r := newRand(8)
	var packets []sent
	for _, name := range modulations {
		packets = append(packets, send(r, name, randomLabels(r, name, 150), between(r, 20, 40), between(r, 0.12, 0.38), cleanSNR[name]+12))
	}
	var values []float32
	for _, v := range inTurn(r, packets, 4000) {
		values = append(values, real(v))
	}
	found, err := burst.Scan(values, burst.Config{})
	require.NoError(t, err)
	assert.Equal(t, tally{exact: len(packets)}, compare(packets, found))
}

func TestARecordingThatIsCutToItsPacketIsRead(t *testing.T) {
	r := newRand(9)
	for _, name := range modulations {
		p := send(r, name, randomLabels(r, name, 120), 50, 0.02, 40)
		packets := []sent{p}
		assert.Equal(t, tally{exact: 1}, compare(packets, scan(t, capture(r, packets, int(p.End())))), name)
	}
}

func TestHexPacksTheLabelsFromTheHighestBit(t *testing.T) {
	for want, b := range map[string]burst.Burst{
		"":     {},
		"a580": {Modulation: constellation.PAM2, Labels: []uint8{1, 0, 1, 0, 0, 1, 0, 1, 1}},
		"1b":   {Modulation: constellation.QPSK, Labels: []uint8{0, 1, 2, 3}},
		"e680": {Modulation: constellation.PSK8, Labels: []uint8{7, 1, 5}},
		"f0c0": {Modulation: constellation.QAM16, Labels: []uint8{15, 0, 12}},
	} {
		assert.Equal(t, want, b.Hex())
	}
}

func TestBandAndCenterNarrowTheSearch(t *testing.T) {
	check.Long(t)
	for _, c := range []struct {
		config burst.Config
		want   string
	}{
		{burst.Config{Band: frontend.Band{Low: -0.3, High: -0.1}}, "[QPSK 8-PSK]"},
		{burst.Config{Center: 0.31, HasCenter: true}, "[16-QAM]"},
		{burst.Config{Center: 0.45, HasCenter: true}, "[]"},
	} {
		c.config.Complex = true
		found, err := burst.Scan(sharedBand(), c.config)
		require.NoError(t, err)
		assert.Equal(t, c.want, fmt.Sprint(names(found)))
	}
}

func TestABadConfigIsRefused(t *testing.T) {
	for _, config := range []burst.Config{
		{MaxLen: 5}, {MaxLen: burst.MaxMaxLen + 1},
		{Center: -0.1, HasCenter: true}, {Complex: true, Center: math.NaN(), HasCenter: true},
		{Band: frontend.Band{Low: 0.3, High: 0.2}}, {Complex: true, Band: frontend.Band{Low: 1000, High: 2000}},
		{Band: frontend.Band{Low: 0.1, High: 0.2}, Center: 0.3, HasCenter: true},
	} {
		_, err := burst.Scan(nil, config)
		require.Error(t, err, "%+v", config)
	}
	_, err := burst.Scan([]float32{1}, burst.Config{Complex: true})
	assert.ErrorContains(t, err, "whole number")
}
