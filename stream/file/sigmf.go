package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/deconv/deconv/stream"
)

const (
	sigmfVersion = "1.2.5"
	maxSigMFMeta = 16 << 20 // bytes; about 250,000 gaps
)

var errSigMFPipe = errors.New("SigMF is a pair of files and cannot pass through a pipe; use a raw format")

type sigmfGlobal struct {
	Datatype      string  `json:"core:datatype"`
	Version       string  `json:"core:version"`
	Rate          float64 `json:"core:sample_rate,omitempty"`
	Channels      int     `json:"core:num_channels,omitempty"`
	Recorder      string  `json:"core:recorder,omitempty"`
	Dataset       string  `json:"core:dataset,omitempty"`
	TrailingBytes int64   `json:"core:trailing_bytes,omitempty"`
	MetadataOnly  bool    `json:"core:metadata_only,omitempty"`
}

type sigmfCapture struct {
	Start       int64  `json:"core:sample_start"`
	GlobalIndex *int64 `json:"core:global_index"`
	HeaderBytes int64  `json:"core:header_bytes"`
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
	var meta struct {
		Global   sigmfGlobal    `json:"global"`
		Captures []sigmfCapture `json:"captures"`
	}
	if err := json.NewDecoder(io.LimitReader(decodeText(in), maxSigMFMeta)).Decode(&meta); err != nil {
		return recording{}, fmt.Errorf("is not valid SigMF metadata: %w", err)
	}
	global := meta.Global
	e, iq, err := parseSigMFDatatype(global.Datatype)
	if err != nil {
		return recording{}, err
	}
	dataPath, _ := sigmfPaths(in.path)
	switch {
	case global.MetadataOnly:
		return recording{}, errors.New("is SigMF metadata that comes without samples (core:metadata_only)")
	case strings.ContainsAny(global.Dataset, `/\:`):
		return recording{}, fmt.Errorf("core:dataset must be a bare file name, not %q", global.Dataset)
	case global.Dataset != "":
		dataPath = filepath.Join(filepath.Dir(in.path), global.Dataset)
	}
	skip, err := in.surveyCaptures(meta.Captures)
	if err != nil {
		return recording{}, err
	}

	data, size, err := in.openCompanion(dataPath)
	if err != nil {
		return recording{}, fmt.Errorf("its samples are missing: %w", err)
	}
	if skip < 0 || global.TrailingBytes < 0 || skip > size || global.TrailingBytes > size-skip {
		return recording{}, fmt.Errorf("core:header_bytes and core:trailing_bytes do not fit in the %d bytes of %s", size, dataPath)
	}
	size -= skip + global.TrailingBytes
	format := stream.Format{Rate: global.Rate, Channels: cmp.Or(global.Channels, 1), Complex: iq}
	return in.packed(io.NewSectionReader(data, skip, size), format, e, unknown, size)
}

// surveyCaptures warns of gaps and returns the bytes before the first sample.
func (in *input) surveyCaptures(captures []sigmfCapture) (headerBytes int64, err error) {
	var gaps, lost, lead int64 // lead is how far the sampling clock is ahead of the file
	for i, c := range captures {
		if i == 0 && c.Start == 0 {
			headerBytes = c.HeaderBytes
		} else if c.HeaderBytes != 0 {
			return 0, errors.New("headers among the samples (core:header_bytes in a later capture) are not supported")
		}
		if c.GlobalIndex != nil {
			if step := *c.GlobalIndex - c.Start - lead; i > 0 && step > 0 {
				gaps, lost = gaps+1, lost+step
			}
			lead = *c.GlobalIndex - c.Start
		}
	}
	if gaps > 0 {
		in.warnings.add("samples were lost in recording (lost: %d, gaps: %d); the rest are joined end to end", lost, gaps)
	}
	return headerBytes, nil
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

func createSigMF(out *output) (layout, error) {
	e, ok := map[int]encoding{0: f32, 8: s8, 16: s16, 32: s32}[out.Bits]
	switch {
	case out.path == "":
		return layout{}, errSigMFPipe
	case !ok:
		return layout{}, fmt.Errorf("SigMF holds integers of 8, 16 or 32 bits, not %d", out.Bits)
	}
	datatype := fmt.Sprintf("%c%d", e.class, 8*e.size)
	if e.size > 1 {
		datatype += "_le"
	}
	if out.format.Complex {
		datatype = "c" + datatype
	} else {
		datatype = "r" + datatype
	}
	m := &sigmfMeta{global: sigmfGlobal{
		Datatype: datatype, Version: sigmfVersion, Rate: out.format.Rate, Channels: out.format.Channels, Recorder: "deconv",
	}}
	out.path, m.path = sigmfPaths(out.path)
	return layout{encoding: e, meta: m}, nil
}

// A sigmfMeta is a metadata file being written. The captures come last, so one
// write adds another and leaves valid JSON.
type sigmfMeta struct {
	path   string
	global sigmfGlobal
	target *target
	end    int64 // where sigmfTail starts
	lost   int64 // frames, in all gaps so far
	marked int64 // of those, in the captures written
	buf    []byte
}

const sigmfTail = "\n  ]\n}\n"

func (m *sigmfMeta) create(cfg WriterConfig) error {
	global, err := json.MarshalIndent(m.global, "  ", "  ")
	if err != nil {
		return err
	}
	if m.target, err = createTarget(m.path, cfg); err != nil {
		return err
	}
	m.buf = fmt.Appendf(nil, "{\n  \"global\": %s,\n  \"annotations\": [],\n  \"captures\": [", global)
	if err = m.addCapture(m.buf, 0); err != nil {
		m.target.discard()
	}
	return err
}

// markGaps starts a capture at the frame if any were lost just before it.
func (m *sigmfMeta) markGaps(frame int64, w *warnings) error {
	const longestCapture = 128
	switch {
	case m.lost == m.marked:
		return nil
	case m.end > maxSigMFMeta-2*longestCapture:
		if m.marked >= 0 {
			w.add("there are too many gaps to mark those from sample %d on", frame)
		}
		m.marked = unknown
		return nil
	}
	err := m.addCapture(append(m.buf[:0], ','), frame)
	if err != nil { // The disk is full: put back the ending, which had room.
		_, _ = m.target.WriteAt([]byte(sigmfTail), m.end)
		_ = m.target.Truncate(m.end + int64(len(sigmfTail)))
	}
	return err
}

// addCapture writes b, a capture and the tail in place of the old tail.
func (m *sigmfMeta) addCapture(b []byte, frame int64) error {
	b = strconv.AppendInt(append(b, "\n    {\"core:sample_start\": "...), frame, 10)
	b = strconv.AppendInt(append(b, `, "core:global_index": `...), frame+m.lost, 10)
	b = append(b, "}"+sigmfTail...)
	if _, err := m.target.WriteAt(b, m.end); err != nil {
		return err
	}
	m.end += int64(len(b) - len(sigmfTail))
	m.marked = m.lost
	return nil
}
