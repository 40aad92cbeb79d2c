package cli

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

func pipeOf(t *testing.T, values []float32) io.Reader {
	t.Helper()
	raw, err := binary.Append(nil, binary.LittleEndian, values)
	require.NoError(t, err)
	return bytes.NewReader(raw)
}

// beside returns the one file that has been set aside from a path.
func beside(t *testing.T, path string) string {
	t.Helper()
	ext := filepath.Ext(path)
	names, err := filepath.Glob(strings.TrimSuffix(path, ext) + "-*" + ext)
	require.NoError(t, err)
	require.Len(t, names, 1)
	return names[0]
}

func valuesIn(t *testing.T, path string) []float32 {
	t.Helper()
	_, values := readRecording(t, path)
	return values
}

func TestARestartKeepsTheLastCapture(t *testing.T) {
	for _, name := range []string{"out.wav", "out.sigmf-meta"} {
		for _, mode := range []string{"--live", "--live=false"} {
			out := writeRecording(t, name, mono48k, ramp)
			args := []string{"convert", "-", "--format", "f32", "--rate", "48k", mode, "-o", out}
			assert.Contains(t, deconvWith(t.Context(), t, pipeOf(t, sawtooth(30)), args...).ok().stderr, "is kept as")
			assert.Equal(t, sawtooth(30), valuesIn(t, out))

			deconvWith(t.Context(), t, pipeOf(t, sawtooth(9)), append(args, "--force")...).ok()
			assert.Equal(t, sawtooth(9), valuesIn(t, out))
			deconv(t, "convert", sawtoothFile(t, 20), "--rate", "48k", "--realtime", "-o", out).ok()
			assert.Equal(t, ramp, valuesIn(t, beside(t, out)))
		}
	}
}

func TestWhatAPipeGaveOutlastsItsFailure(t *testing.T) {
	path, _ := distortedPAM(t, "in.wav", 6000)
	out := writeRecording(t, "out.f32", stream.Format{Channels: 1}, ramp)
	decisions, filter := filepath.Join(filepath.Dir(out), "d.u8"), filepath.Join(filepath.Dir(out), "f.json")
	broken := io.MultiReader(pipeOf(t, valuesIn(t, path)), iotest.ErrReader(syscall.EIO))
	o := deconvWith(t.Context(), t, broken, "run", "-", "--format", "f32", "-o", out, "--decisions", decisions, "--save-filter", filter)
	o.fails(exitFailed, beside(t, out)+" holds the")
	assert.Equal(t, ramp, valuesIn(t, out))
	assert.GreaterOrEqual(t, len(valuesIn(t, beside(t, out))), 6000)
	assert.GreaterOrEqual(t, len(valuesIn(t, decisions)), 6000)
	assert.FileExists(t, filter)
}

// A closingPipe takes so many bytes, and then has no reader.
type closingPipe struct{ room int }

func (p *closingPipe) Write(b []byte) (int, error) {
	p.room -= len(b)
	if p.room < 0 {
		return 0, syscall.EPIPE
	}
	return len(b), nil
}

func TestDecisionsOutlastAClosedPipe(t *testing.T) {
	path, _ := distortedPAM(t, "in.wav", 100_000)
	decisions := filepath.Join(t.TempDir(), "d.u8")
	args := []string{"run", "-", "--format", "f32", "-o", "-", "--decisions", decisions}
	assert.Equal(t, exitPipe, execute(t.Context(), args, pipeOf(t, valuesIn(t, path)), &closingPipe{80_000}, io.Discard))
	kept := len(valuesIn(t, decisions))
	assert.True(t, kept > 15_000 && kept < 100_000, kept)
}

func TestAPipesResultsAreAtTheirPathsWhileItRuns(t *testing.T) {
	path, _ := distortedPAM(t, "in.wav", 20_000)
	dir := t.TempDir()
	r, w := io.Pipe()
	source := pipeOf(t, valuesIn(t, path))
	go func() {
		defer w.Close() //nolint:errcheck // It cannot fail.
		_, err := io.Copy(w, source)
		assert.NoError(t, err)
		// What a kill would leave is what is there now.
		assert.Eventually(t, func() bool {
			entries, _ := os.ReadDir(dir)
			return slices.EqualFunc(entries, []string{"d.u8", "out.csv"}, func(e os.DirEntry, name string) bool { return e.Name() == name })
		}, 20*time.Second, 5*time.Millisecond)
	}()
	deconvWith(t.Context(), t, r, "run", "-", "--format", "f32", "-o", dir+"/out.csv", "--decisions", dir+"/d.u8", "--save-filter", dir+"/f.json").ok()
}

func TestAKilledRunsLitterIsRemoved(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.f32")
	killed, err := file.CreatePending(out)
	require.NoError(t, err)
	defer killed.Abort()
	deconv(t, "convert", sawtoothFile(t, 20), "-o", out).ok()
	left, err := os.ReadDir(filepath.Dir(out))
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestAWAVFromRunStaysWithinFullScale(t *testing.T) {
	in, _ := distortedPAM(t, "in.wav", 6000)
	dir := t.TempDir()
	deconv(t, "run", in, "-o", dir+"/out.wav").ok()
	deconv(t, "run", in, "-o", dir+"/unit.wav", "--headroom", "0").ok()
	unit := valuesIn(t, dir+"/unit.wav")
	assert.Greater(t, slices.Max(unit), float32(1))
	for i := range unit {
		unit[i] /= 10
	}
	assert.InDeltaSlice(t, unit, valuesIn(t, dir+"/out.wav"), 1e-6)
}

func TestRunNamesTheChannelsThatItLeavesOut(t *testing.T) {
	in := writeRecording(t, "in.wav", stream.Format{Rate: 1000, Channels: 3}, sawtooth(3000))
	assert.Contains(t, deconv(t, "run", in, "--json").ok().stderr, "has the channels 0, 1, 2, and only the first was used")
	assert.Empty(t, deconv(t, "run", in, "--json", "--channel", "0").ok().stderr)
}

func TestAnOfflineRunKeepsAPipesSamplesUntilItsResultsAreInPlace(t *testing.T) {
	path, _ := distortedPAM(t, "in.wav", 6000)
	values, dir := valuesIn(t, path), t.TempDir()
	copies := func() []string {
		names, _ := filepath.Glob(dir + "/out-input-*.sigmf-meta")
		return names
	}
	r, w := io.Pipe()
	source := pipeOf(t, values)
	go func() {
		defer w.Close() //nolint:errcheck // It cannot fail.
		_, err := io.Copy(w, source)
		assert.NoError(t, err)
		// What a kill would leave is what is there now.
		assert.Eventually(t, func() bool {
			if len(copies()) == 0 {
				return false
			}
			kept, err := file.Open(copies()[0], file.ReaderConfig{})
			return err == nil && kept.Close() == nil && kept.Frames() == int64(len(values))
		}, 20*time.Second, 5*time.Millisecond)
	}()
	args := []string{"run", "-", "--format", "f32", "--offline", "-o", dir + "/out.f32"}
	deconvWith(t.Context(), t, r, args...).ok()
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)

	broken := io.MultiReader(pipeOf(t, values), iotest.ErrReader(syscall.EIO))
	o := deconvWith(t.Context(), t, broken, args...)
	assert.Equal(t, exitFailed, o.status)
	require.Len(t, copies(), 1)
	assert.Contains(t, o.stderr, copies()[0])
	assert.Equal(t, values, valuesIn(t, copies()[0]))
}

func TestRunKeepsTheTimeAcrossMissingRows(t *testing.T) {
	const rows, from, to = 6000, 4000, 4100
	path, _ := distortedPAM(t, "in.wav", rows)
	var table strings.Builder
	table.WriteString("time,v\n")
	for i, v := range valuesIn(t, path) {
		if i < from || i >= to {
			fmt.Fprintf(&table, "%d,%g\n", i, v)
		}
	}
	in, dir := writeText(t, "in.csv", table.String()), t.TempDir()
	deconv(t, "run", path, "-o", dir+"/whole.f32").ok()
	whole := len(valuesIn(t, dir+"/whole.f32"))
	for _, flags := range [][]string{nil, {"--offline"}, {"--state", dir + "/state.json"}} {
		deconv(t, append([]string{"run", in, "-o", dir + "/out.f32"}, flags...)...).ok()
		assert.Len(t, valuesIn(t, dir+"/out.f32"), whole, flags)
	}
}

func TestAFloatWAVKeepsItsValuesAndSaysIfAPlayerWouldClipThem(t *testing.T) {
	volts := []float32{0.5, -3, 2}
	in, out := writeRecording(t, "in.f32", mono48k, volts), filepath.Join(t.TempDir(), "out.wav")
	assert.Contains(t, deconv(t, "convert", in, "--rate", "48k", "-o", out).ok().stderr, "give --headroom 10")
	assert.Equal(t, volts, valuesIn(t, out))
	assert.NotContains(t, deconv(t, "convert", in, "--rate", "48k", "-o", out, "--headroom", "10").ok().stderr, "player")
	assert.Less(t, -slices.Min(valuesIn(t, out)), float32(1))
}
