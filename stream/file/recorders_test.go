package file

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

func wavChunk(id string, body []byte) []byte {
	return slices.Concat([]byte(id), uint32s(uint32(len(body))), body)
}

// stereoWAV returns a file of 16-bit pairs at 12 kHz with the chunks.
func stereoWAV(chunks ...[]byte) []byte {
	layout := wavChunk("fmt ", uint32s(1|2<<16, 12000, 48000, 4|16<<16))
	return wavChunk("RIFF", slices.Concat([]byte("WAVE"), layout, slices.Concat(chunks...)))
}

func kiwiWAV() []byte {
	stamp := wavChunk("kiwi", make([]byte, 10))
	return stereoWAV(stamp, wavChunk("data", uint32s(0x4000, 0x2000<<16)), stamp, wavChunk("data", uint32s(0xC000)))
}

func auxiWAV() []byte {
	when := uint32s(2021|3<<16, 4|4<<16, 5|6<<16, 7)
	return stereoWAV(wavChunk("auxi", slices.Concat(when, when, uint32s(7_100_000), make([]byte, 128))), wavChunk("data", uint32s(0x4000)))
}

func TestEveryDataChunkOfAWAVIsRead(t *testing.T) {
	want := contents{format: stream.Format{Rate: 12000, Channels: 1, Complex: true}, names: []string{"0"}, values: []float32{0.5, 0, 0, 0.25, -0.5, 0}}
	assert.Equal(t, want, readBytes("", kiwiWAV()))
	path := store(t, filepath.Join(t.TempDir(), "x.wav"), bytes.ReplaceAll(kiwiWAV(), []byte("kiwi"), []byte("note")))
	r, err := Open(path, ReaderConfig{IQ: true})
	require.NoError(t, err)
	assert.EqualValues(t, unknown, r.Frames())
	assert.Equal(t, want, drain(r, nil))
}

func TestRecordersGiveTheRateAndTheFrequency(t *testing.T) {
	when := time.Date(2021, 3, 4, 5, 6, 7, 0, time.UTC)
	scalar := func(name string, x float64) []byte {
		b, _ := binary.Append(nil, binary.LittleEndian, x)
		return matArray(name, 6, 1, 1, matElement(9, b))
	}
	four := matElement(2, []byte{1, 2, 3, 4})
	for name, c := range map[string]struct {
		content []byte
		rate    float64
		segment Segment
	}{
		"auxi.wav":                 {auxiWAV(), 12000, Segment{Frequency: 7.1e6, Time: when}},
		"g007_868.3M_1024k.cu8":    {make([]byte, 8), 1.024e6, Segment{Frequency: 868.3e6}},
		"tpms-315MHz-2.5Msps.cs16": {make([]byte, 8), 2.5e6, Segment{Frequency: 315e6}},
		"2021-03-04_05-06-07_3000000SPS_1702500000Hz.cs16":    {make([]byte, 8), 3e6, Segment{Frequency: 1702.5e6, Time: when}},
		"2021-03-04_05-06-07-534_3000000SPS_1702500000Hz.f32": {make([]byte, 8), 3e6, Segment{Frequency: 1702.5e6, Time: when}},
		"analyzer.mat": {matFile(matArray("Y", 6|matComplex, 4, 1, four, four), scalar("XDelta", 1/14e6), scalar("InputCenter", 915e6)), 14e6, Segment{Frequency: 915e6}},
	} {
		r, err := Open(store(t, filepath.Join(t.TempDir(), name), c.content), ReaderConfig{})
		require.NoError(t, err, name)
		assert.Equal(t, stream.Format{Rate: c.rate, Channels: 1, Complex: true}, r.Format(), name)
		assert.Equal(t, []Segment{c.segment}, r.Segments(), name)
		require.NoError(t, r.Close())
	}
	for _, name := range []string{"first_100k.cf32", "tone_1kHz_48k.cf32", "g1_868M_250k.f32"} {
		assert.Zero(t, readPath(store(t, filepath.Join(t.TempDir(), name), make([]byte, 8))).format.Rate, name)
	}
}

func TestColumnsNamedIAndQAreOneChannel(t *testing.T) {
	read := func(header string, needed ...string) contents {
		row := strings.Join([]string{"5", "-2", "7"}[:strings.Count(header, ",")+1], ",")
		return drain(NewReader(strings.NewReader(header+"\n"+row+"\n"+row+"\n"), ReaderConfig{Needed: needed}))
	}
	for _, header := range []string{"I,Q", "i,q", "I (V),Q (V)", "rx.i,rx.q", "Real,Imaginary", "re,im", "I1,Q1", "In-phase,Quadrature", "I,Q,RSSI"} {
		got := read(header, "0")
		assert.Equal(t, stream.Format{Channels: 1, Complex: true}, got.format, header)
		assert.Equal(t, []float32{5, -2, 5, -2}, got.values, header)
	}
	assert.Equal(t, []float32{-2, 5, -2, 5}, read("Q,I").values)
	for _, got := range []contents{read("I (A),Q (C)"), read("I1,Q2"), read("I,Q", "Q"), read("I,Q", "0", "1"), read("I,Q,RSSI")} {
		require.NoError(t, got.err)
		assert.False(t, got.format.Complex, got.names)
	}
}

func TestSimulinksTimesAreNoChannel(t *testing.T) {
	times, values := matElement(2, []byte{0, 2, 4, 6, 12, 14}), matElement(2, []byte{9, 8, 7, 6, 5, 4})
	r, err := NewReader(bytes.NewReader(matFile(matArray("tout", 6, 6, 1, times), matArray("yout", 6, 6, 1, values))), ReaderConfig{})
	require.NoError(t, err)
	assert.Equal(t, stream.Format{Rate: 0.5, Channels: 1}, r.Format())
	assert.Equal(t, &timeline{8, []int64{0, 1, 2, 3, 6, 7}, []float32{9, 8, 7, 6, 5, 4}}, timelineOf(t, r))
}

func TestSettingsAreNotTakenForASignalThatCannotBeRead(t *testing.T) {
	const cellArray = 1
	file := matFile(matArray("gains", 6, 3, 1, matElement(2, []byte{1, 2, 3})), matArray("runs", cellArray, 2, 1, make([]byte, 800)))
	require.ErrorContains(t, readBytes("", file).err, "its largest variable cannot be read (runs)")
	assert.Equal(t, []float32{1, 2, 3}, drain(NewReader(bytes.NewReader(file), ReaderConfig{Needed: []string{"gains"}})).values)
}

func TestCompressedVariablesAreInflatedAsTheyAreRead(t *testing.T) {
	const rows = 40_000
	for _, columns := range []int{2, maxCursors, 3 * maxCursors} {
		data, want := make([]byte, rows*columns), make([]float32, rows*columns)
		for i := range data {
			data[i] = byte(i * i % 251)
			want[i%rows*columns+i/rows] = float32(data[i])
		}
		array := npyFile("'|u1'", "True", fmt.Sprintf("%d, %d", rows, columns))
		for name, file := range map[string][]byte{
			"x.mat": matFile(deflated(matArray("x", 6, rows, uint32(columns), matElement(2, data)))),
			"x.npz": npzFile(t, zip.Deflate, append(array[:len(array)-48], data...)),
		} {
			r, err := Open(store(t, filepath.Join(t.TempDir(), name), file), ReaderConfig{})
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, drain(r, nil).values), name)
			assert.Equal(t, columns > maxCursors, len(r.closers) > 1, "whether %s of %d columns had a temporary file", name, columns)
		}
	}
}

func TestACompressedVariableIsCheckedAndBounded(t *testing.T) {
	check.Long(t)
	file := matFile(deflated(matArray("x", 6, 100_000, 1, matElement(2, make([]byte, 100_000)))))
	file[len(file)-1]++
	require.ErrorContains(t, readBytes("", file).err, "checksum")

	wide := matFile(deflated(matArray("x", 6, freeUnpacking/16, 17, matElement(2, make([]byte, freeUnpacking/16*17)))))
	require.ErrorContains(t, readBytes("", wide).err, "without compression")
}

func storeSigMF(t *testing.T, meta string) string {
	t.Helper()
	dir := t.TempDir()
	store(t, filepath.Join(dir, "x.sigmf-data"), []byte{1, 2, 3, 4, 5, 6})
	return store(t, filepath.Join(dir, "x.sigmf-meta"), []byte(meta))
}

func TestSigMFMetadataCarriesOver(t *testing.T) {
	r, err := Open(storeSigMF(t, `{"global": {"core:datatype": "ri8", "core:offset": 100, "core:sha512": "00", "core:author": "A",
		"core:license": "https://example.org/l", "antenna:model": "M", "core:extensions": [{"name": "antenna", "version": "1.0.0", "optional": false}]},
		"captures": [{"core:sample_start": 100, "core:frequency": 1000}],
		"annotations": [{"core:sample_start": 103, "core:label": "old"}, {"core:sample_start": 200}]}`), ReaderConfig{})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "y.sigmf-meta")
	w, err := Create(path, r.Format(), WriterConfig{Metadata: r.Metadata(), Segments: r.Segments()})
	require.NoError(t, err)
	w.Annotate(Annotation{Start: 1, Count: 2, Low: -5, High: 5, Label: "new"})
	got := drain(r, nil)
	assert.Contains(t, got.warnings, `requires the SigMF extension "antenna"`)
	require.NoError(t, w.Write(got.values))
	require.NoError(t, w.Close())

	var meta struct{ Global, Annotations json.RawMessage }
	require.NoError(t, json.Unmarshal(load(t, path), &meta))
	assert.JSONEq(t, `{"core:datatype": "rf32_le", "core:version": "1.2.5", "core:num_channels": 1, "core:recorder": "deconv", "core:author": "A",
		"core:license": "https://example.org/l", "antenna:model": "M", "core:extensions": [{"name": "antenna", "version": "1.0.0", "optional": false}]}`, string(meta.Global))
	assert.JSONEq(t, `[{"core:sample_start": 1, "core:sample_count": 2, "core:freq_lower_edge": 995, "core:freq_upper_edge": 1005, "core:label": "new"},
		{"core:sample_start": 3, "core:label": "old"}]`, string(meta.Annotations))
}

func TestSamplesThatSigMFLostAreGaps(t *testing.T) {
	r, err := Open(storeSigMF(t, `{"global": {"core:datatype": "ri8"},
		"captures": [{"core:sample_start": 0, "core:global_index": 0}, {"core:sample_start": 4, "core:global_index": 9}]}`), ReaderConfig{})
	require.NoError(t, err)
	assert.Equal(t, []int64{0, 1, 2, 3, 9, 10}, timelineOf(t, r).places)
}

func TestTooManySigMFCapturesAreRefused(t *testing.T) {
	check.Long(t)
	meta := `{"global": {"core:datatype": "ri8"}, "captures": [` + strings.Repeat("{},", maxSigMFEntries) + `{}]}`
	require.ErrorContains(t, readPath(storeSigMF(t, meta)).err, "entries")
}
