package envelope_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

const (
	rate  = 12000
	shaft = 25 // Hz

	outerOrder, innerOrder = 3.05, 4.95
)

var races = []envelope.Line{{Name: "outer", Frequency: outerOrder * shaft}, {Name: "inner", Frequency: innerOrder * shaft}}

func newAnalyzer(t require.TestingT, config envelope.Config, lines ...envelope.Line) *envelope.Analyzer {
	if config.Rate == 0 {
		config.Rate = rate
	}
	a, err := envelope.New(config, lines...)
	require.NoError(t, err)
	return a
}

func read(t require.TestingT, a *envelope.Analyzer, x []float32) envelope.Reading {
	require.NoError(t, a.Write(x))
	r, err := a.Read()
	require.NoError(t, err)
	return r
}

func diagnose(t require.TestingT, x []float32, lines ...envelope.Line) envelope.Reading {
	return read(t, newAnalyzer(t, envelope.Config{}, lines...), x)
}

func faulty(order, impact float64) synth.Machine {
	return synth.Machine{Rate: rate, Shaft: shaft, Tones: 3, Order: order, Impact: impact}
}

func TestItNamesTheFaultAndMeasuresItsSlip(t *testing.T) {
	for i, order := range []float64{outerOrder * 0.985, innerOrder * 1.015} {
		r := diagnose(t, faulty(order, 1.5).Record(6), races...)
		require.Equal(t, races[i].Name, r.Found)
		m := r.Lines[i]
		assert.InEpsilon(t, order*shaft, m.Measured, 2e-3) // The jitter alone moves it by 5e-4.
		assert.InDelta(t, m.Height, (m.Harmonics[0]+m.Harmonics[1]+m.Harmonics[2])/3, 1e-9)
		assert.False(t, r.Lines[1-i].Present)
		assert.True(t, r.View.Band.Low < 0.29*rate && 0.29*rate < r.View.Band.High, "%v lacks the resonance", r.View)
		assert.InDelta(t, m.Harmonics[0], 10*math.Log10(r.Power[int(math.Round(m.Measured/r.Step))]), 3)
	}
}

func TestAFaultShowsThroughKnocksClippingAndDrift(t *testing.T) {
	check.Long(t)
	m := faulty(outerOrder, 2)
	m.Knocks, m.Clip, m.Drift = 0.5, 12, 0.01
	for m.Seed = range 4 {
		assert.Equal(t, "outer", diagnose(t, m.Record(10), races...).Found, "seed %d", m.Seed)
	}
}

func TestAHealthyHourRaisesNoAlarm(t *testing.T) {
	check.Long(t)
	const every = 10 * rate
	readings := check.Count(24, 360) // The full count is an hour.
	// Both lines are within 2 % of a harmonic of the shaft, whose speed moves by
	// up to 5 %. The tones alone reach beyond the sensor's range.
	next := synth.Machine{Rate: rate, Shaft: shaft, Tones: 5, Drift: 0.05, Clip: 9, Knocks: 0.2}.Start()
	analyzers := []*envelope.Analyzer{
		newAnalyzer(t, envelope.Config{Window: every, RPM: 60 * shaft}, races...),
		newAnalyzer(t, envelope.Config{}, races...),
	}
	x, clipped := make([]float32, every), 0
	for i := range readings {
		next(x)
		for _, v := range x {
			if v == 9 || v == -9 {
				clipped++
			}
		}
		if i == readings/6 {
			analyzers = analyzers[:1] // With no window, a longer average only gets smoother.
		}
		for _, a := range analyzers {
			r := read(t, a, x)
			assert.Equal(t, envelope.Clear, r.Verdict, "at %d s: %+v", 10*(i+1), r.Impacts)
		}
	}
	t.Logf("%.2f %% of the samples were clipped", 100*float64(clipped)/float64(readings*every))
	assert.Greater(t, clipped, readings*every/1000)
}

// modulated returns noise whose power has a line of each depth at each frequency.
func modulated(seconds float64, depths map[float64]float64) []float32 {
	rng, x := rand.New(rand.NewPCG(1, 2)), make([]float32, int(seconds*rate))
	for i := range x {
		power := 1.0
		for hz, depth := range depths {
			power += depth * math.Cos(2*math.Pi*hz*float64(i)/rate)
		}
		x[i] = float32(math.Sqrt(power) * rng.NormFloat64())
	}
	return x
}

func TestOnePeakAtAHarmonicIsNoLine(t *testing.T) {
	line := envelope.Line{Name: "fault", Frequency: 100}
	r := diagnose(t, modulated(3, map[float64]float64{200: 0.9}), line)
	assert.Greater(t, r.Lines[0].Height, r.Threshold)
	assert.Empty(t, r.Found)
	assert.Equal(t, "fault", diagnose(t, modulated(3, map[float64]float64{200: 0.45, 300: 0.45}), line).Found)
}

func TestImpactsOnceATurnAreNotABearingsFault(t *testing.T) {
	r := diagnose(t, faulty(1, 6).Record(6), races...)
	assert.Empty(t, r.Found)
	assert.Greater(t, r.Lines[0].Height, r.Threshold)
	assert.InEpsilon(t, shaft, r.Lines[0].HarmonicOf, 0.005)
	assert.InEpsilon(t, shaft, r.Periodicities[0].Measured, 0.005)
}

func TestWithNoLinesItListsPeriodicities(t *testing.T) {
	r := diagnose(t, faulty(innerOrder, 2).Record(6))
	assert.Empty(t, r.Found)
	assert.True(t, r.Periodicities[0].Present)
	assert.InEpsilon(t, innerOrder*shaft, r.Periodicities[0].Measured, 1e-3)
	for _, m := range diagnose(t, faulty(0, 0).Record(6)).Periodicities {
		assert.False(t, m.Present, "%+v", m)
	}
}

func TestTheShortestRecordsOfNoiseStayUnderTheThreshold(t *testing.T) {
	check.Long(t)
	a := newAnalyzer(t, envelope.Config{Threshold: 0.1}, races...)
	next, x := synth.Machine{Rate: rate}.Start(), make([]float32, a.MinSamples())
	nearest := math.Inf(1)
	for range 200 {
		a.Reset()
		next(x)
		r := read(t, a, x)
		nearest = min(nearest, r.Threshold-r.Lines[0].Height, r.Threshold-r.Lines[1].Height)
	}
	assert.Positive(t, nearest)
	assert.Less(t, nearest, 4.0, "the threshold is needlessly high")
}

func TestABandLeavesOutWhatLiesBeyondIt(t *testing.T) {
	x := faulty(outerOrder, 1.5).Record(6) // which rings at 3,480 Hz
	for band, found := range map[envelope.Band]string{{3000, 4000}: "outer", {200, 1500}: ""} {
		r := read(t, newAnalyzer(t, envelope.Config{Band: band}, races...), x)
		assert.Equal(t, found, r.Found)
		assert.True(t, r.View.Band.Low >= band.Low && r.View.Band.High <= band.High, r.View)
	}
}

func TestBearingLines(t *testing.T) {
	// The multiples that Case Western Reserve University gives for its SKF 6205.
	lines, err := envelope.Bearing{Balls: 9, BallDiameter: 0.3126, PitchDiameter: 1.537}.Lines(60)
	require.NoError(t, err)
	for i, want := range []envelope.Line{{"outer", 3.5848, 60}, {"inner", 5.4152, 60}, {"ball", 4.7135, 60}, {"cage", 0.3983, 60}} {
		assert.Equal(t, want.Name, lines[i].Name)
		assert.InDelta(t, want.Frequency, lines[i].Frequency, 2e-4)
	}
	// In a thrust bearing, the cage turns at half the shaft's speed.
	lines, err = envelope.Bearing{Balls: 10, BallDiameter: 1, PitchDiameter: 5, ContactAngle: 90}.Lines(60)
	require.NoError(t, err)
	assert.InDelta(t, 0.5, lines[3].Frequency, 1e-12)

	for _, b := range []envelope.Bearing{{1, 1, 5, 0}, {9, 5, 1, 0}, {9, 0, 1, 0}, {9, 1, 5, 91}, {9, 1, math.NaN(), 0}} {
		_, err := b.Lines(60)
		assert.Error(t, err, b)
	}
}

// A rig is a bearing at a speed, sampled at a rate. None is like the real recordings'.
type rig struct {
	bearing   envelope.Bearing
	rpm, rate float64
}

var (
	fan    = rig{envelope.Bearing{Balls: 8, BallDiameter: 6.75, PitchDiameter: 28.5}, 2940, 20000} // Its lines are near orders 3, 4 and 5.
	roller = rig{envelope.Bearing{Balls: 16, BallDiameter: 8.4, PitchDiameter: 71.5, ContactAngle: 15}, 1180, 16000}
	pump   = rig{envelope.Bearing{Balls: 9, BallDiameter: 7.94, PitchDiameter: 39.04}, 1760, 12000}
)

func (g rig) lines(t *testing.T, rpm float64) []envelope.Line {
	lines, err := g.bearing.Lines(rpm)
	require.NoError(t, err)
	return lines
}

func (g rig) order(t *testing.T, part string) float64 {
	lines := g.lines(t, 60)
	return lines[slices.IndexFunc(lines, func(l envelope.Line) bool { return l.Name == part })].Frequency
}

// machine returns the rig with a damaged part, which slips by 0.5 % and passes through the load as such a part does.
func (g rig) machine(t *testing.T, part string) synth.Machine {
	m := synth.Machine{Rate: g.rate, Shaft: g.rpm / 60, Tones: 1, Resonance: 0.23, Order: 0.995 * g.order(t, part), Impact: 3}
	switch part {
	case envelope.Inner:
		m.Load = 0.8
	case envelope.Ball:
		m.Load, m.LoadOrder = 0.6, g.order(t, envelope.Cage)
	}
	return m
}

// diagnose reads x, given the rig's bearing and a speed.
func (g rig) diagnose(t *testing.T, x []float32, rpm float64) envelope.Reading {
	return read(t, newAnalyzer(t, envelope.Config{Rate: g.rate}, g.lines(t, rpm)...), x)
}

func present(r envelope.Reading) (names []string) {
	for _, m := range r.Lines {
		if m.Present {
			names = append(names, m.Name)
		}
	}
	return names
}

// blend returns the sum of two machines' records.
func blend(a, b synth.Machine, seconds float64) []float32 {
	b.Seed, b.Tones = a.Seed+1, 0
	x := a.Record(seconds)
	vec.Mix(x, 1, b.Record(seconds), 1)
	return x
}

func TestEveryLineThatIsPresentIsListed(t *testing.T) {
	check.Long(t)
	ball := pump.machine(t, envelope.Ball)
	ball.Load, ball.Resonance = 0, 0.38
	outer := pump.machine(t, envelope.Outer)
	outer.Impact = 6
	r := pump.diagnose(t, blend(outer, ball, 5), pump.rpm)
	assert.Equal(t, []string{"outer", "ball"}, present(r))

	r = fan.diagnose(t, fan.machine(t, envelope.Inner).Record(4), fan.rpm)
	assert.Equal(t, []string{"inner"}, present(r), "its lower sideband is at the ball's line")
}

func TestTheCagesLineAloneMayBeABalls(t *testing.T) {
	check.Long(t)
	cage := pump.order(t, envelope.Cage) * pump.rpm / 60
	r := pump.diagnose(t, modulated(8, map[float64]float64{cage: 0.5, 2 * cage: 0.3, 3 * cage: 0.15}), pump.rpm)
	assert.Equal(t, envelope.Unclear, r.Verdict)
	assert.Equal(t, []string{"ball", "cage"}, r.Suspects)
	assert.Equal(t, []string{"cage"}, present(r))

	blows := pump.machine(t, envelope.Cage)
	blows.Impact = 8
	assert.Equal(t, "cage", pump.diagnose(t, blows.Record(8), pump.rpm).Found)
}

func TestNoPartIsNamedIfAnotherFitsAsWell(t *testing.T) {
	lines := []envelope.Line{{Name: "a", Frequency: 3.4 * shaft}, {Name: "b", Frequency: 3.6 * shaft}}
	m := faulty(3.4, 2)
	m.Shaft *= 1.03
	x := m.Record(5)
	r := diagnose(t, x, lines...)
	assert.Equal(t, envelope.Unclear, r.Verdict)
	assert.Equal(t, []string{"a", "b"}, r.Suspects)
	assert.Equal(t, "a", read(t, newAnalyzer(t, envelope.Config{RPM: 60 * shaft}, lines...), x).Found, "the shaft's tones settle it")
}

func TestImpactsThatAreNotABearingsAreNeverClear(t *testing.T) {
	check.Long(t)
	for verdict, order := range map[envelope.Verdict]float64{
		envelope.ShaftImpacts: 3, // within the slip of the outer race's line
		envelope.MainsImpacts: 100 / (fan.rpm / 60),
		envelope.Unclear:      2.43,
	} {
		m := synth.Machine{Rate: fan.rate, Shaft: fan.rpm / 60, Tones: 1, Hum: 0.5, Order: order, Impact: 4, Locked: true}
		r := fan.diagnose(t, m.Record(4), 1.02*fan.rpm)
		assert.Equal(t, verdict, r.Verdict)
		assert.Empty(t, r.Found)
		assert.InEpsilon(t, order, r.Impacts.Order, 1e-3)
	}
}

func TestTheByProductsOfHardImpactsAreNoFault(t *testing.T) {
	check.Long(t)
	for _, c := range []struct {
		rig
		order, impact float64
	}{
		{rig{envelope.Bearing{Balls: 20, BallDiameter: 12, PitchDiameter: 100, ContactAngle: 10}, 1178.93, 20000}, 9, 15},
		{rig{pump.bearing, 3543.585, 25600}, 1, 5},
	} {
		m := synth.Machine{Rate: c.rate, Shaft: c.rpm / 60, Tones: 1, Resonance: 0.35, Order: c.order, Impact: c.impact, Locked: true}
		assert.Equal(t, envelope.ShaftImpacts, c.diagnose(t, m.Record(4), c.rpm).Verdict)
	}
}
