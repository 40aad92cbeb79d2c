package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A runSpectrum is --spectrum, the flags that start with --spectrum-, and the
// observer that gathers the spectra before and after the equalizer.
type runSpectrum struct {
	estimatorFlags
	path string

	in            *input
	file          *result // nil without the flag
	before, after *analysis
	sps           float64

	inputs, outputs, width int // channels, of which the first is taken, and values in each
	first                  []float32
}

func addRunSpectrum(cmd *cobra.Command) runFeature {
	s := addRunSpectrumFlags(cmd)
	return runFeature{
		results: []string{"spectrum"},
		open:    func(r *run) error { return s.open(r.in) },
		start: func(r *run) error {
			if s.file == nil {
				return nil
			}
			r.pipeline.Observe(s)
			format := r.pipeline.EqualizerFormat()
			s.inputs, s.outputs, format.Channels = format.Channels, r.pipeline.Status().Sources, 1
			return s.start(format, r.pipeline.Status().InputsPerOutput)
		},
		finish: func(r *run) error {
			return s.finish(cmp.Or(r.in.rate(), 1)/r.pipeline.Stride(), r.pipeline.Status().MeasuredInputsPerOutput())
		},
	}
}

func addRunSpectrumFlags(cmd *cobra.Command) *runSpectrum {
	s := &runSpectrum{inputs: 1, outputs: 1}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().StringVar(&s.path, "spectrum", "", "write the spectra of the input and the output to this CSV `file`")
	s.add(cmd, "spectrum-")
	return s
}

// open checks the flags and the path.
func (s *runSpectrum) open(in *input) (err error) {
	s.in = in
	if s.path == "" {
		in.cmd.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Name == "spectrum" || strings.HasPrefix(flag.Name, s.prefix) {
				err = usagef("--%s needs a file for the spectra; give --spectrum FILE", flag.Name)
			}
		})
		return err
	}
	if err := s.tooShort(in.name, in.frames); err != nil {
		return err
	}
	s.file, err = in.results.file("spectrum", s.path)
	return err
}

// start readies the analyses of an equalizer that takes frames of the given
// format, and gives one for every sps of them.
func (s *runSpectrum) start(format stream.Format, sps float64) error {
	s.width, s.first = format.FrameLen(), make([]float32, stream.BlockLen)
	config, err := s.config(format)
	if err != nil {
		return err
	}
	if err := s.checkSize(config, analysisParts{ordinary: true}, 2); err != nil {
		return err
	}
	if s.before, err = s.newAnalysis(s.in.name, config, analysisParts{ordinary: true}); err != nil {
		return err
	}
	// The output is averaged over the same stretch of time.
	s.sps, config.Window, config.Memory = sps, int(math.Ceil(float64(config.Window)/sps)), math.Ceil(config.Memory/sps)
	s.after, err = s.newAnalysis("the output", config, analysisParts{ordinary: true})
	return err
}

func (s *runSpectrum) Observe(b pipeline.Block) error {
	if err := s.before.Write(vec.Channel(s.first, b.Input, 0, s.inputs, s.width)); err != nil {
		return err
	}
	return s.after.Write(vec.Channel(s.first, b.Output, 0, s.outputs, s.width))
}

func (s *runSpectrum) Gap(lost int64) {
	s.before.Gap(lost)
	s.after.Gap(int64(math.Round(float64(lost) / s.sps)))
}

// finish fills the file, given the measured rate and sps. With no rate, that is
// 1, and frequencies are in cycles for each sample of the input.
func (s *runSpectrum) finish(rate, sps float64) error {
	if s.file == nil {
		return nil
	}
	before, ordinaryBefore, err := s.before.spectra(rate)
	if err != nil {
		return err
	}
	after, ordinaryAfter, err := s.after.spectra(rate / sps)
	if err != nil {
		return err
	}
	s.before.warn(s.in.cmd)
	s.after.warn(s.in.cmd)
	return s.file.fill(func(w io.Writer) error {
		return writeSpectra(w, []string{"frequency", "before", "after", "ordinary_before", "ordinary_after"},
			mergeGrids(ordinaryAfter, ordinaryBefore), before, after, ordinaryBefore, ordinaryAfter)
	})
}

func (a *analysis) spectra(rate float64) (general, ordinary gcf.Spectrum, err error) {
	if general, err = a.Spectrum(rate); err == nil {
		ordinary, err = a.periodogram.Spectrum(rate)
	}
	if err != nil {
		return general, ordinary, fmt.Errorf("no --spectrum file: %w", a.explain(err))
	}
	var noise gcf.Noise
	noise.Fit(general)
	return noise.Unfold(general), ordinary, nil
}

// mergeGrids returns the frequencies of narrow, and those of wide that lie beyond.
func mergeGrids(narrow, wide gcf.Spectrum) []float64 {
	var below, within, above []float64
	for i := range narrow.Power {
		within = append(within, narrow.Frequency(i))
	}
	for i := range wide.Power {
		f := wide.Frequency(i)
		if _, covered := narrow.At(f); !covered && f < 0 {
			below = append(below, f)
		} else if !covered {
			above = append(above, f)
		}
	}
	return append(append(below, within...), above...)
}

// writeSpectra writes a column for each spectrum, empty where it does not reach.
func writeSpectra(w io.Writer, header []string, frequencies []float64, spectra ...gcf.Spectrum) error {
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }
	rows := csv.NewWriter(w)
	_ = rows.Write(header) // Error reports a failure.
	for _, f := range frequencies {
		row := make([]string, 1+len(spectra))
		row[0] = format(f)
		for i, s := range spectra {
			if power, ok := s.At(f); ok {
				row[1+i] = format(power)
			}
		}
		_ = rows.Write(row) // Error reports a failure.
	}
	rows.Flush()
	return rows.Error()
}
