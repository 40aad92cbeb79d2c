package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/stream"
)

// useTemporaryFolder gives the command a temporary folder of the test's own.
func useTemporaryFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir) // for Windows
	return dir
}

func skipSlowDrawing(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it equalizes or draws too much for emulation")
	}
}

func TestDemoRecoversBothSignalsAndKeepsThem(t *testing.T) {
	skipSlowDrawing(t)
	dir := filepath.Join(t.TempDir(), "new", "signals")
	temporary := useTemporaryFolder(t)
	s := summaryOf[demoSummary](deconv(t, "demo", "--keep", dir, "--json"))
	require.Len(t, s.Signals, 2)
	for _, signal := range s.Signals {
		assert.True(t, signal.Locked, signal.Name)
		assert.Greater(t, signal.Before, -8.0, signal.Name)
		assert.Less(t, signal.After, -28.0, signal.Name)
	}

	// Only the report stays behind.
	left, err := filepath.Glob(filepath.Join(temporary, "*"))
	require.NoError(t, err)
	if report.Available {
		assert.Equal(t, []string{s.Report}, left)
		assert.Contains(t, readText(t, s.Report), "Eye, after")
	} else {
		assert.Empty(t, left)
		assert.Empty(t, s.Report)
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
	assert.Regexp(t, `(?m)^.{41}[^█\n]*(█+ [^█\n]*){3}█`, shown, "the four levels stand apart afterwards")
	assert.Contains(t, shown, "Error against the true source")
	assert.Contains(t, shown, filepath.Join(dir, "iq.cf32"))
}

func TestDemoLeavesAUsersRecordingAlone(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "iq.cf32")
	require.NoError(t, os.WriteFile(mine, []byte("precious"), 0o666))
	deconv(t, "demo", "--keep", dir).fails(exitFailed, "is not the demo's")

	assert.Equal(t, "precious", readText(t, mine))
	assert.NoFileExists(t, filepath.Join(dir, "capture.wav"))
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
