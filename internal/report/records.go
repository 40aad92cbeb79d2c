package report

import (
	"image/color"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// The most cells of a [RecordImage]: fewer than a panel has pixels, so that no echo is lost.
const recordColumns, recordRows = 300, 180

// A RecordImage keeps pictures of records before and after the filter, in bounded memory.
// A cell holds the greatest power of the samples that share it.
type RecordImage struct {
	length, count int64
	width         int // values in a sample
	columns, rows int64
	cells         [2][]float64 // of the inputs and the outputs, the last record first
	seen          [2]int64
}

// NewRecordImage returns an image for count records of a length.
func NewRecordImage(length, count int64, iq bool) *RecordImage {
	m := &RecordImage{length: length, count: count, width: 1, columns: min(length, recordColumns), rows: min(count, recordRows)}
	if iq {
		m.width = 2
	}
	for side := range m.cells {
		m.cells[side] = make([]float64, m.columns*m.rows)
	}
	return m
}

// Record takes the next samples of the records, which follow each other.
func (m *RecordImage) Record(input, output []float32) {
	for side, values := range [...][]float32{inputs: input, outputs: output} {
		for sample := range slices.Chunk(values, m.width) {
			record, at := min(m.seen[side]/m.length, m.count-1), m.seen[side]%m.length
			cell := &m.cells[side][(m.rows-1-record*m.rows/m.count)*m.columns+at*m.columns/m.length]
			if power := vec.Dot(sample, sample); power > *cell && !math.IsInf(power, 1) {
				*cell = power
			}
			m.seen[side]++
		}
	}
}

// sections returns the one that shows the images, or none for a nil image.
func (m *RecordImage) sections(rate float64) []section {
	if m == nil {
		return nil
	}
	return []section{{
		"Records", "Each row is a record, less its own offset. Darker is larger, of either sign.",
		[]Figure{m.figure(inputs, "Before", beforeColour, rate), m.figure(outputs, "After", afterColour, rate)},
	}}
}

func (m *RecordImage) figure(side int, title string, colour color.RGBA, rate float64) Figure {
	const darkest = 0.999 // the share of the cells that is paler, so that one spike does not blank the rest
	x, sample := timeAxis("time", rate)
	f := Figure{Title: title, x: x.over(0, float64(m.length)*sample, 0), y: axis{name: "record"}.over(0, float64(m.count), 0)}
	t := newTally(int(m.columns), int(m.rows), f.x, f.y)
	top := max(quantile(slices.Clone(m.cells[side]), darkest), math.SmallestNonzeroFloat64)
	for i, power := range m.cells[side] {
		t.counts[i] = min(power/top, 1)
	}
	f.raster = t.rasterUpTo(1, colour, 0.5)
	return f
}
