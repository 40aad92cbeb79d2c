package dsp_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
)

func tone(n int, frequency float64) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(dsp.Phasor(frequency * float64(i)))
	}
	return x
}

func distance(a, b complex64) float64 { return cmplx.Abs(complex128(a - b)) }

func TestMedianIsTheMiddleOfTheSortedValues(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.SampledFrom([]float32{-3, 0, 1, 1.5, 2, 7, 1e30}), 1, 60).Draw(t, "x")
		require.InDelta(t, slices.Sorted(slices.Values(x))[len(x)/2], dsp.Median(x), 0)
	})
}

func TestOscillatorsKeepToTheirFrequency(t *testing.T) {
	const phase, frequency = -7.3, 0.0371
	x := slices.Repeat([]complex64{1}, 100_000)
	dsp.Shift(x, x, phase, frequency)
	o := dsp.NewOscillator(phase, frequency)
	for i, v := range x {
		require.Less(t, distance(v, complex64(dsp.Phasor(phase+frequency*float64(i)))), 2e-5, i)
		if i < 32 {
			require.Less(t, distance(v, o.Turn(1)), 2e-4, i)
		}
	}
}

func TestATunerKeepsItsBandAndNothingElse(t *testing.T) {
	const centre = 0.21
	var tuner dsp.Tuner
	tuner.Reserve()
	for _, width := range []float64{0.3, 0.1, 0.05, 0.013, 0.002} {
		for offset, want := range map[float64]float64{0.45: 1, 1: 0} {
			assert.Zero(t, check.Allocations(func() { tuner.Set(dsp.PlanFor(width)) }), width)
			var out []complex64
			for block := range slices.Chunk(tone(8*dsp.MaxBlock, centre+offset*width), dsp.MaxBlock) {
				copy(tuner.Block, block)
				out = tuner.Process(0, centre)
			}
			assert.InDelta(t, want, cmplx.Abs(complex128(out[len(out)-1])), 0.02+0.2*want, "width %g, at %g of it", width, offset)
		}
	}
}

func TestInverseUndoesForward(t *testing.T) {
	const n = 64
	fft, spectrum, back := dsp.NewFFT(n), make([]complex64, n), make([]complex64, n)
	fft.Forward(spectrum, tone(n, 5.0/n))
	assert.Less(t, distance(spectrum[5], n), 1e-4)
	fft.Inverse(back, spectrum)
	for i, v := range tone(n, 5.0/n) {
		assert.Less(t, distance(back[i], n*v), 1e-3)
	}
}

func TestAChannelIsCorrectedAndPadded(t *testing.T) {
	c := dsp.ChannelOf([]float32{9, 9, 1, 2, 9, 9, 3, 4}, 1, 2, true)
	assert.Equal(t, 4+6i, c.Sum())
	c.Correction = dsp.Correction{Offset: 1, Image: 0.5}
	got := []complex64{7, 7, 7}
	c.Load(got)
	assert.Equal(t, []complex64{3i, 1 + 6i, 0}, got)
}

func TestMendLeavesOnlyWhatCanBeFiltered(t *testing.T) {
	x := []float32{1, float32(math.NaN()), float32(math.Inf(-1)), math.MaxFloat32}
	assert.Equal(t, int64(2), dsp.Mend(x, x))
	assert.Equal(t, []float32{1, 0, 0, dsp.Largest}, x)
}
