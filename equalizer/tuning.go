package equalizer

// Every constant of the self-tuning updater. Amplitudes are in units of the
// output's RMS, errors are powers relative to the output's, time is in blocks,
// and entropy and evidence (a log-likelihood ratio) are in nats.

// Blocks.
const (
	leastBlock   = 256  // outputs; fewer would spend more on tables than on samples
	blockPerTap  = 8    // outputs a tap, so that one block's step is not all noise
	maxMagnitude = 1e15 // of a normalized input: a block of its squares still fits a float32
)

// Rest: blocks that are only filtered, between two that are learned from.
const (
	longestRest      = 15   // beyond which learning is a small part of the cost
	calmBlocks       = 8    // with nothing to correct, which earn one more block of rest,
	restError        = 3e-4 // as long as the taps' error is below this over the rest;
	longCalm         = 256  // but after a few times this many, even a weak source has been learned
	trackingBoost    = 4    // above which the taps are following a drift, and cannot rest
	surprisingDrop   = 2    // mean deviations of a block's merit that end a rest,
	surprisingColour = 0.12 // as does this change in the output's squared correlations: thrice chance
	glanceEvery      = 4    // learned blocks, for what need not be watched closely once settled
)

// The input's level.
const (
	levelMemory   = 32      // blocks averaged into the usual power and peak
	firstSpread   = 0.3     // of a block's log power, until it has been measured
	spreadsAway   = 5       // by which an unusual block's log power is off,
	leastAway     = 0.15    // plus this, for a signal whose power hardly varies;
	mostAway      = 3       // but 13 dB is unusual even for a sparse source
	outlierPeak   = 2.2     // log of an unusual peak power over the usual: 3 times the amplitude
	sameLevel     = 0.5     // log power within which an unusual block repeats the one before
	jumpPoints    = 7       // make a jump; an unusual block scores 1, or 3 if it is a repeat
	spreadPoints  = 12      // more are needed for each unit of spread, as sparse sources have long pauses
	usualPoints   = 1.5     // a usual block takes back, so spikes in most blocks of noise become a source,
	sparseSpread  = 1       // which is assumed to have this spread
	offsetJump    = 0.15    // of the input's RMS; a smaller change of offset is left to the tracker
	offsetWander  = 2e-8    // growth of the offset's error a block, for a memory near 500 blocks
	levelDrift    = 100     // factor of slow change in power after which the gain is set anew
	heldVolume    = 0.5     // share of its locked level below which an unstructured input is idle
	familiarShare = 1.0 / 3 // of its merit that a source keeps across a mere step of gain
)

// Trackers of the offset and of the output's power.
const (
	leanRate        = 1.0 / 8 // of the running mean of the innovations
	leanSigmas      = 6       // by which it must lean; a false alarm costs a blip at -20 dB
	sameGainSigmas  = 3       // within which a returning signal's power is taken to be its old one,
	sameGainBlocks  = 64      // as if known from this many blocks
	gainWander      = 2e-6    // growth of the power's error a block, for a gain steady to 0.3 %
	leastPowerNoise = 4e-5    // variance assumed of a block's power; a constant modulus has none
)

// Autocorrelations.
const (
	colourMemory   = 64   // blocks averaged, of the input
	refitEvery     = 16   // blocks between factorizations, once that has settled
	loading        = 1e-4 // white power added, which bounds the step in a spectral null
	earlyLoading   = 0.01 // more after one block, falling with their number
	outputLags     = 8    // in the predictor that judges an output's colour
	echoRedundancy = 2.5  // times a later lag's squared correlation, to match the predictor on two equal taps
)

// The density and its score.
const (
	finestStep   = 1.0 / 32  // between the nodes of the first rung, whose bandwidth is 1.5 steps
	rungs        = 5         // bandwidths, doubling from 0.047 to 0.75
	heavyRung    = rungs     // then two fixed scores, as of a kernel too wide to see more than heavy tails
	lightRung    = rungs + 1 // or light ones
	heavyKnee    = 3         // squared output at which the first stops growing, as in Student's t
	blindRung    = 3         // the narrowest for an output that shows no structure yet
	entropyRung  = 1         // tells 8 levels apart, yet is smooth after a few blocks
	span         = 12        // of the grid, on each side of zero
	priorSamples = 3         // worth of Gaussian score at each node, which tames empty regions
	priorLimit   = 3         // on that score, in each dimension, so that a stray output pulls little
	unseenSample = 0.1       // density, in samples, granted where the past has none
	mostKept     = 0.97      // share of the window kept after a block, while the taps are still,
	leastKept    = 0.4       // while they move fast,
	heldKept     = 0.85      // and while they wait for a lost source to come back
)

// Kinds of source.
const (
	boundedSlack   = 0.5  // excess kurtosis that still counts as bounded; three levels can reach 0
	plainImpacts   = 1    // excess kurtosis from which an output need not be white to be a source
	sparseKurtosis = 10   // excess, above which fewer than a quarter of the samples are impulses
	sharpWeight    = 0.35 // of the sharpness in the gradient; twice as much adds noise, and half leaves blur
	flatOutput     = 0.06 // |mean y²|² above which an I/Q output is taken to lie on a line
)

// The step.
const (
	firstError       = 0.1  // expected of a starting filter
	tapWander        = 1e-8 // growth of the taps' error a block
	longestStep      = 0.2  // beyond which the quadratic model is not trusted
	leastInformation = 0.02 // assumed of any score, so that a step is finite near a Gaussian
	faintInformation = 0.4  // below which a young search may be on a plateau,
	plateauError     = 0.05 // and so keeps expecting this error
	plateauBlocks    = 100  // up to this age
	leastFocus       = 4    // outputs on each side of the main tap that a step on a plateau favours,
	tapsPerFocus     = 8    // or one for so many taps; a third more or less does nearly as well
	faintEcho        = 0.02 // squared correlation at a far lag, from which the far taps are needed too
	pullRate         = 0.1  // of the running mean that tells pull from noise
	driftSigmas      = 3    // by which that mean must exceed chance to reopen the gain,
	pullSigmas       = 6    // and to hold back a narrower kernel
	boostAgreement   = 0.12 // cosine between a step and that mean above which steps lengthen
	mostBoost        = 100  // a sparse source's curvature can be overstated this much
	slideAfter       = 0.2  // summed gain between slides, for the new tap to be learned
	slideNoise       = 40   // times one tap's error: the least tail worth sliding for
)

// Lock.
const (
	blockEvidence  = 20    // the most that one block can count, for or against
	lockEvidence   = 25    // which Gaussian noise reaches with a chance near exp(-25) a block
	mostEvidence   = 60    // so that three bad blocks end a lock
	leastMerit     = 0.004 // a sample; a block that shows less counts against
	clearMerit     = 0.03  // a sample, which is beyond what noise shows in meritMemory blocks
	mostRedundancy = 0.2   // of a locked output; the sum of two symbols shows 0.3
	meritMemory    = 16    // blocks averaged into the reported entropy
	lockError      = 0.01  // below which the taps have settled,
	unlockError    = 0.04  // and above which they are moving again
)

// Rivals.
const (
	leadMargin   = 0.01 // a sample, by which a rival must beat the incumbent,
	leadShare    = 0.03 // plus this share of the incumbent's own merit
	earlyLead    = 30   // evidence that takes over when there is no lock to lose
	alarmShare   = 0.7  // of its best merit, less clearMerit, at which the incumbent is doubted
	alarmDoubt   = 5    // net surprising blocks that do the same
	rivalCount   = 2    // at once while there is no lock: with the incumbent, each guess of the phase
	quickDwell   = 2    // least blocks on a rung in the first race, which is run for speed,
	patientDwell = 8    // and in later ones, which are run to avoid false minima
	rivalLife    = 48   // blocks, doubled while nothing locks,
	longestLife  = 384  // up to this
	firstPause   = 12   // learned blocks between rivals while locked, doubled as they lose,
	longestPause = 2048 // up to this
	sameSolution = 10   // times its expected error, within which a rival has nothing new
	sameOutput   = 0.9  // correlation above which two filters have the same timing,
	alignable    = 0.5  // and below which there is nothing to align
)

// The offline fit.
const (
	surveyBlocks  = 4096    // spread over the recording, which give its level and colour,
	trialBlocks   = 192     // and on which each start is tried
	rungSteps     = 60      // the most on one rung
	polishBlocks  = 1 << 14 // read in all to refine the best start, or one pass if that is more
	mostSpurt     = 4       // factor by which one step may be longer than the last
	restingStep   = 0.01    // share of the fit's own statistical error at which steps stop
	ringingWeight = 0.015   // of the redundancy; a third or twice as much does nearly as well on bearings
	quietBlock    = 0.05    // share of the upper quartile's power below which a block is idle
	fakedPerTap   = 2.5     // evidence that each tap can wring from noise,
	pinnedPerTap  = 4       // and more
	fewOutputs    = 20      // up to this many outputs a tap; all a third above the most that noise gave
)
