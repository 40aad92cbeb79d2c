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
	for _, l := range lines {
		if hasTooManyCells(l.text) {
			return nil, fmt.Errorf("line %d has more than %d cells; a table needs one line for each sample", l.number, maxCells)
		}
	}
	s, err := surveyWith(lines, findSeparator(lines), w)
	if errors.Is(err, errNoTable) && len(lines) == surveyLines {
		err = fmt.Errorf("%w (only the first %d lines are searched)", err, surveyLines)
	}
	if err == nil && s.separator == ',' && s.commaIsDecimal() {
		s, err = surveyWith(lines, 0, w)
	}
	if err != nil {
		return nil, err
	}
	return s, s.findStyle()
}

// maxCells leaves room for an axis, labels and decimal commas around the channels.
const maxCells = 4 * MaxChannels

func hasTooManyCells(text []byte) bool {
	cells := 0
	for i, c := range text {
		if strings.IndexByte(",;|\t", c) >= 0 || c == ' ' && i > 0 && text[i-1] != ' ' {
			cells++
		}
	}
	return cells > maxCells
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
	if len(s.data) == 0 {
		return nil, errNoTable
	}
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
