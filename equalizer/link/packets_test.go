package link_test

import (
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// A sentPacket is a burst's symbols, and the symbol of the capture at which it starts.
type sentPacket[T link.Sample] struct {
	symbols []T
	at      int
}

// packets returns bursts of some lengths, with louder noise between them. Each has its
// own clock and level, and its own offset or carrier.
func packets[T link.Sample](l synth.Link, lengths ...int) (sent []sentPacket[T], x []T) {
	r := rand.New(rand.NewPCG(l.Seed, 9))
	gap := func() {
		noise := make([]T, int(l.SamplesPerSymbol*float64(100+r.IntN(500))))
		drown(noise, 4)
		x = append(x, noise...)
	}
	for _, n := range lengths {
		gap()
		l.Seed, l.PPM = r.Uint64(), 4000*r.Float64()-2000
		gain, offset := complex(0.3+r.Float64(), 0), complex(r.Float64()-0.5, 0)
		if vec.Width[T]() == 2 {
			l.Carrier, gain, offset = 0.06*r.Float64()-0.03, gain*cmplx.Rect(1, 2*math.Pi*r.Float64()), 0
		}
		symbols, burst := synth.MakeLink[T](l, n)
		sent = append(sent, sentPacket[T]{symbols, int(float64(len(x)) / l.SamplesPerSymbol)})
		for _, v := range burst {
			x = append(x, vec.From[T](vec.Complex(v)*gain+offset))
		}
	}
	gap()
	return sent, x
}

// streamed returns all that a stream gives, with the input cut into calls of a length.
func streamed[T link.Sample](t *testing.T, x []T, c link.Config, cut int) ([]T, link.Status) {
	t.Helper()
	e := mustNew[T](t, c)
	var y []T
	for part := range slices.Chunk(x, cut) {
		y = append(y, process(e, part)...)
	}
	last := make([]T, 2*link.LookAhead+2*equalizer.DefaultTaps+8)
	return append(y, last[:e.Flush(last)]...), e.Status()
}

func played[T link.Sample](t *testing.T, x []T, c link.Config) ([]T, link.Status) {
	t.Helper()
	var err error
	c.Filter, _, err = link.Fit[T](t.Context(), equalizer.InMemory(x), c)
	require.NoError(t, err)
	p, err := link.NewPlayer[T](equalizer.InMemory(x), c)
	require.NoError(t, err)
	y := make([]T, len(x))
	n, err := p.Read(y)
	require.ErrorIs(t, err, io.EOF)
	return y[:n], p.Status()
}

// wholePackets counts those that are in y, near their own time, with no symbol off by
// a distance. The noise beside a burst spills into the two symbols at each end.
func wholePackets[T link.Sample](sent []sentPacket[T], y []T, distance float64) (whole int) {
	for _, p := range sent {
		want, found := p.symbols[2:len(p.symbols)-2], false
		for at := max(p.at-10, 0); at < p.at+30 && at+len(want) <= len(y); at++ {
			for _, turn := range []complex128{1, 1i, -1, -1i} {
				i := 0
				for i < len(want) && cmplx.Abs(vec.Complex(y[at+i])*turn-vec.Complex(want[i])) < distance {
					i++
				}
				found = found || i == len(want)
			}
		}
		if found {
			whole++
		}
	}
	return whole
}

func testPackets[T link.Sample](t *testing.T, l synth.Link, distance float64) {
	t.Helper()
	sent, x := packets[T](l, 100, 128, 300, 100, 700, 150, 3000, 100, 200, 110)
	c := link.Config{SamplesPerSymbol: l.SamplesPerSymbol, Carrier: vec.Width[T]() == 2, Packets: true}

	y, s := streamed(t, x, c, len(x))
	assert.Equal(t, len(sent), wholePackets(sent, y, distance), "stream")
	assert.InDelta(t, 4900, s.LockedOutputs, 500)
	assert.EqualValues(t, len(y), s.Outputs)
	assert.False(t, s.Locked(), "it ends in noise")
	cut, _ := streamed(t, x, c, 1)
	assert.Equal(t, y, cut)

	y, s = played(t, x, c)
	assert.Equal(t, len(sent), wholePackets(sent, y, distance), "offline")
	assert.True(t, s.Locked())

	c.Packets = false
	y, _ = streamed(t, x, c, len(x))
	assert.Less(t, wholePackets(sent, y, distance), len(sent)/2, "with the loops alone")
}

func TestPacketsCountFromTheirFirstSymbol(t *testing.T) {
	t.Run("2-PAM", func(t *testing.T) {
		testPackets[float32](t, synth.Link{Source: synth.PAM(2), Echoes: []complex128{1, 0.3}, SamplesPerSymbol: 5, SNR: 14}, 1)
	})
	t.Run("QPSK", func(t *testing.T) {
		testPackets[complex64](t, synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 4, SNR: 16}, 0.7)
	})
}

func TestMostPacketsOfFourLevelsAreWhole(t *testing.T) {
	sent, x := packets[float32](synth.Link{Source: synth.PAM(4), SamplesPerSymbol: 5, SNR: 26}, 200, 260, 300, 250, 200, 400, 220, 200)
	y, _ := streamed(t, x, link.Config{SamplesPerSymbol: 5, Packets: true}, len(x))
	assert.GreaterOrEqual(t, wholePackets(sent, y, 0.44), len(sent)-1, "the ends of such a burst are sometimes missed")
}

func TestAFilterThatMakesThreeLevelsOfTwoIsPassedOver(t *testing.T) {
	sent, x := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: 4, SNR: 30}, 3000)
	c := link.Config{SamplesPerSymbol: 4, Packets: true}
	var err error
	c.Filter, _, err = link.Fit[float32](t.Context(), equalizer.InMemory(x), c)
	require.NoError(t, err)
	taps := c.Filter.Paths[0].Taps
	for k := len(taps) - 1; k >= 2; k-- { // Each symbol is added to the one before.
		taps[k] += taps[k-2]
	}
	p, err := link.NewPlayer[float32](equalizer.InMemory(x), c)
	require.NoError(t, err)
	y := make([]float32, 3000)
	n, _ := p.Read(y)
	assert.Equal(t, 1, wholePackets([]sentPacket[float32]{{sent[:2900], 0}}, y[:n], 0.5))
}

func TestTheEqualizerTakesOverWithoutASlip(t *testing.T) {
	for seed := range uint64(4) {
		l := synth.Link{Source: synth.QAM(4), Echoes: []complex128{1, 0, 0, 0, 0, 0, 0, 0, 0.25i}, SamplesPerSymbol: 4, PPM: 3000, Carrier: 0.02, SNR: 25, Seed: seed}
		sent, x := synth.MakeLink[complex64](l, 8000)
		y, s := streamed(t, x, link.Config{SamplesPerSymbol: 4, Carrier: true, Packets: true}, 1000)
		assert.Equal(t, 1, wholePackets([]sentPacket[complex64]{{sent, 0}}, y, 0.7), seed)
		recovers(t, sent, y, 6000, 7900, -24)
		assert.Less(t, s.PacketOutputs, int64(3000))
		assert.Zero(t, s.Realignments)
	}
}

func TestReadingPacketsDoesNotAllocate(t *testing.T) {
	_, x := packets[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 4, SNR: 16}, 100, 3000, 200)
	e, y := mustNew[complex64](t, link.Config{SamplesPerSymbol: 4, Carrier: true, Packets: true}), make([]complex64, len(x))
	assert.Zero(t, check.Allocations(func() {
		e.Process(y, x)
		e.Status()
		e.Flush(y)
	}))
}
