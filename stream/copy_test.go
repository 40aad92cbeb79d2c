package stream_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

var (
	mono      = stream.Format{Rate: 1000, Channels: 1}
	errBroken = errors.New("broken")
)

func ramp(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i)
	}
	return values
}

func collect(into *[]float32) stream.Sink {
	return stream.SinkFunc(func(block []float32) error {
		*into = append(*into, block...)
		return nil
	})
}

// failing is a source that returns its last frames together with an error.
type failing struct{ stream.Source }

func (f failing) Read(dst []float32) (int, error) {
	n, _ := f.Source.Read(dst)
	return n, errBroken
}

func TestCopyMovesEveryWholeFrame(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		format := stream.Format{
			Channels: rapid.SampledFrom([]int{1, 3, 7, stream.BlockLen + 1}).Draw(t, "channels"),
			Complex:  rapid.Bool().Draw(t, "complex"),
		}
		values := ramp(rapid.IntRange(0, 3*stream.BlockLen).Draw(t, "values"))
		got := []float32{}
		frames, err := stream.Copy(t.Context(), stream.SinkFunc(func(block []float32) error {
			require.Zero(t, len(block)%format.FrameLen())
			got = append(got, block...)
			return nil
		}), stream.FromSlice(format, values))
		require.NoError(t, err)
		require.EqualValues(t, len(values)/format.FrameLen(), frames)
		require.Equal(t, values[:int(frames)*format.FrameLen()], got)
	})
}

func TestCopyKeepsFramesThatComeWithAnError(t *testing.T) {
	var got []float32
	frames, err := stream.Copy(t.Context(), collect(&got), failing{stream.FromSlice(mono, ramp(5))})
	require.ErrorIs(t, err, errBroken)
	assert.EqualValues(t, 5, frames)
	assert.Equal(t, ramp(5), got)
}

func TestCopyStopsWhenTheSinkFails(t *testing.T) {
	frames, err := stream.Copy(t.Context(), stream.SinkFunc(func([]float32) error { return errBroken }), stream.FromSlice(mono, ramp(5)))
	require.ErrorIs(t, err, errBroken)
	assert.Zero(t, frames)
}

func TestCopyLeavesARecordingWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	frames, err := stream.Copy(ctx, stream.SinkFunc(func([]float32) error {
		cancel()
		return nil
	}), stream.FromSlice(mono, ramp(3*stream.BlockLen)))
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, stream.BlockLen, frames)
}

func TestCopyRefusesASourceWithNoChannels(t *testing.T) {
	_, err := stream.Copy(t.Context(), collect(new([]float32)), stream.FromSlice(stream.Format{}, ramp(5)))
	require.ErrorContains(t, err, "0 channels")
}

func TestFromSliceNeedsRoomForAFrame(t *testing.T) {
	_, err := stream.FromSlice(stream.Format{Channels: 2}, ramp(4)).Read(make([]float32, 1))
	require.ErrorIs(t, err, io.ErrShortBuffer)
}
