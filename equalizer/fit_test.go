package equalizer_test

import (
	"context"
	"errors"
	"math"
	"runtime"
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

// offline fits a filter to x and applies it with no delay.
func offline[T equalizer.Sample](t *testing.T, c equalizer.Config, x []T) ([]T, equalizer.Status) {
	t.Helper()
	filter, status, err := equalizer.Fit[T](t.Context(), equalizer.InMemory(x), c)
	require.NoError(t, err)
	e, y := newEqualizer[T](t, equalizer.Config{Filter: filter, TrimDelay: true}), make([]T, len(x)+2*filter.Len())
	e.Freeze()
	n := e.Process(y, x)
	n += e.Flush(y[n:])
	require.Equal(t, len(x)/filter.Decimation, n)
	return y[:n], status
}

// testFit requires the source from the first samples on, at the time of the
// channel's largest tap.
func testFit[T equalizer.Sample](t *testing.T, scene synth.Scene, n, delay int, dB float64) {
	sent, x := synth.Make[T](scene, n)
	y, status := offline(t, equalizer.Config{}, x)
	m := synth.Score(sent, y, 10, n-20, 10)
	assert.Less(t, m.Residual, dB)
	assert.Equal(t, delay, m.Delay)
	assert.InDelta(t, 1, rms(y), 0.1)
	assert.True(t, status.Locked())
}

func TestFitRecoversShortRecordsAndKeepsTheirTiming(t *testing.T) {
	scene := func(s synth.Source, c synth.Channel) synth.Scene { return synth.Scene{Source: s, Channel: c, SNR: 30} }
	t.Run("300 samples", func(t *testing.T) { testFit[float32](t, scene(synth.PAM(2), synth.Mixed), 300, 1, -26) })
	t.Run("800 samples", func(t *testing.T) { testFit[float32](t, pam4, 800, 1, -27) })
	t.Run("16-QAM", func(t *testing.T) { testFit[complex64](t, qam16, 3000, 1, -28) })
	heavy(t)
	t.Run("impulses", func(t *testing.T) { testFit[float32](t, scene(synth.Sparse(0.05), synth.Telephone), 3000, 5, -24) })
	t.Run("rare impulses", func(t *testing.T) { testFit[float32](t, scene(synth.Sparse(0.0005), synth.Mixed), 60000, 1, -13) })
	t.Run("BPSK", func(t *testing.T) { testFit[complex64](t, scene(synth.PAM(2), synth.Multipath), 2000, 1, -28) })
	t.Run("one-sided", func(t *testing.T) {
		testFit[float32](t, synth.Scene{Source: synth.PAM(4), Channel: taps(1, 0.88), SNR: 45}, 8000, 0, -31)
	})
}

func TestFitLeavesOutFaults(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](pam4, 70000)
	idle(x[5000:30000], 0.03)
	for n := 100; n < 60000; n += 3001 {
		x[n], x[n+1000] = 80, float32(math.NaN())
	}
	vec.Normalize(x, x, -3, 1e-9)
	y, status := offline(t, equalizer.Config{}, x)
	requireRecovered(t, sent, y, -28)
	assert.True(t, status.Locked())
}

func TestSpikesDoNotCaptureTheFitOfASparseSource(t *testing.T) {
	check.Long(t)
	for name, s := range map[string]struct {
		channel synth.Channel
		size    float32 // of each spike, over the largest sample
		at      []int
		dB      float64
	}{
		"as large as an impulse":  {synth.Resonance, 1, []int{3000}, -13},
		"across two blocks":       {synth.Resonance, 1, []int{5151}, -13},
		"several, and far larger": {synth.Mixed, 4, []int{900, 2500, 6000}, -23},
		"behind an all-pass":      {synth.Dispersive, 3, []int{1700, 4200}, -23},
	} {
		sent, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.01), Channel: s.channel, SNR: 25, Seed: 20}, 8000)
		spiked, largest := slices.Clone(x), max(slices.Max(x), -slices.Min(x))
		for _, n := range s.at {
			spiked[n] += s.size * largest
		}
		filter, status, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(spiked), equalizer.Config{})
		require.NoError(t, err)
		e, y := newEqualizer[float32](t, equalizer.Config{Filter: filter}), make([]float32, len(x))
		e.Freeze()
		e.Process(y, x)
		assert.Less(t, scoreEnd(sent, y).Residual, s.dB, name)
		assert.True(t, status.Locked(), name)
	}
}

func TestFitKeepsToTheSignalInARecordingThatIsMostlyNoise(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(8), Channel: synth.Resonance, SNR: 40}, 7000)
	hiss := noise[float32](taps(1), 5, 28_000)
	vec.Scale(hiss, 0.6)
	y, status := offline(t, equalizer.Config{}, slices.Concat(x, hiss))
	requireRecovered(t, sent, y[:len(x)], -27)
	assert.True(t, status.Locked())
}

func TestFitFindsASignalBetweenFarLouderNoise(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(8), Channel: synth.Mixed, SNR: 35}, 12_000)
	roar := noise[float32](taps(1), 5, 15_000)
	vec.Scale(roar, 10)
	y, status := offline(t, equalizer.Config{}, slices.Concat(roar, x, roar))
	requireRecovered(t, sent, y[len(roar):][:len(x)], -27)
	assert.True(t, status.Locked())
}

func TestFitFindsImpactsUnderATone(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.01), Channel: synth.Mixed, SNR: 25}, 20000)
	vec.Mix(x, 1, tone(len(x)), 5)
	y, status := offline(t, equalizer.Config{Source: equalizer.Impulsive}, x)
	assert.Less(t, scoreEnd(sent, y).Residual, -8.0)
	assert.True(t, status.Locked())
}

func TestFitDoesNotMistakeItsOwnTapsForASource(t *testing.T) {
	seeds := uint64(8)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		for _, n := range []int{128, 300, 2000} {
			_, status := offline(t, equalizer.Config{}, noise[float32](synth.Resonance, seed, n))
			assert.Equal(t, equalizer.Gaussian, status.State, "%d samples", n)
		}
		_, status := offline(t, equalizer.Config{}, noise[complex64](synth.Multipath, seed, 400))
		assert.Equal(t, equalizer.Gaussian, status.State)
	}
	y, status := offline(t, equalizer.Config{}, make([]float32, 500))
	assert.Equal(t, equalizer.Silent, status.State)
	assert.Zero(t, rms(y))
}

// A looped recording repeats its values, and may fail from some point on.
type looped struct {
	values      []float32
	length, bad int64
}

var errRead = errors.New("unreadable")

func (l looped) Len() int64 { return l.length }

func (l looped) ReadAt(dst []float32, offset int64) (n int, err error) {
	if offset > l.bad {
		return 0, errRead
	}
	for n < len(dst) {
		n += copy(dst[n:], l.values[(offset+int64(n))%int64(len(l.values)):])
	}
	return n, nil
}

func TestFitTakesLittleMemoryForALongRecording(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](pam4, 100003)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	filter, _, err := equalizer.Fit[float32](t.Context(), looped{x, 1e7, 1e7}, equalizer.Config{})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4e6), "the recording is 40 MB")
	y, _ := equalize(t, equalizer.Config{Filter: filter}, x[:7000])
	requireRecovered(t, sent, y, -29)
}

func TestFitGivesTheSameFilterOnOneCore(t *testing.T) {
	_, x := synth.Make[float32](synth.Scene{Source: synth.Uniform, Channel: synth.Mixed, SNR: 15}, 3000)
	fit := func(cores int) *equalizer.Filter {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		filter, _, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(x), equalizer.Config{})
		require.NoError(t, err)
		return filter
	}
	assert.Equal(t, fit(1), fit(2))
}

func TestFitReportsWhatStopsIt(t *testing.T) {
	_, x := synth.Make[float32](pam4, 5000)
	_, _, err := equalizer.Fit[float32](t.Context(), looped{x, 5000, 2000}, equalizer.Config{})
	require.ErrorIs(t, err, errRead)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = equalizer.Fit[float32](cancelled, equalizer.InMemory(x), equalizer.Config{})
	require.ErrorIs(t, err, context.Canceled)

	_, _, err = equalizer.Fit[float32](t.Context(), equalizer.InMemory(x[:100]), equalizer.Config{})
	require.ErrorContains(t, err, "needs at least 128 samples, and there are 100")
}

func requireFitIsUsable[T equalizer.Sample](t *rapid.T, c equalizer.Config, x []float32) {
	filter, status, err := equalizer.Fit[T](context.Background(), equalizer.InMemory(x), c)
	if err != nil {
		require.ErrorContains(t, err, "needs at least")
		return
	}
	require.Less(t, math.Abs(status.Entropy), 100.0)
	requireFinite[T](t, equalizer.Config{Filter: filter}, x)
}

func TestFitTakesAnyBits(t *testing.T) {
	heavy(t)
	_, signal := synth.Make[float32](pam4, 3000)
	check.Property(t, func(t *rapid.T) {
		x := hostile(t, signal)
		x = x[:min(len(x), check.Count(400, 1300))]
		c := equalizer.Config{Taps: rapid.IntRange(2, 9).Draw(t, "taps"), Decimation: rapid.IntRange(1, 2).Draw(t, "decimation")}
		requireFitIsUsable[float32](t, c, x)
		requireFitIsUsable[complex64](t, c, x)
	})
}
