package frontend_test

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/vec"
)

type recording []float32

func (r recording) Len() int64 { return int64(len(r)) }

func (r recording) ReadAt(dst []float32, offset int64) (int, error) {
	n := copy(dst, r[min(offset, r.Len()):])
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}

// tune returns a tuned recording, and all of it.
func tune(t *testing.T, c frontend.Config, input []float32) (*frontend.Tuned, []float32) {
	t.Helper()
	tuned, err := frontend.Tune(t.Context(), recording(input), c)
	require.NoError(t, err)
	out := make([]float32, tuned.Len())
	_, err = tuned.ReadAt(out, 0)
	require.NoError(t, err)
	return tuned, out
}

func TestARecordingsMixerIsRightFromEachBurstsFirstSymbol(t *testing.T) {
	const sps, length, gap = 8, 24_000, 30_000
	burst, silence := pulses(bpsk, sps, length/sps), make([]complex64, gap)
	frequency := func(n int) float64 { return 0.1 + 0.02*float64(n/(length+gap)) + 2e-7*float64(n) }
	input := noisy(swept(slices.Concat(silence, burst, silence, burst), frequency), 0.3)
	for _, c := range []frontend.Config{linear, told(linear, sps)} {
		tuned, out := tune(t, c, input)
		assert.InDelta(t, len(input), float64(len(out))*tuned.Status().Ratio, 4)
		for _, start := range []int{gap, 2*gap + length} {
			for n := start; n < start+length; n += 1000 {
				require.InDelta(t, frequency(n), tuned.Frequency(int64(n)), 0.015/sps, n)
			}
		}
	}
}

func TestATunedRecordingReadsTheSameFromAnywhere(t *testing.T) {
	skipIfShort(t)
	eachKind(t, func(t *testing.T, c frontend.Config, input []float32) {
		t.Helper()
		tuned, all := tune(t, c, input)
		part := make([]float32, 301)
		for _, at := range []int{len(all) / 2, 7, len(all) - len(part), 5001, 5001 + len(part)} {
			_, err := tuned.ReadAt(part, int64(at))
			require.NoError(t, err)
			require.InDeltaSlice(t, all[at:][:len(part)], part, 1e-5, at)
		}
		n, err := tuned.ReadAt(part, tuned.Len()-2)
		assert.Equal(t, 2, n)
		require.ErrorIs(t, err, io.EOF)
		_, err = tuned.ReadAt(part, -1)
		require.Error(t, err)
	})
}

func TestARecordingWithNoSignalIsEmptyButHasASpectrum(t *testing.T) {
	tuned, out := tune(t, linear, noisy(tone(20_000, -0.25), 1))
	assert.Empty(t, out)
	assert.False(t, tuned.Status().Found)
	s := tuned.Spectrum()
	assert.Equal(t, frontend.Band{Low: -0.5, High: 0.5}, s.Band)
	assert.Equal(t, len(s.Power)/4, slices.Index(s.Power, slices.Max(s.Power)))
}

func TestTuneStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := frontend.Tune(ctx, recording(vec.Floats(noise(20_000, 1))), linear)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAStatedBandShowsASignalThatIsTooNarrowForTheWhole(t *testing.T) {
	skipIfShort(t)
	const sps, center = 1500, -0.2
	clean := smoothed(held(drawn(700, 1, 1i, -1, -1i), sps), 4)
	input := noisy(shifted(clean, center), 1)
	c := frontend.Config{Complex: true, FindKind: true, Band: frontend.Band{Low: center - 0.002, High: center + 0.003}}
	out, status := receive(t, c, input)
	tuned, err := frontend.Tune(t.Context(), equalizer.InMemory(input), c)
	require.NoError(t, err)
	read := make([]float32, tuned.Len())
	_, err = tuned.ReadAt(read, 0)
	require.NoError(t, err)
	for _, s := range []frontend.Status{status, tuned.Status()} {
		assert.Equal(t, frontend.Linear, s.Signal.Kind)
		assert.InEpsilon(t, sps, 1/s.Signal.SymbolRate, 1e-3)
		assert.InDelta(t, center, s.Signal.Center, 0.01/sps)
		assert.InDelta(t, center, s.Frequency, 0.01/sps)
	}
	assert.InDelta(t, center, tuned.Frequency(500_000), 0.01/sps)
	assert.Len(t, out, len(read))
	assert.Less(t, mismatch(out, clean, status.Ratio, 64), -8.0)
	assert.Less(t, mismatch(read, clean, status.Ratio, 64), -8.0)
}
