package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/stream"
)

// A span is a flag value for a length of input: a bare number of samples, or a
// time with its unit.
type span struct {
	samples int64
	time    seconds
}

func (s *span) Type() string { return "length" }

func (s *span) String() string {
	if s.time > 0 {
		return s.time.String() + "s"
	}
	return fmt.Sprint(s.samples)
}

func (s *span) Set(text string) error {
	*s = span{}
	value := number(&s.samples, 1, 1<<53).Set
	if _, err := parseQuantity(text); err != nil {
		value = s.time.Set
	}
	if value(text) != nil {
		return errors.New("must be a whole number of samples, such as 4096 or 48k, or a time with its unit, such as 0.5s")
	}
	return nil
}

// frames returns the span of the named flag in samples, or 0 if it was not given.
func (s span) frames(flag string, rate float64) (int64, error) {
	switch {
	case s.time == 0:
		return s.samples, nil
	case rate == 0:
		return 0, usagef("--%s as a time needs a sample rate, and the input states none; give --rate, or a number of samples", flag)
	}
	return s.time.frames(rate), nil
}

// estimatorFlags configure a gcf.Estimator. Their names may share a prefix.
type estimatorFlags struct {
	prefix         string
	lags           int
	bandwidth      float64
	window, memory span
}

func (f *estimatorFlags) add(cmd *cobra.Command, prefix string) {
	f.prefix = prefix
	flags := cmd.Flags()
	flags.Var(number(&f.lags, 1, gcf.MaxLags), prefix+"lags",
		fmt.Sprintf("largest lag; more lags resolve finer (default: half the samples, up to %d)", gcf.DefaultLags))
	flags.Var(positive(&f.bandwidth), prefix+"bandwidth", "kernel width, in the signal's units (default: its robust spread)")
	flags.Var(&f.window, prefix+"window", "average over only the latest samples or time, such as 48k or 2s (default: all)")
	flags.Var(&f.memory, prefix+"memory", "forget with this time constant, in samples or time (default: never)")
}

// config returns the configuration for a stream of the given format.
func (f *estimatorFlags) config(format stream.Format) (gcf.Config, error) {
	window, err := f.window.frames(f.prefix+"window", format.Rate)
	if err != nil {
		return gcf.Config{}, err
	}
	if window > gcf.MaxWindow {
		return gcf.Config{}, usagef("--%swindow may hold at most %s, not %d; --%smemory has no limit",
			f.prefix, count(gcf.MaxWindow, "sample"), window, f.prefix)
	}
	memory, err := f.memory.frames(f.prefix+"memory", format.Rate)
	return gcf.Config{
		Channels: format.Channels, Complex: format.Complex,
		Lags: f.lags, Bandwidth: f.bandwidth, Window: int(window), Memory: float64(memory),
	}, err
}

// tooShort returns an error if so many usable samples, which are -1 if unknown,
// are too few for the lags.
func (f *estimatorFlags) tooShort(name string, samples int64) error {
	switch {
	case samples < 0 || samples > int64(max(f.lags, 1)):
		return nil
	case samples < 2:
		return fmt.Errorf("%s has %s; a correlation needs at least 2", name, count(samples, "usable sample"))
	}
	return fmt.Errorf("%s has %s, too few for %s; give --%slags %d or less",
		name, count(samples, "usable sample"), count(f.lags, "lag"), f.prefix, samples-1)
}

// analysisParts say what an analysis has beside the GCF.
type analysisParts struct {
	ordinary, median, whiten bool
	valuesOnly               bool // not even its spectrum
}

// configure returns a config for those parts.
func (p analysisParts) configure(config gcf.Config) gcf.Config {
	config.Median, config.ValuesOnly = p.median, p.valuesOnly
	return config
}

// An analysis is the GCF of a stream and, on request, its other spectra.
type analysis struct {
	*gcf.Estimator
	periodogram *gcf.Periodogram // nil unless asked for
	whitener    *gcf.Whitener    // likewise; it goes before the others
	flags       *estimatorFlags
	name        string // of the stream, for messages
}

// maxAnalysisBytes is the most memory that a command's analyses may take together.
// With what a reading needs besides, they then fit in 2 GB of address space.
const maxAnalysisBytes = 512 << 20

// checkSize refuses analyses that would take too much memory.
func (f *estimatorFlags) checkSize(config gcf.Config, parts analysisParts, analyses int64) error {
	config = parts.configure(config)
	if err := config.Validate(); err != nil {
		return usageError{err}
	}
	bytes, periodogram := config.Bytes()
	if parts.ordinary || parts.median {
		bytes += periodogram
	}
	bytes *= analyses
	if bytes > maxAnalysisBytes {
		return usagef("these spectra need %d MiB, and the limit is %d; give fewer --%slags, or --%smemory in place of a long window",
			bytes>>20, maxAnalysisBytes>>20, f.prefix, f.prefix)
	}
	return nil
}

func (f *estimatorFlags) newAnalysis(name string, config gcf.Config, parts analysisParts) (a *analysis, err error) {
	a, config = &analysis{flags: f, name: name}, parts.configure(config)
	if a.Estimator, err = gcf.NewEstimator(config); err == nil && (parts.ordinary || parts.median) {
		a.periodogram, err = gcf.NewPeriodogram(config)
	}
	if err == nil && parts.whiten {
		a.whitener, err = gcf.NewWhitener(config, a.analyse)
	}
	if err != nil {
		return nil, usageError{err}
	}
	return a, nil
}

func (a *analysis) Write(src []float32) error {
	if a.whitener != nil {
		return a.whitener.Write(src)
	}
	return a.analyse(src)
}

func (a *analysis) analyse(src []float32) error {
	if err := a.Estimator.Write(src); err != nil || a.periodogram == nil {
		return err
	}
	return a.periodogram.Write(src)
}

// Gap tells of n samples lost before the next write.
func (a *analysis) Gap(n int64) {
	if a.whitener != nil {
		a.whitener.Gap(min(n, int64(cmp.Or(a.flags.lags, gcf.DefaultLags)))) // No pair spans more.
		return
	}
	a.Estimator.Gap(n)
	if a.periodogram != nil {
		a.periodogram.Gap(n)
	}
}

func (a *analysis) flush() error {
	if a.whitener != nil {
		return a.whitener.Flush()
	}
	return nil
}

// Samples returns the number written, whether or not they have passed the whitener.
func (a *analysis) Samples() int64 {
	if a.whitener != nil {
		return a.whitener.Samples()
	}
	return a.Estimator.Samples()
}

// Skipped returns the number of those that were not finite.
func (a *analysis) Skipped() int64 {
	if a.whitener != nil {
		return a.whitener.Skipped()
	}
	return a.Estimator.Skipped()
}

func (a *analysis) pending(err error) (maybe, surely bool) {
	surely = errors.Is(err, gcf.ErrTooShort)
	return surely || errors.Is(err, gcf.ErrConstant) || errors.Is(err, gcf.ErrNoPairs), surely
}

func (a *analysis) explain(err error) error {
	switch {
	case errors.Is(err, gcf.ErrTooShort):
		return cmp.Or(a.flags.tooShort(a.name, a.Samples()-a.Skipped()),
			fmt.Errorf("%s has too few usable samples after --whiten, which first learns from %s", a.name, grouped(gcf.WarmUp)))
	case errors.Is(err, gcf.ErrConstant):
		return fmt.Errorf("%s is constant, so it has no correlation or spectrum; check --channel and the source", a.name)
	case errors.Is(err, gcf.ErrNoPairs):
		return fmt.Errorf("%s has so many lost, NaN or infinite samples that some lag has no pair left; fill the gaps or give fewer --%slags",
			a.name, a.flags.prefix)
	}
	return err
}

// warn tells of whatever makes the result doubtful.
func (a *analysis) warn(cmd *cobra.Command) {
	if n := a.Skipped(); n > 0 {
		warnf(cmd, "%s: left out %s", a.name, count(n, "NaN or infinite sample"))
	}
}
