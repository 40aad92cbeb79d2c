package file

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Types of element, classes of array and flags in a MAT file.
const (
	matMatrix     = 14
	matCompressed = 15

	matStruct     = 2
	matChar       = 4
	matFirstClass = 6 // double; the numeric classes run on to uint64
	matLastClass  = 15
	matOpaque     = 17 // an object, such as a table
	matComplex    = 0x800
)

const (
	matHeaderLen   = 128
	maxMATLabel    = 1 << 16 // bytes in a list of dimensions or names
	longestMATName = 63
	maxMATDepth    = 8    // structs within structs
	maxInflation   = 1032 // the best ratio that deflate can reach
)

var matEncodings = map[uint32]encoding{
	1: s8, 2: u8, 3: s16, 4: {class: 'u', size: 2}, 5: s32, 6: {class: 'u', size: 4},
	7: f32, 9: f64, 12: {class: 'i', size: 8}, 13: {class: 'u', size: 8},
}

var errMATDamaged = errors.New("the MAT file is damaged or cut short")

// A matParser lists the variables of a MAT file of version 5 to 7.
type matParser struct {
	variableSet
	order binary.ByteOrder
	size  int64 // of the file
}

func openMAT(in *input) (recording, error) {
	p := &matParser{variableSet: variableSet{in: in, unpacked: unpackingStore{in: in}}, order: binary.LittleEndian}
	if err := p.parse(); err != nil {
		return recording{}, err
	}
	return p.open()
}

func (p *matParser) parse() error {
	in := p.in
	head, _ := in.Peek(matHeaderLen)
	if _, ok := parseMAT4Header(head); ok {
		return p.parseMAT4()
	}
	if len(head) == matHeaderLen && string(head[126:]) == "MI" {
		p.order = binary.BigEndian
	}
	switch {
	case strings.HasPrefix(string(head), "MATLAB 7.3"):
		return errors.New("MAT version 7.3 is HDF5, which is not supported; save it again with save(..., '-v7')")
	case len(head) < matHeaderLen || p.order.Uint16(head[126:]) != 'M'<<8|'I' || p.order.Uint16(head[124:]) != 0x100:
		return errors.New("is not a MAT file of version 4 to 7; save it again with save(..., '-v7')")
	}
	_, _ = in.Discard(matHeaderLen) // They are in the buffer.
	body, err := in.rest(matHeaderLen)
	if err != nil {
		return err
	}
	p.size = body.Size()
	p.unpacked.allow(p.size)
	for remaining(body) > 0 {
		var tag [4]byte
		_, _ = body.ReadAt(tag[:], body.Size()-remaining(body)) // A failure leaves it of no type.
		if typ := p.order.Uint32(tag[:]); typ != matMatrix && typ != matCompressed {
			in.warnings.trailing(string(tag[:]) == "MATL")
			break
		}
		typ, data, err := p.element(body)
		switch {
		case err != nil:
		case typ == matCompressed:
			err = p.compressedArray(data)
		default:
			err = p.array(data, "", 0)
		}
		if err != nil && !p.cut {
			return err
		}
	}
	return nil
}

func remaining(r *io.SectionReader) int64 {
	at, _ := r.Seek(0, io.SeekCurrent)
	return r.Size() - at
}

// element returns the next element of r, or as much of it as there is.
func (p *matParser) element(r *io.SectionReader) (typ uint32, data *io.SectionReader, err error) {
	start := r.Size() - remaining(r)
	var tag [8]byte
	if _, err := io.ReadFull(r, tag[:]); err != nil {
		p.cut = p.cut || isEnd(err)
		return 0, nil, errMATDamaged
	}
	typ, size := p.order.Uint32(tag[:]), int64(p.order.Uint32(tag[4:]))
	if small := int64(typ >> 16); small != 0 { // The data is the tag's second half.
		return typ & 0xFFFF, io.NewSectionReader(r, start+4, min(small, 4)), nil
	}
	if size > remaining(r) {
		size, p.cut = remaining(r), true
	}
	data = io.NewSectionReader(r, start+8, size)
	if typ != matCompressed {
		size = (size + 7) &^ 7
	}
	_, err = r.Seek(size, io.SeekCurrent)
	return typ, data, err
}

// label returns the bytes of the next element, which must be short.
func (p *matParser) label(r *io.SectionReader) ([]byte, error) {
	_, data, err := p.element(r)
	if err != nil || data.Size() > maxMATLabel {
		return nil, errMATDamaged
	}
	return io.ReadAll(data)
}

// compressedArray adds the variable within a compressed element.
func (p *matParser) compressedArray(compressed *io.SectionReader) error {
	var tag [8]byte
	open := func() (io.Reader, error) {
		z, err := zlib.NewReader(bufio.NewReader(io.NewSectionReader(compressed, 0, compressed.Size())))
		if err == nil {
			_, err = io.ReadFull(z, tag[:])
		}
		return z, err
	}
	z, err := open()
	if err != nil {
		return errMATDamaged
	}
	typ, size := p.order.Uint32(tag[:]), int64(p.order.Uint32(tag[4:]))
	switch {
	case size > maxInflation*compressed.Size() && !p.cut:
		return fmt.Errorf("a variable claims %d bytes, which its %d compressed bytes cannot hold", size, compressed.Size())
	case typ != matMatrix:
		return nil
	case size > smallVariable:
		f := &inflater{open: open, size: size, store: &p.unpacked}
		defer f.rest()
		return p.array(io.NewSectionReader(f, 0, size), "", 0)
	}
	data, err := p.unpacked.unpack(z, size)
	switch {
	case data == nil:
		return err
	case !p.cut && (err != nil || data.Size() != size):
		return errors.Join(errMATDamaged, err)
	}
	return p.array(data, "", 0)
}

// array adds the variable in r, or those in its fields. A field has no name of
// its own, and is given one.
func (p *matParser) array(r *io.SectionReader, name string, depth int) error {
	if r.Size() == 0 {
		return nil
	}
	if err := p.checkCount(); err != nil {
		return err
	}
	flagBytes, err1 := p.label(r)
	sizeBytes, err2 := p.label(r)
	nameBytes, err3 := p.label(r)
	if err1 != nil || err2 != nil || err3 != nil || len(flagBytes) < 4 {
		return errMATDamaged
	}
	flags := p.order.Uint32(flagBytes)
	if flags&0xFF == matOpaque { // It has its name where others have their sizes.
		nameBytes = sizeBytes
	}
	name += matName(nameBytes)
	if name == "" {
		return nil // MATLAB's own notes on objects.
	}
	var sizes []int64
	for ; len(sizeBytes) >= 4; sizeBytes = sizeBytes[4:] {
		sizes = append(sizes, int64(p.order.Uint32(sizeBytes)))
	}
	rows, columns, isMatrix := matrixShape(sizes, p.in.Flat)
	switch class := flags & 0xFF; {
	case class == matStruct && rows == 1 && depth < maxMATDepth:
		return p.fields(r, name, depth)
	case class < matFirstClass || class > matLastClass || !isMatrix || rows == 0 || columns == 0:
		size := r.Size()
		if class == matOpaque { // Its values are elsewhere, and may be any part of the file.
			size = p.size
		}
		p.passOver(name, size, class != matChar && rows != 0 && columns != 0 || class == matOpaque)
		return nil
	}
	v := variable{name: name, rows: rows, columns: columns, sizes: sizes, parts: make([]part, 1, 2)}
	if flags&matComplex != 0 {
		v.parts = v.parts[:2]
	}
	if err := p.values(r, v); err != nil {
		return err
	}
	p.variables = append(p.variables, v)
	return nil
}

// values finds the parts of v.
func (p *matParser) values(r *io.SectionReader, v variable) error {
	for i := range v.parts {
		typ, data, err := p.element(r)
		e, ok := matEncodings[typ]
		if err != nil || !ok {
			return errMATDamaged
		}
		e.bigEndian, e.counts = p.order == binary.BigEndian, e.class != 'f'
		if err := checkSize(v.rows, v.columns, e.size); err != nil {
			return err
		}
		if size := v.rows * v.columns * int64(e.size); data.Size() > size || data.Size() < size && !p.cut {
			return fmt.Errorf("%s claims %d by %d values but holds %d", v.name, v.rows, v.columns, data.Size()/int64(e.size))
		}
		v.parts[i] = part{data, e}
	}
	return nil
}

// fields adds the variables in a single struct.
func (p *matParser) fields(r *io.SectionReader, name string, depth int) error {
	widthBytes, err1 := p.label(r)
	names, err2 := p.label(r)
	if err1 != nil || err2 != nil || len(widthBytes) != 4 {
		return errMATDamaged
	}
	for width := int(int32(p.order.Uint32(widthBytes))); width > 0 && len(names) >= width; names = names[width:] {
		_, data, err := p.element(r)
		if err == nil {
			err = p.array(data, name+"."+matName(names[:width]), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func matName(b []byte) string {
	name, _, _ := strings.Cut(string(b[:min(len(b), longestMATName)]), "\x00")
	return strings.ToValidUTF8(name, "?")
}
