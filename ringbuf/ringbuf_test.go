package ringbuf

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
)

func TestWindowIsTheEndOfTheStream(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 20).Draw(t, "n")
		w, err := NewWindow[int](n)
		require.NoError(t, err)
		all := make([]int, n)
		for _, piece := range rapid.SliceOf(rapid.SliceOfN(rapid.Int(), 0, 50)).Draw(t, "pieces") {
			if len(piece) == 1 {
				w.Push(piece[0])
			} else {
				w.Write(piece)
			}
			all = append(all, piece...)
			require.Equal(t, all[len(all)-n:], w.Samples())
		}
		w.Reset()
		require.Equal(t, make([]int, n), w.Samples())
	})
}

func TestQueueKeepsOrderAcrossGoroutinesAndCounterWrap(t *testing.T) {
	const total = 50_000
	q, err := NewQueue[int](100)
	require.NoError(t, err)
	q.written.Store(math.MaxUint32 - 1000)
	q.read.Store(math.MaxUint32 - 1000)
	sent := make([]int, total)
	for i := range sent {
		sent[i] = i
	}
	go func() {
		for rest := sent; len(rest) > 0; runtime.Gosched() {
			rest = rest[q.Write(rest[:min(len(rest), 37)]):]
		}
	}()
	got := make([]int, total)
	for rest := got; len(rest) > 0; runtime.Gosched() {
		rest = rest[q.Read(rest[:min(len(rest), 53)]):]
	}
	assert.Equal(t, sent, got)
}

func TestBadLengthsAreRefused(t *testing.T) {
	for _, n := range []int{-1, 0, MaxLen + 1} {
		_, err := NewWindow[float32](n)
		require.Error(t, err)
		_, err = NewQueue[float32](n)
		require.Error(t, err)
	}
}

func TestNoAllocation(t *testing.T) {
	w, err := NewWindow[float32](64)
	require.NoError(t, err)
	q, err := NewQueue[float32](64)
	require.NoError(t, err)
	block := make([]float32, 40)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		w.Write(block)
		w.Push(1)
		q.Write(block)
		q.Read(block)
	}))
}
