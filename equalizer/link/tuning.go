package link

import "github.com/deconv/deconv/internal/packet"

// Every constant of the two loops. Phases are in turns (for the clock, symbols),
// time is in blocks unless stated, and evidence is a log-likelihood ratio.

// tiny keeps a divisor above 0.
const tiny = 1e-30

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

// The line of OQPSK.
const (
	edgeTaps = 12 // half symbols of the filter for each edge, which is 0.3 cycles a symbol wide
	edgeRun  = 8  // symbols over which its square is summed; a carrier of 0.02 cycles costs 1.5 dB
)

// The clock loop.
const (
	clockRange         = 6e-3 * clockBlock // the most it follows: spread-spectrum clocks reach 5,000 ppm
	clockThreshold     = 14                // a peak's power over the lines' own energy that starts it,
	whiteThreshold     = 9                 // or over that of white noise; chance is near 10⁻⁶ a block for both
	strengthMemory     = 256               // blocks averaged into the line's strength,
	shapeMemory        = 4096              // and into its shape, which defines phase 0 and so must hardly move
	sameShape          = 0.8               // correlation below which the line is another channel's
	rateTolerance      = 50e-6             // beyond MaxRateError, for the error of the measurement itself
	mostClockError     = 4                 // of one measurement, which only a line that has faded to nothing reaches
	shortWindow        = 8                 // up to which a window is searched after every block; longer ones overlap by half
	mostSlew           = 0.5               // by which the sampling phase is steered in a block
	longestClockWindow = 256               // searched, which finds a line a tenth as strong as the noise
)

// clockWindows are the spans that are searched: short for bursts, and long for
// a weak line.
var clockWindows = [...]int{2, 4, 6, 8, 16, 32, 64, 128, longestClockWindow}

// The carrier loop.
const (
	carrierStep    = 4 // symbols in a measurement: few enough to follow a linewidth of 10⁻⁴ with 16-QAM
	carrierSteps   = 8 // in a block
	carrierBlock   = carrierStep * carrierSteps
	unclockedBlock = 256  // symbols between looks at the loop's state, when there is no clock to set the pace
	strayPower     = 1e12 // |y|² above which a symbol is left out, so that no square overflows
	steadyGain     = 0.35 // the widest loop that is steered once a block
	unsteadySigmas = 5    // of a block's error, at which the loop steers every step again
	leastScored    = 16   // blocks that tell that sigma
	leastSeen      = 8    // measurements that the loops then count as having seen
	levelMemory    = 16   // blocks averaged into OQPSK's level
)

// The search for a carrier.
const (
	carrierThreshold     = 16   // a peak's power over that of noise; chance is e⁻¹⁶ for each frequency
	carrierReach         = 0.4  // cycles a symbol of a harmonic; at 0.5 it would take π/4-QPSK for QPSK
	offsetReach          = 0.06 // likewise for OQPSK, whose clock is lost beyond it, and whose squares are mostly noise out there
	strongestRing        = 2.4  // |y|² above which a symbol weighs no more: the corners of 64-QAM
	innerRing            = 0.3  // |y|² between the first and second rings of APSK, 16-QAM and 32-QAM
	longestCarrierWindow = 128  // searched, and the age after which a lock is settled
	recheckWindow        = 16   // the shortest that has every hypothesis
	longestRecheck       = 4096 // between searches while locked
)

// carrierWindows are the spans that are searched. The first is short enough for
// a Doppler ramp of 10⁻⁴ cycles a symbol each symbol, 64-QAM needs the third,
// and a noisy signal the last.
var carrierWindows = [...]int{2, 4, 16, longestCarrierWindow}

// The ring detector.
const (
	rings         = 40   // of equal area,
	ringsPerPower = 13   // so many to a unit of |y|²: enough to part those of 64-QAM
	ringPrior     = 3    // symbols' worth of no phase at all, in each
	emptyRingCost = 0.25 // share of the usual evidence that symbols must beat, so that empty rings count against
	ringKept      = 0.9  // share of their sums kept when they are weighed anew,
	weighEvery    = 8    // after this many blocks have been learned from
	learnEvery    = 8    // blocks for each that is, once the lock is settled
)

// The decision-directed detector.
const (
	identifySymbols = 512  // in which an alphabet is looked for, at ages that double
	identifyEvery   = 256  // and then this often
	poorRings       = 0.2  // evidence a symbol, of 1 for clean QPSK, below which it is looked for at any bandwidth
	mostScatter     = 0.13 // mean |error|² over the points' distance squared; random symbols give 1/6
	spikeScatter    = 8    // times that, at which a step is left out
	decisionMemory  = 64   // steps averaged into the scatter
)

// loopGains are those of a bank's loops, from the narrowest. Most have beta =
// alpha² / (2 - alpha), which damps them by about 0.7. The two with far less are
// for phase noise, which says nothing of the frequency.
var loopGains = [...]gains{{0.01, 5e-5}, {0.03, 4.6e-4}, {0.08, 3.3e-3}, {0.3, 4e-3}, {0.2, 0.022}, {0.75, 0.02}, {0.4, 0.1}, {0.75, 0.45}}

// Either loop.
const (
	costMemory     = 128     // measurements by which a bank's loops are compared
	switchEvidence = 5       // by which a wider loop must beat a narrower one
	blockEvidence  = 6       // the most that one block can count, for or against
	fullEvidence   = 18      // at which a lock is sure; a search grants half, and it is lost at 0
	evidenceDrift  = 0.02    // taken off each block's, so that a line which fades away is lost too
	rateMemory     = 1 << 18 // measurements averaged into the reported frequency
	slipShare      = 0.25    // of the ambiguity, by which a phase may be off the holdover and count as the same
)

// The splicer. Lengths are in symbols.
const (
	hopLen       = packet.WindowLen / 2              // given out at once,
	hopEnd       = (packet.WindowLen+hopLen)/2 - 0.5 // from the middle of the window
	longestDelay = 96                                // of the adaptive path, which must have reached the end of a hop
	longestRest  = 1023                              // hops for which a steady link goes unchecked
	catchUp      = 17.0 / 16                         // times the nominal rate, at which a stream's symbols come out

	minCompared     = 64   // symbols on which the two paths are graded
	fittedMargin    = 0.01 // nats a symbol by which the reader must win, as it was fitted to those very symbols,
	adaptiveMargin  = 0.05 // or where it saves no errors or has been resting, as the reader costs more
	faultlessEye    = 4    // opening at which the reader is believed even of a pattern: 3 errors in 10⁵
	spliceLen       = 40   // symbols that are matched at a splice,
	spliceReach     = 12   // up to this far from where they are expected
	minMatch        = 0.6  // correlation that they need: nearly 4 sigma above chance
	lagCost         = 0.01 // correlation that each symbol of lag must earn
	agreementMemory = 16   // symbols over which the squared distance between the paths is averaged,
	maxDisagreement = 0.2  // and its limit, which one wrong sign exceeds
)

// Offline.
const (
	segmentBlocks = 4096 // smoothed at once,
	marginBlocks  = 512  // with this many more on each side for the loops to settle in
	mergeEvidence = 4    // by which one direction must fit a block better to weigh e times the other
	excerptBlocks = 2048 // the most that the taps are fitted on,
	excerptRun    = 64   // in runs of this many from all over the recording
	offsetSigmas  = 3    // by which a burst's offset must differ from the usual one to be taken off,
	leastBurst    = 6    // and the fewest blocks that can show it
	patternLags   = 16   // symbols: the longest period of a preamble; a channel has faded by half of it
	patternMatch  = 0.65 // correlation at such a lag that marks one
)
