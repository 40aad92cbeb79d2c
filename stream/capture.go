package stream

import (
	"cmp"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/ringbuf"
)

const (
	// defaultBuffer outlasts the pauses of an SD card.
	defaultBuffer = 2 * time.Second
	// maxDefaultQueue, in values, holds the default queue to 8 MB at any rate.
	maxDefaultQueue = 1 << 21
	// assumedRate, in frames a second, sizes the queue of a device that does
	// not know its rate.
	assumedRate = 200e3
	// maxGaps is how many gaps can wait to be read. While that many do, new
	// frames are dropped, and so join the newest gap.
	maxGaps = 1 << 12
	// batchesInBuffer keeps a batch, and so the reader's sleep, well within the buffer.
	batchesInBuffer = 8
	// shortestBatch is the resolution of Go's timers.
	shortestBatch = time.Millisecond
	// stopGrace is how long after Stop a device may stay blocked, as on a
	// silent pipe, before the capture ends without it.
	stopGrace = 2 * time.Second
)

// A Device takes frames against a clock, for a [Capture] to deliver.
type Device interface {
	// Format describes the frames. It never changes.
	Format() Format

	// Acquire waits for the next frames and puts them at the start of dst,
	// which holds at least one. It returns within about 0.1 s, with an empty
	// Reading if need be, and does not allocate. The Reading counts even when
	// the error is not nil. Any error ends the capture, io.EOF normally.
	Acquire(dst []float32) (Reading, error)

	// Close stops the device. It is called once, after the last Acquire.
	Close() error
}

// A Reading describes the result of one [Device.Acquire].
type Reading struct {
	Frames  int           // frames put in dst
	Lost    int64         // frames missed just before them
	At      time.Duration // when the last of them was taken; 0 if unknown
	Offset  time.Duration // how far At lies from its place on an even grid
	Late    bool          // whether they were taken after the next were due
	Clipped int           // their samples at either end of the range
	Fault   bool          // whether a bus error was survived
}

// A CaptureConfig sets up a [Capture]. The zero value samples until stopped.
type CaptureConfig struct {
	// Duration, if not 0, ends the capture once the frames of that long at the
	// nominal rate have been taken or lost.
	Duration time.Duration

	// Buffer is how long the reader may stall before frames are lost. The
	// default is 2 s, or what fits in 8 MB if that is less.
	Buffer time.Duration

	// Batch is how long frames may gather before an idle reader takes them. At 0 it
	// is woken as soon as any come, for the least latency. A few milliseconds save
	// the processor thousands of wakings a second. It is at most an eighth of Buffer.
	Batch time.Duration

	// Priority, from 1 to 99, runs the sampling thread under Linux's
	// SCHED_FIFO policy. At 0 it is an ordinary thread.
	Priority int

	// Clock is the clock to sample by. The default is [SystemClock].
	Clock Clock
}

// batch returns the time for which frames gather, or 0 if they do not.
func (cfg CaptureConfig) batch() time.Duration {
	batch := min(cfg.Batch, cmp.Or(cfg.Buffer, defaultBuffer)/batchesInBuffer)
	if batch < shortestBatch {
		return 0
	}
	return batch
}

// Handover returns the most time's worth of frames that a [Device] should gather
// before it returns them, if it has the choice.
func (cfg CaptureConfig) Handover() time.Duration {
	const prompt = 200 * time.Microsecond // several times the cost of waking a thread
	return max(cfg.batch(), prompt)
}

// A Capture is a [Live] source that runs a [Device] on its own locked thread
// and passes the frames through a lock-free queue. When the queue is full the
// newest frames are dropped and counted. Nothing allocates once it runs.
//
// The thread needs a Go processor whenever it wakes, so on a single core set
// GOMAXPROCS to 2 or more.
type Capture struct {
	format Format
	clock  Clock
	batch  time.Duration
	buffer int // values in [CaptureConfig.Buffer]
	values *ringbuf.Queue[float32]
	gaps   *ringbuf.Queue[gap]

	arrived chan struct{} // holds a token once frames have been queued
	newest  atomic.Uint32 // when the last of them was taken, in microseconds

	stopped  atomic.Bool
	stopOnce sync.Once
	overdue  chan struct{} // closed stopGrace after Stop
	done     chan struct{} // closed when the device is, after err and closeErr are set
	err      error         // why the sampling ended
	closeErr error

	mu        sync.Mutex // the sampling thread never waits for it
	published tally
	delivered atomic.Int64

	meanLatency, maxLatency atomic.Int64 // as the reader has published them

	// The reader's own.
	next    [1]gap // the gap ahead, if its length is not 0
	crossed int64  // frames lost just before the last Read
	drained bool   // whether the last Read emptied the queue
	latency latency
}

// A gap is a run of lost frames.
type gap struct {
	after  int64 // frames queued before it
	frames int64
}

// NewCapture starts to sample dev. It owns dev from then on, and closes it on
// failure too.
func NewCapture(dev Device, cfg CaptureConfig) (*Capture, error) {
	c, err := newCapture(dev.Format(), cfg)
	if err != nil {
		return nil, errors.Join(err, dev.Close())
	}
	started := make(chan error)
	go newSampler(c, dev, cfg).run(cfg.Priority, started)
	if err := <-started; err != nil {
		return nil, errors.Join(err, dev.Close())
	}
	return c, nil
}

func newCapture(format Format, cfg CaptureConfig) (*Capture, error) {
	switch {
	case format.Channels < 1:
		return nil, fault.New("stream", "the device has %d channels", format.Channels)
	case !(format.Rate >= 0) || math.IsInf(format.Rate, 0):
		return nil, fault.New("stream", "the device has a rate of %g", format.Rate)
	case cfg.Duration < 0 || cfg.Buffer < 0 || cfg.Batch < 0:
		return nil, fault.New("stream", "a capture's duration, buffer and batch cannot be negative")
	case cfg.Priority < 0 || cfg.Priority > 99:
		return nil, fault.New("stream", "a real-time priority is from 1 to 99, not %d", cfg.Priority)
	}
	rate, frameLen := cmp.Or(format.Rate, assumedRate), float64(format.FrameLen())
	size := math.Ceil(rate*cmp.Or(cfg.Buffer, defaultBuffer).Seconds()) * frameLen
	if cfg.Buffer == 0 {
		size = max(min(size, maxDefaultQueue), frameLen)
	}
	if size > ringbuf.MaxLen {
		return nil, fault.New("stream", "a buffer of %v is too long; at this rate the limit is %.3g s",
			cfg.Buffer, ringbuf.MaxLen/frameLen/rate)
	}
	// However short the buffer is, there is room for a device's longest reading beside it.
	values, valuesErr := ringbuf.NewQueue[float32](max(int(size), 2*max(BlockLen, format.FrameLen())))
	gaps, gapsErr := ringbuf.NewQueue[gap](maxGaps)
	if err := errors.Join(valuesErr, gapsErr); err != nil {
		return nil, err
	}
	return &Capture{
		format: format, clock: cmp.Or[Clock](cfg.Clock, SystemClock{}), batch: cfg.batch(),
		buffer: int(size), values: values, gaps: gaps, arrived: make(chan struct{}, 1),
		published: tally{heard: time.Now(), arrivals: arrivals{Waits: NewWaits(format.Rate)}},
		overdue:   make(chan struct{}), done: make(chan struct{}),
	}, nil
}

// Format describes the frames.
func (c *Capture) Format() Format { return c.format }

// Read implements [Source]. The frames of one call are consecutive: a call
// stops short at a gap, and [Capture.Gap] tells its length after the next.
// A device's error comes after all the frames taken before it.
func (c *Capture) Read(dst []float32) (int, error) {
	frameLen := c.format.FrameLen()
	if len(dst) < frameLen {
		return 0, io.ErrShortBuffer
	}
	c.crossed = 0
	c.latency.end(c.clock.Now())
	c.meanLatency.Store(int64(c.latency.mean))
	c.maxLatency.Store(int64(c.latency.worst))
	if c.drained && c.batch > 0 && !closed(c.done) {
		time.Sleep(c.batch)
	}
	for {
		// In this order: frames are queued before the end, and a gap before
		// the frames that follow it.
		ended, abandoned := closed(c.done), closed(c.overdue)
		waiting := c.values.Len() / frameLen
		frames := c.upToGap(min(waiting, len(dst)/frameLen))
		c.drained = frames == waiting
		switch {
		case frames > 0:
			n := c.values.Read(dst[:frames*frameLen])
			c.delivered.Add(int64(frames))
			c.latency.begin(c.takenAt(waiting))
			return n, nil
		case ended:
			return 0, c.err
		case abandoned:
			return 0, io.EOF
		}
		select {
		case <-c.arrived:
		case <-c.done:
		case <-c.overdue:
		}
	}
}

// takenAt returns when the oldest of the frames that wait in the queue was taken.
func (c *Capture) takenAt(waiting int) time.Duration {
	newest := c.newest.Load()
	now := c.clock.Now()
	at := now - time.Duration(microsecondsOf(now)-newest)*time.Microsecond
	if c.format.Rate > 0 {
		at -= time.Duration(float64(waiting-1) / c.format.Rate * float64(time.Second))
	}
	return at
}

// upToGap steps over a gap at the head of the queue, and returns how many of
// the first n frames come before the next.
func (c *Capture) upToGap(n int) int {
	for c.next[0].frames > 0 || c.gaps.Read(c.next[:]) > 0 {
		if ahead := c.next[0].after - c.delivered.Load(); ahead > 0 {
			return int(min(int64(n), ahead))
		}
		c.crossed += c.next[0].frames
		c.next[0] = gap{}
	}
	return n
}

// Gap implements [GapSource].
func (c *Capture) Gap() int64 { return c.crossed }

// Stats implements [Live].
func (c *Capture) Stats() Stats {
	c.mu.Lock()
	t := c.published
	c.mu.Unlock()
	s := Stats{
		Frames: c.delivered.Load(), Lost: t.lost, Late: t.late, Clipped: t.clipped, Faults: t.faults,
		MeasuredRate: t.timing.rate(), Jitter: t.timing.jitter(), Stalls: t.arrivals.stalls,
		Backlog: min(max(float64(c.values.Len())/float64(c.buffer), 0), 1),
		Latency: time.Duration(c.meanLatency.Load()), MaxLatency: time.Duration(c.maxLatency.Load()),
	}
	if quiet := time.Since(t.heard); !closed(c.done) && t.arrivals.IsStall(quiet) {
		s.Stalled = quiet
	}
	return s
}

// Stop implements [Live].
func (c *Capture) Stop() {
	c.stopOnce.Do(func() {
		c.stopped.Store(true)
		time.AfterFunc(stopGrace, func() { close(c.overdue) })
	})
}

// Close stops the sampling and waits for the device to shut down. It may be
// called more than once. A device still blocked after 2 s is left to shut down
// when it returns.
func (c *Capture) Close() error {
	c.Stop()
	select {
	case <-c.done:
	case <-c.overdue:
	}
	if closed(c.done) {
		return c.closeErr
	}
	return nil
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
