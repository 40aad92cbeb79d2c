package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/stream"
)

func TestConvertPicksChannelsAndDuration(t *testing.T) {
	in := writeRecording(t, "in.wav", stream.Format{Rate: 1000, Channels: 3}, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9})
	out := filepath.Join(t.TempDir(), "out.wav")
	summary := summaryOf[convertSummary](deconv(t, "convert", in, "-o", out, "--channel", "2", "--channel", "0", "--duration", "2ms", "--json"))
	assert.Equal(t, convertSummary{Samples: 2, Channels: 2, Rate: 1000}, summary)
	format, values := readRecording(t, out)
	assert.Equal(t, stream.Format{Rate: 1000, Channels: 2}, format)
	assert.Equal(t, []float32{3, 1, 6, 4}, values)
}
