package detect

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

type labelLog struct {
	labels    []uint8
	alphabets [constellation.APSK32 + 1]int // labels of each
	err       error
}

func (l *labelLog) WriteLabels(labels []uint8, a constellation.Alphabet) error {
	l.labels = append(l.labels, labels...)
	l.alphabets[a] += len(labels)
	return l.err
}

// metered passes y to a new reader in calls of a given length, locked from some symbol on.
func metered[T constellation.Sample](t *testing.T, c Config, y []T, lockedFrom, call int) constellation.Reading {
	t.Helper()
	m, err := NewReader[T](c)
	require.NoError(t, err)
	for i, part := range [][]T{y[:lockedFrom], y[lockedFrom:]} {
		for piece := range slices.Chunk(part, call) {
			require.NoError(t, m.Write(nil, piece, i == 1))
		}
	}
	require.NoError(t, m.Flush())
	return m.Reading()
}

// sending returns a source that sends the labels in turn.
func sending(a constellation.Alphabet, labels []uint8) synth.Source {
	return func(*rand.Rand) complex128 {
		p := a.Points()[labels[0]]
		labels = labels[1:]
		return complex128(p)
	}
}

func randomLabels(a constellation.Alphabet, n int, r *rand.Rand) []uint8 {
	labels := make([]uint8, n)
	for i := range labels {
		labels[i] = uint8(r.IntN(len(a.Points())))
	}
	return labels
}

// wrongLabels counts those that differ from what was sent, at the best of the alphabet's rotations.
func wrongLabels(a constellation.Alphabet, got, sent []uint8) int {
	least := len(sent)
	for k := range a.Symmetry() {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(a.Symmetry()))
		wrong := 0
		for n, label := range sent {
			if _, turned := a.Nearest(a.Points()[label] * complex64(complex(cos, sin))); turned != got[n] {
				wrong++
			}
		}
		least = min(least, wrong)
	}
	return least
}

func labelsEverySymbol[T constellation.Sample](t *testing.T, a constellation.Alphabet) {
	t.Helper()
	r := seeded(uint64(a))
	sent := randomLabels(a, 12345, r)
	y, snr := synth.Draw[T](synth.Anyhow[T](sending(a, sent), 0.08*a.MinDistance(), r), len(sent), r)
	var log, again labelLog
	reading := metered(t, Config{Labels: &log}, y, 3000, 5000)
	require.Equal(t, len(sent), log.alphabets[a], a)
	assert.Zero(t, wrongLabels(a, log.labels, sent), a)
	assert.InDelta(t, snr, reading.SNR, 0.4, a)
	assert.True(t, reading.Current)
	for _, eye := range reading.Eyes[:a.Eyes()] {
		assert.InDelta(t, 1-6*0.08, eye, 0.05, a)
	}
	assert.Equal(t, reading, metered(t, Config{Labels: &again}, y, 3000, 7))
	assert.Equal(t, log, again)
	assert.Equal(t, metered(t, Config{}, y, 3000, 7), metered(t, Config{}, y, 3000, 9999))
}

func TestReaderLabelsEverySymbolFromTheFirstHoweverTheyAreCut(t *testing.T) {
	for _, a := range constellation.Alphabets() {
		if a.For(false) == a {
			labelsEverySymbol[float32](t, a)
		} else {
			labelsEverySymbol[complex64](t, a)
		}
	}
}

func TestLabelsKeepTheirMeaningAcrossNoise(t *testing.T) {
	r, a := seeded(1), constellation.PSK8
	sent := randomLabels(a, 60000, r)
	y, _ := synth.Draw[complex64](synth.Stretch{Source: sending(a, sent), Sigma: 0.05, Gain: 1, Phase: 1.0 / 16}, len(sent), r)
	noise, _ := synth.Draw[complex64](synth.Stretch{Source: synth.Points(0), Sigma: 1, Gain: 0.7}, 40000, r)
	copy(y[10000:], noise)
	var log labelLog
	metered(t, Config{Labels: &log}, y, 0, 1000)
	assert.Zero(t, wrongLabels(a, slices.Delete(log.labels, 10000, 50200), slices.Delete(sent, 10000, 50200)))
}

func TestReaderWritesALabelForEachSymbolWhateverItSees(t *testing.T) {
	r := seeded(1)
	noise, _ := synth.Draw[float32](synth.Stretch{Source: synth.Gaussian, Gain: 1}, 200_001, r)
	two, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(2), Sigma: 0.1, Gain: 1}, 5000, r)
	four, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(4), Sigma: 0.1, Gain: 0.45}, 5000, r)
	for name, c := range map[string]struct {
		y          []float32
		lockedFrom int
		want       constellation.Alphabet
		changes    int
	}{
		"nothing":      {},
		"a few":        {y: two[:10]},
		"under a look": {y: two[:300], want: constellation.PAM2},
		"noise":        {y: noise[:5000]},
		"never locked": {y: two, lockedFrom: len(two), want: constellation.PAM2},
		"late":         {y: slices.Concat(noise, two), lockedFrom: len(noise), want: constellation.PAM2},
		"two kinds":    {y: slices.Concat(two, four, four), want: constellation.PAM4, changes: 1},
	} {
		var log labelLog
		reading := metered(t, Config{Labels: &log}, c.y, c.lockedFrom, 1000)
		assert.Len(t, log.labels, len(c.y), name)
		assert.Equal(t, c.want, reading.Alphabet, name)
		assert.Equal(t, c.changes, reading.Changes, name)
		assert.GreaterOrEqual(t, log.alphabets[cmp.Or(c.want, constellation.PAM2)], len(c.y)/3, name)
		assert.True(t, len(c.y) < 10 || slices.Max(log.labels) > slices.Min(log.labels), name)
	}

	full := labelLog{err: errors.New("full")}
	m, err := NewReader[float32](Config{Labels: &full})
	require.NoError(t, err)
	assert.ErrorIs(t, m.Write(nil, two, true), full.err)
}

func closedEye[T constellation.Sample](t *testing.T, a constellation.Alphabet, sigma float64) {
	t.Helper()
	r := seeded(5)
	for range 3 {
		y, snr := synth.Draw[T](synth.Anyhow[T](synth.Shaped(a.Points(), 0), sigma*a.MinDistance(), r), 9000, r)
		reading := metered(t, Config{Hint: a}, y, 0, len(y))
		assert.Equal(t, a, reading.Alphabet)
		assert.True(t, reading.Assumed, a)
		assert.InDelta(t, snr, reading.SNR, 1, a)
		assert.Zero(t, reading.Eyes)
	}
}

func TestSNRIsTrueWhereDecisionsAreOftenWrong(t *testing.T) {
	check.Long(t)
	closedEye[float32](t, constellation.PAM2, 0.5)     // 16 % wrong
	closedEye[float32](t, constellation.PAM4, 0.4)     // 16 %
	closedEye[float32](t, constellation.PAM8, 0.4)     // 18 %
	closedEye[complex64](t, constellation.QPSK, 0.35)  // 15 %
	closedEye[complex64](t, constellation.PSK8, 0.33)  // 13 %
	closedEye[complex64](t, constellation.QAM16, 0.33) // 18 %
	closedEye[complex64](t, constellation.QAM64, 0.33) // 21 %
}

func TestTheSymbolsOverruleAHint(t *testing.T) {
	y, _ := synth.Draw[complex64](synth.Stretch{Source: synth.QAM(16), Sigma: 0.1, Gain: 1}, 9000, seeded(1))
	reading := metered(t, Config{Hint: constellation.QPSK}, y, 0, len(y))
	assert.Equal(t, constellation.QAM16, reading.Alphabet)
	assert.False(t, reading.Assumed)

	for _, c := range []Config{{Hint: constellation.QPSK}, {Hint: 99}, {MaxGap: -1}} {
		_, err := NewReader[float32](c)
		assert.Error(t, err)
	}
}

func TestSNRCountsSpikes(t *testing.T) {
	y, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(2), Sigma: 0.01, Gain: 1}, 9000, seeded(1))
	for n := 100; n < len(y); n += 512 {
		y[n] *= 6
	}
	assert.InDelta(t, -10*math.Log10(25.0/512), metered(t, Config{}, y, 0, len(y)).SNR, 1)
}

func TestReaderDoesNotAllocate(t *testing.T) {
	y, _ := synth.Draw[complex64](synth.Stretch{Source: synth.QAM(16), Sigma: 0.7, Gain: 1}, 20000, seeded(1))
	log := labelLog{labels: make([]uint8, 0, len(y))}
	m, err := NewReader[complex64](Config{Hint: constellation.QAM16, Labels: &log})
	require.NoError(t, err)
	assert.Zero(t, check.Allocations(func() { err = errors.Join(m.Write(nil, y, true), m.Flush()) }))
	assert.NoError(t, err)
}

// Two levels and a gap look like three, and with an FM receiver's loud noise like six or eight.
func TestAGapIsNoLevel(t *testing.T) {
	for name, gap := range map[string]synth.Stretch{
		"quiet": {Source: synth.Points(0), Gain: 1, Sigma: 0.1}, "loud": {Source: synth.PAM(2), Gain: 1, Sigma: 0.9},
	} {
		for _, n := range []int{20, 40, 200, 700, 3000} {
			y, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(2), Gain: 1, Sigma: 0.08}, 30_000, seeded(1))
			for at := 0; at < len(y); at += 4990 {
				between, _ := synth.Draw[float32](gap, n+100*max(1-at, 0), seeded(uint64(at)))
				copy(y[at:], between)
			}
			log := &labelLog{}
			r := metered(t, Config{Labels: log, MaxGap: 1}, y, 0, 1000)
			assert.Equal(t, constellation.PAM2, r.Alphabet, "%s, %d", name, n)
			assert.Zero(t, r.Changes, "%s, %d", name, n)
			assert.Equal(t, len(y), log.alphabets[constellation.PAM2], "%s, %d", name, n)
		}
	}
}

func TestAPRBSIsFoundAtAHighErrorRate(t *testing.T) {
	bits := make([]uint8, 105_000)
	constellation.PRBS23.Fill(bits)
	bits = bits[5000:]
	r := seeded(1)
	y, _ := synth.Draw[complex64](synth.Anyhow[complex64](sending(constellation.BPSK, bits), 1/2.054, r), len(bits), r) // 2 %
	count := metered(t, Config{}, y, 0, 3000).Count
	assert.Equal(t, constellation.PRBS23, count.PRBS)
	assert.InDelta(t, 0.02, count.Rate(), 0.002)
	assert.Zero(t, count.Slips)
}

// The ratios of the radii are those of DVB-S2, from the lowest code rate to the highest.
func TestTheRingsOfAPSKAreLearned(t *testing.T) {
	for a, rates := range map[constellation.Alphabet][][]float64{
		constellation.APSK16: {{1, 3.15}, {1, 2.75}, {1, 2.57}},
		constellation.APSK32: {{1, 2.84, 5.27}, {1, 2.64, 4.64}, {1, 2.53, 4.30}},
	} {
		for _, radii := range rates {
			var points []complex64
			for label, p := range a.Points() {
				ring := min((label+8)/12, len(radii)-1)
				points = append(points, complex64(cmplx.Rect(radii[ring], cmplx.Phase(complex128(p)))))
			}
			y, snr := synth.Draw[complex64](synth.Stretch{Source: synth.Shaped(points, 0), Sigma: 0.16, Gain: 0.3, Phase: 0.1}, 9000, seeded(1))
			reading := metered(t, Config{}, y, 0, len(y))
			require.Equal(t, a, reading.Alphabet, radii)
			assert.InDelta(t, snr, reading.SNR, 0.4, radii)
			for ring, radius := range radii {
				assert.InEpsilon(t, radius, reading.Levels[ring]/reading.Levels[0], 0.02, radii)
			}
		}
	}
}

func TestShortBurstsArePooledToNameTheirAlphabet(t *testing.T) {
	var log labelLog
	r, err := NewReader[float32](Config{Labels: &log, Sequence: ForOutput})
	require.NoError(t, err)
	for burst := range uint64(3) {
		noise, _ := synth.Draw[float32](synth.Stretch{Source: synth.Gaussian, Gain: 3}, 2000, seeded(burst))
		y, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(2), Sigma: 0.15, Gain: 1}, 300, seeded(burst))
		clear(y[250:]) // A lock outlasts its burst.
		require.NoError(t, errors.Join(r.Write(nil, noise, false), r.Write(nil, y, true)))
	}
	require.NoError(t, r.Flush())
	assert.Equal(t, constellation.PAM2, r.Reading().Alphabet)
	assert.Equal(t, 3*2300, log.alphabets[constellation.PAM2])
}

func TestShortGapsBetweenBurstsAreNoThirdLevel(t *testing.T) {
	y, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(2), Sigma: 0.1, Gain: 1}, 8000, seeded(1))
	for at := 2000; at < len(y); at += 150 {
		vec.Scale(y[at:][:20], 0.05)
	}
	var log labelLog
	metered(t, Config{Labels: &log, MaxGap: 1}, y, 0, len(y))
	assert.Equal(t, len(y), log.alphabets[constellation.PAM2])
}

func TestAnOpenEyeIsNotSearched(t *testing.T) {
	y, _ := synth.Draw[float32](synth.Stretch{Source: synth.PAM(4), Sigma: 0.1, Gain: 0.45}, 50_000, seeded(1))
	r, err := NewReader[float32](Config{Sequence: ForOutput, Offline: true})
	require.NoError(t, err)
	require.NoError(t, errors.Join(r.Write(nil, y, true), r.Flush()))
	assert.Equal(t, constellation.PAM4, r.Reading().Alphabet)
	assert.False(t, r.hunter.searched())
}

func TestASearchAndItsDetectorDoNotAllocate(t *testing.T) {
	_, y := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 2, 1}}, SNR: 15}, 40_000)
	log := labelLog{labels: make([]uint8, 0, len(y))}
	r, err := NewReader[float32](Config{
		Sequence: ForOutput, ReadsInput: true, Labels: &log,
		Soft: func([]float32) error { return nil }, Output: func([]float32, bool) error { return nil },
	})
	require.NoError(t, err)
	assert.Zero(t, check.Allocations(func() { err = errors.Join(r.Write(y, y, false), r.Flush()) }))
	require.NoError(t, err)
	assert.True(t, r.Sequenced())
}

func TestAStilledCarrierIsTrustedWhileTheEyeIsShut(t *testing.T) {
	r, a := seeded(1), constellation.QAM64
	sent := randomLabels(a, 23_000, r)
	// The symbols turn a little while the loop before settles, and noise then shuts the eye.
	y, _ := synth.Draw[complex64](synth.Stretch{Source: sending(a, sent), Sigma: 0.02, Gain: 1, Phase: -0.03, Frequency: 1e-5}, 3000, r)
	shut, _ := synth.Draw[complex64](synth.Stretch{Source: sending(a, sent[len(y):]), Sigma: 0.33 * a.MinDistance(), Gain: 1}, 20_000, r)
	var log labelLog
	metered(t, Config{Labels: &log, Still: true}, append(y, shut...), 0, 1000)
	assert.Less(t, wrongLabels(a, log.labels[3000:], sent[3000:]), 5000, "a slicer that is told the carrier has 4,300")
}

func TestASlipOfTheCarrierCountsInTheEstimate(t *testing.T) {
	r, a := seeded(1), constellation.QAM16
	y, _ := synth.Draw[complex64](synth.Stretch{Source: synth.QAM(16), Sigma: 0.03, Gain: 1}, 20_000, r)
	spinning, _ := synth.Draw[complex64](synth.Stretch{Source: synth.QAM(16), Sigma: 0.03, Gain: 1, Frequency: 0.05}, 200, r)
	copy(y[10_300:], spinning)
	reading := metered(t, Config{Labels: new(labelLog)}, y, 0, 1000)
	require.Equal(t, a, reading.Alphabet)
	assert.InDelta(t, math.Log(0.5*200/20_000), math.Log(reading.BitErrorRate), math.Log(3))
}

func TestASignalThatFollowsALongRunOfAnotherIsSoonSearched(t *testing.T) {
	check.Long(t)
	_, first := synth.Make[float32](synth.Scene{Source: synth.Uniform, Channel: synth.Channel{B: []complex128{1}}, SNR: 30}, 140_000)
	_, second := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 2, 1}}, SNR: 15}, 40_000)
	r, err := NewReader[float32](Config{Sequence: ForOutput})
	require.NoError(t, err)
	require.NoError(t, errors.Join(r.Write(nil, first, true), r.Write(nil, second, false)))
	assert.True(t, r.Sequenced())
}

func TestSearchesThatAreAbandonedComeEverMoreSeldom(t *testing.T) {
	check.Long(t)
	_, y := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1, 2, 1}}, SNR: 22}, 400_000)
	r, err := NewReader[float32](Config{Sequence: ForOutput})
	require.NoError(t, err)
	starts := map[int64]bool{}
	for block := range slices.Chunk(y, blockLen) {
		require.NoError(t, r.Write(nil, block, true))
		starts[r.hunter.from] = true
	}
	assert.True(t, r.Sequenced())
	assert.LessOrEqual(t, len(starts), 4)
}

func TestSpikesCostOnlyTheirOwnSymbols(t *testing.T) {
	r, a := seeded(1), constellation.PAM4
	sent := randomLabels(a, 40_000, r)
	y, _ := synth.Draw[float32](synth.Stretch{Source: sending(a, sent), Sigma: 0.05, Gain: 1}, len(sent), r)
	for n := 300; n < len(y); n += 700 {
		y[n] += 30
	}
	var log labelLog
	var unlocked int
	count := func(values []float32, locked bool) error {
		if !locked {
			unlocked += len(values)
		}
		return nil
	}
	reading := metered(t, Config{Labels: &log, Output: count}, y, 0, 1000)
	assert.Zero(t, unlocked)
	wrong := float64(wrongLabels(a, log.labels, sent)) / float64(len(sent))
	assert.InDelta(t, math.Log(wrong*2/3), math.Log(reading.BitErrorRate), math.Log(2), "two thirds of a wrong symbol's bits are wrong")
}

func TestAnEyeThatOneLookMissesIsLookedAtAgain(t *testing.T) {
	r, a := seeded(1), constellation.PAM4
	y, _ := synth.Draw[float32](synth.Stretch{Source: sending(a, randomLabels(a, 120*blockLen, r)), Sigma: 0.03, Gain: 1}, 120*blockLen, r)
	// A spike and its ringing make the slicer call for a look out of turn, which finds no alphabet.
	for k := range 60 {
		y[100*blockLen+200+k] += float32(50 * math.Pow(-0.9, float64(k)))
	}
	reader, err := NewReader[float32](Config{Labels: &labelLog{}})
	require.NoError(t, err)
	require.NoError(t, reader.Write(nil, y[:101*blockLen], true))
	require.False(t, reader.Reading().Current)
	require.NoError(t, reader.Write(nil, y[101*blockLen:], true))
	assert.True(t, reader.Reading().Current)
}

func TestASearchThatABurstsEndStartsIsPacedHoweverTheSymbolsAreCut(t *testing.T) {
	_, y := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 2, 1}}, SNR: 15}, 6000)
	credit := func(call int) int {
		r, err := NewReader[float32](Config{Sequence: ForOutput})
		require.NoError(t, err)
		require.NoError(t, r.Write(nil, y[:3100], true))
		for piece := range slices.Chunk(y[3100:3700], call) {
			require.NoError(t, r.Write(nil, piece, false))
		}
		require.True(t, r.hunter.running)
		return r.hunter.credit
	}
	assert.Equal(t, credit(1), credit(600))
}

func TestASignalThatReplacesAnotherDuringASearchIsReadToo(t *testing.T) {
	check.Long(t)
	through := func(n int, taps ...complex128) []float32 {
		_, y := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: taps}, SNR: 12}, n)
		return y
	}
	r, err := NewReader[float32](Config{Sequence: ForOutput})
	require.NoError(t, err)
	for block := range slices.Chunk(through(100_000, 1, 2, 1), blockLen) {
		require.NoError(t, r.Write(nil, block, false))
		if r.Sequenced() && r.hunter.running {
			break
		}
	}
	require.True(t, r.hunter.running)
	require.NoError(t, r.Write(nil, through(60_000, 1, -2, 1), false))
	assert.True(t, r.Sequenced())
}
