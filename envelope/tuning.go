package envelope

// The sizes of a segment and of its spectrum.
const (
	// periodsOfHighest is the fewest periods of the highest line in a segment, so
	// that the slip spans several bins.
	periodsOfHighest = 256

	// periodsOfLowest is the fewest of the lowest line, which leaves a floor between its harmonics.
	periodsOfLowest = 64

	// maxSegment bounds the memory, in samples: 44 s at 48 kHz.
	maxSegment = 1 << 21

	// maxLineRatio bounds the number of bins.
	maxLineRatio = 100

	// topOverLine is where the spectrum ends, in multiples of the highest line:
	// beyond its last harmonic, with room for the slip and the floor.
	topOverLine = Harmonics + 1

	// With no lines, the spectrum ends at searchTop Hz, which covers bearings
	// to about 3,600 rpm, or in proportion at rates above 48 kHz. The segment is
	// the one for a line a tenth as high.
	searchTop         = 1000
	searchRateOverTop = 48
	searchTopOverLine = 10

	// windowParts is the number of sums in which a window's segments are kept.
	windowParts = 8

	// levelBlock is the most samples whose moments are taken in one piece.
	levelBlock = 1024
)

// Deconvolution.
const (
	// toneCell is the number of bins over which the input's floor is taken as
	// level: enough to fix it to 1 dB, and far narrower than a resonance.
	toneCell = 64

	// toneLimit is the power, over that floor, to which a bin is cut down. One
	// bin of noise in fifty is higher, and loses little.
	toneLimit = 4

	// mostSplits is the number of the narrowest bands that fill the whole one.
	mostSplits = 16

	// narrowestOverTop is their least width, in widths of the envelope spectrum.
	// A narrower band weakens the last harmonic, and costs more for its width.
	narrowestOverTop = 2

	// medTaps is the length of the MED filter. It works on the analytic signal
	// at half the rate, so this spans 32 samples of the input.
	medTaps = 16

	// medIterations is what the instruction budget allows. On real bearings,
	// twice as many raise a line by less than 1 dB.
	medIterations = 5

	// medLoading is added to the diagonal of the autocorrelation matrix, as a
	// share of it. It bounds the filter's gain at 50 dB, above float32's rounding.
	medLoading = 1e-5

	// knockLimit caps a squared envelope, in multiples of its usual mean, so
	// that one knock cannot outweigh hundreds of impacts. Noise stays under it.
	knockLimit = 30

	// knockParts is the number of parts of a segment whose median is that mean.
	knockParts = 31
)

// Following the speed with no tachometer.
const (
	// The vibration itself is resampled if the speeds in a segment spread over more
	// than the share steadySpread, which is rounding, and less than straightSpread.
	steadySpread   = 1e-9
	straightSpread = 0.4

	// tonesOverTop is where the tones that guide it end, in multiples of the envelope spectrum's end.
	tonesOverTop = 2

	// tonesWeight is the say of the tones, beside the envelope's. Hum and other
	// machines make tones too, and it is the envelope that must come out sharp.
	tonesWeight = 0.3

	// A frame, in which the speed counts as steady, holds framePeriods periods of the
	// highest line, and at least frameTurns turns so as to part the shaft's harmonics.
	// A segment is at least leastFrameRatio frames long.
	framePeriods    = 32
	frameTurns      = 6
	leastFrameRatio = 4

	// maxPeaks is the number of a spectrum's peaks that are used.
	maxPeaks = 12

	// frameCell is the number of a frame's bins over which its floor is taken as level.
	frameCell = 32

	// A frame's peak has at least framePeakRatio times the floor's power. Its weight
	// is its height over framePeakBase, up to frameHeightLimit, both in dB.
	framePeakRatio   = 2.5
	framePeakBase    = 3
	frameHeightLimit = 20

	// ridgeCell is the step between the speeds that a frame may have, as a share.
	// They reach ridgeReach steps either way within a segment.
	ridgeCell  = 0.0015
	ridgeReach = 160

	// ridgeSlew is the most steps between two frames of the first path: 30 % a second at 1,800 rpm.
	ridgeSlew = 20

	// ridgeStiffness is the cost of a step, as a share of a frame's usual score. A
	// jump to a sideband, some 15 % away, then costs more than a frame can gain.
	ridgeStiffness = 0.015

	// ridgeIterations is the number of times that the path is improved, and
	// ridgeCost is the work of each, as the points of a transform.
	ridgeIterations = 2
	ridgeCost       = 1 << 14

	// ridgeSmoothing is the number of passes of [1 2 1] over the path. They take
	// out the errors that are too quick for autofocus to correct.
	ridgeSmoothing = 4

	// A peak's place is good to markReach bins of a frame, and at best to leastMarkReach steps.
	markReach      = 0.6
	leastMarkReach = 2

	// segmentPeakRatio is the least power of a segment's peak, over the floor, and
	// noisePeak is the height, in dB, of the highest that noise makes.
	segmentPeakRatio = 6
	noisePeak        = 10.0

	// Autofocus uses lines with at least focusSNR times the power of the noise that
	// is cut out with them. Beyond focusSNRLimit, a line's own jitter is the greater error.
	focusSNR      = 1
	focusSNRLimit = 30

	// focusDamping holds the correction where the taper leaves little signal, as a share of the mean weight.
	focusDamping = 0.02

	// The last correction uses tones above 1/highTonesFrom of the spectrum that have
	// highToneRatio times the floor's power, with highToneReach cells on either side.
	highTonesFrom = 16
	highToneRatio = 30
	highToneReach = 24

	// sharpPeaks is the number of peaks by which an angle is judged, and sharperBy
	// is what it must gain over a simpler one, in dB. Fitting noise gains less.
	sharpPeaks = 4
	sharperBy  = 1

	// maxScale is the most by which a segment is resampled to the others' speed.
	// The last harmonic then still lies within the spectrum.
	maxScale = 1.25

	// alignMemory is the number of segments whose peaks a new one is aligned to.
	// Each is good to alignReach bins.
	alignMemory = 16
	alignReach  = 2

	// alignStep is how far the last bin moves between the speeds that are tried, in bins.
	alignStep = 0.5

	// A new speed must match better than the last by the share alignMargin. One that
	// is alignJump away, as a share, must match twice as well.
	alignMargin = 0.05
	alignJump   = 0.15

	// leastMatch, in dB², is one peak that stands 2 dB over noisePeak, in both.
	leastMatch = 4
)

// focusReaches are the resolution cells on either side of a peak that each iteration of autofocus uses.
var focusReaches = [...]int{16, 10}

// Tachometers.
const (
	// tachometerHeadroom is the speed, over the stated one, for which the spectra
	// are laid out if the sample rate allows.
	tachometerHeadroom = 4

	// leastTurns is the fewest turns in a segment that part the shaft's harmonics.
	leastTurns = 6

	// leastCells is the fewest resolution cells that a slow segment must have in the spectrum.
	leastCells = 32

	// pulseSwing is the least that pulses swing either way, as a share of their mean.
	pulseSwing = 0.1

	// A pulse is regular if its interval is within the share pulseJitter of the one
	// before. Of true pulses, at most the share irregularPulses are not.
	pulseJitter     = 0.3
	irregularPulses = 0.2
)

// The test for a periodicity.
const (
	// floorCells is the width of the median that is the envelope spectrum's floor,
	// in units of the resolution. It fixes the floor to 1 dB in one segment.
	floorCells = 64

	// firstCell is the lowest frequency clear of the taper's own spectrum, in the same units.
	firstCell = 3

	// mainLobe is how far a peak reaches either way under a Hann window, in the same units.
	mainLobe = 2

	// coincidenceCells is the difference, in the same units, within which two measured frequencies are one.
	coincidenceCells = 0.75

	// widestSkirt is the most that a peak spreads either way, as a share of its frequency.
	widestSkirt = 0.03

	// falseAlarm is the chance that noise alone passes the threshold in one
	// reading: once in 12 days at a reading every 10 s.
	falseAlarm = 1e-5

	// lead is a clear difference between two heights, in dB.
	lead = 3

	// A family is only a harmonic of a slower periodicity, such as the shaft's, if
	// the other harmonics of that have the share combShare of its height in dB.
	combShare = 0.6

	// maxOrder is the highest harmonic that a family is suspected of being.
	maxOrder = 16

	// takenSidebands is the number of sidebands, on either side of each harmonic, that belong to a fault.
	takenSidebands = 4

	// sidebandExcess is the most by which a family of sidebands stands over its carrier, in dB.
	sidebandExcess = 6

	// In a train of blows, the harmonics up to sharpHarmonics are on average at most
	// sharpFall dB under the first ones. Those of a slow swell fall much faster.
	sharpHarmonics = 8
	sharpFall      = 9

	// strongSwell is how far over the threshold, in dB, impacts once or twice a turn
	// are worth a report. The envelope of a healthy machine swells at those rates too.
	strongSwell = 10

	// A higher periodicity decides the verdict in a line's place if it has overshadowRatio
	// times the amplitude, or stands overshadowHeight dB over a line that is barely present.
	overshadowRatio  = 10
	overshadowHeight = 9

	// clippedSamples is the fewest samples of a clipped segment that repeat its
	// extremes. Rounding to whole counts makes only one or two do so.
	clippedSamples = 8

	// A family is a product of clipping if it is a multiple of a tone whose bin has the
	// share clippedToneShare of the input's power, to within clippedToneCells of the
	// resolution at the tone: 0.3 % of a usual shaft's speed, which is less than a bearing's slip.
	clippedToneShare = 0.02
	clippedToneCells = 0.25

	// mainsTolerance is how far a grid strays from its frequency, as a share.
	mainsTolerance = 0.002

	// maxFindings is the most periodicities that are explained beside the lines', and
	// maxPeriodicities is the length of the list in a reading.
	maxFindings      = 8
	maxPeriodicities = 5
)

// The search for the speed.
const (
	// shaftHarmonics of the shaft's tone, and shaftSidebands on either side of a
	// fault's harmonics, are evidence of a speed.
	shaftHarmonics = 8
	shaftSidebands = 2

	// Each counts by how far it stands over the height that noise passes with the
	// chance binChance. That is at least leastBinHeight dB, as a floor is never level.
	binChance      = 0.01
	leastBinHeight = 5

	// evidenceLimit is the most that one counts, in dB, so that several outweigh one stray tone.
	evidenceLimit = 15

	// leastEvidence is the sum that shows a speed, in dB. One tone 16 dB high is enough.
	leastEvidence = 8

	// farthestSpeed is the factor, either way from the stated speed, within which a wrong one is noticed.
	farthestSpeed = 2.2
)
