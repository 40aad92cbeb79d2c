package equalizer_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// A scenario's mark is 1.5 to 4 dB above what a trained filter reaches.
type scenario struct {
	name    string
	source  synth.Source
	channel synth.Channel
	snr     float64
	samples int
	mark    float64
}

var allPass = synth.Channel{B: []complex128{-0.5, 1}, A: []complex128{-0.5}}

func testScenarios[T equalizer.Sample](t *testing.T, scenarios []scenario) {
	for _, s := range sampleOf(scenarios) {
		t.Run(s.name, func(t *testing.T) {
			sent, x := synth.Make[T](synth.Scene{Source: s.source, Channel: s.channel, SNR: s.snr}, s.samples)
			require.Greater(t, scoreEnd(sent, x).Residual, -8.0, "the input should be distorted")
			y, e := equalize(t, equalizer.Config{}, x)
			m := requireRecovered(t, sent, y, s.mark)
			status := e.Status()
			assert.True(t, status.Locked())
			assert.InDelta(t, m.Delay, status.Delay, 6)
			assert.Less(t, status.Entropy, -0.03)
		})
	}
}

func TestRecoversRealSources(t *testing.T) {
	testScenarios[float32](t, []scenario{
		{"2-PAM, all-pass", synth.PAM(2), allPass, 30, 20000, -28.5},
		{"4-PAM, mixed phase", synth.PAM(4), synth.Mixed, 30, 12000, -28},
		{"4-PAM, resonance", synth.PAM(4), synth.Resonance, 30, 12000, -17.7},
		{"8-PAM, telephone", synth.PAM(8), synth.Telephone, 30, 24000, -25.3},
		{"2-PAM, noisy", synth.PAM(2), synth.Telephone, 12, 20000, -9.4},
		{"no excess kurtosis", synth.Points(-1, 0, 0, 0, 0, 1), synth.Telephone, 30, 32000, -25.4},
		{"uniform", synth.Uniform, synth.Mixed, 30, 32000, -27.7},
		{"Laplace", synth.Laplace, synth.Mixed, 30, 64000, -25.7},
		{"2 % impulses", synth.Sparse(0.02), allPass, 30, 64000, -26},
		{"impulses, resonance", synth.Sparse(0.05), synth.Resonance, 30, 64000, -17},
		// A centred window holds half of these inverses, and reaches -20 dB.
		{"inverse all in the past", synth.PAM(4), taps(1, 0.88), 45, 48000, -31},
		{"inverse all in the future", synth.PAM(4), taps(0.88, 1), 45, 48000, -31},
	})
}

func TestRecoversIQSources(t *testing.T) {
	testScenarios[complex64](t, []scenario{
		{"QPSK", synth.QAM(4), synth.Multipath, 30, 12000, -28},
		{"8-PSK", synth.PSK(8), synth.Multipath, 30, 12000, -28},
		{"16-QAM", synth.QAM(16), synth.Multipath, 30, 16000, -28},
		{"64-QAM", synth.QAM(64), synth.Multipath, 30, 24000, -28},
		{"BPSK, as two clusters", synth.PAM(2), taps(0.3+0.9i, 1, 0.2i, -0.3), 25, 24000, -21},
	})
}

// An all-pass leaves every start nearly Gaussian, since whitening cannot touch it.
func TestOpensANearlyGaussianInput(t *testing.T) {
	heavy(t)
	opened := func(source synth.Source, channel synth.Channel, samples int, dB float64) (n int) {
		for seed := range uint64(20) {
			sent, x := synth.Make[complex64](synth.Scene{Source: source, Channel: channel, SNR: 30, Seed: seed}, samples)
			if y, _ := equalize(t, equalizer.Config{}, x); scoreEnd(sent, y).Residual < dB {
				n++
			}
		}
		return n
	}
	assert.GreaterOrEqual(t, opened(synth.QAM(64), synth.Dispersive, 44000, -20), 18)
	farEcho := taps(slices.Concat([]complex128{1}, make([]complex128, 11), []complex128{0.5i})...)
	assert.GreaterOrEqual(t, opened(synth.QAM(64), farEcho, 9000, -10), 18, "the far taps must stay free")
}

func TestIgnoresACarrierOffset(t *testing.T) {
	sent, x := synth.Make[complex64](qam16, 16000)
	for n := range x {
		turn := complex64(cmplx.Rect(1, 2*math.Pi*0.003*float64(n)))
		sent[n], x[n] = sent[n]*turn, x[n]*turn
	}
	y, _ := equalize(t, equalizer.Config{}, x)
	requireRecovered(t, sent, y, -28)
}

func TestTakesAnyNumberOfTaps(t *testing.T) {
	for _, c := range []struct {
		taps, samples int
		channel       synth.Channel
	}{
		{2, 20000, synth.Channel{B: []complex128{1}, A: []complex128{-0.6}}},
		{3, 20000, synth.Channel{B: []complex128{1}, A: []complex128{-0.6}}},
		{9, 20000, taps(1, 0.4)},
		{75, 40000, synth.Mixed},
		{512, 150000, taps(slices.Concat([]complex128{1, 0.3}, make([]complex128, 90), []complex128{0.35})...)},
		{equalizer.MaxTaps, 400000, synth.Mixed},
	} {
		if c.taps > 100 && testing.Short() {
			continue
		}
		sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: c.channel, SNR: 30}, c.samples)
		y, _ := equalize(t, equalizer.Config{Taps: c.taps}, x)
		assert.Less(t, synth.Score(sent, y, len(y)-6000, len(y), c.taps+20).Residual, -25.0, "%d taps", c.taps)
	}
}

// A long filter resolves the peak of these spectra, where a run of decisions could overshoot.
func TestMoreTapsEndNoWorse(t *testing.T) {
	heavy(t)
	for _, poles := range [][]complex128{{-0.9}, {-1.8, 0.95}} {
		sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1}, A: poles}, SNR: 48}, 120_000)
		residual := func(taps int) float64 {
			y, _ := equalize(t, equalizer.Config{Taps: taps}, x)
			return synth.Score(sent, y, len(y)-6000, len(y), taps+20).Residual
		}
		assert.Less(t, residual(256), residual(32)+1, "poles %v", poles)
	}
}

func TestEqualizesAtHalfSymbolSpacing(t *testing.T) {
	sent, _ := synth.Make[float32](pam4, 16000)
	x := noise[float32](taps(1), 1, 2*len(sent))
	vec.Scale(x, 0.02)
	for k, symbol := range sent[:len(sent)-4] {
		for i, pulse := range []float32{0.2, 0.6, 1, 0.7, -0.1, -0.4, -0.2} {
			x[2*k+i] += symbol * pulse
		}
	}
	y, _ := equalize(t, equalizer.Config{Decimation: 2}, x)
	require.Len(t, y, len(sent))
	requireRecovered(t, sent, y, -28)
}

func TestTheFirstSamplesComeThroughAtUnitLevel(t *testing.T) {
	_, x := synth.Make[float32](pam4, 200)
	vec.Normalize(x, x, -7, 1000)
	y, _ := equalize(t, equalizer.Config{}, x)
	assert.Zero(t, rms(y[:32]))
	assert.InDelta(t, 1, rms(y[32:]), 0.3)
}

// configs are the ways through Process.
var configs = map[string]equalizer.Config{
	"auto":       {},
	"odd length": {Taps: 11, Source: equalizer.Impulsive},
	"decimating": {Decimation: 2, TrimDelay: true},
	"undelayed":  {Delay: new(0)},
	"sig":        {Algorithm: equalizer.SIG, Taps: 8, Window: 8},
}

// eventful returns a signal with every kind of fault in it.
func eventful[T equalizer.Sample](scene synth.Scene) []T {
	_, x := synth.Make[T](scene, 12000)
	x[700], x[3000] = vec.From[T](cmplx.NaN()), 80
	clear(x[4000:6000])
	vec.Scale(x[9000:], 1e4)
	return x
}

func testCuts[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	x := eventful[T](scene)
	for name, c := range configs {
		if testing.Short() && name != "auto" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			want, whole := equalize(t, c, x)
			for _, lengths := range [][]int{{1}, {7, 0, 300, 1, 64}, {255, 4097}} {
				e, got := newEqualizer[T](t, c), []T{}
				for at, i := 0, 0; at < len(x); i++ {
					piece := slices.Clone(x[at:min(at+lengths[i%len(lengths)], len(x))])
					got, at = append(got, piece[:e.Process(piece, piece)]...), at+len(piece)
				}
				require.True(t, slices.Equal(want, got), "cut into %v", lengths)
				require.Equal(t, whole.Status(), e.Status())
			}
		})
	}
}

func TestOutputDoesNotDependOnHowTheInputIsCut(t *testing.T) {
	t.Run("real", func(t *testing.T) { testCuts[float32](t, pam4) })
	t.Run("iq", func(t *testing.T) { testCuts[complex64](t, qam16) })
}

func testAllocations[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	x := eventful[T](scene)
	y := make([]T, len(x))
	for name, c := range configs {
		if testing.Short() && name != "auto" {
			continue
		}
		e := newEqualizer[T](t, c)
		assert.Zero(t, check.Allocations(func() {
			e.Process(y, x)
			e.Freeze()
			e.Process(y, x[:1000])
			e.Resume()
			e.Status()
			e.Flush(y)
		}), name)
	}
}

func TestNothingAllocatesAfterNew(t *testing.T) {
	t.Run("real", func(t *testing.T) { testAllocations[float32](t, pam4) })
	t.Run("iq", func(t *testing.T) { testAllocations[complex64](t, qam16) })
}

// hostile draws stretches of arbitrary bit patterns, of one pattern repeated,
// and of a real signal at an arbitrary level.
func hostile(t *rapid.T, signal []float32) (x []float32) {
	pattern := rapid.Map(rapid.OneOf(rapid.Uint32(), rapid.SampledFrom([]uint32{0, 1, 0x7f7fffff, 0xff7fffff, 0x7f800000, 0x7fc00000})), math.Float32frombits)
	for range rapid.IntRange(1, 5).Draw(t, "stretches") {
		n := rapid.SampledFrom([]int{1, 40, 600, 3000}).Draw(t, "length")
		switch seed := rapid.Uint32().Draw(t, "seed"); seed % 3 {
		case 0:
			for range n {
				seed = seed*1664525 + 1013904223
				x = append(x, math.Float32frombits(seed))
			}
		case 1:
			x = append(x, slices.Repeat(rapid.SliceOfN(pattern, 1, 3).Draw(t, "patterns"), n)...)
		default:
			gain, offset := pattern.Draw(t, "gain"), pattern.Draw(t, "offset")
			for _, v := range signal[:n] {
				x = append(x, v*gain+offset)
			}
		}
	}
	return x
}

func requireFinite[T equalizer.Sample](t *rapid.T, c equalizer.Config, x []float32) {
	e, err := equalizer.New[T](c)
	require.NoError(t, err)
	y := make([]float32, len(x))
	e.Process(vec.Samples[T](y), vec.Samples[T](x))
	require.LessOrEqual(t, vec.Normalize(y, y, 0, 1), float32(math.MaxFloat32))
	require.Less(t, math.Abs(e.Status().Entropy), 100.0)
	_, err = equalizer.New[T](equalizer.Config{Filter: e.Filter()})
	require.NoError(t, err, "the filter should stay one that can be saved")
}

func TestAnyBitsGiveFiniteOutput(t *testing.T) {
	_, signal := synth.Make[float32](pam4, 3000)
	check.Property(t, func(t *rapid.T) {
		x := hostile(t, signal)
		c := configs[rapid.SampledFrom([]string{"auto", "odd length", "decimating", "sig"}).Draw(t, "config")]
		requireFinite[float32](t, c, x)
		requireFinite[complex64](t, c, x)
	})
}

func TestProcessTakesOnlyWhatFits(t *testing.T) {
	e := newEqualizer[float32](t, equalizer.Config{})
	assert.Equal(t, 3, e.Process(make([]float32, 3), make([]float32, 10)))
	assert.Zero(t, e.Process(nil, make([]float32, 10)))
	assert.EqualValues(t, 3, e.Status().Outputs)
}

func TestBadConfigsAreRefused(t *testing.T) {
	filter := newEqualizer[float32](t, equalizer.Config{}).Filter()
	for words, c := range map[string]equalizer.Config{
		"taps, not 1":        {Taps: 1},
		"taps, not 1000000":  {Taps: 1e6},
		"0 or more":          {Delay: new(-1)},
		"32 samples late":    {Delay: new(4), Filter: filter},
		"decimation":         {Decimation: 3},
		"unknown source":     {Source: 7},
		"unknown algorithm":  {Algorithm: -1},
		"Auto finds its own": {Step: 0.1},
		"takes one input":    {Algorithm: equalizer.SIG, Source: equalizer.Bounded},
		"the window":         {Algorithm: equalizer.SIG, Window: -1},
		"the bandwidth":      {Algorithm: equalizer.SIG, Bandwidth: math.NaN()},
		"the order":          {Algorithm: equalizer.SIG, Order: -1},
		"the step":           {Algorithm: equalizer.SIG, Step: 2},
		"has 32 taps, not 8": {Taps: 8, Filter: filter},
		"for each output":    {Decimation: 2, Filter: filter},
		"has 0 taps":         {Filter: &equalizer.Filter{}},
	} {
		_, err := equalizer.New[float32](c)
		require.ErrorContains(t, err, words)
		require.EqualError(t, c.Check(false), err.Error())
	}
	_, err := equalizer.New[complex64](equalizer.Config{Filter: filter})
	assert.ErrorContains(t, err, "is for real samples")
}
