package trellis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
)

// Each mark is about the bit error rate of a detector that is told everything, in 1 dB more noise.
func TestBlindBitsAreNearlyThoseOfAToldDetector(t *testing.T) {
	check.Long(t)
	compressed := func(v float64) float64 { return math.Tanh(0.8 * v) }
	clipped := func(v float64) float64 { return max(-1.25, min(v, 1.25)) }
	uneven := func(v float64) float64 { return v - 0.2*v*v }
	for name, c := range map[string]struct {
		link
		mark float64
	}{
		"noise alone":   {link{alphabet: constellation.PAM2, taps: []complex128{1}, snr: 4}, 7.9e-2},
		"Proakis's B":   {link{alphabet: constellation.PAM2, taps: proakisB, snr: 10}, 2.4e-2},
		"Proakis's C":   {link{alphabet: constellation.PAM2, taps: proakisC, snr: 14}, 1.3e-2},
		"a null in I/Q": {nullIQ, 1.7e-3},
		"compressed":    {link{alphabet: constellation.PAM4, taps: []complex128{1, 0.45, 0.15}, snr: 20, bend: compressed}, 2.5e-3},
		"clipped":       {link{alphabet: constellation.PAM4, taps: []complex128{1, 0.6, -0.25}, snr: 19, bend: clipped}, 8.6e-3},
		"uneven levels": {link{alphabet: constellation.PAM4, taps: []complex128{1}, snr: 18, bend: uneven}, 7e-3},
	} {
		t.Run(name, func(t *testing.T) {
			sent, x := c.make(2, 40_000)
			result := search(x, c.iq(), constellation.None)
			require.True(t, result.Source)
			require.Equal(t, c.alphabet, result.Alphabet)
			blocks := detect(&result.Reading, x, c.iq())
			aligned, errors := align(sent, blocks, c.alphabet)
			assert.Less(t, errors, c.mark)

			// Soft bits can be taken at their word if they foretell their own surprise.
			var estimate, surprise, foretold float64
			width := c.alphabet.Bits()
			for i, b := range blocks {
				estimate += b.BitErrors / float64(len(blocks))
				for n, odds := range b.Soft {
					zero := 1 / (1 + math.Exp(-float64(odds)))
					chances := [2]float64{zero, 1 - zero}
					surprise -= math.Log(chances[aligned[i*BlockLen+n/width]>>(width-1-n%width)&1])
					foretold -= zero*math.Log(zero) + (1-zero)*math.Log(1-zero)
				}
			}
			assert.InDelta(t, 0, math.Log2(estimate/errors), 1)
			assert.InDelta(t, 0, math.Log2(surprise/foretold), 1)
		})
	}
}

func TestCleanedSymbolsReachTheMatchedFilterBound(t *testing.T) {
	sent, x := link{alphabet: constellation.PAM2, taps: proakisB, snr: 20}.make(1, 10_000)
	blocks := detect(&search(x, false, constellation.None).Reading, x, false)
	aligned, _ := align(sent, blocks, constellation.PAM2)
	var power float64
	for n, label := range aligned {
		power += float64(dsp.Power(blocks[n/BlockLen].Cleaned[n%BlockLen]-constellation.PAM2.Points()[label])) / float64(len(aligned))
	}
	assert.InDelta(t, -20, 10*math.Log10(power), 0.5)
}

func TestTheDetectorFollowsGainAndCarrier(t *testing.T) {
	sent, x := nullIQ.make(1, 40_000)
	for n := range x {
		t := float64(n)
		gain := 1 + 0.2*math.Sin(t/5000)
		if n >= 40*BlockLen+Lead {
			gain *= 1.5
		}
		x[n] *= complex64(dsp.Scaled(dsp.Phasor(0.003*t+2e-10*t*t), gain))
	}
	_, errors := align(sent, detect(&search(x, true, constellation.None).Reading, x, true), constellation.QPSK)
	assert.Less(t, errors, 2e-3)
}

func TestTheDetectorKnowsWhenItsSignalIsAway(t *testing.T) {
	l := link{alphabet: constellation.PAM2, taps: proakisB, snr: 12}
	_, x := l.make(1, 50*BlockLen)
	_, other := link{alphabet: constellation.PAM4, taps: []complex128{1, -0.6}, snr: 25}.make(1, len(x))
	r := rand.New(rand.NewPCG(1, 2))
	copy(x[10*BlockLen:], waveform(5*BlockLen, func(int) complex128 { return noise(r, false) }))
	clear(x[15*BlockLen : 20*BlockLen])
	copy(x[40*BlockLen:], other)
	for i, b := range detect(&search(x, false, constellation.None).Reading, x, false) {
		if i%10 == 9 || i%10 == 0 { // a block at an edge holds some of each
			continue
		}
		require.Equal(t, i < 10 || 20 < i && i < 40, b.Present, "block %d", i)
		if !b.Present {
			assert.Equal(t, make([]float32, BlockLen), b.Soft)
		}
	}
}

func TestTurningRelabelsTheSameSymbols(t *testing.T) {
	_, x := nullIQ.make(1, ExcerptLen)
	d, reading := NewDetector(NewLattice(true), false), &search(x, true, constellation.None).Reading
	d.Start(reading, 0)
	plain := *d.Detect(x)
	d.Start(reading, 0)
	d.Turn(1)
	for n, v := range d.Detect(x).Cleaned {
		require.Less(t, dsp.Power(v-1i*plain.Cleaned[n]), float32(1e-6))
	}
}

func BenchmarkDetect64Branches(b *testing.B) {
	const blocks = 64
	_, x := nullIQ.make(1, blocks*BlockLen+WindowLen)
	d := NewDetector(NewLattice(true), false)
	d.Start(&search(x, true, constellation.None).Reading, 0)
	for i := 0; b.Loop(); i++ {
		d.Detect(x[i%blocks*BlockLen:])
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*BlockLen), "ns/symbol")
}

func TestTheEdgeOfABurstDoesNotSpoilTheModel(t *testing.T) {
	_, x := link{alphabet: constellation.PAM4, taps: []complex128{0.3, 1, -0.4}, snr: 30}.make(1, 12_000)
	result, r := search(x[3000:], false, constellation.None), rand.New(rand.NewPCG(1, 2))
	for n := range 100 { // louder noise, before the burst
		x[n] = complex64(4 * noise(r, false))
	}
	for i, b := range detect(&result.Reading, x, false)[1:] {
		assert.True(t, b.Present && b.SymbolErrors < 1e-3, "block %d", i+1)
	}
}
