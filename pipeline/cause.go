package pipeline

// A Cause says why no source has been recovered.
type Cause int

// The causes. [Cause.String] says what each means.
const (
	NoCause Cause = iota // it is locked
	Unsettled
	TooShort
	ConstantInput
	OnlyNoise
	UnsuitedFilter
	DependentSamples
	DependentSymbols
	NotImpulsive
	NotBounded
	HeavyTails
	NoClock
	WrongSymbolRate
	NoCarrier
	NoSignal
	LostClock
	NoReference
	FewImpacts
	ClosedEye
	Oversampled
	SignalGone
	UnsurePattern
)

var causes = map[Cause]string{
	NoCause:          "none",
	Unsettled:        "the taps have not settled",
	TooShort:         "the input is too short to tell",
	ConstantInput:    "the input is constant",
	OnlyNoise:        "every filter that was tried gives Gaussian noise, in which distortion cannot be seen",
	UnsuitedFilter:   "this filter gives Gaussian noise; it does not suit the input, or there is no source",
	DependentSamples: "the output's samples depend on each other, as with a tone, a spectral null or an oversampled link",
	DependentSymbols: "the symbols depend on each other, as with a repeated pattern, a spectral null or a wrong symbol rate",
	NotImpulsive:     "the input holds no impulsive source",
	NotBounded:       "the input holds no bounded source",
	HeavyTails:       "the input has heavier tails than symbols do",
	NoClock:          "no symbol clock is found near the stated rate",
	WrongSymbolRate:  "the symbol clock is more than 5,000 ppm from the stated rate",
	NoSignal:         "no signal with a symbol rate is found",
	NoReference:      "the reference is not found in the input",
	LostClock:        "there is no symbol clock, as after a burst or in a fade",
	FewImpacts:       "the output has impacts, but too few or too irregular to be told from stray ones",
	ClosedEye:        "there is a symbol clock, but no filter that was tried opens the eye",
	Oversampled:      "each symbol lasts for several samples",
	SignalGone:       "the symbols have gone, or have changed",
	UnsurePattern:    "the symbols are a short pattern that the input does not show, and a filter can turn such a pattern into any other",
	NoCarrier:        "no carrier is found",
}

// String returns the cause as a clause.
func (c Cause) String() string {
	if text, ok := causes[c]; ok {
		return text
	}
	return "unknown"
}

// A Stage is a part of the receiver that must lock.
type Stage int

// The stages, in the order in which a failure of one explains those of the next.
const (
	NoStage Stage = iota
	ClockStage
	EqualizerStage
	CarrierStage
)

// String returns "clock", "equalizer" or "carrier", and "" for [NoStage].
func (s Stage) String() string {
	return map[Stage]string{ClockStage: "clock", EqualizerStage: "equalizer", CarrierStage: "carrier"}[s]
}
