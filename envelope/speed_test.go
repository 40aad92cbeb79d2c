package envelope_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/check"
)

func TestItFindsTheSpeedBehindANameplate(t *testing.T) {
	check.Long(t)
	for _, g := range []rig{fan, roller} {
		for _, part := range []string{envelope.Outer, envelope.Inner, envelope.Ball} {
			m := g.machine(t, part)
			m.Hum = 1
			x := m.Record(3)
			for _, stated := range []float64{0.95, 1.05} {
				r := g.diagnose(t, x, stated*g.rpm)
				assert.Equal(t, part, r.Found, "%v at %g", g, stated)
				assert.Equal(t, envelope.FromShaft, r.Speed.Source)
				assert.InEpsilon(t, g.rpm, r.Speed.RPM, 2e-3)
			}
		}
	}
}

// Impacts with no jitter, each on a whole sample, have sidebands that are not the shaft's.
func TestASpeedThatExplainsTheImpactsIsPreferred(t *testing.T) {
	check.Long(t)
	g := rig{envelope.Bearing{Balls: 8, BallDiameter: 0.235, PitchDiameter: 1.245}, 2930.54, 25600}
	m := g.machine(t, envelope.Outer)
	m.Order, m.Locked, m.Impact, m.Tones, m.Resonance = 25600/161.7166/m.Shaft, true, 5, 1, 0.35
	r := g.diagnose(t, m.Record(10), 0.97*g.rpm)
	assert.Equal(t, "outer", r.Found)
	assert.InEpsilon(t, g.rpm, r.Speed.RPM, 1e-3)
}

func TestASpeedOutsideTheSearchNamesNoPart(t *testing.T) {
	// At two thirds of the stated speed, the inner race strikes at the outer race's stated rate.
	for _, tones := range []float64{1, 0} { // With no tones, the sidebands tell.
		m := pump.machine(t, envelope.Inner)
		m.Tones = tones
		r := pump.diagnose(t, m.Record(4), 1.5*pump.rpm)
		assert.Equal(t, envelope.WrongSpeed, r.Verdict)
		assert.Empty(t, r.Found)
		assert.InEpsilon(t, pump.rpm, r.Speed.RPM, 2e-3)
	}
}

func TestItFollowsASpeedThatMoves(t *testing.T) {
	check.Long(t)
	const seconds = 8 // several segments
	for name, speed := range map[string]func(float64) float64{
		"wanders": func(s float64) float64 { return 1 + 0.03*math.Sin(2*math.Pi*s/3) },
		"runs up": func(s float64) float64 { return 0.82 + 0.18*s/seconds }, // to the nameplate's speed
	} {
		// The tones alone must guide it to a weak fault, and a plain fault must do without them.
		for _, c := range []struct{ tones, impact float64 }{{2, 0.35}, {0, 3}} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				m := fan.machine(t, envelope.Inner)
				m.Tones, m.Impact = c.tones, c.impact
				steady := fan.diagnose(t, m.Record(seconds), fan.rpm)
				m.Speed = speed
				r := fan.diagnose(t, m.Record(seconds), fan.rpm)
				require.Equal(t, "inner", r.Found)
				assert.Greater(t, r.Impacts.Height, steady.Impacts.Height-3)
				assert.InEpsilon(t, m.Order, r.Impacts.Order, 2e-3)
				if c.impact > 1 { // The weak fault's amplitude is mostly noise.
					assert.InEpsilon(t, steady.Impacts.Amplitude, r.Impacts.Amplitude, 0.25)
				}
				assert.InEpsilon(t, fan.rpm*max(speed(0.75), speed(seconds)), r.Speed.Fastest, 0.02)
			})
		}
	}
}

func TestATachometerFollowsAnyRunUp(t *testing.T) {
	const seconds = 10
	m := pump.machine(t, envelope.Inner)
	m.Speed = func(s float64) float64 { return 0.2 + 1.6*s/seconds }
	for _, pulses := range []int{0, 1, 16} { // 0 is a speed
		x := m.RecordWithTachometer(seconds, pulses)
		config := envelope.Config{Tachometer: &envelope.Tachometer{Pulses: pulses}}
		if pulses == 1 {
			config.Tachometer.Pulses = 0 // It must tell them from a speed.
		}
		a := newAnalyzer(t, config, pump.lines(t, 1000)...)
		// A gap loses a pulse or two.
		const at, lost = 2 * 7 * rate, 500
		require.NoError(t, a.Write(x[:at]))
		a.Gap(lost)
		r := read(t, a, x[at+2*lost:])
		assert.Equal(t, []string{"inner"}, present(r), "%d pulses", pulses)
		assert.Greater(t, r.Impacts.Height, 20.0)
		assert.InEpsilon(t, m.Order, r.Impacts.Order, 2e-3)
		assert.Equal(t, envelope.FromTachometer, r.Speed.Source)
		assert.InEpsilon(t, pump.rpm*m.Speed(seconds-1), r.Speed.Fastest, 0.02, "the taper hides the last second")
	}
}

func TestATachometerWithNoPulsesIsAnError(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pairs := pump.machine(t, envelope.Outer).RecordWithTachometer(3, 1)
	for name, tacho := range map[string]func() float64{
		"silent":     func() float64 { return 0 },
		"stuck high": func() float64 { return 5 + 0.01*rng.NormFloat64() },
		"noise":      rng.NormFloat64,
		"missing":    math.NaN,
	} {
		x := slices.Clone(pairs)
		for i := 1; i < len(x); i += 2 {
			x[i] = float32(tacho())
		}
		a := newAnalyzer(t, envelope.Config{Tachometer: &envelope.Tachometer{}}, pump.lines(t, pump.rpm)...)
		require.NoError(t, a.Write(x))
		_, err := a.Read()
		require.ErrorIs(t, err, envelope.ErrNoSpeed, name)
		require.Error(t, a.Write(x[:3]), "half a pair")
	}
}
