package file

import (
	"slices"
	"strings"
	"unicode"
)

// This file holds the vocabulary of headers and metadata.

// timeUnits are in seconds. Months and years have no fixed length, so a rate
// that comes from them is per month or per year.
var timeUnits = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "micros": 1e-6, "microsecond": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nsec": 1e-9, "nanosecond": 1e-9, "nanoseconds": 1e-9, "ps": 1e-12,
	"min": 60, "minute": 60, "minutes": 60, "h": 3600, "hour": 3600, "hours": 3600,
	"day": secondsInDay, "days": secondsInDay, "month": 1, "months": 1, "year": 1, "years": 1,
}

var (
	// timeNames always name a time axis.
	timeNames = []string{"time", "timestamp", "datetime", "date", "zeit", "datum", "temps", "tiempo", "tempo", "tijd", "时间", "時間"}
	// indexNames always name a count of rows.
	indexNames = []string{"index", "idx", "rownames", "rowname", "row", "sequence", "unnamed"}
	// risingNames name an axis if the column keeps rising, and a channel if not.
	risingNames = []string{"t", "x", "ts", "times", "elapsed", "epoch", "unix"}
	// countingNames name an index if the column counts.
	countingNames = []string{"n", "i", "k", "id", "no", "nr", "num", "number", "sample", "samples", "point", "frame", "step", "seq"}

	otherUnits = []string{
		"V", "mV", "uV", "µV", "kV", "A", "mA", "uA", "µA", "W", "mW", "g", "Pa", "kPa", "N", "mm", "m/s", "m/s2", "m/s^2", "m/s²",
		"mm/s", "°C", "dB", "dBm", "dBV", "Hz", "%", "-", "a.u.",
	}
	unitWords = []string{"volt", "volts", "ampere", "amp", "amps", "watt", "counts", "sequence", "unit", "units"}

	rateKeys = []string{
		"rate", "fs", "sr", "srate", "samplerate", "samplingrate", "samprate",
		"samplefrequency", "samplingfrequency", "samplefreq", "samplingfreq",
	}
	intervalKeys = []string{
		"dt", "deltat", "deltax", "increment", "xincrement", "xinc", "xincr", "tinterval", "timestep",
		"sampleinterval", "samplinginterval", "sampleperiod", "samplingperiod",
	}
	ratePrefixes = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
)

// words splits a label such as "Time (ms)" or "sampleRate" into lower-case words.
func words(label string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range strings.ReplaceAll(label, "\xb5", "µ") { // A lone Latin-1 byte must not turn µs into s.
		if unicode.IsUpper(r) && unicode.IsLower(previous) && b.Len() > 1 && r != 'S' {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '/' })
}

// isUnit reports whether a cell belongs in a row of units.
func isUnit(cell string) bool {
	if len(cell) > 2 && slices.Contains([]string{"()", "[]"}, cell[:1]+cell[len(cell)-1:]) {
		return true
	}
	return timeUnits[cell] > 0 || len(cell) > 2 && timeUnits[strings.ToLower(cell)] > 0 || cell == "\xb5s" ||
		slices.Contains(otherUnits, cell) || slices.Contains(unitWords, strings.ToLower(cell))
}

// timeUnitOf returns the seconds in the unit that a label ends with, or 0.
func timeUnitOf(label string) float64 {
	if w := words(label); len(w) > 0 {
		return timeUnits[w[len(w)-1]]
	}
	return 0
}

// rateUnitOf returns the hertz in a unit such as "khz" or "msa/s", or 0.
func rateUnitOf(word string) float64 {
	for _, unit := range []string{"hz", "sa/s", "samples/s", "s/s", "sps"} {
		if prefix, ok := strings.CutSuffix(word, unit); ok {
			return ratePrefixes[prefix]
		}
	}
	return 0
}

// rateFrom returns the rate that a value states under a label such as "fs" or
// "Sample interval (ms)", or 0 if the label is about something else.
func rateFrom(label string, x float64) (rate float64) {
	w := words(label)
	for n := 1; n <= min(len(w), 3) && rate == 0; n++ {
		key, unit := strings.Join(w[:n], ""), strings.Join(w[n:], "")
		switch isRate, isInterval := slices.Contains(rateKeys, key), slices.Contains(intervalKeys, key); {
		case isRate && unit == "":
			rate = x
		case isRate:
			rate = x * rateUnitOf(unit)
		case isInterval && unit == "":
			rate = 1 / x
		case isInterval:
			rate = 1 / (x * timeUnits[unit])
		}
	}
	if !(rate > 0 && rate <= MaxRate) {
		return 0
	}
	return roundRate(1/rate, 1e-12)
}
