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
)

// An npyArray is what an NPY header says.
type npyArray struct {
	encoding      encoding
	complex       bool
	rows, columns int64
	fortran       bool // columns lie one after another
}

func openNPY(in *input) (recording, error) {
	dict, start, err := readNPYHeader(in)
	if err != nil {
		return recording{}, err
	}
	a, err := parseNPYHeader(dict)
	if err != nil {
		return recording{}, err
	}
	frames, channels, planar := a.rows, a.columns, a.fortran
	if rowsAreChannels(a.rows, a.columns) {
		frames, channels, planar = a.columns, a.rows, !a.fortran
		if channels > 1 {
			in.warnings.add("the array is %d by %d, so its rows are taken as the channels", a.rows, a.columns)
		}
	}
	format := stream.Format{Channels: int(min(channels, 1<<30)), Complex: a.complex}
	if err := checkFormat(format); err != nil {
		return recording{}, err
	}
	width := format.FrameLen() / format.Channels
	if !planar || channels == 1 {
		size := int64(unknown)
		if in.size != unknown {
			size = in.size - start
		}
		return in.packed(in, format, a.encoding, frames, size)
	}

	data, err := in.rest(start)
	if err != nil {
		return recording{}, err
	}
	planeSize := frames * int64(width*a.encoding.size)
	if data.Size() <= (channels-1)*planeSize {
		return recording{}, errors.New("is truncated before its last channel starts")
	}
	planes := make([]plane, channels)
	for c := range planes {
		planes[c] = plane{io.NewSectionReader(data, int64(c)*planeSize, planeSize), a.encoding, []int{c * width, c*width + 1}[:width]}
	}
	return in.planar(planes, format, frames), nil
}

// readNPYHeader returns the header's Python dictionary and the data's offset.
func readNPYHeader(in *input) (dict string, start int64, err error) {
	errShort := errors.New("the NPY header is cut short")
	head, _ := in.Peek(len(npyMagic) + 2 + 4)
	switch {
	case !strings.HasPrefix(string(head), npyMagic):
		return "", 0, errors.New("is not an NPY file: it does not start with NumPy's header")
	case len(head) < len(npyMagic)+2+4:
		return "", 0, errShort
	}
	dictStart, dictLen := int64(12), int64(binary.LittleEndian.Uint32(head[8:]))
	switch version := head[len(npyMagic)]; version {
	case 1:
		dictStart, dictLen = 10, dictLen&0xFFFF
	case 2, 3:
	default:
		return "", 0, fmt.Errorf("NPY version %d is not supported", version)
	}
	if dictLen > maxNPYHeader {
		return "", 0, fmt.Errorf("the NPY header claims to be %d bytes long, which no plain array needs", dictLen)
	}
	header := make([]byte, dictStart+dictLen)
	if _, err := io.ReadFull(in, header); isEnd(err) {
		return "", 0, errShort
	} else if err != nil {
		return "", 0, err
	}
	return string(header[dictStart:]), int64(len(header)), nil
}

// parseNPYHeader reads a dictionary such as
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (1000, 2), }
func parseNPYHeader(dict string) (a npyArray, err error) {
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

	var sizes []int64
	for field := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		size, err := strconv.ParseInt(strings.TrimSuffix(field, "L"), 10, 64)
		if err != nil {
			return a, fmt.Errorf("the NPY header claims a size of %.30q, which no recording has", field)
		}
		sizes = append(sizes, size)
	}
	var ok bool
	if a.rows, a.columns, ok = matrixShape(sizes); !ok {
		return a, fmt.Errorf("the array has %d dimensions; save samples by channels", len(sizes))
	}
	return a, checkSize(a.rows, a.columns, a.encoding.size)
}

// matrixShape returns an array's sizes without those of 1, if two are enough.
func matrixShape(sizes []int64) (rows, columns int64, ok bool) {
	var kept []int64
	for _, size := range sizes {
		if size != 1 {
			kept = append(kept, size)
		}
	}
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
	header := func(b []byte, frames int64) []byte {
		const headerLen = 128 // room for any length, and aligned as NumPy likes
		end := len(b) + headerLen
		b = binary.LittleEndian.AppendUint16(append(b, npyMagic+"\x01\x00"...), headerLen-10)
		b = append(strconv.AppendInt(append(b, before...), max(frames, 0), 10), after...)
		for len(b) < end-1 {
			b = append(b, ' ')
		}
		return append(b, '\n')
	}
	return layout{encoding: f32, header: header, needsLength: true}, nil
}
