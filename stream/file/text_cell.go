package file

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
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
	if _, ok := new(stampParser).parse(cell); ok {
		return kindStamp
	}
	if isMissing(cell) {
		return kindEmpty
	}
	return kindText
}

// view returns b as a string that is good only until b changes.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

const anyDigit = "0123456789"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// startsLikeNumber reports whether a cell's first sign of life is a digit.
func startsLikeNumber(cell []byte) bool {
	cell = bytes.TrimLeft(cell, "+-−.(<>$€£")
	return len(cell) > 0 && isDigit(cell[0])
}

// An affix is what stands round the number in a cell such as "x: 1.5 V".
type affix struct{ label, unit string }

// affixOf returns the zero affix unless the cell is such a number.
func affixOf(cell []byte) affix {
	start, end := bytes.IndexAny(cell, ":=")+1, bytes.LastIndexAny(cell, anyDigit)+1
	unit := string(bytes.TrimSpace(cell[end:]))
	if start > end || start > 0 && isDigit(cell[0]) || unit != "" && !slices.Contains(unitSymbols, unit) && secondsIn(unit) == 0 || kindOf(bytes.TrimSpace(cell[start:end])) != kindNumber {
		return affix{}
	}
	return affix{string(cell[:start]), unit}
}

// cut returns the cell without the affix, or nil if it lacks that.
func (a affix) cut(cell []byte) []byte {
	if !strings.HasPrefix(view(cell), a.label) || !strings.HasSuffix(view(cell[len(a.label):]), a.unit) {
		return nil
	}
	return bytes.TrimSpace(cell[len(a.label) : len(cell)-len(a.unit)])
}

// A numberStyle is how a table writes its numbers.
type numberStyle struct {
	mark    byte // the decimal mark, '.' or ','
	grouped bool // whether the other of those may stand between thousands
}

// parse reads a number, NaN or an infinity.
func (s numberStyle) parse(cell []byte) (float64, bool) {
	if x, n := scanNumber(cell, s.mark); n == len(cell) && n > 0 {
		return x, true
	}
	var buf [400]byte // The largest float64 has 309 digits.
	plain, ok := s.plain(buf[:0], cell)
	if !ok { // plain then holds the sign.
		switch word := view(bytes.TrimLeft(cell, "+-−")); {
		case strings.EqualFold(word, "nan"): // C prints -nan.
			return math.NaN(), true
		case word != "∞" && !strings.EqualFold(word, "inf") && !strings.EqualFold(word, "infinity"):
			return 0, false
		}
		plain = append(plain, "inf"...)
	}
	x, err := strconv.ParseFloat(view(plain), 64)
	return x, err == nil
}

// plain appends a cell to b as Go would write it, and reports whether it is
// made of what a number is made of.
func (s numberStyle) plain(b, cell []byte) (_ []byte, ok bool) {
	digits, whole := 0, true // in this group of thousands; before the decimal mark
	for i, c := range view(cell) {
		switch {
		case '0' <= c && c <= '9':
			digits, ok = digits+1, true
		case c == rune(s.mark):
			c, whole = '.', false
		case c == '-' || c == '+':
		case c == '−':
			c = '-'
		case c|0x20 == 'e' || c|0x20 == 'd': // Fortran writes 1.5D+03.
			c, whole = 'e', false
		case strings.ContainsRune(" '’\u00a0\u202f", c) || s.grouped && (c == '.' || c == ','):
			if !whole || digits < 1 || digits > 3 || bytes.TrimLeft(b, "+-")[0] == '0' || leadingDigits(cell[i+utf8.RuneLen(c):]) != 3 {
				return b, false
			}
			digits = 0
			continue
		default:
			return b, false
		}
		b = append(b, byte(c))
	}
	return b, ok
}

func leadingDigits(b []byte) (n int) {
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

// A row is a line split into cells.
type row struct {
	line
	cells   [][]byte // up to the last that is not empty
	comment bool
}

func (r *row) cell(column int) []byte {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return nil
}

// name returns the text of a cell in a header.
func (r *row) name(column int) string { return strings.ReplaceAll(string(r.cell(column)), `""`, `"`) }

// maxCells leaves room for an axis, labels and decimal commas around the channels.
const maxCells = 4 * MaxChannels

// splitRow splits a line into the memory of cells, without their quotes and the
// space around them. A delimiter of ' ' is any run of spaces and tabs, and one of
// 0 is none. A semicolon may end the row.
func splitRow(cells [][]byte, l line, delimiter byte) row {
	text, comment := cutComment(l.text, delimiter)
	text = bytes.TrimRight(text, "; \t")
	if delimiter == ' ' {
		text = bytes.TrimSpace(text)
	}
	cells = cells[:0]
	if len(text) > 0 {
		l.text = text
	}
	// A terminal may stamp the line, as "10:00:00 -> " or "[10:00:00] ".
	if bytes.IndexByte(text, ':') > 0 {
		end := max(bytes.IndexAny(text, "]>"), 0)
		if stamp := bytes.Trim(text[:end], "[ -"); leadingDigits(stamp) > 0 && bytes.IndexByte(stamp, ':') > 0 && (text[0] == '[' || text[end-1] == '-') {
			cells, text = append(cells, stamp), bytes.TrimSpace(text[end+1:])
		}
	}
	// A program may print it as a list. A lone (5) could be a negative number.
	if last := len(text) - 1; last > 0 && (text[0] == '[' || text[0] == '{' || text[0] == '(' && bytes.Contains(text, []byte(", "))) &&
		bytes.IndexAny(text, ")]}") == last {
		text = text[1:last]
	}
	for filled := 0; ; {
		for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && delimiter != '\t') {
			text = text[1:]
		}
		end := 0
		for quoted := false; end < len(text) && (quoted || (text[end] != delimiter || delimiter == 0) && (delimiter != ' ' || text[end] != '\t')); end++ {
			quoted = quoted != (text[end] == '"' && text[0] == '"')
		}
		cell := bytes.TrimSpace(text[:end])
		if len(cell) > 1 && (cell[0] == '"' || cell[0] == '\'') && cell[len(cell)-1] == cell[0] {
			cell = bytes.TrimSpace(cell[1 : len(cell)-1])
		}
		cells = append(cells, cell)
		if len(cell) > 0 {
			filled = len(cells)
		}
		if end == len(text) || len(cells) > maxCells {
			return row{l, cells[:filled], comment}
		}
		text = text[end+1:]
	}
}

// cutComment returns a line without its comment, and whether it was nothing
// else. For such a line it returns the comment's text.
func cutComment(text []byte, delimiter byte) (_ []byte, whole bool) {
	trimmed := bytes.TrimLeft(text, " \t")
	if len(trimmed) > 0 && (trimmed[0] == '%' || trimmed[0] == '!' || trimmed[0] == ';' && delimiter == ' ' ||
		trimmed[0] == '#' && !startsWithMissing(trimmed) || bytes.HasPrefix(trimmed, []byte("//"))) {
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
