package file

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/deconv/deconv/stream"
)

const (
	unknown  = -1              // a length that is not known
	blockLen = stream.BlockLen // values converted at once; at least the longest frame
	maxBytes = 1 << 46         // 70 TB: a header that claims more is damaged
	magicLen = 8               // bytes that tell a type
	// readAhead, in bytes, is less than any block of samples, which so goes round the buffer.
	readAhead = 1 << 14
)

// A ReaderConfig says what a recording does not say for itself.
type ReaderConfig struct {
	// Type is one of [Types]. By default the extension names it or, failing
	// that, the first bytes do.
	Type string
	// Rate, in frames a second, replaces the recording's own. The rows of a table are
	// then taken as evenly spaced, whatever their times.
	Rate float64
	// AnyTimes takes them so too, for a caller to whom time does not matter. By default,
	// missing rows are gaps, and times that are not even are an error.
	AnyTimes bool
	// RemoveOffset subtracts each channel's first value from it. Text, doubles and
	// 32-bit integers are rounded to float32 only afterwards.
	RemoveOffset bool
	// Rounding says what to do if that rounding spoils a channel that is needed.
	Rounding Rounding
	// IQ takes each pair of real channels as one I/Q channel. That is also done if
	// their names or the recorder say so, unless Needed asks for I or Q alone.
	IQ bool
	// RawChannels is the number of channels interleaved in a raw type. The
	// default is 1.
	RawChannels int
	// Needed lists the channels that the caller will use, as [ParseChannel]
	// takes them. The default is all. It chooses among MAT variables of different
	// lengths, and a bad cell in another column of a table reads as NaN.
	Needed []string
	// Flat reads an array of NPY, NPZ or MAT, of any number of axes, as one channel in the
	// order in which it is stored. [Reader.Shape] describes it. Other types are read as
	// usual, with no warning of a table that is wider than it is long.
	Flat bool

	// The rest settle how a text table is laid out, which by default is found from
	// its first lines. Messages name each as the command's flag, such as --skip-rows.

	// Delimiter is the character between cells. A space is any run of spaces and tabs.
	Delimiter byte
	// Decimal is the decimal mark, '.' or ','. The other may part thousands.
	Decimal byte
	// SkipRows is the number of lines to pass over before the table is looked for.
	SkipRows int
	// TimeColumn is the name of the column of times, or its number from 1. With
	// "none", every column of numbers is a channel.
	TimeColumn string
}

// A Reader is a recording as a [stream.GapSource].
type Reader struct {
	recording
	path       string
	typ        string
	name       recorderName
	warnings   warnings
	closers    []io.Closer
	paths      []string
	first      []float32 // the first frame, read on opening and not yet delivered
	narrower   *narrower // nil if float32 holds every value
	position   int64     // frames read
	ahead      []Segment // those that have not been reached
	lost       int64     // frames that a segment says are missing before the last read
	quadrature quadrature
	err        error // what ended the stream
}

// A recording is what a type's header says, and the way to its samples.
type recording struct {
	format   stream.Format
	names    []string // nil if the channels have none
	frames   int64    // or unknown
	encoding string
	ceiling  float64
	isIQ     bool    // the recorder says that the real channels are pairs of I and Q
	start    float64 // the time of the first frame, in seconds, if a time axis gives it
	segments []Segment
	metadata Metadata
	shape    Shape        // of a flat array
	gap      func() int64 // if not nil, [stream.GapSource.Gap]
	atEnd    func()       // if not nil, called after the last frame to report what is left
	// read is [stream.Source.Read] for a dst of one or more whole frames. It is
	// not called again after an error.
	read func(dst []float32) (int, error)
	// readWide takes its place where float32 cannot hold every value.
	readWide func(dst []float64) (int, error)
}

// Open opens the recording at path, which may be a FIFO or a device. It reads
// as far as the first frame, and fails if there is none.
func Open(path string, cfg ReaderConfig) (*Reader, error) {
	typ, err := typeOf(cfg.Type, path)
	if err != nil {
		return nil, err
	}
	name := parseRecorderName(path, typ)
	cfg.Type = cmp.Or(cfg.Type, name.typ)
	if typ == "sigmf" {
		meta, err := sigmfMetaPath(path)
		if err != nil {
			return nil, fail(path, err)
		}
		path = meta
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fail(path, err)
	}
	r := &Reader{path: path, closers: []io.Closer{f}, paths: []string{path}, name: name}
	return r.begin(f, cfg)
}

// NewReader is like [Open] for a recording that src holds. Closing the Reader
// does not close src.
func NewReader(src io.Reader, cfg ReaderConfig) (*Reader, error) {
	return new(Reader).begin(src, cfg)
}

func (r *Reader) begin(src io.Reader, cfg ReaderConfig) (_ *Reader, err error) {
	if cfg.Type, err = typeOf(cfg.Type, r.path); err == nil {
		if err = r.open(src, cfg); err != nil {
			err = fail(r.path, err)
		}
	}
	if err != nil {
		_ = r.Close() // Nothing was written.
		return nil, err
	}
	return r, nil
}

func (r *Reader) open(src io.Reader, cfg ReaderConfig) (err error) {
	in := &input{
		Reader: bufio.NewReaderSize(src, readAhead), ReaderConfig: cfg,
		path: r.path, size: unknown, warnings: &r.warnings, owner: r,
	}
	if err := in.inspect(src); err != nil {
		return err
	}
	r.typ = in.Type
	if r.recording, err = fileTypes[in.Type].open(in); err != nil {
		if in.guessed && errors.Is(err, errNoTable) {
			return ErrUnknownType
		}
		return err
	}
	if r.name.rate > 0 {
		r.format.Rate = cmp.Or(r.format.Rate, r.name.rate)
		r.isIQ = true
		if r.segments == nil {
			r.segments = []Segment{r.name.segment}
		}
	}
	r.format.Rate = cmp.Or(cfg.Rate, r.format.Rate)
	if err := checkFormat(r.format); err != nil {
		return err
	}
	if !r.format.Complex && in.takesFirstPair(&r.recording) {
		in.keepFirstPair(&r.recording)
	}
	if !r.format.Complex && in.takesPairs(&r.recording) {
		if err := r.pair(); err != nil {
			return err
		}
	}
	if r.readWide == nil && cfg.RemoveOffset {
		r.readWide = widen(r.read)
	}
	if r.readWide != nil {
		r.narrower = newNarrower(r.readWide, r.neededValues(cfg.Needed), in)
		r.read = r.narrower.read
	}
	r.ahead = r.segments
	r.first = make([]float32, r.format.FrameLen())
	n, err := r.readSegment(r.first)
	switch {
	case n == 0 && errors.Is(err, io.EOF):
		return errNoSamples
	case n == 0:
		return err
	}
	r.end(err)
	return nil
}

func checkFormat(f stream.Format) error {
	if f.Channels < 1 || f.Channels > MaxChannels {
		return fmt.Errorf("%d channels are outside the range of 1 to %d", f.Channels, MaxChannels)
	}
	if !(f.Rate >= 0 && f.Rate <= MaxRate) {
		return fmt.Errorf("a rate of %g Hz is outside the range of 0 to %g", f.Rate, MaxRate)
	}
	return nil
}

// pair takes the real channels two by two as I and Q.
func (r *recording) pair() error {
	if r.format.Channels%2 != 0 {
		return fmt.Errorf("I/Q needs channels in pairs, and it has %d", r.format.Channels)
	}
	putIFirst(r)
	r.format.Channels /= 2
	r.format.Complex = true
	r.names = pairedNames(r.names)
	return nil
}

// neededValues returns whether each value of a frame is in one of the needed channels.
func (r *Reader) neededValues(needed []string) (values []bool) {
	channels, found := neededOf(r.Names(), needed)
	for _, used := range channels {
		values = append(values, slices.Repeat([]bool{used || !found}, r.format.FrameLen()/len(channels))...)
	}
	return values
}

// widen returns a read of float64 values, given one of float32.
func widen(read func([]float32) (int, error)) func([]float64) (int, error) {
	block := make([]float32, blockLen)
	return func(dst []float64) (int, error) {
		n, err := read(block[:len(dst)])
		for i, x := range block[:n] {
			dst[i] = float64(x)
		}
		return n, err
	}
}

// Format implements [stream.Source].
func (r *Reader) Format() stream.Format { return r.format }

// Read implements [stream.Source]. A truncated recording ends with io.EOF at
// its last whole frame, and a warning.
func (r *Reader) Read(dst []float32) (int, error) {
	dst = dst[:len(dst)-len(dst)%r.format.FrameLen()]
	switch {
	case len(dst) == 0:
		return 0, io.ErrShortBuffer
	case r.first != nil:
		n := copy(dst, r.first)
		r.first = nil
		return n, nil
	case r.err != nil:
		return 0, r.err
	}
	n, err := r.readSegment(dst)
	r.end(err)
	if r.format.FrameLen() == 2 && !r.format.Complex {
		r.quadrature.add(dst[:n])
	}
	return n, r.err
}

// readSegment reads no further than the next frames that were lost in recording.
func (r *Reader) readSegment(dst []float32) (int, error) {
	r.lost = 0
	for len(r.ahead) > 0 && (r.ahead[0].Lost <= 0 || r.ahead[0].Start <= r.position) {
		r.lost += min(max(r.ahead[0].Lost, 0), longestGap)
		r.ahead = r.ahead[1:]
	}
	frameLen := r.format.FrameLen()
	if len(r.ahead) > 0 {
		dst = dst[:frameLen*int(min(int64(len(dst)/frameLen), r.ahead[0].Start-r.position))]
	}
	n, err := r.read(dst)
	r.position += int64(n / frameLen)
	return n, err
}

// Gap implements [stream.GapSource]. Frames are missing where a table's times or
// SigMF's captures say so.
func (r *Reader) Gap() int64 {
	if r.gap != nil {
		return r.gap()
	}
	return r.lost
}

// Exact returns the values of the last Read as they were before rounding to float32.
// It is nil for a recording that needs no rounding, and good until the next Read.
func (r *Reader) Exact() []float64 {
	if r.narrower == nil {
		return nil
	}
	return r.narrower.exact
}

// Start returns the time of the first frame, in seconds, if a table has times, and
// otherwise 0. A date counts from 1970, and is taken as UTC unless it has a zone.
func (r *Reader) Start() float64 { return r.start }

// Shape returns that of an array that is read flat. It has no sizes for any other recording.
func (r *Reader) Shape() Shape { return Shape{slices.Clone(r.shape.Sizes), r.shape.ColumnMajor} }

// Metadata returns what a SigMF recording says of itself.
func (r *Reader) Metadata() Metadata { return r.metadata }

// end records err, if there is one, as the end of the stream.
func (r *Reader) end(err error) {
	if r.err = err; err != nil && !errors.Is(err, io.EOF) {
		r.err = fail(r.path, err)
	} else if err != nil && r.atEnd != nil {
		r.atEnd()
	}
}

// Names returns a name for each channel: the recording's own, or else the
// channel's index.
func (r *Reader) Names() []string { return numbered(r.names, r.format.Channels) }

// Frames returns the length of the whole recording, or -1 if only reading it
// will tell. From a pipe it is the header's claim.
func (r *Reader) Frames() int64 { return r.frames }

// Segments returns when and at what frequency the recording was made, and where
// frames were lost. It is nil unless the recorder says, in metadata or the file's name.
func (r *Reader) Segments() []Segment { return slices.Clone(r.segments) }

// Paths returns the files that are being read: two for SigMF, and none after
// [NewReader].
func (r *Reader) Paths() []string { return slices.Clone(r.paths) }

// Type returns the entry of [Types] that is being read.
func (r *Reader) Type() string { return r.typ }

// Encoding describes how values are stored, as in "16-bit integer".
func (r *Reader) Encoding() string { return r.encoding }

// Ceiling returns the largest value that integer PCM can hold, just under 1;
// the least is -1. It is 0 for other encodings, which do not clip.
func (r *Reader) Ceiling() float64 { return r.ceiling }

// Warnings returns what was found amiss so far, such as truncation. The list is
// complete once Read has returned io.EOF.
func (r *Reader) Warnings() []string { return slices.Clone(r.warnings) }

// Close releases the files that the Reader opened.
func (r *Reader) Close() error {
	var errs []error
	for _, c := range r.closers {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
