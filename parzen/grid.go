package parzen

import (
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/deconv/deconv/internal/fault"
)

const (
	// MaxGrid is the most points that [Density.Grid] returns.
	MaxGrid = 1 << 22

	// gridMargin is in bandwidths: every window is at or near zero that far out.
	gridMargin = 4

	// A gapped axis is made of stretches of this many steps.
	stretchSteps = 4
)

// Grid returns points at which to tabulate the density: at most n to an axis,
// with the last coordinate varying fastest. Each stands for a cell of the given
// volume, so the density summed over them, times that, is the share they cover.
//
// An axis spans the data evenly where n points are enough to resolve the window.
// Where outliers or distant groups make it too long for that, it steps by one
// bandwidth through the most crowded stretches and skips the rest.
func (d *Density) Grid(n int) (grid Points, volume float64, err error) {
	dim := d.points.Dim
	if n < 2 || math.Pow(float64(n), float64(dim)) > MaxGrid {
		return Points{}, 0, fault.New("parzen", "a grid has at least 2 points to an axis and at most %d in all, not %d to each of %d", MaxGrid, n, dim)
	}
	var bounds box
	whole(d.points).bound(&bounds)
	axes, size, volume := make([][]float64, dim), 1, 1.0
	for k, h := range d.bandwidth {
		lo := bounds.lo[k] - gridMargin*h
		step := (bounds.hi[k] + gridMargin*h - lo) / float64(n-1)
		if step > h && n >= 8*stretchSteps { // fewer points can only be a sketch
			axes[k], step = d.gappedAxis(k, n), h
		} else {
			for i := range n {
				axes[k] = append(axes[k], lo+float64(i)*step)
			}
		}
		axes[k] = slices.Compact(axes[k]) // steps vanish beside a huge value
		size, volume = size*len(axes[k]), volume*step
	}
	grid = Points{Dim: dim, Values: make([]float64, size*dim)}
	for i := range size {
		for k, rest := dim-1, i; k >= 0; k, rest = k-1, rest/len(axes[k]) {
			grid.At(i)[k] = axes[k][rest%len(axes[k])]
		}
	}
	return grid, volume, nil
}

// gappedAxis returns at most n multiples of the bandwidth, covering the stretches
// of coordinate k that hold the most points, and a margin beside each.
func (d *Density) gappedAxis(k, n int) (axis []float64) {
	h, crowd := d.bandwidth[k], map[float64]int{}
	for i := range d.points.Len() {
		crowd[math.Floor(d.points.At(i)[k]/(stretchSteps*h))]++
	}
	stretches := slices.Sorted(maps.Keys(crowd))
	sort.SliceStable(stretches, func(i, j int) bool { return crowd[stretches[i]] > crowd[stretches[j]] })
	chosen := map[float64]bool{}
	for _, s := range stretches {
		if (len(chosen)+3)*stretchSteps > n {
			break
		}
		chosen[s-1], chosen[s], chosen[s+1] = true, true, true
	}
	for s := range chosen {
		for i := range stretchSteps {
			axis = append(axis, (s*stretchSteps+float64(i))*h)
		}
	}
	slices.Sort(axis)
	return axis
}
