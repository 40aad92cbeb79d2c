package link

// Every constant of the two loops. Phases are in turns (for the clock, symbols),
// time is in blocks unless stated, and evidence is a log-likelihood ratio.

// The resampler. It is flat to 0.7 cycles a symbol and 50 dB down from 1.3,
// which is all that could alias onto that.
const (
	filterSpan = 6    // symbols, at least
	kaiserBeta = 5    // of its window
	timeSteps  = 512  // in a symbol, for a timing error near -55 dB
	inputChunk = 4096 // inputs buffered beyond one window
	largest    = 1e37 // magnitude of an input, so that a filtered one fits a float32
)

// The symbol-rate line.
const (
	clockBlock = 64             // symbols
	halves     = 2 * clockBlock // samples in them
	lineLags   = 16             // of the correlation, for bands 0.2 cycles a symbol wide
	lineBands  = 3              // at the band's edge and to each side of it,
	bandStep   = 0.14           // this many cycles a symbol apart
	lineTaper  = 16             // samples over which one block fades into the next, so that their edges cancel
	lineNoise  = 0.09           // power of the line in a block of white noise, at most half of it in any one shape
)

// The clock loop.
const (
	clockRange         = 6e-3 * clockBlock // the most it follows: spread-spectrum clocks reach 5,000 ppm
	clockThreshold     = 14                // a peak's power over the lines' own energy that starts it,
	whiteThreshold     = 9                 // or over that of white noise; chance is near 10⁻⁶ a block for both
	strengthMemory     = 256               // blocks averaged into the line's strength,
	shapeMemory        = 4096              // and into its shape, which defines phase 0 and so must hardly move
	sameShape          = 0.8               // correlation below which the line is another channel's
	mostSlew           = 0.5               // by which the sampling phase is steered in a block
	longestClockWindow = 256               // searched, which finds a line a tenth as strong as the noise
)

// clockWindows are the spans that are searched: short for bursts, and long for
// a weak line.
var clockWindows = [...]int{2, 4, 6, 8, 16, 32, 64, 128, longestClockWindow}

// The carrier loop.
const (
	carrierBlock         = 32   // symbols
	carrierRun           = 8    // symbols summed before the search, in which the 8th harmonic turns by a third
	carrierThreshold     = 16   // significance that starts it
	leastFlatness        = 0.1  // |mean y²|² of a constellation on a line; I/Q imbalance gives less
	strongestRing        = 2.4  // |y|² above which the search weighs a symbol no more
	rings                = 40   // of equal area, in which the harmonic is learned,
	ringsPerPower        = 13   // so many to a unit of |y|²: enough to part those of 64-QAM
	strayToll            = 0.25 // share of a block's expected evidence that it must beat, so that empty rings count against
	ringPrior            = 3    // symbols' worth of no phase at all, in each
	ringKept             = 0.9  // share of their sums kept when they are weighed anew,
	weighEvery           = 8    // which is this often at first, and 8 times less later
	learnEvery           = 4    // blocks for each that the rings learn from, later
	strayEnergy          = 1e12 // of a block, above which it is dropped so that no square overflows
	longestRecheck       = 4096 // between searches for a lower symmetry, while locked
	longestCarrierWindow = 128  // searched, and the age after which a lock is settled
)

// carrierWindows are the spans that are searched. 64-QAM needs the second,
// and a cross the third.
var carrierWindows = [...]int{4, 16, longestCarrierWindow}

// Either loop.
const (
	shortWindow   = 8       // up to which a window is searched after every block; longer ones overlap by half
	blockEvidence = 6       // the most that one block can count, for or against
	fullEvidence  = 18      // at which a lock is sure; a search grants half, and it is lost at 0
	evidenceToll  = 0.02    // paid by each block, so that a line which fades away is lost too
	noiseMemory   = 32      // blocks averaged into the variance of a measurement
	leastNoise    = 1e-8    // of that variance
	outlierSigmas = 4       // at which a measurement's error is clipped
	leanRate      = 0.25    // of the running mean of those errors, which shows that the loop lags
	wanderRate    = 0.15    // log change of the frequency's wander for one unit of lag
	wanderDecay   = 0.01    // and with no sign either way
	firstWander   = 1e-6    // of that wander, in units of the noise: a memory near 30 blocks,
	leastWander   = 1e-9    // 200 blocks
	mostWander    = 0.1     // and 2
	rateMemory    = 1 << 16 // blocks averaged into the reported frequency
	doubtfulJump  = 0.25    // share of the ambiguity by which a new lock may differ and count as the old one
)

// Offline.
const (
	segmentBlocks = 4096 // smoothed at once,
	marginBlocks  = 512  // with this many more on each side for the loops to settle in
	excerptBlocks = 2048 // the most that the taps are fitted on,
	excerptRun    = 64   // in runs of this many from all over the recording
	offsetSigmas  = 3    // by which a burst's offset must differ from the usual one to be taken off,
	leastBurst    = 6    // and the fewest blocks that can show it
	patternLags   = 16   // symbols: the longest period of a preamble; a channel has faded by half of it
	patternMatch  = 0.65 // correlation at such a lag that marks one
)
