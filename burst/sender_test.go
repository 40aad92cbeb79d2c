package burst_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// A sent packet is one whose labels are known.
type sent struct {
	synth.Packet
	name   string
	labels []uint8
}

var alphabets = map[string]constellation.Alphabet{
	"BPSK": constellation.BPSK, "QPSK": constellation.QPSK, "8-PSK": constellation.PSK8, "16-QAM": constellation.QAM16,
	"OOK": constellation.PAM2, "2-FSK": constellation.PAM2, "4-FSK": constellation.PAM4,
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 30)) }

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// randomLabels returns n labels of a modulation. Those of OOK start and end with "on".
func randomLabels(r *rand.Rand, name string, n int) []uint8 {
	labels := make([]uint8, n)
	for i := range labels {
		labels[i] = uint8(r.IntN(len(alphabets[name].Points())))
	}
	if name == "OOK" {
		labels[0], labels[n-1] = 1, 1
	}
	return labels
}

// send returns a packet of some labels, with a random phase and shape of pulse.
func send(r *rand.Rand, name string, labels []uint8, sps, center, snr float64) sent {
	p := synth.Packet{SamplesPerSymbol: sps, Center: center, SNR: snr, Phase: r.Float64(), Rise: between(r, 0.1, 0.7)}
	points, scale := alphabets[name].Points(), complex128(1)
	switch name {
	case "OOK":
		p.Keying, points = synth.OnOff, []complex64{0, 1}
	case "2-FSK":
		p.Keying, p.Deviation = synth.FrequencyShift, between(r, 0.25, 1)
	case "4-FSK":
		p.Keying, p.Deviation, scale = synth.FrequencyShift, between(r, 0.45, 1), complex(math.Sqrt(5)/3, 0)
	default:
		p.RollOff = between(r, 0.25, 0.6)
	}
	for _, label := range labels {
		p.Symbols = append(p.Symbols, scale*complex128(points[label]))
	}
	return sent{p, name, labels}
}

// echo returns an echo of a size, at a random delay and phase.
func echo(r *rand.Rand, size float64) synth.Echo {
	return synth.Echo{Delay: between(r, 0.5, 2.2), Gain: cmplx.Rect(size, 2*math.Pi*r.Float64())}
}

// inTurn gives packets their starts, one after another with a gap in samples, and returns a capture of them in noise.
func inTurn(r *rand.Rand, packets []sent, gap float64) []complex64 {
	at := 5000.0
	for i := range packets {
		packets[i].Start = at + gap*between(r, 1, 2)
		at = packets[i].End()
	}
	return capture(r, packets, int(at+gap)+5000)
}

// capture returns n samples of noise with some packets.
func capture(r *rand.Rand, packets []sent, n int) []complex64 {
	x := synth.Noise(r, n)
	for _, p := range packets {
		p.AddTo(x)
	}
	return x
}

func scan(t testing.TB, x []complex64) []burst.Burst {
	t.Helper()
	found, err := burst.Scan(vec.Floats(x), burst.Config{Complex: true})
	require.NoError(t, err)
	return found
}

// covers reports whether a burst is at the packet's time and frequency.
func (p sent) covers(b burst.Burst) bool {
	overlap := min(p.End(), float64(b.End)) - max(p.Start, float64(b.Start))
	return overlap > 0.3*(p.End()-p.Start) && math.Abs(b.Center-p.Center) < (1+p.Deviation)/p.SamplesPerSymbol
}

// errors returns how many of the packet's labels a burst has wrong or lacks, apart from two
// at each end. PSK and QAM may be turned, as nothing in them says which way is up.
func (p sent) errors(b burst.Burst) int {
	const edge, reach = 2, 40
	least, alphabet := len(p.labels), alphabets[p.name]
	if b.Name() != p.name {
		return least
	}
	turns := 1
	if p.Keying == synth.Pulses {
		turns = alphabet.Symmetry()
	}
	for turn := range turns {
		var turned []uint8
		for _, point := range alphabet.Points() {
			_, label := alphabet.Nearest(point * complex64(cmplx.Rect(1, 2*math.Pi*float64(turn)/float64(turns))))
			turned = append(turned, label)
		}
		for shift := -reach; shift <= reach; shift++ {
			wrong := 0
			for i := edge; i < len(p.labels)-edge && wrong < least; i++ {
				if at := i + shift; at < 0 || at >= len(b.Labels) || b.Labels[at] != turned[p.labels[i]] {
					wrong++
				}
			}
			least = min(least, wrong)
		}
	}
	return least
}

// A tally counts how bursts compare with the packets that were sent.
type tally struct {
	exact    int // packets with every label right
	flawed   int // locked, with under a fifth of the labels wrong
	unlocked int // rows
	false    int // locked rows that are neither
}

func compare(packets []sent, found []burst.Burst) (t tally) {
	for _, b := range found {
		share := 1.0
		for _, p := range packets {
			if b.Locked && p.covers(b) {
				share = min(share, float64(p.errors(b))/float64(len(p.labels)))
			}
		}
		switch {
		case !b.Locked:
			t.unlocked++
		case share == 0:
			t.exact++
		case share < 0.2:
			t.flawed++
		default:
			t.false++
		}
	}
	return t
}
