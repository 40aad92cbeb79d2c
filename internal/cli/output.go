package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// outputFlags are the flags by which a command writes a recording.
type outputFlags struct {
	path     string
	format   typeValue
	bits     int
	headroom float64
	rotate   seconds

	force bool

	// noOverwrite refuses to replace a file, where by default it would be set aside.
	noOverwrite bool
	// copies says that the frames written are the input's own.
	copies   bool
	reserved bool
	// stride is the input's frames for each one written, where no rates tell it; 0 means 1.
	stride float64
}

// addOutputFlags adds -o and its companions. headroom is the default in dB: 0
// where full scale is 1, more for a signal of unit RMS. A command that cannot
// do without -o marks the flag "output" as required.
func addOutputFlags(cmd *cobra.Command, headroom float64) *outputFlags {
	f := &outputFlags{headroom: headroom}
	defer flagGroup(cmd, resultsGroup)()
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "output", "o", "", "`file` to write, or - for standard output")
	flags.Var(&f.format, "out-format", "output format (default: from the extension; f32 or cf32 on standard output)")
	flags.Var(number(&f.bits, 8, 32), "bits", "write WAV or SigMF as integer PCM of 8, 16, 24 or 32 bits (default: float)")
	flags.Var(number(&f.headroom, -file.MaxHeadroom, file.MaxHeadroom), "headroom", "`dB` by which the full scale of WAV or integers lies above 1; unless given, it is changed to fit a file's signal")
	flags.BoolVar(&f.force, "force", false, "let a capture from a pipe or an ADC replace an earlier one")
	completeWith(cmd, "out-format", file.Types()...)
	completeWith(cmd, "bits", "8", "16", "24", "32")
	return f
}

var errNoOutput = usagef("name an output with -o: a file, or - for standard output")

// reserve checks the flags and the path, and touches nothing. It is for a command
// that has to read before it knows the format for create.
func (f *outputFlags) reserve(in *input) error {
	switch {
	case f.path == "":
		return errNoOutput
	case f.bits%8 != 0:
		return usagef("--bits must be 8, 16, 24 or 32")
	}
	if f.force && f.rotate > 0 {
		return usagef("--rotate never replaces a file; leave out --force")
	}
	if err := f.checkRotation(in); err != nil {
		return err
	}
	for _, path := range file.Paths(f.path, string(f.format)) {
		if err := in.results.reserve("output", path); err != nil {
			return err
		}
	}
	if f.fileType(in.cmd, in.Format()) == "" {
		return usagef("%s: %w; end the name in .wav, .f32 or another format's extension, or give --out-format", f.path, file.ErrUnknownType)
	}
	f.reserved = true
	return nil
}

// fileType returns the type to write, or "" if nothing names one.
func (f *outputFlags) fileType(cmd *cobra.Command, format stream.Format) string {
	switch raw := isStdout(cmd, f.path) || f.path == os.DevNull; {
	case f.format != "":
		return string(f.format)
	case raw && format.Complex:
		return "cf32"
	case raw:
		return "f32"
	}
	name, _ := file.ParseType(filepath.Ext(f.path))
	return name
}

// create starts the output, as one of in's results, for frames of the given format.
func (f *outputFlags) create(cmd *cobra.Command, in *input, format stream.Format) (*output, error) {
	if !f.reserved {
		if err := f.reserve(in); err != nil {
			return nil, err
		}
	}
	stride := cmp.Or(f.stride, 1)
	if format.Rate > 0 && in.Format().Rate > 0 {
		stride = in.Format().Rate / format.Rate
	}
	cfg := f.writerConfig(cmd, in, format, stride)
	if isStdout(cmd, f.path) && cfg.Type != "csv" && cfg.Type != "tsv" && isTerminal(cmd.OutOrStdout()) {
		return nil, usagef("standard output is a terminal; redirect it, or name a file with -o")
	}
	var out *output
	var err error
	if in.records != nil {
		if format, err = in.shapeForRecords(format, &cfg); err != nil {
			return nil, err
		}
	}
	if f.rotate > 0 {
		series := file.SeriesConfig{WriterConfig: cfg, Frames: f.rotate.frames(in.Format().Rate / stride), Restamp: !in.started.IsZero()}
		out, err = in.results.series(f.path, format, series)
	} else {
		out, err = in.results.recording(f.path, format, cfg)
	}
	switch {
	case errors.Is(err, file.ErrNoRate):
		return nil, usagef("%w; give --rate", err)
	case errors.Is(err, fs.ErrExist):
		return nil, fmt.Errorf("%w; give --force to replace it", err)
	case err != nil:
		return nil, err
	}
	out.knowsGaps = cfg.Type == "sigmf" && in.capture == nil && in.file != nil && in.file.Type() == "sigmf"
	out.fillsGaps = cfg.FillGaps
	out.forPlayers = cfg.Type == "wav" && !in.sampled && !cmd.Flags().Changed("headroom")
	if in.records != nil {
		out.recorder = assembledRecorder{out.recorder, in.records.NewAssembler(cfg.Shape.Sizes != nil), cmd}
	}
	return out, nil
}

// measuredRateTolerance is the fraction by which WAV may round a rate that was measured
// or worked out, and so is never whole.
const measuredRateTolerance = 0.02

// writerConfig returns how to write an output that has one frame for every stride of the input's.
func (f *outputFlags) writerConfig(cmd *cobra.Command, in *input, format stream.Format, stride float64) file.WriterConfig {
	cfg := file.WriterConfig{
		Type: f.fileType(cmd, format), Bits: f.bits, Headroom: f.headroom, NoOverwrite: f.noOverwrite && !f.force,
		Segments: in.segments(stride), FillGaps: in.capture == nil,
	}
	cfg.Level = f.level(cmd, in, cfg.IntegerBits())
	if in.sampled || stride != 1 {
		cfg.RateTolerance = measuredRateTolerance
	}
	if len(in.names) == format.Channels {
		cfg.Names = in.names
	}
	if in.file != nil {
		cfg.Metadata = in.file.Metadata().WithoutAnnotations()
		if f.copies {
			cfg.Metadata, cfg.Start = in.file.Metadata(), in.file.Start()
		}
	}
	return cfg
}

// level returns what to do if the signal does not suit an output of so many bits, or of floats.
func (f *outputFlags) level(cmd *cobra.Command, in *input, bits int) file.Level {
	switch {
	case cmd.Flags().Changed("headroom"), f.copies && (bits == 0 || in.fitsIntegers(bits)):
		return file.FixedLevel
	case in.endless:
		return file.CheckedLevel
	}
	return file.FittedLevel
}

// fitsIntegers reports whether the input is integer PCM of no more than so many bits.
func (in *input) fitsIntegers(bits int) bool {
	if in.file == nil || slices.ContainsFunc(in.picks, func(p stream.Pick) bool { return p.Difference }) || in.shifted {
		return false
	}
	ceiling := in.file.Ceiling()
	return ceiling > 0 && 1-ceiling >= math.Ldexp(1, 1-bits)
}
