package trellis

import "github.com/deconv/deconv/internal/vec"

// The size of a model.
const (
	// MaxBranches is the most branches that a trellis has: the alphabet's size to the
	// power of the channel's length. That allows 6 taps for 2-PAM, and 3 for 4-PAM or QPSK.
	MaxBranches = 64
	maxTaps     = 6
	// maxIQStates limits BPSK to 5 taps, which saves a fifth of the memory.
	maxIQStates = 16
	// noiseOrder is the order of the autoregression. Without one, coloured 2-PAM is taken for four levels.
	noiseOrder = vec.LagCount - 1
	// leastNoise is the least power of the noise, in a signal of unit power. Sums in float32 show no less.
	leastNoise = 1e-5
	// spike is the amplitude, in a signal of unit power, beyond which a sample is taken for 0.
	// Six equal taps on 2-PAM reach 2.5, and noise passes 6 once in 500 million samples.
	spike = 6
	// smallSpike is that amplitude for a search, in an excerpt that has a larger spike too. Noise alone passes it too often.
	smallSpike = 3
	// ringing is the number of samples on each side of a spike that a search leaves out, as an equalizer spreads it over them.
	ringing = 4
	// A level is measured again without the spikes, up to levelRounds times, until settledPower of the power stays.
	levelRounds, settledPower = 8, 0.98
)

// Lengths, in symbols.
const (
	// laneLen is the stretch that each lane of a block decides.
	laneLen = 64
	// BlockLen is the number of symbols that a [Detector] decides at a time.
	BlockLen = vec.LaneCount * laneLen
	// detectMargin is how far a detector's lanes look past each end of their stretch. A
	// spectral null keeps two paths tied for n symbols with a chance of 2^-n.
	detectMargin = 24
	// searchMargin is the same for a search, to which a rare error does not matter.
	searchMargin = 8
	// Lead is the number of samples that a [Detector] needs before a block.
	Lead = noiseOrder + detectMargin
	// Lag is the number that it needs after one.
	Lag = detectMargin

	// excerptBlocks is the number of blocks in a search. Every other one is held out.
	excerptBlocks = 8
	// ExcerptLen is the most samples that a [Search] uses.
	ExcerptLen = excerptBlocks*BlockLen + excerptMargins
	// MinExcerptLen is the fewest.
	MinExcerptLen  = excerptBlocks*vec.LaneCount*8 + excerptMargins
	excerptMargins = noiseOrder + 2*searchMargin
	// MaxViews is the most views of one signal that a [Search] compares.
	MaxViews = 2
)

// The fits of a search.
const (
	// startNoise is the noise's share of the power at the start of a fit.
	startNoise = 0.1
	// quantileCount is the number of a view's quantiles that are kept. The medians of 4, 6 or 8 equal shares are among them.
	quantileCount = 48
	// spectrumFloor is the least that a start's spectrum is, as a share of its mean, and
	// spectrumLen the number of frequencies at which that spectrum is factored.
	spectrumFloor, spectrumLen = 0.01, 64
	// Each start has screenRounds of expectation-maximization on screenBlocks, and the best has up to polishRounds on all.
	screenRounds, screenBlocks, polishRounds = 8, 2, 30
	// converged is the gain of a round, in nats a symbol, below which a fit stops.
	converged = 3e-4
	// passCost is the work of a pass beyond that of its branches, counted in branches.
	passCost = 8
	// ridge is added to the diagonal of the normal equations, as a share of the number of samples.
	ridge = 1e-7
	// cellSamples is the fewest samples for each mean of a table.
	cellSamples = 8
	// transitionPrior is added to the count of each transition, as Krichevsky and Trofimov do.
	transitionPrior = 0.5

	// tailSigmas is the number of standard errors by which a view's kurtosis must be below that of noise.
	tailSigmas = 2.5
	// leastExcess is how far below it must be too, and half that for I/Q. Bits through six equal taps, which is
	// the nearest to noise that a trellis reads, have 0.33. So waiting in noise starts a search once in 100 million symbols.
	leastExcess = 0.25
	// maxFrequency is the fastest carrier that is looked for, in cycles a symbol. The
	// fourth power of a faster one is too easily taken for another's.
	maxFrequency = 0.1
	// lineThreshold is the power of a carrier's line over that of noise, in the mean of four periodograms. Noise passes it in one search in a thousand.
	lineThreshold = 5.5
	// stillSigmas is the number of standard deviations within which a carrier is taken to be still.
	stillSigmas = 3
)

// The choice among readings. Likelihoods are in nats a symbol.
const (
	// nullOrder is the order of the autoregression that stands for Gaussian noise of any spectrum.
	nullOrder = 32
	// tieMargin is the lead within which two alphabets tie. At 0.003, 2-PAM is now and then taken for 3-PAM.
	tieMargin = 0.01
	// growthMargin is the lead that a larger model of the same alphabet needs. It is worth 0.04 dB of noise.
	growthMargin = 0.005
	// sourceMargin is the lead over Gaussian noise that a reading needs, on a whole excerpt.
	// Noise and tones come within a third of it.
	sourceMargin = 0.02
	// plainEvidence is the lead over Gaussian noise at which a fit has found the signal's
	// structure. A longer channel that then gains nothing ends the search of its alphabet.
	plainEvidence = 0.1
	// maxSymbolErrors is the most of a source's symbols that may be expected to be wrong. With more,
	// the points have run together, and their mixture is only a way to draw a smooth density.
	maxSymbolErrors = 0.12
	// doubtfulErrors is the least share of wrong symbols in a reading that takes the highest bits of a larger alphabet for the source, and
	// the rest for noise. That happens if its channel is too long to be tried. A reading with more must also show with no channel.
	doubtfulErrors = 0.035
	// clearErrors is the share of wrong symbols below which no larger alphabet is tried.
	// An alphabet that is too coarse for the signal has 0.02 or more.
	clearErrors = 0.01
	// leastUse is the part of an even share that every symbol must have. Without it, an alphabet fits any of its subsets.
	leastUse = 0.3
	// leastGap is the part of its even gap that must lie between two learned levels. Without it, they can merge.
	leastGap = 0.25
	// fadeCorrelation is the correlation of neighbouring symbols' powers beyond which their levels are those
	// of a smaller alphabet that fades. Chance gives independent symbols a tenth of it.
	fadeCorrelation = 0.25
	// nullDepth is a channel's gain in power, as a share of its mean, below which it has a null.
	nullDepth = 0.02
)

// The guards.
const (
	// A local predictor has localOrder taps, and is refitted every localStep samples to about the last localMemory.
	localOrder, localStep, localMemory = 4, 4, 16
	// localLen is the most samples that it is scored on.
	localLen = 2048
	// WaveformLen is the most samples that [Examiner.Foretells] takes.
	WaveformLen = 4096
	// WaveformStep divides the number that it takes.
	WaveformStep = 2 * BlockLen
	// whiteShare is the least of a source's power that a predictor leaves, piece by piece. Chance alone leaves 0.97.
	whiteShare = 0.75
	// echoesInWaveform is the fewest periods that [Examiner.Foretells] must be given to find one. A filter
	// can only make pulses of a waveform with a longer period, and those are tested by their times.
	echoesInWaveform = 8
	// echoCorrelation is a waveform's correlation with itself a period before. Two stray impulses give at most 0.67.
	echoCorrelation = 0.7
	// clockedShare is the coherence of the labels' changes with one clock, beyond which they are oversampled.
	// Manchester code has 0.33, and 2.5 samples a symbol 0.76.
	clockedShare = 0.7
	// strayRuns is the most of the runs of oversampled labels that are one sample long, as errors and edges make some.
	strayRuns = 0.1
	// contextBits is the size of the table of contexts.
	contextBits = 12
	// predictableMisses is the share of labels that their past fails to predict, below which
	// they carry no data. A square wave gives 0.02, and a code with runs of 7 gives 0.25.
	predictableMisses = 0.04
	// codedMisses is that share for labels of which at most half are free. Independent bits give 0.5.
	codedMisses = 0.3
	// toneShare is the share of the symbols' power at one frequency beyond which they are a
	// tone. A square wave has 0.81, and a random pattern of 16 bits has 0.35.
	toneShare = 0.7
	// periodMisses is the share of labels that may differ from those a period before, beyond their errors.
	periodMisses = 0.02
	// periodSlack is the number of such differences that are allowed before their share means anything.
	periodSlack = 8
	// someRuns is the share of labels that must equal the one before, to show a period between two samples.
	// longRuns is that share for a pattern that also repeats exactly, as a short one can match by chance.
	someRuns, longRuns = 0.25, 0.75
)

// A detector's tracking. Lengths are in blocks.
const (
	// modelMemory is the number of learned blocks that a model is fitted to.
	modelMemory = 32
	// learnInterval is the gap between learned blocks, once the memory is full and nothing changes.
	learnInterval = 8
	// surpriseSigmas is how far a block's likelihood is from the usual, in standard deviations, when the signal has changed.
	surpriseSigmas = 4
	// surpriseMemory is the most blocks that are remembered after such a change.
	surpriseMemory = 3
	// presentShare is the part of the usual evidence that a block shows if it holds the signal.
	presentShare = 0.25
	// The shares of a block's error that are taken out of the gain, the phase and the frequency.
	gainStep, phaseStep, frequencyStep = 0.25, 0.7, 0.15
	// noiseStep is the factor by which a surprising block's noise is guessed to have risen.
	noiseStep = 8
	// retries is the most times that a surprising block is detected again, with a better gain and phase.
	retries = 4
)
