package burst

import "github.com/deconv/deconv/internal/demod"

// Limits.
const (
	// DefaultMaxLen is the length of the longest burst that is read, in samples, unless
	// [Config.MaxLen] says otherwise. It is about a second of an RTL-SDR.
	DefaultMaxLen = 1 << 20
	// MinMaxLen and MaxMaxLen are the range of [Config.MaxLen].
	MinMaxLen = 1 << 17
	MaxMaxLen = 1 << 26
	// MaxSymbols is the most symbols that are read in a burst. One whose band is more than four
	// times as wide as its symbol rate may have fewer, in proportion.
	MaxSymbols = demod.MaxSymbols

	// historyMargin is the samples that are held beyond the longest burst, to show the silence before it.
	historyMargin = 16 * rowLen

	// largest is the largest sample, over the first that is not silent, and leastDensity the
	// lowest floor. The ratio of any power to the floor then fits a float32.
	largest      = 1e8
	leastDensity = 1e-16
)

// The spectrogram.
const (
	bins       = 256
	rowFrames  = 4 // transforms that are averaged into one row
	rowLen     = rowFrames * bins
	warmUpRows = 64 // held at the start, to measure the floor before anything is detected

	// A cell is on if the mean of wideBins round it, over the floor, is above wideThreshold,
	// or if its own mean over about narrowRows is above narrowThreshold. Noise alone passes
	// each about once in a million cells.
	wideBins        = 5
	wideThreshold   = 3.2
	narrowRows      = 8
	narrowThreshold = 1.8

	floorRows   = 128 // time constant of the floor
	floorGroups = 16  // parts of the band, whose quietest show how the whole floor has moved
	steadyFloor = 1.5 // factor within which it has not
	// dynamicRange is the ratio of the strongest cell of a row to the lowest floor that is
	// believed, since float32 arithmetic and a converter's spurs are not noise.
	dynamicRange = 1e7
	// humpRatio is how far above the rest of the floor a part must be at the start, to be
	// examined as a signal that was already on.
	humpRatio = 8
)

// The second core.
const (
	// crowdedRows take about as long to watch as a burst takes to read. Where two bursts are
	// read within that many, a second core saves more than it costs.
	crowdedRows = 256
	heldRows    = 512 // that the scanner and its scout go through together
	scoutLead   = 3   // bursts that are left for the scanner to read while the scout reads one
)

// Steady carriers.
const (
	maxCarriers    = 8
	carrierBins    = 8   // round a carrier, in which it must be alone
	minCarrierRows = 16  // in which a carrier can be told from a burst's tone
	carrierRows    = 512 // between searches for new carriers

	// The gain, for each row, with which a carrier is followed: under a burst, and while it is alone.
	minCarrierGain, maxCarrierGain = 1.0 / 64, 1.0 / 4
)

// Finding a burst's band and its extent. A width is that of the band, so that its
// inverse is about half a symbol.
const (
	quietRows  = 3    // after which activity in a bin is examined
	fadeRatio  = 300  // by which activity falls below its peak when it has ended, though not to the floor
	skirtRatio = 1000 // by which a burst's density or its power falls at the edge of its band or its extent
	weakRatio  = 50   // by which a pulse is below the strongest when it is left to a deeper search
	// valleyRatio is the depth of the valley that parts two signals of like strength. An
	// echo of 0.7 makes notches of 1 in 32.
	valleyRatio = 40

	zoom     = 16 // by which the spectrum of a narrow band is taken more finely
	zoomBins = 5  // that hold nearly all the power of such a band

	// partnerScore is how clearly, in standard deviations, one band must switch off as
	// another switches on for the two to be tones of one FSK signal.
	partnerScore = 3.5
	// partnerCorrelation is the least by which their changes must be opposed. Two of four tones reach 1/3.
	partnerCorrelation = 0.18

	switchPenalty = 10.0 // nats that it costs to start or end a pulse
	minEvidence   = 30.0 // nats by which a stretch must beat noise to be examined

	pauseWidths = 40      // longest silence inside a burst, times its width
	pausePulses = 24      // the same for OOK, in short pulses
	plainPulse  = 20      // length, times the spread, below which a pulse cannot be a packet by itself
	maxPause    = 100_000 // samples: a little over pausePulses of the slowest symbols
)
