package file

import (
	"bytes"
	"math"
	"slices"
	"strconv"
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
			if at == len(text) || !t.endsCell(text[at]) || t.delimiter == 0 {
				return 0
			}
			at++
		}
		at = t.skipBlanks(text, at)
		var x float64
		var n int
		if role >= 0 || role == roleTime {
			x, n = scanNumber(text[at:], t.style.mark)
		} else {
			n = t.scanOther(text[at:], role)
		}
		switch {
		case n == 0 || math.Abs(x) > math.MaxFloat32:
			return 0
		case role >= 0:
			frame[role] = x
		case role == roleTime:
			t.when.seconds = x
		}
		if at += n; t.delimiter != ' ' {
			at = t.skipBlanks(text, at)
		}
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

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// scanNumber reads the number that text starts with, such as -1.25e-3, and returns its
// length, or 0. It takes Clinger's fast path where it can: if the digits and the power
// of ten are both exact, one operation rounds right.
func scanNumber(text []byte, mark byte) (x float64, n int) {
	const mostDigits = 19 // which cannot overflow
	if len(text) == 0 {
		return 0, 0
	}
	var sign uint64 // found without a branch, as it is as random as the signal
	if text[0] == '-' {
		sign = 1
	}
	n = int(sign)
	if text[0] == '+' {
		n = 1
	}
	start := n
	mantissa, n := scanDigits(text, n, 0)
	digits, exponent := n-start, 0
	if n < len(text) && text[n] == mark {
		start = n + 1
		mantissa, n = scanDigits(text, start, mantissa)
		digits, exponent = digits+n-start, start-n
	}
	if digits == 0 {
		return 0, 0
	}
	if n+1 < len(text) && text[n]|0x20 == 'e' {
		direction := 1
		start = n + 1
		if text[start] == '-' {
			direction = -1
		}
		if !isDigit(text[start]) && (direction < 0 || text[start] == '+') {
			start++
		}
		var power uint64
		if power, n = scanDigits(text, start, 0); n == start || n > start+4 {
			return 0, 0
		}
		exponent += direction * int(power)
	}
	switch {
	case digits > mostDigits || mantissa >= 1<<53 || exponent <= -len(exactPowers) || exponent >= len(exactPowers):
		x, err := strconv.ParseFloat(view(text[:n]), 64)
		if err != nil { // as with a decimal comma
			return 0, 0
		}
		return x, n
	case exponent < 0:
		x = float64(int64(mantissa)) / exactPowers[-exponent]
	default:
		x = float64(int64(mantissa)) * exactPowers[exponent]
	}
	return math.Float64frombits(math.Float64bits(x) | sign<<63), n
}

// scanDigits appends the digits of text from at on to value, and returns where they end.
func scanDigits(text []byte, at int, value uint64) (uint64, int) {
	for ; uint(at) < uint(len(text)); at++ {
		digit := text[at] - '0'
		if digit > 9 {
			break
		}
		value = 10*value + uint64(digit)
	}
	return value, at
}
