package detect

import (
	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/trellis"
)

// Lengths, in symbols.
const (
	// blockLen is the number that are decided together. It is also the stretch of a routine look, which gives the SNR to 0.3 dB.
	blockLen = trellis.BlockLen
	// flagLen is the number that share one record of whether they were locked.
	flagLen = 64
	// tickLen is the number between two turns of a search, or of a sequence detector.
	tickLen = 128
	// holdLen is the most that wait for the alphabet to be named: many times the slowest acquisition.
	holdLen = constellation.MaxBacklog
	// recentLen is the number that are kept if none wait: a search's excerpt, and a filter's delay.
	recentLen = 10 * blockLen
	// MaxInputDelay is the longest delay at which the equalizer's input can be read.
	MaxInputDelay = 256
	// outputLen is the most that are handed on at a time, of those that have waited.
	outputLen = 1 << 11
)

// The looks at an open eye. A noise is a standard deviation on each axis, in least distances between points.
const (
	// longLen is the stretch of the last look, and of a second try at an eye that is barely open. It gives 0.1 dB.
	longLen = 4096
	// tailLen is left out of the last look, as an equalizer's last outputs lack their later inputs.
	tailLen = 64
	// gapGrowth is the factor by which the gap between looks grows while they agree.
	gapGrowth = 4
	// defaultGap is the most that it grows to. A look costs about as much as equalizing 20,000 symbols.
	defaultGap = 1 << 21
	// noisyGap is that limit while errors are expected, so that their estimate follows the SNR, or while labels wait for a name.
	noisyGap = 1 << 14
	// guessGap is that limit while labels are written by a guess.
	guessGap = 4 * blockLen
	// A stretch has a dropout if dropoutLen symbols have less than dropoutShare of its power. Symbols
	// that are 0 two times in three do that by chance once in 200 looks.
	dropoutLen, dropoutShare = 32, 0.25
	// The codes of three levels use the middle one a third of the time or more, in runs that average 2. A gap
	// between bursts has less than leastZeros of the symbols, or runs that average more than gapRun.
	leastZeros, gapRun = 0.2, 5
	// The errors of pieces of pieceLen symbols differ by chance by a factor of 1.2, and not of unevenNoise.
	pieceLen, unevenNoise = 128, 1.4
	// clearNoise is the noise below which no other alphabet can fit. The nearest case is 16-PSK taken for 8-PSK, at 0.18.
	clearNoise = 0.14
	// strayNoise is the noise below which symbols that are not locked are still taken for the signal.
	strayNoise = 0.2
	// lostNoise is the noise beyond which the slicer has lost the points. An eye that can just be named shows 0.25, and no alphabet 0.29.
	lostNoise = 0.26
	// levelsGain is the SNR, in dB, that learned levels must gain in an eye that is not clear. Its wrong decisions give them up to 0.5.
	levelsGain = 0.7
	// noiseRise is the factor by which the noise must pass the last look's to call for another: far beyond chance.
	noiseRise = 1.5
	// lossRise is the factor by which the noise of flagLen symbols passes the usual when the slicer has lost the points.
	lossRise = 2
	// A spike's error is spikeError least distances or more, and spikeSigmas times the usual noise. Noise gives that once in a million symbols.
	spikeError, spikeSigmas = 0.75, 5
	// lostBitErrors is the share of a lost symbol's bits that are wrong: between a slip's quarter and a spike's half.
	lostBitErrors = 1.0 / 3
	// trackLen is the number of symbols that are labelled between corrections of the offset and the gain.
	trackLen = 256
	// offsetStep is the share of a slicer's correction of the offset that is kept. The equalizer has
	// centred the symbols, and a preamble of mostly one level would pull a quicker loop aside.
	offsetStep = 1.0 / 16
	// driftMemory is the number of symbols over which the carrier's mean frequency is taken.
	driftMemory = 8192
)

// The test of whether a block holds the signal.
const (
	// presenceBins is the number of bins of a symbol's size, which reach up to presenceReach times the RMS.
	presenceBins, presenceReach = 24, 3
	// binSpread of each bin's count is given to each neighbour, and fadedShare of the whole to noise, as the signal may fade.
	binSpread, fadedShare = 0.25, 0.1
	// One block in driftBlocks is tested for more noise, if no slicer watches for that. It is a look's concern at driftSigmas standard deviations.
	driftBlocks, driftSigmas = 64, 5
	// restingBlocks is the number of blocks for each that is tested, on a stream whose symbols nobody waits for.
	restingBlocks = 3
	// lossDelay is the most symbols that it takes this test, or the equalizer, to notice that the signal has gone.
	lossDelay = (restingBlocks + 2) * blockLen
	// presenceOdds is the log-likelihood ratio, in nats, at which the test ends. It errs once in 100,000 blocks.
	presenceOdds = 11.5
)

// The search by likelihood.
const (
	// worthwhileErrors is the bit error rate of an open eye above which a search is worth its cost.
	worthwhileErrors = 1e-4
	// betterErrors is the factor by which a reading must lower the symbol errors to replace another of its alphabet.
	betterErrors = 0.8
	// settleLen is the number of symbols after a lock that are left out of an excerpt, as the taps are still moving.
	settleLen = 1024
	// steadyLen is the length of a lock that gives a whole excerpt after those.
	steadyLen = settleLen + trellis.ExcerptLen
	// leastBurst is the shortest locked stretch that is searched when it ends.
	leastBurst = 1024
	// firstGap is the number of symbols that an equalizer is given to lock, before its input is searched.
	// The gap grows by gapGrowth with each search that changes nothing, up to longestGap.
	firstGap, longestGap = 1 << 13, 1 << 24
	// newsShare is the part of that gap which must pass if the lock has come or gone since.
	newsShare = 16
	// calmLen is the number of symbols with no such news after which the next starts the gaps afresh.
	calmLen = 1 << 17
	// glanceGap is the most symbols between two glances at an input that looks like noise.
	glanceGap = 1 << 15
	// searchWork is the least work that a symbol earns for a search: about 4 µs with SIMD, so that 256 symbols stall for 1 ms.
	searchWork = 2800
	// workRate is the work that a second of signal earns, if that is more. It is about a fifth of a desktop's core.
	workRate = 1.5e8
	// catchUp is the most blocks that a stream's sequence detector decides in a tick, while it is behind.
	catchUp = 3
	// reach is how far, in symbols, a reading's timing may be from the linear output's.
	reach = 48
	// lostBlocks is the number of blocks in a row without its signal after which a reading is in doubt.
	lostBlocks = 8
	// lostErrors is the share of wrong symbols beyond which a block is not locked.
	lostErrors = 0.18
	// agreement is the power by which the linear output may differ from the cleaned symbols, for it to take their place.
	agreement = 0.1
	// codeCorrelation is the correlation of neighbouring symbols that tells a code of three levels. Duobinary has 0.5, and AMI -0.5.
	codeCorrelation = 0.25
)
