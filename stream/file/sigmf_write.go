package file

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"
)

func createSigMF(out *output) (layout, error) {
	e, ok := map[int]encoding{0: f32, 8: s8, 16: s16, 32: s32}[out.Bits]
	switch {
	case out.path == "":
		return layout{}, errSigMFPipe
	case !ok:
		return layout{}, fmt.Errorf("SigMF holds integers of 8, 16 or 32 bits, not %d", out.Bits)
	}
	datatype := fmt.Sprintf("%c%d", e.class, 8*e.size)
	if e.size > 1 {
		datatype += "_le"
	}
	if out.format.Complex {
		datatype = "c" + datatype
	} else {
		datatype = "r" + datatype
	}
	m := &sigmfMeta{global: sigmfGlobal{
		Datatype: datatype, Version: sigmfVersion, Rate: out.format.Rate, Channels: whole(out.format.Channels), Recorder: "deconv",
	}}
	if rate := out.format.Rate; rate != 0 && (rate < minSigMFRate || rate > maxSigMFHertz) {
		m.global.Rate, m.global.OtherRate = 0, rate
		out.warnings.add("SigMF states rates from %d to %g Hz, so only deconv will read this one of %g Hz", minSigMFRate, maxSigMFHertz, rate)
	}
	m.segments = slices.Clone(out.Segments)
	sort.SliceStable(m.segments, func(i, j int) bool { return m.segments[i].Start < m.segments[j].Start })
	m.kept, m.tunings = out.Metadata, m.segments
	out.path, m.path = sigmfPaths(out.path)
	return layout{encoding: e, meta: m}, nil
}

// A sigmfMeta is a metadata file being written. Only an empty list of annotations
// follows the captures, so one write adds another and leaves valid JSON. The
// annotations are filled in at the end.
type sigmfMeta struct {
	path    string
	global  sigmfGlobal
	target  *target
	headLen int   // bytes before the first capture
	end     int64 // where sigmfTail starts
	buf     []byte

	kept        Metadata
	annotations []Annotation
	tunings     []Segment // as segments was at the start

	segments  []Segment // not yet reached
	frequency float64   // of the last capture
	skipped   int64     // frames missing before the segments reached
	lost      int64     // frames in all marked gaps so far
	marked    int64     // of those, in the captures written
	full      bool      // the file has no room for more captures
}

const (
	sigmfAnnotations = "\n  ],\n  \"annotations\": ["
	sigmfTail        = sigmfAnnotations + "]\n}\n"
)

func (m *sigmfMeta) create(cfg WriterConfig) error {
	head, err := m.head(m.global)
	if err != nil {
		return err
	}
	if len(head) > maxSigMFMeta/2 {
		return fmt.Errorf("its global fields would fill the %d MB that SigMF metadata is limited to", maxSigMFMeta>>20)
	}
	if m.target, err = createTarget(m.path, cfg); err != nil {
		return err
	}
	m.buf, m.headLen = head, len(head)
	var first Segment
	for len(m.segments) > 0 && m.segments[0].Start <= 0 {
		first, m.segments = m.segments[0], m.segments[1:]
	}
	m.buf = slices.Grow(m.buf, longestCapture)
	if err = m.addCapture(m.buf, Segment{Frequency: first.Frequency, Time: first.Time}); err != nil {
		m.target.discard()
	}
	return err
}

const longestCapture = 288 // bytes

// markCaptures starts the captures that fall among the next n frames, the first of
// which is frame: one if any were lost just before it, and one for each segment.
// A segment's start counts the frames in marked gaps too.
func (m *sigmfMeta) markCaptures(frame, n int64, w *warnings) (err error) {
	for err == nil && (m.lost != m.marked || len(m.segments) > 0 && m.segments[0].Start-m.lost < frame+n) {
		c := Segment{Start: frame, Frequency: m.frequency}
		if m.lost == m.marked {
			c.Start = max(m.segments[0].Start-m.lost, frame)
		}
		for ; len(m.segments) > 0 && m.segments[0].Start-m.lost <= c.Start; m.segments = m.segments[1:] {
			s := m.segments[0]
			c.Frequency, c.Time = s.Frequency, s.Time
			if s.Start-m.lost < c.Start {
				c.Time = time.Time{} // Its first frame was lost.
			}
			m.skipped += max(s.Lost, 0)
		}
		m.marked = m.lost
		if m.end > maxSigMFMeta-2*longestCapture {
			if !m.full {
				w.add("there are too many gaps to mark those from sample %d on", c.Start)
			}
			m.full = true
		} else if err = m.addCapture(append(m.buf[:0], ','), c); err != nil {
			m.restoreTail()
		}
	}
	return err
}

// addCapture writes b, a capture and the tail in place of the old tail.
func (m *sigmfMeta) addCapture(b []byte, c Segment) error {
	b = strconv.AppendInt(append(b, "\n    {\"core:sample_start\": "...), c.Start, 10)
	b = strconv.AppendInt(append(b, `, "core:global_index": `...), max(c.Start+m.lost+m.skipped, c.Start), 10)
	if c.Frequency != 0 && math.Abs(c.Frequency) <= maxSigMFHertz {
		b = strconv.AppendFloat(append(b, `, "core:frequency": `...), c.Frequency, 'f', -1, 64)
	}
	if !c.Time.IsZero() {
		b = append(c.Time.UTC().AppendFormat(append(b, `, "core:datetime": "`...), time.RFC3339Nano), '"')
	}
	b = append(b, "}"+sigmfTail...)
	if _, err := m.target.WriteAt(b, m.end); err != nil {
		return err
	}
	m.end, m.frequency = m.end+int64(len(b)-len(sigmfTail)), c.Frequency
	return nil
}

// writeAnnotations fills in the annotations of a recording of so many frames, in
// order of their starts. If it fails, the file is left valid without them.
func (m *sigmfMeta) writeAnnotations(frames int64) error {
	all, err := m.kept.keptAnnotations(frames)
	if err != nil {
		return fmt.Errorf("its annotations cannot be kept: %w", err)
	}
	for _, a := range m.annotations {
		var frequency float64
		if after := sort.Search(len(m.tunings), func(i int) bool { return m.tunings[i].Start > a.Start }); after > 0 {
			frequency = m.tunings[after-1].Frequency
		}
		text, err := a.marshal(frequency)
		if err != nil {
			return err
		}
		all = append(all, sigmfAnnotation{a.Start, text})
	}
	if len(all) == 0 {
		return nil
	}
	sort.SliceStable(all, func(i, j int) bool { return all[i].start < all[j].start })
	b := []byte(sigmfAnnotations)
	for _, a := range all {
		b = append(append(append(b, "\n    "...), a.text...), ',')
	}
	b = append(b[:len(b)-1], "\n  ]\n}\n"...)
	if m.end+int64(len(b)) > maxSigMFMeta {
		return fmt.Errorf("its %d annotations do not fit in the %d MB that SigMF metadata is limited to", len(all), maxSigMFMeta>>20)
	}
	if _, err = m.target.WriteAt(b, m.end); err != nil {
		m.restoreTail()
	}
	return err
}

// restoreTail puts back the ending after a failed write. There was room for it before.
func (m *sigmfMeta) restoreTail() {
	_, _ = m.target.WriteAt([]byte(sigmfTail), m.end)
	_ = m.target.Truncate(m.end + int64(len(sigmfTail)))
}
