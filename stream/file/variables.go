package file

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/deconv/deconv/stream"
)

const (
	maxVariables = 1 << 14
	// A variable of fewer than shortVariable samples is taken for settings, and not for the
	// signal, if one that cannot be read has dwarfs times its bytes.
	shortVariable, dwarfs = 1000, 16
)

// A variable is a named array of numbers, of at most two dimensions.
type variable struct {
	name          string
	rows, columns int64
	sizes         []int64 // of every axis, as the file has them
	byRows        bool    // it is stored row after row, not column after column
	paired        bool    // it is complex, with each imaginary part after its real part
	parts         []part  // the values; or their real parts, and then the imaginary
}

type part struct {
	data     *io.SectionReader
	encoding encoding
}

// A variableSet is the contents of a MAT or NPZ file.
type variableSet struct {
	in            *input
	variables     []variable
	others        []string // the names of those that are not numeric vectors or matrices
	unread        []string // of the others, those that may hold a signal
	largestUnread int64    // bytes
	unpacked      unpackingStore
	cut           bool // the file ends within a variable
}

func (s *variableSet) checkCount() error {
	if len(s.variables)+len(s.others) >= maxVariables {
		return fmt.Errorf("it has more than %d variables; save the signal in a file of its own", maxVariables)
	}
	return nil
}

// passOver notes a variable of so many bytes that cannot be read.
func (s *variableSet) passOver(name string, size int64, mayBeSignal bool) {
	s.others = append(s.others, name)
	if mayBeSignal {
		s.unread = append(s.unread, name)
		s.largestUnread = max(s.largestUnread, size)
	}
}

// open makes channels of the variables that have the length of the one asked for,
// or else of the longest.
func (s *variableSet) open() (recording, error) {
	in := s.in
	lead, asked, err := s.lead()
	if err != nil {
		return recording{}, err
	}
	frames := lead.frames()
	var chosen, times []variable
	var leftOut []string
	for _, v := range s.variables {
		switch {
		case v.frames() == frames && v.isTime() && v.name != lead.name:
			times = append(times, v)
		case v.frames() == frames && v.width() == lead.width() && (!in.Flat || v.name == lead.name):
			chosen = append(chosen, v)
		case v.frames() > 1:
			leftOut = append(leftOut, v.name)
		}
	}
	if len(leftOut) > 0 && !asked {
		in.warnings.add("variables unlike %s in length or kind are left out unless chosen by name: %s", lead.name, someOf(leftOut))
	}
	if len(s.unread) > 0 && !asked {
		in.warnings.add("variables that are not plain vectors or matrices, such as 3-D arrays and objects, are left out: %s", someOf(s.unread))
	}
	if s.cut {
		in.warnings.add("truncated: it ends within a variable")
	}

	rate, frequency := s.settings()
	format := stream.Format{Rate: rate, Complex: lead.width() == 2}
	var planes []plane
	var names []string
	for _, v := range chosen {
		first := format.Channels
		format.Channels += int(min(v.channels(), 1<<30))
		if err := checkFormat(format); err != nil {
			return recording{}, err
		}
		planes, names = append(planes, v.planes(first)...), append(names, v.names()...)
	}
	rec := in.planar(planes, format, frames)
	rec.names, rec.shape = names, in.shapeOf(lead)
	if frequency > 0 {
		rec.segments = []Segment{{Frequency: frequency}}
	}
	if len(times) > 0 && rate == 0 {
		return in.timed(rec, times[0])
	}
	return rec, nil
}

// lead returns the variable that the others must be like, and whether the
// caller asked for it.
func (s *variableSet) lead() (lead variable, asked bool, err error) {
	var names []string
	for _, v := range s.variables {
		names = append(names, v.name)
		if lead.name == "" || v.frames() > lead.frames() || v.frames() == lead.frames() && lead.isTime() {
			lead = v
		}
	}
	var needed []string
	for _, channel := range s.in.Needed {
		if name, _, _ := strings.Cut(channel, ":"); slices.Contains(names, name) && !strings.Contains(channel[len(name):], "-") {
			needed = append(needed, channel)
		} else {
			needed = append(needed, strings.Split(channel, "-")...)
		}
	}
	for _, needed := range needed {
		name, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(needed), "+", ":"), ":")
		index := ChannelIndex(names, name)
		switch {
		case name == "" || isDigit(name[0]): // An index counts channels, not variables.
		case slices.Contains(s.others, name):
			return lead, false, fmt.Errorf("%s is not a numeric vector or matrix", name)
		case index < 0:
			return lead, false, fmt.Errorf("has no variable %q; it has %s", name, someOf(append(names, s.others...)))
		case !asked:
			lead, asked = s.variables[index], true
		case s.variables[index].frames() != lead.frames() || s.variables[index].width() != lead.width():
			return lead, false, fmt.Errorf("%s and %s differ in length or kind; choose one", lead.name, name)
		}
	}
	switch {
	case lead.name != "" && lead.frames() == 1 && len(s.unread) > 0 && !asked:
		return lead, false, fmt.Errorf("holds no numeric vector or matrix, only single numbers and %s", someOf(s.unread))
	case lead.name != "" && lead.frames() < shortVariable && s.largestUnread > dwarfs*lead.parts[0].data.Size() && !asked:
		return lead, false, fmt.Errorf("its largest variable cannot be read (%s); save the signal as a plain vector or matrix, or give --channel %s",
			someOf(s.unread), lead.name)
	case lead.name != "":
		return lead, asked, nil
	case s.cut:
		return lead, false, errMATDamaged
	case len(s.others) > 0:
		return lead, false, fmt.Errorf("holds no numeric vector or matrix, only %s", someOf(s.others))
	}
	return lead, false, errors.New("holds no variables")
}

// settings returns the rate that a scalar such as fs or dt gives, and the frequency
// that a Tektronix analyzer was tuned to. Either may be 0.
func (s *variableSet) settings() (rate, frequency float64) {
	var rates statedRates
	for _, v := range s.variables {
		if v.frames() != 1 {
			continue
		}
		x, err := v.parts[0].read(make([]float64, 1), make([]byte, 8))
		if err != nil || len(x) == 0 {
			continue
		}
		rates.add(v.field(), x[0])
		if v.field() == "InputCenter" {
			frequency = x[0]
		}
	}
	return rates.rate(s.in.warnings), frequency
}

// shapeOf returns the shape of a variable, if arrays are read flat.
func (in *input) shapeOf(v variable) Shape {
	if !in.Flat {
		return Shape{}
	}
	return Shape{Sizes: v.sizes, ColumnMajor: !v.byRows}
}

// field returns the name without those of the structs that it is in.
func (v variable) field() string { return v.name[strings.LastIndex(v.name, ".")+1:] }

func (v variable) channels() int64 { return v.rows * v.columns / v.frames() }

func (v variable) frames() int64 {
	if rowsAreChannels(v.rows, v.columns) {
		return v.columns
	}
	return v.rows
}

func (v variable) names() []string {
	if v.channels() == 1 {
		return []string{v.name}
	}
	names := make([]string, v.channels())
	for c := range names {
		names[c] = fmt.Sprintf("%s:%d", v.name, c)
	}
	return names
}

// width returns the values in a sample: 2 if it is complex, and otherwise 1.
func (v variable) width() int {
	if v.paired {
		return 2
	}
	return len(v.parts)
}

// interleaved reports whether v is stored frame after frame.
func (v variable) interleaved() bool {
	return v.channels() == 1 || v.byRows != rowsAreChannels(v.rows, v.columns)
}

// planes returns v as the channels from first on.
func (v variable) planes(first int) (planes []plane) {
	each := v.width() / len(v.parts) // values of a sample in a part
	for k, p := range v.parts {
		offsets := make([]int, int(v.channels())*each)
		for i := range offsets {
			offsets[i] = first*v.width() + i*len(v.parts) + k
		}
		run := each
		if v.interleaved() {
			run = len(offsets)
		}
		size := v.frames() * int64(run*p.encoding.size)
		for i := range len(offsets) / run {
			planes = append(planes, newPlane(section(p.data, int64(i)*size, size), p.encoding, offsets[i*run:][:run]))
		}
	}
	return planes
}

// read returns the next values of the part, in dst, and none at its end. It reads them through buf.
func (p part) read(dst []float64, buf []byte) ([]float64, error) {
	n, err := io.ReadFull(p.data, buf[:len(dst)*p.encoding.size])
	if err != nil && !isEnd(err) {
		return nil, err
	}
	dst = dst[:n/p.encoding.size]
	decode(dst, buf[:len(dst)*p.encoding.size], p.encoding)
	return dst, nil
}

// someOf lists the first few names.
func someOf(names []string) string {
	const few = 12
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
