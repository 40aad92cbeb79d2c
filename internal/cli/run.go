package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/pipeline"
)

func newRunCommand() *cobra.Command { return newRun().cmd }

func newRun() *run {
	cmd := &cobra.Command{
		Use:   "run INPUT -o OUT",
		Short: "Remove unknown linear distortion",
		Long: `Remove unknown linear distortion from a recording or a live input. It needs no
training data and no settings. The output has zero mean and unit RMS.

The source must be non-Gaussian and close to independent from sample to sample.
Its gain, its sign or phase and its delay cannot be recovered.

For the raw capture of a link, give --auto. It finds the kind of signal, its centre
and its symbol rate, and the output has one sample a symbol.`,
		Example: `  deconv run capture.wav -o clean.wav
  deconv run bearing.wav --offline --source impulsive -o impacts.wav --report impacts.html
  deconv run scope.wav --baud 2.5G -o symbols.f32
  deconv run radio.cf32 --auto --decisions symbols.txt
  deconv run --adc mcp3208 --rate 10k --state state.json --http 8080`,
	}
	r := &run{cmd: cmd, inputFlags: addInputFlags(cmd, oneChannel), printer: addPrinter(cmd)}
	r.open = func(args []string) (*input, error) { return r.inputFlags.open(cmd, args) }
	for _, add := range runFeatures {
		r.features = append(r.features, add(cmd))
	}
	cmd.InitDefaultHelpFlag()
	leadWith(cmd, "output", "auto", "decisions", "soft", "report", "offline", "rate", "channel", "baud", "taps", "json", "help")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return r.do(args) }
	return r
}

// A run is one pass of an input through a pipeline, to every result.
type run struct {
	cmd        *cobra.Command
	inputFlags *inputFlags
	printer    *printer
	features   []runFeature
	open       func(args []string) (*input, error)

	config   pipeline.Config
	in       *input             // from the step open on
	pipeline *pipeline.Pipeline // from the step start on
	out      *output            // likewise, but nil without -o
	seen     frontend.Signal    // what other flags would lock on, if the run has ended and these did not
}

func (r *run) do(args []string) (err error) {
	if !r.printer.json && !slices.ContainsFunc(r.features, func(f runFeature) bool { return slices.ContainsFunc(f.results, r.cmd.Flags().Changed) }) {
		return errNoOutput
	}
	for _, feature := range r.features {
		if feature.close != nil {
			defer feature.close()
		}
	}
	if err := r.each(func(f runFeature) runStep { return f.configure }); err != nil {
		return err
	}
	if err := r.config.Check(); err != nil {
		return r.explain(err)
	}
	if r.in, err = r.open(args); err != nil {
		return err
	}
	defer r.in.close()
	return r.equalize()
}

// equalize does the run, once its input is open.
func (r *run) equalize() (err error) {
	if err := r.each(func(f runFeature) runStep { return f.open }); err != nil {
		return err
	}
	feed := newFeed(r.in, r.config)
	defer feed.close()
	if r.pipeline, err = pipeline.New(feed.ctx, feed, r.config); err != nil {
		return r.explain(err)
	}
	defer r.pipeline.Close() //nolint:errcheck // It holds only temporary copies.
	if err := r.each(func(f runFeature) runStep { return f.start }); err != nil {
		return err
	}
	if err := r.pass(feed.ctx, feed); err != nil {
		return r.explain(err)
	}
	if seen, ok := feed.advisor.Advise(feed.ctx, r.pipeline.Status()); ok {
		r.seen = seen
	}
	if err := r.each(func(f runFeature) runStep { return f.finish }); err != nil {
		return err
	}
	if err := r.in.results.commit(); err != nil {
		return err
	}
	summary := r.summarize()
	return r.printer.summary(summary, r.words(summary))
}

// pass runs the pipeline.
func (r *run) pass(ctx context.Context, feed *feed) error {
	feed.follow(r.pipeline)
	defer feed.stopShowing()
	switch {
	case r.out == nil:
		return r.pipeline.Run(ctx, nil)
	case r.in.endless || r.in.capture != nil: // Someone may be waiting for each sample.
		return r.pipeline.Run(ctx, r.out)
	}
	batches := &batcher{dst: r.out}
	return cmp.Or(r.pipeline.Run(ctx, batches), batches.flush())
}

// each takes one step of every feature that has it.
func (r *run) each(step func(runFeature) runStep) error {
	for _, feature := range r.features {
		if take := step(feature); take != nil {
			if err := take(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// flagOf names what sets each field of a config or a format that a [fault.Rule] may mention.
var flagOf = map[string]string{
	"Rate": "--rate", "Complex": "--iq",
	"SamplesPerSymbol": "--sps", "SymbolRate": "--baud", "FindSymbolRate": "--baud auto", "OutputSamplesPerSymbol": "--out-sps",
	"Carrier": "--carrier", "OQPSK": "--oqpsk", "FM": "--fm", "OOK": "--ook", "Auto": "--auto", "LookAhead": "--look-ahead", "Center": "--center", "Band": "--band",
	"RecordLength": "--records", "Offline": "--offline", "Freeze": "--freeze", "Filter": "--filter FILE, made by --save-filter",
	"Algorithm": "--algo", "SIG": "--algo sig", "Source": "--source", "Impulsive": "--source impulsive", "Taps": "--taps", "Delay": "--delay",
	"Sources": "--sources", "WidelyLinear": "--widely-linear", "Feedback": "--feedback", "Reference": "--reference",
	"SoftBits": "--soft",
}

// explain returns an error of the pipeline in the terms of the command line.
func (r *run) explain(err error) error {
	for _, feature := range r.features {
		if feature.explain != nil {
			if better := feature.explain(r, err); better != nil {
				return better
			}
		}
	}
	if rule, ok := errors.AsType[fault.Rule](err); ok {
		return usagef("%s", rule.Explain(func(field string) string { return flagOf[field] }))
	}
	if errors.As(err, new(*pipeline.ConfigError)) {
		return usageError{err}
	}
	return err
}
