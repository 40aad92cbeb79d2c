package parzen_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
)

// frames rounds p to float32, in place, and returns it as a stream.
func frames(p parzen.Points) []float32 {
	out := make([]float32, len(p.Values))
	for i, v := range p.Values {
		out[i] = float32(v)
		p.Values[i] = float64(out[i])
	}
	return out
}

func newMonitor(t *testing.T, reference parzen.Points, window int) *parzen.Monitor {
	m, err := parzen.NewMonitor(reference, parzen.MonitorConfig{Window: window})
	require.NoError(t, err)
	return m
}

// changes returns windows that differ from standard Gaussian noise in every way.
func changes(n, dim int) map[string]parzen.Points {
	return map[string]parzen.Points{
		"none":    normal(2, n, dim, 0, 1),
		"gain":    normal(3, n, dim, 0, 1000),
		"offset":  normal(4, n, dim, 1.5, 1),
		"far":     normal(5, n, dim, 50, 0.1),
		"silence": normal(6, n, dim, 0, 0),
		"spikes":  draw(7, n, dim, cauchy),
	}
}

func TestMonitorMatchesDivergence(t *testing.T) {
	const window = 300
	for dim, tolerance := range map[int]float64{1: 1e-3, 2: 1e-2, 3: 1e-2, 5: 1e-6} {
		if testing.Short() && dim > 2 {
			continue
		}
		reference := normal(1, 800, dim, 0, 1)
		m := newMonitor(t, reference, window)
		for name, p := range changes(window, dim) {
			require.NoError(t, m.Write(frames(normal(8, 77, dim, 9, 1)))) // slides out again
			require.NoError(t, m.Write(frames(p)))
			got, ok := m.Divergence()
			require.True(t, ok)
			want := divergence(t, parzen.Config{Bandwidth: m.Bandwidth()}, reference, p)
			assert.InDelta(t, want, got, tolerance*max(want, 0.1), "%s in %d dimensions", name, dim)
		}
	}
}

func TestMonitorAllocatesNothing(t *testing.T) {
	check.Long(t)
	for dim, window := range map[int]int{1: 3000, 2: 1500, 3: 500, 4: 100} {
		m := newMonitor(t, normal(1, window, dim, 0, 1), window)
		var blocks [][]float32
		for _, p := range changes(window, dim) {
			blocks = append(blocks, frames(p))
		}
		assert.Zero(t, check.Allocations(func() {
			for _, block := range blocks {
				_ = m.Write(block)
				m.Divergence()
			}
		}), "%d dimensions", dim)
	}
}

func TestMonitorSkipsWhatIsNotFinite(t *testing.T) {
	m := newMonitor(t, normal(1, 100, 2, 0, 1), 2)
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	require.NoError(t, m.Write([]float32{0, 1, nan, 1, 0, inf}))
	_, ok := m.Divergence()
	assert.False(t, ok)
	assert.EqualValues(t, 2, m.Skipped())

	require.NoError(t, m.Write([]float32{1, 0}))
	_, ok = m.Divergence()
	assert.True(t, ok)
	m.Reset()
	_, ok = m.Divergence()
	assert.False(t, ok)
	assert.Zero(t, m.Skipped())
	require.ErrorContains(t, m.Write([]float32{1}), "whole points")
}

func TestMonitorTakesAnyBitsCutAnyhow(t *testing.T) {
	reference := normal(1, 200, 1, 0, 1)
	whole, cut := newMonitor(t, reference, 64), newMonitor(t, reference, 64)
	check.Property(t, func(t *rapid.T) {
		r, src := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), make([]float32, 200)
		for i := range src {
			src[i] = math.Float32frombits(r.Uint32())
		}
		require.NoError(t, whole.Write(src))
		for part := range slices.Chunk(src, rapid.IntRange(20, 200).Draw(t, "chunk")) {
			require.NoError(t, cut.Write(part))
			cut.Divergence()
		}
		want, _ := whole.Divergence()
		got, _ := cut.Divergence()
		assert.Equal(t, math.Float64bits(want), math.Float64bits(got))
		assert.Less(t, got, math.MaxFloat64)
	})
}

func TestNewMonitorRefuses(t *testing.T) {
	for _, window := range []int{-1, 1, parzen.MaxWindow + 1} {
		_, err := parzen.NewMonitor(normal(1, 10, 1, 0, 1), parzen.MonitorConfig{Window: window})
		require.ErrorContains(t, err, "a window holds")
	}
	_, err := parzen.NewMonitor(normal(1, 10, 1, 0, 0), parzen.MonitorConfig{})
	require.ErrorIs(t, err, parzen.ErrConstant)
}
