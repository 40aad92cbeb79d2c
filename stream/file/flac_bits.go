package file

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

// A bitReader reads bits from bytes, highest first. Past their end it reads zeros.
type bitReader struct {
	bytes []byte
	at    uint // bits read
}

// wordBits is how many bits peek is sure to give.
const wordBits = 57

// overrun reports whether more bits have been read than there are.
func (r *bitReader) overrun() bool { return r.at > 8*uint(len(r.bytes)) }

// peek returns the next bits, from the top of a word.
func (r *bitReader) peek() uint64 {
	rest := r.bytes[min(r.at/8, uint(len(r.bytes))):]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		return binary.BigEndian.Uint64(padded[:]) << (r.at % 8)
	}
	return binary.BigEndian.Uint64(rest) << (r.at % 8)
}

// unsigned reads a number of up to 32 bits.
func (r *bitReader) unsigned(n uint) uint {
	x := r.peek() >> (64 - n)
	r.at += n
	return uint(x)
}

// signed reads a number of up to 32 bits in two's complement.
func (r *bitReader) signed(n uint) int32 {
	if n == 0 {
		return 0
	}
	x := int64(r.peek()) >> (64 - n)
	r.at += n
	return int32(x)
}

// unary reads zeros and the one that ends them, and returns the number of zeros.
func (r *bitReader) unary() (zeros uint) {
	for !r.overrun() {
		n := uint(bits.LeadingZeros64(r.peek()))
		if n < wordBits {
			r.at += n + 1
			return zeros + n
		}
		r.at += wordBits
		zeros += wordBits
	}
	return zeros
}

// rice fills dst with signed numbers in a Rice code: a unary quotient, and then a
// remainder of k bits. It takes as many from each word as that holds.
func (r *bitReader) rice(dst []int32, k uint) {
	k &= 31
	for i := 0; i < len(dst); {
		word, used, first := r.peek(), uint(0), i
		for ; i < len(dst); i++ {
			quotient := uint(bits.LeadingZeros64(word | 1))
			n := quotient + 1 + k
			if used+n > wordBits {
				break
			}
			// The code, read as one number, is its remainder and the bit that ends its quotient.
			code := uint32(word >> ((64 - n) & 63))
			dst[i] = unfold(code + uint32(quotient-1)<<k)
			word <<= n & 63
			used += n
		}
		r.at += used
		if i == first { // The next code is longer than a word.
			quotient := r.unary()
			dst[i] = unfold(uint32(quotient<<k | r.unsigned(k)))
			i++
		}
	}
}

// unfold turns 0, 1, 2, 3 and so on into 0, -1, 1, -2.
func unfold(x uint32) int32 { return int32(x>>1) ^ -int32(x&1) }

// flacCRCTables holds the checksum of each byte when 0 to 7 zero bytes follow it.
var flacCRCTables = sync.OnceValue(func() *[8][256]uint16 {
	const polynomial = 0x8005
	var tables [8][256]uint16
	for b := range 256 {
		sum := uint16(b) << 8
		for zeros := range tables {
			for range 8 {
				sum = sum<<1 ^ sum>>15*polynomial
			}
			tables[zeros][b] = sum
		}
	}
	return &tables
})

// flacCRC returns the 16-bit checksum of a block, eight bytes at a time.
func flacCRC(b []byte) (sum uint16) {
	t := flacCRCTables()
	for ; len(b) >= 8; b = b[8:] {
		sum = t[7][b[0]^byte(sum>>8)] ^ t[6][b[1]^byte(sum)] ^ (t[5][b[2]] ^ t[4][b[3]] ^ t[3][b[4]] ^ t[2][b[5]] ^ t[1][b[6]] ^ t[0][b[7]])
	}
	for _, c := range b {
		sum = sum<<8 ^ t[0][c^byte(sum>>8)]
	}
	return sum
}
