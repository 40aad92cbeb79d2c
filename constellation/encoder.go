package constellation

import (
	"io"
	"math/bits"
	"strconv"

	"github.com/deconv/deconv/internal/fault"
)

// An Encoding is a way to store labels.
type Encoding int

// The encodings.
const (
	// Text has a line for each symbol, with the outputs' labels parted by commas.
	Text Encoding = iota
	// Bytes has a byte for each label, with the outputs interleaved.
	Bytes
	// Packed has [Alphabet.Bits] for each label, the earliest and highest first,
	// and zeros to fill the last byte. It is for one output.
	Packed
)

// MaxBacklog is the most labels by which one output of an [Encoder] may be behind another.
const MaxBacklog = 1 << 17

// encodedLen is the most symbols in one write.
const encodedLen = 512

// Bits returns the number that a label needs. For [None] that is 1.
func (a Alphabet) Bits() int { return bits.Len(uint(max(len(a.Points()), 2) - 1)) }

// An Encoder writes the labels of one or more outputs to an [io.Writer], as soon
// as every output has given its own.
type Encoder struct {
	w        io.Writer
	encoding Encoding
	queues   []labelQueue
	buffer   []byte

	unnamed int64 // labels that wait for an alphabet, to be packed
	word    uint  // its low bits are packed, but fill no byte
	used    int
}

// A labelQueue holds one output's labels until the other outputs have caught up.
type labelQueue struct {
	*Encoder
	waiting []uint8
}

// NewEncoder returns an encoder for so many outputs. End it with [Encoder.Close].
func NewEncoder(w io.Writer, encoding Encoding, outputs int) (*Encoder, error) {
	switch {
	case encoding < Text || encoding > Packed:
		return nil, fault.New("constellation", "unknown encoding %d", encoding)
	case outputs < 1 || outputs > 1 && encoding == Packed:
		return nil, fault.New("constellation", "this encoding cannot hold %d outputs", outputs)
	}
	e := &Encoder{w: w, encoding: encoding, queues: make([]labelQueue, outputs), buffer: make([]byte, 0, encodedLen*outputs*len("255,"))}
	for i := range e.queues {
		e.queues[i] = labelQueue{e, make([]uint8, 0, 2*MaxBacklog)}
	}
	return e, nil
}

// Output returns the writer for the labels of one output, counted from 0.
func (e *Encoder) Output(i int) LabelWriter { return &e.queues[i] }

func (q *labelQueue) WriteLabels(labels []uint8, a Alphabet) error {
	if q.encoding == Packed {
		return q.pack(labels, a)
	}
	q.waiting = append(q.waiting, labels...)
	ready := len(q.waiting)
	for _, other := range q.queues {
		ready = min(ready, len(other.waiting))
	}
	for from := 0; from < ready; from += encodedLen {
		if _, err := q.w.Write(q.encode(from, min(from+encodedLen, ready))); err != nil {
			return err
		}
	}
	for i := 0; i < len(q.queues) && ready > 0; i++ {
		other := &q.queues[i]
		other.waiting = other.waiting[:copy(other.waiting, other.waiting[ready:])]
	}
	return nil
}

// encode returns some of the symbols that wait, as bytes or as text.
func (e *Encoder) encode(from, to int) []byte {
	if e.encoding == Bytes && len(e.queues) == 1 {
		return e.queues[0].waiting[from:to]
	}
	b := e.buffer
	for n := from; n < to; n++ {
		for i := range e.queues {
			if label := e.queues[i].waiting[n]; e.encoding == Bytes {
				b = append(b, label)
			} else {
				b = append(strconv.AppendUint(b, uint64(label), 10), ',')
			}
		}
		if e.encoding == Text {
			b[len(b)-1] = '\n'
		}
	}
	return b
}

// pack gives labels of no alphabet the width of the next, so that a symbol's place can be worked out.
func (e *Encoder) pack(labels []uint8, a Alphabet) error {
	if a == None {
		e.unnamed += int64(len(labels))
		return nil
	}
	b, width := e.buffer, a.Bits()
	for e.unnamed > 0 || len(labels) > 0 {
		e.word, e.used = e.word<<width, e.used+width
		if e.unnamed > 0 {
			e.unnamed--
		} else {
			e.word, labels = e.word|uint(labels[0]), labels[1:]
		}
		if e.used >= 8 {
			e.used -= 8
			b = append(b, byte(e.word>>e.used))
		}
		if len(b) == cap(b) || e.unnamed == 0 && len(labels) == 0 {
			if _, err := e.w.Write(b); err != nil {
				return err
			}
			b = e.buffer
		}
	}
	return nil
}

// Close writes the last packed bits. It does not close the writer.
func (e *Encoder) Close() error {
	if err := e.pack(nil, PAM2); err != nil || e.used == 0 {
		return err
	}
	_, err := e.w.Write(append(e.buffer, byte(e.word<<(8-e.used))))
	e.used = 0
	return err
}
