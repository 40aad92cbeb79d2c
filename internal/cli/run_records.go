package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// axisNames are the words for each file.TimeAxis, in order.
var axisNames = []string{"auto", "columns", "rows"}

// recordsSummary is the part of the summary that --records adds.
type recordsSummary struct {
	Records      int64 `json:"records,omitempty"`
	RecordLength int64 `json:"record_length,omitempty"`
}

// recordsFlag is --records.
type recordsFlag struct {
	axis file.TimeAxis
}

func addRunRecords(cmd *cobra.Command) runFeature {
	f := &recordsFlag{}
	defer flagGroup(cmd, filterGroup)()
	cmd.Flags().Var(choice[file.TimeAxis]{&f.axis, axisNames}, "records",
		"fit one filter to a matrix of short records, one in each column, or with --records=rows in each row; the output has the same shape")
	flag := cmd.Flags().Lookup("records")
	flag.NoOptDefVal, flag.DefValue = axisNames[file.UsualAxis], ""
	return runFeature{configure: f.configure, open: f.open, summarize: f.summarize}
}

func (f *recordsFlag) configure(r *run) error {
	given := r.cmd.Flags().Changed
	if !given("records") {
		return nil
	}
	if args := r.cmd.Flags().Args(); len(args) > 1 {
		for _, axis := range axisNames {
			if slices.Contains(args, axis) {
				return usagef("write --records=%s, with an equals sign", axis)
			}
		}
	}
	for _, flag := range []string{"duration", "adc", "live", "realtime", "rotate", "state", "http", "trace", "decisions", "soft"} {
		if given(flag) {
			return usagef("--records works on a whole matrix in a file, and writes another; leave out --%s", flag)
		}
	}
	// Until the input gives the true length, any will do to check the other flags.
	r.config.RecordLength, r.config.Offline = pipeline.MinRecordLength, true
	r.inputFlags.flat, r.inputFlags.mode = true, severalChannels
	return nil
}

// open reads the whole input, and puts its records in its place.
func (f *recordsFlag) open(r *run) error {
	if r.config.RecordLength == 0 {
		return nil
	}
	in := r.in
	records, release := file.NewRecords(in.Format(), in.file.Shape(), f.axis), in.release
	in.release = func() {
		_ = records.Close() // It is only a copy.
		release()
	}
	if _, err := in.copyTo(records); err != nil {
		return err
	}
	if in.gaps.Load() > 0 {
		return fmt.Errorf("%s has missing rows, which would move the echoes after them; fill them in, or give --rate to take the rows as even", in.name)
	}
	if err := records.End(); err != nil {
		return in.named(err)
	}
	if records.Length() < pipeline.MinRecordLength {
		return usagef("%s has records of %s, and they need %d or more%s", in.name, count(records.Length(), "sample"), pipeline.MinRecordLength, otherAxis(records))
	}
	in.records, in.recordNames, in.names = records, in.names, []string{"0"}
	in.Source, in.frames = records, records.Length()*records.Count()
	in.read.Store(0)
	r.config.RecordLength = int(min(records.Length(), math.MaxInt32))
	return nil
}

// otherAxis returns the end of a sentence, which says how to take the records the other way.
func otherAxis(records *file.Records) string {
	if records.Axis() == file.FirstAxis {
		return "; if time runs along the rows, give --records=rows"
	}
	return "; if time runs down the columns, give --records=columns"
}

func (f *recordsFlag) summarize(r *run, s *runSummary) {
	records := r.in.records
	if records == nil {
		if in := r.in; in.file != nil && r.inputFlags.channels == nil && in.file.Format().Channels > equalizer.MaxInputs {
			s.Suggestions = append(s.Suggestions, "--records")
			s.notef("The input has %d channels; if each is a short record of the same system, --records fits one filter to them all.", in.file.Format().Channels)
		}
		return
	}
	s.Records, s.RecordLength = records.Count(), records.Length()
	doubt := ""
	if !s.Locked || f.axis == file.UsualAxis { // Across the records, pulses are a source too.
		doubt = otherAxis(records)
	}
	s.notef("That is %s of %s%s.", count(s.Records, "record"), count(s.RecordLength, "sample"), doubt)
}

// shapeForRecords returns the format in which to write an input's records, and completes the
// writer's config. NPY keeps the array's shape. Any other type has a channel for each record.
func (in *input) shapeForRecords(format stream.Format, cfg *file.WriterConfig) (stream.Format, error) {
	cfg.Names = nil
	if cfg.Type == "npy" {
		cfg.Shape = in.records.Shape()
		return format, nil
	}
	if in.records.Count() > file.MaxChannels {
		return format, usagef("%s holds at most %d records, not %d; write to a .npy file", cfg.Type, file.MaxChannels, in.records.Count())
	}
	format.Channels = int(in.records.Count())
	if len(in.recordNames) == format.Channels && in.records.Axis() == file.FirstAxis {
		cfg.Names = in.recordNames
	}
	cfg.Start = in.file.Start()
	return format, nil
}

// An assembledRecorder takes records one after another, and writes them as an array when it is closed.
type assembledRecorder struct {
	recorder
	assembler *file.Assembler
	cmd       *cobra.Command
}

func (a assembledRecorder) Write(src []float32) error { return a.assembler.Write(src) }

func (a assembledRecorder) Close() error {
	if err := a.assembler.Flush(a.cmd.Context(), a.recorder); err != nil {
		return err
	}
	return cmp.Or(a.assembler.Close(), a.recorder.Close())
}

func (a assembledRecorder) Abort() {
	_ = a.assembler.Close() // It is only a copy.
	a.recorder.Abort()
}
