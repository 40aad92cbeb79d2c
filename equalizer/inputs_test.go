package equalizer_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Neither input can be equalized alone.
func TestInputsFillEachOthersNullsAtAnyLevel(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 12000)
	low, high := hear(sent, proakisB, 30, 0), hear(sent, taps(1, -1), 30, 1)
	vec.Normalize(low, low, -20, 1e4)
	vec.Scale(high, 1e-5)
	bothWays(t, func(t *testing.T, run runner[float32]) {
		y, status := run(t, equalizer.Config{Inputs: 2}, interleave(low, high))
		requireRecovered(t, sent, y, -30)
		assert.True(t, status.Locked())
	})
}

func TestAUselessInputDoesNoHarm(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 20000)
	good, dead, hiss := hear(sent, synth.Mixed, 30, 0), make([]float32, len(sent)), noise[float32](synth.Telephone, 9, len(sent))
	poor, copied := hear(sent, proakisC, 10, 1), plus(dead, -3, good)
	for name, rows := range map[string][][]float32{
		"dead": {dead, good}, "duplicate": {good, copied}, "noise": {hiss, good}, "poor": {poor, good},
		"all of them": {dead, poor, good, hiss, copied},
		"eight":       {dead, hiss, poor, dead, hiss, good, copied, good},
	} {
		t.Run(name, func(t *testing.T) {
			if len(rows) > 2 {
				heavy(t)
			}
			bothWays(t, func(t *testing.T, run runner[float32]) {
				alone, _ := run(t, equalizer.Config{}, good)
				y, status := run(t, equalizer.Config{Inputs: len(rows)}, interleave(rows...))
				requireRecovered(t, sent, y, scoreEnd(sent, alone).Residual+0.5)
				assert.True(t, status.Locked())
			})
		})
	}
}

func TestAFaultOnOneInputIsSurvived(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, fieldLen)
	t.Run("the other would do alone", func(t *testing.T) {
		requireSurvives(t, equalizer.Config{Inputs: 2}, sent, -26, hear(sent, synth.Mixed, 30, 0), hear(sent, synth.Telephone, 30, 1))
	})
	t.Run("both are needed", func(t *testing.T) {
		requireSurvives(t, equalizer.Config{Inputs: 2}, sent, -26, hear(sent, proakisB, 30, 0), hear(sent, taps(1, -1), 30, 1))
	})
}

func TestTheOtherInputCarriesOnWhenOneDies(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(4), 0, 24000)
	first := hear(sent, synth.Mixed, 30, 0)
	clear(first[12000:])
	y, e := equalize(t, equalizer.Config{Inputs: 2}, interleave(first, hear(sent, synth.Telephone, 30, 1)))
	requireRecovered(t, sent, y, -25)
	assert.True(t, e.Status().Locked())
}

// A filter on I and Q can mirror the source as well as turn it, which nothing blind can tell.
func TestAWidelyLinearFilterRemovesAnImage(t *testing.T) {
	for _, points := range []int{4, 16} {
		for _, offset := range []float64{0, 0.002} {
			t.Run(fmt.Sprint(points, " points, offset ", offset), func(t *testing.T) {
				sent := spun(symbolsOf[complex64](synth.QAM(points), 0, 16000), offset)
				x := imbalanced(hear(sent, synth.Multipath, 30, 0), 0.12+0.1i)
				bothWays(t, func(t *testing.T, run runner[complex64]) {
					y, status := run(t, equalizer.Config{WidelyLinear: true}, x)
					requireRecovered(t, sent, y, -28)
					assert.True(t, status.Locked())
				})
			})
		}
	}
}

// orderOf requires that each output is another source over some symbols, and returns which.
func orderOf[T equalizer.Sample](t *testing.T, y []T, from, to int, mark float64, sources ...[]T) (order []int) {
	t.Helper()
	for i := range sources {
		var residuals []float64
		for _, sent := range sources {
			residuals = append(residuals, synth.Score(sent, column(y, i, len(sources)), from, to, 100).Residual)
		}
		require.Less(t, slices.Min(residuals), mark, "output %d", i)
		best := slices.Index(residuals, slices.Min(residuals))
		require.NotContains(t, order, best)
		order = append(order, best)
	}
	return order
}

func testSeparates[T equalizer.Sample](t *testing.T, first, second synth.Source) {
	a, b := symbolsOf[T](first, 0, 24000), symbolsOf[T](second, 1, 24000)
	bothWays(t, func(t *testing.T, run runner[T]) {
		y, status := run(t, equalizer.Config{Inputs: 2, Sources: 2}, interleave(mixture(a, b)))
		orderOf(t, y, 18000, 23900, -26, a, b)
		assert.True(t, status.Locked())
	})
}

func TestSeparatesTwoSources(t *testing.T) {
	heavy(t)
	t.Run("4-PAM", func(t *testing.T) { testSeparates[float32](t, synth.PAM(4), synth.PAM(4)) })
	t.Run("2-PAM and impulses", func(t *testing.T) { testSeparates[float32](t, synth.PAM(2), synth.Sparse(0.1)) })
	t.Run("QPSK", func(t *testing.T) { testSeparates[complex64](t, synth.QAM(4), synth.QAM(4)) })
	t.Run("16-QAM and 8-PSK", func(t *testing.T) { testSeparates[complex64](t, synth.QAM(16), synth.PSK(8)) })
}

func TestOneSourceIsNeverGivenTwice(t *testing.T) {
	sent := symbolsOf[float32](synth.PAM(2), 0, 20000)
	bothWays(t, func(t *testing.T, run runner[float32]) {
		y, status := run(t, equalizer.Config{Inputs: 2, Sources: 2}, interleave(hear(sent, synth.Mixed, 30, 0), hear(sent, synth.Telephone, 30, 1)))
		requireRecovered(t, sent, column(y, 0, 2), -28)
		assert.False(t, status.Locked())
	})
}

func TestOutputsKeepTheirOrderThroughAFade(t *testing.T) {
	heavy(t)
	for name, fades := range map[string][2]bool{"first": {true, false}, "second": {false, true}, "both": {true, true}} {
		t.Run(name, func(t *testing.T) {
			sources := [][]complex64{symbolsOf[complex64](synth.QAM(4), 0, 36000), symbolsOf[complex64](synth.QAM(4), 1, 36000)}
			for i, fade := range fades {
				if fade {
					vec.Scale(sources[i][12000:24000], 0.01)
				}
			}
			y, _ := equalize(t, equalizer.Config{Inputs: 2, Sources: 2}, interleave(mixture(sources[0], sources[1])))
			assert.Equal(t, orderOf(t, y, 8000, 11900, -24, sources...), orderOf(t, y, 30000, 35900, -24, sources...))
		})
	}
}

// echoed gives a stretch of an input another channel.
func echoed(x []float32) {
	for n := range len(x) - 3 {
		x[n] = 0.5*x[n] - 0.9*x[n+3]
	}
}

// Taps that pass only noise are corrected along R's weak directions, which move with the channel.
func TestTwoInputsReturnToTheirFloorAfterAnotherChannel(t *testing.T) {
	heavy(t)
	for seed := range uint64(check.Count(6, 24)) {
		sent := symbolsOf[float32](synth.PAM(4), seed, 100_000)
		rows := [][]float32{hear(sent, synth.Mixed, 30, 0), hear(sent, synth.Telephone, 30, 1)}
		steady, _ := equalize(t, equalizer.Config{Inputs: 2}, interleave(rows...))
		for _, row := range rows[seed%2:] {
			echoed(row[20_000:60_000])
		}
		y, _ := equalize(t, equalizer.Config{Inputs: 2}, interleave(rows...))
		assert.Less(t, scoreEnd(sent, y).Residual, scoreEnd(sent, steady).Residual+1, "seed %d", seed)
	}
}

// While one input is dead, the first output can lock on a mixture, and then take the second one's source.
func TestBothSourcesComeBackWithADeadInput(t *testing.T) {
	heavy(t)
	for seed := uint64(12); seed < uint64(check.Count(15, 20)); seed++ {
		a, b := symbolsOf[complex64](synth.QAM(16), 2*seed, 90_000), symbolsOf[complex64](synth.QAM(16), 2*seed+1, 90_000)
		x := interleave(mixture(a, b))
		for n := 15_000; n < 65_000; n++ {
			x[2*n+int(seed%2)] = 0
		}
		y, _ := equalize(t, equalizer.Config{Inputs: 2, Sources: 2}, x)
		orderOf(t, y, 85_000, 89_900, -24, a, b)
	}
}
