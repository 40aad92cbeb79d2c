package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

func TestConvertPicksChannelsAndDuration(t *testing.T) {
	in := writeRecording(t, "in.wav", stream.Format{Rate: 1000, Channels: 3}, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9})
	out := filepath.Join(t.TempDir(), "out.wav")
	summary := summaryOf[convertSummary](deconv(t, "convert", in, "-o", out, "--channel", "2", "--channel", "0", "--duration", "2ms", "--json"))
	assert.Equal(t, convertSummary{Samples: 2, Channels: 2, Rate: 1000, Scale: 1}, summary)
	format, values := readRecording(t, out)
	assert.Equal(t, stream.Format{Rate: 1000, Channels: 2}, format)
	assert.Equal(t, []float32{3, 1, 6, 4}, values)
}

var ramp = []float32{0, 0.25, 0.5, -4}

func TestConvertThroughPipes(t *testing.T) {
	in := writeRecording(t, "in.f32", stream.Format{Channels: 1}, ramp)
	wav := deconv(t, "convert", in, "--rate", "44.1kHz", "-o", "-", "--out-format", "wav", "--json").ok()
	assert.Contains(t, wav.stderr, `"samples":4`)
	csv := deconvWith(t.Context(), t, strings.NewReader(wav.stdout), "convert", "-", "-o", "-", "--out-format", "csv")
	header, rows := csv.table()
	assert.Equal(t, []string{"time", "ch0"}, header)
	assert.InDeltaSlice(t, []float64{3.0 / 44100, -4}, rows[3], 1e-12)
	assert.Contains(t, csv.stderr, "Wrote 4 samples at 44.1 kHz")
}

func TestConvertCountsClipping(t *testing.T) {
	in := writeRecording(t, "in.f32", stream.Format{Channels: 1}, ramp)
	out := filepath.Join(t.TempDir(), "out.s16")
	assert.Contains(t, deconv(t, "convert", in, "-o", out, "--headroom", "0").ok().stderr, "1 sample clipped")
	assert.Empty(t, deconv(t, "convert", in, "-o", out, "--headroom", "20").ok().stderr)
	_, values := readRecording(t, out)
	assert.InDelta(t, -0.4, values[3], 1e-4)
}

func TestIntegersAreScaledToFitOrRefused(t *testing.T) {
	in := writeRecording(t, "in.f32", stream.Format{Channels: 1}, ramp)
	out := filepath.Join(t.TempDir(), "out.s16")
	o := deconv(t, "convert", in, "-o", out, "--json")
	assert.Contains(t, o.stderr, "as with --headroom 13")
	_, values := readRecording(t, out)
	assert.InDelta(t, -4, float64(values[3])/summaryOf[convertSummary](o).Scale, 1e-3)
	deconv(t, "convert", in, "-o", "-", "--out-format", "s16").fails(exitFailed, "--headroom 13 fits")
}

func writeText(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestConvertKeepsEveryDigitOrRefuses(t *testing.T) {
	const words = "\x01\x00\x00\x40\x03\x00\x00\x40\xff\xff\xff\x7f\x00\x00\x00\x80"
	wav := filepath.Join(t.TempDir(), "out.wav")
	deconv(t, "convert", writeText(t, "in.s32", words), "--rate", "8k", "--bits", "32", "-o", wav).ok()
	assert.Equal(t, words, deconv(t, "convert", wav, "-o", "-", "--out-format", "s32").ok().stdout)

	table := writeText(t, "in.csv", "time,a,b\n-1,5,10000000.125\n0,6,10000000.25\n")
	o := deconv(t, "convert", table, "--channel", "b-a", "-o", "-", "--out-format", "csv").ok()
	assert.Equal(t, "time,b-a\n-1,9.999995125e+06\n0,9.99999425e+06\n", o.stdout)
	deconv(t, "convert", table, "-o", wav).fails(exitFailed, "--remove-offset")
	deconv(t, "convert", table, "-o", wav, "--remove-offset").ok()
	_, values := readRecording(t, wav)
	assert.Equal(t, []float32{0, 0, 1, 0.125}, values)
}

func TestConvertKeepsTheTimeAcrossMissingRows(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.f32")
	o := deconv(t, "convert", writeText(t, "in.csv", "time,v\n0,5\n1,3\n2,8\n5,1\n6,2\n"), "-o", out).ok()
	assert.Contains(t, o.stderr, "repeats a sample across 1 gap")
	_, values := readRecording(t, out)
	assert.Equal(t, []float32{5, 3, 8, 8, 8, 1, 2}, values)
}

func TestOutputIsNeverTheInput(t *testing.T) {
	in := writeRecording(t, "in.f32", stream.Format{Channels: 1}, ramp)
	link := filepath.Join(t.TempDir(), "link.f32")
	require.NoError(t, os.Link(in, link))
	deconv(t, "convert", in, "-o", in).fails(exitUsage, "is the input")
	deconv(t, "convert", in, "-o", link).fails(exitUsage, "is the input")

	stdin, err := os.Open(in)
	require.NoError(t, err)
	deconvWith(t.Context(), t, stdin, "convert", "-", "--format", "f32", "-o", in).fails(exitUsage, "is the input")
	require.NoError(t, stdin.Close())

	base := writeRecording(t, "in.sigmf", stream.Format{Channels: 1}, ramp)
	deconv(t, "convert", base+"-meta", "-o", base).fails(exitUsage, "is the input")
	deconv(t, "convert", base+"-meta", "-o", base+"-data", "--out-format", "s16").fails(exitUsage, "is the input")
}

func TestFailedReplayKeepsTheOutput(t *testing.T) {
	out := writeRecording(t, "out.f32", stream.Format{Channels: 1}, ramp)
	table := writeText(t, "in.csv", strings.Repeat("1\n", 20000)+"oops\n1\n1\n")
	deconv(t, "convert", table, "-o", out).fails(exitFailed, "line 20001")

	signalled, signal := context.WithCancel(t.Context())
	signal()
	in := writeRecording(t, "in.f32", stream.Format{Channels: 1}, []float32{9})
	deconvWith(signalled, t, nil, "convert", in, "-o", out).fails(exitFailed, "interrupted")

	_, values := readRecording(t, out)
	assert.Equal(t, ramp, values)
	left, err := os.ReadDir(filepath.Dir(out))
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

// silentPipe gives its bytes, and then a signal, and then waits.
type silentPipe struct {
	data   io.Reader
	signal func()
	closed <-chan struct{}
}

func (p silentPipe) Read(b []byte) (int, error) {
	if n, _ := p.data.Read(b); n > 0 {
		return n, nil
	}
	p.signal()
	<-p.closed
	return 0, io.EOF
}

func TestSignalEndsAPipeAndKeepsWhatCame(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context())
	defer signal()
	out := filepath.Join(t.TempDir(), "out.wav")
	stdin := silentPipe{strings.NewReader(strings.Repeat("\x40", 100000)), signal, t.Context().Done()}
	summary := summaryOf[convertSummary](deconvWith(ctx, t, stdin, "convert", "-", "--format", "s8", "--rate", "8k", "-o", out, "--json"))
	assert.Greater(t, summary.Samples, int64(50000))
	_, values := readRecording(t, out)
	assert.Equal(t, slices.Repeat([]float32{0.5}, int(summary.Samples)), values)
}

func TestMatrixNameStandsForItsColumns(t *testing.T) {
	names := []string{"x:0", "x:1", "y"}
	f := inputFlags{mode: severalChannels, channels: []string{"y", "x"}}
	f.expandMatrices(names)
	assert.Equal(t, []string{"y", "x:0", "x:1"}, f.channels)
	f = inputFlags{mode: oneChannel, channels: []string{"x"}}
	f.expandMatrices(names)
	assert.Equal(t, []string{"x:0"}, f.channels)
}
