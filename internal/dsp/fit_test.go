package dsp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func TestLeastSquaresFindsTheWeightsOfCorrelatedColumns(t *testing.T) {
	x := synth.Noise(rand.New(rand.NewPCG(1, 1)), 203)
	dsp.Smooth(x, 0.3)
	columns, want := [][]complex64{x, x[1:], x[3:]}, []complex64{1, -0.5i, 0.2 + 0.3i}
	solver, target := dsp.NewLeastSquares(3, 200), make([]complex64, 200)
	solver.Combine(target, columns, want)
	assert.InDelta(t, 0, dsp.Power(target[7]-(x[7]*want[0]+x[8]*want[1]+x[10]*want[2])), 1e-10)

	target[0], target[199] = 100, 100 // outside the rows that are fitted
	got := make([]complex64, 3)
	solver.Factorize(columns, 1, 199)
	solver.Solve(got, target)
	assert.InDeltaSlice(t, vec.Floats(want), vec.Floats(got), 1e-3)
}

func TestLinesAreFoundBetweenBinsAndHighestFirst(t *testing.T) {
	x := make([]complex64, 500)
	for n := range x {
		x[n] = complex64(dsp.Phasor(0.1234*float64(n)) + 2*dsp.Phasor(-0.3111*float64(n)) + 3*dsp.Phasor(0.45*float64(n)))
	}
	powers := dsp.NewPeriodogram(len(x)).Powers(nil, x)
	lines := dsp.Lines(make([]dsp.Line, 2), powers, dsp.Band{Low: -0.4, High: 0.4})
	require.Len(t, lines, 2)
	assert.InDelta(t, -0.3111, lines[0].Frequency, 0.03/500)
	assert.InDelta(t, 0.1234, lines[1].Frequency, 0.03/500)
}

func TestAnIntegralGivesTheMeanBetweenAnyPlaces(t *testing.T) {
	s := dsp.Integrate(nil, []float32{2, 4, 8})
	assert.InDelta(t, 4.5, s.Mean(0.5, 2.5), 1e-12)
	assert.InDelta(t, 2, s.Mean(-2, 5), 1e-12)
}

func TestSmoothWeighsBothSidesAlike(t *testing.T) {
	x := []complex64{0, 0, 0, 1, 0}
	dsp.Smooth(x, 0.5)
	assert.Equal(t, []complex64{0.125, 0.25, 0.5, 1, 0.5}, x)
}

func TestAnAveragersBinsHaveTheFramesPowerWithoutTheirOffset(t *testing.T) {
	frame := make([]complex64, 64)
	for n := range frame {
		frame[n] = 5i + complex64(2*dsp.Phasor(-10*float64(n)/64))
	}
	a := dsp.NewAverager(len(frame))
	assert.InDelta(t, 0, dsp.Power(a.Add(frame, 5i)-5i), 1e-9)
	density := make([]float32, len(frame))
	a.Take(density)
	sum, _, peak := vec.Moments(density)
	assert.InDelta(t, 4, real(sum)/64, 1e-4)
	assert.InDelta(t, density[64-10], math.Sqrt(peak), 1e-3)
}
