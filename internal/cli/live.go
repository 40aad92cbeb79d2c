package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
)

// liveBatch is how long live samples gather before they are processed. Taking each
// at once would cost a board thousands of wakings and writes a second.
const liveBatch = 4 * time.Millisecond

// liveFlags are the input flags that any live input takes.
type liveFlags struct {
	realtime, follow bool
	statusJSON       bool
	buffer           seconds
	priority         int
	batch            func() time.Duration
}

func (f *liveFlags) addLiveFlags(cmd *cobra.Command) {
	defer flagGroup(cmd, liveGroup)()
	flags := cmd.Flags()
	f.batch = func() time.Duration {
		if flags.Changed("delay") { // Whoever bounds the delay wants each sample at once.
			return 0
		}
		return liveBatch
	}
	flags.BoolVar(&f.realtime, "realtime", false, "play a recording at its own rate, as a live input")
	flags.BoolVar(&f.follow, "live", false, "take a pipe that is fed in real time, as by arecord, as a live input")
	flags.BoolVar(&f.statusJSON, "status-json", false, "print the status each second on standard error, as JSON lines")
	flags.Var(&f.buffer, "buffer", "how long processing may stall before samples are lost (default 2s)")
	flags.Var(number(&f.priority, 1, 99), "priority", "sample at this real-time priority, from 1 to 99; stay under the 50 of interrupt threads")
}

func (f *inputFlags) isLive() bool { return f.chip != "" || f.realtime || f.follow }

func (s seconds) duration() time.Duration { return max(time.Duration(float64(s)*1e9), 0) }

// captureConfig readies the process for a capture, and returns its settings.
func (f *liveFlags) captureConfig(duration seconds) stream.CaptureConfig {
	// With one Go processor, as on a Pi Zero, the sampling thread would wait
	// its turn behind the equalizer.
	if runtime.GOMAXPROCS(0) < 2 {
		runtime.GOMAXPROCS(2)
	}
	return stream.CaptureConfig{Duration: duration.duration(), Buffer: f.buffer.duration(), Batch: f.batch(), Priority: f.priority}
}

// captureFile makes a live input of a recording or a pipe.
func (f *inputFlags) captureFile(in *input) error {
	start := stream.Pace
	switch {
	case f.follow && f.realtime:
		return usagef("give --realtime for a recording or --live for a pipe, not both")
	case f.follow && !in.endless:
		return usagef("--live takes a pipe, and %s is a file; use --realtime", in.name)
	case f.follow:
		start = stream.Follow
	case in.Format().Rate == 0:
		return usagef("--realtime needs a sample rate, and %s states none; give --rate", in.name)
	}
	capture, err := start(in.Source, f.captureConfig(0)) // narrow has applied --duration
	if err != nil {
		return err
	}
	f.attach(in, capture)
	return nil
}

// attach makes a running capture the input's source. A signal then stops the
// sampling, and the frames already taken are still read.
func (f *inputFlags) attach(in *input, capture *stream.Capture) {
	in.Source, in.capture, in.endless, in.statusJSON = capture, capture, true, f.statusJSON
	stop := capture.Stop
	if f.follow { // A pipe ends itself, after what it holds.
		stop = func() {}
	}
	unwatch, release := context.AfterFunc(in.cmd.Context(), stop), in.release
	in.release = func() {
		unwatch()
		if err := capture.Close(); err != nil && in.exhausted { // otherwise a failure has been reported
			warnf(in.cmd, "%s", oneLine(err))
		}
		if release != nil {
			release()
		}
	}
}

// collectorSlack is how far memory may grow before holdCollector gives way.
const collectorSlack = 8 << 20

// holdCollector switches garbage collection off until resume is called. Go would
// otherwise collect every two minutes, pausing the sampling thread, even though
// nothing is allocated. If memory does grow, collection resumes by itself.
func holdCollector() (resume func()) {
	percent := debug.SetGCPercent(-1)
	if percent < 0 {
		return func() {}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	limit := debug.SetMemoryLimit(int64(memory.Sys-memory.HeapReleased) + collectorSlack)
	resume = sync.OnceFunc(func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	})
	runtime.AddCleanup(new([64]byte), func(resume func()) { resume() }, resume) // after the first collection
	return resume
}

// rate returns the rate to work out frequencies with, or 0 if there is none. For
// a converter it is the rate measured so far, so ask after reading.
func (in *input) rate() float64 {
	nominal := in.Format().Rate
	if in.capture != nil && (in.sampled || nominal == 0) {
		if measured := in.capture.Stats().MeasuredRate; measured > 0 {
			return measured
		}
	}
	return nominal
}
