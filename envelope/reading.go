package envelope

// A Verdict is what a [Reading] concludes.
type Verdict string

// The verdicts.
const (
	// Clear says that no line is present, and that nothing else strikes hard.
	Clear Verdict = "clear"

	// Fault says that one part explains the impacts better than any other.
	Fault Verdict = "fault"

	// Unclear says that there are impacts, and that several parts could cause them, or none of the lines.
	Unclear Verdict = "unclear"

	// ShaftImpacts says that there are strong impacts at a multiple of the shaft's
	// speed, as from looseness, a rub, vanes or a damaged tooth.
	ShaftImpacts Verdict = "shaft"

	// MainsImpacts says that there are impacts at twice the frequency of the mains,
	// as from an electrical fault or interference.
	MainsImpacts Verdict = "mains"

	// WrongSpeed says that the shaft seems to turn at a speed outside the search, so no part is named.
	WrongSpeed Verdict = "wrong_speed"
)

// A Reading is an [Analyzer]'s result. Its slices are the analyzer's own, and
// are valid until the next reading. If the speed moved, its frequencies are those
// at the mean speed.
type Reading struct {
	Verdict Verdict

	// Found is the name of the damaged part's line. It is empty unless the verdict is [Fault].
	Found string

	// Impacts is the periodicity that the verdict is about. It is zero if there is none.
	Impacts Measurement

	// Suspects are the names of the lines whose parts could cause those impacts.
	Suspects []string

	Speed Speed
	Level Level

	// Lines has an entry for each of the analyzer's lines, in their order.
	Lines []Measurement

	// Periodicities are the strongest families of harmonics, strongest first,
	// whether or not they are among the lines. Their Line is zero.
	Periodicities []Measurement

	// Threshold is the height that a line needs to be present, in dB.
	Threshold float64

	// View is where the impacts show best. If there are none, it is that of the
	// highest line or, with no lines, of the strongest periodicity.
	View View

	// Power is the envelope spectrum in that view, as a ratio to its local floor.
	// Power[i] is at i times Step Hz.
	Power []float64
	Step  float64
}

// A SpeedSource says how a [Speed] is known.
type SpeedSource string

// The sources of a speed, from the least sure to the most.
const (
	AsStated       SpeedSource = "stated"     // Nothing shows the speed.
	FromLine       SpeedSource = "line"       // It is the speed that puts a line on the impacts, so it includes the slip.
	FromShaft      SpeedSource = "shaft"      // The shaft's harmonics or sidebands show it.
	FromTachometer SpeedSource = "tachometer" // The tachometer measured it.
)

// A Speed is that of the shaft, as it was found.
type Speed struct {
	Source SpeedSource

	// Ratio is the mean speed over the stated one.
	Ratio float64

	// RPM is the mean speed in revolutions a minute, and Slowest and Fastest are
	// its extremes. All are 0 if no speed was stated.
	RPM, Slowest, Fastest float64
}

// A Cause is what explains a periodicity.
type Cause string

// The causes.
const (
	Unexplained Cause = "unknown"
	ByLine      Cause = "line"     // one or more of the lines
	ByShaft     Cause = "shaft"    // a multiple of the shaft's speed
	ByMains     Cause = "mains"    // 100 or 120 Hz
	ByClipping  Cause = "clipping" // a multiple of a tone whose crests the sensor cuts off
)

// A Measurement is a line or a periodicity as an envelope spectrum shows it.
type Measurement struct {
	Line

	// Measured is the frequency whose harmonics stand highest, in Hz.
	Measured float64

	// Order is Measured in multiples of the shaft's speed, or 0 if no speed was stated.
	Order float64

	// Harmonics are their heights over the local floor, in dB, from the
	// fundamental up. Height is their mean.
	Harmonics [Harmonics]float64
	Height    float64

	// Amplitude is that of the fundamental in the envelope of the vibration as it
	// came in, in the input's units. Unlike Height, it keeps growing with the damage.
	Amplitude float64

	// Present says that the height passes the threshold, as does the fundamental or
	// both other harmonics. A line must also be a periodicity of its own.
	Present bool

	// HarmonicOf, if not 0, says that a line is high only through the harmonics or
	// sidebands of another periodicity, and is the frequency of that one.
	HarmonicOf float64

	// Cause is what explains a periodicity that is present. It is empty for the others, and for a line.
	Cause Cause

	// View is where it stands highest.
	View View
}
