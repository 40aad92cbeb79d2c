package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// An outcome is what one command line did.
type outcome struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

// deconv runs a command line in this process, with nothing on standard input.
func deconv(t *testing.T, args ...string) outcome {
	t.Helper()
	return deconvWith(t.Context(), t, strings.NewReader(""), args...)
}

// deconvWith is deconv with a standard input, and a context that stands for signals.
func deconvWith(ctx context.Context, t *testing.T, stdin io.Reader, args ...string) outcome {
	t.Helper()
	var stdout, stderr syncBuffer
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	status := execute(ctx, args, stdin, &stdout, terminal{&stderr, interrupt})
	return outcome{t, status, stdout.String(), stderr.String()}
}

// A terminal is standard error, with a user who presses Ctrl-C when a command waits for that.
type terminal struct {
	io.Writer
	interrupt func()
}

func (t terminal) Write(b []byte) (int, error) {
	if bytes.Contains(b, []byte("The result stays")) {
		t.interrupt()
	}
	return t.Writer.Write(b)
}

// A syncBuffer is a standard stream, which several goroutines may use.
type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(b)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

// ok requires that the command succeeded.
func (o outcome) ok() outcome {
	o.t.Helper()
	require.Equal(o.t, exitDone, o.status, o.stderr)
	return o
}

// fails requires the status, and one line of error that holds the words.
func (o outcome) fails(status int, words string) {
	o.t.Helper()
	require.Equal(o.t, status, o.status, o.stderr)
	require.Contains(o.t, o.stderr, words)
	require.Equal(o.t, 1, strings.Count(o.stderr, "\n"), o.stderr)
}

// summaryOf decodes what a successful command printed for --json.
func summaryOf[T any](o outcome) (summary T) {
	o.t.Helper()
	require.NoError(o.t, json.Unmarshal([]byte(o.ok().stdout), &summary), o.stdout)
	return summary
}

// table parses the table that a successful command printed.
func (o outcome) table() (header []string, rows [][]float64) {
	o.t.Helper()
	records, err := csv.NewReader(strings.NewReader(o.ok().stdout)).ReadAll()
	require.NoError(o.t, err)
	require.NotEmpty(o.t, records)
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for i, cell := range record {
			row[i], err = strconv.ParseFloat(cell, 64)
			require.NoError(o.t, err)
		}
		rows = append(rows, row)
	}
	return records[0], rows
}

// writeRecording writes values to a temporary file, in the format that its name
// implies, and returns the path.
func writeRecording(t *testing.T, name string, format stream.Format, values []float32) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	w, err := file.Create(path, format, file.WriterConfig{})
	require.NoError(t, err)
	require.NoError(t, w.Write(values))
	require.NoError(t, w.Close())
	return path
}

// readRecording returns all that a file holds.
func readRecording(t *testing.T, path string) (format stream.Format, values []float32) {
	t.Helper()
	r, err := file.Open(path, file.ReaderConfig{})
	require.NoError(t, err)
	_, err = stream.Copy(t.Context(), stream.SinkFunc(func(block []float32) error {
		values = append(values, block...)
		return nil
	}), r)
	require.NoError(t, err)
	require.NoError(t, r.Close())
	return r.Format(), values
}
