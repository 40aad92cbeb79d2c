package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

type infoSummary struct {
	Samples  int64   `json:"samples"`
	Channels int     `json:"channels"`
	Rate     float64 `json:"rate"` // 0 if unknown
	Complex  bool    `json:"complex"`
	Duration float64 `json:"duration,omitempty"` // seconds
	Format   string  `json:"format,omitempty"`
	Encoding string  `json:"encoding,omitempty"`
	Levels   []level `json:"levels"`

	Signals *[]surveyedSignal `json:"signals,omitempty"`
}

func newInfoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "info INPUT",
		Short:   "Say what a recording holds: channels, rate, length, level and clipping",
		Example: "  deconv info capture.wav\n  deconv info scope.csv --json\n  deconv info pass.wav --survey",
	}
	inFlags := addInputFlags(cmd, severalChannels)
	inFlags.anyTimes, inFlags.rounding = true, file.WarnOfRounding
	printer, survey := addPrinter(cmd), addSurveyFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := inFlags.open(cmd, args)
		if err != nil {
			return err
		}
		defer in.close()
		format := in.Format()
		s := infoSummary{Channels: format.Channels, Rate: format.Rate, Complex: format.Complex}
		ceiling := 0.0
		if in.file != nil {
			s.Format, s.Encoding, ceiling = in.file.Type(), in.file.Encoding(), in.file.Ceiling()
		}
		survey.raw = rawType.MatchString(s.Format)
		meter := newLevelMeter(format, ceiling)
		if s.Samples, err = in.copyTo(survey.beside(meter, format)); err != nil {
			return err
		}
		if format.Rate > 0 {
			s.Duration = float64(s.Samples) / format.Rate
		}
		s.Levels = meter.levels(in.names)
		var seen string
		if s.Signals, seen, err = survey.finish(cmd, args); err != nil {
			return err
		}
		return printer.summary(s, s.words(in)+seen)
	}
	return cmd
}

func (s infoSummary) words(in *input) string {
	var b strings.Builder
	b.WriteString(in.name)
	if s.Format != "" {
		fmt.Fprintf(&b, " (%s, %s)", s.Format, s.Encoding)
	}
	fmt.Fprintf(&b, " holds %s.\n", describeStream(in.Format(), s.Samples))
	if s.Rate == 0 {
		b.WriteString("It states no rate; give --rate to work in seconds and hertz.\n")
	}
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\nchannel\tname\tmin\tmax\tmean\tRMS\tclipped\tnot finite")
	for i, l := range s.Levels {
		fmt.Fprintf(w, "%d\t%s\t%.6g\t%.6g\t%.6g\t%.6g\t%d\t%d\n", i, l.Name, l.Min, l.Max, l.Mean, l.RMS, l.Clipped, l.NotFinite)
	}
	_ = w.Flush() // A strings.Builder cannot fail.
	return b.String()
}

// describeStream returns words such as "96,000 samples of 2 channels at 48 kHz (2 s)".
func describeStream(format stream.Format, frames int64) string {
	words := count(frames, "sample")
	if format.Complex {
		words = count(frames, "I/Q sample")
	}
	if format.Channels > 1 {
		words += " of " + count(format.Channels, "channel")
	}
	if format.Rate > 0 {
		words += fmt.Sprintf(" at %s (%s)", withUnit(format.Rate, "Hz"), withUnit(float64(frames)/format.Rate, "s"))
	}
	return words
}
