package file

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/deconv/deconv/stream"
)

// mostColumns is the most channels that an array is taken to have when it has
// fewer rows than columns. Beyond that, its rows are taken to be the channels.
const mostColumns = 16

// rowsAreChannels reports whether time runs along an array's rows.
func rowsAreChannels(rows, columns int64) bool {
	return columns > rows && (rows == 1 || columns > mostColumns)
}

// A plane is a run of bytes that holds some of the values of every frame.
type plane struct {
	r        io.Reader
	encoding encoding
	offsets  []int // where its values go in a frame
}

// planeBuffer is the bytes read from a plane at once. Without it, each read would
// shrink as the channels grow in number, and time would grow as their square.
const planeBuffer = 4096

// section returns n bytes of r from at on, or as many as it has. Buffers are sized
// by sections, and a header can claim thousands of columns that are not there.
func section(r *io.SectionReader, at, n int64) *io.SectionReader {
	return io.NewSectionReader(r, at, max(min(n, r.Size()-at), 0))
}

func newPlane(data *io.SectionReader, e encoding, offsets []int) plane {
	return plane{bufio.NewReaderSize(data, int(min(data.Size(), planeBuffer))), e, offsets}
}

// planar returns a recording whose frames are gathered from planes.
func (in *input) planar(planes []plane, format stream.Format, frames int64) recording {
	g := &gatherer{
		planes: planes, declared: frames, warnings: in.warnings,
		bytes: make([]byte, 8*blockLen), wide: make([]float64, blockLen), frameLen: format.FrameLen(),
	}
	return recording{format: format, frames: frames, encoding: planes[0].encoding.String(), readWide: g.read}
}

type gatherer struct {
	planes           []plane
	declared, frames int64
	warnings         *warnings
	bytes            []byte
	wide             []float64
	frameLen         int
}

func (g *gatherer) read(dst []float64) (int, error) {
	frameLen := g.frameLen
	want := int(min(int64(min(len(dst), blockLen)/frameLen), g.declared-g.frames))
	frames := want
	for _, p := range g.planes {
		width := len(p.offsets)
		n, err := io.ReadFull(p.r, g.bytes[:frames*width*p.encoding.size])
		if err != nil && !isEnd(err) {
			return 0, err
		}
		frames = n / (width * p.encoding.size)
		decode(g.wide[:frames*width], g.bytes[:frames*width*p.encoding.size], p.encoding)
		for k, offset := range p.offsets {
			for i := range frames {
				dst[i*frameLen+offset] = g.wide[i*width+k]
			}
		}
	}
	g.frames += int64(frames)
	if frames == want && g.frames < g.declared {
		return frames * frameLen, nil
	}
	if frames < want {
		g.warnings.truncated(g.frames, g.declared)
	}
	return frames * frameLen, io.EOF
}

// isEnd reports whether err says only that the input ran out.
func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// rest returns the input from offset on, which must be how much has been read,
// for reading in any order. A pipe is copied to a temporary file.
func (in *input) rest(offset int64) (*io.SectionReader, error) {
	if in.file != nil {
		return io.NewSectionReader(in.file, offset, in.size-offset), nil
	}
	copied, err := in.newScratch()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(copied, in)
	return io.NewSectionReader(copied, 0, size), err
}

// newScratch returns a temporary file that lasts as long as the Reader.
func (in *input) newScratch() (*scratch, error) {
	s, err := newScratch()
	if err == nil {
		in.owner.closers = append(in.owner.closers, s)
	}
	return s, err
}

// checkSize refuses an array that no file holds.
func checkSize(rows, columns int64, valueSize int) error {
	if rows < 0 || columns < 0 || float64(rows)*float64(columns)*float64(valueSize) > maxBytes {
		return fmt.Errorf("the header claims %d by %d values, which no recording holds", rows, columns)
	}
	if rows == 0 || columns == 0 {
		return errNoSamples
	}
	return nil
}
