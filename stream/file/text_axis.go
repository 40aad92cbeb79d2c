package file

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
)

// An axisName is what a column's name says about it.
type axisName int

const (
	notAxis        axisName = iota
	timeAxis                // it is time
	indexAxis               // it counts the rows
	timeIfRising            // it is time if it never falls
	timeIfEven              // it is time, or an index, if it rises evenly
	indexIfCounted          // it is an index if it rises by one
)

func axisNameOf(name string) axisName {
	w := words(name)
	if len(w) == 0 {
		return notAxis
	}
	unit := timeUnitOf(name) > 0
	alone := len(w) == 1 || len(w) == 2 && (unit || slices.Contains(countingNames, w[1]) || w[1] == "axis" || w[1] == "value")
	switch first, last := w[0], w[len(w)-1]; {
	case slices.Contains(timeNames, first) && (alone || unit || slices.Contains(timeNames, last)):
		return timeAxis
	case slices.Contains(indexNames, first) && (alone || first == "unnamed"):
		return indexAxis
	case first == "x" && alone && !unit:
		return timeIfEven
	case slices.Contains(countingNames, first) && (alone || slices.Contains(indexNames, last)):
		return indexIfCounted
	case strings.TrimRight(first, "0123456789") == "t" && alone, strings.TrimRight(first, "0123456789") == "time":
		return timeIfRising
	case unit || slices.Contains(risingNames, first) && alone || slices.Contains(timeNames, first) || slices.Contains(timeNames, last):
		return timeIfRising
	}
	return notAxis
}

// An axis is a column that says when each row was sampled.
type axis struct {
	*clock
	column int
	stamps bool // dates or times of day rather than numbers
	rising bool // it never falls, in the rows surveyed
	index  bool // row numbers rather than times
	bare   bool // it states no unit, and is taken to be in seconds
}

// axisAt returns the column as an axis, and whether it is one. first says that
// no channel comes before it.
func (s *survey) axisAt(column int, first bool) (axis, bool) {
	a := axis{column: column, stamps: s.usual.kind(column) == kindStamp}
	instants := s.instants(a)
	if len(instants) == 0 {
		return a, false
	}
	name := label(s.names, column)
	unit := cmp.Or(timeUnitOf(label(s.units, column)), timeUnitOf(name))
	kind := axisNameOf(name)
	if a.stamps {
		a.clock = newClock(instants, 1)
		return a, true
	}
	scale := cmp.Or(unit, epochUnit(name, instants[0].seconds))
	a.clock, a.bare = newClock(instants, scale), unit == 0 && scale == 1
	a.rising = a.step > 0 && slices.IsSortedFunc(instants, func(x, y instant) int { return cmp.Compare(x.seconds, y.seconds) })
	counts := a.rising && a.step == 1 && instants[0].seconds == math.Trunc(instants[0].seconds)
	switch {
	case kind == timeAxis:
		if unit == 0 && isSerialDate(instants[0].seconds) && epochUnit(name, instants[0].seconds) == 1 && a.step < 1 {
			s.warnings.add("column %q is read as seconds; if it holds a spreadsheet's dates, name it date", name)
		}
		return a, true
	case kind == indexAxis, kind == indexIfCounted && counts && first:
		a.index = true
		return a, true
	case kind == timeIfRising || unit > 0:
		return a, a.rising && (first || a.even && len(instants) >= fewRows)
	case !first:
		return a, false
	case kind == timeIfEven, name == "" && s.names.cells != nil:
		a.index = counts
		return a, a.rising && (a.even || s.isLongRise(a))
	case name == "":
		a.index = counts
		return a, a.rising && column == s.columns[0] && (s.isLongRise(a) || a.even && len(instants) > 2 && !s.allRamps())
	}
	return a, false
}

// fewRows is too few for a column to rise evenly by chance.
const fewRows = 16

// isLongRise reports whether a column rises in a straight line, but for gaps or
// coarse printing, for longer than chance allows.
func (s *survey) isLongRise(a axis) bool {
	const bend = 0.005 // of the whole rise; sorted random numbers bend more
	instants := s.instants(a)
	if len(instants) < fewRows || a.step == 0 {
		return false
	}
	var stray float64
	for i, t := range instants {
		stray = max(stray, math.Abs(t.since(instants[0], 0)/a.step-float64(i)))
	}
	return a.evenShare >= mostSteps || stray <= 0.5+bend*float64(len(instants))
}

// allRamps reports whether every column rises evenly, so that none stands out.
func (s *survey) allRamps() bool {
	return !slices.ContainsFunc(s.columns, func(c int) bool { return !newClock(s.instants(axis{column: c}), 1).even })
}

// instants returns the good cells of a column.
func (s *survey) instants(a axis) (instants []instant) {
	for _, r := range s.data {
		if t, ok := a.parse(r.cell(a.column), s.style); ok {
			instants = append(instants, t)
		}
	}
	return instants
}

func (a axis) parse(cell []byte, style numberStyle) (instant, bool) {
	if a.stamps {
		return parseStamp(cell)
	}
	x, ok := style.parse(cell)
	return instant{seconds: x}, ok && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// epochUnit returns the unit, in seconds, of a time that states none: days for a
// spreadsheet's date, the unit that puts a Unix time between 2001 and 2286, or
// else seconds. It is 0 for any other date, such as 20240131.
func epochUnit(name string, t float64) float64 {
	for _, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if t*unit >= 1e9 && t*unit < 1e10 {
			return unit
		}
	}
	isDate := slices.ContainsFunc(words(name), func(w string) bool { return w == "date" || w == "datetime" || w == "datum" })
	switch {
	case isDate && isSerialDate(t):
		return secondsInDay
	case isDate:
		return 0
	}
	return 1
}

// isSerialDate reports whether a spreadsheet would show t as a date from 1982 to 2064.
func isSerialDate(t float64) bool { return t >= 30000 && t < 60000 }

// roles sorts the columns into channels and axes, and returns the best axis, if any.
func (s *survey) roles() (channels []int, best *axis) {
	rank := func(a *axis) int {
		return slices.Index([]bool{!a.index && a.even, !a.index && a.step > 0, !a.index, true}, true)
	}
	columns := s.numericColumns()
	for i, c := range columns {
		a, isAxis := s.axisAt(c, len(channels) == 0)
		switch lastHope := len(channels) == 0 && i == len(columns)-1; {
		case !isAxis || lastHope && !a.stamps:
			if len(channels) == 0 && !lastHope && (s.isLongRise(a) || a.rising && len(s.data) >= fewRows && s.names.cells == nil) {
				s.warnings.add("column %d rises like an axis but is read as channel 0; if it is one, name it time or index", c+1)
			}
			channels = append(channels, c)
		case best == nil || rank(&a) < rank(best):
			best = &a
		}
	}
	return channels, best
}

// numericColumns returns the usual columns of values, and the named ones that
// have numbers in only some rows.
func (s *survey) numericColumns() (columns []int) {
	beside := false // past a column with no name and no values, where notes are kept
	for c := range max(len(s.usual.cells), len(s.names.cells)) {
		var counts [kindStamp + 1]int
		for _, r := range s.data {
			counts[r.kind(c)]++
		}
		name := label(s.names, c)
		beside = beside || len(columns) > 0 && name == "" && counts[kindEmpty] == len(s.data)
		isMetadata := beside || rateFrom(name, 1) > 0 || strings.EqualFold(name, "start") || strings.EqualFold(name, "comment")
		switch {
		case s.usual.kind(c).isValue(), name != "" && !isMetadata && counts[kindNumber] > counts[kindText]:
			columns = append(columns, c)
		case name != "" && !isMetadata && counts[kindEmpty] == len(s.data) && axisNameOf(name) == notAxis:
			s.warnings.add("column %d (%.40s) is left out: it has no values", c+1, name)
		case startsLikeNumber(s.usual.cell(c)):
			s.warnings.add("column %d is left out: line %d has %.40q, which is not a plain number or date", c+1, s.usual.number, s.usual.cell(c))
		}
	}
	return columns
}

// statedRate returns the rate that metadata states, as in "Sample Interval,4e-8"
// or "# fs = 48 kHz", or with the value under the key. It is 0 if none does.
func statedRate(rows []row, separator byte) float64 {
	for i, r := range rows {
		for c, cell := range r.cells {
			if r.kinds[c] != kindText || len(cell) > maxMetadataLen {
				continue
			}
			next := r.cells[c:min(c+3, len(r.cells))]
			if separator != ' ' && r.kind(c+2) != kindText {
				next = next[:min(2, len(next))]
			}
			texts := [][]byte{bytes.Join(next, []byte(" "))}
			if separator == ' ' && c == 0 {
				texts = append(texts, r.text)
			}
			// A key with a value under it, and no more below, is not a column's name.
			if i+2 < len(rows) && rows[i+1].kind(c) == kindNumber && rows[i+2].kind(c) == kindEmpty {
				texts = append(texts, bytes.Join([][]byte{cell, rows[i+1].cell(c)}, []byte(" ")))
			}
			for _, text := range texts {
				if rate := rateInText(text); rate > 0 {
					return rate
				}
			}
		}
	}
	return 0
}

const maxMetadataLen = 100 // bytes in a key and its value

// rateInText reads a key, a number and perhaps a unit.
func rateInText(text []byte) float64 {
	start := bytes.IndexAny(text, "0123456789")
	if start < 1 || len(text) > 2*maxMetadataLen {
		return 0
	}
	for start > 0 && bytes.IndexByte([]byte(".+-"), text[start-1]) >= 0 {
		start--
	}
	rest := bytes.TrimLeft(text[start:], "0123456789.,eE+-")
	number := bytes.TrimRight(text[start:len(text)-len(rest)], ",")
	x, ok := numberStyle{mark: '.', grouped: true}.parse(number)
	if !ok {
		x, ok = numberStyle{mark: ','}.parse(number)
	}
	if !ok {
		return 0
	}
	return rateFrom(string(text[:start])+" "+string(rest), x)
}
