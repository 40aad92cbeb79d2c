package cli

import (
	"fmt"
	"strings"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/pipeline"
)

// filterSummary is the part of the summary that every run has.
type filterSummary struct {
	Outputs        int64            `json:"outputs"`
	Locked         bool             `json:"locked"`
	State          string           `json:"state"`
	LockedShare    float64          `json:"locked_share"` // of the outputs
	Stretches      []stretchSummary `json:"stretches"`
	Entropy        float64          `json:"entropy"` // nats, less a Gaussian's
	Taps           int              `json:"taps"`
	Delay          int              `json:"delay"`
	Realignments   int              `json:"realignments"`
	NonFinite      int64            `json:"non_finite"`
	Clipped        int64            `json:"clipped"`
	Scale          float64          `json:"scale"`                     // by which the output was multiplied to fit its file, beyond --headroom
	KurtosisBefore *float64         `json:"kurtosis_before,omitempty"` // excess
	KurtosisAfter  *float64         `json:"kurtosis_after,omitempty"`
	Verdict        string           `json:"verdict"` // in words
}

// A stretchSummary is a run of outputs that were locked.
type stretchSummary struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// summarize sums up the run so far.
func (r *run) summarize() runSummary {
	clipped, scale := int64(0), 1.0
	if r.out != nil {
		clipped, scale = r.out.Clipped(), r.out.scale()
	}
	status, taps := r.pipeline.Status(), r.pipeline.Filter().Len()
	s := runSummary{timingSummary: r.in.timing(status.Inputs), status: status, rate: r.in.rate() / r.pipeline.Stride(), stride: r.pipeline.Stride()}
	s.filterSummary = filterSummary{
		Outputs: status.Outputs, Locked: status.Locked(), State: status.State.String(), LockedShare: status.LockedShare(),
		Entropy: status.Entropy, Taps: taps, Delay: int(float64(status.Delay) * s.stride), Realignments: status.Realignments,
		NonFinite: status.NonFinite, Clipped: clipped, Scale: scale, Verdict: status.Words() + r.advice(status) + ".",
	}
	s.Stretches = []stretchSummary{}
	for _, stretch := range r.pipeline.Stretches() {
		s.Stretches = append(s.Stretches, stretchSummary(stretch))
	}
	for _, feature := range r.features {
		if feature.summarize != nil {
			feature.summarize(r, &s)
		}
	}
	if r.seen.SymbolRate > 0 { // What the wrong flags measured would only mislead.
		s.notes = []string{r.suggestion(r.seen)}
	}
	if k := status.Kurtosis; k.Measured {
		s.KurtosisBefore, s.KurtosisAfter = &k.Before, &k.After
		s.notef("The excess kurtosis went from %.1f to %.1f; noise has 0.", k.Before, k.After)
	}
	if s.Delay > 0 {
		s.notef("The filter has %d taps, and the output is %s late.", s.Taps, count(s.Delay, "sample"))
	}
	if s.Realignments > 0 {
		s.notef("The delay or the polarity may have changed %s, when a new filter took over or a loop slipped.", times(s.Realignments))
	}
	if s.NonFinite > 0 {
		s.notef("NaN or infinite, and taken as silence: %s.", count(s.NonFinite, "sample"))
	}
	for line := range strings.Lines(s.timingWords()) {
		s.notef("%s", strings.TrimSpace(line))
	}
	return s
}

// notef adds a sentence to those that follow the verdict.
func (s *runSummary) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// advice returns the end of a verdict: the flag that may cure its cause.
// A live input cannot be taken offline, nor one that has yet to end.
func (r *run) advice(s pipeline.Status) string {
	live := r.in.capture != nil || !s.Ended
	mayFit := !s.Fitted && !live
	if r.seen.SymbolRate > 0 { // which a note names
		return "; other flags suit this input"
	}
	if s.Passed() { // The flags suited the signal while it was there.
		return ""
	}
	switch s.Cause {
	case pipeline.Unsettled:
		if !live {
			return "; a short recording needs --offline"
		}
	case pipeline.OnlyNoise, pipeline.ClosedEye:
		if mayFit {
			return "; --offline searches harder"
		}
	case pipeline.UnsurePattern:
		return "; give the pattern as --reference"
	case pipeline.Oversampled:
		return "; give --sps or --baud, or --sps auto"
	case pipeline.DependentSamples:
		return "; deconv info --survey looks for a symbol rate to give to --sps, and pulses with a fixed period need --source impulsive"
	case pipeline.NotImpulsive, pipeline.NotBounded:
		return "; try without --source"
	case pipeline.NoClock, pipeline.WrongSymbolRate:
		return "; check --sps or --baud, or give auto, or see deconv info --survey"
	case pipeline.NoSignal:
		if r.config.Auto && s.Signal.Kind == frontend.Baseband {
			return "; deconv spectrum shows what the input holds"
		}
		return "; --auto alone looks for every kind of signal"
	case pipeline.NoCarrier:
		return "; --carrier needs PSK, APSK or QAM, and --offline finds a weaker one"
	case pipeline.NoReference:
		return "; check that --reference is one whole period of the symbols, and that a link has its --sps or --baud"
	case pipeline.FewImpacts:
		return "; for a machine, deconv envelope tests whether they repeat"
	case pipeline.HeavyTails:
		return "; for rare pulses, give --source impulsive"
	}
	return ""
}

// words returns the summary as sentences.
func (r *run) words(s runSummary) string {
	to := ""
	if r.out != nil {
		to = " to " + r.out.name
	}
	return fmt.Sprintf("Equalized %s from %s%s.\n%s\n%s",
		describeStream(r.in.Format(), s.Samples), r.in.name, to, s.Verdict, strings.Join(s.notes, "\n"))
}
