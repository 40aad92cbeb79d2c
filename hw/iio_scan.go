package hw

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
)

// An element is one channel of an IIO scan.
type element struct {
	index     int // its rank in the scan
	bigEndian bool
	signed    bool
	bits      int // that hold the value
	shift     int
	size      int // bytes of storage
	repeat    int
	at        int // its first byte in the scan

	offset, scale float64 // the sample is (value + offset) × scale
}

var elementType = regexp.MustCompile(`^([lb])e:([sSuU])(\d\d?)/(8|16|32|64)(?:X(\d{1,3}))?(?:>>(\d\d?))?$`)

// parseElement reads a type such as le:s12/16>>4.
func parseElement(text string) (element, error) {
	m := elementType.FindStringSubmatch(text)
	if m == nil {
		return element{}, fmt.Errorf("unknown sample type %q", text)
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // digits, or empty for 0
		return n
	}
	e := element{
		bigEndian: m[1] == "b", signed: m[2] == "s" || m[2] == "S",
		bits: number(3), size: number(4) / 8, repeat: max(number(5), 1), shift: number(6),
	}
	if e.bits == 0 || e.bits+e.shift > 8*e.size {
		return element{}, fmt.Errorf("the sample type %q does not fit its storage", text)
	}
	return e, nil
}

// layOut places the elements as the kernel does, and returns a scan's length:
// in order of index, each aligned to its own size, and the whole padded to the
// largest.
func layOut(elements []*element) int {
	elements = slices.Clone(elements)
	sort.Slice(elements, func(i, j int) bool { return elements[i].index < elements[j].index })
	roundUp := func(n, to int) int { return (n + to - 1) / to * to }
	end, largest := 0, 1
	for _, e := range elements {
		size := e.size * e.repeat
		e.at = roundUp(end, size)
		end, largest = e.at+size, max(largest, size)
	}
	return roundUp(end, largest)
}

// value extracts the element from a scan. The bits around it may hold anything.
func (e *element) value(scan []byte) int64 {
	var word uint64
	for i, b := range scan[e.at : e.at+e.size] {
		if e.bigEndian {
			word = word<<8 | uint64(b)
		} else {
			word |= uint64(b) << (8 * i)
		}
	}
	word <<= 64 - e.bits - e.shift
	if e.signed {
		return int64(word) >> (64 - e.bits)
	}
	return int64(word >> (64 - e.bits))
}

// clipped reports whether a value is at either end of the element's range.
func (e *element) clipped(value int64) bool {
	if e.signed {
		return value == -1<<(e.bits-1) || value == 1<<(e.bits-1)-1
	}
	return value == 0 || value == 1<<e.bits-1
}
