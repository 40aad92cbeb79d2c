package parzen_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/parzen"
)

// drawn returns n points, each made by a function.
func drawn(seed uint64, n int, point func(r *rand.Rand) []float64) (p parzen.Points) {
	r := rand.New(rand.NewPCG(seed, 7))
	for range n {
		x := point(r)
		p.Dim, p.Values = len(x), append(p.Values, x...)
	}
	return p
}

func TestTheUnitsOfAChannelDoNotMatter(t *testing.T) {
	check.Long(t)
	divergence := func(rule parzen.Rule, gain float64) float64 {
		sensors := func(seed uint64, level float64) parzen.Points {
			return drawn(seed, 500, func(r *rand.Rand) []float64 { return []float64{gain * r.NormFloat64(), level + r.NormFloat64()} })
		}
		d, err := parzen.Divergence(parzen.Config{Rule: rule}, sensors(1, 0), sensors(2, 3))
		require.NoError(t, err)
		return d
	}
	for _, rule := range []parzen.Rule{parzen.Auto, parzen.CrossValidation} {
		assert.InDelta(t, 2, divergence(rule, 1), 0.4, rule)
		assert.InEpsilon(t, divergence(rule, 1), divergence(rule, 2000), 1e-6, rule)
	}
}

func TestAConstantChannelThatChangesIsSeen(t *testing.T) {
	sensors := func(seed uint64, level float64) parzen.Points {
		return drawn(seed, 500, func(r *rand.Rand) []float64 { return []float64{100 * r.NormFloat64(), level} })
	}
	for level, want := range map[float64]float64{0: 0, 1e-3: 2.1} {
		d, err := parzen.Divergence(parzen.Config{}, sensors(1, 0), sensors(2, level))
		require.NoError(t, err)
		assert.InDelta(t, want, d, 0.1)
	}
}

func TestIAndQShareABandwidth(t *testing.T) {
	p := drawn(1, 500, func(r *rand.Rand) []float64 {
		return []float64{r.NormFloat64(), 0.1 * r.NormFloat64(), 50 * r.NormFloat64(), 0}
	})
	h, err := parzen.Bandwidth(parzen.Config{Complex: true}, p)
	require.NoError(t, err)
	assert.Equal(t, []float64{h[0], h[2]}, []float64{h[1], h[3]})
	assert.InEpsilon(t, 50, h[2]/h[0], 0.1)

	_, err = parzen.Bandwidth(parzen.Config{Complex: true}, parzen.Scalars(p.Values))
	assert.ErrorContains(t, err, "even number")
}

func TestEntropyOfAFewCodesIsThatOfTheSignal(t *testing.T) {
	for _, c := range []struct{ codes, step float64 }{{0.7, 1}, {1.5, 1}, {1.5, 3.3 / 4096}, {4, 16}} {
		p := drawn(1, 50_000, func(r *rand.Rand) []float64 { return []float64{c.step * math.Round(2048+c.codes*r.NormFloat64())} })
		d, err := parzen.NewDensity(p, parzen.Config{})
		require.NoError(t, err)
		entropy, err := d.Entropy(1)
		require.NoError(t, err)
		assert.InDelta(t, math.Log(c.codes*c.step*math.Sqrt(2*math.Pi*math.E)), entropy, 0.1, "%+v", c)
	}
}

func TestSymbolsAndSpikesAreNotCodes(t *testing.T) {
	for name, levels := range map[string][]float64{
		"binary": {-1, 1}, "4-PAM": {-3, -1, 1, 3}, "AMI": {-1, 0, 0, 1}, "two spikes": {0, 0, 0, 0, 0, 0, 0, 0, 5, 90},
	} {
		p := drawn(1, 5000, func(r *rand.Rand) []float64 { return []float64{levels[r.IntN(len(levels))]} })
		assert.Equal(t, []float64{0}, parzen.LeastBandwidths(false, p), name)
	}
}
