package cli

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

// highestRow returns the frequency at which a column of a table is highest.
func highestRow(rows [][]float64, column int) float64 {
	return slices.MaxFunc(rows, func(a, b []float64) int { return cmp.Compare(a[column], b[column]) })[0]
}

// iqTone returns a complex sinusoid as I and Q.
func iqTone(n int, cyclesPerSample float64) (x []float32) {
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * cyclesPerSample * float64(i))
		x = append(x, float32(cos), float32(sin))
	}
	return x
}

func TestSpectrumFindsAToneInImpulsiveNoise(t *testing.T) {
	path := writeF32(t, cauchyTone(5000, 0.055, 1))
	o := deconv(t, "spectrum", path, "--lags", "128")
	header, rows := o.table()
	assert.Equal(t, []string{"frequency", "power"}, header)
	assert.InDelta(t, 0.055, highestRow(rows, 1), 0.002)
	assert.InDelta(t, 0.5, rows[len(rows)-1][0], 0)
	assert.Regexp(t, `largest peak at 0\.05\d+ cycles a sample \(a period of 18\.\d+ samples\)`, o.stderr)

	s := summaryOf[spectrumSummary](deconv(t, "spectrum", path, "--lags", "128", "--rate", "8k", "--json", "--ordinary", "--peaks", "2"))
	require.Len(t, s.Peaks, 2)
	assert.InDelta(t, 440, s.Peaks[0].Frequency, 4)
	assert.Greater(t, s.Peaks[0].OverMean, 2*s.Peaks[1].OverMean)
	assert.Less(t, s.OrdinaryPeaks[0].OverMean, 2.0)
}

func TestSpectrumRaw(t *testing.T) {
	path := writeF32(t, cauchyTone(500, 0.1, 0))
	_, v := deconv(t, "gcf", path, "--lags", "20").table()
	o := deconv(t, "spectrum", path, "--lags", "20", "--raw")
	_, rows := o.table()
	sum := -1.0
	for _, row := range v {
		sum += 2 * row[1]
	}
	assert.InDelta(t, sum, rows[0][1], 1e-6)
	assert.Regexp(t, `largest peak at 0\.(09|1)`, o.stderr, "and not a side lobe of the line at 0")
}

func TestSpectrumOfIQ(t *testing.T) {
	path := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, iqTone(500, -0.125))
	header, rows := deconv(t, "spectrum", path, "--lags", "32", "--rate", "1000", "--ordinary").table()
	assert.Equal(t, []string{"frequency", "power", "ordinary"}, header)
	assert.InDelta(t, -500, rows[0][0], 0)
	assert.InDelta(t, -125, highestRow(rows, 2), 0)
	assert.InDelta(t, -125, highestRow(rows, 1), 0)
	s := summaryOf[spectrumSummary](deconv(t, "spectrum", path, "--lags", "32", "--rate", "1000", "--json"))
	assert.InDelta(t, -125, s.Peaks[0].Frequency, 0.5)
}

func TestSpectrumListsTheKernelsProductsApart(t *testing.T) {
	x := cauchyTone(10_000, 0.055, 0.01)
	for i, v := range cauchyTone(len(x), 0.125, 0) {
		x[i] += v
	}
	args := []string{"spectrum", writeF32(t, x), "--rate", "8k", "--lags", "256", "--peaks", "3"}
	s := summaryOf[spectrumSummary](deconv(t, append(args, "--json")...))
	assert.InDelta(t, 1440, s.Peaks[0].Frequency+s.Peaks[1].Frequency, 1)
	assert.Greater(t, s.Peaks[2].FalseAlarm, 0.01)
	assert.InDeltaSlice(t, []float64{440, 1000}, s.Products[0].ProductOf, 1)
	assert.Contains(t, deconv(t, args...).ok().stderr, "lines that the signal does not have")
}

func TestSpectrumEveryFollowsAChange(t *testing.T) {
	x := slices.Concat(cauchyTone(4000, 0.1, 0.1), cauchyTone(4000, 0.23, 0.1))
	for _, averaging := range []string{"--window=2s", "--memory=500"} {
		readings := readingsOf[spectrumSummary](pipeF32(t, x, "spectrum", "--lags=64", "--rate=1k", "--every=2s", "--json", averaging))
		require.Len(t, readings, 4)
		for i, hz := range []float64{100, 100, 230, 230} {
			assert.InDelta(t, hz, readings[i].Peaks[0].Frequency, 1, averaging)
		}
	}
}

func TestSpectrumOfALiveInputUsesTheMeasuredRate(t *testing.T) {
	const cyclesPerSample = 0.11
	r, w := io.Pipe()
	go func() {
		for piece := range slices.Chunk(cauchyTone(1000, cyclesPerSample, 0), 20) {
			time.Sleep(20 * time.Millisecond) // The pace does not matter, so long as there is one.
			_ = binary.Write(w, binary.LittleEndian, piece)
		}
		_ = w.Close()
	}()
	s := summaryOf[spectrumSummary](deconvWith(t.Context(), t, r, "spectrum", "-", "--format", "f32", "--live", "--lags", "64", "--json"))
	require.Positive(t, s.MeasuredRate)
	assert.InDelta(t, s.MeasuredRate, s.Rate, 0)
	assert.InEpsilon(t, cyclesPerSample*s.MeasuredRate, s.Peaks[0].Frequency, 0.002)
}

func TestSpectrumJudgesItsPeaks(t *testing.T) {
	tone := writeF32(t, cauchyTone(5000, 0.055, 1))
	o := deconv(t, "spectrum", tone, "--lags", "128", "--ordinary", "--median")
	header, _ := o.table()
	assert.Equal(t, []string{"frequency", "power", "ordinary", "median"}, header)
	assert.Regexp(t, `generalized.*The chance that it is noise is .*\n.*ordinary.*may well be noise.*\n.*median`, o.stderr)

	s := summaryOf[spectrumSummary](deconv(t, "spectrum", tone, "--lags", "128", "--median", "--json"))
	assert.Less(t, s.Peaks[0].FalseAlarm, 1e-4)
	assert.Greater(t, s.Peaks[4].FalseAlarm, 0.05)
	assert.NotEmpty(t, s.MedianPeaks)
	assert.Empty(t, s.OrdinaryPeaks)
}

func TestSpectrumWhitensARandomWalk(t *testing.T) {
	for _, n := range []int{5000, 20_000} { // within the warm-up, and beyond it
		x, walk, rng := cauchyTone(n, 0.2, 0), 0.0, rand.New(rand.NewPCG(1, 1))
		for i := range x {
			walk += rng.NormFloat64()
			x[i] += float32(walk)
		}
		x[100] = float32(math.NaN())
		path := writeF32(t, x)
		assert.Less(t, summaryOf[spectrumSummary](deconv(t, "spectrum", path, "--lags", "128", "--json")).Peaks[0].OverMean, 2.0)
		s := summaryOf[spectrumSummary](deconv(t, "spectrum", path, "--lags", "128", "--whiten", "--json"))
		assert.InDelta(t, 0.2, s.Peaks[0].Frequency, 0.002)
		assert.Greater(t, s.Peaks[0].OverMean, 5.0)
		assert.EqualValues(t, n, s.Samples)
		assert.EqualValues(t, 1, s.Skipped)
		deconv(t, "spectrum", path, "--whiten", "--raw").fails(exitUsage, "--raw or --whiten")
	}
}
