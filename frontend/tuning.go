package frontend

import "github.com/deconv/deconv/internal/survey"

// Every constant of the front end. A "rate" as a unit is one symbol rate, which is to
// say one cycle a symbol.

// The chain's filters.
const (
	blockSymbols     = 32   // most symbols that are tuned at once, which keeps the mixer smooth under Doppler
	cheapBlock       = 256  // frames below which a block may have twice those, as its fixed costs would count
	promptSymbols    = 16   // the same where the delay is bounded
	minBlock         = 64   // fewest frames that are tuned at once
	minOutputRate    = 3    // rates: the least output rate that leaves the last filter a wide transition
	flatTo           = 0.9  // rates: the edge of a pulse with any usual roll-off
	cleanTo          = 1.2  // rates within which nothing may alias, as the link's own filter passes that much
	mirrorTransition = 0.2  // rates: the transition between a real input's signal and its mirror image
	minFMWidth       = 1.2  // rates: the main lobe of the narrowest FSK
	subbandPhases    = 1024 // positions between two samples of a subband, for a timing error near -60 dB
)

// The zoom on a stated band. Frequencies are in cycles a sample of what it gives.
const (
	zoomWidth  = 0.26 // of the band, at most
	zoomMiddle = 0.22 // of the band
	zoomPass   = 0.42 // edge of the filter's pass band, which leaves a quarter of the band's width beside it
	zoomMargin = 0.75 // widths of the band within which its middle is too near the input's DC offset
	minZoom    = 4    // least ratio that is worth a stage
	maxZoom    = 1024 // greatest ratio
)

// The blanker.
const (
	spikeAlarm = 16 // a block's largest square over its mean power, from which it is searched for spikes: 4 sigma
	spikeLimit = 40 // a spike's power over the usual, which real noise exceeds once in 10⁶ samples
)

// The notch.
const (
	notchAlarm = 0.1 // share of a block's power by which its correlation at half a symbol must be negative
	notchEdge  = 0.6 // rates from the centre within which a tone may be the signal's own
	notchShare = 0.4 // share of a block's power that a tone must have
)

// The DC offset.
const (
	offsetMemory    = 1 << 16 // symbols averaged, of which the signal then leaves -48 dB
	offsetPiece     = 16      // fewest symbols in a piece, whose mean is one measurement
	groupPieces     = 16      // pieces in a group, whose scatter tells an offset from the signal
	offsetThreshold = 16      // ratio of powers at which there is an offset: 4 sigma
	offsetStep      = 36      // ratio of powers at which it has stepped, which chance gives once in 10⁸ groups
)

// Following the carrier.
const (
	fineTolerance   = 0.006                     // rates by which a measured carrier may stray, which costs the taps nothing
	coarseTolerance = 0.03                      // likewise for a carrier that is known only from the spectrum's shape
	skirtTolerance  = 0.075                     // rates from 0 within which such a carrier is likelier to be at 0
	fmTolerance     = 0.08                      // likewise for the mean frequency of FSK, which its data moves
	shortestHop     = 128                       // symbols between measurements while the carrier moves
	longestHop      = 2048                      // symbols between measurements while it is still
	longestTrust    = 1 << 14                   // symbols for which a later stage's carrier goes unchecked
	longestAudit    = 2 * survey.MaxMeterWindow // symbols for which a check is then tried
	minChange       = 0.35                      // share by which the autocorrelation changes at a jump of 0.11 rates: 3 sigma
	watchMemory     = 8                         // shortest hops averaged into the autocorrelation's usual value
	pursuitHops     = 2                         // hops in which an error would be closed, which exceeds the measurement's delay
	minPatience     = 512                       // symbols with no carrier before a new search
	maxPatience     = 1 << 15                   // the same, after searches that find the signal unmoved have doubled it
)

// A recording's track.
const (
	minJump  = 4       // tolerances off its course, beyond which the track steps between two segments and does not glide
	maxKnots = 1 << 16 // corners of the track
)

// Searching.
const (
	firstLook       = 1 << 12 // frames of the first look, if the rate is not known
	shortLook       = 1 << 15 // frames of a short look, if the rate is not known
	firstSymbols    = 512     // symbols of the first look, if the rate is known
	shortSymbols    = 2048    // symbols of a short look, if the rate is known
	searchesASecond = 4       // most short looks a second, on a stream whose sample rate is given
	rivalWait       = 1 << 17 // frames for which a finding that is not decisive must stay the best
	maxFramingRate  = 0.13    // cycles a sample below which a line may be the framing of symbols that come once a sample
	maxAlias        = 0.27    // rates within which a signal that returns may show an alias of its carrier
	centerReach     = 1.5     // widths by which a signal that was asked for may have moved when it returns
	guessTolerance  = 0.1     // rates within which the middle of a band is its carrier
	assumedWidth    = 3       // rates: the width of a signal that has not been found, which is enough for most FSK
)

// The default look-ahead.
const (
	findingValues       = 3 << 18 // values of each input, if the rate is not known: 1,500 I/Q symbols at 1/250 of the band
	aheadSymbols        = 8192    // symbols, if the rate is known, which show a roll-off of 0.1
	statedValues        = 1 << 17 // values of each input to which those are cut
	minAheadSymbols     = 768     // symbols below which they are not cut
	maxDefaultLookAhead = 1 << 21 // frames, at any rate
)

// The work that each frame of the input earns.
const (
	tickFrames       = 256     // frames between two turns of the search or the playback
	searchWork       = 1500    // of the survey, in its units of about a nanosecond
	minPace          = 1.5     // fewest held frames that are played
	maxPace          = 8       // most held frames that are played
	paceSymbols      = 0.3     // symbols that are played, between those limits
	calibratedRate   = 256     // held frames whose DC offset is measured
	slackShare       = 0.25    // share of the look-ahead that may come in while it is surveyed
	statedSlackShare = 0.125   // the same at a stated rate, whose survey is quicker
	minSlack         = 1 << 13 // fewest frames that may do so, which is more than a block
)
