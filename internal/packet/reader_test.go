package packet_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/packet"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

var steadyClock = make([]float64, packet.WindowBlocks)

// windowOf returns a window that is full of a link.
func windowOf[T vec.Sample](l synth.Link) []T {
	l.SamplesPerSymbol = 2
	_, x := synth.MakeLink[T](l, packet.WindowLen+10)
	return x[:2*packet.WindowLen]
}

func read[T vec.Sample](window []T) []packet.Burst {
	return packet.NewReader[T]().Read(window, steadyClock, 0, packet.WindowLen)
}

func only[T vec.Sample](t *testing.T, window []T) packet.Burst {
	t.Helper()
	bursts := read(window)
	require.Len(t, bursts, 1)
	return bursts[0]
}

func TestItNamesTheAlphabetAndMeasuresTheClockAndTheCarrier(t *testing.T) {
	for want, source := range map[constellation.Alphabet]synth.Source{
		constellation.BPSK: synth.PAM(2), constellation.QPSK: synth.QAM(4), constellation.PSK8: synth.PSK(8), constellation.QAM16: synth.QAM(16),
	} {
		b := only(t, windowOf[complex64](synth.Link{Source: source, PPM: 3000, Carrier: -0.03, SNR: 24}))
		assert.Equal(t, want, b.Alphabet)
		assert.True(t, b.Locked, want)
		assert.InDelta(t, 3000e-6, b.RateError, 500e-6, want)
		assert.InDelta(t, -0.03, b.Frequency, 0.001, want)
	}
	for levels, want := range map[int]constellation.Alphabet{2: constellation.PAM2, 4: constellation.PAM4} {
		b := only(t, windowOf[float32](synth.Link{Source: synth.PAM(levels), PPM: -4000, SNR: 24}))
		assert.Equal(t, want, b.Alphabet)
		assert.True(t, b.Locked, want)
	}
}

func TestTheNumberOfTapsFollowsTheEvidence(t *testing.T) {
	noisy := only(t, windowOf[float32](synth.Link{Source: synth.PAM(2), SNR: 8}))
	assert.LessOrEqual(t, noisy.Taps, 3)

	echoed := only(t, windowOf[float32](synth.Link{Source: synth.PAM(2), Echoes: []complex128{1, 0, 0.3}, SNR: 30}))
	assert.GreaterOrEqual(t, echoed.Taps, 7)
	assert.Greater(t, echoed.Opening, 10.0, "with no taps it is 3.3")
}

func TestACarrierThatSweepsIsFollowed(t *testing.T) {
	x := windowOf[complex64](synth.Link{Source: synth.QAM(4), SNR: 15})
	for i := range x {
		at := float64(i-len(x)/2) / 2
		x[i] *= complex64(cmplx.Rect(1, math.Pi*2e-5*at*at))
	}
	assert.Greater(t, only(t, x).Opening, 5.0)
}

func TestWhatIsNotDataAtThatRateDoesNotLock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var held float64
	for name, at := range map[string]func(i int) float64{
		"noise":       func(int) float64 { return r.NormFloat64() },
		"silence":     func(int) float64 { return 0 },
		"a constant":  func(int) float64 { return 1e30 },
		"a tone":      func(i int) float64 { return math.Sin(0.7 * float64(i)) },
		"a preamble":  func(i int) float64 { return math.Sin(math.Pi / 2 * float64(i)) },
		"a square":    func(i int) float64 { return float64(i / 14 % 2) },
		"a rare edge": func(i int) float64 { return float64(i / 90 % 2) },
		"half the rate": func(i int) float64 {
			if i%4 == 0 {
				held = float64(r.IntN(2))
			}
			return held
		},
	} {
		for range 20 {
			x := make([]float32, 2*packet.WindowLen)
			for i := range x {
				x[i] = float32(at(i))
			}
			for _, b := range read(x) {
				assert.False(t, b.Locked, name)
			}
		}
	}
}

func TestAnEchoIsNotTakenForMoreLevels(t *testing.T) {
	for _, b := range read(windowOf[float32](synth.Link{Source: synth.PAM(2), Echoes: []complex128{1, 0, 0.5}, SNR: 30})) {
		assert.False(t, b.Locked && b.Alphabet != constellation.PAM2)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, l := range map[string]synth.Link{"noise": {Source: synth.Gaussian}, "2-PAM": {Source: synth.PAM(2), SNR: 15}} {
		b.Run(name, func(b *testing.B) { benchmarkRead(b, windowOf[float32](l)) })
	}
	for name, l := range map[string]synth.Link{"I/Q noise": {Source: synth.Gaussian}, "QPSK": {Source: synth.QAM(4), SNR: 15}, "64-QAM": {Source: synth.QAM(64), SNR: 30}} {
		b.Run(name, func(b *testing.B) { benchmarkRead(b, windowOf[complex64](l)) })
	}
}

func benchmarkRead[T vec.Sample](b *testing.B, window []T) {
	r := packet.NewReader[T]()
	for b.Loop() {
		r.Read(window, steadyClock, 0, packet.WindowLen)
	}
}
