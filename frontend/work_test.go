package frontend_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

func TestHeldInputIsPlayedThroughAtABoundedPace(t *testing.T) {
	skipIfShort(t)
	const sps, piece = 10, 256
	clean := slices.Concat(make([]complex64, 100_000), pulses(qpsk, sps, 12_000))
	r, err := frontend.New(linear)
	require.NoError(t, err)
	total, most := 0, 0
	for frames := range slices.Chunk(noisy(shifted(clean, 0.2), 0.05), 2*piece) {
		n := len(feed(nil, r, frames)) / 2
		total, most = total+n, max(most, n)
	}
	ratio := r.Status().Ratio
	assert.LessOrEqual(t, float64(most)*ratio, float64(piece*(sps/2+1)), "frames played for one piece")
	assert.InDelta(t, len(clean), float64(total)*ratio, 2*piece, "it catches up")
}

func TestTheLookAheadBoundsWhatIsHeld(t *testing.T) {
	for _, c := range []frontend.Config{linear, told(linear, 4), {FindKind: true}} {
		c.LookAhead = 2048
		r, err := frontend.New(c)
		require.NoError(t, err)
		input, frameLen := vec.Floats(noise(30_000, 1)), dsp.Width(c.Complex)
		out := feed(nil, r, input)
		passed := len(out)/2 + int(r.Status().Skipped)
		assert.Greater(t, passed, len(input)/frameLen-10_000, "%+v", c)
	}
}
