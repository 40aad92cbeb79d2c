package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

func TestDemoRecoversBothSignalsAndKeepsThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "signals")
	s := summaryOf[demoSummary](deconv(t, "demo", "--keep", dir, "--json"))
	require.Len(t, s.Signals, 2)
	for _, signal := range s.Signals {
		assert.True(t, signal.Locked, signal.Name)
		assert.Greater(t, signal.Before, -8.0, signal.Name)
		assert.Less(t, signal.After, -28.0, signal.Name)
	}

	format, wav := readRecording(t, filepath.Join(dir, "capture.wav"))
	assert.Equal(t, stream.Format{Rate: 48000, Channels: 1}, format)
	assert.GreaterOrEqual(t, len(wav), 100_000)
	_, raw := readRecording(t, filepath.Join(dir, "capture.f32"))
	assert.Equal(t, wav, raw)
	format, iq := readRecording(t, filepath.Join(dir, "iq.cf32"))
	assert.True(t, format.Complex)
	assert.Len(t, iq, 2*len(wav))

	// Its own files are no obstacle to a second run.
	shown := deconv(t, "demo", "--keep", dir).ok().stdout
	assert.Contains(t, shown, "█")
	assert.Contains(t, shown, "Error against the true source")
	assert.Contains(t, shown, filepath.Join(dir, "iq.cf32"))
}

func TestDemoLeavesAUsersRecordingAlone(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "iq.cf32")
	require.NoError(t, os.WriteFile(mine, []byte("precious"), 0o666))
	deconv(t, "demo", "--keep", dir).fails(exitFailed, "is not the demo's")

	data, err := os.ReadFile(mine)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(data))
	assert.NoFileExists(t, filepath.Join(dir, "capture.wav"))
}
