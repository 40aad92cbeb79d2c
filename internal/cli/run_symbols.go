package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/pipeline"
)

// liveMeasurements is how many times a second a live input's symbols are measured.
const liveMeasurements = 4

// What a summary mentions in words.
const (
	// notableErrors is the least bit error rate. An estimate below it rests on the tails of a Gaussian.
	notableErrors = 1e-9
	// notableShift is the least by which a level is out of place, in least distances between points.
	notableShift = 0.08
)

// addRunSymbols adds --modulation, and what the summary says of the symbols.
func addRunSymbols(cmd *cobra.Command) runFeature {
	var hint modulationValue
	defer flagGroup(cmd, linkGroup)()
	cmd.Flags().Var(&hint, "modulation", "a hint, such as 4-PAM or 16-QAM, that wins a tie, and to decide by if none can be named")
	var names []string
	for _, a := range constellation.Alphabets() {
		names = append(names, a.String())
	}
	completeWith(cmd, "modulation", names...)
	return runFeature{
		configure: func(r *run) error {
			r.config.Modulation = hint.Alphabet
			return nil
		},
		open: func(r *run) error {
			if r.in.capture != nil && !r.config.Offline {
				r.config.MeasureEvery = liveGap(r.config, r.in.Format().Rate)
			}
			return nil
		},
		summarize: func(_ *run, s *runSummary) { summarizeSymbols(s, hint.Alphabet) },
	}
}

// liveGap returns the symbols between two measurements of a live input. Where the
// symbol rate is not stated, it guesses low.
func liveGap(c pipeline.Config, rate float64) int {
	const unstatedRate, unstatedSamplesPerSymbol = 48_000, 8
	sps := c.SamplesPerSymbol
	if filter := c.Equalizer.Filter; c.FindSymbolRate {
		sps = unstatedSamplesPerSymbol
	} else if filter != nil {
		sps = cmp.Or(sps, filter.SamplesPerSymbol)
	}
	return int(min(math.Ceil(cmp.Or(c.SymbolRate, cmp.Or(rate, unstatedRate)/max(sps, 1))/liveMeasurements), math.MaxInt32))
}

// A modulationValue is a flag value for an alphabet.
type modulationValue struct{ constellation.Alphabet }

func (v *modulationValue) String() string { return strings.TrimPrefix(v.Alphabet.String(), "none") }

func (v *modulationValue) Type() string { return "name" }

func (v *modulationValue) Set(text string) error {
	if err := v.UnmarshalText([]byte(text)); err != nil {
		return errors.New(oneLine(err))
	}
	return nil
}

// symbolsSummary is the part of the summary on one output's symbols. A figure
// that is not known is null.
type symbolsSummary struct {
	Modulation        string    `json:"modulation"` // or ""
	ModulationAssumed bool      `json:"modulation_assumed"`
	Alternative       string    `json:"alternative"` // or ""
	Levels            []float64 `json:"levels"`
	EstimatedBER      *float64  `json:"estimated_ber"`
	Period            *int      `json:"period"`          // symbols
	SequenceMemory    int       `json:"sequence_memory"` // symbols; 0 if each is decided alone
	MeasuredAt        *int64    `json:"measured_at"`     // outputs
	SNR               *float64  `json:"snr_db"`
	EVM               *float64  `json:"evm"`
	Eyes              []float64 `json:"eyes"`
	SNRBefore         *float64  `json:"snr_before_db"`
	EVMBefore         *float64  `json:"evm_before"`
	EyesBefore        []float64 `json:"eyes_before"`

	PRBS *prbsSummary `json:"prbs,omitempty"`
}

type prbsSummary struct {
	Order        int     `json:"order"`
	Inverted     bool    `json:"inverted"`
	Bits         int64   `json:"bits"`
	Errors       int64   `json:"errors"`
	BitErrorRate float64 `json:"bit_error_rate"`
	Slips        int     `json:"slips"`
}

func symbolsSummaryOf(o pipeline.Output) (s symbolsSummary) {
	if !o.Named() {
		return s
	}
	r, eyes := o.Symbols, o.Symbols.Alphabet.Eyes()
	s = symbolsSummary{Modulation: r.Alphabet.String(), ModulationAssumed: r.Assumed, MeasuredAt: &r.End, SNR: &r.SNR, EVM: new(r.EVM()), Eyes: r.Eyes[:eyes]}
	s.EstimatedBER, s.SequenceMemory = &r.BitErrorRate, r.Memory
	if n := r.Alphabet.LevelCount(); n > 0 {
		s.Levels = r.Levels[:n]
	}
	if r.Alternative != constellation.None {
		s.Alternative = r.Alternative.String()
	}
	if r.Period > 0 {
		s.Period = &r.Period
	}
	if o.HasBefore {
		s.SNRBefore, s.EVMBefore, s.EyesBefore = &o.Before.SNR, new(o.Before.EVM()), o.Before.Eyes[:eyes]
	}
	if c := r.Count; c.PRBS != 0 {
		s.PRBS = &prbsSummary{int(c.PRBS), c.Inverted, c.Bits, c.Errors, c.Rate(), c.Slips}
	}
	return s
}

func summarizeSymbols(s *runSummary, hint constellation.Alphabet) {
	s.symbolsSummary = symbolsSummaryOf(s.status.Each[0])
	for i, o := range s.status.Each[:s.status.Sources] {
		for _, note := range symbolsNotes(s.status, o, hint) {
			if s.status.Sources > 1 {
				note = fmt.Sprintf("Output %d: %s%s", i, strings.ToLower(note[:1]), note[1:])
			}
			s.notef("%s.", note)
		}
	}
}

// symbolsNotes returns the sentences, without full stops, that the verdict leaves to be said of an output.
func symbolsNotes(s pipeline.Status, o pipeline.Output, hint constellation.Alphabet) (notes []string) {
	r := o.Symbols
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if !o.Named() {
		if o.Locked() && s.Signal.Clocked && !s.HasReference {
			add("It fits none of the known modulations; if noise has closed its eye, give --modulation")
		}
		return notes
	}
	if !s.Locked() && !s.Passed() || s.Locked() && !r.Current && !s.Fitted {
		add("When last measured, after %s, the output was %s", count(r.End, "symbol"), o.Words())
	}
	if r.Memory > 1 {
		add("A sequence detector decides them, across a channel of %d symbols", r.Memory)
	}
	if r.BitErrorRate >= notableErrors {
		add("The estimated bit error rate is %.2g", r.BitErrorRate)
	}
	if levels, uneven := levelWords(r); uneven {
		add("The %s", levels)
	}
	if r.Alternative != constellation.None {
		add("The same data can be read as %v, which --modulation %[1]v chooses", r.Alternative)
	}
	if r.Period > 0 && r.Count.PRBS == 0 {
		add("The symbols repeat every %d", r.Period)
	}
	if o.HasBefore {
		add("Before equalizing, it had %s", o.BeforeWords())
	}
	if hint != constellation.None && hint.For(true) != r.Alphabet.For(true) {
		add("The symbols fit %v better than the %v of --modulation", r.Alphabet, hint)
	}
	if r.Changes > 0 {
		add("The modulation changed %s, and the decisions' labels with it", times(r.Changes))
	}
	if c := r.Count; c.PRBS != 0 {
		add("The bits are %s", bitWords(c))
	}
	return notes
}

// levelWords lists a reading's levels or rings, and reports whether any is out of its alphabet's own place.
func levelWords(r constellation.Reading) (words string, uneven bool) {
	nominal := r.Alphabet.Levels()
	each := make([]string, r.Alphabet.LevelCount())
	for i := range each {
		each[i] = fmt.Sprintf("%.2f", r.Levels[i])
		uneven = uneven || math.Abs(r.Levels[i]-nominal[i]) > notableShift*r.Alphabet.MinDistance()
	}
	if r.Alphabet.Real() {
		return "levels are uneven, at " + strings.Join(each, ", "), uneven
	}
	return "rings have radii of " + strings.Join(each, ", "), uneven
}

func bitWords(c constellation.BitCount) string {
	words := c.PRBS.String()
	if c.Inverted {
		words += ", inverted"
	}
	words += fmt.Sprintf(", with %s in %s", count(c.Errors, "error"), count(c.Bits, "bit"))
	if c.Errors > 0 {
		words += fmt.Sprintf(": a bit error rate of %.2g", c.Rate())
	}
	if c.Slips > 0 {
		words += fmt.Sprintf("; the sequence was lost %s, and nothing is counted until it is found again", times(c.Slips))
	}
	return words
}
