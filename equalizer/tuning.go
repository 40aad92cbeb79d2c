package equalizer

// Every constant of the package. Amplitudes are in units of the output's RMS,
// errors are powers relative to the output's, time is in blocks, and entropy,
// negentropy and evidence (a log-likelihood ratio) are in nats.

// Blocks.
const (
	leastBlock    = 256     // outputs; fewer would spend more on tables than on samples
	blockPerTap   = 8       // outputs a tap, so that one block's step is not all noise
	maxMagnitude  = 1e15    // of a normalized input: a block of its squares still fits a float32
	bufferSamples = 1 << 16 // kept for searches, in
	leastBuffer   = 8       // at least this many blocks,
	mostBuffer    = 32      // and at most this many for each dimension, which a nearly Gaussian source needs
)

// Rest: blocks that are only filtered, between two that are learned from.
const (
	longestRest        = 15   // beyond which learning is a small part of the cost
	noiseRest          = 3    // on noise that has been searched in vain; a source is seen this much later,
	holdingRest        = 1    // or this much, if it is a lost one coming back
	blocksPerRest      = 8    // with nothing to correct, which earn one more block of rest,
	restError          = 3e-4 // as long as the taps' error is below this over the rest;
	longSteady         = 256  // but after a few times this many, even a weak source has been learned
	surprisingRise     = 2    // mean deviations of a block's entropy that end a rest,
	leastSpread        = 4e-3 // taken to be at least this;
	surprisingSpectrum = 0.12 // as does this change in the output's squared correlations: thrice chance
	checkInterval      = 4    // learned blocks, for what need not be watched closely once settled
)

// The input's level.
const (
	levelMemory     = 32   // blocks averaged into the usual power and peak
	firstSpread     = 0.3  // of a block's log power, until it has been measured,
	sparseSpread    = 3    // or this if the source is known to be sparse
	spreadsAway     = 5    // by which an unusual block's log power is off,
	leastAway       = 0.15 // plus this, for a signal whose power hardly varies
	outlierPeak     = 2.2  // log of an unusual peak power over the usual: 3 times the amplitude,
	peakPerSpread   = 2    // and more for each unit of spread
	noiseCrest      = 3    // log of a peak over its block's power that noise stays below, and a spike does not: 4.5 sigma
	rareCrest       = 11
	rareSpread      = 1
	pauseWeight     = 0.125
	pulseBlocks     = 20
	sameLevel       = 0.5     // log power within which an unusual block repeats the one before
	jumpPoints      = 7       // make a jump; an unusual block scores 1, or 3 if it is a repeat
	pointsPerSpread = 12      // more are needed for each unit of spread, as sparse sources have long pauses
	usualPoints     = 1.5     // that a usual block takes back
	spikeShare      = 0.05    // of the blocks, above which spikes on an idle line are a source
	offsetSigmas    = 3       // by which a block's mean must be off to replace the tracked offset
	offsetWander    = 2e-8    // growth of the offset's error a block, for a memory near 500 blocks
	levelDrift      = 100     // factor of slow change in power after which the gain is set anew
	heldVolume      = 0.5     // share of its locked level below which an unstructured input is idle
	leastVolume     = 1e-9    // that keeps a saved filter's taps above 0
	familiarShare   = 1.0 / 3 // of its negentropy that a source keeps across a mere step of gain
)

// Trackers of the offset and of the output's power.
const (
	biasRate        = 1.0 / 8 // of the running mean of the innovations
	biasSigmas      = 6       // by which it must be off; a false alarm costs a blip at -20 dB
	sameGainSigmas  = 3       // within which a returning signal's power is taken to be its old one,
	sameGainBlocks  = 64      // as if known from this many blocks
	gainWander      = 2e-6    // growth of the power's error a block, for a gain steady to 0.3 %
	leastPowerNoise = 4e-5    // variance assumed of a block's power; a constant modulus has none
	resumedNoise    = 4e-3    // and of a saved filter's, which is that of 4-PAM
)

// Steps of gain within a block.
const (
	stepPiece      = 64   // outputs whose power is compared; that of 16-QAM then varies by 7 %
	stepMemory     = 16   // pieces averaged into the usual power and its variance
	stepSigmas     = 4.5  // by which a piece's power must be off, which chance does a few times in a million
	smallestStep   = 0.35 // log power, below which decisions and the gain's own tracker follow with few errors
	stepOffset     = 0.1  // share of a piece's power in its mean, above which the offset has stepped
	largestStep    = 6    // factor of power, beyond which it may be a gap or a burst, and is left to the input's level
	stepCrest      = 6    // peak power over the mean, above which a piece holds a spike
	settlingPieces = 8    // averaged into a step's size
)

// The blind tracker.
const (
	inputMemory    = 64   // blocks averaged into R
	mostKept       = 0.97 // share of the density's window kept after a block, while the taps are still,
	leastKept      = 0.4  // and while they move fast
	firstError     = 0.02 // expected of no filter: it moves gently until a search has ended
	searchingError = 0.02 // and at least of any, until it shows structure
	whiteningRate  = 0.1  // share of the output's correlation that a block removes until then
	gradedAge      = 2    // after which new taps have been graded on blocks that they were not fitted to
	slideAfter     = 0.2  // summed gain between slides, for the new tap to be learned
	entropyMemory  = 16   // blocks averaged into the reported entropy
	alarmSurprises = 5    // net surprising blocks at which a filter is doubted
)

// The test of one block.
const (
	noiseQuantiles  = 4096     // that stand for Gaussian noise
	examinedSpan    = 6        // of the densities compared, on each side of zero
	leastDensity    = 1e-4     // added to both, so that a few samples in the tails count for little
	levelPiece      = 64       // samples that are brought to unit power together
	mostDither      = 1        // which hides any lattice
	fineLattice     = 0.2      // the widest spacing that the fine kernel smooths away
	coarseLattice   = 8.0 / 3  // and the coarse one, in its bandwidths
	coarseAllowance = 0.02     // negentropy of noise clipped at 2 sigma, through the coarse kernel,
	fineAllowance   = 0.12     // and through the fine one,
	fineBias        = 9        // which also sees this much evidence in any block's accidents
	onALine         = 0.5      // |mean y²| above which an I/Q block is tested as a real one
	impulsiveShare  = 1.0 / 32 // of a block's samples; noise spreads its energy over a third
	mostImpulses    = 3        // that one block counts for
	leastImpulses   = 3e-4     // a sample: the rarest that are a source,
	strayClicks     = 3e-5     // and the rate of clicks that are none
)

// The lock.
const (
	blockEvidence   = 20   // the most that one block can count, for or against
	lockEvidence    = 25   // which Gaussian noise reaches with a chance near exp(-25) a block
	confirmEvidence = 5    // bears out taps that were found on other samples: noise does once in 150
	mostEvidence    = 60   // so that three bad blocks end a lock
	clearStructure  = 0.03 // a sample, which is beyond what noise shows in entropyMemory blocks
	plainStructure  = 0.1  // and beyond what it shows in one
	cleanLevels     = 0.6  // of a few levels that stand well apart
	mostRedundancy  = 0.2  // of independent samples; the sum of two symbols shows 0.3
	toneGain        = 100  // of prediction, which a line code stays below
	plainImpacts    = 1    // excess kurtosis from which an output need not be white to be a source
	lockError       = 0.01 // below which the taps have settled,
	unlockError     = 0.04 // and above which they are moving again
	sameOutput      = 0.9  // correlation above which two filters have the same timing,
	alignable       = 0.5  // and below which they pass different sources
)

// Searches. Work is counted in visits to a block.
const (
	trueNegentropy   = 0.35  // that no false minimum reaches
	symbolKurtosis   = -0.55 // excess; that of 256-QAM is -0.6, and of two QPSK sources together -0.5
	oneSidedSkewness = 1     // above which an output has a sign of its own; that of an exponential source is 2
	timedBlocks      = 4     // on which a filter's delay, or what a bound on that costs, is measured
	leakedInput      = 0.4   // of the next input in some starts, when there are several sources
	chanceRedundancy = 25    // over the number of outputs: what white ones may show
	leadMargin       = 0.01  // a sample, by which a result must beat taps that have locked,
	leadShare        = 0.03  // plus this share of their own negentropy
	likenessWeight   = 3     // negentropy that an output gains by being the input itself, among line codes
	overfitPerTap    = 2.5   // evidence that each tap can wring from noise,
	pinnedPerTap     = 4     // and more
	fewOutputs       = 20    // up to this many outputs a tap; all a third above the most that noise gave
	burstVisits      = 4000  // that an acquisition may spend at its start,
	burstBlocks      = 64    // over so many blocks, and
	burstPerBlock    = 700   // no more than these at once;
	reservedVisits   = 700   // these are kept for its first search, and
	savedVisits      = 16    // each block saves these towards the next burst
	steadyVisits     = 6     // on each block besides, for each dimension, as I/Q samples take longer anyway
	firstPause       = 12    // learned blocks between searches, doubled as they find nothing,
	longestPause     = 2048  // up to this
)

// Pacing. Work is in real multiply-adds of a vector loop, as a meter counts it.
const (
	tickOutputs      = 256   // between two ticks, each of which earns the same work
	visitPasses      = 3     // of a filter over a block, in a search's visit to it
	decisionWork     = 1000  // of deciding one symbol with feedback, apart from its taps
	realFeedbackWork = 4     // of one real feedback tap for one symbol
	iqFeedbackWork   = 40    // of an I/Q one, which no vector loop takes
	identifyWork     = 5000  // of naming the alphabet, for each real value that is looked at
	assumeWork       = 18000 // of fitting a given alphabet to a closed eye, for each real value
	patternWork      = 200   // of reading one symbol of a reference, and turning it
	segmentRuns      = 2     // places of a long reference that are searched at once, in lengths of the run
)

// Decisions. An eye's closure is defined by the function of that name.
const (
	identifiedOutputs = 1024 // which name any alphabet
	longestIdentify   = 256  // blocks between attempts that fail
	cleanClosure      = 0.08 // of a line code: about one error in 2,000
	openClosure       = 0.16 // from which decisions are followed: one in 100
	lostClosure       = 0.27 // at which they are given up
	constantShare     = 0.95 // of the symbols' power in their mean, at which they are given up too
	settledInterval   = 16   // blocks, in place of checkInterval once decisions have been followed for
	settledBlocks     = 128  // so many
	blindJitter       = 1e-5 // error below which only decisions keep the gain and the offset steady enough
	slowModeMemory    = 10   // of the Newton steps that go with LMS, which is slow where the input is weak
)

// Feedback and references.
const (
	leastFeedback    = 16      // taps
	postcursorShare  = 4       // one in so many forward taps is older than the main one
	burstRate        = 1.0 / 8 // a symbol, of the closure that shows a burst of errors,
	burstClosure     = 0.5     // when it is above this
	leastLinearShare = 0.25    // of the decisions in a linear estimate; through Proakis's channel C it is 0.6
	trainedOutputs   = 2048    // in a least-squares fit, which leaves 48 taps 0.1 dB off
	joinedOutputs    = 512     // the latest, on which a trained filter finds its gain and carrier before it is used
	leastPerTap      = 16      // outputs in one that is in a hurry, which leaves 0.3 dB
	trainingSteps    = 30      // the most turns of deciding and fitting;
	trainingPatience = 3       // they stop after so many
	trainingProgress = 0.98    // that do not lower the error by this factor
	foundReference   = 0.7     // error below which a reference is in the input,
	lostReference    = 0.85    // and above which it has gone
	mirroredLead     = 2       // times the plain correlation that a mirrored reference must show
	prbsAgreement    = 64      // bits in a row that must obey the recurrence
	shortestPiece    = 16      // symbols, for carrier offsets up to 0.03 cycles a symbol
)

// The diagnosis.
const (
	duplicateShare = 0.9999 // of an input's power that another explains, with no noise of its own
	noiseShare     = 0.02   // of its power, below which the outputs are not in it
	imageLags      = 6      // over which an imbalance's response is taken to spread
	imageChance    = 4      // times the chance level, from which an image stands out
)

// Impacts that no filter makes white, as a machine's.
const (
	ringingPiece             = 256      // in place of levelPiece, which would level an impact itself
	ringingFloor             = 0.01     // of the input's power; under it lie a sensor's own glitches, which are sharper than any fault
	floorStride, floorPlaces = 251, 509 // between the stretches of noise that blocks take in turn, and their number
)

// The offline fit.
const (
	surveyBlocks = 4096    // spread over the recording, which give its level,
	trialBlocks  = 192     // and on which each start is tried
	mostlySignal = 0.85    // share of the blocks that show a source, above which the rest are not worth leaving out
	localPlaces  = 16      // at which a source is sought when most blocks show none
	localBlocks  = 16      // searched at each of those places
	heldSamples  = 1 << 20 // the most in those blocks, which are held in memory
	holdEvery    = 4       // one block in so many is held out to test the result,
	leastHeldOut = 4       // if that makes so many
	fitSteps     = 100     // the most from one start
	fitPlaces    = 8       // at which an alphabet or a reference is sought
	polishBlocks = 1 << 14 // read in all to refine the best start, or one pass if that is more
	loudQuantile = 0.95    // of the blocks' levels, which is taken as the signal's
	topQuantile  = 0.98    // of their peaks, which is an impulse of the rarest source
	quietBlock   = 0.05    // share of that power below which a block is idle
)
