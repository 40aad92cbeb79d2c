package link_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func TestFaultsCauseNoSlip(t *testing.T) {
	t.Run("real", func(t *testing.T) { testFaults[float32](t, wire) })
	t.Run("iq with carrier", func(t *testing.T) { testFaults[complex64](t, radio) })
}

func testFaults[T link.Sample](t *testing.T, l synth.Link) {
	every := func(value float64) func([]T) {
		return func(x []T) {
			for i := 0; i < len(x); i += 997 {
				x[i] = vec.From[T](complex(value, 0))
			}
		}
	}
	sent, clean := synth.MakeLink[T](l, 50_000)
	for _, fault := range sample([]struct {
		name  string
		apply func([]T)
	}{
		{"louder noise", func(x []T) { drown(x, 4) }},
		{"NaN", every(math.NaN())},
		{"an idle line", func(x []T) { drown(x, 0.03) }},
		{"silence", func(x []T) { clear(x) }},
		{"spikes", every(50)},
		{"the largest floats", every(-math.MaxFloat32)},
		{"infinities", every(math.Inf(1))},
		{"a gain step", func(x []T) { vec.Scale(x, 0.1) }},
	}, 2) {
		t.Run(fault.name, func(t *testing.T) {
			x := slices.Clone(clean)
			fault.apply(span(x, l, 20_000, 40_000))
			y := process(mustNew[T](t, configFor(l)), x)
			before, after := recovers(t, sent, y, 15_000, 19_900, -28), recovers(t, sent, y, 44_000, 49_900, -27)
			assert.Equal(t, before.Delay, after.Delay)
			if l.Carrier == 0 { // a carrier may come back a quarter turn round
				assert.Less(t, cmplx.Abs(after.Gain-before.Gain), 0.1)
			}
		})
	}
}

func TestAnyScaleAndOffset(t *testing.T) {
	sent, clean := synth.MakeLink[float32](wire, 15_000)
	for _, c := range []struct{ gain, offset float32 }{{1e-30, 0}, {1e30, 0}, {20, 100}, {1e-3, -2000}} {
		x := make([]float32, len(clean))
		vec.Normalize(x, clean, -c.offset, c.gain)
		recovers(t, sent, process(mustNew[float32](t, configFor(wire)), x), 10_000, 14_900, -28)
	}
}

func TestLostSamplesAreFollowedByANewLock(t *testing.T) {
	sent, x := synth.MakeLink[float32](wire, 30_000)
	e := mustNew[float32](t, configFor(wire))
	y := process(e, slices.Delete(x, 50_000, 50_006)) // 2.4 symbols
	recovers(t, sent, y, 22_000, 29_900, -27)
	assert.Positive(t, e.Status().Realignments)
}

func TestNothingLocksWithoutASignal(t *testing.T) {
	skipIfShort(t)
	noise := make([]complex64, 100_000)
	drown(noise, 1)
	wrongRate := radio
	wrongRate.SamplesPerSymbol = 3
	_, other := synth.MakeLink[complex64](wrongRate, 30_000)
	for name, x := range map[string][]complex64{"noise": noise, "constant": slices.Repeat([]complex64{0.3 + 0.1i}, 30_000), "another rate": other} {
		e := mustNew[complex64](t, link.Config{SamplesPerSymbol: 2.3, Carrier: true})
		y := process(e, x)
		s := e.Status()
		assert.False(t, s.Locked() || s.ClockLocked, "%s: %+v", name, s)
		assert.Zero(t, s.SamplesPerSymbol, name)
		assert.InDelta(t, float64(len(x))/2.3, len(y), 5, name)
		assert.Equal(t, name == "constant", s.State == equalizer.Silent, name)
		assert.False(t, name != "another rate" && s.CarrierLocked, name)
	}
}

func TestAHugeSymbolDoesNotUpsetTheCarrier(t *testing.T) {
	sent, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: synth.Channel{B: []complex128{1}}, SNR: 30}, 3000)
	x[1000] = complex(1e30, 1e30)
	filter := &equalizer.Filter{Paths: []equalizer.Path{{Taps: []complex64{1e10, 0}}}, Levels: []equalizer.Level{{Gain: 1e-10}}, Complex: true, Decimation: 1}
	e := mustNew[complex64](t, link.Config{Carrier: true, Filter: filter})
	e.Freeze()
	recovers(t, sent, process(e, x), 1100, 2900, -28)
}

func TestAnyBitsGiveFiniteSymbols(t *testing.T) {
	_, clean := synth.MakeLink[complex64](radio, 2000)
	filter := mustNew[complex64](t, configFor(radio)).Filter()
	filter.Paths[0].Taps[0] = 1e14 // so that the loops see outputs whose squares overflow
	check.Property(t, func(r *rapid.T) {
		x, bad := slices.Clone(clean), 0
		values := vec.Floats(x)
		for range rapid.IntRange(1, 6).Draw(r, "runs") {
			run := values[rapid.IntRange(0, len(values)-1).Draw(r, "at"):]
			pattern := rapid.SliceOfN(rapid.Uint32(), 1, 9).Draw(r, "bits")
			top := rapid.SampledFrom([]uint32{0, 0x7e000000, 0x7f800000}).Draw(r, "exponent")
			for i := range run[:min(len(run), rapid.IntRange(1, 2000).Draw(r, "length"))] {
				run[i] = math.Float32frombits(pattern[i%len(pattern)] | top)
			}
		}
		for _, v := range x {
			if z := complex128(v); cmplx.IsNaN(z) || cmplx.IsInf(z) {
				bad++
			}
		}
		c := configFor(radio)
		e := mustNew[complex64](t, c)
		streamed := process(e, x)
		c.Filter = filter
		played, status := replay(t, x, c)
		for _, v := range vec.Floats(append(streamed, played...)) {
			if !(math.Abs(float64(v)) <= math.MaxFloat32) {
				r.Fatalf("an output is %v", v)
			}
		}
		require.EqualValues(r, bad, e.Status().NonFinite)
		require.EqualValues(r, bad, status.NonFinite)
	})
}

func TestTheCutDoesNotMatter(t *testing.T) {
	for _, sps := range []float64{2, 7.3} {
		l := radio
		l.SamplesPerSymbol = sps
		_, x := synth.MakeLink[complex64](l, 3000)
		x[0], x[4000] = complex(float32(math.NaN()), 0), complex(0, float32(math.Inf(1)))
		want := process(mustNew[complex64](t, configFor(l)), x)
		for _, size := range []int{1, 3, 129, 5000} {
			e := mustNew[complex64](t, configFor(l))
			var got []complex64
			for piece := range slices.Chunk(slices.Clone(x), size) {
				got = append(got, piece[:e.Process(piece, piece)]...)
			}
			require.Equal(t, want, got, "pieces of %d", size)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	skipIfShort(t)
	_, x := synth.MakeLink[complex64](radio, 30_000)
	drown(span(x, radio, 5000, 25_000), 1) // so that every search runs
	e, y := mustNew[complex64](t, configFor(radio)), make([]complex64, len(x))
	assert.Zero(t, check.Allocations(func() {
		e.Process(y, x)
		e.Status()
	}))

	p, err := link.NewPlayer[complex64](equalizer.InMemory(slices.Repeat(x, 6)), link.Config{Carrier: true, Filter: e.Filter()})
	require.NoError(t, err)
	assert.Zero(t, check.Allocations(func() {
		for range 3 {
			_, err = p.Read(y[:55_000])
		}
	}))
	assert.NoError(t, err)
}
