package pipeline_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// longestWait runs a config on I/Q, a few frames at a time. It returns the last status, and the
// most frames that had come in beyond those that the outputs stand for, at step frames each.
func longestWait(t *testing.T, c pipeline.Config, values []float32, step int) (s pipeline.Status, longest int) {
	t.Helper()
	var inputs, outputs int
	r, err := pipeline.NewReceiver(stream.SinkFunc(func(block []float32) error {
		outputs += len(block) / 2
		return nil
	}), iqInput, c)
	require.NoError(t, err)
	for piece := range slices.Chunk(values, 16) {
		require.NoError(t, r.Write(piece))
		inputs += len(piece) / 2
		longest = max(longest, inputs-step*outputs)
	}
	require.NoError(t, r.Flush(t.Context()))
	return r.Status(), longest
}

func TestTheDelayOfATunedLinkIsBounded(t *testing.T) {
	const bound = 400
	_, x := synth.MakeLink[complex64](radio, 8000)
	c := pipeline.Config{SamplesPerSymbol: 8, Carrier: true, Equalizer: equalizer.Config{Delay: new(bound)}}
	s, wait := longestWait(t, c, vec.Floats(x), 8)
	require.True(t, s.Locked())
	assert.Equal(t, constellation.QAM16, s.Each[0].Symbols.Alphabet)
	assert.InDelta(t, 0.2, s.FrontEnd.Frequency, 1e-3)
	assert.LessOrEqual(t, wait+s.Delay*int(s.FrontEnd.Ratio)-bound, 24, "the resampler's wait counts in both")

	c.Equalizer.Delay = nil
	_, wait = longestWait(t, c, vec.Floats(x), 8)
	assert.Greater(t, wait, 10*bound)
}

func TestTheDelayOfABandIsBounded(t *testing.T) {
	const bound = 200
	values := vec.Floats(onceASymbol(20_000, 0, 1, -1))
	c := pipeline.Config{Band: frontend.Band{Low: -0.25, High: 0.25}, Equalizer: equalizer.Config{Delay: new(bound)}}
	s, wait := longestWait(t, c, values, 1)
	assert.LessOrEqual(t, wait+2*s.Delay, bound)
}
