package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/deconv/deconv/stream"
)

// A table is found from its first lines, up to these limits. A slow pipe is
// waited on for surveyTime, or until leastRows lines with digits have arrived.
const (
	surveyLines = 1000
	surveyBytes = 1 << 18
	surveyTime  = 500 * time.Millisecond
	leastRows   = 8
)

// longestFooter, in lines, keeps a table that changes its shape from being cut short.
const longestFooter = 200

// A textReader reads the samples of a table.
type textReader struct {
	*table
	lines    *lineReader
	surveyed []line      // still to be delivered
	awaited  chan line   // the line that the survey gave up waiting for, or nil
	channels []int       // their columns
	needed   []bool      // for each channel
	roles    []int       // of the cells of a plain row; nil if rows are not plain
	fixed    []int       // columns of labels and units, which must not change
	axis     *axis       // nil if there is none
	keeper   *timekeeper // likewise
	skipped  bool        // the caller chose where the table starts
	cells    [][]byte

	when    instant   // of the row being read
	gap     int64     // before the last read
	held    []float64 // the frame after a gap, which starts the next read; or empty
	heldGap int64

	last              int64 // the line of the last sample
	footer            error // the fault in the first line after the last sample
	blank             int64 // the line of an empty row since the last sample, or 0
	blanks, notFinite oddity
}

// An oddity counts the lines that have something worth one warning.
type oddity struct{ count, first int64 }

func (o *oddity) note(line int64) {
	o.count++
	if o.count == 1 {
		o.first = line
	}
}

// survey reads the first lines after those to skip.
func (t *textReader) survey(in *input) error {
	deadline := time.After(surveyTime)
	for size, rows := 0, 0; len(t.surveyed) < surveyLines && (size < surveyBytes || len(t.surveyed) < leastRows); {
		var l line
		if t.lines.ready() || in.file != nil || rows < leastRows {
			l = t.lines.next()
		} else {
			awaited := make(chan line, 1)
			go func() { awaited <- t.lines.next() }()
			select {
			case l = <-awaited:
			case <-deadline:
				t.awaited = awaited
				return nil
			}
		}
		if l.err != nil {
			return l.err
		}
		if l.number > int64(in.SkipRows) {
			l.text = bytes.Clone(l.text)
			t.surveyed, size = append(t.surveyed, l), size+len(l.text)
			if bytes.ContainsAny(l.text, anyDigit) {
				rows++
			}
		}
	}
	return nil
}

func openText(in *input) (recording, error) {
	t, rec, err := newTextReader(in)
	if err != nil || t.axis == nil {
		return rec, err
	}
	return t.timed(in, rec)
}

// newTextReader finds the table and how to read it.
func newTextReader(in *input) (t *textReader, rec recording, err error) {
	t = &textReader{lines: newLineReader(in), skipped: in.SkipRows > 0}
	if err = t.survey(in); t.surveyed == nil && !errors.Is(err, io.EOF) { // After some lines, reading meets it again.
		return t, rec, err
	}
	if t.table, err = findTable(t.surveyed, in); err != nil {
		return t, rec, err
	}
	t.last = t.rows[0].number
	t.surveyed = slices.DeleteFunc(t.surveyed, func(l line) bool { return l.number < t.rows[0].number })
	t.channels, t.axis, err = t.sortColumns(in.TimeColumn)
	n := len(t.channels)
	switch {
	case err != nil:
		return t, rec, err
	case n > MaxChannels:
		return t, rec, fmt.Errorf("has more than %d columns; a table needs one line for each sample", MaxChannels)
	case n > max(mostColumns, len(t.rows)) && !in.Flat:
		in.warnings.add("it has more columns than rows; each of the %d columns is read as a channel", n)
	}
	rec = recording{format: stream.Format{Rate: t.rate(), Channels: n}, frames: unknown, encoding: t.describe(), readWide: t.read}
	for _, c := range t.channels {
		rec.names = append(rec.names, t.name(c))
		if c > 0 && isLabel(t.usual.cell(c-1)) {
			t.fixed = append(t.fixed, c-1)
		}
		if heading := strings.ToLower(t.names.name(c + 1)); kindOf(t.usual.cell(c+1)) == kindText && isUnit(t.usual.name(c+1)) &&
			(heading == "" || strings.HasPrefix(heading, "unit")) {
			t.fixed = append(t.fixed, c+1)
		}
	}
	t.needed, _ = neededOf(rec.names, in.Needed)
	if in.takesPairs(&rec) {
		t.needed, _ = neededOf(rec.names, nil)
	} else if in.takesFirstPair(&rec) {
		t.needed[1] = true
	}
	t.cells, t.held = make([][]byte, 0, 2*len(t.usual.cells)+fewRows), make([]float64, 0, n)
	t.roles = t.plainRoles()
	return t, rec, nil
}

// timed returns rec with the start, the gaps and the order that the axis gives it.
func (t *textReader) timed(in *input, rec recording) (_ recording, err error) {
	a := t.axis
	if !a.index && t.holdsOnlyChanges(t.channels, a) {
		const why = "there is a row only for each change of value"
		a.uneven, a.unevenStart, rec.format.Rate = why, why, 0
	}
	if t.keeper, err = in.newTimekeeper(a.clock, "line", a.index); err != nil {
		return rec, err
	}
	rec.gap = func() int64 { return t.gap }
	first, _ := t.instant(&t.rows[0], a)
	if a.backwards && !a.index {
		rec, err = in.reversed(rec)
		first = a.previous
	}
	if !a.index && a.unit != 0 {
		rec.start = a.seconds(first, a.unit)
	}
	if !a.stamps && a.unit == secondsInDay && isSerialDate(first.seconds) {
		const unixEpoch = 25569 // as a spreadsheet counts days
		rec.start = math.Round((first.seconds-unixEpoch)*secondsInDay*1e3) / 1e3
	}
	return rec, err
}

// rate returns the rate of the time axis or else of the settings, or 0.
func (t *textReader) rate() float64 {
	a := t.axis
	if a != nil && !a.index && !a.bursty {
		return a.rate
	}
	rate := ratesIn(slices.Concat(t.above, t.rows[:min(len(t.rows), 2*fewRows)])).rate(t.warnings) // Settings may stand beside the first rows.
	if a != nil && a.index {
		rate /= max(math.Round(a.step), 1)
	}
	return rate
}

// describe says how the table was understood.
func (t *textReader) describe() string {
	text := fmt.Sprintf("text from line %d", t.rows[0].number)
	if t.style.mark == ',' {
		text += ", decimal commas"
	}
	switch a := t.axis; {
	case a == nil:
	case a.index:
		text += fmt.Sprintf(", index in column %d", a.column+1)
	case a.assumed != "":
		text += fmt.Sprintf(", time in column %d, taken as %s", a.column+1, a.assumed)
	default:
		text += fmt.Sprintf(", time in column %d", a.column+1)
	}
	return text
}

// read waits for one sample, and then takes those that have arrived, up to a gap.
func (t *textReader) read(dst []float64) (n int, err error) {
	n, t.gap = copy(dst, t.held), t.heldGap
	t.held, t.heldGap = t.held[:0], 0
	for width := len(t.channels); err == nil && n < len(dst); {
		frame := dst[n:][:width]
		sampled := t.readPlain(frame)
		if !sampled {
			if n > 0 && len(t.surveyed) == 0 && (t.awaited != nil || !t.lines.ready()) {
				break
			}
			if sampled, err = t.readLine(frame); !sampled {
				continue
			}
		}
		var gap int64
		if t.keeper != nil {
			if gap, err = t.keeper.check(&t.when, t.last); err != nil {
				break
			}
		}
		if gap > 0 && n > 0 {
			t.held, t.heldGap = append(t.held, frame...), gap
			break
		}
		t.gap += gap
		n += width
	}
	if errors.Is(err, io.EOF) {
		t.finish()
	}
	return n, err
}

// readPlain reads the next row into frame, if that is plain and nothing else is pending.
func (t *textReader) readPlain(frame []float64) bool {
	if t.roles == nil || len(t.surveyed) > 0 || t.awaited != nil || t.footer != nil || t.blank != 0 {
		return false
	}
	n := t.parsePlain(frame, t.lines.unread)
	if n > 0 {
		t.lines.take(n)
		t.last = t.lines.lines
	}
	return n > 0
}

// readLine reads the next line, of any kind, and reports whether it filled frame.
func (t *textReader) readLine(frame []float64) (sampled bool, err error) {
	var l line
	switch {
	case len(t.surveyed) > 0:
		l, t.surveyed = t.surveyed[0], t.surveyed[1:]
	case t.awaited != nil:
		l, t.awaited = <-t.awaited, nil
	default:
		l = t.lines.next()
	}
	if l.err != nil {
		return false, l.err
	}
	r := splitRow(t.cells, l, t.delimiter)
	values, err := t.take(frame, &r)
	return values > 0, err
}

// take reads a row into the start of dst, unless it is empty, a comment or a footer.
func (t *textReader) take(dst []float64, r *row) (n int, err error) {
	switch {
	case r.comment:
		return 0, t.checkComment(r)
	case len(r.cells) == 0:
		// With no axis to show a gap, a row of empty cells may be a lost sample.
		if t.axis == nil && t.blank == 0 && (t.delimiter == 0 || t.delimiter != ' ' && bytes.IndexByte(r.text, t.delimiter) >= 0) {
			t.blank = r.number
		}
		return 0, nil
	case t.footer != nil && (t.isRow(*r) || r.number > t.last+longestFooter):
		return 0, fmt.Errorf("%w; correct it, remove the row, or start below it with --skip-rows", t.footer)
	case t.footer != nil:
		return 0, nil
	}
	t.footer = t.parse(dst, r)
	if t.footer != nil {
		return 0, nil
	}
	t.last = r.number
	if t.blank != 0 {
		t.blanks.note(t.blank)
		t.blank = 0
	}
	return len(t.channels), nil
}

// checkComment ends the table at the heading of another, where no axis would show
// it: a comment, apart from the samples, that sets again what one above has set.
func (t *textReader) checkComment(r *row) error {
	key := r.text[:bytes.IndexAny(r.text, ":=")+1]
	switch {
	case t.axis != nil || r.number <= t.last+1 || len(key) == 0:
	case t.skipped:
		t.warnings.add("another table starts at line %d, and is left out", r.number)
		return io.EOF
	case slices.ContainsFunc(t.above, func(above row) bool { return bytes.HasPrefix(above.text, key) }):
		return fmt.Errorf("another table starts at line %d; read the first with --skip-rows %d, or that one with --skip-rows %d",
			r.number, t.rows[0].number-1, r.number)
	}
	return nil
}

// parse reads a row's values into dst. misfit says why it is not of the table's shape.
func (t *textReader) parse(dst []float64, r *row) (misfit error) {
	var ok bool
	if t.when, ok = t.instant(r, t.axis); !ok {
		return t.badCell(r, t.axis.column, "a time or index like those above")
	}
	for i, column := range t.channels {
		x, ok := t.style.parse(t.value(r, column))
		switch {
		case !ok && (t.needed[i] || !t.isRow(*r)):
			return t.badCell(r, column, "a number like those around it")
		case !ok:
			x = math.NaN()
		case !t.needed[i]:
		case !isFinite(x):
			t.notFinite.note(r.number)
		}
		dst[i] = x
	}
	for _, c := range t.fixed {
		if !bytes.Equal(r.cell(c), t.usual.cell(c)) {
			return fmt.Errorf("line %d: the unit or label is %.20q, and elsewhere %.20q", r.number, r.cell(c), t.usual.cell(c))
		}
	}
	if width := len(t.usual.cells); len(r.cells) > width && len(t.names.cell(width)) == 0 {
		if _, isNumber := t.style.parse(r.cells[width]); isNumber {
			return fmt.Errorf("line %d has more numbers than the usual %d cells: %.40q", r.number, width, r.text)
		}
	}
	return nil
}

func (t *textReader) badCell(r *row, column int, wanted string) error {
	place := fmt.Sprintf("line %d, column %d", r.number, column+1)
	if name := t.name(column); name != "" {
		place += fmt.Sprintf(" (%.40s)", name)
	}
	switch cell := r.cell(column); {
	case !r.ended && column >= len(r.cells)-1 && t.isRow(*r):
		return fmt.Errorf("truncated: it ends within line %d", r.number)
	case len(cell) == 0:
		return fmt.Errorf("%s: the cell is empty", place)
	case kindOf(cell) == kindNumber && bytes.ContainsAny(cell, ".,") && t.kinds[column] == kindNumber && len(t.affixes) == 0:
		return fmt.Errorf("%s: %.40q does not fit --decimal %c", place, cell, t.style.mark)
	default:
		return fmt.Errorf("%s: %.40q is not %s", place, cell, wanted)
	}
}

func (t *textReader) finish() {
	if t.footer != nil {
		t.warnings.add("%v; the table ends above that line", t.footer)
	}
	if t.blanks.count > 0 {
		t.warnings.add("empty rows among the samples were passed over, the first at line %d", t.blanks.first)
	}
	if t.notFinite.count > 0 {
		t.warnings.add("cells that are NaN or infinite: %d, the first at line %d", t.notFinite.count, t.notFinite.first)
	}
	if a := t.axis; a != nil && (!a.index || a.step > 0) {
		t.keeper.report(t.warnings)
	}
}
