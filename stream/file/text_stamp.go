package file

import (
	"bytes"
	"math"
	"strings"
	"time"
)

// parseStamp reads a date, a time of day, or a date and then a time, in the
// common spellings. time.Parse would need the layout, and allocates on failure.
func parseStamp(cell []byte) (t instant, ok bool) {
	date, clock := cell, []byte(nil)
	if colon := bytes.IndexByte(cell, ':'); colon >= 0 {
		start := colon
		for start > 0 && isDigit(cell[start-1]) {
			start--
		}
		date, clock = bytes.TrimRight(cell[:start], "T_, "), cell[start:]
		if t.seconds, ok = parseClock(clock); !ok {
			return t, false
		}
	}
	if t.cyclic = len(date) == 0; t.cyclic {
		return t, ok
	}
	t.days = parseDate(date)
	return t, !math.IsNaN(t.days[0]) || !math.IsNaN(t.days[1])
}

// cutInt returns the number that b starts with, its count of digits and the rest.
func cutInt(b []byte) (x float64, digits int, rest []byte) {
	digits = leadingDigits(b)
	for _, c := range b[:digits] {
		x = 10*x + float64(c-'0')
	}
	return x, digits, b[digits:]
}

// parseClock reads a time such as 9:05, 05:30.5, 1:05:30 PM or 13:05:30.25+01:00
// as seconds since midnight, in UTC if it has a zone.
func parseClock(b []byte) (seconds float64, ok bool) {
	seconds, digits, b := cutInt(b)
	first, fields := seconds, 1
	for ; digits > 0 && fields < 3 && bytes.HasPrefix(b, []byte(":")); fields++ {
		var x float64
		x, digits, b = cutInt(b[1:])
		seconds = 60*seconds + x
	}
	if digits == 0 || digits > 2 {
		return 0, false
	}
	if len(b) > 0 && (b[0] == '.' || b[0] == ',' || b[0] == ':') {
		var fraction float64
		if fraction, digits, b = cutInt(b[1:]); digits == 0 || digits > 30 {
			return 0, false
		}
		seconds += fraction / math.Pow10(digits)
	} else if fields == 2 {
		seconds *= 60 // With no fraction they are hours and minutes.
	}

	const hour = 3600
	switch suffix := view(bytes.TrimSpace(b)); {
	case suffix == "" || suffix == "Z" || suffix == "UTC" || suffix == "GMT":
		return seconds, true
	case strings.EqualFold(suffix, "am"), strings.EqualFold(suffix, "pm"):
		if first == 12 {
			seconds -= 12 * hour
		}
		if suffix[0]|0x20 == 'p' {
			seconds += 12 * hour
		}
		return seconds, true
	case suffix[0] == '+' || suffix[0] == '-':
		hours, digits, rest := cutInt(bytes.TrimSpace(b)[1:])
		minutes, _, rest := cutInt(bytes.TrimPrefix(rest, []byte(":")))
		if digits == 4 {
			hours, minutes = math.Floor(hours/100), math.Mod(hours, 100)
		}
		offset := hours*hour + minutes*60
		if suffix[0] == '-' {
			offset = -offset
		}
		return seconds - offset, len(rest) == 0 && (digits == 2 || digits == 4)
	}
	return 0, false
}

// parseDate returns the days since 1970, read day first and month first.
func parseDate(b []byte) [2]float64 {
	none := [2]float64{math.NaN(), math.NaN()}
	var numbers [3]float64
	var widths [3]int
	count, named := 0, 0.0 // named is the month, if it is a word
	for rest := b; len(rest) > 0; rest = bytes.TrimLeft(rest, "-/., ") {
		letters := len(rest) - len(bytes.TrimLeftFunc(rest, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }))
		switch {
		case isDigit(rest[0]) && count < len(numbers):
			numbers[count], widths[count], rest = cutInt(rest)
			count++
		case letters >= 3 && named == 0:
			if named, rest = monthNumber(rest[:letters]), rest[letters:]; named == 0 {
				return none
			}
		default:
			return none
		}
	}
	x, y, z := numbers[0], numbers[1], numbers[2]
	var days float64
	switch {
	case named > 0 && count == 1 && widths[0] == 4:
		days = dayNumber(x, named, 1)
	case named > 0 && count == 2 && widths[0] == 4:
		days = dayNumber(x, named, y)
	case named > 0 && count == 2:
		days = dayNumber(y, named, x)
	case named == 0 && count == 2 && widths[0] == 4 && widths[1] == 2 && b[4] == '-':
		days = dayNumber(x, y, 1)
	case named > 0 || count != 3 || b[widths[0]] == ',' || b[widths[0]] == ' ' || b[widths[0]] != b[widths[0]+1+widths[1]]:
		return none
	case widths[0] == 4:
		days = dayNumber(x, y, z)
	case widths[2] != 2 && widths[2] != 4:
		return none
	case b[widths[0]] == '.':
		days = dayNumber(z, y, x)
	default:
		return [2]float64{dayNumber(z, y, x), dayNumber(z, x, y)}
	}
	return [2]float64{days, days}
}

func monthNumber(word []byte) float64 {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(name[:len(word)], view(word)) {
			return float64(month)
		}
	}
	return 0
}

// dayNumber returns the days since 1970, or NaN if there is no such date.
func dayNumber(year, month, day float64) float64 {
	if year > 9999 || month < 1 || month > 12 || day < 1 || day > 31 {
		return math.NaN()
	}
	switch {
	case year < 69: // Two digits are read as POSIX reads them.
		year += 2000
	case year < 100:
		year += 1900
	}
	date := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if date.Day() != int(day) {
		return math.NaN()
	}
	return float64(date.Unix() / secondsInDay)
}
