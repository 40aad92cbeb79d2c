package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// angleStarts is how often the grouping by angle starts afresh.
	angleStarts = 4

	// maxSweeps bounds the passes over the nodes, of grouping and of descent.
	maxSweeps = 50

	// negligibleCut is a change in the summed information cut that is only rounding.
	negligibleCut = 1e-10
)

// groupByAngle divides unit rows into as many groups as they have columns, none
// empty, by weighted k-means on the sphere.
func groupByAngle(directions *mat.Dense, weight []float64) (best []int) {
	n, k := directions.Dims()
	rng, bestFit := newRand(), math.Inf(-1)
	for start := range angleStarts {
		// Clusters are nearly at right angles. So each seed is a row that the seeds so
		// far explain least: first the very least, then drawn by mass.
		rest, means := mat.DenseCopyOf(directions), mat.NewDense(k, k, nil)
		unexplained := make([]float64, n)
		for c := range k {
			for i := range n {
				row := rest.RawRowView(i)
				unexplained[i] = math.Pow(floats.Dot(row, row), 4)
				if start > 0 || c == 0 {
					unexplained[i] *= weight[i]
				}
			}
			seed := floats.MaxIdx(unexplained)
			if start > 0 {
				seed = pick(rng, unexplained)
			}
			means.SetRow(c, directions.RawRowView(seed))
			axis := slices.Clone(rest.RawRowView(seed))
			normalize(axis)
			for i := range n {
				row := rest.RawRowView(i)
				floats.AddScaled(row, -floats.Dot(row, axis), axis)
			}
		}
		if labels, fit := sphericalMeans(directions, means, weight); fit > bestFit {
			best, bestFit = labels, fit
		}
	}
	return best
}

// sphericalMeans runs Lloyd's iteration from the given means. The fit is the
// weighted sum of the cosines between the rows and their means.
func sphericalMeans(directions, means *mat.Dense, weight []float64) (labels []int, fit float64) {
	n, k := directions.Dims()
	labels = make([]int, n)
	cosines := mat.NewDense(n, k, nil)
	for range maxSweeps {
		before, sizes := slices.Clone(labels), make([]int, k)
		cosines.Mul(directions, means.T())
		for i := range labels {
			labels[i] = floats.MaxIdx(cosines.RawRowView(i))
			sizes[labels[i]]++
		}
		for c := range k {
			if sizes[c] == 0 { // it takes the row that fits worst, from a group that can spare one
				worst := -1
				for i, label := range labels {
					if sizes[label] > 1 && (worst < 0 || cosines.At(i, label) < cosines.At(worst, labels[worst])) {
						worst = i
					}
				}
				sizes[labels[worst]]--
				labels[worst], sizes[c] = c, 1
			}
		}
		means.Zero()
		fit = 0
		for i, c := range labels {
			floats.AddScaled(means.RawRowView(c), weight[i], directions.RawRowView(i))
			fit += weight[i] * cosines.At(i, c)
		}
		for c := range k {
			normalize(means.RawRowView(c))
		}
		if slices.Equal(labels, before) {
			break
		}
	}
	return labels, fit
}

// A partition labels a graph's nodes, and keeps the sums that price a move.
type partition struct {
	*graph
	labels []int
	sizes  []int      // nodes in each cluster
	pull   *mat.Dense // the kernel's sum over each cluster's points, at each node
	cuts   *mat.Dense // between clusters; the volumes are on the diagonal
}

func newPartition(g *graph, labels []int, k int) *partition {
	p := &partition{graph: g, labels: labels, sizes: make([]int, k), pull: mat.NewDense(len(labels), k, nil), cuts: mat.NewDense(k, k, nil)}
	for i, c := range labels {
		pull := p.pull.RawRowView(i)
		for _, e := range g.edges[i] {
			pull[labels[e.to]] += e.kernel * g.weight[e.to]
		}
		floats.AddScaled(p.cuts.RawRowView(c), g.weight[i], pull)
		p.sizes[c]++
	}
	return p
}

// cost returns the sum of the information cuts between all pairs of clusters.
func (p *partition) cost() (sum float64) {
	for a := range p.sizes {
		for b := range a {
			sum += p.informationCut(a, b)
		}
	}
	return sum
}

func (p *partition) informationCut(a, b int) float64 {
	return cosine(p.cuts.At(a, b), p.cuts.At(a, a), p.cuts.At(b, b))
}

// costOf returns the part of the cost that involves cluster a or b.
func (p *partition) costOf(a, b int) float64 {
	sum := p.informationCut(a, b)
	for c := range p.sizes {
		if c != a && c != b {
			sum += p.informationCut(a, c) + p.informationCut(b, c)
		}
	}
	return sum
}

// descend offers each node to the other cluster that pulls it most, and moves it
// if that lowers the cost, until none moves.
func (p *partition) descend() {
	for sweep, moved := 0, true; moved && sweep < maxSweeps; sweep++ {
		moved = false
		for i, from := range p.labels {
			pull, to := p.pull.RawRowView(i), (from+1)%len(p.sizes)
			for c := range pull {
				if c != from && pull[c] > pull[to] {
					to = c
				}
			}
			if p.sizes[from] == 1 || pull[to] <= 0 {
				continue
			}
			before := p.costOf(from, to)
			p.shiftCuts(i, from, to, +1)
			if p.costOf(from, to) >= before-negligibleCut {
				p.shiftCuts(i, from, to, -1)
				continue
			}
			for _, e := range p.edges[i] {
				theirs := p.pull.RawRowView(e.to)
				theirs[from] -= e.kernel * p.weight[i]
				theirs[to] += e.kernel * p.weight[i]
			}
			p.sizes[from]--
			p.sizes[to]++
			p.labels[i], moved = to, true
		}
	}
}

// shiftCuts changes the cuts as if node i moved, or with sign -1 undoes that. In
// feature space a cluster is the sum of its points, cuts are inner products of
// those sums, and the move takes wφ from one and adds it to the other.
func (p *partition) shiftCuts(i, from, to int, sign float64) {
	add := func(a, b int, v float64) {
		p.cuts.RawRowView(a)[b] += sign * v
		p.cuts.RawRowView(b)[a] += sign * v
	}
	w := p.weight[i]
	for c, pull := range p.pull.RawRowView(i) {
		add(from, c, -w*pull)
		add(to, c, w*pull)
	}
	add(from, from, w*w/2)
	add(to, to, w*w/2)
	add(from, to, -w*w)
}
