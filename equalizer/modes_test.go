package equalizer_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Channels B and C of Proakis's Digital Communications, which have spectral nulls.
var (
	proakisB = taps(0.407, 0.815, 0.407)
	proakisC = taps(0.227, 0.46, 0.688, 0.46, 0.227)
)

// hear returns symbols through a channel, with noise of a seed's own.
func hear[T equalizer.Sample](sent []T, channel synth.Channel, snr float64, seed uint64) []T {
	n := -1
	next := func(*rand.Rand) complex128 { n++; return vec.Complex(sent[n%len(sent)]) }
	_, x := synth.Make[T](synth.Scene{Source: next, Channel: channel, SNR: snr, Seed: seed}, len(sent))
	return x
}

// symbolsOf draws n symbols at unit power.
func symbolsOf[T equalizer.Sample](source synth.Source, seed uint64, n int) []T {
	sent, _ := synth.Make[T](synth.Scene{Source: source, Channel: taps(1), Seed: seed}, n)
	return sent
}

// cycled returns n symbols of a period, from one of them on.
func cycled[T equalizer.Sample](period []T, from, n int) []T {
	return slices.Repeat(period, (from+n)/len(period)+1)[from:][:n]
}

func prbsOf(p constellation.PRBS, n int) (sent []float32) {
	bits := make([]uint8, n)
	p.Fill(bits)
	for _, bit := range bits {
		sent = append(sent, 2*float32(bit)-1)
	}
	return sent
}

func interleave[T equalizer.Sample](rows ...[]T) (frames []T) {
	for n := range rows[0] {
		for _, row := range rows {
			frames = append(frames, row[n])
		}
	}
	return frames
}

// column returns one of the signals in frames of some width.
func column[T equalizer.Sample](frames []T, i, width int) (row []T) {
	for ; i < len(frames); i += width {
		row = append(row, frames[i])
	}
	return row
}

// plus returns x + k·y.
func plus[T equalizer.Sample](x []T, k T, y []T) []T {
	sum := slices.Clone(x)
	for n := range sum {
		sum[n] += k * y[n]
	}
	return sum
}

// spun returns x with a carrier offset, in cycles a sample.
func spun(x []complex64, frequency float64) (y []complex64) {
	for n, v := range x {
		y = append(y, v*complex64(cmplx.Rect(1, 2*math.Pi*frequency*float64(n))))
	}
	return y
}

// imbalanced returns x with an image, of amplitude k.
func imbalanced(x []complex64, k complex64) []complex64 {
	mirror := make([]complex64, len(x))
	vec.Conjugate(mirror, x)
	return plus(x, k, mirror)
}

// mixture returns two inputs that each hold both sources, through channels of their own.
func mixture[T equalizer.Sample](a, b []T) (first, second []T) {
	return plus(hear(a, taps(0.2, 1, -0.3), 30, 1), 0.6, hear(b, taps(1, 0.4), 30, 2)),
		plus(hear(b, taps(-0.25, 1, 0.2), 30, 3), -0.5, hear(a, taps(1, -0.3), 30, 4))
}

// A runner gives the outputs for a whole input, and the verdict.
type runner[T equalizer.Sample] func(*testing.T, equalizer.Config, []T) ([]T, equalizer.Status)

// bothWays runs a test on a stream, and with an offline fit.
func bothWays[T equalizer.Sample](t *testing.T, test func(*testing.T, runner[T])) {
	t.Run("stream", func(t *testing.T) {
		test(t, func(t *testing.T, c equalizer.Config, x []T) ([]T, equalizer.Status) {
			y, e := equalize(t, c, x)
			return y, e.Status()
		})
	})
	t.Run("offline", func(t *testing.T) {
		heavy(t)
		test(t, func(t *testing.T, c equalizer.Config, x []T) ([]T, equalizer.Status) {
			f, status, err := equalizer.Fit[T](t.Context(), equalizer.InMemory(x), c)
			require.NoError(t, err)
			y, _ := applyFrozen(t, equalizer.Config{Filter: f, Reference: c.Reference}, x)
			return y, status
		})
	})
}

func applyFrozen[T equalizer.Sample](t *testing.T, c equalizer.Config, x []T) ([]T, *equalizer.Equalizer[T]) {
	t.Helper()
	e, y := newEqualizer[T](t, c), make([]T, len(x))
	e.Freeze()
	return y[:e.Process(y, x)], e
}

// A mode is a config beyond the plain filter, and frames on which it locks.
type mode[T equalizer.Sample] struct {
	equalizer.Config
	x []T
}

func modesOf[T equalizer.Sample](t *testing.T, source synth.Source, n int) map[string]mode[T] {
	a, b, period := symbolsOf[T](source, 0, n), symbolsOf[T](source, 1, n), symbolsOf[T](source, 2, 500)
	reference, err := equalizer.NewReference(period)
	require.NoError(t, err)
	long, err := equalizer.PRBS(constellation.PRBS31)
	require.NoError(t, err)
	var bits []T
	for _, bit := range prbsOf(constellation.PRBS31, n+100_000)[100_000:] {
		bits = append(bits, vec.From[T](complex(float64(bit), 0)))
	}
	modes := map[string]mode[T]{
		"feedback":            {equalizer.Config{Feedback: true}, hear(a, proakisB, 30, 0)},
		"chosen feedback":     {equalizer.Config{}, hear(a, taps(1, 0, 0, 0, 0, 0, 0, 0.95), 15, 0)},
		"reference":           {equalizer.Config{Reference: reference}, hear(cycled(period, 77, n), synth.Mixed, 30, 0)},
		"reference, feedback": {equalizer.Config{Reference: reference, Feedback: true}, hear(cycled(period, 77, n), proakisB, 30, 0)},
		"long PRBS":           {equalizer.Config{Reference: long}, hear(bits, synth.Mixed, 30, 0)},
		"two inputs":          {equalizer.Config{Inputs: 2, Taps: 16}, interleave(hear(a, proakisB, 30, 0), hear(a, synth.Mixed, 30, 1))},
		"two sources":         {equalizer.Config{Inputs: 2, Sources: 2, Taps: 16, TrimDelay: true}, interleave(mixture(a, b))},
		"all at half symbols": {equalizer.Config{Inputs: 2, Decimation: 2, Feedback: true, Taps: 16, WidelyLinear: vec.Width[T]() == 2}, interleave(
			hear(interleave(a, make([]T, n)), taps(0.4, 1, 0.8, 0.3), 30, 0), hear(interleave(a, make([]T, n)), taps(1, 0.7, -0.3), 30, 1))},
	}
	if iq, ok := any(hear(a, synth.Mixed, 30, 0)).([]complex64); ok {
		modes["widely linear"] = mode[T]{equalizer.Config{WidelyLinear: true}, vec.Samples[T](vec.Floats(imbalanced(iq, 0.15i)))}
	}
	return modes
}

// testMode puts faults into a stream that has locked, and requires the same
// output however it is cut, with no allocation.
func testMode[T equalizer.Sample](t *testing.T, m mode[T]) {
	width, x := max(m.Inputs, 1), slices.Clone(m.x)
	_, e := equalize(t, m.Config, x[:len(x)/2])
	require.True(t, e.Status().Locked())

	at := func(percent int) int { return len(x) / 100 * percent }
	x[at(5)], x[at(50)] = vec.From[T](cmplx.NaN()), 80
	clear(x[at(55):at(65)])
	vec.Scale(x[at(85):], 1e4)
	want, whole := equalize(t, m.Config, x)
	for _, lengths := range [][]int{{1}, {7, 0, 300, 1, 64, 4097}} {
		e, got, n := newEqualizer[T](t, m.Config), make([]T, len(x)), 0
		for i, rest := 0, x; len(rest) > 0; i++ {
			piece := rest[:min(width*lengths[i%len(lengths)], len(rest))]
			n, rest = n+e.Process(got[n:], piece), rest[len(piece):]
		}
		require.True(t, slices.Equal(want, got[:n]), "cut into %v", lengths)
		require.Equal(t, whole.Status(), e.Status())
	}

	e, y := newEqualizer[T](t, m.Config), make([]T, len(x))
	assert.Zero(t, check.Allocations(func() {
		e.Process(y, x)
		e.Freeze()
		e.Process(y, x[:2000])
		e.Resume()
		e.Status()
		e.Flush(y)
	}))
}

func TestEveryModeIgnoresCutsAndAllocatesNothing(t *testing.T) {
	heavy(t)
	for name, m := range modesOf[float32](t, synth.PAM(2), 16000) {
		t.Run("real/"+name, func(t *testing.T) { testMode(t, m) })
	}
	for name, m := range modesOf[complex64](t, synth.QAM(4), 16000) {
		t.Run("iq/"+name, func(t *testing.T) { testMode(t, m) })
	}
}

// testHostile gives a mode arbitrary bits, at its start or once it is running.
func testHostile[T equalizer.Sample](t *testing.T, m mode[T]) {
	signal := vec.Floats(m.x)
	check.Property(t, func(t *rapid.T) {
		if rapid.IntRange(0, 9).Draw(t, "one in ten") != 5 { // as there are many modes
			return
		}
		lead := signal[:len(signal)*rapid.IntRange(0, 1).Draw(t, "running")]
		requireFinite[T](t, m.Config, slices.Concat(lead, hostile(t, signal), hostile(t, signal), signal[:3000]))
	})
}

func TestEveryModeGivesFiniteOutputForAnyBits(t *testing.T) {
	heavy(t)
	for name, m := range modesOf[float32](t, synth.PAM(2), 4000) {
		t.Run("real/"+name, func(t *testing.T) { testHostile(t, m) })
	}
	for name, m := range modesOf[complex64](t, synth.QAM(4), 4000) {
		t.Run("iq/"+name, func(t *testing.T) { testHostile(t, m) })
	}
}

func testNoiseInMode[T equalizer.Sample](t *testing.T, m mode[T]) {
	x := noise[T](synth.Mixed, 5, len(m.x))
	bothWays(t, func(t *testing.T, run runner[T]) {
		_, status := run(t, m.Config, x)
		assert.False(t, status.Locked() || status.LockedOutputs > 0, "%+v", status)
	})
}

func TestNoModeLocksOnNoise(t *testing.T) {
	heavy(t)
	for name, m := range modesOf[float32](t, synth.PAM(2), check.Count(4000, 10000)) {
		t.Run("real/"+name, func(t *testing.T) { testNoiseInMode(t, m) })
	}
	for name, m := range modesOf[complex64](t, synth.QAM(4), check.Count(4000, 10000)) {
		t.Run("iq/"+name, func(t *testing.T) { testNoiseInMode(t, m) })
	}
}

func TestModesThatMakeNoSenseAreRefused(t *testing.T) {
	iq, err := equalizer.NewReference([]complex64{1, 1i, -1})
	require.NoError(t, err)
	for words, c := range map[string]equalizer.Config{
		"1 to 8 inputs":       {Inputs: 9},
		"an input of its own": {Inputs: 2, Sources: 3},
		"needs I/Q":           {WidelyLinear: true},
		"at most 128 taps":    {Inputs: 4, Taps: 200},
		"for one source":      {Inputs: 2, Sources: 2, Feedback: true},
		"needs symbols":       {Feedback: true, Source: equalizer.Impulsive},
		"reference is empty":  {Reference: &equalizer.Reference{}},
		"reference is I/Q":    {Reference: iq},
		"takes one input":     {Inputs: 2, Algorithm: equalizer.SIG},
	} {
		_, err := equalizer.New[float32](c)
		assert.ErrorContains(t, err, words)
	}
}
