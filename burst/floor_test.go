package burst_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// somePackets returns two packets of each modulation, a number of dB above what they need.
func somePackets(r *rand.Rand, snr float64) (packets []sent) {
	for range 2 {
		for _, name := range modulations {
			packets = append(packets, send(r, name, randomLabels(r, name, 150), between(r, 20, 40), between(r, -0.3, 0.3), cleanSNR[name]+snr))
		}
	}
	return packets
}

// addTone adds a carrier from one sample up to another.
func addTone(x []complex64, from, to int, amplitude, frequency float64) {
	for n := from; n < to; n++ {
		x[n] += complex64(cmplx.Rect(amplitude, 2*math.Pi*frequency*float64(n)))
	}
}

func TestTheFloorMayBeUnevenOrMove(t *testing.T) {
	check.Long(t)
	for name, change := range map[string]func(x []complex64){
		"slope of 20 dB": func(x []complex64) {
			for n := len(x) - 1; n > 0; n-- {
				x[n] += 0.82i * x[n-1]
			}
		},
		"slow swing of 20 dB": func(x []complex64) {
			for n := range x {
				x[n] *= complex(float32(math.Pow(10, 0.5*math.Sin(float64(n)/80_000))), 0)
			}
		},
		"step up":      func(x []complex64) { vec.Scale(x[:70_500], 0.1) },
		"DC offset":    func(x []complex64) { vec.Normalize(x, x, 300-200i, 1) },
		"carrier":      func(x []complex64) { addTone(x, 0, len(x), 30, 0.41) },
		"late carrier": func(x []complex64) { addTone(x, 100_000, len(x), 10, -0.41) },
		"tiny":         func(x []complex64) { vec.Scale(x, 1e-25) },
		"huge":         func(x []complex64) { vec.Scale(x, 1e30) },
		"late start":   func(x []complex64) { clear(x[:20_000]) },
		"NaN":          func(x []complex64) { x[3], x[9000] = complex64(cmplx.NaN()), complex64(cmplx.Inf()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRand(10)
			packets := somePackets(r, 9)
			x := inTurn(r, packets, 20_000)
			change(x)
			assert.Equal(t, tally{exact: len(packets)}, compare(packets, scan(t, x)))
		})
	}
}

func TestASteadyCarrierInsideABurstsBandDoesNotHideIt(t *testing.T) {
	check.Long(t)
	const frequency = 0.103
	for name, c := range map[string]struct {
		from, to int     // the samples in which the carrier is on
		drift    float64 // of its frequency, in cycles a sample for each million samples
	}{
		"throughout": {0, math.MaxInt, 0},
		"drifting":   {0, math.MaxInt, 1e-5},
		"late":       {100_000, math.MaxInt, 0},
		"gone":       {0, 300_000, 0},
	} {
		r := newRand(11)
		var packets []sent
		for i, name := range modulations {
			packets = append(packets, send(r, name, randomLabels(r, name, 150), between(r, 20, 40), 0.1, cleanSNR[name]+9))
			packets[i].Start = 540_000 + 15_000*float64(i)
		}
		x := capture(r, packets, 660_000)
		for n := c.from; n < min(c.to, len(x)); n++ {
			x[n] += complex64(cmplx.Rect(10, 2*math.Pi*float64(n)*(frequency+c.drift*float64(n)/2e6)))
		}
		found, err := burst.Scan(vec.Floats(x), burst.Config{Complex: true, MaxLen: burst.MinMaxLen})
		require.NoError(t, err)
		assert.Equal(t, tally{exact: len(packets)}, compare(packets, found), name)
	}
}

func TestSilenceNoiseCarriersAndClicksGiveNoRow(t *testing.T) {
	check.Long(t)
	assert.Empty(t, scan(t, nil))
	assert.Empty(t, scan(t, make([]complex64, 10)))
	assert.Empty(t, scan(t, make([]complex64, 100_000)))

	x := synth.Noise(newRand(12), 1_500_000)
	addTone(x, 0, len(x), 5, 0.2)
	addTone(x, 100_000, len(x), 20, -0.3) // which outlasts the history
	addTone(x, 300_000, 320_000, 10, 0.05)
	for n := 50_000; n < len(x); n += 90_001 {
		x[n] += 500
	}
	assert.Empty(t, scan(t, x))
}

func TestWhatCarriesNoSymbolsDoesNotLock(t *testing.T) {
	check.Long(t)
	const each, room, kinds = 5, 12_000, int(synth.Interferences)
	r := newRand(13)
	x := synth.Noise(r, (each*kinds+1)*room)
	for i := range each * kinds {
		synth.Interference(i%kinds).AddTo(r, x[(i+1)*room:][:int(between(r, 500, 6000))])
	}
	found := scan(t, x)
	assert.Greater(t, len(found), each*kinds/3, "they are listed")
	for _, b := range found {
		assert.False(t, b.Locked, "kind %d as %s", (int(b.Start+100)/room-1)%kinds, b.Name())
		assert.Empty(t, b.Labels)
	}
}

func TestASignalThatOutlastsTheHistoryIsReportedOnce(t *testing.T) {
	check.Long(t)
	for _, start := range []float64{-100, 90_000} {
		r := newRand(14)
		long := send(r, "QPSK", randomLabels(r, "QPSK", 20_000), 25, 0.2, 20)
		long.Start = start
		packets := []sent{send(r, "2-FSK", randomLabels(r, "2-FSK", 100), 30, -0.2, 25), send(r, "BPSK", randomLabels(r, "BPSK", 100), 30, -0.1, 25)}
		packets[0].Start, packets[1].Start = 150_000, 400_000
		x := capture(r, append(packets, long), 450_000)

		found, err := burst.Scan(vec.Floats(x), burst.Config{Complex: true, MaxLen: burst.MinMaxLen})
		require.NoError(t, err)
		require.Equal(t, tally{exact: 2, unlocked: 1}, compare(packets, found))
		for _, b := range found {
			if !b.Locked {
				assert.True(t, b.TooLong)
				assert.Equal(t, frontend.Linear, b.Kind)
				assert.InDelta(t, 0.2, b.Center, 1e-3)
				assert.InEpsilon(t, 1.0/25, b.SymbolRate, 1e-3)
				assert.InDelta(t, start, b.Start, 200)
			}
		}
	}
}
