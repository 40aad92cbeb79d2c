package file

import (
	"encoding/binary"
	"io"
	"regexp"
)

// mat4HeaderLen is five 32-bit integers: the type, the rows, the columns, whether
// there is an imaginary part, and the length of the name.
const mat4HeaderLen = 20

// mat4Encodings are by the tens of the type.
var mat4Encodings = []encoding{f64, f32, s32, s16, {class: 'u', size: 2}, u8}

// A mat4Header starts each variable of a MAT file of version 4.
type mat4Header struct {
	encoding               encoding
	class                  uint32 // 0 numbers, 1 text, 2 sparse
	rows, columns, nameLen int64
	parts                  int64
}

func parseMAT4Header(b []byte) (h mat4Header, ok bool) {
	if len(b) < mat4HeaderLen {
		return h, false
	}
	// The type's thousands are 0 if it is little-endian and 1 if it is big-endian.
	order, typ := binary.ByteOrder(binary.LittleEndian), binary.LittleEndian.Uint32(b)
	if typ >= 100 {
		order, typ = binary.BigEndian, binary.BigEndian.Uint32(b)-1000
	}
	field := func(i int) int64 { return int64(order.Uint32(b[4*i:])) }
	h = mat4Header{class: typ % 10, rows: field(1), columns: field(2), parts: 1 + field(3), nameLen: field(4)}
	if typ/10 >= uint32(len(mat4Encodings)) || h.class > 2 || h.parts > 2 || h.nameLen < 2 || h.nameLen > maxMATLabel {
		return h, false
	}
	h.encoding = mat4Encodings[typ/10]
	h.encoding.bigEndian, h.encoding.counts = order == binary.BigEndian, h.encoding.class != 'f'
	return h, float64(h.rows)*float64(h.columns) < maxBytes
}

// startsLikeMAT4 is for input of no stated type: version 4 has no mark of its own,
// so the first variable must also have a name.
func startsLikeMAT4(b []byte) bool {
	h, ok := parseMAT4Header(b)
	return ok && int64(len(b)) >= mat4HeaderLen+h.nameLen && mat4Name.Match(b[mat4HeaderLen:][:h.nameLen])
}

var mat4Name = regexp.MustCompile(`^[A-Za-z]\w*\x00$`)

// parseMAT4 lists the variables of version 4, which is nothing but headers and values.
func (s *variableSet) parseMAT4() error {
	body, err := s.in.rest(0)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for at := int64(0); at < body.Size(); {
		head, _ := io.ReadAll(io.NewSectionReader(body, at, mat4HeaderLen+longestMATName)) // A failure leaves it short.
		h, ok := parseMAT4Header(head)
		if !ok {
			s.in.warnings.trailing(false)
			break
		}
		if err := s.checkCount(); err != nil {
			return err
		}
		v := variable{name: matName(head[mat4HeaderLen:min(int64(len(head)), mat4HeaderLen+h.nameLen)]), rows: h.rows, columns: h.columns}
		v.sizes = []int64{h.rows, h.columns}
		if s.in.Flat {
			v.rows, v.columns = h.rows*h.columns, 1
		}
		if seen[v.name] { // Nothing else shows where another file starts.
			s.in.warnings.trailing(true)
			break
		}
		seen[v.name], at = true, at+mat4HeaderLen+h.nameLen
		size := h.rows * h.columns * int64(h.encoding.size)
		for range h.parts {
			v.parts, at = append(v.parts, part{section(body, at, size), h.encoding}), at+size
		}
		s.cut = at > body.Size()
		if h.class != 0 || size == 0 || v.name == "" {
			s.passOver(v.name, size, h.class == 2)
		} else {
			s.variables = append(s.variables, v)
		}
	}
	return nil
}
