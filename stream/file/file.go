// Package file reads and writes recordings, from files and pipes, as a
// [stream.Source] and a [stream.Sink].
//
// A recording's type is named by its usual extension, without the dot; [Types]
// lists them. The raw types have no header and are little-endian, and those
// that start with c hold I/Q pairs.
//
// Integer PCM is scaled so that full scale is 1. Memory does not grow with a
// recording's length, and once one is open little allocates: a table when its date
// changes, and a compressed variable.
package file

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deconv/deconv/internal/fault"
)

// Limits on what a header or a config may claim.
const (
	MaxChannels = 4096
	MaxRate     = 1e15 // frames a second
)

// Errors that a caller may want to add its own advice to.
var (
	// ErrUnknownType means that the type was not given and could not be told,
	// or is not one of [Types].
	ErrUnknownType = errors.New("unknown format")
	// ErrEmpty means that the input has no bytes at all.
	ErrEmpty = errors.New("is empty")
	// ErrNoRate means that the output's type needs a rate and the stream has none.
	ErrNoRate = errors.New("the sample rate is unknown")
)

var errNoSamples = errors.New("holds no samples")

// A fileType reads and writes one type of recording.
type fileType struct {
	magic    []string                        // how a file of this type may start
	open     func(*input) (recording, error) // reads the header
	create   func(*output) (layout, error)   // nil if the type is only read
	raw      bool
	encoding encoding // of a raw type
}

var fileTypes = map[string]fileType{
	"wav":   {magic: []string{"RIFF", "RIFX", "RF64", "BW64"}, open: openWAV, create: createWAV},
	"flac":  {magic: []string{flacMagic}, open: openFLAC},
	"npy":   {magic: []string{npyMagic}, open: openNPY, create: createNPY},
	"npz":   {magic: []string{zipMagic}, open: openNPZ},
	"mat":   {magic: []string{"MATLAB 5", "MATLAB 7"}, open: openMAT},
	"sigmf": {open: openSigMF, create: createSigMF},
	"csv":   tableType(','), "tsv": tableType('\t'),

	"u8": rawType(u8, false), "s8": rawType(s8, false), "s16": rawType(s16, false),
	"s24": rawType(s24, false), "s32": rawType(s32, false),
	"f32": rawType(f32, false), "f64": rawType(f64, false),
	"cu8": rawType(u8, true), "cs8": rawType(s8, true), "cs16": rawType(s16, true),
	"cs32": rawType(s32, true), "cf32": rawType(f32, true), "cf64": rawType(f64, true),
}

// aliases are the names that other programs give to the same types.
var aliases = map[string]string{
	"wave": "wav", "rf64": "wav", "bwf": "wav",
	"sigmf-data": "sigmf", "sigmf-meta": "sigmf", "txt": "csv", "text": "csv",
	"cfile": "cf32", "fc32": "cf32", "sc16": "cs16", "sc8": "cs8",
	"complex": "cf32", "complex16s": "cs8", "complex16u": "cu8", "complex32s": "cs16", // URH counts the bits of a pair.
	"lvm":   "csv",
	"s16le": "s16", "s24le": "s24", "s32le": "s32", "f32le": "f32", "f64le": "f64",
	"s16_le": "s16", "s24_3le": "s24", "s32_le": "s32", "float_le": "f32",
}

// foreign is what to say of files that are mistaken for recordings, by how they start.
var foreign = map[string]string{
	"\xd0\xcf\x11\xe0": "is an Excel workbook or the like; save the table as CSV",
	"\x1f\x8b\x08":     "is compressed; pipe it in through zcat",
	"\x89HDF":          "is HDF5, which is not supported; save the array as NPY",
	"OggS":             "is Ogg, which is not supported; convert it to WAV with sox or ffmpeg",
}

// foreignAudio are the extensions of sound files that are not read.
var foreignAudio = []string{".aac", ".aif", ".aiff", ".au", ".caf", ".m4a", ".mp3", ".mp4", ".opus", ".w64", ".wma"}

// Types returns the names of the types that can be read, in order.
func Types() []string { return slices.Sorted(maps.Keys(fileTypes)) }

// ParseType returns the entry of [Types] that a name or an extension stands
// for, in any letter case.
func ParseType(name string) (string, error) {
	key := strings.ToLower(strings.TrimPrefix(name, "."))
	if alias, ok := aliases[key]; ok {
		key = alias
	}
	if _, ok := fileTypes[key]; !ok {
		return "", fault.New("file", "%w %q", ErrUnknownType, name)
	}
	return key, nil
}

// Paths returns the files that [Create] would write for a path and a type that
// may be empty: two for SigMF, and otherwise the path itself.
func Paths(path, typ string) []string {
	if name, _ := typeOf(typ, path); name == "sigmf" {
		data, meta := sigmfPaths(path)
		return []string{data, meta}
	}
	return []string{path}
}

// typeOf returns the type given, or else the type that the path's extension
// names, or else "".
func typeOf(given, path string) (string, error) {
	if given != "" {
		return ParseType(given)
	}
	name, _ := ParseType(filepath.Ext(path))
	return name, nil
}

// fail returns err with the package's name and the path, once each, in front.
func fail(path string, err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr) && err.Error() == pathErr.Error():
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	if path == "" {
		return &fault.Error{Package: "file", Reason: err}
	}
	return fault.New("file", "%s: %w", path, err)
}

// warnings collects what deserves a mention but not a failure.
type warnings []string

func (w *warnings) add(format string, args ...any) {
	*w = append(*w, fmt.Sprintf(format, args...))
}

// trailing warns of bytes after the end of a recording.
func (w *warnings) trailing(another bool) {
	if another {
		w.add("another recording follows this one in the same file, and was not read")
	} else {
		w.add("other bytes follow the end of the recording, and were not read")
	}
}
