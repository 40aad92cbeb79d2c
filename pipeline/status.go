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
		s.Verdict = judge(r.evidence(&s, link.Status{}, 0))
		return s
	}

	s.Status, s.Fitted = r.equalizer.Status(), r.equalizer.fit != nil
	s.NonFinite += s.FrontEnd.NonFinite
	if r.config.Offline || e.TrimDelay {
		s.Delay = 0
	}
	s.Verdict = judge(r.evidence(&s, s.Status, r.locks.locked).with(r.detector.readers, r.gauge.outputs))
	for i, o := range r.gauge.outputs {
		stages := r.equalizer.OutputStatus(i)
		s.Each[i] = Output{
			Verdict: judge(r.evidence(&s, stages, r.locks.each[i]).with(r.detector.readers[i:i+1], r.gauge.outputs[i:i+1])), Realignments: stages.Realignments,
			Symbols: o.reading, Before: o.before, HasBefore: o.hasBefore,
		}
	}
	return s
}

// evidence gathers what the verdict on one output, or on all, rests on.
func (r *Receiver) evidence(s *Status, stages link.Status, lockedOutputs int64) evidence {
	if s.Fitted {
		stages = r.equalizer.fit.status
	}
	return evidence{
		signal: r.signal, source: r.config.Equalizer.Source, hasReference: s.HasReference, frozen: r.config.Freeze && !s.Fitted,
		offline: r.config.Offline, found: s.FrontEnd.Found, stages: stages, kurtosis: s.Kurtosis.After, outputs: r.locks.outputs, lockedOutputs: lockedOutputs,
	}
}
