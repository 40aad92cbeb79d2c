package file

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

func TestRawTypesHaveKnownBytes(t *testing.T) {
	want := []float32{-1, 0.5}
	for typ, b := range map[string]string{
		"u8":  "\x00\xc0",
		"s8":  "\x80\x40",
		"s16": "\x00\x80\x00\x40",
		"s24": "\x00\x00\x80\x00\x00\x40",
		"s32": "\x00\x00\x00\x80\x00\x00\x00\x40",
		"f32": "\x00\x00\x80\xbf\x00\x00\x00\x3f",
		"f64": "\x00\x00\x00\x00\x00\x00\xf0\xbf\x00\x00\x00\x00\x00\x00\xe0\x3f",
	} {
		for _, iq := range []bool{false, typ != "s24"} {
			name, format := typ, stream.Format{Channels: 1, Complex: iq}
			if iq {
				name = "c" + typ
			}
			assert.Equal(t, contents{format: format, names: []string{"0"}, values: want}, readBytes(name, []byte(b)), name)
			assert.Equal(t, b, string(load(t, save(t, "x."+name, format, WriterConfig{}, want))), name)
		}
	}
}

// chopper delivers bytes in pieces of the given sizes, over and over.
type chopper struct {
	r     io.Reader
	sizes []int
	turn  int
}

func (c *chopper) Read(b []byte) (int, error) {
	c.turn++
	return c.r.Read(b[:min(len(b), c.sizes[c.turn%len(c.sizes)])])
}

func TestRoundTripHoweverBytesArrive(t *testing.T) {
	check.Property(t, func(rt *rapid.T) {
		cfg := rapid.SampledFrom([]WriterConfig{
			{Type: "wav"}, {Type: "wav", Bits: 8}, {Type: "wav", Bits: 16}, {Type: "wav", Bits: 24}, {Type: "wav", Bits: 32},
			{Type: "npy"}, {Type: "csv"}, {Type: "tsv"}, {Type: "f32"}, {Type: "f64"}, {Type: "s24"}, {Type: "u8"},
		}).Draw(rt, "config")
		format := stream.Format{Rate: 44100, Channels: rapid.IntRange(1, 3).Draw(rt, "channels"), Complex: rapid.Bool().Draw(rt, "iq")}
		values := counts(format.FrameLen()*rapid.IntRange(2, 400).Draw(rt, "frames"), 8)
		b := load(t, save(t, "x", format, cfg, values))

		read := ReaderConfig{IQ: format.Complex}
		if fileTypes[cfg.Type].raw {
			read.Type, read.RawChannels = cfg.Type, format.FrameLen()
		}
		if read.Type != "" || cfg.Type == "npy" {
			read.Rate = format.Rate
		}
		sizes := rapid.SliceOfN(rapid.IntRange(1, 5000), 1, 5).Draw(rt, "sizes")
		got := drain(NewReader(iotest.DataErrReader(&chopper{r: bytes.NewReader(b), sizes: sizes}), read))
		require.NoError(rt, got.err)
		assert.Equal(rt, format, got.format)
		assert.Equal(rt, values, got.values)
		assert.Empty(rt, got.warnings)
	})
}

func TestTruncationIsAWarning(t *testing.T) {
	values := counts(2000, 8)
	for _, name := range []string{"x.wav", "x.npy", "x.cf32", "x.cs16"} {
		path := save(t, name, stream.Format{Rate: 10, Channels: 1, Complex: true}, WriterConfig{}, values)
		b := load(t, path)
		r, err := Open(store(t, path, b[:len(b)-1]), ReaderConfig{})
		require.NoError(t, err)
		assert.EqualValues(t, 999, r.Frames(), name)
		got := drain(r, nil)
		require.NoError(t, got.err)
		assert.Equal(t, values[:1998], got.values, name)
		assert.Contains(t, got.warnings, "truncated", name)
	}
}

func TestBytesAfterTheEndAreReported(t *testing.T) {
	flac := load(t, "testdata/tone.flac")
	endless := bytes.Clone(flac)
	clear(endless[22:26]) // as on a pipe, it states no length
	for name, b := range map[string][]byte{
		"wav":           load(t, save(t, "x.wav", mono, WriterConfig{Bits: 8}, counts(7, 8))),
		"npy":           npyFile("'<f4'", "False", "12,"),
		"npy, planar":   npyFile("'<f4'", "True", "6, 2"),
		"mat":           matFile(matArray("x", 6, 4, 1, matElement(2, []byte{1, 2, 3, 4}))),
		"mat 4":         mat4File("x", 50, 2, 1, 0, "ab"),
		"npz":           npzFile(t, 0, npyFile("'<f4'", "False", "12,")),
		"flac":          flac,
		"flac, endless": endless,
	} {
		once, twice := readBytes("", b), readBytes("", slices.Concat(b, b))
		require.NoError(t, errors.Join(once.err, twice.err), name)
		assert.Empty(t, once.warnings, name)
		assert.Equal(t, once.values, twice.values, name)
		assert.Contains(t, twice.warnings, "another", name)
		if strings.HasPrefix(name, "flac") || name == "wav" {
			assert.Equal(t, once, readBytes("", fmt.Appendf(slices.Clone(b), "%-128s", "TAG")), name)
		}
	}
	assert.Contains(t, readBytes("", append(mat4File("x", 50, 2, 1, 0, "ab"), "rest"...)).warnings, "other bytes")
}

func TestNamesOfRadioPrograms(t *testing.T) {
	dir := t.TempDir()
	for name, b := range map[string]string{"a.complex": "\x00\x00\x80\xbf\x00\x00\x00\x3f", "a.complex16s": "\x80\x40", "a.complex16u": "\x00\xc0"} {
		got := readPath(store(t, filepath.Join(dir, name), []byte(b)))
		assert.Equal(t, contents{format: stream.Format{Channels: 1, Complex: true}, names: []string{"0"}, values: []float32{-1, 0.5}}, got, name)
	}
	r, err := Open(store(t, filepath.Join(dir, "gqrx_20240131_103000_145800000_96000_fc.raw"), make([]byte, 16)), ReaderConfig{})
	require.NoError(t, err)
	assert.Equal(t, []Segment{{Frequency: 145.8e6, Time: time.Date(2024, 1, 31, 10, 30, 0, 0, time.UTC)}}, r.Segments())
	assert.Equal(t, stream.Format{Rate: 96000, Channels: 1, Complex: true}, drain(r, nil).format)
}

func TestLooksLikeIQ(t *testing.T) {
	for name, c := range map[string]struct {
		right func(phase float64) float64
		want  bool
	}{
		"quadrature": {func(p float64) float64 { return 0.3 + math.Sin(p) }, true},
		"mono":       {math.Cos, false},
		"two tones":  {func(p float64) float64 { return math.Sin(5 * p) }, false},
		"silent":     {func(float64) float64 { return 0 }, false},
		"weaker":     {func(p float64) float64 { return 0.7 * math.Sin(p) }, false},
	} {
		var values []float32
		for i := range 2000 {
			values = append(values, float32(math.Cos(0.3*float64(i))), float32(c.right(0.3*float64(i))))
		}
		r, err := Open(save(t, "x.wav", stereo, WriterConfig{}, values), ReaderConfig{})
		require.NoError(t, drain(r, err).err)
		assert.Equal(t, c.want, r.LooksLikeIQ(), name)
	}
}

// countingReader counts the reads of a file.
type countingReader struct {
	io.ReaderAt
	reads int
}

func (c *countingReader) ReadAt(b []byte, offset int64) (int, error) {
	c.reads++
	return c.ReaderAt.ReadAt(b, offset)
}

func TestColumnsAreReadInLongRuns(t *testing.T) {
	const rows, columns = 1024, 500
	file := &countingReader{ReaderAt: bytes.NewReader(make([]byte, rows*columns))}
	v := variable{rows: rows, columns: columns, parts: []part{{io.NewSectionReader(file, 0, rows*columns), u8}}}
	rec := (&input{warnings: new(warnings)}).planar(v.planes(0), stream.Format{Channels: columns}, rows)
	rec.read = newNarrower(rec.readWide, make([]bool, columns), new(input)).read
	assert.Len(t, drain(&Reader{recording: rec}, nil).values, rows*columns)
	assert.Equal(t, columns, file.reads)
}

func TestOpenNamesTheFault(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]struct{ content, want string }{
		"empty.f32":  {"", "is empty"},
		"short.f32":  {"abc", "holds no samples"},
		"noise.bin":  {"\x00\x01\x02\x03", "unknown format"},
		"radio.bin":  {"\x80\x7f\x85\n7\n\x81\x90", "unknown format"},
		"prose.md":   {"Dear reader", "unknown format"},
		"prose.wav":  {"Dear reader, hello", "not a WAV file"},
		"prose.flac": {"Dear reader", "not a FLAC file"},
		"prose.npy":  {"Dear reader", "not an NPY file"},
		"prose.mat":  {"Dear reader", "-v7"},
		"new.mat":    {"MATLAB 7.3 MAT-file", "version 7.3 is HDF5"},
		"book.xlsx":  {"PK\x03\x04....", "save the table as CSV"},
		"a.csv.gz":   {"\x1f\x8b\x08....", "zcat"},
		"song.aiff":  {"FORM\x00\x00\x01\x00", "sox or ffmpeg"},
		"cube.mat":   {string(matFile(matArray("fs", 6, 1, 1, matElement(2, []byte{9})), matArray("cells", 1, 2, 2))), "only single numbers and cells"},
		"tar.sigmf":  {"x", "tar xf"},
	} {
		err := readPath(store(t, filepath.Join(dir, name), []byte(c.content))).err
		require.ErrorContains(t, err, c.want)
		require.ErrorContains(t, err, name)
	}
	require.ErrorIs(t, readPath(filepath.Join(dir, "missing.wav")).err, fs.ErrNotExist)
	require.ErrorContains(t, readPath(dir).err, "is a folder")

	for want, cfg := range map[string]ReaderConfig{
		"unknown format":    {Type: "mp3"},
		"rate of NaN":       {Type: "u8", Rate: math.NaN()},
		"rate of -1":        {Type: "u8", Rate: -1},
		"-1 channels":       {Type: "u8", RawChannels: -1},
		"5000 channels":     {Type: "u8", RawChannels: 5000},
		"only raw formats":  {Type: "csv", RawChannels: 2},
		"channels in pairs": {Type: "u8", RawChannels: 3, IQ: true},
	} {
		require.ErrorContains(t, drain(NewReader(bytes.NewReader([]byte("123456")), cfg)).err, want)
	}
}

func TestContentOutranksAWrongExtension(t *testing.T) {
	want := counts(10, 8)
	assert.Equal(t, want, readPath(save(t, "x.csv", mono, WriterConfig{Type: "wav"}, want)).values)
	assert.Equal(t, want, readPath(save(t, "X.WAV", mono, WriterConfig{}, want)).values)
	assert.Contains(t, readPath(save(t, "x.s16", mono, WriterConfig{Type: "wav"}, want)).warnings, "starts like a wav file")
}

func TestReadFailureIsNotTheEnd(t *testing.T) {
	broken := errors.New("cable pulled")
	for _, typ := range []string{"f32", "wav", "npy", "csv"} {
		b := load(t, save(t, "x."+typ, mono, WriterConfig{}, counts(5000, 8)))
		got := drain(NewReader(io.MultiReader(bytes.NewReader(b[:len(b)/2]), iotest.ErrReader(broken)), ReaderConfig{Type: typ}))
		require.ErrorIs(t, got.err, broken, typ)
		assert.Greater(t, len(got.values), 2000, typ)
	}
}

func TestShortBuffer(t *testing.T) {
	r, err := NewReader(bytes.NewReader(make([]byte, 8)), ReaderConfig{Type: "cu8"})
	require.NoError(t, err)
	_, err = r.Read(make([]float32, 1))
	require.ErrorIs(t, err, io.ErrShortBuffer)
	assert.Len(t, drain(r, nil).values, 8)
}

func TestValuesThatFloat32CannotHold(t *testing.T) {
	read := func(values ...float64) contents {
		b, err := binary.Append(nil, binary.LittleEndian, values)
		require.NoError(t, err)
		return readBytes("f64", b)
	}
	require.ErrorContains(t, read(1, 1e300).err, "1e+300 is too large")
	require.ErrorContains(t, read(1e7+0.1, 1e7+0.2).err, "--remove-offset")
	require.ErrorContains(t, read(1e-60, -1e-60).err, "--remove-offset")
	for _, fine := range [][]float64{{0.1, 0.2}, {0.1, 0.1}, {1e7, 1e7 + 1}, {1, math.Inf(1), math.NaN()}} {
		got := read(fine...)
		require.NoError(t, got.err)
		assert.Empty(t, got.warnings, fine)
	}
	b, err := binary.Append(nil, binary.LittleEndian, []int32{1<<30 + 1, 1<<30 + 9})
	require.NoError(t, err)
	require.ErrorContains(t, readBytes("s32", b).err, "--remove-offset")
}

func TestStreamingAllocatesNothing(t *testing.T) {
	const runs = 20
	format := stream.Format{Rate: 1000, Channels: 2}
	block := counts(500, 8)
	for _, cfg := range []WriterConfig{
		{Type: "f32"}, {Type: "f64"}, {Type: "s24"}, {Type: "wav", Bits: 16}, {Type: "wav", InPlace: true},
		{Type: "npy", InPlace: true}, {Type: "sigmf", InPlace: true}, {Type: "csv"},
	} {
		path := filepath.Join(t.TempDir(), "x."+cfg.Type)
		w, err := Create(path, format, cfg)
		require.NoError(t, err)
		assert.Zero(t, testing.AllocsPerRun(runs, func() {
			w.Gap(3)
			err = errors.Join(err, w.Write(block))
		}), "writing %+v", cfg)
		require.NoError(t, errors.Join(err, w.Close()))

		r, err := Open(path, ReaderConfig{})
		require.NoError(t, err)
		dst := slices.Clone(block)
		assert.Zero(t, testing.AllocsPerRun(runs, func() { _, err = r.Read(dst) }), "reading %+v", cfg)
		require.NoError(t, errors.Join(err, r.Close()))
	}
}

func TestChannelIndex(t *testing.T) {
	names := []string{"CH1", "x", "X", "0", "7"}
	for channel, want := range map[string]int{"0": 0, "2": 2, "7": 4, "ch1": 0, "X": 2, "5": -1, "-1": -1, "y": -1} {
		assert.Equal(t, want, ChannelIndex(names, channel), channel)
	}
}

func TestParseChannel(t *testing.T) {
	names := []string{"D+", "D-", "a", "b", "a-b", "b-a-b", "b-a"}
	for channel, want := range map[string]stream.Pick{
		"b": {Channel: 3}, "a-b": {Channel: 4}, "1-0": {Channel: 1, Difference: true},
		"D+-D-": {Difference: true, Minus: 1}, "d- - A": {Channel: 1, Difference: true, Minus: 2},
	} {
		got, ok := ParseChannel(names, channel)
		assert.True(t, ok, channel)
		assert.Equal(t, want, got, channel)
	}
	for _, channel := range []string{"a-", "-a", "a-z", "a-b-a", "0-9"} {
		_, ok := ParseChannel(names, channel)
		assert.False(t, ok, channel)
	}
	for _, channel := range []string{"1-2", "0-1"} { // as an oscilloscope names them, and by index
		got, _ := ParseChannel([]string{"1", "2", "3"}, channel)
		assert.Equal(t, stream.Pick{Difference: true, Minus: 1}, got, channel)
	}
}

func TestSpool(t *testing.T) {
	t.Run("in memory", func(t *testing.T) { checkSpool(t, counts(3*stream.BlockLen+7, 16)) })
	t.Run("in a file", func(t *testing.T) { checkSpool(t, counts(spoolMemory+stream.BlockLen+7, 16)) })
}

func checkSpool(t *testing.T, values []float32) {
	r, err := Open(save(t, "x.s16", mono, WriterConfig{}, values), ReaderConfig{})
	require.NoError(t, err)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	s, err := NewSpool(t.Context(), r)
	require.NoError(t, errors.Join(err, r.Close()))
	require.EqualValues(t, len(values), s.Len())

	dst := make([]float32, 10)
	for _, offset := range []int{20000, 0, len(values) - 10, len(values) - 4, len(values), len(values) + 9} {
		want := values[min(offset, len(values)):min(offset+10, len(values))]
		n, err := s.ReadAt(dst, int64(offset))
		assert.Equal(t, want, dst[:n])
		assert.Equal(t, n < len(dst), errors.Is(err, io.EOF))
	}
	_, err = s.ReadAt(dst, -1)
	require.ErrorContains(t, err, "negative")
	assert.Zero(t, testing.AllocsPerRun(5, func() { _, _ = s.ReadAt(dst, 5) }))
	require.NoError(t, s.Close())
	assert.Empty(t, folderList(t, temp))
}
