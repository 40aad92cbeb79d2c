package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stampLayout is a time in UTC, as it stands in the name of a file.
const stampLayout = "20060102T150405Z"

// SetAside renames what is at a path, so that a new result can take its place. For
// "capture.wav" the name is like "capture-20261226T093000Z.wav", with the time in UTC
// at which it was last written. It returns that name, or "" if the path holds nothing.
// The type is as for [Paths].
func SetAside(path, typ string) (string, error) {
	var old fs.FileInfo
	for _, part := range Paths(path, typ) {
		if info, err := os.Stat(part); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			old = info
		}
	}
	if old == nil {
		return "", nil
	}
	ext := filepath.Ext(path)
	stem := strings.TrimSuffix(path, ext)
	if link, err := os.Lstat(path); err == nil && !link.Mode().IsRegular() { // A file stays on its own disk.
		stem = filepath.Join(filepath.Dir(Resolve(path)), filepath.Base(stem))
	}
	stem += "-" + old.ModTime().UTC().Format(stampLayout)
	aside := stem + ext
	for count := 2; slices.ContainsFunc(Paths(aside, typ), exists); count++ {
		aside = fmt.Sprintf("%s-%d%s", stem, count, ext)
	}
	return aside, Move(path, aside, typ)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Move renames a result, with both its files if it is SigMF. It follows links.
func Move(from, to, typ string) error {
	targets := Paths(to, typ)
	for i, part := range Paths(from, typ) {
		if err := os.Rename(Resolve(part), Resolve(targets[i])); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fail(part, err)
		}
	}
	return nil
}
