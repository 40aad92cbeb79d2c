package file

import (
	"fmt"
	"io"

	"github.com/deconv/deconv/stream"
)

// rawType returns the type of a headerless file.
func rawType(e encoding, iq bool) fileType {
	return fileType{
		raw: true, encoding: e,
		open: func(in *input) (recording, error) {
			format := stream.Format{Channels: max(in.RawChannels, 1), Complex: iq}
			if in.IQ && !iq && in.RawChannels == 0 {
				format.Complex = true
			}
			return in.packed(in, format, e, unknown, in.size)
		},
		create: func(out *output) (layout, error) {
			switch {
			case out.Bits != 0 && (e.class == 'f' || out.Bits != 8*e.size):
				return layout{}, fmt.Errorf("%s is not %d-bit integer PCM", out.Type, out.Bits)
			case iq && !out.format.Complex:
				return layout{}, fmt.Errorf("%s holds I/Q samples and these are real; use %s", out.Type, out.Type[1:])
			case !iq && out.format.Complex:
				out.warnings.add("%s does not record that the samples are I/Q pairs", out.Type)
			}
			if out.format.Channels > 1 {
				out.warnings.add("%s does not record that %d channels are interleaved", out.Type, out.format.Channels)
			}
			return layout{encoding: e}, nil
		},
	}
}

// packed returns a recording whose frames lie one after another in r. declared
// is the number of frames that a header promises and size the number of bytes
// that r will give; either may be unknown.
func (in *input) packed(r io.Reader, format stream.Format, e encoding, declared, size int64) (recording, error) {
	if err := checkFormat(format); err != nil {
		return recording{}, err
	}
	frameLen := format.FrameLen()
	p := &unpacker{
		r: r, encoding: e, declared: declared, warnings: in.warnings,
		partial: make([]byte, 0, frameLen*e.size),
	}
	if e != native {
		p.bytes = make([]byte, blockLen*e.size)
	}
	rec := recording{format: format, frames: declared, encoding: e.String(), ceiling: e.ceiling(), read: p.read}
	if e.wide() {
		rec.read, rec.readWide = nil, p.readWide
	}
	frameSize := int64(frameLen * e.size)
	if declared > maxBytes/frameSize {
		return rec, fmt.Errorf("the header claims %d samples, which no recording holds", declared)
	}
	if size != unknown {
		rec.frames = size / frameSize
	}
	return rec, nil
}

// An unpacker turns bytes into whole frames, however the bytes arrive.
type unpacker struct {
	r        io.Reader
	encoding encoding
	declared int64 // frames promised, or unknown
	frames   int64 // frames delivered
	warnings *warnings

	partial []byte // the start of a frame whose end has not arrived
	bytes   []byte // nil if the bytes go straight to the caller
}

func (u *unpacker) read(dst []float32) (int, error) {
	if u.bytes == nil {
		frames, err := u.fill(bytesOf(dst))
		return len(frames) / u.encoding.size, err
	}
	frames, err := u.fill(u.bytes[:min(len(dst), blockLen)*u.encoding.size])
	dst = dst[:len(frames)/u.encoding.size]
	u.encoding.decodeNarrow(dst, frames)
	return len(dst), err
}

func (u *unpacker) readWide(dst []float64) (int, error) {
	frames, err := u.fill(u.bytes[:len(dst)*u.encoding.size])
	dst = dst[:len(frames)/u.encoding.size]
	decode(dst, frames, u.encoding)
	return len(dst), err
}

// fill waits for a frame, and returns the start of buf, with all the whole frames that have arrived.
func (u *unpacker) fill(buf []byte) (frames []byte, err error) {
	frameSize := cap(u.partial)
	have := copy(buf, u.partial)
	got, err := io.ReadAtLeast(u.r, buf[have:], frameSize-have)
	have += got
	frames = buf[:have-have%frameSize]
	u.partial = append(u.partial[:0], buf[len(frames):have]...)
	u.frames += int64(have / frameSize)
	if isEnd(err) {
		u.finish()
		err = io.EOF
	}
	return frames, err
}

func (u *unpacker) finish() {
	switch {
	case u.frames < u.declared:
		u.warnings.truncated(u.frames, u.declared)
	case len(u.partial) > 0:
		u.warnings.add("truncated: it ends %d of %d bytes into a sample, which was left out", len(u.partial), cap(u.partial))
	}
}

func (w *warnings) truncated(frames, declared int64) {
	w.add("truncated: it holds %d of the %d samples that its header promises", frames, declared)
}
