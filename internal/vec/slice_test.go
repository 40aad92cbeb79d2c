package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func newTestLoop() PhaseLoop {
	return PhaseLoop{Carrier: 1, Limit: 0.4, PerPower: 2.5, PhaseGain: 0.03, FrequencyGain: 2e-4, MaxFrequency: 0.06}
}

func TestSliceFollowsATurningLattice(t *testing.T) {
	const frequency = 0.002
	rng := rand.New(rand.NewPCG(1, 2))
	g := &Lattice{Offset: 0.1 - 0.2i, Spacing: 0.4, PerSpacing: 2.5, TopI: 1.5, TopQ: 1.5}
	sent, y, wantCells := make([]complex64, 1001), make([]complex64, 1001), make([]uint8, 1001)
	for n := range y {
		column, row := rng.IntN(4), rng.IntN(4)
		point := 0.4 * complex(float64(column)-1.5, float64(row)-1.5)
		sent[n] = complex64(point * cmplx.Rect(1, 0.1+frequency*float64(n)))
		y[n], wantCells[n] = sent[n]+g.Offset, uint8(16*column+row)
	}
	l, symbols, e, cells := newTestLoop(), make([]complex64, len(y)), make([]complex64, len(y)), make([]uint8, len(y))
	l.Slice(symbols, e, y, cells, g)
	require.Equal(t, wantCells, cells)
	require.InDelta(t, frequency, l.Frequency, 1e-5)
	require.InDeltaSlice(t, Floats(sent), Floats(y), 1e-6)
	require.InDeltaSlice(t, Floats(sent[900:]), Floats(symbols[900:]), 1e-3)
	for n := range y {
		require.InDelta(t, 0, cmplx.Abs(complex128(y[n]-symbols[n]-e[n])), 1e-3)
	}
}

func TestSliceAgreesWithItsTwinToTheBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, tops := range [][2]float32{{0.5, 0}, {0.5, 0.5}, {7.5, 7.5}} {
		g := &Lattice{Offset: 0.1 - 0.2i, Spacing: 0.37, PerSpacing: 1 / 0.37, TopI: tops[0], TopQ: tops[1]}
		l, twin := newTestLoop(), newTestLoop()
		for call, n := range []int{0, 1, 8, 29, 2, 4, 64, 203} {
			y, yIntact := banded(t, rng, 2*n)
			symbols, symbolsIntact := banded(t, rng, 2*n)
			e, eIntact := banded(t, rng, 2*n)
			if n > 100 {
				y[20], y[41], y[62] = 1e30, float32(math.Inf(-1)), float32(math.NaN())
			}
			want := slices.Clone(Samples[complex64](y))
			var cells []uint8
			if call%3 != 0 {
				cells = make([]uint8, n+1)
			}
			l.Slice(Samples[complex64](symbols), Samples[complex64](e), Samples[complex64](y), cells, g)
			yIntact()
			symbolsIntact()
			eIntact()
			for i := range want {
				var wantSymbol, wantError complex64
				cell := twin.sliceOne(&wantSymbol, &wantError, &want[i], g)
				require.Equal(t, wantSymbol, Samples[complex64](symbols)[i], "symbol %d of %d", i, n)
				require.Equal(t, wantError, Samples[complex64](e)[i], "error %d of %d", i, n)
				if cells != nil {
					require.Equal(t, cell, cells[i])
					require.Zero(t, cells[n])
				}
			}
			require.Equal(t, twin.Carrier, l.Carrier)
			require.Equal(t, twin.Frequency, l.Frequency) //nolint:testifylint // It must be the same to the bit.
			require.InDelta(t, 1, cmplx.Abs(complex128(l.Carrier)), 0.01)
		}
	}
}
