package file

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// A Pending is a result other than samples, such as a saved filter, that is
// written at the end of a run. It is opened at the start, so that a bad path is
// refused before the work, and beside its path, so that a failed run leaves an
// old file as it was.
type Pending struct {
	target *target
	path   string
}

// CreatePending starts a result at path. A device or a FIFO is written directly.
// End it with [Pending.Commit] or [Pending.Abort].
func CreatePending(path string) (*Pending, error) {
	t, err := createTarget(path, WriterConfig{})
	if err != nil {
		return nil, fail(path, err)
	}
	return &Pending{t, path}, nil
}

// Write adds to the file, for a result that is made as the run goes.
func (p *Pending) Write(b []byte) (int, error) {
	n, err := p.target.Write(b)
	if err != nil {
		return n, fail(p.path, err)
	}
	return n, nil
}

// Place moves the file to its path, where it then grows and outlasts a crash. Abort
// keeps it from then on.
func (p *Pending) Place() error {
	if err := p.target.place(); err != nil {
		return fail(p.path, err)
	}
	return nil
}

// Fill has write fill the file, and waits until that is on the disk. The path is
// still untouched, so several results can be filled before any is committed.
func (p *Pending) Fill(write func(io.Writer) error) error {
	err := write(p.target)
	if err == nil && p.target.regular {
		err = syncFile(p.target.File)
	}
	if err != nil {
		p.Abort()
		return fail(p.path, err)
	}
	return nil
}

// Commit has write, unless that is nil, fill the file, and puts it at its path.
// After a power cut the path holds the old file or the new, whole.
func (p *Pending) Commit(write func(io.Writer) error) error {
	if write != nil {
		if err := p.Fill(write); err != nil {
			return err
		}
	}
	if err := p.target.commit(); err != nil {
		return fail(p.path, err)
	}
	if dir, err := os.Open(filepath.Dir(p.target.path)); err == nil {
		_ = dir.Sync() // Not every system can, and the file is whole either way.
		_ = dir.Close()
	}
	return nil
}

// syncFile is Sync, on a file system that has it.
func syncFile(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// Abort leaves the path as it was. After Commit, or on a nil Pending, it does
// nothing, so it can be deferred.
func (p *Pending) Abort() {
	switch {
	case p == nil:
	case p.target.beside:
		p.target.discard()
	default:
		_ = p.target.Close() // The caller already has the failure that matters.
	}
}
