package adapt

// Every constant of the package. Amplitudes are in units of the output's RMS,
// errors are powers relative to the output's, and time is in blocks.

// Autocorrelations.
const (
	loading        = 1e-4 // white power added to R, which bounds the step in a spectral null
	maxExactTaps   = 256  // most taps of one row for which R is factorized exactly; more would take too long to learn from
	predictorLags  = 8    // lags in the predictor that judges whether an output is white
	factorLags     = 4    // lags in the predictor for each tap of a spectral factor
	factorPiece    = 256  // samples that are correlated at a time for a spectral factor
	echoRedundancy = 2.5  // weight of a later lag's squared correlation, which matches the predictor on two equal taps
)

// The density and its score.
const (
	finestStep   = 1.0 / 32 // distance between the nodes of the narrowest kernel, whose bandwidth is 1.5 steps
	span         = 12       // span of the grid, on each side of zero
	heavyKnee    = 3        // squared output at which the heavy-tailed score stops growing, as in Student's t
	priorSamples = 3        // samples' worth of Gaussian score at each node, which tames empty regions
	priorLimit   = 3        // limit on the Gaussian score in each dimension, so that a stray output pulls little
	unseenSample = 0.1      // density, in samples, granted where the past has none
)

// Kinds of source.
const (
	boundedSlack   = 0.5   // excess kurtosis that still counts as light tails; three levels can reach 0
	sparseKurtosis = 10    // excess kurtosis above which fewer than a quarter of the samples are impulses
	sharpWeight    = 0.35  // weight of the kurtosis in a sparse output's gradient; twice as much adds noise, and half leaves blur
	blurWeight     = 8     // further weight of the kurtosis for each nat of a sparse output's redundancy
	chanceBlur     = 0.05  // nats of redundancy that sharp impulses may show in a few blocks
	maxBlur        = 0.5   // nats of redundancy at which the kurtosis all but replaces the entropy
	ringingWeight  = 0.015 // weight of the redundancy in the gradient for ringing impacts; a third or twice as much does nearly as well on bearings
	responseMemory = 32    // blocks in the mean response to an impulse
	minImproper    = 0.06  // |mean y²|² from which an I/Q output is taken to lie on a line
	improperRun    = 8     // outputs over which y² is summed: at 0.005 cycles a sample it turns by half a radian
)

// The step.
const (
	longestStep    = 0.2  // longest step for which the quadratic model is trusted
	minInformation = 0.02 // least information assumed of any score, so that a step is finite near a Gaussian
	maxBoost       = 100  // most that a sparse source's curvature can be overstated by
	tapWander      = 1e-8 // growth of the taps' error in a block
	driftRate      = 0.1  // rate of the running mean of the steps, which tells drift from noise
	reopenSigmas   = 3    // sigmas by which the mean step must exceed chance to raise the gain
	driftSigmas    = 6    // sigmas by which the mean step must exceed chance to be called drift
	boostAgreement = 0.12 // cosine between a step and the mean step above which steps lengthen
	agreementTaps  = 32   // real taps for which that cosine is two thirds of what chance gives
	driftBoost     = 4    // lengthening of the steps that is called drift, as chance hardly ever gives it
	maxGrowth      = 4    // factor by which one step on a batch may be longer than the last
	convergedStep  = 0.01 // share of a batch's own statistical error at which steps stop
	smallStep      = 1e-3 // length that steps must be under to stop, however large the statistical error is
	maxPowerError  = 0.3  // log power by which outputs may be off and still suit the kernels
	slideNoise     = 40   // least tail that is worth sliding the window for, in multiples of one tap's error
	slideTaps      = 32   // a longer filter slides in groups of taps, as if it had this many
	echoEvidence   = 25   // multiple of chance that the gradient at an echo's lag must exceed
	echoLead       = 2    // multiple of the loss of the dropped taps that an echo must be worth
	echoMargin     = 2    // further taps that a slide takes in, for the echo's own width
	turnCost       = 2    // visits to a block that take as long as the tables or the solve between two passes
)

// Work, in real multiply-adds of a vector loop, as a [Meter] counts it.
const (
	scalarWork      = 40      // work of a complex multiply-add outside a vector loop
	sampleWork      = 32      // work of the scalar passes over a value that go with filtering it
	dotWork         = 4       // work of each value in a single inner product, which cannot share its loads
	cachedValues    = 1 << 17 // values of a matrix that make each pass over it once more as slow, as it outgrows the caches
	maxSlowness     = 3       // most that such a pass is slower by
	callWork        = 400     // work of starting an inner product
	tablesWork      = 200_000 // work of building and grading the scores between two passes of a descent
	vectorFFTWork   = 110     // work of each point of a transform, with its share of the reordering
	plainFFTWork    = 45      // work of each point of a transform, where multiply-adds are not vectorized either
	slideWork       = 1 << 20 // most work that one slide of the window spends on predicting its dropped taps
	minFFTTaps      = 64      // taps below which no processor gains by an FFT
	fftPerTap       = 3       // least points for each tap in the longest transform, which wastes under a third on overlap
	regressionSteps = 2       // steps of a least-squares fit; the second takes out what the loading of R left
)

// Least mean squares. Steps are normalized: 1 would cancel an error at once.
const (
	firstLMSStep  = 0.15  // first step, which costs a third of a decibel on a steady channel
	minLMSStep    = 0.02  // step below which block steps do better
	maxLMSStep    = 0.6   // step above which the taps' own noise outweighs any lag
	lmsStepRate   = 0.5   // log change of the step when two successive moves agree fully
	lmsMomentum   = 0.25  // gain of the slope over the square of that of the taps, for critical damping
	lmsLeak       = 0.05  // share of the slope that is forgotten in a time constant
	lmsUpdate     = 0.125 // share of the taps' error that one update removes, on average over the spectrum
	lmsUpdateTaps = 32    // taps on a row, beyond which updates are no further apart
	lmsRun        = 0.5   // time constants over which corrections are summed to be compared
)
