package survey

// Every constant of the survey. A "rate" as a unit is one symbol rate.

// MinSamplesPerSymbol is the least at which a symbol rate can be found.
const MinSamplesPerSymbol = 1.5

// Divisors are kept above 0 by these.
const (
	tiny   = 1e-300
	tiny32 = 1e-30
)

// The cost of work, in the units of [Survey.Advance].
const (
	// MaxStep is the most work that one step does.
	MaxStep = 1_250_000

	samplesAStep      = 1 << 15 // inputs that one step filters or sums
	binsAStep         = 1 << 12 // bins of the spectrum that one step smooths
	tunerWork         = 4       // for each input of the down-converter
	designWork        = 30_000  // to design the down-converter's filters
	tapWork           = 60      // to design one tap
	medianWork        = 10      // for each value of a median
	bandWork          = 10      // to compare a band with its flanks, or with another band
	trialWork         = 120     // for each symbol of a trial
	blocksAStep       = 32      // blocks of a trial in one step
	discriminatorWork = 25      // for each sample
)

// Limits of memory.
const (
	maxPending    = 32  // steps that wait at once
	readingsATask = 12  // that are credible
	extraTasks    = 5   // beside the bands that stand out: four that are examined regardless, and baseband
	maxFindings   = 48  // signals in one input
	maxListed     = 128 // bands that stand out in one spectrum
	linesAPiece   = 6   // peaks followed up in one piece of a periodogram
)

// The spectrum.
const (
	minSegments     = 16      // fewest segments averaged, so that a bin is steady to about 1 dB
	maxSegments     = 128     // most segments averaged, to bound the work
	minBins         = 64      // fewest bins
	usualBins       = 1 << 13 // bins that resolve a signal 1/1000 of the band wide
	minStatedBins   = 1 << 10 // fewest bins for a stated rate
	maxBins         = 1 << 16 // most bins, for a stated rate that needs more than usual
	binsASymbolRate = 16      // bins that a stated rate needs
	minToneRatio    = 3       // ratio to the running median at which a bin holds a tone
	toneBins        = 7       // length of the running median; a tone under the Hann window fills less than half
)

// Waiting in steady noise.
const (
	quietGroup  = 4   // bins in the narrowest band that is compared
	quietSigmas = 4.5 // standard deviations by which a band must change; chance gives that in one look of a hundred
	maxDip      = 0.5 // share of the mean power below which a segment may hold a burst
	maxSkipped  = 15  // most looks in a row that are skipped
)

// The bands that stand out in it.
const (
	narrowestBand = 6    // bins
	bandStep      = 1.25 // ratio between the widths that are tried
	flankShare    = 0.25 // width of each flank, over the band's
	bandSigmas    = 5    // standard deviations by which a band must stand out; noise gives about one in a spectrum
	minContrast   = 0.1  // nepers by which a band must stand out, which is less than any signal that could be decoded
	sameBand      = 0.6  // overlap over union, above which two bands are one
	maxBands      = 12   // bands examined in one survey
	skirts        = 1.7  // width examined, over the band's: at a low SNR a band is the pulse's flat top alone
)

// A signal's extent.
const (
	linearReach   = 0.9   // rates from its centre within which a signal ends
	fmReach       = 1.5   // widths of its band within which FSK ends, as it has long skirts
	coreWidth     = 0.9   // rates that no two signals share
	sideLobeLevel = 0.25  // most power of a side lobe, over the signal's, times the square of its distance in rates
	periodicShare = 0.9   // share of the power in tones from which an input is a periodic waveform
	patternPower  = 4     // ratio of powers beyond which two findings in one place are not the same signal
	edgeLevel     = 1.5   // ratio to the noise floor at which a signal is taken to end
	minEdgeShare  = 1e-3  // least ratio of a baseband signal's power near half its rate to its mean
	edgeDepth     = 1e-4  // ratio to its own peak at which a signal is taken to end
	minSNR        = -20.0 // lowest SNR that is reported, in dB
)

// The stretch of a band that is examined.
const (
	maxStretch          = 1 << 15 // most samples, which are enough to show a roll-off of 0.1
	maxFrugalStretch    = 1 << 13 // most samples for a stated rate in little memory, which show a roll-off of 0.2
	minStretch          = 128     // fewest samples
	stretchOversampling = 4       // samples a symbol that are reserved for a stated rate
	minCycles           = 500     // cycles of a band's width in the shortest stretch that shows offset QPSK
	loudestSteps        = 64      // positions tried for the loudest stretch, within one stretch's length
	maxOversampling     = 32      // most samples a symbol
	levelSpan           = 64      // cycles of a band's width over which its level is evened out
	levelPieces         = 4       // measurements of the level in that span
	minSpan             = 4       // fewest samples or bins that are summed into one measurement
)

// Lines in a periodogram.
const (
	falseAlarms   = 1e-7  // chance of a line in a periodogram of noise; a search may go on for days
	floorBins     = 128   // fewest bins from which a floor is taken
	floorPieces   = 32    // most pieces, each with a floor of its own
	rateTolerance = 0.006 // share by which a stated rate may be wrong, which is what the link's clock follows
	weakMargin    = 0.42  // times the threshold at which a line is worth a trial; noise gives one in ten periodograms
	ampleMargin   = 3     // times the threshold at which a line is beyond doubt
	harmonicShare = 0.6   // share of a line's strength with which one at a whole fraction of it is the true rate
	maxHarmonic   = 16    // highest harmonic that is recognised
)

// The lines of PSK, QAM and offset QPSK.
const (
	whiteningSteps   = 16   // pieces of a band's width that are each made flat
	deepestWhitening = 1e-3 // share of the band's level below which lies a filter's stop band, and not the signal
	minShare         = 0.1  // least share of a bin that is taken for signal, in case the band's edges hold more than noise
	toneLimit        = 3    // times its neighbours' RMS at which a bin is clipped
	slowestRate      = 0.25 // least symbol rate over a band's width, which the side lobes of square pulses widen
	fastestRate      = 1.6  // greatest symbol rate over a band's width, which a lossy channel narrows
	linesABand       = 2    // lines followed up, as a narrow neighbour may lie in a band's skirt
	coherenceSteps   = 32   // measurements of the skirts' coherence in one symbol rate
	minCoherence     = 0.06 // coherence of symbols 2 dB below the noise
	ampleCoherence   = 0.25 // coherence of symbols 3 dB above the noise
	mirrorReach      = 1.5  // rates from either end of a real spectrum within which the side lobes of the mirror image matter
	cutSkirt         = 1.1  // ratio of two coherences of one signal, beyond which the lesser has lost part of a skirt
	pairBalance      = 3    // greatest ratio that a channel leaves between the two lines of offset QPSK
)

// The line of a baseband signal, and of FSK.
const (
	maxProposals     = 6    // rates that are tried
	tonesRemoved     = 3    // tones whose removal a line must outlast
	toneReach        = 8    // bins removed on each side of a tone
	minSurviving     = 0.02 // share of its height that the line must keep, which the tones' leakage cannot give
	combTolerance    = 0.05 // share of a comb's spacing within which a line belongs to it
	combMargin       = 10   // times the threshold at which a harmonic would show the rest of its comb
	fmOctaves        = 6    // octaves below its width in which the rate of FSK is sought: an index up to about 30
	maxFMKurtosis    = 1.7  // kurtosis of the band; a constant envelope gives 1, and noise 2
	maxAudioKurtosis = 4    // kurtosis of the frequency of FSK; noise has 3
	outerLevel       = 1.35 // most that the outer tones deviate, over the RMS deviation: that of four levels
	carsonRates      = 2.3  // rates by which audio tones are wider than their outer two are apart
	steadySpan       = 512  // samples in which FSK must show its envelope; noise is then 3 sigma from passing
	steadyKurtosis   = 1.12 // kurtosis that filtered PSK exceeds, even with no noise
)

// The trial.
const (
	trialBlock       = 64    // symbols that share a timing, a level and a carrier
	trialPhases      = 8     // timings tried in a symbol
	trialTimeSteps   = 32    // phases of the trial's filter in a symbol
	trialPass        = 0.35  // rates: the pass band of that filter
	trialStop        = 0.95  // rates: its stop band
	trialFloor       = 0.02  // share of the power that counts as noise however clean a block is, so that no block outweighs many
	maxTrialKurtosis = 2.2   // kurtosis above which a block has no levels; four have 1.64
	levelRounds      = 2     // rounds of deciding and fitting
	searchNats       = 12.0  // nats that the search for a block's carrier gives noise once in a thousand blocks
	maxTrialTurn     = 0.3   // cycles a symbol within which the square of BPSK has its line
	oversampledShare = 0.78  // share of a block's changes at one position that marks it oversampled; Manchester code has two thirds
	predictorOrder   = 8     // past symbols from which the next is predicted
	signContext      = 8     // signs from which the next is predicted
	envelopeSamples  = 1.5   // independent samples of the envelope of FSK in a symbol
	tieWeight        = 2     // by which the simpler reading is favoured, where two are true of one signal
	contrastWeight   = 3     // most gain of PSK, over the contrast between its two timings
	decisiveNats     = 500   // nats that leave no doubt: some 500 clean symbols
	decisiveGain     = 0.5   // nats a symbol that they must come from: two levels, 9 dB above the noise
	decisiveKurtosis = 1.2   // of the envelope, below which FSK leaves no doubt: that of a carrier 10 dB above the noise
	chanceNats       = 0.005 // nats a symbol tried that a wrong reading gains by chance runs
	minRunNats       = 30    // nats that a run of blocks must gain to count
	maxBlockLoss     = 0.25  // most nats a symbol that one block counts against a run
	oppositeMargin   = 0.1   // nats a symbol by which chance sets two timings of a block apart
)

// Codes that change within every bit.
const (
	maxRepeats      = 1    // pairs in a block that may fail to change, by an error
	minCodeHarmonic = 0.12 // third harmonic below which it is FSK; that has up to 0.08 off the air, and rounded codes 0.18 or more
	maxCodeHarmonic = 0.5  // third harmonic above which it is BPSK
	biphaseWeight   = 16   // times its gain that the reading counts, which outweighs those of the other two signals
	harmonicReach   = 8    // symbols on each side of one measurement of the third harmonic
)

// The carrier's line.
const (
	meterRate     = 4    // samples a symbol, at which the square of offset QPSK does not alias
	meterPass     = 0.35 // rates: the pass band of a filter that is near a matched one
	meterStop     = 0.95 // rates: its stop band
	meterPhases   = 128  // phases of that filter in one symbol
	carrierAlarms = 1e-6 // chance of a line in one periodogram of noise; a single false one is voted down
	minFlatness   = 0.05 // share of the square's power in the line of BPSK; I/Q imbalance or a weak tone gives less
	maxTone       = 0.3  // share of the power in one line, above which the signal is a tone
	minKeyedTone  = 0.15 // share of the power in the carrier of OOK, which has a half when there is no noise
	minPi4Offset  = 0.3  // rates from 0 beyond which a line in the fourth power may be one of π/4-QPSK's two
	minTwinShare  = 0.05 // least ratio of powers between those two, which an echo makes unequal
	minLoneRatio  = 8    // of a line of offset QPSK to its surroundings; noise there reaches 5 or 6
	oqpskReach    = 0.25 // rates searched about the lines of offset QPSK; further off, the rest of its square is much stronger
)

// MeterWindows are the spans, in symbols, in which the carrier's line is sought: short
// for Doppler, and long for a weak line.
var MeterWindows = [...]int{128, 512, MaxMeterWindow}

// MaxMeterWindow is the longest of the [MeterWindows].
const MaxMeterWindow = 2048
