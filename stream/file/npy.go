package file

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/deconv/deconv/stream"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16 // bytes
	maxAxes      = 64      // as in NumPy
)

// An npyArray is what an NPY header says.
type npyArray struct {
	encoding      encoding
	complex       bool
	rows, columns int64
	fortran       bool    // columns lie one after another
	sizes         []int64 // of every axis
}

func openNPY(in *input) (recording, error) {
	dict, start, err := readNPYHeader(in)
	if err != nil {
		return recording{}, err
	}
	a, err := parseNPYHeader(dict, in.Flat)
	if err != nil {
		return recording{}, err
	}
	v := a.variable("", nil)
	if rowsAreChannels(a.rows, a.columns) && a.rows > 1 {
		in.warnings.add("the array is %d by %d, so its rows are taken as the channels", a.rows, a.columns)
	}
	format := stream.Format{Channels: int(min(v.channels(), 1<<30)), Complex: a.complex}
	if err := checkFormat(format); err != nil {
		return recording{}, err
	}
	if v.interleaved() {
		size := int64(unknown)
		if in.size != unknown {
			size = min(in.size-start, a.size())
		}
		rec, err := in.packed(io.LimitReader(in, a.size()), format, a.encoding, v.frames(), size)
		rec.atEnd = func() { in.reportRest(npyMagic) }
		rec.shape = in.shapeOf(v)
		return rec, err
	}

	data, err := in.rest(start)
	switch {
	case err != nil:
		return recording{}, err
	case data.Size() <= a.size()-a.size()/v.channels():
		return recording{}, errors.New("is truncated before its last channel starts")
	case data.Size() > a.size():
		next, _ := io.ReadAll(io.NewSectionReader(data, a.size(), int64(len(npyMagic))))
		in.warnings.trailing(string(next) == npyMagic)
	}
	return in.planar(a.variable("", data).planes(0), format, v.frames()), nil
}

// size returns the bytes in the array's values.
func (a npyArray) size() int64 {
	size := a.rows * a.columns * int64(a.encoding.size)
	if a.complex {
		return 2 * size
	}
	return size
}

func (a npyArray) variable(name string, data *io.SectionReader) variable {
	return variable{name: name, rows: a.rows, columns: a.columns, sizes: a.sizes, byRows: !a.fortran, paired: a.complex, parts: []part{{data, a.encoding}}}
}

// readNPYHeader returns the header's Python dictionary and the data's offset.
func readNPYHeader(r io.Reader) (dict string, start int64, err error) {
	var head []byte
	more := func(n int64) bool {
		var b []byte
		b, err = io.ReadAll(io.LimitReader(r, n))
		head = append(head, b...)
		if err == nil && int64(len(b)) < n {
			err = errors.New("the NPY header is cut short")
		}
		return err == nil
	}
	more(int64(len(npyMagic)) + 2)
	if !strings.HasPrefix(string(head), npyMagic) {
		return "", 0, errors.New("is not an NPY file: it does not start with NumPy's header")
	} else if err != nil {
		return "", 0, err
	}
	version := head[len(npyMagic)]
	lengthSize, ok := map[byte]int64{1: 2, 2: 4, 3: 4}[version]
	if !ok {
		return "", 0, fmt.Errorf("NPY version %d is not supported", version)
	}
	if !more(lengthSize) {
		return "", 0, err
	}
	dictStart, dictLen := len(head), int64(unsigned(head[len(npyMagic)+2:]))
	if dictLen > maxNPYHeader {
		return "", 0, fmt.Errorf("the NPY header claims to be %d bytes long, which no plain array needs", dictLen)
	}
	more(dictLen)
	return string(head[dictStart:]), int64(len(head)), err
}

// parseNPYHeader reads a dictionary such as
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (1000, 2), }
func parseNPYHeader(dict string, flat bool) (a npyArray, err error) {
	dict = strings.NewReplacer(" ", "", `"`, "'").Replace(dict)
	between := func(from, to string) (string, bool) {
		_, after, opened := strings.Cut(dict, from)
		value, _, closed := strings.Cut(after, to)
		return value, opened && closed
	}
	if strings.Contains(dict, "'descr':[") {
		return a, errors.New("NPY arrays with named fields are not supported; save one field, or a plain 2-D array")
	}
	descr, hasDescr := between("'descr':'", "'")
	shape, hasShape := between("'shape':(", ")")
	a.fortran = strings.Contains(dict, "'fortran_order':True")
	if !hasDescr || !hasShape || !a.fortran && !strings.Contains(dict, "'fortran_order':False") {
		return a, errors.New("the NPY header is damaged: it needs descr, fortran_order and shape")
	}

	switch name := strings.TrimLeft(descr, "<>|"); name {
	case "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8":
		a.encoding = encoding{class: name[0], size: int(name[1] - '0')}
	case "b1":
		a.encoding = u8
	case "c8":
		a.encoding, a.complex = f32, true
	case "c16":
		a.encoding, a.complex = f64, true
	default:
		return a, fmt.Errorf("the NumPy type %.20q is not supported; save the array with .astype('float32')", descr)
	}
	a.encoding.bigEndian, a.encoding.counts = descr[0] == '>', a.encoding.class != 'f'

	for field := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		size, err := strconv.ParseInt(strings.TrimSuffix(field, "L"), 10, 64)
		if err != nil {
			return a, fmt.Errorf("the NPY header claims a size of %.30q, which no recording has", field)
		}
		a.sizes = append(a.sizes, size)
	}
	var ok bool
	if a.rows, a.columns, ok = matrixShape(a.sizes, flat); !ok {
		return a, fmt.Errorf("the array has %d dimensions; save samples by channels, or give run --records", len(a.sizes))
	}
	return a, checkSize(a.rows, a.columns, a.encoding.size)
}

// matrixShape returns an array's sizes without those of 1, if two are enough.
// A flat array is a single column.
func matrixShape(sizes []int64, flat bool) (rows, columns int64, ok bool) {
	if flat {
		return flatLen(sizes), 1, len(sizes) <= maxAxes
	}
	kept := Shape{Sizes: sizes}.squeezed()
	ok = len(kept) <= 2
	kept = append(kept, 1, 1)
	return kept[0], kept[1], ok
}

func createNPY(out *output) (layout, error) {
	if out.Bits != 0 {
		return layout{}, errors.New("NPY is written as floats, not as integer PCM")
	}
	before, after := "{'descr': '<f4', 'fortran_order': False, 'shape': (", ",), }"
	if out.format.Complex {
		before = strings.Replace(before, "f4", "c8", 1)
	}
	if out.format.Channels > 1 {
		after = fmt.Sprintf(", %d), }", out.format.Channels)
	}
	var axes []byte
	for _, size := range out.Shape.Sizes {
		axes = append(strconv.AppendInt(axes, size, 10), ',')
	}
	if axes != nil {
		after = "), }"
	}
	if out.Shape.ColumnMajor {
		before = strings.Replace(before, "False", "True", 1)
	}
	header := func(b []byte, frames int64) []byte {
		headerLen := 128 + len(axes)/32*64 // room for any length, and aligned as NumPy likes
		end := len(b) + headerLen
		b = binary.LittleEndian.AppendUint16(append(b, npyMagic+"\x01\x00"...), uint16(headerLen-10))
		b = append(append(b, before...), axes...)
		if axes == nil {
			b = strconv.AppendInt(b, max(frames, 0), 10)
		}
		b = append(b, after...)
		for len(b) < end-1 {
			b = append(b, ' ')
		}
		return append(b, '\n')
	}
	return layout{encoding: f32, header: header, needsLength: true}, nil
}
