package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineLen = 1 << 20 // bytes
	textBlock  = 1 << 16 // bytes read at once
)

// decodeText reads UTF-8, or what a byte-order mark announces. Invalid bytes pass through.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A line is a row of a table, without its line end, or the reason that there is none.
type line struct {
	text   []byte
	number int64 // from 1
	ended  bool  // false if the input stops within it
	err    error
}

// A lineReader splits text at LF, CR LF or CR, outside quoted cells.
type lineReader struct {
	src     io.Reader
	buf     []byte
	unread  []byte // the part of buf that has arrived and not been taken
	valid   []byte // the last line that had invalid bytes, without them
	lines   int64  // ended so far
	err     error  // of src, or of the text
	afterCR bool

	// How far the search for the end of the next line has come.
	searched int
	quoted   bool
	breaks   int64 // line ends within quotes
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{src: decodeText(r), buf: make([]byte, maxLineLen+textBlock)}
}

// ready reports whether next would return without waiting.
func (l *lineReader) ready() bool { return l.err != nil || l.findEnd() }

// next returns a line that is good until the next call, or else a failure that
// every later call repeats.
func (l *lineReader) next() line {
	for !l.findEnd() {
		if l.err != nil {
			return l.last()
		}
		l.fill()
	}
	text, number := l.unread[:l.searched], l.lines+1
	l.lines += l.breaks
	l.take(len(text) + 1)
	return line{text: l.validate(text), number: number, ended: true}
}

// take moves on past a line of n bytes, the last of which ends it.
func (l *lineReader) take(n int) {
	l.afterCR = l.unread[n-1] == '\r'
	l.unread = l.unread[n:]
	l.lines++
	l.searched, l.quoted, l.breaks = 0, false, 0
}

// last returns what is left when the input has ended or failed.
func (l *lineReader) last() line {
	text := l.unread
	l.unread, l.searched = nil, 0
	switch {
	case len(text) == 0 || !errors.Is(l.err, io.EOF):
	case l.quoted && l.breaks > 0:
		l.err = fmt.Errorf("line %d: a quotation mark is never closed", l.lines+1)
	default:
		return line{text: l.validate(text), number: l.lines + 1}
	}
	return line{err: l.err}
}

// fill waits for more text.
func (l *lineReader) fill() {
	if len(l.unread) >= maxLineLen {
		l.err = fmt.Errorf("line %d is longer than %d MB; a table needs one line for each sample, and closed quotes", l.lines+1, maxLineLen>>20)
		return
	}
	held := len(l.unread)
	if cap(l.unread) != cap(l.buf) {
		copy(l.buf, l.unread)
	}
	var n int
	n, l.err = l.src.Read(l.buf[held:][:textBlock])
	l.unread = l.buf[:held+n]
}

// findEnd reports whether the end of the next line has arrived, and leaves searched at it.
func (l *lineReader) findEnd() bool {
	if l.afterCR && len(l.unread) > 0 {
		l.unread, l.afterCR = bytes.TrimPrefix(l.unread, []byte("\n")), false
	}
	for text := l.unread; l.searched < len(text); l.searched++ {
		switch i, c := l.searched, text[l.searched]; {
		case c > '"':
		case c == '"':
			// A mark within a cell, as in 5" disc, opens nothing. A doubled one
			// closes the quotation and opens it again.
			l.quoted = !l.quoted && (i == 0 || strings.IndexByte(",;\t|\"", text[i-1]) >= 0)
		case c != '\n' && c != '\r':
		case !l.quoted:
			return true
		case c == '\r' || text[i-1] != '\r':
			l.breaks++
		}
	}
	return false
}

// validate returns text with a replacement character for each byte that is not UTF-8.
func (l *lineReader) validate(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	l.valid = slices.Grow(l.valid[:0], len(text)*utf8.UTFMax)
	for _, r := range view(text) {
		l.valid = utf8.AppendRune(l.valid, r)
	}
	return l.valid
}
