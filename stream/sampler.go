package stream

import (
	"io"
	"math"
	"runtime"
	"time"
)

// A tally is the sampling thread's account of a capture.
type tally struct {
	lost, late, clipped, faults int64
	timing                      timing
	arrivals                    arrivals
	heard                       time.Time // when the device last gave frames
}

// A sampler is the producing half of a [Capture].
type sampler struct {
	capture *Capture
	device  Device
	clock   Clock
	block   []float32
	// followed says that a reading tells when its frames arrived, not when they were taken.
	followed bool

	limit   int64         // frames to take or lose
	timeout time.Duration // stands in for limit where the rate is unknown

	due     int64  // frames taken or lost
	queued  int64  // frames that reached the queue
	pending [1]gap // lost since the last of those
	longest int    // values in the longest reading so far
	tally   tally
}

func newSampler(c *Capture, dev Device, cfg CaptureConfig) *sampler {
	s := &sampler{
		capture: c, device: dev, clock: c.clock,
		block: make([]float32, max(BlockLen/c.format.FrameLen(), 1)*c.format.FrameLen()),
		limit: math.MaxInt64, tally: c.published,
	}
	_, s.followed = dev.(followed)
	if c.format.Rate == 0 {
		s.timeout = cfg.Duration
	} else if cfg.Duration > 0 {
		s.limit = int64(min(max(math.Round(cfg.Duration.Seconds()*c.format.Rate), 1), 1<<62))
	}
	return s
}

// run is the sampling thread. It first reports whether it could start.
func (s *sampler) run(priority int, started chan<- error) {
	// Never unlocked, so that the thread and its settings end with the goroutine.
	runtime.LockOSThread()
	err := tuneThread(priority)
	started <- err
	if err != nil {
		return
	}
	c := s.capture
	c.err = s.sample()
	c.mu.Lock()
	c.published = s.tally
	c.mu.Unlock()
	c.closeErr = s.device.Close()
	close(c.done)
}

// sample returns the error that ends the capture.
func (s *sampler) sample() error {
	c, start := s.capture, s.clock.Now()
	for s.due < s.limit && !c.stopped.Load() && (s.timeout == 0 || s.clock.Now()-start < s.timeout) {
		reading, err := s.device.Acquire(s.block)
		s.account(reading)
		if c.mu.TryLock() {
			c.published = s.tally
			c.mu.Unlock()
		}
		if err != nil {
			return err
		}
	}
	return io.EOF
}

// account queues a reading's frames, and counts all that it cannot.
func (s *sampler) account(r Reading) {
	if r.Frames > 0 {
		s.tally.heard = time.Now()
		s.capture.newest.Store(microsecondsOf(s.takenAt(r)))
		if r.At != 0 && (!s.followed || s.tally.arrivals.onTime(r, &s.tally.timing)) {
			s.tally.timing.add(s.due+r.Lost+int64(r.Frames), r.At, r.Offset)
		}
	}
	missed := min(r.Lost, s.limit-s.due)
	taken := min(int64(r.Frames), s.limit-s.due-missed)
	s.due += missed + taken

	s.lose(missed)
	kept := s.enqueue(int(taken))
	s.lose(taken - kept)

	if r.Late {
		s.tally.late += kept
	}
	s.tally.clipped += min(int64(r.Clipped), kept*int64(s.capture.format.FrameLen()))
	if r.Fault {
		s.tally.faults++
	}
}

// takenAt returns when a reading's last frame was taken: now, unless the device
// gives a time that can be on the capture's clock.
func (s *sampler) takenAt(r Reading) time.Duration {
	const oldestStamp = time.Minute
	now := s.clock.Now()
	if r.At == 0 || r.At > now || r.At < now-oldestStamp {
		return now
	}
	return r.At
}

func (s *sampler) lose(frames int64) {
	s.pending[0] = gap{after: s.queued, frames: s.pending[0].frames + frames}
	s.tally.lost += frames
}

// enqueue queues as many of the block's first frames as fit, behind the gap
// that precedes them, wakes the reader, and returns that number. The queue takes
// the buffer and one reading, as a device may hand over more than the buffer at once.
func (s *sampler) enqueue(frames int) int64 {
	c, frameLen := s.capture, s.capture.format.FrameLen()
	s.longest = max(s.longest, frames*frameLen)
	room := min(c.buffer+s.longest, c.values.Cap()) - c.values.Len()
	frames = min(frames, room/frameLen)
	if frames == 0 || s.pending[0].frames > 0 && c.gaps.Write(s.pending[:]) == 0 {
		return 0
	}
	s.pending[0] = gap{}
	c.values.Write(s.block[:frames*frameLen])
	s.queued += int64(frames)
	select {
	case c.arrived <- struct{}{}:
	default: // The reader has not yet taken the last token.
	}
	return int64(frames)
}
