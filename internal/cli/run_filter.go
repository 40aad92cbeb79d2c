package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
)

// The words for each equalizer.Algorithm and equalizer.Source, in order.
var (
	algorithmNames = []string{"auto", "sig"}
	sourceNames    = []string{"auto", "impulsive", "bounded", "any"}
)

// filterFlags are the flags that shape the equalizer, and load and save its filter.
type filterFlags struct {
	equalizer.Config
	delay                int
	offline, freeze      bool
	filterPath, savePath string
	saved                *result
}

func addRunFilter(cmd *cobra.Command) runFeature {
	f := &filterFlags{}
	defer flagGroup(cmd, filterGroup)()
	flags := cmd.Flags()
	flags.Var(number(&f.Taps, equalizer.MinTaps, equalizer.MaxTaps), "taps", "length of the filter (default 32)")
	flags.Var(number(&f.delay, 0, math.MaxInt32), "delay", "the most samples by which the output may be late (default: the filter's length)")
	flags.Var(choice[equalizer.Source]{&f.Source, sourceNames}, "source", "what to look for if the input holds both: impulsive (impacts, echoes) or bounded (symbols)")
	flags.BoolVar(&f.offline, "offline", false, "fit on the whole input, then filter it from the first sample with no delay")
	flags.StringVar(&f.savePath, "save-filter", "", "write the final filter to this JSON `file`")
	flags.StringVar(&f.filterPath, "filter", "", "start from the filter in this `file`")
	flags.BoolVar(&f.freeze, "freeze", false, "apply --filter as it is, and do not adapt")
	flags.Var(choice[equalizer.Algorithm]{&f.Algorithm, algorithmNames}, "algo", "auto, which tunes itself, or sig, the textbook gradient")
	flags.Var(number(&f.Window, 1, equalizer.MaxWindow), "window", "for sig: past outputs in the density (default 32)")
	flags.Var(number(&f.Bandwidth, 1e-3, 10), "bandwidth", "for sig: the kernel's standard deviation, in output RMS (default: Silverman's, narrowing)")
	flags.Var(number(&f.Step, 1e-12, 1), "step", "for sig: the step size (default 1e-4)")
	flags.Var(number(&f.Order, equalizer.MinOrder, equalizer.MaxOrder), "order", "for sig: the order of Rényi's entropy (default: 2 for heavy tails, or else 1)")
	completeWith(cmd, "source", sourceNames...)
	completeWith(cmd, "algo", algorithmNames...)
	return runFeature{results: []string{"save-filter"}, configure: f.configure, open: f.open, start: f.start, finish: f.finish, explain: f.explain}
}

func (f *filterFlags) configure(r *run) error {
	given, sig := r.cmd.Flags().Changed, f.Algorithm == equalizer.SIG
	for _, name := range []string{"window", "bandwidth", "step", "order"} {
		if given(name) && !sig {
			return usagef("--%s is for --algo sig; the default algorithm finds its own", name)
		}
	}
	if given("delay") {
		f.Delay = &f.delay
	}
	if f.filterPath != "" {
		if err := f.load(); err != nil {
			return err
		}
	}
	r.config.Equalizer, r.config.Offline, r.config.Freeze = f.Config, f.offline, f.freeze
	return nil
}

func (f *filterFlags) load() error {
	saved, err := os.Open(f.filterPath)
	if errors.Is(err, fs.ErrNotExist) && f.filterPath == f.savePath {
		return fmt.Errorf("%w; for a filter that may not be there yet, give --state FILE in place of both flags", err)
	} else if err != nil {
		return err
	}
	defer saved.Close() //nolint:errcheck // It was only read.
	if f.Filter, err = equalizer.LoadFilter(saved); err != nil {
		return fmt.Errorf("%s: %s; make another with --save-filter", f.filterPath, oneLine(err))
	}
	if taps := f.Filter.Len(); f.Taps != 0 && f.Taps != taps {
		return usagef("%s has %d taps, not %d; leave out --taps", f.filterPath, taps, f.Taps)
	}
	return nil
}

func (f *filterFlags) open(r *run) (err error) {
	if r.cmd.Flags().Changed("save-filter") { // which alone may replace the filter that was loaded
		f.saved, err = r.in.results.file("save-filter", f.savePath)
	}
	if f.filterPath != "" {
		r.in.results.spare(f.filterPath, "the filter")
	}
	return err
}

// start warns if a loaded filter was made at another rate. A link's or a band's taps
// come after a resampler, and so suit any.
func (f *filterFlags) start(r *run) error {
	filter, rate := f.Filter, r.in.Format().Rate
	if filter != nil && filter.SamplesPerSymbol == 0 && filter.Tuning == (equalizer.Tuning{}) && filter.Rate > 0 && rate > 0 && math.Abs(filter.Rate/rate-1) > rateTolerance {
		warnf(r.cmd, "%s was fitted at %s and %s is at %s, so the filter may not suit it",
			f.filterPath, withUnit(filter.Rate, "Hz"), r.in.name, withUnit(rate, "Hz"))
	}
	return nil
}

func (f *filterFlags) finish(r *run) error {
	return f.saved.fill(func(w io.Writer) error { return r.pipeline.Filter().Save(w) })
}

func (f *filterFlags) explain(r *run, err error) error {
	if !errors.Is(err, pipeline.ErrFilterKind) || f.Filter == nil {
		return nil
	}
	kind := map[bool]string{false: "real", true: "I/Q"}
	return fmt.Errorf("%s is for %s samples, and %s is %s", f.filterPath, kind[f.Filter.Complex], r.in.name, kind[!f.Filter.Complex])
}
