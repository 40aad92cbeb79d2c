package cli

import "github.com/spf13/cobra"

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
		start: func(r *run) (err error) {
			if f.reserved {
				if r.config.OutputSamplesPerSymbol != 0 && f.bits == 0 && f.fileType(cmd, r.pipeline.Format()) == "wav" {
					f.bits = decoderBits
				}
				f.stride = r.pipeline.Stride() * r.pipeline.Status().InputsPerOutput
				r.out, err = f.create(cmd, r.in, r.pipeline.Format())
			}
			return err
		},
	}
}
