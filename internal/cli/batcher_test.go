package cli

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

// A callLog is a sink that notes the length of each write, and of each gap as a negative number.
type callLog struct {
	calls []int
	err   error
}

func (l *callLog) Write(values []float32) error {
	l.calls = append(l.calls, len(values))
	return l.err
}

func (l *callLog) Gap(lost int64) { l.calls = append(l.calls, -int(lost)) }

func TestShortWritesAreJoinedButNotAcrossAGap(t *testing.T) {
	var sink callLog
	b := batcher{dst: &sink}
	for _, n := range []int{minBatch, 10, minBatch - 10, 3, 4} {
		require.NoError(t, b.Write(make([]float32, n)))
	}
	b.Gap(5)
	require.NoError(t, b.Write(make([]float32, 2)))
	require.NoError(t, b.flush())
	require.Equal(t, []int{minBatch, minBatch, 7, -5, 2}, sink.calls)
}

func TestAWriteThatFailsAtAGapIsReported(t *testing.T) {
	sink := callLog{err: io.ErrShortWrite}
	b := batcher{dst: &sink}
	require.NoError(t, b.Write(make([]float32, 3)))
	b.Gap(5)
	require.ErrorIs(t, b.Write(make([]float32, minBatch)), io.ErrShortWrite)
	require.ErrorIs(t, b.flush(), io.ErrShortWrite)
	require.Equal(t, []int{3}, sink.calls)
}
