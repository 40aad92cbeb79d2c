package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/deconv/deconv/stream"
)

// spoolMemory is the most values that a Spool keeps without a file: 4 MB.
const spoolMemory = 1 << 20

// A Spool holds a stream's values, so that they can be read again in any order.
// Beyond the first million they move to a file in [os.TempDir], which takes four
// bytes a value. The zero value is an empty Spool.
type Spool struct {
	held *[]float32 // until there is a file; a pointer keeps a Spool comparable
	file *scratch
}

// NewSpool copies src, to its end, into a Spool.
func NewSpool(ctx context.Context, src stream.Source) (*Spool, error) {
	s := new(Spool)
	if _, err := stream.Copy(ctx, s, src); err != nil {
		_ = s.Close() // The copy's failure is the one to report.
		return nil, err
	}
	return s, nil
}

// Write implements [stream.Sink]: it adds values at the end.
func (s *Spool) Write(src []float32) (err error) {
	if s.file == nil {
		if s.held == nil {
			s.held = new([]float32)
		}
		*s.held = append(*s.held, src...)
		if len(*s.held) <= spoolMemory {
			return nil
		}
		if s.file, err = newScratch(); err != nil {
			return fail("", err)
		}
		src, s.held = *s.held, nil
	}
	if _, err := s.file.Write(bytesOf(src)); err != nil {
		return fail("", err)
	}
	return nil
}

func (s *Spool) inMemory() []float32 {
	if s.held == nil {
		return nil
	}
	return *s.held
}

// Len returns the number of values, not frames.
func (s *Spool) Len() int64 {
	if s.file == nil {
		return int64(len(s.inMemory()))
	}
	return s.file.size / 4
}

// ReadAt fills dst from the value at offset on, by the rules of [io.ReaderAt]:
// if n < len(dst) the error says why, and is io.EOF at the end.
func (s *Spool) ReadAt(dst []float32, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fail("", fmt.Errorf("negative offset %d", offset))
	}
	offset = min(offset, s.Len())
	if s.file == nil {
		n = copy(dst, s.inMemory()[offset:])
		if n < len(dst) {
			err = io.EOF
		}
		return n, err
	}
	n, err = s.file.ReadAt(bytesOf(dst), 4*offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fail("", err)
	}
	return n / 4, err
}

// Close releases the temporary file.
func (s *Spool) Close() error {
	s.held = nil
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// A scratch is a temporary file. Where the system allows, it has no name, so
// that not even a crash leaves it behind.
type scratch struct {
	file  *os.File
	size  int64
	named bool
}

func newScratch() (*scratch, error) {
	f, err := os.CreateTemp("", "deconv-*")
	if err != nil {
		return nil, scratchError(err)
	}
	return &scratch{file: f, named: os.Remove(f.Name()) != nil}, nil
}

func (s *scratch) Write(b []byte) (int, error) {
	n, err := s.file.Write(b)
	s.size += int64(n)
	if err != nil {
		err = scratchError(err)
	}
	return n, err
}

func (s *scratch) ReadAt(b []byte, offset int64) (int, error) { return s.file.ReadAt(b, offset) }

func (s *scratch) Close() error {
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

func scratchError(err error) error {
	return fmt.Errorf("cannot keep a temporary copy (set TMPDIR to a folder with room): %w", err)
}
