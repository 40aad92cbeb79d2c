package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineLen = 1 << 20 // bytes

// decodeText heeds and removes a byte-order mark.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A line is a row of a table, without its line end.
type line struct {
	text   []byte
	number int64 // from 1
	ended  bool  // false if the input stops within it
}

// A lineReader splits text at LF, CR LF or CR, outside quoted cells. Unlike
// bufio.Scanner it can say whether the next line needs a wait.
type lineReader struct {
	r       io.Reader
	buf     []byte
	rest    []byte // the unread part of buf
	number  int64
	afterCR bool
	err     error

	// How far the search for the end of the next line has got.
	scanned int
	quoted  bool
	breaks  int64 // line ends within quotes
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{r: decodeText(r), buf: make([]byte, maxLineLen)}
}

var errWouldWait = errors.New("no line has arrived")

// next returns a line that is good until the next call. Unless wait is set, it
// returns errWouldWait rather than read more input.
func (l *lineReader) next(wait bool) (line, error) {
	for {
		if l.afterCR && len(l.rest) > 0 {
			l.rest, l.afterCR = bytes.TrimPrefix(l.rest, []byte("\n")), false
		}
		switch ended := l.scan(); {
		case ended:
			l.afterCR = l.rest[l.scanned] == '\r'
			return l.take(1), nil
		case l.quoted && (errors.Is(l.err, io.EOF) && l.breaks > 0 || len(l.rest) == len(l.buf)):
			return line{}, fmt.Errorf("line %d: a quotation mark is never closed", l.number+1)
		case errors.Is(l.err, io.EOF) && len(l.rest) > 0:
			return l.take(0), nil
		case l.err != nil:
			return line{}, l.err
		case len(l.rest) == len(l.buf):
			return line{}, fmt.Errorf("line %d is longer than %d MB; a table needs one line for each sample", l.number+1, maxLineLen>>20)
		case !wait:
			return line{}, errWouldWait
		}
		if cap(l.rest) != cap(l.buf) {
			l.rest = l.buf[:copy(l.buf, l.rest)]
		}
		var n int
		n, l.err = l.r.Read(l.buf[len(l.rest):])
		l.rest = l.buf[:len(l.rest)+n]
	}
}

// scan moves l.scanned on to the end of the line and reports whether it is there.
func (l *lineReader) scan() bool {
	for i := l.scanned; i < len(l.rest); i++ {
		switch c := l.rest[i]; {
		case c > '"':
		case c == '"':
			// A mark within a cell, as in 5" disc, opens nothing. A doubled one
			// closes the quotation and opens it again.
			l.quoted = !l.quoted && (i == 0 || strings.IndexByte(",;\t|\"", l.rest[i-1]) >= 0)
		case c != '\n' && c != '\r':
		case !l.quoted:
			l.scanned = i
			return true
		case c == '\r' || l.rest[i-1] != '\r':
			l.breaks++
		}
	}
	l.scanned = len(l.rest)
	return false
}

// take returns the scanned line and moves past it and a line end of endLen bytes.
func (l *lineReader) take(endLen int) line {
	taken := line{text: l.rest[:l.scanned], number: l.number + 1, ended: endLen > 0}
	l.rest, l.number = l.rest[l.scanned+endLen:], taken.number+l.breaks
	l.scanned, l.quoted, l.breaks = 0, false, 0
	return taken
}
