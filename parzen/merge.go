package parzen

import "github.com/deconv/deconv/internal/dsp"

const (
	// Sets of minMerged points or more are merged, into one cell for every pointsPerCell.
	minMerged     = 1 << 18
	pointsPerCell = 8

	// cellsPerSigma makes a cell so narrow that merging its points changes the
	// Gaussian's variance by under 1e-6.
	cellsPerSigma = 512
)

// gather returns p as the subset to sum over. A long set in one dimension has the
// points of each narrow cell round its median merged into one, at their mean. That takes
// one pass, and leaves the rest of the work with those cells and the outliers.
func (s *summer) gather(p Points) subset {
	if p.Dim != 1 || p.Len() < minMerged || s.shape != Gaussian {
		return whole(p)
	}
	cells := make([]struct{ count, offsets float64 }, p.Len()/pointsPerCell)
	median, perCell := dsp.Median(p.Sample(quantileSample).Values), s.inverse[0]*cellsPerSigma
	middle, end := float64(len(cells)/2), float64(len(cells))
	merged := subset{Points: Points{Dim: 1}}
	for _, v := range p.Values {
		offset := v - median
		if place := offset*perCell + middle; place >= 0 && place < end {
			cell := &cells[int(place)]
			cell.count++
			cell.offsets += offset
		} else {
			merged.Values, merged.weight = append(merged.Values, v), append(merged.weight, 1)
		}
	}
	for _, cell := range cells {
		if cell.count > 0 {
			merged.Values, merged.weight = append(merged.Values, median+cell.offsets/cell.count), append(merged.weight, cell.count)
		}
	}
	merged.index = count(nil, merged.Len())
	return merged
}
