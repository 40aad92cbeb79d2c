package pipeline

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/vec"
)

// When a flag is worth suggesting.
const (
	// Feedback must promise to lower the error by worthwhileGain, or 3 dB, if the eye is open.
	// If it is not, neededGain will do: a late echo's nulls are too narrow to be seen in full.
	worthwhileGain, neededGain = 2, 1.6
	// An image must make up leastImage of the output's error, which is worth half a dB. It cannot be
	// more than all of it: beyond mostImage, what was seen is a short pattern's own asymmetry.
	leastImage, mostImage = 0.1, 2
	// heavyKurtosis is an excess that symbols do not have through any channel, and
	// five standard errors beyond that of a thousand samples of noise.
	heavyKurtosis = 0.75
	// codeLags of the decisions' autocorrelation are tested, and their summed squares may be
	// codeChance times what chance gives on average. It passes that once in 10⁵ times.
	codeLags, codeChance = 8, 4.7
	// One run in strayRuns may be an error's.
	strayRuns = 10
)

// A Diagnosis is what the last inputs of a run showed about the signal's path.
type Diagnosis struct {
	// Uses has that of each of the source's channels.
	Uses [equalizer.MaxInputs]equalizer.Use
	// Image and FeedbackGain are as in [equalizer.Diagnosis].
	Image, FeedbackGain float64
	// TryFeedback says that there is a deep null, and TryWidelyLinear an image that
	// matters, and that the setting which deals with it is off.
	TryFeedback, TryWidelyLinear bool
	// DelayCost is the factor by which a bound on the delay raises the error, or 1.
	DelayCost float64
	// ShortestRun is the number of outputs that nearly every level of the first lasts for, if it has
	// an alphabet and no clock. Above 1, the input is oversampled or run-length limited.
	ShortestRun int
}

// ImageDB returns the image's power over the signal's, in dB, and whether there is one.
func (d Diagnosis) ImageDB() (float64, bool) { return 10 * math.Log10(d.Image), d.Image > 0 }

// diagnose returns the diagnosis, once the input has ended.
func (r *Receiver) diagnose() Diagnosis {
	seen, status, c := r.equalizer.Diagnose(), r.Status(), r.config.Equalizer
	d := Diagnosis{Image: seen.Image + status.FrontEnd.Image*status.FrontEnd.Image, FeedbackGain: seen.FeedbackGain, DelayCost: seen.DelayCost}
	copy(d.Uses[:], seen.Inputs)
	o, points := status.Each[0], r.detector.readers[0].Points()
	if !r.signal.Clocked {
		d.ShortestRun = shortestRun(points)
	} else if !status.ClockLocked { // The spectrum is then not that of a channel.
		return d
	}

	deepNull := d.FeedbackGain >= worthwhileGain || d.FeedbackGain >= neededGain && !o.Named()
	mayFeedBack := !c.Feedback && !status.Feedback && o.Symbols.Memory == 0 && c.Sources == 1 && c.Algorithm == equalizer.Auto && c.Source != equalizer.Impulsive && !r.signal.isSubband()
	if deepNull && mayFeedBack {
		isSymbols := o.Named() || r.gauge.probe.Kurtosis() < heavyKurtosis
		d.TryFeedback = isSymbols && !isLineCode(points, o.Symbols.Alphabet)
	}

	d.TryWidelyLinear = d.Image > 0 && !c.WidelyLinear && r.signal.Kind != frontend.OQPSK
	if share := d.Image / (o.Symbols.EVM() * o.Symbols.EVM()); o.Named() {
		d.TryWidelyLinear = d.TryWidelyLinear && !o.Symbols.Alphabet.Real() && share > leastImage && share < mostImage
	}
	return d
}

// shortestRun returns the length of the shortest runs of one point, but for a few that errors make.
func shortestRun(points []complex64) int {
	var runs []int
	for n, start := 1, 0; n < len(points); n++ {
		if points[n] != points[n-1] {
			runs, start = append(runs, n-start), n
		}
	}
	if len(runs) < strayRuns {
		return 0
	}
	slices.Sort(runs)
	return runs[len(runs)/strayRuns]
}

// isLineCode reports whether decided points are of two levels that depend on each other.
// A null is then the code's own, as no channel makes two levels out of more.
func isLineCode(points []complex64, a constellation.Alphabet) bool {
	if len(a.Points()) != 2 || len(points) <= codeLags {
		return false
	}
	squares := 0.0
	for lag := 1; lag <= codeLags; lag++ {
		correlation := vec.Dot(points[:len(points)-lag], points[lag:])
		squares += correlation * correlation
	}
	return squares > codeChance*codeLags*float64(len(points))
}
