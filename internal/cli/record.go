package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/stream/file"
)

const (
	// rateTolerance is how far the measured rate may lie from the one in the
	// file's header before that is corrected.
	rateTolerance = 0.005
	// rateSeconds of samples measure a rate well enough for that, even on a busy host.
	rateSeconds = 5
	// voltsHeadroom, in dB, puts the full scale of integer PCM at 10 V, above
	// the range of every chip.
	voltsHeadroom = 20
)

type recordSummary struct {
	timingSummary
	Channels int     `json:"channels"`
	Rate     float64 `json:"rate"` // nominal; 0 if unknown
	Gaps     int64   `json:"gaps"`
	Clipped  int64   `json:"clipped"` // by an output of integer PCM
}

func newRecordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record --adc CHIP -o OUT",
		Short: "Capture from an ADC, or another live input, until interrupted",
		Long: `Capture from an ADC until interrupted, or for --duration. Samples are in volts;
with --bits, full scale is 10 V unless --headroom says otherwise.

The output is written in place, so that it still opens after a crash or a full
disk. SigMF marks where samples were lost.`,
		Example: `  deconv record --adc mcp3208 --rate 10k --duration 1m -o capture.wav
  deconv record --adc ads1115 --simulate ecg.wav --rate 860 -o capture.sigmf-meta
  deconv record --adc mcp3208 --rotate 1h --http 8080 -o capture.wav
  arecord -q -t raw -f S16_LE -r 48000 | deconv record - --live --format s16 --rate 48k -o capture.wav`,
	}
	inFlags := addInputFlags(cmd, severalChannels)
	outFlags := addOutputFlags(cmd, 0)
	outFlags.addRotateFlag(cmd)
	page := addHTTPFlag(cmd)
	printer := addPrinter(cmd)
	outFlags.copies, outFlags.noOverwrite = true, true
	cobra.CheckErr(cmd.MarkFlagRequired("output"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !inFlags.isLive() {
			return usagef("record needs a live input: --adc CHIP, a pipe with --live, or a file with --realtime; convert copies a recording")
		}
		if err := page.listen(); err != nil {
			return err
		}
		defer page.close()
		in, err := inFlags.open(cmd, args)
		if err != nil {
			return err
		}
		defer in.close()
		format := in.Format()
		integers := file.WriterConfig{Type: outFlags.fileType(cmd, format), Bits: outFlags.bits}.IntegerBits() != 0
		if in.sampled && integers && !cmd.Flags().Changed("headroom") {
			outFlags.headroom = voltsHeadroom
		}
		out, err := outFlags.create(cmd, in, format)
		if err != nil {
			return err
		}
		summarize := func() recordSummary {
			return recordSummary{in.timing(out.Frames()), format.Channels, format.Rate, in.gaps.Load(), out.Clipped()}
		}
		page.show(in, display{figures: page.inputFigures(in), read: func() (any, monitor.Reading) {
			s := summarize()
			return s, recordReading(in, out, s)
		}})

		frames, err := in.copyTo(out)
		if err != nil {
			return err
		}
		rateWarning := out.correctRate(format.Rate, in.rate(), frames)
		if err := in.results.commit(); err != nil {
			return err
		}
		if rateWarning != "" {
			warnf(cmd, "%s", rateWarning)
		}
		s := summarize()
		return printer.summary(s, fmt.Sprintf("Recorded %s from %s to %s.\n%s",
			describeStream(format, frames), in.name, out.name, s.timingWords()))
	}
	return cmd
}

// correctRate has a recording of some frames state the rate that was measured, if the
// nominal one is wrong. It returns what the user must know of that, or "".
func (out *output) correctRate(nominal, measured float64, frames int64) string {
	if nominal == 0 || math.Abs(measured/nominal-1) <= rateTolerance {
		return ""
	}
	words := "the true rate was not the nominal " + withUnit(nominal, "Hz")
	if float64(frames) >= rateSeconds*nominal && out.writer != nil && out.writer.Restate(measured) {
		return fmt.Sprintf("%s, so %s states %s", words, out.name, withUnit(out.writer.Rate(), "Hz"))
	}
	return fmt.Sprintf("%s; read %s with --rate %.6g", words, out.name, measured)
}
