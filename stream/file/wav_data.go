package file

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
)

const (
	wavWrap       = 1 << 32 // bytes at which a 32-bit length starts again from 0
	chunkHeadLen  = 8
	longestChunk  = 1 << 26 // bytes; anything longer after the samples is more samples
	id3v1Len      = 128
	chunkAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_ "
)

// A wavData is the bytes of a WAV file's samples. They end at the stated length
// only if a chunk or the end of the file comes there. Otherwise the length is
// stale, as after a crash, or has wrapped at 4 GiB, and they go on. They also go on
// in any later data chunk.
type wavData struct {
	r        *bufio.Reader
	stated   int64 // bytes, or unknown
	end      int64 // the next place at which they may end
	start    int64 // of the present data chunk
	at       int64
	joined   bool // another file's header was met among them
	ended    bool
	warnings *warnings
}

// chunkLen returns the length of the chunk or the tag that b starts with, or 0.
func chunkLen(b []byte) int64 {
	switch {
	case bytes.HasPrefix(b, []byte("TAG")):
		return id3v1Len
	case len(b) < chunkHeadLen:
		return 0
	case isWAVStart(b) || bytes.HasPrefix(b, []byte("ID3")) && b[3] < ' ':
		return maxBytes // It runs to the end.
	}
	size := int64(binary.LittleEndian.Uint32(b[4:]))
	if size > longestChunk || len(bytes.TrimLeft(b[:4], chunkAlphabet)) > 0 {
		return 0
	}
	return chunkHeadLen + size + size%2
}

func isWAVStart(b []byte) bool {
	return len(b) >= 12 && slices.Contains([]string{"RIFF", "RF64", "BW64"}, view(b[:4])) && view(b[8:12]) == "WAVE"
}

// wavPeek is enough bytes to tell what follows the samples, after one of padding.
const wavPeek = 13

// endsSamples reports whether next, which follows size bytes of samples, is not
// more of them, and how many bytes of padding it starts with.
func endsSamples(next []byte, size int64) (padding int, ends bool) {
	if size%2 == 1 && len(next) > 0 && chunkLen(next) == 0 { // Some programs leave the padding out.
		padding = 1
	}
	return padding, len(next) == padding || chunkLen(next[padding:]) > 0
}

// length returns how many bytes reading will give from f, which holds size bytes
// from the first sample on. It is unknown if there are more data chunks.
func (d *wavData) length(f io.ReaderAt, size int64) int64 {
	for end := d.end; end < size; end += wavWrap {
		var next [wavPeek]byte
		n, _ := f.ReadAt(next[:], end) // Reading meets any failure again.
		if _, ends := endsSamples(next[:n], end); ends {
			if hasDataChunk(f, end+end%2) {
				return unknown
			}
			return end
		}
	}
	return size
}

// hasDataChunk reports whether one of the next few chunks in f holds samples.
func hasDataChunk(f io.ReaderAt, at int64) bool {
	const few = 16
	for range few {
		var next [wavPeek]byte
		n, _ := f.ReadAt(next[:], at)
		size := chunkLen(next[:n])
		if size == 0 || string(next[:4]) == "data" {
			return size != 0
		}
		at += size
	}
	return false
}

func (d *wavData) Read(b []byte) (int, error) {
	for d.at == d.end && !d.ended {
		next, _ := d.r.Peek(wavPeek)
		if padding, ends := endsSamples(next, d.at-d.start); ends {
			_, _ = d.r.Discard(padding) // It is in the buffer.
			d.ended = !d.nextDataChunk()
		} else {
			d.end += wavWrap
		}
	}
	if d.ended {
		return 0, io.EOF
	}
	n, err := d.r.Read(b[:min(int64(len(b)), d.end-d.at)])
	if (d.stated == unknown || d.at >= d.stated) && !d.joined {
		at := bytes.Index(b[:n], []byte("WAVE"))
		d.joined = at >= chunkHeadLen && isWAVStart(b[at-chunkHeadLen:n])
	}
	d.at += int64(n)
	return n, err
}

// report warns of a wrong length.
func (d *wavData) report() {
	if d.stated != unknown && d.at > d.stated {
		d.warnings.add("its header states %d bytes of samples, but %d follow; all were read", d.stated, d.at)
	}
	if d.joined {
		d.warnings.add("it holds another WAV header, which was read as samples; join recordings with sox, not cat")
	}
	if d.at < d.stated && d.start > 0 {
		d.warnings.add("truncated: it ends within a data chunk")
	}
}

// nextDataChunk passes over other chunks, and reports whether it has come to more
// samples. If not, it warns of what is left that is no chunk.
func (d *wavData) nextDataChunk() bool {
	for {
		next, _ := d.r.Peek(wavPeek)
		size := chunkLen(next)
		if isWAVStart(next) || size == 0 && len(next) > 0 {
			d.warnings.trailing(isWAVStart(next))
			return false
		}
		if size > 0 && view(next[:4]) == "data" {
			d.start = d.at
			d.end += int64(binary.LittleEndian.Uint32(next[4:]))
			d.stated = d.end
			_, _ = d.r.Discard(chunkHeadLen) // It is in the buffer.
			return true
		}
		if n, _ := io.CopyN(io.Discard, d.r, size); size == 0 || n < size {
			if n < size-1 && size <= longestChunk+chunkHeadLen {
				d.warnings.trailing(false)
			}
			return false
		}
	}
}
