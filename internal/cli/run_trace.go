package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/pipeline"
)

// traceMeasureEvery is the most symbols between two figures of a trace's SNR.
const traceMeasureEvery = 4 * pipeline.DefaultTraceInterval

// addRunTrace adds --trace.
func addRunTrace(cmd *cobra.Command) runFeature {
	var path string
	var curve io.Writer // nil without the flag
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().StringVar(&path, "trace", "", "write the learning curve to this CSV `file`: outputs, entropy, lock, SNR and taps")
	return runFeature{
		results: []string{"trace"},
		open: func(r *run) (err error) {
			switch {
			case !cmd.Flags().Changed("trace"):
				return nil
			case r.config.Offline:
				return usagef("--trace shows a filter as it learns, and --offline fits one to the whole input; leave out one of them")
			}
			if r.config.MeasureEvery == 0 || r.config.MeasureEvery > traceMeasureEvery {
				r.config.MeasureEvery = traceMeasureEvery
			}
			r.printer.tabled = r.printer.tabled || isStdout(cmd, path)
			curve, err = r.in.results.growing("trace", path)
			return err
		},
		start: func(r *run) error {
			if curve != nil {
				r.pipeline.Trace(curve, 0)
			}
			return nil
		},
	}
}
