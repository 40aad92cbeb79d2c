package file

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// A stampParser reads a date, a time of day, or a date and then a time, in the
// common spellings. It allocates only when the date changes.
type stampParser struct {
	date string
	days [2]float64
}

func (p *stampParser) parse(cell []byte) (t instant, ok bool) {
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
	t.cyclic = len(date) == 0
	if t.cyclic {
		return t, ok
	}
	if hasManyNumbers(date) {
		return t, false
	}
	if string(date) != p.date {
		p.date, p.days = string(date), parseDate(string(date))
	}
	t.days = p.days
	return t, !math.IsNaN(t.days[0]) || !math.IsNaN(t.days[1])
}

// hasManyNumbers reports whether text has more runs of digits than a date, as a whole row
// of numbers does. That is far quicker to see than that it fits no layout.
func hasManyNumbers(text []byte) bool {
	runs := 0
	for i, c := range text {
		if isDigit(c) && (i == 0 || !isDigit(text[i-1])) {
			runs++
		}
	}
	return runs > 3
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
	fields := 1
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
		fraction, digits, b = cutInt(b[1:])
		if digits == 0 || digits > 30 {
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
	case strings.EqualFold(suffix, "am"):
		return math.Mod(seconds, 12*hour), true
	case strings.EqualFold(suffix, "pm"):
		return math.Mod(seconds, 12*hour) + 12*hour, true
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

// dateLayouts are written with spaces between the fields, and tried in turn.
var dateLayouts = []string{
	"2006 1 2", "2006 Jan 2", "2 Jan 2006", "2 Jan 06", "Jan 2 2006", "Jan 2 06", "Jan 2006", "2006 Jan",
	"2006 January 2", "2 January 2006", "2 January 06", "January 2 2006", "January 2006", "2006 January",
}

var dateField = regexp.MustCompile(`\d+|[^-/., \d]+`)

// parseDate returns the days since 1970, read day first and month first.
func parseDate(date string) [2]float64 {
	fields := dateField.FindAllString(date, 4)
	spaced := strings.Replace(strings.Join(fields, " "), "Sept ", "Sep ", 1)
	days := func(layouts ...string) float64 {
		for _, layout := range layouts {
			if t, err := time.Parse(layout, spaced); err == nil {
				return float64(t.Unix() / secondsInDay)
			}
		}
		return math.NaN()
	}
	var plain float64
	switch {
	case len(fields) < 2 || len(fields) > 3:
		plain = math.NaN()
	case strings.ContainsFunc(date, unicode.IsLetter):
		plain = days(dateLayouts...)
	case date == strings.Join(fields, "."):
		plain = days(dateLayouts[0], "2 1 2006", "2 1 06")
	case date != strings.Join(fields, "-") && date != strings.Join(fields, "/"):
		plain = math.NaN()
	case len(fields[0]) == len("2006"):
		plain = days(dateLayouts[0], "2006 01")
	default:
		return [2]float64{days("2 1 2006", "2 1 06"), days("1 2 2006", "1 2 06")}
	}
	return [2]float64{plain, plain}
}
