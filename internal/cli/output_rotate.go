package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// leastRotation, in seconds, leaves time to close one file while the next is written.
const leastRotation = 0.1

// addRotateFlag adds --rotate, for a command that can record a live input.
func (f *outputFlags) addRotateFlag(cmd *cobra.Command) {
	defer flagGroup(cmd, liveGroup)()
	cmd.Flags().Var(&f.rotate, "rotate", "split the output into files of this length, such as 1h, each named by its start")
}

// checkRotation refuses what --rotate cannot split.
func (f *outputFlags) checkRotation(in *input) error {
	switch info, _ := os.Stat(f.path); {
	case f.rotate == 0:
	case in.capture == nil:
		return usagef("--rotate needs a live input: --adc, --live or --realtime")
	case isStdout(in.cmd, f.path) || isSpecial(info):
		return usagef("--rotate makes files; give -o a name such as capture.wav")
	case in.Format().Rate == 0:
		return usagef("--rotate needs a sample rate, and %s states none; give --rate", in.name)
	case f.rotate < leastRotation:
		return usagef("--rotate must be at least %s", withUnit(leastRotation, "s"))
	}
	return nil
}

// series starts a result that is a live recording in several files.
func (rs *results) series(path string, format stream.Format, cfg file.SeriesConfig) (*output, error) {
	series, err := file.CreateSeries(path, format, cfg)
	if err != nil {
		return nil, err
	}
	out := &output{recorder: series, results: rs, name: series.Pattern(), onDisk: true}
	rs.recordings = append(rs.recordings, out)
	return out, nil
}
