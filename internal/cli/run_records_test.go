package cli

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

const shotLength, shotCount = 400, 60

// shotFrames returns echoes and what a ringing transducer makes of them, as frames with a channel for each shot.
func shotFrames() (echoes, received []float32) {
	rng := rand.New(rand.NewPCG(1, 2))
	echoes, received = make([]float32, shotLength*shotCount), make([]float32, shotLength*shotCount)
	for shot := range shotCount {
		for range 3 {
			echoes[(20+rng.IntN(shotLength-40))*shotCount+shot] = float32(1 - 2*rng.IntN(2))
		}
		var last, before float64
		offset := rng.NormFloat64()
		for i := shot; i < len(echoes); i += shotCount {
			last, before = float64(echoes[i])+1.3*last-0.8*before, last
			received[i] = float32(last + offset + 0.005*rng.NormFloat64())
		}
	}
	return echoes, received
}

// requireEchoes requires that frames hold the echoes, within a sample of their time.
func requireEchoes(t *testing.T, echoes, frames []float32) {
	t.Helper()
	require.Len(t, frames, len(echoes))
	likeness := max(math.Abs(vec.Dot(echoes, frames)), math.Abs(vec.Dot(echoes[:len(echoes)-shotCount], frames[shotCount:])))
	require.Greater(t, likeness/math.Sqrt(vec.Dot(echoes, echoes)*vec.Dot(frames, frames)), 0.95)
}

func TestRecordsKeepTheirShape(t *testing.T) {
	check.Long(t)
	echoes, x := shotFrames()
	table, dir := writeRecording(t, "shots.csv", stream.Format{Rate: 1e6, Channels: shotCount}, x), t.TempDir()
	for _, name := range []string{"out.csv", "out.npy"} {
		s := summaryOf[runSummary](deconv(t, "run", table, "--records", "-o", filepath.Join(dir, name), "--json"))
		assert.True(t, s.Locked)
		assert.Equal(t, recordsSummary{shotCount, shotLength}, s.recordsSummary)
		format, y := readRecording(t, filepath.Join(dir, name))
		assert.Equal(t, shotCount, format.Channels)
		requireEchoes(t, echoes, y)
	}

	// The same values, as a scan of 6 by 10 places.
	shape, scan, out := file.Shape{Sizes: []int64{shotLength, 6, 10}}, filepath.Join(dir, "scan.npy"), filepath.Join(dir, "clean.npy")
	w, err := file.Create(scan, stream.Format{Channels: 1}, file.WriterConfig{Shape: shape})
	require.NoError(t, err)
	require.NoError(t, w.Write(x))
	require.NoError(t, w.Close())
	deconv(t, "run", scan, "-o", out).fails(exitFailed, "--records")
	assert.Contains(t, deconv(t, "run", scan, "--records", "-o", out).ok().stdout, "60 records of 400 samples")
	r, err := file.Open(out, file.ReaderConfig{Flat: true})
	require.NoError(t, err)
	assert.Equal(t, shape, r.Shape())
	var y []float32
	_, err = stream.Copy(t.Context(), stream.SinkFunc(func(block []float32) error { y = append(y, block...); return nil }), r)
	require.NoError(t, err)
	require.NoError(t, r.Close())
	requireEchoes(t, echoes, y)

	if page := filepath.Join(dir, "report.html"); report.Available {
		deconv(t, "run", scan, "--records", "--report", page).ok()
		assert.Contains(t, string(contentOf(t, page)), "<h2>Records</h2>")
	}
}

func TestManyColumnsSuggestRecords(t *testing.T) {
	_, x := shotFrames()
	path := writeRecording(t, "shots.npy", stream.Format{Channels: shotCount}, x)
	assert.Contains(t, summaryOf[runSummary](deconv(t, "run", path, "--json")).Suggestions, "--records")
	assert.NotContains(t, summaryOf[runSummary](deconv(t, "run", path, "--channel", "3", "--json")).Suggestions, "--records")

	for flags, words := range map[string]string{
		"--sps 4":       "--records keeps each sample in its place",
		"--feedback":    "--records fits one plain filter",
		"--duration 1s": "leave out --duration",
	} {
		deconv(t, append(strings.Fields("run --records --json "+flags), path)...).fails(exitUsage, words)
	}
	deconv(t, "run", writeRecording(t, "short.npy", stream.Format{Channels: 10}, x[:200]), "--records", "--json").fails(exitUsage, "--records=rows")
	deconv(t, "run", path, "--records", "rows", "--json").fails(exitUsage, "--records=rows")
}

func TestOnlyAnAxisThatWasNotNamedIsDoubted(t *testing.T) {
	check.Long(t)
	_, x := shotFrames()
	rows := make([]float32, len(x))
	for i, v := range x {
		rows[i%shotCount*shotLength+i/shotCount] = v
	}
	table, out := writeRecording(t, "shots.csv", stream.Format{Channels: shotLength}, rows), filepath.Join(t.TempDir(), "out.npy")
	assert.Contains(t, deconv(t, "run", table, "--records", "-o", out).ok().stdout, "--records=rows")
	named := deconv(t, "run", table, "--records=rows", "-o", out).ok()
	assert.NotContains(t, named.stdout+named.stderr, "columns")
}

func TestTraceWritesTheLearningCurve(t *testing.T) {
	in, trace := writeF32(t, twoLevels(1, 5120, 1, 0.1)), filepath.Join(t.TempDir(), "trace.csv")
	for _, algorithm := range algorithmNames {
		deconv(t, "run", in, "--algo", algorithm, "--trace", trace).ok()
		rows := strings.Fields(string(contentOf(t, trace)))
		require.Len(t, rows, 21)
		assert.True(t, strings.HasPrefix(rows[20], "5120,-"), rows[20])
	}
	deconv(t, "run", in, "--offline", "--trace", trace).fails(exitUsage, "leave out one of them")
}

func TestRecordsGiveTheSameResultOnOneCore(t *testing.T) {
	_, received := shotFrames()
	in, dir := writeRecording(t, "shots.npy", stream.Format{Channels: shotCount}, received), t.TempDir()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	deconv(t, "run", in, "--records", "-o", dir+"/two.npy").ok()
	runtime.GOMAXPROCS(1)
	deconv(t, "run", in, "--records", "-o", dir+"/one.npy").ok()
	assert.Equal(t, readText(t, dir+"/two.npy"), readText(t, dir+"/one.npy"))
}
