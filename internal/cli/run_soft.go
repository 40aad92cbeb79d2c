package cli

import (
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// stepsPerNat is the scale of a soft bit in one byte. It then reaches odds of 8 million to 1.
const stepsPerNat = 8

// addRunSoft adds --soft.
func addRunSoft(cmd *cobra.Command) runFeature {
	var path string
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().StringVar(&path, "soft", "", "write log P(0)/P(1) for each bit of each label to this `file`: .f32, or .s8 for a byte each")
	return runFeature{results: []string{"soft"}, open: func(r *run) error {
		if !r.cmd.Flags().Changed("soft") {
			return nil
		}
		extension := strings.ToLower(filepath.Ext(path))
		if extension != ".f32" && extension != ".s8" && extension != "" {
			return usagef("--soft writes .f32 or .s8, not %s", extension)
		}
		w, err := r.in.results.growing("soft", path)
		if err != nil {
			return err
		}
		r.printer.tabled = r.printer.tabled || isStdout(r.cmd, path)
		if extension == ".s8" {
			r.config.SoftBits = &softBytes{w: w}
			return nil
		}
		r.config.SoftBits, err = file.NewWriter(w, stream.Format{Channels: 1}, file.WriterConfig{Type: "f32"})
		return err
	}}
}

// softBytes stores soft bits as signed bytes.
type softBytes struct {
	w      io.Writer
	buffer []byte
}

func (s *softBytes) Write(odds []float32) error {
	s.buffer = s.buffer[:0]
	for _, v := range odds {
		steps := math.RoundToEven(float64(stepsPerNat * v))
		s.buffer = append(s.buffer, byte(max(-math.MaxInt8, min(int(steps), math.MaxInt8))))
	}
	_, err := s.w.Write(s.buffer)
	return err
}
