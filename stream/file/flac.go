package file

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/deconv/deconv/stream"
)

const (
	flacMagic   = "fLaC"
	flacInfoLen = 34 // bytes
	minFLACBits = 4
	maxFLACBits = 24 // which a float32 holds
)

var errFLACHeader = errors.New("the FLAC header is damaged or cut short")

// A flacInfo is what the stream information block says of the samples.
type flacInfo struct {
	rate, channels int
	largestBlock   int // frames
	bits           uint8
	frames         int64 // 0 if unknown
}

// A flacReader decodes FLAC.
type flacReader struct {
	in     *input
	info   flacInfo
	scale  float32
	block  flacBlock
	size   int   // of that block, in bytes
	next   int   // its first frame that has not been delivered
	frames int64 // decoded so far
}

func newFLACReader(in *input, info flacInfo, scale float32) *flacReader {
	// A block is decoded where it lies in the buffer. No encoder makes one that is
	// twice the size of its samples.
	const spare = 1 << 18
	in.Reader = bufio.NewReaderSize(in.Reader, spare+2*info.largestBlock*info.channels*int(info.bits+7)/8)
	f := &flacReader{in: in, info: info, scale: scale}
	for range info.channels {
		f.block.padded = append(f.block.padded, make([]int32, maxFLACOrder, maxFLACOrder+info.largestBlock))
	}
	return f
}

func openFLAC(in *input) (recording, error) {
	info, err := readFLACHeader(in)
	if err != nil {
		return recording{}, err
	}
	if info.bits > maxFLACBits {
		return recording{}, fmt.Errorf("%d-bit FLAC is not supported; convert it to WAV with flac -d or ffmpeg", info.bits)
	}
	step := math.Ldexp(1, 1-int(info.bits))
	rec := recording{
		format:   stream.Format{Rate: float64(info.rate), Channels: info.channels},
		frames:   info.frames,
		encoding: fmt.Sprintf("%d-bit integer", info.bits),
		ceiling:  1 - step,
		atEnd: func() {
			if in.startsWith("TAG") {
				_, _ = in.Discard(id3v1Len) // A short tag is no loss.
			}
			in.reportRest(flacMagic)
		},
		read: newFLACReader(in, info, float32(step)).read,
	}
	if rec.frames == 0 {
		rec.frames = unknown
	}
	return rec, nil
}

// readFLACHeader parses the stream information and skips all other metadata.
func readFLACHeader(in *input) (info flacInfo, err error) {
	if id3, _ := in.Peek(10); len(id3) == 10 && string(id3[:3]) == "ID3" {
		size := 0
		for _, digit := range id3[6:] {
			size = size<<7 | int(digit&0x7F)
		}
		_, _ = in.Discard(10 + size) // If it is cut short, so is what follows.
	}
	if !in.startsWith(flacMagic) {
		return info, errors.New("is not a FLAC file: it does not start with fLaC")
	}
	_, _ = in.Discard(len(flacMagic))
	for first, last := true, false; !last; first = false {
		// A block starts with a bit that marks the last, 7 bits of type and 24 of
		// size. The first, of type 0, is the stream information.
		b, _ := in.Peek(4 + flacInfoLen)
		if len(b) < 4 || first && len(b) < 4+flacInfoLen {
			return info, errFLACHeader
		}
		size := int(binary.BigEndian.Uint32(b) & 0xFFFFFF)
		last = b[0]&0x80 != 0
		if first {
			word := binary.BigEndian.Uint64(b[4+10:]) // after the bounds on the sizes of blocks
			info = flacInfo{rate: int(word >> 44), channels: int(word>>41&7) + 1, bits: uint8(word>>36&31) + 1, frames: int64(word & (1<<36 - 1))}
			info.largestBlock = int(binary.BigEndian.Uint16(b[4+2:]))
			if b[0]&0x7F != 0 || size < flacInfoLen || info.rate == 0 || info.bits < minFLACBits {
				return info, errFLACHeader
			}
		}
		if _, err := in.Discard(4 + size); err != nil {
			return info, errFLACHeader
		}
	}
	return info, nil
}

func (f *flacReader) read(dst []float32) (n int, err error) {
	channels := f.info.channels
	for n < len(dst) {
		if f.next >= f.block.frames {
			if n > 0 && f.in.Buffered() < 2*f.size { // The next block may not have arrived.
				break
			}
			if err := f.advance(); err != nil {
				return n, err
			}
		}
		frames := min((len(dst)-n)/channels, f.block.frames-f.next)
		for c := range channels {
			out, scale := dst[n+c:], f.scale
			for i, count := range f.block.channel(c)[f.next:][:frames] {
				out[i*channels] = float32(count) * scale
			}
		}
		f.next += frames
		n += frames * channels
	}
	return n, nil
}

// advance decodes the next block.
func (f *flacReader) advance() error {
	declared := f.info.frames
	if declared > 0 && f.frames >= declared {
		return io.EOF
	}
	_, err := f.in.Peek(1)
	if f.in.startsWith("TAG") || f.in.startsWith(flacMagic) { // No block starts so.
		err = io.EOF
	}
	atEnd := err != nil
	if !atEnd {
		err = f.decodeBlock()
	}
	switch {
	case err == nil:
		return nil
	case !isEnd(err):
		return fmt.Errorf("cannot be decoded after sample %d: %w", f.frames, err)
	case declared > 0:
		f.in.warnings.truncated(f.frames, declared)
	case !atEnd:
		f.in.warnings.add("truncated: it ends within the block after sample %d", f.frames)
	}
	return io.EOF
}

// decodeBlock decodes the block that the buffer starts with. Its length shows only when it
// has been decoded, so that is tried again with more bytes for as long as they run out.
func (f *flacReader) decodeBlock() error {
	for wanted := max(f.size, 1); ; {
		_, readErr := f.in.Peek(wanted)
		data, _ := f.in.Peek(f.in.Buffered())
		size, err := f.block.decode(data, uint(f.info.bits))
		switch {
		case err == nil:
			_, _ = f.in.Discard(size) // It is in the buffer.
			f.size, f.next = size, 0
			f.frames += int64(f.block.frames)
			return nil
		case !isEnd(err):
			return err
		case readErr != nil:
			return readErr
		case len(data) == f.in.Size():
			return errFLACDamaged
		}
		wanted = min(len(data)+len(data)/4+1, f.in.Size())
	}
}
