package file

import (
	"bytes"
	"encoding/binary"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

// zeros reads as whatever the buffer holds, which costs nothing.
type zeros struct{}

func (zeros) Read(b []byte) (int, error) { return len(b), nil }

func TestWAVPipeRunsPastItsPlaceholder(t *testing.T) {
	check.Long(t)
	const frames = 5 << 30 / 4
	for _, size := range []uint32{0, soxPlaceholder, arecordPlaceholder, placeholder} {
		header := wavHeader{f32, 1, 8000}.append(nil, unknown)
		binary.LittleEndian.PutUint32(header[len(header)-4:], size)
		r, err := NewReader(io.MultiReader(bytes.NewReader(header), io.LimitReader(zeros{}, 4*frames)), ReaderConfig{})
		require.NoError(t, err)
		assert.EqualValues(t, unknown, r.Frames())
		got, err := stream.Copy(t.Context(), stream.SinkFunc(func([]float32) error { return nil }), r)
		require.NoError(t, err)
		assert.EqualValues(t, frames, got)
		assert.Empty(t, r.Warnings())
	}
}

func TestWAVTurnsToRF64(t *testing.T) {
	for _, e := range []encoding{f32, s16} {
		h := wavHeader{e, 2, 8000}
		header := h.append(nil, 3e9)
		assert.Len(t, header, len(h.append(nil, 1)))
		r, err := NewReader(io.MultiReader(bytes.NewReader(header), zeros{}), ReaderConfig{})
		require.NoError(t, err)
		assert.Equal(t, int64(3e9), r.Frames())
	}
	require.ErrorContains(t, readBytes("", wavHeader{f32, 1, 8000}.append(nil, 1<<50)).err, "no recording holds")
}

func TestWAVChunksAreNotSamples(t *testing.T) {
	list := []byte("LIST\x05\x00\x00\x00abcde\x00")
	for _, values := range [][]float32{counts(7, 8), nil} {
		path := save(t, "x.wav", mono, WriterConfig{Bits: 8}, values)
		b := load(t, path)
		b = slices.Concat(b[:12], list, b[12:], list)
		binary.LittleEndian.PutUint32(b[4:], uint32(len(b)-8))
		got := readPath(store(t, path, b))
		assert.Equal(t, values, got.values)
		assert.Empty(t, got.warnings)
	}
}

func TestWAVChunksMayBePaddedWithAnyByteThatStartsNoName(t *testing.T) {
	values := counts(8, 16)
	whole := load(t, save(t, "x.wav", mono, WriterConfig{Bits: 16}, values))
	for _, padding := range []string{"", "\x00", "\x7f", "\xff"} {
		b := slices.Concat(whole[:12], []byte("LIST\x05\x00\x00\x00abcde"+padding), whole[12:])
		binary.LittleEndian.PutUint32(b[4:], uint32(len(b)-8))
		assert.Equal(t, values, readBytes("wav", b).values, "%q on a pipe", padding)
		assert.Equal(t, values, readPath(store(t, filepath.Join(t.TempDir(), "y.wav"), b)).values, "%q in a file", padding)
	}
}

func TestWAVWithAStaleLengthIsReadWhole(t *testing.T) {
	for _, bits := range []int{8, 16, 24} {
		values := counts(5000, 8)
		path := save(t, "x.wav", mono, WriterConfig{Bits: bits}, values)
		b := load(t, path)
		for _, stated := range []int64{0, 1, 1024, 4990} {
			copy(b, wavHeader{encoding{class: 'i', size: bits / 8}, 1, 8000}.append(nil, stated))
			r, err := Open(store(t, path, b), ReaderConfig{})
			require.NoError(t, err)
			assert.EqualValues(t, len(values), r.Frames())
			got := drain(r, nil)
			assert.Equal(t, values, got.values)
			assert.Contains(t, got.warnings, "all were read")
			assert.Equal(t, values, readBytes("", b).values)
		}
	}
}

func TestWAVOfNoStatedLengthEndsOnlyAtAChunk(t *testing.T) {
	for rest, want := range map[string][]float32{"\x00\x40\x00\xc0": {0.5, -0.5}, "LIST\x04\x00\x00\x00INFO": nil} {
		b := append(wavHeader{s16, 1, 8000}.append(nil, 0), rest...)
		binary.LittleEndian.PutUint32(b[4:], uint32(len(b)-8))
		assert.Equal(t, want, readPath(store(t, filepath.Join(t.TempDir(), "x.wav"), b)).values)
	}
}

func TestWAVWhoseLengthHasWrapped(t *testing.T) {
	const frames = wavWrap/4 + 1000
	r, err := NewReader(io.MultiReader(bytes.NewReader(wavHeader{f32, 1, 8000}.append(nil, 1000)),
		io.LimitReader(zeros{}, 4*frames), strings.NewReader("LIST\x02\x00\x00\x00ab")), ReaderConfig{})
	require.NoError(t, err)
	got, err := stream.Copy(t.Context(), stream.SinkFunc(func([]float32) error { return nil }), r)
	require.NoError(t, err)
	assert.EqualValues(t, frames, got)
	assert.Equal(t, []string{"its header states 4000 bytes of samples, but 4294971296 follow; all were read"}, r.Warnings())
}

func TestJoinedWAVPipesAreReported(t *testing.T) {
	b := append(wavHeader{s16, 1, 8000}.append(nil, unknown), make([]byte, 100)...)
	assert.Contains(t, readBytes("", slices.Concat(b, b)).warnings, "another WAV header")
}

func TestWAVWarnsOfARateTooHighForItsHeader(t *testing.T) {
	for rate, warnings := range map[float64]int{1e9: 0, 2e9: 1} {
		w, err := NewWriter(io.Discard, stream.Format{Rate: rate, Channels: 1}, WriterConfig{Type: "wav"})
		require.NoError(t, err)
		assert.Len(t, w.Warnings(), warnings)
	}
}

func TestEndlessWAVHeaderIsRefused(t *testing.T) {
	header := strings.NewReader("RIFF\xff\xff\xff\xffWAVEJUNK\xf0\xff\xff\xff")
	_, err := NewReader(io.MultiReader(header, zeros{}), ReaderConfig{})
	require.ErrorContains(t, err, "header is damaged")
}

func TestSciPyWAVFiles(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(check.SharedData(t, "formats/wav"), "*.wav"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	refusals := [][2]string{
		{"no-data", "cut short"}, {"incomplete", "cut short"}, {"inconsistent", "inconsistent"}, {"-be", "big-endian"},
		{"-5bit", "depth 5"}, {"12bit", "depth 12"}, {"20bit", "depth 20"}, {"36bit", "depth 36"},
		{"45bit", "depth 45"}, {"53bit", "depth 53"}, {"5S-64bit", "depth 64"},
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			got := readPath(path)
			if i := slices.IndexFunc(refusals, func(r [2]string) bool { return strings.Contains(name, r[0]) }); i >= 0 {
				require.ErrorContains(t, got.err, refusals[i][1])
				return
			}
			require.NoError(t, got.err)
			if strings.Contains(name, "early-eof") {
				assert.Contains(t, got.warnings, "holds 236 of")
			} else {
				assert.Empty(t, got.warnings)
			}
			assert.Equal(t, readBytes("f32", outside(t, "", "ffmpeg", "-i", path, "-f", "f32le", "-")).values, got.values)
		})
	}
}
