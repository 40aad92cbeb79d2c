package adapt

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/vec"
)

func requireClose[T Sample](t *testing.T, want, got []T) {
	t.Helper()
	rms := math.Sqrt(vec.Dot(want, want) / float64(len(want)))
	require.InDeltaSlice(t, vec.Floats(want), vec.Floats(got), 1e-4*rms)
}

func testConvolver[T Sample](t *testing.T) {
	c := NewConvolver[T](newMeter(), 1025)
	for _, size := range [][2]int{{8192, 1024}, {1025, 8191}, {1024, 1024}, {5000, 777}, {600, 3001}} {
		outputs, taps := size[0], size[1]
		x, w := random[T](1, outputs+taps-1), random[T](2, taps)
		want, got, before := make([]T, outputs), make([]T, outputs), c.Spent
		vec.Filter(want, x, w)
		c.Filter(got, x, w)
		requireClose(t, want, got)
		assert.Less(t, c.Spent-before, int64(FilterWork[T](outputs, taps)), "%v should go by FFT", size)
	}
}

func TestTheFFTGivesWhatDirectFilteringDoes(t *testing.T) {
	t.Run("real", testConvolver[float32])
	t.Run("iq", testConvolver[complex64])
}

// testEmitter gives the emitter only the samples that have come, and NaN for the rest.
func testEmitter[T Sample](t *testing.T, l Layout, at int) {
	r, b, f := NewRegressor[T](l), randomBlock[T](l, 1), Filter[T]{random[T](2, l.Len()), at}
	emit := func(piece int) []T {
		e, y, partial := NewEmitter(r), make([]T, l.Outputs), NewBlock[T](l)
		require.NotNil(t, e.ahead)
		vec.Scale(partial.X, math.NaN())
		for first := 0; first < len(y); first += piece {
			end := min(first+piece, len(y))
			copy(partial.X, b.X[:l.History()+end*l.Stride])
			e.Emit(y[first:end], f, partial, first)
		}
		return y
	}
	want, whole := make([]T, l.Outputs), emit(l.Outputs)
	r.Forward(want, f, b, 0)
	requireClose(t, want, whole)
	assert.Equal(t, whole, emit(1))
	assert.Equal(t, whole, emit(333))
}

func TestALongFilterIsEmittedAlikeHoweverItsInputIsCut(t *testing.T) {
	for _, at := range []int{0, 700, 1500} {
		t.Run(fmt.Sprint("window at ", at), func(t *testing.T) {
			testEmitter[float32](t, Layout{Rows: 1, Taps: 1500, Stride: 1, Outputs: 2000}, at)
			testEmitter[complex64](t, Layout{Rows: 1, Taps: 1500, Stride: 2, Outputs: 1000}, at)
		})
	}
}

func BenchmarkConvolver(b *testing.B) {
	for _, taps := range []int{64, 128, 256, 512, 2048} {
		x, w, y := random[float32](1, 9*taps), random[float32](2, taps), make([]float32, 8*taps)
		for name, filter := range map[string]func(dst, x, taps []float32){"direct": vec.Filter[float32], "chosen": NewConvolver[float32](newMeter(), taps).Filter} {
			b.Run(fmt.Sprint(taps, "/", name), func(b *testing.B) {
				for b.Loop() {
					filter(y, x, w)
				}
			})
		}
	}
}
