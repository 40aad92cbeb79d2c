package file

import (
	"bytes"
	"fmt"
	"slices"
)

// commaIsDecimal reports whether what was taken for two columns of integers is
// one column with decimal commas.
func (s *survey) commaIsDecimal() bool {
	if len(s.names.cells) > 1 && len(s.usual.cells) > 1 {
		return false
	}
	sure := false
	for _, r := range s.data {
		text := bytes.TrimSpace(r.text)
		if _, ok := (numberStyle{mark: ','}).parse(text); !ok {
			return false
		}
		whole, fraction, _ := bytes.Cut(text, []byte(","))
		sure = sure || string(whole) == "-0" || len(fraction) > 1 && fraction[0] == '0' || bytes.ContainsAny(fraction, "eE")
	}
	if sure {
		return true
	}
	oneName := len(s.above) > 0 && len(s.above[len(s.above)-1].cells) == 1 && !s.above[len(s.above)-1].comment
	if example := s.usual; oneName {
		s.warnings.add("line %d, %.40q, is read as one number with a decimal comma, since the header has one name", example.number, example.text)
	} else {
		s.warnings.add("line %d, %.40q, is read as two columns, not as a decimal comma; a header would settle it", example.number, example.text)
	}
	return oneName
}

// findStyle finds the decimal mark from the cells that can be read only one
// way. 1,234 and 1.234 can be read two ways.
func (s *survey) findStyle() error {
	const point, comma = 0, 1
	styles := [2]numberStyle{{mark: '.', grouped: true}, {mark: ',', grouped: true}}
	var only, grouped [2]int
	var doubt struct {
		cell   []byte
		line   int64
		column int
	}
	for _, r := range s.data {
		for _, c := range s.columns {
			cell := r.cell(c)
			var ok [2]bool
			for i, style := range styles {
				_, ok[i] = style.parse(cell)
				if ok[i] && bytes.IndexByte(cell, styles[1-i].mark) >= 0 {
					grouped[i]++
				}
			}
			switch {
			case ok[point] != ok[comma] && ok[point]:
				only[point]++
				grouped[point] += bytes.Count(cell, []byte(","))
			case ok[point] != ok[comma]:
				only[comma]++
				grouped[comma] += bytes.Count(cell, []byte("."))
			case ok[point] && bytes.ContainsAny(cell, ".,") && doubt.cell == nil:
				doubt.cell, doubt.line, doubt.column = cell, r.number, c
			}
		}
	}

	choice := point
	switch hasComma := bytes.ContainsRune(doubt.cell, ','); {
	case only[comma] > only[point]:
		choice = comma
	case only[point] > 0 || doubt.cell == nil || !hasComma && s.separator != ';':
	case s.hasPlainInteger(doubt.column) && s.separator == ',':
	case s.hasPlainInteger(doubt.column):
		return fmt.Errorf("line %d: %q could have a decimal mark or a separator of thousands; save the numbers without such separators, or all with the same decimals",
			doubt.line, doubt.cell)
	case hasComma:
		if choice = comma; s.separator != ';' {
			s.warnings.add("line %d: %q is read with a decimal comma, not a separator of thousands", doubt.line, doubt.cell)
		}
	}
	// A lone cell with the other mark is more likely a slip than a thousand.
	s.style = numberStyle{mark: styles[choice].mark, grouped: grouped[choice] > 1}
	return nil
}

// hasPlainInteger reports whether a column has a number with no mark in it.
func (s *survey) hasPlainInteger(column int) bool {
	return slices.ContainsFunc(s.data, func(r row) bool {
		return r.kind(column) == kindNumber && startsLikeNumber(r.cell(column)) && !bytes.ContainsAny(r.cell(column), ".,")
	})
}
