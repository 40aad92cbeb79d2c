package file

import (
	"fmt"
	"math"
)

// Restate changes the sample rate that the recording states, for a converter whose clock
// turns out to be off. It reports whether it could: that takes a WAV or SigMF file on disk,
// and for WAV a rate that is within [WriterConfig.RateTolerance] of a whole one.
func (w *Writer) Restate(rate float64) bool {
	if w.closed || w.err != nil || !w.seekable() || !(rate >= minSigMFRate && rate <= maxSigMFHertz) {
		return false
	}
	switch w.Type {
	case "wav":
		restated := output{WriterConfig: w.WriterConfig, format: w.format}
		restated.format.Rate = rate
		l, err := createWAV(&restated)
		if err != nil {
			return false
		}
		w.header, rate = l.header, math.Round(rate)
	case "sigmf":
		if w.meta.restate(rate) != nil {
			return false
		}
	default:
		return false
	}
	w.format.Rate = rate
	return true
}

// Rate returns the sample rate that the recording states.
func (w *Writer) Rate() float64 { return w.format.Rate }

// head returns what comes before the first capture.
func (m *sigmfMeta) head(g sigmfGlobal) ([]byte, error) {
	global, err := m.kept.marshalGlobal(g)
	return fmt.Appendf(nil, "{\n  \"global\": %s,\n  \"captures\": [", global), err
}

// restate writes the file again, with another rate.
func (m *sigmfMeta) restate(rate float64) error {
	global := m.global
	global.Rate, global.OtherRate = rate, 0
	text, err := m.head(global)
	if err != nil {
		return err
	}
	old := make([]byte, m.end)
	if _, err := m.target.ReadAt(old, 0); err != nil {
		return err
	}
	head := len(text)
	text = append(text, old[m.headLen:]...)
	if _, err := m.target.WriteAt(append(text, sigmfTail...), 0); err != nil {
		_, _ = m.target.WriteAt(old, 0) // There was room for it before.
		m.restoreTail()
		return err
	}
	m.global, m.headLen, m.end = global, head, int64(len(text))
	return m.target.Truncate(m.end + int64(len(sigmfTail)))
}
