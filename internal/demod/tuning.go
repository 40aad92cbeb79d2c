package demod

// Limits.
const (
	// MaxSamples is the length of the longest burst that a [Reader] takes.
	MaxSamples = 1 << 15
	// MaxSymbols is the most symbols that a burst may have.
	MaxSymbols = 5000
	// MinSymbols is the fewest symbols that can lock.
	MinSymbols = 32
	// TracePerSymbol is the number of values that [Reading.Trace] has for each symbol.
	TracePerSymbol = 8
	maxTrace       = 200 * TracePerSymbol
)

// The lock. A margin is half the least distance between two points, in standard
// deviations of the error.
const (
	// uniformMargin is that of an error that is uniform up to the decision boundary.
	uniformMargin = 1.732
	// chanceMargin is about what a fit reaches on samples that are not symbols. A sinusoid gives 2.07.
	chanceMargin = 2.0
	// hopelessMargin is so low that a start with no more is not refined.
	hopelessMargin = 1.65
	// lockMargin is the least that locks. About 1 symbol in 200 is then wrong.
	lockMargin = 2.8
	// clearMargin is so large that no other reading is tried. About 1 symbol in a million is wrong.
	clearMargin = 5.0
	// ampleKeyedMargin, like clearMargin for PSK and QAM, locks however little noise there is. Below
	// it, the symbols' SNR must be within maxShortfall, in dB, of what the noise would allow.
	ampleKeyedMargin = 4.3
	maxShortfall     = 6.5
	// nearlyPossible is a shortfall, in dB, so small that no other reading could do much better.
	nearlyPossible = 1.5
	// lockEvidence is the log-likelihood ratio, in nats, by which a reading must beat chance.
	lockEvidence = 24.0

	// A pattern that repeats within maxPeriod symbols is a tone, a beat, a sweep or a train of
	// pulses. Remote controls repeat whole words of two levels, so their limit is lower.
	// Data departs from each such pattern at minSurprises places, and at a
	// share of its symbols that is more than errors account for.
	maxPeriod      = 100
	maxKeyedPeriod = 32
	minSurprises   = 6
	surpriseShare  = 0.02

	// strayError is the squared error, as a share of the squared distance to the decision
	// boundary, above which a symbol at an end counts against being part of the burst.
	// It lies between the 1/3 of chance and the 1/8 of the least lock.
	strayError = 0.25
	// minKept is the least share of a burst that is left when its ends are trimmed.
	minKept = 0.6
)

// The spectrum.
const (
	cells         = 96   // in which a burst's band is described
	cellsSmooth   = 5    // cells over which the density is averaged
	noiseGuard    = 2.0  // density, over the noise, below which a cell is taken to be empty
	tailShare     = 0.02 // of the power, which lies beyond each edge of the occupied band
	lineShare     = 0.2  // of the power in one line, above which OOK is tried first; random OOK has half
	toneShare     = 0.65 // in one line, above which a steady signal is a plain carrier; clipping leaves it 0.8
	sweepShare    = 0.6  // of the power, in the line that a sweep gives when it is multiplied by itself at a delay
	periodicShare = 0.85 // of the power, that repeats after a period
	fskRipple     = 0.24 // deviation of the envelope below which FSK is tried first; shaped PSK has 0.25 or more
	onOffRipple   = 0.85 // likewise, above which it can only be OOK; Gaussian noise has 0.76 if real, and else 0.52
	steadyRipple  = 0.17 // likewise, below which any lock as FSK is taken
)

// PSK and QAM.
const (
	rateTries     = 3   // lines of the squared envelope that are tried as the symbol rate
	maxDependence = 0.2 // squared correlation between symbols, beyond which they are not data
	minForward    = 0.6 // power from the forward taps, below which feedback is making the symbols up
	carrierTries  = 4   // lines of a power of the symbols that are tried as the carrier
	simplerShare  = 0.6 // of a larger alphabet's margin, with which a smaller one is preferred
	matchedRoll   = 0.5 // roll-off of the receive filter, in the middle of those in use
	overhang      = 8   // symbols beyond each end of the extent that may yet belong to the burst
	blindReach    = 4   // taps on each side of the middle one, half a symbol apart, for a blind start
	maxReach      = 10  // likewise, for the longest equalizer
	maxFeedback   = 4   // earlier decisions that an equalizer may use
	blindSteps    = 12  // Newton steps of the constant-modulus algorithm
	blindGain     = 0.7 // share of each step that is taken
	decideRounds  = 4   // of deciding and fitting, for each shape of equalizer
	wanderSymbols = 16  // time constant with which a wandering carrier is followed
)

// FSK and OOK.
const (
	clockSymbols    = 20   // time constant with which a wandering clock is followed
	clockLine       = 14   // Rayleigh's statistic that transitions with no clock reach at one rate in a million
	unclockedMargin = 7.0  // that locks without such a line, as when the clock wanders
	maxMSKShift     = 0.72 // symbol rates between two tones, up to which they may be BPSK; MSK has 0.5
	maxRipple       = 0.4  // deviation of the envelope beyond which it is not FSK; that of OOK is about 1
	keyedReach      = 3    // taps on each side of the middle one, half a symbol apart
	maxMeanRun      = 8    // symbols between transitions, on average, beyond which they show no clock
	maxSilence      = 40   // symbols of OOK that are off in a row, beyond which there are two bursts
	maxPulse        = 56   // likewise, that are on; a little less than the shortest packet
	fasterGain      = 1.1  // factor by which a higher rate must beat a lower one, as its multiples fit too
	ookShare        = 0.62 // of the power within a symbol rate of the carrier; OOK has 0.9, and one tone of FSK 0.5
	minOnOffRipple  = 0.3  // deviation of the envelope below which it is not OOK: that of being off for 1 symbol in 12
	echoTaps        = 16   // of the filter that takes echoes off FSK
)
