package gcf

import (
	"image"
	"math"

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
	next        int     // the cell or the lag that is due
	neighbour   int     // of that cell
	spent, cost float64 // so far and in all, as tuning.go counts them
}

// A stage is a kind of step. They follow in this order, but for the first.
type stage int

const (
	finished  stage = iota
	counting        // the pairs at each lag
	expanding       // one term of the series
	pairing         // the samples of two cells
	summing         // the direct sum at one lag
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
	j.correlator.start(int(to-from), len(j.sums)-1)
	j.cells.fill(j.samples(), j.bandwidth*historyGain)

	var pairs float64
	for lag := 1; lag < len(j.sums); lag++ {
		pairs += float64(j.laterSamples(lag))
	}
	n := float64(to - j.first)
	fast, atWorst := j.cells.chooseCore(j.correlator.cost(), min(1, 2*pairs/(n*n)))
	j.cost = pairs * directCost[len(j.history.x)-1]
	if j.direct = atWorst > j.cost; !j.direct {
		j.cost = fast
	}
	j.stage, j.neighbour, j.spent = counting, 0, 0
}

// samples returns the coordinates of the job's samples. The second may be nil.
func (j *job) samples() (x [2][]float32) {
	for d, values := range j.history.x {
		x[d] = values[j.history.index(j.first):j.history.index(j.to)]
	}
	return x
}

// laterSamples returns how many samples have a partner at a lag, finite or not.
func (j *job) laterSamples(lag int) int { return int(j.to - max(j.from, j.first+int64(lag))) }

// workUntil works until a share of the job is done.
func (j *job) workUntil(share float64) {
	for j.stage != finished && j.spent < share*j.cost {
		j.step()
	}
}

func (j *job) finish() {
	for j.stage != finished {
		j.step()
	}
}

func (j *job) step() {
	switch j.stage {
	case counting:
		j.count()
	case expanding:
		j.expand()
	case pairing:
		j.pair()
	case summing:
		j.sum()
	case finished:
	}
}

// count finds the weight of the finite pairs at each lag, and readies the next stage.
func (j *job) count() {
	most := j.config.mass(int(j.to - j.from))
	if j.cells.allFinite() {
		for lag := range j.sums {
			if j.sums[lag].pairs = most; j.first+int64(lag) > j.from {
				j.sums[lag].pairs = j.config.mass(j.laterSamples(lag))
			}
		}
	} else {
		j.correlator.add(j.expansion.finite(&j.cells), 1)
		j.correlator.drain(func(lag int, sum float64) { j.sums[lag].pairs = sum })
		most = j.sums[0].pairs
	}
	j.fewPairs = most * fewPairsShare

	j.stage, j.next = summing, 1
	if j.direct {
		return
	}
	for lag, t := range j.sums {
		if t.pairs <= j.fewPairs {
			j.cost += float64(j.laterSamples(lag))
		}
	}
	j.cells.sort(j.samples())
	if j.stage, j.next = pairing, 0; !j.cells.core.Empty() {
		j.expansion.start(&j.cells)
		j.stage = expanding
	}
}

func (j *job) expand() {
	feature, weight, last := j.expansion.next(&j.cells)
	if j.correlator.add(feature, weight); last || j.correlator.terms == termsInFloat32 {
		j.correlator.drain(func(lag int, sum float64) { j.sums[lag].kernel += sum })
	}
	if j.spent += j.correlator.cost(); last {
		j.stage = pairing
	}
}

// pair takes the next cell outside the core, with one of its neighbours.
func (j *job) pair() {
	c := &j.cells
	for ; j.next < c.grid.Dx()*c.grid.Dy(); j.next, j.neighbour = j.next+1, 0 {
		here := image.Pt(j.next%c.grid.Dx(), j.next/c.grid.Dx())
		own := c.pointsIn(here)
		if len(own) == 0 || here.In(c.core) {
			continue
		}
		if near := c.near(here); j.neighbour < near.Dx()*near.Dy() {
			// A neighbour outside the core has its own turn, to find the pairs that end in it.
			there := near.Min.Add(image.Pt(j.neighbour%near.Dx(), j.neighbour/near.Dx()))
			j.addPairs(own, c.pointsIn(there), there.In(c.core))
			j.neighbour++
			return
		}
	}
	j.stage, j.next = summing, 1
}

// addPairs pairs each of own with those of others that are within the lags before
// it and, if both is set, after it.
func (j *job) addPairs(own, others []point, both bool) {
	lags, scale := int32(len(j.sums)-1), kernelScale(j.bandwidth)
	from, last := int32(j.from-j.first), int32(j.to-j.first-1)
	sums, pairs := j.sums, 0
	for _, p := range own {
		for len(others) > 0 && others[0].at < p.at-lags {
			others = others[1:]
		}
		end := p.at - 1
		if both {
			end = p.at + lags
		}
		for _, q := range others {
			if q.at > end {
				break
			}
			if pairs++; p.at >= from || q.at >= from {
				later := max(p.at, q.at)
				u, v := (p.x-q.x)*scale, (p.y-q.y)*scale
				sums[2*later-p.at-q.at].kernel += float64(j.correlator.weight(int(last-later)) * vec.GaussKernel(u*u+v*v))
			}
		}
	}
	j.spent += float64(pairs)*pairCost + float64(len(own))*visitCost
}

// sum takes the direct sum at the next lag that needs it. The transforms' rounding
// is in proportion to the pairs at the fullest lag, and would swamp one that has few.
func (j *job) sum() {
	for ; j.next < len(j.sums); j.next++ {
		lag := j.next
		t, from := &j.sums[lag], j.to-int64(j.laterSamples(lag))
		switch few := t.pairs <= j.fewPairs; {
		case few && !j.cells.allFinite():
			*t = j.extend(tally{}, lag, from, j.to, math.MaxInt64)
		case few || j.direct:
			t.kernel = j.extend(tally{}, lag, from, j.to, -1).kernel
		default:
			continue
		}
		j.spent += float64(j.to-from) * directCost[len(j.history.x)-1]
		j.next++
		return
	}
	j.stage = finished
}
