package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// A pendingFile is a result that is written at the end of a run. It is opened
// at the start, so that a bad path is refused before the work, and beside its
// path, so that a failed run leaves an old file as it was.
type pendingFile struct {
	file *os.File
	path string // with links followed
}

func createPending(path string) (*pendingFile, error) {
	p := &pendingFile{path: resolvePath(path)}
	name := filepath.Join(filepath.Dir(p.path), fmt.Sprintf(".deconv-%016x.partial", rand.Uint64()))
	flags, mode := os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(0o666)
	old, err := os.Stat(path)
	switch {
	case os.IsPathSeparator(path[len(path)-1]), err == nil && old.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file", path)
	case err == nil && !old.Mode().IsRegular(): // A device or a FIFO is written directly.
		p.path, name, flags = path, path, os.O_WRONLY
	case err == nil && old.Mode()&0o200 == 0:
		return nil, fmt.Errorf("%s is read-only", path)
	case err == nil:
		mode = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	if p.file, err = os.OpenFile(name, flags, mode); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no folder %s to write it in", path, filepath.Dir(path))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return p, nil
}

// commit has write fill the file, and puts it at its path.
func (p *pendingFile) commit(write func(io.Writer) error) error {
	err := errors.Join(write(p.file), p.file.Close())
	if err == nil && p.file.Name() != p.path {
		err = os.Rename(p.file.Name(), p.path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	return nil
}

// abort removes what commit has not put in place.
func (p *pendingFile) abort() {
	_ = p.file.Close() // It is being thrown away, or is closed already.
	if p.file.Name() != p.path {
		_ = os.Remove(p.file.Name())
	}
}

// resolvePath returns the absolute path of a file that need not exist, with links followed.
func resolvePath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// samePath reports whether writing a would replace b.
func samePath(a, b string) bool { return a != os.DevNull && resolvePath(a) == resolvePath(b) }
