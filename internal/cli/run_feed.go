package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A feed is a run's input as the source of a pipeline. It shows how the run is
// going, and gives each signal its meaning: the first ends the input, and one
// after the input has ended interrupts an offline fit.
type feed struct {
	stream.Source
	in      *input
	offline bool
	advisor *pipeline.Advisor // keeps the input's start

	ctx    context.Context // for the pipeline
	cancel context.CancelFunc
	erase  func() // what is being shown
	resume func() // the collector
	replay *progress
}

func newFeed(in *input, c pipeline.Config) *feed {
	f := &feed{in: in, offline: c.Offline, advisor: pipeline.NewAdvisor(in.Format(), c), resume: func() {}}
	f.ctx, f.cancel = context.WithCancel(context.WithoutCancel(in.cmd.Context()))
	f.Source, f.erase = in.watched()
	return f
}

// follow is for just before p runs.
func (f *feed) follow(p *pipeline.Pipeline) {
	if f.offline {
		p.Observe(pipeline.ObserverFunc(func(b pipeline.Block) error {
			f.showReplay(p, len(b.Input))
			return nil
		}))
	} else if f.in.capture != nil {
		f.in.locked = func() bool { return p.Status().Locked() }
		f.in.output = func() pipeline.Output { return p.Status().Each[0] }
		f.resume = holdCollector()
	}
}

// Gap tells the pipeline of lost frames.
func (f *feed) Gap() int64 { return f.in.Gap() }

func (f *feed) Read(dst []float32) (int, error) {
	n, err := f.Source.Read(dst)
	_ = f.advisor.Write(dst[:n]) // It never fails.
	if f.offline && errors.Is(err, io.EOF) {
		if signals := f.in.cmd.Context(); !f.in.endless || signals.Err() == nil {
			context.AfterFunc(signals, f.cancel)
		}
		f.show(func() {})
		if stderr := f.in.cmd.ErrOrStderr(); isTerminal(stderr) {
			fmt.Fprintf(stderr, "Fitting a filter to %s...", printable(f.in.name))
			f.show(func() { fmt.Fprint(stderr, eraseLine) })
		}
	}
	return n, err
}

// showReplay counts values that the fitted filter has been applied to.
func (f *feed) showReplay(p *pipeline.Pipeline, values int) {
	if f.replay == nil {
		f.replay = newProgress(f.in.cmd, f.in.name, int64(float64(p.Status().Inputs)/p.Stride()))
		f.show(f.replay.clear)
	}
	f.replay.add(int64(values / p.EqualizerFormat().FrameLen()))
}

// show erases what was being shown, and takes the way to erase what is next.
func (f *feed) show(erase func()) {
	f.erase()
	f.erase = erase
}

// stopShowing is for when the input has been read. It may be called again.
func (f *feed) stopShowing() {
	f.show(func() {})
	f.resume()
}

func (f *feed) close() {
	f.stopShowing()
	f.cancel()
}
