package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// A channelMode says how many channels a command takes.
type channelMode int

const (
	oneChannel      channelMode = iota // --channel once; channel 0 by default
	severalChannels                    // --channel any number of times; all by default
)

// inputFlags are the flags by which every command takes its input.
type inputFlags struct {
	fileFlags
	liveFlags
	adcFlags
	mode     channelMode
	rate     float64
	channels []string
	duration seconds

	// A command may set these before it opens the input.
	anyTimes bool // the order and the spacing of the samples do not matter to it
	rounding file.Rounding
	flat     bool // see file.ReaderConfig.Flat
}

func addInputFlags(cmd *cobra.Command, mode channelMode) *inputFlags {
	f := &inputFlags{mode: mode}
	f.addLiveFlags(cmd)
	f.addADCFlags(cmd)
	defer flagGroup(cmd, inputGroup)()
	f.addFileFlags(cmd)
	flags := cmd.Flags()
	flags.Var(number(&f.rate, 1e-12, file.MaxRate), "rate", "samples a second, such as 48k or 2.4M (default: the recording's or the chip's own)")
	flags.Var(&f.duration, "duration", "stop after this much input, such as 5s or 200ms")
	usage := "`channel` to use, by name or by index from 0, or A-B for a difference (default 0)"
	if mode == severalChannels {
		usage = "`channel` to use, by name or by index from 0, or A-B for a difference; may be repeated (default all, or 0 of an ADC)"
	}
	flags.StringArrayVar(&f.channels, "channel", nil, usage)
	return f
}

// An input is the stream that a command works on.
type input struct {
	stream.Source // the chosen channels, up to --duration

	name    string        // for messages
	names   []string      // of each channel
	frames  int64         // expected, or -1 if unknown
	endless bool          // a pipe or a live source, for which a signal is a normal way to end
	files   []fs.FileInfo // what an output must not overwrite
	file    *file.Reader  // nil unless it is a recording
	picks   []stream.Pick // its channels that were chosen; nil for all
	shifted bool          // by --remove-offset
	piped   bool
	read    atomic.Int64 // frames so far
	release func()       // closes what was opened and prints its warnings

	records     *file.Records // nil without --records, which puts them in the source's place
	recordNames []string      // the channels' names before that

	capture    *stream.Capture // nil unless it is live
	sampled    bool            // by a converter, so the measured rate is the true one
	started    time.Time       // when it began to sample; zero for a recording or a simulation
	statusJSON bool
	load       loadMeter
	gaps       atomic.Int64 // crossed so far
	exhausted  bool         // it was read to its end

	// A command may set these before it reads. They are called between blocks,
	// on the goroutine that reads.
	locked func() bool            // for the status line
	output func() pipeline.Output // likewise

	cmd     *cobra.Command
	results results // all that the command writes
}

// open opens the one input that args or --adc name. The caller must close it.
func (f *inputFlags) open(cmd *cobra.Command, args []string) (*input, error) {
	in, err := f.openSource(cmd, args)
	if err == nil {
		if f.follow || f.chip != "" && f.simulate == "" {
			in.started = time.Now()
		}
		in.results = newResults(cmd, in.files...)
		force, _ := cmd.Flags().GetBool("force") // A command that writes no recording has no such flag.
		in.results.live, in.results.keepOld = in.endless, (in.piped || in.sampled) && !force
	}
	return in, err
}

func (f *inputFlags) openSource(cmd *cobra.Command, args []string) (*input, error) {
	switch {
	case len(args) == 0 && f.chip == "" && f.simulate == "":
		return nil, usagef("name an input: a file, - for standard input, or --adc CHIP")
	case len(args) > 1:
		return nil, usagef("%s takes one input, not %d", cmd.Name(), len(args))
	case len(args) == 1 && f.chip != "":
		return nil, usagef("give --adc or a file, not both; to play a file through the chip's driver, use --simulate %s", args[0])
	case f.mode == oneChannel && len(f.channels) > 1:
		return nil, usagef("%s takes one --channel", cmd.Name())
	}
	if err := f.checkSourceFlags(cmd); err != nil {
		return nil, err
	}
	if f.chip != "" {
		return f.openADC(cmd)
	}
	in, err := f.openFile(cmd, args[0])
	if err != nil {
		return nil, err
	}
	if err = f.narrow(in); err == nil && f.isLive() {
		err = f.captureFile(in)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// narrow applies --channel and --duration to a recording.
func (f *inputFlags) narrow(in *input) error {
	channels := f.channels
	if channels == nil && f.mode == oneChannel {
		channels = []string{"0"}
		in.noteLeftOut()
	}
	if channels != nil {
		if err := in.selectChannels(channels); err != nil {
			return err
		}
	}
	if f.duration > 0 {
		rate := in.Format().Rate
		if rate == 0 {
			return usagef("--duration needs a sample rate, and %s states none; give --rate", in.name)
		}
		limit := f.duration.frames(rate)
		in.Source = &limiter{Source: in.Source, left: limit}
		if in.frames < 0 || limit < in.frames {
			in.frames = limit
		}
	}
	return nil
}

func (in *input) live() (stream.Live, bool) {
	if in.capture == nil {
		return nil, false
	}
	return in.capture, true
}

// Read ends the input early if one of a live run's results has failed. A failure of a
// live input itself is put off likewise, so that its results can still be finished.
func (in *input) Read(dst []float32) (int, error) {
	if in.results.failure != nil {
		return 0, io.EOF
	}
	n, err := in.Source.Read(dst)
	frames := in.read.Add(int64(n / in.Format().FrameLen()))
	if n > 0 && in.Gap() > 0 {
		in.gaps.Add(1)
	}
	ended := err == nil || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled)
	if !ended && frames > 0 && in.results.putOff(in.nameError(err)) == nil {
		err = io.EOF
	}
	return n, in.nameError(err)
}

// nameError puts the input's name in a failure to read a pipe, which has no path.
func (in *input) nameError(err error) error {
	if err == nil || !in.piped || errors.Is(err, io.EOF) {
		return err
	}
	return in.named(err)
}

// Gap implements [stream.GapSource].
func (in *input) Gap() int64 { return stream.GapOf(in.Source) }

// withGaps returns a sink that writes to dst, and tells gap of lost frames.
func withGaps(dst stream.Sink, gap func(lost int64)) stream.GapSink { return gapSink{dst, gap} }

type gapSink struct {
	stream.Sink
	gap func(lost int64)
}

func (s gapSink) Gap(lost int64) { s.gap(lost) }

// close releases the input, prints its warnings, and abandons the results unless
// they have been committed. It may be called again.
func (in *input) close() {
	in.results.abandon()
	if in.release != nil {
		in.release()
		in.release = nil
	}
}

// copyTo feeds the whole input to dst, with progress or a live status, and
// returns the number of frames. A signal ends an endless input as if it had
// run out, after the frames already taken.
func (in *input) copyTo(dst stream.Sink) (int64, error) {
	src, done := in.watched()
	defer done()
	if in.capture != nil {
		defer holdCollector()()
	}
	return stream.Copy(context.WithoutCancel(in.cmd.Context()), dst, src)
}

// watched returns the input as a source that shows progress and heeds signals.
func (in *input) watched() (src stream.Source, done func()) {
	if in.capture != nil {
		s := newStatus(in)
		s.show()
		return s, s.finish
	}
	w := &watcher{input: in, ctx: in.cmd.Context(), progress: newProgress(in.cmd, in.name, in.frames)}
	stopNotices := notifySystemd(in.read.Load)
	return w, func() {
		stopNotices()
		w.progress.clear()
	}
}

type watcher struct {
	*input
	ctx      context.Context
	progress *progress
}

func (w *watcher) Read(dst []float32) (n int, err error) {
	if err = w.ctx.Err(); err == nil || w.endless { // A pipe ends itself, after what it holds.
		n, err = w.input.Read(dst)
		w.progress.add(int64(n / w.Format().FrameLen()))
	}
	if w.endless && errors.Is(err, context.Canceled) {
		err = io.EOF
	}
	return n, err
}

// A limiter ends a source after a number of frames.
type limiter struct {
	stream.Source
	left int64
}

func (l *limiter) Gap() int64 { return stream.GapOf(l.Source) }

func (l *limiter) Read(dst []float32) (int, error) {
	if l.left == 0 {
		return 0, io.EOF
	}
	frameLen := l.Format().FrameLen()
	n, err := l.Source.Read(dst[:frameLen*int(min(int64(len(dst)/frameLen), l.left))])
	l.left -= int64(n / frameLen)
	return n, err
}
