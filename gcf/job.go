package gcf

import (
	"github.com/deconv/deconv/internal/vec"
)

// A job sums the kernel over the pairs whose later sample is in one block. The
// samples in the core of their distribution go through an [expansion], and the
// few near pairs that have a sample outside it are taken one by one. Where that
// would cost more than the direct sum, it takes that.
//
// It works in steps, and its result does not depend on when they are taken.
type job struct {
	config Config
	directSum
	cells      cells
	expansion  expansion
	correlator correlator

	sums            []tally
	first, from, to int64 // the pairs lie in [first, to), and their later samples in [from, to)
	bandwidth       float64
	direct          bool    // whether every lag takes the direct sum
	fewPairs        float64 // a lag with no more takes it anyway

	stage       stage
	next, steps int     // the step of that stage which is due, and how many it has
	counting    bool    // the feature in hand is the one that counts the finite pairs
	neighbour   int     // while pairing: of the cell whose number is next
	point       int     // in that cell
	spent, cost float64 // so far and in all, as tuning.go counts them
	share, due  float64 // of the time that has passed, and the work that it has paid for
}

// A stage is a kind of step. They follow in this order, but for the first. Those from
// loading to draining are repeated for each term of the series. If some samples are not
// finite, those three also come straight after classifying, to count the pairs.
type stage int

const (
	finished    stage = iota
	classifying       // a piece of the samples, into cells
	sorting           // a piece of them, by their cells
	loading           // a piece of a feature
	correlating       // a part of its transforms
	draining          // a part of the transform that brings the sums back
	pairing           // the samples of two cells
	summing           // the direct sum at one lag
)

func newJob(config Config, h *history, s *schedule) job {
	n := config.transformLen()
	return job{
		config: config, directSum: newDirectSum(config, h, s),
		cells: newCells(n, config.frameLen()), expansion: newExpansion(n), correlator: newCorrelator(config),
	}
}

// start readies the job to set sums from the pairs that have no sample before
// oldest, and the later one in [from, to), which lies within a block.
func (j *job) start(sums []tally, oldest, from, to int64) {
	clear(sums)
	j.first, j.from, j.to, j.bandwidth = max(oldest, from-int64(len(sums)-1)), from, to, *j.schedule.of(from)
	j.sums = sums[:min(int64(len(sums)), to-j.first)]
	j.correlator.start(j.len(), int(to-from), len(j.sums)-1)
	j.cells.lay(j.samples(), j.bandwidth*historyGain)
	j.cost, j.spent, j.share, j.due = float64(j.len())*sampleCost/classifyingShare, 0, 0, 0
	j.enter(classifying, vec.Pieces(j.len()))
}

func (j *job) len() int { return int(j.to - j.first) }

// samples returns the coordinates of the job's samples. The second may be nil.
func (j *job) samples() (x [2][]float32) {
	for d, values := range j.history.x {
		x[d] = values[j.history.index(j.first):j.history.index(j.to)]
	}
	return x
}

// laterSamples returns how many samples have a partner at a lag, finite or not.
func (j *job) laterSamples(lag int) int { return int(j.to - max(j.from, j.first+int64(lag))) }

// workUntil does the work that is due when a share of the job's time has passed.
func (j *job) workUntil(share float64) {
	j.due += haste * j.cost * (share - j.share)
	j.share = share
	for j.stage != finished && j.spent < j.due {
		j.step()
	}
}

func (j *job) finish() {
	for j.stage != finished {
		j.step()
	}
}

func (j *job) enter(s stage, steps int) { j.stage, j.next, j.steps = s, 0, steps }

// step takes the step that is due, and enters the next stage if that was the last of its own.
func (j *job) step() {
	from, to := vec.Piece(j.next, j.len())
	switch j.stage {
	case classifying:
		j.cells.classify(j.samples(), from, to)
		j.spent += float64(to-from) * sampleCost / 2
	case sorting:
		j.cells.sort(j.samples(), from, to)
		j.spent += float64(to-from) * sampleCost / 2
	case loading:
		j.correlator.load(j.next, j.feature(from, to))
		j.spent += j.correlator.stepCost()
	case correlating:
		j.correlator.add(j.next, j.featureWeight())
		j.spent += j.correlator.stepCost()
	case draining:
		j.correlator.drain(j.next, j.take)
		j.spent += j.correlator.stepCost()
	case pairing:
		j.pair()
		return
	case summing:
		j.sum()
		return
	case finished:
		return
	}
	j.next++
	if j.next == j.steps {
		j.leaveStage()
	}
}

func (j *job) leaveStage() {
	c := &j.correlator
	switch j.stage {
	case classifying:
		j.chooseMethod()
		j.count()
	case loading:
		j.enter(correlating, c.addSteps())
	case correlating:
		if j.counting || j.expansion.isLast() || c.terms == termsInFloat32 {
			j.enter(draining, c.drainSteps())
		} else {
			j.nextTerm()
		}
	case draining:
		if j.counting {
			j.counted(j.sums[0].pairs)
		} else {
			j.nextTerm()
		}
	default:
		j.startSeries()
	}
}

// chooseMethod chooses the core, or the direct sum if that may be cheaper.
func (j *job) chooseMethod() {
	j.cells.total()
	// Each lag has a partner for every sample of the block, less one for each step by which it outreaches the samples before.
	lags, n := float64(len(j.sums)-1), float64(j.len())
	beyond := max(lags-float64(j.from-j.first), 0)
	pairs := lags*float64(j.to-j.from) - beyond*(beyond+1)/2

	fast, atWorst := j.cells.chooseCore(j.correlator.cost(), min(1, 2*pairs/(n*n)))
	j.cost = pairs * directCost[len(j.history.x)-1]
	j.direct = atWorst > j.cost
	if !j.direct {
		j.cost = fast
	}
}

// count finds the weight of the finite pairs at each lag, or starts the steps that do.
func (j *job) count() {
	j.counting = !j.cells.allFinite()
	if j.counting {
		j.cost += 2 * j.correlator.cost()
		j.enter(loading, j.correlator.pieces())
		return
	}
	most := j.config.mass(int(j.to - j.from))
	for lag := range j.sums {
		j.sums[lag].pairs = most
		if j.first+int64(lag) > j.from {
			j.sums[lag].pairs = j.config.mass(j.laterSamples(lag))
		}
	}
	j.counted(most)
}

// counted starts on the kernel's sums, given the weight of the pairs at the fullest lag.
func (j *job) counted(most float64) {
	j.counting, j.fewPairs = false, most*fewPairsShare
	if j.direct {
		j.startSumming()
		return
	}
	for lag, t := range j.sums {
		if t.pairs <= j.fewPairs {
			j.cost += float64(j.laterSamples(lag))
		}
	}
	if j.cells.anyOutsideCore() {
		j.enter(sorting, vec.Pieces(j.len()))
		return
	}
	j.spent += float64(j.len()) * sampleCost / 2 // No pair is taken alone, so the sorting is saved.
	j.startSeries()
}

func (j *job) startSeries() {
	j.expansion.start(&j.cells)
	j.nextTerm()
}

// nextTerm starts on the next term of the series or, after the last, on the pairs outside the core.
func (j *job) nextTerm() {
	if j.cells.core.Empty() || j.expansion.isLast() {
		j.stage, j.next, j.neighbour, j.point = pairing, 0, 0, 0
		return
	}
	j.expansion.next(j.cells.iq)
	j.enter(loading, j.correlator.pieces())
}

func (j *job) startSumming() { j.stage, j.next = summing, 1 }

// feature returns the feature in hand, for the samples in [from, to).
func (j *job) feature(from, to int) []complex64 {
	if j.counting {
		return j.expansion.finite(j.samples()[0], from, to)
	}
	return j.expansion.compute(&j.cells, j.samples(), from, to)
}

func (j *job) featureWeight() float64 {
	if j.counting {
		return 1
	}
	return j.expansion.weight
}

// take receives the correlator's sum at a lag.
func (j *job) take(lag int, sum float64) {
	if j.counting {
		j.sums[lag].pairs = sum
	} else {
		j.sums[lag].kernel += sum
	}
}
