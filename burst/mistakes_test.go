package burst_test

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
)

// A hardCase is a way to send packets that is easily misread.
type hardCase struct {
	name  string
	seeds []uint64 // which show that
	send  func(r *rand.Rand) []sent
}

// lone returns a packet with a preamble of some length, through an echo of a size and a delay in symbols.
func lone(r *rand.Rand, name string, symbols, preamble int, snr, size, delay float64) sent {
	labels := randomLabels(r, name, symbols)
	for i := range preamble {
		labels[i] = opposite[name] * uint8(1-i%2)
	}
	p := send(r, name, labels, between(r, 8, 12), between(r, -0.1, 0.1), snr)
	p.Start, p.Echoes = 8000, []synth.Echo{{Delay: delay, Gain: cmplx.Rect(size, between(r, -3.14, 3.14))}}
	return p
}

// pair returns two packets at one frequency, with a gap in symbols between them.
func pair(r *rand.Rand, first, second string, firstSNR, secondSNR, gap float64) []sent {
	const sps = 30
	a := send(r, first, randomLabels(r, first, 120), sps, 0.1, firstSNR)
	b := send(r, second, randomLabels(r, second, 150), 1.2*sps, 0.1, secondSNR)
	a.Start = 8000
	b.Start = a.End() + gap*sps
	return []sent{a, b}
}

var hardCases = []hardCase{
	{"BPSK that an echo gives the envelope of MSK", []uint64{5, 14}, func(r *rand.Rand) []sent {
		return []sent{lone(r, "BPSK", 80, 0, 35, 0.8, 0.55)}
	}},
	{"BPSK that an echo gives the envelope of OOK", []uint64{216}, func(r *rand.Rand) []sent {
		p := send(r, "BPSK", randomLabels(r, "BPSK", 80), between(r, 8, 12), between(r, -0.1, 0.1), 35)
		p.Start, p.Echoes = 8000, []synth.Echo{echo(r, 0.8)}
		return []sent{p}
	}},
	{"OOK whose carrier an echo cancels", []uint64{2, 38}, func(r *rand.Rand) []sent {
		return []sent{lone(r, "OOK", 120, 0, 24, 0.55, 1.2)}
	}},
	{"16-QAM on a drifting carrier", []uint64{0, 3}, func(r *rand.Rand) []sent {
		p := lone(r, "16-QAM", 200, 0, 32, 0.3, 1)
		p.Drift = 0.005
		return []sent{p}
	}},
	{"a long preamble through an echo", []uint64{27, 41}, func(r *rand.Rand) []sent {
		return []sent{lone(r, "8-PSK", 220, 80, 30, 0.65, 2.1)}
	}},
	{"rectangles, which have lines at the multiples of their rate", []uint64{4, 14}, func(r *rand.Rand) []sent {
		p := lone(r, "8-PSK", 120, 0, 38, 0.5, 2)
		p.RollOff = 0
		return []sent{p}
	}},
	{"OOK close behind another packet", []uint64{0, 1}, func(r *rand.Rand) []sent {
		return pair(r, "4-FSK", "OOK", 32, 30, 12)
	}},
	{"a packet at the threshold of a stronger one", []uint64{27}, func(r *rand.Rand) []sent {
		return pair(r, "2-FSK", "OOK", 22, 42, 15)
	}},
}

func (c hardCase) tally(t *testing.T, seed uint64) (got, want tally) {
	t.Helper()
	r := newRand(seed)
	packets := c.send(r)
	x := capture(r, packets, int(packets[len(packets)-1].End())+8000)
	return compare(packets, scan(t, x)), tally{exact: len(packets)}
}

func TestPacketsThatAreEasilyMisreadAreReadWhole(t *testing.T) {
	check.Long(t)
	for _, c := range hardCases {
		for _, seed := range c.seeds {
			got, want := c.tally(t, seed)
			assert.Equal(t, want, got, "%s, seed %d", c.name, seed)
		}
	}
}
