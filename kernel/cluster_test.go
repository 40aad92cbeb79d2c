package kernel_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
)

// A source draws a point and says which cluster it is from, or -1 for none.
type source func(r *rand.Rand) (x []float64, label int)

func (s source) draw(seed uint64, n int) (p parzen.Points, truth []int) {
	r := rand.New(rand.NewPCG(seed, 3))
	for range n {
		x, label := s(r)
		p.Dim, p.Values, truth = len(x), append(p.Values, x...), append(truth, label)
	}
	return p, truth
}

func noisy(r *rand.Rand, noise float64, x ...float64) []float64 {
	for k := range x {
		x[k] += noise * r.NormFloat64()
	}
	return x
}

func rings(r *rand.Rand) ([]float64, int) { return onRing(r, r.IntN(2)) }

// evenRings are equally dense along their lengths, which widens the rule's kernel.
func evenRings(r *rand.Rand) ([]float64, int) { return onRing(r, min(r.IntN(4), 1)) }

func onRing(r *rand.Rand, label int) ([]float64, int) {
	z := cmplx.Rect(float64(1+2*label), 2*math.Pi*r.Float64())
	return noisy(r, 0.1, real(z), imag(z)), label
}

// qam is a square constellation of unit power, turned, with noise in dB.
func qam(side int, noise float64) source {
	return func(r *rand.Rand) ([]float64, int) {
		i, q := r.IntN(side), r.IntN(side)
		z := complex(float64(2*i+1-side), float64(2*q+1-side)) * cmplx.Rect(math.Sqrt(1.5/float64(side*side-1)), 0.4)
		return noisy(r, math.Pow(10, noise/20)/math.Sqrt2, real(z), imag(z)), i*side + q
	}
}

func pam(levels int, noise float64) source {
	return func(r *rand.Rand) ([]float64, int) {
		label := r.IntN(levels)
		return noisy(r, noise, float64(label)), label
	}
}

func blobs(dim, k int) source {
	return func(r *rand.Rand) ([]float64, int) {
		x, label := make([]float64, dim), r.IntN(k)
		x[label] = 8
		return noisy(r, 1, x...), label
	}
}

// withSpikes replaces a share of the points by outliers of every size.
func withSpikes(s source, share float64) source {
	return func(r *rand.Rand) ([]float64, int) {
		x, label := s(r)
		if r.Float64() < share {
			return noisy(r, math.Pow(10, 1+6*r.Float64()), x...), -1
		}
		return x, label
	}
}

func rescaled(s source, gain, offset float64) source {
	return func(r *rand.Rand) ([]float64, int) {
		x, label := s(r)
		floats.Scale(gain, x)
		floats.AddConst(offset, x)
		return x, label
	}
}

// accuracy pairs each true cluster with a different label, and returns the share
// of points that the pairing gets right.
func accuracy(truth, labels []int, k int) float64 {
	counts, total := make([]float64, k*k), 0.0
	for i, c := range truth {
		if c >= 0 {
			counts[c*k+labels[i]]++
			total++
		}
	}
	right := 0.0
	for range k {
		best := floats.MaxIdx(counts)
		right += counts[best]
		for j := range k {
			counts[best/k*k+j], counts[j*k+best%k] = 0, 0
		}
	}
	return right / total
}

func TestClusterFindsTheTruth(t *testing.T) {
	for _, c := range []struct {
		name      string
		source    source
		n, k      int
		bandwidth []float64
	}{
		{name: "rings", source: rings, n: 2000, k: 2},
		{name: "evenly filled rings", source: evenRings, n: 2000, k: 2},
		{name: "short 16-QAM", source: qam(4, -25), n: 300, k: 16},
		{name: "many points on rings", source: rings, n: 100000, k: 2},
		{name: "rings, narrow kernel", source: rings, n: 20000, k: 2, bandwidth: []float64{0.05}},
		{name: "rings with spikes", source: withSpikes(rings, 0.003), n: 2000, k: 2},
		{name: "16-QAM", source: qam(4, -25), n: 20000, k: 16},
		{name: "noisy 16-QAM", source: qam(4, -17), n: 5000, k: 16},
		{name: "16-QAM with spikes", source: withSpikes(qam(4, -25), 0.02), n: 20000, k: 16},
		{name: "64-QAM", source: qam(8, -26), n: 10000, k: 64},
		{name: "256-QAM with spikes", source: withSpikes(qam(16, -33), 0.002), n: 10000, k: 256},
		{name: "40 exact levels", source: pam(40, 0), n: 500, k: 40},
		{name: "8-PAM", source: pam(8, 0.15), n: 5000, k: 8},
		{name: "exact levels", source: pam(4, 0), n: 5000, k: 4},
		{name: "huge offset", source: rescaled(pam(4, 0.1), 1, 1e12), n: 500, k: 4},
		{name: "tiny units", source: rescaled(pam(4, 0.1), 1e-30, 0), n: 500, k: 4},
		{name: "ten channels", source: blobs(10, 5), n: 5000, k: 5},
		{name: "counts beside volts", n: 5000, k: 2, source: func(r *rand.Rand) ([]float64, int) {
			volts, label := pam(2, 0.1)(r)
			return append(volts, 100*r.NormFloat64(), 1e-6*r.NormFloat64(), 7), label
		}},
		{name: "a few codes", n: 100000, k: 2, source: func(r *rand.Rand) ([]float64, int) {
			label := r.IntN(2)
			return []float64{math.Round(float64(6*label) + r.NormFloat64())}, label
		}},
		{name: "a tight state and a rare loose one", n: 5000, k: 2, source: func(r *rand.Rand) ([]float64, int) {
			if r.IntN(30) == 0 {
				return noisy(r, 0.5, 5), 1
			}
			return noisy(r, 0.01, 0), 0
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.n > 500 || c.k > 4 {
				check.Long(t)
			}
			if c.k > check.Count(64, kernel.MaxClusters) {
				t.Skip("for make test-full")
			}
			p, truth := c.source.draw(1, c.n)
			got, err := kernel.Cluster(p, kernel.ClusterConfig{Clusters: c.k, Bandwidth: c.bandwidth})
			require.NoError(t, err)
			assert.GreaterOrEqual(t, accuracy(truth, got.Labels, c.k), 0.99)
		})
	}
}

// withState replaces one point in so many by a point of another state.
func withState(s source, oneIn, label int, noise float64, at ...float64) source {
	return func(r *rand.Rand) ([]float64, int) {
		if r.IntN(oneIn) == 0 {
			return noisy(r, noise, slices.Clone(at)...), label
		}
		return s(r)
	}
}

func TestARareStateGetsASpareCluster(t *testing.T) {
	check.Long(t)
	for name, c := range map[string]struct {
		source source
		at     []float64
		k      int
	}{
		"0.2 %":           {withState(pam(2, 0.05), 500, 2, 0.05, 3), []float64{3}, 3},
		"0.05 %":          {withState(pam(2, 0.05), 2000, 2, 0.05, 3), []float64{3}, 3},
		"beside just one": {withState(pam(1, 0.05), 1000, 1, 0.05, 1), []float64{1}, 2},
		"loose":           {withState(pam(2, 0.05), 1000, 2, 0.5, 9), []float64{9}, 3},
		"among spikes":    {withSpikes(withState(pam(2, 0.05), 1000, 2, 0.05, 3), 0.002), []float64{3}, 3},
		"in the plane":    {withState(qam(2, -20), 1000, 4, 0.07, 4, 0), []float64{4, 0}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			p, truth := c.source.draw(1, 50_000)
			got := must(kernel.Cluster(p, kernel.ClusterConfig{Clusters: c.k}))
			assert.InDeltaSlice(t, c.at, got.Centers.At(c.k-1), 0.2)
			assert.GreaterOrEqual(t, accuracy(truth, got.Labels, c.k), 0.9999)
		})
	}
}

func TestARareStateDisplacesNoCommonOne(t *testing.T) {
	check.Long(t)
	p, truth := withState(pam(4, 0.2), 1000, -1, 0, 10).draw(1, 20_000) // spikes, clipped at a rail
	got := must(kernel.Cluster(p, kernel.ClusterConfig{Clusters: 4}))
	assert.GreaterOrEqual(t, accuracy(truth, got.Labels, 4), 0.98)
}

func TestClusteringDescribesItself(t *testing.T) {
	p, truth := pam(4, 0.05).draw(1, 400)
	got, err := kernel.Cluster(p, kernel.ClusterConfig{Clusters: 4})
	require.NoError(t, err)
	assert.Equal(t, truth, got.Labels, "levels are numbered upwards")
	assert.InDeltaSlice(t, []float64{0, 1, 2, 3}, got.Centers.Values, 0.02)

	sets := make([][][]float64, 4)
	for i, label := range truth {
		sets[label] = append(sets[label], p.At(i))
	}
	k, sum := must(kernel.Parzen(got.Bandwidth...)), 0.0
	for a := range sets {
		assert.Len(t, sets[a], got.Sizes[a])
		for b := range a {
			sum += kernel.InformationCut(k, sets[a], sets[b])
		}
	}
	assert.InEpsilon(t, -math.Log(sum/6), got.Divergence, 1e-6)
}

// On overlapping clusters the angles alone leave points on the wrong side.
func TestNoSingleMoveLowersTheInformationCut(t *testing.T) {
	p, _ := pam(2, 0.35).draw(2, 60)
	got, err := kernel.Cluster(p, kernel.ClusterConfig{})
	require.NoError(t, err)
	k := must(kernel.Parzen(got.Bandwidth...))
	for moved := range p.Len() {
		var sets [2][][]float64
		for i, label := range got.Labels {
			if i == moved {
				label = 1 - label
			}
			sets[label] = append(sets[label], p.At(i))
		}
		assert.Greater(t, kernel.InformationCut(k, sets[0], sets[1]), math.Exp(-got.Divergence))
	}
}

func TestNoClusterIsEmpty(t *testing.T) {
	for _, c := range []struct {
		n, k int
		h    float64
	}{{2, 2, 1}, {7, 7, 1}, {40, 12, 1e-9}, {40, 12, 1e9}, {1000, 3, 1e-9}, {90, 50, 1e-9}, {90, 50, 1e9}} {
		p, _ := blobs(2, 1).draw(1, c.n)
		got, err := kernel.Cluster(p, kernel.ClusterConfig{Clusters: c.k, Bandwidth: []float64{c.h}})
		require.NoError(t, err)
		assert.Positive(t, slices.Min(got.Sizes), "%v", c)
		assert.Less(t, got.Divergence, math.MaxFloat64, "%v", c)
	}
}

func TestClusterRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		values []float64
		k      int
	}{
		"there are none":     {nil, 2},
		"than the 3 points":  {[]float64{1, 2, 3}, 4},
		"distinct points, 2": {[]float64{1, 2, 1, 2}, 3},
		"constant":           {[]float64{5, 5, 5}, 2},
		"holds NaN":          {[]float64{1, 2, math.NaN()}, 2},
		"from 2 to 256":      {[]float64{1, 2, 3}, 1},
	} {
		_, err := kernel.Cluster(parzen.Scalars(c.values), kernel.ClusterConfig{Clusters: c.k})
		require.ErrorContains(t, err, want)
	}
}

func TestAssignLabelsNewPoints(t *testing.T) {
	p, _ := pam(4, 0.05).draw(1, 400)
	found, err := kernel.Cluster(p, kernel.ClusterConfig{Clusters: 4})
	require.NoError(t, err)
	fresh, truth := pam(4, 0.05).draw(2, 2000)
	assert.Equal(t, truth, must(found.Assign(fresh)))
	_, err = found.Assign(parzen.Points{Dim: 2, Values: fresh.Values})
	assert.ErrorContains(t, err, "2 coordinates")
}
