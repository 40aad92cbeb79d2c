package equalizer_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Faults happen between these samples, 2,000 before the scoring starts.
const faultFrom, faultTo, fieldLen = 16000, 40000, 48100

func idle(x []float32, level float64) {
	copy(x, noise[float32](taps(1), 9, len(x)))
	vec.Scale(x, level)
}

func TestSurvivesFaultsWithItsDelayAndPolarity(t *testing.T) {
	heavy(t)
	for name, damage := range map[string]func(x []float32){
		"tiny scale":   func(x []float32) { vec.Scale(x, 1e-30) },
		"huge scale":   func(x []float32) { vec.Normalize(x, x, -100, 1e30) },
		"gain up":      func(x []float32) { vec.Scale(x[faultTo-1000:], 100) },
		"gain down":    func(x []float32) { vec.Scale(x[faultTo-1000:], 0.001) },
		"gain nudged":  func(x []float32) { vec.Scale(x[30000:], 1.2) },
		"offset step":  func(x []float32) { vec.Normalize(x[30000:], x[30000:], 4, 1) },
		"offset nudge": func(x []float32) { vec.Normalize(x[25000:], x[25000:], 0.25, 1) },
		"zeros":        func(x []float32) { clear(x[faultFrom:faultTo]) },
		"idle line":    func(x []float32) { idle(x[faultFrom:faultTo], 0.03) },
		"noise alone":  func(x []float32) { idle(x[faultFrom:faultTo], 1) },
		"loud noise":   func(x []float32) { idle(x[faultFrom:faultTo], 30) },
		"a tone": func(x []float32) {
			for n := faultFrom; n < faultTo; n++ {
				x[n] = float32(math.Sqrt2 * math.Sin(0.3*float64(n)))
			}
		},
		"spikes": func(x []float32) {
			for n := 500; n < faultTo; n += 997 {
				x[n] += 50
			}
		},
		"spikes in every block": func(x []float32) {
			for n := faultFrom; n < faultTo; n += 201 {
				x[n] += 50
			}
		},
		"garbage": func(x []float32) {
			for n := faultFrom; n < 30000; n++ {
				x[n] = math.Float32frombits(uint32(n) * 2654435761)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			sent, x := synth.Make[float32](pam4, fieldLen)
			damage(x)
			y, e := equalize(t, equalizer.Config{}, x)
			after, before := requireRecovered(t, sent, y, -27), synth.Score(sent, y, 12000, 12900, 100)
			assert.Equal(t, before.Delay, after.Delay)
			assert.Positive(t, real(before.Gain)*real(after.Gain))
			assert.True(t, e.Status().Locked())
			if name != "garbage" { // which is impulsive, and so a source for a while
				assert.Zero(t, e.Status().Realignments)
			}
		})
	}
}

func TestCountsNaNAndInfinities(t *testing.T) {
	sent, x := synth.Make[float32](pam4, 20000)
	for i := range 30 {
		x[i*400] = float32([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i%3])
	}
	y, e := equalize(t, equalizer.Config{}, x)
	requireRecovered(t, sent, y, -28)
	assert.EqualValues(t, 30, e.Status().NonFinite)
}

func TestTheGainHoldsThroughSilence(t *testing.T) {
	_, x := synth.Make[float32](pam4, 30000)
	idle(x[15000:], 0.03)
	y, e := equalize(t, equalizer.Config{}, x)
	assert.InDelta(t, 0.03, rms(y[16000:]), 0.005)
	assert.Equal(t, equalizer.Gaussian, e.Status().State)
	assert.InDelta(t, 15000, e.Status().LockedOutputs, 2500)
}

func TestASparseSourceComesBackAtItsOldGain(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.05), Channel: synth.Mixed, SNR: 30}, 68100)
	idle(x[40000:60000], 0.03)
	y, _ := equalize(t, equalizer.Config{}, x)
	requireRecovered(t, sent, y, -27)
}

func TestStartsLate(t *testing.T) {
	for _, level := range []float64{0, 0.03} {
		sent, x := synth.Make[float32](pam4, 36000)
		idle(x[:20000], level)
		y, _ := equalize(t, equalizer.Config{}, x)
		requireRecovered(t, sent, y, -28)
	}
}

func TestFollowsADrift(t *testing.T) {
	sent, x := synth.Make[float32](pam4, 128000)
	_, end := synth.Make[float32](synth.Scene{Source: pam4.Source, Channel: taps(0.1, 1, 0.3, -0.2), SNR: 30}, len(x))
	for n := range x {
		x[n] += (end[n] - x[n]) * float32(n) / float32(len(x))
	}
	y, e := equalize(t, equalizer.Config{}, x)
	assert.Equal(t, synth.Score(sent, y, 10000, 12000, 100).Delay, requireRecovered(t, sent, y, -26).Delay)
	assert.Zero(t, e.Status().Realignments)
}

func TestFindsANewChannelAndSaysSo(t *testing.T) {
	heavy(t)
	for name, source := range map[string]synth.Source{"symbols": synth.PAM(4), "impulses": synth.Sparse(0.05)} {
		t.Run(name, func(t *testing.T) {
			// By the change, the equalizer has been resting for a long while.
			sent, x := synth.Make[float32](synth.Scene{Source: source, Channel: synth.Mixed, SNR: 30}, 160000)
			_, other := synth.Make[float32](synth.Scene{Source: source, Channel: synth.Telephone, SNR: 30}, len(x))
			copy(x[100000:], other[100000:])
			y, e := equalize(t, equalizer.Config{}, x)
			requireRecovered(t, sent, y, -25)
			assert.Positive(t, e.Status().Realignments)
		})
	}
}

func TestNoiseNeverLocks(t *testing.T) {
	heavy(t)
	seeds, n := uint64(4), 200000
	if testing.Short() {
		seeds, n = 1, 20000
	}
	narrow := synth.Channel{B: []complex128{1}, A: []complex128{-1.9, 0.99}}
	for seed := range seeds {
		for _, channel := range []synth.Channel{taps(1), synth.Telephone, synth.Resonance, narrow} {
			_, e := equalize(t, equalizer.Config{}, noise[float32](channel, seed, n))
			assert.Zero(t, e.Status().LockedOutputs)
			assert.Equal(t, equalizer.Gaussian, e.Status().State)
		}
		_, e := equalize(t, equalizer.Config{}, noise[complex64](synth.Multipath, seed, n))
		assert.Zero(t, e.Status().LockedOutputs)
	}
}

// tone returns a sine of unit power, in a little noise.
func tone(n int) []float32 {
	x := noise[float32](taps(1), 3, n)
	for i := range x {
		x[i] = 0.01*x[i] + float32(math.Sqrt2*math.Sin(0.37*float64(i)))
	}
	return x
}

func TestSaysWhyItIsNotLocked(t *testing.T) {
	_, symbols := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: taps(1), SNR: 30}, 20000)
	for _, c := range []struct {
		want   equalizer.State
		x      []float32
		source equalizer.Source
	}{
		{equalizer.Searching, symbols[:300], equalizer.Either},
		{equalizer.Silent, make([]float32, 5000), equalizer.Either},
		{equalizer.Silent, slices.Concat(symbols, slices.Repeat([]float32{3}, 3000)), equalizer.Either},
		{equalizer.Gaussian, symbols, equalizer.Impulsive},
	} {
		y, e := equalize(t, equalizer.Config{Source: c.source}, c.x)
		assert.Equal(t, c.want.String(), e.Status().State.String())
		if c.want == equalizer.Silent {
			assert.Zero(t, rms(y[len(y)-100:]))
		}
	}

	// A search notches a tone out, which leaves noise, and the tracker lets it back in.
	_, e := equalize(t, equalizer.Config{Source: equalizer.Bounded}, tone(20000))
	assert.Contains(t, []equalizer.State{equalizer.Correlated, equalizer.Gaussian}, e.Status().State)
	assert.Zero(t, e.Status().LockedOutputs)

	// Taps that cannot move show the other two states.
	for want, x := range map[equalizer.State][]float32{equalizer.Correlated: tone(20000), equalizer.OtherSource: symbols} {
		source := map[equalizer.State]equalizer.Source{equalizer.OtherSource: equalizer.Impulsive}[want]
		e := newEqualizer[float32](t, equalizer.Config{Source: source})
		e.Freeze()
		e.Process(x, x)
		assert.Equal(t, want.String(), e.Status().State.String())
	}
}

func TestSourceChoosesBetweenTwoKinds(t *testing.T) {
	heavy(t)
	symbols, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 40}, 100000)
	impulses, impacts := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.0007), Channel: synth.Resonance, SNR: 60, Seed: 1}, len(x))
	both := slices.Clone(x)
	vec.Mix(both, 1, impacts, 10)

	// Each kind is the other's noise, so see what a filter does to each alone.
	through := func(f *equalizer.Filter, alone []float32) []float32 {
		e, y := newEqualizer[float32](t, equalizer.Config{Filter: f}), make([]float32, len(alone))
		e.Freeze()
		return y[:e.Process(y, alone)]
	}
	for _, source := range []equalizer.Source{equalizer.Bounded, equalizer.Impulsive} {
		c := equalizer.Config{Source: source}
		_, e := equalize(t, c, both)
		fitted, _, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(both), c)
		require.NoError(t, err)
		filters := []*equalizer.Filter{fitted, e.Filter()}
		if source == equalizer.Impulsive { // a stream cannot learn from impacts this rare
			filters = filters[:1]
		}
		for _, f := range filters {
			wanted, other := scoreEnd(symbols, through(f, x)), synth.Score(impulses, through(f, impacts), 100, len(x)-100, 100)
			if source == equalizer.Impulsive {
				wanted, other = other, wanted
			}
			assert.Less(t, wanted.Residual, -7.0, "source %d", source)
			assert.Greater(t, other.Residual, -4.0, "source %d", source)
		}
	}
}

// Searches keep replacing the taps on noise, which is no reason to doubt that it is noise.
func TestNoiseIsCalledGaussianWheneverOneAsks(t *testing.T) {
	heavy(t)
	for _, channel := range []synth.Channel{taps(1), synth.Resonance} {
		x, e := noise[float32](channel, 1, 2_000_000), newEqualizer[float32](t, equalizer.Config{})
		states := map[equalizer.State]int{}
		for block := range slices.Chunk(x, 1000) {
			e.Process(block, block)
			if e.Status().Outputs > 20_000 {
				states[e.Status().State]++
			}
		}
		assert.Equal(t, map[equalizer.State]int{equalizer.Gaussian: 1980}, states)
	}
}

// Taps of zero and an offset give one symbol over and over, with no error at all.
func TestDecisionsDoNotSettleOnAConstant(t *testing.T) {
	heavy(t)
	moving := pam4
	moving.Motion = synth.Swinging(60_000) // which keeps decisions in use
	sent, clean := synth.Make[float32](moving, 60_000)
	for _, gain := range []float32{0.003, 0.01, 0.03, 8} {
		for _, offset := range []float32{-17, -4, 0.3, 12} {
			x := slices.Clone(clean)
			vec.Normalize(x[20_000:28_000], x[20_000:28_000], offset, gain)
			y, _ := equalize(t, equalizer.Config{}, x)
			assert.Less(t, synth.Score(sent, y, 55_000, 59_000, 100).Residual, -20.0, "gain %g, offset %g", gain, offset)
		}
	}
}

func TestARestEndsAsSoonAsTheEyeCloses(t *testing.T) {
	heavy(t)
	_, x := synth.Make[float32](pam4, 1_200_000)
	_, other := synth.Make[float32](synth.Scene{Source: pam4.Source, Channel: taps(0.35, 1, -0.1, -0.25), SNR: 30}, 2000)
	for _, at := range []int{1_190_000, 1_193_000, 1_196_000} { // in different parts of one rest
		_, e := equalize(t, equalizer.Config{}, x[:at])
		before := e.Status().Entropy
		e.Process(make([]float32, len(other)), other)
		assert.Greater(t, e.Status().Entropy, before+0.01, "after %d", at)
	}
}
