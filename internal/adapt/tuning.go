package adapt

// Every constant of the package. Amplitudes are in units of the output's RMS,
// errors are powers relative to the output's, and time is in blocks.

// Autocorrelations.
const (
	loading        = 1e-4 // white power added to R, which bounds the step in a spectral null
	mostExactTaps  = 256  // of one row, beyond which a Cholesky factorization would hold up a call
	predictorLags  = 8    // in the predictor that judges whether an output is white
	factorLags     = 4    // in the predictor, for each tap of a spectral factor
	echoRedundancy = 2.5  // times a later lag's squared correlation, to match the predictor on two equal taps
)

// The density and its score.
const (
	finestStep   = 1.0 / 32 // between the nodes of the narrowest kernel, whose bandwidth is 1.5 steps
	span         = 12       // of the grid, on each side of zero
	heavyKnee    = 3        // squared output at which the heavy-tailed score stops growing, as in Student's t
	priorSamples = 3        // worth of Gaussian score at each node, which tames empty regions
	priorLimit   = 3        // on that score, in each dimension, so that a stray output pulls little
	unseenSample = 0.1      // density, in samples, granted where the past has none
)

// Kinds of source.
const (
	boundedSlack   = 0.5   // excess kurtosis that still counts as light tails; three levels can reach 0
	sparseKurtosis = 10    // excess, above which fewer than a quarter of the samples are impulses
	sharpWeight    = 0.35  // of the kurtosis in a sparse output's gradient; twice as much adds noise, and half leaves blur
	blurWeight     = 8     // more weight of the kurtosis for each nat of a sparse output's redundancy
	chanceBlur     = 0.05  // nats of redundancy that sharp impulses may show in a few blocks
	mostBlur       = 0.5   // nats of redundancy at which the kurtosis all but replaces the entropy
	ringingWeight  = 0.015 // of the redundancy in that of ringing impacts; a third or twice as much does nearly as well on bearings
	leastImproper  = 0.06  // |mean y²|² from which an I/Q output is taken to lie on a line
	improperRun    = 8     // outputs over which y² is summed: at 0.005 cycles a sample it turns by half a radian
)

// The step.
const (
	longestStep      = 0.2  // beyond which the quadratic model is not trusted
	leastInformation = 0.02 // assumed of any score, so that a step is finite near a Gaussian
	mostBoost        = 100  // a sparse source's curvature can be overstated this much
	tapWander        = 1e-8 // growth of the taps' error a block
	driftRate        = 0.1  // of the running mean of the steps, which tells drift from noise
	reopenSigmas     = 3    // by which that mean must exceed chance to raise the gain,
	driftSigmas      = 6    // and to be called drift
	boostAgreement   = 0.12 // cosine between a step and that mean above which steps lengthen
	mostGrowth       = 4    // factor by which one step on a batch may be longer than the last
	convergedStep    = 0.01 // share of a batch's own statistical error at which steps stop
	smallStep        = 1e-3 // and the length that they must be under, however large that error is
	mostPowerError   = 0.3  // log power by which outputs may be off and still suit the kernels
	slideNoise       = 40   // times one tap's error: the least tail worth sliding the window for
	slideTaps        = 32   // a longer filter slides in groups, as if it had this many
	echoEvidence     = 25   // times chance, which the gradient at an echo's lag must be,
	echoLead         = 2    // and times the loss of the taps that make room,
	echoMargin       = 2    // with so many more for the echo's own width
	turnCost         = 2    // visits to a block that take as long as the tables or the solve between two passes
)

// Work, in real multiply-adds of a vector loop, as a [Meter] counts it.
const (
	scalarWork      = 40      // of a complex multiply-add outside a vector loop
	sampleWork      = 32      // of the scalar passes over a value that go with filtering it
	dotWork         = 4       // of each value in a single inner product, which cannot share its loads
	callWork        = 400     // of starting an inner product
	tablesWork      = 200_000 // of building and grading the scores between two passes of a descent
	vectorFFTWork   = 110     // of each point of a transform, with its share of the reordering
	plainFFTWork    = 45      // the same where multiply-adds are not vectorized either
	slideWork       = 1 << 20 // the most that one slide of the window spends on predicting its dropped taps
	minFFTTaps      = 64      // below which no processor gains by an FFT
	fftPerTap       = 3       // the least points for each tap in the longest transform, which wastes under a third on overlap
	regressionSteps = 2       // of a least-squares fit: the second takes out what R's loading left
)

// Least mean squares. Steps are normalized: 1 would cancel an error at once.
const (
	firstLMSStep  = 0.15  // which costs a third of a decibel on a steady channel
	leastLMSStep  = 0.02  // below which block steps do better
	mostLMSStep   = 0.6   // above which the taps' own noise outweighs any lag
	lmsStepRate   = 0.5   // log change of the step when two successive moves agree fully
	lmsMomentum   = 0.25  // the slope's gain over the square of the taps', for critical damping
	lmsLeak       = 0.05  // share of the slope that is forgotten in a time constant
	lmsUpdate     = 0.125 // share of the taps' error that one update removes, on average over the spectrum
	lmsUpdateTaps = 32    // taps on a row, beyond which updates are no further apart
	lmsRun        = 0.5   // time constants over which corrections are summed to be compared
)
