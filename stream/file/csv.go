package file

import (
	"bytes"
	"encoding/csv"
	"errors"
	"math"
	"strconv"
	"strings"
	"unsafe"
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
		switch i, q, _ := strings.Cut(name, "+"); {
		case !out.format.Complex:
			names = append(names, TextCell(name))
		case namesIQ(i, q): // as they were read
			names = append(names, TextCell(i), TextCell(q))
		default:
			names = append(names, TextCell(name)+".i", TextCell(name)+".q")
		}
	}
	return names
}

// maxCellLen is the most bytes that appendRows takes for a value and its time.
const maxCellLen = 52

// appendRows returns a line for each frame of src, which follow those written so far.
func appendRows[T float32 | float64](w *Writer, src []T) []byte {
	b, rate, bits := w.buf, w.format.Rate, 8*int(unsafe.Sizeof(T(0)))
	// Times are counted in frames from 0, so that those near 0 come out round.
	frame, digits := w.Start*rate, 13 // which keep steps even to 1 % over 10^10 rows
	if isWhole(frame, 1e-6) {
		frame = math.Round(frame)
	}
	if math.Abs(frame) > 1e9 { // as a Unix time is
		digits = 16
	}
	frame += float64(w.frames + w.lost)
	for frameLen := w.format.FrameLen(); len(src) > 0; src, frame = src[frameLen:], frame+1 {
		if rate > 0 {
			b = append(strconv.AppendFloat(b, frame/rate, 'g', digits, 64), w.separator)
		}
		for _, x := range src[:frameLen] {
			b = append(strconv.AppendFloat(b, float64(x), 'g', -1, bits), w.separator)
		}
		b[len(b)-1] = '\n'
	}
	return b
}
