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
	index  bool // row numbers rather than times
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
	a.clock = newClock(instants, cmp.Or(unit, epochUnit(instants[0].seconds)))
	rising := a.step > 0 && slices.IsSortedFunc(instants, func(x, y instant) int { return cmp.Compare(x.seconds, y.seconds) })
	counts := rising && a.step == 1 && instants[0].seconds == math.Trunc(instants[0].seconds)
	switch {
	case kind == timeAxis:
		return a, true
	case kind == indexAxis, kind == indexIfCounted && counts && first:
		a.index = true
		return a, true
	case !first && kind != timeIfRising:
		return a, false
	case kind == timeIfRising || unit > 0:
		return a, rising && (first || a.even && len(instants) >= fewRows)
	case kind == timeIfEven, name == "" && s.names.cells != nil:
		a.index = counts
		return a, rising && (a.even || s.isLongRise(a))
	case name == "":
		a.index = counts
		return a, rising && column == s.columns[0] && (s.isLongRise(a) || a.even && len(instants) > 2 && !s.allRamps())
	}
	return a, false
}

// fewRows is too few for a column to rise evenly by chance.
const fewRows = 16

// isLongRise reports whether a rising column is even, but for gaps, for longer
// than chance allows.
func (s *survey) isLongRise(a axis) bool {
	return a.evenShare >= mostSteps && len(s.data) >= fewRows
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

// epochUnit returns the unit, in seconds, that puts a time since 1970 between
// 2001 and 2286. For any other number it is 1.
func epochUnit(t float64) float64 {
	for _, unit := range []float64{1e-3, 1e-6, 1e-9} {
		if t*unit >= 1e9 && t*unit < 1e10 {
			return unit
		}
	}
	return 1
}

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
			if len(channels) == 0 && !lastHope && a.clock != nil && a.even && s.isLongRise(a) {
				s.warnings.add("column %q rises evenly but is read as channel 0; name it time or index if it is an axis", label(s.names, c))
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
	for c := range max(len(s.usual.cells), len(s.names.cells)) {
		var counts [kindStamp + 1]int
		for _, r := range s.data {
			counts[r.kind(c)]++
		}
		name := label(s.names, c)
		isMetadata := rateFrom(name, 1) > 0 || strings.EqualFold(name, "start")
		switch {
		case s.usual.kind(c).isValue(), name != "" && !isMetadata && counts[kindNumber] > counts[kindText]:
			columns = append(columns, c)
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
