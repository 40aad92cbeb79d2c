package file

import "strings"

// isTime reports whether v is named as a time axis. Simulink logs tout, and T is left
// to temperature.
func (v variable) isTime() bool {
	name := v.field()
	return v.width() == 1 && v.channels() == 1 && (name == "t" || name == "tout" || strings.EqualFold(name, "time"))
}

// A timedReader reads a recording in step with the variable that holds its times.
type timedReader struct {
	frames   func([]float64) (int, error)
	frameLen int
	axis     part
	keeper   *timekeeper
	warnings *warnings

	block   []float64
	bytes   []byte
	times   []float64 // the part of block that has not been checked
	sample  int64     // the number of the first of those
	held    bool      // the next frame's time has been checked, and follows a gap
	nextGap int64
	gap     int64 // before the last read
}

// timed returns rec with the rate, the gaps and the order that a time axis gives it.
func (in *input) timed(rec recording, axis variable) (_ recording, err error) {
	t := &timedReader{
		frames: rec.readWide, frameLen: rec.format.FrameLen(), axis: axis.parts[0], warnings: in.warnings,
		block: make([]float64, blockLen), bytes: make([]byte, 8*blockLen),
	}
	if t.times, err = t.axis.read(t.block, t.bytes); err != nil || len(t.times) == 0 {
		return rec, err
	}
	binary := precision{digits: allDigits}
	if t.keeper, err = in.newTimekeeper(newClock(instantsAt(t.times), 1, binary), "sample", false); err != nil {
		return rec, err
	}
	rec.format.Rate, rec.start = t.keeper.rate, t.times[0]
	rec.readWide, rec.gap = t.read, func() int64 { return t.gap }
	if t.keeper.backwards {
		rec, err = in.reversed(rec)
		rec.start = t.keeper.previous.seconds
	}
	return rec, err
}

func (t *timedReader) read(dst []float64) (n int, err error) {
	frames := 0
	t.gap, t.nextGap = t.nextGap, 0
	if t.held {
		frames, t.held = 1, false
	}
	for frames*t.frameLen < len(dst) && !t.held {
		if len(t.times) == 0 {
			if t.times, err = t.axis.read(t.block, t.bytes); err != nil {
				return 0, err
			}
		}
		if len(t.times) == 0 { // The frames end here too, unless the axis is cut short.
			frames = len(dst) / t.frameLen
			break
		}
		gap, err := t.keeper.check(&instant{seconds: t.times[0]}, t.sample)
		t.times, t.sample = t.times[1:], t.sample+1
		switch {
		case err != nil:
			return 0, err
		case gap > 0 && frames > 0:
			t.held, t.nextGap = true, gap
		default:
			t.gap += gap
			frames++
		}
	}
	if n, err = t.frames(dst[:frames*t.frameLen]); isEnd(err) {
		t.keeper.report(t.warnings)
	}
	return n, err
}
