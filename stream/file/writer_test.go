package file

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

var headedNames = []string{"x.wav", "x.f32", "x.npy", "x.csv", "x.sigmf-meta"}

func TestOldFileSurvivesUntilClose(t *testing.T) {
	old := counts(10, 8)
	for _, name := range headedNames {
		path := save(t, name, mono, WriterConfig{}, old)
		before := folderList(t, filepath.Dir(path))
		for _, commit := range []bool{false, true} {
			w, err := Create(path, mono, WriterConfig{})
			require.NoError(t, err)
			require.NoError(t, w.Write([]float32{1, 5}))
			assert.Equal(t, old, readPath(path).values, name)
			want := old
			if commit {
				require.NoError(t, w.Close())
				want = []float32{1, 5}
			}
			w.Abort()
			assert.Equal(t, want, readPath(path).values, name)
			assert.Equal(t, before, folderList(t, filepath.Dir(path)))
			require.ErrorIs(t, w.Write(old), fs.ErrClosed)
		}
	}
}

func TestInPlaceOpensWithoutClose(t *testing.T) {
	values := counts(99, 8)
	for _, name := range headedNames {
		path := filepath.Join(t.TempDir(), name)
		w, err := Create(path, mono, WriterConfig{InPlace: true})
		require.NoError(t, err)
		for _, end := range []int{33, 66, 99} {
			require.NoError(t, w.Write(values[end-33:end]))
			got := readPath(path)
			assert.Equal(t, values[:end], got.values, name)
			assert.Empty(t, got.warnings, name)
		}
		w.Abort()
		assert.Equal(t, values, readPath(path).values, name)
	}
}

// smallDisk takes so many bytes and then fails.
type smallDisk struct {
	w    io.Writer
	room int
}

var errDiskFull = errors.New("no space left")

func (d *smallDisk) Write(b []byte) (int, error) {
	n, err := d.w.Write(b[:min(len(b), d.room)])
	d.room -= n
	if n < len(b) {
		err = errDiskFull
	}
	return n, err
}

func TestFullDisk(t *testing.T) {
	values := counts(1000, 8)
	for _, name := range headedNames {
		for _, inPlace := range []bool{true, false} {
			dir := t.TempDir()
			w, err := Create(filepath.Join(dir, name), mono, WriterConfig{InPlace: inPlace})
			require.NoError(t, err)
			w.dst = &smallDisk{w.dst, 1001}
			require.ErrorIs(t, w.Write(values), errDiskFull)
			require.ErrorIs(t, w.Close(), errDiskFull)
			if !inPlace {
				assert.Empty(t, folderList(t, dir))
				continue
			}
			got := readPath(filepath.Join(dir, name))
			require.NoError(t, got.err)
			assert.Equal(t, values[:w.Frames()], got.values, name)
			assert.Empty(t, got.warnings, name)
		}
	}
}

func TestNoOverwrite(t *testing.T) {
	old := counts(10, 8)
	for _, name := range headedNames {
		for _, inPlace := range []bool{true, false} {
			cfg := WriterConfig{NoOverwrite: true, InPlace: inPlace}
			path := save(t, name, mono, cfg, old)
			_, err := Create(path, mono, cfg)
			require.ErrorIs(t, err, fs.ErrExist)
			assert.Equal(t, old, readPath(path).values)
		}
	}
	path := filepath.Join(t.TempDir(), "late.f32")
	w, err := Create(path, mono, WriterConfig{NoOverwrite: true})
	require.NoError(t, err)
	store(t, path, []byte("mine"))
	require.ErrorIs(t, w.Close(), fs.ErrExist)
	assert.Equal(t, "mine", string(load(t, path)))
}

func TestReplacingKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	path := store(t, filepath.Join(t.TempDir(), "x.f32"), []byte("old!"))
	link := filepath.Join(t.TempDir(), "link.f32")
	require.NoError(t, os.Symlink(path, link))
	w, err := Create(link, mono, WriterConfig{})
	require.NoError(t, err)
	require.NoError(t, errors.Join(w.Write([]float32{3}), w.Close()))
	assert.Equal(t, []float32{3}, readPath(path).values)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
}

func TestHeadroomAndClipping(t *testing.T) {
	var b bytes.Buffer
	w, err := NewWriter(&b, mono, WriterConfig{Type: "s8", Headroom: 20 * math.Log10(4)})
	require.NoError(t, err)
	require.NoError(t, w.Write([]float32{1, -2, 4, -4, 5, -5, float32(math.Inf(1)), float32(math.NaN())}))
	assert.Equal(t, []byte{32, 0xC0, 127, 0x80, 127, 0x80, 127, 0}, b.Bytes())
	assert.EqualValues(t, 4, w.Clipped())
}

func TestWriterNamesTheFault(t *testing.T) {
	for want, c := range map[string]struct {
		format stream.Format
		cfg    WriterConfig
	}{
		"unknown format":       {mono, WriterConfig{}},
		"read but not written": {mono, WriterConfig{Type: "flac"}},
		"rate is unknown":      {stream.Format{Channels: 1}, WriterConfig{Type: "wav"}},
		"write SigMF":          {stream.Format{Rate: 40e9, Channels: 1}, WriterConfig{Type: "wav"}},
		"0 channels":           {stream.Format{}, WriterConfig{Type: "f32"}},
		"these are real":       {mono, WriterConfig{Type: "cf32"}},
		"not 12":               {mono, WriterConfig{Type: "wav", Bits: 12}},
		"not 16-bit":           {mono, WriterConfig{Type: "f32", Bits: 16}},
		"headroom of NaN":      {mono, WriterConfig{Type: "s16", Headroom: math.NaN()}},
		"2 names":              {mono, WriterConfig{Type: "csv", Names: []string{"a", "b"}}},
		"pair of files":        {mono, WriterConfig{Type: "sigmf"}},
		"with its length":      {mono, WriterConfig{Type: "npy"}},
	} {
		_, err := NewWriter(io.Discard, c.format, c.cfg)
		require.ErrorContains(t, err, want)
	}
	_, err := Create(filepath.Join(t.TempDir(), "no", "x.f32"), mono, WriterConfig{})
	require.ErrorContains(t, err, "there is no folder")
	w, err := NewWriter(io.Discard, stream.Format{Channels: 2}, WriterConfig{Type: "f32"})
	require.NoError(t, err)
	require.ErrorContains(t, w.Write(make([]float32, 3)), "not whole frames")
}

func TestCSVNamesStayText(t *testing.T) {
	var b bytes.Buffer
	names := []string{"=1+1", "a,b", "7", " @SUM(A1)", "x;=2\n=3", ""}
	w, err := NewWriter(&b, stream.Format{Rate: 4, Channels: 6}, WriterConfig{Type: "csv", Names: names})
	require.NoError(t, err)
	require.NoError(t, w.Write([]float32{1, 2, 3, 4, 5, 6, 0.1, -2, 1e-9, 0, 0, 0}))
	assert.Equal(t, "time,'=1+1,\"a,b\",ch7,' @SUM(A1),x;'=2 =3,ch5\n0,1,2,3,4,5,6\n0.25,0.1,-2,1e-09,0,0,0\n", b.String())
}
