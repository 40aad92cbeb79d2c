package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oldResult makes a folder that holds one file, and returns its path and a check
// that the folder is still as it was.
func oldResult(t *testing.T, name string) (path string, untouched func(why string)) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte("precious"), 0o600))
	return path, func(why string) {
		t.Helper()
		kept, err := os.ReadFile(path)
		require.NoError(t, err, why)
		assert.Equal(t, "precious", string(kept), why)
		left, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, left, 1, why)
	}
}

func TestEveryPathIsCheckedBeforeAnyIsTouched(t *testing.T) {
	in, _ := distortedPAM(t, "in.wav", 3000)
	old, untouched := oldResult(t, "old.wav")
	dir, links := filepath.Dir(old), t.TempDir()
	soft, hard, dangling := filepath.Join(links, "soft"), filepath.Join(links, "hard"), filepath.Join(links, "dangling")
	if os.Symlink(old, soft) != nil || os.Link(old, hard) != nil || os.Symlink(dir+"/new.json", dangling) != nil {
		t.Skip("needs links")
	}
	for _, c := range []struct {
		words string
		flags []string
	}{
		{"there is no folder", []string{"--spectrum", dir + "/none/s.csv"}},
		{"is empty", []string{"--save-filter", ""}},
		{"named twice", []string{"--save-filter", soft}},
		{"named twice", []string{"--save-filter", hard}},
		{"named twice", []string{"--save-filter", dangling, "--spectrum", dir + "/new.json"}},
		{"named twice", []string{"-o", dir + "/a.sigmf-meta", "--save-filter", dir + "/a.sigmf-data"}},
		{"name an output", []string{"-o", ""}},
	} {
		for _, mode := range []string{"--realtime", "--realtime=false"} {
			o := deconv(t, append([]string{"run", in, mode, "-o", old}, c.flags...)...)
			assert.NotEqual(t, exitDone, o.status, c.flags)
			assert.Contains(t, o.stderr, c.words)
			untouched(strings.Join(c.flags, " "))
		}
	}
}

func TestResultsAreCommittedTogetherOrNotAtAll(t *testing.T) {
	old, untouched := oldResult(t, "old.wav")
	silence, dir := writeRecording(t, "in.wav", mono48k, make([]float32, 3000)), filepath.Dir(old)
	deconv(t, "run", silence, "-o", old, "--save-filter", dir+"/f.json", "--spectrum", dir+"/s.csv").fails(exitFailed, "is constant")
	untouched("the last result failed")
}

func TestAnInputThatGivesNothingLeavesTheOldRecording(t *testing.T) {
	old, untouched := oldResult(t, "old.wav")
	broken := io.MultiReader(strings.NewReader("\x00"), iotest.ErrReader(io.ErrNoProgress))
	assert.Equal(t, exitFailed, deconvWith(t.Context(), t, broken, "record", "-", "--live", "--format", "f32", "--rate", "8k", "-o", old, "--force").status)
	untouched("the input failed")

	silent, w := io.Pipe()
	defer w.Close() //nolint:errcheck // It cannot fail.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	deconvWith(ctx, t, silent, "convert", "-", "--format", "f32", "--rate", "8k", "-o", old).fails(exitFailed, "interrupted")
	untouched("a signal came first")
}

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	for _, mode := range []string{"--realtime", "--realtime=false"} {
		dir := t.TempDir()
		if os.Symlink("real.f32", dir+"/link.f32") != nil {
			t.Skip("needs links")
		}
		deconv(t, "convert", sawtoothFile(t, 30), "--rate", "10k", mode, "-o", dir+"/link.f32").ok()
		_, got := readRecording(t, dir+"/real.f32")
		assert.Equal(t, sawtooth(30), got)
		_, err := os.Readlink(dir + "/link.f32")
		require.NoError(t, err)
	}
}

func TestHelpGroupsTheFlags(t *testing.T) {
	assert.Regexp(t, `(?s)\nWhat most runs need:\n  -o, .*--baud.*\nInput:\n.*--iq.*\nLink:\n.*--oqpsk.*\nFilter:\n.*--freeze.*\nResults:\n.*--trace.*\nLive:\n.*--buffer`,
		deconv(t, "help", "run").ok().stdout)

	short := deconv(t, "run", "--help").ok().stdout
	assert.Len(t, regexp.MustCompile(`(?m)^  (-.,|   ) --`).FindAllString(short, -1), 12)
	assert.Contains(t, short, "deconv help run")
}
