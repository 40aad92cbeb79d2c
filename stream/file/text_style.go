package file

import (
	"bytes"
	"fmt"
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
	var points, commas markEvidence
	var doubtful []byte // a cell that can be read both ways
	var doubtfulLine int64
	amongIntegers := false // whether its column also has numbers with no mark
	for _, c := range s.columns {
		var doubt row
		integers := false
		for _, r := range s.data {
			cell := r.cell(c)
			_, asPoint := numberStyle{mark: '.', grouped: true}.parse(cell)
			_, asComma := numberStyle{mark: ',', grouped: true}.parse(cell)
			points.add(asPoint, asComma, bytes.ContainsRune(cell, ','))
			commas.add(asComma, asPoint, bytes.ContainsRune(cell, '.'))
			switch marked := bytes.ContainsAny(cell, ".,"); {
			case asPoint && asComma && marked:
				doubt = r
			case asPoint && asComma && startsLikeNumber(cell):
				integers = true
			}
		}
		if doubt.cells != nil && !amongIntegers {
			doubtful, doubtfulLine, amongIntegers = doubt.cell(c), doubt.number, integers
		}
	}

	s.style = points.style('.')
	switch hasComma := bytes.ContainsRune(doubtful, ','); {
	case commas.proofs > points.proofs:
		s.style = commas.style(',')
	case points.proofs > 0 || doubtful == nil || !hasComma && s.separator != ';':
	case amongIntegers && s.separator == ',':
		s.style.grouped = true // Where commas divide cells, the decimal mark is a point.
	case amongIntegers:
		return fmt.Errorf("line %d: %q could have a decimal mark or a separator of thousands; save the numbers without such separators, or all with the same decimals",
			doubtfulLine, doubtful)
	case hasComma:
		if s.style = commas.style(','); s.separator != ';' {
			s.warnings.add("line %d: %q is read with a decimal comma, not a separator of thousands", doubtfulLine, doubtful)
		}
	}
	return nil
}

// A markEvidence is the case for one decimal mark.
type markEvidence struct {
	proofs  int // cells that only this mark explains
	grouped int // signs that the other mark stands between thousands
}

func (e *markEvidence) add(fits, otherFits, hasOtherMark bool) {
	if fits && !otherFits {
		e.proofs++
	}
	if fits && hasOtherMark {
		e.grouped++
	}
	if fits && !otherFits && hasOtherMark {
		e.grouped++
	}
}

// style takes a lone 1,234 among decimal points for a slip, not a thousand.
func (e *markEvidence) style(mark byte) numberStyle {
	return numberStyle{mark: mark, grouped: e.grouped > 1}
}
