package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/pipeline"
)

// frontEndFlags say where in a capture the signal is, and how it is carried.
type frontEndFlags struct {
	center        float64
	band          bandValue
	auto, fm, ook bool
	lookAhead     int
}

func addRunFrontEnd(cmd *cobra.Command) runFeature {
	f := &frontEndFlags{}
	defer flagGroup(cmd, linkGroup)()
	flags := cmd.Flags()
	flags.BoolVar(&f.auto, "auto", false, "find the kind of signal, its centre and its symbol rate; any of those that is stated is kept")
	flags.Var(number(&f.center, -math.MaxFloat64, math.MaxFloat64), "center", "take the signal nearest this frequency in Hz, or cycles a sample if there is no rate (default the strongest)")
	flags.BoolVar(&f.fm, "fm", false, "the link is FSK: filter the channel and discriminate it first; the output is real")
	flags.BoolVar(&f.ook, "ook", false, "the link is a carrier keyed on and off: filter the channel and take its envelope; the output is real")
	flags.Var(number(&f.lookAhead, frontend.MinLookAhead, frontend.MaxLookAhead), "look-ahead", "most `samples` that the search holds: more find a narrower signal, and fewer save memory (default up to 3 MiB)")
	flags.Var(&f.band, "band", "look for the carrier only there; with no link, filter only there, and raise no noise outside")
	return runFeature{configure: f.configure, explain: f.explain, summarize: f.summarize}
}

func (f *frontEndFlags) configure(r *run) error {
	c := &r.config
	c.Auto, c.FM, c.OOK, c.LookAhead = f.auto, f.fm, f.ook, f.lookAhead
	c.Center, c.HasCenter, c.Band = f.center, r.cmd.Flags().Changed("center"), frontend.Band{Low: f.band.low, High: f.band.high}
	return nil
}

func (f *frontEndFlags) explain(r *run, err error) error {
	e, ok := errors.AsType[*pipeline.FrequencyError](err)
	if !ok {
		return nil
	}
	flag, rate := "--band", r.in.Format().Rate
	if r.config.HasCenter && e.Frequency == f.center {
		flag = "--center"
	}
	advice := "it counts from the frequency that the radio was tuned to"
	if rate == 0 {
		advice = "give --rate to work in hertz"
	} else if !r.in.Format().Complex {
		advice = "a real input holds up to half its rate"
	}
	unit := cmp.Or(rate, 1)
	return usagef("%s holds %s to %s, and %s gives %s; %s", r.in.name,
		frequencyWords(e.Low/unit, rate), frequencyWords(e.High/unit, rate), flag, frequencyWords(e.Frequency/unit, rate), advice)
}

// frontEndSummary is the part of the summary for a signal that is searched for.
// Frequencies are in Hz, or cycles a sample if there is no rate.
type frontEndSummary struct {
	Kind           string       `json:"kind"`
	SignalFound    *bool        `json:"signal_found,omitempty"`
	Center         *float64     `json:"center,omitempty"`
	Width          *float64     `json:"width,omitempty"`
	CarrierTrack   [][2]float64 `json:"carrier_track,omitempty"` // seconds or samples, and frequency
	Skipped        int64        `json:"skipped,omitempty"`       // samples before the output's first
	SeenSymbolRate float64      `json:"seen_symbol_rate,omitempty"`
}

func (f *frontEndFlags) summarize(r *run, s *runSummary) {
	rate, front := r.in.rate(), s.status.FrontEnd
	unit := cmp.Or(rate, 1)
	s.SeenSymbolRate = r.seen.SymbolRate * unit
	s.Kind, s.Skipped = s.status.Signal.Kind.String(), front.Skipped
	if s.status.Signal.Auto {
		f.summarizeAuto(r, s)
	}
	if s.Skipped > 0 && s.Outputs > 0 {
		s.notef("The output leaves out the first %s, in which no signal was found.", count(s.Skipped, "sample"))
	}
	if !s.status.HasFrontEnd {
		return
	}
	if front.Signal.Pi4 && s.Modulation == constellation.QPSK.String() {
		s.Modulation = "pi/4-QPSK"
		s.notef("It is pi/4-QPSK, and the output is the QPSK that is left once 45 degrees a symbol is taken off.")
	}
	s.SignalFound = &front.Found
	if front.Found && front.Signal.Kind != frontend.Baseband {
		center := s.center()
		s.Center, s.Width = new(center*unit), new(front.Signal.Width*unit)
		s.notef("The signal was at %s, and %s wide.", frequencyWords(center, rate), frequencyWords(roughly(front.Signal.Width, unit), rate))
	}
	low, high := math.Inf(1), math.Inf(-1)
	for frame, frequency := range s.status.Track.Points() {
		s.CarrierTrack = append(s.CarrierTrack, [2]float64{frame / unit, frequency * unit})
		low, high = min(low, frequency), max(high, frequency)
	}
	if high-low > notableDrift*front.Signal.SymbolRate {
		s.notef("Its carrier moved between %s and %s.", frequencyWords(low, rate), frequencyWords(high, rate))
	}
}

// summarizeAuto says what --auto has found, and how to skip the search.
func (f *frontEndFlags) summarizeAuto(r *run, s *runSummary) {
	status, signal := s.status, s.status.FrontEnd.Signal
	switch {
	case !status.Signal.Clocked:
		s.SignalFound = new(status.LockedOutputs > 0)
		switch {
		case !*s.SignalFound:
			s.notef("No signal with a symbol rate was found, so the input was taken to have one sample a symbol.")
		case status.Signal.HasCarrier():
			s.notef("The input has one sample a symbol; --carrier in place of --auto skips the search.")
		default:
			s.notef("The input has one sample a symbol; leaving out --auto skips the search.")
		}
	case status.FrontEnd.Found:
		signal.Center = s.center()
		if status.SamplesPerSymbol != 0 {
			signal.SymbolRate = 1 / (status.SamplesPerSymbol * s.stride)
		}
		flags := signalFlags(signal, r.in.rate(), true, r.in.Format().Complex)
		s.notef("It found %s; %s in place of --auto skips the search.", kindWords[signal.Kind], strings.Join(flags, " "))
	}
}

// suggestion names the flags for a signal that the run's own did not suit.
func (r *run) suggestion(seen frontend.Signal) string {
	rate, without := r.in.rate(), ""
	for _, flag := range []string{"carrier", "oqpsk", "fm", "ook"} {
		if r.cmd.Flags().Changed(flag) && kindFlags[seen.Kind] != "--"+flag {
			without = ", without --" + flag
		}
	}
	return fmt.Sprintf("The input holds %s; try %s%s.", signalWords(seen, rate), strings.Join(signalFlags(seen, rate, false, r.in.Format().Complex), " "), without)
}

// notableDrift is the least, in cycles a symbol, that the summary mentions.
const notableDrift = 0.005

// center returns the carrier's mean frequency, in cycles a sample of the input.
func (s *runSummary) center() float64 {
	if mean, ok := s.status.Track.Mean(); ok {
		return mean
	}
	return s.status.FrontEnd.Signal.Center
}

// frequencyWords returns cycles a sample in hertz, if there is a rate.
func frequencyWords(frequency, rate float64) string {
	if rate == 0 {
		return fmt.Sprintf("%.6g cycles a sample", frequency)
	}
	return withUnit(frequency*rate, "Hz")
}

// roughly rounds cycles a sample to two digits of a unit.
func roughly(frequency, unit float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(frequency*unit))-1)
	return math.Round(frequency*unit/step) * step / unit
}

// An autoValue is a flag value that is a number or the word auto.
type autoValue struct {
	pflag.Value
	auto *bool
}

func (v autoValue) Set(text string) error {
	*v.auto = strings.EqualFold(strings.TrimSpace(text), "auto")
	if *v.auto {
		return nil
	}
	if err := v.Value.Set(text); err != nil {
		return fmt.Errorf("%w, or auto", err)
	}
	return nil
}
