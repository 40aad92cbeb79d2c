package parzen_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/parzen"
)

func windowedOf(t *testing.T, bandwidth float64, x []float32) *parzen.Windowed {
	t.Helper()
	w, err := parzen.NewWindowed(bandwidth, 6)
	require.NoError(t, err)
	w.Add(x)
	return w
}

func windowedSamples(n int, mean float64) []float32 {
	r, x := rand.New(rand.NewPCG(5, uint64(n))), make([]float32, n)
	for i := range x {
		x[i] = float32(mean + 0.5*r.NormFloat64())
	}
	return x
}

func TestWindowedMatchesTheWeightedSum(t *testing.T) {
	const h, keep = 0.15, 0.25
	old, fresh := windowedSamples(800, -1), windowedSamples(500, 1)
	w := windowedOf(t, h, old)
	w.Forget(keep)
	w.Add(fresh)
	require.InDelta(t, 700, w.Count(), 1e-9)

	f := make([]float32, 201) // wider than the grid
	w.Density(f, -100)
	for i, got := range f {
		want := 0.0
		for weight, x := range map[float64][]float32{keep: old, 1: fresh} {
			for _, v := range x {
				z := (float64(i-100)*w.Step() - float64(v)) / h
				want += weight * math.Exp(-z*z/2) / (math.Sqrt(2*math.Pi) * h * 700)
			}
		}
		assert.InDelta(t, want, got, 0.004)
	}
}

func TestWindowedMergeIsAsGoodAsAdd(t *testing.T) {
	x := append(windowedSamples(300, 0.3), -100, 100, float32(math.NaN()))
	for _, from := range []float64{0.375, 0.1875} {
		merged, direct := windowedOf(t, 0.375, nil), windowedOf(t, 0.375, x)
		require.NoError(t, merged.Merge(windowedOf(t, from, x)))
		assert.InDelta(t, 302, merged.Count(), 0, "NaN is left out, and the others count at the ends")
		got, want := make([]float32, 81), make([]float32, 81)
		merged.Density(got, -40)
		direct.Density(want, -40)
		assert.InDeltaSlice(t, want, got, 1e-5)
	}
	assert.Error(t, windowedOf(t, 0.375, nil).Merge(windowedOf(t, 0.1, x)))
}

func TestWindowedDoesNotAllocate(t *testing.T) {
	x, f := windowedSamples(256, 0), make([]float32, 50)
	w, other := windowedOf(t, 0.2, nil), windowedOf(t, 0.1, x)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		w.Forget(0.9)
		w.Add(x)
		_ = w.Merge(other)
		w.Density(f, -25)
	}))
}

func TestWindowedRefusesABadGrid(t *testing.T) {
	for _, c := range [][2]float64{{0, 1}, {-1, -1}, {1, 0}, {math.NaN(), 1}, {1e-9, 1}, {1, math.Inf(1)}} {
		_, err := parzen.NewWindowed(c[0], c[1])
		assert.Error(t, err, c)
	}
}

// The density follows a level that moves from -1 to 1.
func ExampleWindowed() {
	w, err := parzen.NewWindowed(0.15, 3)
	if err != nil {
		log.Fatal(err)
	}
	f := make([]float32, 21) // the nodes from -1 to 1
	for _, level := range []float32{-1, 1, 1} {
		w.Forget(0.5)
		w.Add([]float32{level, level})
		w.Density(f, -10)
		fmt.Printf("%.1f %.1f\n", f[0], f[20])
	}
	// Output:
	// 2.8 0.0
	// 0.9 1.8
	// 0.4 2.4
}
