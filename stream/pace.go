package stream

import (
	"cmp"
	"time"

	"github.com/deconv/deconv/internal/fault"
)

const (
	// lateAfter is how far past their time frames are released before they count as late.
	lateAfter = 5 * time.Millisecond
	// maxPace, in values a second, is 200 MB/s: more than any ADC on a board.
	maxPace = 50e6
	// longestSleep keeps Acquire prompt at low rates.
	longestSleep = 100 * time.Millisecond
)

// Pace plays src at its own rate, as if it were being sampled now: frames that
// a slow reader has no room for are lost. The capture reads src on its own
// thread until it is closed, and does not close src.
func Pace(src Source, cfg CaptureConfig) (*Capture, error) {
	format := src.Format()
	frameLen := max(format.FrameLen(), 1)
	if !(format.Rate > 0) {
		return nil, fault.New("stream", "a source with no rate cannot be paced")
	}
	if limit := maxPace / float64(frameLen); format.Rate > limit {
		return nil, fault.New("stream", "%g frames a second cannot be paced; the limit is %g", format.Rate, limit)
	}
	block := max(BlockLen/frameLen, 1)
	return NewCapture(&paced{
		Source: src,
		clock:  cmp.Or[Clock](cfg.Clock, SystemClock{}),
		step:   max(int(format.Rate*cfg.Handover().Seconds()), 1),
		block:  make([]float32, block*frameLen),
	}, cfg)
}

// paced is a [Device] that releases a source's frames as they fall due.
type paced struct {
	Source
	clock Clock
	step  int // frames released at once, as a sound card hands over a buffer
	block []float32

	start    time.Duration // when the first frame was due
	released int64         // frames
	held     []float32     // the values in block that have not been released
	err      error         // the source's, to follow them
}

// dueAt returns when the last of the next n frames falls due.
func (p *paced) dueAt(n int) time.Duration {
	return p.start + time.Duration(min(float64(p.released+int64(n)-1)/p.Format().Rate*1e9, 1<<62))
}

func (p *paced) Acquire(dst []float32) (Reading, error) {
	rate, frameLen := p.Format().Rate, p.Format().FrameLen()
	if len(p.held) == 0 {
		var n int
		if n, p.err = p.Read(p.block); n == 0 {
			return Reading{}, p.err
		}
		p.held = p.block[:n]
		if p.released == 0 {
			p.start = p.clock.Now()
		}
	}
	held := len(p.held) / frameLen
	frames := min(p.step, held)
	due := p.dueAt(frames)
	p.clock.SleepUntil(min(due, p.clock.Now()+longestSleep))
	now := p.clock.Now()
	if now < due {
		return Reading{}, nil
	}
	overdue := (now - due).Seconds() * rate // frames that fell due while the thread overslept
	frames += int(min(overdue, float64(held-frames)))
	r := Reading{Frames: frames, At: now, Offset: now - p.dueAt(frames), Late: now-due > lateAfter && overdue > 1}
	copy(dst, p.held[:frames*frameLen])
	p.held, p.released = p.held[frames*frameLen:], p.released+int64(frames)
	if len(p.held) > 0 {
		return r, nil
	}
	return r, p.err
}

func (p *paced) Close() error { return nil }

// Follow captures a source that keeps its own time, such as a pipe from a sound
// card or a radio. A slow reader then loses counted frames, where otherwise it
// would stall the program that feeds the pipe. As with [Pace], src is read on
// the capture's thread and is not closed.
func Follow(src Source, cfg CaptureConfig) (*Capture, error) {
	return NewCapture(followed{src, cmp.Or[Clock](cfg.Clock, SystemClock{})}, cfg)
}

// followed is a [Device] that stamps a source's frames as they arrive.
type followed struct {
	Source
	clock Clock
}

func (f followed) Acquire(dst []float32) (Reading, error) {
	n, err := f.Read(dst)
	return Reading{Frames: n / f.Format().FrameLen(), At: f.clock.Now()}, err
}

func (followed) Close() error { return nil }
