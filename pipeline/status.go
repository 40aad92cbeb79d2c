package pipeline

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
)

// A Status describes a receiver at one moment.
type Status struct {
	// Verdict says whether a source has been recovered.
	Verdict
	// Status is what the clock, the equalizer and the carrier loop report of themselves.
	// Its samples are the equalizer's: see [Receiver.EqualizerFormat].
	link.Status

	// Signal is what the input is taken to be.
	Signal Signal
	// Fitted says that the verdict is that of an offline fit, which saw the whole input.
	Fitted bool
	// Ended says that the input has ended.
	Ended bool

	// Inputs counts the frames that have been written.
	Inputs int64
	// InputsPerOutput is the equalizer's nominal ratio: for a link, the samples
	// a symbol that it was told or has found.
	InputsPerOutput float64

	// Each describes the outputs, of which there are Sources.
	Each    [MaxSources]Output
	Sources int
	// WidelyLinear, HasFeedback and HasReference say what the config or its filter asked for.
	WidelyLinear, HasFeedback, HasReference bool
	// Diagnosis is zero until the input has ended.
	Diagnosis Diagnosis
	// Kurtosis is zero unless the source is impulsive.
	Kurtosis Kurtosis

	// HasFrontEnd says that a signal was searched for or resampled. FrontEnd and
	// Track are zero without that. Their samples are the input's.
	HasFrontEnd bool
	FrontEnd    frontend.Status
	Track       Track
}

// Locked reports whether the verdict is that a source has been recovered.
func (s Status) Locked() bool { return s.Verdict.Locked() }

// MeasuredInputsPerOutput is InputsPerOutput by the recovered clock, if there is one.
func (s Status) MeasuredInputsPerOutput() float64 {
	return cmp.Or(s.SamplesPerSymbol, s.InputsPerOutput)
}

// ReferenceSNR returns the output's latest SNR against a reference, in dB, and whether there is one.
func (s Status) ReferenceSNR() (float64, bool) {
	// The filter of least error shrinks the signal by that error's power.
	power := s.Reference.Power
	return 10 * math.Log10(1/power-1), power > 0 && power < 1 && s.LockedOutputs > 0
}

// Status returns the present status. It does not allocate.
func (r *Receiver) Status() Status {
	e := r.config.Equalizer
	s := Status{
		Signal: r.signal, Ended: r.flushed, Inputs: r.inputs, InputsPerOutput: r.layout.step, Sources: e.Sources,
		WidelyLinear: e.WidelyLinear, HasFeedback: e.Feedback, HasReference: e.Reference != nil, Diagnosis: r.diagnosis,
		HasFrontEnd: r.signal.isTuned(), FrontEnd: r.front.status(), Track: r.front.track,
	}
	if r.impacts != nil {
		s.Kurtosis = r.impacts.kurtosis()
	}
	if r.equalizer == nil {
		s.Verdict = r.verdict(&s, link.Status{}, 0, 0)
		return s
	}

	s.Status, s.Fitted = r.equalizer.Status(), r.equalizer.fit != nil
	s.NonFinite += s.FrontEnd.NonFinite
	if r.config.Offline || e.TrimDelay {
		s.Delay = 0
	}
	sources := len(r.gauge.outputs)
	s.Verdict = r.verdict(&s, s.Status, 0, sources)
	for i := range sources {
		o := &r.gauge.outputs[i]
		s.Each[i] = Output{Verdict: s.Verdict, Realignments: s.Realignments, Symbols: o.reading, Before: o.before, HasBefore: o.hasBefore}
		if sources > 1 {
			stages := r.equalizer.OutputStatus(i)
			s.Each[i].Verdict, s.Each[i].Realignments = r.verdict(&s, stages, i, i+1), stages.Realignments
		}
	}
	return s
}

// verdict gathers the evidence on the outputs from first up to end, whose stages report a status, and has it judged.
func (r *Receiver) verdict(s *Status, stages link.Status, first, end int) Verdict {
	e := evidence{
		signal: r.signal, source: r.config.Equalizer.Source, hasReference: s.HasReference,
		offline: r.config.Offline, frozen: r.config.Freeze && !s.Fitted,
		found: s.FrontEnd.Found, stages: stages, kurtosis: s.Kurtosis.After, outputs: r.locks.outputs, lockedOutputs: r.locks.locked,
	}
	if s.Fitted {
		e.stages = r.equalizer.fit.status
	}
	if end-first == 1 {
		e.lockedOutputs = r.locks.each[first]
	}
	for i := first; i < end; i++ {
		e.add(r.detector.readers[i], &r.gauge.outputs[i])
	}
	return judge(&e)
}
