package constellation_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/synth"
)

// shaped draws an alphabet's points with probability proportional to exp(-shaping·|point|²).
func shaped(a constellation.Alphabet, shaping float64) synth.Source {
	return synth.Shaped(a.Points(), shaping)
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func identifier[T constellation.Sample](tb testing.TB, n int) *constellation.Identifier[T] {
	tb.Helper()
	id, err := constellation.NewIdentifier[T](n)
	require.NoError(tb, err)
	return id
}

// trials returns how often to repeat a random test.
func trials(n int) int {
	if testing.Short() {
		return max(1, n/10)
	}
	return n
}

func randomLabels(a constellation.Alphabet, n int, r *rand.Rand) []uint8 {
	labels := make([]uint8, n)
	for i := range labels {
		labels[i] = uint8(r.IntN(len(a.Points())))
	}
	return labels
}
