package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream/file"
)

// The times between checkpoints. They grow after the first lock, as the taps settle.
const (
	firstCheckpointGap = 2 * time.Second
	checkpointGrowth   = 8
	// longestCheckpointGap makes 96 writes a day: 35,000 a year, which a card's wear
	// levelling spreads over all its blocks.
	longestCheckpointGap = 15 * time.Minute
	// relockCheckpointGap is the least before a filter for a new channel is saved,
	// which bounds the writes of a link that comes and goes.
	relockCheckpointGap = time.Minute
)

// A schedule says when a checkpoint is due. The zero value is for a run that has made none.
type schedule struct {
	last     time.Time
	gap      time.Duration
	unlocked bool // at some time since
}

// due reports whether to make one now, and if so takes it as made.
func (s *schedule) due(now time.Time, locked bool) bool {
	gap := s.gap
	s.unlocked = s.unlocked || !locked
	if s.unlocked {
		gap = min(gap, relockCheckpointGap)
	}
	if !locked || !s.last.IsZero() && now.Sub(s.last) < gap {
		return false
	}
	*s = schedule{last: now, gap: min(max(s.gap*checkpointGrowth, firstCheckpointGap), longestCheckpointGap)}
	return true
}

// A checkpointer is --state, and the observer that says when to save it.
type checkpointer struct {
	path     string
	run      *run
	resumed  bool
	unsuited error // why the file that is there cannot be used
	schedule schedule

	wake          chan struct{} // nil unless the saver runs
	saver         sync.WaitGroup
	failing       bool
	saves, errors atomic.Int64
}

func addRunState(cmd *cobra.Command) runFeature {
	c := &checkpointer{}
	defer flagGroup(cmd, liveGroup)()
	cmd.Flags().StringVar(&c.path, "state", "", "start from the filter in this `file` if it is there, and keep it up to date while locked")
	ifGiven := func(step runStep) runStep {
		return func(r *run) error {
			if !cmd.Flags().Changed("state") {
				return nil
			}
			return step(r)
		}
	}
	return runFeature{
		results:   []string{"state"},
		configure: ifGiven(c.configure), open: ifGiven(c.open), start: ifGiven(c.start),
		finish: ifGiven(c.finish), close: c.stop, summarize: c.summarize,
	}
}

func (c *checkpointer) configure(r *run) error {
	switch {
	case r.config.Offline:
		return usagef("--state is for a stream that adapts; with --offline, use --filter and --save-filter")
	case r.config.Freeze:
		return usagef("--state keeps a filter that adapts, and --freeze holds one still; leave out one of them")
	}
	return nil
}

// open loads the file, which then comes before that of --filter.
func (c *checkpointer) open(r *run) error {
	c.run = r
	if info, _ := os.Stat(c.path); isSpecial(info) || isStdout(r.cmd, c.path) {
		return usagef("--state needs an ordinary file, and %s is not one", c.path)
	}
	if err := r.in.results.reserve("state", c.path); err != nil && !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
		return err
	}
	saved, err := os.Open(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer saved.Close() //nolint:errcheck // It was only read.
	filter, err := equalizer.LoadFilter(saved)
	if err == nil {
		r.config, err = r.config.Resuming(filter, r.in.Format())
	}
	if errors.As(err, new(*pipeline.ConfigError)) {
		return r.explain(err)
	}
	c.resumed, c.unsuited = err == nil, err
	return nil
}

func (c *checkpointer) start(r *run) error {
	if c.unsuited != nil {
		aside, err := setAside(c.path)
		if err != nil {
			c.errors.Add(1)
			warnf(r.cmd, "%s: %s; it cannot be set aside (%v), so this run starts afresh and saves no state", c.path, oneLine(c.unsuited), err)
			return nil
		}
		warnf(r.cmd, "%s: %s; it is set aside as %s, and this run starts afresh", c.path, oneLine(c.unsuited), aside)
	}
	file.RemovePartials(c.path)
	source, wake := r.in.share(), make(chan struct{}, 1)
	c.wake = wake
	c.saver.Go(func() {
		for range wake {
			var filter *equalizer.Filter
			source.look(func() { filter = c.lockedFilter() })
			c.save(filter)
		}
	})
	r.pipeline.Observe(c)
	return nil
}

// setAside gives a file a name that none has.
func setAside(path string) (string, error) {
	path = file.Resolve(path)
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.unused-%d", path, n)
		if _, err := os.Lstat(aside); err != nil {
			return aside, os.Rename(path, aside)
		}
	}
}

func (c *checkpointer) Observe(pipeline.Block) error {
	if c.schedule.due(time.Now(), c.run.pipeline.Status().Locked()) {
		select {
		case c.wake <- struct{}{}:
		default: // The disk is slow, and another save already waits.
		}
	}
	return nil
}

// lockedFilter returns the present filter, or nil if that is not worth keeping.
func (c *checkpointer) lockedFilter() *equalizer.Filter {
	if !c.run.pipeline.Status().Locked() {
		return nil
	}
	return c.run.pipeline.Filter()
}

// save writes a filter, unless it is nil. A failure is told of once, and ends nothing.
func (c *checkpointer) save(filter *equalizer.Filter) {
	if filter == nil {
		return
	}
	pending, err := file.CreatePending(c.path)
	if err == nil {
		err = pending.Commit(filter.Save)
	}
	if err == nil {
		c.saves.Add(1)
	} else {
		c.errors.Add(1)
	}
	if err != nil && !c.failing {
		warnf(c.run.cmd, "%s; the run goes on, and will try again to save its state", oneLine(err))
	}
	c.failing = err != nil
}

func (c *checkpointer) finish(*run) error {
	c.stop()
	return nil
}

// stop ends the saver, and makes the last checkpoint: also of a run that has failed.
func (c *checkpointer) stop() {
	if c.wake == nil {
		return
	}
	close(c.wake)
	c.saver.Wait()
	c.wake = nil
	c.save(c.lockedFilter())
}

// stateSummary is the part of the summary for --state.
type stateSummary struct {
	Resumed          *bool  `json:"resumed,omitempty"`
	Checkpoints      *int64 `json:"checkpoints,omitempty"`
	CheckpointErrors *int64 `json:"checkpoint_errors,omitempty"`
}

func (c *checkpointer) summarize(_ *run, s *runSummary) {
	if c.run == nil {
		return
	}
	saves, failures := c.saves.Load(), c.errors.Load()
	s.stateSummary = stateSummary{&c.resumed, &saves, &failures}
	s.gauges = append(s.gauges,
		counter("checkpoints", "Times that the state was saved.", "", saves),
		counter("checkpoint_errors", "Times that it could not be.", "", failures))
	start := map[bool]string{true: "from its saved state", false: "with no saved state"}[c.resumed]
	s.notef("The run started %s, and has saved its filter %s.", start, times(saves))
	if failures > 0 {
		s.notef("Saving it failed %s.", times(failures))
	}
}
