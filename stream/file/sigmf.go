package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/deconv/deconv/stream"
)

const (
	sigmfVersion = "1.2.5"
	maxSigMFMeta = 16 << 20 // bytes; about 250,000 gaps
)

var errSigMFPipe = errors.New("SigMF is a pair of files and cannot pass through a pipe; use a raw format")

// The schema's bounds, in hertz. A rate beyond them is kept under a key of our own.
const minSigMFRate, maxSigMFHertz = 1, 1e12

type sigmfGlobal struct {
	Datatype      string  `json:"core:datatype"`
	Version       string  `json:"core:version"`
	Rate          float64 `json:"core:sample_rate,omitempty"`
	Channels      whole   `json:"core:num_channels,omitempty"`
	Recorder      string  `json:"core:recorder,omitempty"`
	Dataset       string  `json:"core:dataset,omitempty"`
	Offset        whole   `json:"core:offset,omitempty"`
	TrailingBytes whole   `json:"core:trailing_bytes,omitempty"`
	MetadataOnly  bool    `json:"core:metadata_only,omitempty"`
	OtherRate     float64 `json:"deconv:sample_rate,omitempty"`
}

type sigmfCapture struct {
	Start       whole   `json:"core:sample_start"`
	GlobalIndex *whole  `json:"core:global_index"`
	HeaderBytes whole   `json:"core:header_bytes"`
	Frequency   float64 `json:"core:frequency"`
	Datetime    string  `json:"core:datetime"`
}

// A whole is an integer of JSON Schema, which may be written 0.0 or 1e3.
type whole int64

func (w *whole) UnmarshalJSON(b []byte) error {
	if json.Unmarshal(b, (*int64)(w)) == nil {
		return nil
	}
	x, err := strconv.ParseFloat(string(b), 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) >= math.MaxInt64 {
		return fmt.Errorf("%.40s is not an integer", b)
	}
	*w = whole(x)
	return nil
}

// sigmfPaths returns the two files of the recording that path names, by either
// of them or by what they have in common.
func sigmfPaths(path string) (data, meta string) {
	extension := filepath.Ext(path)
	if strings.HasPrefix(strings.ToLower(extension), ".sigmf") {
		path = strings.TrimSuffix(path, extension)
	}
	if strings.HasPrefix(extension, ".SIGMF-") {
		return path + ".SIGMF-DATA", path + ".SIGMF-META"
	}
	return path + ".sigmf-data", path + ".sigmf-meta"
}

// sigmfMetaPath returns the file to open first.
func sigmfMetaPath(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && strings.EqualFold(filepath.Ext(path), ".sigmf") {
		return "", errors.New("is a SigMF archive; unpack it with tar xf, and name the .sigmf-meta file")
	}
	_, meta := sigmfPaths(path)
	return meta, nil
}

func openSigMF(in *input) (recording, error) {
	if in.path == "" {
		return recording{}, errSigMFPipe
	}
	if in.size > maxSigMFMeta {
		return recording{}, fmt.Errorf("SigMF metadata is limited to %d MB", maxSigMFMeta>>20)
	}
	global, captures, metadata, err := parseSigMF(io.LimitReader(decodeText(in), maxSigMFMeta))
	if err != nil {
		return recording{}, fmt.Errorf("is not valid SigMF metadata: %w", err)
	}
	for _, extension := range metadata.extensions() {
		if !extension.Optional {
			in.warnings.add("it requires the SigMF extension %q, which is not known here; its keys are not heeded", extension.Name)
		}
	}
	dataPath, _ := sigmfPaths(in.path)
	switch {
	case strings.ContainsAny(global.Dataset, `/\:`):
		return recording{}, fmt.Errorf("core:dataset must be a bare file name, not %q", global.Dataset)
	case global.Dataset != "":
		dataPath = filepath.Join(filepath.Dir(in.path), global.Dataset)
	}
	data, size, err := in.openCompanion(dataPath)
	switch {
	case size == 0 && global.MetadataOnly:
		return recording{}, errors.New("is SigMF metadata that comes without samples (core:metadata_only)")
	case err != nil:
		return recording{}, fmt.Errorf("its samples are missing: %w", err)
	}
	e, iq, err := parseSigMFDatatype(global.Datatype)
	if err != nil {
		return recording{}, err
	}
	segments, skip, err := in.surveyCaptures(captures, global.Offset, global.Rate)
	if err != nil {
		return recording{}, err
	}
	trailing := int64(global.TrailingBytes)
	if skip < 0 || trailing < 0 || skip > size || trailing > size-skip {
		return recording{}, fmt.Errorf("core:header_bytes and core:trailing_bytes do not fit in the %d bytes of %s", size, dataPath)
	}
	size -= skip + trailing
	channels := int(max(min(cmp.Or(global.Channels, 1), math.MaxInt32), -1))
	format := stream.Format{Rate: cmp.Or(global.Rate, global.OtherRate), Channels: channels, Complex: iq}
	rec, err := in.packed(io.NewSectionReader(data, skip, size), format, e, unknown, size)
	rec.segments, rec.metadata = segments, metadata
	return rec, err
}

// parseSigMF reads a metadata file.
func parseSigMF(r io.Reader) (global sigmfGlobal, captures []sigmfCapture, m Metadata, err error) {
	var file struct {
		Global      json.RawMessage `json:"global"`
		Captures    json.RawMessage `json:"captures"`
		Annotations json.RawMessage `json:"annotations"`
	}
	if err := json.NewDecoder(r).Decode(&file); err != nil {
		return global, nil, m, err
	}
	if file.Global != nil {
		err = cmp.Or(json.Unmarshal(file.Global, &global), json.Unmarshal(file.Global, &m.global))
	}
	if err == nil {
		err = eachEntry(file.Captures, func(c sigmfCapture) { captures = append(captures, c) })
	}
	m.annotations, m.offset = file.Annotations, int64(global.Offset)
	return global, captures, m, err
}

// surveyCaptures warns of gaps and retunings, and returns the bytes before the
// first sample. offset is the index that the captures give to that sample.
func (in *input) surveyCaptures(captures []sigmfCapture, offset whole, rate float64) (segments []Segment, headerBytes int64, err error) {
	var gaps, lost, lead int64 // lead is how far the sampling clock is ahead of the file
	var retuned, paused, undated oddity
	if len(captures) > 0 && captures[0].Start < offset {
		offset = 0 // Some programs count from the file's start all the same.
	}
	for i, c := range captures {
		s := Segment{Start: max(int64(c.Start-offset), 0), Frequency: c.Frequency}
		if i == 0 && s.Start == 0 {
			headerBytes = int64(c.HeaderBytes)
		} else if c.HeaderBytes != 0 {
			return nil, 0, errors.New("headers among the samples (core:header_bytes in a later capture) are not supported")
		}
		if c.GlobalIndex != nil {
			if step := int64(*c.GlobalIndex-c.Start) - lead; i > 0 && step > 0 {
				s.Lost, gaps, lost = step, gaps+1, lost+step
			}
			lead = int64(*c.GlobalIndex - c.Start)
		}
		s.Time = parseDatetime(c.Datetime)
		if s.Time.IsZero() && c.Datetime != "" {
			undated.note(s.Start)
		}
		if i > 0 && s.Lost == 0 && segments[i-1].pausesBefore(s, rate) {
			paused.note(s.Start)
		}
		if i > 0 && c.Frequency != 0 && captures[i-1].Frequency != 0 && c.Frequency != captures[i-1].Frequency {
			retuned.note(s.Start)
		}
		segments = append(segments, s)
	}
	if gaps > 0 {
		in.warnings.add("samples were lost in recording (lost: %d, gaps: %d)", lost, gaps)
	}
	if retuned.count > 0 {
		in.warnings.add("the receiver was retuned (times: %d), first at sample %d; the captures are joined end to end", retuned.count, retuned.first)
	}
	if paused.count > 0 {
		in.warnings.add("the captures' times show pauses (%d), the first before sample %d; they are joined end to end", paused.count, paused.first)
	}
	if undated.count > 0 {
		in.warnings.add("core:datetime at sample %d is not written like 2024-01-31T10:00:00Z, and is left out", undated.first)
	}
	return segments, headerBytes, nil
}

// parseDatetime returns the zero time unless text is as in RFC 3339. SigMF's times
// are all in UTC, so the zone may be left out, as Python does.
func parseDatetime(text string) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, _ = time.Parse(time.RFC3339, text+"Z")
	}
	return t
}

func parseSigMFDatatype(datatype string) (e encoding, iq bool, err error) {
	name, order, _ := strings.Cut(datatype, "_")
	e, ok := map[string]encoding{
		"f32": f32, "f64": f64, "i32": s32, "i16": s16, "i8": s8, "u8": u8,
		"u32": {class: 'u', size: 4}, "u16": {class: 'u', size: 2},
	}[name[min(1, len(name)):]]
	if !ok || name[0] != 'r' && name[0] != 'c' || order != "le" && order != "be" && (order != "" || e.size > 1) {
		return e, false, fmt.Errorf("core:datatype %q is not a SigMF type such as rf32_le or ci16_le", datatype)
	}
	e.bigEndian = order == "be"
	return e, name[0] == 'c', nil
}
