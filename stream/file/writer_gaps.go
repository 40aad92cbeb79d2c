package file

import "fmt"

// Gap implements [stream.GapSink]. Frames lost before the first or after the last
// are not a gap.
func (w *Writer) Gap(lost int64) {
	if w.frames > 0 {
		w.lost += max(lost, 0)
	}
}

// MarksGaps reports whether the recording can say where frames are missing. SigMF
// starts a capture there, and a table's times leap.
func (w *Writer) MarksGaps() bool { return w.meta != nil || w.separator != 0 && w.format.Rate > 0 }

// freeFill is how many frames may be filled in even if they outnumber the true ones.
const freeFill = 1 << 16

// fillGap repeats the last frame for each that has been lost since.
func (w *Writer) fillGap() error {
	if w.lost > max(freeFill, w.frames-w.filled) {
		return fmt.Errorf("%s cannot mark a gap, and %d missing samples are too many to fill in; write SigMF or CSV", w.Type, w.lost)
	}
	for ; w.filled < w.lost; w.filled++ {
		if err := writeBlock(w, w.last); err != nil {
			return err
		}
	}
	return nil
}
