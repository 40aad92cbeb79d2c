package kernel

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/parzen"
)

const (
	// MaxClusters is the most clusters that [Cluster] finds: enough for 256-QAM.
	MaxClusters = 256

	// mostSpectral is the most clusters found by eigenvectors, whose cost grows as
	// the cube of their number.
	mostSpectral = 32
)

// ClusterConfig configures [Cluster]. The zero value finds two clusters.
type ClusterConfig struct {
	// Clusters is how many to find, from 2 to [MaxClusters].
	Clusters int

	// Bandwidth, Rule and Complex are as in [parzen.Config]; the kernel is √2 times
	// as wide. Here [parzen.Auto] first brings the channels to one scale. It is then
	// [parzen.Jenssen] on the points that are not strays, and at most a third of the
	// spacing that so many clusters would have if spread evenly.
	Bandwidth []float64
	Rule      parzen.Rule
	Complex   bool
}

// A Clustering divides points into clusters, none of them empty. The clusters
// are numbered in ascending order of their centres' first coordinate.
type Clustering struct {
	Labels    []int         // the cluster of each point, from 0
	Sizes     []int         // the points in each cluster
	Centers   parzen.Points // the mean of each cluster, without its stray points
	Bandwidth []float64     // of each coordinate

	// Divergence is the [parzen.Divergence] of the clusters: minus the logarithm
	// of their mean information cut. The higher, the better they are separated.
	Divergence float64

	nodes      []cell // without their members
	nodeLabels []int
}

// Assign returns the cluster of each of p's points, which may be new ones: that of
// its nearest node. So clusters found in a sample can label a long recording.
func (c *Clustering) Assign(p parzen.Points) ([]int, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if c.nodes == nil || p.Dim != c.Centers.Dim {
		return nil, fault.New("kernel", "these clusters were not found among points of %d coordinates", p.Dim)
	}
	space := newMetric(c.Bandwidth)
	return space.label(p, space.gather(p, 0), c.nodes, c.nodeLabels), nil
}

// Cluster divides the points into clusters, of any shape, with a low information
// cut between them. Time and memory are linear in the number of points, and the
// result is the same on every run.
//
// It gathers the points into weighted nodes, and groups those by their angles in
// three kernel PCA spaces: the plain one, that of the Gram matrix normalised by
// its row sums, and the same with a kernel half as wide, which tells close, long
// clusters apart. For more than 32 clusters it starts from greedy merging instead.
// From each start it moves nodes while that lowers the information cut, and it
// keeps the best end. Each point then follows its nearest node.
//
// Strays, which have few neighbours, take no part in that. But if the other points
// hold too few distinct clusters, the largest isolated groups of strays make up the number.
func Cluster(p parzen.Points, c ClusterConfig) (*Clustering, error) {
	k := cmp.Or(c.Clusters, 2)
	if k < 2 || k > MaxClusters {
		return nil, fault.New("kernel", "the number of clusters must be from 2 to %d, not %d", MaxClusters, k)
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Len() < k {
		return nil, fault.New("kernel", "%d clusters are more than the %d points; ask for fewer, or give more points", k, p.Len())
	}
	h, err := c.bandwidth(p, k)
	if err != nil {
		return nil, err
	}
	space := newMetric(h)
	cells := space.gather(p, k)
	if len(cells) < k {
		return nil, fault.New("kernel", "%d clusters are more than the number of distinct points, %d; ask for fewer", k, len(cells))
	}
	nodes, labels, err := labelNodes(p, space, cells, k)
	if err != nil {
		return nil, err
	}
	result := &Clustering{Bandwidth: h, Sizes: make([]int, k)}
	result.Centers = centers(nodes, labels, k)
	result.Labels, result.nodeLabels = space.label(p, cells, nodes, labels), labels
	fillEmpty(result.Labels, nodes, labels)
	for _, node := range nodes {
		result.nodes = append(result.nodes, cell{center: node.center})
	}

	for _, label := range result.Labels {
		result.Sizes[label]++
	}
	sets := make([]parzen.Points, k)
	for label, size := range result.Sizes {
		sets[label] = parzen.Points{Dim: p.Dim, Values: make([]float64, 0, size*p.Dim)}
	}
	for _, c := range cells { // with neighbours together, the sums stay in the cache
		for member, i := range c.members {
			set := &sets[result.Labels[i]]
			set.Values = append(set.Values, c.at(member)...)
		}
	}
	if result.Divergence, err = parzen.Divergence(parzen.Config{Bandwidth: h}, sets...); err != nil {
		return nil, err
	}
	return result, nil
}

// labelNodes chooses the nodes that stand for k clusters, and labels them.
func labelNodes(p parzen.Points, space metric, cells []cell, k int) (nodes []cell, labels []int, err error) {
	nodes, strays := splitStrays(space, cells, k)
	best, err := bestPartition(space, nodes, k)
	if err != nil {
		return nil, nil, err
	}
	rare := rareStates(p, space, nodes, strays, k-best.distinctClusters(space, nodes))
	if len(rare) == 0 {
		return nodes, best.labels, nil
	}
	common := k - len(rare)
	if best, err = bestPartition(space, nodes, common); err != nil {
		return nil, nil, err
	}
	labels = best.labels
	for i, state := range rare {
		nodes, labels = append(nodes, state), append(labels, common+i)
	}
	return nodes, labels, nil
}

// bestPartition descends from several starts, and returns the end of least cost.
func bestPartition(space metric, nodes []cell, k int) (best *partition, err error) {
	g := newGraph(space, nodes)
	if k == 1 {
		return newPartition(g, make([]int, len(nodes)), k), nil
	}
	starts, err := g.starts(nodes, space, k)
	if err != nil {
		return nil, err
	}
	for _, labels := range starts {
		candidate := newPartition(g, labels, k)
		candidate.descend()
		if best == nil || candidate.cost() < best.cost()-negligibleCut {
			best = candidate
		}
	}
	return best, nil
}

// starts returns ways to label the nodes, from which to descend.
func (g *graph) starts(nodes []cell, space metric, k int) (starts [][]int, err error) {
	narrow := newGraph(space.narrowed(2), nodes)
	if k > mostSpectral {
		return [][]int{
			g.agglomerate(nodes, space, k, byNormalizedCut), narrow.agglomerate(nodes, space, k, byNormalizedCut),
			g.agglomerate(nodes, space, k, byInformationCut),
		}, nil
	}
	for _, s := range []struct {
		*graph
		normalised bool
	}{{g, true}, {g, false}, {narrow, true}} {
		directions, err := s.embed(k, s.normalised)
		if err != nil {
			return nil, err
		}
		starts = append(starts, groupByAngle(directions, g.weight))
	}
	return starts, nil
}

// centers returns each cluster's mean, in ascending order, and renumbers the
// nodes' labels to match.
func centers(nodes []cell, labels []int, k int) parzen.Points {
	means, mass, order := make([][]float64, k), make([]float64, k), make([]int, k)
	for c := range k {
		means[c], order[c] = make([]float64, len(nodes[0].center)), c
	}
	for i, c := range labels {
		mass[c] += nodes[i].weight()
	}
	for i, c := range labels {
		floats.AddScaled(means[c], nodes[i].weight()/mass[c], nodes[i].center)
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(means[a], means[b]) })
	for i, c := range labels {
		labels[i] = slices.Index(order, c)
	}
	out := parzen.Points{Dim: len(means[0])}
	for _, c := range order {
		out.Values = append(out.Values, means[c]...)
	}
	return out
}
