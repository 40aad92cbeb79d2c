package file

import (
	"bytes"
	"slices"
)

// Nearly all rows of nearly all tables are bare numbers between delimiters. This
// file reads those in one pass over their bytes. It gives up at anything else, and
// leaves that row to the general reader, which would give the same values.

// What a cell of a plain row is for. Other roles are the index of a channel.
const (
	roleSkipped = -1 - iota
	roleTime
	roleStamp
)

// plainRoles returns the role of each cell, or nil if the table's rows are not plain.
func (t *textReader) plainRoles() []int {
	if len(t.affixes) > 0 || len(t.fixed) > 0 || t.delimiter == t.style.mark {
		return nil
	}
	roles := slices.Repeat([]int{roleSkipped}, max(len(t.usual.cells), slices.Max(t.channels)+1))
	for i, column := range t.channels {
		roles[column] = i
	}
	switch a := t.axis; {
	case a == nil:
	case a.column >= len(roles):
		return nil
	case a.stamps:
		roles[a.column] = roleStamp
	default:
		roles[a.column] = roleTime
	}
	return roles
}

// parsePlain reads the row that text starts with into frame and t.when. It returns the
// row's length with its line end, or 0 if the row is not plain or has not all arrived.
func (t *textReader) parsePlain(frame []float64, text []byte) int {
	at := 0
	for column, role := range t.roles {
		if column > 0 {
			if at < len(text) && text[at] != t.delimiter && t.delimiter != ' ' {
				at = t.skipBlanks(text, at)
			}
			if at == len(text) || !t.endsCell(text[at]) || t.delimiter == 0 {
				return 0
			}
			at++
		}
		if at < len(text) && text[at] <= ' ' {
			at = t.skipBlanks(text, at)
		}
		var n int
		switch {
		case role >= 0:
			frame[role], n = scanNumber(text[at:], t.style.mark)
		case role == roleTime:
			t.when.seconds, n = scanNumber(text[at:], t.style.mark)
		default:
			n = t.scanOther(text[at:], role)
		}
		if n == 0 {
			return 0
		}
		at += n
	}
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\r' && at+1 < len(text) && text[at+1] == '\n':
			return at + 2
		case c == '\n' || c == '\r':
			return at + 1
		case c != ' ' && (!t.endsCell(c) || t.delimiter == 0):
			return 0
		}
	}
	return 0
}

func (t *textReader) endsCell(c byte) bool {
	return c == t.delimiter || c == '\t' && t.delimiter == ' '
}

func (t *textReader) skipBlanks(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' && t.delimiter != '\t') {
		at++
	}
	return at
}

// scanOther returns the length of a cell that is no channel, or 0 if it is not a plain
// word, number or date. It reads the axis's date into t.when.
func (t *textReader) scanOther(text []byte, role int) (n int) {
	for ; n < len(text) && !t.endsCell(text[n]) && text[n] != '\n' && text[n] != '\r'; n++ {
		c := text[n]
		alphanumeric := isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !alphanumeric && c != '-' && c != '+' && c != '.' && (n == 0 || c != ':' && c != '/' && c != ' ' && c != '_' && c != ',') {
			return 0
		}
	}
	if role == roleStamp && n < len(text) { // Otherwise the row is cut short.
		var ok bool
		if t.when, ok = t.axis.parser.parse(bytes.TrimSpace(text[:n])); !ok {
			return 0
		}
	}
	return n
}
