package file

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

var mono = stream.Format{Rate: 8000, Channels: 1}

// contents is all that a Reader gave.
type contents struct {
	format   stream.Format
	names    []string
	values   []float32
	warnings string
	err      error
}

// drain reads to the end, through a buffer that is no whole number of frames.
func drain(r *Reader, err error) contents {
	if err != nil {
		return contents{err: err}
	}
	c := contents{format: r.Format(), names: r.Names()}
	block := make([]float32, 701+r.Format().FrameLen())
	for err == nil {
		var n int
		n, err = r.Read(block)
		c.values = append(c.values, block[:n]...)
	}
	if !errors.Is(err, io.EOF) {
		c.err = err
	}
	c.err = errors.Join(c.err, r.Close())
	c.warnings = strings.Join(r.Warnings(), "\n")
	return c
}

func readPath(path string) contents { return drain(Open(path, ReaderConfig{})) }

func readBytes(typ string, b []byte) contents {
	return drain(NewReader(bytes.NewReader(b), ReaderConfig{Type: typ}))
}

// save writes a recording in a new folder and returns its path.
func save(tb testing.TB, name string, format stream.Format, cfg WriterConfig, values []float32) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	w, err := Create(path, format, cfg)
	require.NoError(tb, err)
	require.NoError(tb, w.Write(values))
	require.NoError(tb, w.Close())
	return path
}

func load(tb testing.TB, path string) []byte {
	tb.Helper()
	b, err := os.ReadFile(path)
	require.NoError(tb, err)
	return b
}

func store(tb testing.TB, path string, b []byte) string {
	tb.Helper()
	require.NoError(tb, os.WriteFile(path, b, 0o600))
	return path
}

func folderList(tb testing.TB, dir string) (names []string) {
	tb.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(tb, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// counts returns random values that integer PCM of so many bits holds exactly.
func counts(n, bits int) []float32 {
	random := rand.New(rand.NewPCG(uint64(n), uint64(bits)))
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.IntN(1<<bits))/float32(int(1)<<(bits-1)) - 1
	}
	return values
}

// outside runs another program in dir and returns its standard output.
func outside(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil || testing.Short() {
		t.Skipf("needs %s, and no -short", program)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if strings.Contains(stderr.String(), "ModuleNotFoundError") {
		t.Skip("needs NumPy and SciPy")
	}
	require.NoError(t, err, stderr.String())
	return out
}

func python(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	outside(t, dir, "/usr/bin/python3", append([]string{"-c", "import sys, json, numpy as np, scipy.io\n" + script}, args...)...)
}
