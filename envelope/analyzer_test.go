package envelope_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/check"
)

func TestAWindowAndAMemoryFollowAFaultThatComesAndGoes(t *testing.T) {
	check.Long(t)
	healthy, damaged := faulty(0, 0).Record(30), faulty(outerOrder, 2).Record(10)
	for _, config := range []envelope.Config{{Window: 10 * rate}, {Memory: 3 * rate}} {
		a := newAnalyzer(t, config, races...)
		assert.Empty(t, read(t, a, healthy).Found)
		assert.Equal(t, "outer", read(t, a, damaged).Found)
		assert.Empty(t, read(t, a, healthy).Found)
	}
}

func TestAGapKeepsTheImpactsTiming(t *testing.T) {
	x, a := faulty(outerOrder, 2).Record(6), newAnalyzer(t, envelope.Config{}, races...)
	const kept, lost = 2900, 100
	for part := range slices.Chunk(x, kept+lost) {
		require.NoError(t, a.Write(part[:kept]))
		a.Gap(lost)
	}
	r := read(t, a, nil)
	assert.Equal(t, "outer", r.Found)
	assert.InEpsilon(t, outerOrder*shaft, r.Lines[0].Measured, 1e-3)
	assert.EqualValues(t, len(x)/(kept+lost)*kept, a.Samples())
	assert.Zero(t, a.Skipped())
}

func TestCalibrateCorrectsTheFrequencies(t *testing.T) {
	m := faulty(outerOrder, 2)
	m.Rate *= 1.08
	a := newAnalyzer(t, envelope.Config{}, races...)
	assert.InEpsilon(t, outerOrder*shaft/1.08, read(t, a, m.Record(6)).Impacts.Measured, 2e-3)
	a.Calibrate(m.Rate)
	assert.InEpsilon(t, outerOrder*shaft, read(t, a, nil).Impacts.Measured, 2e-3)
}

func TestUnitsOffsetAndNaNChangeLittle(t *testing.T) {
	x := faulty(outerOrder, 2).Record(3)
	want := diagnose(t, x, races...).Lines[0].Height
	for _, gain := range []float32{1e-30, 1e30} {
		y := make([]float32, len(x))
		for i, v := range x {
			y[i] = (v + 100) * gain
		}
		y[1000], y[2000] = float32(math.NaN()), float32(math.Inf(1))
		a := newAnalyzer(t, envelope.Config{}, races...)
		assert.InDelta(t, want, read(t, a, y).Lines[0].Height, 0.5)
		assert.EqualValues(t, 2, a.Skipped())
	}
}

// fast has a segment of 2,048 samples.
var fast = envelope.Line{Name: "fast", Frequency: rate / 8}

func TestCutsAndReadingsChangeNothing(t *testing.T) {
	check.Long(t)
	m := faulty(60, 4)
	m.Speed = func(s float64) float64 { return 1 + 0.1*s }
	x := m.Record(0.5)
	check.Property(t, func(t *rapid.T) {
		config := rapid.SampledFrom([]envelope.Config{{}, {Window: 700}, {Window: 4000}, {Memory: 900}}).Draw(t, "config")
		want, a := read(t, newAnalyzer(t, config, fast), x), newAnalyzer(t, config, fast)
		require.NoError(t, a.Write(x[:rapid.IntRange(0, len(x)).Draw(t, "forgotten")]))
		a.Reset()
		for part := range slices.Chunk(x, rapid.IntRange(700, 3000).Draw(t, "cut")) {
			require.NoError(t, a.Write(part[:1]))
			read(t, a, part[1:])
		}
		assert.Equal(t, want, read(t, a, nil))
	})
}

func TestAnyInputGivesFiniteNumbers(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		lines := rapid.SampledFrom([][]envelope.Line{nil, {fast}, {{Name: "slow", Frequency: 300}}}).Draw(t, "lines")
		band := rapid.SampledFrom([]envelope.Band{{}, {1000, 2300}}).Draw(t, "band")
		if len(lines) > 0 && lines[0] == fast {
			band = envelope.Band{}
		}
		config := envelope.Config{Band: band, Window: 4096, RPM: rapid.SampledFrom([]float64{0, 1, 6000, 1e7}).Draw(t, "rpm")}
		if config.RPM != 0 && rapid.Bool().Draw(t, "tachometer") {
			config.Tachometer = &envelope.Tachometer{}
		}
		a := newAnalyzer(t, config, lines...)
		pattern := rapid.SliceOfN(rapid.Uint32(), 1, 40).Draw(t, "bits")
		hold := rapid.IntRange(1, 3000).Draw(t, "hold")
		x := make([]float32, 2*(a.MinSamples()+rapid.IntRange(0, 3000).Draw(t, "more")))
		for i := range x {
			x[i] = math.Float32frombits(pattern[i/hold%len(pattern)])
		}
		require.NoError(t, a.Write(x))
		r, err := a.Read()
		if err != nil {
			require.Contains(t, []error{envelope.ErrConstant, envelope.ErrTooShort, envelope.ErrNoSpeed}, err)
			return
		}
		sum := r.Threshold + r.Speed.Ratio + r.Speed.Fastest + r.Level.RMS + r.Level.Crest + r.Level.Kurtosis
		for _, m := range slices.Concat(r.Lines, r.Periodicities) {
			sum += m.Height + m.Measured + m.HarmonicOf + m.Amplitude + m.Order
		}
		for _, p := range r.Power {
			sum += p
		}
		require.False(t, math.IsNaN(sum) || math.IsInf(sum, 0))
	})
}

func TestNoReadingWithoutEnoughSignal(t *testing.T) {
	a := newAnalyzer(t, envelope.Config{}, races...)
	assert.Equal(t, int(math.Ceil(envelope.MinPeriods*rate/races[0].Frequency)), a.MinSamples())
	require.NoError(t, a.Write(make([]float32, a.MinSamples()-1)))
	_, err := a.Read()
	require.ErrorIs(t, err, envelope.ErrTooShort)
	require.NoError(t, a.Write([]float32{0}))
	_, err = a.Read()
	require.ErrorIs(t, err, envelope.ErrConstant)
}

func TestBadConfigsSayWhatIsNeeded(t *testing.T) {
	line := func(hz float64) []envelope.Line { return []envelope.Line{{Name: "a", Frequency: hz}} }
	for _, c := range []struct {
		config envelope.Config
		lines  []envelope.Line
		words  string
	}{
		{envelope.Config{}, nil, "sample rate is needed"},
		{envelope.Config{Rate: 1000}, line(200), "at least 1600 Hz"},
		{envelope.Config{Rate: 8000, Band: envelope.Band{1000, 1100}}, line(100), "at least 400 Hz wide"},
		{envelope.Config{Rate: 8000, Band: envelope.Band{1000, 5000}}, nil, "half the rate"},
		{envelope.Config{Rate: 8000, Window: 1000}, line(100), "at least 1600 samples"},
		{envelope.Config{Rate: 8000, Window: 9000, Memory: 9000}, nil, "not both"},
		{envelope.Config{Rate: 1e9}, line(100), "resample to"},
		{envelope.Config{Rate: 8000, Slip: 2}, nil, "slip"},
		{envelope.Config{Rate: 8000, SpeedRange: 0.5}, nil, "range of speeds"},
		{envelope.Config{Rate: 8000, Tachometer: &envelope.Tachometer{}}, nil, "needs the speed"},
		{envelope.Config{Rate: 8000, RPM: 900}, []envelope.Line{{Name: "a", Frequency: 100, RPM: 1800}}, "stated at 1800 rpm"},
		{envelope.Config{Rate: 8000}, line(math.NaN()), "above 0 Hz"},
		{envelope.Config{Rate: 8000}, append(line(100), line(120)...), "two lines"},
		{envelope.Config{Rate: 8000}, []envelope.Line{{Name: "a", Frequency: 1}, {Name: "b", Frequency: 200}}, "analyse them apart"},
	} {
		_, err := envelope.New(c.config, c.lines...)
		assert.ErrorContains(t, err, c.words)
	}
}

func TestNothingAllocates(t *testing.T) {
	check.Long(t)
	m := faulty(outerOrder, 2)
	m.Speed = func(s float64) float64 { return 1 + 0.01*s }
	for _, c := range []struct {
		config envelope.Config
		lines  []envelope.Line
		x      []float32
	}{
		{envelope.Config{Window: 5 * rate, RPM: 60 * shaft}, races, m.Record(8)},
		{envelope.Config{Window: 5 * rate}, nil, m.Record(8)},
		{envelope.Config{RPM: 60 * shaft, Tachometer: &envelope.Tachometer{}}, races, m.RecordWithTachometer(8, 1)},
	} {
		a := newAnalyzer(t, c.config, c.lines...)
		var err error
		assert.Zero(t, check.Allocations(func() {
			_ = a.Write(c.x) // It fails only on half a pair.
			a.Gap(100)
			_, err = a.Read()
		}))
		require.NoError(t, err)
	}
}

func TestTheLevelIsThatOfTheSamplesThatCount(t *testing.T) {
	quiet, loud := faulty(0, 0).Record(6), faulty(outerOrder, 20).Record(4)
	for i := range loud {
		loud[i] += 2048 // as from a converter with no sign
	}
	x := make([]float64, len(loud))
	for i, v := range loud {
		x[i] = float64(v)
	}
	mean, rms := stat.PopMeanStdDev(x, nil)
	want := envelope.Level{RMS: rms, Crest: max(slices.Max(x)-mean, mean-slices.Min(x)) / rms, Kurtosis: stat.Moment(4, x, nil) / math.Pow(rms, 4)}
	for tolerance, got := range map[float64]envelope.Level{
		1e-9: diagnose(t, loud, races...).Level,
		0.1:  read(t, newAnalyzer(t, envelope.Config{Window: 4 * rate}, races...), slices.Concat(quiet, loud)).Level,
	} {
		assert.InEpsilon(t, want.RMS, got.RMS, tolerance)
		assert.InEpsilon(t, want.Crest, got.Crest, tolerance)
		assert.InEpsilon(t, want.Kurtosis, got.Kurtosis, tolerance)
	}
}

func TestAnAmplitudeIsInTheInputsUnits(t *testing.T) {
	const carrier, depth = 7, 0.3
	for _, seconds := range []float64{1.7, 9} { // part of a segment, and several
		x := faulty(0, 0).Record(seconds)
		for i := range x {
			at := 2 * math.Pi * float64(i) / rate
			x[i] += float32(carrier * (1 + depth*math.Cos(races[0].Frequency*at)) * math.Sin(3100*at))
		}
		r := read(t, newAnalyzer(t, envelope.Config{Slip: 1e-4}, races...), x)
		assert.InEpsilon(t, carrier*depth, r.Lines[0].Amplitude, 0.04)
	}
}

func TestAnAmplitudeGrowsWithTheFaultWhenItsHeightNoLongerDoes(t *testing.T) {
	small := diagnose(t, faulty(outerOrder, 5).Record(4), races...).Lines[0]
	large := diagnose(t, faulty(outerOrder, 150).Record(4), races...).Lines[0]
	assert.Less(t, large.Height-small.Height, 6.0)
	assert.Greater(t, large.Amplitude/small.Amplitude, 30.0)
	assert.Less(t, large.Amplitude/small.Amplitude, 90.0)
}
