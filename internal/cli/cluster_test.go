package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// The clusters are found in the whole output, closed eye at the start included,
// and judged against the symbols sent once it has opened.
func TestClusterLabelsEqualized16QAM(t *testing.T) {
	check.Long(t)
	const n, settled = 30000, 10000
	sent, received := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 26, Seed: 1}, n)
	equalized := filepath.Join(t.TempDir(), "equalized.cf32")
	deconv(t, "run", writeRecording(t, "received.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(received)), "-o", equalized).ok()
	_, output := readRecording(t, equalized)
	match := synth.Score(sent, vec.Samples[complex64](output), settled, n-200, 200)

	header, rows := deconv(t, "cluster", equalized, "-k", "16").table()
	require.Equal(t, []string{"x", "y", "label"}, header)
	require.Len(t, rows, n)
	var votes [16]map[complex64]int
	for i := settled; i < n-200; i++ {
		label := int(rows[i][2])
		if votes[label] == nil {
			votes[label] = map[complex64]int{}
		}
		votes[label][sent[i-match.Delay]]++
	}
	right := map[complex64]int{} // by symbol, under the one label that suits it best
	for _, symbols := range votes {
		var winner complex64
		for symbol, count := range symbols {
			if count > symbols[winner] {
				winner = symbol
			}
		}
		right[winner] = max(right[winner], symbols[winner])
	}
	share := 0.0
	for _, count := range right {
		share += float64(count) / (n - 200 - settled)
	}
	t.Logf("%.3f %% right at %.1f dB", 100*share, match.Residual)
	assert.GreaterOrEqual(t, share, 0.99)
}
