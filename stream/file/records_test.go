package file

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

func ramp(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i)
	}
	return values
}

func TestTransposeAnyMatrix(t *testing.T) {
	// The long ones have several bands, a row longer than a tile, and a column longer than one.
	for _, c := range []struct{ rows, columns, width int }{{3, 5, 1}, {7, 2, 2}, {1, 1, 1}, {1500, 900, 1}, {2, tileLen + 3, 1}, {tileLen/2 + 3, 2, 2}} {
		matrix, got := newTransposer(int64(c.columns), c.width), make([]float32, c.rows*c.columns*c.width+1)
		for piece := range slices.Chunk(ramp(len(got)-1), 5000) {
			require.NoError(t, matrix.Write(piece))
		}
		require.NoError(t, matrix.endBand())
		n, err := matrix.Read(got)
		require.ErrorIs(t, err, io.EOF)
		require.Equal(t, len(got)-1, n)
		for i, v := range got[:n] {
			column, row := i/c.width/c.rows, i/c.width%c.rows
			if want := (row*c.columns+column)*c.width + i%c.width; int(v) != want {
				t.Fatalf("%+v: value %d is %g, not %d", c, i, v, want)
			}
		}
		require.NoError(t, matrix.spool.Close())
	}
}

func TestRecordsOfAnArrayComeBackInItsShape(t *testing.T) {
	for name, c := range map[string]struct {
		shape        Shape
		axis         TimeAxis
		length, step int64 // of a record, and between its samples in the array
	}{
		"columns":             {Shape{[]int64{40, 100}, false}, UsualAxis, 40, 100},
		"MATLAB's columns":    {Shape{[]int64{40, 100}, true}, UsualAxis, 40, 1},
		"rows, if asked":      {Shape{[]int64{40, 100}, false}, LastAxis, 100, 1},
		"MATLAB's rows":       {Shape{[]int64{40, 100}, true}, LastAxis, 100, 40},
		"too few rows":        {Shape{[]int64{5, 100}, false}, UsualAxis, 100, 1},
		"a scan, time first":  {Shape{[]int64{64, 3, 4}, false}, UsualAxis, 64, 12},
		"a scan, time last":   {Shape{[]int64{40, 4, 64}, false}, UsualAxis, 64, 1},
		"one record":          {Shape{[]int64{64}, false}, UsualAxis, 64, 1},
		"with axes of one":    {Shape{[]int64{1, 64, 1, 3}, false}, UsualAxis, 64, 3},
		"with very many axes": {Shape{slices.Concat([]int64{64}, slices.Repeat([]int64{1}, 40)), false}, UsualAxis, 64, 1},
	} {
		t.Run(name, func(t *testing.T) {
			values := ramp(int(flatLen(c.shape.Sizes)))
			in, err := Open(save(t, "in.npy", mono, WriterConfig{Shape: c.shape}, values), ReaderConfig{Flat: true})
			require.NoError(t, err)
			records := NewRecords(in.Format(), in.Shape(), c.axis)
			_, err = stream.Copy(t.Context(), records, in)
			require.NoError(t, err)
			require.NoError(t, records.End())
			assert.Equal(t, c.shape, records.Shape())
			require.Equal(t, c.length, records.Length())

			first, assembler := make([]float32, c.length), records.NewAssembler(true)
			_, _ = records.Read(first)
			assert.InDelta(t, (c.length-1)*c.step, first[c.length-1], 0)
			require.NoError(t, assembler.Write(first))
			_, err = stream.Copy(t.Context(), assembler, records)
			require.NoError(t, err)
			var again []float32
			require.NoError(t, assembler.Flush(t.Context(), stream.SinkFunc(func(block []float32) error {
				again = append(again, block...)
				return nil
			})))
			assert.Equal(t, values, again)
		})
	}
}

func TestRecordsOfFramesAreTheirColumnsOrRows(t *testing.T) {
	for axis, want := range map[TimeAxis][]float32{UsualAxis: {0, 3, 1, 4, 2, 5}, LastAxis: ramp(6)} {
		records, got := NewRecords(stream.Format{Channels: 3}, Shape{}, axis), make([]float32, 6)
		require.NoError(t, records.Write(ramp(6)))
		require.NoError(t, records.End())
		_, _ = records.Read(got)
		assert.Equal(t, want, got)
		assert.Equal(t, []int64{2, 3}, records.Shape().Sizes)
	}
}

func TestRecordsOfATruncatedArrayAreRefused(t *testing.T) {
	whole := load(t, save(t, "in.npy", mono, WriterConfig{Shape: Shape{Sizes: []int64{40, 10}}}, ramp(400)))
	in, err := NewReader(bytes.NewReader(whole[:len(whole)-40]), ReaderConfig{Flat: true})
	require.NoError(t, err)
	records := NewRecords(in.Format(), in.Shape(), UsualAxis)
	_, err = stream.Copy(t.Context(), records, in)
	require.NoError(t, err)
	assert.ErrorContains(t, records.End(), "after 390 of its 400 samples")
}

func TestFlatArraysAgreeWithSciPy(t *testing.T) {
	dir := t.TempDir()
	outside(t, dir, "/usr/bin/python3", "-c", `
import numpy as np, scipy.io
x = np.arange(24.).reshape(4, 3, 2)
np.savez_compressed("x.npz", scan=x, fs=1e6)
scipy.io.savemat("x.mat", {"scan": x, "fs": 1e6})`)
	for name, second := range map[string]float32{"x.npz": 1, "x.mat": 6} {
		in, err := Open(filepath.Join(dir, name), ReaderConfig{Flat: true})
		require.NoError(t, err)
		shape, c := in.Shape(), drain(in, nil)
		assert.Equal(t, []int64{4, 3, 2}, shape.Sizes)
		assert.InDelta(t, 1e6, c.format.Rate, 0)
		assert.InDelta(t, second, c.values[1], 0)

		path := save(t, "y.npy", mono, WriterConfig{Shape: shape}, c.values)
		outside(t, dir, "/usr/bin/python3", "-c", `import sys, numpy as np; assert (np.load(sys.argv[1]) == np.arange(24.).reshape(4, 3, 2)).all()`, path)
	}
}

func FuzzRecords(f *testing.F) {
	for _, shape := range []Shape{{Sizes: []int64{4, 3}}, {Sizes: []int64{2, 3, 2}, ColumnMajor: true}} {
		f.Add(load(f, save(f, "in.npy", mono, WriterConfig{Shape: shape}, ramp(12))), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, axis uint8) {
		in, err := NewReader(bytes.NewReader(data), ReaderConfig{Type: "npy", Flat: true})
		if err != nil {
			return
		}
		records := NewRecords(in.Format(), in.Shape(), TimeAxis(axis%3))
		defer func() { assert.NoError(t, errors.Join(records.Close(), in.Close())) }()
		written, err := stream.Copy(t.Context(), records, in)
		if err != nil || records.End() != nil {
			return
		}
		read, err := stream.Copy(t.Context(), stream.SinkFunc(func([]float32) error { return nil }), records)
		require.NoError(t, err)
		require.Equal(t, written, read)
	})
}
