package cli

import (
	"encoding/binary"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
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
		r.config.SoftBits = &softWriter{w: w, bytes: extension == ".s8"}
		return nil
	}}
}

// A softWriter stores soft bits, as little-endian float32 or as signed bytes.
type softWriter struct {
	w      io.Writer
	bytes  bool
	buffer []byte
}

func (s *softWriter) Write(odds []float32) error {
	s.buffer = s.buffer[:0]
	for _, v := range odds {
		if s.bytes {
			s.buffer = append(s.buffer, byte(int8(max(-math.MaxInt8, min(math.Round(float64(stepsPerNat*v)), math.MaxInt8)))))
		} else {
			s.buffer = binary.LittleEndian.AppendUint32(s.buffer, math.Float32bits(v))
		}
	}
	_, err := s.w.Write(s.buffer)
	return err
}
