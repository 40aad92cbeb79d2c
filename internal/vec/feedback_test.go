package vec

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// checkFeedBack runs a stable all-pole filter, whose symbols are its own outputs, whole and in pieces.
func checkFeedBack[T Sample](t *testing.T, past int) {
	const length = 61
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int, size float64) []T {
		x := make([]T, n)
		for i := range x {
			x[i] = From[T](complex(size*rng.NormFloat64(), size*rng.NormFloat64()))
		}
		return x
	}
	x, taps, earlier := random(length, 1), random(past, 0.3/float64(past+1)), random(past, 1)
	want := slices.Clone(earlier)
	for n, sum := range x {
		for j, tap := range taps {
			sum += tap * want[n+j]
		}
		want = append(want, sum)
	}
	inPieces := func(piece int) []T {
		y, symbols := slices.Clone(x), append(slices.Clone(earlier), make([]T, length)...)
		for at := 0; at < length; at += piece {
			FeedBack(y[at:min(at+piece, length)], symbols[at:], taps, func(n int) { symbols[past+at+n] = y[at+n] })
		}
		return y
	}
	whole := inPieces(length)
	require.InDeltaSlice(t, Floats(want[past:]), Floats(whole), 1e-5)
	for _, piece := range []int{1, 3, 8, 13} {
		require.Equal(t, whole, inPieces(piece), "in pieces of %d", piece)
	}
}

func TestFeedBackIsARecursiveFilterHoweverItIsCut(t *testing.T) {
	for _, past := range []int{0, 1, nearTaps, nearTaps + 1, 16, 45} {
		t.Run(fmt.Sprint(past, " taps"), func(t *testing.T) {
			checkFeedBack[float32](t, past)
			checkFeedBack[complex64](t, past)
		})
	}
}
