package file

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var errNoTable = errors.New("holds no rows of numbers")

// A row is a line that is not blank, split into cells.
type row struct {
	line
	cells   [][]byte // up to the last that is not empty
	kinds   []cellKind
	comment bool
}

func (r row) cell(column int) []byte {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return nil
}

func (r row) kind(column int) cellKind {
	if column < len(r.kinds) {
		return r.kinds[column]
	}
	return kindEmpty
}

// values returns the number of cells that hold values, and whether the rest
// are empty.
func (r row) values() (n int, clean bool) {
	for _, kind := range r.kinds {
		if kind.isValue() {
			n++
		}
	}
	return n, !slices.Contains(r.kinds, kindText)
}

// A survey is the shape of a table, as found from its first lines.
type survey struct {
	separator byte
	above     []row // titles, metadata and the header
	data      []row
	usual     row   // a row of the most usual kind
	columns   []int // those that hold values
	names     row   // empty if there is no header
	units     row
	style     numberStyle
	warnings  *warnings
}

func surveyTable(lines []line, w *warnings) (*survey, error) {
	if slices.ContainsFunc(lines[:min(len(lines), 2)], func(l line) bool { return bytes.IndexByte(l.text, 0) >= 0 }) {
		return nil, fmt.Errorf("%w: it has zero bytes, as binary files and UTF-16 without a byte-order mark do; save it as UTF-8", errNoTable)
	}
	s, err := surveyWith(lines, findSeparator(lines), w)
	if err == nil && s.separator == ',' && s.commaIsDecimal() {
		s, err = surveyWith(lines, 0, w)
	}
	if err != nil {
		return nil, err
	}
	return s, s.findStyle()
}

func splitRows(lines []line, separator byte) (rows []row) {
	for _, l := range lines {
		text, comment := cutComment(l.text, separator)
		r := row{line: l, comment: comment, cells: trimCells(splitCells(nil, text, separator))}
		for _, cell := range r.cells {
			r.kinds = append(r.kinds, kindOf(cell))
		}
		if len(r.cells) > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// trimCells drops the empty cells at the end of a row.
func trimCells(cells [][]byte) [][]byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// findSeparator returns the separator that makes the most rows of values. A
// separator that sets values apart in most of those rows wins over the ones
// after it, which can be part of a number or a date.
func findSeparator(lines []line) byte {
	type result struct{ parted, weight int }
	candidates := []byte{'\t', ';', '|', ',', ' ', 0}
	results := make([]result, len(candidates))
	for i, separator := range candidates {
		for _, r := range splitRows(lines, separator) {
			if n, clean := r.values(); n > 0 && !r.comment {
				weight := rowWeight(1, clean)
				results[i].weight += weight
				if separator == 0 || len(splitCells(nil, r.text, separator)) > 1 {
					results[i].parted += weight
				}
			}
		}
	}
	most := slices.MaxFunc(results, func(a, b result) int { return a.weight - b.weight }).weight
	for i, r := range results {
		if 2*r.parted > most {
			return candidates[i]
		}
	}
	return 0
}

// rowWeight is a row's say in what a table looks like. Metadata has a word
// beside its value, so rows with nothing but values count for more.
func rowWeight(values int, clean bool) int {
	const cleanWeight = 8
	if clean {
		return cleanWeight * values
	}
	return values
}

func surveyWith(lines []line, separator byte, w *warnings) (*survey, error) {
	s := &survey{separator: separator, warnings: w}
	rows := splitRows(lines, separator)
	if s.usual = usualRow(rows); s.usual.cells == nil {
		for _, r := range slices.Backward(rows) {
			if !r.comment && slices.ContainsFunc(r.cells, startsLikeNumber) {
				return nil, fmt.Errorf("%w: line %d has %.40q; write numbers without units or other signs", errNoTable, r.number, r.text)
			}
		}
		return nil, errNoTable
	}
	for c, kind := range s.usual.kinds {
		if kind.isValue() {
			s.columns = append(s.columns, c)
		}
	}
	start := s.findStart(rows)
	s.above = rows[:start]
	s.data = slices.DeleteFunc(slices.Clone(rows[start:]), func(r row) bool { return r.comment })
	s.findHeader()
	return s, nil
}

// usualRow returns the last row of those whose pattern of values has most weight.
func usualRow(rows []row) (usual row) {
	weights, most := map[string]int{}, 1
	for _, r := range rows {
		if r.comment {
			continue
		}
		pattern := make([]byte, len(r.kinds))
		for c, kind := range r.kinds {
			if kind.isValue() {
				pattern[c] = byte(kind)
			}
		}
		key := string(bytes.TrimRight(pattern, "\x00"))
		if weights[key] += rowWeight(r.values()); weights[key] >= most {
			usual, most = r, weights[key]
		}
	}
	return usual
}

// findStart returns the first row of samples. That is the first of the usual
// kind, unless those just above it are samples with a bad cell, which must be
// reported and not skipped.
func (s *survey) findStart(rows []row) int {
	start := slices.IndexFunc(rows, func(r row) bool {
		return !r.comment && !slices.ContainsFunc(s.columns, func(c int) bool { return r.kind(c) != s.usual.kind(c) })
	})
	for i := start - 1; i >= 0; i-- {
		r, first := rows[i], s.columns[0]
		switch {
		case r.comment:
			continue
		case s.isHeader(r):
			// In one column, a name under a name may be a bad cell; a title has spaces.
			if len(s.usual.cells) == 1 && s.hasHeaderAt(rows, i-1) && !rows[i-1].comment && rows[i-1].number == r.number-1 &&
				!bytes.ContainsRune(rows[i-1].cell(first), ' ') && !s.isUnits(r) {
				s.warnings.add("line %d, %.40q, is taken as the header and not as a sample", r.number, r.text)
			}
			return start
		case r.kind(first) == s.usual.kind(first) && (len(r.cells) > 1 || s.hasHeaderAt(rows, i-1)),
			r.kind(first) == kindEmpty && (s.valuesIn(r) > 0 || !slices.Contains(r.kinds, kindText)),
			len(s.columns) == 1 && len(r.cells) == len(s.usual.cells) && isSpoiltNumber(r.cell(first)),
			s.valuesIn(r) == len(s.columns)-1 && len(s.columns) > 1 && s.hasHeaderAt(rows, i-1) && statedRate(rows[i:i+1], s.separator) == 0:
			start = i
		default:
			if i == start-1 && s.valuesIn(r) > 0 && len(r.cells) == len(s.usual.cells) && statedRate(rows[i:i+1], s.separator) == 0 {
				s.warnings.add("line %d, %.40q, is taken as metadata and not as a sample", r.number, r.text)
			}
			return start
		}
	}
	return start
}

func isSpoiltNumber(cell []byte) bool {
	return startsLikeNumber(cell) && !bytes.ContainsRune(cell, ' ') && kindOf(cell) == kindText
}

// valuesIn counts the table's columns in which r has a value.
func (s *survey) valuesIn(r row) (n int) {
	for _, c := range s.columns {
		if r.kind(c).isValue() {
			n++
		}
	}
	return n
}

func (s *survey) hasHeaderAt(rows []row, i int) bool { return i >= 0 && s.isHeader(rows[i]) }

// isHeader reports whether r has a label for each column. The first of several
// may go without, and channels may be numbered after an axis, as in "x-axis,1,2".
func (s *survey) isHeader(r row) bool {
	first := s.columns[0]
	labelled, numbered := true, len(s.columns) > 1 && (len(r.cell(first)) == 0 || axisNameOf(string(r.cell(first))) != notAxis)
	for i, c := range s.columns {
		cell := r.cell(c)
		labelled = labelled && (r.kind(c) == kindText || i == 0 && len(cell) == 0 && len(s.columns) > 1 || string(cell) == "-" && len(s.columns) > 1)
		numbered = numbered && (i == 0 || len(cell) > 0 && len(cell) <= 4 && leadingDigits(cell) == len(cell) ||
			r.kind(c) == kindText)
	}
	if numbered && !labelled && len(r.cell(first)) == 0 { // Only pandas's ",0,1" is not a row with an empty cell.
		numbered = string(r.cell(s.columns[1])) == "0" && (len(s.columns) == 2 || string(r.cell(s.columns[2])) == "1")
	}
	return (labelled || numbered) && (len(s.columns) > 1 || !isSpoiltNumber(r.cell(first)))
}

// findHeader looks just above the samples for a row of names and one of units.
// Comments are searched only if no other row will do.
func (s *survey) findHeader() {
	for _, comments := range []bool{false, true} {
		rows := slices.DeleteFunc(slices.Clone(s.above), func(r row) bool { return r.comment != comments })
		last := len(rows) - 1
		for i := max(last-1, 0); i <= last; i++ {
			rows[i] = s.align(rows[i])
		}
		switch {
		case last < 0:
			continue
		case s.hasHeaderAt(rows, last-1) && s.isUnits(rows[last]):
			s.names, s.units = rows[last-1], rows[last]
		case s.isHeader(rows[last]) && statedRate(rows[last:], s.separator) == 0:
			s.names = rows[last]
		case len(s.columns) > 2 && s.valuesIn(rows[last]) == 0 && len(rows[last].cells) > 1:
			s.names = rows[last] // Some columns have no name.
		default:
			continue
		}
		return
	}
}

// align lines a header up with the columns of a table that spaces or tabs divide.
func (s *survey) align(r row) row {
	if s.separator != ' ' && s.separator != '\t' {
		return r
	}
	aligned := row{line: r.line, comment: r.comment}
	for c, cell := range r.cells {
		if last := len(aligned.cells) - 1; s.separator == ' ' && last >= 0 && isUnit(string(cell)) && len(r.cells) > len(s.usual.cells) {
			aligned.cells[last] = slices.Concat(aligned.cells[last], []byte(" "), cell) // "Time (s)"
		} else {
			aligned.cells, aligned.kinds = append(aligned.cells, cell), append(aligned.kinds, r.kinds[c])
		}
	}
	switch missing := len(s.usual.cells) - len(aligned.cells); {
	case missing == 1 && bytes.HasPrefix(s.usual.text, []byte(`"`)): // R gives its row names no heading.
		aligned.cells, aligned.kinds = slices.Insert(aligned.cells, 0, nil), slices.Insert(aligned.kinds, 0, kindEmpty)
	case missing != 0 && s.separator == ' ':
		return row{line: r.line} // It is a sentence.
	}
	return aligned
}

// isUnits reports whether at least half of r's labels are units, and none is a name.
func (s *survey) isUnits(r row) bool {
	labels, units := 0, 0
	for _, c := range s.columns {
		switch cell := string(r.cell(c)); {
		case isUnit(cell):
			labels, units = labels+1, units+1
		case axisNameOf(cell) != notAxis:
			return false
		case cell != "":
			labels++
		}
	}
	return units > 0 && 2*units >= labels
}

// label returns the text of a column's cell in the header or the row of units.
func label(r row, column int) string { return strings.ReplaceAll(string(r.cell(column)), `""`, `"`) }
