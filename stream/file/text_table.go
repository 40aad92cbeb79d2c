package file

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var errNoTable = errors.New("holds no rows of numbers")

// A table is the run of rows of one shape, as found in the first lines of a text.
// The lines above it are a header, and settings as key and value.
type table struct {
	shape
	delimiter    byte
	style        numberStyle
	above, rows  []row
	names, units row // empty if there are none
	warnings     *warnings
}

// A shape is where a row has its values, and of what kind they are.
type shape struct {
	usual   row   // the last row of this shape
	columns []int // those that hold values
	kinds   map[int]cellKind
	affixes map[int]affix
	weight  int // of all rows of this shape
}

// cleanWeight is the weight of a row with nothing but values. A row with words
// too weighs 1, since a setting looks like that.
const cleanWeight = 8

func shapeOf(r row) shape {
	s := shape{usual: r, kinds: map[int]cellKind{}, affixes: map[int]affix{}, weight: cleanWeight}
	for c, cell := range r.cells {
		kind := kindOf(cell)
		if kind == kindText {
			if a := affixOf(cell); a != (affix{}) {
				kind, s.affixes[c] = kindNumber, a
			}
		}
		if kind == kindText || len(s.affixes) > 0 && len(r.cells) == 1 {
			s.weight = 1
		}
		if kind >= kindNumber {
			s.columns, s.kinds[c] = append(s.columns, c), kind
		}
	}
	return s
}

// key returns a text that is the same for rows of one shape.
func (s *shape) key() string {
	var b []byte
	for _, c := range s.columns {
		b = append(strconv.AppendInt(b, int64(c), 10), byte(s.kinds[c]))
		b = append(append(append(b, s.affixes[c].label...), s.affixes[c].unit...), 0)
	}
	return string(b)
}

// value returns a cell without its column's affix, or nil if it lacks that.
func (s *shape) value(r *row, column int) []byte {
	if len(s.affixes) == 0 {
		return r.cell(column)
	}
	return s.affixes[column].cut(r.cell(column))
}

// values counts the columns in which r has a value of the shape's kind.
func (s *shape) values(r row) (n int) {
	for _, c := range s.columns {
		if kindOf(s.value(&r, c)) == s.kinds[c] {
			n++
		}
	}
	return n
}

// splitTable splits the lines, and finds the shape that holds most values.
func splitTable(lines []line, delimiter byte, w *warnings) *table {
	t, weights := &table{delimiter: delimiter, warnings: w}, map[string]int{}
	for _, l := range lines {
		r := splitRow(nil, l, delimiter)
		if len(r.cells) > 0 {
			t.rows = append(t.rows, r)
		}
		if s := shapeOf(r); !r.comment && s.columns != nil {
			key := s.key()
			_, again := weights[key]
			weights[key] += s.weight
			if len(s.affixes) > 0 && !again {
				continue // One line with a label is a setting.
			}
			s.weight = weights[key]
			if s.weight*len(s.columns) >= t.weight*len(t.columns) {
				t.shape = s
			}
		}
	}
	return t
}

// findDelimiter returns the table under the first delimiter that divides most of
// the rows. The later ones can also be part of a number or a date.
func findDelimiter(lines []line, given byte, w *warnings) *table {
	if given != 0 {
		return splitTable(lines, given, w)
	}
	var tables []*table
	most := 0
	for _, delimiter := range []byte("\t;|, \x00") {
		if delimiter != 0 && !slices.ContainsFunc(lines, func(l line) bool { return bytes.IndexByte(l.text, delimiter) >= 0 }) {
			continue
		}
		t := splitTable(lines, delimiter, w)
		tables, most = append(tables, t), max(most, t.weight)
	}
	return tables[slices.IndexFunc(tables, func(t *table) bool {
		return t.delimiter == 0 || 2*t.weight > most && bytes.IndexByte(bytes.Trim(t.usual.text, " "), t.delimiter) >= 0
	})]
}

func findTable(lines []line, in *input) (*table, error) {
	var notes warnings // dropped if the lines are split again
	t := findDelimiter(lines, in.Delimiter, &notes)
	if t.columns == nil {
		return nil, explainNoTable(t.rows)
	}
	t.findStart()
	if t.delimiter == ',' && in.Delimiter == 0 && in.Decimal != '.' && t.commaIsDecimal(in.Decimal == ',', in.warnings) {
		notes, t = nil, splitTable(lines, 0, &notes)
		t.findStart()
	}
	*in.warnings, t.warnings = append(*in.warnings, notes...), in.warnings
	if n := len(t.names.cells); t.delimiter == ',' && in.Delimiter == 0 && len(t.columns) == 2*n && n > 1 && !bytes.ContainsAny(t.usual.text, `."`) {
		return nil, fmt.Errorf("line %d has %d names for %d numbers, as if commas were decimal marks too; save it with semicolons, or give --delimiter ,",
			t.names.number, n, 2*n)
	}
	t.style = (numberStyle{in.Decimal, true})
	if in.Decimal == 0 {
		return t, t.findStyle()
	}
	return t, nil
}

func explainNoTable(rows []row) error {
	if len(rows) == 0 {
		return errNoTable
	}
	last := rows[len(rows)-1]
	return fmt.Errorf("%w: line %d has %.40q; write plain real numbers in UTF-8, or give --delimiter or --skip-rows", errNoTable, last.number, last.text)
}

// findStart divides the rows into the table's and those above it. The table starts
// at its first whole row, or at faulty ones between that and a header.
func (t *table) findStart() {
	all, first := t.rows, t.columns[0]
	rows := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return r.comment || isRuler(r.text) })
	keyFirst := func(r row) bool { return kindOf(t.value(&r, first)) == kindText && !t.isRow(r) }
	start := slices.IndexFunc(rows, func(r row) bool { return t.values(r) == len(t.columns) && !t.keyBefore(r) })
	top := start
	for ; top > 0; top-- {
		r := rows[top-1]
		if t.isHeader(r) || t.values(r) == 0 && !t.isRow(r) || ratesIn([]row{r}) != nil || keyFirst(r) && keyFirst(rows[top]) {
			break
		}
	}
	hasNames := func(i int) bool { return i >= 0 && t.isHeader(rows[i]) && !t.isUnits(rows[i]) }
	switch before := rows[max(start-1, 0)]; {
	case top == start:
	case hasNames(top-1) || hasNames(top-2) && t.isUnits(rows[top-1]):
		start = top
	case t.keyBefore(before), keyFirst(before) && len(before.cells) != len(t.usual.cells): // It is a setting.
	case len(before.cells) >= len(t.usual.cells) && (len(t.columns) == 1 || kindOf(t.value(&before, first)) == t.kinds[first]):
		start-- // It has its start and its end, so reading it reports a bad cell.
	default:
		t.warnings.add("line %d, %.40q, is left out: it is not a whole row of samples", before.number, before.text)
	}
	if above := slices.DeleteFunc(slices.Clone(rows[:top]), func(r row) bool { s := shapeOf(r); return s.columns == nil || s.weight < cleanWeight }); len(above) > 2 {
		t.warnings.add("lines %d to %d hold numbers in another layout, and are left out", above[0].number, above[len(above)-1].number)
	}
	t.rows = rows[start:]
	t.above = slices.DeleteFunc(all, func(r row) bool { return r.number >= rows[start].number })
	if start >= 2 && rows[0].name(0) == "TOA5" { // A Campbell logger's names come second, above units and processing.
		t.names = rows[1]
	} else if !t.findHeader(rows[:start]) {
		t.findHeader(slices.DeleteFunc(slices.Clone(t.above), func(r row) bool { return !r.comment }))
	}
}

// isRuler reports whether a line only underlines a header.
func isRuler(text []byte) bool {
	return bytes.Contains(text, []byte("---")) && len(bytes.Trim(text, "-+|: \t")) == 0
}

// keyBefore reports whether r has a word where the table's rows start with an empty cell.
func (t *table) keyBefore(r row) bool {
	c := t.columns[0] - 1
	return c >= 0 && len(t.usual.cell(c)) == 0 && kindOf(r.cell(c)) == kindText
}

// isRow reports whether r starts as the table's rows do, be its cells good or bad.
func (t *table) isRow(r row) bool {
	cell := t.value(&r, t.columns[0])
	switch kind := kindOf(cell); kind {
	case kindText:
		return startsLikeNumber(cell) && !bytes.ContainsRune(cell, ' ')
	case kindEmpty:
		return t.values(r) > 0 || !slices.ContainsFunc(r.cells, func(cell []byte) bool { return kindOf(cell) == kindText })
	default:
		return kind == t.kinds[t.columns[0]]
	}
}

// isHeader reports whether r has a name for each column. The first of several may
// go without, and channels may be numbered, as in "x-axis,1,2" and pandas's ",0,1".
func (t *table) isHeader(r row) bool {
	first := r.cell(t.columns[0])
	if len(t.columns) == 1 {
		return kindOf(first) == kindText && !t.isRow(r) && t.affixes[t.columns[0]].label == ""
	}
	afterAxis := axisNameOf(string(first)) != notAxis
	for i, c := range t.columns {
		cell := r.cell(c)
		numbered := afterAxis && len(cell) > 0 && len(cell) <= 4 && leadingDigits(cell) == len(cell) || len(first) == 0 && string(cell) == fmt.Sprint(i-1)
		if kindOf(cell) != kindText && string(cell) != "-" && !numbered && (i > 0 || len(cell) > 0) {
			return false
		}
	}
	return len(t.affixes) == 0 || t.values(r) == 0
}

// findHeader looks at the last of the rows for names, or for names and then units.
func (t *table) findHeader(rows []row) bool {
	var last, before row
	for _, r := range rows[max(len(rows)-2, 0):] {
		before, last = last, t.align(r)
	}
	switch single := len(t.usual.cells) == 1; {
	case t.isUnits(last) && t.isHeader(before):
		t.names, t.units = before, last
	case single && isBanner(last.text), t.isUnits(last) && t.keyBefore(last):
	case axisNameOf(last.name(t.columns[0])) != timeAxis && ratesIn([]row{{cells: last.cells[:min(len(last.cells), len(t.usual.cells)+1)]}}) != nil:
	case t.isHeader(last), len(t.columns) > 2 && t.values(last) == 0 && len(last.cells) > 1: // Some columns may have no name.
		t.names = last
		if single && t.isHeader(before) && !before.comment && before.number == last.number-1 && !bytes.ContainsAny(before.text, " =:") {
			t.warnings.add("line %d, %.40q, is taken as the header and not as a sample", last.number, last.text)
		}
	}
	return t.names.cells != nil
}

// isBanner tells what a terminal or a program says on starting from a column's name.
func isBanner(text []byte) bool {
	const longestName = 10 // words
	fields := bytes.Fields(text)
	return len(fields) > longestName || bytes.HasSuffix(text, []byte("...")) || bytes.HasSuffix(text, []byte("!")) ||
		len(fields) > 2 && (bytes.HasSuffix(text, []byte(".")) || bytes.Contains(text, []byte(": "))) ||
		len(fields) > 1 && !bytes.ContainsFunc(fields[0], unicode.IsLetter) && !startsLikeNumber(text) ||
		slices.ContainsFunc(fields, func(field []byte) bool { return kindOf(field) == kindStamp })
}

// align lines a header up with the columns of a table that spaces or tabs divide.
func (t *table) align(r row) row {
	if t.delimiter != ' ' && t.delimiter != '\t' {
		return r
	}
	var cells [][]byte
	for _, cell := range r.cells {
		if last := len(cells) - 1; t.delimiter == ' ' && last >= 0 && isUnit(string(cell)) && len(r.cells) > len(t.usual.cells) {
			cells[last] = slices.Concat(cells[last], []byte(" "), cell) // "Time (s)"
		} else {
			cells = append(cells, cell)
		}
	}
	switch missing := len(t.usual.cells) - len(cells); {
	case missing == 1 && t.usual.text[0] == '"': // R gives its row names no heading.
		cells = slices.Insert(cells, 0, nil)
	case missing != 0 && t.delimiter == ' ':
		cells = nil // It is a sentence.
	}
	r.cells = cells
	return r
}

// isUnits reports whether at least half of r's labels are units, and none is a name.
func (t *table) isUnits(r row) bool {
	units, others := 0, 0
	for _, c := range t.columns {
		switch cell := r.name(c); {
		case isUnit(cell):
			units++
		case axisNameOf(cell) != notAxis:
			return false
		case cell != "":
			others++
		}
	}
	return units > 0 && units >= others
}

var (
	unitSymbols = strings.Fields("V mV uV µV kV A mA uA µA W mW g Pa kPa N mm m/s m/s2 m/s^2 m/s² mm/s °C dB dBm dBV Hz % - a.u.")
	unitWords   = strings.Fields("volt volts ampere amp amps watt counts sequence unit units")
)

func isUnit(cell string) bool {
	bracketed, lower := len(cell) > 2 && slices.Contains([]string{"()", "[]"}, cell[:1]+cell[len(cell)-1:]), strings.ToLower(cell)
	return bracketed || secondsIn(cell) > 0 || len(cell) > 2 && secondsIn(lower) > 0 || slices.Contains(unitSymbols, cell) || slices.Contains(unitWords, lower)
}

// ratesIn returns the rates that settings state, with the value beside the key, as
// in "Sample Interval,4e-8" or "# fs = 48 kHz", or alone under it.
func ratesIn(rows []row) (rates statedRates) {
	const longestKey, mostCells = 100, 5 // bytes; as in "Sample rate = 48 kHz"
	for i, r := range rows {
		for c, key := range r.cells {
			if len(key) > longestKey || kindOf(key) != kindText {
				continue
			}
			cells := r.cells[c:min(c+mostCells, len(r.cells))]
			for n := 2; n < len(cells); n++ { // Only a unit follows the number.
				if kindOf(cells[n-1]) == kindNumber && kindOf(cells[n]) != kindText {
					cells = cells[:n]
				}
			}
			if i+2 < len(rows) && kindOf(rows[i+1].cell(c)) == kindNumber && len(rows[i+2].cell(c)) == 0 {
				rates.addText(string(key) + " " + rows[i+1].name(c))
			}
			rates.addText(string(bytes.Join(cells, []byte(" "))))
		}
	}
	return rates
}
