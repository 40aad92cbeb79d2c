package file

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

func TestSigMFMarksGaps(t *testing.T) {
	base := filepath.Join(t.TempDir(), "take.1")
	format := stream.Format{Rate: 2.4e6, Channels: 1, Complex: true}
	w, err := Create(base, format, WriterConfig{Type: "sigmf", Bits: 16, InPlace: true})
	require.NoError(t, err)
	values := counts(12, 16)
	for i, lost := range []int64{9, 5, 0} {
		w.Gap(lost)
		w.Gap(lost)
		require.NoError(t, w.Write(values[4*i:][:4]))
	}
	w.Gap(7)
	const want = `{
		"global": {"core:datatype": "ci16_le", "core:version": "1.2.5", "core:sample_rate": 2400000,
			"core:num_channels": 1, "core:recorder": "deconv"},
		"captures": [{"core:sample_start": 0, "core:global_index": 0}, {"core:sample_start": 2, "core:global_index": 12}],
		"annotations": []}`
	assert.JSONEq(t, want, string(load(t, base+".sigmf-meta")))
	require.NoError(t, w.Close())

	for _, extension := range []string{".sigmf-meta", ".sigmf-data", ".sigmf"} {
		got := readPath(base + extension)
		assert.Equal(t, format, got.format)
		assert.Equal(t, values, got.values)
		assert.Contains(t, got.warnings, "lost: 10, gaps: 1")
	}
}

var someSegments = []Segment{
	{Frequency: 433.92e6, Time: time.Date(2020, 1, 2, 10, 0, 0, 0, time.UTC)},
	{Start: 3, Lost: 100, Frequency: 433.92e6},
	{Start: 6, Frequency: 868e6, Time: time.Date(2020, 1, 2, 10, 0, 1, 5e8, time.UTC)},
}

func TestSigMFKeepsSegments(t *testing.T) {
	segmentsOf := func(path string) []Segment {
		r, err := Open(path, ReaderConfig{})
		require.NoError(t, drain(r, err).err)
		return r.Segments()
	}
	path := save(t, "x.sigmf", mono, WriterConfig{Segments: append(slices.Clone(someSegments), Segment{Start: 8})}, counts(8, 8))
	assert.Equal(t, someSegments, segmentsOf(path))
	assert.Contains(t, readPath(path).warnings, "retuned (times: 1), first at sample 6")

	w, err := Create(path, mono, WriterConfig{Segments: someSegments})
	require.NoError(t, err)
	require.NoError(t, w.Write(counts(2, 8)))
	w.Gap(2) // It takes the first frame of the second segment.
	require.NoError(t, errors.Join(w.Write(counts(4, 8)), w.Close()))
	assert.Equal(t, []Segment{
		someSegments[0], {Start: 2, Lost: 102, Frequency: 433.92e6}, {Start: 4, Frequency: 868e6, Time: someSegments[2].Time},
	}, segmentsOf(path))
}

func TestSigMFMeetsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if strings.Contains(pattern, "(?!") { // RE2 cannot look ahead; this is the stricter form that the schema describes.
			pattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`
		}
		return regexp.Compile(pattern)
	})
	schema, err := compiler.Compile(check.SharedData(t, "formats/sigmf/sigmf-schema.json"))
	require.NoError(t, err)
	validate := func(b []byte) error {
		meta, err := jsonschema.UnmarshalJSON(bytes.NewReader(b))
		require.NoError(t, err)
		return schema.Validate(meta)
	}
	for i, rate := range []float64{0, 1.0 / 86400, 1, 2.4e6, 1e13} {
		format := stream.Format{Rate: rate, Channels: 1 + i%3, Complex: i%2 == 0}
		cfg := WriterConfig{Bits: 8 * (i % 3), Segments: append(slices.Clone(someSegments), Segment{Start: 7, Frequency: 2e14})}
		path := save(t, "x.sigmf-meta", format, cfg, counts(8*format.FrameLen(), 8))
		b := load(t, path)
		require.NoError(t, validate(b), "%s", b)
		assert.Equal(t, format, readPath(path).format)
		require.Error(t, validate(bytes.Replace(b, []byte(`_start": 3`), []byte(`_start": -3`), 1)))
	}
}

func TestSigMFStaysReadableWithEndlessGaps(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.sigmf")
	w, err := Create(path, mono, WriterConfig{})
	require.NoError(t, err)
	w.meta.end = maxSigMFMeta - 1
	for range 3 {
		w.Gap(1)
		require.NoError(t, w.Write([]float32{1}))
	}
	require.NoError(t, w.Close())
	assert.Len(t, w.Warnings(), 1)
	assert.Len(t, readPath(path).values, 3)
}

func readSigMF(t *testing.T, global, captures, data string) contents {
	dir := t.TempDir()
	store(t, filepath.Join(dir, "x.sigmf-data"), []byte(data))
	store(t, filepath.Join(dir, "other.bin"), []byte("\x40"))
	return readPath(store(t, filepath.Join(dir, "x.sigmf-meta"), []byte(`{"global": {`+global+`}, "captures": [`+captures+`]}`)))
}

func TestSigMFLayouts(t *testing.T) {
	for _, c := range [][3]string{
		{`"core:datatype": "ri16_be"`, ``, "\x40\x00"},
		{`"core:datatype": "ru16_le"`, ``, "\x00\xc0"},
		{`"core:datatype": "ru32_be"`, ``, "\xc0\x00\x00\x00"},
		{`"core:datatype": "ri8", "core:num_channels": 1.0, "core:metadata_only": true`, `{"core:sample_start": 0.0}`, "\x40"},
		{`"core:datatype": "ri8", "core:offset": 1e3`, `{"core:sample_start": 1000, "core:header_bytes": 2}`, "ab\x40"},
		{`"core:datatype": "rf32_be"`, ``, "\x3f\x00\x00\x00"},
		{`"core:datatype": "ri8", "core:dataset": "other.bin"`, ``, ""},
		{`"core:datatype": "ri8", "core:trailing_bytes": 1`, `{"core:sample_start": 0, "core:header_bytes": 2}`, "ab\x40c"},
	} {
		got := readSigMF(t, c[0], c[1], c[2])
		require.NoError(t, got.err)
		assert.Equal(t, []float32{0.5}, got.values, c[0])
	}
	for want, c := range map[string][2]string{
		"not a SigMF type":    {`"core:datatype": "ri24_le"`},
		`"ri16" is not`:       {`"core:datatype": "ri16"`},
		`"" is not`:           {``},
		"not valid SigMF":     {`oops`},
		"bare file name":      {`"core:datatype": "ri8", "core:dataset": "../other.bin"`},
		"samples are missing": {`"core:datatype": "ri8", "core:dataset": "gone"`},
		"without samples":     {`"core:datatype": "ri8", "core:metadata_only": true, "core:dataset": "gone"`},
		"do not fit":          {`"core:datatype": "ri8", "core:trailing_bytes": 9000000000000000000`},
		"2000000000 channels": {`"core:datatype": "ri8", "core:num_channels": 2000000000`},
		"rate of -5":          {`"core:datatype": "ri8", "core:sample_rate": -5`},
		"not an integer":      {`"core:datatype": "ri8"`, `{"core:sample_start": 0.5}`},
		"later capture":       {`"core:datatype": "ri8"`, `{}, {"core:sample_start": 1, "core:header_bytes": 1}`},
	} {
		require.ErrorContains(t, readSigMF(t, c[0], c[1], "abcd").err, want)
	}
}

func TestSigMFTimesShowAPause(t *testing.T) {
	for second, paused := range map[string]bool{"2020-01-02T10:00:02Z": false, "2020-01-02 10:00:02.01": false, "2020-01-02T10:00:02.2": true, "2020-01-02T10:00:09Z": true} {
		got := readSigMF(t, `"core:datatype": "ri8", "core:sample_rate": 1`,
			`{"core:datetime": "2020-01-02T10:00:00Z"}, {"core:sample_start": 2, "core:datetime": "`+second+`"}`, "abcd")
		require.NoError(t, got.err)
		if paused {
			assert.Contains(t, got.warnings, "pauses (1), the first before sample 2")
		} else {
			assert.Empty(t, got.warnings)
		}
	}
}

func TestSigMFLogo(t *testing.T) {
	path := check.SharedData(t, "formats/sigmf/sigmf_logo.sigmf-meta")
	got, raw := readPath(path), readBytes("s16", load(t, strings.TrimSuffix(path, "meta")+"data"))
	require.NoError(t, errors.Join(got.err, raw.err))
	assert.Equal(t, stream.Format{Rate: 48000, Channels: 2}, got.format)
	assert.Len(t, got.values, 2*288000)
	assert.Equal(t, raw.values, got.values)
}
