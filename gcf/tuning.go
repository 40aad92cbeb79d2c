package gcf

import "github.com/deconv/deconv/internal/vec"

// Accuracy. Together these keep every value within 1e-5 of its definition.
const (
	// reach is the distance, in bandwidths, beyond which the kernel is under 2.3e-6.
	reach = 5.1

	// The kernel's transform has under 2.7e-6 of its weight beyond these
	// frequencies, in radians a bandwidth.
	realCutoff, iqCutoff = 4.7, 5.2

	// mostProducts is how many features in a row come from the one before. Each
	// product may add 1e-7 to their magnitude.
	mostProducts = 23

	// termsInFloat32 is how many cross spectra are added before the sum joins a
	// float64 total. Among many more, the smallest would be rounded away.
	termsInFloat32 = 64

	// fewPairsShare is the share of a job's pairs at lag 0 under which a lag takes the
	// direct sum. The transforms' rounding is about 2e-7 of the former.
	fewPairsShare = 1.0 / 8
)

// The grid of values.
const (
	// cellsInReach makes a cell cost about one term of the series.
	cellsInReach = 4

	// samplesPerCell keeps the search for the core cheap beside the work on it.
	samplesPerCell = 32

	// leastSide gives an I/Q grid room for a core of 38 bandwidths: 800 terms.
	leastSide = 32

	// gridOverDeciles is the grid's least width, in ranges from the first decile to
	// the ninth. For Gaussian samples it is 4 standard deviations either way.
	gridOverDeciles = 3.2
)

// The pace of a job.
const (
	// classifyingShare, over two, is the share of a job's time that sorts its samples
	// into cells, before its cost is known.
	classifyingShare = 0.1

	// haste lets a job end early, so that none is left over if its cost was a little higher than foreseen.
	haste = 1.25
)

// Costs choose a job's method and pace its steps; no value depends on them beyond
// its tolerance. The unit is about a third of a nanosecond with vector
// code, and one real pair of the direct sum without.
var (
	directCost = [2]float64{byVectors(0.8, 1), byVectors(0.8, 1.2)} // a real and an I/Q pair

	transformCost = byVectors(1.0, 0.5) // a term of the series, for each of n log2 n
	sampleCost    = byVectors(40, 6)    // sorting a sample into its cell, and its first feature
	pairCost      = byVectors(10, 1.5)  // a pair outside the core
	visitCost     = byVectors(12, 1)    // a step in the search for those

	// fewestLags is where long blocks start to pay, for Gaussian real and I/Q samples.
	fewestLags = [2]int{384, 5120}
)

// byVectors chooses between the costs with and without vector code.
func byVectors(with, without float64) float64 {
	if vec.Vectorized() {
		return with
	}
	return without
}
