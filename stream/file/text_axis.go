package file

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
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

var (
	timeNames     = strings.Fields("time timestamp datetime date zeit datum temps tiempo tempo tijd 时间 時間")
	indexNames    = strings.Fields("index idx rownames rowname row sequence unnamed")
	risingNames   = strings.Fields("t x ts times elapsed epoch unix")
	countingNames = strings.Fields("n i k id no nr num number sample samples point frame step seq record")
)

func axisNameOf(name string) axisName {
	w := words(name)
	if len(w) == 0 {
		return notAxis
	}
	first, last, unit := w[0], w[len(w)-1], timeUnitOf(name) > 0
	alone := len(w) == 1 || len(w) == 2 && (unit || slices.Contains(countingNames, last) || last == "axis" || last == "value")
	switch stem := strings.TrimRight(first, "0123456789"); {
	case slices.Contains(timeNames, first) && (alone || unit || slices.Contains(timeNames, last)):
		return timeAxis
	case slices.Contains(indexNames, first) && (alone || first == "unnamed"):
		return indexAxis
	case first == "x" && alone && !unit && name != "X_Value": // LabVIEW's name for time
		return timeIfEven
	case slices.Contains(countingNames, first) && (alone || slices.Contains(indexNames, last)):
		return indexIfCounted
	case unit, stem == "time", alone && (stem == "t" || slices.Contains(risingNames, first)), slices.Contains(timeNames, first), slices.Contains(timeNames, last):
		return timeIfRising
	}
	return notAxis
}

// timeUnitOf returns the seconds in the unit that a label ends with, or 0.
func timeUnitOf(label string) float64 {
	w := append([]string{""}, words(label)...)
	return secondsIn(w[len(w)-1])
}

// fewRows is too few for a column to rise evenly by chance.
const fewRows = 16

// An axis is a column, read as saying when each row was sampled.
type axis struct {
	*clock
	parser   stampParser
	column   int
	stamps   bool    // dates or times of day rather than numbers
	index    bool    // row numbers rather than times
	assumed  string  // the unit that it is taken to have, if it states none
	unit     float64 // in seconds; 0 if it has no known length
	rising   bool    // it never falls in the rows surveyed, or it falls evenly, as times do with the newest first
	straight bool    // but for gaps or coarse printing, it rises evenly for longer than chance allows
}

func (t *table) instant(r *row, a *axis) (instant, bool) {
	if a == nil {
		return instant{}, true
	}
	if a.stamps {
		return a.parser.parse(t.value(r, a.column))
	}
	x, ok := t.style.parse(t.value(r, a.column))
	return instant{seconds: x}, ok && x-x == 0
}

// axisAt returns the column as an axis, and whether it is one. first says that no
// channel comes before it.
func (t *table) axisAt(column int, first bool) (*axis, bool) {
	a := &axis{column: column, stamps: t.kinds[column] == kindStamp, clock: new(clock)}
	var instants []instant
	var cells [][]byte
	for _, r := range t.rows {
		if when, ok := t.instant(&r, a); ok {
			instants, cells = append(instants, when), append(cells, t.value(&r, column))
		}
	}
	if a.stamps || len(instants) == 0 {
		a.unit, a.clock = 1, newClock(instants, 1, precisionOfStamps(instants))
		return a, a.stamps
	}
	name, start := t.name(column), instants[0].seconds
	unit, printed := t.statedUnit(column), precisionOfNumbers(cells, t.style.mark)
	a.unit = cmp.Or(unit, epochUnit(name, start))
	a.clock = newClock(instants, a.unit, printed)
	if unit == 0 && a.unit == 1 {
		a.assumed = "seconds"
		if isSerialDate(start) && isLoggingInterval(a.step*secondsInDay, a.doubt) {
			a.assumed, a.unit = "a spreadsheet's days", secondsInDay
			a.clock = newClock(instants, a.unit, printed)
		}
	}
	even, long := a.evenShare == 1, len(instants) >= fewRows
	a.straight = long && a.step > 0 && (a.evenShare >= mostSteps || a.rate > 0 || isStraight(instants))
	if a.backwards {
		slices.Reverse(instants)
	}
	sorted := slices.IsSortedFunc(instants, func(x, y instant) int { return cmp.Compare(x.seconds, y.seconds) })
	a.rising = a.step > 0 && sorted && (!a.backwards || a.straight)
	counts := a.rising && math.Abs(a.step-1) < 1e-9 && start == math.Trunc(start)
	switch kind := axisNameOf(name); {
	case kind == timeAxis:
		return a, true
	case kind == indexAxis, kind == indexIfCounted && counts && first:
		a.index = true
		return a, true
	case kind == timeIfRising || unit > 0:
		return a, a.rising && (first || even && long || name == t.name(t.columns[0]))
	case kind == timeIfEven, name == "" && t.names.cells != nil:
		a.index = counts
		return a, first && a.rising && !a.backwards && (even || a.straight)
	}
	a.index = counts
	return a, name == "" && column == t.columns[0] && a.rising && (!a.backwards || start >= unixTimes) && (a.straight || long && start >= unixTimes || even && len(instants) > 2 && !t.allRamps())
}

// isStraight reports whether numbers lie close to the line from the first to the last.
func isStraight(instants []instant) bool {
	const bend = 0.005 // of the whole rise; sorted random numbers bend more
	start, n := instants[0].seconds, float64(len(instants))
	step := (instants[len(instants)-1].seconds - start) / (n - 1)
	for i, when := range instants {
		if !(math.Abs((when.seconds-start)/step-float64(i)) <= 0.5+bend*n) {
			return false
		}
	}
	return true
}

// statedUnit returns the seconds in a column's unit of time, or 0. The unit may follow
// each number, or be in the header.
func (t *table) statedUnit(column int) float64 {
	unit := t.affixes[column].unit
	if unit == "" && t.names.name(column+1) == "" {
		unit = t.usual.name(column + 1)
	}
	return cmp.Or(secondsIn(unit), timeUnitOf(t.units.name(column)), timeUnitOf(t.name(column)))
}

// isLoggingInterval reports whether so many seconds, known to a fraction, are a step that
// people set: a whole rate, or whole seconds that divide an hour, or hours that divide a day.
// A round step in seconds is almost never one of those when it is taken as days.
func isLoggingInterval(seconds, doubt float64) bool {
	const hour = 3600
	whole := func(x float64) bool { return x > 0.5 && isWhole(x, x*max(doubt, 1e-6)) }
	switch {
	case seconds < 0.99:
		return whole(1 / seconds)
	case seconds < 1.01*hour:
		return whole(seconds) && math.Mod(hour, math.Round(seconds)) == 0
	}
	return whole(seconds/hour) && seconds < secondsInDay/1.5 && math.Mod(24, math.Round(seconds/hour)) == 0
}

// holdsOnlyChanges reports whether the surveyed rows are those of a logger that writes one
// when a value changes: there are few values and many gaps, and yet no row repeats the last.
func (t *table) holdsOnlyChanges(channels []int, a *axis) bool {
	const fewValues, manyGaps = 16, 0.1
	if a.gapShare < manyGaps || len(t.rows) < 4*fewValues {
		return false
	}
	seen, last := map[string]bool{}, ""
	for _, r := range t.rows {
		var values string
		for _, c := range channels {
			values += r.name(c) + ","
		}
		seen[values] = true
		if values == last || len(seen) > fewValues {
			return false
		}
		last = values
	}
	return true
}

// allRamps reports whether every other column rises evenly, so that the first does not stand out.
func (t *table) allRamps() bool {
	return !slices.ContainsFunc(t.columns[1:], func(c int) bool {
		a, _ := t.axisAt(c, false)
		return a.evenShare < 1
	})
}

const unixTimes = 1e9 // seconds; the year 2001

// epochUnit returns the unit, in seconds, of a time that states none: days for a
// spreadsheet's date, the unit that puts a Unix time between 2001 and 2286, or
// else seconds. It is 0 for any other date, such as 20240131.
func epochUnit(name string, t float64) float64 {
	for _, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if t*unit >= unixTimes && t*unit < 10*unixTimes {
			return unit
		}
	}
	switch {
	case !slices.ContainsFunc(words(name), func(w string) bool { return w == "date" || w == "datetime" || w == "datum" }):
		return 1
	case isSerialDate(t):
		return secondsInDay
	}
	return 0
}

// isSerialDate reports whether a spreadsheet would show t as a date from 1982 to 2064.
func isSerialDate(t float64) bool { return t >= 30000 && t < 60000 }

// name returns a column's name: the header's, or else the label before its numbers.
func (t *table) name(column int) string {
	label := t.affixes[column].label
	if column > 0 && isLabel(t.usual.cell(column-1)) {
		label = t.usual.name(column - 1)
	}
	return cmp.Or(t.names.name(column), strings.Trim(label, `>:= "'`))
}

func isLabel(cell []byte) bool { return len(cell) > 1 && bytes.ContainsAny(cell[len(cell)-1:], ":=") }

// sortColumns sorts the columns into channels and axes, and returns the best axis, if
// any. timeColumn is as in [ReaderConfig].
func (t *table) sortColumns(timeColumn string) (channels []int, best *axis, err error) {
	columns, leftOut := t.numericColumns()
	none := strings.EqualFold(timeColumn, "none")
	chosen := slices.IndexFunc(columns, func(c int) bool {
		return timeColumn != "" && (strconv.Itoa(c+1) == timeColumn || strings.EqualFold(t.name(c), timeColumn))
	})
	if chosen < 0 && timeColumn != "" && !none {
		return nil, nil, fmt.Errorf("has no column %q of times; give its name, its number from 1, or none", timeColumn)
	}
	rank := func(a *axis) int {
		return slices.Index([]bool{!a.index && a.evenShare == 1, !a.index && a.rate > 0, !a.index && a.step > 0, !a.index, true}, true)
	}
	for i, c := range columns {
		a, isAxis := t.axisAt(c, channels == nil && timeColumn == "")
		switch onlyChannel := channels == nil && i == len(columns)-1 && leftOut == nil; {
		case i == chosen:
			a.index, best = false, a
		case !a.stamps && (!isAxis || onlyChannel || none || timeColumn != "" && t.name(c) == ""):
			if channels == nil && !onlyChannel && timeColumn == "" && (a.straight || a.rising && len(t.rows) >= fewRows && t.names.cells == nil) {
				t.warnings.add("column %d rises like an axis but is read as channel 0; if it is one, give --time-column %[1]d", c+1)
			}
			channels = append(channels, c)
		case timeColumn == "" && (best == nil || rank(a) < rank(best)):
			best = a
		}
	}
	*t.warnings = append(*t.warnings, leftOut...)
	if channels == nil {
		err = errors.New(strings.Join(append(warnings{"has dates or times but no column of numbers"}, leftOut...), "; "))
	}
	return channels, best, err
}

// numericColumns returns the columns of the table's shape, and the named ones that
// have numbers in only some rows.
func (t *table) numericColumns() (columns []int, leftOut warnings) {
	beside := false // past a column with no name and no values, where settings are kept
	for c := range max(len(t.usual.cells), len(t.names.cells)) {
		var counts [kindStamp + 1]int
		for _, r := range t.rows {
			counts[kindOf(r.cell(c))]++
		}
		name, empty := t.names.name(c), counts[kindEmpty] == len(t.rows)
		beside = beside || columns != nil && name == "" && empty
		key := strings.Join(words(name), "")
		named := name != "" && !beside && rateNames[key] == 0 && key != "start" && key != "comment" && !strings.Contains(name, "=")
		switch cell := t.usual.cell(c); {
		case t.kinds[c] != kindEmpty, named && counts[kindNumber] > counts[kindText]:
			columns = append(columns, c)
		case named && empty && axisNameOf(name) == notAxis:
			leftOut.add("column %d (%.40s) is left out: it has no values", c+1, name)
		case startsLikeNumber(cell), name == "" && !beside && bytes.ContainsAny(cell, anyDigit) && !bytes.Equal(cell, t.rows[0].cell(c)):
			leftOut.add("column %d is left out: line %d has %.40q, which is not a plain number or date", c+1, t.usual.number, cell)
		}
	}
	return columns, leftOut
}
