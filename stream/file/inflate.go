package file

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

const (
	// smallVariable, in bytes, is unpacked at once. A larger one is inflated as it is read.
	smallVariable = 1 << 16
	// maxCursors is how many places of a compressed variable can be read by turns, as
	// the columns of a matrix are. With more, it is unpacked.
	maxCursors = 8
	// A file may unpack to freeUnpacking bytes, or to maxUnpackingRatio times its own
	// size if that is more. Signals compress far less.
	freeUnpacking     = 32 << 20
	maxUnpackingRatio = 100
)

// An unpackingStore holds unpacked variables, one after another, in a temporary file.
type unpackingStore struct {
	in    *input
	file  *scratch // nil until it is needed
	limit int64    // bytes
}

// allow sets the limit for a file of so many bytes.
func (s *unpackingStore) allow(size int64) { s.limit = max(freeUnpacking, maxUnpackingRatio*size) }

// unpack copies up to size bytes of r, and returns as many as it gave.
func (s *unpackingStore) unpack(r io.Reader, size int64) (_ *io.SectionReader, err error) {
	if s.file == nil {
		if s.file, err = s.in.newScratch(); err != nil {
			return nil, err
		}
	}
	start := s.file.size
	if start+size > s.limit {
		return nil, fmt.Errorf("it would unpack to over %d times its size in the temporary folder; save it without compression", maxUnpackingRatio)
	}
	n, err := io.Copy(s.file, io.LimitReader(r, size+1)) // Reading past the end tests the checksum.
	return io.NewSectionReader(s.file, start, n), err
}

// An inflater gives a compressed variable as an [io.ReaderAt], without storing it. It
// keeps a decompressor at each place that is being read.
type inflater struct {
	open     func() (io.Reader, error) // starts the variable's bytes again
	size     int64
	store    *unpackingStore
	cursors  []*cursor
	unpacked *io.SectionReader // nil unless the cursors were too few
}

// A cursor is a decompressor, and how many bytes it has given.
type cursor struct {
	*bufio.Reader
	at int64
}

// lookBehind is how many bytes of a read can be read again at no cost, as a MAT file's tags are.
const lookBehind = 8

func (f *inflater) ReadAt(b []byte, offset int64) (int, error) {
	c, err := f.cursorFor(offset)
	switch {
	case err != nil:
		return 0, err
	case c == nil:
		return f.unpacked.ReadAt(b, offset)
	}
	skipped, err := io.CopyN(io.Discard, c, offset-c.at)
	c.at += skipped
	if err != nil {
		return 0, err
	}
	if len(b) <= lookBehind && offset+int64(len(b)) < f.size {
		ahead, err := c.Peek(len(b))
		return copy(b, ahead), err
	}
	n, err := io.ReadFull(c, b)
	c.at += int64(n)
	if err == nil && c.at == f.size {
		if _, last := c.Peek(1); last != nil && !errors.Is(last, io.EOF) { // The checksum is wrong.
			return 0, last
		}
	}
	return n, err
}

// cursorFor returns the cursor that is nearest before offset, or nil once the variable is unpacked.
func (f *inflater) cursorFor(offset int64) (nearest *cursor, err error) {
	for _, c := range f.cursors {
		if c.at <= offset && (nearest == nil || c.at > nearest.at) {
			nearest = c
		}
	}
	if nearest != nil || f.unpacked != nil {
		return nearest, nil
	}
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	if len(f.cursors) == maxCursors {
		f.cursors = nil
		f.unpacked, err = f.store.unpack(r, f.size)
		return nil, err
	}
	nearest = &cursor{Reader: bufio.NewReader(r)}
	f.cursors = append(f.cursors, nearest)
	return nearest, nil
}

// rest frees the decompressors of a variable that is not being read for now.
func (f *inflater) rest() { f.cursors = nil }
