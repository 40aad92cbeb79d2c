package equalizer_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// worstLap sends a source through two mild echoes, which swing a quarter of a period apart.
// It returns the largest error of any period but the first, in dB.
func worstLap(t *testing.T, source synth.Source, period, laps int, seed uint64) float64 {
	t.Helper()
	motion := func(echo, n int) complex128 {
		turns := float64(n)/float64(period) + float64(echo-1)/4
		return complex(math.Sin(2*math.Pi*turns), 0)
	}
	sent, x := synth.Make[float32](synth.Scene{Source: source, Channel: taps(1, 0.3, 0.2), Motion: motion, SNR: 30, Seed: seed}, period)
	y, e := equalize(t, equalizer.Config{}, x)
	worst := math.Inf(-1)
	for range laps - 1 {
		e.Process(y, x)
		worst = max(worst, synth.Score(sent, y, 200, period-200, 40).Residual)
	}
	return worst
}

func TestASlowlyMovingChannelIsNotTakenForAStillOne(t *testing.T) {
	heavy(t)
	assert.Less(t, worstLap(t, synth.PAM(4), 400_000, 5, 5), -29.0, "4-PAM")
	assert.Less(t, worstLap(t, synth.Uniform, 400_000, 5, 5), -24.0, "a uniform source")
}

// A search waits while decisions are in use, so it can end millions of samples after it began.
func TestALateSearchDoesNotReplaceTapsThatHaveFollowedTheChannel(t *testing.T) {
	heavy(t)
	assert.Less(t, worstLap(t, synth.PAM(4), 60_000, 80, 6), -28.0)
}

func TestTrackingIsAsQuickAfterTheLevelHasDrifted(t *testing.T) {
	heavy(t)
	const rampLen, length = 100_000, 160_000
	sent, steady := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, Motion: synth.Swinging(25_000), SNR: 30}, length)
	for _, c := range []equalizer.Config{{}, {Feedback: true}} {
		errorAfter := func(driftDB float64) float64 {
			x := slices.Clone(steady)
			for n := range x {
				x[n] *= float32(math.Pow(10, driftDB/20*min(float64(n)/rampLen, 1)))
			}
			y, _ := equalize(t, c, x)
			return synth.Score(sent, y, length-30_000, length-100, 100).Residual
		}
		usual := errorAfter(0)
		require.Less(t, usual, -20.0)
		for _, driftDB := range []float64{-17, 17} {
			assert.Less(t, errorAfter(driftDB), usual+2, "after a drift of %v dB, with feedback %v", driftDB, c.Feedback)
		}
	}
}
