package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// An input is the bytes that a type opens.
type input struct {
	*bufio.Reader
	ReaderConfig
	path     string   // "" for a pipe
	file     *os.File // nil unless it is a regular file
	size     int64    // bytes, or unknown
	warnings *warnings
	owner    *Reader
	guessed  bool // the type is text only because the first bytes are
}

// inspect finds the input's size and settles its type.
func (in *input) inspect(src io.Reader) error {
	if f, ok := src.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return errors.New("is a folder, not a recording")
		}
		if at, err := f.Seek(0, io.SeekCurrent); err == nil && at == 0 && info.Mode().IsRegular() {
			in.file, in.size = f, info.Size()
		}
	}
	head, err := in.Peek(magicLen)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		return ErrEmpty
	case len(head) == 0:
		return err
	}
	for name, t := range fileTypes {
		if !slices.ContainsFunc(t.magic, func(m string) bool { return bytes.HasPrefix(head, []byte(m)) }) {
			continue
		}
		if fileTypes[in.Type].raw {
			in.warnings.add("it starts like a %s file, but is being read as raw %s, header and all", name, in.Type)
		} else {
			in.Type = name
		}
	}
	for magic, advice := range foreign {
		if bytes.HasPrefix(head, []byte(magic)) && !fileTypes[in.Type].raw {
			return errors.New(advice)
		}
	}
	if buffered, _ := in.Peek(in.Buffered()); in.Type == "" && startsLikeMAT4(buffered) {
		in.Type = "mat"
	}
	if in.Type == "" && in.startsLikeText() {
		in.Type, in.guessed = "csv", true
	}
	isText := in.Type == "csv" || in.Type == "tsv"
	switch {
	case in.Type == "" && slices.Contains(foreignAudio, strings.ToLower(filepath.Ext(in.path))):
		return errors.New("is a kind of sound file that is not supported; convert it to WAV with sox or ffmpeg")
	case in.Type == "":
		return ErrUnknownType
	case !isText && (in.Delimiter != 0 || in.Decimal != 0 || in.SkipRows != 0 || in.TimeColumn != ""):
		return fmt.Errorf("only text tables take a delimiter, a decimal mark, rows to skip or a time column; this is %s", in.Type)
	case in.Decimal != 0 && in.Decimal != '.' && in.Decimal != ',':
		return fmt.Errorf("the decimal mark is a point or a comma, not %q", in.Decimal)
	case in.Delimiter > unicode.MaxASCII || isDigit(in.Delimiter) || strings.IndexByte("\"\r\n.+-", in.Delimiter) >= 0:
		return fmt.Errorf("%q cannot stand between cells", in.Delimiter)
	case in.SkipRows < 0:
		return fmt.Errorf("%d rows cannot be skipped", in.SkipRows)
	case in.RawChannels < 0:
		return fmt.Errorf("%d channels are too few", in.RawChannels)
	case in.RawChannels > 0 && !fileTypes[in.Type].raw:
		return fmt.Errorf("only raw formats take a number of channels; %s states its own", in.Type)
	}
	return nil
}

// startsLikeText reports whether the first bytes have no control codes and are
// mostly UTF-8. Raw bytes from a radio are mostly not.
func (in *input) startsLikeText() bool {
	const sampleLen, mostInvalid = 256, 0.1
	head, _ := in.Peek(min(sampleLen, in.Buffered())) // A slow pipe is not waited for.
	text, _ := io.ReadAll(decodeText(bytes.NewReader(head)))
	text = []byte(string([]rune(string(text)))) // Each invalid byte becomes a replacement character.
	return !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }) &&
		float64(bytes.Count(text, []byte(string(unicode.ReplacementChar)))) <= mostInvalid*float64(len(head))+2
}

func (in *input) startsWith(mark string) bool {
	next, _ := in.Peek(len(mark))
	return string(next) == mark
}

// reportRest warns if the input holds more, which may start as its type does.
func (in *input) reportRest(magic string) {
	if next, _ := in.Peek(1); len(next) > 0 {
		in.warnings.trailing(in.startsWith(magic))
	}
}

// openCompanion opens a second file of the recording and returns its size.
func (in *input) openCompanion(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	in.owner.closers, in.owner.paths = append(in.owner.closers, f), append(in.owner.paths, path)
	return f, info.Size(), nil
}

// takesPairs reports whether the real channels of rec are to be read as I/Q.
func (in *input) takesPairs(rec *recording) bool {
	channels := rec.format.Channels
	if in.IQ || channels%2 != 0 || !rec.isIQ && !namesPairs(rec.names) && !namesPairs(swapped(rec.names)) {
		return in.IQ
	}
	_, found := neededOf(numbered(pairedNames(rec.names), channels/2), in.Needed)
	return found
}

// takesFirstPair reports whether the caller wants only the first channel of rec, and that
// is a pair named as I and Q with other columns after it.
func (in *input) takesFirstPair(rec *recording) bool {
	return len(rec.names) > 2 && namesIQ(rec.names[0], rec.names[1]) && slices.Equal(in.Needed, []string{"0"}) && !in.takesPairs(rec)
}

// keepFirstPair leaves out all the channels of a wide recording but the first two.
func (in *input) keepFirstPair(rec *recording) {
	in.warnings.add("%s and %s are taken as I and Q, and the other channels are left out: %s", rec.names[0], rec.names[1], someOf(rec.names[2:]))
	read, width, block := rec.readWide, rec.format.Channels, make([]float64, blockLen)
	rec.format.Channels, rec.names = 2, rec.names[:2]
	rec.readWide = func(dst []float64) (int, error) {
		n, err := read(block[:width*min(len(dst)/2, len(block)/width)])
		for frame := range n / width {
			copy(dst[2*frame:], block[frame*width:][:2])
		}
		return n / width * 2, err
	}
}

// putIFirst swaps the channels of a wide recording two by two, if each Q is named before its I.
func putIFirst(rec *recording) {
	if !namesPairs(swapped(rec.names)) {
		return
	}
	read := rec.readWide
	rec.names = swapped(rec.names)
	rec.readWide = func(dst []float64) (int, error) {
		n, err := read(dst)
		swapPairs(dst[:n])
		return n, err
	}
}

func swapped(names []string) []string {
	names = slices.Clone(names)
	swapPairs(names)
	return names
}

func swapPairs[T string | float64](x []T) {
	for i := 1; i < len(x); i += 2 {
		x[i-1], x[i] = x[i], x[i-1]
	}
}
