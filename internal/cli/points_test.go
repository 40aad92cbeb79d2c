package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
	"github.com/deconv/deconv/stream"
)

// twoLevels returns n values at ±level, in Gaussian noise.
func twoLevels(seed uint64, n int, level, noise float64) []float32 {
	r, x := rand.New(rand.NewPCG(seed, 5)), make([]float32, n)
	for i := range x {
		x[i] = float32(level*float64(2*r.IntN(2)-1) + noise*r.NormFloat64())
	}
	return x
}

// writePoints writes a recording at 10 kHz whose frames have dim values.
func writePoints(t *testing.T, dim int, values ...float32) string {
	return writeRecording(t, "points.wav", stream.Format{Rate: 10000, Channels: dim}, values)
}

func TestStatisticsOfOldFaithful(t *testing.T) {
	eruptions := func(args ...string) outcome {
		return deconv(t, append(args, check.SharedData(t, "series/faithful.csv"), "--channel", "eruptions")...)
	}
	assert.InEpsilon(t, 0.394293, summaryOf[densitySummary](eruptions("density", "--json")).Bandwidth, 1e-5)

	header, rows := eruptions("density", "--bandwidth", "0.3", "--range", "2,4.5", "--points", "6").table()
	assert.Equal(t, []string{"x", "density"}, header)
	assert.InEpsilonSlice(t, []float64{2, 0.366550, 3, 0.0554835, 4.5, 0.490366}, slices.Concat(rows[0], rows[2], rows[5]), 1e-5)

	for flag, want := range map[string]float64{"--order=1": 1.073262, "--order=2": 1.010589, "--order=3": 0.968709, "--quadratic": 1.132009} {
		assert.InEpsilon(t, want, summaryOf[entropySummary](eruptions("entropy", "--bandwidth", "0.3", "--json", flag)).Entropy, 1e-5, flag)
	}

	// Its two clusters are the eruptions under 3 minutes and the rest.
	found := summaryOf[clusterSummary](eruptions("cluster", "-k", "2", "--bandwidth", "0.3", "--json"))
	assert.InEpsilonSlice(t, []float64{5.429074, 0.00438716}, []float64{found.Divergence, found.InformationCut}, 1e-5)
}

func TestDensityTables(t *testing.T) {
	x := twoLevels(1, 6000, 1, 0.3)
	for dim, want := range map[int]struct {
		header string
		rows   int
	}{1: {"x,density", 1000}, 2: {"x,y,density", 40000}, 3: {"x1,x2,x3,density", 1000}} {
		header, rows := deconv(t, "density", writePoints(t, dim, x...)).table()
		assert.Equal(t, want.header, strings.Join(header, ","))
		assert.Len(t, rows, want.rows)
	}

	x[7], x[9] = 1e30, float32(math.NaN())
	spiked := deconv(t, "density", writePoints(t, 1, x...), "--kernel", "Biweight", "--json")
	s := summaryOf[densitySummary](spiked)
	assert.InDelta(t, 1, math.Abs(s.Mode[0]), 0.2)
	assert.InDelta(t, 1, *s.Coverage, 0.01)
	assert.Equal(t, "biweight", s.Kernel)
	assert.Contains(t, spiked.stderr, "left out 1 sample")

	narrow := []string{"density", writePoints(t, 1, x...), "--bandwidth", "5e-4", "--json"}
	assert.InDelta(t, 1, *summaryOf[densitySummary](deconv(t, narrow...)).Coverage, 0.01)
	assert.Contains(t, deconv(t, append(narrow, "--points", "1000")...).ok().stderr, "raise --points")
}

func TestEntropyOfIQNoise(t *testing.T) {
	path := writeRecording(t, "noise.cf32", stream.Format{Channels: 1, Complex: true}, twoLevels(1, 40000, 0, 1))
	s := summaryOf[entropySummary](deconv(t, "entropy", path, "--json"))
	assert.Equal(t, 2, s.Dimensions)
	assert.InDelta(t, math.Log(2*math.Pi*math.E), s.Entropy, 0.03)
}

func TestDivergenceOfRecordings(t *testing.T) {
	a, b := writePoints(t, 1, 0, 0), writePoints(t, 1, 2, 2, 2)
	s := summaryOf[divergenceSummary](deconv(t, "divergence", a, b, "--bandwidth", "0.5", "--json"))
	assert.InDeltaSlice(t, []float64{4, math.Exp(-4)}, []float64{s.Divergence, s.InformationCut}, 1e-12)
	s = summaryOf[divergenceSummary](deconv(t, "divergence", a, b, a, "--bandwidth", "0.5", "--json"))
	assert.InDelta(t, (1+2*math.Exp(-4))/3, s.InformationCut, 1e-12)
}

func TestRunningDivergenceFindsAChange(t *testing.T) {
	reference := writePoints(t, 1, twoLevels(1, 5000, 0.98, 0.2)...)
	input := writePoints(t, 1, slices.Concat(twoLevels(2, 3000, 0.98, 0.2), twoLevels(3, 3200, 0.8, 0.6))...)
	header, rows := deconv(t, "divergence", reference, input, "--window", "100ms", "--every", "500").table()
	assert.Equal(t, []string{"samples", "divergence"}, header)
	require.Len(t, rows, 11)
	for i, row := range rows {
		assert.InDelta(t, 1000+500*i, row[0], 0)
		if row[0] != 3500 { // half changed
			assert.Equal(t, row[0] > 3000, row[1] > 0.015, "%v", row)
		}
	}
	s := summaryOf[divergenceSummary](deconv(t, "divergence", input, input, "--window", "6200", "--json"))
	assert.EqualValues(t, 6200, s.Samples)
	assert.InDelta(t, 1, s.InformationCut, 1e-6)
}

func TestRunningDivergenceOfASimulatedConverter(t *testing.T) {
	path := writePoints(t, 1, twoLevels(1, 5000, 1, 0.2)...)
	_, rows := deconv(t, "divergence", path, "--adc", "mcp3208", "--simulate", path, "--channel", "3", "--window", "50", "--duration", "0.3s").table()
	require.NotEmpty(t, rows)
	assert.Greater(t, rows[0][1], 0.1, "the chip sees the recording shifted into its range")
}

func TestRunningDivergenceAllocatesNothing(t *testing.T) {
	monitor, err := parzen.NewMonitor(parzen.Scalars([]float64{-1, 1}), parzen.MonitorConfig{Window: 100})
	require.NoError(t, err)
	block := twoLevels(1, 1000, 1, 0.2)
	for _, json := range []bool{false, true} {
		w := &divergenceWatch{monitor: monitor, dim: 1, every: 100, due: 100, json: json, out: io.Discard, line: make([]byte, 0, 128)}
		assert.Zero(t, testing.AllocsPerRun(2, func() { _ = w.Write(block) }))
		assert.EqualValues(t, 30, w.readings)
	}
}

func TestClusterKeepsARowForEverySample(t *testing.T) {
	nan := float32(math.NaN())
	o := deconv(t, "cluster", writePoints(t, 2, nan, 0, 5, 5, 0.1, 0, 5, 5.5, 1, nan, 0, 0), "-k", "2").ok()
	assert.Equal(t, "x,y,label\n,,-1\n5,5,1\n0.1,0,0\n5,5.5,1\n,,-1\n0,0,0\n", o.stdout)
	assert.Contains(t, o.stderr, "5, 5.25")
}

func TestStatisticsRefuse(t *testing.T) {
	good, pairs, flat := writePoints(t, 1, 1, 2, 4), writePoints(t, 2, 1, 2, 4, 8), writePoints(t, 1, 3, 3, 3)
	for _, c := range []struct {
		status int
		words  string
		args   []string
	}{
		{exitFailed, "constant", []string{"density", flat}},
		{exitFailed, "constant", []string{"cluster", flat, "-k", "2"}},
		{exitFailed, "constant", []string{"divergence", flat, good, "--window", "2"}},
		{exitFailed, "too few points", []string{"entropy", writePoints(t, 1, 1)}},
		{exitFailed, "every sample holds NaN", []string{"entropy", writePoints(t, 1, float32(math.NaN()))}},
		{exitFailed, "more than the 3 points", []string{"cluster", good, "-k", "4"}},
		{exitFailed, "matching channels", []string{"divergence", good, pairs}},
		{exitFailed, "shorten --window", []string{"divergence", good, good, "--window", "9"}},
		{exitFailed, "2 bandwidths", []string{"entropy", good, "--bandwidth", "1,2"}},
		{exitUsage, "above 0", []string{"entropy", good, "--bandwidth", "0"}},
		{exitUsage, "triweight", []string{"density", good, "--kernel", "box"}},
		{exitUsage, "not both", []string{"entropy", good, "--order", "2", "--quadratic"}},
		{exitUsage, "one real channel", []string{"density", pairs, "--range", "0,1"}},
		{exitUsage, "low and a high", []string{"density", good, "--range", "1,0"}},
		{exitUsage, "how many clusters", []string{"cluster", good}},
		{exitUsage, "at least two", []string{"divergence", good}},
		{exitUsage, "only one input", []string{"divergence", "-", "-"}},
		{exitUsage, "one reference", []string{"divergence", good, good, good, "--window", "2"}},
		{exitUsage, "needs --window", []string{"divergence", good, good, "--every", "2"}},
		{exitUsage, "from 2 to", []string{"divergence", good, good, "--window", "1"}},
	} {
		t.Run(fmt.Sprint(c.args[0], " ", c.words), func(t *testing.T) { deconv(t, c.args...).fails(c.status, c.words) })
	}
}

func TestASignalEndsALongComputation(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	cmd := new(cobra.Command)
	cmd.SetContext(ctx)
	require.ErrorIs(t, interruptibly(cmd, func() error {
		interrupt()
		<-t.Context().Done()
		return nil
	}), context.Canceled)
}

func TestALongInputIsSampledFromEndToEnd(t *testing.T) {
	check.Long(t)
	defer func(was int) { maxPointValues = was }(maxPointValues)
	maxPointValues = 1000
	x := slices.Concat(twoLevels(1, 7500, 0, 0.1), []float32{float32(math.NaN())}, slices.Repeat([]float32{5}, 2500))
	path := writePoints(t, 1, x...)

	deviation := 5 * math.Sqrt(0.25*0.75)
	h := summaryOf[entropySummary](deconv(t, "entropy", path, "--bandwidth", "normal", "--json")).Bandwidth
	assert.InEpsilon(t, 1.06*deviation*math.Pow(10000, -0.2), h, 0.05, "the bandwidth is the whole input's")

	o := deconv(t, "cluster", path, "-k", "2", "--json")
	s := summaryOf[clusterSummary](o)
	assert.Equal(t, []int64{1000, 10001, 1}, []int64{s.Samples, s.Read, s.Skipped})
	assert.InDelta(t, 250, s.Clusters[1].Samples, 45, "a quarter, within three deviations")
	assert.Contains(t, o.stderr, "drawn at random")

	rows := strings.Fields(deconv(t, "cluster", path, "-k", "2").ok().stdout)[1:]
	for i := range rows {
		_, rows[i], _ = strings.Cut(rows[i], ",")
	}
	assert.Equal(t, strings.Repeat("0", 7500)+"-1"+strings.Repeat("1", 2500), strings.Join(rows, ""))
}
