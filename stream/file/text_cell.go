package file

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// A cellKind is what a cell of a table holds.
type cellKind byte

const (
	kindEmpty cellKind = iota // or a word for a missing value
	kindText
	kindNumber
	kindStamp // a date, a time of day or both
)

func (k cellKind) isValue() bool { return k >= kindNumber }

// missingWords are what programs write in place of a value, in lower case.
var missingWords = []string{
	"", "-", "--", "?", ".", "na", "n/a", "null", "none", "missing", "error",
	"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv", "#wert!",
}

func isMissing(cell []byte) bool {
	return slices.ContainsFunc(missingWords, func(word string) bool { return strings.EqualFold(word, view(cell)) })
}

// kindOf judges a cell before the table's way of writing numbers is known.
func kindOf(cell []byte) cellKind {
	for _, mark := range []byte(".,") {
		if _, ok := (numberStyle{mark: mark, grouped: true}).parse(cell); ok {
			return kindNumber
		}
	}
	if _, ok := parseStamp(cell); ok {
		return kindStamp
	}
	if isMissing(cell) {
		return kindEmpty
	}
	return kindText
}

// view returns b as a string that is good only until b changes.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// startsLikeNumber reports whether a cell's first sign of life is a digit.
func startsLikeNumber(cell []byte) bool {
	cell = bytes.TrimLeft(cell, "+-−.(<>$€£")
	return len(cell) > 0 && isDigit(cell[0])
}

// A numberStyle is how a table writes its numbers.
type numberStyle struct {
	mark    byte // the decimal mark, '.' or ','
	grouped bool // whether the other of those may stand between thousands
}

// parse reads a number, NaN or an infinity.
func (s numberStyle) parse(cell []byte) (float64, bool) {
	var buf [400]byte // The largest float64 has 309 digits.
	plain, ok := s.plain(buf[:0], cell)
	if !ok {
		word := view(bytes.TrimLeft(cell, "+-"))
		if strings.EqualFold(word, "nan") {
			plain = append(buf[:0], word...) // C prints -nan.
		} else if plain = cell; !strings.EqualFold(word, "inf") && !strings.EqualFold(word, "infinity") {
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(view(plain), 64)
	return x, err == nil
}

// plain appends a cell to b as Go would write it, and reports whether it is
// made of what a number is made of.
func (s numberStyle) plain(b, cell []byte) (_ []byte, ok bool) {
	digits, whole := 0, true // in this group; before the decimal mark
	for i := 0; i < len(cell); i++ {
		switch c := cell[i]; {
		case isDigit(c):
			b, ok = append(b, c), true
			digits++
		case c == s.mark:
			b, whole = append(b, '.'), false
		case c == '-' || c == '+':
			b = append(b, c)
		case c|0x20 == 'e' || c|0x20 == 'd': // Fortran writes 1.5D+03.
			b, whole = append(b, 'e'), false
		case bytes.HasPrefix(cell[i:], []byte("−")):
			b, i = append(b, '-'), i+len("−")-1
		default:
			n := s.groupSeparatorLen(cell[i:])
			if n == 0 || !whole || digits < 1 || digits > 3 || bytes.TrimLeft(b, "+-")[0] == '0' || leadingDigits(cell[i+n:]) != 3 {
				return b, false
			}
			digits, i = 0, i+n-1
		}
	}
	return b, ok
}

// groupSeparatorLen returns the length of the separator of thousands that b
// starts with, or 0.
func (s numberStyle) groupSeparatorLen(b []byte) int {
	if s.grouped && (b[0] == '.' || b[0] == ',') {
		return 1
	}
	for _, separator := range [...]string{" ", "'", "’", "\u00a0", "\u202f"} {
		if strings.HasPrefix(view(b), separator) {
			return len(separator)
		}
	}
	return 0
}

func leadingDigits(b []byte) (n int) {
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

// splitCells appends the cells of a line to dst, without their quotes and the
// space around them. A separator of ' ' is any run of spaces and tabs, and one
// of 0 is none.
func splitCells(dst [][]byte, text []byte, separator byte) [][]byte {
	if separator == ' ' {
		text = bytes.TrimSpace(text)
	}
	for {
		start := 0
		for start < len(text) && (text[start] == ' ' || text[start] == '\t' && separator != '\t') {
			start++
		}
		end := start
		if end < len(text) && text[end] == '"' {
			end += quotedLen(text[end:])
		}
		for end < len(text) && (text[end] != separator || separator == 0) && (separator != ' ' || text[end] != '\t') {
			end++
		}
		cell := bytes.TrimSpace(text[start:end])
		if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = bytes.TrimSpace(cell[1 : len(cell)-1])
		}
		if dst = append(dst, cell); end == len(text) {
			return dst
		}
		text = text[end+1:]
	}
}

// quotedLen returns the length of the quotation that b starts with, or 0 if it
// is never closed.
func quotedLen(b []byte) int {
	for i := 1; i < len(b); i++ {
		if b[i] == '"' {
			if i++; i == len(b) || b[i] != '"' {
				return i
			}
		}
	}
	return 0
}

// cutComment returns a line without its comment, and whether it was nothing
// else. For such a line it returns the comment's text.
func cutComment(text []byte, separator byte) (_ []byte, whole bool) {
	trimmed := bytes.TrimLeft(text, " \t")
	switch {
	case len(trimmed) == 0:
		return text, false
	case trimmed[0] == '%' || trimmed[0] == '!' || trimmed[0] == ';' && separator == ' ' || bytes.HasPrefix(trimmed, []byte("//")),
		trimmed[0] == '#' && !startsWithMissing(trimmed):
		return bytes.TrimLeft(trimmed, "#%!/; "), true
	}
	if at := bytes.IndexByte(text, '#'); at > 0 && (text[at-1] == ' ' || text[at-1] == '\t') &&
		bytes.HasPrefix(text[at+1:], []byte(" ")) && bytes.Count(text[:at], []byte(`"`))%2 == 0 {
		return text[:at], false
	}
	return text, false
}

// startsWithMissing tells a spreadsheet's #N/A from a comment.
func startsWithMissing(text []byte) bool {
	if end := bytes.IndexAny(text, ",;\t| "); end >= 0 {
		text = text[:end]
	}
	return isMissing(text)
}
