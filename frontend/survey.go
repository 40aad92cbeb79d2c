package frontend

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
)

// A Signal is a train of symbols that was found. Frequencies are in cycles a sample.
type Signal struct {
	Kind Kind
	// Center is the carrier's frequency, or 0 at baseband.
	Center float64
	// Width is that of the band in which the signal stands above the noise. For a real
	// baseband signal it includes the negative frequencies.
	Width float64
	// SymbolRate is in symbols a sample.
	SymbolRate float64
	// SNR is the signal's power over that of the floor beside it, in a band as wide as
	// the symbol rate, in dB. It is a rough figure, and low for a burst.
	SNR float64
}

// A Spectrum is the power spectrum of the stretch of an input that was searched.
type Spectrum struct {
	// Power is the density at even steps from Low, up to but not including High. Its
	// mean is the input's power, less that of any DC offset.
	Power []float64
	Band
}

// spectrum returns a copy of a survey's bins, in order of frequency.
func (c Config) spectrum(bins []float64) Spectrum {
	positive, negative := bins[:len(bins)/2], bins[len(bins)/2:]
	if !c.Complex {
		negative = nil
	}
	return Spectrum{slices.Concat(negative, positive), Band(c.request().Whole())}
}

// SurveyLen is the number of frames in which [Survey] finds a signal that is 1/250 of
// the band wide with room to spare. More only take longer.
const SurveyLen = 1 << 20

// Survey returns the signals of the config's kind in some frames, the strongest or the
// nearest to its centre first. If the config states a symbol rate, they have that rate.
// Tones and noise are not signals.
func Survey(frames []float32, c Config) ([]Signal, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	frames = slices.Clone(frames)
	dsp.Mend(frames, frames)
	request := c.request()
	s := survey.New(request, len(frames)/c.frameLen())
	found := surveyNow(s, frames, request)

	// In an FM receiver's audio a burst is quieter than the noise around it, and shows
	// only in a short piece.
	request.AnyKind = false
	for piece := shortLook * c.frameLen(); len(found) == 0 && c.Kind == Baseband && len(frames) > piece; frames = frames[piece/2:] {
		found = surveyNow(s, frames[:piece], request)
	}

	var signals []Signal
	for _, f := range found {
		if f.Sure || !c.FindKind || !slices.ContainsFunc(found, func(f survey.Finding) bool { return f.Sure }) {
			signals = append(signals, Signal(f.Signal))
		}
	}
	return signals, nil
}

// SurveyAll is like [Survey] for signals of every kind.
func SurveyAll(frames []float32, c Config) ([]Signal, error) {
	c.Kind, c.FindKind = Baseband, true
	return Survey(frames, c)
}

// surveyNow does a whole survey at once.
func surveyNow(s *survey.Survey, frames []float32, r survey.Request) []survey.Finding {
	for s.Start(frames, r); !s.Done(); {
		s.Advance(math.MaxInt32)
	}
	return s.Found()
}
