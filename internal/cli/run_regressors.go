package cli

import (
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
)

// regressorFlags are the flags that give the filter more than one input to work on.
type regressorFlags struct {
	sources                int
	widelyLinear, feedback bool
}

func addRunRegressors(cmd *cobra.Command) runFeature {
	f := &regressorFlags{}
	defer flagGroup(cmd, filterGroup)()
	flags := cmd.Flags()
	flags.BoolVar(&f.feedback, "feedback", false, "force decision feedback, which otherwise comes on when it is clearly better; the symbols must be independent")
	flags.BoolVar(&f.widelyLinear, "widely-linear", false, "filter the conjugate too, which removes the image that I/Q imbalance makes")
	flags.Var(number(&f.sources, 1, pipeline.MaxSources), "sources", "separate this many sources, from at least as many channels (default 1)")
	flags.Lookup("channel").Usage = "`channel` to use, by name or by index from 0, or A-B for a difference; repeat it to combine up to 8 (default 0, or all with --sources)"
	return runFeature{configure: f.configure, open: f.open, summarize: summarizeRegressors}
}

func (f *regressorFlags) configure(r *run) error {
	c, channels := &r.config.Equalizer, len(r.inputFlags.channels)
	c.Sources, c.WidelyLinear, c.Feedback = f.sources, f.widelyLinear, f.feedback
	if channels > 1 || f.sources > 1 || c.Filter != nil && c.Filter.Inputs() > 1 {
		r.inputFlags.mode = severalChannels
	}
	return nil
}

func (f *regressorFlags) open(r *run) error {
	switch n, filter := r.in.Format().Channels, r.config.Equalizer.Filter; {
	case filter != nil && filter.Inputs() != n:
		return usagef("the filter is for %s, not %d; give --channel for each, in the order that it was made with", count(filter.Inputs(), "channel"), n)
	case n > equalizer.MaxInputs:
		return usagef("run combines up to %d channels, not %d; choose them with --channel", equalizer.MaxInputs, n)
	case f.sources > n:
		return usagef("--sources %d needs at least as many inputs, and %s gives %s; give --channel for each input", f.sources, r.in.name, count(n, "channel"))
	}
	return nil
}

// notableDelayCost is the rise in error, as a factor, from which the summary tells of it: 3 dB.
const notableDelayCost = 2

// regressorSummary is the part of the summary on the inputs, the outputs, the image and feedback.
type regressorSummary struct {
	Inputs         []inputSummary  `json:"inputs,omitempty"`  // if there are several
	Sources        []sourceSummary `json:"sources,omitempty"` // likewise
	ImageDB        *float64        `json:"image_db,omitempty"`
	Feedback       *bool           `json:"feedback,omitempty"`         // whether it is in use, if it is or was asked for
	FeedbackGainDB *float64        `json:"feedback_gain_db,omitempty"` // if it is suggested
	DelayCostDB    *float64        `json:"delay_cost_db,omitempty"`    // with --delay
	Suggestions    []string        `json:"suggestions,omitempty"`
}

type inputSummary struct {
	Channel string `json:"channel"`
	Use     string `json:"use"`
}

type sourceSummary struct {
	Locked      bool    `json:"locked"`
	State       string  `json:"state"`
	LockedShare float64 `json:"locked_share"`
	Entropy     float64 `json:"entropy"`
	symbolsSummary
}

func summarizeRegressors(r *run, s *runSummary) {
	summarizeInputs(s, r.in.names)
	summarizeSources(s)
	d := s.status.Diagnosis
	if image, ok := d.ImageDB(); ok && s.status.WidelyLinear {
		s.ImageDB = &image
		s.notef("The conjugate taps cancel an image that would be at %.1f dB in the output.", image)
	} else if d.TryWidelyLinear {
		s.ImageDB, s.Suggestions = &image, append(s.Suggestions, "--widely-linear")
		s.notef("The input has an image of %.0f dB or more, as from I/Q imbalance; try --widely-linear.", image)
	}
	if d.ShortestRun > 1 {
		s.Suggestions = append(s.Suggestions, "--sps")
		s.notef("Each level lasts %d samples or more, so these may be samples and not symbols; give --sps or --baud, or auto.", d.ShortestRun)
	}
	if r.config.Equalizer.Delay != nil && d.DelayCost >= 1 {
		s.DelayCostDB = new(10 * math.Log10(d.DelayCost))
	}
	if d.DelayCost > notableDelayCost {
		s.notef("The bound on the delay costs about %.0f dB; this channel needs a longer --delay.", *s.DelayCostDB)
	}
	if s.status.HasFeedback || s.status.Feedback {
		s.Feedback = &s.status.Feedback
		if !s.status.Feedback && s.status.Locked() {
			s.notef("Feedback was not in use at the end, as it gained nothing or found no symbols to trust; the output is the linear filter's.")
		}
	} else if d.TryFeedback {
		s.FeedbackGainDB, s.Suggestions = new(10*math.Log10(d.FeedbackGain)), append(s.Suggestions, "--feedback")
		s.notef("The spectrum has a deep null; if the source is independent symbols, --feedback may gain %.0f dB or more.", *s.FeedbackGainDB)
	}
}

func summarizeInputs(s *runSummary, names []string) {
	if len(names) == 1 {
		return
	}
	for i, name := range names {
		use := s.status.Diagnosis.Uses[i]
		s.Inputs = append(s.Inputs, inputSummary{name, use.String()})
		if words := map[equalizer.Use]string{
			equalizer.Dead: "is dead: it is constant", equalizer.Duplicate: "is a duplicate of an earlier one", equalizer.NoiseOnly: "holds only noise",
		}[use]; words != "" {
			s.notef("Channel %s %s, and adds nothing.", name, words)
		}
	}
}

func summarizeSources(s *runSummary) {
	if s.status.Sources == 1 {
		return
	}
	var states []string
	for i, o := range s.status.Each[:s.status.Sources] {
		s.Sources = append(s.Sources, sourceSummary{o.Locked(), o.State.String(), o.LockedShare(), o.Entropy, symbolsSummaryOf(o)})
		states = append(states, outputName(i, s.status.Sources)+", "+o.State.String())
	}
	if !s.status.Locked() {
		s.notef("The states were: %s.", strings.Join(states, "; "))
	}
}
