package file

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const zipMagic = "PK\x03\x04"

// openNPZ reads NumPy's zip archive of named arrays.
func openNPZ(in *input) (recording, error) {
	body, err := in.rest(0)
	if err != nil {
		return recording{}, err
	}
	archive, err := zip.NewReader(body, body.Size())
	if err != nil {
		return recording{}, errors.New("is not a whole zip archive; if it is a workbook, save the table as CSV")
	}
	set := &variableSet{in: in, unpacked: unpackingStore{in: in}}
	set.unpacked.allow(body.Size())
	for _, member := range archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok {
			continue
		}
		if err := set.checkCount(); err != nil {
			return recording{}, err
		}
		if err := set.addMember(strings.ToValidUTF8(name, "?"), member, body); err != nil {
			return recording{}, fmt.Errorf("%.60s: %w", member.Name, err)
		}
	}
	if len(set.variables)+len(set.others) == 0 {
		return recording{}, errors.New("is a zip archive without NumPy arrays, as a workbook is; save the table as CSV, or unzip it")
	}
	if !fillsFile(body) {
		in.warnings.add("the file holds more than the archive that was read, such as another joined to it")
	}
	return set.open()
}

// fillsFile reports whether the record that ends a zip archive ends the file, and
// the directory that it locates from the file's start comes just before.
func fillsFile(file *io.SectionReader) bool {
	const zip64Records = 76 // bytes that may lie between the two
	var end [22]byte
	at := file.Size() - int64(len(end))
	_, err := file.ReadAt(end[:], at)
	size, offset := unsigned(end[12:16]), unsigned(end[16:20])
	return err == nil && string(end[:4]) == "PK\x05\x06" && (offset == placeholder || int64(offset+size)+zip64Records >= at)
}

// addMember adds the array in a member of the archive, which lies in body.
func (s *variableSet) addMember(name string, member *zip.File, body *io.SectionReader) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close() //nolint:errcheck // Nothing is written.
	dict, start, err := readNPYHeader(r)
	if err != nil {
		return err
	}
	a, err := parseNPYHeader(dict, s.in.Flat)
	if err != nil {
		s.passOver(name, int64(member.UncompressedSize64), !strings.Contains(dict, "<U") && !strings.Contains(dict, "|S") && !errors.Is(err, errNoSamples))
		return nil //nolint:nilerr // Another array may be the signal.
	}
	var data *io.SectionReader
	switch size := int64(member.UncompressedSize64) - start; {
	case member.Method == zip.Store:
		offset, _ := member.DataOffset() // Open has found it.
		data = io.NewSectionReader(body, offset+start, min(int64(member.CompressedSize64), body.Size()-offset)-start)
	case size > smallVariable:
		open := func() (io.Reader, error) {
			r, err := member.Open()
			if err == nil {
				_, err = io.CopyN(io.Discard, r, start)
			}
			return r, err
		}
		data = io.NewSectionReader(&inflater{open: open, size: size, store: &s.unpacked}, 0, size)
	default:
		if data, err = s.unpacked.unpack(r, size); err != nil {
			return err
		}
	}
	if data.Size() < a.size() {
		return fmt.Errorf("it claims %d by %d values and holds fewer", a.rows, a.columns)
	}
	s.variables = append(s.variables, a.variable(name, data))
	return nil
}
