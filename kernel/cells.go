package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/parzen"
)

const (
	// Points are gathered into baseCells cells, and cellsPerCluster more for each
	// cluster.
	baseCells       = 768
	cellsPerCluster = 8

	// wideCell is the side, in kernel widths, beyond which a cell is no more urgent
	// to split. Without it a few outliers would use up all the cells.
	wideCell = 4
)

// A metric measures distances in kernel widths. It holds 1/(h√2) by coordinate.
type metric []float64

func newMetric(bandwidth []float64) metric {
	m := make(metric, len(bandwidth))
	for k, h := range bandwidth {
		m[k] = 1 / (math.Sqrt2 * h)
	}
	return m
}

// narrowed returns the metric of a kernel that is so many times narrower.
func (m metric) narrowed(times float64) metric {
	return floats.ScaleTo(make([]float64, len(m)), times, m)
}

func (m metric) squared(x, z []float64) (sum float64) {
	for k, inverse := range m {
		d := (x[k] - z[k]) * inverse
		sum += d * d
	}
	return sum
}

// A cell is some neighbouring points, which the graph takes as one node.
type cell struct {
	members []int32
	values  []float64 // of the members, in their order, so that a pass over them stays in the cache
	center  []float64
	axis    int     // of the longest side
	middle  float64 // of that side
	urgency float64 // of splitting it; 0 if its points are all the same
}

func (c cell) weight() float64 { return float64(len(c.members)) }

// cellOf returns the cell of some of the points.
func (m metric) cellOf(p parzen.Points, members []int32) cell {
	values := make([]float64, len(members)*p.Dim)
	for j, i := range members {
		for k, v := range p.At(int(i)) {
			values[j*p.Dim+k] = v
		}
	}
	return m.newCell(members, values)
}

// at returns the coordinates of one of the cell's members.
func (c cell) at(j int) []float64 { return c.values[j*len(c.center):][:len(c.center)] }

func (m metric) newCell(members []int32, values []float64) cell {
	c := cell{members: members, values: values, center: make([]float64, len(m))}
	longest := 0.0
	for k, first := range c.at(0) {
		lo, hi, sum := first, first, 0.0
		for at := k; at < len(values); at += len(m) {
			v := values[at]
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
			sum += v - first
		}
		c.center[k] = first + sum/c.weight()
		if side := (hi - lo) * m[k]; side > longest {
			longest, c.axis, c.middle = side, k, min((lo+hi)/2, math.Nextafter(hi, lo))
		}
	}
	side := min(longest, wideCell)
	c.urgency = c.weight() * side * side
	return c
}

// gather divides the points into cells, by halving the most urgent one until
// there are enough. A small set ends with a cell for each distinct point.
func (m metric) gather(p parzen.Points, clusters int) []cell {
	all := make([]int32, p.Len())
	for i := range all {
		all[i] = int32(i)
	}
	return m.split(p, all, baseCells+cellsPerCluster*clusters)
}

// split divides some of the points into at most count cells. It reorders members.
func (m metric) split(p parzen.Points, members []int32, count int) []cell {
	cells := []cell{m.cellOf(p, members)}
	for len(cells) < count {
		next := 0
		for i := range cells {
			if cells[i].urgency > cells[next].urgency {
				next = i
			}
		}
		c := cells[next]
		if c.urgency == 0 {
			break
		}
		n := c.partition()
		cells[next] = m.newCell(c.members[:n], c.values[:n*p.Dim])
		cells = append(cells, m.newCell(c.members[n:], c.values[n*p.Dim:]))
	}
	return cells
}

// partition moves the members in the lower half of the longest side to the front, and
// returns their number. It swaps every member, as a branch would be mispredicted half the time.
func (c cell) partition() (n int) {
	members, values, dim := c.members, c.values, len(c.center)
	for j := range members {
		isLower := values[j*dim+c.axis] <= c.middle
		members[n], members[j] = members[j], members[n]
		for k := range dim {
			values[n*dim+k], values[j*dim+k] = values[j*dim+k], values[n*dim+k]
		}
		step := 0
		if isLower {
			step = 1
		}
		n += step
	}
	return n
}

// label gives each point the label of its nearest node.
func (m metric) label(p parzen.Points, cells, nodes []cell, nodeLabels []int) []int {
	labels, distance := make([]int, p.Len()), make([]float64, len(nodes))
	var near []int
	for _, c := range cells {
		radius := 0.0
		for x := range slices.Chunk(c.values, len(m)) {
			if squared := m.squared(x, c.center); squared > radius {
				radius = squared
			}
		}
		for j, node := range nodes {
			distance[j] = math.Sqrt(m.squared(node.center, c.center))
		}
		// By the triangle inequality, only these can be the nearest to a member.
		near = near[:0]
		limit, mixed := slices.Min(distance)+2*math.Sqrt(radius), false
		for j := range nodes {
			if distance[j] <= limit {
				near = append(near, j)
				mixed = mixed || nodeLabels[j] != nodeLabels[near[0]]
			}
		}
		if !mixed {
			for _, i := range c.members {
				labels[i] = nodeLabels[near[0]]
			}
			continue
		}
		for member, i := range c.members {
			x, least := c.at(member), math.Inf(1)
			for _, j := range near {
				if d := m.squared(x, nodes[j].center); d < least {
					least, labels[i] = d, nodeLabels[j]
				}
			}
		}
	}
	return labels
}

// fillEmpty lets a cluster that no point is nearest to keep a member of a node.
func fillEmpty(labels []int, nodes []cell, nodeLabels []int) {
	for j, node := range nodes {
		if !slices.ContainsFunc(node.members, func(i int32) bool { return labels[i] == nodeLabels[j] }) && !slices.Contains(labels, nodeLabels[j]) {
			labels[node.members[0]] = nodeLabels[j]
		}
	}
}
