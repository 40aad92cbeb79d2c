package pipeline_test

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A decoded run keeps all that a receiver writes.
type decoded struct {
	labels       []uint8
	soft, output []float32
	status       pipeline.Status
	stretches    []pipeline.Stretch
	channel      []pipeline.Response
}

func (d *decoded) Output(int) constellation.LabelWriter { return d }

func (d *decoded) WriteLabels(labels []uint8, _ constellation.Alphabet) error {
	d.labels = append(d.labels, labels...)
	return nil
}

// decode pushes x through a receiver, so many frames at a time.
func decode[T vec.Sample](t *testing.T, c pipeline.Config, x []T, piece int) *decoded {
	t.Helper()
	d := new(decoded)
	keep := func(dst *[]float32) stream.Sink {
		return stream.SinkFunc(func(values []float32) error {
			*dst = append(*dst, values...)
			return nil
		})
	}
	c.Decisions, c.SoftBits = d, keep(&d.soft)
	r, err := pipeline.NewReceiver(keep(&d.output), stream.Format{Channels: 1, Complex: vec.Width[T]() == 2}, c)
	require.NoError(t, err)
	for frames := range slices.Chunk(x, piece) {
		require.NoError(t, r.Write(vec.Floats(frames)))
	}
	require.NoError(t, r.Flush(t.Context()))
	d.status, d.stretches, d.channel = r.Status(), r.Stretches(), r.Channel()
	require.NoError(t, r.Close())
	return d
}

// wrongBits returns the number of wrong bits in some labels from a place on, at the delay and the turn that suit them best.
func wrongBits[T vec.Sample](labels []uint8, from int, sent []T, a constellation.Alphabet) int {
	least := math.MaxInt
	for step := range a.Symmetry() {
		turn := dsp.Phasor(float64(step) / float64(a.Symmetry()))
		for delay := -8; delay < min(64, from); delay++ {
			wrong := 0
			for n := 0; n < len(labels) && wrong < least; n++ {
				_, label := a.Nearest(complex64(vec.Complex(sent[min(from+n-delay, len(sent)-1)]) * turn))
				wrong += bits.OnesCount8(label ^ labels[n])
			}
			least = min(least, wrong)
		}
	}
	return least
}

// lockedErrorRate returns the share of wrong bits in the locked stretches. Each piece has its own delay and turn.
func lockedErrorRate[T vec.Sample](d *decoded, sent []T, a constellation.Alphabet) float64 {
	const piece = 512
	var wrong, total int
	stretches := d.stretches
	if d.status.LockedOutputs < 4*piece { // The search ended with the input, and only the labels waited for it.
		stretches = []pipeline.Stretch{{Start: d.status.Outputs / 2, End: d.status.Outputs}}
	}
	for _, s := range stretches {
		for from := max(int(s.Start), piece); from+piece <= int(s.End); from += piece {
			wrong += wrongBits(d.labels[from:][:piece], from, sent, a)
			total += piece * a.Bits()
		}
	}
	return float64(wrong) / float64(max(total, 1))
}

// randomLink checks one link with a random channel and SNR, and reports whether it locked on an alphabet.
func randomLink[T vec.Sample](t *testing.T, r *rand.Rand, a constellation.Alphabet) bool {
	t.Helper()
	taps := make([]complex128, 1+r.IntN(4))
	for j := range taps {
		taps[j] = vec.Complex(vec.From[T](complex(r.NormFloat64(), r.NormFloat64())))
	}
	// From an eye that noise alone has closed to one that is wide open.
	snr := -20*math.Log10(a.MinDistance()*math.Sqrt(float64(vec.Width[T]()))) + 8 + 18*r.Float64()
	scene := synth.Scene{Source: synth.Shaped(a.Points(), 0), Channel: synth.Channel{B: taps}, SNR: snr, Seed: r.Uint64()}
	sent, x := synth.Make[T](scene, 24_000)
	c := pipeline.Config{Offline: r.IntN(2) == 0, Carrier: vec.Width[T]() == 2 && r.IntN(2) == 0}
	d := decode(t, c, x, len(x))
	reading := d.status.Each[0].Symbols
	name := fmt.Sprintf("%v through %.2f at %.1f dB, offline %v, carrier %v", a, taps, snr, c.Offline, c.Carrier)
	require.Len(t, d.labels, len(x), name)
	if !d.status.Locked() || reading.Alphabet == constellation.None {
		t.Logf("%s: not named", name)
		return false
	}
	if assert.Equal(t, a, reading.Alphabet, "%s: %s, %.2g", name, d.status.Words(), reading.BitErrorRate) {
		rate := lockedErrorRate(d, sent, a)
		t.Logf("%s: %.1e, estimated %.1e", name, rate, reading.BitErrorRate)
		assert.Less(t, rate, max(3*reading.BitErrorRate, 1e-3), name)
	}
	return true
}

func TestALockedRunsErrorRateIsNearItsEstimate(t *testing.T) {
	check.Long(t)
	alphabets := []constellation.Alphabet{
		constellation.PAM2, constellation.QPSK, constellation.PAM4, constellation.BPSK,
		constellation.PAM8, constellation.PSK8, constellation.PAM3, constellation.QAM16,
	}
	links, locked := check.Count(8, 64), 0
	for seed := range links {
		r, a := rand.New(rand.NewPCG(uint64(seed), 26)), alphabets[seed%len(alphabets)]
		link := randomLink[complex64]
		if a.For(false) == a {
			link = randomLink[float32]
		}
		if link(t, r, a) {
			locked++
		}
	}
	t.Logf("%d of %d locked", locked, links)
	assert.GreaterOrEqual(t, 2*locked, links)
}

func TestBitsThroughANullAreRightByDefault(t *testing.T) {
	check.Long(t)
	taps := []complex128{0.407, 0.815, 0.407}
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: taps}, SNR: 18, Seed: 1}, 40_000)
	for _, offline := range []bool{false, true} {
		c := pipeline.Config{Offline: offline, EstimateChannel: true}
		d := decode(t, c, x, len(x))
		o := d.status.Each[0]
		assert.True(t, d.status.Locked())
		assert.Equal(t, [2]constellation.Alphabet{constellation.PAM2, constellation.PAM3}, [2]constellation.Alphabet{o.Symbols.Alphabet, o.Symbols.Alternative})
		assert.Zero(t, wrongBits(d.labels[8000:39_900], 8000, sent, constellation.PAM2))
		assert.Len(t, d.soft, len(x))
		require.Len(t, d.output, len(x))
		// The cleaned symbols reach the matched filter's bound, and the channel is fitted to them.
		assert.InDelta(t, 18, trueSNR(sent, d.output), 0.5)
		assert.InDelta(t, 18, o.Symbols.SNR, 0.5)
		assert.InDelta(t, 2.8, o.Before.SNR, 0.6)
		require.Len(t, d.channel, 1)
		assert.Less(t, mismatch(d.channel[0], paths(taps)), -25.0)

		cut := decode(t, c, x, 7)
		assert.True(t, slices.Equal(d.labels, cut.labels) && slices.Equal(d.soft, cut.soft) && slices.Equal(d.output, cut.output))
		assert.Equal(t, d.stretches, cut.stretches)
	}
	d := decode(t, pipeline.Config{Modulation: constellation.PAM3}, x, len(x))
	assert.Equal(t, constellation.PAM3, d.status.Each[0].Symbols.Alphabet)
}

func TestALinkThroughANullIsDecidedBySequence(t *testing.T) {
	check.Long(t)
	echo := []complex128{1, 0, 1i} // one symbol late
	sent, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), Echoes: echo, SamplesPerSymbol: 3.3, Carrier: 0.002, SNR: 18}, 30_000)
	for _, offline := range []bool{false, true} {
		d := decode(t, pipeline.Config{SamplesPerSymbol: 3.3, Carrier: true, Offline: offline}, x, len(x))
		assert.True(t, d.status.Locked(), d.status.Words())
		require.Equal(t, constellation.QPSK, d.status.Each[0].Symbols.Alphabet)
		assert.Less(t, wrongBits(d.labels[20_000:29_000], 20_000, sent, constellation.QPSK), 10)
	}
}

func TestSoftBitsAreZeroWhereThereIsNoSignal(t *testing.T) {
	check.Long(t)
	for _, channel := range []synth.Channel{synth.Mixed, {B: []complex128{1, 1}}} {
		_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: channel, SNR: 25, Seed: 1}, 60_000)
		_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Channel{B: []complex128{1}}, Seed: 2}, 15_000)
		copy(x[30_000:], noise)
		for _, offline := range []bool{false, true} {
			d := decode(t, pipeline.Config{Offline: offline}, x, len(x))
			require.Len(t, d.soft, 2*len(x))
			size := func(from, to int) float64 {
				return math.Sqrt(vec.Dot(d.soft[2*from:2*to], d.soft[2*from:2*to]) / float64(2*(to-from)))
			}
			assert.Less(t, size(31_000, 44_000), 0.1, "offline %v", offline)
			assert.Greater(t, min(size(20_000, 29_000), size(55_000, 59_000)), 10.0, "offline %v", offline)
			for _, s := range d.stretches {
				assert.False(t, s.Start < 44_000 && s.End > 31_500, "%v is locked, offline %v", s, offline)
			}
		}
	}
}

func TestUnevenLevelsAreRightLongBeforeTheSearchEnds(t *testing.T) {
	check.Long(t)
	for a, levels := range map[constellation.Alphabet][]float64{
		constellation.PAM4: {-3, -0.6, 1.4, 2.6},               // whose upper two a look takes for one
		constellation.PAM8: {0, 1, 1.9, 2.7, 3.4, 4, 4.5, 4.9}, // which no fit finds from even ones
	} {
		points := make([]complex128, len(levels))
		for k, level := range levels {
			points[k^k>>1] = complex(level-(levels[0]+levels[len(levels)-1])/2, 0)
		}
		for seed := range uint64(3) {
			var sent []float32
			source := func(r *rand.Rand) complex128 {
				label := r.IntN(len(points))
				sent = append(sent, real(a.Points()[label]))
				return points[label]
			}
			_, x := synth.MakeLink[float32](synth.Link{Source: source, Echoes: []complex128{1, 0.2}, SamplesPerSymbol: 4, SNR: 38, Seed: seed}, 14_000)
			d := decode(t, pipeline.Config{SamplesPerSymbol: 4}, x, len(x))
			require.Equal(t, a, d.status.Each[0].Symbols.Alphabet, "seed %d", seed)
			assert.Zero(t, wrongBits(d.labels[3500:13_000], 3500, sent, a), "%v, seed %d", a, seed)
		}
	}
}

func TestTheOutputWaitsWithTheLabelsForASearch(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{0.68, 0.62, 0.4}}, SNR: 8, Seed: 1}, 20_000)
	d := decode(t, pipeline.Config{}, x, len(x))
	assert.Greater(t, d.status.LockedShare(), 0.55)
	assert.Less(t, synth.Score(sent, d.output, 9000, 12_000, 64).Residual, -6.0)
}

func TestAGuessAtTheLabelsChangesNeitherTheVerdictNorTheOutput(t *testing.T) {
	check.Long(t)
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1, 0.3}}, SNR: 10, Seed: 1}, 160_000)
	for _, offline := range []bool{false, true} {
		c := pipeline.Config{Offline: offline}
		d := decode(t, c, x, len(x))
		require.False(t, d.status.Each[0].Named())
		plain, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1}, c)
		require.NoError(t, err)
		require.NoError(t, errors.Join(plain.Write(x), plain.Flush(t.Context()), plain.Close()))
		assert.InDelta(t, plain.Status().LockedShare(), d.status.LockedShare(), 0.01)
		assert.Greater(t, d.status.LockedShare(), 0.8)
		assert.Equal(t, slices.Max(d.labels[150_000:]), slices.Max(d.labels[:10_000]), "the labels keep one alphabet")
	}
}

func TestAnEyeThatOpensTakesOverFromTheSequenceDetector(t *testing.T) {
	check.Long(t)
	_, closed := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 2, 1}}, SNR: 18, Seed: 1}, 30_000)
	_, open := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30, Seed: 2}, 30_000)
	p, output := finished(t, pipeline.Config{}, slices.Concat(closed, open))
	assert.Len(t, output, 60_000)
	symbols := p.Status().Each[0].Symbols
	assert.Equal(t, constellation.PAM4, symbols.Alphabet)
	assert.Zero(t, symbols.Memory)
}
