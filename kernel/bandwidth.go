package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/parzen"
)

// The default bandwidth comes from bulkSample points, whose deviation has settled
// once dropping the strays leaves more than this share of it.
const (
	bulkSample = 4096
	settled    = 0.9
)

// bandwidth returns the bandwidth of each coordinate, for k clusters.
func (c ClusterConfig) bandwidth(p parzen.Points, k int) ([]float64, error) {
	if len(c.Bandwidth) > 0 || c.Rule != parzen.Auto {
		return parzen.Bandwidth(parzen.Config{Bandwidth: c.Bandwidth, Rule: c.Rule, Complex: c.Complex}, p)
	}
	// This finds out whether there is a bandwidth at all. It also serves if the sample is constant.
	fallback, err := parzen.Bandwidth(parzen.Config{Complex: c.Complex}, p)
	if err != nil {
		return nil, err
	}
	sample := p.Sample(bulkSample)
	scales := channelScales(sample, c.Complex, fallback)
	scaled := parzen.Points{Dim: p.Dim, Values: make([]float64, len(sample.Values))}
	for i := range sample.Len() {
		floats.Div(floats.SubTo(scaled.At(i), sample.At(i), sample.At(0)), scales)
	}
	deviation := bulkDeviation(scaled, k)
	if deviation == 0 {
		return fallback, nil
	}
	spacing := math.Sqrt(12) * deviation / math.Pow(float64(k), 1/float64(p.Dim))
	h := parzen.LeastBandwidths(c.Complex, sample)
	for i, scale := range scales {
		h[i] = max(h[i], scale*min(deviation*parzen.Jenssen.Factor(p.Dim, float64(p.Len())), spacing/3))
	}
	return h, nil
}

// channelScales returns a unit for each coordinate: the length of axis that its values
// fill, which is the exponential of their entropy. The standard deviation would count
// the gaps between states too, and so shrink the very channel that tells them apart.
// A coordinate that does not vary takes its unit from fallback.
func channelScales(p parzen.Points, iq bool, fallback []float64) []float64 {
	scales := slices.Clone(fallback)
	for k := range scales {
		density, err := parzen.NewDensity(parzen.Scalars(p.Column(k)), parzen.Config{})
		if err != nil {
			continue
		}
		// Unlike Shannon's entropy, the quadratic one hardly feels outliers.
		scales[k] = math.Exp(density.QuadraticEntropy())
	}
	for k := 1; iq && k < len(scales); k += 2 {
		scales[k] = max(scales[k], scales[k-1])
		scales[k-1] = scales[k]
	}
	return scales
}

// bulkDeviation returns the deviation of the points that are not strays.
//
// Outliers inflate a deviation, but the quartiles that parzen.Auto falls back on can
// both lie in one tight cluster. So strays are peeled off, at ever narrower bandwidths,
// until the deviation settles.
func bulkDeviation(bulk parzen.Points, k int) float64 {
	deviation := meanDeviation(bulk)
	for deviation > 0 {
		space := newMetric(slices.Repeat([]float64{deviation * parzen.Jenssen.Factor(bulk.Dim, float64(bulk.Len()))}, bulk.Dim))
		nodes, _ := splitStrays(space, space.gather(bulk, 0), k)
		kept := parzen.Points{Dim: bulk.Dim}
		for _, i := range membersOf(nodes) {
			kept.Values = append(kept.Values, bulk.At(int(i))...)
		}
		next := meanDeviation(kept)
		if !(next > 0) || next > settled*deviation { // If it is 0, only the strays vary.
			break
		}
		deviation, bulk = next, kept
	}
	return deviation
}

// meanDeviation returns the root of the coordinates' mean variance.
func meanDeviation(p parzen.Points) float64 {
	variance := 0.0
	for k := range p.Dim {
		column := p.Column(k)
		floats.AddConst(-column[0], column) // so that a constant gives exactly 0
		variance += stat.Variance(column, nil) / float64(p.Dim)
	}
	return math.Sqrt(variance)
}
