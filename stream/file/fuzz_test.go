package file

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkBounded reads whatever it is given. That may fail, but not by a panic,
// with much memory, or with nonsense for a format.
func checkBounded(t *testing.T, size int, read func() contents) contents {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := read()
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, 16<<20+20000*uint64(size), "bytes allocated")
	if got.err == nil {
		require.NoError(t, checkFormat(got.format))
		require.NotEmpty(t, got.values)
		require.Zero(t, len(got.values)%got.format.FrameLen())
		require.Len(t, got.names, got.format.Channels)
	}
	return got
}

func fuzzType(f *testing.F, typ string, seeds ...[]byte) {
	for _, seed := range seeds {
		require.NoError(f, readBytes(typ, seed).err)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		checkBounded(t, len(b), func() contents { return readBytes(typ, b) })
	})
}

func FuzzWAV(f *testing.F) {
	fuzzType(f, "wav",
		load(f, save(f, "x.wav", stereo, WriterConfig{}, counts(8, 8))),
		load(f, save(f, "x.wav", mono, WriterConfig{Bits: 24}, counts(5, 8))),
		append(wavHeader{s16, 1, 8000}.append(nil, 3e9), 1, 2, 3, 4), kiwiWAV(), auxiWAV())
}

func npyFile(descr, fortran, shape string) []byte {
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return slices.Concat([]byte(npyMagic), []byte{1, 0, byte(len(dict)), 0}, []byte(dict), make([]byte, 48))
}

func FuzzNPY(f *testing.F) {
	fuzzType(f, "npy", npyFile("'<f4'", "False", "12,"), npyFile("'>c8'", "True", "3, 2"), npyFile("'|u1'", "False", "2, 24"))
}

func matElement(typ uint32, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	b := append(uint32s(typ, uint32(len(data))), data...)
	if typ == matCompressed {
		return b
	}
	return append(b, make([]byte, -len(b)&7)...)
}

func uint32s(values ...uint32) (b []byte) {
	for _, x := range values {
		b = binary.LittleEndian.AppendUint32(b, x)
	}
	return b
}

func matArray(name string, flags, rows, columns uint32, body ...[]byte) []byte {
	return matElement(matMatrix, matElement(6, uint32s(flags, 0)), matElement(5, uint32s(rows, columns)),
		matElement(1, []byte(name)), slices.Concat(body...))
}

func deflated(element []byte) []byte {
	var b bytes.Buffer
	z := zlib.NewWriter(&b)
	_, _ = z.Write(element) // A bytes.Buffer cannot fail.
	_ = z.Close()
	return matElement(matCompressed, b.Bytes())
}

func matFile(elements ...[]byte) []byte {
	return append(fmt.Appendf(nil, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file"), slices.Concat(elements...)...)
}

func FuzzMAT(f *testing.F) {
	four := matElement(2, []byte{1, 2, 3, 4})
	fuzzType(f, "mat",
		matFile(matArray("x", 6|matComplex, 2, 2, four, four), matArray("fs", 6, 1, 1, matElement(2, []byte{9}))),
		matFile(deflated(matArray("x", 6, smallVariable/2, 2, matElement(2, make([]byte, smallVariable))))),
		matFile(deflated(matArray("x", 6, 4, 1, four)), matArray("t", 6, 1, 4, four)),
		matFile(matArray("s", matStruct, 1, 1, matElement(5, uint32s(2)), matElement(1, []byte("a\x00")), matArray("", 6, 4, 1, four))))
}

func mat4File(name string, typ, rows, columns, imaginary uint32, values string) []byte {
	return append(uint32s(typ, rows, columns, imaginary, uint32(len(name)+1)), name+"\x00"+values...)
}

func FuzzMAT4(f *testing.F) {
	fuzzType(f, "mat", slices.Concat(mat4File("x", 50, 2, 2, 1, "abcdefgh"), mat4File("fs", 30, 1, 1, 0, "\x09\x00"), mat4File("s", 51, 1, 1, 0, "a")))
}

func npzFile(tb testing.TB, method uint16, array []byte) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	w, err := archive.CreateHeader(&zip.FileHeader{Name: "x.npy", Method: method})
	require.NoError(tb, err)
	_, err = w.Write(array)
	require.NoError(tb, errors.Join(err, archive.Close()))
	return b.Bytes()
}

func FuzzNPZ(f *testing.F) {
	fuzzType(f, "npz", npzFile(f, zip.Store, npyFile("'<c8'", "False", "3, 2")), npzFile(f, zip.Deflate, npyFile("'|u1'", "True", "24, 2")),
		npzFile(f, zip.Deflate, append(npyFile("'<f8'", "True", "4099, 2"), make([]byte, smallVariable)...)))
}

func FuzzFLAC(f *testing.F) {
	fuzzType(f, "flac", load(f, "testdata/tone.flac"))
}

func FuzzSigMF(f *testing.F) {
	f.Add([]byte(`{"global": {"core:datatype": "ci16_le", "core:num_channels": 2, "core:sample_rate": 1e6, "core:trailing_bytes": 1},
		"captures": [{"core:sample_start": 0, "core:header_bytes": 4, "core:global_index": 0}, {"core:sample_start": 2, "core:global_index": 9}],
		"annotations": [{"core:sample_start": 1, "core:label": "a"}]}`))
	dir := f.TempDir()
	store(f, filepath.Join(dir, "x.sigmf-data"), make([]byte, 64))
	f.Fuzz(func(t *testing.T, b []byte) {
		path := store(t, filepath.Join(dir, "x.sigmf-meta"), b)
		checkBounded(t, len(b), func() contents { return readPath(path) })
	})
}

func FuzzText(f *testing.F) {
	var seeds [][]byte
	for _, text := range sameTables {
		seeds = append(seeds, []byte(text))
	}
	fuzzType(f, "csv", seeds...)
}

// FuzzPlainRows holds the one-pass reader of plain rows to the general one.
func FuzzPlainRows(f *testing.F) {
	tables := []string{"a,b\n1.5,2\n", "a b\n1.5 2\n", "a;b;note\n1,5;2;x\n", "a\n1.5\n", "when\ta\n2024-01-31 10:00:00\t1\n"}
	for i, rows := range []string{"1e3, -2 ,\r\n+.5,7.\r3,4,5\n1,2\n", " 1\t2 \n1 2 # c\n", "2,5e1;3;y z\n1.234;5;\n", "1\n\n2 3\n4\n", "2024-01-31 10:00:01\t2\n"} {
		f.Add(uint8(i), rows)
	}
	f.Fuzz(func(t *testing.T, table uint8, rows string) {
		header, row, _ := strings.Cut(tables[int(table)%len(tables)], "\n")
		start := header + "\n" + strings.Repeat(row, leastRows)
		read := func(plain bool) string {
			in := &input{Reader: bufio.NewReader(strings.NewReader(start)), warnings: new(warnings)}
			reader, rec, err := newTextReader(in)
			require.NoError(t, err)
			reader.lines = newLineReader(strings.NewReader(rows))
			if reader.axis != nil {
				rec, err = reader.timed(in, rec)
				require.NoError(t, err)
			}
			if !plain {
				reader.roles = nil
			}
			rec.read = newNarrower(rec.readWide, make([]bool, rec.format.Channels), in).read
			got := drain(&Reader{recording: rec}, nil)
			return fmt.Sprint(got.values, got.err, *in.warnings)
		}
		require.Equal(t, read(false), read(true))
	})
}

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"-1.5e3", "-0", "5.", "-.3", "0.1234567890123", "9007199254740993", "1.2.3", "1-2", "1.234,5", "1 000", "2024-01-31T10:00:00.5+01:00", "1/2/24 3:04 PM", "Jan 5, 2024", "fs = 48 kHz"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, cell []byte) {
		kindOf(cell)
		if x, n := scanNumber(cell, '.'); n > 0 {
			want, err := strconv.ParseFloat(string(cell[:n]), 64)
			require.NoError(t, err)
			require.Equal(t, math.Float64bits(want), math.Float64bits(x))
		}
		if when, ok := new(stampParser).parse(cell); ok {
			require.False(t, math.IsNaN(when.days[0]) && math.IsNaN(when.days[1]))
		}
		var rates statedRates
		rates.addText(string(cell))
		rate := rates.rate(new(warnings))
		require.True(t, rate >= 0 && rate <= 2*MaxRate, rate)
	})
}

func TestAbsurdHeadersAreRefusedInLittleMemory(t *testing.T) {
	few := matElement(2, []byte{1, 2, 3, 4})
	for want, b := range map[string][]byte{
		"claims 1000000000000000 by 1": npyFile("'<f4'", "False", "1000000000000000,"),
		"claims a size of":             npyFile("'<f4'", "False", "99999999999999999999999,"),
		"claims -4 by 1":               npyFile("'<f4'", "False", "-4,"),
		"100000 channels":              npyFile("'<f4'", "True", "100000, 100000"),
		"before its last channel":      npyFile("'<f4'", "True", "1000000000, 2"),
		"3 dimensions":                 npyFile("'<f4'", "False", "2, 2, 3"),
		"named fields":                 npyFile("[('a', '<f4')]", "False", "2,"),
		"astype":                       npyFile("'|O'", "False", "2,"),
		"4294967295 bytes long":        []byte(npyMagic + "\x02\x00\xff\xff\xff\xff"),
		"2000000000 by 2000000000":     matFile(matArray("x", 6, 2e9, 2e9, few)),
		"but holds 4":                  matFile(matArray("x", 6, 2e9, 1, few)),
		"compressed bytes cannot hold": matFile(deflated(uint32s(matMatrix, 4e9))),
		"FLAC header is damaged":       []byte("fLaC\x06\xff\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff"),
		"longer than 1 MB":             []byte(strings.Repeat("1,", maxLineLen)),
	} {
		assert.ErrorContains(t, checkBounded(t, 0, func() contents { return readBytes("", b) }).err, want)
	}
}
