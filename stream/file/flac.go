package file

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"github.com/deconv/deconv/stream"
)

const (
	flacMagic   = "fLaC"
	maxFLACBits = 24 // the decoder's limit
)

// A flacReader decodes FLAC. Unlike the other readers it allocates as it goes,
// within the decoder.
type flacReader struct {
	in     *input
	info   *meta.StreamInfo
	scale  float32
	block  []*frame.Subframe // one for each channel
	next   int               // the first frame of block not yet delivered
	frames int64             // decoded so far
}

func openFLAC(in *input) (recording, error) {
	info, err := readFLACHeader(in)
	if err != nil {
		return recording{}, err
	}
	if info.BitsPerSample > maxFLACBits {
		return recording{}, fmt.Errorf("%d-bit FLAC is not supported; convert it to WAV with flac -d or ffmpeg", info.BitsPerSample)
	}
	step := math.Ldexp(1, 1-int(info.BitsPerSample))
	rec := recording{
		format:   stream.Format{Rate: float64(info.SampleRate), Channels: int(info.NChannels)},
		frames:   int64(info.NSamples),
		encoding: fmt.Sprintf("%d-bit integer", info.BitsPerSample),
		ceiling:  1 - step,
		read:     (&flacReader{in: in, info: info, scale: float32(step)}).read,
	}
	if rec.frames == 0 {
		rec.frames = unknown
	}
	return rec, nil
}

// readFLACHeader parses the stream information and skips all other metadata,
// whose sizes the decoder would trust.
func readFLACHeader(in *input) (info *meta.StreamInfo, err error) {
	if id3, _ := in.Peek(10); len(id3) == 10 && string(id3[:3]) == "ID3" {
		size := 0
		for _, digit := range id3[6:] {
			size = size<<7 | int(digit&0x7F)
		}
		_, _ = in.Discard(10 + size) // If it is cut short, so is what follows.
	}
	if magic, _ := in.Peek(len(flacMagic)); string(magic) != flacMagic {
		return nil, errors.New("is not a FLAC file: it does not start with fLaC")
	}
	_, _ = in.Discard(len(flacMagic))
	for last := false; !last; {
		block, err := meta.New(in)
		if err == nil && block.Type == meta.TypeStreamInfo && info == nil {
			err = block.Parse()
			info, _ = block.Body.(*meta.StreamInfo)
		}
		if err == nil {
			err = block.Skip()
		}
		if err != nil || info == nil {
			return nil, errors.New("the FLAC header is damaged or cut short")
		}
		last = block.IsLast
	}
	return info, nil
}

func (f *flacReader) read(dst []float32) (int, error) {
	for f.block == nil || f.next == len(f.block[0].Samples) {
		if err := f.advance(); err != nil {
			return 0, err
		}
	}
	channels := len(f.block)
	frames := min(len(dst)/channels, len(f.block[0].Samples)-f.next)
	for c, channel := range f.block {
		for i, count := range channel.Samples[f.next:][:frames] {
			dst[i*channels+c] = float32(count) * f.scale
		}
	}
	f.next += frames
	return frames * channels, nil
}

// advance decodes the next block.
func (f *flacReader) advance() error {
	declared := int64(f.info.NSamples)
	if declared > 0 && f.frames >= declared {
		return io.EOF // A tag may follow.
	}
	_, err := f.in.Peek(1)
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

func (f *flacReader) decodeBlock() (err error) {
	errDamaged := errors.New("the FLAC data is damaged")
	defer func() {
		if recover() != nil { // The decoder uses a block's fields before it reaches their checksum.
			err = errDamaged
		}
	}()
	block, err := frame.New(f.in)
	if err != nil {
		return err
	}
	if block.BitsPerSample == 0 {
		block.BitsPerSample = f.info.BitsPerSample
	}
	if block.BitsPerSample != f.info.BitsPerSample || block.Channels.Count() != int(f.info.NChannels) {
		return errors.New("the FLAC stream changes its depth or channels")
	}
	if err := block.Parse(); err != nil {
		return err
	}
	for _, channel := range block.Subframes {
		if len(channel.Samples) != int(block.BlockSize) {
			return errDamaged
		}
	}
	f.block, f.next = block.Subframes, 0
	f.frames += int64(block.BlockSize)
	return nil
}
