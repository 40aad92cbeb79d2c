package file

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// A target is a file being written, either at its path or beside it.
type target struct {
	*os.File
	path        string // where the file ends up, with links followed
	regular     bool   // not a device or a FIFO
	beside      bool
	noOverwrite bool
}

func createTarget(path string, cfg WriterConfig) (*target, error) {
	t := &target{path: path, regular: true, noOverwrite: cfg.NoOverwrite}
	old, err := os.Stat(path)
	exists := err == nil
	switch {
	case path == "":
		return nil, errors.New("the name is empty")
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case exists && old.IsDir(), os.IsPathSeparator(path[len(path)-1]):
		return nil, errors.New("is a folder; name a file")
	case exists && !old.Mode().IsRegular():
		t.regular = false
		t.File, err = os.OpenFile(path, os.O_WRONLY, 0)
	case exists && cfg.NoOverwrite:
		return nil, fs.ErrExist
	case cfg.InPlace && cfg.NoOverwrite:
		t.File, err = os.OpenFile(Resolve(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	case cfg.InPlace:
		t.File, err = os.OpenFile(Resolve(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	default:
		err = t.createBeside(old)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no folder %s to write it in", filepath.Dir(path))
	}
	return t, err
}

// createBeside makes a file that can take the place of old, which may be nil.
func (t *target) createBeside(old fs.FileInfo) (err error) {
	mode := fs.FileMode(0o666)
	t.path = Resolve(t.path)
	if old != nil {
		// A rename would replace even a file that is protected from writing.
		if err := checkWritable(t.path); err != nil {
			return err
		}
		mode = old.Mode().Perm()
	}
	t.beside = true
	name := filepath.Join(filepath.Dir(t.path), fmt.Sprintf("%s%016x.partial", partialPrefix(t.path), rand.Uint64()))
	if t.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err == nil && old != nil {
		_ = t.Chmod(mode) // Undoes the umask, on file systems that have modes.
	}
	return err
}

// partialPrefix starts the name of every file that is written beside a path. It
// holds a hash, as the path's own name may leave no room for more.
func partialPrefix(path string) string {
	return fmt.Sprintf(".deconv-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(path))))
}

// RemovePartials removes, as far as it can, what killed programs were writing
// beside a path. No other may be writing that path now.
func RemovePartials(path string) {
	path = Resolve(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if ours, _ := filepath.Match(partialPrefix(path)+"*.partial", entry.Name()); ours {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// maxLinks is Linux's limit on a chain of symbolic links.
const maxLinks = 40

// Resolve returns the absolute path of the file that writing to path would
// change. It follows symbolic links, also one whose target does not exist yet.
func Resolve(path string) string {
	for range maxLinks {
		dir, name := filepath.Split(path) // not cleaned, as ".." may follow a link
		if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
			dir, path = resolved, filepath.Join(resolved, name)
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = next
		if !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		if here, err = filepath.EvalSymlinks(here); err == nil {
			return filepath.Join(here, path)
		}
	}
	return path
}

// Place moves a recording that is being written beside its path to that path,
// and from then on writes it as [WriterConfig.InPlace] does. A live recording
// calls it once its first frames are written, so that an old file is replaced
// only by a new one that has something in it. It may follow a failed Write.
func (w *Writer) Place() error {
	if w.target == nil || w.closed {
		return nil
	}
	if w.held {
		return fail(w.path, errors.New("a recording whose level is to be fitted cannot be written in place"))
	}
	w.InPlace = true
	err := w.updateHeader()
	if err == nil {
		err = w.target.place()
	}
	if err == nil && w.meta != nil {
		err = w.meta.target.place()
	}
	if err != nil {
		w.err = fail(w.path, err)
		return w.err
	}
	return nil
}

// place commits a file that is beside its path, and opens it again there. Windows
// cannot rename one that is open.
func (t *target) place() error {
	if !t.beside {
		return nil
	}
	if err := t.commit(); err != nil {
		return err
	}
	f, err := os.OpenFile(t.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	t.File, t.beside = f, false
	_, err = f.Seek(0, io.SeekEnd)
	return err
}

func checkWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

// commit closes the file and puts it at its path.
func (t *target) commit() error {
	if t.regular && !t.beside {
		_ = t.Sync() // Not every file system can, and the samples are written either way.
	}
	err := t.Close()
	if !t.beside {
		return err
	}
	if _, statErr := os.Stat(t.path); err == nil && statErr == nil && t.noOverwrite {
		err = fs.ErrExist
	}
	if err == nil {
		err = os.Rename(t.Name(), t.path)
	}
	if err != nil {
		t.discard()
	}
	return err
}

// discard closes and removes the file, as far as it can.
func (t *target) discard() {
	_ = t.Close()
	if t.regular {
		_ = os.Remove(t.Name())
	}
}
