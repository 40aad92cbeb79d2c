package kernel

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/parzen"
)

const (
	// A stray has a kernel sum, which counts its neighbours, under strayShare of the
	// median, and also under strayMass of all points or strayCount, if that is more.
	strayShare = 0.05
	strayMass  = 0.002
	strayCount = 3

	// A rare state has at least minRareState points, and rareContrast times as many
	// as lie in the shell around it. It is minRareGap kernel widths or more from the nodes.
	minRareState = 10
	rareContrast = 4
	minRareGap   = 3

	// Two clusters are distinct if the density between them falls under this share
	// of the lower one's peak.
	valleyDepth = 0.75
)

// splitStrays separates the cells that have company from those that do not, unless
// that leaves fewer nodes than clusters. A lone spike has no cut with anything, so it
// would otherwise win a cluster for itself.
func splitStrays(m metric, cells []cell, clusters int) (nodes, strays []cell) {
	g, total := newGraph(m, cells), 0.0
	order := make([]int, len(cells))
	for i, c := range cells {
		order[i], total = i, total+c.weight()
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(g.degree[a], g.degree[b]) })
	median, below := 0.0, 0.0
	for _, i := range order {
		median, below = g.degree[i], below+g.weight[i]
		if below >= total/2 {
			break
		}
	}
	least := min(strayShare*median, max(strayMass*total, strayCount))
	for i, c := range cells {
		if g.degree[i] >= least {
			nodes = append(nodes, c)
		} else {
			strays = append(strays, c)
		}
	}
	if len(nodes) < clusters {
		return cells, nil
	}
	return nodes, strays
}

// distinctClusters returns the number of clusters that remain when those with no
// valley between them are counted as one.
func (p *partition) distinctClusters(m metric, nodes []cell) int {
	peaks, group := make([]float64, len(p.sizes)), make([]int, len(p.sizes))
	for i, c := range p.labels {
		peaks[c], group[c] = max(peaks[c], p.degree[i]), c
	}
	distinct, middle := len(group), make([]float64, len(m))
	for clusters, ends := range p.bridges() {
		a, b := clusters[0], clusters[1]
		floats.Scale(0.5, floats.AddTo(middle, nodes[ends.from].center, nodes[ends.to].center))
		valley := 0.0
		for i, c := range p.labels {
			if c == a || c == b {
				valley += p.weight[i] * math.Exp(-m.squared(middle, nodes[i].center)/2)
			}
		}
		if group[a] == group[b] || valley < valleyDepth*min(peaks[a], peaks[b]) {
			continue
		}
		from, to := group[a], group[b]
		for c := range group {
			if group[c] == from {
				group[c] = to
			}
		}
		distinct--
	}
	return distinct
}

// A bridge is an edge between two clusters. It is strong if it is short, and its
// ends are dense.
type bridge struct {
	from, to int // nodes
	strength float64
}

// bridges returns the strongest bridge of each pair of clusters that have any.
func (p *partition) bridges() map[[2]int]bridge {
	strongest := map[[2]int]bridge{}
	for i, a := range p.labels {
		for _, e := range p.edges[i] {
			clusters, strength := [2]int{a, p.labels[e.to]}, e.kernel*min(p.degree[i], p.degree[e.to])
			if clusters[0] < clusters[1] && strength > strongest[clusters].strength {
				strongest[clusters] = bridge{i, e.to, strength}
			}
		}
	}
	return strongest
}

// rareStates returns up to most groups of strays that stand apart from all other
// points, largest first, each as one cell.
func rareStates(p parzen.Points, m metric, nodes, strays []cell, most int) (states []cell) {
	points := membersOf(strays)
	if most == 0 || len(points) < minRareState {
		return nil
	}
	// The strays had few cells, and wide ones, while they competed with the rest.
	strays = m.split(p, points, baseCells)
	for len(states) < most {
		var largest []int32
		var center []float64
		var radius float64
		for _, seed := range strays {
			gap := m.distanceTo(seed.center, nodes)
			inside, around := m.weightWithin(gap/3, seed.center, strays), m.weightWithin(2*gap/3, seed.center, strays)
			isolated := gap >= minRareGap && inside >= rareContrast*(around-inside)
			if isolated && inside >= minRareState && inside > float64(len(largest)) {
				center, radius = seed.center, gap/3
				largest = membersOf(slices.DeleteFunc(slices.Clone(strays), func(c cell) bool { return !m.within(radius, center, c) }))
			}
		}
		if largest == nil {
			break
		}
		states = append(states, m.cellOf(p, largest))
		strays = slices.DeleteFunc(strays, func(c cell) bool { return m.within(2*radius, center, c) })
	}
	return states
}

func membersOf(cells []cell) (members []int32) {
	for _, c := range cells {
		members = append(members, c.members...)
	}
	return members
}

// distanceTo returns the distance from x to the nearest of the cells.
func (m metric) distanceTo(x []float64, cells []cell) float64 {
	least := math.Inf(1)
	for _, c := range cells {
		least = min(least, m.squared(x, c.center))
	}
	return math.Sqrt(least)
}

func (m metric) within(radius float64, x []float64, c cell) bool {
	return m.squared(x, c.center) <= radius*radius
}

// weightWithin returns the number of points in the cells that lie within radius of x.
func (m metric) weightWithin(radius float64, x []float64, cells []cell) (weight float64) {
	for _, c := range cells {
		if m.within(radius, x, c) {
			weight += c.weight()
		}
	}
	return weight
}
