package gcf

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/vec"
)

func cauchy(rng *rand.Rand) float64 { return math.Tan(math.Pi * rng.Float64()) }

// inputs give value number i of a signal whose natural bandwidth is about 1.
var inputs = map[string]func(rng *rand.Rand, i int) float64{
	"Gaussian":   func(rng *rand.Rand, _ int) float64 { return rng.NormFloat64() },
	"Cauchy":     func(rng *rand.Rand, _ int) float64 { return cauchy(rng) / 1.5 },
	"drift":      func(rng *rand.Rand, i int) float64 { return 1e4 + float64(i)/500 + rng.NormFloat64() },
	"steps":      func(rng *rand.Rand, i int) float64 { return 300*float64(i/7001%2) + rng.NormFloat64() },
	"tone":       func(_ *rand.Rand, i int) float64 { return 3 * tone(0.0123, i) },
	"two levels": func(_ *rand.Rand, i int) float64 { return 7.3 * float64(i/6%2) },
	"clicks": func(rng *rand.Rand, _ int) float64 {
		return []float64{0, 0, 0, 0, 0, 0, 0, 0, 3e38, -20}[rng.IntN(10)] * float64(rng.IntN(2))
	},
}

func input(name string, n int, seed uint64) []float32 {
	rng, value := random(seed), inputs[name]
	return series(n, func(i int) float64 { return value(rng, i) })
}

// drawLongCase returns a config that takes long blocks, and a signal for it.
func drawLongCase(t *rapid.T) (Config, []float32) {
	config := Config{
		Complex:   !testing.Short() && rapid.IntRange(0, 9).Draw(t, "complex") == 9,
		Bandwidth: rapid.SampledFrom([]float64{0, 1, 1, 0.3, 0.03, 1e-4, 50}).Draw(t, "bandwidth"),
	}
	width, rng := config.frameLen(), random(rapid.Uint64().Draw(t, "seed"))
	config.Lags = fewestLags[width-1] + rng.IntN(2500)
	samples := config.Lags + 1 + rng.IntN(config.blockLen()*4/width)>>rapid.SampledFrom([]int{0, 0, 0, 10}).Draw(t, "short")
	switch rapid.SampledFrom([]string{"all", "window", "memory"}).Draw(t, "averaging") {
	case "window":
		config.Window = config.Lags + 1 + rng.IntN(samples)
	case "memory":
		config.Memory = rapid.SampledFrom([]float64{1, 100, 5000}).Draw(t, "memory")
	}
	x := input(rapid.SampledFrom(slices.Sorted(maps.Keys(inputs))).Draw(t, "input"), samples*width, rng.Uint64())
	clear(x[:rapid.SampledFrom([]int{0, 0, len(x) / 2}).Draw(t, "lead-in")])
	for _, lost := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 30, config.Lags}), 0, 2).Draw(t, "gaps") {
		at := rng.IntN(samples)
		x = slices.Insert(x, at*width, slices.Repeat([]float32{nan}, lost*width)...)
	}
	return config, x
}

// byDirectSum returns an estimator that takes short blocks, whatever its lags.
func byDirectSum(t require.TestingT, config Config, x []float32) *Estimator {
	e := estimate(t, config, nil)
	e.sums = newShortBlocks(config, &e.history, &e.follower.schedule)
	require.NoError(t, e.Write(x))
	return e
}

func TestLongBlocksMatchTheDirectSumHoweverCut(t *testing.T) {
	check.Long(t)
	var worst float64
	check.Property(t, func(t *rapid.T) {
		config, x := drawLongCase(t)
		e := estimate(t, config, nil)
		writeInPieces(t, e, x, config.frameLen())
		got, err := e.Values()
		want, wantErr := byDirectSum(t, config, x).Values()
		require.Equal(t, wantErr, err)
		if err != nil {
			return
		}
		for lag := range want {
			if d := math.Abs(got[lag] - want[lag]); !(d < 1e-5) {
				t.Fatalf("%+v, lag %d: %g, not %g", config, lag, got[lag], want[lag])
			} else {
				worst = max(worst, d)
			}
		}
		if e.LevelChanges() == 0 {
			require.InDelta(t, doubleLoop(config, x, e.Bandwidth(), config.Lags), got[config.Lags], 1e-5)
		}
		require.True(t, slices.Equal(values(t, estimate(t, config, x)), got), "one write against many")
	})
	t.Logf("worst error %.2g", worst)
}

// A signal of two values has one distance at its odd lags, so no error averages out.
func TestEveryDistanceIsWithinTheTolerance(t *testing.T) {
	var worst float64
	for _, config := range []Config{{Lags: 4096, Bandwidth: 1}, {Lags: 16384, Bandwidth: 1, Complex: true}} {
		width, ratio := config.frameLen(), 1.1
		if config.Complex || testing.Short() {
			ratio = 2.1
		}
		for d := 0.3; d < 100/float64(width*width*width); d *= ratio {
			x := series(width*config.Lags*3, func(i int) float64 { return d * float64(i/width%2) })
			for lag, got := range values(t, estimate(t, config, x)) {
				worst = max(worst, math.Abs(got-math.Exp(-d*d*float64(width*(lag%2))/2)))
			}
			require.Less(t, worst, 1e-5, "%+v, distance %g", config, d)
		}
		if testing.Short() {
			break
		}
	}
	t.Logf("worst error %.2g", worst)
}

// The benchmark's soak writes all 10^10 samples. This skips to the end of them.
func TestLongBlocksStayAccurateAfterTenBillionSamples(t *testing.T) {
	for _, config := range []Config{{Window: 10_000}, {Memory: 500}} {
		config.Lags, config.Bandwidth = 512, 1
		e := estimate(t, config, gaussian(20_000, 1))
		b := e.sums.(*longBlocks)
		b.finish()
		places := int64(len(b.ring) / len(b.totals))
		blocks := 1e10 / b.length / places * places
		b.started, e.history.count = b.started+blocks, e.history.count+blocks*b.length
		if config.Window != 0 {
			b.kept += blocks
		}
		x := input("Cauchy", 20_000, 2)
		require.NoError(t, e.Write(x))
		assert.InDeltaSlice(t, values(t, byDirectSum(t, config, x)), values(t, e), 1e-5, "%+v", config)
	}
}

func TestEachInputTakesItsMethod(t *testing.T) {
	for _, c := range []struct {
		input           string
		bandwidth       float64
		direct, expands bool
	}{{"Gaussian", 1, false, true}, {"Cauchy", 1, false, true}, {"drift", 1, false, true}, {"Gaussian", 1e-4, false, false}, {"two levels", 1e-4, true, false}} {
		config := Config{Lags: 4096, Bandwidth: c.bandwidth}
		j := &estimate(t, config, input(c.input, 2*config.blockLen(), 1)).sums.(*longBlocks).job
		assert.Equal(t, c.direct, j.direct, "%+v", c)
		assert.Equal(t, c.expands, !j.direct && !j.cells.core.Empty(), "%+v", c)
	}
}

// workDone returns the number of samples whose pairs an estimator has summed.
func workDone(b *shortBlocks) float64 {
	return float64(b.done) + blockLen*float64(max(b.nextLag-1, 0))/float64(len(b.totals)-1)
}

func TestAShortBlocksWorkIsSpreadOverTheSamples(t *testing.T) {
	const call = 64
	for _, config := range []Config{{Lags: 256}, {Lags: 256, Complex: true, Window: 5000}} {
		most := 2.0*call + blockLen/float64(config.Lags) // After the warm-up a call does twice its own work.
		width := config.frameLen()
		e := estimate(t, config, nil)
		b := e.sums.(*shortBlocks)
		for piece := range slices.Chunk(input("Cauchy", 5*WarmUp*width, 1), call*width) {
			before := workDone(b)
			require.NoError(t, e.Write(piece))
			require.LessOrEqual(t, workDone(b)-before, most, "%+v, after %d samples", config, e.Samples())
		}
		assert.InDelta(t, e.Samples()-blockLen, workDone(b), most, "%+v: it has caught up", config)
	}
}

// No write takes a whole transform, however long that is, and no job is left to finish at its block's end.
func TestALongBlocksWorkIsSpreadOverTheSamples(t *testing.T) {
	check.Long(t)
	const call = 64
	for _, config := range []Config{{Lags: 1024}, {Lags: 4096, Memory: 9000}, {Lags: 40_000}} {
		e := estimate(t, config, nil)
		b, segment := e.sums.(*longBlocks), &e.linear.segment
		x := input("Cauchy", 4*WarmUp+3*config.blockLen(), 1)
		x[len(x)/2] = nan
		var most, whole float64 // in one write, and in one job
		for piece := range slices.Chunk(x, call) {
			started, spent, stage, steps := b.started, b.spent, b.stage, segment.next
			require.NoError(t, e.Write(piece))
			if b.started > started {
				require.Equal(t, finished, stage, "%+v, after %d samples", config, e.Samples())
				whole, spent = max(whole, spent), 0
			}
			most = max(most, b.spent-spent)
			require.LessOrEqual(t, segment.next-steps, 1)
		}
		// A step is at most one transform of vec.StepLen points, or that many pairs.
		step := vec.StepLen * max(sampleCost/2, pairCost)
		assert.Less(t, most, 2*haste*whole*call/float64(b.length)+step, "%+v", config)
		assert.Less(t, most, whole/6, "%+v", config)
		assert.InDeltaSlice(t, values(t, byDirectSum(t, Config{Lags: 40, Memory: config.Memory}, x)), values(t, e)[:41], 1e-5)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, name := range []string{"Gaussian", "Cauchy"} {
		x := input(name, 1<<20, 1)
		for _, config := range []Config{{Lags: 256}, {Lags: 1024}, {Lags: 16384}, {Lags: 16384, Complex: true}} {
			b.Run(fmt.Sprintf("%s/lags=%d/complex=%t", name, config.Lags, config.Complex), func(b *testing.B) {
				e := estimate(b, config, nil)
				for b.Loop() {
					require.NoError(b, e.Write(x))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(e.Samples()), "ns/sample")
			})
		}
	}
}
