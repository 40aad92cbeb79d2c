package constellation_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/vec"
)

// checkFedBack sends symbols through echoes that close the eye, and cancels them with the slicer's own decisions.
func checkFedBack[T constellation.Sample](t *testing.T, a constellation.Alphabet) {
	const length, past = 500, 12
	taps := make([]T, past)
	taps[past-1], taps[past-4], taps[0] = vec.From[T](-0.9+0.3i), vec.From[T](0.5), vec.From[T](-0.4-0.2i)
	sent := make([]T, past, past+length)
	for _, label := range randomLabels(a, length, seeded(1)) {
		sent = append(sent, vec.From[T](complex128(a.Points()[label])))
	}
	y := slices.Clone(sent[past:])
	for n := range y {
		for j, tap := range taps {
			y[n] -= tap * sent[n+j]
		}
	}
	s := constellation.NewSlicer(constellation.Fit{Alphabet: a, Gain: 1}, 0)
	symbols, errors := make([]T, past+length), make([]T, length)
	constellation.SliceFedBack(&s, y, symbols, errors, taps)
	require.InDeltaSlice(t, vec.Floats(sent), vec.Floats(symbols), 1e-4)
	require.InDeltaSlice(t, vec.Floats(sent[past:]), vec.Floats(y), 1e-4)
	require.InDeltaSlice(t, make([]float32, len(vec.Floats(errors))), vec.Floats(errors), 1e-4)
}

func TestFeedbackCancelsTheEchoesOfEveryAlphabet(t *testing.T) {
	for _, a := range constellation.Alphabets() {
		t.Run(a.String(), func(t *testing.T) {
			checkFedBack[complex64](t, a)
			if a.Real() {
				checkFedBack[float32](t, a)
			}
		})
	}
}
