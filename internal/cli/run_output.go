package cli

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
)

// runHeadroom, in dB, fits an output of unit RMS into WAV or integers: peaks of 10.
const runHeadroom = 20

// decoderBits is the default for a waveform as WAV: decoders such as Dire Wolf read no floats.
const decoderBits = 16

// addRunOutput adds -o and its companions.
func addRunOutput(cmd *cobra.Command) runFeature {
	f := addOutputFlags(cmd, runHeadroom)
	f.addRotateFlag(cmd)
	return runFeature{
		results: []string{"output"},
		configure: func(r *run) error {
			for _, flag := range []string{"rotate", "out-sps"} {
				if given := cmd.Flags().Changed; given(flag) && !given("output") {
					return usagef("--%s shapes the output; name one with -o", flag)
				}
			}
			if f.rotate > 0 && r.config.Offline {
				return usagef("--rotate splits the output as it comes, and --offline writes it all at the end; leave out one of them")
			}
			return nil
		},
		open: func(r *run) error {
			if !cmd.Flags().Changed("output") {
				return nil
			}
			return f.reserve(r.in)
		},
		start: func(r *run) error {
			if f.reserved {
				if r.config.OutputSamplesPerSymbol != 0 && f.bits == 0 && f.fileType(cmd, r.pipeline.Format()) == "wav" {
					f.bits = decoderBits
				}
				format, err := rawFormat(r, f.fileType(cmd, r.pipeline.Format()))
				if err != nil {
					return err
				}
				f.stride = r.pipeline.Stride() * r.pipeline.Status().InputsPerOutput
				r.out, err = f.create(cmd, r.in, format)
				return err
			}
			return nil
		},
	}
}

// rawType matches the names of the file types that have no header.
var rawType = regexp.MustCompile(`^c?[usf]\d+$`)

// rawFormat returns the format in which to write a run's output as a file type. With --auto
// the user could not know whether it would be real or I/Q, so it refuses a raw type of the
// other kind, which the next program would misread.
func rawFormat(r *run, fileType string) (stream.Format, error) {
	format, status := r.pipeline.Format(), r.pipeline.Status()
	raw, holdsIQ := rawType.MatchString(fileType), strings.HasPrefix(fileType, "c")
	switch {
	case !raw || holdsIQ == format.Complex || !status.Signal.Auto:
	case status.Signal.Clocked && !status.FrontEnd.Found: // The output is empty.
		format.Complex = holdsIQ
	default:
		kinds := map[bool]string{false: "real", true: "I/Q"}
		return format, usagef("--auto found %s, whose output is %s, and %s holds %s samples; end the output's name in .wav or .npy, which hold either",
			kindWords[status.Signal.Kind], kinds[format.Complex], fileType, kinds[holdsIQ])
	}
	return format, nil
}
