package fsk

// Every constant. Lengths are in symbols, and frequencies in cycles a symbol.

// tiny keeps a divisor above 0.
const tiny = 1e-30

// The window.
const (
	hopLen     = 192 // given out at once,
	contextLen = 48  // with this many more seen on each side
	windowLen  = hopLen + 2*contextLen
	maxSymbols = windowLen + windowLen/8 // that a fast clock can find in it
	chunkLen   = 16
	chunks     = windowLen / chunkLen

	// LookAhead is the number of symbols for which a [Demodulator] holds its output back.
	LookAhead = hopLen + contextLen
)

// The choice. A dispersion is the variance of |x|² over its mean squared.
const (
	stretchChunks   = 4    // that are judged together: less than the shortest packet
	cleanDispersion = 0.02 // below which the discriminator makes no errors: 20 dB in the channel
	noiseDispersion = 0.7  // above which there is nothing to detect: noise gives 1, and a signal as strong as the noise 0.75
	minOpening      = 2.3  // mean over deviation of the soft decisions' sizes: noise gives 1.3, and 1 % of errors 2.3
	minVariedShare  = 0.2  // of the symbols that change, and of those that repeat; flags in NRZI give 0.25
	maxMisfit       = 0.04 // share of the power that two tones may leave unexplained, beyond what is noise,
	misfitSpread    = 0.25 // and this much of the dispersion more: three deviations of that noise's estimate
	minSpikeShare   = 0.05 // of the envelope's variance, that a DC spike must explain; chance explains a tenth of that
)

// The clock.
const (
	clockSteps = 8    // phases that are tried
	clockReach = 3    // chunks on each side over which their scores are averaged
	maxSlew    = 0.05 // by which one symbol may be longer or shorter, on the way to another burst's clock
)

// The detector.
const (
	coldRounds   = 3   // of detecting and learning, from a first guess at the tones
	priorPairs   = 4   // of symbols, that the tones' own phase step counts as
	minDeviation = 0.1 // of each tone from the centre; MSK has 0.25
	maxTwist     = 4   // ratio of the tones' amplitudes, up to which it is evened out
)

// The pulse in which the decisions are given out.
const (
	pulseRollOff = 0.5
	pulseReach   = 3  // on each side, beyond which it is 35 dB down
	pulseSteps   = 64 // tabulated in a symbol
)
