package frontend_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/vec"
)

func TestConfirmEndsASearchThatCannotSeeTheSignal(t *testing.T) {
	// Gaussian symbols at the sampling theorem's limit show no line of any kind.
	input := vec.Floats(noise(40_000, 1))
	c := told(linear, 4)
	c.Center, c.HasCenter = 0.1, true
	r, err := frontend.New(c)
	require.NoError(t, err)
	out := feed(nil, r, input[:6000])
	require.Empty(t, out)

	for _, impossible := range []float64{0.6, math.NaN()} {
		r.Confirm(impossible)
		require.False(t, r.Status().Found, impossible)
	}
	r.Confirm(0)
	assert.True(t, r.Status().Found)
	for piece := range slices.Chunk(input[6000:], 512) {
		out = feed(out, r, piece)
		r.Confirm(0)
		require.Equal(t, frontend.Following, r.Status().State)
	}
	assert.InDelta(t, len(input), len(out), 1024, "what was held back is played through")
	assert.InDelta(t, 0.1, r.Status().Frequency, 0)

	feed(nil, r, input)
	assert.Equal(t, frontend.Searching, r.Status().State, "once the confirmations stop")
}

func TestTheMixerPursuesAConfirmedOffset(t *testing.T) {
	const sps, carrier = 4, 0.01
	r, err := frontend.New(told(linear, sps))
	require.NoError(t, err)
	for piece := range slices.Chunk(vec.Floats(noise(40_000, 1)), 512) {
		feed(nil, r, piece)
		r.Confirm((carrier - r.Status().Frequency) * sps)
	}
	assert.InDelta(t, carrier, r.Status().Frequency, 0.01/sps)
}

func TestAConfirmedSidebandIsNotBelieved(t *testing.T) {
	const sps = 8
	r, err := frontend.New(told(linear, sps))
	require.NoError(t, err)
	for piece := range slices.Chunk(noisy(shifted(pulses(qpsk, sps, 8000), 0.1), 0.1), 512) {
		if len(feed(nil, r, piece)) > 0 {
			r.Confirm(0.25) // which turns QPSK onto itself
		}
	}
	assert.InDelta(t, 0.1, r.Status().Frequency, 0.01/sps)
}
