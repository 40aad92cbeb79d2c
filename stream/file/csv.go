package file

import (
	"bytes"
	"encoding/csv"
	"errors"
	"strconv"
	"strings"
)

// TextCell returns text as a CSV cell that a spreadsheet shows and does not
// run: an apostrophe goes before anything that starts like a formula. Quoting
// is left to [encoding/csv].
func TextCell(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		text = "'" + text
	}
	// A spreadsheet set for other separators would start a new cell at these.
	return strings.NewReplacer(";=", ";'=", ";+", ";'+", ";-", ";'-", ";@", ";'@", "\t", " ", "\r", " ", "\n", " ").Replace(text)
}

// tableType returns the type of a text table written with the separator.
func tableType(separator byte) fileType {
	return fileType{open: openText, create: func(out *output) (layout, error) {
		if out.Bits != 0 {
			return layout{}, errors.New("a table is written as decimal numbers, not as integer PCM")
		}
		var header bytes.Buffer
		w := csv.NewWriter(&header)
		w.Comma = rune(separator)
		if err := w.WriteAll([][]string{out.columnNames()}); err != nil {
			return layout{}, err
		}
		return layout{title: header.Bytes(), separator: separator}, nil
	}}
}

// columnNames returns a header that no reader can take for a row of numbers.
func (out *output) columnNames() (names []string) {
	if out.format.Rate > 0 {
		names = append(names, "time")
	}
	for c := range out.format.Channels {
		name := strconv.Itoa(c)
		if out.Names != nil && out.Names[c] != "" {
			name = out.Names[c]
		}
		if kindOf([]byte(name)) != kindText {
			name = "ch" + name
		}
		if name = TextCell(name); out.format.Complex {
			names = append(names, name+".i", name+".q")
		} else {
			names = append(names, name)
		}
	}
	return names
}

// maxCellLen is the most bytes that appendRows takes for a value and its time.
const maxCellLen = 40

// appendRows appends a line for each frame of src, the first of which is frame.
func (w *Writer) appendRows(b []byte, src []float32, frame int64) []byte {
	const timeDigits = 13 // keeps steps even to 1 % over 10^10 rows
	for frameLen := w.format.FrameLen(); len(src) > 0; src, frame = src[frameLen:], frame+1 {
		if w.format.Rate > 0 {
			b = append(strconv.AppendFloat(b, float64(frame)/w.format.Rate, 'g', timeDigits, 64), w.separator)
		}
		for _, x := range src[:frameLen] {
			b = append(strconv.AppendFloat(b, float64(x), 'g', -1, 32), w.separator)
		}
		b[len(b)-1] = '\n'
	}
	return b
}
