package constellation

import "math"

// The limits of an [Identifier].
const (
	// MinSymbols is the shortest stretch that is identified. It takes about 256 to name every alphabet.
	MinSymbols = 64
	// MaxSymbols is the longest. Beyond it, a carrier's phase is seldom a straight line.
	MaxSymbols = 1 << 16
	// MaxFrequency is the fastest that the symbols may turn, in cycles a symbol.
	MaxFrequency = 0.005
)

// Amplitudes are relative to the stretch's RMS.
const (
	// falseAlarm is the chance of naming an alphabet in a stretch that has none. A
	// likelihood ratio passes 1/falseAlarm at most that often, by Markov's inequality.
	falseAlarm = 1e-5

	// spike is the amplitude beyond which a sample is left out. The farthest point of
	// any alphabet is at 1.6, or 2.3 when it is shaped.
	spike = 4.0
	// outlierShare is the part of the samples that may be anywhere below that, so that
	// a few of them do not set the variance of the rest.
	outlierShare = 0.002

	// bins is the length of a histogram from -spike to spike. It gives 256-QAM five a level.
	bins     = 256
	binWidth = 2 * spike / bins

	// leastUse is the part of an even share that every level must have. Without it, an
	// alphabet would be named for any subset of its points. Shaped 64-QAM has 0.2 to 0.4.
	leastUse = 1.0 / 12

	// lopsidedRatio is the ratio of two levels' variances beyond which they are not alike. Chance gives 30 samples of each that once in 2,500 times.
	lopsidedRatio = 4

	// searchLen is the number of symbols in which the carrier is sought and the alphabets are
	// ranked. The weakest line, that of 256-QAM, then stands 16 dB above its surroundings.
	searchLen = 512
	// lineFalseAlarm is the chance that one frequency of noise is taken for a line, which only costs time.
	lineFalseAlarm = 1e-4
	// designNoise is the noise, in least distances on each axis, for which the line's
	// weights are made: an eye that is just open.
	designNoise = 0.2

	// clearNoise is the noise, in least distances on each axis, below which no other alphabet
	// is tried. The nearest case is 16-PSK taken for 8-PSK, which shows 0.18.
	clearNoise = 0.14
	// closedNoise is the noise beyond which no alphabet is named, as a fine one then fits anything
	// lumpy. It is 4 % of errors for two levels, and 7 % on each axis for many.
	closedNoise = 0.28
	// mostNoise is the noise at which the search for a closed eye's SNR ends. Beyond it, points
	// outside a sample's neighbourhood would count. snrResolution, in dB, ends the search.
	mostNoise, snrResolution = 0.8, 0.2
	// decisionLoss is the most, in nats on each axis, that a fit to decisions falls short of its
	// mixture while the eye is open. On samples with no alphabet it loses ½·log(2πe/12), or 0.18.
	decisionLoss = 0.12
	// binGain and stepGain are the nats that a fitted density gains by chance: for each bin of a
	// histogram, and for each step of a monotone density, whose edge is fitted as well.
	binGain, stepGain = 0.5, 1.0
	// toneMargin is how many times the noise a tone's prediction error may be.
	toneMargin = 2

	// maxPasses limits each iterative fit. From a start within a decision region, they settle in 2 to 4.
	maxPasses = 6
	// settled is the relative change in the error's power at which a fit stops: 0.1 dB.
	settled = 0.025

	// neighbourhood is the distance, relative to the nearest, within which other points
	// add to a sample's likelihood. It takes in a grid's diagonals.
	neighbourhood = 1.6
	// negligible is the log of the likelihood ratio, in nats, beyond which a neighbour is left out.
	negligible = 7

	// leastNoise is the error's least power, which holds the SNR to 100 dB and keeps it finite.
	leastNoise = 1e-10
)

// eyeSigmas is the standard deviations by which each level reaches into an eye, as on an oscilloscope.
const eyeSigmas = 3

// The slicer's loops.
const (
	// errorLimit is the largest error, in distances from a point to a threshold.
	errorLimit = 2
	// levelMemory is the number of symbols over which the offset and the gain are followed.
	levelMemory = 256
	// phaseRate is the share of a phase error that each symbol corrects. The loop's
	// own noise is then 18 dB under the error.
	phaseRate = 0.03
	// fastestTurn is the most that the carrier may turn, in radians a symbol.
	fastestTurn = 4 * math.Pi * MaxFrequency
)

// slipErrors is the number of errors in 64 bits beyond which a PRBS has slipped. A slip gives
// about 32. At an error rate of 5 %, chance gives more than this once in 10⁸ words.
const slipErrors = 16
