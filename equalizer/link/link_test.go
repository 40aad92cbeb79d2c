package link_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/synth"
)

func TestRecoversTheClock(t *testing.T) {
	for _, c := range sample([]struct {
		name string
		link synth.Link
		mark float64
	}{
		{"two samples", synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 2, PPM: 500, SNR: 30}, -29},
		{"an odd rate", synth.Link{Source: synth.PAM(4), Echoes: synth.Cable, SamplesPerSymbol: 4.41, PPM: -500, SNR: 30}, -29},
		{"many samples", synth.Link{Source: synth.PAM(2), Echoes: synth.Cable, SamplesPerSymbol: 40, PPM: 100, SNR: 10}, -20},
		{"a clock far off", synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 2, PPM: -5000, SNR: 30}, -29},
		{"little roll-off", synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, RollOff: 0.1, SamplesPerSymbol: 3, PPM: 500, SNR: 30}, -27},
		{"full roll-off", synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, RollOff: 1, SamplesPerSymbol: 2.2, PPM: 500, SNR: 30}, -28},
		{"much noise", synth.Link{Source: synth.PAM(2), Echoes: synth.Stub, SamplesPerSymbol: 2, PPM: 500, SNR: 10}, -10},
		{"little noise", synth.Link{Source: synth.PAM(8), Echoes: synth.Stub, SamplesPerSymbol: 2, PPM: 300, SNR: 45}, -40},
	}, 2) {
		t.Run(c.name, func(t *testing.T) {
			sent, x := synth.MakeLink[float32](c.link, 30_000)
			e := mustNew[float32](t, configFor(c.link))
			y := process(e, x)
			assert.InDelta(t, len(sent), len(y), 12)
			recovers(t, sent, y, 15_000, 29_900, c.mark)
			s := e.Status()
			assert.True(t, s.Locked() && s.ClockLocked, "%+v", s)
			assert.InDelta(t, c.link.PPM, 1e6*(c.link.SamplesPerSymbol/s.SamplesPerSymbol-1), 5)
		})
	}
}

// This echo puts a null on one edge of the band, so the line changes sign there
// and squaring the signal would cancel it.
func TestRecoversTheClockAcrossANull(t *testing.T) {
	l := synth.Link{Source: synth.QAM(4), Echoes: []complex128{1, -1i}, RollOff: 0.5, SamplesPerSymbol: 2, PPM: 500, SNR: 30}
	sent, x := synth.MakeLink[complex64](l, 30_000)
	recovers(t, sent, process(mustNew[complex64](t, configFor(l)), x), 15_000, 29_900, -25)
}

// MLT-3 through a lossy cable has so weak a line that the taps lock long before the clock.
func TestALateClockLeavesLockedTapsAtTheirPhase(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(8) {
		at := 0
		mlt3 := func(r *rand.Rand) complex128 { at += r.IntN(2); return []complex128{0, 1, 0, -1}[at%4] }
		l := synth.Link{Source: mlt3, Echoes: []complex128{0.3, 0.7, 1, 0.8, 0.6, 0.45, 0.3, 0.2}, SamplesPerSymbol: 4, SNR: 30, Seed: seed}
		sent, x := synth.MakeLink[float32](l, 20_000)
		recovers(t, sent, process(mustNew[float32](t, configFor(l)), x), 2500, 19_900, -20)
	}
}

// PCI Express and SATA sweep their clocks down by 5,000 ppm, 30,000 times a second.
func TestFollowsASpreadSpectrumClock(t *testing.T) {
	const period = 80_000 // symbols
	l := wire
	l.PPM, l.Ahead = -2500, func(t float64) float64 { return 2500e-6 * period / (2 * math.Pi) * math.Sin(2*math.Pi*t/period) }
	sent, x := synth.MakeLink[float32](l, period)
	recovers(t, sent, process(mustNew[float32](t, configFor(l)), x), 10_000, period-100, -27)
}

func TestRecoversTheCarrier(t *testing.T) {
	var cross []complex128
	for k := range 36 {
		if z := complex(float64(k%6*2-5), float64(k/6*2-5)); cmplx.Abs(z) < 7 {
			cross = append(cross, z)
		}
	}
	for i, c := range sample([]struct {
		name     string
		source   synth.Source
		symmetry int
	}{
		{"16-QAM", synth.QAM(16), 4}, {"BPSK", synth.PSK(2), 2}, {"QPSK", synth.QAM(4), 4}, {"8-PSK", synth.PSK(8), 8},
		{"64-QAM", synth.QAM(64), 4}, {"32-QAM", synth.Points(cross...), 4}, {"4-PAM", synth.PAM(4), 2},
	}, 2) {
		t.Run(c.name, func(t *testing.T) {
			l := radio
			l.Source, l.Carrier = c.source, 0.005*float64(1-i%2*2)
			sent, x := synth.MakeLink[complex64](l, 40_000)
			e := mustNew[complex64](t, configFor(l))
			m := recovers(t, sent, process(e, x), 25_000, 39_900, -29)
			assert.InDelta(t, 0, math.Remainder(cmplx.Phase(m.Gain), 2*math.Pi/float64(c.symmetry)), 0.01, "it is square to the axes")
			s := e.Status()
			assert.True(t, s.CarrierLocked)
			assert.Equal(t, c.symmetry, s.Symmetry)
			assert.InDelta(t, l.Carrier, s.CarrierOffset, 1e-5)
		})
	}
}

func TestRecoversTheCarrierAtOneSampleASymbol(t *testing.T) {
	sent, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}, 30_000)
	for n := range x { // an offset that drifts, as with Doppler
		x[n] *= complex64(cmplx.Rect(1, 2*math.Pi*float64(n)*(0.003-2e-8*float64(n))))
	}
	y := process(mustNew[complex64](t, link.Config{Carrier: true}), x)
	require.Len(t, y, len(x))
	recovers(t, sent, y, 15_000, 29_900, -27)
}

func TestBPSKInIQIsTwoClusters(t *testing.T) {
	l := synth.Link{Source: synth.PSK(2), Echoes: synth.Radio, SamplesPerSymbol: 2, PPM: 200, SNR: 30}
	sent, x := synth.MakeLink[complex64](l, 20_000)
	recovers(t, sent, process(mustNew[complex64](t, configFor(l)), x), 10_000, 19_900, -29)
}

// The stream repeats, which it can since its length is whole in both clocks.
func TestTenMillionSymbolsDoNotSlip(t *testing.T) {
	const period, edge = 50_010, 5001 // symbols; at 200 ppm, 10,000 samples hold 5,001
	l := synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 2, PPM: 200, SNR: 30}
	sent, _ := synth.MakeLink[float32](l, period)
	k := 0
	l.Source = func(*rand.Rand) complex128 { k++; return complex(float64(sent[(k-1+period-edge)%period]), 0) }
	_, x := synth.MakeLink[float32](l, period+2*edge)
	x = x[10_000:110_000]

	e, repeats := mustNew[float32](t, configFor(l)), 200
	if testing.Short() {
		repeats = 6
	}
	y, outputs := make([]float32, len(x)), 0
	var first synth.Match
	var taps *equalizer.Filter
	for i := range repeats {
		n := e.Process(y, x)
		if i > 0 {
			m := recovers(t, sent, y, 20_000, 24_000, -29)
			m.Delay += outputs - i*period
			if i == 1 {
				first, taps = m, e.Filter()
			}
			require.Equal(t, first.Delay, m.Delay, "repeat %d", i)
			require.InDelta(t, real(first.Gain), real(m.Gain), 0.03)
		}
		outputs += n
	}
	assert.Zero(t, e.Status().Realignments)
	assert.Equal(t, taps.Delay, e.Filter().Delay)
	assert.InEpsilon(t, energy(taps), energy(e.Filter()), 0.5, "the taps do not wander where there is no signal to hold them")
}

func energy(f *equalizer.Filter) (sum float64) {
	for _, tap := range f.Paths[0].Taps {
		sum += f.Levels[0].Gain * f.Levels[0].Gain * float64(real(tap)*real(tap))
	}
	return sum
}

// The second capture has another sample rate, clock phase and carrier.
func TestAFrozenFilterSuitsAnotherCapture(t *testing.T) {
	_, x := synth.MakeLink[complex64](radio, 30_000)
	e := mustNew[complex64](t, configFor(radio))
	process(e, x)
	var file bytes.Buffer
	require.NoError(t, e.Filter().Save(&file))
	saved, err := equalizer.LoadFilter(&file)
	require.NoError(t, err)

	for seed := range uint64(4) {
		l := radio
		l.SamplesPerSymbol, l.PPM, l.Carrier, l.Seed = 3.3, 300, 0.002, seed+1
		sent, x := synth.MakeLink[complex64](l, 5000)
		e = mustNew[complex64](t, link.Config{SamplesPerSymbol: 3.3, Carrier: true, Filter: saved})
		e.Freeze()
		recovers(t, sent, process(e, x), 1200, 4900, -27)
		assert.Equal(t, saved.Paths, e.Filter().Paths)
		assert.Equal(t, saved.Timing, e.Filter().Timing)
	}
}

func TestFreezeHoldsTheTapsAndResumeFreesThem(t *testing.T) {
	sent, x := synth.MakeLink[float32](wire, 40_000)
	e := mustNew[float32](t, configFor(wire))
	y := process(e, x[:40_000])
	e.Freeze()
	frozen := e.Filter()
	y = append(y, process(e, x[40_000:80_000])...)
	assert.Equal(t, frozen, e.Filter())
	recovers(t, sent, y, 16_000, 31_000, -28) // in which the clock gains 7 symbols
	e.Resume()
	process(e, x[80_000:])
	assert.NotEqual(t, frozen.Paths, e.Filter().Paths)
}

func TestFlushGivesTheLastSymbols(t *testing.T) {
	for _, sps := range []float64{2, 9.7} {
		l := radio
		l.SamplesPerSymbol, l.Echoes = sps, nil
		sent, x := synth.MakeLink[complex64](l, 10_000)
		e := mustNew[complex64](t, configFor(l))
		y, tail := process(e, x), make([]complex64, 2*equalizer.DefaultTaps+8)
		y = append(y, tail[:e.Flush(tail)]...)
		delay := recovers(t, sent, y, 9000, 9900, -25).Delay
		require.InDelta(t, len(sent)+delay, len(y), 2)
		recovers(t, sent, y, len(y)-30, len(y)-4, -22)
	}
}

func TestImpulsesMustBeAskedFor(t *testing.T) {
	_, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.05), Channel: synth.Mixed, SNR: 30}, 20_000)
	for source, locks := range map[equalizer.Source]bool{equalizer.DefaultSource: false, equalizer.Either: true} {
		e := mustNew[float32](t, link.Config{Source: source})
		process(e, x)
		assert.Equal(t, locks, e.Status().Locked())
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	plain := mustNew[float32](t, link.Config{}).Filter()
	damaged := mustNew[float32](t, link.Config{SamplesPerSymbol: 2}).Filter()
	damaged.Timing = slices.Repeat([]float64{math.NaN()}, 6)
	for words, configs := range map[string][]link.Config{
		"2 to 100000 samples a symbol": {{SamplesPerSymbol: 1.99}, {SamplesPerSymbol: -4}, {SamplesPerSymbol: math.NaN()}, {SamplesPerSymbol: 1e9}},
		"needs I/Q":                    {{Carrier: true}},
		"not fitted with clock":        {{SamplesPerSymbol: 4, Filter: plain}},
		"timing is damaged":            {{Filter: damaged}},
		"taps":                         {{SamplesPerSymbol: 4, Taps: -1}},
	} {
		for _, c := range configs {
			_, err := link.New[float32](c)
			assert.ErrorContains(t, err, words)
		}
	}
}

func BenchmarkProcess(b *testing.B) {
	b.Run("real", func(b *testing.B) { benchmark[float32](b, wire) })
	b.Run("iq with carrier", func(b *testing.B) { benchmark[complex64](b, radio) })
}

func benchmark[T link.Sample](b *testing.B, l synth.Link) {
	const symbols = 1_000_000
	_, x := synth.MakeLink[T](l, symbols)
	y := make([]T, len(x))
	for b.Loop() {
		mustNew[T](b, configFor(l)).Process(y, x)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/symbols, "ns/symbol")
}

func TestASymbolComesOutWithinTheDelay(t *testing.T) {
	const sps, delay = 4, 40
	l := synth.Link{Source: synth.PAM(2), SamplesPerSymbol: sps, Echoes: []complex128{1, 0.4}, SNR: 30}
	sent, x := synth.MakeLink[float32](l, 6000)
	y := process(mustNew[float32](t, link.Config{SamplesPerSymbol: sps, Delay: new(delay), Packets: true}), x)
	m := synth.Score(sent, y, 4000, 5800, 100)
	assert.Less(t, m.Residual, -20.0)
	assert.LessOrEqual(t, sps*(len(x)/sps-(len(y)-m.Delay)), delay, "the inputs since the last symbol that is out")
}
