package pipeline_test

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// traced returns the rows of the trace of a capture that is written in pieces of so many values.
func traced(t *testing.T, c pipeline.Config, format stream.Format, capture []float32, piece int) ([][]string, *pipeline.Receiver) {
	r, err := pipeline.NewReceiver(nil, format, c)
	require.NoError(t, err)
	var text strings.Builder
	r.Trace(&text, 0)
	for frames := range slices.Chunk(capture, piece) {
		require.NoError(t, r.Write(frames))
	}
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	return rows, r
}

func TestATraceShowsTheLearning(t *testing.T) {
	const blocks = 80
	number := func(cell string) float64 {
		v, err := strconv.ParseFloat(cell, 32)
		require.NoError(t, err)
		return v
	}
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, blocks*pipeline.DefaultTraceInterval)
	rows, r := traced(t, pipeline.Config{}, stream.Format{Channels: 1}, x, len(x))
	require.Len(t, rows, 1+blocks)
	assert.Equal(t, []string{"outputs", "entropy", "locked", "snr_db", "lag", "tap0"}, rows[0][:6])
	assert.Equal(t, []string{"256", "0.0000", "0", ""}, rows[1][:4])
	last := rows[blocks]
	assert.Less(t, number(last[1]), -0.5)
	assert.Equal(t, "1", last[2])
	assert.InDelta(t, 29, number(last[3]), 2)
	assert.InDelta(t, real(r.Filter().Paths[0].Taps[31]), number(last[len(last)-1]), 0)

	again, _ := traced(t, pipeline.Config{}, stream.Format{Channels: 1}, x, 77)
	assert.Equal(t, rows, again)
}

func TestATraceOfALinkCountsSymbols(t *testing.T) {
	_, x := synth.MakeLink[complex64](radio, 5000)
	rows, _ := traced(t, pipeline.Config{SamplesPerSymbol: radio.SamplesPerSymbol}, stream.Format{Channels: 1, Complex: true}, vec.Floats(x), 1000)
	assert.Equal(t, []string{"tap0_i", "tap0_q"}, rows[0][5:7])
	assert.InDelta(t, 5000/pipeline.DefaultTraceInterval, len(rows)-1, 1)
}
