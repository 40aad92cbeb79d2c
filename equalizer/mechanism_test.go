package equalizer_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Each of these fails if one small rule is taken out.

func TestARepeatingIdleComesOutAsItWasSent(t *testing.T) {
	heavy(t)
	// K28.5 and D16.2, the idle of 1000BASE-X.
	idle := []complex128{-1, -1, 1, 1, 1, 1, 1, -1, 1, -1, 1, -1, -1, 1, -1, -1, -1, 1, -1, 1}
	for seed := range uint64(4) {
		sent, x := synth.Make[float32](synth.Scene{Source: cycling(1, idle...), Channel: taps(1, 0.35, 0.1), SNR: 30, Seed: seed}, 12000)
		y, _ := equalize(t, equalizer.Config{}, x)
		requireRecovered(t, sent, y, -26)
		y, _ = offline(t, equalizer.Config{}, x[:7000])
		requireRecovered(t, sent, y, -26)
	}
}

func TestTheLockHoldsAcrossAStepOfGain(t *testing.T) {
	_, x := synth.Make[float32](synth.Scene{Source: synth.Uniform, Channel: synth.Mixed, SNR: 30}, 40000)
	vec.Scale(x[32000:], 10)
	_, e := equalize(t, equalizer.Config{}, x[:30000])
	before := e.Status().LockedOutputs
	e.Process(x[30000:], x[30000:])
	assert.EqualValues(t, 10000, e.Status().LockedOutputs-before)
}

func testGainFlips[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	sent, x := synth.Make[T](scene, 30_000)
	for at := 5000; at < len(x); at += 10_000 {
		vec.Scale(x[at:at+5000], 1.5)
	}
	y, e := equalize(t, equalizer.Config{}, x)
	for at := 5000; at < len(x); at += 5000 {
		m := synth.Score(sent, y, at+250, at+1500, 40)
		assert.Less(t, m.Residual, -22.0, "after the flip at %d", at)
		assert.InDelta(t, 1, cmplx.Abs(m.Gain), 0.05, "after the flip at %d", at)
	}
	assert.Zero(t, e.Status().Realignments)

	pieces := newEqualizer[T](t, equalizer.Config{})
	for piece := range slices.Chunk(x, 37) {
		pieces.Process(piece, piece)
	}
	assert.True(t, slices.Equal(y, x), "however the input is cut")
}

func TestAFlipOfGainIsUndoneWithinABlock(t *testing.T) {
	t.Run("real", func(t *testing.T) { testGainFlips[float32](t, pam4) })
	t.Run("iq", func(t *testing.T) { testGainFlips[complex64](t, qam16) })
}

func TestARunOfSmallSymbolsIsNoStepOfGain(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 12_000)
	for n := 8000; n < 8200; n++ {
		if n%8 != 0 {
			sent[n] = float32(math.Copysign(1/math.Sqrt(5), float64(sent[n])))
		}
	}
	y, _ := equalize(t, equalizer.Config{}, hear(sent, synth.Mixed, 30, 0))
	assert.InDelta(t, 1, cmplx.Abs(synth.Score(sent, y, 8100, 8300, 40).Gain), 0.05)
}

func TestSpikesOnAnIdleLineBecomeTheSource(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.003), Channel: synth.Mixed, SNR: 30}, 100000)
	idle(x[:10000], 0.03)
	y, e := equalize(t, equalizer.Config{}, x)
	assert.Less(t, scoreEnd(sent, y).Residual, -24.0)
	assert.True(t, e.Status().Locked())
}

func TestTheStreamReachesAnEchoBeyondItsWindow(t *testing.T) {
	far := taps(slices.Concat([]complex128{1}, make([]complex128, 21), []complex128{0.04, 0.04, 0.03})...)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: far, SNR: 30}, 60000)
	y, _ := equalize(t, equalizer.Config{}, x)
	requireRecovered(t, sent, y, -28)
}

// The searches on the tone end late, and find filters that null it.
func TestASourceComesBackAfterAnyTone(t *testing.T) {
	heavy(t)
	for seed := range uint64(18) {
		scene := pam4
		scene.Seed = seed
		sent, x := synth.Make[float32](scene, fieldLen)
		for n := faultFrom; n < faultTo; n++ {
			x[n] = float32(math.Sqrt2 * math.Sin((0.3+0.15*float64(seed))*float64(n)))
		}
		y, _ := equalize(t, equalizer.Config{}, x)
		assert.Less(t, scoreEnd(sent, y).Residual, -25.0, "seed %d", seed)
	}
}

// Beside two clean levels, every block of noise has high peaks, which are no spikes.
func TestTheLockEndsWhenNoiseOfAnyLevelReplacesCleanSymbols(t *testing.T) {
	for _, level := range []float64{0.03, 1, 3} {
		_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: taps(1, 0.2), SNR: 50}, 30000)
		_, e := equalize(t, equalizer.Config{}, x[:20000])
		require.True(t, e.Status().Locked())
		idle(x[20000:], level)
		e.Process(x[20000:], x[20000:])
		assert.False(t, e.Status().Locked(), "at %g", level)
	}
}
