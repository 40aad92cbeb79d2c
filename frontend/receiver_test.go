package frontend_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func told(c frontend.Config, sps float64) frontend.Config {
	c.SamplesPerSymbol = sps
	return c
}

func TestOutputIsTheSignalFromItsFirstSample(t *testing.T) {
	for _, sps := range []float64{4, 10.4, 133.3} {
		clean := pulses(qpsk, sps, 1500)
		for _, c := range []frontend.Config{linear, told(linear, sps*1.003)} {
			out, status := receive(t, c, noisy(shifted(clean, -0.23), 0.003))
			assert.True(t, status.Found)
			assert.Len(t, out, 2*int(math.Ceil(float64(len(clean))/status.Ratio)))
			assert.InEpsilon(t, sps, status.SamplesPerSymbol*status.Ratio, 0.004)
			assert.Less(t, status.SamplesPerSymbol, 6.0)
			assert.Less(t, mismatch(out, clean, status.Ratio, 64), -40.0, "%g samples a symbol", sps)
		}
	}
}

func TestFewerThanTwoSamplesASymbolAreInterpolated(t *testing.T) {
	clean := pulses(qpsk, 3.2, 2000)
	var halved []complex64
	for pair := range slices.Chunk(clean, 2) {
		halved = append(halved, pair[0])
	}
	out, status := receive(t, frontend.Config{Complex: true, SamplesPerSymbol: 1.6}, vec.Floats(halved))
	assert.InDelta(t, 3.2, status.SamplesPerSymbol, 1e-9)
	assert.Less(t, mismatch(out[200:], clean[100:], 1, 1000), -45.0)
}

func TestANeighbourDoesNotAlias(t *testing.T) {
	clean := pulses(qpsk, 64, 1000)
	input := plus(shifted(clean, 0.1), 30, shifted(pulses(qpsk, 50, 1300), 0.1+1.0/16))
	out, status := receive(t, told(linear, 64), noisy(input, 0.01))
	require.InDelta(t, 16, status.Ratio, 0)
	assert.Less(t, mismatch(out[200:], clean[1600:], 16, 64), -30.0)
}

func TestAMirrorImageCloseByIsRemoved(t *testing.T) {
	clean := pulses(qpsk, 20, 2000)
	for _, center := range []float64{0.78 / 20, 0.5 - 0.78/20} {
		for _, sps := range []float64{0, 20} {
			out, status := receive(t, frontend.Config{Kind: frontend.Linear, SamplesPerSymbol: sps}, realPart(noisy(shifted(clean, center), 0.01)))
			assert.Less(t, mismatch(out[400:], clean[200*int(status.Ratio):], status.Ratio, 64), -35.0)
		}
	}
}

func TestFMGivesTheFrequencyInCyclesASymbol(t *testing.T) {
	skipIfShort(t)
	for _, sps := range []float64{8, 24} {
		clean := pulses(synth.PAM(4), sps, 1500)
		out, status := receive(t, frontend.Config{Complex: true, Kind: frontend.FM}, noisy(shifted(fsk(clean, 0.3/sps), 0.2), 0.01))
		// Each output is the mean frequency since the last.
		sent := make([]float32, len(out))
		for n := 1; n < len(out); n++ {
			for _, v := range clean[(n-1)*int(status.Ratio):][:int(status.Ratio)] {
				sent[n] += real(v) / float32(status.Ratio)
			}
		}
		match := synth.Score(sent, out, 100, len(out)-100, 0)
		assert.Less(t, match.Residual, -25.0)
		assert.InDelta(t, 0.3, math.Sqrt(vec.Dot(out[100:], out[100:])/vec.Dot(sent[100:], sent[100:])), 0.01)
	}
}

func TestMixerFollowsTheCarrier(t *testing.T) {
	skipIfShort(t)
	const sps, symbols = 8, 15_000
	for name, frequency := range map[string]func(symbol float64) float64{
		"Doppler":         func(at float64) float64 { return 1 - 3e-5*at },
		"a small step":    func(at float64) float64 { return 1 + 0.08*math.Floor(at/7600) },
		"a retuned radio": func(at float64) float64 { return 1 - 2.3*math.Floor(at/7600) },
	} {
		input := noisy(swept(pulses(bpsk, sps, symbols), func(n int) float64 { return frequency(float64(n)/sps) / sps }), 0.5)
		r, err := frontend.New(linear)
		require.NoError(t, err)
		from := 0
		for _, at := range []int{3000, 7500, symbols} {
			feed(nil, r, input[2*sps*from:2*sps*at])
			from = at
			assert.InDelta(t, frequency(float64(at)), r.Status().Frequency*sps, 0.03, "%s, at %d", name, at)
		}
	}
}

func TestAStillCarrierLeavesTheMixerStill(t *testing.T) {
	_, status := receive(t, linear, noisy(shifted(pulses(qpsk, 8, 10_000), 0.1), 0.5))
	assert.InDelta(t, status.Drift.Low, status.Drift.High, 0)

	c := linear
	c.Rest = 0.05
	_, status = receive(t, c, noisy(shifted(pulses(qpsk, 8, 3000), 0.04/8), 0.1))
	assert.True(t, status.Found)
	assert.Zero(t, status.Drift)
}

func TestASteadySignalIsNeverLost(t *testing.T) {
	for kind, x := range map[frontend.Kind][]complex64{
		frontend.Linear: pulses(synth.QAM(64), 8, 8000), frontend.OQPSK: offset(8000), frontend.FM: fsk(pulses(bpsk, 8, 8000), 0.04),
	} {
		r, err := frontend.New(frontend.Config{Complex: true, Kind: kind, SamplesPerSymbol: 8})
		require.NoError(t, err)
		for piece := range slices.Chunk(noisy(shifted(x, 0.1), 0.1), 512) {
			feed(nil, r, piece)
			require.Equal(t, r.Status().Found, r.Status().State == frontend.Following, kind)
		}
		assert.True(t, r.Status().Found, kind)
	}
}

func TestALateSignalIsKeptWhole(t *testing.T) {
	skipIfShort(t)
	const wait = frontend.SurveyLen + 50_000
	clean := slices.Concat(make([]complex64, wait), pulses(qpsk, 6, 8000))
	out, status := receive(t, linear, noisy(shifted(clean, 0.2), 0.03))
	require.True(t, status.Found)
	require.Positive(t, status.Skipped)
	require.LessOrEqual(t, status.Skipped, int64(wait))
	assert.Less(t, mismatch(out[2*int(float64(wait-status.Skipped)/status.Ratio):], clean[wait:], status.Ratio, 64), -28.0)
}

func TestNoiseIsNotFound(t *testing.T) {
	input := vec.Floats(noise(50_000, 1))
	out, status := receive(t, linear, input)
	assert.Empty(t, out)
	assert.False(t, status.Found)

	out, status = receive(t, told(linear, 4), input)
	assert.Len(t, out, len(input), "at a stated rate, later stages get their chance")
	assert.False(t, status.Found)
}

func TestAReceiversOwnFaultsAreTakenOffBeforeTheMixer(t *testing.T) {
	const image = 0.1 + 0.1i
	clean := pulses(qpsk, 4, 10_000)
	x := shifted(clean, 0.05)
	for i, v := range x {
		x[i] += image*complex64(cmplx.Conj(complex128(v))) + 0.3
		if i%5000 == 2500 {
			x[i] = 100
		}
	}
	c := linear
	c.Balance, c.Blank = true, true
	out, status := receive(t, c, noisy(x, 0.01))
	assert.InDelta(t, cmplx.Abs(image), status.Image, 0.02)
	assert.Less(t, mismatch(out[8000:], shifted(clean, 0.05-status.Frequency)[4000:], 1, 64), -28.0)
}

func TestAnOffsetThatComesAndGoesLeavesNoTone(t *testing.T) {
	clean := pulses(qpsk, 4, 20_000)
	for name, spoil := range map[string]func([]complex64){
		"a step":  func(x []complex64) { vec.Normalize(x, x, -30, 100) },
		"a spike": func(x []complex64) { x[0] = 1e9 },
	} {
		x := vec.Samples[complex64](noisy(shifted(clean, 0.05), 0.01))
		vec.Normalize(x, x, -0.3, 1)
		spoil(x[20_000:40_000])
		out, status := receive(t, linear, vec.Floats(x))
		assert.Less(t, mismatch(out[120_000:], shifted(clean, 0.05-status.Frequency)[60_000:], 1, 64), -28.0, name)
	}
}

func TestInputsAreTunedAlikeByAnyThatHasTheSignal(t *testing.T) {
	x := vec.Samples[complex64](noisy(shifted(pulses(qpsk, 12, 2000), 0.3), 0.1))
	var frames []complex64
	for i, dead := range noise(len(x), 5) {
		frames = append(frames, dead, x[i], 2i*x[i])
	}
	c := linear
	c.Inputs = 3
	out, _ := receive(t, c, vec.Floats(frames))
	alone, _ := receive(t, linear, vec.Floats(x))
	require.Len(t, out, 3*len(alone))
	for n, want := range vec.Samples[complex64](alone) {
		frame := vec.Samples[complex64](out)[3*n:]
		require.Less(t, cmplx.Abs(complex128(frame[1]-want))+cmplx.Abs(complex128(frame[2]-2i*want)), 1e-3, n)
	}
}

// twoBursts has everything happen: a search, a drift, a loss and a second search.
func twoBursts(burst []complex64) []float32 {
	drifting := swept(burst, func(n int) float64 { return 0.1 + 1.5e-8*float64(n) })
	return noisy(slices.Concat(make([]complex64, 5000), drifting, make([]complex64, 12_000), shifted(burst, 0.3)), 0.1)
}

// eachKind calls f with a config and an input for each kind, at 8 samples a symbol.
func eachKind(t *testing.T, f func(*testing.T, frontend.Config, []float32)) {
	t.Helper()
	for kind, input := range map[frontend.Kind][]float32{
		frontend.Baseband: realPart(noisy(pulses(bpsk, 8, 5000), 0.1)),
		frontend.Linear:   twoBursts(pulses(qpsk, 8, 2000)),
		frontend.OQPSK:    twoBursts(offset(2000)),
		frontend.FM:       twoBursts(fsk(pulses(bpsk, 8, 2000), 0.04)),
	} {
		t.Run(kind.String(), func(t *testing.T) { f(t, frontend.Config{Complex: kind != frontend.Baseband, Kind: kind}, input) })
	}
}

func TestOutputDoesNotDependOnTheCut(t *testing.T) {
	skipIfShort(t)
	eachKind(t, func(t *testing.T, c frontend.Config, input []float32) {
		t.Helper()
		configs := []frontend.Config{c, told(c, 8)}
		if c.Kind == frontend.Linear {
			prompt, zoomed := told(c, 8), told(c, 200)
			prompt.Prompt, zoomed.Band = true, frontend.Band{Low: 0.08, High: 0.12}
			configs = append(configs, prompt, zoomed)
		}
		for _, c := range configs {
			want, status := receive(t, c, input)
			require.NotEmpty(t, want)
			for _, values := range []int{2, 1994} {
				r, err := frontend.New(c)
				require.NoError(t, err)
				var got []float32
				for piece := range slices.Chunk(input, values) {
					got = feed(got, r, piece)
				}
				r.Close()
				require.True(t, slices.Equal(want, feed(got, r, nil)), "%d values at a time", values)
				assert.Equal(t, status, r.Status())
			}
		}
	})
}

func TestNothingAllocatesOnceTheSignalIsFound(t *testing.T) {
	skipIfShort(t)
	eachKind(t, func(t *testing.T, c frontend.Config, input []float32) {
		t.Helper()
		for _, c := range []frontend.Config{c, told(c, 8)} {
			r, err := frontend.New(c)
			require.NoError(t, err)
			out := make([]float32, 0, 2*len(input))
			if c.SamplesPerSymbol == 0 || c.Kind == frontend.FM { // whose filters wait for the signal
				require.NotEmpty(t, feed(out, r, input))
			}
			assert.Zero(t, check.Allocations(func() { out = feed(out, r, input) }))
			assert.NotEmpty(t, out)
		}
	})
}

func TestAnyInputGivesAFiniteOutput(t *testing.T) {
	skipIfShort(t)
	signal := noisy(shifted(pulses(qpsk, 6, 500), 0.2), 0.1)
	wild := rapid.SampledFrom([]float32{0, 1, 1e-42, 1e20, -math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())})
	check.Property(t, func(t *rapid.T) {
		c := frontend.Config{
			Complex: rapid.Bool().Draw(t, "I/Q"), Kind: frontend.Kind(rapid.IntRange(0, 4).Draw(t, "kind")), FindKind: rapid.Bool().Draw(t, "any kind"), Inputs: rapid.IntRange(1, 2).Draw(t, "inputs"),
			SamplesPerSymbol: rapid.SampledFrom([]float64{0, 2, 6, 90}).Draw(t, "sps"), Blank: rapid.Bool().Draw(t, "blank"), Balance: rapid.Bool().Draw(t, "balance"),
		}
		input, gain := slices.Clone(signal[:4*rapid.IntRange(0, len(signal)/4).Draw(t, "length")]), wild.Draw(t, "gain")
		for i := range input {
			input[i] *= gain
		}
		for range min(len(input), 3) {
			input[rapid.IntRange(0, len(input)-1).Draw(t, "at")] = wild.Draw(t, "value")
		}
		out, _ := receive(t, c, input)
		require.False(t, slices.ContainsFunc(out, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }))
	})
}

func BenchmarkReceiver(b *testing.B) {
	input := noisy(shifted(pulses(qpsk, 250, 4096), 0.125), 1)
	r, err := frontend.New(told(linear, 250))
	require.NoError(b, err)
	out := feed(nil, r, input)
	for b.Loop() {
		out = feed(out[:0], r, input)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(input)/2), "ns/sample")
}
