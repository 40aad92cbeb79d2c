package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

type convertSummary struct {
	Samples  int64   `json:"samples"`
	Channels int     `json:"channels"`
	Rate     float64 `json:"rate"`
	Complex  bool    `json:"complex"`
	Clipped  int64   `json:"clipped"`
	Scale    float64 `json:"scale"` // by which the signal was multiplied to fit integers
}

func newConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert INPUT -o OUT",
		Short: "Write a recording in another format",
		Example: `  deconv convert scope.csv --channel CH2 -o ch2.npy
  deconv convert capture.f32 --rate 48k --bits 16 --headroom 12 -o capture.wav`,
	}
	inFlags := addInputFlags(cmd, severalChannels)
	outFlags := addOutputFlags(cmd, 0)
	outFlags.copies = true
	printer := addPrinter(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		wide := file.WriterConfig{Type: outFlags.fileType(cmd, stream.Format{}), Bits: outFlags.bits}.Wide() && !inFlags.isLive()
		if wide {
			inFlags.rounding = file.IgnoreRounding
		}
		in, err := inFlags.open(cmd, args)
		if err != nil {
			return err
		}
		defer in.close()
		format := in.Format()
		out, err := outFlags.create(cmd, in, format)
		if err != nil {
			return err
		}
		var dst stream.Sink = out
		if wide && in.file.Exact() != nil {
			dst = &exactCopy{output: out, in: in}
		}
		frames, err := in.copyTo(dst)
		if err != nil {
			return err
		}
		if err := in.results.commit(); err != nil {
			return err
		}
		return printer.summary(
			convertSummary{frames, format.Channels, format.Rate, format.Complex, out.Clipped(), out.scale()},
			fmt.Sprintf("Wrote %s to %s.", describeStream(format, frames), out.name))
	}
	return cmd
}

// An exactCopy writes each block of an input with all the digits that its file has, where
// the block itself has been rounded to float32.
type exactCopy struct {
	*output
	in     *input
	picked []float64
}

func (c *exactCopy) Write([]float32) error {
	values := c.in.file.Exact()
	if c.in.picks != nil {
		c.pick(values)
		values = c.picked
	}
	return c.wrote(c.writer.WriteExact(values))
}

// pick takes the chosen channels from whole frames.
func (c *exactCopy) pick(frames []float64) {
	format := c.in.file.Format()
	width := format.FrameLen() / format.Channels
	for c.picked = c.picked[:0]; len(frames) > 0; frames = frames[format.FrameLen():] {
		for _, pick := range c.in.picks {
			for k := range width {
				x := frames[pick.Channel*width+k]
				if pick.Difference {
					x -= frames[pick.Minus*width+k]
				}
				c.picked = append(c.picked, x)
			}
		}
	}
}
