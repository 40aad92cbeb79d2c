package equalizer

// Every constant of the package. Amplitudes are in units of the output's RMS,
// errors are powers relative to the output's, time is in blocks, and entropy,
// negentropy and evidence (a log-likelihood ratio) are in nats.

// Blocks.
const (
	minBlock        = 256     // fewest outputs in a block; a shorter one would spend more on tables than on samples
	blockPerTap     = 8       // outputs in a block for each tap, so that one block's step is not all noise
	maxMagnitude    = 1e15    // largest normalized input, so that a block of its squares still fits a float32
	searchSamples   = 1 << 16 // samples that are kept for searches
	minSearchBlocks = 8       // fewest blocks that are kept for searches
	spareBlocks     = 32      // real blocks, or a quarter as many I/Q ones, that are kept beside those that a search holds
	maxSearchBlocks = 32      // most blocks that are kept, for each dimension; a nearly Gaussian source needs them all
)

// Rest: blocks that are only filtered, between two that are learned from.
const (
	longestRest        = 31   // longest rest; beyond it, learning is a small part of the cost anyway
	noiseRest          = 3    // rest on noise that has been searched in vain, and twice that after long; a new source is seen this much later
	holdingRest        = 1    // rest while a lost source is awaited
	blocksPerRest      = 8    // blocks with nothing to correct that earn one more block of rest
	restError          = 3e-4 // the taps' error times the rest stays below this
	longSteady         = 256  // after a few times this many steady blocks even a weak source has been learned, and the rest grows
	surprisingRise     = 2    // rise in a block's entropy that ends a rest, in mean deviations
	minSpread          = 4e-3 // least mean deviation that is assumed
	surprisingSpectrum = 0.12 // change in the output's squared correlations that ends a rest: three times chance
	checkInterval      = 4    // learned blocks between checks that settled taps need only now and then
)

// The input's level.
const (
	levelMemory     = 32      // blocks averaged into the usual power and peak
	firstSpread     = 0.3     // mean deviation of a block's log power, until it has been measured
	sparseSpread    = 3       // the same, if the source is known to be sparse
	spreadsAway     = 5       // spreads by which an unusual block's log power is off
	minAway         = 0.15    // log power added to that tolerance, for a signal whose power hardly varies
	outlierPeak     = 2.2     // log of an unusual peak power over the usual one: 3 times the amplitude
	peakPerSpread   = 2       // log peak power added to that tolerance for each unit of spread
	noiseCrest      = 3       // log of a peak over its block's power that a spike exceeds and noise does not: 4.5 sigma
	sameLevel       = 0.5     // log power within which an unusual block repeats the one before
	jumpPoints      = 7       // points that make a jump; an unusual block scores 1, or 3 if it is a repeat
	pointsPerSpread = 12      // further points needed for each unit of spread, as sparse sources have long pauses
	usualPoints     = 1.5     // points that a usual block takes back
	spikeShare      = 0.05    // share of the blocks above which spikes on an idle line are a source
	offsetSigmas    = 3       // sigmas by which a block's mean must be off to replace the tracked offset
	offsetWander    = 2e-8    // growth of the offset's error in a block, for a memory near 500 blocks
	levelDrift      = 100     // factor of slow change in power after which the gain is set anew
	heldVolume      = 0.5     // share of its locked level below which an unstructured input is idle
	minVolume       = 1e-9    // least factor on the taps of an idle line, which keeps a saved filter's above 0
	familiarShare   = 1.0 / 3 // share of its negentropy that a source keeps across a mere step of gain
)

// Rare pulses, of which many blocks hold none.
const (
	rareSpread  = 1     // spread of the blocks' log power above which pulses are rare
	rareCrest   = 11    // peak power over the mean that pulses exceed; a block of Gaussian noise shows about 9
	pauseWeight = 0.125 // weight of a block between pulses, as evidence against a lock
	pulseBlocks = 20    // fewest blocks in a search for rare pulses
)

// Trackers of the offset and of the output's power.
const (
	biasRate       = 1.0 / 8 // rate of the running mean of the innovations
	biasSigmas     = 6       // sigmas by which that mean must be off to show a jump; a false alarm costs a blip at -20 dB
	sameGainSigmas = 3       // sigmas within which a returning signal's power is taken to be its old one
	sameGainBlocks = 64      // blocks from which that old power is taken to be known
	gainWander     = 2e-6    // growth of the power's error in a block, for a gain steady to 0.3 %
	minPowerNoise  = 4e-5    // least variance assumed of a block's power; a constant modulus has none
	resumedNoise   = 4e-3    // variance assumed of a saved filter's output power, which is that of 4-PAM
)

// Steps of gain within a block.
const (
	stepPiece      = 64   // outputs whose power is compared; that of 16-QAM then varies by 7 %
	stepMemory     = 16   // pieces averaged into the usual power and its variance
	unusualPiece   = 2    // factor off unit power beyond which a piece is left out of those means
	stepSigmas     = 4.5  // sigmas by which a piece's power must be off, which chance does a few times in a million
	smallestStep   = 0.35 // smallest step in log power; decisions and the gain's tracker follow less with few errors
	stepOffset     = 0.1  // share of a piece's power in its mean, above which the offset has stepped
	largestStep    = 6    // largest step, as a factor of power; more may be a gap or a burst, and is left to the input's level
	stepCrest      = 6    // peak power over the mean, above which a piece holds a spike
	wakingPeak     = 1.5  // peak power over the usual one that ends a rest, as the eye may have closed
	settlingPieces = 8    // pieces averaged into a step's size
)

// The blind tracker.
const (
	inputMemory    = 64   // blocks averaged into R
	maxKept        = 0.97 // share of the density's window that is kept after a block, while the taps are still
	minKept        = 0.4  // the same share while the taps move fast
	firstError     = 0.02 // error expected of no filter, so that it moves gently until a search has ended
	searchingError = 0.02 // least error expected of any filter that shows no structure
	whiteningRate  = 0.1  // share of the output's correlation that a block removes while there is no structure
	gradedAge      = 2    // blocks after which new taps have been graded on samples that they were not fitted to
	slideAfter     = 0.2  // summed gain between two slides of the window, so that the new tap is learned
	entropyMemory  = 16   // blocks averaged into the reported entropy
	alarmSurprises = 5    // surprising blocks, less the others, that show a new channel
)

// The test of one block.
const (
	noiseQuantiles  = 4096     // quantiles that stand for Gaussian noise
	examinedSpan    = 6        // span of the densities that are compared, on each side of zero
	minDensity      = 1e-4     // floor under both densities, so that a few samples in the tails count for little
	levelPiece      = 64       // samples that are brought to unit power together
	maxDither       = 1        // largest dither, which hides any lattice
	fineLattice     = 0.2      // widest lattice that the fine kernel smooths away
	coarseLattice   = 8.0 / 3  // widest lattice that the coarse kernel smooths away, in its bandwidths
	coarseAllowance = 0.02     // negentropy of noise clipped at 2 sigma, through the coarse kernel
	fineAllowance   = 0.12     // negentropy of noise clipped at 2 sigma, through the fine kernel
	fineBias        = 9        // evidence that the fine kernel sees in the accidents of any block
	onALine         = 0.5      // |mean y²| above which an I/Q block is tested as a real one
	impulsiveShare  = 1.0 / 32 // share of a block's samples that hold its energy if it has impulses; for noise it is a third
	maxImpulses     = 3        // most impulses that one block counts for
	minImpulses     = 3e-4     // impulses a sample of the rarest source
	strayClicks     = 3e-5     // clicks a sample that are no source
)

// The lock.
const (
	blockEvidence   = 20   // most evidence that one block can give, for or against
	lockEvidence    = 25   // evidence for a lock; Gaussian noise reaches it with a chance near exp(-25) a block
	confirmEvidence = 5    // evidence that bears out taps found on other samples; noise gives it once in 150
	maxEvidence     = 60   // most evidence that is kept, so that three bad blocks end a lock
	clearStructure  = 0.03 // negentropy beyond what noise shows in entropyMemory blocks
	plainStructure  = 0.1  // negentropy beyond what noise shows in one block
	cleanLevels     = 0.6  // negentropy of a few levels that stand well apart
	maxRedundancy   = 0.2  // most redundancy of independent samples; the sum of two symbols shows 0.3
	toneGain        = 100  // prediction gain that a tone exceeds and a line code does not
	plainImpacts    = 1    // excess kurtosis from which an output need not be white to be a source
	lockError       = 0.01 // error below which the taps have settled
	unlockError     = 0.04 // error above which settled taps are moving again
	sameOutput      = 0.9  // correlation above which two filters have the same timing
	alignable       = 0.5  // correlation below which two filters pass different sources
)

// Searches. Their budgets are in visits to a block.
const (
	trueNegentropy   = 0.35  // negentropy that no false minimum reaches
	symbolKurtosis   = -0.55 // excess kurtosis that symbols stay below: 256-QAM has -0.6, and two QPSK sources together -0.5
	oneSidedSkewness = 1     // skewness above which an output has a sign of its own; an exponential source has 2
	timedBlocks      = 4     // blocks on which a filter's delay, or the cost of a bound on it, is measured
	leakedInput      = 0.4   // share of the next input in some starts, when there are several sources
	chanceRedundancy = 25    // redundancy that white outputs may show, times their number
	leadMargin       = 0.01  // negentropy by which a result must beat taps that have locked
	leadShare        = 0.03  // share of those taps' own negentropy that is added to the margin
	likenessWeight   = 3     // negentropy that an output gains by being the input itself, among line codes
	overfitPerTap    = 2.5   // evidence that each tap can wring from noise: a third above the most that was seen
	pinnedPerTap     = 4     // further evidence for each tap, when there are few outputs
	fewOutputs       = 20    // outputs a tap that count as few
	burstVisits      = 4000  // visits that an acquisition may spend at its start
	burstBlocks      = 64    // blocks over which that burst lasts
	burstPerBlock    = 700   // most visits of the burst in one block
	reservedVisits   = 700   // visits that are kept for the first search after a change
	savedVisits      = 16    // visits that each block saves towards the next burst
	steadyVisits     = 6     // visits that every block may spend, for each dimension, as I/Q samples take longer anyway
	firstPause       = 12    // learned blocks between two searches at first; the pause doubles while they find nothing
	longestPause     = 2048  // longest pause between two searches
)

// Pacing. Work is in real multiply-adds of a vector loop, as a meter counts it.
const (
	tickOutputs      = 256   // outputs between two ticks, each of which earns the same work
	visitPasses      = 3     // passes of a filter over a block in one visit of a search
	decisionWork     = 1000  // work of deciding one symbol with feedback, apart from its taps
	realFeedbackWork = 4     // work of one real feedback tap for one symbol
	iqFeedbackWork   = 40    // work of one I/Q feedback tap for one symbol
	identifyWork     = 5000  // work of naming the alphabet, for each real value
	assumeWork       = 18000 // work of fitting a given alphabet to a closed eye, for each real value
	patternWork      = 200   // work of reading one symbol of a reference, and turning it
	segmentRuns      = 2     // places of a long reference that are searched at once, in lengths of the run
)

// Decisions. An eye's closure is defined by the function of that name.
const (
	identifiedOutputs = 1024 // outputs that are enough to name any alphabet
	longestIdentify   = 256  // most blocks between attempts that keep failing
	cleanClosure      = 0.08 // closure of clean levels: about one error in 2,000
	openClosure       = 0.16 // closure from which decisions are followed: about one error in 100
	lostClosure       = 0.27 // closure at which decisions are given up
	constantShare     = 0.95 // share of the symbols' power in their mean at which decisions are given up
	settledInterval   = 16   // learned blocks between checks, once decisions have been followed for settledBlocks
	settledBlocks     = 128  // blocks after which decisions have settled
	blindJitter       = 1e-5 // error below which only decisions keep the gain and the offset steady enough
	slowModeMemory    = 10   // memory of the Newton steps that go with LMS, which is slow where the input is weak
)

// Feedback and references.
const (
	minFeedback      = 16      // fewest feedback taps
	postcursorShare  = 4       // one in this many forward taps is older than the main one
	burstRate        = 1.0 / 8 // rate a symbol of the running closure that shows a burst of errors
	burstClosure     = 0.5     // running closure above which there is a burst
	minLinearShare   = 0.25    // least share of the decisions in a linear estimate; through Proakis's channel C it is 0.6
	noiseKurtosis    = -0.3    // excess kurtosis that a linear estimate of real symbols is below, and joinedOutputs of noise seldom are
	trainedOutputs   = 2048    // outputs in a least-squares fit, which leaves 48 taps 0.1 dB off
	joinedOutputs    = 512     // latest outputs on which a trained filter finds its gain and carrier before it is used
	minPerTap        = 16      // outputs a tap in a hurried fit, which leaves it 0.3 dB off
	trainingSteps    = 30      // most turns of deciding and fitting
	trainingPatience = 3       // turns without progress after which they stop
	trainingProgress = 0.98    // factor on the closure that counts as progress
	foundReference   = 0.7     // error below which a reference is in the input
	lostReference    = 0.85    // error above which a reference has gone
	mirroredLead     = 2       // factor by which a mirrored reference's squared correlation must exceed the plain one's
	prbsAgreement    = 64      // bits in a row that must obey the recurrence
	shortestPiece    = 16      // symbols in the shortest correlation, for carrier offsets up to 0.03 cycles a symbol
)

// Feedback that was not asked for.
const (
	maxChoosingTaps    = 128  // most taps for which its memory is reserved
	spareClosure       = 0.05 // closure below which there is nothing to gain: about one error in 100,000
	worthwhileGain     = 1.5  // factor by which it must lower the error: 0.2 nats for each real value
	sequenceBranches   = 64   // most branches of a sequence detector, which does better on a channel that fits them
	negligibleTail     = 0.03 // share of a channel's power in the last taps that do not count towards its length
	firstChoiceWait    = 16   // learned blocks between two trials at first; the wait doubles while they fail
	failedChoiceGrowth = 4    // further factor on that wait after a trial of every hypothesis
	choicePlaces       = 2    // places in a recording at which it is tried
)

// The diagnosis.
const (
	duplicateShare = 0.9999 // share of an input's power that another explains if it is a duplicate
	noiseShare     = 0.02   // share of an input's power below which the outputs are not in it
	imageLags      = 6      // lags over which an imbalance's response is taken to spread
	imageChance    = 4      // multiple of the chance level from which an image stands out
)

// Impacts that no filter makes white, as a machine's.
const (
	ringingPiece = 256  // samples that are brought to unit power together; levelPiece would level an impact itself
	ringingFloor = 0.01 // share of the input's power under which lie a sensor's own glitches, which are sharper than any fault
	floorStride  = 251  // samples between the stretches of added noise that blocks take in turn
	floorPlaces  = 509  // number of those stretches
)

// The offline fit.
const (
	surveyBlocks = 4096    // blocks, spread over the recording, that give its level
	trialBlocks  = 192     // blocks on which each start is tried
	heldSamples  = 1 << 20 // most samples in those blocks, which are held in memory
	mostlySignal = 0.85    // share of the blocks that show a source, above which the rest are not worth leaving out
	localPlaces  = 16      // places at which a source is sought when many blocks show none
	localBlocks  = 16      // blocks that are searched at each of those places
	holdEvery    = 4       // one block in this many is held out to test the result
	minHeldOut   = 4       // fewest blocks that are worth holding out
	fitSteps     = 100     // most steps from one start
	fitPlaces    = 8       // places at which an alphabet or a reference is sought
	polishBlocks = 1 << 14 // blocks read in all to refine the best start, or one pass if that is more
	meanBlocks   = 1 << 14 // blocks, spread over the recording, that give the offset and the power; dozens hold even the shortest signal that is found
	loudQuantile = 0.95    // quantile of the blocks' levels that is taken as the signal's
	topQuantile  = 0.98    // quantile of the blocks' peaks that is an impulse of the rarest source
	quietBlock   = 0.05    // share of the signal's power below which a block is idle
)

// Spikes among the impulses of a sparse source, offline.
const (
	maxSpikes     = 16    // blocks with the largest outputs, which are tested for a spike
	spikeLikeness = 0.9   // share of an output's peak energy that a spike must explain; under 1, as the two tie where the taps do nothing
	spikeMargin   = 0.05  // negentropy that a fit must gain by leaving spikes out
	captorShare   = 0.125 // share of the highest peak's energy below which a spike has no pull on the fit that the highest has captured
)
