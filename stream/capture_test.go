package stream_test

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

// A counter is a device whose frames hold their own number, so that a reader can
// check the place and length of every gap.
type counter struct {
	format   stream.Format
	next     func() (stream.Reading, error) // decides each reading
	produced atomic.Int64                   // frames taken or lost
	closes   int
	closeErr error
	closed   chan struct{}
}

func newCounter(format stream.Format, next func() (stream.Reading, error)) *counter {
	return &counter{format: format, next: next, closed: make(chan struct{})}
}

// script returns a counter's next for the given readings, then an error.
func script(readings []stream.Reading, end error) func() (stream.Reading, error) {
	return func() (r stream.Reading, err error) {
		if len(readings) == 0 {
			return r, end
		}
		r, readings = readings[0], readings[1:]
		return r, nil
	}
}

func (c *counter) Format() stream.Format { return c.format }

func (c *counter) Acquire(dst []float32) (stream.Reading, error) {
	r, err := c.next()
	first := c.produced.Add(r.Lost+int64(r.Frames)) - int64(r.Frames)
	for i := range r.Frames * c.format.FrameLen() {
		dst[i] = number(first + int64(i/c.format.FrameLen()))
	}
	return r, err
}

func (c *counter) Close() error {
	c.closes++
	close(c.closed)
	return c.closeErr
}

// number wraps a frame's number to what a float32 holds exactly.
func number(frame int64) float32 { return float32(frame % (1 << 24)) }

// audit reads a counter's capture to its end, in blocks of so many frames, and
// requires each frame to be where the gaps say. It returns the frames read.
func audit(t require.TestingT, c *stream.Capture, frames int, between func()) (delivered int64) {
	frameLen := c.Format().FrameLen()
	block := make([]float32, frames*frameLen)
	for position := int64(0); ; between() {
		n, err := c.Read(block)
		if errors.Is(err, io.EOF) {
			return delivered
		}
		require.NoError(t, err)
		require.Positive(t, n)
		position += c.Gap()
		for i, v := range block[:n] {
			if want := position + int64(i/frameLen); v != number(want) {
				require.Failf(t, "misplaced frame", "frame %d holds %v", want, v)
			}
		}
		position += int64(n / frameLen)
		delivered += int64(n / frameLen)
	}
}

// bubble is the virtual clock of a synctest bubble.
type bubble struct{ origin time.Time }

func newBubble() bubble                     { return bubble{time.Now().Add(-time.Second)} }
func (b bubble) Now() time.Duration         { return time.Since(b.origin) }
func (b bubble) SleepUntil(t time.Duration) { time.Sleep(t - b.Now()) }

// ticking returns a counter's next for a frame each millisecond.
func ticking(clock stream.Clock) func() (stream.Reading, error) {
	return func() (stream.Reading, error) {
		clock.SleepUntil(clock.Now() + time.Millisecond)
		return stream.Reading{Frames: 1, At: clock.Now()}, nil
	}
}

func start(t require.TestingT, dev stream.Device, cfg stream.CaptureConfig) *stream.Capture {
	c, err := stream.NewCapture(dev, cfg)
	require.NoError(t, err)
	return c
}

// Both halves run flat out on real threads, for the race detector's sake.
func TestDeliveredPlusLostIsProducedWithAStalledSink(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dev := newCounter(stream.Format{Rate: 1000, Channels: 3}, func() (stream.Reading, error) {
		return stream.Reading{Frames: random.IntN(9), Lost: int64(random.IntN(50) / 49)}, nil
	})
	c := start(t, dev, stream.CaptureConfig{Buffer: 300 * time.Millisecond})
	reads := 0
	delivered := audit(t, c, 37, func() {
		reads++
		if reads == 400 {
			c.Stop()
		}
		if reads < 400 && reads%100 == 0 {
			// Sampling must go on, far beyond what the queue holds.
			for mark := dev.produced.Load(); dev.produced.Load() < mark+5000; {
				time.Sleep(time.Millisecond)
			}
		}
		c.Stats()
	})
	require.NoError(t, c.Close())
	stats := c.Stats()
	assert.Equal(t, delivered, stats.Frames)
	assert.Greater(t, stats.Lost, int64(3*4000))
	assert.Equal(t, dev.produced.Load(), stats.Frames+stats.Lost)
}

func TestAStallLosesExactlyWhatTheQueueCannotHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newBubble()
		c := start(t, newCounter(mono, ticking(clock)), stream.CaptureConfig{Duration: 2 * time.Second, Buffer: 256 * time.Millisecond, Clock: clock})
		time.Sleep(time.Second + time.Millisecond/2)
		assert.EqualValues(t, 1000-257, c.Stats().Lost, "the queue holds the buffer and one reading; losses show before the reader is back")
		assert.EqualValues(t, 2000-743, audit(t, c, 1000, func() {}))
		assert.EqualValues(t, 743, c.Stats().Lost)
		assert.InEpsilon(t, 1000, c.Stats().MeasuredRate, 1e-9)
	})
}

func TestDurationCountsLostFramesToo(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		readings := rapid.SliceOf(rapid.Custom(func(t *rapid.T) stream.Reading {
			return stream.Reading{Frames: rapid.IntRange(0, 40).Draw(t, "frames"), Lost: rapid.Int64Range(0, 9).Draw(t, "lost")}
		})).Draw(t, "readings")
		limit := rapid.Int64Range(1, 300).Draw(t, "limit")
		dev := newCounter(stream.Format{Rate: 1000, Channels: 1, Complex: true}, script(readings, io.EOF))
		c := start(t, dev, stream.CaptureConfig{
			Duration: time.Duration(limit) * time.Millisecond,
			Buffer:   time.Duration(rapid.IntRange(1, 300).Draw(t, "buffer")) * time.Millisecond,
		})
		<-dev.closed
		delivered := audit(t, c, rapid.IntRange(1, 64).Draw(t, "block"), func() {})
		require.Equal(t, min(limit, dev.produced.Load()), delivered+c.Stats().Lost)
	})
}

func TestMoreGapsThanCanWaitAreStillCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newBubble()
		c := start(t, newCounter(mono, func() (stream.Reading, error) {
			time.Sleep(2 * time.Millisecond)
			return stream.Reading{Frames: 1, Lost: 1}, nil
		}), stream.CaptureConfig{Duration: 12 * time.Second, Buffer: time.Minute, Clock: clock})
		time.Sleep(10 * time.Second)
		delivered := audit(t, c, 64, func() {})
		assert.Less(t, delivered, int64(6000))
		assert.EqualValues(t, 12000, delivered+c.Stats().Lost)
	})
}

func TestDurationIsByTheClockWhereTheRateIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newBubble()
		c := start(t, newCounter(stream.Format{Channels: 1}, ticking(clock)), stream.CaptureConfig{Duration: time.Second, Clock: clock})
		assert.EqualValues(t, 1000, audit(t, c, 64, func() {}))
	})
}

func TestCopyDrainsALiveSourceWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newBubble()
		dev := newCounter(mono, ticking(clock))
		c := start(t, dev, stream.CaptureConfig{Clock: clock})
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond+time.Millisecond/2)
		defer cancel()
		var got []float32
		frames, err := stream.Copy(ctx, stream.SinkFunc(func(block []float32) error {
			time.Sleep(900 * time.Millisecond) // busy when the signal comes
			return collect(&got).Write(block)
		}), c)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.EqualValues(t, 501, frames)
		assert.Equal(t, ramp(501), got)
		assert.Equal(t, 1, dev.closes)
	})
}

func TestADevicesErrorFollowsItsFrames(t *testing.T) {
	dev := newCounter(mono, script([]stream.Reading{{Frames: 3, Late: true, Clipped: 2}, {Lost: 1, Fault: true}, {Frames: 1}}, errBroken))
	dev.closeErr = io.ErrClosedPipe
	c := start(t, dev, stream.CaptureConfig{})
	var got []float32
	_, err := stream.Copy(t.Context(), collect(&got), c)
	require.ErrorIs(t, err, errBroken)
	assert.Equal(t, []float32{0, 1, 2, 4}, got)
	stats := c.Stats()
	stats.Latency, stats.MaxLatency = 0, 0
	assert.Equal(t, stream.Stats{Frames: 4, Lost: 1, Late: 3, Clipped: 2, Faults: 1}, stats)
	require.ErrorIs(t, c.Close(), io.ErrClosedPipe)
	require.ErrorIs(t, c.Close(), io.ErrClosedPipe)
	assert.Equal(t, 1, dev.closes)
}

func TestABlockedDeviceDoesNotHoldUpTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unblock := make(chan struct{})
		dev := newCounter(mono, func() (stream.Reading, error) {
			<-unblock
			return stream.Reading{}, nil
		})
		c := start(t, dev, stream.CaptureConfig{Clock: newBubble()})
		synctest.Wait()
		require.NoError(t, c.Close())
		_, err := c.Read(make([]float32, 1))
		require.ErrorIs(t, err, io.EOF)
		close(unblock)
		<-dev.closed
	})
}

func TestRateAndJitterAreMeasured(t *testing.T) {
	const trueRate, frames = 1073.0, 5000
	measure := func(offset func(frame int) time.Duration) stream.Stats {
		readings := make([]stream.Reading, frames)
		for i := range readings {
			e := offset(i)
			readings[i] = stream.Reading{Frames: 1, At: 400*24*time.Hour + time.Duration(float64(i)/trueRate*1e9) + e, Offset: e}
		}
		dev := newCounter(mono, script(readings, io.EOF))
		c := start(t, dev, stream.CaptureConfig{})
		<-dev.closed
		return c.Stats()
	}

	random := rand.New(rand.NewPCG(2, 2))
	noisy := measure(func(int) time.Duration { return time.Duration(60e3 + 10e3*random.NormFloat64()) })
	assert.InEpsilon(t, trueRate, noisy.MeasuredRate, 1e-6)
	assert.InEpsilon(t, 10*time.Microsecond, noisy.Jitter, 0.05, "a constant delay is not jitter")

	stalled := measure(func(i int) time.Duration {
		if i < frames-500 {
			return 0
		}
		return time.Duration(float64(frames-i) / trueRate * 1e9) // the last half second, in one burst
	})
	assert.InEpsilon(t, trueRate, stalled.MeasuredRate, 1e-4)
	assert.Greater(t, stalled.Jitter, 50*time.Millisecond)
}

func TestBadCapturesAreRefusedAndTheDeviceClosed(t *testing.T) {
	for words, c := range map[string]struct {
		format stream.Format
		cfg    stream.CaptureConfig
	}{
		"0 channels":   {stream.Format{Rate: 1}, stream.CaptureConfig{}},
		"rate of NaN":  {stream.Format{Rate: math.NaN(), Channels: 1}, stream.CaptureConfig{}},
		"negative":     {mono, stream.CaptureConfig{Duration: -1}},
		"from 1 to 99": {mono, stream.CaptureConfig{Priority: 100}},
		"the limit is": {mono, stream.CaptureConfig{Buffer: 1000 * time.Hour}},
	} {
		dev := newCounter(c.format, nil)
		_, err := stream.NewCapture(dev, c.cfg)
		require.ErrorContains(t, err, words)
		assert.Equal(t, 1, dev.closes)
	}
}

func TestTheSteadyLoopNeitherAllocatesNorCollects(t *testing.T) {
	c, err := stream.Pace(stream.FromSlice(stream.Format{Rate: 100_000, Channels: 1}, ramp(1<<21)), stream.CaptureConfig{})
	require.NoError(t, err)
	defer func() { require.NoError(t, c.Close()) }()
	block := make([]float32, 1024)
	read := func() {
		_, err = c.Read(block)
		c.Stats()
	}
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Zero(t, testing.AllocsPerRun(50, read)) // counts the sampling thread's too
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Equal(t, before.NumGC, after.NumGC)
}

func TestTheReaderIsWokenAsFramesCome(t *testing.T) {
	const work = 300 * time.Microsecond
	for batch, latency := range map[time.Duration]time.Duration{0: work, 10 * time.Millisecond: 10 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			clock := newBubble()
			c := start(t, newCounter(mono, ticking(clock)), stream.CaptureConfig{Duration: 5 * time.Second, Batch: batch, Clock: clock})
			audit(t, c, 64, func() { time.Sleep(work) })
			assert.InEpsilon(t, latency, c.Stats().Latency, 0.05)
			assert.InEpsilon(t, latency, c.Stats().MaxLatency, 0.1)
		})
	}
}

func TestLatencyIncludesTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := newBubble()
		c := start(t, newCounter(mono, ticking(clock)), stream.CaptureConfig{Duration: 8 * time.Second, Clock: clock})
		time.Sleep(500 * time.Millisecond)
		audit(t, c, 64, func() {})
		assert.InEpsilon(t, 500*time.Millisecond, c.Stats().MaxLatency, 0.01)
		assert.Less(t, c.Stats().Latency, time.Millisecond, "the reader has long since caught up")
	})
}

func TestAShortBufferLosesNothingWhileTheReaderKeepsUp(t *testing.T) {
	for _, reading := range []int{1, 50} { // frames; the second is more than the buffer
		synctest.Test(t, func(t *testing.T) {
			clock := newBubble()
			dev := newCounter(mono, func() (stream.Reading, error) {
				time.Sleep(time.Duration(reading) * time.Millisecond)
				return stream.Reading{Frames: reading}, nil
			})
			c := start(t, dev, stream.CaptureConfig{Duration: time.Second, Buffer: 2 * time.Millisecond, Batch: 4 * time.Millisecond, Clock: clock})
			assert.EqualValues(t, 1000, audit(t, c, 64, func() {}))
		})
	}
}

// A gapLog is a sink that notes how many values come before each gap, and its length.
type gapLog struct {
	values int64
	gaps   [][2]int64
}

func (g *gapLog) Gap(lost int64) { g.gaps = append(g.gaps, [2]int64{g.values, lost}) }

func (g *gapLog) Write(src []float32) error {
	g.values += int64(len(src))
	return nil
}

func TestGapsReachEverySink(t *testing.T) {
	readings := []stream.Reading{{Frames: 3}, {Frames: 2, Lost: 7}, {Frames: 4, Lost: 1}}
	c := start(t, newCounter(stream.Format{Rate: 1000, Channels: 2}, script(readings, io.EOF)), stream.CaptureConfig{})
	src, err := stream.Select(c, stream.Pick{Channel: 1})
	require.NoError(t, err)
	var first, second gapLog
	var values []float32
	_, err = stream.Copy(t.Context(), stream.Tee(&first, collect(&values), &second), src)
	require.NoError(t, err)
	assert.Equal(t, []float32{0, 1, 2, 10, 11, 13, 14, 15, 16}, values)
	assert.Equal(t, [][2]int64{{3, 7}, {5, 1}}, first.gaps)
	assert.Equal(t, first, second)
}
