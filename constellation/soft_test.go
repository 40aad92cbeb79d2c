package constellation_test

import (
	"math"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/constellation"
)

func TestErrorRatesAndSoftBitsForetellTheErrors(t *testing.T) {
	const n = 20_000
	for _, a := range constellation.Alphabets() {
		r, sigma := seeded(uint64(a)), 0.25*a.MinDistance()
		sent, y := randomLabels(a, n, r), make([]complex64, n)
		for i, label := range sent {
			y[i] = a.Points()[label] + complex64(complex(sigma*r.NormFloat64(), sigma*r.NormFloat64()))
		}
		labels, soft := make([]uint8, n), make([]float32, n*a.Bits())
		constellation.Decide(nil, labels, y, a)
		a.Soften(soft, y, sigma)

		var wrong, doubt float64
		for i, label := range labels {
			wrong += float64(bits.OnesCount8(label^sent[i])) / float64(len(soft))
		}
		for i, odds := range soft {
			doubt += 1 / (1 + math.Exp(math.Abs(float64(odds)))) / float64(len(soft))
			if bit := labels[i/a.Bits()] >> (a.Bits() - 1 - i%a.Bits()) & 1; math.Abs(float64(odds)) > 1e-3 && (odds < 0) != (bit == 1) {
				t.Fatalf("%v: the soft bit %g is for a %d", a, odds, bit)
			}
		}
		_, foretold := a.ErrorRates(a.Levels(), sigma)
		assert.InEpsilon(t, wrong, foretold, 0.25, a)
		assert.InEpsilon(t, wrong, doubt, 0.25, a)
	}
}

func TestALevelNearAThresholdRaisesTheErrorRate(t *testing.T) {
	a := constellation.PAM4
	levels := a.Levels()
	levels[1] += 0.4 * a.MinDistance()
	symbols, _ := a.ErrorRates(levels, 0.1*a.MinDistance())
	assert.InDelta(t, 0.1587/4, symbols, 1e-3)
}
