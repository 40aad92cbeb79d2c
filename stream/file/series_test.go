package file_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// readSeries returns each file's values and segments, in the order of their names.
func readSeries(t require.TestingT, s *file.Series) (values [][]float32, segments [][]file.Segment) {
	paths, err := filepath.Glob(s.Pattern())
	require.NoError(t, err)
	for _, path := range paths {
		r, err := file.Open(path, file.ReaderConfig{})
		require.NoError(t, err)
		var all []float32
		_, err = stream.Copy(context.Background(), stream.SinkFunc(func(block []float32) error {
			all = append(all, block...)
			return nil
		}), r)
		require.NoError(t, err)
		values, segments = append(values, all), append(segments, r.Segments())
		require.NoError(t, r.Close())
	}
	return values, segments
}

func TestASeriesHoldsEveryFrameOnceHoweverItIsWritten(t *testing.T) {
	root := t.TempDir()
	check.Property(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		require.NoError(t, err)
		each, values := rapid.IntRange(8, 20).Draw(t, "each"), make([]float32, 2*rapid.IntRange(1, 40).Draw(t, "frames"))
		for i := range values {
			values[i] = float32(i)
		}
		s, err := file.CreateSeries(filepath.Join(dir, "a.wav"), stream.Format{Rate: 8000, Channels: 2}, file.SeriesConfig{Frames: int64(each)})
		require.NoError(t, err)
		for block := range slices.Chunk(values, 2*rapid.IntRange(1, 50).Draw(t, "block")) {
			require.NoError(t, s.Write(block))
		}
		require.NoError(t, s.Close())
		files, _ := readSeries(t, s)
		require.Equal(t, slices.Collect(slices.Chunk(values, 2*each)), files)
		require.EqualValues(t, len(values)/2, s.Frames())
		require.ErrorIs(t, s.Write(values), fs.ErrClosed)
	})
}

func TestEachFileOfASeriesHasItsOwnDateAndTheTuning(t *testing.T) {
	start := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	s, err := file.CreateSeries(filepath.Join(t.TempDir(), "a.sigmf-meta"), stream.Format{Rate: 10, Channels: 1},
		file.SeriesConfig{Frames: 10, WriterConfig: file.WriterConfig{Segments: []file.Segment{{Time: start, Frequency: 1e6}}}})
	require.NoError(t, err)
	require.NoError(t, s.Write(make([]float32, 20)))
	s.Gap(30)
	require.NoError(t, s.Write(make([]float32, 5)))
	require.NoError(t, s.Close())
	_, segments := readSeries(t, s)
	require.Len(t, segments, 3)
	for i, after := range []time.Duration{0, time.Second, 5 * time.Second} {
		assert.Equal(t, []file.Segment{{Time: start.Add(after), Frequency: 1e6}}, segments[i])
	}
}

func TestASeriesReplacesNothingAndKeepsWhatItHasAfterAFailure(t *testing.T) {
	dir, format := filepath.Join(t.TempDir(), "in"), stream.Format{Rate: 8000, Channels: 1}
	require.NoError(t, os.Mkdir(dir, 0o700))
	var s *file.Series
	for i := range 3 { // of which two begin in one second
		var err error
		s, err = file.CreateSeries(filepath.Join(dir, "a.wav"), format, file.SeriesConfig{Frames: 2})
		require.NoError(t, err)
		defer s.Abort()
		require.NoError(t, s.Write([]float32{float32(i), 0}))
	}
	require.NoError(t, os.Rename(dir, dir+"-moved"))
	require.ErrorContains(t, s.Write([]float32{9}), "no folder")
	require.NoError(t, os.Rename(dir+"-moved", dir))
	require.Error(t, s.Close())
	files, _ := readSeries(t, s)
	assert.Equal(t, [][]float32{{0, 0}, {1, 0}, {2, 0}}, files)
}

func TestASeriesAllocatesOnlyToBeginAFile(t *testing.T) {
	s, err := file.CreateSeries(filepath.Join(t.TempDir(), "a.wav"), stream.Format{Rate: 8000, Channels: 1}, file.SeriesConfig{Frames: 1000})
	require.NoError(t, err)
	defer s.Abort()
	block := make([]float32, 100)
	assert.Zero(t, check.Allocations(func() { _ = s.Write(block) }))
}

func TestOnlyAPathsOwnPartialsAreRemoved(t *testing.T) {
	dir := t.TempDir()
	var pending []*file.Pending
	for i := range 2 {
		p, err := file.CreatePending(filepath.Join(dir, fmt.Sprint(i)))
		require.NoError(t, err)
		pending = append(pending, p)
	}
	file.RemovePartials(filepath.Join(dir, "0"))
	require.Error(t, pending[0].Commit(nil))
	require.NoError(t, pending[1].Commit(nil))
}
