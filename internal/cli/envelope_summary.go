package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deconv/deconv/envelope"
)

type envelopeSummary struct {
	File string `json:"file,omitzero"`
	timingSummary
	Skipped int64   `json:"skipped"`
	Rate    float64 `json:"rate"`

	Verdict  envelope.Verdict `json:"verdict"`
	Found    string           `json:"found"`
	Suspects []string         `json:"suspects"`
	Impacts  lineSummary      `json:"impacts,omitzero"`

	RPM         float64              `json:"rpm,omitzero"`
	RPMRange    [2]float64           `json:"rpm_range,omitzero"`
	SpeedRatio  float64              `json:"speed_ratio"`
	SpeedSource envelope.SpeedSource `json:"speed_source"`

	RMS      float64 `json:"rms"`
	Crest    float64 `json:"crest_factor"`
	Kurtosis float64 `json:"kurtosis"`

	Threshold float64 `json:"threshold_db"`
	viewSummary
	Lines         []lineSummary `json:"lines"`
	Periodicities []lineSummary `json:"periodicities"`
}

type viewSummary struct {
	Band   [2]float64      `json:"band"`
	Method envelope.Method `json:"method"`
}

type lineSummary struct {
	Name       string                      `json:"name,omitzero"`
	Expected   float64                     `json:"expected,omitzero"`
	Frequency  float64                     `json:"frequency"`
	Order      float64                     `json:"order,omitzero"`
	Height     float64                     `json:"height_db"`
	Harmonics  [envelope.Harmonics]float64 `json:"harmonics_db"`
	Amplitude  float64                     `json:"amplitude"`
	Present    bool                        `json:"present"`
	HarmonicOf float64                     `json:"harmonic_of,omitzero"`
	Cause      envelope.Cause              `json:"cause,omitzero"`
	viewSummary
}

func summarizeView(v envelope.View) viewSummary {
	return viewSummary{[2]float64{v.Band.Low, v.Band.High}, v.Method}
}

func summarizeLine(m envelope.Measurement) lineSummary {
	return lineSummary{
		Name: m.Name, Expected: m.Frequency, Frequency: m.Measured, Order: m.Order,
		Height: m.Height, Harmonics: m.Harmonics, Amplitude: m.Amplitude,
		Present: m.Present, HarmonicOf: m.HarmonicOf, Cause: m.Cause,
		viewSummary: summarizeView(m.View),
	}
}

func summarizeLines(all []envelope.Measurement) []lineSummary {
	lines := make([]lineSummary, len(all))
	for i, m := range all {
		lines[i] = summarizeLine(m)
	}
	return lines
}

func summarizeEnvelope(r envelope.Reading, timing timingSummary, skipped int64, rate float64) envelopeSummary {
	return envelopeSummary{
		timingSummary: timing, Skipped: skipped, Rate: rate,
		Verdict: r.Verdict, Found: r.Found, Suspects: append([]string{}, r.Suspects...), Impacts: summarizeLine(r.Impacts),
		RPM: r.Speed.RPM, RPMRange: [2]float64{r.Speed.Slowest, r.Speed.Fastest}, SpeedRatio: r.Speed.Ratio, SpeedSource: r.Speed.Source,
		RMS: r.Level.RMS, Crest: r.Level.Crest, Kurtosis: r.Level.Kurtosis,
		Threshold: r.Threshold, viewSummary: summarizeView(r.View),
		Lines: summarizeLines(r.Lines), Periodicities: summarizeLines(r.Periodicities),
	}
}

// diagnosis returns a reading's result in a sentence or two.
func diagnosis(r envelope.Reading) string {
	impacts, suspects := r.Impacts, strings.Join(r.Suspects, " or ")
	at := fmt.Sprintf("%.5g Hz", impacts.Measured)
	if impacts.Order != 0 {
		at += fmt.Sprintf(" (order %.3f)", impacts.Order)
	}
	at += fmt.Sprintf(" and %.1f dB over the floor", impacts.Height)

	switch {
	case r.Verdict == envelope.Fault:
		return fmt.Sprintf("Found a fault: %s, at %s.%s", r.Found, at, alsoPresent(r))
	case r.Verdict == envelope.WrongSpeed:
		words := fmt.Sprintf("The shaft seems to turn at %.0f rpm, which is %s and outside the search, so no part is named; check --rpm, or give --tacho.",
			r.Speed.RPM, fromStated(r.Speed))
		if impacts.Present {
			words += fmt.Sprintf(" There are impacts at %s.", at)
		}
		return words
	case r.Verdict == envelope.ShaftImpacts:
		return fmt.Sprintf("There are impacts %s a turn of the shaft, at %s: look for looseness, a rub, or a damaged vane or tooth.%s",
			times(int(math.Round(impacts.Order))), at, alsoPresent(r))
	case r.Verdict == envelope.MainsImpacts:
		return fmt.Sprintf("There are impacts at twice the mains, at %s: look for an electrical fault or interference.%s", at, alsoPresent(r))
	case r.Verdict == envelope.Unclear && suspects != "":
		return fmt.Sprintf("There are impacts at %s. They could come from %s.%s", at, suspects, alsoPresent(r))
	case r.Verdict == envelope.Unclear && len(r.Lines) > 0:
		return fmt.Sprintf("There are impacts at %s, which no line explains; check the speed and the geometry.%s", at, alsoPresent(r))
	case len(r.Lines) > 0:
		return "Found no fault."
	case r.Periodicities[0].Present:
		return fmt.Sprintf("The strongest periodicity is at %.5g Hz; give --line or --bearing to name it.", r.Periodicities[0].Measured)
	}
	return "No periodicity stands out from the noise."
}

// alsoPresent names the lines that are present beside those which the verdict names.
func alsoPresent(r envelope.Reading) string {
	var others []string
	for _, m := range r.Lines {
		if m.Present && !slices.Contains(r.Suspects, m.Name) {
			others = append(others, m.Name)
		}
	}
	var words string
	if len(r.Suspects) > 0 && (r.Verdict == envelope.ShaftImpacts || r.Verdict == envelope.MainsImpacts) {
		words = fmt.Sprintf(" A fault of %s would be as near.", strings.Join(r.Suspects, " or "))
	}
	if len(others) > 0 {
		words += fmt.Sprintf(" Also present: %s.", strings.Join(others, " and "))
	}
	return words
}

// fromStated compares a speed with the stated one.
func fromStated(s envelope.Speed) string {
	side := "above"
	if s.Ratio < 1 {
		side = "below"
	}
	return fmt.Sprintf("%.1f %% %s the stated speed", 100*math.Abs(s.Ratio-1), side)
}

// describeSpeed says what the speed is, and how that is known.
func describeSpeed(s envelope.Speed) string {
	rpm := fmt.Sprintf("%.0f rpm", s.RPM)
	if s.Fastest-s.Slowest > 0.005*s.RPM {
		rpm += fmt.Sprintf(" on average (%.0f to %.0f)", s.Slowest, s.Fastest)
	}
	switch {
	case s.Source == envelope.FromTachometer:
		return fmt.Sprintf("The tachometer gives %s. ", rpm)
	case s.Source == envelope.FromShaft:
		return fmt.Sprintf("The shaft turns at %s, %s. ", rpm, fromStated(s))
	case s.Source == envelope.FromLine && s.RPM != 0:
		return fmt.Sprintf("The shaft does not show, and the line fits %s, %s. ", rpm, fromStated(s))
	case s.Source == envelope.FromLine:
		return fmt.Sprintf("The line fits %s. ", fromStated(s))
	case s.RPM != 0:
		return "The shaft does not show near the stated speed. "
	}
	return ""
}

// describeEnvelope returns the diagnosis, and under it the evidence.
func describeEnvelope(r envelope.Reading, input string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%sThe RMS is %.4g, the crest factor %.1f and the kurtosis %.1f.\n",
		diagnosis(r), describeSpeed(r.Speed), r.Level.RMS, r.Level.Crest, r.Level.Kurtosis)
	fmt.Fprintf(&b, "Analysed %s, by %s from %s to %s. A fault needs %.1f dB.",
		input, r.View.Method, withUnit(r.View.Band.Low, "Hz"), withUnit(r.View.Band.High, "Hz"), r.Threshold)
	describe := func(name string, m envelope.Measurement) {
		h := m.Harmonics
		fmt.Fprintf(&b, "\n  %s: %.1f dB at %.5g Hz (harmonics %.1f, %.1f and %.1f dB), amplitude %.3g", name, m.Height, m.Measured, h[0], h[1], h[2], m.Amplitude)
		if m.HarmonicOf != 0 {
			fmt.Fprintf(&b, ", but it belongs to %.5g Hz", m.HarmonicOf)
		}
	}
	for _, m := range r.Lines {
		describe(m.Name, m)
	}
	for _, m := range r.Periodicities {
		switch {
		case m.Present && m.Cause != envelope.ByLine && m.Cause != envelope.Unexplained:
			describe(string(m.Cause), m)
		case len(r.Lines) == 0 || m.Cause == envelope.Unexplained && r.Found == "":
			describe("periodicity", m)
		}
	}
	return b.String()
}
