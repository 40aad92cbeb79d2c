package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A survey is --survey, and the sink that looks for signals in the input's first
// channel. It takes a look-ahead at a time, until one holds any.
type survey struct {
	wanted  bool
	raw     bool // the input has no header
	cmd     *cobra.Command
	format  stream.Format
	frames  []float32
	signals []pipeline.Sighting
	pairs   []float32 // the first two channels of a real input, which may be I and Q
	asIQ    []pipeline.Sighting
}

// A surveyedSignal is one as the summary gives it. Frequencies are in Hz, or
// cycles a sample if there is no rate.
type surveyedSignal struct {
	Kind             string  `json:"kind"`
	Center           float64 `json:"center"`
	Width            float64 `json:"width"`
	SymbolRate       float64 `json:"symbol_rate"`
	SamplesPerSymbol float64 `json:"samples_per_symbol"`
	SNR              float64 `json:"snr_db"`
	Locks            bool    `json:"locks"` // in a trial
	Command          string  `json:"command"`
}

func addSurveyFlag(cmd *cobra.Command) *survey {
	s := &survey{cmd: cmd}
	cmd.Flags().BoolVar(&s.wanted, "survey", false, "look for signals: say each one's centre, width and symbol rate, and the run command to try")
	return s
}

// beside returns a sink that feeds both the survey, if it is wanted, and another.
func (s *survey) beside(other stream.Sink, format stream.Format) stream.Sink {
	s.format = format
	if !s.wanted {
		return other
	}
	return stream.SinkFunc(func(src []float32) error {
		if err := s.write(src); err != nil {
			return err
		}
		return other.Write(src)
	})
}

func (s *survey) write(src []float32) error {
	width := s.format.FrameLen() / s.format.Channels
	for frame := range slices.Chunk(src, s.format.FrameLen()) {
		if len(s.signals)+len(s.asIQ) > 0 {
			break
		}
		if !s.format.Complex && s.format.Channels == 2 {
			s.pairs = append(s.pairs, frame...)
		}
		s.frames = append(s.frames, frame[:width]...)
		if len(s.frames) == frontend.SurveyLen*width {
			if err := s.look(); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayBeInterleaved reports whether one real channel that has not locked came with no
// header to say that it is one.
func (s *survey) mayBeInterleaved() bool {
	return s.raw && !s.format.Complex && s.format.Channels == 1 && len(s.signals) > 0 && !s.signals[0].Locked
}

func (s *survey) look() (err error) {
	s.signals, err = pipeline.Survey(s.cmd.Context(), s.frames, stream.Format{Channels: 1, Complex: s.format.Complex})
	if err == nil && len(s.pairs) > 0 {
		s.asIQ, err = pipeline.SurveyPairs(s.cmd.Context(), s.pairs)
	} else if err == nil && s.mayBeInterleaved() {
		s.asIQ, err = pipeline.SurveyPairs(s.cmd.Context(), s.frames)
	}
	s.frames, s.pairs = s.frames[:0], s.pairs[:0]
	return err
}

// finish returns the signals, or nil if the survey is not wanted, and sentences on them.
func (s *survey) finish(cmd *cobra.Command, args []string) (found *[]surveyedSignal, words string, err error) {
	if !s.wanted {
		return nil, "", nil
	}
	if len(s.signals)+len(s.asIQ) == 0 {
		if err := s.look(); err != nil {
			return nil, "", err
		}
	}
	list, rate, unit := []surveyedSignal{}, s.format.Rate, cmp.Or(s.format.Rate, 1)
	input := inputWords(cmd, args)
	for _, signal := range s.signals {
		flags := signalFlags(signal.Signal, rate, len(s.signals) > 1, s.format.Complex)
		if len(args) > 0 && args[0] != "-" { // as in the trial
			flags = append(flags, "--offline")
		}
		output := "symbols.f32"
		if (frontend.Config{Kind: signal.Kind, Complex: s.format.Complex}).ComplexOutput() {
			output = "symbols.cf32"
		}
		command := runCommand(input, flags, output)
		list = append(list, surveyedSignal{
			signal.Kind.String(), signal.Center * unit, signal.Width * unit, signal.SymbolRate * unit, 1 / signal.SymbolRate, signal.SNR, signal.Locked, command,
		})
		if signal.Locked {
			words += fmt.Sprintf("\nIt holds %s.\n%s. That was a trial of:\n  %s\n", signalWords(signal.Signal, rate), signal.Verdict, command)
		} else {
			words += fmt.Sprintf("\nIt has what looks like %s, about %.0f dB above the noise.\nA trial did not lock, so that may be too weak, or something else that repeats. The command would be:\n  %s\n",
				signalWords(signal.Signal, rate), signal.SNR, command)
		}
	}
	return &list, words + s.otherWays(input), nil
}

// otherWays returns what else there is to try on the input.
func (s *survey) otherWays(input []string) (words string) {
	if len(s.asIQ) > 0 {
		return "\nIts values pair up as I and Q, and a trial of them locked. Give --iq:\n  " +
			runCommand(input, []string{"--iq", "--auto"}, "symbols.npy") + "\n"
	}
	if len(s.signals) == 0 {
		words = "\nIt shows no signal with a symbol rate. If it has one sample a symbol already, or is no link, try:\n  " +
			runCommand(input, nil, "clean.npy") + "\n"
	}
	if !s.format.Complex && !slices.ContainsFunc(s.signals, func(s pipeline.Sighting) bool { return s.Locked }) {
		words += "For a machine's vibration, see deconv envelope.\n"
	}
	if s.format.Channels > 1 {
		words += "Only the first channel was surveyed. For another, give --channel; for a differential pair, --channel 0-1.\n"
	}
	return words
}

// runCommand returns the command line that equalizes an input.
func runCommand(input, flags []string, output string) string {
	return strings.Join(slices.Concat([]string{"deconv", "run"}, input, flags, []string{"-o", output}), " ")
}

// kindWords name the kinds of signal in a sentence.
var kindWords = map[frontend.Kind]string{
	frontend.Baseband: "baseband symbols", frontend.Linear: "PSK or QAM", frontend.OQPSK: "offset QPSK", frontend.FM: "FSK", frontend.OOK: "OOK",
}

// signalWords describes a signal in an input that has a rate, or 0.
func signalWords(s frontend.Signal, rate float64) string {
	words := kindWords[s.Kind] + " at "
	if rate > 0 {
		words += withUnit(s.SymbolRate*rate, "Bd") + ", or "
	}
	words += fmt.Sprintf("one in %.6g samples", 1/s.SymbolRate)
	if s.Kind != frontend.Baseband {
		words += fmt.Sprintf(", centred on %s and %s wide", frequencyWords(s.Center, rate), frequencyWords(roughly(s.Width, cmp.Or(rate, 1)), rate))
	}
	return words
}

// kindFlags are run's flags for the signals that are not at baseband.
var kindFlags = map[frontend.Kind]string{frontend.Linear: "--carrier", frontend.OQPSK: "--oqpsk", frontend.FM: "--fm", frontend.OOK: "--ook"}

// signalFlags returns the flags with which run takes a signal.
func signalFlags(s frontend.Signal, rate float64, oneOfSeveral, isComplex bool) []string {
	figure := func(x float64, digits int) string {
		step := math.Pow(10, math.Floor(math.Log10(math.Abs(cmp.Or(x, 1))))+1-float64(digits))
		x, prefix := math.Round(x/step)*step, ""
		if math.Abs(x) >= 1e9 {
			x, prefix = x/1e9, "G"
		} else if math.Abs(x) >= 1e6 {
			x, prefix = x/1e6, "M"
		}
		return strconv.FormatFloat(x, 'g', 12, 64) + prefix
	}
	flags := []string{"--sps", figure(1/s.SymbolRate, 6)}
	if rate > 0 {
		flags = []string{"--baud", figure(s.SymbolRate*rate, 6)}
	}
	if s.Kind == frontend.Baseband {
		return flags
	}
	flags = append(flags, kindFlags[s.Kind])
	if oneOfSeveral || s.Kind == frontend.FM && !isComplex {
		flags = append(flags, "--center", figure(s.Center*cmp.Or(rate, 1), 4))
	}
	return flags
}

// inputWords returns the input and the flags that say how to read it, for a shell.
func inputWords(cmd *cobra.Command, args []string) (words []string) {
	words = slices.Clone(args)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()[:1] // the one that was surveyed
		}
		switch {
		case !slices.Contains([]string{inputGroup, adcGroup}, cmp.Or(f.Annotations[groupKey]...)):
		case f.NoOptDefVal == values[0]:
			words = append(words, "--"+f.Name)
		default:
			words = append(words, "--"+f.Name+"="+values[0])
		}
	})
	for i, word := range words {
		if strings.ContainsFunc(word, func(r rune) bool {
			return !strings.ContainsRune("+,-./:=@_", r) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}) {
			words[i] = "'" + strings.ReplaceAll(printable(word), "'", `'\''`) + "'"
		}
	}
	return words
}
