package file

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/deconv/deconv/internal/vec"
)

// An encoding is the way one value is stored.
type encoding struct {
	class     byte // 'f' float, 'i' signed or 'u' unsigned, as in NumPy
	size      int  // bytes
	bigEndian bool
	counts    bool // integers stand for themselves, not for fractions of full scale
}

var (
	u8  = encoding{class: 'u', size: 1}
	s8  = encoding{class: 'i', size: 1}
	s16 = encoding{class: 'i', size: 2}
	s24 = encoding{class: 'i', size: 3}
	s32 = encoding{class: 'i', size: 4}
	f32 = encoding{class: 'f', size: 4}
	f64 = encoding{class: 'f', size: 8}

	// native is how a []float32 lies in this host's memory.
	native = encoding{class: 'f', size: 4, bigEndian: binary.NativeEndian.Uint16([]byte{0, 1}) == 1}
)

// bytesOf returns the memory of x.
func bytesOf(x []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}

func (e encoding) String() string {
	class := map[byte]string{'f': "float", 'i': "integer", 'u': "unsigned integer"}[e.class]
	return fmt.Sprintf("%d-bit %s", 8*e.size, class)
}

// wide reports whether float32 cannot hold every value of e.
func (e encoding) wide() bool { return e.size > 4 || e.size == 4 && e.class != 'f' }

// fullScale returns the count that stands for 1 in integer PCM.
func (e encoding) fullScale() float64 { return math.Ldexp(1, 8*e.size-1) }

// ceiling returns the largest value of integer PCM, or 0 if e is not that.
func (e encoding) ceiling() float64 {
	if e.class == 'f' || e.counts {
		return 0
	}
	return 1 - 1/e.fullScale()
}

// swap reverses the bytes of each value if e is big-endian.
func (e encoding) swap(b []byte) {
	if e.bigEndian {
		for ; len(b) >= e.size; b = b[e.size:] {
			slices.Reverse(b[:e.size])
		}
	}
}

// decode fills dst from src, which it may overwrite.
func decode[T float32 | float64](dst []T, src []byte, e encoding) {
	le := binary.LittleEndian
	e.swap(src)
	scale, zero := T(1), T(0)
	if !e.counts {
		scale = T(1 / e.fullScale())
		if e.class == 'u' {
			zero = 1
		}
	}
	switch {
	case e.class == 'f' && e.size == 4:
		for i := range dst {
			dst[i] = T(math.Float32frombits(le.Uint32(src[4*i:])))
		}
	case e.class == 'f':
		for i := range dst {
			dst[i] = T(math.Float64frombits(le.Uint64(src[8*i:])))
		}
	case e.class == 'u':
		for i := range dst {
			dst[i] = T(unsigned(src[e.size*i:][:e.size]))*scale - zero
		}
	case e.size == 1:
		for i := range dst {
			dst[i] = T(int8(src[i])) * scale
		}
	case e.size == 2:
		for ; len(dst) >= 4; dst, src = dst[4:], src[8:] { // The commonest case goes four at a time.
			word := le.Uint64(src)
			dst[0], dst[1] = T(int16(word))*scale, T(int16(word>>16))*scale
			dst[2], dst[3] = T(int16(word>>32))*scale, T(int16(word>>48))*scale
		}
		for i := range dst {
			dst[i] = T(int16(le.Uint16(src[2*i:]))) * scale
		}
	case e.size == 3:
		for i := range dst {
			b := src[3*i:][:3]
			dst[i] = T(int32(b[0])|int32(b[1])<<8|int32(int8(b[2]))<<16) * scale
		}
	case e.size == 4:
		for i := range dst {
			dst[i] = T(int32(le.Uint32(src[4*i:]))) * scale
		}
	default:
		for i := range dst {
			dst[i] = T(int64(le.Uint64(src[8*i:]))) * scale
		}
	}
}

// decodeNarrow is decode into float32, with vector code for the bytes that radios give.
func (e encoding) decodeNarrow(dst []float32, src []byte) {
	if e.size > 1 {
		decode(dst, src, e)
		return
	}
	scale := float32(1)
	if !e.counts {
		scale = float32(1 / e.fullScale())
	}
	vec.FromBytes(dst, src, e.class == 'i', !e.counts, scale)
}

// unsigned returns the little-endian number in b.
func unsigned(b []byte) (u uint64) {
	for i, digit := range b {
		u |= uint64(digit) << (8 * i)
	}
	return u
}
