package link

import (
	"slices"

	"github.com/deconv/deconv/internal/packet"
	"github.com/deconv/deconv/internal/vec"
)

// A provenance says where a symbol came from, and whether it was locked.
type provenance uint8

const (
	unlocked provenance = iota
	lockedByLoops
	lockedByReader
)

// An outbox holds the symbols that a splicer has given out, until they are taken.
type outbox[T Sample] struct {
	symbols []T // the last few that were taken, and then those that wait
	runs    []run
	waiting int
	last    provenance // of the latest symbol that was taken

	added, taken int64
	locked, read int64 // of those taken: all that were locked, and those from the reader
	widened      [spliceLen]complex64
}

// A run is some waiting symbols of one provenance.
type run struct {
	provenance
	length int
}

func newOutbox[T Sample]() outbox[T] {
	const room = 4 * packet.WindowLen
	return outbox[T]{symbols: make([]T, spliceLen, room), runs: make([]run, 0, room/8)}
}

// addAdapted adds symbols of the adaptive path, times a turn.
func (o *outbox[T]) addAdapted(symbols []T, turn complex64, locked bool) {
	dst := o.grow(len(symbols), locked, lockedByLoops)
	copy(dst, symbols)
	if turn != 1 {
		factor := vec.From[T](complex128(turn))
		for i := range dst {
			dst[i] *= factor
		}
	}
}

// addRead adds symbols of the packet reader, times a turn.
func (o *outbox[T]) addRead(symbols []complex64, turn complex64, locked bool) {
	dst := o.grow(len(symbols), locked, lockedByReader)
	for i, v := range symbols {
		dst[i] = vec.From[T](complex128(vec.Times(v, turn)))
	}
}

// grow returns the places of n more symbols, which the caller must fill.
func (o *outbox[T]) grow(n int, locked bool, by provenance) []T {
	if len(o.symbols)+n > cap(o.symbols) {
		o.symbols = o.symbols[:copy(o.symbols, o.symbols[len(o.symbols)-o.waiting-spliceLen:])]
	}
	if !locked {
		by = unlocked
	}
	if last := len(o.runs) - 1; last >= 0 && o.runs[last].provenance == by {
		o.runs[last].length += n
	} else {
		o.runs = append(o.runs, run{by, n})
	}
	o.waiting, o.added = o.waiting+n, o.added+int64(n)
	o.symbols = slices.Grow(o.symbols, n)[:len(o.symbols)+n]
	return o.symbols[len(o.symbols)-n:]
}

// tail returns the last n symbols that were added, or none if n is negative. n is at most spliceLen.
func (o *outbox[T]) tail(n int) []complex64 {
	dst := o.widened[:max(n, 0)]
	for i, v := range o.symbols[len(o.symbols)-len(dst):] {
		dst[i] = complex64(vec.Complex(v))
	}
	return dst
}

// take moves as many waiting symbols as fit to dst, and returns how many.
func (o *outbox[T]) take(dst []T) int {
	n := copy(dst, o.symbols[len(o.symbols)-o.waiting:])
	o.waiting, o.taken = o.waiting-n, o.taken+int64(n)
	for left := n; left > 0; {
		first := &o.runs[0]
		m := min(left, first.length)
		if m > 0 {
			o.count(first.provenance, m)
		}
		left, first.length = left-m, first.length-m
		if first.length == 0 {
			o.runs = o.runs[:copy(o.runs, o.runs[1:])]
		}
	}
	return n
}

func (o *outbox[T]) count(p provenance, symbols int) {
	o.last = p
	if p != unlocked {
		o.locked += int64(symbols)
	}
	if p == lockedByReader {
		o.read += int64(symbols)
	}
}

// upcoming returns the provenance of the symbol that is half a block ahead, which
// speaks best for the next block, or else of the last one that is known.
func (o *outbox[T]) upcoming() provenance {
	p, ahead := o.last, clockBlock/2
	for _, r := range o.runs {
		p = r.provenance
		ahead -= r.length
		if ahead < 0 {
			break
		}
	}
	return p
}
