package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
)

// flat returns a source with no channel, at an SNR.
func flat(source synth.Source, snr float64, n int) []float32 {
	_, x := synth.Make[float32](synth.Scene{Source: source, Channel: synth.Channel{B: []complex128{1}}, SNR: snr, Seed: uint64(n)}, n)
	return x
}

func TestEveryNoisyBurstHasItsOwnStretch(t *testing.T) {
	check.Long(t)
	const burst, period, bursts = 4200, 5700, 5
	x, noise := flat(synth.PAM(2), 10, bursts*period), flat(synth.Gaussian, 30, bursts*period)
	for at := burst; at < len(x); at += period {
		copy(x[at:at+period-burst], noise[at:])
	}
	for name, c := range map[string]pipeline.Config{"stream": {}, "prompt": {Equalizer: equalizer.Config{Delay: new(40)}}, "offline": {Offline: true}} {
		d := decode(t, c, x, len(x))
		isLocked := func(at int) bool {
			return slices.ContainsFunc(d.stretches, func(s pipeline.Stretch) bool { return s.Start <= int64(at) && int64(at) < s.End })
		}
		for end := burst; end < len(x); end += period {
			assert.True(t, isLocked(end-100) && !isLocked(end+700), "%s: the burst that ends at %d, in %v", name, end, d.stretches)
		}
		cut := decode(t, c, x, 40)
		assert.True(t, slices.Equal(d.output, cut.output) && slices.Equal(d.labels, cut.labels), name)
		assert.Equal(t, d.stretches, cut.stretches, name)
	}
}

func TestFrequentSpikesCountInTheEstimate(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1}}, SNR: 25, Seed: 1}, 30_000)
	r := rand.New(rand.NewPCG(1, 1))
	for range len(x) / 50 {
		x[r.IntN(len(x))] += float32(3 * r.NormFloat64())
	}
	d := decode(t, pipeline.Config{}, x, len(x))
	assert.InDelta(t, math.Log(lockedErrorRate(d, sent, constellation.PAM2)), math.Log(d.status.Each[0].Symbols.BitErrorRate), math.Log(3))
}

func TestARiseInTheNoiseIsSeenWithNoLabelsToSlice(t *testing.T) {
	check.Long(t)
	p, _ := finished(t, pipeline.Config{}, slices.Concat(flat(synth.PAM(2), 25, 200_000), flat(synth.PAM(2), 8.5, 150_000)))
	assert.Greater(t, p.Status().LockedShare(), 0.95)
	assert.InDelta(t, math.Log(3.9e-3*15/35), math.Log(p.Status().Each[0].Symbols.BitErrorRate), math.Log(2))
}

func TestSymbolsThatFollowALongGuessHaveTheirOwnLabels(t *testing.T) {
	check.Long(t)
	x := slices.Concat(flat(synth.Uniform, 30, 140_000), flat(synth.PAM(4), 30, 20_000))
	d := decode(t, pipeline.Config{}, x, len(x))
	require.Len(t, d.soft, 2*len(x))
	assert.Zero(t, slices.Max(d.soft[:2*140_000]), "a guess has no soft bits")
	require.Len(t, d.stretches, 1)
	assert.InDelta(t, 141_500, d.stretches[0].Start, 1500)
	assert.EqualValues(t, 3, slices.Max(d.labels[d.stretches[0].Start:]))
}

func TestAFewEvenClicksDoNotEndALockForGood(t *testing.T) {
	check.Long(t)
	x := flat(synth.Uniform, 30, 70_000)
	for n := 10_000; n < 16_000; n += 1000 {
		x[n] = 20
	}
	p, _ := finished(t, pipeline.Config{}, x)
	assert.True(t, p.Status().Locked(), p.Status().Words())
}

func TestAStretchEndsWhereItsSignalDoes(t *testing.T) {
	check.Long(t)
	for _, level := range []float32{0.03, 0.3, 1} {
		_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 28, Seed: 1}, 20_000)
		_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Channel{B: []complex128{1}}, Seed: 2}, 9700)
		vec.Scale(noise, float64(level))
		copy(x[10_300:], noise)
		for _, offline := range []bool{false, true} {
			d := decode(t, pipeline.Config{Offline: offline}, x, len(x))
			require.Len(t, d.stretches, 1)
			assert.InDelta(t, 10_300+d.status.Delay, d.stretches[0].End, 40, "noise at %g, offline %v", level, offline)
			assert.Less(t, d.status.Each[0].Symbols.BitErrorRate, 1e-6)
			assert.Equal(t, !offline, d.status.Passed())
		}
	}
}
