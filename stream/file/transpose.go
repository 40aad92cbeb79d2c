package file

import "io"

// tileLen is the most values that a transposer holds in each of its buffers, unless a
// single row is longer.
const tileLen = 1 << 20

// A transposer takes a matrix row after row, and gives it column after column. It turns
// a band of rows at a time and keeps those in a [Spool], so that it reads and writes in long runs.
type transposer struct {
	spool    Spool
	columns  int64
	width    int64 // values in an element
	bandRows int64
	rows     int64 // that are in the spool

	band    []float32 // the rows that are not
	scratch []float32

	column, row int64     // the next element to fetch
	fetched     []float32 // that has not been read
	buffer      []float32
}

func newTransposer(columns int64, width int) *transposer {
	return &transposer{columns: columns, width: int64(width), bandRows: max(tileLen/(columns*int64(width)), 1)}
}

func (t *transposer) Write(src []float32) error {
	full := int(t.bandRows * t.columns * t.width)
	for len(src) > 0 {
		n := min(len(src), full-len(t.band))
		t.band, src = append(t.band, src[:n]...), src[n:]
		if len(t.band) < full {
			break
		}
		if err := t.endBand(); err != nil {
			return err
		}
	}
	return nil
}

// endBand moves the band's whole rows to the spool. Only the last band may be short.
func (t *transposer) endBand() error {
	rows := int64(len(t.band)) / (t.columns * t.width)
	t.scratch = append(t.scratch[:0], t.band[:rows*t.columns*t.width]...)
	for row := range rows {
		for column := range t.columns {
			for part := range t.width {
				t.scratch[(column*rows+row)*t.width+part] = t.band[(row*t.columns+column)*t.width+part]
			}
		}
	}
	t.rows, t.band = t.rows+rows, t.band[:0]
	return t.spool.Write(t.scratch)
}

// Read fills dst unless the matrix ends first. It may be called once the last band has been ended.
func (t *transposer) Read(dst []float32) (n int, err error) {
	for n < len(dst) {
		if len(t.fetched) == 0 {
			if err := t.fetch(); err != nil {
				return n, err
			}
		}
		copied := copy(dst[n:], t.fetched)
		t.fetched, n = t.fetched[copied:], n+copied
	}
	return n, nil
}

// fetch reads as many whole columns as fit in a tile or, if none does, one band's part of a column.
func (t *transposer) fetch() error {
	if t.column == t.columns || t.rows == 0 {
		return io.EOF
	}
	columns, end := min(tileLen/(t.rows*t.width), t.columns-t.column), t.rows
	if columns == 0 {
		columns, end = 1, min(t.row+t.bandRows, t.rows)
	}
	height := (end - t.row) * t.width // of a column in the buffer
	t.buffer = append(t.buffer[:0], make([]float32, columns*height)...)
	for first := t.row; first < end; first += t.bandRows {
		run := min(t.bandRows, t.rows-first) * t.width // of a column in this band
		part := t.scratch[:columns*run]
		if _, err := t.spool.ReadAt(part, first*t.columns*t.width+t.column*run); err != nil {
			return err
		}
		for column := range columns {
			copy(t.buffer[column*height+(first-t.row)*t.width:], part[column*run:][:run])
		}
	}
	t.fetched, t.row = t.buffer, end
	if end == t.rows {
		t.column, t.row = t.column+columns, 0
	}
	return nil
}
