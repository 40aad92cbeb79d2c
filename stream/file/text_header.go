package file

import (
	"bytes"
	"slices"
	"strings"
)

// findStart returns the first row of samples. That is the first of the usual
// kind, unless those just above it are samples with a bad cell, which must be
// reported and not skipped.
func (s *survey) findStart(rows []row) int {
	start := slices.IndexFunc(rows, func(r row) bool {
		return !r.comment && !slices.ContainsFunc(s.columns, func(c int) bool { return r.kind(c) != s.usual.kind(c) })
	})
	first := s.columns[0]
	if first > 0 && s.usual.kind(0) != kindText {
		// Keyed rows that look like samples are metadata if a header follows them.
		for i := start; i+1 < len(rows) && rows[i].kind(0) == kindText; i++ {
			if s.isHeader(rows[i]) && (len(s.columns) > 1 || axisNameOf(label(rows[i], 0)) != notAxis) && s.valuesIn(rows[i+1]) > 0 {
				start = i + 1
			}
		}
	}
	for i := start - 1; i >= 0; i-- {
		r := rows[i]
		switch {
		case r.comment:
			continue
		case s.isHeader(r):
			// In one column, a name under a name may be a bad cell; a title or a setting is no name.
			if len(s.usual.cells) == 1 && s.hasHeaderAt(rows, i-1) && !rows[i-1].comment && rows[i-1].number == r.number-1 &&
				!bytes.ContainsAny(rows[i-1].cell(first), " =:") && !s.isUnits(r) {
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
