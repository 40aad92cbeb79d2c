package gcf

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
)

func drawConfig(t *rapid.T) Config {
	config := Config{
		Channels:  rapid.SampledFrom([]int{0, 1, 1, 3}).Draw(t, "channels"),
		Complex:   rapid.Bool().Draw(t, "complex"),
		Lags:      rapid.IntRange(1, 40).Draw(t, "lags"),
		Bandwidth: rapid.SampledFrom([]float64{0, 0, 0.01, 1, 30}).Draw(t, "bandwidth"),
	}
	if testing.Short() {
		config.Lags = min(config.Lags, 5)
	}
	switch rapid.SampledFrom([]string{"all", "window", "memory"}).Draw(t, "averaging") {
	case "window":
		// Just over a whole number of blocks, so that the lags differ in how many they hold.
		config.Window = rapid.IntRange(0, 4).Draw(t, "blocks")*blockLen + rapid.IntRange(1, 60).Draw(t, "over")
		config.Window = max(config.Window, config.Lags+20)
	case "memory":
		config.Memory = rapid.SampledFrom([]float64{3, 100, 5000}).Draw(t, "memory")
	}
	return config
}

// drawSignal returns noise with an offset, a constant lead-in and a few faults.
func drawSignal(t *rapid.T, config Config) []float32 {
	longest := 2 * WarmUp
	if testing.Short() {
		longest = 2 * blockLen
	}
	rng, width := random(rapid.Uint64().Draw(t, "seed")), config.frameLen()
	samples, leadIn := 100+rng.IntN(longest), rapid.SampledFrom([]int{0, 1, longest / 5}).Draw(t, "lead-in")
	x := append(slices.Repeat([]float32{1000}, leadIn*width),
		series(samples*width, func(int) float64 { return 1000 + rng.NormFloat64() })...)
	for _, fault := range rapid.SliceOfN(rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), 3e38, -3e38}), 0, 5).Draw(t, "faults") {
		x[rng.IntN(len(x))] = float32(fault)
	}
	return x
}

// writeInPieces cuts x at random, and takes a reading at some of the cuts.
func writeInPieces(t *rapid.T, a analyser, x []float32, width int) {
	rng := random(rapid.Uint64().Draw(t, "cuts"))
	for len(x) > 0 {
		n := min(len(x), width*rng.IntN(1<<rng.IntN(14)+1))
		require.NoError(t, a.Write(x[:n]))
		x = x[n:]
		if rng.IntN(8) == 0 {
			_, _ = a.Spectrum(0) // It may be too early, which must do no harm either.
		}
	}
}

func TestMatchesTheDoubleLoopHoweverCut(t *testing.T) {
	var worst float64
	check.Property(t, func(t *rapid.T) {
		config := drawConfig(t)
		x := drawSignal(t, config)
		e := estimate(t, config, nil)
		writeInPieces(t, e, x, config.frameLen())
		v := values(t, e)
		require.Len(t, v, config.Lags+1)
		for lag, got := range v {
			want := doubleLoop(config, x, e.Bandwidth(), lag)
			require.InDelta(t, want, got, 1e-5, "lag %d", lag)
			worst = max(worst, math.Abs(got-want))
		}
		require.Equal(t, values(t, estimate(t, config, x)), v, "one write against many")
	})
	t.Logf("worst error %.2g", worst)
}

func TestLagsLongerThanABlock(t *testing.T) {
	configs := []Config{{Lags: blockLen + 100, Window: 3*blockLen + 50}, {Lags: 65536}}
	if testing.Short() {
		configs = configs[:1]
	}
	for _, config := range configs {
		x := gaussian(config.Lags+3500, 1)
		x[500] = nan
		e := estimate(t, config, x)
		v := values(t, e)
		for _, lag := range []int{1, blockLen - 1, blockLen, blockLen + 1, config.Lags / 2, config.Lags} {
			assert.InDelta(t, doubleLoop(config, x, e.Bandwidth(), lag), v[lag], 1e-5, "%+v, lag %d", config, lag)
		}
	}
}

// besselI0 sums the power series of the modified Bessel function.
func besselI0(x float64) (sum float64) {
	for k, term := 1.0, 1.0; term > 1e-17; k++ {
		sum += term
		term *= x * x / (4 * k * k)
	}
	return sum
}

func TestClosedForms(t *testing.T) {
	const n, h, amplitude, frequency = 200_000, 0.8, 1.5, 0.0371
	k := func(d float64) float64 { return math.Exp(-d * d / (2 * h * h)) }
	rng, mark := random(2), 1.0
	for name, c := range map[string]struct {
		x         []float32
		v         func(m float64) float64
		tolerance float64 // for the random signals, about 4 standard errors
	}{
		"white Gaussian": {gaussian(n, 1), func(float64) float64 { return h / math.Sqrt(h*h+2) }, 4e-3},
		"sinusoid": {
			series(n, func(i int) float64 { return amplitude * tone(frequency, i) }),
			func(m float64) float64 {
				b := math.Pow(amplitude*math.Sin(math.Pi*frequency*m)/h, 2)
				return math.Exp(-b) * besselI0(b)
			}, 5e-5,
		},
		"alternate mark inversion": {
			series(n, func(int) float64 {
				if rng.IntN(2) == 0 {
					return 0
				}
				mark = -mark
				return mark
			}),
			func(m float64) float64 {
				if m == 1 {
					return 1./4 + k(1)/2 + k(2)/4
				}
				return 3./8 + k(1)/2 + k(2)/8
			}, 4e-3,
		},
	} {
		v := values(t, estimate(t, Config{Lags: 16, Bandwidth: h}, c.x))
		assert.InDelta(t, 1, v[0], 0)
		for m := 1; m < len(v); m++ {
			assert.InDelta(t, c.v(float64(m)), v[m], c.tolerance, "%s, lag %d", name, m)
		}
	}
}

func TestLynxValues(t *testing.T) {
	v := values(t, estimate(t, Config{Bandwidth: 0.5}, lynx(t, math.Log10)))
	for lag, want := range map[int]float64{1: 0.810603, 2: 0.581919, 5: 0.332654, 10: 0.706721} {
		assert.InDelta(t, want, v[lag], 1e-6, "lag %d", lag)
	}
}

// skipAhead puts an estimator in the state that it would have after so many
// more blocks of a signal that repeats within a block.
func skipAhead(e *Estimator, blocks int64) {
	b := e.sums.(*shortBlocks)
	for lag := range b.totals {
		if e.config.Window == 0 && e.config.Memory == 0 {
			block := b.extend(tally{}, lag, b.done-blockLen, b.done, -1)
			b.totals[lag].kernel += float64(blocks) * block.kernel
			b.totals[lag].pairs += float64(blocks) * block.pairs
		}
	}
	e.history.count += blocks * blockLen
	b.done += blocks * blockLen
}

// The benchmark's soak writes all 10^10 samples. This skips to the end of them.
func TestSumsStayAccurateAfterTenBillionSamples(t *testing.T) {
	const skipped, fresh = 1e10 / blockLen, 100 * blockLen
	for _, config := range []Config{{}, {Window: 5000}, {Memory: 1000}} {
		config.Lags, config.Bandwidth = 1, 1
		e := estimate(t, config, slices.Repeat([]float32{0, 1}, 8*blockLen))
		old := values(t, e)[1]
		require.InDelta(t, math.Exp(-0.5), old, 4e-6)
		skipAhead(e, skipped)
		require.NoError(t, e.Write(slices.Repeat([]float32{1, 2, 2, 1}, fresh/4)))
		require.Greater(t, e.Samples(), int64(1e10))

		share := 1.0 // of the new signal in the average
		if config.Window == 0 && config.Memory == 0 {
			share = fresh / float64(e.Samples())
		}
		assert.InEpsilon(t, share*(1-old)/2, values(t, e)[1]-old, 0.1, "%+v: the new samples still count", config)
		assert.InDelta(t, old+share*(1-old)/2, values(t, e)[1], 2e-4*share+1e-6, "%+v", config)
	}
}

func TestWindowDoesNotDrift(t *testing.T) {
	check.Long(t)
	config := Config{Lags: 4, Bandwidth: 1, Window: 3 * blockLen}
	x := gaussian(16*blockLen, 3)
	e := estimate(t, config, x)
	first := slices.Clone(values(t, e))
	for range 100 {
		require.NoError(t, e.Write(x))
	}
	assert.InDeltaSlice(t, first, values(t, e), 1e-14)
}

func TestNonFiniteSamplesAreCounted(t *testing.T) {
	x := gaussian(600, 4)
	x[0], x[10], x[11], x[301] = nan, float32(math.Inf(-1)), nan, float32(math.Inf(1))
	e := estimate(t, Config{Complex: true}, x)
	assert.EqualValues(t, 300, e.Samples())
	assert.EqualValues(t, 3, e.Skipped())
}

func TestGapsKeepTheLagsTrue(t *testing.T) {
	// Joining the pieces would put the tone 5 % too high.
	x, config := series(4000, func(i int) float64 { return tone(0.02, i) }), Config{Lags: 200}
	e := estimate(t, config, nil)
	for _, a := range []analyser{e, periodogram(t, config, nil)} {
		for i := 0; i < len(x); i += 20 {
			require.NoError(t, a.Write(x[i:i+19]))
			a.Gap(1)
		}
		assert.InEpsilon(t, 0.02, highest(t, spectrum(t, a, 0)).Frequency, 0.002)
		a.Gap(math.MaxInt64) // This must return.
	}
	assert.EqualValues(t, 3800, e.Samples())
	assert.Zero(t, e.Skipped())
}

func TestAnyBitsGiveAFiniteResult(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		config := drawConfig(t)
		rng := random(rapid.Uint64().Draw(t, "seed"))
		mask := rapid.SampledFrom([]uint32{0xffffffff, 0x800000ff, 0xff000000}).Draw(t, "mask")
		x := make([]float32, 300*config.frameLen())
		for i := range x {
			x[i] = math.Float32frombits(rng.Uint32() & mask)
		}
		for _, a := range []analyser{estimate(t, config, x), periodogram(t, config, x)} {
			for _, power := range spectrum(t, a, 0).Power {
				if !(power >= 0 && power <= math.MaxFloat64) {
					t.Fatalf("power %g", power)
				}
			}
		}
	})
}

func TestNoEstimateYet(t *testing.T) {
	gaps := series(100, func(i int) float64 { return []float64{float64(i), math.NaN()}[i%2] })
	for name, c := range map[string]struct {
		config Config
		x      []float32
		want   error
	}{
		"empty":                   {Config{}, nil, ErrTooShort},
		"one sample":              {Config{}, []float32{1}, ErrTooShort},
		"as many lags as samples": {Config{Lags: 50}, gaussian(50, 1), ErrTooShort},
		"one sample more":         {Config{Lags: 50}, gaussian(51, 1), nil},
		"all NaN":                 {Config{}, slices.Repeat([]float32{nan}, 100), ErrTooShort},
		"constant":                {Config{}, slices.Repeat([]float32{7}, 3000), ErrConstant},
		"constant with bandwidth": {Config{Bandwidth: 1}, []float32{7, nan, 7, 7}, ErrConstant},
		"constant I/Q":            {Config{Complex: true}, slices.Repeat([]float32{1, 2}, 50), ErrConstant},
		"window of NaN":           {Config{Window: 20}, append(gaussian(50, 1), slices.Repeat([]float32{nan}, 20)...), ErrNoPairs},
	} {
		_, err := estimate(t, c.config, c.x).Spectrum(0)
		require.ErrorIs(t, err, c.want, name)
		_, err = periodogram(t, c.config, c.x).Spectrum(0)
		require.ErrorIs(t, err, c.want, name)
	}
	_, err := estimate(t, Config{}, gaps).Values()
	assert.ErrorIs(t, err, ErrNoPairs)
}

func TestBadConfigsAndWrites(t *testing.T) {
	for _, config := range []Config{
		{Channels: -1}, {Channels: MaxChannels + 1}, {Lags: -1}, {Lags: MaxLags + 1},
		{Bandwidth: -1}, {Bandwidth: math.NaN()}, {Bandwidth: math.Inf(1)}, {Bandwidth: 1e-40},
		{Window: -1}, {Window: 1}, {Window: MaxWindow + 1}, {Window: 10, Lags: 10}, {Window: MaxWindow, Channels: 3},
		{Memory: -1}, {Memory: math.NaN()}, {Window: 100, Memory: 100},
	} {
		_, err := NewEstimator(config)
		require.ErrorContains(t, err, "gcf: ", "%+v", config)
		_, err = NewPeriodogram(config)
		require.ErrorContains(t, err, "gcf: ", "%+v", config)
	}
	iq := Config{Complex: true}
	require.ErrorIs(t, estimate(t, iq, nil).Write(make([]float32, 3)), errPartialFrame)
	require.ErrorIs(t, periodogram(t, iq, nil).Write(make([]float32, 3)), errPartialFrame)
	require.ErrorIs(t, estimate(t, Config{}, nil).WriteIQ(make([]complex64, 3)), errNotComplex)
	require.ErrorIs(t, periodogram(t, Config{}, nil).WriteIQ(make([]complex64, 3)), errNotComplex)
}

func TestDefaultLagsFollowTheInput(t *testing.T) {
	for samples, lags := range map[int]int{2: 1, 114: 57, 2100: DefaultLags} {
		assert.Len(t, values(t, estimate(t, Config{}, gaussian(samples, 1))), lags+1)
	}
	assert.Len(t, values(t, estimate(t, Config{Window: 100}, gaussian(500, 1))), 51)
}

func TestResetStartsAfresh(t *testing.T) {
	config, x := Config{Lags: 8}, gaussian(3000, 5)
	before := series(2*WarmUp, func(i int) float64 { return 50 * tone(0.1, i) })
	before[9000] = nan
	for used, fresh := range map[analyser]analyser{
		estimate(t, config, before):    estimate(t, config, x),
		periodogram(t, config, before): periodogram(t, config, x),
	} {
		used.Reset()
		require.NoError(t, used.Write(x))
		assert.Equal(t, spectrum(t, fresh, 0), spectrum(t, used, 0))
	}
}

func TestNothingAllocatesAfterConstruction(t *testing.T) {
	x := gaussian(4*WarmUp, 6)
	x[5000] = nan
	peaks := make([]Peak, 3)
	for _, config := range []Config{{Lags: 8}, {Lags: 8, Window: 3000, Complex: true}, {Lags: 8, Memory: 500, Channels: 2}} {
		e, p := estimate(t, config, nil), periodogram(t, config, nil)
		var failures int
		assert.Zero(t, check.Allocations(func() {
			for _, a := range [...]analyser{e, p} {
				a.Reset()
				_, _ = a.Spectrum(0) // Refusing allocates nothing either.
				for i := 0; i < len(x); i += WarmUp {
					a.Gap(3)
					err := a.Write(x[i : i+WarmUp])
					s, readErr := a.Spectrum(48000)
					if err != nil || readErr != nil || len(s.Peaks(peaks)) == 0 {
						failures++
					}
				}
			}
		}), "%+v", config)
		assert.Zero(t, failures)
	}
}

func TestBytesForetellsTheMemory(t *testing.T) {
	check.Long(t)
	allocated := func(construct func()) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		construct()
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, config := range []Config{
		{Lags: 1024}, {Lags: 40_000, Median: true}, {Lags: 16384, Window: 1 << 20}, {Lags: 16384, Complex: true, Median: true, Memory: 1e5}, {Lags: 4096, Channels: 5},
		{Lags: 4096, ValuesOnly: true},
	} {
		estimator, ordinary := config.Bytes()
		assert.InEpsilon(t, allocated(func() { estimate(t, config, nil) }), estimator, 0.2, "%+v", config)
		assert.InEpsilon(t, allocated(func() { periodogram(t, config, nil) }), ordinary, 0.2, "%+v", config)
	}
}

func TestToeplitz(t *testing.T) {
	v := []float64{1, 0.5, 0.25}
	m := Toeplitz(v)
	v[1] = 9
	assert.True(t, mat.Equal(m, mat.NewDense(3, 3, []float64{1, 0.5, 0.25, 0.5, 1, 0.5, 0.25, 0.5, 1})))
	assert.Panics(t, func() { m.At(3, 3) })

	m = Toeplitz(values(t, estimate(t, Config{Lags: 20}, gaussian(5000, 7))))
	assert.True(t, new(mat.Cholesky).Factorize(m), "white noise gives a positive definite matrix")
	var square mat.Dense
	square.Mul(m, m.T())
	assert.Greater(t, square.At(0, 0), 1.0)
}
