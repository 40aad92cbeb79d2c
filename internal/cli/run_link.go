package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/pipeline"
)

// linkFlags are the flags for the raw capture of a link.
type linkFlags struct {
	sps, baud         float64
	carrier, oqpsk    bool
	autoSPS, autoBaud bool
	outSPS            int
}

func addRunLink(cmd *cobra.Command) runFeature {
	f := &linkFlags{}
	defer flagGroup(cmd, linkGroup)()
	flags := cmd.Flags()
	flags.Var(autoValue{positive(&f.sps), &f.autoSPS}, "sps", "like --baud, given as samples a symbol, from 1.5 up, or auto")
	flags.Var(autoValue{positive(&f.baud), &f.autoBaud}, "baud", "symbols a second, or auto: recover a link's clock and write one sample a symbol")
	flags.BoolVar(&f.carrier, "carrier", false, "find PSK or QAM anywhere in the band and remove its carrier, leaving a still constellation")
	flags.BoolVar(&f.oqpsk, "oqpsk", false, "the link is offset QPSK, with Q half a symbol behind I; implies --carrier")
	flags.IntVar(&f.outSPS, "out-sps", 0, "write a clean waveform of this many samples a symbol, for a decoder such as Dire Wolf; a WAV is then 16-bit")
	return runFeature{configure: f.configure, explain: f.explain, summarize: summarizeLink}
}

func (f *linkFlags) configure(r *run) error {
	if given := r.cmd.Flags().Changed; given("sps") && given("baud") {
		return usagef("give --sps or --baud, not both")
	}
	r.config.OQPSK, r.config.OutputSamplesPerSymbol = f.oqpsk, f.outSPS
	r.config.SamplesPerSymbol, r.config.SymbolRate, r.config.Carrier = f.sps, f.baud, f.carrier
	r.config.FindSymbolRate = f.autoSPS || f.autoBaud
	if r.config.FindSymbolRate {
		r.config.SamplesPerSymbol, r.config.SymbolRate = 0, 0
	}
	return nil
}

func (f *linkFlags) explain(_ *run, err error) error {
	e, ok := errors.AsType[*pipeline.SymbolRateError](err)
	if !ok {
		return nil
	}
	origin := "the filter's symbol rate"
	if f.sps != 0 {
		origin = "--sps"
	} else if f.baud != 0 {
		origin = withUnit(f.baud, "Bd") + " at " + withUnit(f.baud*e.SamplesPerSymbol, "Hz")
	}
	if e.SamplesPerSymbol < e.Limit {
		return usagef("the clock needs at least %g samples a symbol, and %s gives %.6g; sample faster, or leave out the flag if there is exactly one",
			e.Limit, origin, e.SamplesPerSymbol)
	}
	return usagef("the limit is %s a symbol, and %s gives %.6g; check the figure, or sample more slowly",
		count(int(e.Limit), "sample"), origin, e.SamplesPerSymbol)
}

// linkSummary is the part of the summary for --sps, --baud and --carrier.
type linkSummary struct {
	EqualizerState   *string  `json:"equalizer_state,omitempty"`
	FailedStage      *string  `json:"failed_stage,omitempty"` // or ""
	ClockLocked      *bool    `json:"clock_locked,omitempty"`
	SamplesPerSymbol *float64 `json:"samples_per_symbol,omitempty"` // measured, or 0
	SymbolRate       *float64 `json:"symbol_rate,omitempty"`        // measured, or 0
	CarrierLocked    *bool    `json:"carrier_locked,omitempty"`
	CarrierOffset    *float64 `json:"carrier_offset,omitempty"` // cycles a symbol
	Symmetry         *int     `json:"symmetry,omitempty"`
}

func summarizeLink(_ *run, s *runSummary) {
	signal := s.status.Signal
	if signal.Clocked || signal.HasCarrier() {
		s.EqualizerState, s.FailedStage = new(s.status.Equalizer.String()), new(s.status.Failed.String())
	}
	if signal.Clocked {
		summarizeClock(s, signal.FindsRate())
	}
	if signal.HasCarrier() {
		summarizeCarrier(s)
	}
}

// loopEnding ends a sentence on a loop that is, or is no longer, locked.
func (s *runSummary) loopEnding(locked bool) string {
	switch {
	case locked:
		return "."
	case s.status.Ended:
		return ", but it was gone at the end."
	}
	return ", but it is gone for now."
}

// summarizeClock compares the measured rate with the nominal one, unless that was only found.
func summarizeClock(s *runSummary, found bool) {
	sps, nominal := s.status.SamplesPerSymbol*s.stride, s.status.InputsPerOutput*s.stride
	s.ClockLocked, s.SamplesPerSymbol, s.SymbolRate = new(s.status.ClockLocked), &sps, new(0.0)
	if s.status.Cause == pipeline.NoSignal {
		return
	}
	switch {
	case sps == 0 && found:
		s.notef("The likeliest symbol rate was one in %.7g samples, but it gave no clock.", nominal)
		return
	case sps == 0:
		s.notef("No symbol clock was found within 0.5 %% of one in %.7g samples; check the symbol rate.", nominal)
		return
	}
	inBaud, off := "", ""
	if !found {
		off = fmt.Sprintf(" (%+.0f ppm)", math.Round(1e6*(nominal/sps-1))+0)
	}
	*s.SymbolRate = s.rate * s.stride / sps
	if s.rate > 0 {
		inBaud = fmt.Sprintf("%s, or ", withUnit(*s.SymbolRate, "Bd"))
	}
	s.notef("The measured symbol rate was %sone in %.7g samples%s%s", inBaud, sps, off, s.loopEnding(*s.ClockLocked || s.status.RateTooFar))
}

func summarizeCarrier(s *runSummary) {
	status := s.status
	s.CarrierLocked, s.CarrierOffset, s.Symmetry = &status.CarrierLocked, &status.CarrierOffset, &status.Symmetry
	if status.Cause == pipeline.NoSignal {
		return
	}
	if status.Symmetry == 0 {
		s.notef("No carrier was found, so none was removed; that needs PSK, APSK or QAM.")
		return
	}
	inHertz := ""
	if status.FrontEnd.Drift != (frontend.Band{}) { // the mixer took off the rest
		status.CarrierOffset = s.center() * s.stride * status.MeasuredInputsPerOutput()
	}
	if s.rate > 0 {
		inHertz = fmt.Sprintf("%s, or ", withUnit(status.CarrierOffset*s.rate/status.MeasuredInputsPerOutput(), "Hz"))
	}
	if !status.FrontEnd.Found || !status.CarrierLocked { // or the front end says where it was
		s.notef("The carrier was off by %s%.3g cycles a symbol%s", inHertz, status.CarrierOffset, s.loopEnding(status.CarrierLocked))
	}
	if status.Symmetry > 1 { // A reference leaves nothing open.
		s.notef("The constellation's phase is known to a multiple of %d degrees.", 360/status.Symmetry)
	}
}
