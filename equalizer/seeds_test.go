package equalizer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// These signals go wrong on only some seeds, if a rule is taken out.

// misses returns the seeds, of the first so many, whose error in dB is not below a mark.
func misses(seeds uint64, mark float64, residual func(seed uint64) float64) (missed []uint64) {
	for seed := range seeds {
		if !(residual(seed) < mark) {
			missed = append(missed, seed)
		}
	}
	return missed
}

// streamed returns the error that a stream of so many samples of a scene ends at.
func streamed[T equalizer.Sample](t *testing.T, scene synth.Scene, n int) func(uint64) float64 {
	return func(seed uint64) float64 {
		scene.Seed = seed
		sent, x := synth.Make[T](scene, n)
		y, _ := equalize(t, equalizer.Config{}, x)
		return scoreEnd(sent, y).Residual
	}
}

// The difference of symbols four apart comes through this channel more cleanly than they do.
func TestASumOfDistantSymbolsIsNoLineCode(t *testing.T) {
	heavy(t)
	scene := synth.Scene{Source: synth.PAM(2), Channel: taps(2.25, -0.55, 0.9, 0.8, -1.65), SNR: 25}
	assert.Empty(t, misses(16, -12, streamed[float32](t, scene, 30_000)))
}

func TestDecisionsRefineAnInputThatNeedsNoFilter(t *testing.T) {
	heavy(t)
	scene := synth.Scene{Source: synth.QAM(16), Channel: taps(1), SNR: 60}
	assert.Empty(t, misses(12, -58, streamed[complex64](t, scene, 50_000)))
}

func TestShapedQAMIsOpenedByTheFixedScores(t *testing.T) {
	heavy(t)
	shaped := func(r *rand.Rand) complex128 {
		for {
			if z := complex(float64(2*r.IntN(8)-7), float64(2*r.IntN(8)-7)); r.Float64() < math.Exp(-0.03*vec.Power(z)) {
				return z
			}
		}
	}
	missed := misses(4, -15, func(i uint64) float64 {
		seed := [...]uint64{4, 16, 20, 25}[i] // on which a Parzen score stalls
		r, channel := rand.New(rand.NewPCG(seed, 9)), synth.Channel{B: make([]complex128, 5)}
		for k := range channel.B {
			channel.B[k] = complex(r.NormFloat64(), r.NormFloat64())
		}
		return streamed[complex64](t, synth.Scene{Source: shaped, Channel: channel, SNR: 30}, 90_000)(seed)
	})
	assert.LessOrEqual(t, len(missed), 1)
}

// The new channel leaves impulses that are blurred, but still a source.
func TestASlowSearchHurriesOnceItHasSomethingBetter(t *testing.T) {
	heavy(t)
	assert.Empty(t, misses(12, -25, func(seed uint64) float64 {
		sent := symbolsOf[float32](synth.Sparse(0.05), 56+seed, 120_000)
		x := slices.Concat(hear(sent, synth.Channel{B: []complex128{1}, A: []complex128{-0.75}}, 30, 0)[:64_000], hear(sent, synth.Mixed, 30, 0)[64_000:])
		y, _ := equalize(t, equalizer.Config{}, x)
		return scoreEnd(sent, y).Residual
	}))
}

func TestASpikeWellAboveTheImpulsesDoesNotCaptureTheFit(t *testing.T) {
	heavy(t)
	assert.Empty(t, misses(6, -14, func(seed uint64) float64 {
		sent := symbolsOf[float32](synth.Sparse(0.01), seed, 32_000)
		x := hear(sent, synth.Channel{B: []complex128{1}, A: []complex128{-1.16, 0.865}}, 30, 0)
		x[5000] += 31
		y, _ := offline(t, equalizer.Config{}, x)
		return scoreEnd(sent, y).Residual
	}))
}

// Two QPSK sources of equal power lie on three rings, which are as clean as one.
func TestAnEvenMixtureIsSeparated(t *testing.T) {
	heavy(t)
	assert.Empty(t, misses(16, -20, func(seed uint64) float64 {
		a, b := symbolsOf[complex64](synth.QAM(4), 2*seed, 16_000), symbolsOf[complex64](synth.QAM(4), 2*seed+1, 16_000)
		first := plus(hear(a, taps(0.7, 0.15i), 25, 0), 1, hear(b, taps(0.7i, -0.15), 25, 1))
		second := plus(hear(a, taps(0.7i, 0.15), 25, 2), 1, hear(b, taps(0.7, 0.15), 25, 3))
		y, _ := equalize(t, equalizer.Config{Inputs: 2, Sources: 2}, interleave(first, second))
		return min(scoreEnd(a, column(y, 0, 2)).Residual, scoreEnd(b, column(y, 0, 2)).Residual)
	}))
}

// The edges of long runs are sparse and white, and have the same negentropy.
func TestLongRunsAreNotTurnedIntoTheirEdges(t *testing.T) {
	heavy(t)
	scene := synth.Scene{Source: cycling(0.15, 1, -1), Channel: taps(1, 0.5, 0.25), SNR: 28}
	assert.Empty(t, misses(24, -21, streamed[float32](t, scene, 16_000)))
}

// The fixed scores cannot see this source, so only the later starts find it.
func TestASourceWithNoExcessKurtosisIsFoundFromTheWhiteners(t *testing.T) {
	heavy(t)
	scene := synth.Scene{Source: synth.Points(-1, 0, 0, 0, 0, 1), Channel: synth.Telephone, SNR: 30}
	for _, seed := range []uint64{1, 41, 49} {
		assert.Less(t, streamed[float32](t, scene, 30_000)(seed), -20.0, "seed %d", seed)
	}
}
