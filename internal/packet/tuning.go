package packet

// Every constant of the reader. Lengths are in symbols unless stated.

// tiny keeps a divisor above 0.
const tiny = 1e-30

// The window.
const (
	// BlockLen is the number of symbols for which the sampling rate is constant.
	BlockLen = 64
	// WindowBlocks is the number of blocks in a window.
	WindowBlocks = 8
	// WindowLen is the number of symbols in a window.
	WindowLen = BlockLen * WindowBlocks

	maxWindowLen = WindowLen + WindowLen/32 // by the nominal clock, from which the sampling rate may stray
	maxBursts    = 4                        // in a window, which is one for every 128 symbols
)

// The receive filter, which is near a matched one for most pulses.
const (
	filterCutoff = 0.6 // cycles a symbol, at which it is 6 dB down
	filterTaps   = 8   // half symbols
	filterBeta   = 4   // of its Kaiser window
	filterPhases = 64  // in a half symbol
	oversampling = 8   // filtered samples a symbol, between which a straight line is good to -35 dB
)

// The scout. Evidence is the logarithm of a ratio of dispersions, for each chunk.
const (
	chunkLen   = 32
	maxChunks  = maxWindowLen / chunkLen
	clockSteps = 2 * oversampling // phases of the clock that are tried

	realDispersion = 0.9  // that counts neither way: noise has 2, four levels 0.64, and two levels at 7 dB 0.6
	iqDispersion   = 0.55 // likewise: noise has 1, 16-QAM 0.32, and PSK at 6 dB 0.36
	maxEvidence    = 6    // ratio beyond which a cleaner chunk counts little more, so that its power decides
	noEvidence     = -0.6 // of a chunk that is constant, which is the usual figure for noise
	burstEvidence  = 1.5  // that a burst needs: three chunks of two levels at 7 dB, or one clean chunk
	cleanEvidence  = 0.7  // a chunk, at which a burst's own chunks never look like noise
	minChunks      = 2    // in a burst

	minFourDispersion = 0.3  // of a chunk's best phase, from which it may hold four levels,
	maxFourDispersion = 1.1  // and up to which
	neutralAgreement  = 0.28 // with four levels that counts neither way: noise has 0.13, and clean levels 0.7
	fourLevelWeight   = 2.5  // evidence for each unit of that agreement

	driftShift  = 2
	driftsAStep = 1 << driftShift // clock rates that are tried for each clock step a chunk, so they are 490 ppm apart
	driftSteps  = 34              // of those on each side of the nominal rate; further off, a chunk's eye is smeared shut
	driftCost   = 0.03            // evidence for each step away from the last good rate
)

// The fit.
const (
	marginLen = 48 // read beyond a burst's chunks: for its true ends, and to splice by
	guardLen  = 8  // given out beyond those ends
	rounds    = 3  // of deciding and least squares

	tapReach   = 4    // half symbols on each side of the centre tap
	leastError = 1e-4 // mean squared error below which more taps would only fit the rounding
	edgeFactor = 2.5  // times a burst's mean squared error, below which a symbol at its edge counts as part of it

	lineThreshold = 10  // power of a carrier's line over that of noise; chance is e⁻¹⁰ for each frequency
	carrierReach  = 0.4 // cycles a symbol of that line; at 0.5, π/4-QPSK would be taken for QPSK
	maxAlias      = 0.8 // cycles a symbol, up to which the line is followed from one burst to the next
	steadyShare   = 0.9 // of the power in its two halves, with which a line is taken to be still
	chirpGain     = 1.2 // times the line's power that a moving frequency must give, to be believed
	lineEvidence  = 12  // signal-to-noise ratio at which the line's phase is taken, which then seldom slips
	minPhaseReach = 8   // on each side of a symbol, for that phase
	phaseStep     = 4   // symbols that share it
)

// trackerReaches are the numbers of symbols on each side over which a gain and an
// offset are averaged: long for noise, and short for phase noise and a wandering baseline.
var trackerReaches = [...]int{WindowLen, 96, 24, 8}

// shorterShare is the share of a longer reach's error that a shorter one must get below.
// By chance it often does a little better, and then adds noise of its own.
const shorterShare = 0.97

// The grade. An opening is half the distance between two points, in standard deviations of the error.
const (
	openEye      = 2.5  // opening above which the symbols are not just spread evenly, which gives 1.7
	chanceEye    = 10   // over the root of the length: what fitting can add to an opening
	clearEye     = 6    // opening beyond which there are no errors to save
	simplerScore = 0.03 // nats a symbol, by which a larger alphabet must win

	maxPeriod      = 40   // of a pattern that is not data
	patternMatch   = 0.9  // correlation at that lag
	maxDependence  = 0.25 // correlation of neighbours in more than two levels; an echo that doubles the levels gives 0.4
	minChangeShare = 0.1  // of the symbols that differ from the one before; flags in NRZI give 0.25
)
