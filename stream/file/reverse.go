package file

import (
	"errors"
	"io"
	"unsafe"
)

// reversed returns a recording whose newest frame comes first in the order of time.
// It reads the whole of rec into a temporary file.
func (in *input) reversed(rec recording) (recording, error) {
	file, err := in.newScratch()
	if err != nil {
		return rec, err
	}
	r := &reverser{file: file, frameLen: rec.format.FrameLen()}
	frames := blockLen / r.frameLen
	block := make([]float64, frames*r.frameLen)
	r.rows = make([]float64, 0, frames*r.rowLen())
	for err == nil {
		var n int
		n, err = rec.readWide(block)
		if failure := r.store(block[:n], rec.gap()); failure != nil {
			return rec, failure
		}
	}
	if !errors.Is(err, io.EOF) {
		return rec, err
	}
	r.rows, r.left = r.rows[:0], file.size
	rec.frames, rec.readWide, rec.gap = file.size/int64(8*r.rowLen()), r.read, func() int64 { return r.gap }
	return rec, nil
}

// A reverser reads stored rows from the last to the first. A row is a frame, and then
// the gap between it and the row stored before it.
type reverser struct {
	file     *scratch
	frameLen int
	left     int64     // bytes of the file before rows
	rows     []float64 // still to be delivered, from the end
	gap      int64     // before the last read
	nextGap  int64
}

func (r *reverser) rowLen() int { return r.frameLen + 1 }

func (r *reverser) rowBytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(r.rows))), 8*len(r.rows))
}

func (r *reverser) store(frames []float64, gap int64) error {
	r.rows = r.rows[:0]
	for ; len(frames) > 0; frames, gap = frames[r.frameLen:], 0 {
		r.rows = append(append(r.rows, frames[:r.frameLen]...), float64(gap))
	}
	_, err := r.file.Write(r.rowBytes())
	return err
}

func (r *reverser) read(dst []float64) (n int, err error) {
	if len(r.rows) == 0 {
		if r.left == 0 {
			return 0, io.EOF
		}
		r.rows = r.rows[:min(int64(cap(r.rows)), r.left/8)]
		r.left -= int64(8 * len(r.rows))
		if _, err := r.file.ReadAt(r.rowBytes(), r.left); err != nil {
			return 0, err
		}
	}
	r.gap, r.nextGap = r.nextGap, 0
	for n < len(dst) && len(r.rows) > 0 && r.nextGap == 0 {
		last := len(r.rows) - r.rowLen()
		n += copy(dst[n:], r.rows[last:][:r.frameLen])
		r.nextGap, r.rows = int64(r.rows[last+r.frameLen]), r.rows[:last]
	}
	return n, nil
}
