package cli

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/constellation"
)

// encodingNames are the words for each constellation.Encoding, in order.
var encodingNames = []string{"text", "u8", "bits"}

// decisionFlags are the flags that write a label for each symbol.
type decisionFlags struct {
	path     string
	encoding constellation.Encoding

	encoder *constellation.Encoder // nil without the flag
}

func addRunDecisions(cmd *cobra.Command) runFeature {
	f := &decisionFlags{}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().StringVar(&f.path, "decisions", "", "write each symbol's label to this `file`: .u8 for a byte each, .bits or .bin for packed bits, or else text")
	cmd.Flags().Var(choice[constellation.Encoding]{&f.encoding, encodingNames}, "decisions-format", "text, u8 or bits, whatever the extension of --decisions")
	completeWith(cmd, "decisions-format", encodingNames...)
	return runFeature{results: []string{"decisions"}, configure: f.configure, open: f.open, finish: f.finish}
}

func (f *decisionFlags) configure(r *run) error {
	given := r.cmd.Flags().Changed
	if !given("decisions-format") {
		f.encoding = map[string]constellation.Encoding{
			".u8": constellation.Bytes, ".bits": constellation.Packed, ".bin": constellation.Packed,
		}[strings.ToLower(filepath.Ext(f.path))]
	} else if !given("decisions") {
		return usagef("--decisions-format needs --decisions")
	}
	return nil
}

func (f *decisionFlags) open(r *run) (err error) {
	if !r.cmd.Flags().Changed("decisions") {
		return nil
	}
	w, err := r.in.results.growing("decisions", f.path)
	if err != nil {
		return err
	}
	r.printer.tabled = r.printer.tabled || isStdout(r.cmd, f.path)
	outputs := max(r.config.Equalizer.Sources, 1)
	if filter := r.config.Equalizer.Filter; filter != nil {
		outputs = filter.Sources()
	}
	if outputs > 1 && f.encoding == constellation.Packed {
		return usagef("packed bits hold the decisions of one source; write .u8 or text for %d", outputs)
	}
	f.encoder, err = constellation.NewEncoder(w, f.encoding, outputs)
	r.config.Decisions = f.encoder
	return err
}

func (f *decisionFlags) finish(r *run) error {
	if f.encoder == nil {
		return nil
	}
	if err := f.encoder.Close(); err != nil {
		return err
	}
	status := r.pipeline.Status()
	for i, o := range status.Each[:status.Sources] {
		if !o.Named() {
			warnf(r.cmd, "no modulation was found in %s, so its decisions are only a guess; if it is known, give --modulation", outputName(i, status.Sources))
		}
	}
	return nil
}

// outputName returns what to call one of so many outputs.
func outputName(i, of int) string {
	if of == 1 {
		return "the output"
	}
	return "output " + strconv.Itoa(i)
}
