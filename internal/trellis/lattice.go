package trellis

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A block is a run of samples, cut into eight stretches that lie side by side as lanes.
// Each lane also has the samples around its stretch: noiseOrder and a margin
// before, and a margin after.
type block struct {
	planes        [2][]vec.Lanes // I and Q; a real signal's Q is nil
	steps, margin int            // the length of a stretch, and of its margins
}

func newBlock(dims, margin int) block {
	b := block{margin: margin}
	for d := range dims {
		b.planes[d] = make([]vec.Lanes, noiseOrder+laneLen+2*margin)
	}
	return b
}

// load takes eight stretches of steps samples from x, which starts with the samples that the first needs before it.
func (b *block) load(x []complex64, steps int) {
	b.steps = steps
	rows := noiseOrder + steps + 2*b.margin
	for lane := range vec.LaneCount {
		stretch := x[lane*steps:][:rows]
		for row, v := range stretch {
			b.planes[0][row][lane] = real(v)
		}
		if q := b.planes[1]; q != nil {
			for row, v := range stretch {
				q[row][lane] = imag(v)
			}
		}
	}
}

// samples returns the number in the stretches.
func (b *block) samples() int { return vec.LaneCount * b.steps }

// The rows from one of a lattice's planes to the next. Each is odd, so that the same
// row of each plane falls in another set of the cache.
const (
	weightRows = laneLen + 2*detectMargin + 1
	stateRows  = laneLen + detectMargin + maxTaps + 1
)

// A Lattice is the memory of the forward-backward algorithm, at most 440 kB. It keeps
// nothing from one block to the next, so the searches and detectors of one
// goroutine can share it.
type Lattice struct {
	// The planes come first, so that no row straddles two lines of the cache.
	whitened             [2][weightRows]vec.Lanes // the samples, less their regression on those before
	sums, scale, product [weightRows]vec.Lanes
	into, outOf          [MaxBranches]vec.Edge // the branches, sorted by the state that they enter, and that they leave

	weights  []vec.Lanes // by branch: its likelihood, and then its probability
	forward  []vec.Lanes // by state: its probability given the past, from the start of the first margin
	backward []vec.Lanes // by state: the likelihood of the future, from the end of that margin

	// The likeliest states before a smoothed block's first symbol, and as long after its last as the channel rings.
	firstState, lastState int

	dims      int // 1 for a real signal, 2 for I/Q
	maxStates int
}

// NewLattice returns a lattice for a real or an I/Q signal.
func NewLattice(iq bool) *Lattice {
	l := &Lattice{dims: 1, maxStates: MaxBranches / 2}
	if iq {
		l.dims, l.maxStates = 2, maxIQStates
	}
	l.weights = make([]vec.Lanes, MaxBranches*weightRows)
	l.forward, l.backward = make([]vec.Lanes, l.maxStates*stateRows), make([]vec.Lanes, l.maxStates*stateRows)
	return l
}

// scratch returns one of three places for an excerpt, which the next pass overwrites.
func (l *Lattice) scratch(index int) []complex64 {
	return vec.Samples[complex64](vec.Flat(l.weights))[index*ExcerptLen:][:ExcerptLen]
}

// score runs the forward recursion, and returns the summed log density of the block's stretches.
func (l *Lattice) score(m *model, b *block) float64 {
	rows := b.steps + 2*b.margin
	l.whiten(m, b, rows)
	variance := m.noise / float64(l.dims)
	bell := vec.Bell{Scale: vec.GaussScale(math.Sqrt(variance))}
	states := m.states()
	for branch, mean := range m.means[:m.branches] {
		bell.I, bell.Q, bell.Height = real(mean), imag(mean), m.priors[branch]
		bell.Evaluate(l.weights[branch*weightRows:][:rows], l.whitened[0][:], l.whitened[1][:])
		from, to, weight := branch%states, branch/m.size, int32(branch*weightRows)
		l.into[branch] = vec.Edge{State: int32(from * stateRows), Weight: weight}
		l.outOf[from*m.size+branch/states] = vec.Edge{State: int32(to * stateRows), Weight: weight}
	}

	equallyLikely(l.forward, states, 0)
	forward := vec.Recursion{Edges: l.into[:m.branches], FanIn: m.size, Stride: stateRows}
	forward.Run(l.forward, l.sums[:b.margin+b.steps+m.length-1], l.weights)
	peak := -float64(l.dims) / 2 * math.Log(2*math.Pi*variance)
	return sumOfLogs(l.sums[b.margin:][:b.steps]) + peak*float64(b.samples())
}

// whiteScore returns the log density of the last pass's whitened samples, were they white noise.
func (l *Lattice) whiteScore(b *block) float64 {
	var squares float64
	for d := range l.dims {
		z := vec.Flat(l.whitened[d][b.margin:][:b.steps])
		sum, energy, _ := vec.Moments(z)
		squares += energy - vec.Power(sum)/float64(len(z))
	}
	return gaussianScore(squares/float64(b.samples()), l.dims)
}

// whiten takes from each sample its regression on those before it.
func (l *Lattice) whiten(m *model, b *block, rows int) {
	for d := range l.dims {
		z, same, other := vec.Flat(l.whitened[d][:rows]), b.planes[d], b.planes[1-d]
		copy(z, vec.Flat(same[noiseOrder:]))
		for k, a := range m.regression {
			lagged := noiseOrder - 1 - k
			vec.Mix(z, 1, vec.Flat(same[lagged:][:rows]), -real(a))
			if other != nil { // I takes Q times -imag(a), and Q takes I times imag(a).
				vec.Mix(z, 1, vec.Flat(other[lagged:][:rows]), float64(1-2*d)*imag(a))
			}
		}
	}
}

// equallyLikely sets one row of each state's plane.
func equallyLikely(memory []vec.Lanes, states, row int) {
	for s := range states {
		for lane := range vec.LaneCount {
			memory[s*stateRows+row][lane] = 1 / float32(states)
		}
	}
}

// sumOfLogs takes a logarithm only when the product so far nears the end of a float64's range.
func sumOfLogs(rows []vec.Lanes) (sum float64) {
	product := 1.0
	for t := range rows {
		r := &rows[t]
		product *= float64(r[0]*r[1]) * float64(r[2]*r[3]) * (float64(r[4]*r[5]) * float64(r[6]*r[7]))
		if product < 1e-180 {
			sum += math.Log(product)
			product = 1
		}
	}
	return sum + math.Log(product)
}

// smooth follows score. It runs the backward recursion, and leaves the probability
// of each branch at each sample, given all the others, for [Lattice.posterior].
func (l *Lattice) smooth(m *model, b *block) {
	states, ahead := m.states(), b.steps+b.margin
	equallyLikely(l.backward, states, ahead)
	backward := vec.Recursion{Edges: l.outOf[:m.branches], FanIn: m.size, Stride: stateRows, Backward: true}
	backward.Run(l.backward, l.sums[:ahead], l.weights[b.margin:])

	l.firstState = l.likeliestState(states, b, 0, 0)
	l.lastState = l.likeliestState(states, b, b.steps+m.length-1, vec.LaneCount-1)

	before := func(state int) []float32 { return vec.Flat(l.forward[state*stateRows+b.margin:][:b.steps]) }
	after := func(state, later int) []float32 {
		return vec.Flat(l.backward[state*stateRows+later:][:b.steps])
	}
	// The branches of a step add up to its backward sum, times the overlap of the two recursions before it.
	scale, product := vec.Flat(l.scale[:b.steps]), vec.Flat(l.product[:b.steps])
	clear(scale)
	for s := range states {
		vec.Multiply(product, before(s), after(s, 0))
		vec.Mix(scale, 1, product, 1)
	}
	for n, sum := range vec.Flat(l.sums[:b.steps]) {
		scale[n] = 1 / (scale[n] * sum)
	}
	for s := range states {
		vec.Multiply(before(s), before(s), scale)
	}
	for branch := range m.branches {
		p := vec.Flat(l.posterior(branch, b))
		vec.Multiply(p, p, before(branch%states))
		vec.Multiply(p, p, after(branch/m.size, 1))
	}
}

// likeliestState returns that before one row of a lane's stretch, once both recursions have run.
func (l *Lattice) likeliestState(states int, b *block, row, lane int) (state int) {
	var most float32
	for s := range states {
		if p := l.forward[s*stateRows+b.margin+row][lane] * l.backward[s*stateRows+row][lane]; p > most {
			state, most = s, p
		}
	}
	return state
}

// posterior returns the probability of a branch at each sample of the stretches.
func (l *Lattice) posterior(branch int, b *block) []vec.Lanes {
	return l.weights[branch*weightRows+b.margin:][:b.steps]
}

// mergeBranches follows smooth. It adds up the branches that have the same newest
// symbol, so that [Lattice.symbol] holds, and [Lattice.posterior] no longer does.
func (l *Lattice) mergeBranches(m *model, b *block) {
	for label := range m.size {
		for older := 1; older < m.states(); older++ {
			vec.Mix(l.symbol(m, label, b), 1, vec.Flat(l.posterior(label*m.states()+older, b)), 1)
		}
	}
}

// symbol returns the probability of a label at each sample of the stretches, row by row.
func (l *Lattice) symbol(m *model, label int, b *block) []float32 {
	return vec.Flat(l.posterior(label*m.states(), b))
}

// decide follows mergeBranches. It sets labels to the likeliest symbols, in order of
// time, and returns the number of them that is expected to be wrong.
func (l *Lattice) decide(labels []uint8, m *model, b *block) (wrong float64) {
	// Positive floats sort as their bits do, and the lowest bits are spared for the label.
	var best [BlockLen]uint32
	for label := range m.size {
		for n, p := range l.symbol(m, label, b) {
			best[n] = max(best[n], math.Float32bits(p)&^(MaxBranches-1)|uint32(label))
		}
	}
	var doubt float32
	for n, winner := range best[:b.samples()] {
		labels[n%vec.LaneCount*b.steps+n/vec.LaneCount] = uint8(winner % MaxBranches)
		doubt += 1 - math.Float32frombits(winner)
	}
	return max(float64(doubt), 0)
}
