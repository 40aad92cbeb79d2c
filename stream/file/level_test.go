package file

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

// toneOn returns a sine of an amplitude about an offset, over more than one block.
func toneOn(offset, amplitude float64) []float32 {
	values := make([]float32, blockLen+1001)
	for i := range values {
		values[i] = float32(offset + amplitude*math.Sin(0.08*float64(i)))
	}
	return values
}

func TestAFittedLevelHoldsAnySignal(t *testing.T) {
	for name, bits := range map[string]int{"x.s16": 0, "x.wav": 24, "x.sigmf-meta": 32, "float.wav": 0} {
		for _, c := range []struct{ offset, amplitude float64 }{{2048, 1000}, {1.65, 1}, {0, 1e-9}, {0, 0.5}} {
			values, path := toneOn(c.offset, c.amplitude), filepath.Join(t.TempDir(), name)
			w, err := Create(path, mono, WriterConfig{Bits: bits, Level: FittedLevel})
			require.NoError(t, err)
			require.NoError(t, errors.Join(w.Write(values), w.Close()))
			assert.Zero(t, w.Clipped())
			assert.Equal(t, c.amplitude == 0.5 || c.amplitude < 1 && name == "float.wav", w.Headroom() == 0, "%s %v", name, c)
			got := readPath(path)
			require.Len(t, got.values, len(values))
			assert.Empty(t, got.warnings)
			peak, worst, gain := 0.0, 0.0, math.Pow(10, w.Headroom()/20)
			for i, x := range got.values {
				peak, worst = max(peak, math.Abs(float64(x))), max(worst, math.Abs(float64(x)*gain-float64(values[i])))
			}
			assert.LessOrEqual(t, peak, 1.0)
			assert.LessOrEqual(t, worst, 1e-4*c.amplitude, "%s %v", name, c)
		}
	}
}

func TestQuietIntegersKeepTheirScale(t *testing.T) {
	values := []float32{0, 0x1p-15, -0x1p-14, 0}
	assert.Equal(t, values, readPath(save(t, "x.s16", mono, WriterConfig{Level: FittedLevel}, values)).values)
}

func TestALevelThatCannotBeFittedIsAnError(t *testing.T) {
	for _, c := range []struct {
		values []float32
		want   LevelError
	}{
		{toneOn(2048, 1000), LevelError{Clipped: true, Headroom: 70}},
		{append(toneOn(0, 0.01), 9), LevelError{Clipped: true, Headroom: 20}},
		{toneOn(0, 2e-5), LevelError{Headroom: -93}},
	} {
		w, err := NewWriter(io.Discard, mono, WriterConfig{Type: "s16", Level: FittedLevel})
		require.NoError(t, err)
		early := w.Write(c.values)
		assert.Equal(t, c.want.Headroom == 70, early != nil, "only a signal that is clipped throughout fails at once")
		got, ok := errors.AsType[*LevelError](w.Close())
		require.True(t, ok)
		assert.Equal(t, c.want, *got)
	}

	dir := t.TempDir()
	w, err := Create(filepath.Join(dir, "x.s16"), mono, WriterConfig{Level: FittedLevel})
	require.NoError(t, err)
	require.NoError(t, w.Write(toneOn(1e5, 1)))
	require.ErrorContains(t, w.Close(), "rounded away")
	assert.Empty(t, folderList(t, dir))
}

func TestASmallSignalOnALargeOffset(t *testing.T) {
	const text = "hertz\n10000000.125\n10000000.25\n"
	read := func(cfg ReaderConfig) contents { return drain(NewReader(strings.NewReader(text), cfg)) }
	require.ErrorContains(t, read(ReaderConfig{}).err, "--remove-offset")
	assert.Equal(t, []float32{0, 0.125}, read(ReaderConfig{RemoveOffset: true}).values)
	assert.Contains(t, read(ReaderConfig{Rounding: WarnOfRounding}).warnings, "--remove-offset")

	r, err := NewReader(strings.NewReader(text), ReaderConfig{Rounding: IgnoreRounding})
	require.NoError(t, err)
	var copied strings.Builder
	w, err := NewWriter(&copied, r.Format(), WriterConfig{Type: "csv", Names: r.Names()})
	require.NoError(t, err)
	_, err = stream.Copy(t.Context(), stream.SinkFunc(func([]float32) error { return w.WriteExact(r.Exact()) }), r)
	require.NoError(t, err)
	assert.Equal(t, "hertz\n1.0000000125e+07\n1.000000025e+07\n", copied.String())
}

func TestGapsAreFilledWithinReason(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.wav")
	w, err := Create(path, mono, WriterConfig{FillGaps: true, InPlace: true})
	require.NoError(t, err)
	require.NoError(t, w.Write([]float32{1, 2}))
	w.Gap(2)
	require.NoError(t, w.Write([]float32{3}))
	w.Gap(freeFill)
	require.ErrorContains(t, w.Write([]float32{4}), "write SigMF or CSV")
	w.Abort()
	assert.Equal(t, []float32{1, 2, 2, 2, 3}, readPath(path).values)
}

func TestWAVRefusesARateThatItWouldMisstate(t *testing.T) {
	_, err := NewWriter(io.Discard, stream.Format{Rate: 2.5, Channels: 1}, WriterConfig{Type: "wav"})
	require.ErrorContains(t, err, "cannot state a rate of 2.5 Hz")
	_, err = NewWriter(io.Discard, stream.Format{Rate: 1187.5, Channels: 1}, WriterConfig{Type: "wav", RateTolerance: 0.01})
	require.NoError(t, err)
}

func TestWhatIsSetAsideOpensUnderItsNewName(t *testing.T) {
	for _, name := range []string{"x.wav", "x.sigmf-meta", "x.sigmf"} {
		path := save(t, name, mono, WriterConfig{}, []float32{1})
		first, err := SetAside(path, "")
		require.NoError(t, err)
		assert.Regexp(t, `x-\d{8}T\d{6}Z\.`, first)
		none, err := SetAside(path, "")
		require.NoError(t, err)
		assert.Empty(t, none)

		require.NoError(t, Move(save(t, name, mono, WriterConfig{}, []float32{2}), path, ""))
		for i, part := range Paths(path, "") { // as if written in the same second
			info, err := os.Stat(Paths(first, "")[i])
			require.NoError(t, err)
			require.NoError(t, os.Chtimes(part, info.ModTime(), info.ModTime()))
		}
		second, err := SetAside(path, "")
		require.NoError(t, err)
		assert.Equal(t, []float32{1}, readPath(first).values)
		assert.Equal(t, []float32{2}, readPath(second).values)
	}
}
