package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/stream"
)

// cauchyTone returns a sinusoid of amplitude 1 in Cauchy noise of the given scale.
func cauchyTone(n int, cyclesPerSample, noise float64) []float32 {
	rng := rand.New(rand.NewPCG(1, 1))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Sin(2*math.Pi*cyclesPerSample*float64(i)) + noise*math.Tan(math.Pi*rng.Float64()))
	}
	return x
}

func writeF32(t *testing.T, x []float32) string {
	t.Helper()
	return writeRecording(t, "in.f32", stream.Format{Channels: 1}, x)
}

// pipeF32 runs a command line with samples on a pipe.
func pipeF32(t *testing.T, x []float32, args ...string) outcome {
	t.Helper()
	raw, err := binary.Append(nil, binary.LittleEndian, x)
	require.NoError(t, err)
	return deconvWith(t.Context(), t, bytes.NewBuffer(raw), append(args, "-", "--format", "f32")...)
}

// readingsOf decodes the lines that --every --json printed.
func readingsOf[T any](o outcome) (readings []T) {
	o.t.Helper()
	for line := range strings.Lines(o.ok().stdout) {
		var reading T
		require.NoError(o.t, json.Unmarshal([]byte(line), &reading))
		readings = append(readings, reading)
	}
	return readings
}

func TestGCFTable(t *testing.T) {
	o := deconv(t, "gcf", writeF32(t, []float32{0, 1, 0, 1, 0, 1}), "--lags", "2", "--bandwidth", "0.5")
	header, rows := o.table()
	assert.Equal(t, []string{"lag", "gcf"}, header)
	assert.InDeltaSlice(t, []float64{0, 1, 1, math.Exp(-2), 2, 1}, slices.Concat(rows...), 1e-6)
	assert.Equal(t, "Analysed 6 samples with 2 lags and a bandwidth of 0.5.\n", o.stderr)
}

func TestGCFChannels(t *testing.T) {
	path := writeRecording(t, "in.wav", stream.Format{Rate: 8000, Channels: 2}, slices.Repeat([]float32{0, 0, 0.3, 0.4}, 10))
	for flags, distance := range map[string]float64{"": 0.3, "--channel 1": 0.4, "--channel 0 --channel 1": 0.5, "--iq": 0.5} {
		s := summaryOf[gcfSummary](deconv(t, append(strings.Fields("gcf --json --bandwidth 1 "+flags), path)...))
		assert.InDelta(t, math.Exp(-distance*distance/2), s.GCF[1], 1e-6, flags)
		assert.Equal(t, analysisSummary{timingSummary: timingSummary{Samples: 20}, Rate: 8000, Lags: 10, Bandwidth: 1}, s.analysisSummary)
	}
}

func TestGCFEvery(t *testing.T) {
	x := cauchyTone(2500, 0.1, 0.1)
	header, rows := pipeF32(t, x, "gcf", "--lags", "1", "--rate", "10k", "--every", "100ms").table()
	assert.Equal(t, []string{"samples", "lag", "gcf"}, header)
	require.Len(t, rows, 6)
	for i, n := range []int{1000, 2000, 2500} {
		_, whole := deconv(t, "gcf", writeF32(t, x[:n]), "--lags", "1").table()
		assert.Equal(t, []float64{float64(n), 1, whole[1][1]}, rows[2*i+1], "a reading is the result for the input so far")
	}

	// It passes over readings that come too early, and does not repeat the last.
	o := pipeF32(t, append(make([]float32, 1000), x...), "gcf", "--lags", "600", "--every", "500", "--json")
	readings := readingsOf[gcfSummary](o)
	require.Len(t, readings, 5)
	assert.EqualValues(t, 1500, readings[0].Samples)
	assert.Contains(t, o.stderr, "no reading for now: the signal is constant")
}

func TestGCFTellsOfSkippedSamplesAndChangesOfLevel(t *testing.T) {
	x := cauchyTone(5*gcf.WarmUp, 0.0371, 0)
	assert.NotContains(t, deconv(t, "gcf", writeF32(t, x), "--lags", "2").ok().stderr, "warning")
	for i := range gcf.WarmUp {
		x[i] /= 1000
	}
	x[5], x[9] = float32(math.NaN()), float32(math.Inf(1))
	o := pipeF32(t, x, "gcf", "--lags", "2", "--json")
	assert.EqualValues(t, 2, summaryOf[gcfSummary](o).Skipped)
	assert.Contains(t, o.stderr, "left out 2 NaN or infinite samples")
	assert.Equal(t, 1, summaryOf[gcfSummary](o).LevelChanges)
	assert.Regexp(t, `a bandwidth of 1\.0\d*, after it followed 1 change of level`, pipeF32(t, x, "gcf", "--lags", "2").ok().stderr)
}

func TestGCFAndSpectrumRefuse(t *testing.T) {
	x := cauchyTone(100, 0.1, 0)
	gaps := slices.Clone(x)
	for i := 0; i < len(gaps); i += 2 {
		gaps[i] = float32(math.NaN())
	}
	for _, c := range []struct {
		x      []float32
		flags  string
		status int
		words  string
	}{
		{x, "--lags 100", exitFailed, "has 100 usable samples, too few for 100 lags; give --lags 99 or less"},
		{x[:1], "", exitFailed, "has 1 usable sample; a correlation needs at least 2"},
		{make([]float32, 100), "", exitFailed, "is constant"},
		{gaps, "", exitFailed, "NaN or infinite samples that some lag has no pair"},
		{x, "--bandwidth 0", exitUsage, "must be above 0"},
		{x, "--bandwidth 1e-60", exitUsage, "the bandwidth must be from 1e-37"},
		{x, "--lags 0", exitUsage, "must be at least 1"},
		{x, "--lags 2M", exitUsage, "must be at most 1048576"},
		{x, "--every 0.5", exitUsage, "a time with its unit"},
		{x, "--every 1s", exitUsage, "--every as a time needs a sample rate"},
		{x, "--window 10 --lags 10", exitUsage, "must hold more samples than lags"},
		{x, "--window 1h --rate 1M", exitUsage, "--window may hold at most 16,777,216 samples"},
		{x, "--window 16M --lags 1M", exitUsage, "and the limit is 512; give fewer --lags"},
		{x, "--window 50 --memory 50", exitUsage, "not both"},
	} {
		for _, command := range []string{"gcf", "spectrum"} {
			args := append([]string{command}, strings.Fields(c.flags)...)
			for _, o := range []outcome{deconv(t, append(args, writeF32(t, c.x))...), pipeF32(t, c.x, args...)} {
				o.fails(c.status, c.words)
				assert.Empty(t, o.stdout)
			}
		}
	}
}
