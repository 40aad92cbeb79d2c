package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

var stereo = stream.Format{Rate: 8000, Channels: 2}

func TestReadsWhatSoxAndFFmpegWrite(t *testing.T) {
	values := counts(2*9001, 8)
	dir := filepath.Dir(save(t, "in.f32", stereo, WriterConfig{}, values))
	const sox, ffmpeg = "sox -D -t f32 -r 8000 -c 2 in.f32 ", "ffmpeg -f f32le -ar 8000 -ac 2 -i in.f32 "
	for _, command := range []string{
		sox + "-b 8 -e unsigned a.wav", sox + "-b 16 b.wav", sox + "-b 24 c.wav", sox + "-b 32 -e signed d.wav",
		sox + "e.wav", sox + "-b 64 f.wav", sox + "-b 24 -t wav -", sox + "-b 8 g.flac", sox + "-b 16 h.flac",
		sox + "-b 24 i.flac", sox + "j.dat",
		ffmpeg + "k.wav", ffmpeg + "-c pcm_f32le l.wav", ffmpeg + "-c pcm_s24le -rf64 always m.wav", ffmpeg + "n.flac",
		ffmpeg + "-f wav -", ffmpeg + "-rf64 always -f wav -", ffmpeg + "-f flac -",
	} {
		t.Run(command, func(t *testing.T) {
			args := strings.Fields(command)
			got := readBytes("", outside(t, dir, args[0], args[1:]...))
			if name := args[len(args)-1]; name != "-" {
				got = readPath(filepath.Join(dir, name))
			}
			require.NoError(t, got.err)
			assert.Equal(t, stereo, got.format)
			assert.Equal(t, values, got.values)
			assert.Empty(t, got.warnings)
		})
	}
}

func TestFLACFaults(t *testing.T) {
	values := counts(20000, 16)
	dir := filepath.Dir(save(t, "in.wav", mono, WriterConfig{Bits: 16}, values))
	outside(t, dir, "sox", "in.wav", "x.flac")
	b := load(t, filepath.Join(dir, "x.flac"))

	tagged := readBytes("flac", append(append([]byte("ID3\x04\x00\x00\x00\x00\x00\x02ab"), b...), "TAG"...))
	require.NoError(t, tagged.err)
	assert.Equal(t, values, tagged.values)

	cut := readBytes("", b[:len(b)/2])
	require.NoError(t, cut.err)
	assert.Equal(t, values[:8192], cut.values)
	assert.Contains(t, cut.warnings, "8192 of the 20000")

	b[len(b)/2] ^= 1
	require.ErrorContains(t, readBytes("", b).err, "after sample 8192")
}

func TestFLACInEveryCoding(t *testing.T) {
	// Silence, a tone, full-scale noise and counts with wasted bits each get another coding.
	const part = 5000
	noise, coarse := counts(2*part, 24), counts(2*part, 6)
	var values []float32
	for i := range 2 * part {
		tone := math.Round(math.Sin(0.03*float64(i/2))*(3e6+2e5*float64(i%2))+1e3*float64(noise[i])) / (1 << 23)
		values = append(values, float32(tone))
	}
	values = slices.Concat(make([]float32, 2*part), values, noise, coarse[:2*part-154])
	dir := filepath.Dir(save(t, "in.wav", stream.Format{Rate: 12345, Channels: 2}, WriterConfig{Bits: 24}, values))
	for _, options := range []string{
		"-compression_level 0 -ch_mode left_side", "-compression_level 5 -ch_mode right_side -frame_size 16",
		"-compression_level 8 -ch_mode mid_side -frame_size 192", "-compression_level 12 -min_prediction_order 32 -frame_size 20000",
	} {
		b := outside(t, dir, "ffmpeg", slices.Concat(strings.Fields("-i in.wav"), strings.Fields(options), strings.Fields("-f flac -"))...)
		for _, r := range []io.Reader{bytes.NewReader(b), iotest.OneByteReader(bytes.NewReader(b))} {
			got := drain(NewReader(r, ReaderConfig{Type: "flac"}))
			require.NoError(t, got.err, options)
			assert.True(t, slices.Equal(values, got.values), options)
			assert.Empty(t, got.warnings, options)
		}
	}
}

func TestRiceCodesOfAnyLengthAndTheirEscape(t *testing.T) {
	// Two partitions: 200 and -1 with a remainder of one bit, and then 3 and -4 as plain numbers.
	text := "00" + "0001" + "0001" + strings.Repeat("0", 200) + "10" + "11" + "1111" + "00011" + "011" + "100"
	var b flacBlock
	for digits := range slices.Chunk([]byte(text+"0000000"), 8) {
		value, _ := strconv.ParseUint(string(digits), 2, 8)
		b.bytes = append(b.bytes, byte(value))
	}
	got := make([]int32, 4)
	require.True(t, b.readResidual(got, 0))
	assert.Equal(t, []int32{200, -1, 3, -4}, got)
}

func TestDireWolfOpensPCM(t *testing.T) {
	path := save(t, "x.wav", stream.Format{Rate: 48000, Channels: 1}, WriterConfig{Bits: 16}, counts(4800, 16))
	assert.Contains(t, string(outside(t, "", "atest", path)), "packets decoded")
}

func TestSoxReadsWhatIsWritten(t *testing.T) {
	format := stream.Format{Rate: 8000, Channels: 3}
	values := counts(3*1001, 8)
	for _, bits := range []int{0, 8, 16, 24, 32} {
		cfg := WriterConfig{Type: "wav", Bits: bits}
		var piped bytes.Buffer
		w, err := NewWriter(&piped, format, cfg)
		require.NoError(t, err)
		require.NoError(t, errors.Join(w.Write(values), w.Close()))
		for _, path := range []string{save(t, "x.wav", format, cfg, values), store(t, filepath.Join(t.TempDir(), "x.wav"), piped.Bytes())} {
			assert.Equal(t, values, readBytes("f32", outside(t, "", "sox", path, "-t", "f32", "-")).values, bits)
		}
	}
}

func TestNumPyReadsWhatIsWritten(t *testing.T) {
	values := []float32{1, 2, 3, 0.25, -5, 6}
	python(t, "", `
import scipy.io.wavfile
x = np.float32([1, 2, 3, 0.25, -5, 6])
def same(a, b): assert a.shape == b.shape and a.dtype == b.dtype and (a == b).all(), (a, b)
same(np.load(sys.argv[1]), x)
same(np.load(sys.argv[2]), x.reshape(3, 2))
same(np.load(sys.argv[3]), x.view('c8'))
same(np.loadtxt(sys.argv[4], 'f4', delimiter=',', skiprows=1)[:, 1:], x.reshape(3, 2))
same(scipy.io.wavfile.read(sys.argv[5])[1], x.reshape(3, 2))`,
		save(t, "x.npy", mono, WriterConfig{}, values),
		save(t, "x.npy", stereo, WriterConfig{}, values),
		save(t, "x.npy", stream.Format{Channels: 1, Complex: true}, WriterConfig{}, values),
		save(t, "x.csv", stereo, WriterConfig{}, values),
		save(t, "x.wav", stereo, WriterConfig{}, values))
}

// Each file is named CHANNELS_KIND_N.EXT, and has its frames beside it as raw floats.
const arrayScript = `
rng = np.random.default_rng(1)
n = 0
def put(x, extension, write):
    global n
    n += 1
    name = '%d_%s_%d.%s' % (x.size // len(x), x.dtype.kind == 'c', n, extension)
    write(name)
    x.astype('<c8' if x.dtype.kind == 'c' else '<f4', order='C').tofile(name + '.f32')
def version2(name, x):
    with open(name, 'wb') as f: np.lib.format.write_array(f, x, (2, 0))
for dtype in '<f4 >f4 <f8 >f8 i1 u1 <i2 >u2 <i4 <u4 >i8 <u8 <c8 >c16 ?'.split():
    for shape in [(50,), (9001 if 'f8' in dtype else 40, 3)]:
        x = rng.normal(0, 30, shape)
        x = (x + 1j * x[::-1] if 'c' in dtype else abs(x) if 'u' in dtype else x).astype(dtype)
        for stored in [x, np.asfortranarray(x), np.ascontiguousarray(x.T), x.T]:
            put(x, 'npy', lambda name: np.save(name, stored))
        for stored in [x, x.T]:
            for packed in [False, True]:
                put(x, 'mat', lambda name: scipy.io.savemat(name, {'x': stored}, do_compression=packed))
            if 'f8' in dtype or 'c8' in dtype or 'i2' in dtype:
                put(x, 'npz', lambda name: np.savez(name, stored))
                put(x, 'npz', lambda name: np.savez_compressed(name, x=np.asfortranarray(stored)))
                put(x, 'mat', lambda name: scipy.io.savemat(name, {'x': stored.astype(stored.dtype.newbyteorder('='))}, format='4'))
x = rng.normal(size=(30, 2))
put(x, 'npy', lambda name: version2(name, x))
put(x, 'npy', lambda name: np.save(name, x[:, None, :]))
put(x, 'txt', lambda name: np.savetxt(name, x))
put(x, 'csv', lambda name: np.savetxt(name, x, delimiter=',', header='a,b'))
`

func TestReadsWhatNumPyAndSciPyWrite(t *testing.T) {
	dir := t.TempDir()
	python(t, dir, arrayScript)
	twins, err := filepath.Glob(filepath.Join(dir, "*.f32"))
	require.NoError(t, err)
	require.Len(t, twins, 292)
	for _, twin := range twins {
		path := strings.TrimSuffix(twin, ".f32")
		for _, got := range []contents{readPath(path), readBytes("", load(t, path))} {
			require.NoError(t, got.err, path)
			assert.Contains(t, strings.ToLower(filepath.Base(path)), fmt.Sprintf("%d_%t_", got.format.Channels, got.format.Complex))
			assert.Equal(t, readPath(twin).values, got.values, path)
		}
	}
}

func TestMATVariables(t *testing.T) {
	dir := t.TempDir()
	python(t, dir, `
scipy.io.savemat('many.mat', {'rpm': 1797, 'note': 'hello', 'short': [7., 8.], 'de': [1., 2., 3.], 'fs': 12000,
    'rig': {'fe': np.int16([4, 5, 6]), 'who': 'me'}, 'cells': np.array([[1], [2, 3]], dtype=object)}, do_compression=True)
scipy.io.savemat('timed.mat', {'t': np.delete(np.arange(100), 50) / 250, 'y': np.ones((99, 2))})
scipy.io.savemat('old.mat', {'A': np.float32([1, 2]), 'who': 'me', 'Tinterval': 1e-6}, format='4')
scipy.io.savemat('rates.mat', {'rate': 25, 'x': [1., 2.], 'sr': 48828, 'cube': np.ones((2, 3, 4))})
np.savez('many.npz', t=[0, .5, 1], a=[1, 2, 3], note='hi', cube=np.ones((2, 3, 4)), **{'a-b': [4, 5, 6]})
scipy.io.savemat('words.mat', {'note': 'hello'})`)
	read := func(name string, needed ...string) contents {
		return drain(Open(filepath.Join(dir, name), ReaderConfig{Needed: needed}))
	}
	all := read("many.mat")
	assert.Equal(t, stream.Format{Rate: 12000, Channels: 2}, all.format)
	assert.Equal(t, []string{"de", "rig.fe"}, all.names)
	assert.Equal(t, []float32{1, 4, 2, 5, 3, 6}, all.values)
	assert.Contains(t, all.warnings, "chosen by name: short")

	short := read("many.mat", "short")
	assert.Equal(t, []float32{7, 8}, short.values)
	assert.Empty(t, short.warnings)
	require.ErrorContains(t, read("many.mat", "short", "de").err, "differ in length")
	require.ErrorContains(t, read("many.mat", "note").err, "not a numeric")
	require.ErrorContains(t, read("many.mat", "nope").err, "it has rpm, short, de")
	require.ErrorContains(t, read("words.mat").err, "only note")

	assert.Equal(t, contents{format: stream.Format{Rate: 1e6, Channels: 1}, names: []string{"A"}, values: []float32{1, 2}}, read("old.mat"))
	rates := read("rates.mat")
	assert.InDelta(t, 48828, rates.format.Rate, 0)
	assert.Contains(t, rates.warnings, `"rate" one of 25 Hz`)
	assert.Contains(t, rates.warnings, "left out: cube")
	zipped := read("many.npz")
	assert.Equal(t, stream.Format{Rate: 2, Channels: 2}, zipped.format)
	assert.Equal(t, []float32{1, 4, 2, 5, 3, 6}, zipped.values)
	assert.True(t, strings.HasSuffix(zipped.warnings, "left out: cube"), zipped.warnings)
	require.NoError(t, read("many.npz", "a-b").err)
	require.NoError(t, read("many.mat", "de-rig.fe").err)

	timed := read("timed.mat")
	assert.Equal(t, stream.Format{Rate: 250, Channels: 2}, timed.format)
	assert.Equal(t, []string{"y:0", "y:1"}, timed.names)
	assert.Contains(t, timed.warnings, "first before sample 50")

	require.NoError(t, os.Truncate(filepath.Join(dir, "timed.mat"), int64(len(load(t, filepath.Join(dir, "timed.mat")))-80)))
	cut := read("timed.mat")
	assert.Len(t, cut.values, 2*89)
	assert.Contains(t, cut.warnings, "truncated")
}
