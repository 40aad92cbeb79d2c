package file

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/deconv/deconv/stream"
)

// A Writer is a recording as a [stream.GapSink]. It does no buffering, so write
// blocks rather than single frames.
type Writer struct {
	output
	layout
	dst     io.Writer
	target  *target // nil if the caller owns dst
	buf     []byte
	singles []float32

	gain      float64
	stored    encoding   // of the values in the file, which differs while they are held
	held      bool       // values are stored as floats until Close has chosen their scale
	floatPeak float64    // of the values stored as floats
	quantizer *quantizer // nil unless it is integer PCM

	frames int64
	size   int64     // bytes in the header and the whole frames
	lost   int64     // frames in the gaps so far
	filled int64     // of those, how many have been filled in
	last   []float64 // the last frame, if gaps are filled
	err    error     // the first failure
	closed bool
}

// An output is what a type is asked to write.
type output struct {
	WriterConfig
	path     string // "" for a pipe
	format   stream.Format
	warnings warnings
}

// A layout is how a type writes it.
type layout struct {
	encoding encoding
	// header, if not nil, appends the header for a number of frames that may be
	// unknown. Its length does not depend on that number.
	header      func(b []byte, frames int64) []byte
	needsLength bool // the header cannot do without the number of frames
	padded      bool // the file's length must be even

	title     []byte     // a header that never changes
	separator byte       // between the cells of a table; 0 for other types
	meta      *sigmfMeta // nil for other types
}

// Create starts a recording at path. A device or a FIFO is written directly.
// End it with [Writer.Close] or [Writer.Abort].
func Create(path string, format stream.Format, cfg WriterConfig) (*Writer, error) {
	w, err := newWriter(path, format, cfg)
	if err != nil {
		return nil, err
	}
	if w.meta != nil && cfg.InPlace && !cfg.NoOverwrite {
		// Fail, if at all, before old samples are overwritten.
		if err := checkWritable(w.meta.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fail(w.meta.path, err)
		}
	}
	if w.target, err = createTarget(w.path, cfg); err != nil {
		return nil, fail(w.path, err)
	}
	if w.meta != nil {
		if err := w.meta.create(cfg); err != nil {
			w.target.discard()
			return nil, fail(w.meta.path, err)
		}
	}
	w.held = cfg.Level == FittedLevel && w.target.beside && (w.quantizer != nil || w.Type == "wav")
	if w.held {
		w.stored = f32
		if w.encoding.wide() {
			w.stored = f64
		}
	}
	return w.start(w.target)
}

// NewWriter starts a recording on dst, which it neither seeks nor closes. A WAV
// header then states no length, as is usual on a pipe.
func NewWriter(dst io.Writer, format stream.Format, cfg WriterConfig) (*Writer, error) {
	w, err := newWriter("", format, cfg)
	if err != nil {
		return nil, err
	}
	return w.start(dst)
}

func newWriter(path string, format stream.Format, cfg WriterConfig) (_ *Writer, err error) {
	if cfg.Type, err = typeOf(cfg.Type, path); err != nil {
		return nil, err
	}
	w := &Writer{output: output{WriterConfig: cfg, path: path, format: format}, gain: 1}
	create := fileTypes[cfg.Type].create
	err = checkFormat(format)
	switch {
	case err != nil:
	case cfg.Type == "":
		err = ErrUnknownType
	case create == nil:
		err = fmt.Errorf("%s can be read but not written", cfg.Type)
	case !(math.Abs(cfg.Headroom) <= MaxHeadroom):
		err = fmt.Errorf("a headroom of %g dB is outside the range of ±%d", cfg.Headroom, MaxHeadroom)
	case cfg.Names != nil && len(cfg.Names) != format.Channels:
		err = fmt.Errorf("%d names do not fit %d channels", len(cfg.Names), format.Channels)
	default:
		w.layout, err = create(&w.output)
	}
	if err != nil {
		return nil, fail(path, err)
	}
	valueSize := f64.size
	if w.separator != 0 {
		valueSize = maxCellLen
	}
	w.stored = w.encoding
	if cfg.IntegerBits() != 0 {
		w.quantizer = newQuantizer(w.encoding, format.FrameLen())
	}
	if w.quantizer != nil || cfg.Type == "wav" {
		w.gain = math.Pow(10, -cfg.Headroom/20)
	}
	if cfg.FillGaps && !w.MarksGaps() {
		w.last = make([]float64, format.FrameLen())
	}
	w.buf, w.singles = make([]byte, 0, blockLen*valueSize), make([]float32, blockLen)
	return w, nil
}

func (w *Writer) start(dst io.Writer) (*Writer, error) {
	w.dst = dst
	if w.needsLength && !w.seekable() {
		w.Abort()
		return nil, fail(w.path, fmt.Errorf("%s starts with its length, so it cannot be written to a pipe; name a file", w.Type))
	}
	header := w.title
	if w.header != nil {
		header = w.header(w.buf, unknown)
	}
	if header != nil {
		n, err := dst.Write(header)
		if err != nil {
			w.Abort()
			return nil, fail(w.path, err)
		}
		w.size = int64(n)
	}
	return w, nil
}

// Write implements [stream.Sink]. After one failure, every Write fails.
func (w *Writer) Write(src []float32) error { return write(w, src) }

// WriteExact is like Write for values with more digits, such as those of [Reader.Exact].
func (w *Writer) WriteExact(src []float64) error { return write(w, src) }

func write[T float32 | float64](w *Writer, src []T) error {
	frameLen := w.format.FrameLen()
	switch {
	case w.closed:
		return fail(w.path, fs.ErrClosed)
	case w.err != nil:
		return w.err
	case len(src)%frameLen != 0:
		return fail(w.path, fmt.Errorf("%d values are not whole frames of %d", len(src), frameLen))
	case len(src) == 0:
		return nil
	}
	var err error
	if w.meta != nil {
		w.meta.lost = w.lost
		err = w.meta.markCaptures(w.frames, int64(len(src)/frameLen), &w.warnings)
	} else if w.last != nil {
		err = w.fillGap()
		for i, x := range src[len(src)-frameLen:] {
			w.last[i] = float64(x)
		}
	}
	for len(src) > 0 && err == nil {
		n := min(len(src), blockLen/frameLen*frameLen)
		err = writeBlock(w, src[:n])
		src = src[n:]
	}
	if err == nil && w.InPlace {
		err = w.updateHeader()
	}
	if err != nil {
		w.err = fail(w.path, err)
	}
	return w.err
}

func writeBlock[T float32 | float64](w *Writer, src []T) error {
	if w.separator != 0 {
		b := appendRows(w, src)
		n, err := w.dst.Write(b)
		w.frames += int64(bytes.Count(b[:n], []byte("\n")))
		w.size += int64(bytes.LastIndexByte(b[:n], '\n') + 1)
		return err
	}
	var b []byte
	if singles, ok := any(src).([]float32); ok && w.stored == native && w.gain == 1 && !w.held && w.Type != "wav" {
		b = bytesOf(singles)
	} else {
		b = encode(w, src, w.gain)
	}
	n, err := w.dst.Write(b)
	frameSize := w.format.FrameLen() * w.stored.size
	w.frames += int64(n / frameSize)
	w.size += int64(n - n%frameSize)
	if err == nil && w.quantizer != nil && !w.held && w.quantizer.startsClipped() {
		return w.checkLevel()
	}
	return err
}

func (w *Writer) seekable() bool { return w.target != nil && w.target.regular }

func (w *Writer) updateHeader() error {
	if w.header == nil || !w.seekable() {
		return nil
	}
	_, err := w.target.WriteAt(w.header(w.buf, w.frames), 0)
	return err
}

// Annotate adds an annotation, at any time before Close and in any order. Only SigMF
// keeps it.
func (w *Writer) Annotate(a Annotation) {
	if w.meta != nil {
		w.meta.annotations = append(w.meta.annotations, a)
	}
}

// Headroom returns that of the recording, in dB. With [FittedLevel], ask after Close.
func (w *Writer) Headroom() float64 { return w.WriterConfig.Headroom }

// Overshoot returns the whole dB by which the peak of a float WAV is over full scale, or 0 if
// it is not. The file holds such values exactly, but players clip them. Ask after Close.
func (w *Writer) Overshoot() float64 {
	if w.Type != "wav" || w.quantizer != nil || w.held || w.floatPeak <= 1 {
		return 0
	}
	return math.Ceil(20 * math.Log10(w.floatPeak))
}

// Frames returns the number of frames written.
func (w *Writer) Frames() int64 { return w.frames }

// Clipped returns the number of values that integer PCM could not hold.
func (w *Writer) Clipped() int64 {
	if w.quantizer == nil {
		return 0
	}
	return w.quantizer.clipped
}

// Warnings returns what the type could not record, such as a fractional rate.
func (w *Writer) Warnings() []string { return slices.Clone(w.warnings) }

// Close finishes the recording and puts it at its path. If a Write failed, Close
// acts as [Writer.Abort] and returns that failure.
func (w *Writer) Close() error {
	if w.err != nil || w.closed {
		w.Abort()
		return w.err
	}
	var err error
	if w.held {
		err = w.fitLevel()
	}
	if err = cmp.Or(err, w.checkLevel()); err != nil {
		w.Abort()
	} else if w.target != nil {
		err = w.finish()
	}
	w.closed = true
	if err != nil {
		w.err = fail(w.path, err)
	}
	return w.err
}

// Abort ends a recording that has failed. A file written in place is kept, up
// to its last whole frame, unless it has none. Otherwise whatever was at the
// path is left as it was. After Close, Abort does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.closed {
		return
	}
	w.closed = true
	switch {
	case w.target == nil:
	case w.target.beside || w.frames == 0:
		w.discard()
	default:
		_ = w.finish() // The caller already has the failure that matters.
	}
}

// finish cuts off any partial frame, completes the header and commits the file.
func (w *Writer) finish() error {
	var err error
	if w.seekable() {
		size := w.size
		if w.padded {
			size += size % 2
		}
		err = errors.Join(w.target.Truncate(size), w.updateHeader())
	}
	if w.meta != nil {
		err = errors.Join(err, w.meta.writeAnnotations(w.frames))
	}
	if err == nil || !w.target.beside {
		err = errors.Join(err, w.target.commit())
	}
	switch {
	case err != nil && w.target.beside:
		w.discard()
	case w.meta != nil:
		err = errors.Join(err, w.meta.target.commit())
	}
	return err
}

func (w *Writer) discard() {
	w.target.discard()
	if w.meta != nil {
		w.meta.target.discard()
	}
}
