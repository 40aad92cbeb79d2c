package file

import (
	"bytes"
	"fmt"
	"strings"
)

// commaIsDecimal reports whether what was taken for two columns of integers is
// one column with decimal commas.
func (t *table) commaIsDecimal(sure bool, w *warnings) bool {
	if t.columns[0] > 0 || len(t.names.cells) > 1 && len(t.usual.cells) > 1 && !sure {
		return false
	}
	wholes, numbers, spansZero := map[string]bool{}, map[string]bool{}, false
	for _, r := range t.rows {
		text := bytes.TrimSpace(bytes.TrimPrefix(r.text, []byte(t.affixes[0].label)))
		text = bytes.TrimSpace(bytes.TrimSuffix(text, []byte(t.affixes[len(t.usual.cells)-1].unit)))
		if _, ok := (numberStyle{mark: ','}).parse(text); !ok && t.isRow(r) {
			return false
		} else if whole, fraction, _ := bytes.Cut(text, []byte(",")); ok {
			sure = sure || string(whole) == "-0" || len(fraction) > 1 && fraction[0] == '0' || bytes.ContainsAny(fraction, "eE")
			spansZero = spansZero || len(fraction) == 0 || fraction[0] == '0'
			if len(fraction) > 0 {
				wholes[string(whole)], numbers[string(text)] = true, true
			}
		}
	}
	// A tenth of true fractions start with 0, so 64 miss that once in a thousand tables.
	integers := !spansZero && len(wholes) > 2 && len(numbers) >= 64
	var last row
	if len(t.above) > 0 {
		last = t.above[len(t.above)-1]
	}
	switch {
	case sure:
	case len(numbers) == 0: // The commas only end the rows.
		return false
	case !integers && len(last.cells) == 1 && !last.comment && !isBanner(last.text) && kindOf(last.text) == kindText && ratesIn([]row{last}) == nil:
		w.add("line %d, %.40q, is read with a decimal comma, since the header has one name; --delimiter , reads two columns", t.usual.number, t.usual.text)
	default:
		w.add("line %d, %.40q, is read as two columns; --decimal , reads one number", t.usual.number, t.usual.text)
		return false
	}
	return true
}

// findStyle finds the decimal mark from the cells that can be read only one way.
// 1,234 and 1.234 can be read two ways.
func (t *table) findStyle() error {
	var proofs, groups [2]int // for point and comma: cells that only it explains, and signs that the other parts thousands
	var doubtful []byte
	var at int64
	amongIntegers := false // the doubtful cell's column also has numbers with no mark
	for _, c := range t.columns {
		integers, doubts := false, false
		for _, r := range t.rows {
			cell := t.value(&r, c)
			_, point := numberStyle{'.', true}.parse(cell)
			_, comma := numberStyle{',', true}.parse(cell)
			switch last := bytes.LastIndexAny(cell, ".,"); {
			case last < 0:
				integers = integers || point && startsLikeNumber(cell)
			case point && comma:
				groups[strings.IndexByte(",.", cell[last])]++
				if !amongIntegers {
					doubtful, at, doubts = cell, r.number, true
				}
			case point:
				proofs[0], groups[0] = proofs[0]+1, groups[0]+2*bytes.Count(cell, []byte(","))
			case comma:
				proofs[1], groups[1] = proofs[1]+1, groups[1]+2*bytes.Count(cell, []byte("."))
			}
		}
		amongIntegers = amongIntegers || doubts && integers
	}
	// A lone 1,234 among decimal points is a slip, not a thousand.
	point, comma := numberStyle{'.', groups[0] > 1}, numberStyle{',', groups[1] > 1}
	t.style = point
	switch hasComma := bytes.ContainsRune(doubtful, ','); {
	case proofs[1] > proofs[0]:
		t.style = comma
	case proofs[0] > 0 || doubtful == nil || !hasComma && t.delimiter != ';':
	case amongIntegers && t.delimiter == ',':
		t.style.grouped = true // Where commas divide cells, the decimal mark is a point.
	case amongIntegers:
		return fmt.Errorf("line %d: %q could have a decimal mark or a separator of thousands; give --decimal . or --decimal ,", at, doubtful)
	case hasComma:
		t.style = comma
		if t.delimiter != ';' {
			t.warnings.add("line %d: %q is read with a decimal comma; --decimal . reads a separator of thousands", at, doubtful)
		}
	}
	return nil
}
